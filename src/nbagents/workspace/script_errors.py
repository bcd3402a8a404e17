"""Why a script failed, short enough for a model and in words that it can act on."""

import errno
import signal
import traceback
from collections.abc import Iterator
from pathlib import Path

from nbagents.workspace.control_folder import SandboxSpec
from nbagents.workspace.guard import NETWORK_ADVICE, READ_ADVICE, WRITE_ADVICE, GuardRefusal

MEGABYTE = 1 << 20
USE_LESS_MEMORY = "Load only the columns needed, avoid many-to-many joins, or go through kit.batches."
_MAX_FRAMES, _MAX_LINE, _MAX_MESSAGE = 6, 200, 1200


def explain_exception(error: BaseException, spec: SandboxSpec) -> str:
    """The script's own frames, the exception, and what to do about a refusal."""
    folder = Path(spec.script).parent
    frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).parent == folder]
    lines = [
        f"{Path(frame.filename).name}, line {frame.lineno}, in {frame.name}: {(frame.line or '')[:_MAX_LINE]}"
        for frame in frames[-_MAX_FRAMES:]
    ]
    message = "".join(traceback.format_exception_only(error)).strip()
    message = message.removeprefix(f"{type(error).__module__}.")
    if len(message) > _MAX_MESSAGE:
        message = f"{message[: _MAX_MESSAGE * 3 // 4]} ... {message[-_MAX_MESSAGE // 4 :]}"
    advice = next(filter(None, (_advice(cause, spec) for cause in _causes(error))), "")
    return "\n".join([*lines, message, *([] if advice in message else [advice])])


def explain_status(status: int | None) -> str:
    """Says why a script that raised no exception failed, from its exit status."""
    if status is None:
        return "The script's process was lost before it finished. Run it again."
    if status > 0:
        return f"The script exited with status {status}."
    crash = f"The script was ended by a signal ({signal.strsignal(-status)})."
    return f"{crash} Memory may have run out. {USE_LESS_MEMORY}" if status == -signal.SIGKILL else crash


def explain_disk_limit(limit: int) -> str:
    return (
        f"The script wrote more than its limit of {limit // MEGABYTE:,} MB (--script-disk). "
        "Keep aggregates, or fewer rows and columns."
    )


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):  # A chain can be a loop.
        if error is None:
            return
        yield error
        error = error.__cause__ or error.__context__


def _advice(error: BaseException, spec: SandboxSpec) -> str:
    if isinstance(error, GuardRefusal):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        return (
            f"The library {error.name} is not installed, and scripts can't install anything. "
            "Use pandas, numpy, scipy and matplotlib, or say in a note that the user must install it."
        )
    if isinstance(error, MemoryError):
        return USE_LESS_MEMORY
    if getattr(error, "errno", None) == errno.EFBIG:
        return explain_disk_limit(spec.file_bytes)
    # Native libraries pass the kernel's refusal on as text, in exceptions of their own.
    if isinstance(error, PermissionError) or "Permission denied" in str(error):
        if any(Path(f.filename).name == "socket.py" for f in traceback.extract_tb(error.__traceback__)):
            return f"Scripts have no network. {NETWORK_ADVICE}"
        return f"Scripts are confined to their run, in one process or threads. {READ_ADVICE} {WRITE_ADVICE}"
    return ""
