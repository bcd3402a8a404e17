"""The example notebooks, and the one that a run writes, top to bottom."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from nbagents import api
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam

EXAMPLES = Path(__file__).resolve().parents[2] / "example_notebooks"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES / "data", tmp_path / "data")
    monkeypatch.setenv("NBAGENTS_YES", "true")
    return tmp_path


def execute(path, folder):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": folder}}).execute()
    return notebook


def outcomes(folder):
    return [(run.status, run.findings) for run in api.list_runs(folder / "insights")]


def test_the_quick_start_needs_no_model(folder):
    execute(EXAMPLES / "quick_start.ipynb", folder)
    assert outcomes(folder) == [("finished", [])] * 2


def test_the_monthly_review_is_refreshed_from_its_database_and_exported(tmp_path):
    notebook = execute(EXAMPLES / "monthly_review.ipynb", tmp_path)
    assert outcomes(tmp_path) == [("finished", [])] * 2
    may = api.latest_run(tmp_path / "insights")
    with closing(sqlite3.connect(tmp_path / "example_shop.db")) as shop:
        [(total,)] = shop.execute("SELECT sum(revenue) FROM orders WHERE order_date LIKE '2025-05%'")
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    cards = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert "What changed" in cards and f"{total:,.0f}" in "".join(may.changes)
    assert any("West" in line for line in may.changes) and (may.folder / "report.pptx").is_file()


def test_the_notebook_for_a_model_and_the_analysis_that_it_leaves(folder, monkeypatch):
    team = ScriptedTeam()
    team.other_script = team.other_script.replace('"sales"', '"orders"').replace(
        'record("orders"', 'record("rows"'
    )
    team.passages["rows"], team.checks["rows"] = "There were {{rows}}.", team.checks["orders"]
    for old, new in {"sales": "orders", "Amount": "revenue", "Region": "region", "Qty": "quantity"}.items():
        team.scripts = {title: code.replace(old, new) for title, code in team.scripts.items()}
        team.checks = {name: sql.replace(old, new) for name, sql in team.checks.items()}
    answers = iter([team.scripts["Answer"], team.scripts["Units"]])
    coder = team.coder

    def code_each_answer_differently(request):
        if "# Your step\nAnswer" in request.text:
            team.scripts["Answer"] = next(answers)
        return coder(request)

    team.coder = code_each_answer_differently
    with ScriptedServer(
        lambda r: call("confirm", word="ready") if "confirm" in r.tools else team(r)
    ) as server:
        monkeypatch.setenv("NBAGENTS_API_BASE", server.api_base)
        execute(EXAMPLES / "with_a_model.ipynb", folder)
    assert outcomes(folder) == [("finished", [])] * 4

    run = api.latest_run(folder / "insights")
    analysis = execute(run.folder / "analysis.ipynb", run.folder)
    assert analysis.cells[2].outputs[0].text == f"total {run['total']}\n"
