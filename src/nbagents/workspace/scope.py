"""What each name means to a step. Its script, its checks and the ledger all ask here."""

from typing import NamedTuple

from nbagents.records.plan import Step
from nbagents.records.results import EVERYTHING, Assumption, Calculation, StepOutput
from nbagents.records.run_state import RunState
from nbagents.workspace.folder import RunFolder


class Recorded(NamedTuple):
    step: Step
    item: Calculation | Assumption

    @property
    def is_lost(self) -> bool:
        """Its step has failed since. It keeps its name, which must not come to mean another result."""
        return self.step.state in ("failed", "dropped")


class Scope:
    """The source tables, the parameters, and the results of a step over those of the steps it builds on."""

    def __init__(self, folder: RunFolder, state: RunState, step: Step, own: StepOutput | None = None) -> None:
        self.folder, self.state, self.step = folder, state, step
        self.own = own or folder.output(step.number)
        self.tables = {table.name: table for table in state.tables}
        self.earlier: dict[str, Recorded] = {}
        for ancestor in state.plan.ancestors(step):
            self.earlier |= _results(ancestor, folder.output(ancestor.number))

    def kept(self, table: str) -> list[str]:
        """The columns of a source table whose rules the semantics don't apply in this step."""
        return [EVERYTHING] if self.step.as_asked else self.own.reads.kept.get(table, [])

    @property
    def results(self) -> dict[str, Recorded]:
        usable = {name: found for name, found in self.earlier.items() if not found.is_lost}
        return usable | _results(self.step, self.own)

    @property
    def calculations(self) -> dict[str, tuple[Step, Calculation]]:
        return {
            name: (step, item) for name, (step, item) in self.results.items() if isinstance(item, Calculation)
        }

    @property
    def assumptions(self) -> dict[str, Assumption]:
        return {name: item for name, (_, item) in self.results.items() if isinstance(item, Assumption)}

    def find(self, name: str) -> Recorded:
        """Raises a KeyError that a script's author can act on."""
        if found := self.results.get(name):
            return found
        if lost := self.earlier.get(name):
            raise KeyError(f"{name} comes from step {lost.step.number}, which failed.")
        raise KeyError(
            f"No table or result is named {name!r}. Tables: {', '.join(self.tables)}. "
            f"Recorded: {', '.join(self.results) or 'nothing'}."
        )


def _results(step: Step, output: StepOutput) -> dict[str, Recorded]:
    items: list[Calculation | Assumption] = [*output.calculations, *output.assumptions]
    return {item.name: Recorded(step, item) for item in items}
