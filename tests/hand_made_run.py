"""A run whose scripts and checks a test supplies itself, with no model."""

import threading
from contextlib import contextmanager

from nbagents import api
from nbagents.records.plan import Step
from nbagents.records.results import Check
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.verification.checker import Checker
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.runner import ScriptRunner
from nbagents.workspace.scripts import run_script, save_script
from scripted_team import sales_frame


class HandMadeRun:
    def __init__(self, out, runner, tables=None, **options):
        settings = Settings.load(out=out, **options)
        self.folder = api.open_run("", tables or {"sales": sales_frame()}, settings).files
        self.state = self.folder.load()
        self.runner = runner
        backend = backend_for(self.state.tables, self.folder.data)
        self.checker = Checker(self.folder, self.state, settings, runner, threading.Event(), backend)

    def add(self, code, depends_on=()):
        """Adds a step and runs its script, which must succeed."""
        step, outcome = self.attempt(code, depends_on)
        assert outcome.ok, outcome.error
        return step

    def attempt(self, code, depends_on=()):
        number = len(self.state.plan.steps) + 1
        step = Step(number=number, title="Step", state="done", depends_on=list(depends_on))
        self.state.plan.steps.append(step)
        self.folder.save(self.state)
        return step, self.run(step, code)

    def run(self, step, code):
        save_script(self.folder, step, f'import pandas as pd\nsales = kit.load("sales")\n{code}')
        return run_script(self.runner, self.folder, step, [])

    def check(self, step, **checks):
        kinds = {name: "py" if "def check" in text else "sql" for name, text in checks.items()}
        self.checker.save(step, {name: Check(kinds[name], text) for name, text in checks.items()})
        return self.checker.verify(step)

    def ledger(self):
        return load_ledger(self.folder, self.state)

    def statuses(self):
        return {name: entry.verdict.status for name, entry in self.ledger().entries.items()}


@contextmanager
def open_runner():
    with ScriptRunner(Settings(), threading.Event(), warm_up="nbagents.kit.warm_up") as runner:
        yield runner
