"""What a run tells the user, and what it asks."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nbagents.records.plan import Plan
from nbagents.records.semantics import Trap
from nbagents.records.tables import Table
from nbagents.records.usage import Role, Usage


@dataclass(frozen=True)
class Opened:
    """What a run is about to work with, sent before the first model call."""

    folder: Path | None
    """None for a transaction, which leaves nothing to resume."""
    tables: list[Table]
    models: list[str]
    """Each model with its endpoint, in words. Empty when no model is used."""
    confinement: str


@dataclass(frozen=True)
class Understood:
    """How the tables could mislead, and what is done about it. Sent again when that changes."""

    traps: list[Trap]


@dataclass(frozen=True)
class PlanChanged:
    plan: Plan


@dataclass(frozen=True)
class Working:
    """A role has begun a model call."""

    role: Role
    step: int | None = None


@dataclass(frozen=True)
class Streamed:
    """More of a model's reply."""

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
    lasts: bool = False
    """Whether it still matters once the run has ended, as a retry doesn't."""
    is_for_review: bool = False
    """Whether it explains the next plan review, and so goes when that is answered."""


@dataclass(frozen=True)
class HandedBack:
    """A follow-up asks only for files, so its folder is gone and this run is exported."""

    folder: Path


@dataclass(frozen=True)
class Exported:
    folder: Path
    files: list[Path]
    notes: list[str]
    """What the user should know of them."""


Event = (
    HandedBack
    | Exported
    | Opened
    | Understood
    | PlanChanged
    | Working
    | Streamed
    | Spent
    | ScriptFinished
    | Notice
)


@dataclass(frozen=True)
class Proposal:
    """A plan for the user to review."""

    plan: Plan
    """Steps that are done already belong to the run being followed up, and can't be changed."""
    tables: list[Table]
    estimate: str
    can_revise: bool
    """False without a model: steps can then only be ticked and reordered."""
    feedback: str = ""
    """What the user asked for last time, if that could not be done."""
    problem: str = ""
    """Why the plan is back as the user left it."""
    questions: Sequence[Trap] = ()
    """What the user could settle about the data."""


@dataclass(frozen=True)
class Approve:
    plan: Plan
    """As the user left it: unticked, reworded, reordered, or with new steps under unused numbers."""
    answers: Sequence[str] = ()
    """The settings of the choices that the user made."""


@dataclass(frozen=True)
class Revise:
    plan: Plan
    feedback: str
    answers: Sequence[str] = ()


@dataclass(frozen=True)
class Cancel:
    pass


Review = Approve | Revise | Cancel


class RunUI:
    """Shows a run's progress and asks the user, from worker threads. This base shows and asks nothing."""

    def __init__(self) -> None:
        self.stop = threading.Event()

    def notify(self, event: Event) -> None:
        pass

    def review(self, proposal: Proposal) -> Review | None:
        """Puts the plan to the user, and blocks. None means that nobody can decide, and the run waits."""
        return None

    def settle(self, questions: Sequence[Trap]) -> list[str]:
        """Offers each question's choices, and blocks. Gives the settings of those that the user made."""
        return []

    def ask(self, question: str) -> str | None:
        """Puts a question to the user, and blocks. None means that nobody can answer."""
        return None
