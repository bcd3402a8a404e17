"""A run folder, as an object."""

import warnings
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from nbagents.api import summaries
from nbagents.api.accepting import accept_rewordings
from nbagents.api.export_command import export_folder
from nbagents.api.reading_rewordings import audit_with_auditor
from nbagents.api.refreshing import refresh_folder, require_finished
from nbagents.api.saving_semantics import save_semantics
from nbagents.errors import InputError
from nbagents.events import RunUI
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState, RunStatus
from nbagents.records.usage import Usage
from nbagents.report.exporting import exported_files
from nbagents.report.script_cells import ChartImage, ScriptCell, script_cell
from nbagents.report.verdict import RunVerdict, derive_verdict
from nbagents.settings import Settings
from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.verification.ledger import load_ledger
from nbagents.verification.result_cells import to_value
from nbagents.verification.stored_runs import open_run_folder
from nbagents.workspace.folder import RunFolder


class Run:
    """A run's results, documents and verdict. Every property reads the folder as it now is.

    Args:
        path: The run's folder, such as "insights/2025-05-01-where-can-we-grow".
    """

    def __init__(self, path: "RunLike") -> None:
        self.folder: Path = path.folder if isinstance(path, Run) else open_run_folder(Path(path)).path
        self._calls_before = len(self.state.calls)

    def become(self, path: Path, calls: int) -> None:
        """Stands for the run at `path` from now on, on which this command has spent so many `calls`."""
        self.folder = path
        self._calls_before = len(self.state.calls) - calls

    @property
    def files(self) -> RunFolder:
        return open_run_folder(self.folder)

    @property
    def state(self) -> RunState:
        return self.files.load()

    @property
    def status(self) -> RunStatus:
        return self.state.status

    @property
    def report(self) -> Path | None:
        """The Word file. An answer to a question has none."""
        return path if (path := self.files.document("docx")).is_file() else None

    @property
    def report_page(self) -> Path | None:
        """The same report as a web page."""
        return path if (path := self.files.document("html")).is_file() else None

    @property
    def exports(self) -> list[Path]:
        """The slides, PDF, workbook and clean copies that the run has now."""
        return exported_files(self.files, self.state.delivery)

    @property
    def usage(self) -> Usage:
        """The model calls, tokens and cost so far."""
        return Usage.of(self.state.calls)

    @property
    def changes(self) -> list[str]:
        """What the latest refresh or revision changed, a line each, in the report's language."""
        return self.state.changes

    @property
    def values(self) -> dict[str, Any]:
        """Recorded numbers, labels, dates and small tables. A disputed one is left out."""
        return {e.name: self._value(e) for e in self._usable() if e.calculation.kind != "derived"}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Recorded and derived tables."""
        return {entry.name: self._value(entry) for entry in self._usable() if entry.calculation.is_frame}

    @property
    def charts(self) -> dict[str, ChartImage]:
        charts = self.ledger().charts
        return {name: ChartImage(self.folder / c.path, c.title, c.description) for name, c in charts.items()}

    @property
    def semantics(self) -> str:
        """The text of its semantics.yaml: what it takes its tables to mean."""
        if not self.files.semantics.is_file():
            raise InputError(f"{self.files.shown} has no semantics.yaml. A refresh writes one.")
        return self.files.text(self.files.semantics.name)

    @property
    def insights(self) -> list[dict[str, Any]]:
        """The scan's findings, best first, as `nbagents.scan` gives them. A question has no scan."""
        return summaries.insights(self.state)

    @property
    def questions(self) -> list[dict[str, Any]]:
        """What is yet to be settled: each `text`, with an `option` that settles it and all its `choices`."""
        return summaries.questions(self.state)

    @property
    def findings(self) -> list[Finding]:
        """Why the run needs review."""
        return self.verdict().findings

    def __getitem__(self, name: str) -> Any:
        ledger = self.ledger()
        if (entry := ledger.entries.get(name)) and not entry.verdict.is_usable:
            raise KeyError(f"{name} is withheld. {entry.verdict.reason}")
        if entry is None and name not in ledger.charts:
            raise KeyError(
                f"This run has no {name!r}. It has: {', '.join([*ledger.entries, *ledger.charts])}."
            )
        return self._value(entry) if entry else self.charts[name]

    def verdict(self) -> RunVerdict:
        """Whether the run passes as it now is, and why not."""
        return derive_verdict(self.files)

    def ledger(self) -> Ledger:
        """Each result with its definition, script and verdict."""
        return load_ledger(self.files, self.state)

    def cells(self) -> list[ScriptCell]:
        """The scripts that this run added, with their output."""
        folder, state, ledger = self.files, self.state, self.ledger()
        own = (step for step in state.plan.done if step.number not in state.inherited_steps)
        return [script_cell(folder, step, ledger) for step in own]

    def summary(self, verdict: RunVerdict | None = None) -> dict[str, Any]:
        """The object that `--json` prints, for the present verdict or for one that `audit` gave."""
        return summaries.as_json(verdict or self.verdict(), self._calls_before)

    def text(self) -> str:
        """The answer, or the report's opening section."""
        return summaries.opening_text(self.verdict())

    def refresh(
        self,
        data: Any = None,
        *,
        rewrite: bool = False,
        accept_wording: bool = False,
        ui: RunUI | None = None,
        **options: Any,
    ) -> "Run":
        """Reruns the scripts and checks, and rebuilds the report. If it fails or is stopped, nothing changes.

        Args:
            data: New data, in any form that `analyze` takes, for a new run, as the option `period` gives too.
                With neither, this run changes.
            rewrite: Has the model check what lacks a check, and reword what no longer holds.
            accept_wording: Lets the sentences that were written for earlier data stand for this data.
            ui: Shows progress.
            options: Any setting, such as `template` or `out`.
        """
        calls_before = len(self.state.calls)
        fresh = Run(
            refresh_folder(
                self.files,
                data,
                Settings.load(**options),
                ui or RunUI(),
                rewrite=rewrite,
                accept_wording=accept_wording,
            )
        )
        fresh._calls_before = calls_before if fresh.folder == self.folder else 0
        return fresh

    def export(self, to: str, clean: bool = False, **options: Any) -> Path:
        """Saves the report in another format beside it, with no model, and gives that file's path.

        Args:
            to: One of docx, html, pptx, pdf and xlsx.
            clean: Makes a reader's copy, and puts the evidence in a file beside it.
            options: Settings, of which `template` matters here.
        """
        settings = Settings.load(**options, to=to, clean=clean)
        exported = export_folder(self.files, settings.exports, settings)
        for note in exported.notes:
            warnings.warn(note, stacklevel=2)
        return exported.files[0]

    def save_semantics(self, to: str | PathLike[str] | None = None) -> Path:
        """Saves the run's semantics beside its data, or at the path `to`, for later runs to start from."""
        return save_semantics(self.files, Path(to).expanduser() if to else None)

    def audit(
        self,
        *,
        accept_wording: bool = False,
        ask_auditor: bool = False,
        ui: RunUI | None = None,
        **options: Any,
    ) -> RunVerdict:
        """The verdict, after reading the saved documents back and comparing them with the evidence.

        Args:
            accept_wording: Records that you stand by the words that were changed in them.
            ask_auditor: Has the Auditor's model read those words, and accepts the ones that hold.
            ui: Shows progress.
            options: Settings for `ask_auditor`, such as `model`.
        """
        require_finished(self.files)
        if accept_wording and ask_auditor:
            raise InputError("Give --ask-auditor first, read what it finds, and only then --accept-wording.")
        if ask_auditor:
            return audit_with_auditor(self.files, Settings.load(**options), ui or RunUI())
        if options:
            raise InputError(f"An audit takes {', '.join(options)} only with --ask-auditor.")
        if accept_wording:
            accept_rewordings(self.files)
        return derive_verdict(self.files, "always")

    def __repr__(self) -> str:
        return summaries.as_text(self.verdict(), was_free=self._was_free())

    def _repr_html_(self) -> str:
        return summaries.as_html(self.verdict(), was_free=self._was_free())

    def _was_free(self) -> bool:
        return len(self.state.calls) == self._calls_before

    def _usable(self) -> list[LedgerEntry]:
        return [entry for entry in self.ledger().entries.values() if entry.verdict.is_usable]

    def _value(self, entry: LedgerEntry) -> Any:
        if entry.calculation.kind == "derived":
            return load_frame(self.files.derived(entry.step.number, entry.calculation.name))
        return to_value(entry.calculation)


RunLike = str | PathLike[str] | Run


def list_runs(out: Path) -> list[Run]:
    """The runs in a folder, newest first. A damaged one doesn't hide the others."""
    runs = []
    for state_file in out.expanduser().glob("*/run.json"):
        with suppress(InputError):
            run = Run(state_file.parent)
            runs.append((run.state.created, run))
    return [run for _, run in sorted(runs, key=lambda each: each[0], reverse=True)]


def latest_run(out: Path) -> Run | None:
    """The newest finished run in a folder."""
    return next((run for run in list_runs(out) if run.status == "finished"), None)
