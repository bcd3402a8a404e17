"""Which deliverable a run's mode calls for."""

from nbagents.records.run_state import Mode, RunState
from nbagents.team.answers import Answer
from nbagents.team.deliverables import Deliverable, Report
from nbagents.team.standard_report import StandardReport

_BY_MODE: dict[Mode | None, type[Deliverable]] = {"question": Answer, "standard": StandardReport}


def deliverable_of(state: RunState) -> type[Deliverable]:
    """A run that isn't routed yet counts as a report."""
    return _BY_MODE.get(state.mode, Report)
