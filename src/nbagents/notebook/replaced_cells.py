"""Generated cells whose run has been replaced. Run All queues them before it knows that."""

from pathlib import Path
from typing import Any

from nbagents import api
from nbagents.api.versions import later_versions, what_became_of
from nbagents.notebook.cell_runs import CellRuns, RunLink


def why_passed_over(cells: CellRuns, stamp: dict[str, Any], script: str, body: str) -> str:
    """Empty if the cell should run. An error in its place would keep the cells below from running."""
    folder = Path(script).expanduser().parent.parent
    if "run" not in stamp:
        # nbclient sends no metadata.
        is_gone = Path(script).parent.name == "code" and not folder.exists()
        return f"Not run: there is no {folder} here." if is_gone and cells.has_runs else ""
    if not cells.has_replaced(stamp.get("asking", ""), stamp["run"]):
        return ""
    if api.script_digest(body) == stamp.get("digest"):
        return "Not run: this cell belongs to a run that has been replaced."
    if RunLink(stamp["run"], folder).open():
        return ""
    return "Not run: this cell's run is no longer there. To keep your edit, make it in the new run's cell."


def fates_of_steps(run: api.Run) -> dict[int, str]:
    """Where a later version of its report has redone or dropped a run's steps, by their numbers."""
    versions = later_versions(run.files)
    return {step.number: fate for step in run.state.plan.steps if (fate := what_became_of(step, versions))}


def why_superseded(run: api.Run, script: Path) -> str:
    """Empty if the script's step is still as the current report has it."""
    fates = fates_of_steps(run)
    step = next((step for step in run.state.plan.steps if step.stem == script.stem), None)
    if step is None or step.number not in fates:
        return ""
    return (
        f"Not run: this step was {fates[step.number]}, and this cell is of an earlier version. "
        "To change that version all the same, add --overwrite to the first line."
    )
