"""How long a DuckDB engine lives: for one query, which gives its memory back, or for many small ones."""

import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from nbagents.sources.snapshots.duckdb_sql import connect

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SMALL_CELLS = 2_000_000
"""Up to this size, starting an engine takes longer than most queries."""


@contextmanager
def passing_engine() -> Iterator["DuckDBPyConnection"]:
    with tempfile.TemporaryDirectory() as scratch, connect(Path(scratch)) as connection:
        yield connection


class KeptEngine:
    """Serves one thread at a time, and is closed when nothing refers to it any more."""

    def __init__(self) -> None:
        self._lock, held = threading.Lock(), ExitStack()
        self._connection = held.enter_context(passing_engine())
        self._connection.execute("SET enable_external_file_cache = false")  # A snapshot may be replaced.
        weakref.finalize(self, held.close)

    @contextmanager
    def borrowed(self) -> Iterator["DuckDBPyConnection"]:
        with self._lock:
            yield self._connection
