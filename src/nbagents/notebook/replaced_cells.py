"""Generated cells whose run has been replaced. Run All queues them before it knows that."""

from pathlib import Path
from typing import Any

from nbagents import api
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
