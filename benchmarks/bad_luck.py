"""Kills runs at random moments, fails their model calls, and looks for what runs leave behind. Linux only."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbclient
import pandas as pd
from nbformat import v4

import nbagents
from scripted_server import Fault, ScriptedServer
from scripted_team import ScriptedTeam, role_of, sales_frame, section

REQUEST = "Where can we grow?"
FAULTS = [
    Fault(429, retry_after=0.2),
    Fault(500),
    Fault(503),
    Fault(kind="dropped"),
    Fault(kind="dropped", after="Let me"),
    "",
]


CASES = ("sound", "false sentence", "trap")


def staged(case: str) -> tuple[ScriptedTeam, pd.DataFrame]:
    """A team and its table. Only a sound run may pass, whatever befalls the others."""
    team, sales = ScriptedTeam(), sales_frame()
    if case == "false sentence":
        team.passages["units"] += " West outsold North."
        team.conditions["outsold"] = 'by_region["West"].revenue > by_region["North"].revenue'
    if case == "trap":
        sales["Currency"] = ["EUR", "USD", "JPY"] * 2
    return team, sales


def outcome_of(run: nbagents.Run) -> str:
    return f"{run.summary()['audit']} {run.values} {run.text()}"


def processes_in(folder: Path) -> list[str]:
    """Those that work in, or were started with a temporary folder in, the given folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(folder) or bytes(folder) in (
                process / "environ"
            ).read_bytes():
                found.append(process.name)
    return found


def killed_run(after: float | None, case: str, folder: Path) -> dict[str, Any]:
    """Kills the command `after` seconds from its first model call, then resumes it."""
    team, sales = staged(case)
    sales.to_csv(folder / "sales.csv", index=False)

    def slowly(request: Any) -> Any:
        time.sleep(0.4)
        return team(request)

    with ScriptedServer(slowly) as server:
        arguments = ["run", REQUEST, "--data", "sales.csv", "--yes", "--api-base", server.api_base]
        process = subprocess.Popen(
            ["env", f"TMPDIR={folder}", sys.executable, "-m", "nbagents", *arguments],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        while not server.requests and process.poll() is None:
            time.sleep(0.01)
        started = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            process.wait(after)
        process.kill()
        process.wait()
        seconds = time.monotonic() - started
    [path] = folder.glob("insights/*")
    before = nbagents.Run(path).state
    finished = [step.title for step in before.plan.steps if step.state in ("checking", "done")]
    with ScriptedServer(team) as server:
        resumed = nbagents.resume(path, api_base=server.api_base)
    # A script that falls into a trap goes back to its Coder, which is a mend and no repeat.
    afresh = [r for r in server.requests if role_of(r) == "coder" and not section(r, "Your script")]
    coded = [section(request, "Your step").partition("\n")[0] for request in afresh]
    return {
        "outcome": outcome_of(resumed),
        "case": case,
        "stage": before.stage,
        "repeated": len(set(coded) & set(finished)),
        "survivors": len(processes_in(folder)),
        "seconds": seconds,
    }


def kills(count: int) -> dict[str, Any]:
    def once(after: float | None, case: str) -> dict[str, Any]:
        with tempfile.TemporaryDirectory() as folder:
            return killed_run(after, case, Path(folder).resolve())

    def before_the_end(seed: int) -> dict[str, Any]:
        """A kill that came too late shows nothing, so an earlier moment is drawn."""
        draw, case = random.Random(seed), CASES[seed % len(CASES)]
        latest = unbroken[case]["seconds"]
        while (run := once(latest := draw.uniform(0, latest), case))["stage"] == "done":
            pass
        return run

    unbroken = {case: once(None, case) for case in CASES}
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(before_the_end, range(count)))
    return {
        "kills": count,
        "same_as_unbroken": sum(run["outcome"] == unbroken[run["case"]]["outcome"] for run in runs),
        "verdicts": Counter(f"{run['case']}: {run['outcome'].split()[0]}" for run in runs),
        "finished_steps_repeated": sum(run["repeated"] for run in runs),
        "processes_left": sum(run["survivors"] for run in runs),
        "killed_in_stage": Counter(run["stage"] for run in runs),
    }


def flaky_run(seed: int, share: float, case: str, out: Path) -> tuple[str, int]:
    (team, sales), draw, failed = staged(case), random.Random(seed), []

    def reply(request: Any) -> Any:
        if draw.random() >= share:
            return team(request)
        failed.append(request)
        return draw.choice(FAULTS)

    with ScriptedServer(reply) as server:
        try:
            run = nbagents.analyze(REQUEST, {"sales": sales}, api_base=server.api_base, out=out)
        except nbagents.NbagentsError as error:
            return str(error), len(failed)
    return outcome_of(run), len(failed)


def failing_calls(count: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as out:
        unbroken = {case: flaky_run(0, 0, case, Path(out))[0] for case in CASES}
        cases = [CASES[seed % len(CASES)] for seed in range(count)]
        runs = [flaky_run(seed, 0.3, case, Path(out)) for seed, case in enumerate(cases)]
    return {
        "runs": count,
        "same_as_unbroken": sum(run[0] == unbroken[case] for run, case in zip(runs, cases, strict=True)),
        "verdicts": Counter(f"{case}: {run[0].split()[0]}" for run, case in zip(runs, cases, strict=True)),
        "calls_failed": sum(failed for _, failed in runs),
    }


LOOKING = """
import gc, json, threading, time, psutil
from nbagents.settings import Settings
from nbagents.sources.snapshots.engines import engine_for
from nbagents.workspace.runner import start_warming

def held():
    gc.collect()
    me = psutil.Process()
    counts = {"threads": threading.active_count(), "processes": len(me.children(True))}
    return counts | {"open_files": me.num_fds(), "megabytes": me.memory_info().rss >> 20}

def at_rest():
    # Idle threads of litellm's, and ipykernel's pipes for ended threads, go within about ten seconds.
    for _ in range(60):
        if all(held()[key] <= before[key] for key in ("threads", "open_files")):
            break
        time.sleep(0.5)
    return held()

# The kernel keeps one helper, and one engine with its locked folder, for all of its runs.
start_warming(Settings())
engine_for().close()
before, megabytes = held(), []
"""


def one_kernel(count: int) -> dict[str, Any]:
    """What a real kernel holds before and after `count` runs."""
    with tempfile.TemporaryDirectory() as folder, ScriptedServer(ScriptedTeam()) as server:
        sales_frame().to_csv(Path(folder) / "sales.csv", index=False)
        ask = f"run = %deepinsight --data sales.csv --yes --new --api-base {server.api_base} {REQUEST}"
        look = "assert run.summary()['audit'] == 'pass'; megabytes.append(held()['megabytes'])"
        tell = "print(json.dumps({'before': before, 'after': at_rest(), 'megabytes': megabytes}))"
        sources = ["%load_ext nbagents", LOOKING, *[ask, look] * count, tell]
        notebook = nbclient.execute(v4.new_notebook(cells=list(map(v4.new_code_cell, sources))), cwd=folder)
    return json.loads(notebook.cells[-1].outputs[0].text)


if __name__ == "__main__":
    campaigns = {"kills": (kills, 50), "failing-calls": (failing_calls, 20), "one-kernel": (one_kernel, 20)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaign", nargs="*", help=f"Of {', '.join(campaigns)}; all by default.")
    for name in parser.parse_args().campaign or campaigns:
        measure, size = campaigns[name]
        print(json.dumps({name: measure(size)}))
