"""Working on a finished run: refreshing it, rerunning one script, and auditing its report."""

import shutil
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from nbagents.api.execute import workshop
from nbagents.api.new_data import copy_with_new_data
from nbagents.api.opening import check_template, require_model
from nbagents.api.run import Run
from nbagents.errors import InputError
from nbagents.events import RunUI
from nbagents.records.results import Audit
from nbagents.report import audit_report
from nbagents.report.script_cells import ScriptCell, script_cell
from nbagents.settings import Settings
from nbagents.sources.spark.spark_backend import profile_again
from nbagents.team import refreshing
from nbagents.team.stages import gather
from nbagents.verification.changes import list_changes
from nbagents.verification.ledger import evidence_digest
from nbagents.workspace.scripts import read_script, save_script, script_digest


@dataclass(frozen=True)
class Rerun:
    cell: ScriptCell
    ok: bool
    error: str
    message: str
    report_outdated: bool


def refresh(
    run: "str | PathLike[str] | Run",
    data: Any = None,
    *,
    ui: RunUI | None = None,
    rewrite: bool = False,
    **options: Any,
) -> Run:
    """Reruns the scripts and checks and rebuilds the report, in place or as a new run on new `data`.

    No model is called unless `rewrite` asks for new checks and for what no longer holds to be reworded.
    """
    settings, earlier = Settings.load(**options), _finished(Run(run))
    if rewrite:
        require_model(settings)
    check_template(settings)
    if data is None and (settings.read or set(settings.exclude) - set(earlier.state.excluded)):
        raise InputError("--read and --exclude apply as the data is read, so name it again with --data.")
    before = earlier.ledger()
    fresh = earlier if data is None else copy_with_new_data(earlier, data, settings)
    with workshop(fresh, settings, ui or RunUI(), with_model=rewrite) as context:
        if settings.template and settings.template.expanduser().resolve() != context.folder.template:
            shutil.copyfile(settings.template.expanduser(), context.folder.template)
        with context.tracker.changing() as state:
            state.language = settings.language or state.language
            if state.on_spark and data is None:
                state.tables = profile_again(state.tables, settings)
        refreshing.refresh(context, earlier.last_audit(), rewrite=rewrite)
        with context.tracker.changing() as state:
            state.changes = list_changes(before, fresh.ledger())
    return fresh


def audit(run: "str | PathLike[str] | Run") -> Audit:
    """Reads report.docx as it now is on disk, and compares it with the evidence."""
    audited = _finished(Run(run))
    if audited.state.mode == "question":
        return Audit(findings=audited.findings, withheld=audited.last_audit().withheld)
    return audit_report(audited.files, audited.state, audited.ledger())


def rerun_script(
    path: str | Path, body: str, settings: Settings, ui: RunUI, *, based_on: str | None
) -> Rerun:
    """Saves an edited script, runs it and reruns its checks. `based_on` is its digest before the edit."""
    script = Path(path).expanduser().resolve()
    run = Run(script.parent.parent)
    with workshop(run, settings, ui, with_model=False) as context:
        folder = context.folder
        step = next((step for step in context.state.plan.steps if folder.script(step) == script), None)
        if step is None or not script.is_file():
            raise InputError(f"{path} is not a script of {folder.shown}.")
        on_disk = script_digest(read_script(folder, step))
        if on_disk != script_digest(body):
            if on_disk != based_on:
                raise InputError(
                    f"{path} was changed elsewhere since this cell was made, so nothing was saved or run. "
                    "Paste the file's present text into the cell, run it, and then edit; "
                    "or add --overwrite to the cell's first line (a copy is kept)."
                )
            folder.keep_copy(script)
            save_script(folder, step, body)
        error = refreshing.redo(context, step)
        ledger = gather(context)
    verdicts = {name: e.verdict.status for name, e in ledger.entries.items() if e.step.number == step.number}
    others = [f"{name} is {status}" for name, status in verdicts.items() if status != "verified"]
    message = "; ".join([f"{len(verdicts) - len(others)} of {len(verdicts)} calculations verified", *others])
    outdated = run.state.report_digest != evidence_digest(folder, ledger)
    advice = (
        f"The report is now out of date: `%deepinsight_refresh {folder.shown}` rebuilds it."
        if outdated
        else "The report is up to date."
    )
    message = f"{'The script failed' if error else message}. {advice}"
    return Rerun(script_cell(folder, step), not error, error, message, outdated)


def _finished(run: Run) -> Run:
    if run.status != "finished":
        raise InputError(
            f"{run.files.shown} is not finished. Go on with `deepinsight resume {run.files.shown}`."
        )
    return run
