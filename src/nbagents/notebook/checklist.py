"""The plan as a checklist that the user ticks, rewords, reorders and adds to."""

from collections.abc import Callable

import ipywidgets as widgets

from nbagents.events import Approve, Cancel, Proposal, Review, Revise
from nbagents.notebook.controls import button, column, entry, row
from nbagents.notebook.markup import muted
from nbagents.records.plan import Plan, Step


class StepRow:
    def __init__(self, step: Step, can_reword: bool, move: Callable[["StepRow", int], None]) -> None:
        self._step = step
        self.number, self.needs, self.is_settled = step.number, step.depends_on, step.state != "pending"
        self.state = step.state
        is_fixed = self.is_settled or not can_reword
        self.tick = widgets.Checkbox(
            step.selected, indent=False, disabled=self.is_settled, tooltip="Run this step"
        )
        self.title = widgets.Text(step.title, placeholder="A title for the step", disabled=is_fixed)
        self.task = widgets.Textarea(step.task, placeholder="What to work out", rows=1, disabled=is_fixed)
        self.up = button("", lambda: move(self, -1), icon="arrow-up", tooltip="Move up")
        self.down = button("", lambda: move(self, 1), icon="arrow-down", tooltip="Move down")
        self.note = widgets.HTML()
        words = (
            column("words", self.title, self.task)
            if step.task or not is_fixed
            else column("words", self.title)
        )
        self.widget = row("step", self.tick, words, self.note, self.up, self.down)

    def step(self) -> Step:
        title = self.title.value if self.title.value.strip() else self._step.title or self.task.value
        return self._step.model_copy(
            update={"title": title, "task": self.task.value, "selected": self.tick.value}
        )


class Checklist:
    def __init__(self, proposal: Proposal, decide: Callable[[Review], None]) -> None:
        self._proposal, self._decide = proposal, decide
        self._rows = [self._row(step) for step in proposal.plan.steps]
        self._list = column("checklist")
        self._approve = button("Approve", lambda: decide(Approve(self.plan())), button_style="primary")
        self._feedback = entry("Or ask for a change, in your own words", self._revise)
        parts = [self._list]
        if proposal.can_revise:
            add = button("Add a step", self._add, icon="plus")
            parts.append(row("actions", add, self._feedback, button("Revise", self._revise)))
        cancel = button("Cancel", lambda: decide(Cancel()))
        parts.append(row("actions", self._approve, cancel, widgets.HTML(muted(proposal.estimate))))
        self.widget = column("prompt", *parts)
        self._arrange()

    def plan(self) -> Plan:
        steps = [step for step in (each.step() for each in self._rows) if step.title.strip()]
        return self._proposal.plan.model_copy(update={"steps": steps})

    def _row(self, step: Step) -> StepRow:
        made = StepRow(step, self._proposal.can_revise, self._move)
        made.tick.observe(lambda _: self._arrange(), "value")
        return made

    def _can_swap(self, upper: int) -> bool:
        if not 0 <= upper < len(self._rows) - 1:
            return False
        first, second = self._rows[upper : upper + 2]
        return not (first.is_settled or second.is_settled or first.number in second.needs)

    def _move(self, moved: StepRow, by: int) -> None:
        upper = self._rows.index(moved) + min(by, 0)
        if self._can_swap(upper):
            self._rows.insert(upper, self._rows.pop(upper + 1))
            self._arrange()

    def _add(self) -> None:
        number = max((each.number for each in self._rows), default=0) + 1
        self._rows.append(self._row(Step(number=number, title="")))
        self._arrange()

    def _revise(self) -> None:
        if feedback := self._feedback.value.strip():
            self._decide(Revise(self.plan(), feedback))
        else:
            self._feedback.focus()

    def _arrange(self) -> None:
        for index, each in enumerate(self._rows):
            each.up.disabled, each.down.disabled = not self._can_swap(index - 1), not self._can_swap(index)
            needed = [
                str(place)
                for place, other in enumerate(self._rows, 1)
                if other.number in each.needs and other.tick.value
            ]
            each.note.value = muted(
                each.state if each.is_settled else f"builds on {', '.join(needed)}" if needed else ""
            )
        self._list.children = [each.widget for each in self._rows]
        has_work = any(each.tick.value for each in self._rows)
        self._approve.disabled = bool(self._rows) and not has_work
