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
from nbagents.workspace.failures import explain
from nbagents.workspace.order import Exchange, Order


def execute(order: Order, exchange: Exchange) -> NoReturn:
    status = 1
    try:
        module = ModuleType("__main__")
        error = _run(order, exchange, module)
        if error:
            exchange.error.write_text(error, encoding="utf-8", errors="replace")
        _finish(module)
        status = 1 if error else 0
    finally:
        os._exit(status)


def _run(order: Order, exchange: Exchange, module: ModuleType) -> str:
    try:
        _move_in(order, exchange)
        _confine(order)
        module.__file__ = order.script
        sys.modules["__main__"] = module
        exec(compile(Path(order.script).read_bytes(), order.script, "exec"), vars(module))
    except BaseException as error:
        if isinstance(error, SystemExit) and not error.code:
            return ""
        with suppress(OSError, ValueError):  # The script may have closed the stream.
            traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        return explain(error, order)
    return ""


def _move_in(order: Order, exchange: Exchange) -> None:
    os.chdir(order.folder)
    os.environ.update(dict.fromkeys(["HOME", "USERPROFILE"], str(exchange.home)))
    os.environ.update(dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(exchange.temporary)))
    tempfile.tempdir = None
    readable = guard.Area(order.readable)
    sys.path[:] = [str(Path(order.script).parent), *(entry for entry in sys.path if entry in readable)]
    sys.argv = [order.script, *order.args]
    sys.dont_write_bytecode = True
    # A fork reseeds the random module, but not numpy.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()


def _confine(order: Order) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):  # The system's own limit is lower.
            resource.setrlimit(resource.RLIMIT_FSIZE, (order.file_bytes, order.file_bytes))
    if sys.platform == "linux":
        with suppress(OSError):  # If the machine runs out of memory, the script goes before the notebook.
            Path("/proc/self/oom_score_adj").write_text("1000")
    if order.landlock:
        linux.confine(order)
    guard.install(order)


def _finish(module: ModuleType) -> None:
    """What a script relies on at exit, without the slow teardown of every library."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    vars(module).clear()  # Flushes the files that it left open.
    gc.collect()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
