"""Temporary folders, which may hold rows. Those that a killed process left are removed by the next one.

Each is locked while it is in use, and the system lifts a lock when its process ends, however that happens.
"""

import os
import platform
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

_PREFIX = f"nbagents-{zlib.crc32(os.fsencode(platform.node())):08x}-"
"""This machine's own, since one that shares the folder may not see its locks."""


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """The resolved path of a private folder, which is removed afterwards."""
    _remove_abandoned(tempfile.gettempdir())
    while True:
        with ExitStack() as held:
            made = tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True)
            path = Path(held.enter_context(made))
            with suppress(OSError):  # Where nothing can be locked, nothing is taken for abandoned.
                held.enter_context(_locked(path, waits=True))
            if path.is_dir():  # Or another process removed it before it was locked.
                yield path.resolve()
                return


@cache
def _remove_abandoned(parent: str) -> None:
    with suppress(OSError):
        for path in Path(parent).glob(f"{_PREFIX}*"):
            with suppress(OSError), _locked(path, waits=False):
                shutil.rmtree(path, ignore_errors=True)


@contextmanager
def _locked(path: Path, *, waits: bool) -> Iterator[None]:
    """Raises an OSError for a link, a file, another user's folder and, unless it `waits`, one in use."""
    if sys.platform == "win32":
        raise OSError("Windows has no locks on folders.")
    import fcntl

    folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        if os.fstat(folder).st_uid != os.geteuid():
            raise PermissionError(path)
        fcntl.flock(folder, fcntl.LOCK_EX | (0 if waits else fcntl.LOCK_NB))
        yield
    finally:
        os.close(folder)
