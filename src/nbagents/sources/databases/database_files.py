"""Telling SQLite and DuckDB files by their content, without touching the locks that the kernel holds."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

import psutil

from nbagents.workspace.storage import digest

FileEngine = Literal["sqlite", "duckdb"]
_MOST_BYTES_HASHED = 256_000_000
_BLOCK = 1 << 20


def engine_of(path: Path) -> FileEngine | None:
    with suppress(OSError, ValueError):
        if path.is_file():
            with _reader(path) as read:
                start = read(20, 0)
            # A DuckDB file has a checksum, its mark, and a small version number.
            is_duckdb = start[8:12] == b"DUCK" and start[16:20] == bytes(4)
            return "sqlite" if start.startswith(b"SQLite format 3\0") else "duckdb" if is_duckdb else None
    return None


def uses_wal(path: Path) -> bool:
    """Whether a SQLite file is in write-ahead mode."""
    with _reader(path) as read:
        return read(1, 18) == b"\x02"


def file_version(path: Path) -> str:
    """Changes with a database file or its write-ahead log. Empty if it is gone."""
    with suppress(OSError):
        parts = [path, *(log for end in ("-wal", ".wal") if (log := Path(f"{path}{end}")).is_file())]
        states = [(part, part.stat()) for part in parts]
        return digest(*(_version(p, s.st_size, s.st_mtime_ns) for p, s in states if s.st_size))
    return ""


def open_descriptor(path: Path) -> int | None:
    """The descriptor by which this process has the file open already. Windows gives none."""
    real, files = str(path.resolve()), psutil.Process().open_files()
    return next((file.fd for file in files if file.path == real and file.fd >= 0), None)


@lru_cache(maxsize=64)
def _version(path: Path, size: int, modified: int) -> str:
    if size > _MOST_BYTES_HASHED:
        return f"{size} {modified}"
    content = hashlib.sha256()
    with _reader(path) as read:
        for start in range(0, size, _BLOCK):
            content.update(read(_BLOCK, start))
    return content.hexdigest()


@contextmanager
def _reader(path: Path) -> Iterator[Callable[[int, int], bytes]]:
    """Closing a file drops all the process's POSIX locks on it, so an open descriptor is borrowed."""
    if (descriptor := open_descriptor(path)) is not None:
        yield lambda size, start: os.pread(descriptor, size, start)
        return
    with path.open("rb") as file:

        def read(size: int, start: int) -> bytes:
            file.seek(start)
            return file.read(size)

        yield read
