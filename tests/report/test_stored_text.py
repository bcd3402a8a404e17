"""A printed text is used again only while nothing that went into it has changed."""

import pytest
from PIL import Image

from nbagents.records.results import Finding
from nbagents.report.stored_text import print_stored_text
from report_samples import run_folder, run_state, shop


def test_only_the_run_s_progress_may_differ(tmp_path):
    folder = run_folder(tmp_path)
    finished = run_state().model_copy(update={"status": "finished", "stage": "done"})
    first = print_stored_text(folder, "report.md", shop(), run_state())
    assert print_stored_text(folder, "report.md", shop(), finished) is first


@pytest.mark.parametrize("change", ["text", "picture", "value", "verdict", "language", "objection"])
def test_any_other_change_prints_it_anew(tmp_path, change):
    folder, ledger, state = run_folder(tmp_path), shop(), run_state()
    first = print_stored_text(folder, "report.md", ledger, state)
    match change:
        case "text":
            (tmp_path / "report.md").write_text(folder.text("report.md") + "\n\nMore words.", "utf-8")
        case "picture":
            Image.new("RGB", (40, 20)).save(tmp_path / "charts/01/revenue.png")
        case "value":
            ledger.entries["total"].calculation.value *= 2
        case "verdict":
            ledger.entries["total"].verdict.status = "mismatch"
        case "language":
            state.language = "de"
        case "objection":
            state.auditor_findings = [Finding(kind="judgement", message="It misleads.", quote="Soup leads")]
    assert print_stored_text(folder, "report.md", ledger, state) != first
