"""Connecting to DuckDB, and writing names, text and paths in its SQL."""

import glob
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_LIMIT = "700MB"


def connect(scratch: Path) -> "DuckDBPyConnection":
    """An engine that spills to `scratch` rather than grow with the table."""
    import duckdb  # Scripts import this module, and have no use for the engine.

    connection = duckdb.connect(
        config={
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(scratch / "spill"),
            "autoinstall_known_extensions": False,
        }
    )
    # Each thread needs its share of the memory, however many cores there are.
    connection.execute("SET threads = least(4, current_setting('threads'))")
    return _set_up(connection)


def cursor_of(connection: "DuckDBPyConnection") -> "DuckDBPyConnection":
    """Another connection to the same engine, for another thread."""
    return _set_up(connection.cursor())


def _set_up(connection: "DuckDBPyConnection") -> "DuckDBPyConnection":
    # Ids of up to a million are then counted in an array, not a hash table.
    connection.execute("SET perfect_ht_threshold = 20")
    connection.execute("SET enable_progress_bar = false")
    return connection


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def parquet(path: Path) -> str:
    """SQL that reads this one file, though its path may look like a pattern or a partition."""
    return f"read_parquet({literal(glob.escape(str(path)))}, hive_partitioning = false)"
