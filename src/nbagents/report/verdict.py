"""The one place that says whether a run passes. Every card, listing, exit status and document asks here."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from nbagents.errors import InputError
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding, Status
from nbagents.records.run_state import Delivery, RunState, RunStatus
from nbagents.report.composing import compose
from nbagents.report.document import Document
from nbagents.report.framing import ReportFrame
from nbagents.report.renderers import RENDERERS
from nbagents.verification.ledger import evidence_digest, load_ledger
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


@dataclass
class RunVerdict:
    """Whether a run passes and why not, with the evidence that this was derived from."""

    folder: RunFolder = field(repr=False)
    state: RunState = field(repr=False)
    ledger: Ledger = field(repr=False)
    document: Document | None = field(default=None, repr=False)
    findings: list[Finding] = field(default_factory=list)
    """Why it needs review."""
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
        unchecked = self.counts["unchecked"]
        return (
            f"Audit passed, with {unchecked} of {self.counts.total()} unchecked"
            if unchecked
            else "Audit passed"
        )

    @property
    def exit_status(self) -> int:
        if self.state.status != "finished":
            return _UNFINISHED[self.state.status][1]
        return 3 if self.findings else 0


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


def _judge_delivery(verdict: RunVerdict, delivery: Delivery, documents: Documents) -> None:
    folder, state, ledger = verdict.folder, verdict.state, verdict.ledger
    text = folder.text(delivery.text_file)
    verdict.document = compose(text, ledger, state, folder=folder, judgements=state.auditor_findings)
    verdict.findings += [*verdict.document.findings, *state.auditor_findings]
    frame = ReportFrame(verdict.document, ledger, state, verdict.findings)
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
    for name, as_written in delivery.documents.items():
        path = folder.document(name)
        is_as_written = as_written and as_written == file_digest(path)
        if documents == "always" or (documents == "if_changed" and not is_as_written):
            differences, figures = RENDERERS[name].read_back(frame, folder, path)
            verdict.findings += differences
            verdict.figures_read = max(verdict.figures_read, figures)
