import json

import nbclient
import nbformat
import pytest

import nbagents
from report_reading import docx_text, files_of
from scripted_server import Fault, ScriptedServer, call
from scripted_team import BY_REGION, TOTAL, ScriptedTeam, names_to_check, role_of, section

WRONG_TOTAL = 'kit.record("total", kit.load("sales")["Amount"].head(5).sum(), "Sum of Amount", unit="EUR")'


def coder_with(team, title, scripts):
    """The step gets these scripts in turn, and the last from then on."""

    def coder(request):
        if not section(request, "Your step").startswith(title):
            return ScriptedTeam.coder(team, request)
        return call("write_and_execute", code=scripts[min(request.turn, len(scripts) - 1)])

    return coder


def test_a_request_becomes_a_verified_report_with_its_evidence(stage):
    run = stage.analyze()
    summary = run.summary()
    assert (summary["audit"], summary["verified"], summary["model_calls"]) == ("pass", 4, 13)
    assert run["total"] == TOTAL
    assert dict(run.tables["by_region"].values) == BY_REGION
    assert run.charts["regions"].png.startswith(b"\x89PNG")
    assert "13,580" in docx_text(run.report)
    assert "13,580" in run.text()
    assert "13580" in (run.folder / "all_results.txt").read_text()
    assert "13580" not in (run.folder / "calculation_metadata.json").read_text()
    citation = json.loads((run.folder / "citations.json").read_text())["citations"][0]
    assert (citation["value"], citation["status"]) == (TOTAL, "verified")
    assert "Amount" in (run.folder / citation["check"]).read_text()
    assert "kit.record" in (run.folder / citation["script"]).read_text()
    assert json.loads((run.folder / "audit_findings.json").read_text())["findings"] == []

    notebook = nbformat.read(run.folder / "analysis.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(run.folder))
    assert run.summary()["verified"] == 4


def test_a_failure_a_mismatch_and_an_audit_finding_are_each_mended(stage):
    team = stage.team
    team.coder = coder_with(
        team, "Totals", ['kit.load("sales")["Amuont"]', WRONG_TOTAL, team.scripts["Totals"]]
    )
    team.passages["total"] = "Sales came to 14,000."
    team.reporter = lambda request: (
        call("edit_report", edits=[{"old": "14,000", "new": "{{total}}"}])
        if request.turn
        else ScriptedTeam.reporter(team, request)
    )
    run = stage.analyze()

    _, after_failure, after_mismatch = [r for r in stage.requests("coder") if "Total the" in r.text]
    assert "KeyError: 'Amuont'" in after_failure.last
    assert "total: the value" in after_mismatch.last
    assert "SELECT" not in after_mismatch.text and str(TOTAL) not in after_mismatch.text
    first_check, second_check = [r for r in stage.requests("validator") if names_to_check(r) == ["total"]]
    assert first_check.messages == second_check.messages
    assert "14,000" in stage.requests("reporter")[1].last
    assert run.summary()["audit"] == "pass"
    assert "13,580" in docx_text(run.report) and "14,000" not in docx_text(run.report)


def test_the_validator_is_blind_and_finished_code_is_never_sent_again(stage):
    stage.team.steps[2]["depends_on"] = [1, 2]
    stage.analyze()
    for request in stage.requests("validator"):
        assert not any(secret in request.text for secret in ("kit.", "13580", "7150", "3450", "Where can we"))
    assert not any('sales["Amount"].sum()' in request.text for request in stage.server.requests)
    [units] = [request for request in stage.requests("coder") if "Count the units" in request.text]
    assert "total (Sum of Amount): 13580 EUR" in units.text


def test_a_wrong_first_check_gives_way_to_a_second_without_troubling_the_coder(stage):
    queries = iter(["SELECT avg(Amount) FROM sales", "SELECT sum(Amount) FROM sales"])
    stage.team.validator = lambda request: (
        call("submit_checks", checks=[{"name": "total", "sql": next(queries)}])
        if names_to_check(request) == ["total"]
        else ScriptedTeam.validator(stage.team, request)
    )
    assert stage.analyze().summary()["verified"] == 4
    assert len(stage.requests("coder")) == 3


def test_a_value_that_stays_in_dispute_is_never_printed(stage):
    stage.team.scripts["Totals"] = WRONG_TOTAL
    run = stage.analyze()
    assert len([r for r in stage.requests("coder") if "Total the" in r.text]) == 3
    assert (run.summary()["mismatch"], run.summary()["audit"]) == (1, "needs_review")
    assert "11,080" not in docx_text(run.report) + run.report_page.read_text() + repr(run)
    assert "total" not in run.values


def test_a_mend_that_is_given_up_leaves_no_helper_behind(stage):
    team = stage.team
    replies = [
        call("write_and_execute", code=WRONG_TOTAL),
        call("write_and_execute", code="untried()", helpers="def untried():\n    return 1"),
        call("give_up", text="No."),
    ]
    team.coder = lambda request: (
        replies[request.turn] if "Total the" in request.text else ScriptedTeam.coder(team, request)
    )
    run = stage.analyze()
    assert run.summary()["mismatch"] == 1
    assert "untried" not in run.files.helpers.read_text()


def test_a_dispute_cannot_be_turned_into_unchecked(stage):
    team = stage.team
    team.coder = coder_with(team, "Totals", [WRONG_TOTAL, WRONG_TOTAL.replace("Sum of", "A secret sum of")])
    asked = []

    def validator(request):
        if names_to_check(request) == ["total"]:
            asked.append(request)
            if len(asked) > 1:
                return call("submit_checks", checks=[{"name": "total", "impossible": "No way."}])
        return ScriptedTeam.validator(team, request)

    team.validator = validator
    assert stage.analyze().summary()["mismatch"] == 1


def test_a_broken_check_goes_back_and_an_impossible_one_is_marked(stage):
    def validator(request):
        match names_to_check(request), request.turn:
            case ["total"], 0:
                return call(
                    "submit_checks", checks=[{"name": "total", "sql": "SELECT sum(Amuont) FROM sales"}]
                )
            case ["units"], _:
                return call("submit_checks", checks=[{"name": "units", "impossible": "It is random."}])
        return ScriptedTeam.validator(stage.team, request)

    stage.team.validator = validator
    run = stage.analyze()
    assert (run.summary()["verified"], run.summary()["unchecked"], run.summary()["audit"]) == (3, 1, "pass")
    assert "We sold 17 units†" in docx_text(run.report)


def test_a_definition_that_gives_its_value_away_never_reaches_the_validator(stage):
    honest = stage.team.scripts["Totals"]
    stage.team.coder = coder_with(
        stage.team, "Totals", [honest.replace("of Amount", "of Amount, 13,580"), honest]
    )
    assert stage.analyze().summary()["audit"] == "pass"
    assert not any("13,580" in request.text for request in stage.requests("validator"))


def test_the_reporter_gets_two_retries_and_then_the_first_page_says_so(stage):
    finding = {"quote": "We sold", "problem": "The period is partial."}
    stage.team.auditor = lambda request: call("submit_findings", findings=[finding])
    run = stage.analyze()
    assert len(stage.requests("reporter")) == 4
    assert run.summary()["audit"] == "needs_review"
    assert "The period is partial." in docx_text(run.report).partition("Summary")[0]


def test_a_step_that_fails_for_good_does_not_sink_the_report(stage):
    stage.team.scripts["Units"] = "raise ValueError('no units')"
    stage.team.decider = lambda request: call("decide", action="retry", guidance="Try Qty.")
    run = stage.analyze()
    assert len(stage.requests("decider")) == 1
    assert any("Try Qty." in request.text for request in stage.requests("coder"))
    assert [step.state for step in run.state.plan.steps] == ["done", "done", "failed"]
    assert "“Units” was not done" in docx_text(run.report) and "13,580" in docx_text(run.report)
    assert run.summary()["audit"] == "needs_review"


def test_priority_validation_marks_the_rest_unchecked(stage):
    stage.team.scripts["Units"] += "for n in range(7): kit.record(f'low_{n}', 6, 'Rows', importance='low')"
    stage.team.checks |= {f"low_{n}": "SELECT count(*) FROM sales" for n in range(7)}
    summary = stage.analyze(validate="priority").summary()
    assert (summary["verified"], summary["unchecked"], summary["audit"]) == (9, 2, "pass")


def test_a_role_can_have_a_model_of_its_own(stage):
    with ScriptedServer(stage.team) as other:
        stage.analyze(role_model={"validator": "openai/other"}, role_api_base={"validator": other.api_base})
    assert {(role_of(request), request.body["model"]) for request in other.requests} == {
        ("validator", "other")
    }
    assert not stage.requests("validator")


def test_an_outage_keeps_the_work_and_resume_pays_for_none_of_it_again(stage):
    stage.team.reporter = lambda request: Fault(503)
    with pytest.raises(nbagents.NbagentsError, match="deepinsight resume"):
        stage.analyze(model_retries=0)
    del stage.team.reporter
    stage.server.requests.clear()
    run = nbagents.resume(next(stage.out.iterdir()), **stage.options)
    assert sorted(map(role_of, stage.server.requests)) == ["auditor", "claim_reader", "reporter", "reporter"]
    assert (run.summary()["audit"], run.summary()["model_calls"]) == ("pass", 4)


def test_a_cap_stops_the_run_by_name_and_a_higher_one_finishes_it(stage):
    with pytest.raises(nbagents.NbagentsError, match="--max-calls"):
        stage.analyze(max_calls=6)
    assert len(stage.server.requests) == 6
    run = nbagents.resume(next(stage.out.iterdir()), **stage.options, max_calls=20)
    assert (run.summary()["audit"], len(stage.server.requests)) == ("pass", 13)


def test_a_second_run_leaves_the_first_as_it_was(stage):
    first = stage.analyze()
    before = files_of(first.folder)
    assert stage.analyze().folder != first.folder
    assert files_of(first.folder) == before


def test_a_figure_cites_the_assumptions_behind_it(stage):
    stage.team.scripts["Totals"] += (
        'lift = kit.assume("lift", 10, "Growth from a campaign", "%")\n'
        'gain = kit.record("gain", total * lift / 100, "total times lift", unit="EUR")\n'
        'kit.record("yearly", gain * 12, "gain times twelve", unit="EUR")\n'
    )
    stage.team.checks["gain"] = "SELECT total.value * lift.value / 100 FROM total, lift"
    stage.team.checks["yearly"] = "SELECT value * 12 FROM gain"
    stage.team.passages = {"total": "Sales came to {{total}}. A campaign could add {{yearly}}."}
    text = docx_text(stage.analyze().report)
    assert "€13,580.[1] A campaign" in text and "€16,296.[2,A1]" in text
