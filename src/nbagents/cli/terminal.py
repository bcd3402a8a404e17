"""Progress and the plan prompt, on standard error."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.status import Status
from rich.text import Text

from nbagents.events import (
    Approve,
    Cancel,
    Event,
    Exported,
    HandedBack,
    Notice,
    Opened,
    PlanChanged,
    Proposal,
    Review,
    Revise,
    RunUI,
    Spent,
    Understood,
    Working,
)
from nbagents.records.plan import Plan
from nbagents.records.semantics import Trap
from nbagents.records.tables import Table

_ENDINGS = {"done": ("✓", "green"), "failed": ("✗", "red"), "dropped": ("✗", "yellow")}
_HOW_TO_ANSWER = "Enter to approve, {} to tick or untick, n to cancel"


def printable(text: str) -> str:
    """Text from data or a model must not reach the terminal as control codes."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def _in_words(trap: Trap) -> str:
    from nbagents.semantics.readings import trap_in_words  # `--help` has no use for pandas.

    return trap_in_words(trap)


class Terminal(RunUI):
    """A context manager, which shows a spinner while it lasts."""

    def __init__(self) -> None:
        super().__init__()
        self.is_interactive = sys.stdin is not None and sys.stdin.isatty()
        self.folder: Path | None = None
        self.calls = 0
        self.exported: Exported | None = None
        """Set if the request asked for nothing but files."""
        self._console = Console(stderr=True, soft_wrap=True)
        self._status = Status("Reading the data", console=self._console)
        self._ended: set[int] = set()
        self._spent = ""
        self._traps: list[Trap] = []
        self._asked: list[Trap] = []

    def __enter__(self) -> Self:
        self._status.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._status.stop()

    def notify(self, event: Event) -> None:
        match event:
            case Opened() if event.folder is None or event.folder != self.folder:
                # A revision's folder is renamed, and its tables needn't be introduced again.
                was_moved, self.folder = self.folder and not self.folder.exists(), event.folder
                if not was_moved:
                    self._introduce(event)
            case HandedBack(folder):
                self.folder = folder
            case Exported():
                self.exported = event
            case Understood(traps):
                for trap in (trap for trap in traps if trap not in self._traps):
                    self._say(f"{trap.table}: {_in_words(trap)}", "yellow" if trap.choices else "dim")
                self._traps = traps
            case PlanChanged(plan):
                self._show_progress(plan)
            case Working(role, step):
                self._status.update(
                    Text(f"{role.capitalize()}{f', step {step}' if step else ''}  {self._spent}")
                )
            case Spent(usage):
                self.calls, self._spent = self.calls + 1, str(usage)
            case Notice(text):
                self._say(text, "yellow")

    def review(self, proposal: Proposal) -> Review | None:
        plan = proposal.plan
        if proposal.problem:
            self._say(proposal.problem, "yellow")
        # Answers are taken in before the plan is shown, since they may change it.
        if answers := self.settle([trap for trap in proposal.questions if trap not in self._asked]):
            return Revise(plan, "", answers)
        while True:
            self._show_plan(plan, proposal.estimate)
            self._show_personal(
                proposal.tables, "To correct a column, type COLUMN.personal=CLASS, such as person or none."
            )
            how = _HOW_TO_ANSWER.format("numbers such as c1" if plan.amendments else "step numbers")
            answer = self.ask(how + (", or say what to change" if proposal.can_revise else ""))
            if answer is None:
                return None
            if answer.lower() in ("", "y", "yes"):
                return Approve(plan)
            if answer.lower() in ("n", "no", "q"):
                return Cancel()
            if re.fullmatch(
                r"[^=]+\.personal ?=[\w -]+", setting := answer.removeprefix("--means ").strip("'\"")
            ):
                return Revise(plan, "", [setting])
            if not re.fullmatch(r"(c?[0-9]|[, ])+", answer.lower()):
                return Revise(plan, answer)
            named = re.findall(r"c?\d+", answer.lower())
            for step in plan.steps:
                step.selected ^= step.state == "pending" and str(step.number) in named
            for number, amendment in enumerate(plan.amendments, 1):
                amendment.selected ^= f"c{number}" in named

    def settle(self, questions: Sequence[Trap]) -> list[str]:
        answers = []
        self._asked += questions
        for trap in questions if self.is_interactive else ():
            choices = {str(number): choice for number, choice in enumerate(trap.choices, 1)}
            self._say(f"\nWhich is right for {'.'.join(filter(None, [trap.table, trap.column]))}?", "bold")
            for number, choice in choices.items():
                self._say(f"  {number}. {choice.label}")
            while (answer := self.ask("Its number, or Enter to leave it open")) and answer not in choices:
                self._say(f"Type {' or '.join(choices)}.", "yellow")
            answers += [choices[answer].setting] if answer else []
        return answers

    def ask(self, question: str) -> str | None:
        if not self.is_interactive:
            return None
        self._status.stop()
        try:
            return self._console.input(Text(f"{printable(question)}\n> ", "bold")).strip()
        except EOFError:
            return None
        finally:
            self._status.start()

    def offer(self, questions: list[str]) -> None:
        if questions:
            self._say("Questions that you could ask of this data:", "bold")
        for question in questions:
            self._say(f"  {question}")

    def _introduce(self, opened: Opened) -> None:
        for table in opened.tables:
            self._say(
                f"{table.name}: {table.rows:,} rows, {len(table.columns)} columns, from {table.source}",
                "bold",
            )
            for decision in table.decisions:
                self._say(f"  {decision.text} {decision.option}", "yellow" if decision.unsettled else "dim")
        self._show_personal(opened.tables, "--means COLUMN.personal=none corrects one.")
        self._say(f"Model: {'; '.join(opened.models) or 'none. Nothing leaves this machine.'}")
        self._say(opened.confinement, "dim")
        self._status.update("Working")

    def _show_personal(self, tables: Sequence[Table], how_to_correct: str) -> None:
        from nbagents.semantics.people import personal_in_words

        if personal := personal_in_words(tables):
            self._say(f"{personal} {how_to_correct}", "dim")

    def _show_plan(self, plan: Plan, estimate: str) -> None:
        self._say(f"\n{plan.title or 'The plan'}", "bold")
        for number, amendment in enumerate(plan.amendments, 1):
            self._say(f"  [{'x' if amendment in plan.in_force else ' '}] c{number}. {amendment.heading}")
            for detail in amendment.details:
                self._say(f"          {detail}", "dim")
        for step in plan.steps:
            if step.state == "pending":
                self._say(f"  [{'x' if step.selected else ' '}] {step.number}. {step.title}")
                self._say(f"         {step.task}", "dim")
        self._say(estimate)

    def _show_progress(self, plan: Plan) -> None:
        for step in plan.steps:
            if step.state not in _ENDINGS:
                self._ended.discard(step.number)
            elif step.number not in self._ended:
                self._ended.add(step.number)
                mark, colour = _ENDINGS[step.state]
                self._say(f"{mark} {step.number}. {step.title} {step.problem}".rstrip(), colour)

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style))
