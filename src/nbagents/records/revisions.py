"""What feedback changes in finished work, and which version of a report that makes."""

from typing import Any, Literal

from pydantic import BaseModel


class Amendment(BaseModel):
    """A line of the checklist that changes finished work."""

    kind: Literal["metric", "rule", "threshold", "redo", "drop"]
    subject: str
    """The name of a metric or a threshold, the column of a rule, or a step's title."""
    old: str = ""
    """The meaning until now, or why a step must follow a new one, in words."""
    new: str = ""
    """The meaning from now on, or what is to change in a step, in words."""
    statement: dict[str, Any] = {}
    """For a metric or a rule, what it adds to the user's statements."""
    columns: list[tuple[str, str]] = []
    """For a metric, the tables and columns by which a step that computed it is known."""
    title: str = ""
    """A redone step's new title, if it needs one."""
    value: float | None = None
    """Of a threshold."""
    steps: list[int] = []
    """The step that is redone or dropped, or those that must be redone to follow a new meaning."""
    selected: bool = True

    def __str__(self) -> str:
        return "\n  ".join([f"{self.heading}{'' if self.selected else ' (unticked)'}", *self.details])

    @property
    def is_of_a_step(self) -> bool:
        return self.kind in ("redo", "drop")

    @property
    def heading(self) -> str:
        if self.is_of_a_step:
            return f"{self.kind.capitalize()} “{self.subject}”"
        return f"Change the {self.kind} {'for ' if self.kind == 'rule' else ''}“{self.subject}”"

    @property
    def details(self) -> list[str]:
        if self.is_of_a_step:
            return [text for text in (self.old, self.new) if text]
        return [f"Before: {self.old or 'not defined'}", f"Now: {self.new}"]


class Redo(BaseModel):
    """What a finished step was, when a revision opened it again."""

    script: str
    code_digest: str
    results: list[str]
    charts: list[str]
    """It must give these results and charts again, since the text and other steps refer to them."""
    verified: dict[str, str] = {}
    """A digest of each value that was verified. The same value needs a check again, or it is rejected."""
    change: str = ""
    """What its Coder is told."""
    thresholds: dict[str, float] = {}
    """The values that these assumptions must now have."""
    must_differ: bool = False
    """The change is for this very step, so the same script can't be right."""
    by: Literal["rerun", "recipe", "model"] = "model"
    """A rerun keeps its script and checks. Where that or its recipe fails, a model takes over."""
    is_kept: bool = False
    """The user would not have it redone, so no model takes over."""


class Revision(BaseModel):
    """Marks a follow-up as a later version of a report."""

    request: str = ""
    """What the first version was asked. Empty if that was the standard analysis."""
    original: str = ""
    """The name of the first version's folder."""
    number: int = 0
    """From 2, once its folder has been named after it."""
    opened_as: str = ""
    """The name of its folder until it was known to be a revision."""
