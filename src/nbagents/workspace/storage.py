"""Writing files so that a crash leaves the old content or the new, and hashing them."""

import hashlib
import os
import time
import uuid
from functools import lru_cache
from pathlib import Path

from nbagents.errors import InputError

WINDOWS_DEVICES = (
    *("con", "prn", "aux", "nul"),
    *(f"{port}{n}" for port in ("com", "lpt") for n in range(1, 10)),
)
"""Windows has no files of these names, whatever their suffix."""
_IN_USE_ON_WINDOWS = (5, 32)


def write_atomically(path: Path, content: str | bytes, *, waits_for_disk: bool = True) -> None:
    """Only a file that is made again when it is lost need not wait for the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            if waits_for_disk:
                file.flush()
                os.fsync(file.fileno())
        replace_path(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def read_utf8(path: Path) -> str:
    """A file that users may edit, such as a script or a check."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8. Save it as UTF-8, or restore it, and try again.") from None


def replace_path(source: Path, target: Path) -> None:
    """Windows refuses this while a reader or a virus scanner has either open, so it waits two seconds."""
    for attempts_left in reversed(range(100)):
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if not attempts_left or getattr(error, "winerror", None) not in _IN_USE_ON_WINDOWS:
                raise
        time.sleep(0.02)


def digest(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def file_digest(path: Path) -> str:
    """Empty for a file that isn't there. A big file is read again only once it has changed."""
    if not path.is_file():
        return ""
    if path.suffix in (".py", ".sql"):  # Git for Windows changes their line ends.
        return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:20]
    status = path.stat()
    hash_file = _hash_file if status.st_size > 1_000_000 else _hash_file.__wrapped__
    return hash_file(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=64)
def _hash_file(path: Path, *_changes_with_content: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]
