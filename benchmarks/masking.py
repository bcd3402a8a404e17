"""The CPU time and memory that masking adds to a run on a big table with personal columns.

    PYTHONPATH=tests python benchmarks/masking.py [--rows 1000000] [--repeats 3]

A scripted Coder looks at the first rows, and records totals and the top customers. Each run has a process of
its own, and its time includes its scripts'. Prints one JSON object. It needs an idle Unix.
The baselines:

- `unmasked` has masking off, but its files are still screened for git, which indexes the columns.
- `cleared` has no personal column, so it also profiles and scans the columns that the others leave alone.
- `unsearched` is the masked run with no text searched, for a model or for git. It does the least work.
"""

import argparse
import json
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil

import nbagents
from nbagents.sources.masking.masker import Masker
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam

PERSONAL = ("Customer name", "Email", "Phone", "Address", "Date of birth", "Notes")
LOOK = 'rows = kit.load("sales").head(20)\nprint(rows.to_string(), rows["Notes"])'
"""pandas cuts the notes short the second time, so they must be found word by word."""
KINDS: dict[str, dict[str, Any]] = {
    "masked": {},
    "unmasked": {"mask": False},
    "cleared": {"mask": False, "means": [f"{column}.personal=none" for column in PERSONAL]},
    "unsearched": {},
}


def write_sales(path: Path, rows: int) -> None:
    """Nearly every row is another person's, which is the costliest case."""
    from faker import Faker

    fake, random = Faker(["en_US", "de_DE"]), np.random.default_rng(0)
    Faker.seed(0)

    def drawn(make: Any) -> "pd.Series[str]":
        return (
            pd.Series([make() for _ in range(3000)])
            .take(random.integers(3000, size=rows))
            .set_axis(range(rows))
        )

    def digits(count: int) -> "pd.Series[str]":
        return pd.Series(random.integers(10 ** (count - 1), 10**count, rows)).astype(str)

    first, last = drawn(fake.first_name), drawn(fake.last_name)
    columns = {
        "Date": np.datetime64("2024-01-01") + random.integers(731, size=rows),
        "Region": random.choice(["North", "South", "West"], rows),
        "Amount": random.integers(1, 500, rows),
        "Qty": random.integers(1, 10, rows),
        "Customer name": first + " " + last,
        "Email": last.str.lower() + digits(4) + "@example.com",
        "Phone": "+49 151 " + digits(8),
        "Address": digits(3) + " " + drawn(fake.street_name),
        "Date of birth": np.datetime64("1950-01-01") + random.integers(18_000, size=rows),
        "Notes": drawn(fake.sentence) + " Ask for " + drawn(fake.first_name) + " about order " + digits(6),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


class LookingTeam(ScriptedTeam):
    def __init__(self) -> None:
        super().__init__()
        self.scripts["Units"] += (
            'best = kit.load("sales").groupby("Customer name")["Amount"].sum().sort_index().nlargest(5)\n'
            'kit.record("best", best, "The five largest sums of Amount by customer, ties by name")\n'
        )
        self.checks["best"] = (
            'SELECT "Customer name", sum("Amount") FROM sales GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 5'
        )

    def coder(self, request: Any) -> Any:
        if request.turn == 0 and "Total the sales" in request.text:
            return call("write_and_execute", code=LOOK, final=False)
        return super().coder(request)


def busy_seconds() -> float:
    """Of the whole machine, since scripts are forked from a helper that no parent waits for."""
    times = psutil.cpu_times()
    return times.user + times.system


def run_once(path: Path, kind: str) -> dict[str, float]:
    began = busy_seconds()
    if kind == "unsearched":
        patch.object(Masker, "_find", return_value=[]).start()
    with TemporaryDirectory() as out, ScriptedServer(LookingTeam()) as server:
        run = nbagents.analyze("Where can we grow?", path, api_base=server.api_base, out=out, **KINDS[kind])
        if set(run.ledger().counts()) != {"verified"}:
            raise RuntimeError(f"The run did not pass: {run.summary()}")
        personal = {column.name for column in run.state.tables[0].columns if column.personal}
    if personal != set(() if kind == "cleared" else PERSONAL):
        raise RuntimeError(f"The personal columns were {personal}.")
    if any("<PERSON_" in request.last for request in server.requests if request.turn) != (kind == "masked"):
        raise RuntimeError("The names were not masked as asked.")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    return {"cpu_seconds": round(busy_seconds() - began, 2), "peak_mb": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--one", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.one:
        print(json.dumps(run_once(Path(options.one[0]), options.one[1])))
        return
    runs: dict[str, list[dict[str, float]]] = {kind: [] for kind in KINDS}
    with TemporaryDirectory() as folder:
        write_sales(path := Path(folder, "sales.csv"), options.rows)
        for kind in [*runs] * options.repeats:
            command = [sys.executable, __file__, "--one", str(path), kind]
            runs[kind].append(json.loads(subprocess.check_output(command).splitlines()[-1]))
    best = {kind: min(run["cpu_seconds"] for run in runs[kind]) for kind in runs}
    more = {kind: round(100 * (best["masked"] / best[kind] - 1), 1) for kind in [*runs][1:]}
    print(json.dumps({"rows": options.rows, **runs, "percent_more_cpu_than": more}))


if __name__ == "__main__":
    main()
