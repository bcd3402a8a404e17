import shutil
from pathlib import Path

import pytest
from docx import Document

import nbagents
from nbagents import api
from nbagents.events import RunUI
from nbagents.settings import Settings
from report_reading import docx_text, files_of
from scripted_server import call
from scripted_team import sales_frame


def edit(run, step, old, new, based_on=None):
    cell = run.cells()[step - 1]
    based_on = based_on or api.script_digest(cell.code)
    return api.rerun_script(cell.path, cell.code.replace(old, new), Settings(), RunUI(), based_on=based_on)


def test_new_data_gives_a_new_run_whose_labels_follow_it_with_no_model_call(stage):
    first = stage.analyze()
    before, calls = files_of(first.folder), len(stage.server.requests)
    fresh = first.refresh(sales_frame().replace(2100, 9000))
    summary = fresh.summary()
    assert (summary["audit"], summary["model_calls"], len(stage.server.requests)) == ("pass", 0, calls)
    assert "20,480" in docx_text(fresh.report) and "West" in fresh.text() and "North" not in fresh.text()
    assert "Sum of Amount: €13,580 → €20,480 (+50.8%)" in fresh.changes
    assert files_of(first.folder) == before


def test_a_vanished_key_withholds_its_sentence_and_a_false_claim_is_flagged(stage):
    stage.team.passages["units"] = (
        'West sold {{by_region["West"].revenue}}. '
        'North sold more than South {{check(by_region["North"].revenue > by_region["South"].revenue)}}.'
    )
    first = stage.analyze()
    assert first.summary()["audit"] == "pass"
    fresh = first.refresh(sales_frame().replace("West", "South").replace(2100, 9000))
    assert [finding.kind for finding in fresh.findings] == ["false_claim"]
    assert [sentence.startswith("West sold") for sentence in fresh.summary()["withheld"]] == [True]

    edits = [{"old": "more than", "new": "less than"}, {"old": "revenue > by", "new": "revenue < by"}]
    stage.team.reporter = lambda request: call("edit_report", edits=edits)
    assert fresh.refresh(rewrite=True, **stage.options).summary()["audit"] == "pass"
    assert "North sold less than South" in docx_text(fresh.report)


def test_a_missing_or_retyped_column_is_named_before_anything_runs(stage):
    first = stage.analyze()
    with pytest.raises(nbagents.InputError, match="no column 'Qty'"):
        first.refresh(sales_frame().drop(columns="Qty"))
    with pytest.raises(nbagents.InputError, match="'Amount' was integer and is now text"):
        first.refresh(sales_frame().assign(Amount="lots"))
    assert list(stage.out.iterdir()) == [first.folder]
    assert first.refresh(sales_frame().drop(columns="Date")).summary()["audit"] == "pass"


def test_a_table_that_is_not_given_again_can_still_be_joined(tmp_path):
    data = Path(__file__).resolve().parents[2] / "example_notebooks" / "data"
    stored = shutil.copytree(
        Path(__file__).resolve().parents[1] / "fixtures/format-1/standard", tmp_path / "run"
    )
    fresh = nbagents.refresh(stored, data / "orders.csv")
    assert (fresh.findings, fresh.changes) == ([], [])


def test_a_number_changed_in_word_is_named_and_refresh_keeps_that_copy(stage, tmp_path):
    run = nbagents.Run(shutil.move(stage.analyze().folder, tmp_path / "moved"))
    word = Document(run.report)
    total = next(t for t in word.element.body.xpath(".//w:t") if "13,580" in t.text)
    total.text = total.text.replace("13,580", "15,380")
    word.save(run.report)
    [finding] = run.audit().findings
    assert "15,380" in finding.message and "13,580" in finding.message
    assert run.refresh().audit().findings == []
    assert "15,380" in docx_text(run.folder / "earlier" / "report.1.docx")


def test_an_edited_script_is_saved_rerun_and_rechecked(stage):
    run = stage.analyze()
    original = run.cells()[0].code
    harmless = edit(run, 1, 'print("total"', 'print("sum"')
    assert (harmless.cell.output, harmless.report_outdated) == ("sum 13580\n", False)
    assert (run.folder / "earlier" / "01_totals.1.py").read_text() == original

    with pytest.raises(nbagents.InputError, match="changed elsewhere"):
        edit(run, 1, ".sum()", ".max()", based_on=api.script_digest(original))
    wrong = edit(run, 1, ".sum()", ".max()")
    assert wrong.report_outdated and "total is in dispute" in wrong.message
    assert run.summary()["audit"] == "needs_review"

    assert "total is unchecked" in edit(run, 1, "Sum of", "Largest").message
    assert (run.refresh().summary()["unchecked"], run.summary()["audit"]) == (1, "needs_review")
    stage.team.checks["total"] = "SELECT max(Amount) FROM sales"
    assert run.refresh(rewrite=True, **stage.options).summary()["verified"] == 4


def test_a_script_that_breaks_on_refresh_costs_only_its_own_part(stage):
    run = stage.analyze()
    script = run.folder / "code" / "01_totals.py"
    original = script.read_text()
    script.write_text(original + "raise ValueError('broken')")
    assert run.refresh().summary()["audit"] == "needs_review"
    assert "13,580" not in docx_text(run.report) and "7,150" in docx_text(run.report)
    script.write_text(original)
    assert run.refresh().summary()["audit"] == "pass"
