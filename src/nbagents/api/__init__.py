"""The one API behind the magics, the command line and `nbagents.analyze`, and the only wiring."""

from nbagents.api.entry_points import (
    analyze,
    audit,
    carry_out,
    open_run,
    refresh,
    refresh_or_reopen,
    resume,
    suggest_questions,
)
from nbagents.api.export_command import export_folder, export_what_is_missing
from nbagents.api.run import Run, latest_run, list_runs
from nbagents.api.scanning import scan
from nbagents.api.script_editing import Rerun, rerun_script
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
    "export_folder",
    "export_what_is_missing",
    "latest_run",
    "list_runs",
    "open_run",
    "refresh",
    "refresh_or_reopen",
    "rerun_script",
    "resume",
    "scan",
    "script_digest",
    "suggest_questions",
]
