"""Running one of a run's scripts by hand: as a transaction, or not at all if nothing has changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from nbagents.api.execute import all_or_nothing, run_context
from nbagents.errors import InputError
from nbagents.events import RunUI
from nbagents.records.evidence import LedgerEntry
from nbagents.records.plan import Step
from nbagents.records.results import USABLE
from nbagents.report.script_cells import ScriptCell, script_cell
from nbagents.report.verdict import is_outdated
from nbagents.settings import Settings
from nbagents.team.rerunning import rerun_step
from nbagents.verification.compare import Difference
from nbagents.verification.ledger import load_ledger
from nbagents.verification.sharing.changes import changing
from nbagents.verification.stored_runs import open_run_folder
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script, script_digest

_IN_WORDS = {"mismatch": "in dispute"}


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
        changing(folder) as draft,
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
    return _outcome(RunFolder(folder.path), step, error, differences)


def stored_rerun(path: str | Path, body: str) -> Rerun | None:
    """What running `body` would give, if it is the saved script and its results hold. No file is changed."""
    script = Path(path).expanduser().resolve()
    folder = open_run_folder(script.parent.parent)
    step = _step_of(folder, folder.load().plan.done, script)
    if step is None or script_digest(read_script(folder, step)) != script_digest(body):
        return None
    stored = _outcome(folder, step, "", {}, note="Unchanged, so not run again.")
    are_usable = {result.status in USABLE for result in stored.cell.results} == {True}
    has_its_charts = len(stored.cell.charts) == len(folder.output(step.number).charts)
    return stored if are_usable and has_its_charts else None


def _step_of(folder: RunFolder, steps: list[Step], script: Path) -> Step | None:
    return next((step for step in steps if folder.script(step) == script and script.is_file()), None)


def _outcome(
    folder: RunFolder, step: Step, error: str, differences: dict[str, list[Difference]], note: str = ""
) -> Rerun:
    ledger = load_ledger(folder, state := folder.load())
    entries = [entry for entry in ledger.entries.values() if entry.step.number == step.number]
    others = [
        f"{e.name} is {_IN_WORDS.get(e.verdict.status, e.verdict.status)}"
        for e in entries
        if e.verdict.status != "verified"
    ]
    counts = "; ".join([f"{len(entries) - len(others)} of {len(entries)} calculations verified", *others])
    refresh = f"%deepinsight_refresh {folder.shown}"
    outdated = state.status != "finished" or not state.delivery or is_outdated(folder, state.delivery, ledger)
    report = f"now out of date: `{refresh}` rebuilds it" if outdated else "up to date"
    delivered = "answer" if state.delivery and not state.delivery.documents else "report"
    summary = f"{note} {'The script failed' if error else counts}. The {delivered} is {report}.".strip()
    message = "\n".join([summary, *_ways_forward(entries, refresh)])
    cell = script_cell(folder, step, ledger, differences)
    return Rerun(cell, not error, error, message, outdated, needs_attention=outdated or bool(others))


def _ways_forward(entries: list[LedgerEntry], refresh: str) -> Iterator[str]:
    rewrite = f"`{refresh} --rewrite`"
    yield from dict.fromkeys(
        f"{entry.name}: {entry.verdict.reason}" for entry in entries if entry.verdict.objections
    )
    if any(entry.verdict.status == "mismatch" and not entry.verdict.objections for entry in entries):
        yield (
            "A check follows the definition, and a disputed value stays out of the report. If the edit is a "
            "slip, undo it and run the cell again. If you meant it, reword the definition to match, run the "
            f"cell, and have a model write a new check with {rewrite}."
        )
    elif any(entry.verdict.lacks_check for entry in entries):
        yield f"{rewrite} has a model write the checks that are missing."
