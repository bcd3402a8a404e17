"""The standard analysis: planned and written by code."""

from nbagents.discovery import recipes
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Plan, Step
from nbagents.team.deliverables import Report
from nbagents.team.run_context import RunContext
from nbagents.workspace.scripts import body_of, read_script
from nbagents.workspace.storage import digest


def plan_standard(context: RunContext) -> Plan:
    """The steps that the tables, their semantics and the scan call for."""
    return recipes.standard_plan(context.state.tables, context.state.language)


class StandardReport(Report):
    """Written by code, afresh each time, until the user edits it and it is theirs to keep."""

    uses_model = is_supervised = False

    def write(self, ledger: Ledger) -> None:
        text = self._save(recipes.write_report(self.context.state, ledger))
        self.context.state.standard_text_digest = digest(text)
        self._deliver(ledger)

    def refresh(self, ledger: Ledger, *, rewrite: bool) -> None:
        if self._was_edited():
            super().refresh(ledger, rewrite=rewrite)
        else:
            self.write(ledger)

    def translate(self, language: str) -> list[Step] | None:
        if self._was_edited():
            return super().translate(language)
        state, folder = self.context.state, self.context.folder
        translated = recipes.standard_plan(state.tables, language)
        state.plan.title = translated.title
        for step in state.plan.steps:
            if twin := next((other for other in translated.steps if other.recipe == step.recipe), None):
                step.title, step.task = twin.title, twin.task
        return [
            step
            for step in state.plan.steps
            if body_of(read_script(folder, step))
            == body_of(recipes.build(step, state.tables, state.language).script)
        ]

    def _was_edited(self) -> bool:
        return self.context.folder.text_digest(self.text_file) not in (
            "",
            self.context.state.standard_text_digest,
        )
