import sys
from datetime import datetime

import matplotlib
import pandas as pd
import pytest

from nbagents import kit
from nbagents.kit import rendering
from nbagents.kit.running_step import current
from nbagents.records.plan import Plan, Step
from nbagents.records.run_state import RunState, SharedState
from nbagents.settings import Settings
from nbagents.sources.inputs import read_inputs
from nbagents.workspace.folder import RunFolder


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    sales = pd.DataFrame(
        {
            "region": ["North", "South", "West"] * 8,
            "size": ["500ml", "1L"] * 12,
            "day": pd.date_range("2025-01-01", periods=24, freq="10D"),
            "qty": [1 + number % 5 for number in range(24)],
            "amount": [1000.5 + 137.1 * number for number in range(24)],
        }
    )
    folder = RunFolder.create(tmp_path_factory.mktemp("runs"), "charts")
    folder.data.mkdir()
    return folder, read_inputs({"sales": sales}, folder.data, Settings()).tables


@pytest.fixture
def begin(shop, monkeypatch):
    """Starts a step in this process, as a script would, and returns the sales table."""
    folder, tables = shop
    monkeypatch.setattr("sys.path", list(sys.path))

    def start(language="en"):
        plan = SharedState(full_plan=Plan(steps=[Step(number=1, title="Charts")]))
        folder.save(
            RunState(created=datetime(2026, 1, 1), tables=tables, language=language, shared_state=plan)
        )
        kit.step(str(folder.path), 1)
        return kit.load("sales")

    with matplotlib.rc_context():
        yield start


@pytest.fixture
def draw(monkeypatch):
    """Calls kit.chart, and returns the stored record with the figure as it was saved."""
    figures, save = [], rendering.save
    monkeypatch.setattr(
        rendering, "save", lambda figure, *rest: figures.append(figure) or save(figure, *rest)
    )

    def chart(shows, title="A chart", **options):
        kit.chart(f"chart_{len(figures)}", shows, title, **options)
        return current().output.charts[-1], figures[-1]

    return chart
