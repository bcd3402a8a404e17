"""The one API behind the magics, the command line and `nbagents.analyze`."""

from nbagents.api.execute import analyze, carry_out, resume, suggest_questions
from nbagents.api.opening import open_run
from nbagents.api.refreshing import Rerun, audit, refresh, rerun_script
from nbagents.api.run import Run, latest_run, list_runs
from nbagents.report.script_cells import ChartImage, ScriptCell
from nbagents.workspace.scripts import script_digest

__all__ = [
    "ChartImage",
    "Rerun",
    "Run",
    "ScriptCell",
    "analyze",
    "audit",
    "carry_out",
    "latest_run",
    "list_runs",
    "open_run",
    "refresh",
    "rerun_script",
    "resume",
    "script_digest",
    "suggest_questions",
]
