"""Feedback on a report changes it in place."""

import shutil
from contextlib import suppress
from types import SimpleNamespace

import pytest

import nbagents
from nbagents import api
from nbagents.api.summaries import cautions
from nbagents.api.versions import version_labels
from nbagents.events import Approve, Cancel, PlanChanged, RunUI
from nbagents.team.step_uses import core_columns
from report_reading import docx_text, files_of
from revising_team import (
    DROP,
    FREIGHT,
    LARGE,
    MONTHLY,
    TESTS,
    WORDING,
    RevisingTeam,
    by_month,
    gross,
    net,
    tables,
)
from scripted_server import ScriptedServer, call
from scripted_team import role_of, sales_frame, section


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    with ScriptedServer(RevisingTeam()) as server:
        out = tmp_path_factory.mktemp("written")
        return nbagents.analyze("Where can we grow?", tables(), api_base=server.api_base, out=out).folder


@pytest.fixture
def desk(written, tmp_path, monkeypatch):
    """A copy of the first report, and a team that takes feedback on it."""
    monkeypatch.chdir(tmp_path)
    with ScriptedServer(team := RevisingTeam()) as server:
        first = api.Run(shutil.copytree(written, tmp_path / "insights" / "review"))

        def say(feedback, run=first, **options):
            server.requests.clear()
            return nbagents.analyze(feedback, follow=run, api_base=server.api_base, **options)

        def asked(role):
            return [request for request in server.requests if role_of(request) == role]

        def coded():
            return sorted({section(request, "Your step").partition("\n")[0] for request in asked("coder")})

        yield SimpleNamespace(team=team, server=server, first=first, say=say, asked=asked, coded=coded)


class Reviewer(RunUI):
    """Unticks the rows with these headings."""

    def __init__(self, *headings, cancels=False):
        super().__init__()
        self.headings, self.cancels = headings, cancels

    def review(self, proposal):
        self.proposal = proposal
        for amendment in proposal.plan.amendments:
            amendment.selected = amendment.heading not in self.headings
        return Cancel() if self.cancels else Approve(proposal.plan)


def revenue(run):
    return run["compare"]["revenue"].tolist()


def labels(desk):
    return version_labels({run.folder.name: run.state for run in api.list_runs(desk.first.folder.parent)})


def test_revenue_excludes_freight_replaces_just_the_steps_that_use_it(desk):
    before = files_of(desk.first.folder)
    revised = desk.say(FREIGHT, ui=(reviewer := Reviewer()))
    march, april = by_month(tables(), net)
    assert (revenue(revised), revised["change"], revised.findings) == ([march, april], april - march, [])
    assert revenue(desk.first) == by_month(tables(), gross) and files_of(desk.first.folder) == before

    metric, redo = reviewer.proposal.plan.amendments
    assert "freight)" in metric.details[0] and "without freight" in metric.details[1]
    assert redo.heading == "Redo “Months”" and "with no model: “Growth”" in reviewer.proposal.estimate
    assert (desk.coded(), len(desk.asked("validator")), desk.asked("supervisor")) == (["Months"], 1, [])
    assert "FILTER" not in desk.asked("coder")[0].text
    assert [cell.path.rpartition("/")[2] for cell in revised.cells()] == ["01_months.py", "02_growth.py"]
    assert "without freight" in revised.semantics and "Revenue" in revised.state.stated["metrics"]

    assert (revised.folder.name, revised.state.plan.title) == ("review-v2", "Where to grow")
    assert "review-v2" in revised.cells()[0].code and cautions(revised.verdict()) == []
    text, changes = docx_text(revised.report), " ".join(revised.changes)
    assert text.startswith("Where to grow") and "Update the report" not in text
    assert all(f"{change:,}" in changes for change in (desk.first["change"], revised["change"]))
    assert labels(desk) == {"review": "v1, superseded", "review-v2": "v2, current"}


def test_rounds_of_feedback_with_a_question_between_hold_next_month(desk):
    second = desk.say(DROP, desk.say(FREIGHT))
    assert desk.coded() == [] and not list(second.folder.glob("*/03*"))
    assert "paid" not in second.files.helpers.read_text() and "Carriers" in second.state.plan.removed
    assert (second["total_4"], "total" in second.values) == (5, False)

    question = desk.say("Which count?", second)
    assert "-v" not in question.folder.name and (question.changes, question.state.earlier_edition) == (
        [],
        None,
    )
    third = desk.say(TESTS, question)
    assert (desk.coded(), desk.asked("validator"), third["answer"]) == ([], [], 8)
    last = desk.say(LARGE, third)
    assert (desk.coded(), last["total_4"], last.folder.name) == (["Pieces"], 3, "review-v5")
    assert "Where can we grow?" in desk.asked("auditor")[0].text

    script = second.folder / "code" / "04_pieces.py"
    script.write_text(script.read_text() + "print('an edit to a step that was redone since')\n")
    fresh = last.refresh(tables(first_qty=9))
    assert revenue(fresh) == by_month(tables(first_qty=9), net, leave_out="trial")
    assert (fresh["total_4"], fresh.findings, "total" in fresh.values) == (4, [], False)
    assert "where-can-we-grow" in fresh.folder.name
    assert desk.say(WORDING, fresh).folder.name == f"{fresh.folder.name}-v2"
    assert (desk.coded(), desk.asked("validator"), desk.asked("supervisor")) == ([], [], [])


def test_a_step_that_another_needs_stays_until_that_goes_too(desk):
    desk.team.replies |= {"No months.": {"drop": [1]}, "No growth.": {"drop": [2]}}
    revised = desk.say("No months.")
    assert [step.number for step in revised.state.plan.done] == [1, 2, 3, 4] and revised.findings == []
    assert [step.number for step in desk.say("No growth.", revised).state.plan.steps] == [3, 4]


def test_a_section_can_be_replaced_by_one_of_the_same_title(desk):
    desk.team.replies["Anew."] = {"drop": [4], "steps": desk.team.steps[3:]}
    revised = desk.say(WORDING, desk.say("Anew."))
    assert ([step.number for step in revised.state.plan.done], revised.state.plan.removed) == (
        [1, 2, 3, 5],
        [],
    )


@pytest.mark.parametrize("fault", ["gives up", "keeps the freight", "renames"])
def test_a_step_that_is_not_redone_leaves_no_rejected_figure(desk, fault):
    desk.team.replies[FREIGHT] = desk.team.replies[FREIGHT] | desk.team.replies[LARGE]
    coder = desk.team.coder
    desk.team.edits["Months"] = {"renames": [{"old": '"months"', "new": '"other"'}]}.get(fault, [])
    desk.team.checks["compare"] = MONTHLY.format("sum(qty * price + freight)")
    desk.team.coder = lambda request: (
        coder(request)
        if "Pieces" in section(request, "Your step") or (fault != "gives up" and len(request.messages) < 6)
        else call("give_up", text="No.")
    )
    revised = desk.say(FREIGHT)
    for run in (revised, revised.refresh()):
        assert run.verdict().outcome == "needs_review" and not {"compare", "change"} & run.values.keys()
        assert f"{by_month(tables(), gross)[0]:,}" not in docx_text(run.report).partition("What changed")[0]


def test_the_user_can_untick_and_cancel(desk):
    cancelled = desk.say(FREIGHT, ui=Reviewer(cancels=True))
    assert "earlier report stands" in cancelled.state.message and labels(desk)["review"] == "v1, current"

    unchanged = desk.say(FREIGHT, ui=Reviewer("Change the metric “Revenue”"))
    assert (desk.coded(), unchanged.state.stated, revenue(unchanged)) == ([], {}, by_month(tables(), gross))

    kept = desk.say(FREIGHT, ui=Reviewer("Redo “Months”"))
    assert desk.coded() == [] and "compare" not in kept.values and kept.verdict().outcome == "needs_review"
    after_all = desk.say(FREIGHT, kept)
    assert (revenue(after_all), after_all.findings) == (by_month(tables(), net), [])


@pytest.mark.parametrize("stage", ["amending", "analysis"])
def test_a_revision_that_is_cut_short_resumes(desk, monkeypatch, stage):
    class StopsAtTheCoder(RunUI):
        def notify(self, event):
            if isinstance(event, PlanChanged) and event.plan.step(1).state == "checking":
                self.stop.set()

    def die(*_, **__):
        raise KeyboardInterrupt

    desk.team.replies[FREIGHT] = desk.team.replies[FREIGHT] | desk.team.replies[DROP]
    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        if (
            stage == "amending"
        ):  # The metric is in force and the step's files are gone, but the plan isn't saved.
            patch.setattr("nbagents.team.amending._reopen", die)
        desk.say(FREIGHT, ui=StopsAtTheCoder(), yes=True)
    run = api.Run("insights/review-v2")
    assert (run.status, run.state.stage) == ("stopped", stage)
    nbagents.resume(run, api_base=desk.server.api_base)
    assert (revenue(run), run["total_4"], run.findings) == (by_month(tables(), net), 5, [])
    assert (len(desk.asked("planner")), len(desk.asked("coder"))) == (1, 1)


def test_leaving_out_a_product_redoes_the_steps_that_count_its_orders(desk):
    desk.team.replies["No b."] = {"semantics": ["products.product_id.leave_out=b"]}
    desk.say("No b.", ui=(reviewer := Reviewer(cancels=True)))
    rule, *redone = reviewer.proposal.plan.amendments
    assert "rows of orders that refer to those" in rule.new
    assert [each.subject for each in redone] == ["Months", "Carriers", "Pieces"]


def test_the_planner_is_told_what_cannot_be_done(desk):
    wrong = [
        {"drop": [9]},
        {"drop": [1, 2, 3, 4]},
        {"semantics": ["orders.kind.leave_out=test"]},
        {"metrics": [{"name": "revenue", "means": "Net", "sql": "sum(orders.net)"}]},
        {"thresholds": [{"name": "small", "value": 1}]},
        {},
    ]
    desk.team.planner = lambda request: call("submit_plan", **wrong.pop(0))
    desk.say(WORDING, ui=Reviewer(cancels=True))
    told = desk.asked("planner")[-1].text
    assert "3. Carriers (in “Carriers”)" in told and "Revenue by month" in told
    for problem in ("[9] are not", "every step", "No row's kind", "no column net", "No step assumes"):
        assert problem in told


def test_feedback_on_the_standard_analysis_gives_its_recipes_the_metric(stage):
    sales = sales_frame().assign(Freight=[10, 20, 30, 40, 50, 60])
    first = nbagents.analyze(None, {"sales": sales}, out=stage.out)
    metric = {
        "name": "revenue",
        "means": "Amount less Freight",
        "sql": "sum(Amount - Freight)",
        "was": "sum(Amount)",
    }
    recipe = {"name": "breakdown", "table": "sales", "columns": {"by": "Qty", "measure": "Amount"}}
    added = {"title": "By quantity", "task": "Split it.", "recipe": recipe}
    stage.team.coordinator = lambda request: call("route", kind="extend_report")
    stage.team.planner = lambda request: call("submit_plan", metrics=[metric], steps=[added])
    stage.team.passages = {"sales_overview_total": "Revenue came to {{sales_overview_total}}."}
    revised = stage.analyze(FREIGHT, follow=first)
    assert (first["sales_overview_total"], revised["sales_overview_total"]) == (13_580, 13_370)
    assert revised.values.keys() > first.values.keys() and revised.charts.keys() > first.charts.keys()
    assert revised["revenue_by_qty"]["total"].sum() == 13_370
    assert (stage.requests("coder"), revised.findings) == ([], [])
    assert revised.folder.name == f"{first.folder.name}-v2"
    assert revised.refresh({"sales": sales.assign(Freight=1)})["sales_overview_total"] == 13_574


@pytest.mark.parametrize(
    ("sql", "columns"),
    [
        ("sum(o.amount - coalesce(o.freight, 0))", "amount"),
        ("sum(o.qty * p.price * (1 - o.discount)) + sum(o.freight)", "price qty"),
        ("sum(CASE WHEN o.kind = 'freight' THEN 0 ELSE o.amount END)", "amount"),
        ("sum(o.amount) FILTER (WHERE o.kind <> 'x') / count(DISTINCT o.id)", "amount id"),
    ],
)
def test_a_metric_is_known_by_the_columns_that_any_reading_needs(sql, columns):
    assert sorted(name for _, name in core_columns(sql)) == columns.split()
