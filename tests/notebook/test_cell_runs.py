"""Which run a cell means, and when running it again is free, in a real kernel."""

import json
import shutil
from pathlib import Path

import pytest

from jupyter_lab import until
from nbagents import api
from real_kernel import Kernel, Page
from revising_team import FREIGHT, RevisingTeam, by_month, net, tables
from scripted_server import Fault, ScriptedServer, call
from scripted_team import HeldTeam, role_of, sales_frame

pytestmark = pytest.mark.xdist_group("kernel")

ASK = "%deepinsight --data sales.csv Which region sold most units?"
ASK_OTHER = "%deepinsight --data other/sales.csv Which region sold most units?"
FOLLOW_UP = "%deepinsight Which one again?"
REPORT = "%deepinsight --yes --data sales.csv Where can we grow?"
FORMAT_1 = Path(__file__).resolve().parents[1] / "fixtures" / "format-1"


@pytest.fixture
def team():
    team = HeldTeam()
    del team.steps[1]
    return team


@pytest.fixture
def model(team):
    with ScriptedServer(team) as server:
        yield server


@pytest.fixture
def kernel(tmp_path, model, monkeypatch):
    (tmp_path / "other").mkdir()
    sales_frame().to_csv(tmp_path / "sales.csv", index=False)
    sales_frame().replace(5, 0).replace(2, 9).to_csv(tmp_path / "other" / "sales.csv", index=False)
    monkeypatch.setenv("NBAGENTS_API_BASE", model.api_base)
    kernel = Kernel(cwd=tmp_path)
    kernel.text("%load_ext nbagents")
    yield kernel
    kernel.close()


def runs(tmp_path):
    return api.list_runs(tmp_path / "insights")


def test_a_follow_up_means_the_run_above_it_and_never_another_notebooks(kernel, model, tmp_path):
    for has_extension in (False, True):
        page = Page(kernel, ASK, FOLLOW_UP, ASK_OTHER, has_extension=has_extension)
        page.run(0)
        answer = page.run(1)
        assert "Data: sales.csv" in answer and "Builds on: “Which region sold most units?”" in answer
        assert "1 of 1 new calculations verified." in answer
        assert "South" in page.run(2)
        calls = len(model.requests)
        again = page.run(1)
        assert "North" in again and "Reopened" in again and "No model was called" in again
        assert (len(model.requests), len(runs(tmp_path))) == (calls, 3)

    kernel.restart()
    assert "Name the data" in Page(kernel, FOLLOW_UP, has_extension=False).run(0)
    assert "no run above" in Page(kernel, "%deepinsight_refresh").run(0)
    assert "has no run yet" in Page(kernel, ASK, FOLLOW_UP).run(1)
    assert "North" in page.run(1, "%deepinsight Which one, once more?")

    first = runs(tmp_path)[-1]
    assert runs(tmp_path)[0].state.follows == first.folder.name
    shutil.rmtree(first.folder)
    assert "Run its cell again" in page.run(1)

    page.run(0)
    assert "typo.csv" in page.run(0, ASK.replace("sales.csv", "typo.csv"))
    assert "has no run yet" in page.run(1)


def test_a_cell_is_redone_when_something_that_matters_has_changed(kernel, model, team, tmp_path):
    frame = sales_frame().assign(Paid=["01/02/2025", "03/04/2025"] * 3)
    frame.to_csv(tmp_path / "sales.csv", index=False)
    faults = [Fault(503, "Busy")]
    coordinator = team.coordinator
    team.coordinator = lambda request: faults.pop() if faults else coordinator(request)
    page = Page(kernel, ASK)
    first = kernel(ASK, front_end=True)
    assert "Trying again" not in first.html and "Unsettled, in sales.csv" in first.html
    assert 'class="nba-status nba-warn"' in first.html
    assert "Reopened" in page.run(0)

    kernel.text("%deepinsight Remember that revenue excludes returns.")
    assert "a change in the memory" in page.run(0)
    [choice, _] = next(d.choices for d in runs(tmp_path)[0].state.tables[0].decisions if d.unsettled)
    settled = page.run(0, read := ASK.replace("--data", f"--read {choice} --data"))
    assert "how the data is read" in settled and "Unsettled" not in settled
    assert "a change in the model" in page.run(0, read.replace("--data", "--model openai/other --data"))
    assert len(runs(tmp_path)) == 4

    # What a run is asked to remember doesn't outdate that run.
    page.run(0, f"{ASK} Remember that our year starts in April.")
    calls = len(model.requests)
    assert "Reopened" in page.run(0) and len(model.requests) == calls


def test_a_run_that_was_stopped_or_cut_off_goes_on(kernel, model, team, tmp_path):
    def coded():
        return sum(role_of(request) == "coder" for request in model.requests)

    def start_and_reach_the_silent_step(calls):
        page.start(0)
        page.until(lambda message: message["content"].get("data", {}).get("runs"))
        until(lambda: coded() == calls and runs(tmp_path)[0].state.plan.done)

    team.silent.add("Units")
    page = Page(kernel, REPORT.replace("--yes", "--new --yes"), "%deepinsight_usage", "%deepinsight_resume")
    start_and_reach_the_silent_step(2)
    other = Kernel(cwd=tmp_path)
    other.text("%load_ext nbagents")
    elsewhere = Page(other, REPORT).run(0)
    other.close()
    assert elsewhere.startswith("In use") and "Failed" not in elsewhere

    kernel.manager.interrupt_kernel()
    page.until(lambda message: message["content"].get("execution_state") == "idle")
    start_and_reach_the_silent_step(3)
    kernel.restart()
    assert "| Stopped |" in kernel.text("%deepinsight_runs")
    assert "Coder |" in page.run(1)
    assert "is not finished" in page.run(1, FOLLOW_UP)
    team.silent.clear()
    assert "Audit passed" in page.run(2)
    assert (len(runs(tmp_path)), coded()) == (1, 4)


def test_a_cancelled_plan_is_not_built_on(kernel, tmp_path):
    page = Page(kernel, REPORT, "%deepinsight Write another", "%deepinsight --yes Now add a section")
    page.run(0)
    page.start(1)
    forms = []

    def is_form(message):
        if message["content"].get("data", {}).get("state", {}).get("form"):
            forms.append(message["content"])
        return forms

    page.until(is_form)
    reply = {"kind": "reply", "form": forms[0]["data"]["state"]["form"]["id"], "action": "Cancel"}
    page.send("comm_msg", {"comm_id": forms[0]["comm_id"], "data": {"method": "custom", "content": reply}})
    assert "Cancelled" in page.until(lambda message: message["content"].get("execution_state") == "idle")
    assert "1 of 1 new calculations verified, and 2 of 2 earlier ones" in page.run(2)
    added, _, first = runs(tmp_path)
    assert added.state.follows == first.folder.name


def test_a_refresh_cell_rebuilds_the_run_above_it_whenever_that_has_changed(kernel, tmp_path):
    page = Page(kernel, REPORT, "%deepinsight_refresh", ASK_OTHER)
    page.run(0)
    assert "Refreshed." in page.run(1)
    page.run(2)
    assert "Reopened" in page.run(1)
    first = runs(tmp_path)[-1]
    script = first.folder / "code" / "01_totals.py"
    script.write_text(script.read_text().replace("EUR", "USD"))
    refreshed = page.run(1)
    assert "Refreshed." in refreshed and f"{first.folder.name}/report.docx" in refreshed
    assert first.ledger().entries["total"].calculation.unit == "USD"
    first.report.unlink()
    assert "Refreshed." in page.run(1) and first.report


def test_a_run_and_a_notebook_of_the_last_release(kernel, model, tmp_path):
    folder = Path(shutil.copytree(FORMAT_1 / "scripted", tmp_path / "insights" / "old"))
    created = api.Run(folder).state.created
    stored = json.loads((folder / "run.json").read_bytes())
    page = Page(kernel, REPORT, FOLLOW_UP)
    # All that its cells' stamps hold.
    page.cells[0].runs = [{"run": {"id": f"old@{created:%H%M%S}"}}]
    assert "North" in page.run(1)
    assert runs(tmp_path)[0].state.follows == "old"

    model.requests.clear()
    kernel.text("import pandas as pd; sales = pd.read_parquet('insights/old/data/sales.parquet')")
    line = f"%deepinsight --yes --model {stored['calls'][0]['model']} --data sales {stored['request']}"
    assert "Reopened" in page.run(0, line) and not model.requests


def test_a_table_that_the_request_names_becomes_a_variable_and_the_cell_still_reopens(kernel, team, tmp_path):
    team.scripts["Answer"] = (
        'kit.derive("big_sales", kit.load("sales").query("Qty > 2"), "Rows with Qty over 2")'
    )
    team.checks["big_sales"] = "SELECT * FROM sales WHERE Qty > 2"
    team.reporter = lambda request: call("submit_report", markdown="There are {{count(big_sales)}} rows.")
    page = Page(kernel, "%deepinsight --data sales.csv Which sales are big? Put them in `big_sales`")
    assert "It is in the variable big_sales" in page.run(0)
    assert kernel.text("print(len(big_sales))").strip() == "3"
    assert "Reopened" in page.run(0) and len(runs(tmp_path)) == 1


def test_a_plain_request_about_a_failed_cell_gets_a_fix_and_makes_no_run(kernel, team, tmp_path):
    replies = iter(["fix", "It was misspelt.\n```python\ntotal = sum([1, 2])\n```"])
    team.summariser = lambda request: next(replies)
    page = Page(kernel, "total = summ([1, 2])", "%deepinsight fix the error in the cell above")
    page.run(0)
    assert "It was misspelt." in page.run(1) and not (tmp_path / "insights").exists()


@pytest.mark.parametrize("team", [RevisingTeam()])
def test_the_cell_after_feedback_means_the_revision_and_running_again_is_free(kernel, model, team, tmp_path):
    for name, frame in tables().items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    del team.steps[1:]
    report = "%deepinsight --yes --data orders.csv --data products.csv Where can we grow?"
    page = Page(kernel, report, f"run = %deepinsight --yes {FREIGHT}", "%deepinsight_semantics")
    page.run(0)
    assert "where-can-we-grow-v2/report.docx" in page.run(1)
    assert str(by_month(tables(), net)) in kernel.text("run['compare']['revenue'].tolist()")
    assert "without freight" in page.run(2)

    calls = len(model.requests)
    assert "Reopened" in page.run(0) and "Reopened" in page.run(1) and len(model.requests) == calls
    assert "-v2 | v2, current |" in kernel.text("%deepinsight_runs")

    new, old = (run.cells()[0] for run in runs(tmp_path))
    old_shows, new_shows = (
        kernel.text(f"%%deepinsight_script {cell.path}\n{cell.code}print('edited')") for cell in (old, new)
    )
    assert "Not run: this step was redone in" in old_shows and "1 of 1 calculations verified" in new_shows
    assert "edited" not in (tmp_path / old.path).read_text()
