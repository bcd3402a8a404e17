"""The script's own process: it is cleaned and confined, runs the script and exits."""

import atexit
import gc
import os
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from nbagents.workspace import guard, linux
from nbagents.workspace.control_folder import ControlFolder, SandboxSpec
from nbagents.workspace.script_errors import explain_exception


def run_confined(spec: SandboxSpec, control: ControlFolder) -> NoReturn:
    """Confines this process, runs the script as `__main__`, and exits with 1 if it failed."""
    status = 1
    try:
        module = ModuleType("__main__")
        error = _run(spec, control, module)
        if error:
            control.error.write_text(error, encoding="utf-8", errors="replace")
        _finish(module)
        status = 1 if error else 0
    finally:
        os._exit(status)


def _run(spec: SandboxSpec, control: ControlFolder, module: ModuleType) -> str:
    try:
        _set_up_interpreter(spec, control)
        _confine(spec)
        module.__file__ = spec.script
        sys.modules["__main__"] = module
        exec(compile(Path(spec.script).read_bytes(), spec.script, "exec"), vars(module))
    except BaseException as error:
        if isinstance(error, SystemExit) and not error.code:
            return ""
        with suppress(OSError, ValueError):  # The script may have closed the stream.
            traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        return explain_exception(error, spec)
    return ""


def _set_up_interpreter(spec: SandboxSpec, control: ControlFolder) -> None:
    os.chdir(spec.folder)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE"], str(control.home)))
    os.environ.update(dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(control.temporary)))
    tempfile.tempdir = None
    readable = guard.PathSet(spec.readable)
    sys.path[:] = [str(Path(spec.script).parent), *(entry for entry in sys.path if entry in readable)]
    sys.argv = [spec.script, *spec.args]
    sys.dont_write_bytecode = True
    # A fork reseeds the random module, but not numpy.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()


def _confine(spec: SandboxSpec) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # The system's own limit is lower.
            resource.setrlimit(resource.RLIMIT_FSIZE, (spec.file_bytes, spec.file_bytes))
    if sys.platform == "linux":
        with suppress(OSError):  # If the machine runs out of memory, the script goes before the notebook.
            Path("/proc/self/oom_score_adj").write_text("1000")
    if spec.landlock:
        linux.confine(spec)
    guard.install(spec)


def _finish(module: ModuleType) -> None:
    """What a script relies on at exit, without the slow teardown of every library."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    vars(module).clear()  # Flushes the files that it left open.
    gc.collect()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
