"""How long a chart script takes on the warm runner, against a fresh interpreter.

The warm time is the whole of `ScriptRunner.run`, confinement included. The fresh time is plain
`python script.py`, with no runner around it. They take turns, and each figure is a median.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.settings import Settings
from nbagents.sources.inputs import read_inputs
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.runner import ScriptRunner
from nbagents.workspace.scripts import run_script, save_script

STEP = Step(number=1, title="Revenue by category")
SCRIPT = """
sales = kit.load("sales")
revenue = sales.groupby("category")["amount"].sum()
print(revenue)
kit.record("revenue", revenue, "Sum of amount per category", unit="EUR")
kit.chart("revenue", "revenue", "Revenue by category")
"""


def make_run(parent: Path) -> RunFolder:
    random = np.random.default_rng(0)
    sales = pd.DataFrame(
        {"category": random.choice(list("ABCDEFGH"), 1000), "amount": random.integers(1, 500, 1000)}
    )
    folder = RunFolder.create(parent, "warm")
    folder.data.mkdir()
    state = RunState(
        created=datetime.now(), tables=read_inputs({"sales": sales}, folder.data, Settings()).tables
    )
    state.plan.steps.append(STEP)
    folder.save(state)
    save_script(folder, STEP, SCRIPT)
    return folder


def measure(rounds: int = 9) -> dict[str, float]:
    warm, fresh = [], []
    with tempfile.TemporaryDirectory() as parent:
        folder = make_run(Path(parent))
        with ScriptRunner(Settings(warm=True), threading.Event(), warm_up="nbagents.kit.warm_up") as runner:
            for _ in range(rounds + 1):
                began = time.perf_counter()
                outcome = run_script(runner, folder, STEP, [])
                between = time.perf_counter()
                if not (outcome.ok and folder.output(STEP.number).charts):
                    raise RuntimeError(f"The script drew no chart: {outcome.error}")
                subprocess.run([sys.executable, folder.script(STEP)], check=True, capture_output=True)
                warm.append(between - began)
                fresh.append(time.perf_counter() - between)
    # The first round waits for the helper to start, which in a real run happens during planning.
    warm_seconds, fresh_seconds = statistics.median(warm[1:]), statistics.median(fresh[1:])
    return {
        "warm_ratio": round(warm_seconds / fresh_seconds, 3),
        "warm_seconds": round(warm_seconds, 3),
        "fresh_seconds": round(fresh_seconds, 3),
        "warm_first_seconds": round(warm[0], 3),
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=1))
