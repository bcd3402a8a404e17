"""Time and memory on big CSV files.

    python benchmarks/big_files.py [--rows 1000000] [--only reading|report]

Prints one JSON object. It needs a Unix, and about 4 GB of temporary space for each million of `--rows`.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv

from nbagents.semantics.understanding import understand
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs

BATCH = 250_000


def write_orders(path: Path, rows: int) -> None:
    """Ten columns: two ids, a date, four labels and three measures."""
    random = np.random.default_rng(0)

    def labels(prefix: str, distinct: int, size: int) -> pa.Array:
        names = pa.array([f"{prefix} {number}" for number in range(distinct)])
        return names.take(random.integers(distinct, size=size))

    with path.open("wb") as file:
        for start in range(0, rows, BATCH):
            size = min(BATCH, rows - start)
            quantity, price = random.integers(1, 10, size), random.lognormal(3, 0.8, size).round(2)
            batch = {
                "order_id": np.arange(start, start + size) + 1,
                "date": np.datetime64("2024-01-01") + random.integers(731, size=size),
                "customer_id": random.integers(1, 200_000, size),
                "product": labels("Product", 2_000, size),
                "category": labels("Category", 14, size),
                "region": labels("Region", 8, size),
                "channel": labels("Channel", 3, size),
                "quantity": quantity,
                "price": price,
                "amount": (quantity * price).round(2),
            }
            options = pyarrow.csv.WriteOptions(include_header=not start, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(batch), file, options)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure_reading(path: Path, folder: Path) -> dict[str, float]:
    """The best of seven each, taken in turns so that both meet the same load."""
    theirs, ours, meaning = [], [], []
    backend = backend_for(read_inputs(path, folder, Settings()).tables, folder)
    for _ in range(7):
        theirs.append(seconds(lambda: pd.read_csv(path).describe(include="all")))
        ours.append(seconds(lambda: read_inputs(path, folder, Settings())))
        meaning.append(seconds(lambda: understand(backend, {})))
    return {
        "pandas_seconds": min(theirs),
        "reader_seconds": min(ours),
        "reading_ratio": min(ours) / min(theirs),
        "semantics_seconds": min(meaning),
        "semantics_share": min(meaning) / min(ours),
    }


def run_report(path: Path, folder: Path) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the command and all of its children together."""
    command = [Path(sys.executable).with_name("deepinsight"), "run", "--data", path, "--yes", "--json"]
    start, peak = time.perf_counter(), 0
    with (folder / "printed").open("w+") as printed:
        process = psutil.Popen([*command, "--out", folder], stdout=printed, stderr=subprocess.STDOUT)
        while process.poll() is None:
            with suppress(psutil.Error):
                memory = [each.memory_full_info() for each in [process, *process.children(recursive=True)]]
                # Forked scripts share pages, which the proportional size counts once.
                peak = max(peak, sum(getattr(each, "pss", each.rss) for each in memory))
            time.sleep(0.1)
        if process.returncode:
            printed.seek(0)
            sys.exit(f"The report on {path.name} ended with status {process.returncode}:\n{printed.read()}")
    return time.perf_counter() - start, peak / 1e6


def measure_report(small: Path, rows: int, folder: Path) -> dict[str, float]:
    big = folder / "big.csv"
    write_orders(big, 10 * rows)
    small_seconds, small_peak = run_report(small, folder)
    big_seconds, big_peak = run_report(big, folder)
    return {
        "small_report_seconds": small_seconds,
        "small_report_peak_mb": small_peak,
        "big_report_seconds": big_seconds,
        "big_report_peak_mb": big_peak,
        "report_time_ratio": big_seconds / small_seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="the big file has ten times as many")
    parser.add_argument("--only", choices=["reading", "report"])
    arguments = parser.parse_args()
    figures: dict[str, float] = {"rows": arguments.rows}
    with TemporaryDirectory() as name:
        folder = Path(name)
        small = folder / "orders.csv"
        write_orders(small, arguments.rows)
        if arguments.only != "report":
            figures |= measure_reading(small, folder)
        if arguments.only != "reading":
            figures |= measure_report(small, arguments.rows, folder)
    print(json.dumps({key: round(value, 2) for key, value in figures.items()}, indent=1))


if __name__ == "__main__":
    main()
