"""Drives runs through edits, refreshes, new data and periods, follow-ups, exports, stops, kills and moves.

One rule holds after every operation: if a run passes, what it shows equals a fresh computation from its
present scripts and data. An operation that changes a run belongs here. Linux only.
"""

import argparse
import json
import os
import re
import runpy
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from random import Random
from types import SimpleNamespace
from typing import Any

import pandas as pd
import yaml
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

import nbagents
from nbagents import api
from nbagents.agent.litellm_import import load_litellm
from nbagents.events import RunUI
from nbagents.settings import Settings
from nbagents.workspace.scripts import body_of
from report_reading import docx_text, files_of
from saved_text import saved_text
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, names_to_check, sales_frame, section

Json = dict[str, Any]
NAMES = ("base", "topped_up", "above", "added", "answer")
KINDS = (
    "refresh",
    "new data",
    "named file",
    "period",
    "question",
    "addition",
    "redo",
    "drop",
    "resume",
    "cell",
    "meaning",
    "export",
    "export",
)
REGIONS = ("none", "West", "South")
EDITED = ("code/0[23]*", "code/0[4-9]*", "code/coder*", "*/**/*base.*", "checks/*/*.sql")
EXPORTED = ("report.pptx", "answer.pptx", "*.clean.*")
SENTENCE = rf"\b((?:{'|'.join(NAMES)})\w*)(?: is|:) "
"""How a value is introduced by the Reporter below, or in an answer that code had to list."""


class Team(ScriptedTeam):
    """Only `base` has a check. The others rest on provenance alone, which makes a slip in it visible."""

    def __init__(self) -> None:
        super().__init__()
        self.steps = [
            {"name": "base", "title": "Base", "task": "Sum."},
            {"name": "topped_up", "title": "Topped up", "task": "Add.", "depends_on": [1]},
            {"name": "above", "title": "Above", "task": "Filter."},
        ]
        self.scripts = {
            "Base": 'kit.record("base", kit.load("sales")["Amount"].sum() * 1, "Sum of Amount, scaled")',
            "Topped up": "from coder_analysis_utils import top_up\n"
            'kit.record("topped_up", top_up(kit.value("base")) * 1, "base, topped up")',
            "Above": 'kit.period()\namounts = kit.load("sales")["Amount"]\n'
            'kit.record("above", amounts[amounts > kit.parameter("floor")].sum() * 1, "Sum above the floor")',
            "Answer": 'kit.record("answer", kit.value("base") * 1, "base again")',
        }
        self.other_script = 'kit.record("added", kit.load("sales")["Qty"].sum() * 1, "Sum of Qty")'
        self.passages = {name: f"The {name} is {{{{{name}}}}}." for name in NAMES}

    def coordinator(self, request: Any) -> Any:
        is_question = "Which" in request.text.rpartition("Now: ")[2]
        kind = "question" if is_question else "extend_report" if "Now: " in request.text else "report"
        return call("route", kind=kind, text="Answer", builds_on=[1])

    def planner(self, request: Any) -> Any:
        feedback = section(request, "Request").rpartition("Now: ")[2].strip()
        if feedback.startswith("Scale"):
            return call("submit_plan", redo=[{"step": 1, "change": feedback}])
        return call("submit_plan", drop=[3]) if feedback.startswith("Drop") else super().planner(request)

    def coder(self, request: Any) -> Any:
        if factors := re.findall(r"Scale by (\d)", section(request, "Your step")):
            code = rescaled(self.scripts["Base"], int(factors[-1])).replace("scaled", f"times {factors[-1]}")
            return call("write_and_execute", code=code)
        code = json.loads(super().coder(request).arguments)["code"]
        helpers = "def top_up(amount):\n    return amount + 100 * 1" if "top_up" in code else ""
        return call("write_and_execute", code=code, helpers=helpers)

    def validator(self, request: Any) -> Any:
        factor = [1, *re.findall(r"Amount, times (\d)", request.text)][-1]
        how = {"base": {"sql": f'SELECT sum("Amount") * {factor} FROM sales'}}
        checks = [
            {"name": name, **how.get(name, {"impossible": "Secret."})} for name in names_to_check(request)
        ]
        return call("submit_checks", checks=checks)

    def reporter(self, request: Any) -> Any:
        is_answer = "load_skill" not in request.tools
        return (
            call("submit_report", markdown=self.passages["answer"])
            if is_answer
            else super().reporter(request)
        )


def perform(operation: Json, ui: RunUI | None = None) -> None:
    """One operation that changes a run. Being refused, or failing, is no fault."""
    folder, argument = operation["run"], operation["argument"]
    options = {"api_base": operation["api_base"], "yes": True, "out": Path(folder).parent, "ui": ui}
    with suppress(nbagents.NbagentsError):
        match operation["kind"]:
            case "refresh":
                nbagents.refresh(folder, rewrite=argument == 3, **options)
            case "meaning":
                nbagents.refresh(folder, means=f"Region.leave_out={REGIONS[argument - 1]}", **options)
            case "new data":
                nbagents.refresh(folder, sales_frame().replace(1200, 1000 * argument), **options)
            case "named file":
                nbagents.refresh(folder, f"sales={export(Path(folder).parent, argument)}", **options)
            case "period":
                export(Path(folder).parent, argument)
                nbagents.refresh(folder, period=("2025-03", "2025-Q1", "last")[argument - 1], **options)
            case "export":
                with warnings.catch_warnings(action="ignore"):
                    nbagents.Run(folder).export(("pptx", "pdf", "docx")[argument - 1], clean=argument > 1)
            case "question":
                nbagents.analyze("Which?", {"floor": 1000 * argument}, follow=folder, **options)
            case "redo":
                nbagents.analyze(f"Scale by {argument}", follow=folder, **options)
            case "drop":
                nbagents.analyze("Drop a section", follow=folder, **options)
            case "addition":
                nbagents.analyze("Add a section", {"unread": argument}, follow=folder, **options)
            case "resume":
                nbagents.resume(folder, **options)
            case "cell":
                scripts = sorted(Path(folder).glob("code/[0-9]*.py"))
                script = scripts[argument % len(scripts)]
                code = script.read_text()
                edited = rescaled(code, argument)
                api.rerun_script(script, edited, Settings(), ui or RunUI(), based_on=api.script_digest(code))


def export(folder: Path, version: int) -> Path:
    """Writes the file that a run which was given it reads again for another period."""
    sales_frame().replace(2330, 1100 * version).to_csv(path := folder / "export.csv", index=False)
    return path


def rescaled(code: str, factor: int) -> str:
    return re.sub(r" \* \d+", f" * {factor}", code)


def serve_kills() -> None:
    """Performs each operation on standard input in a fork, which is killed as it renames its n-th file."""
    load_litellm(threading.Event())
    for line in sys.stdin:
        if (child := os.fork()) == 0:
            operation, renames = json.loads(line), count()

            def die(event: str, _: Any, renames: Iterator[int] = renames, at: int = operation["at"]) -> None:
                if event == "os.rename" and next(renames) == at:
                    os.kill(os.getpid(), signal.SIGKILL)

            sys.addaudithook(die)
            try:
                perform(operation)
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


class StopsAt(RunUI):
    def __init__(self, at: int) -> None:
        super().__init__()
        self._left = count(at, -1)

    def notify(self, event: Any) -> None:
        if next(self._left) == 0:
            self.stop.set()


def fresh_values(folder: Path) -> dict[str, int]:
    """Runs the present scripts on the present data, with a kit of its own."""
    state, values = json.loads((folder / "run.json").read_bytes()), {}
    top_up = runpy.run_path(str(folder / "code" / "coder_analysis_utils.py"))["top_up"]
    meaning = yaml.safe_load((folder / "semantics.yaml").read_text())["tables"]["sales"]
    sales = pd.read_parquet(folder / "data" / "sales.parquet")
    sales = sales[~sales["Region"].isin(meaning.get("leave_out", {}).get("Region", []))]
    for script in sorted(folder.glob("code/[0-9]*.py")):
        step = int(script.name[:2])
        kit = SimpleNamespace(
            load=lambda name: sales,
            period=lambda: None,
            value=values.__getitem__,
            parameter=state["parameters"].__getitem__,
            record=lambda name, value, _, step=step: values.update(
                {f"{name}_{step}" if name in values else name: value}
            ),
        )
        exec(
            body_of(script.read_text()).replace("from coder_analysis_utils import top_up", ""),
            {"kit": kit, "top_up": top_up},
        )
    return values


def machine(first: Path, api_base: str, kill: Callable[[Json], int], tally: Counter[str]) -> type:
    class Runs(RuleBasedStateMachine):
        def __init__(self) -> None:
            super().__init__()
            self.root = Path(tempfile.mkdtemp(dir=first.parents[1]))
            self.run = Path(shutil.copytree(first, self.root / "first"))
            self.steps = count()

        @rule(draw=st.integers(0, 2**32))
        def act(self, draw: int) -> None:
            """One rule that spreads its own draws. Of several, Hypothesis would pick a few over and over."""
            random = Random(f"{draw} {next(self.steps)}")
            kind, small, at = random.choice(KINDS), random.randint(1, 3), random.randint(0, 45)
            action, *arguments = random.choice(
                [
                    *(
                        (self.work, kind, small, mishap, at)
                        for mishap in (None, None, "stop", "kill", "kill")
                    ),
                    *[(self.bring_up_to_date,)] * 2,
                    *[(self.edit, random.choice(EDITED), small)] * 2,
                    (self.edit_the_earlier_runs, small),
                    (self.edit_text, NAMES[small - 1]),
                    (self.edit_semantics, REGIONS[small - 1]),
                    (self.move,),
                ]
            )
            note(f"{action.__name__}{tuple(arguments)}")
            action(*arguments)

        def operation(self, kind: str, argument: int) -> Json:
            tally[kind] += 1
            return {"kind": kind, "run": str(self.run), "argument": argument, "api_base": api_base}

        @contextmanager
        def going_on_with_any_new_run(self) -> Iterator[None]:
            before = set(self.root.glob("*/run.json"))
            yield
            self.run = next((new.parent for new in set(self.root.glob("*/run.json")) - before), self.run)

        def work(self, kind: str, argument: int, mishap: str | None, at: int) -> None:
            with self.going_on_with_any_new_run():
                if mishap == "kill":
                    status = kill(self.operation(kind, argument) | {"at": at})
                    assert status in (0, -signal.SIGKILL)
                    tally["killed"] += status != 0
                else:
                    perform(self.operation(kind, argument), ui := StopsAt(at // 5 if mishap else -1))
                    tally["stopped"] += ui.stop.is_set()

        def bring_up_to_date(self) -> None:
            for kind in ("resume", "refresh"):
                with self.going_on_with_any_new_run():  # A revision's folder may yet be renamed.
                    perform(self.operation(kind, 1))

        def edit(self, files: str, factor: int) -> None:
            tally["edit"] += 1
            for path in self.run.glob(files):
                path.write_text(rescaled(path.read_text(), factor))

        def edit_the_earlier_runs(self, factor: int) -> None:
            """A refresh of this run then takes the edits over."""
            tally["edit earlier"] += 1
            for path in self.root.glob("*/code/0[23]*"):
                if path.parents[1] != self.run:
                    path.write_text(rescaled(path.read_text(), factor))

        def edit_text(self, name: str) -> None:
            tally["edit text"] += 1
            text = self.run / "report.md"
            text.write_text(f"{text.read_text()}\n\nThe {name} is {{{{{name}}}}}.")

        def edit_semantics(self, region: str) -> None:
            tally["edit semantics"] += 1
            semantics = yaml.safe_load((path := self.run / "semantics.yaml").read_text())
            semantics["tables"]["sales"]["leave_out"] = {"Region": [region]}
            path.write_text(yaml.safe_dump(semantics))

        def move(self) -> None:
            tally["move"] += 1
            self.run = self.run.rename(self.root / f"moved-{tally['move']}")

        @invariant()
        def a_pass_shows_what_a_fresh_computation_gives(self) -> None:
            for run in api.list_runs(self.root):
                before = files_of(run.folder)
                verdict = run.verdict()
                assert verdict.state.status != "running" and files_of(run.folder) == before
                tally[verdict.outcome] += 1
                if verdict.outcome != "pass":
                    continue
                fresh, delivery = fresh_values(run.folder), verdict.state.delivery
                assert run.values == fresh
                source = (run.folder / delivery.text_file).read_text().replace("\\", "")
                named = re.findall(SENTENCE + r"\{", source)
                page = run.report_page and re.sub("<[^>]*>", "", run.report_page.read_text())
                for text in (docx_text(run.report), page) if delivery.documents else [run.text()]:
                    shown = re.findall(SENTENCE + r"(\d[\d,]*)", text)
                    assert named and shown == [(name, f"{fresh[name]:,}") for name in named]
                # Whatever lies beside the report, recorded or not. A slide may repeat a sentence.
                for path in (path for kind in EXPORTED for path in run.folder.glob(kind)):
                    shown = re.findall(SENTENCE + r"(\d[\d,]*)", saved_text(path))
                    assert set(shown) == {(name, f"{fresh[name]:,}") for name in named}
                    tally["export read"] += 1

        def teardown(self) -> None:
            shutil.rmtree(self.root, ignore_errors=True)

    return Runs


def campaign(folder: Path, sequences: int, steps: int, random_seed: int) -> Counter[str]:
    """Raises if the rule is ever broken. Otherwise counts what was done and what the verdicts were."""
    tally = Counter[str]()
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, __file__, "--serve-kills"]
    with (
        ScriptedServer(Team()) as server,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        ) as killer,
    ):

        def kill(operation: Json) -> int:
            print(json.dumps(operation), file=killer.stdin, flush=True)
            return int(killer.stdout.readline())

        data = {"sales": sales_frame(), "floor": 2000}
        first = nbagents.analyze("Report", data, api_base=server.api_base, out=folder / "made")
        limits = settings(
            max_examples=sequences,
            stateful_step_count=steps,
            deadline=None,
            database=None,
            derandomize=False,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(
            seed(random_seed)(machine(first.folder, server.api_base, kill, tally)), settings=limits
        )
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sequences", type=int, default=40)
    parser.add_argument("--steps", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--serve-kills", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.serve_kills:
        serve_kills()
    else:
        with tempfile.TemporaryDirectory() as scratch:
            print(dict(campaign(Path(scratch), arguments.sequences, arguments.steps, arguments.seed)))
