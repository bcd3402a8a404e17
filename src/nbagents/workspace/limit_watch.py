"""Watching a running script from the host: its output, time, memory and disk."""

import os
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from nbagents.settings import Settings
from nbagents.workspace.control_folder import ControlFolder
from nbagents.workspace.script_errors import MEGABYTE, USE_LESS_MEMORY, explain_disk_limit

OUTPUT_LIMIT = 100 * MEGABYTE
STARTUP_SECONDS = 120


class OutputCopier(threading.Thread):
    """Copies the script's pipe to a file. It ends when the last of the script's processes has."""

    def __init__(self, path: Path) -> None:
        super().__init__(name="nbagents-output", daemon=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # Never write through a link.
        self._file = path.open("xb")
        self._source, pipe = os.pipe()
        self.pipe = os.fdopen(pipe, "wb")
        self.path = path
        self.size = 0
        self.failure: OSError | None = None

    def has_ended(self, within_seconds: float) -> bool:
        self.join(within_seconds)
        return not self.is_alive()

    def run(self) -> None:
        try:
            with self._file:
                while chunk := os.read(self._source, MEGABYTE):
                    self._file.write(chunk[: max(0, OUTPUT_LIMIT - self.size)])
                    self._file.flush()
                    self.size += len(chunk)
        except OSError as error:
            self.failure = error
        finally:
            os.close(self._source)


class LimitWatch:
    """Measures one script against its limits of time, memory, disk and output."""

    def __init__(
        self, settings: Settings, control: ControlFolder, writable: Sequence[Path], copier: OutputCopier
    ) -> None:
        self._settings = settings
        self._control = control
        self._copier = copier
        self._folders = [*writable, control.private]
        self._disk_limit = settings.script_disk * MEGABYTE
        self._before = self._files()
        self._keeper: psutil.Process | None = None
        self._deadline = time.monotonic() + STARTUP_SECONDS

    def processes(self) -> list[psutil.Process]:
        """The keeper, then its descendants."""
        with suppress(OSError, ValueError, psutil.Error):  # Not started yet, or just ended.
            if self._keeper is None:
                self._keeper = psutil.Process(int(self._control.keeper.read_text()))
                self._deadline = time.monotonic() + self._settings.script_timeout
            return [self._keeper, *self._keeper.children(recursive=True)]
        return []

    def passed_limit(self) -> str:
        """Why the script must end now, if it must."""
        processes = self.processes()
        if time.monotonic() > self._deadline:
            return (
                f"The script passed its time limit of {self._settings.script_timeout:g} s "
                "(--script-timeout). Look for an endless loop, and work on whole columns, not row by row."
            )
        if _use_more_than(processes[1:] or processes, self._settings.script_memory * MEGABYTE):
            limit = f"{self._settings.script_memory:,} MB (--script-memory)"
            return f"The script passed its memory limit of {limit}. {USE_LESS_MEMORY}"
        return self.passed_write_limit()

    def passed_write_limit(self) -> str:
        """Says which limit on output or disk the script has passed, if any."""
        if self._copier.size > OUTPUT_LIMIT:
            megabytes = OUTPUT_LIMIT // MEGABYTE
            return f"The script printed more than its limit of {megabytes} MB. Print summaries."
        return explain_disk_limit(self._disk_limit) if self._written_past_limit() else ""

    def free_disk(self) -> None:
        """Removes what a script that passed the disk limit wrote."""
        for path in self._written_past_limit():
            path.unlink(missing_ok=True)

    def _written_past_limit(self) -> list[Path]:
        """All the files that the script wrote, if together they reach the disk limit."""
        sizes = {path: stamp[0] for path, stamp in self._files().items() if self._before.get(path) != stamp}
        sizes.pop(self._copier.path, None)
        return list(sizes) if sum(sizes.values()) >= self._disk_limit else []

    def _files(self) -> dict[Path, tuple[int, int]]:
        found = {}
        for top in self._folders:
            for folder, _, names in os.walk(top):
                for path in (Path(folder, name) for name in names):
                    with suppress(OSError):
                        status = path.lstat()
                        found[path] = (status.st_size, status.st_mtime_ns)
        return found


def _use_more_than(processes: Sequence[psutil.Process], limit: int) -> bool:
    resident = proportional = 0
    for process in processes:
        with suppress(psutil.Error):
            resident += process.memory_info().rss
    if resident <= limit or len(processes) == 1:
        return resident > limit
    # Forks share pages, which the quick measure counts once for each of them.
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            proportional += getattr(memory, "pss", memory.uss)
    return proportional > limit
