"""Time and memory of reading a big table from PostgreSQL, on a throwaway server.

    PYTHONPATH=tests python benchmarks/databases.py [--rows 1000000] [--only time|memory]

Prints one JSON object, on Linux. Memory is measured on ten times as many rows, in a process of its own.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd

import database_servers
from nbagents.settings import Settings
from nbagents.sources.inputs import read_inputs
from nbagents.sources.snapshots import table_builder

ORDERS = """CREATE UNLOGGED TABLE orders AS
SELECT n::bigint AS order_id, date '2024-01-01' + (random() * 730)::int AS date,
    1 + (random() * 199999)::int AS customer_id, 'Product ' || (random() * 1999)::int AS product,
    'Category ' || (random() * 13)::int AS category, 'Region ' || (random() * 7)::int AS region,
    'Channel ' || (random() * 2)::int AS channel, quantity, price, quantity * price AS amount
FROM (
    SELECT n, 1 + (random() * 8)::int AS quantity, (1 + random() * 99)::numeric(10, 2) AS price
    FROM generate_series(1, {rows}) n
) made"""
READ = """import pathlib, resource, sys, tempfile
from nbagents.settings import Settings
from nbagents.sources.inputs import read_inputs
with tempfile.TemporaryDirectory() as folder:
    print(read_inputs(sys.stdin.read(), pathlib.Path(folder), Settings()).tables[0].rows)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


class Written(Exception):
    """The snapshot is on disk, and the profile comes next."""


def make_orders(server: database_servers.Server, rows: int) -> str:
    address = server.create_database(f"orders_{rows}")
    database_servers.run_sql(address, "SELECT setseed(0)", ORDERS.format(rows=rows), "VACUUM ANALYZE orders")
    return address


def read(address: str) -> None:
    with TemporaryDirectory() as folder:
        read_inputs(address, Path(folder), Settings())


def read_without_profile(address: str) -> None:
    with patch.object(table_builder, "profile_columns", side_effect=Written), suppress(Written):
        read(address)


def measure_time(address: str) -> dict[str, float]:
    """The best of three each, taken in turns so that all meet the same load."""
    engine = database_servers.engine_for(address)
    works: dict[str, Callable[[], object]] = {
        "pandas": lambda: pd.read_sql("SELECT * FROM orders", engine),
        "snapshot": lambda: read_without_profile(address),
        "with_profile": lambda: read(address),
    }
    figures: dict[str, float] = {}
    for name, work in [*works.items()] * 3:
        start, cpu = time.perf_counter(), time.process_time()
        work()
        taken = {"seconds": time.perf_counter() - start, "cpu_seconds": time.process_time() - cpu}
        figures |= {f"{name}_{k}": min(v, figures.get(f"{name}_{k}", v)) for k, v in taken.items()}
    for name in ("snapshot", "with_profile"):
        figures[f"{name}_times_as_fast"] = figures["pandas_seconds"] / figures[f"{name}_seconds"]
    return figures


def measure_memory(address: str) -> dict[str, float]:
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", READ], input=address, stdout=subprocess.PIPE, text=True, check=True
    )
    rows, peak_kib = map(int, done.stdout.split())
    return {
        "big_rows": rows,
        "big_seconds": time.perf_counter() - start,
        "big_peak_mb": peak_kib * 1024 / 1e6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--only", choices=["time", "memory"])
    arguments = parser.parse_args()
    figures: dict[str, float] = {"rows": arguments.rows}
    with TemporaryDirectory() as config, database_servers.postgresql() as server:
        os.environ["XDG_CONFIG_HOME"] = config
        if arguments.only != "time":
            figures |= measure_memory(make_orders(server, 10 * arguments.rows))
        if arguments.only != "memory":
            figures |= measure_time(make_orders(server, arguments.rows))
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}, indent=1))


if __name__ == "__main__":
    main()
