"""The Auditor's blind reading of sentences, through whole runs and their refreshes."""

import pytest

from report_reading import docx_text
from scripted_auditor import sentences_to_read
from scripted_server import call
from scripted_team import sales_frame

LEADER = "top(by_region.revenue)"


def with_west_ahead():
    sales = sales_frame()
    sales.loc[sales["Region"] == "West", "Amount"] = 7_500
    return {"sales": sales}


def test_the_auditor_sees_no_reference_and_no_value_but_those_printed(stage):
    stage.team.passages["units"] = "Few regions sold {{check(count(by_region) < 77)}}."
    stage.analyze()
    [request] = stage.requests("claim_reader")
    assert "[v2: North] led with [v3: €7,150]." in request.text
    assert (
        "by_region, a table of Region (key: North, South, West)|revenue (EUR): Sum of Amount" in request.text
    )
    for hidden in ("by_region[top_region]", "77", "4330", "4,330", "2100"):
        assert hidden not in request.last


def test_a_false_sentence_goes_back_and_only_its_mend_is_read_again(stage):
    team = stage.team
    team.passages["units"] = "{{top_region}} is the smallest region."
    team.conditions = {"smallest": "{0} == bottom(by_region.revenue)", "largest": f"{{0}} == {LEADER}"}
    write = team.reporter
    mend = call("edit_report", edits=[{"old": "smallest", "new": "largest"}])
    team.reporter = lambda request: mend if "The audit found" in request.last else write(request)
    run = stage.analyze()
    assert run.findings == []
    assert (
        "but its words describe bottom(by_region.revenue), which is West"
        in stage.requests("reporter")[-1].last
    )
    assert list(sentences_to_read(stage.requests("claim_reader")[-1]).values()) == [
        "[v5: North] is the largest region."
    ]


def test_the_auditor_hears_what_can_not_be_tested_and_never_what_is_false(stage):
    team, read = stage.team, stage.team.claim_reader
    team.passages["units"] = "West leads."
    team.conditions = {"West leads": f'{LEADER} == "West"', "Sales came": "{0} == totl"}

    def claim_reader(request):
        if "Send these again" in request.last:
            del team.conditions["Sales came"]
        return read(request)

    team.claim_reader = claim_reader
    run = stage.analyze()
    again = stage.requests("claim_reader")[1].last
    assert "there is no calculation 'totl'" in again and "West" not in again
    assert [(f.kind, f.quote) for f in run.findings] == [("false_claim", "West leads.")]


def test_sentences_that_the_auditor_leaves_unread_need_review(stage):
    stage.team.claim_reader = lambda request: call("submit_claims", no_claim=list(sentences_to_read(request)))
    run = stage.analyze()
    assert [finding.kind for finding in run.findings] == ["unaudited"]
    assert [finding.kind for finding in run.refresh().findings] == ["unaudited"]


def test_an_answer_that_stays_false_gives_way_to_its_results(stage):
    stage.team.reporter = lambda request: call("submit_report", markdown="{{answer}} sold least.")
    stage.team.conditions = {"least": '{0} == "West"'}
    run = stage.analyze("Which region sold the most units?")
    assert (run.text(), run.findings) == ("answer: North", [])


@pytest.fixture
def typed(stage):
    stage.team.passages["units"] = "## North carries the month\n\nSouth is the place to look."
    stage.team.conditions = {
        "carries": f'{LEADER} == "North"',
        "led with": f"{{0}} == {LEADER} and {{1}} == max(by_region.revenue)",
    }
    return stage.analyze()


def test_new_data_flags_a_false_heading_and_an_unchecked_name_with_no_model(stage, typed):
    assert (typed.findings, typed.refresh().findings) == ([], [])
    calls = len(stage.server.requests)
    fresh = typed.refresh(with_west_ahead())
    flagged = [("false_claim", "North carries the month"), ("carried_over", "South is the place to look.")]
    assert [(f.kind, f.quote) for f in fresh.findings] == flagged
    assert "West led with €7,500." in fresh.text()
    assert [(f.kind, f.quote) for f in fresh.refresh().findings] == flagged
    assert [f.kind for f in fresh.refresh(accept_wording=True).findings] == ["false_claim"]

    text = fresh.folder / "report.md"
    text.write_text(text.read_text().replace("North carries", "{{top_region}} carries"))
    assert (fresh.refresh().findings, len(stage.server.requests)) == ([], calls)
    assert [f.kind for f in fresh.refresh({"sales": sales_frame()}).findings] == ["carried_over"]


def test_the_auditor_can_clear_a_sentence_that_was_carried_over(stage, typed):
    sales = sales_frame().assign(Qty=2)
    assert [f.kind for f in typed.refresh({"sales": sales}).findings] == ["carried_over"]
    assert typed.refresh({"sales": sales}, rewrite=True, **stage.options).findings == []


def edited(run, old, new):
    text = run.folder / "report.md"
    text.write_text(text.read_text("utf-8").replace(old, new), "utf-8")
    return run.refresh()


def test_words_keep_their_claim_when_an_edit_swaps_what_is_printed_among_them(stage):
    north, west = 'by_region["North"].revenue', 'by_region["West"].revenue'
    sides = f'{{{{compare({north}, {west}, "devant", "derrière")}}}}'
    stage.team.passages["units"] = f"De {{{{{north}}}}} à {{{{{west}}}}}. Il est {sides}."
    run = stage.analyze()
    edited(run, f"{north}}}}} à {{{{{west}", f"{west}}}}} à {{{{{north}")
    edited(run, '"devant", "derrière"', '"derrière", "devant"')
    assert {f.quote.replace("\xa0", " ").split()[0] for f in run.findings} == {"De", "Il"}


def test_a_pass_says_how_many_sentences_were_edited_since_the_auditor_read_them(stage):
    run = edited(stage.analyze(), "We sold", "We shipped")
    assert run.verdict().badge == "Audit passed, with 1 sentence that the Auditor hasn't read"
    assert "changed since the Auditor read the text: 1." in docx_text(run.report)
    assert run.refresh(rewrite=True, **stage.options).verdict().badge == "Audit passed"


def test_a_threshold_that_a_sentence_types_is_held_to_its_assumption(stage):
    team = stage.team
    team.scripts["Units"] = (
        'big = kit.assume("big", 2000, "Amounts above this are large", unit="EUR")\n'
        'kit.record("units", (kit.load("sales")["Amount"] > big).sum(), "Rows whose Amount exceeds big")\n'
    )
    team.checks["units"] = 'SELECT count(*) FROM sales WHERE "Amount" > (SELECT value FROM big)'
    team.passages["units"] = "{{units}} orders topped 2,000."
    run = stage.analyze("How many orders exceed 2000?")
    assert run.findings == []
    [script] = run.folder.glob("code/*_units.py")
    script.write_text(script.read_text().replace("2000", "3000"))
    assert [f.message[:35] for f in run.refresh().findings] == ["It says 2000, but big is now 3000. "]
