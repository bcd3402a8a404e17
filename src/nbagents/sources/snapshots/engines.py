"""How long a DuckDB engine lives: for one job, which gives its memory back, or as long as the process."""

import atexit
import os
import threading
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
        return cursor_of(_kept_engine(os.getpid()))


@contextmanager
def _passing_engine() -> Iterator["DuckDBPyConnection"]:
    with temporary_folder() as scratch, connect(scratch) as connection:
        yield connection


@cache
def _kept_engine(process: int) -> "DuckDBPyConnection":
    """One for each process, since a fork has none of an engine's threads."""
    held = ExitStack()
    atexit.register(held.close)
    connection = held.enter_context(_passing_engine())
    connection.execute("SET GLOBAL enable_external_file_cache = false")  # Snapshots get replaced.
    return connection
