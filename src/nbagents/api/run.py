"""A run folder, as an object."""

from contextlib import suppress
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd

from nbagents.errors import InputError
from nbagents.records.ledger import Ledger, LedgerEntry
from nbagents.records.results import Audit, Finding
from nbagents.records.run_state import RunState, RunStatus
from nbagents.records.usage import Usage
from nbagents.report import Document, compose, summary_html
from nbagents.report.script_cells import ChartImage, ScriptCell, script_cell
from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.verification.ledger import load_ledger
from nbagents.verification.result_cells import to_value
from nbagents.workspace.folder import RunFolder

USABLE = ("verified", "unchecked")


class Run:
    """Every property reads the folder as it now is."""

    def __init__(self, path: "str | PathLike[str] | Run") -> None:
        self.files = RunFolder.open(path.folder if isinstance(path, Run) else Path(path))
        self._calls_before = len(self.state.calls)

    @property
    def folder(self) -> Path:
        return self.files.path

    @property
    def state(self) -> RunState:
        return self.files.load()

    @property
    def status(self) -> RunStatus:
        return self.state.status

    @property
    def report(self) -> Path | None:
        return self.files.report if self.files.report.is_file() else None

    @property
    def report_page(self) -> Path | None:
        return self.files.report_page if self.files.report_page.is_file() else None

    @property
    def usage(self) -> Usage:
        return Usage.of(self.state.calls)

    @property
    def changes(self) -> list[str]:
        return self.state.changes

    @property
    def values(self) -> dict[str, Any]:
        """Recorded numbers, labels, dates and small tables. A disputed one is left out."""
        entries = [entry for entry in self._usable() if entry.calculation.kind != "derived"]
        return {entry.name: self._value(entry) for entry in entries}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Recorded and derived tables."""
        return {entry.name: self._value(entry) for entry in self._usable() if entry.calculation.fields}

    @property
    def charts(self) -> dict[str, ChartImage]:
        charts = self.ledger().charts
        return {name: ChartImage(self.folder / c.path, c.title, c.description) for name, c in charts.items()}

    def __getitem__(self, name: str) -> Any:
        ledger = self.ledger()
        if (entry := ledger.entries.get(name)) and entry.verdict.status not in USABLE:
            raise KeyError(f"{name} is withheld. {entry.verdict.reason}")
        if entry is None and name not in ledger.charts:
            raise KeyError(
                f"This run has no {name!r}. It has: {', '.join([*ledger.entries, *ledger.charts])}."
            )
        return self._value(entry) if entry else self.charts[name]

    @property
    def findings(self) -> list[Finding]:
        """Why the run needs review: the last audit's findings, and whatever has gone stale since."""
        found = self.last_audit().findings
        return found + [finding for finding in self.ledger().findings if finding not in found]

    @property
    def warnings(self) -> list[str]:
        outputs = [self.files.output(step.number) for step in self.state.plan.done]
        return list(dict.fromkeys(warning for output in outputs for warning in output.warnings))

    def ledger(self) -> Ledger:
        return load_ledger(self.files, self.state)

    def last_audit(self) -> Audit:
        path = self.files.audit_file
        return Audit.model_validate_json(path.read_bytes()) if path.is_file() else Audit()

    def cells(self) -> list[ScriptCell]:
        state = self.state
        return [script_cell(self.files, s) for s in state.plan.done if s.number not in state.inherited_steps]

    def summary(self, audit: Audit | None = None) -> dict[str, Any]:
        state, counts = self.state, self.ledger().counts()
        finished = state.status == "finished"
        findings = audit.findings if audit else self.findings if finished else []
        return {
            "run": str(self.folder),
            "status": state.status,
            "message": state.message,
            "report": str(self.report) if self.report else None,
            "answer": self.text() if finished and state.mode == "question" else None,
            **{status: counts[status] for status in ("verified", "mismatch", "unchecked", "stale")},
            "audit": "pass" if finished and not findings else "needs_review",
            "findings": [finding.model_dump() for finding in findings],
            "withheld": (audit or self.last_audit()).withheld,
            "warnings": self.warnings,
            "changes": state.changes,
            "model_calls": len(state.calls) - self._calls_before,
            "usage": self.usage.model_dump(),
        }

    def text(self) -> str:
        """The answer, or the report's opening section."""
        if (document := self._document()) is None:
            return self.state.message
        return document.answer_text() if self.state.mode == "question" else document.summary_text()

    def remarks(self) -> list[str]:
        """What a reader must know beside the text."""
        state = self.state
        if state.status != "finished":
            return []
        counts = self.ledger().counts()
        others = [
            f"{counts[status]} {status}" for status in ("unchecked", "mismatch", "stale") if counts[status]
        ]
        lines = [
            ", ".join([f"{counts['verified']} of {counts.total()} calculations verified", *others]) + "."
        ]
        lines += [
            f"Needs review: {finding.message}" + (f" (“{finding.quote}”)" if finding.quote else "")
            for finding in self.findings
        ]
        lines += ["Scripts and checks both ran on one engine, Spark."] if state.on_spark else []
        lines += [f"Withheld: {sentence}" for sentence in self.last_audit().withheld]
        if state.mode == "question":
            lines += [
                f"Reading {t.source}: {decision.text}" for t in state.tables for decision in t.decisions
            ]
        return [*lines, *self.warnings, str(self.usage) if state.calls else "No model was called."]

    def refresh(self, data: Any = None, **options: Any) -> "Run":
        from nbagents.api.refreshing import refresh

        return refresh(self, data, **options)

    def audit(self) -> Audit:
        from nbagents.api.refreshing import audit

        return audit(self)

    def __repr__(self) -> str:
        place = f"{self.files.shown}/{self.report.name}" if self.report else self.files.shown
        return "\n".join(filter(None, [f"Run {self.status}: {place}", self.text(), *self.remarks()]))

    def _repr_html_(self) -> str:
        document = self._document()
        text = (
            summary_html(document, whole=self.state.mode == "question") if document else escape(self.text())
        )
        remarks = "".join(f"<li>{escape(remark)}</li>" for remark in self.remarks())
        place = quote(self.files.shown)
        links = " · ".join(
            f'<a href="{place}/{name}"{" download" * name.endswith(".docx")}>{name}</a>'
            for name in (self.files.report.name, self.files.report_page.name, "analysis.ipynb")
            if (self.folder / name).is_file()
        )
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{text}'
            f'<ul style="opacity:.8;font-size:90%">{remarks}</ul>'
            f"<p>{links} in <code>{escape(self.files.shown)}</code></p></div>"
        )

    def _document(self) -> Document | None:
        state = self.state
        source = self.files.answer_source if state.mode == "question" else self.files.report_source
        if state.status != "finished" or not source.is_file():
            return None
        return compose(source.read_text(encoding="utf-8-sig"), self.ledger(), state, folder=self.files)

    def _usable(self) -> list[LedgerEntry]:
        return [entry for entry in self.ledger().entries.values() if entry.verdict.status in USABLE]

    def _value(self, entry: LedgerEntry) -> Any:
        if entry.calculation.kind == "derived":
            return load_frame(self.files.derived(entry.step.number, entry.calculation.name))
        return to_value(entry.calculation)


def list_runs(out: Path) -> list[Run]:
    """Newest first. A damaged folder doesn't hide the others."""
    runs = []
    for state_file in out.expanduser().glob("*/run.json"):
        with suppress(InputError):
            runs.append(Run(state_file.parent))
    return sorted(runs, key=lambda run: run.state.created, reverse=True)


def latest_run(out: Path) -> Run | None:
    return next((run for run in list_runs(out) if run.status == "finished"), None)
