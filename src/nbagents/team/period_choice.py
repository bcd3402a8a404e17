"""Settling the period that a run reports on."""

from nbagents.records.run_state import RunState
from nbagents.settings import Settings
from nbagents.sources.seams import Backend
from nbagents.workspace.folder import RunFolder


def choose_period(
    state: RunState, backend: Backend, settings: Settings, scripts_in: RunFolder | None
) -> None:
    """Sets the period of a run whose semantics are in force. `scripts_in` has the scripts so far.

    A period that `state` has already stays, unless the settings name one. New data comes with none.
    """


def refuse_another_period(settings: Settings, state: RunState) -> None:
    """For a follow-up, which builds on results for the run's period."""
