"""Revising a report in place."""

from nbagents.team.run_context import RunContext


def revision_note(context: RunContext) -> str:
    """Tells the Reporter which results were replaced or dropped since the earlier report."""
    return ""
