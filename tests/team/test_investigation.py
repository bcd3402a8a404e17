"""What the team does after the approved plan: rounds of "why?", the Reporter's proof and its one request."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.records.results import Calculation, Field
from nbagents.verification.shared_files import shown
from report_reading import docx_text
from scripted_server import call
from scripted_team import is_proof, sales_frame, section


def always_curious(request):
    number = len(section(request, "Steps").splitlines()) + 1
    return call(
        "add_steps", steps=[{"title": f"Why {number}", "task": "Count the orders.", "depends_on": [1]}]
    )


@pytest.mark.parametrize(("options", "added"), [({}, 2), ({"rounds": 0}, 0), ({"max_calls": 14}, 0)])
def test_the_supervisor_asks_why_for_two_rounds_within_the_budget(stage, options, added):
    stage.team.supervisor = always_curious
    stage.team.checks["orders"] = "SELECT count(*) FROM sales"
    run = stage.analyze(**options)
    assert [step.title for step in run.state.plan.done[3:]] == ["Why 4", "Why 5"][:added]
    assert (len(stage.requests("supervisor")), run.verdict().outcome) == (added, "pass")


def test_a_dead_end_leaves_the_plan_and_the_run_passes(stage):
    stage.team.supervisor, coder = always_curious, stage.team.coder
    stage.team.coder = lambda r: (
        call("give_up", text="No such column.") if "Why" in section(r, "Your step") else coder(r)
    )
    run = stage.analyze()
    assert (len(run.state.plan.steps), run.verdict().outcome) == (3, "pass")


def test_the_reporter_reads_its_text_as_printed_and_may_ask_once_for_a_figure(stage):
    invented = 'Winning back {{assume("back", 30, "%", "share won back")}} would add {{total * back}}.'
    replies = iter(
        [
            call("ask_for", title="Orders", task="Count the orders."),
            call("ask_for", title="More", task="Count them again."),
            call(
                "submit_report",
                markdown=f"# Sales\n\n## Summary\n\nThere were {{{{orders}}}} orders.\n\n{invented}",
            ),
        ]
    )
    stage.team.reporter = lambda request: next(replies)
    edits = [{"old": "}} orders.", "new": "}}."}, {"old": invented, "new": ""}]
    stage.team.proofreader = lambda request: call("edit_report", edits=edits)
    run = stage.analyze()
    told = stage.requests("reporter")[-1].text
    assert "orders = 6" in told and "You may ask only once" in told
    assert "There were 6" in told and "a rate that nobody gave" in told
    assert [step.title for step in run.state.plan.steps[3:]] == ["Orders"]
    assert run.verdict().outcome == "pass" and "Winning" not in docx_text(run.report)


@pytest.mark.parametrize(
    "note", ['"North has the highest sales."', '"Returns are 4.5% of it."', 'f"Look at {total}"']
)
def test_a_note_carries_no_finding(stage, note):
    sound, coder = stage.team.scripts["Totals"] + 'kit.note("March may be incomplete.")\n', stage.team.coder

    def mending(request):
        stage.team.scripts["Totals"] = (
            sound if "Nobody checks a note" in request.text else f"{sound}kit.note({note})"
        )
        return coder(request)

    stage.team.steps, stage.team.coder = stage.team.steps[:1], mending
    assert stage.analyze().ledger().notes == ["March may be incomplete."]


@pytest.mark.parametrize("seed", range(5))
def test_a_table_that_is_cut_keeps_its_extremes(seed):
    values = np.random.default_rng(seed).permutation(200).reshape(100, 2)
    fields = [Field(name="key", kind="label", is_key=True), *(Field(name=n, kind="number") for n in "ab")]
    rows = [[f"k{place}", *map(int, pair)] for place, pair in enumerate(values)]
    lines = shown(
        Calculation(name="t", definition="d", kind="table", fields=fields, rows=rows), 8
    ).splitlines()
    keys = [line.partition("|")[0] for line in lines[1:] if "more rows" not in line]
    assert len(keys) == 8
    assert {f"k{place}" for place in (*values.argmax(0), *values.argmin(0), 0, 99)} <= set(keys)


def test_the_planner_starts_from_the_scan_which_also_needs_no_run(stage, tmp_path):
    rng = np.random.default_rng(0)
    sales = pd.DataFrame(
        {"Region": rng.choice(["North", "South", "<b>West"], 900), "Qty": rng.integers(1, 6, 900)}
    )
    sales["Amount"] = rng.normal(100, 10, 900)
    assert list(nbagents.scan(sales)) == [] and "Nothing stands out" in repr(nbagents.scan(sales))

    sales.loc[sales["Region"] == "<b>West", "Amount"] += 30
    found = nbagents.scan({"sales": sales})
    assert (found[0]["where"], found[0]["columns"]) == ({"Region": "<b>West"}, ["Amount"])
    assert "&lt;b&gt;West" in found._repr_html_() and not list(tmp_path.glob("insights/*"))

    run = stage.analyze(data={"sales": sales})
    assert f"1. {found[0]['text']}" in section(stage.requests("planner")[0], "Findings of the scan")
    assert run.summary()["insights"] == list(found)


def test_a_sound_draft_is_proofread_without_the_results_and_its_writer_learns_of_the_edits(stage):
    draft = "# Where to grow\n\n## Summary\n\nSales came in all to {{total}}. Prices did it."
    replies = iter(
        [
            call("submit_report", markdown=draft),
            call("edit_report", edits=[{"old": "to {{total}}. Prices did it.", "new": "to {{total}}."}]),
        ]
    )
    objections = iter([[{"quote": "Prices did it.", "problem": "No result shows a cause."}], []])
    stage.team.reporter = lambda request: next(replies)
    stage.team.proofreader = lambda request: call("edit_report", edits=[{"old": " in all", "new": ""}])
    stage.team.auditor = lambda request: call("submit_findings", findings=next(objections))
    run = stage.analyze()
    [proof] = [request for request in stage.server.requests if is_proof(request)]
    assert draft in proof.text and "# Results" not in proof.text
    assert '"old":" in all"' in stage.requests("reporter")[-1].last
    assert run.verdict().outcome == "pass" and "Sales came to" in (text := docx_text(run.report))
    assert "Prices did it" not in text


def test_the_later_roles_are_told_first_of_the_tables_that_were_read(stage):
    stage.analyze(data={"archive": pd.DataFrame({"reading": [1.5, 2.5]}), "sales": sales_frame()})
    for role in ("supervisor", "reporter"):
        assert section(stage.requests(role)[0], "Tables").startswith("Table sales:")
