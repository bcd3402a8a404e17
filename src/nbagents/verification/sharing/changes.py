"""Changing a run so that what git gets of it stays in step."""

from collections.abc import Iterator
from contextlib import contextmanager

from nbagents.verification.sharing.screening import share
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.transaction import revising


@contextmanager
def changing(folder: RunFolder) -> Iterator[RunFolder]:
    """A draft of a run, which is screened and takes its place if the block ends without an error."""
    with revising(folder) as draft:
        yield draft
        share(draft)


@contextmanager
def amending(folder: RunFolder) -> Iterator[RunFolder]:
    """The run itself, locked, for a change to nothing but its state."""
    with (folder := upgraded_on_disk(folder)).locked():
        yield folder
        share(folder)


def upgraded_on_disk(folder: RunFolder) -> RunFolder:
    """The same run, fit to be written to directly."""
    if folder.upgraded:
        with changing(folder):
            pass
    return RunFolder(folder.path)
