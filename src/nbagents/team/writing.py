"""From results to a finished, audited report or answer."""

from dataclasses import replace

from nbagents.discovery import recipes
from nbagents.errors import GaveUp
from nbagents.events import Notice
from nbagents.records.ledger import Ledger
from nbagents.records.results import Audit, Finding
from nbagents.records.run_state import HandOff
from nbagents.report import compose, literal, publish
from nbagents.team.auditor import Auditor
from nbagents.team.reporter import Reporter
from nbagents.team.run_context import RunContext
from nbagents.verification.ledger import evidence_digest
from nbagents.workspace.storage import digest, write_atomically

MOST_RETRIES = 2


def write_standard_report(context: RunContext, ledger: Ledger) -> Audit:
    text = recipes.write_report(context.state, ledger)
    write_atomically(context.folder.report_source, text)
    with context.tracker.changing() as state:
        state.standard_text_digest = digest(text)
    return deliver(context, ledger, [])


def was_edited(context: RunContext) -> bool:
    """Whether the user has changed the standard report's text, which is then theirs to keep."""
    source = context.folder.report_source
    return (
        source.is_file()
        and digest(source.read_text(encoding="utf-8-sig")) != context.state.standard_text_digest
    )


def write_report(context: RunContext, ledger: Ledger, *, drafted: bool) -> Audit:
    """With `drafted`, report.md is already written for this request and only needs its audit."""
    source = context.folder.report_source
    draft = source.read_text(encoding="utf-8-sig") if source.is_file() else ""
    reporter, auditor = Reporter(context, ledger, draft), Auditor(context, ledger)
    if not drafted:
        write_atomically(source, draft := reporter.write())
        context.tracker.enter("auditing")
    for retries_left in range(MOST_RETRIES, -1, -1):
        audit = deliver(context, ledger, auditor.read(compose(draft, ledger, context.state).plain_text()))
        mendable = [finding for finding in audit.findings if finding.is_about_text]
        mendable += [] if drafted else _slips(audit.withheld, ledger)
        if not mendable or not retries_left:
            break
        context.ui.notify(Notice(f"The audit sent the draft back with {len(mendable)} to mend."))
        try:
            write_atomically(source, draft := reporter.mend(mendable))
        except GaveUp:
            break
    context.tracker.hand_off(
        HandOff(role="reporter", generated_files=[source.name, context.folder.report.name])
    )
    return audit


def write_answer(context: RunContext, ledger: Ledger) -> Audit:
    """If the model can't word a sound answer, code lists the results."""
    step = context.state.plan.steps[-1]
    relevant = [step, *context.state.plan.ancestors(step)]
    own = {name: entry for name, entry in ledger.entries.items() if entry.step in relevant}
    charts = {name: chart for name, chart in ledger.charts.items() if not own.keys().isdisjoint(chart.shows)}
    reporter = Reporter(context, replace(ledger, entries=own, charts=charts))
    draft = "" if context.is_plain else _worded(context, reporter, ledger)
    document = compose(draft, ledger, context.state)
    if document.findings or not document.cited:
        draft = _listed_results(ledger, step.number)
    write_atomically(context.folder.answer_source, draft)
    return deliver(context, ledger, [])


def _worded(context: RunContext, reporter: Reporter, ledger: Ledger) -> str:
    try:
        draft = reporter.write()
        document = compose(draft, ledger, context.state)
        findings = [*document.findings, *_slips(document.withheld, ledger)]
        return reporter.mend(findings) if findings else draft
    except GaveUp:
        return ""


def _slips(withheld: list[str], ledger: Ledger) -> list[Finding]:
    """On sound results, a sentence that can't be computed is the writer's mistake, such as a wrong key."""
    slips = [] if ledger.findings else withheld
    return [Finding(kind="bad_reference", message=f"Withheld: {text}") for text in slips]


def _listed_results(ledger: Ledger, step: int) -> str:
    return "\n\n".join(
        f"{{{{table({name})}}}} {literal(name)}"
        if entry.calculation.kind == "table"
        else f"{literal(name)}: {{{{{name}}}}}"
        for name, entry in ledger.entries.items()
        if entry.step.number == step and entry.calculation.kind != "derived"
    )


def deliver(context: RunContext, ledger: Ledger, judgements: list[Finding]) -> Audit:
    """Builds the documents from the text as it stands, and audits them by code."""
    folder = context.folder
    if context.state.mode == "question":
        document = compose(folder.answer_source.read_text(encoding="utf-8-sig"), ledger, context.state)
        audit = Audit(findings=[*ledger.findings, *document.findings], withheld=document.withheld)
        write_atomically(folder.audit_file, audit.model_dump_json(indent=1))
    else:
        template = folder.template if folder.template.is_file() else None
        audit = publish(folder, context.state, ledger, template=template, judgements=judgements)
    with context.tracker.changing() as state:
        state.report_digest = evidence_digest(folder, ledger)
    context.tracker.hand_off(
        HandOff(
            role="auditor",
            completed_tasks=[f"Audit: {audit.outcome}"],
            key_insights=[finding.message for finding in audit.findings],
            generated_files=[folder.audit_file.name],
        )
    )
    return audit
