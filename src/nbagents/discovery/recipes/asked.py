"""A Planner's call of a recipe, with its names resolved to the run's measures and columns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.scan.derived_measures import column_measure
from nbagents.discovery.scan.joining import column_at, routes
from nbagents.discovery.scan.measures import measures_of
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath, Measure, Scan
from nbagents.records.semantics import MeasureMeaning
from nbagents.semantics import column_roles
from nbagents.semantics.querying import CountedTables


@dataclass(frozen=True)
class Asked:
    """Whatever can't be resolved raises InputError."""

    counted: CountedTables
    scan: Callable[[], Scan]
    table: str
    given: Mapping[str, str]

    @cached_property
    def measures(self) -> list[Measure]:
        return [measure for measure in measures_of(self.counted) if measure.table == self.table]

    @cached_property
    def measure(self) -> Measure:
        """A column, or one of the measures that are derived, by its name."""
        if not (name := self.given.get("measure")):
            return Measure(kind="rows", name="rows", table=self.table)
        own = [ColumnPath(table=self.table, column=name)]
        of_column = [m for m in self.measures if m.kind in ("column", "rate") and m.columns[:1] == own]
        of_column.sort(key=lambda measure: measure.part is not None)
        if found := of_column or [measure for measure in self.measures if measure.name == name]:
            return found[0]
        path, table = self._path(name), self.counted.backend.tables[self.table]
        if path.table != self.table:
            raise InputError(f"{name} is a column of {path.table}, so name that table.")
        column = column_at(self.counted, path)
        if not column_roles.can_measure(column, table):
            raise InputError(
                f"{name} holds text, codes or nothing, not quantities. Leave it out to count rows."
            )
        return column_measure(
            table, column, self.counted.semantics.of(self.table).measures.get(name) or MeasureMeaning()
        )

    @cached_property
    def measured(self) -> Measured:
        return Measured.of(self.counted, self.measure)

    @property
    def date(self) -> ColumnPath:
        path = self._path(self.given["date"])
        if not column_roles.is_time(column_at(self.counted, path)):
            raise InputError(f"{path.column} holds no dates or years.")
        return path

    @property
    def by(self) -> ColumnPath:
        path = self._path(self.given["by"])
        if not column_roles.can_group(column_at(self.counted, path)) or [path] == self.measure.columns:
            raise InputError(f"{path.column} holds no labels to group by.")
        return path

    def number(self, parameter: str, most: int) -> int:
        text = self.given[parameter].strip()
        if not (text.isascii() and text.isdigit() and 1 <= int(text[:9]) <= most):
            raise InputError(f"{parameter} is a whole number from 1 to {most}, not {text!r}.")
        return int(text)

    def _path(self, name: str) -> ColumnPath:
        """The nearest column of this name, which may also be written TABLE.COLUMN."""
        for table in routes(self.counted, self.table):
            for column in self.counted.backend.tables[table].columns:
                if name in (column.name, f"{table}.{column.name}"):
                    return ColumnPath(table=table, column=column.name)
        raise InputError(f"The table {self.table} has no column {name!r}.")
