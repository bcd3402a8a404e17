"""How long each export of a ten-page report takes beyond start-up.

The report is the replayed example, with its sections repeated to fill ten pages. Each figure is the median
wall time of a whole `deepinsight export` command, which also reads the file back, less that of a process
that only imports nbagents and opens the run.
So a format's own libraries count as its time. Run it with PYTHONPATH=tests.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2

import nbagents
from nbagents.records.exports import FORMATS
from replayed_report import replayed_report

REPEATS = 3
PAGES = 10


def lengthen(run: nbagents.Run) -> int:
    """Gives the number of pages that its PDF then has."""
    text = run.folder / "report.md"
    sections = "".join(text.read_text("utf-8").partition("\n## ")[1:])
    while (pages := len(pypdfium2.PdfDocument(run.export("pdf").read_bytes()))) < PAGES:
        text.write_text(f"{text.read_text('utf-8')}\n{sections}", "utf-8")
        run.refresh()
    return pages


def seconds(*arguments: str) -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def measure(folder: Path) -> dict[str, float]:
    """The commands take turns, so that a busy spell slows them alike."""
    commands = {"start_up": ["-c", "import sys, nbagents.cli; nbagents.Run(sys.argv[1])", str(folder)]}
    commands |= {suffix: ["-m", "nbagents", "export", str(folder), "--to", suffix] for suffix in FORMATS}
    commands["clean_pdf"] = [*commands["pdf"], "--clean"]
    rounds = [{name: seconds(*words) for name, words in commands.items()} for _ in range(REPEATS)]
    start_up = statistics.median(each.pop("start_up") for each in rounds)
    beyond = {name: statistics.median(each[name] for each in rounds) - start_up for name in rounds[0]}
    return {name: round(value, 2) for name, value in {"start_up": start_up, **beyond}.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        run = replayed_report(out=out)
        pages, timings = lengthen(run), measure(run.folder)
    print(json.dumps({"pages": pages, "seconds": timings}, indent=1))


if __name__ == "__main__":
    main()
