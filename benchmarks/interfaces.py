"""Seconds for each feature through the magic, the command and Python.

    PYTHONPATH=tests python benchmarks/interfaces.py [--rows 6000] [--only magic]

The magics run in a real kernel with no front end, and the Python calls in another, in the table's order:
so the first rows pay for the imports. Each command is a whole process. The scripted team answers at once,
so that a figure is the time spent outside the model. All but the requests work on the standard report.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.table import Table

from invoices import write_invoices
from real_kernel import Kernel
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam

INTERFACES = ("magic", "command", "python")
FORMATS = ("docx", "html", "pptx", "pdf", "xlsx")
FEEDBACK = "Please add a section on orders."


@dataclass(frozen=True)
class Feature:
    """What to type in each interface that has it, with the model's address and the `places` in braces."""

    name: str
    magic: str = ""
    command: str = ""
    python: str = ""


def asking(name: str, request: str) -> Feature:
    words = f"--data invoices.csv --yes --api-base {{model}} {request}"
    python = f"nbagents.analyze({request!r}, 'invoices.csv', api_base='{{model}}')"
    return Feature(name, f"%deepinsight {words}", f"run {words}", python)


FEATURES = [
    Feature("Reading", python="nbagents.read_table('invoices.csv')"),
    Feature("Scan", python="nbagents.scan('invoices.csv')"),
    Feature(
        "Standard report",
        "%deepinsight --data invoices.csv --yes",
        "run --data invoices.csv --yes",
        "nbagents.analyze(data='invoices.csv')",
    ),
    Feature("Script cell, unchanged", "%%deepinsight_script {script}\n{code}"),
    Feature("Script cell, edited", "%%deepinsight_script {script}\n{code}\nprint('edited')"),
    Feature("Refresh", "%deepinsight_refresh {run}", "refresh {run}", "nbagents.refresh('{run}')"),
    *(
        Feature(
            f"Export to {to}",
            f"%deepinsight_export {{run}} --to {to}",
            f"export {{run}} --to {to}",
            f"nbagents.Run('{{run}}').export('{to}')",
        )
        for to in FORMATS
    ),
    Feature("Audit, with the exports", "", "audit {run}", "nbagents.audit('{run}')"),
    Feature(
        "Refresh on new data, with the exports",
        "%deepinsight_refresh {run} --data invoices=later.csv",
        "refresh {run} --data invoices=later.csv",
        "nbagents.refresh('{run}', 'invoices=later.csv')",
    ),
    asking("First question", "Which country has most seats?"),
    asking("Second question", "Which country leads in seats?"),
    asking("Report by the team", "Where can we grow?"),
    Feature(
        "Revision",
        f"%deepinsight --yes --api-base {{model}} {FEEDBACK}",
        f"run --follow {{latest}} --yes --api-base {{model}} {FEEDBACK}",
        f"nbagents.analyze('{FEEDBACK}', follow='{{latest}}', api_base='{{model}}')",
    ),
    Feature("Listing", "%deepinsight_runs"),
]


def invoice_team() -> ScriptedTeam:
    team, work = ScriptedTeam(), ("scripts", "other_script", "checks")
    names = {"sales": "invoices", "Region": "country", "Amount": "amount", "Qty": "seats"}
    for part in work:
        text = json.dumps(getattr(team, part))
        for old, new in names.items():
            text = text.replace(old, new)
        setattr(team, part, json.loads(text.replace('"countrys"', '"Regions"')))
    return team


def places() -> dict[str, str]:
    """The standard report, its last script with that script's code, and the latest run."""
    runs = sorted(Path("insights").glob("*/.gitignore"), key=lambda marker: marker.stat().st_mtime_ns)
    if not runs:
        return {}
    script = max(runs[0].parent.glob("code/[0-9]*.py"))
    found = {"run": runs[0].parent, "latest": runs[-1].parent, "script": script, "code": script.read_text()}
    return {name: str(place) for name, place in found.items()}


@contextmanager
def opened(interface: str) -> Iterator[Callable[[str], object]]:
    """Gives a function that carries out what is typed, and raises if that fails."""
    if interface == "command":
        program = [sys.executable, "-m", "nbagents"]
        yield lambda line: subprocess.run([*program, *line.split()], check=True, capture_output=True)
        return
    with closing(Kernel()) as kernel:

        def execute(code: str) -> None:
            if error := kernel(code if interface == "magic" else f"{code};").error:
                raise RuntimeError("\n".join([code, *error]))

        execute("%load_ext nbagents" if interface == "magic" else "import nbagents")
        yield execute


def measure(interface: str, rows: int) -> dict[str, float]:
    seconds = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ScriptedServer(invoice_team()) as server:
        write_invoices(Path("invoices.csv"), rows)
        write_invoices(Path("later.csv"), rows, seed=1)
        with opened(interface) as carry_out:
            for feature in FEATURES:
                if typed := getattr(feature, interface).format(model=server.api_base, **places()):
                    began = time.perf_counter()
                    carry_out(typed)
                    seconds[feature.name] = time.perf_counter() - began
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=6_000)
    parser.add_argument("--only", choices=INTERFACES)
    options = parser.parse_args()
    columns = {name: measure(name, options.rows) for name in ([options.only] if options.only else INTERFACES)}
    table = Table(f"Seconds at {options.rows:,} rows", *columns, box=None)
    for name in (feature.name for feature in FEATURES):
        table.add_row(name, *(f"{spent[name]:.2f}" if name in spent else "" for spent in columns.values()))
    Console().print(table)


if __name__ == "__main__":
    main()
