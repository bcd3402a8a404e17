from dataclasses import dataclass

import pytest

import nbagents
from nbagents.report.composing import compose
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder


@dataclass
class Outcome:
    run: object

    def __post_init__(self):
        folder = RunFolder(self.run.folder)
        state = folder.load()
        ledger = load_ledger(folder, state)
        document = compose((folder.path / "report.md").read_text(encoding="utf-8"), ledger, state)
        self.text, self.values, self.plan = (
            document.plain_text().replace("\xa0", " "),
            self.run.values,
            state.plan,
        )
        self.document, self.ledger = document, ledger
        assert self.run.findings == []
        assert document.withheld == []
        assert {entry.verdict.status for entry in ledger.entries.values()} == {"verified"}


@pytest.fixture
def analyse(tmp_path):
    """Makes the standard analysis, and requires a clean audit with every calculation verified."""
    return lambda data, **options: Outcome(nbagents.analyze(data=data, out=tmp_path / "runs", **options))


@pytest.fixture
def refresh():
    return lambda outcome, data: Outcome(nbagents.refresh(outcome.run.folder, data=data))
