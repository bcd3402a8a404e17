"""What an expression in a report stands for: a value, a column, a row or a table, each with its sources."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Literal, Self

from nbagents.language.formatting import P_VALUE_NAME, is_year
from nbagents.language.units import Unit
from nbagents.records.results import Assumption, Calculation, Cell, Field

_PERIOD_OF_DAYS = {1: "day", 7: "week", 28: "month", 29: "month", 30: "month", 31: "month"}


class BadExpression(ValueError):
    """A mistake in an expression. The message tells the writer how to mend it."""


class Unavailable(Exception):
    """The expression is sound, but this data gives it no value that may be printed."""

    def __init__(
        self, reason: Literal["mismatch", "stale", "not_computable", "no_key"], subject: str
    ) -> None:
        super().__init__(reason, subject)
        self.reason = reason
        self.subject = subject


@dataclass(frozen=True)
class Value:
    cell: Cell
    kind: Literal["number", "label", "date", "boolean", "truth"]
    unit: Unit = field(default_factory=Unit)
    sources: tuple[str, ...] = ()
    """The calculations and assumptions that it comes from."""
    is_name: bool = False
    """A number that names something: a key or a year."""
    is_p_value: bool = False
    """A p-value of zero is only too small for a float, and is printed as a bound."""
    digits: int | None = None
    items: tuple["Value", ...] | None = None
    """Of a recorded list or set, which is printed as one value."""

    @classmethod
    def of(cls, name: str, calculation: Calculation) -> "Value":
        """A recorded result that a sentence can hold: a single value, a list or a set."""
        if calculation.collection:
            items = ResultTable(name, calculation).column(calculation.fields[-1].name).values
            return cls(str(calculation.items), "label", sources=(name,), items=tuple(items))
        column = calculation.as_field.model_copy(update={"name": name})
        return cls.recorded(calculation.value, column, name, Unit.of(calculation.unit, name))

    @classmethod
    def recorded(cls, cell: Cell, column: Field, source: str, unit: Unit) -> Self:
        if isinstance(cell, float) and not math.isfinite(cell):
            cell = None
        is_name = isinstance(cell, int | float) and (
            column.is_key or column.kind != "number" or is_year(cell, column.unit, column.name)
        )
        return cls(cell, column.kind, unit, (source,), is_name, bool(P_VALUE_NAME.search(column.name)))

    @classmethod
    def assumed(cls, assumption: Assumption, name: str) -> Self:
        """An assumption's value, which is printed as it was declared, without rounding."""
        decimals = f"{assumption.value:.10f}".rstrip("0").partition(".")[2]
        return cls(assumption.value, "number", Unit.of(assumption.unit), (name,), digits=len(decimals))

    @property
    def present(self) -> int | float | str:
        if self.cell is None:
            raise Unavailable("not_computable", ", ".join(self.sources))
        return self.cell

    @property
    def number(self) -> float:
        if isinstance(cell := self.present, str) or self.kind == "truth":
            raise BadExpression(f"it needs a number, and was given a {self.kind}")
        return cell


@dataclass(frozen=True)
class ResultColumn:
    table: "ResultTable"
    values: list[Value]

    @property
    def filled(self) -> list[Value]:
        return [value for value in self.values if value.cell is not None]


@dataclass(frozen=True)
class Row:
    table: "ResultTable"
    index: int
    sources: tuple[str, ...]
    """Of the key that chose it."""

    def cell(self, name: str) -> Value:
        value = self.table.column(name).values[self.index]
        return replace(value, sources=sources_of([value], self.sources))


@dataclass(frozen=True)
class ResultTable:
    name: str
    calculation: Calculation

    def find_field(self, name: str) -> Field | None:
        fields = self.calculation.fields
        exact = [column for column in fields if column.name == name]
        return next(iter(exact or [column for column in fields if _loose(column.name) == _loose(name)]), None)

    def field(self, name: str) -> Field:
        if column := self.find_field(name):
            return column
        names = ", ".join(repr(column.name) for column in self.calculation.fields)
        raise BadExpression(f"{self.name} has no column {name!r}. Its columns are {names}")

    def column(self, name: str) -> ResultColumn:
        column = self.field(name)
        position = self.calculation.fields.index(column)
        unit = replace(Unit.of(column.unit, column.name), period=self.period)
        cells = (row[position] for row in self.calculation.rows)
        return ResultColumn(self, [Value.recorded(cell, column, self.name, unit) for cell in cells])

    def find_row(self, key: Sequence[Value]) -> int | None:
        wanted = [_key_text(part.present) for part in key]
        keys = [[_key_text(cell) for cell in row[: len(key)]] for row in self.calculation.rows]
        if wanted in keys:
            return keys.index(wanted)
        if any(part.sources for part in key):
            return None
        alike = [n for n, row in enumerate(keys) if list(map(_loose, row)) == list(map(_loose, wanted))]
        return alike[0] if len(alike) == 1 else None

    def row(self, key: Sequence[Value]) -> Row:
        names = [column.name for column in self.calculation.keys]
        if len(key) != len(names):
            raise BadExpression(f"a row of {self.name} is chosen by {names}, not by {len(key)} key(s)")
        if (index := self.find_row(key)) is None:
            raise Unavailable("no_key", f"{self.name}[{', '.join(str(part.cell) for part in key)}]")
        return Row(self, index, sources_of(key))

    def key(self, index: int) -> list[Value]:
        return [self.column(column.name).values[index] for column in self.calculation.keys]

    @cached_property
    def period(self) -> str:
        """The time that a row covers, if the table is keyed by date alone."""
        if [column.kind for column in self.calculation.keys] != ["date"]:
            return ""
        try:
            days = sorted(datetime.fromisoformat(str(row[0])) for row in self.calculation.rows)
        except ValueError:
            return ""
        return _PERIOD_OF_DAYS.get(min(((b - a).days for a, b in pairwise(days)), default=0), "")


@dataclass(frozen=True)
class Several:
    """A list in a condition, or the key of a table that has more than one."""

    values: list[Value]


Operand = Value | ResultColumn | Row | ResultTable | Several


def sources_of(values: Iterable[Value], more: Iterable[str] = ()) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(source for value in values for source in value.sources), *more]))


def unknown(what: str, name: str, known: Iterable[str]) -> BadExpression:
    names = list(known)
    closest = difflib.get_close_matches(name, names, n=5, cutoff=0.4) or names[:20]
    return BadExpression(f"there is no {what} {name!r}. The closest are: {', '.join(closest) or 'none'}")


def _key_text(cell: Cell) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _loose(text: str) -> str:
    """Forgives case, and an underscore for a space or a hyphen."""
    return re.sub(r"(?<=\w)[\s_-]+", "_", unicodedata.normalize("NFKC", text).casefold().strip())
