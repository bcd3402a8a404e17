"""Running one of a run's scripts by hand: as a transaction, or not at all if nothing has changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbagents.api.execute import all_or_nothing, run_context
from nbagents.api.run import USABLE
from nbagents.errors import InputError
from nbagents.events import RunUI
from nbagents.records.evidence import LedgerEntry
from nbagents.records.plan import Step
from nbagents.report.script_cells import ScriptCell, script_cell
from nbagents.report.verdict import RunVerdict, derive_verdict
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
    needs_attention: bool
    """Whether the report is out of date, or one of the script's results isn't verified."""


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
        if (step := _step_of(folder, context.state.plan.steps, script)) is None:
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
        differences = {} if error else context.checker.both_sides(step)
        context.gather()
    verdict = derive_verdict(RunFolder(folder.path))
    return _outcome(verdict, step, script_cell(verdict.folder, step, verdict.ledger, differences), error)


def stored_rerun(path: str | Path, body: str) -> Rerun | None:
    """What running `body` would give, if it is the saved script and its results hold. No file is changed."""
    script = Path(path).expanduser().resolve()
    folder = open_run_folder(script.parent.parent)
    step = _step_of(folder, folder.load().plan.done, script)
    if step is None or script_digest(read_script(folder, step)) != script_digest(body):
        return None
    verdict = derive_verdict(folder)
    cell = script_cell(folder, step, verdict.ledger)
    statuses = {result.status for result in cell.results}
    has_its_charts = len(cell.charts) == len(folder.output(step.number).charts)
    if not (statuses and statuses <= set(USABLE) and has_its_charts):
        return None
    return _outcome(verdict, step, cell, "", note="Nothing has changed, so these are the stored results.")


def _step_of(folder: RunFolder, steps: list[Step], script: Path) -> Step | None:
    return next((step for step in steps if folder.script(step) == script and script.is_file()), None)


def _outcome(verdict: RunVerdict, step: Step, cell: ScriptCell, error: str, note: str = "") -> Rerun:
    entries = [entry for entry in verdict.ledger.entries.values() if entry.step.number == step.number]
    others = [f"{e.name} is {e.verdict.status}" for e in entries if e.verdict.status != "verified"]
    counts = "; ".join([f"{len(entries) - len(others)} of {len(entries)} calculations verified", *others])
    refresh = f"%deepinsight_refresh {verdict.folder.shown}"
    outdated = verdict.state.status != "finished" or any(f.kind == "outdated" for f in verdict.findings)
    sentences = [
        "The script failed." if error else f"{counts}.",
        f"The report is now out of date: `{refresh}` rebuilds it."
        if outdated
        else "The report is up to date.",
        note,
    ]
    message = "\n".join([" ".join(filter(None, sentences)), *_ways_forward(entries, refresh)])
    return Rerun(cell, not error, error, message, outdated, needs_attention=outdated or bool(others))


def _ways_forward(entries: list[LedgerEntry], refresh: str) -> Iterator[str]:
    rewrite = f"`{refresh} --rewrite`"
    if any(entry.verdict.status == "mismatch" for entry in entries):
        yield (
            "A check follows the definition, and a disputed value stays out of the report. If the edit is a "
            "slip, undo it and run the cell again. If you meant it, reword the definition to match, run the "
            f"cell, and have a model write a new check with {rewrite}."
        )
    elif any(entry.verdict.lacks_check for entry in entries):
        yield f"{rewrite} has a model write the checks that are missing."
