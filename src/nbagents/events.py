"""What a run tells the user, and what it asks."""

import threading
from dataclasses import dataclass
from pathlib import Path

from nbagents.records.plan import Plan
from nbagents.records.tables import Table
from nbagents.records.usage import Role, Usage


@dataclass(frozen=True)
class Opened:
    """Sent before the first model call."""

    folder: Path
    tables: list[Table]
    models: list[str]
    """Each model with its endpoint, in words. Empty when no model is used."""
    confinement: str


@dataclass(frozen=True)
class PlanChanged:
    plan: Plan


@dataclass(frozen=True)
class Working:
    role: Role
    step: int | None = None


@dataclass(frozen=True)
class Streamed:
    role: Role
    step: int | None
    text: str


@dataclass(frozen=True)
class Spent:
    usage: Usage


@dataclass(frozen=True)
class ScriptFinished:
    """A step is done, and its script won't change again."""

    step: int


@dataclass(frozen=True)
class Notice:
    text: str


Event = Opened | PlanChanged | Working | Streamed | Spent | ScriptFinished | Notice


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    """Steps that are done already belong to the run being followed up, and can't be changed."""
    tables: list[Table]
    estimate: str
    can_revise: bool
    """False without a model: steps can then only be ticked and reordered."""


@dataclass(frozen=True)
class Approve:
    plan: Plan
    """As the user left it: unticked, reworded, reordered, or with new steps under unused numbers."""


@dataclass(frozen=True)
class Revise:
    plan: Plan
    feedback: str


@dataclass(frozen=True)
class Cancel:
    pass


Review = Approve | Revise | Cancel


class RunUI:
    """The user's side of a run, called from worker threads. This one has nobody behind it."""

    def __init__(self) -> None:
        self.stop = threading.Event()

    def notify(self, event: Event) -> None:
        pass

    def review(self, proposal: Proposal) -> Review | None:
        """Blocks until the user decides. None means that nobody can, and the run waits on disk."""
        return None

    def ask(self, question: str) -> str | None:
        """Blocks until the user answers. None means that nobody can."""
        return None
