"""A portable guard on what Python code asks of the system. It stops accidents, and says why.

Native code goes around it; on Linux the kernel stands behind it.
"""

import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from nbagents.workspace.control_folder import SandboxSpec

READ_ADVICE = (
    "Get tables from kit.load. Only the user can open other files to scripts, with --allow-read PATH."
)
WRITE_ADVICE = "Save results through kit, and other files in the current folder or the temporary one."
NETWORK_ADVICE = "Work from the run's tables. Only the user can lift this, with --allow-network."

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# For each event, the places of its (path, folder descriptor) arguments.
_CHANGES: dict[str, list[tuple[int, int | None]]] = {
    "os.chflags": [(0, None)],
    "os.chmod": [(0, 2)],
    "os.chown": [(0, 3)],
    "os.link": [(0, 2), (1, 3)],
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.removexattr": [(0, None)],
    "os.rename": [(0, 2), (1, 3)],
    "os.rmdir": [(0, 1)],
    "os.setxattr": [(0, None)],
    "os.truncate": [(0, None)],
    "os.utime": [(0, 3)],
    "shutil.rmtree": [(0, 1)],
    "sqlite3.connect": [(0, None)],
    "_winapi.CopyFile2": [(1, None)],
}
_CONNECTIONS = ("bind", "connect", "getaddrinfo", "gethostbyaddr", "gethostbyname", "getnameinfo", "sendto")
_PROCESSES = (
    *("os.exec", "os.fork", "os.forkpty", "os.kill", "os.killpg", "os.posix_spawn", "os.spawn"),
    *("os.startfile", "os.system", "subprocess.Popen", "_winapi.CreateProcess"),
)


class GuardRefusal(PermissionError):
    """What the guard raises. Libraries that cope with a forbidden file cope with this too."""


class PathSet:
    """Some files and folders, with all that is under them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._prefixes = tuple(self._prefix(path) for path in paths)

    def __contains__(self, path: str) -> bool:
        return self._prefix(os.path.realpath(path)).startswith(self._prefixes)

    @staticmethod
    def _prefix(path: str) -> str:
        return os.path.normcase(path).rstrip(os.sep) + os.sep


def install(spec: SandboxSpec) -> None:
    """Adds an audit hook that refuses what `spec` does not allow. It can't be removed."""
    readable = PathSet([*spec.readable, *spec.writable, f"/proc/{os.getpid()}"])
    writable = PathSet(spec.writable)

    def read(target: Any) -> None:
        if isinstance(target, int):
            return
        if (path := os.fsdecode(target or ".")) not in readable:
            Path(path).stat()  # A file that isn't there is reported as just that.
            raise GuardRefusal(f"Scripts may not read {path}. {READ_ADVICE}")

    def write(target: Any, folder: int | None = None) -> None:
        path = _locate(target, folder)
        if path is not None and path not in writable:
            raise GuardRefusal(f"Scripts may not write or change {path}. {WRITE_ADVICE}")

    def open_file(target: Any, mode: str | None, flags: int) -> None:
        if not flags & _WRITE_FLAGS:
            read(target)
        elif not isinstance(target, int) and target not in ("/dev/stdout", "/dev/stderr"):
            write(target)

    def change(places: list[tuple[int, int | None]], *arguments: Any) -> None:
        for path, folder in places:
            write(arguments[path], None if folder is None else arguments[folder])

    checks: dict[str, Callable[..., None]] = {"open": open_file, "os.listdir": read, "os.scandir": read}
    checks |= {event: partial(change, places) for event, places in _CHANGES.items()}
    checks["os.symlink"] = partial(_refuse, "Scripts may not make links. Use the file's own path.")
    if not spec.network:
        offline = partial(_refuse, f"Scripts have no network. {NETWORK_ADVICE}")
        checks |= {f"socket.{event}": offline for event in _CONNECTIONS}
    if not spec.landlock:
        # Nothing would confine another program.
        alone = partial(_refuse, "Scripts may not start or signal processes here. Do the work in the script.")
        checks |= dict.fromkeys(_PROCESSES, alone)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event in checks:
            checks[event](*arguments)

    sys.addaudithook(hook)


def _refuse(message: str, *arguments: Any) -> None:
    raise GuardRefusal(message)


def _locate(target: Any, folder: int | None) -> str | None:
    """The path meant, or None for a descriptor whose path this system doesn't tell."""
    if isinstance(target, int):
        return f"/proc/self/fd/{target}" if sys.platform == "linux" else None
    path = os.fsdecode(target)
    if folder is None or folder < 0 or Path(path).is_absolute():
        return path
    return f"/proc/self/fd/{folder}/{path}" if sys.platform == "linux" else None
