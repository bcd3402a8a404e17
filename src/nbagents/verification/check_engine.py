"""The DuckDB that checks run in: it opens the source tables and its own scratch folder, and nothing else."""

import glob
import math
import os
import shutil
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

import duckdb

from nbagents.errors import BadCheck, Stopped
from nbagents.records.results import Cell
from nbagents.records.tables import BIG_CELLS, SMALL_CELLS, cells_in
from nbagents.settings import Settings
from nbagents.sources.seams import Backend
from nbagents.sources.snapshots.duckdb_sql import literal, quoted
from nbagents.verification.result_cells import to_cell
from nbagents.workspace.temporary_folders import temporary_folder


class CheckEngine:
    """Runs SQL. While it is `watched`, a statement ends at the scripts' time limit or with the run."""

    def __init__(
        self, files: list[Path], settings: Settings, stop: threading.Event, *, has_one_thread: bool = False
    ) -> None:
        held = ExitStack()
        self.scratch = held.enter_context(temporary_folder())
        self._remove_scratch = weakref.finalize(self, held.close)
        self._timeout, self._stop, self._deadline = settings.script_timeout, stop, math.inf
        self._created: list[str] = []
        self._connection = duckdb.connect(config={"autoinstall_known_extensions": False})
        # A path is asked for as a pattern first, and then as it is.
        paths = [form for file in files for form in (str(file), glob.escape(str(file)))]
        for setting in (
            *(["threads = 1"] if has_one_thread else []),
            "TimeZone = 'UTC'",
            "enable_progress_bar = false",
            "enable_external_file_cache = false",
            "python_enable_replacements = false",
            f"memory_limit = '{settings.script_memory}MB'",
            f"temp_directory = {literal(self.scratch / 'spill')}",
            f"max_temp_directory_size = '{settings.script_disk}MB'",
            f"allowed_paths = [{', '.join(map(literal, paths))}]",
            f"allowed_directories = [{literal(self.scratch)}]",
            "enable_external_access = false",
            "lock_configuration = true",
        ):
            self._connection.execute(f"SET {setting}")

    def execute(self, sql: str) -> list[list[Cell]]:
        with self._statement(sql) as statement:
            # Through Arrow, because DuckDB's own conversion of zoned times needs another library.
            result: Any = self._connection.sql(statement)
            columns = [] if result is None else [part.to_pylist() for part in result.to_arrow_table().columns]
            return [[to_cell(value) for value in row] for row in zip(*columns, strict=True)]

    def create(self, kind: Literal["TABLE", "VIEW"], name: str, query: str) -> None:
        with self._statement(f"CREATE {kind} {quoted(name)} AS {query}") as statement:
            self._connection.execute(statement)
        self._created.append(f"{kind} {quoted(name)}")

    def columns(self, query: str) -> dict[str, str]:
        """Each with its type."""
        with self._statement(f"SELECT * FROM ({query})") as statement:
            result = self._connection.sql(statement)
            return dict(zip(result.columns, map(str, result.types), strict=True))

    def clear(self) -> None:
        """Removes all that was created, and the files in the scratch folder."""
        while self._created:
            self._connection.execute(f"DROP {self._created.pop()}")
        for path in self.scratch.iterdir():
            if path.is_file():
                path.unlink()
            elif path.name != "spill":
                shutil.rmtree(path)

    def close(self) -> None:
        self._connection.close()
        self._remove_scratch()

    @contextmanager
    def watched(self) -> Iterator[None]:
        finished = threading.Event()
        watcher = threading.Thread(target=self._interrupt_when_due, args=(finished,), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            finished.set()
            watcher.join()

    @contextmanager
    def _statement(self, sql: str) -> Iterator[Any]:
        """Gives the parsed statement, and turns a failure to run it into a BadCheck."""
        self._deadline = time.monotonic() + self._timeout
        try:
            if len(statements := self._connection.extract_statements(sql)) != 1:
                raise BadCheck("A check is exactly one SELECT.")
            yield statements[0]
        except duckdb.InterruptException:
            if self._stop.is_set():
                raise Stopped from None
            raise BadCheck(f"It ran for more than {self._timeout:g} s.") from None
        except duckdb.Error as error:
            raise BadCheck(str(error).partition("\n\nLINE")[0][:500]) from None
        except TypeError:
            raise BadCheck("Return only numbers, text and dates, not lists or intervals.") from None
        finally:
            self._deadline = math.inf

    def _interrupt_when_due(self, finished: threading.Event) -> None:
        while not finished.wait(0.1):
            if self._stop.is_set() or time.monotonic() > self._deadline:
                self._connection.interrupt()


class CheckEngines:
    """The engines on a run's tables. Starting one takes longer than most checks, so each is lent again."""

    def __init__(self, backend: Backend, settings: Settings, stop: threading.Event) -> None:
        self._backend, self._settings, self._stop = backend, settings, stop
        self._idle: list[CheckEngine] = []
        self._cores = threading.Semaphore(os.cpu_count() or 1)

    @contextmanager
    def borrowed(self) -> Iterator[CheckEngine]:
        """An engine in which nothing has been created."""
        cells = cells_in(self._backend.tables.values())
        # On small tables, more engines than cores only add their start.
        is_limited = cells <= SMALL_CELLS and self._backend.gives_pandas
        with self._cores if is_limited else nullcontext(), self._lent(cells) as engine:
            yield engine

    @contextmanager
    def _lent(self, cells: int) -> Iterator[CheckEngine]:
        try:
            engine = self._idle.pop()
        except IndexError:
            files = self._backend.files()
            engine = CheckEngine(files, self._settings, self._stop, has_one_thread=cells <= SMALL_CELLS)
        with ExitStack() as unless_kept:
            unless_kept.callback(engine.close)
            with engine.watched():
                yield engine
            if cells <= BIG_CELLS:  # Only closing it gives a big table's memory back.
                with suppress(duckdb.Error, OSError):  # A check has broken it.
                    engine.clear()
                    unless_kept.pop_all()
                    self._idle.append(engine)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()


@contextmanager
def open_engine(files: list[Path], settings: Settings, stop: threading.Event) -> Iterator[CheckEngine]:
    with closing(CheckEngine(files, settings, stop)) as engine, engine.watched():
        yield engine
