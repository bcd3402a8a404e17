"""A run's verdict as JSON, as text and as HTML."""

import os
from collections import Counter
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

from nbagents.api.lineage import inherited_edits, relative_path
from nbagents.api.source_remarks import source_cautions
from nbagents.api.versions import later_versions
from nbagents.discovery import recipes
from nbagents.events import Exported
from nbagents.language.phrases import phrases_for
from nbagents.records.exports import no_such_format
from nbagents.records.run_state import RunState
from nbagents.records.usage import Usage
from nbagents.report.caveats import caveats_on, entries_in, period_caveats
from nbagents.report.changes.changes_section import changes_section
from nbagents.report.changes.comparison import Comparison
from nbagents.report.document import Document
from nbagents.report.exporting import exported_files
from nbagents.report.html.html_page import summary_html
from nbagents.report.verdict import RunVerdict
from nbagents.report.what_changed import comparer_for
from nbagents.semantics.readings import trap_in_words
from nbagents.sources.backends import backend_kind
from nbagents.verification.sharing.clones import documents_left_out, still_tracked


def as_json(verdict: RunVerdict, calls_before: int) -> dict[str, Any]:
    """The object that `--json` prints. `calls_before` were made before this command."""
    state, report = verdict.state, verdict.folder.document("docx")
    return {
        "run": str(verdict.folder.path),
        "status": state.status,
        "message": state.message,
        "report": str(report) if report.is_file() else None,
        "files": list(map(str, exported_files(verdict.folder, state.delivery))),
        "period": state.period.option if state.period else None,
        "answer": opening_text(verdict) if _is_answer(verdict) else None,
        **{status: verdict.counts[status] for status in ("verified", "mismatch", "unchecked", "stale")},
        "audit": verdict.outcome,
        "verdict": verdict.badge,
        "findings": [finding.model_dump() for finding in verdict.findings],
        "rewordings": [rewording.as_json() for rewording in verdict.rewordings],
        "questions": questions(state),
        "insights": insights(state),
        "withheld": verdict.withheld,
        "warnings": [*cautions(verdict), *_warnings(verdict)],
        "changes": state.changes,
        "model_calls": len(state.calls) - calls_before,
        "usage": Usage.of(state.calls).model_dump(),
    }


def opening_text(verdict: RunVerdict) -> str:
    """The answer, the report's first section, or else why there is neither."""
    if verdict.document is None:
        return verdict.state.message
    text = verdict.document.answer_text() if _is_answer(verdict) else verdict.document.summary_text()
    return "\n\n".join([text, *_caveats(verdict)])


def _comparisons(verdict: RunVerdict) -> list[Comparison]:
    if verdict.state.earlier_edition is None or verdict.document is None:
        return []
    return comparer_for(verdict).for_a_summary()


def _changes_text(comparisons: list[Comparison]) -> str:
    """Under one title, each comparison says what it is with."""
    if all(each.is_empty for each in comparisons):
        return "".join(map(_unchanged, comparisons))
    lines = ["", phrases_for(comparisons[0].language, "changes")["title"]]
    for each in comparisons:
        lines += [_unchanged(each) if each.is_empty else each.lead]
        lines += [*(f"- {line}" for line in each.lines() if line != each.lead), ""]
    return "\n".join(lines)


def _changes_html(comparisons: list[Comparison], document: Document) -> str:
    if all(each.is_empty for each in comparisons):
        return "".join(f"<p>{escape(_unchanged(each))}</p>" for each in comparisons)
    first, *others = (changes_section(each, ()) for each in comparisons)
    blocks = [document.blocks[0], *first, *(block for section in others for block in section[1:])]
    section = replace(document, blocks=blocks, withheld=[])
    return f'<div class="nba-changes">{summary_html(section, whole=True)}</div>'


def _unchanged(comparison: Comparison) -> str:
    return f"{comparison.lead} {phrases_for(comparison.language, 'changes')['nothing']}"


def insights(state: RunState) -> list[dict[str, Any]]:
    """The scan's findings, best first."""
    return [
        {
            "text": recipes.describe(found, state.language, state.semantics.calendar.year_starts),
            "kind": found.kind,
            "p": found.p,
            "columns": [
                path.column for measure in (found.measure, found.other) if measure for path in measure.columns
            ],
            "where": {condition.column.column: condition.label for condition in found.where},
        }
        for found in (state.scan.insights if state.scan else [])
    ]


def questions(state: RunState) -> list[dict[str, Any]]:
    """What is open about how the tables were read, or what they mean. The likeliest choice is first."""
    found = [
        (f"{table.source}: {decision.text}", [(option, option) for option in decision.options])
        for table in state.tables
        for decision in table.decisions
        if decision.unsettled
    ]
    found += [
        (trap_in_words(trap), [(choice.label, choice.option) for choice in trap.choices])
        for trap in state.questions
    ]
    return [
        {"text": text, "option": choices[0][1], "choices": [{"text": t, "option": o} for t, o in choices]}
        for text, choices in found
    ]


def _caveats(verdict: RunVerdict) -> list[str]:
    """What a reader must know of the period, and the traps behind the figures of the opening text."""
    if (document := verdict.document) is None:
        return []
    blocks = document.blocks if _is_answer(verdict) else document.summary
    ledger, language = verdict.ledger, verdict.state.language
    return [
        *period_caveats(ledger, document.cited, language),
        *caveats_on(entries_in(blocks, ledger), ledger, document),
    ]


def as_text(verdict: RunVerdict, *, was_free: bool = False) -> str:
    folder = verdict.folder
    place = f"{folder.shown}/report.docx" if folder.document("docx").is_file() else folder.shown
    lines = [f"Run {verdict.state.status}: {place}"]
    lines += [
        f"Exported: {folder.shown}/{path.name}" for path in exported_files(folder, verdict.state.delivery)
    ]
    lines += [opening_text(verdict), *cautions(verdict)]
    comparisons = _comparisons(verdict)
    lines += [_changes_text(comparisons), *_remarks(verdict, comparisons, was_free)]
    return "\n".join(
        filter(None, [*lines, f"{verdict.badge}." if verdict.state.status == "finished" else ""])
    )


def export_as_text(exported: Exported, verdict: RunVerdict) -> str:
    lines = [f"Exported: {verdict.folder.shown}/{path.name}" for path in exported.files]
    lines += [*exported.notes, *(f"Needs review: {finding}" for finding in verdict.findings), *verdict.advice]
    lines += documents_left_out(verdict.folder, verdict.state, exported.files)
    return "\n".join([*lines, f"{verdict.badge}."])


def as_html(verdict: RunVerdict, *, was_free: bool = False) -> str:
    # The remarks list what is withheld.
    folder, document = verdict.folder, verdict.document and replace(verdict.document, withheld=[])
    text = summary_html(document, whole=_is_answer(verdict)) if document else escape(opening_text(verdict))
    text += "".join(f'<p class="nba-caveat">{escape(caveat)}</p>' for caveat in _caveats(verdict))
    warnings = "".join(f'<p class="nba-warning">{escape(caution)}</p>' for caution in cautions(verdict))
    comparisons = _comparisons(verdict)
    changes = _changes_html(comparisons, document) if document else ""
    remarks = "".join(f"<li>{escape(remark)}</li>" for remark in _remarks(verdict, comparisons, was_free))
    exports = exported_files(folder, verdict.state.delivery)
    files = (folder.document("docx"), folder.document("html"), *exports, folder.notebook)
    links = " · ".join(file_link(path) for path in files if path.is_file())
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{text}{warnings}{changes}'
        f'<ul style="opacity:.8;font-size:90%">{remarks}</ul>'
        f"<p>{links} in <code>{escape(folder.shown)}</code></p></div>"
    )


def cautions(verdict: RunVerdict) -> list[str]:
    """What a finished run leaves open, although it is no finding."""
    if verdict.state.status != "finished":
        return []
    found = {finding.message for finding in verdict.findings}
    doubts = [
        table.doubt(decision)
        for table in verdict.state.tables
        for decision in table.decisions
        if decision.unsettled
    ]
    changes = source_cautions(verdict.folder, verdict.state)
    edits = [
        f"{edit}, and differs here too. This run uses its own."
        if edit.conflicts
        else f"{edit}, and this run lacks that edit. Bring it in: %deepinsight_refresh {verdict.folder.shown}"
        for edit in inherited_edits(verdict.folder)
    ]
    return [
        *(f"Unsettled, in {doubt}" for doubt in doubts if doubt not in found),
        *changes,
        *edits,
        *_unwritten(verdict),
        *still_tracked(verdict.folder),
    ]


def _unwritten(verdict: RunVerdict) -> list[str]:
    """The files that were asked for, and that the run doesn't have."""
    folder, delivery = verdict.folder, verdict.state.delivery
    failed = [
        f"{folder.export(delivery, each).name} is missing. {each.problem}"
        for each in (delivery.exports if delivery else [])
        if delivery and each.problem
    ]
    return [*map(no_such_format, verdict.state.unknown_formats), *failed]


def notebook_folder() -> Path:
    """The folder of this kernel's notebook, where its links start whatever %cd has done."""
    notebook = Path(os.environ.get("JPY_SESSION_NAME", ""))
    return notebook.parent if notebook.is_absolute() else Path.cwd()


def file_link(path: Path) -> str:
    # The extension reads the title, since JupyterLab rewrites the address.
    place = relative_path(path, notebook_folder())
    download = " download" if path.suffix in (".docx", ".pptx", ".xlsx") else ""
    return f'<a class="nba-file" href="{quote(place)}" title="{escape(place)}"{download}>{path.name}</a>'


def _is_answer(verdict: RunVerdict) -> bool:
    """With no document to open, the text is shown whole."""
    return bool(verdict.document and verdict.state.delivery and not verdict.state.delivery.documents)


def _remarks(verdict: RunVerdict, comparisons: list[Comparison], was_free: bool) -> list[str]:
    """What a reader must know beside the text and what changed."""
    state = verdict.state
    if state.status != "finished":
        return []
    readings = [f"Reading {t.source}: {d.text}" for t in state.tables for d in t.decisions if not d.unsettled]
    told = [line for each in comparisons for line in each.to_look_at]
    withheld = [text for text in verdict.withheld if not any(text in line for line in told)]
    newest = [] if _is_answer(verdict) else later_versions(verdict.folder)[:1]
    spent = f"{'No model was called this time. At first: ' if was_free else ''}{Usage.of(state.calls)}"
    return [
        _tally(verdict),
        *(f"This report has a later version: {later.shown}" for later, _ in newest),
        *(f"Needs review: {finding}" for finding in verdict.findings),
        *(f"Reworded in {each}" for each in verdict.rewordings if each.is_settled),
        *verdict.advice,
        *([phrases_for("en")["one_engine"]] if backend_kind(state.tables).shares_engine else []),
        *(f"Withheld: {sentence}" for sentence in withheld),
        *(readings if _is_answer(verdict) else []),
        *_warnings(verdict),
        *_left_out_of_git(verdict),
        spent if state.calls else "No model was called.",
    ]


def _left_out_of_git(verdict: RunVerdict) -> list[str]:
    folder, state = verdict.folder, verdict.state
    documents = [folder.document("docx"), folder.document("html"), *exported_files(folder, state.delivery)]
    return documents_left_out(folder, state, documents)


def _tally(verdict: RunVerdict) -> str:
    """A follow-up counts its own calculations apart from those that it took over."""
    state, counts = verdict.state, verdict.counts
    inherited = [] if state.refreshed_from else state.inherited_steps
    own = Counter(e.verdict.status for e in verdict.ledger.entries.values() if e.step.number not in inherited)
    earlier = counts - own
    parts = [f"{own['verified']} of {own.total()} {'new ' if earlier else ''}calculations verified"]
    if earlier and not (_is_answer(verdict) and earlier["verified"] == earlier.total()):
        parts.append(f"and {earlier['verified']} of {earlier.total()} earlier ones")
    parts += [f"{counts[status]} {status}" for status in ("unchecked", "mismatch", "stale") if counts[status]]
    return ", ".join(parts) + "."


def _warnings(verdict: RunVerdict) -> list[str]:
    outputs = [verdict.folder.output(step.number) for step in verdict.state.plan.done]
    return list(dict.fromkeys(warning for output in outputs for warning in output.warnings))
