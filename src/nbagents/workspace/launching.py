"""Starting a script's keeper: as a fork of the warm helper, or in a fresh interpreter."""

import os
import select
import signal
import socket
import sys
import threading
import weakref
from pathlib import Path
from subprocess import DEVNULL, Popen

from nbagents.workspace.control_folder import ControlFolder
from nbagents.workspace.script_environment import PACKAGE

_kept: dict[str, tuple[object, "WarmHelper"]] = {}
_lock = threading.Lock()


def start_worker(
    variables: dict[str, str], *args: str, stdin: int = DEVNULL, output: int = DEVNULL
) -> Popen[bytes]:
    return Popen(
        [sys.executable, "-P", "-m", "nbagents.workspace.worker", str(os.getpid()), *args],
        stdin=stdin,
        stdout=output,
        stderr=output,
        env=variables,
        cwd=PACKAGE,  # Not the project, whose matplotlibrc would be read.
        start_new_session=True,  # An interrupt is for the host, which ends its scripts in order.
    )


class WarmHelper:
    """A process that imports `warm_up` and is forked for each script. It sees neither data nor keys.

    It ends when nothing refers to it any more, or with the host.
    """

    def __init__(self, variables: dict[str, str], warm_up: str) -> None:
        self._channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        with far_end:
            self._process = start_worker(variables, "serve", warm_up, stdin=far_end.fileno())
        weakref.finalize(self, _end_helper, self._channel, self._process)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def is_ready(self, seconds: float) -> bool:
        """Waits until it has warmed up or died. Its one message is left unread, so this stays true."""
        poll = select.poll()
        poll.register(self._channel, select.POLLIN)
        return bool(poll.poll(seconds * 1000))

    def submit(self, control: ControlFolder, output: int) -> bool:
        """Has the helper fork a keeper for the script. False if the helper is gone."""
        try:
            socket.send_fds(self._channel, [os.fsencode(control.path)], [output])
        except OSError:
            return False
        return True


def shared_helper(variables: dict[str, str], warm_up: str) -> WarmHelper:
    """The helper that this process keeps for all of its runs.

    It is replaced once it has died, the scripts' environment has changed, or a package has been installed.
    """
    libraries = [Path(folder) for folder in variables["PYTHONPATH"].split(os.pathsep)]
    occasion = (
        os.getpid(),
        variables,
        [folder.stat().st_mtime_ns for folder in libraries if folder.exists()],
    )
    with _lock:
        started_on, helper = _kept.get(warm_up, (None, None))
        if not (helper and helper.is_alive and started_on == occasion):
            helper = WarmHelper(variables, warm_up)
            _kept[warm_up] = occasion, helper
        return helper


def _end_helper(channel: socket.socket, process: Popen[bytes]) -> None:
    channel.close()
    if process.poll() is None:  # In a fork of the host, it counts as ended and is left alone.
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
