"""How long Run All takes on the finished quick start, against its first run.

The notebook runs in a real kernel with no front end. Each generated cell is then put under its asking
cell, as JupyterLab does, and the whole runs again: in the same kernel, and after a restart.
"""

import json
import os
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import nbformat
from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.manager import start_new_kernel

from nbagents import api
from nbagents.notebook.generated_cells import source

EXAMPLES = Path(__file__).resolve().parents[1] / "example_notebooks"
KINDS = {
    "%%deepinsight_script": "generated cells",
    "%deepinsight_refresh": "refresh cell",
    "%deepinsight ": "asking cells",
    "%load_ext": "loading the extension",
}


@contextmanager
def kernel() -> Iterator[BlockingKernelClient]:
    manager, client = start_new_kernel(env=os.environ | {"NBAGENTS_YES": "true"})
    try:
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run_cells(client: BlockingKernelClient, cells: list[str]) -> Counter[str]:
    """The seconds that each kind of cell took."""
    seconds: Counter[str] = Counter()
    for cell in cells:
        began = time.perf_counter()
        reply = client.execute_interactive(cell, allow_stdin=False, output_hook=lambda message: None)
        if reply["content"]["status"] != "ok":
            raise RuntimeError(f"{cell[:80]!r} failed: {reply['content']['traceback']}")
        kind = next((kind for magic, kind in KINDS.items() if magic in cell), "other cells")
        seconds[kind] += time.perf_counter() - began
    return seconds


def first_run(client: BlockingKernelClient, cells: list[str]) -> tuple[Counter[str], list[str]]:
    """The seconds, and the notebook as it stands afterwards."""
    seconds: Counter[str] = Counter()
    finished, known = [], set()
    for cell in cells:
        seconds += run_cells(client, [cell])
        new = [run for run in api.list_runs(Path("insights")) if run.folder not in known]
        known |= {run.folder for run in new}
        finished += [cell, *(source(script) for run in new for script in run.cells())]
    return seconds, finished


def measure() -> dict[str, object]:
    notebook = nbformat.read(EXAMPLES / "quick_start.ipynb", as_version=4)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(EXAMPLES / "data", "data")
        with kernel() as client:
            first, finished = first_run(client, cells)
            again = run_cells(client, finished)
        with kernel() as client:
            restarted = run_cells(client, finished)
    rounds = {"first_run": first, "run_all": again, "run_all_after_restart": restarted}
    return {"generated_cells": len(finished) - len(cells)} | {
        name: {
            "seconds": round(seconds.total(), 2),
            "of_first_run": round(seconds.total() / first.total(), 3),
            "by_kind": {kind: round(spent, 2) for kind, spent in seconds.most_common()},
        }
        for name, seconds in rounds.items()
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=1))
