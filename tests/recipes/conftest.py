from dataclasses import dataclass, replace

import pytest
import yaml

import nbagents
from nbagents.discovery import recipes
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.records.insights import Scan
from nbagents.records.plan import Plan, RecipeCall, Step
from nbagents.report.composing import compose
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder


@dataclass
class Outcome:
    """A run with a clean audit, apart from open questions on the data, and every calculation verified."""

    run: object

    def __post_init__(self):
        self.folder = RunFolder(self.run.folder)
        self.state = self.folder.load()
        self.ledger = load_ledger(self.folder, self.state)
        self.markdown = (self.folder.path / "report.md").read_text(encoding="utf-8")
        self.document = compose(self.markdown, self.ledger, self.state)
        self.text = self.document.plain_text().replace("\xa0", " ")
        sentences = [block for block in self.document.blocks if not getattr(block, "is_tiles", False)]
        self.summary = replace(self.document, blocks=sentences).summary_text().replace("\xa0", " ")
        self.values, self.plan = self.run.values, self.state.plan
        self.titles = [step.title for step in self.plan.steps]
        assert [str(finding) for finding in self.run.findings if "question" not in finding.kind] == []
        assert self.document.withheld == []
        assert {entry.verdict.status for entry in self.ledger.entries.values()} == {"verified"}


@pytest.fixture
def no_charts(monkeypatch):
    """Drawing is most of a step's time."""
    monkeypatch.setattr(StepCode, "chart", lambda *arguments, **options: None)


@pytest.fixture
def analyse(tmp_path):
    """Makes the standard analysis. `meaning` is what semantics.yaml says of the table t."""

    def analyse(data, meaning=None, **options):
        if meaning:
            options["semantics"] = tmp_path / "stated.yaml"
            options["semantics"].write_text(yaml.safe_dump({"tables": {"t": meaning}}), encoding="utf-8")
        return Outcome(nbagents.analyze(data=data, out=tmp_path / "runs", **options))

    return analyse


@pytest.fixture
def cook(analyse, monkeypatch):
    """Runs the recipes that a Planner might ask for, as (name, columns), in place of the standard plan."""

    def cook(data, *calls, meaning=None, insights=(), **options):
        def plan(context):
            context.state.scan = Scan(insights=list(insights))
            asked = (RecipeCall(name=name, table="t", columns=columns) for name, columns in calls)
            settled = (recipes.settle(call, context.counted, context.scan) for call in asked)
            return Plan(
                title="Trial",
                steps=[Step(number=n, title="Step", recipe=c) for n, c in enumerate(settled, 1)],
            )

        monkeypatch.setattr("nbagents.team.routing.plan_standard", plan)
        return analyse(data if isinstance(data, dict) else {"t": data}, meaning, **options)

    return cook


@pytest.fixture
def refresh():
    return lambda outcome, data=None, **options: Outcome(
        nbagents.refresh(outcome.run.folder, data, **options)
    )
