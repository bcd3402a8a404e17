"""Saving and running one edited script, as a transaction."""

from dataclasses import dataclass
from pathlib import Path

from nbagents.api.execute import all_or_nothing, run_context
from nbagents.errors import InputError
from nbagents.events import RunUI
from nbagents.report.script_cells import ScriptCell, script_cell
from nbagents.report.verdict import derive_verdict
from nbagents.settings import Settings
from nbagents.team.rerunning import rerun_step
from nbagents.verification.stored_runs import open_run_folder
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script, script_digest
from nbagents.workspace.transaction import revising


@dataclass(frozen=True)
class Rerun:
    """How running an edited script went."""

    cell: ScriptCell
    ok: bool
    error: str
    message: str
    report_outdated: bool


def rerun_script(
    path: str | Path, body: str, settings: Settings, ui: RunUI, *, based_on: str | None
) -> Rerun:
    """Saves an edited script, runs it and reruns its checks. `based_on` is its digest before the edit."""
    script = Path(path).expanduser().resolve()
    folder = open_run_folder(script.parent.parent)
    with (
        all_or_nothing(),
        revising(folder) as draft,
        run_context(draft, settings, ui, with_model=False) as context,
    ):
        step = next((step for step in context.state.plan.steps if folder.script(step) == script), None)
        if step is None or not script.is_file():
            raise InputError(f"{path} is not a script of {folder.shown}.")
        on_disk = script_digest(read_script(draft, step))
        if on_disk != script_digest(body):
            if on_disk != based_on:
                raise InputError(
                    f"{path} was changed elsewhere since this cell was made, so nothing was saved or run. "
                    "Paste the file's present text into the cell, run it, and then edit; "
                    "or add --overwrite to the cell's first line (a copy is kept)."
                )
            draft.keep_copy(script)
            save_script(draft, step, body)
        error = rerun_step(context, step)
        context.gather()
    verdict = derive_verdict(RunFolder(folder.path))
    statuses = {
        n: e.verdict.status for n, e in verdict.ledger.entries.items() if e.step.number == step.number
    }
    others = [f"{name} is {status}" for name, status in statuses.items() if status != "verified"]
    message = "; ".join([f"{len(statuses) - len(others)} of {len(statuses)} calculations verified", *others])
    outdated = verdict.state.status != "finished" or any(f.kind == "outdated" for f in verdict.findings)
    advice = (
        f"The report is now out of date: `%deepinsight_refresh {folder.shown}` rebuilds it."
        if outdated
        else "The report is up to date."
    )
    message = f"{'The script failed' if error else message}. {advice}"
    return Rerun(script_cell(verdict.folder, step), not error, error, message, outdated)
