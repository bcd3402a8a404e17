"""What a user should know about how a run's snapshots stand to their sources."""

from nbagents.records.run_state import RunState
from nbagents.sources.project import Project
from nbagents.sources.rereading import changed_sources
from nbagents.workspace.folder import RunFolder


def source_cautions(folder: RunFolder, state: RunState) -> list[str]:
    """The sources that have changed since they were read, and the tables that a refresh couldn't read."""
    changed = [
        f"{source} has changed since it was read, and these results are for the earlier data. "
        "A refresh with --period or --data reads it again."
        for source in changed_sources(Project.of(folder, state), state.tables)
    ]
    notes = [(table, decision) for table in state.tables for decision in table.decisions]
    return changed + [
        f"{table.name} ({table.source}): {decision.text}"
        for table, decision in notes
        if any(said["phrase"] in ("not_read_again", "replaces_nothing") for said in decision.phrases)
    ]
