"""Rewordings in a saved document are accepted by the user or by the Auditor, and by nothing else."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import nbagents
from document_edits import retype
from nbagents.cli import main
from report_reading import files_of
from scripted_auditor import sentences_to_read
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, sales_frame


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A refresh on new data, whose report says that no model was called."""
    team = ScriptedTeam()
    team.passages["units"] = "We sold {{units}}.\n\nDemand is healthy.\n\nKeep the shop open."
    team.conditions = {"healthy": "units > 0"}
    with ScriptedServer(team) as server:
        options = {"api_base": server.api_base, "out": tmp_path_factory.mktemp("insights")}
        first = nbagents.analyze("Where can we grow?", {"sales": sales_frame()}, **options)
    run = first.refresh(sales_frame().replace(1200, 2200))
    assert run.findings == []
    return run


@pytest.fixture
def run(finished, tmp_path):
    return nbagents.Run(shutil.copytree(finished.folder, tmp_path / "run"))


def statuses(verdict):
    return [rewording.status for rewording in verdict.rewordings]


def audit(run, *options):
    return CliRunner().invoke(main, ["audit", str(run.folder), *options])


def test_a_rewording_needs_review_everywhere_until_it_is_accepted(run):
    retype(run.files, "Sales came to", "Revenue came to")
    before = files_of(run.folder)
    shown, summary = audit(run), json.loads(audit(run, "--json").stdout)
    assert shown.exit_code == 3 and "now: {+Revenue+} came to €14,580" in shown.stdout
    assert summary["audit"] == "needs_review"
    assert summary["rewordings"][0]["changes"] == [{"old": "Sales", "new": "Revenue"}]
    assert "“Sales” became “Revenue”" in run._repr_html_() and "Needs review" in repr(run)
    assert files_of(run.folder) == before

    document = run.report.read_bytes()
    assert audit(run, "--accept-wording").exit_code == 0
    assert (run.findings, statuses(run.audit())) == ([], ["accepted_by_user"])
    assert run.report.read_bytes() == document and "accepted by the user" in run._repr_html_()

    retype(run.files, "Revenue came to", "Profit came to")
    assert statuses(run.audit()) == ["needs_review"]


def test_a_stored_claim_makes_a_sentence_hold_a_result(run):
    retype(run.files, "is healthy", "is poor")
    retype(run.files, "the shop open", "our shop open")
    assert statuses(run.audit()) == ["needs_review", "no_result"]


def test_nothing_accepts_an_altered_number(run):
    retype(run.files, "Sales came to €14,580", "Revenue came to €15,580")
    verdict = run.audit(accept_wording=True)
    assert (statuses(verdict), verdict.exit_status, run.state.accepted_wordings) == (["altered"], 3, [])


def test_a_rebuild_drops_what_was_accepted(run):
    retype(run.files, "Sales came to", "Revenue came to")
    assert run.audit(accept_wording=True).outcome == "pass"
    assert run.refresh().state.accepted_wordings == []


def test_a_refresh_can_let_a_sentence_written_for_earlier_data_stand(run):
    text = run.folder / "report.md"
    text.write_text(text.read_text() + "\n\nVisit the shops in West.\n")
    fresh = run.refresh().refresh(sales_frame())
    assert [finding.kind for finding in fresh.findings] == ["carried_over"]
    assert CliRunner().invoke(main, ["refresh", str(fresh.folder), "--accept-wording"]).exit_code == 0


def test_a_run_of_format_1_can_accept_too(tmp_path):
    stored = Path(__file__).parents[1] / "fixtures" / "format-1" / "scripted"
    run = nbagents.Run(shutil.copytree(stored, tmp_path / "old"))
    retype(run.files, "Sales came to", "Revenue came to")
    assert statuses(run.audit()) == ["needs_review"]
    assert run.audit(accept_wording=True).findings == run.findings == []


def test_the_auditor_accepts_what_holds_and_says_why_not_the_rest(run, stage):
    retype(run.files, "Sales came to", "Revenue *totalled*")
    retype(run.files, "North led with", "North came last with")
    retype(run.files, "Revenue by region", "Profit by region")
    retype(run.files, "Keep the shop open.", "Keep the shop open. Thank you.")
    stage.team.conditions = {
        "totalled": "{0} == total",
        "came last": "{0} == bottom(by_region.revenue) and {1} == min(by_region.revenue)",
        "healthy": "units > 0",
    }
    assert statuses(run.audit()) == ["needs_review"] * 4 and not stage.server.requests

    result = audit(run, "--ask-auditor", "--api-base", stage.server.api_base, "--json")
    summary = json.loads(result.stdout)
    true, false, caption, added = summary["rewordings"]
    assert (result.exit_code, summary["model_calls"]) == (3, 1)
    assert true["status"] == added["status"] == "accepted_by_auditor"
    assert false["status"] == caption["status"] == "needs_review"
    assert "West" in false["objections"][0] and "only you" in caption["objections"][0]
    read = list(sentences_to_read(stage.server.requests[0]).values())
    assert read[:2] == ["Summary", "Revenue *totalled* [v1: €14,580]."] and "Keep the shop open." in read
    assert [finding.kind for finding in run.findings] == ["reworded"] * 2


def test_a_heading_answers_for_what_it_makes_false(run, stage):
    retype(run.files, "Summary", "West alone")
    stage.team.conditions = {
        "Sales came": '{0} == by_region["West"].revenue',
        "led with": "{0} == top_region and {1} == max(by_region.revenue)",
        "We sold": "{0} == units",
    }
    [heading] = run.audit(ask_auditor=True, api_base=stage.server.api_base).rewordings
    assert heading.status == "needs_review" and "2,100" in heading.objections[0]


def test_what_the_auditor_leaves_unread_is_not_accepted(run, stage):
    retype(run.files, "Sales came to", "Revenue came to")
    stage.team.claim_reader = lambda request: call("submit_claims", sentences=[])
    verdict = run.audit(ask_auditor=True, api_base=stage.server.api_base)
    assert statuses(verdict) == ["needs_review"] and "Auditor: The Auditor did not say" in str(verdict)


def test_asking_needs_a_model_and_comes_before_accepting(run):
    assert "none is set" in audit(run, "--ask-auditor").stderr
    assert audit(run, "--ask-auditor", "--accept-wording").exit_code == 2
