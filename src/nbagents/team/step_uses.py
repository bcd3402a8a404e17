"""What finished steps rest on, worked out from what they recorded: a metric, a column, or each other."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from nbagents.discovery import recipes
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.scan.naming import snake_case
from nbagents.records.insights import Measure
from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.semantics.label_roles import speaks_of
from nbagents.team.recipe_steps import is_as_written
from nbagents.verification.binding import load_verdicts
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.helpers import helpers_used, steps_with_helpers
from nbagents.workspace.scope import Scope
from nbagents.workspace.scripts import read_script

TableColumn = tuple[str, str]


def core_columns(sql: str) -> set[TableColumn]:
    """The columns that any reading of a metric needs: not what it adds, takes off or filters by."""

    def core(node: exp.Expr) -> set[TableColumn]:
        match node:
            case exp.Column():
                return {(node.table, node.name)}
            case exp.Add() | exp.Sub() | exp.Filter() | exp.Coalesce():
                return core(node.this)
            case exp.Case():
                outcomes = [*(branch.args["true"] for branch in node.args["ifs"]), node.args.get("default")]
                return next(filter(None, map(core, filter(None, outcomes))), set())
        return {column for child in node.iter_expressions() for column in core(child)}

    return core(sqlglot.parse_one(sql, dialect="duckdb"))


def is_measure_of(measure: Measure, metric: str, columns: set[TableColumn]) -> bool:
    """Whether a recipe's measure is a metric, or stood for it while that had these core `columns`."""
    if measure.kind == "metric":
        return measure.name == snake_case(metric)
    own = {(path.table, path.column) for path in measure.columns}
    return measure.kind in ("column", "product") and bool(columns) and columns <= own


def is_recipe_of(recipe: Recipe, metric: str, columns: set[TableColumn]) -> bool:
    measures = [recipe.measured.measure, *(value for _, value in recipe if isinstance(value, Measure))]
    return any(is_measure_of(measure, metric, columns) for measure in measures)


@dataclass(frozen=True)
class StepUses:
    folder: RunFolder
    state: RunState

    def names(self, step: Step, metric: str) -> bool:
        return any(
            speaks_of(" ".join([item.name, item.definition, *(f.name for f in item.fields)]), [metric])
            for item in self.folder.output(step.number).calculations
        )

    def computing(self, metric: str, columns: set[TableColumn]) -> list[int]:
        """The steps that work a metric out themselves, and not only from another one's results."""
        found: list[int] = []
        for step in (step for step in self.state.plan.done if not step.as_asked):
            if is_as_written(self.folder, step) and (recipe := recipes.recipe_of(step.recipe)):
                # An overview reads every column, so a recipe goes by its decisions.
                computes_it = is_recipe_of(recipe, metric, columns)
            else:
                is_named = self.names(step, metric) and step.number not in self.readers(found)
                computes_it = is_named or self.reads(step, columns)
            if computes_it:
                found.append(step.number)
        return found

    def reads(self, step: Step, columns: set[TableColumn]) -> bool:
        """Whether its script and checks use all these columns, which keep their names in derived tables."""
        scope, used = Scope(self.folder, self.state, step), self._used(step)
        derived = [name for name, (_, item) in scope.calculations.items() if item.kind == "derived"]
        return bool(columns) and all(
            any(column in used.get(name, ()) for name in (table, *derived)) for table, column in columns
        )

    def has_unusable_results(self, step: Step) -> bool:
        return not all(verdict.is_usable for verdict in load_verdicts(self.folder, step).values())

    def reads_table(self, step: Step, table: str) -> bool:
        return not step.as_asked and table in self._used(step)

    def needs(self, step: Step) -> set[int]:
        """The steps whose results or helpers it uses."""
        earlier = Scope(self.folder, self.state, step).earlier
        owners = {earlier[name].step.number for name in self._used(step) if name in earlier}
        helpers = helpers_used(self.folder, read_script(self.folder, step))
        return (owners | steps_with_helpers(self.folder, helpers)) - {step.number}

    def readers(self, numbers: Collection[int]) -> set[int]:
        """The other steps that rest on these, directly or not."""
        reached = set(numbers)
        for step in self.state.plan.done if numbers else ():
            if self.needs(step) & reached:
                reached.add(step.number)
        return reached - set(numbers)

    def free_to_go(self, unwanted: Collection[int]) -> set[int]:
        """Those of these steps that no step which stays has need of."""
        plan, going = self.state.plan, set(unwanted)
        for step in reversed(plan.steps) if going else ():
            if step.number not in going:
                going -= self.needs(step) if step.state == "done" else set(step.depends_on)
        return going

    def _used(self, step: Step) -> dict[str, set[str]]:
        output = self.folder.output(step.number)
        drawn = [name for chart in output.charts for name in chart.shows]
        used: dict[str, set[str]] = {name: set() for name in (*output.reads.results, *drawn)}
        checks = [verdict.uses for verdict in load_verdicts(self.folder, step).values() if verdict.digest]
        for tables in (output.reads.tables, *checks):
            for name, columns in tables.items():
                used.setdefault(name, set()).update(columns)
        return used
