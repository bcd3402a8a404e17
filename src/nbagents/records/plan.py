"""The checklist."""

import re
from graphlib import TopologicalSorter
from typing import Literal

from pydantic import BaseModel, JsonValue

from nbagents.records.revisions import Amendment, Redo

StepState = Literal["pending", "coding", "checking", "done", "failed", "dropped"]
AuthorKind = Literal["model", "recipe", "plain"]


class RecipeCall(BaseModel):
    """A ready-made step, applied to one table."""

    name: str
    table: str
    columns: dict[str, str] = {}
    """The recipe's parameters, such as {"measure": "Amount", "by": "Region"}."""
    decisions: dict[str, JsonValue] = {}
    """All that the recipe settled when it was planned, in a shape of its own."""
    written: str = ""
    """The digest of the script and the checks as the recipe wrote them, which tells if they were edited."""
    stem: str = ""
    """The start of its results' names, if a revision gave it another measure and they had to stay."""


class Step(BaseModel):
    """One line of the checklist, which becomes one script."""

    number: int
    title: str
    task: str = ""
    name: str = ""
    """A hint for the script's file name."""
    depends_on: list[int] = []
    skill: str = ""
    """One that its Coder gets at the start."""
    recipe: RecipeCall | None = None
    is_added: bool = False
    """The team added it after the user had approved the plan."""
    as_asked: bool = False
    """The request spells out its calculation, so it gets the tables as they were read, and no guard."""
    author: AuthorKind = "model"
    """Who writes its script and checks. Settled when it starts."""
    selected: bool = True
    state: StepState = "pending"
    problem: str = ""
    """Why it failed or was dropped."""
    redo: Redo | None = None
    """Set if this run opened it again, after an earlier one had finished it."""
    is_unwanted: bool = False
    """The user had it dropped. It stays for as long as another step needs it."""
    pinned_names: dict[str, str] = {}
    """Run-wide names that stay although the step that they gave way to may go: {"value total": "total_4"}."""

    @property
    def stem(self) -> str:
        """Its script's file name, without the suffix."""
        words = re.findall(r"[a-z0-9]+", (self.name or self.title).lower())
        return f"{self.number:02}_{'_'.join(words)[:40].rstrip('_') or 'step'}"


class Plan(BaseModel):
    title: str = ""
    steps: list[Step] = []
    removed: list[str] = []
    """Titles of the steps that the user unticked or had dropped."""
    amendments: list[Amendment] = []
    """What this run changes in the steps that it took over."""
    dropped: dict[str, list[str]] = {}
    """The steps that this run dropped, by their stems, each with the names of its results and charts."""

    @property
    def done(self) -> list[Step]:
        return [step for step in self.steps if step.state == "done"]

    @property
    def in_force(self) -> list[Amendment]:
        """The ticked amendments, less the steps that only an unticked meaning would have had redone."""
        ticked = [each for each in self.amendments if each.selected]
        caused = {number for each in ticked if not each.is_of_a_step for number in each.steps}
        return [each for each in ticked if each.kind != "redo" or each.new or each.steps[0] in caused]

    @property
    def kept_as_they_were(self) -> set[int]:
        """The steps that use a new meaning, and that the user would not have redone."""
        declined = {each.steps[0] for each in self.amendments if each.kind == "redo" and not each.selected}
        return declined & {number for each in self.in_force if not each.is_of_a_step for number in each.steps}

    def steps_to(self, action: Literal["redo", "drop"]) -> set[int]:
        """By the amendments in force. A step that stays after all must follow a new meaning too."""
        if action == "drop":
            return {each.steps[0] for each in self.in_force if each.kind == "drop"}
        touched = {number for each in self.in_force if each.kind != "drop" for number in each.steps}
        return touched - self.kept_as_they_were

    @property
    def next_number(self) -> int:
        return max((step.number for step in self.steps), default=0) + 1

    def step(self, number: int) -> Step:
        return next(step for step in self.steps if step.number == number)

    def ancestors(self, step: Step) -> list[Step]:
        """All that a step builds on, in plan order. An approved plan only depends backwards."""
        wanted = set(step.depends_on)
        for earlier in reversed(self.steps):
            if earlier.number in wanted:
                wanted.update(earlier.depends_on)
        return [earlier for earlier in self.steps if earlier.number in wanted]


def ready_order(steps: list[Step]) -> TopologicalSorter[int]:
    """Hands out the numbers of these steps as those that they need among them are done."""
    numbers = {step.number for step in steps}
    order = TopologicalSorter({step.number: numbers.intersection(step.depends_on) for step in steps})
    order.prepare()
    return order
