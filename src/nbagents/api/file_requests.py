"""A follow-up that asks only for files: it exports the run before it, and leaves no run of its own."""

import shutil

from nbagents.api.lineage import parent_of
from nbagents.api.versions import report_before
from nbagents.errors import InputError
from nbagents.records.run_state import RunState
from nbagents.verification.sharing.changes import amending
from nbagents.verification.stored_runs import open_run_folder
from nbagents.workspace.folder import RunFolder


def hand_back(follow_up: RunFolder, state: RunState) -> RunFolder:
    """Removes the follow-up's folder, and gives the run to export.

    The run that it followed takes over its model call, and notes the request so that it is paid for once.
    """
    assert state.only_files
    if (parent := parent_of(follow_up, state)) is None:
        raise InputError(f"The run to export, {state.follows}, is gone.")
    report = report_before(follow_up) if state.only_files.is_for_the_report else None
    if state.calls:
        with amending(parent) as parent:
            before = parent.load()
            before.calls += [call.model_copy(update={"is_after_delivery": True}) for call in state.calls]
            if not state.unknown_formats:
                before.file_requests[state.request] = state.only_files
            parent.save(before)
    shutil.rmtree(follow_up.path)  # Last, so that it can be resumed if the other run was in use.
    return open_run_folder((report or parent).path)
