"""What a refresh or a revision changed, for a reader."""

from nbagents.records.editions import Edition
from nbagents.workspace.folder import RunFolder


def take_edition(folder: RunFolder) -> Edition:
    """What a finished run says now. Its next version keeps this as `earlier_edition`."""
    return Edition()


def what_changed(folder: RunFolder) -> list[str]:
    """A line for each change since the `earlier_edition` of a run that has delivered."""
    return []
