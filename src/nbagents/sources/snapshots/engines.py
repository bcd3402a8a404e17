"""How long a DuckDB engine lives: for one job, which gives its memory back, or as long as the process."""

import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

from nbagents.records.tables import BIG_CELLS
from nbagents.sources.snapshots.duckdb_sql import connect, cursor_of
from nbagents.workspace.temporary_folders import temporary_folder

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_lock = threading.Lock()


def engine_for(cells: int = 0) -> AbstractContextManager["DuckDBPyConnection"]:
    """A connection for one thread's queries on so many cells. Starting an engine takes longer than most."""
    if cells > BIG_CELLS:
        return _passing_engine()
    with _lock:
        return cursor_of(_kept_engine(os.getpid()).connection)


@contextmanager
def _passing_engine() -> Iterator["DuckDBPyConnection"]:
    with temporary_folder() as scratch, connect(scratch) as connection:
        yield connection


class _KeptEngine:
    def __init__(self) -> None:
        held = ExitStack()
        self.connection = held.enter_context(_passing_engine())
        self.connection.execute("SET GLOBAL enable_external_file_cache = false")  # Snapshots get replaced.
        weakref.finalize(self, held.close)


@cache
def _kept_engine(process: int) -> _KeptEngine:
    """One for each process, since a fork has none of an engine's threads."""
    return _KeptEngine()
