"""Having the Auditor read the sentences that were reworded in a run's saved documents."""

from collections.abc import Iterator

from nbagents.api.accepting import records_of
from nbagents.api.execute import all_or_nothing, require_model, run_context
from nbagents.events import RunUI
from nbagents.records.results import Finding
from nbagents.report.composing import compose
from nbagents.report.reworded_markdown import as_markdown, bare_words, can_be_read
from nbagents.report.rewordings import Rewording
from nbagents.report.verdict import RunVerdict, derive_verdict
from nbagents.settings import Settings
from nbagents.team.claim_reading import read_claims
from nbagents.team.run_context import RunContext
from nbagents.verification.sharing.changes import amending
from nbagents.workspace.folder import RunFolder

_ONLY_THE_USER = "The Auditor can't judge this from its words alone, so only you can accept it."


def audit_with_auditor(folder: RunFolder, settings: Settings, ui: RunUI) -> RunVerdict:
    """Accepts the rewordings in which the Auditor finds no fault. The others get its objections."""
    require_model(settings)
    objections: list[tuple[Rewording, list[str]]] = []
    if _readable(derive_verdict(folder)):
        with (
            all_or_nothing(),
            amending(folder) as folder,
            run_context(folder, settings, ui, with_model=True) as context,
        ):
            objections = _read(context, derive_verdict(folder))
    verdict = derive_verdict(folder, "always")
    for rewording in (each for each in verdict.rewordings if each.status == "needs_review"):
        rewording.objections = next((own for read, own in objections if read == rewording), [_ONLY_THE_USER])
    return verdict


def _readable(verdict: RunVerdict) -> list[Rewording]:
    return [each for each in verdict.rewordings if each.status == "needs_review" and can_be_read(each)]


def _read(context: RunContext, verdict: RunVerdict) -> list[tuple[Rewording, list[str]]]:
    """Gives each rewording that was read, with what speaks against it."""
    rewordings, calls_before = _readable(verdict), len(context.state.calls)
    try:
        findings = read_claims(context, as_markdown(rewordings), verdict.ledger).findings
    finally:
        with context.tracker.changing() as state:
            for call in state.calls[calls_before:]:
                call.is_after_delivery = True
    objections = list(_objections(findings, rewordings, verdict))
    for rewording in (rewording for rewording, own in objections if not own):
        rewording.status = "accepted_by_auditor"
    with context.tracker.changing() as state:
        state.accepted_wordings = records_of(verdict.rewordings)
    return objections


def _objections(
    findings: list[Finding], rewordings: list[Rewording], verdict: RunVerdict
) -> Iterator[tuple[Rewording, list[str]]]:
    """A fault in an unchanged sentence counts against the rewordings beside it, which gave it its meaning.

    A finding that can't be traced to a sentence counts against them all.
    """
    passages = [
        bare_words(compose(as_markdown([each]), verdict.ledger, verdict.state).plain_text())
        for each in rewordings
    ]
    blamed = []
    for quote in (bare_words(finding.quote) for finding in findings):
        within = {n for n, each in enumerate(rewordings) if _overlaps(quote, each)}
        beside = {n for n, passage in enumerate(passages) if quote in passage}
        blamed.append(within or beside or set(range(len(rewordings))))
    for n, rewording in enumerate(rewordings):
        if bare_words(rewording.new) in passages[n]:  # Or else the Auditor was given other words.
            yield rewording, [found.message for found, own in zip(findings, blamed, strict=True) if n in own]


def _overlaps(quote: str, rewording: Rewording) -> bool:
    sentences = [bare_words(sentence.text) for sentence in rewording.pair.new] if rewording.pair else []
    return quote in "".join(sentences) or any(sentence in quote for sentence in sentences)
