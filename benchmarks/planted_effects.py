"""How often the scan finds a planted effect, how often it alarms on noise, and how long it takes.

    python benchmarks/planted_effects.py [--first-seed 1000] [--only PART] [--pysubgroup PYTHON]

Prints one JSON object. The scan was tuned on seeds below 1000. `--pysubgroup` names a Python that has it.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import nbagents
from nbagents.discovery.standing_out import what_stands_out
from nbagents.records.insights import Scan
from nbagents.report.caveats import entries_in
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.understanding import understand
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs
from planted_tables import EFFECTS, NOISES, SUBJECTS, Draft, Planted, noise, planted

SEEDS_PER_EFFECT = 20
SEEDS_PER_REPORT = 5
SEEDS_PER_NOISE = 25
FOR_PYSUBGROUP = ("subgroup", "rate", "pair", "entity")


@contextmanager
def counted_tables(data: Any, stated: Mapping[str, Any] | None = None) -> Iterator[CountedTables]:
    """Data as a run reads and understands it."""
    with TemporaryDirectory() as folder:
        backend = backend_for(read_inputs(data, Path(folder), Settings()).tables, Path(folder))
        yield CountedTables(backend, understand(backend, stated or {}).semantics)


def scanned(data: Any, stated: Mapping[str, Any] | None = None) -> Scan:
    with counted_tables(data, stated) as counted:
        return what_stands_out(counted)


def is_found(table: Planted) -> bool:
    return any(map(table.is_stated_by, scanned({table.name: table.frame}).insights[:3]))


def effects(seeds: range) -> dict[str, Any]:
    found = {effect: sum(is_found(planted(effect, seed)) for seed in seeds) for effect in EFFECTS}
    return {"tables": len(EFFECTS) * len(seeds), "in the first three": sum(found.values()), "by kind": found}


def is_in_summary(table: Planted) -> bool:
    """Whether a whole standard run passes, and its summary prints a figure of the step on the effect."""
    with TemporaryDirectory() as out:
        verdict = nbagents.analyze(data={table.name: table.frame}, out=out).verdict()
    found = verdict.state.scan.insights if verdict.state.scan else []
    numbers = [str(number) for number, insight in enumerate(found, 1) if table.is_stated_by(insight)]
    cited = entries_in(verdict.document.summary if verdict.document else [], verdict.ledger)
    calls = (entry.step.recipe for entry in cited)
    return verdict.outcome == "pass" and any(call and call.columns.get("number") in numbers for call in calls)


def summaries(seeds: range) -> dict[str, Any]:
    found = {effect: sum(is_in_summary(planted(effect, seed)) for seed in seeds) for effect in EFFECTS}
    return {"tables": len(EFFECTS) * len(seeds), "in the summary": sum(found.values()), "by kind": found}


def alarms(seeds: range) -> dict[str, Any]:
    found = {kind: sum(bool(scanned(noise(kind, seed)).insights) for seed in seeds) for kind in NOISES}
    return {"tables": len(NOISES) * len(seeds), "with any finding": sum(found.values()), "by kind": found}


def rival(python: str, seeds: range) -> dict[str, Any] | str:
    """pysubgroup on the effects that it can express. Unlike the scan, it is told which measure has one."""
    if subprocess.run([python, "-c", "import pysubgroup"], capture_output=True).returncode:
        return "skipped: pysubgroup is not installed; name a Python that has it with --pysubgroup"
    tables, jobs = [planted(effect, seed) for effect in FOR_PYSUBGROUP for seed in seeds], []
    with TemporaryDirectory() as folder:
        for place, table in enumerate(tables):
            subject = next(subject for subject in SUBJECTS if subject.name == table.name)
            first, *end = (table.frame[name] for name in table.columns)
            target = (end[0] - first).dt.total_seconds() if end else first
            table.frame.assign(target=target).to_csv(path := f"{folder}/{place}.csv", index=False)
            jobs.append([path, "target", [*subject.labels, subject.entity]])
        script = Path(__file__).with_name("pysubgroup_top.py")
        answer = subprocess.run(
            [python, script], input=json.dumps(jobs), capture_output=True, text=True, check=True
        )
    found = dict.fromkeys(FOR_PYSUBGROUP, 0)
    for table, best in zip(tables, json.loads(answer.stdout), strict=True):
        found[table.effect] += table.where in best
    return {"tables": len(tables), "in the first three": sum(found.values()), "by kind": found}


def big_table(rows: int) -> Planted:
    """Eleven columns, with free text, and a pair of labels that differs."""
    draft = Draft(SUBJECTS[0], [0], rows=rows)
    expected = EFFECTS["pair"](draft)
    frame = draft.frame().assign(order_id=np.arange(rows))
    return Planted("orders", "pair", frame, **expected)


def wide_table(rows: int, columns: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    numbers = {f"reading_{n}": random.normal(size=rows) for n in range(columns // 2)}
    return pd.DataFrame(numbers | {f"kind_{n}": random.choice([*"ABCDE"], rows) for n in range(columns // 2)})


def timed(data: Any) -> dict[str, Any]:
    """The quickest of three scans of tables that have been read."""
    runs = []
    with counted_tables(data) as counted:
        for _ in range(3):
            wall, cpu = time.perf_counter(), time.process_time()
            found = what_stands_out(counted)
            runs.append((round(time.perf_counter() - wall, 2), round(time.process_time() - cpu, 2)))
    seconds, cpu_seconds = map(min, zip(*runs, strict=True))
    return {
        "seconds": seconds,
        "CPU seconds": cpu_seconds,
        "findings": len(found.insights),
        "left out": len(found.left_out),
    }


def speed() -> dict[str, Any]:
    found = {
        f"{rows:,} rows": timed(big_table(rows).frame) for rows in (10_000, 100_000, 1_000_000, 2_000_000)
    }
    found["1,000,000 rows, with no id"] = timed(big_table(1_000_000).frame.drop(columns="order_id"))
    found["1,000 columns of 5,000 rows"] = timed(wide_table(5000, 1000))
    found["40 tables"] = timed({f"table_{n}": noise("plain", n) for n in range(40)})
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--only", choices=["effects", "summaries", "noise", "speed", "pysubgroup"])
    parser.add_argument("--pysubgroup", default=sys.executable, metavar="PYTHON")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + SEEDS_PER_EFFECT)
    parts = {
        "effects": lambda: effects(seeds),
        "summaries": lambda: summaries(seeds[:SEEDS_PER_REPORT]),
        "pysubgroup": lambda: rival(options.pysubgroup, seeds),
        "noise": lambda: alarms(range(seeds.start, seeds.start + SEEDS_PER_NOISE)),
        "speed": speed,
    }
    print(json.dumps({name: run() for name, run in parts.items() if options.only in (None, name)}, indent=1))


if __name__ == "__main__":
    main()
