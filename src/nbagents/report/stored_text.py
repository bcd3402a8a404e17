"""A run's stored text, printed. The verdict is derived again and again, and printing is most of that work."""

import pickle

from nbagents.records.evidence import Ledger
from nbagents.records.run_state import RunState, SharedState
from nbagents.report.composing import compose
from nbagents.report.document import Document
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import file_digest

_SET_AFTER_THE_TEXT = ("status", "stage", "message", "delivery", "to_export", "changes", "left_out")
_latest: tuple[bytes, Document] | None = None


def print_stored_text(folder: RunFolder, text_file: str, ledger: Ledger, state: RunState) -> Document:
    """Gives the latest document again if all that went into it is the same, so never change one."""
    global _latest
    unset = {name: RunState.model_fields[name].default for name in _SET_AFTER_THE_TEXT}
    state = state.model_copy(update=unset | {"shared_state": SharedState(full_plan=state.plan)})
    text = folder.text(text_file)
    pictures = [file_digest(folder.path / chart.path) for chart in ledger.charts.values()]
    given = [folder.path, text, pictures, ledger, state]
    if (latest := _latest) is None or pickle.loads(latest[0]) != given:
        document = compose(text, ledger, state, folder=folder, judgements=state.auditor_findings)
        latest = _latest = pickle.dumps(given), document  # A copy, which no caller can change.
    return latest[1]
