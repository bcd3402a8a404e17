"""Where a stored run's sources are, and which of them may be read on its word."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from nbagents.records.run_state import RunState
from nbagents.records.tables import DatabaseOrigin, Table
from nbagents.sources.files.locating import as_path, as_recorded, fixed_part
from nbagents.sources.named_before import remember_named, was_named
from nbagents.workspace.folder import RunFolder


def remember_path(path: str | Path) -> None:
    """Notes that the user named a file, a folder or a pattern."""
    remember_named("path", os.path.realpath(as_path(path)))


@dataclass(frozen=True)
class Project:
    """The folder that a run belongs to. Both move together, so paths are recorded from there."""

    working_folder: Path
    """Where the recorded paths start."""
    run: Path

    @classmethod
    def of(cls, folder: RunFolder, state: RunState | None = None) -> Self:
        recorded, run = (state or folder.load()).working_folder, folder.final_path
        start = Path(os.path.realpath(run.parent / recorded))
        return cls(start if recorded and os.path.isdir(start) else Path.cwd(), run)  # noqa: PTH112

    def from_here(self, tables: Sequence[Table]) -> list[Table]:
        """Copies of stored tables, whose paths start at the present folder."""
        return _with_paths_moved(tables, self.working_folder, Path.cwd())

    def to_store(self, tables: Sequence[Table]) -> list[Table]:
        """The reverse, for tables that were just read."""
        return _with_paths_moved(tables, Path.cwd(), self.working_folder)

    def may_read(self, path: Path) -> bool:
        """Whether a file, folder or pattern is in the project, or in what this user has ever named."""
        real = Path(os.path.realpath(path))
        stays_put = ".." not in path.relative_to(fixed_part(path)).parts
        if not stays_put:
            return self.is_named(path)
        return any(map(real.is_relative_to, self._roots)) or any(map(self.is_named, [real, *real.parents]))

    @staticmethod
    def is_named(path: Path) -> bool:
        return was_named("path", os.path.realpath(path))

    @cached_property
    def _roots(self) -> list[Path]:
        """These follow from where the run lies, since whoever sent it chose what it records."""
        above = self.run.parents
        repository = [folder for folder in above if os.path.exists(folder / ".git")][:1]  # noqa: PTH110
        folders = [*above[:2], *repository, *([Path.cwd()] if Path.cwd() in above else [])]
        return [folder for folder in folders if not Path.home().resolve().is_relative_to(folder)]


def _with_paths_moved(tables: Sequence[Table], start: Path, to: Path) -> list[Table]:
    copies = [table.model_copy(deep=True) for table in tables]
    if start == to:
        return copies
    for table in copies:
        for file in table.files:
            file.path, file.found_in = _moved(file.path, start, to), _moved(file.found_in, start, to)
        if isinstance(read := table.origin, DatabaseOrigin):
            read.path, read.query_file = _moved(read.path, start, to), _moved(read.query_file, start, to)
    return copies


def _moved(path: str, start: Path, to: Path) -> str:
    return path and as_recorded(path, start, to)
