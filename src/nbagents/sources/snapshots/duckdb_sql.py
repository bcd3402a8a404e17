"""DuckDB as the reader uses it."""

from pathlib import Path

import duckdb

MEMORY_LIMIT = "700MB"


def connect(scratch: Path) -> duckdb.DuckDBPyConnection:
    """Spills to `scratch` rather than grow with the table."""
    connection = duckdb.connect(
        config={
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(scratch / "spill"),
            "autoinstall_known_extensions": False,
        }
    )
    # Each thread needs its share of the memory, however many cores there are.
    connection.execute("SET threads = least(4, current_setting('threads'))")
    # Ids of up to a million are then counted in an array, not a hash table.
    connection.execute("SET perfect_ht_threshold = 20")
    connection.execute("SET enable_progress_bar = false")
    return connection


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def parquet(path: Path) -> str:
    """SQL that reads this one file, though its path may look like a pattern or a partition."""
    literal = "".join(f"[{char}]" if char in "[*?" else char for char in str(path)).replace("'", "''")
    return f"read_parquet('{literal}', hive_partitioning = false)"
