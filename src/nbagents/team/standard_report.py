"""The standard analysis: planned and written by code."""

from typing import Any

from nbagents.discovery import recipes
from nbagents.discovery.scan.stated_metrics import metric_measure
from nbagents.events import Notice
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Plan, Step
from nbagents.team.deliverables import Report
from nbagents.team.recipe_steps import is_as_written, write_from_recipe
from nbagents.team.run_context import RunContext
from nbagents.workspace.storage import digest

_PROGRESS: dict[str, Any] = {"state": True, "recipe": {"written"}}


def plan_standard(context: RunContext) -> Plan:
    """The steps that the tables, their semantics and the scan call for."""
    for name, metric in context.state.semantics.metrics.items():
        if not metric_measure(context.counted, name, metric):
            notice = f"The metric “{name}” is left out. docs/semantics.md says what SQL needs no model."
            context.ui.notify(Notice(notice, lasts=True))
    return recipes.standard_plan(context.counted, context.scan(), context.state.language)


class StandardReport(Report):
    """Written by code, afresh each time, until the user edits it and it is theirs to keep."""

    uses_model = is_supervised = False

    def write(self, ledger: Ledger) -> None:
        context = self.context
        if not self._has_decisions():  # A run of format 1 that stopped short of its text.
            for step in (step for step in context.state.plan.done if not recipes.recipe_of(step.recipe)):
                context.folder.keep_copy(context.folder.script(step))
                write_from_recipe(context, step)
                context.checker.verify(step)
            ledger = context.gather()
        text = self._save(recipes.write_report(context.state, ledger))
        context.state.standard_text_digest, context.state.carried_over = digest(text), []
        self._deliver(ledger)

    def refresh(self, ledger: Ledger, *, rewrite: bool) -> None:
        if self._keeps_its_text():
            super().refresh(ledger, rewrite=rewrite)
        else:
            self.write(ledger)

    def translate(self, language: str) -> list[Step] | None:
        if self._keeps_its_text():
            return super().translate(language)
        state = self.context.state
        for table in state.tables:
            if state.plan.title == recipes.plan_title(table.name, state.language):
                state.plan.title = recipes.plan_title(table.name, language)
        for step in state.plan.steps:
            if _title(step, state.language) == step.title and (recipe := recipes.recipe_of(step.recipe)):
                step.title, step.task = recipe.checklist_line(language)
        return [step for step in state.plan.steps if is_as_written(self.context.folder, step)]

    def plan_again(self) -> list[Step] | None:
        """Replaces the steps with those that new data or new semantics call for, and gives them.

        None if the plan stays, since nothing has changed or since the user's edits would be lost.
        """
        context, old = self.context, self.context.state.plan
        if context.state.scan is not None or not self._has_decisions():
            return None
        context.scan()
        if self._keeps_its_text() or not all(is_as_written(context.folder, step) for step in old.steps):
            notice = (
                "Since you edited this run, it keeps its steps and gains no new finding. A new run would."
            )
            context.ui.notify(Notice(notice, lasts=True))
            return None
        plan, language = plan_standard(context), context.state.language
        # A step may have been unticked in another language.
        steps = [
            s for s in plan.steps if not any(_title(s, code) in old.removed for code in recipes.languages())
        ]
        own_titles = {_title(step, language): step.title for step in old.steps}
        for number, step in enumerate(steps, 1):
            step.number, step.title, step.author = number, own_titles.get(step.title, step.title), "recipe"
        if not steps:
            return None
        for step in old.steps:
            if step.number <= len(steps) and _is_planned_again(step, steps[step.number - 1]):
                steps[step.number - 1] = step  # With its results, which may still hold.
            else:
                context.folder.discard(step)
        context.state.shared_state.clues = []
        context.tracker.set_plan(old.model_copy(update={"steps": steps}), context.state.stage)
        return steps

    def _has_decisions(self) -> bool:
        """A run of format 1 has none, and its recipes are gone."""
        return all(recipes.recipe_of(step.recipe) for step in self.context.state.plan.steps)

    def _keeps_its_text(self) -> bool:
        stored = self.context.folder.text_digest(self.text_file)
        return bool(stored) and (
            stored != self.context.state.standard_text_digest or not self._has_decisions()
        )


def _is_planned_again(old: Step, new: Step) -> bool:
    return new.model_dump(exclude=_PROGRESS) == old.model_dump(exclude=_PROGRESS)


def _title(step: Step, language: str) -> str:
    """As its recipe words it."""
    recipe = recipes.recipe_of(step.recipe)
    return recipe.checklist_line(language)[0] if recipe else step.title
