"""A reader's copy, and the evidence beside it."""

import re

import pytest

from nbagents.records.results import Finding
from nbagents.report.composing import compose
from nbagents.report.expected_text import expected_passages
from nbagents.report.framing import ReportFrame
from nbagents.report.passages import CITATION
from nbagents.report.renderers import RENDERERS
from report_samples import REPORT, run_folder, run_state, scalar, shop


def text_of(frame):
    passages = ("".join(piece.text for piece in each.pieces) for each in expected_passages(frame))
    return "\n".join(passages).replace("\xa0", " ")


def clean(folder, ledger, findings=(), language="en"):
    state = run_state(language, request="Tell me, in confidence.")
    document = compose(REPORT, ledger, state, folder=folder)
    findings = [*document.findings, *findings]
    return ReportFrame(document, ledger, state, findings, is_clean=True, evidence_file="proof.pdf")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_it_has_no_markers_request_or_appendix_and_names_the_evidence(tmp_path, language):
    frame = clean(run_folder(tmp_path), shop(), language=language)
    text, evidence = text_of(frame), text_of(frame.as_evidence())
    assert not re.search(CITATION, text)
    assert "proof.pdf" in text and "Share of the gap recovered" in text
    for words in ("in confidence", "Definition of total"):
        assert words in evidence and words not in text
    assert frame.document.title in evidence and "Soup leads" not in evidence


def test_it_cannot_hide_that_the_run_needs_review(tmp_path):
    ledger = shop(scalar("week2", 1, "KRW"), total="mismatch", gap="unchecked")
    findings = [Finding(kind="mismatch", message=f"Point {letter}.") for letter in "abcde"]
    text = text_of(clean(run_folder(tmp_path), ledger, findings))
    assert "Needs review: Settle" in text and "[Needs review: this claim does not hold]" in text
    assert "marked †: 1" in text and text.count("†") > 1
    assert "Passages withheld, and listed in proof.pdf" in text
    assert "Further points, listed in proof.pdf: 2." in text


@pytest.mark.parametrize("suffix", ["docx", "html"])
def test_both_files_read_back_and_the_page_holds_no_scripts(tmp_path, suffix):
    folder = run_folder(tmp_path)
    frame, path = clean(folder, shop()), tmp_path / f"copy.{suffix}"
    for each in (frame.as_evidence(), frame):
        RENDERERS[suffix].render(each, folder, path)
        read = RENDERERS[suffix].read_back(each, folder, path)
        assert (read.alterations, read.rewordings) == ([], [])
    assert b"SELECT" not in path.read_bytes()
