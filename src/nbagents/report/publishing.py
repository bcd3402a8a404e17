"""Builds a run's report files, and audits them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from nbagents.errors import InputError
from nbagents.language.numerals import Labels
from nbagents.records.ledger import Ledger
from nbagents.records.results import Audit, Finding
from nbagents.records.run_state import RunState
from nbagents.report.composing import compose
from nbagents.report.document import Block, passages
from nbagents.report.framing import ReportFrame
from nbagents.report.html.html_writer import build_page
from nbagents.report.read_back import Piece, count_figures, read_back
from nbagents.report.word.docx_reader import read_word
from nbagents.report.word.docx_writer import build_word
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically

Stored = TypeVar("Stored")
_TEMPLATE_TEXT = "template_text.json"
"""A template's header and footer may hold numerals, and the audit doesn't have the template."""


def publish(
    folder: RunFolder,
    state: RunState,
    ledger: Ledger,
    *,
    template: Path | None = None,
    judgements: Sequence[Finding] = (),
) -> Audit:
    frame, blocks, findings = _lay_out(folder, state, ledger, judgements)
    word = build_word(blocks, frame.document, state.created, template)
    page = build_page(blocks, frame, folder)
    try:
        write_atomically(folder.report, word)
    except PermissionError:
        raise InputError(f"Can't replace {folder.report}. Close it in Word, then refresh the run.") from None
    write_atomically(folder.report_page, page)
    if template:
        margins = TypeAdapter(list[str]).dump_json(read_word(folder.report).margins)
        write_atomically(folder.path / _TEMPLATE_TEXT, margins)
    else:
        (folder.path / _TEMPLATE_TEXT).unlink(missing_ok=True)
    audit = _audit(folder, frame, blocks, findings)
    write_atomically(folder.audit_file, audit.model_dump_json(indent=1))
    return audit


def audit_report(folder: RunFolder, state: RunState, ledger: Ledger) -> Audit:
    stored = _stored(folder.audit_file, TypeAdapter(Audit)) or Audit()
    judgements = [finding for finding in stored.findings if finding.kind == "judgement"]
    return _audit(folder, *_lay_out(folder, state, ledger, judgements))


def _lay_out(
    folder: RunFolder, state: RunState, ledger: Ledger, judgements: Sequence[Finding]
) -> tuple[ReportFrame, list[Block], list[Finding]]:
    try:
        markdown = folder.report_source.read_text("utf-8")
    except FileNotFoundError:
        raise InputError(f"{folder.shown} has no report.md. Resume the run to write its report.") from None
    except UnicodeDecodeError:
        raise InputError(f"{folder.report_source} is not UTF-8. Save it as UTF-8 and try again.") from None
    document = compose(markdown, ledger, state, folder=folder, judgements=judgements)
    findings = [*ledger.findings, *document.findings, *judgements]
    frame = ReportFrame(document, ledger, state)
    return frame, frame.blocks(findings), findings


def _audit(folder: RunFolder, frame: ReportFrame, blocks: list[Block], findings: list[Finding]) -> Audit:
    found = read_word(folder.report)
    margins = _stored(folder.path / _TEMPLATE_TEXT, TypeAdapter(list[str]))
    margins = [frame.document.title] if margins is None else margins
    labels, language = Labels(frame.ledger, frame.state), frame.state.language
    differences = read_back(list(passages(blocks)), found.body, found.concealed, labels, language)
    # A saved file may repeat a header for first and even pages.
    edited = [text for text in dict.fromkeys(found.margins) if text not in margins]
    replaced = [[Piece(text)] for text in dict.fromkeys(margins) if text not in found.margins]
    differences += read_back(replaced, edited, [], labels, language)
    if differences and any(finding.kind == "stale" for finding in findings):
        message = "report.docx was built from evidence that has changed since. Refresh the run."
        differences = [Finding(kind="stale", message=message)]
    return Audit(
        findings=[*findings, *differences],
        withheld=frame.document.withheld,
        figures_read=count_figures(found.body),
    )


def _stored(path: Path, adapter: TypeAdapter[Stored]) -> Stored | None:
    try:
        return adapter.validate_json(path.read_bytes()) if path.is_file() else None
    except ValidationError:
        raise InputError(f"{path} is damaged. Refresh the run to rebuild it.") from None
