"""What this user has named as data, so that a run from someone else can't have anything else read."""

from contextlib import suppress
from pathlib import Path

from nbagents.settings import user_folder
from nbagents.workspace.storage import digest


def remember_named(*parts: str) -> None:
    """Notes that the user named the source that these words identify. Only their digest is kept."""
    # With a read-only home the data is still read, and has to be named again next time.
    with suppress(OSError):
        mark = _mark(parts)
        mark.parent.mkdir(parents=True, exist_ok=True)
        mark.touch()


def was_named(*parts: str) -> bool:
    """Whether `remember_named` has been given exactly these words."""
    return _mark(parts).is_file()


def _mark(parts: tuple[str, ...]) -> Path:
    # A file each, so that runs side by side need no lock.
    return user_folder() / "named_sources" / digest(*parts)
