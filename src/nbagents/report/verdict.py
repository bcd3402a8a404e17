"""The one place that says whether a run passes. Every card, listing, exit status and document asks here."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import Literal

from nbagents.errors import InputError
from nbagents.language.formatting import printable
from nbagents.records.evidence import Ledger
from nbagents.records.exports import Export
from nbagents.records.results import Finding, Status
from nbagents.records.run_state import Delivery, RunState, RunStatus
from nbagents.report.document import Document, Paragraph, Span
from nbagents.report.earlier.earlier_audit import read_earlier_layout
from nbagents.report.framing import LAYOUT, ReportFrame
from nbagents.report.read_back import ReadBack
from nbagents.report.renderers import RENDERERS
from nbagents.report.rewordings import HOW_TO_ACCEPT, Rewording, rewordings_as_html, rewordings_as_text
from nbagents.report.sentence_checks import unread_sentences
from nbagents.report.stored_text import print_stored_text
from nbagents.verification.ledger import evidence_digest, load_ledger
from nbagents.verification.sharing.clones import require_results
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import file_digest

Documents = Literal["if_changed", "always", "never"]
"""When to read the saved documents back: if they aren't as they were written, for an audit, or not yet."""

_UNFINISHED: dict[RunStatus, tuple[str, int]] = {
    "new": ("Not started", 1),
    "waiting": ("Waiting for you", 2),
    "running": ("Running", 1),
    "stopped": ("Stopped", 1),
    "failed": ("Failed", 1),
    "cancelled": ("Cancelled", 1),
}


@dataclass(repr=False)
class RunVerdict:
    """Whether a run passes and why not, with the evidence that this was derived from."""

    folder: RunFolder
    state: RunState
    ledger: Ledger
    document: Document | None = None
    findings: list[Finding] = field(default_factory=list)
    """Why it needs review."""
    rewordings: list[Rewording] = field(default_factory=list)
    """Every change of words in the saved documents, whether or not it needs review."""
    faulty_files: list[str] = field(default_factory=list)
    """The saved documents that any of the findings are about."""
    figures_read: int = 0

    @property
    def outcome(self) -> Literal["pass", "needs_review"]:
        return "pass" if self.state.status == "finished" and not self.findings else "needs_review"

    @property
    def counts(self) -> Counter[Status]:
        return self.ledger.counts()

    @property
    def withheld(self) -> list[str]:
        """Sentences left out because a value in them is disputed or not computable."""
        return self.document.withheld if self.document else []

    @property
    def badge(self) -> str:
        """The verdict in a few words."""
        if self.state.status != "finished":
            return _UNFINISHED[self.state.status][0]
        if self.findings:
            return "Needs review"
        gaps = []
        if unchecked := self.counts["unchecked"]:
            gaps.append(f"{unchecked} of {self.counts.total()} unchecked")
        if unread := self.document and unread_sentences(self.document, self.state):
            gaps.append(f"{unread} sentence{'s' if unread > 1 else ''} that the Auditor hasn't read")
        return f"Audit passed, with {' and '.join(gaps)}" if gaps else "Audit passed"

    @property
    def exit_status(self) -> int:
        if self.state.status != "finished":
            return _UNFINISHED[self.state.status][1]
        return 3 if self.findings else 0

    @property
    def advice(self) -> list[str]:
        """How to settle the rewordings that need review, if there are any."""
        is_open = any(rewording.status == "needs_review" for rewording in self.rewordings)
        return [HOW_TO_ACCEPT.format(run=self.folder.shown)] if is_open else []

    def __repr__(self) -> str:
        lines = [self._headline, *(f"- {finding}" for finding in self._other_findings)]
        lines += rewordings_as_text(self.rewordings)
        return "\n\n".join(["\n".join(lines), *self.advice])

    def _repr_html_(self) -> str:
        findings = "".join(f"<li>{escape(str(finding))}</li>" for finding in self._other_findings)
        advice = "".join(f"<p>{escape(line)}</p>" for line in self.advice)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self._headline)}</b></p>'
            f"<ul>{findings}</ul>{rewordings_as_html(self.rewordings)}{advice}</div>"
        )

    @property
    def _headline(self) -> str:
        return f"Read {self.figures_read} figures. {self.badge}." if self.figures_read else f"{self.badge}."

    @property
    def _other_findings(self) -> list[Finding]:
        """Rewordings are shown in full instead."""
        return [finding for finding in self.findings if finding.kind != "reworded"]


def derive_verdict(folder: RunFolder, documents: Documents = "if_changed") -> RunVerdict:
    """Judges a run from what is in its folder now. No stored verdict is trusted, and no file is changed."""
    state = folder.load()
    verdict = RunVerdict(folder, state, load_ledger(folder, state))
    if state.status != "finished" and documents == "if_changed":
        return verdict
    verdict.findings = list(verdict.ledger.findings)
    try:
        if state.delivery is None:
            raise InputError(f"{folder.shown} has no report. Refresh the run to build it.")
        _judge_delivery(verdict, state.delivery, documents)
    except InputError as error:
        if documents == "never":
            raise
        verdict.findings.append(Finding(kind="structure", message=str(error)))
    return verdict


def is_outdated(folder: RunFolder, delivery: Delivery, ledger: Ledger) -> bool:
    """Whether the text or the evidence has changed since the documents were built."""
    built_from = (delivery.text_digest, delivery.evidence_digest)
    return built_from != (folder.text_digest(delivery.text_file), evidence_digest(folder, ledger))


def frame_of(verdict: RunVerdict, document: Document, export: Export | None = None) -> ReportFrame:
    """A document as the report or an `export` saves it. Model calls after its delivery don't count."""
    state = verdict.state
    state = state.model_copy(update={"calls": [call for call in state.calls if not call.is_after_delivery]})
    if export is None:
        return ReportFrame(document, verdict.ledger, state, verdict.findings)
    if state.mode == "question":  # An answer has no title of its own.
        title = printable(state.plan.steps[-1].title)
        blocks = [Paragraph([Span(title)], "title"), *document.blocks[1:]]
        document = replace(document, title=title, blocks=blocks)
    frame = ReportFrame(
        document,
        verdict.ledger,
        state,
        [*verdict.findings, *export.warnings],
        is_clean=export.form == "clean",
        evidence_file=export.evidence.file_name(""),
    )
    return frame.as_evidence() if export.form == "evidence" else frame


def read_documents(verdict: RunVerdict, frame: ReportFrame, names: Iterable[str]) -> list[str]:
    """Adds what these saved documents say otherwise to the verdict. Gives those in which nothing differs."""
    folder, delivery = verdict.folder, verdict.state.delivery
    assert delivery
    names, earlier = list(names), {}
    if delivery.layout < LAYOUT and names:
        as_written = [name for name in delivery.documents if _is_as_written(folder, delivery, name)]
        earlier = read_earlier_layout(frame, folder, as_written)
    return [
        name
        for name in names
        if _read_file(verdict, frame, folder.document(name), delivery.documents[name], earlier.get(name))
    ]


def _read_file(
    verdict: RunVerdict, frame: ReportFrame, path: Path, digest: str, found: ReadBack | None = None
) -> bool:
    """Adds what one saved file says otherwise to the verdict, and gives whether nothing differs."""
    try:
        found = found or RENDERERS[path.suffix[1:]].read_back(frame, verdict.folder, path)
    except InputError as error:
        verdict.findings.append(Finding(kind="structure", message=str(error)))
        verdict.faulty_files.append(path.name)
        return False
    before = len(verdict.findings)
    for finding in found.alterations:
        finding.message = f"{path.name}: {finding.message.removeprefix(f'{path.name}: ')}"
    verdict.findings += found.alterations
    verdict.figures_read = max(verdict.figures_read, found.figures)
    # Words that differ because the text or the evidence has moved on were not reworded by anybody.
    if all(finding.kind != "outdated" for finding in verdict.findings) and file_digest(path) != digest:
        _add_rewordings(verdict, found.rewordings)
    if len(verdict.findings) > before:
        verdict.faulty_files.append(path.name)
    return not (found.alterations or found.rewordings)


def _add_rewordings(verdict: RunVerdict, rewordings: list[Rewording]) -> None:
    unused = list(verdict.state.accepted_wordings)
    for rewording in rewordings:
        for by_auditor in (True, False):
            if (
                rewording.status != "altered"
                and (record := rewording.as_accepted(by_auditor=by_auditor)) in unused
            ):
                rewording.status = "accepted_by_auditor" if by_auditor else "accepted_by_user"
                unused.remove(record)
                break
        if rewording.status == "needs_review":
            verdict.findings.append(rewording.as_finding())
    verdict.rewordings += rewordings


def _is_as_written(folder: RunFolder, delivery: Delivery, name: str) -> bool:
    return bool(digest := delivery.documents[name]) and digest == file_digest(folder.document(name))


def _judge_delivery(verdict: RunVerdict, delivery: Delivery, documents: Documents) -> None:
    folder, state, ledger = verdict.folder, verdict.state, verdict.ledger
    require_results(folder, state)
    verdict.document = print_stored_text(folder, delivery.text_file, ledger, state)
    verdict.findings += [*verdict.document.findings, *state.auditor_findings]
    frame = frame_of(verdict, verdict.document)
    exports = [
        (frame_of(verdict, verdict.document, each), path, each.digest)
        for each in (delivery.exports if documents != "never" else [])
        if not each.problem
        and (path := folder.export(delivery, each)).is_file()
        and (documents == "always" or file_digest(path) != each.digest)
    ]
    if folder.has_edited_semantics(state):
        message = "semantics.yaml has changed since the results were computed. Refresh the run."
        verdict.findings.append(Finding(kind="outdated", message=message))
    if is_outdated(folder, delivery, ledger):
        is_text = delivery.text_digest != folder.text_digest(delivery.text_file)
        changed = delivery.text_file if is_text else "A result, its verdict or a chart"
        message = f"{changed} has changed since the report was built. Refresh the run."
        verdict.findings.append(Finding(kind="outdated", message=message))
        # An audit goes on to name the numbers that differ, unless there are none to compare with.
        if documents != "always" or verdict.counts["stale"]:
            return
    if documents != "never":
        names = [
            n for n in delivery.documents if documents == "always" or not _is_as_written(folder, delivery, n)
        ]
        read_documents(verdict, frame, names)
    for export in exports:
        _read_file(verdict, *export)
