"""Which results are rows of the data, or can name somebody. All others are aggregates."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from nbagents.records.editions import Edition
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Chart, Field, StepOutput, Verdict
from nbagents.records.run_state import RunState
from nbagents.records.semantics import EXTREME_ROWS
from nbagents.records.tables import Column, Table
from nbagents.semantics.column_roles import is_named_id
from nbagents.sources.backends import backend_kind
from nbagents.sources.names import loose
from nbagents.verification.binding import check_file, load_verdicts
from nbagents.verification.sharing.row_queries import passes_rows_on
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.helpers import helpers_used
from nbagents.workspace.scripts import read_script
from nbagents.workspace.storage import read_utf8

Sources = Mapping[str, Sequence[str]]


def lists_its_groups(column: Column, table: Table) -> bool:
    """Whether a column's labels are the names of groups. Any others are cells of single rows."""
    return column.is_small and not column.personal and not _is_unique(column, table)


def _is_unique(column: Column, table: Table) -> bool:
    return column.distinct + column.missing >= table.rows


def _singles_out(column: Column, table: Table) -> bool:
    is_id = is_named_id(column) or (column.type == "text" and _is_unique(column, table))
    return bool(column.personal) or (is_id and not lists_its_groups(column, table))


@dataclass
class TellingResults:
    """Judges by where values come from, so that it also catches those that a script has reshaped."""

    folder: RunFolder
    state: RunState

    def in_step(self, step: Step) -> bool:
        """Whether any of the step's results or charts tells of rows or people."""
        output, verdicts = self.folder.output(step.number), load_verdicts(self.folder, step)
        script = read_script(self.folder, step)
        code = "\n".join([script, *helpers_used(self.folder, script)])
        for item in (item for item in output.calculations if item.kind != "derived"):
            verdict = verdicts.get(item.name, Verdict(status="stale"))
            sources = verdict.sources if verdict.status == "verified" else None
            if self._singles_out(item, sources, code) or self._is_rows(item, step, verdict):
                return True
        return any(
            self._draws_rows(chart, output.reads.tables | output.reads.loaded) for chart in output.charts
        )

    def in_edition(self, edition: Edition | None) -> bool:
        """An earlier result is judged as today's of the same definition, which `in_step` covers."""
        if edition is None:
            return False
        today = {
            item.definition: verdict.sources if verdict.status == "verified" else None
            for step in self.state.plan.steps
            for verdicts in [load_verdicts(self.folder, step)]
            for item in self.folder.output(step.number).calculations
            if (verdict := verdicts.get(item.name))
        }
        code = "\n".join(read_script(self.folder, step) for step in self.state.plan.steps)
        return self.in_edition(edition.baseline) or any(
            self._singles_out(item, today.get(item.definition), code)
            or (item.is_frame and not kept.recipe and item.definition not in today)
            for kept in edition.results.values()
            if kept.has_values and (item := kept.calculation).kind != "derived"
        )

    def numbers_to_screen(self, output: StepOutput) -> Iterator[str]:
        """A personal column of digits may come out as a number."""
        if any(c.personal and c.type in ("integer", "number") for c, _ in self._columns(None)):
            rows = (row for item in output.calculations for row in item.rows or [[item.value]])
            numbers = (cell for row in rows for cell in row if isinstance(cell, int | float))
            yield from (str(number).removesuffix(".0") for number in numbers)

    def _singles_out(self, item: Calculation, sources: Sources | None, code: str) -> bool:
        """Without `sources`, any column may be behind it."""
        behind = self._columns(sources)
        telling = [column for column, table in behind if _singles_out(column, table)]
        harmless = {loose(column.name) for column, _ in behind} - {loose(column.name) for column in telling}
        rows = item.rows if item.fields else [[item.value]]
        for place, field in enumerate(item.fields or [item.as_field]):
            cells = {str(row[place]) for row in rows if place < len(row) and row[place] is not None}
            if loose(field.name) not in harmless and any(_could_fill(c, field) for c in telling):
                # A script's own labels are spelt out in it.
                unknown = cells - self._groups
                if any(field.kind != "label" or cell not in code for cell in unknown):
                    return True
        return False

    def _is_rows(self, item: Calculation, step: Step, verdict: Verdict) -> bool:
        if not item.is_frame:
            return False
        if step.author == "recipe":
            return bool(step.recipe and step.recipe.name == EXTREME_ROWS)
        check = check_file(self.folder, step, item.name, verdict)
        if check and check.suffix == ".sql" and verdict.status == "verified" and check.is_file():
            parser = backend_kind(self.state.tables).dialect.parser
            return passes_rows_on(read_utf8(check), parser, self._row_tables)
        # With no query to go by: several of a table's own columns, of which two are no groupings.
        names = {loose(field.name) for field in item.fields}
        for table in self.state.tables:
            own = [column for column in table.columns if loose(column.name) in names]
            if len(own) >= 3 and sum(not lists_its_groups(column, table) for column in own) >= 2:
                return True
        return False

    def _draws_rows(self, chart: Chart, read: Sources) -> bool:
        """A figure that the script drew itself may have any value written on it."""
        names = {name for columns in read.values() for name in columns}
        could_name = any(c.name in names and _singles_out(c, table) for c, table in self._columns(None))
        return bool(self._row_tables.intersection(chart.shows)) or (chart.request is None and could_name)

    def _columns(self, sources: Sources | None) -> list[tuple[Column, Table]]:
        return [
            (column, table)
            for table in self.state.tables
            for column in table.columns
            if sources is None or column.name in sources.get(table.name, ())
        ]

    @cached_property
    def _groups(self) -> set[str]:
        columns = self._columns(None)
        labels = {label for c, table in columns if lists_its_groups(c, table) for label in c.labels}
        return labels | {name for column, table in columns for name in (column.name, table.name)}

    @cached_property
    def _row_tables(self) -> set[str]:
        outputs = [self.folder.output(step.number) for step in self.state.plan.steps]
        derived = {item.name for output in outputs for item in output.calculations if item.kind == "derived"}
        return derived | {table.name for table in self.state.tables}


def _could_fill(column: Column, field: Field) -> bool:
    """Whether a result's field could hold this column's values."""
    is_dated, is_its_name = column.type in ("date", "datetime"), loose(field.name) == loose(column.name)
    if field.kind == "number":
        # A count of orders is often called by the column that was counted.
        is_named_so = is_its_name or is_named_id(field.name)
        return column.type == "integer" and is_named_so and (field.is_key or is_its_name)
    return field.kind == "label" or (field.kind == "date" and is_dated)
