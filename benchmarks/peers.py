"""The whole standard report, beside sweetviz and fg-data-profiling, on two kinds of CSV file.

    python benchmarks/peers.py [--rows 6000 --rows 1000000] [--peers .venv-peers]

The peers are installed in an environment of their own, which is made if it is missing. The commands take
turns. A small table gets the best of three rounds, after one that fills the caches; a large one gets one.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import venv
from itertools import product
from pathlib import Path

from invoices import write_invoices
from tickets import write_tickets

PEERS = {
    "sweetviz==2.3.3": "import sweetviz; sweetviz.analyze(table).show_html('out.html', open_browser=False)",
    "fg-data-profiling==4.20.*": (
        "from data_profiling import ProfileReport; ProfileReport(table, minimal=True).to_file('out.html')"
    ),
}
NO_TELEMETRY = dict.fromkeys(
    ["YDATA_PROFILING_NO_ANALYTICS", "DATA_PROFILING_NO_ANALYTICS", "SCARF_NO_ANALYTICS", "DO_NOT_TRACK"],
    "true",
)
SMALL = 100_000
TABLES = {"invoices": write_invoices, "tickets": write_tickets}


def peers_python(folder: Path) -> str:
    python = str(folder.resolve() / "bin" / "python")
    if not folder.exists():
        venv.create(folder, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS], check=True)
    return python


def seconds(command: list[str]) -> float:
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        subprocess.run(command, cwd=folder, env=variables | NO_TELEMETRY, check=True, capture_output=True)
        return time.perf_counter() - began


def measure(table: str, rows: int, python: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        data = str(TABLES[table](Path(folder, f"{table}.csv"), rows))
        commands = {"nbagents": [sys.executable, "-m", "nbagents", "run", "--data", data, "--yes"]}
        for peer, code in PEERS.items():
            commands[peer] = [python, "-c", f"import pandas; table = pandas.read_csv({data!r}); {code}"]
        rounds = [
            {name: seconds(command) for name, command in commands.items()}
            for _ in range(4 if rows <= SMALL else 1)
        ]
    return {name: min(each[name] for each in rounds[-3:]) for name in commands}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, action="append")
    parser.add_argument("--peers", type=Path, default=Path(".venv-peers"), help="The peers' environment.")
    options = parser.parse_args()
    python = peers_python(options.peers)
    for rows, table in product(options.rows or [6_000, 1_000_000], TABLES):
        timings = measure(table, rows, python)
        ours = timings["nbagents"]
        for name, spent in timings.items():
            print(f"{rows:>10,} {table:<10}{name:<26}{spent:6.2f} s{spent / ours:6.1f} times ours")


if __name__ == "__main__":
    main()
