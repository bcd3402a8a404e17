"""The DuckDB that checks run in: it opens the source tables and its own scratch folder, and nothing else."""

import glob
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from nbagents.errors import BadCheck, Stopped
from nbagents.records.results import Cell
from nbagents.settings import Settings
from nbagents.sources.snapshots.duckdb_sql import literal
from nbagents.verification.result_cells import to_cell


class CheckEngine:
    """Runs SQL within the script limits, until the run is stopped."""

    def __init__(self, files: list[Path], scratch: Path, settings: Settings, stop: threading.Event) -> None:
        self.scratch = scratch
        self._timeout, self._stop = settings.script_timeout, stop
        self._connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        # A path is asked for as a pattern first, and then as it is.
        paths = [form for file in files for form in (str(file), glob.escape(str(file)))]
        for setting in (
            "TimeZone = 'UTC'",
            "enable_progress_bar = false",
            "enable_external_file_cache = false",
            "python_enable_replacements = false",
            f"memory_limit = '{settings.script_memory}MB'",
            f"temp_directory = {literal(scratch / 'spill')}",
            f"max_temp_directory_size = '{settings.script_disk}MB'",
            f"allowed_paths = [{', '.join(map(literal, paths))}]",
            f"allowed_directories = [{literal(scratch)}]",
            "enable_external_access = false",
            "lock_configuration = true",
        ):
            self._connection.execute(f"SET {setting}")

    def execute(self, sql: str) -> list[list[Cell]]:
        finished = threading.Event()
        watcher = threading.Thread(target=self._interrupt_when_due, args=(finished,), daemon=True)
        watcher.start()
        try:
            if len(self._connection.extract_statements(sql)) != 1:
                raise BadCheck("A check is exactly one SELECT.")
            # Through Arrow, because DuckDB's own conversion of zoned times needs another library.
            result: Any = self._connection.sql(sql)
            columns = [] if result is None else [part.to_pylist() for part in result.to_arrow_table().columns]
            return [[to_cell(value) for value in row] for row in zip(*columns, strict=True)]
        except duckdb.InterruptException:
            if self._stop.is_set():
                raise Stopped from None
            raise BadCheck(f"It ran for more than {self._timeout:g} s.") from None
        except duckdb.Error as error:
            raise BadCheck(str(error).partition("\n\nLINE")[0][:500]) from None
        except TypeError:
            raise BadCheck("Return only numbers, text and dates, not lists or intervals.") from None
        finally:
            finished.set()
            watcher.join()

    def columns(self, query: str) -> dict[str, str]:
        return {str(row[0]): str(row[1]) for row in self.execute(f"DESCRIBE SELECT * FROM ({query})")}

    def close(self) -> None:
        self._connection.close()

    def _interrupt_when_due(self, finished: threading.Event) -> None:
        deadline = time.monotonic() + self._timeout
        while not finished.wait(0.1):
            if self._stop.is_set() or time.monotonic() > deadline:
                self._connection.interrupt()


@contextmanager
def open_engine(files: list[Path], settings: Settings, stop: threading.Event) -> Iterator[CheckEngine]:
    with tempfile.TemporaryDirectory(prefix="nbagents-check-") as scratch:
        engine = CheckEngine(files, Path(scratch).resolve(), settings, stop)
        try:
            yield engine
        finally:
            engine.close()
