"""The program that the runner starts: `worker HOST run FOLDER` or `worker HOST serve [MODULE]`.

Each script has a keeper, an unconfined parent that outlives it only to end all that it started. The keeper
watches the host too, so nothing is left even when the host is killed outright.
"""

import gc
import json
import os
import select
import shutil
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

import psutil

from nbagents.workspace import linux
from nbagents.workspace.control_folder import ControlFolder, SandboxSpec
from nbagents.workspace.font_cache import ensure_font_cache, fonts_elsewhere
from nbagents.workspace.script_process import run_confined


def main(host_id: str, command: str, argument: str = "") -> None:
    host = psutil.Process(int(host_id))
    ensure_font_cache()
    fonts = fonts_elsewhere()
    if command == "run":
        _run_keeper(ControlFolder(Path(argument)), host, fonts)
    else:
        _serve(host, fonts, warm_up=argument)


def _serve(host: psutil.Process, fonts: list[str], warm_up: str) -> None:
    """The warm helper. Each request is a script's folder, with the pipe for its output."""
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    gc.disable()  # Importing makes next to no garbage.
    if warm_up:
        with suppress(Exception):  # It fails again in the script that needs it, where it is reported.
            import_module(warm_up)
    gc.freeze()  # Or each fork's collector would copy every page.
    gc.set_threshold(50_000)  # Nearly all that a script makes lives until it ends.
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    channel.send(b"ready")
    while _is_alive(host):
        if not select.select([channel], [], [], 1)[0]:
            continue
        folder, pipes, _, _ = socket.recv_fds(channel, 8192, 1)
        if not folder:
            return
        if os.fork() == 0:
            channel.close()
            os.setsid()
            os.dup2(pipes[0], 1)
            os.dup2(pipes[0], 2)
            os.close(pipes[0])
            _run_keeper(ControlFolder(Path(os.fsdecode(folder))), host, fonts)
        os.close(pipes[0])


def _run_keeper(control: ControlFolder, host: psutil.Process, fonts: list[str]) -> NoReturn:
    failed = True
    try:
        spec = SandboxSpec(**json.loads(control.spec.read_bytes()))
        spec.readable.extend(fonts)
        control.keeper.write_text(str(os.getpid()))
        if not spec.fork:
            _call_when_cancelled(control, host, lambda: os._exit(1))
            run_confined(spec, control)
        status = _supervise(spec, control, host)
        if _is_alive(host):
            control.status.write_text(str(status))
        else:
            shutil.rmtree(control.path, ignore_errors=True)
        failed = False
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(failed)


def _supervise(spec: SandboxSpec, control: ControlFolder, host: psutil.Process) -> int:
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if sys.platform == "linux":
        linux.adopt_orphans()
    script = os.fork()
    if script == 0:
        os.setsid()
        if sys.platform == "linux":
            linux.die_with_parent()
        run_confined(spec, control)
    _call_when_cancelled(control, host, lambda: os.kill(script, signal.SIGKILL))
    ended = status = 0
    while ended != script:
        ended, status = os.wait()
    _end_descendants(script)
    return os.waitstatus_to_exitcode(status)


def _end_descendants(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):  # Raised once none is left.
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for process in psutil.Process().children(recursive=True):
                    with suppress(psutil.Error):
                        process.kill()


def _call_when_cancelled(control: ControlFolder, host: psutil.Process, end: Callable[[], None]) -> None:
    def watch() -> None:
        while control.spec.exists() and _is_alive(host):
            time.sleep(0.05)
        with suppress(ProcessLookupError):
            end()

    threading.Thread(target=watch, daemon=True).start()


def _is_alive(host: psutil.Process) -> bool:
    try:
        return host.is_running() and host.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


if __name__ == "__main__":
    main(*sys.argv[1:])
