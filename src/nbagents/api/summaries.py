"""A run's verdict as JSON, as text and as HTML."""

from html import escape
from typing import Any
from urllib.parse import quote

from nbagents.language.phrases import phrases_for
from nbagents.records.usage import Usage
from nbagents.report.html.html_page import summary_html
from nbagents.report.verdict import RunVerdict
from nbagents.sources.backends import backend_kind


def as_json(verdict: RunVerdict, calls_before: int) -> dict[str, Any]:
    """The object that `--json` prints. `calls_before` were made before this command."""
    state, report = verdict.state, verdict.folder.document("docx")
    return {
        "run": str(verdict.folder.path),
        "status": state.status,
        "message": state.message,
        "report": str(report) if report.is_file() else None,
        "answer": opening_text(verdict) if _is_answer(verdict) else None,
        **{status: verdict.counts[status] for status in ("verified", "mismatch", "unchecked", "stale")},
        "audit": verdict.outcome,
        "verdict": verdict.badge,
        "findings": [finding.model_dump() for finding in verdict.findings],
        "withheld": verdict.withheld,
        "warnings": _warnings(verdict),
        "changes": state.changes,
        "model_calls": len(state.calls) - calls_before,
        "usage": Usage.of(state.calls).model_dump(),
    }


def opening_text(verdict: RunVerdict) -> str:
    """The answer, the report's first section, or else why there is neither."""
    if verdict.document is None:
        return verdict.state.message
    return verdict.document.answer_text() if _is_answer(verdict) else verdict.document.summary_text()


def as_text(verdict: RunVerdict) -> str:
    folder = verdict.folder
    place = f"{folder.shown}/report.docx" if folder.document("docx").is_file() else folder.shown
    lines = [f"Run {verdict.state.status}: {place}", opening_text(verdict), *_remarks(verdict)]
    return "\n".join(
        filter(None, [*lines, f"{verdict.badge}." if verdict.state.status == "finished" else ""])
    )


def as_html(verdict: RunVerdict) -> str:
    folder, document = verdict.folder, verdict.document
    text = summary_html(document, whole=_is_answer(verdict)) if document else escape(opening_text(verdict))
    remarks = "".join(f"<li>{escape(remark)}</li>" for remark in _remarks(verdict))
    links = " · ".join(
        f'<a href="{quote(folder.shown)}/{path.name}"{" download" if path.suffix == ".docx" else ""}>'
        f"{path.name}</a>"
        for path in (folder.document("docx"), folder.document("html"), folder.notebook)
        if path.is_file()
    )
    return (
        f'<div class="tex2jax_ignore mathjax_ignore">{text}'
        f'<ul style="opacity:.8;font-size:90%">{remarks}</ul>'
        f"<p>{links} in <code>{escape(folder.shown)}</code></p></div>"
    )


def _is_answer(verdict: RunVerdict) -> bool:
    """With no document to open, the text is shown whole."""
    return bool(verdict.document and verdict.state.delivery and not verdict.state.delivery.documents)


def _remarks(verdict: RunVerdict) -> list[str]:
    """What a reader must know beside the text."""
    state, counts = verdict.state, verdict.counts
    if state.status != "finished":
        return []
    others = [f"{counts[status]} {status}" for status in ("unchecked", "mismatch", "stale") if counts[status]]
    readings = [f"Reading {t.source}: {decision.text}" for t in state.tables for decision in t.decisions]
    return [
        ", ".join([f"{counts['verified']} of {counts.total()} calculations verified", *others]) + ".",
        *(f"Needs review: {finding}" for finding in verdict.findings),
        *([phrases_for("en")["one_engine"]] if backend_kind(state.tables).shares_engine else []),
        *(f"Withheld: {sentence}" for sentence in verdict.withheld),
        *(readings if _is_answer(verdict) else []),
        *_warnings(verdict),
        str(Usage.of(state.calls)) if state.calls else "No model was called.",
    ]


def _warnings(verdict: RunVerdict) -> list[str]:
    outputs = [verdict.folder.output(step.number) for step in verdict.state.plan.done]
    return list(dict.fromkeys(warning for output in outputs for warning in output.warnings))
