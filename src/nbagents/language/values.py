"""What an expression in a report stands for: a value, a column, a row or a table, each with its sources."""

import difflib
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, Self

from nbagents.language.formatting import P_VALUE_NAME, is_year
from nbagents.language.units import Unit
from nbagents.records.results import Assumption, Calculation, Cell, Field

NOISE = 1e-12
"""Floats closer than this, relatively, are equal: a sum's last digit must not decide a claim."""
_PERIOD_OF_DAYS = {1: "day", 7: "week", 28: "month", 29: "month", 30: "month", 31: "month"}
SIDES = ("up", "down", "level")
"""The cells of a direction or a comparison."""


class BadExpression(ValueError):
    """A mistake in an expression. The message tells the writer how to mend it."""


class Unavailable(Exception):
    """The expression is sound, but this data gives it no value that may be printed."""

    def __init__(
        self, reason: Literal["mismatch", "stale", "not_computable", "no_key", "tie"], subject: str
    ) -> None:
        super().__init__(reason, subject)
        self.reason = reason
        self.subject = subject


class Hundreds(NamedTuple):
    """The powers of 100 in a product that have yet to be matched with each other."""

    typed: int = 0
    """-1 in `total / 100`."""
    implied: int = 0
    """-1 in `total * rate`, if the rate is a percentage."""


@dataclass(frozen=True)
class Value:
    cell: Cell
    kind: Literal["number", "label", "date", "boolean", "truth", "direction", "comparison"]
    unit: Unit = field(default_factory=Unit)
    sources: tuple[str, ...] = ()
    """The calculations and assumptions that it comes from."""
    is_name: bool = False
    """A number that names something: a key or a year."""
    is_p_value: bool = False
    """A p-value of zero is only too small for a float, and is printed as a bound."""
    hundreds: Hundreds = field(default_factory=Hundreds)
    digits: int | None = None
    is_exact: bool = False
    """The writer asked for it in full, where a sentence would shorten it."""
    is_signed: bool = False
    """A change, printed with a plus if it is a rise."""
    up: Literal["", "good", "bad"] = ""
    """What the writer says that a rise is."""
    items: tuple["Value", ...] | None = None
    """Of a list, a set or a tie, which is printed as one value."""
    tied_keys: tuple[tuple["Value", ...], ...] = ()
    """The keys of the rows that share the first or the last place."""
    words: tuple[str, ...] = ()
    """For a direction or a comparison, the writer's own for each of the SIDES."""

    @classmethod
    def of(cls, name: str, calculation: Calculation, behind: Iterable[str] = ()) -> "Value":
        """A recorded result that a sentence can hold: a single value, a list or a set."""
        if calculation.collection:
            items = ResultTable(name, calculation).column(calculation.fields[-1].name).values
            return cls(str(calculation.items), "label", sources=(name,), items=tuple(items))
        column = calculation.as_field.model_copy(update={"name": name})
        return cls.recorded(calculation.value, column, name, Unit.of(calculation.unit, name, behind))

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
    def is_amount(self) -> bool:
        """Whether it is a number that measures something, unlike a year or a key. Its cell may be empty."""
        return self.kind == "number" and not self.is_name

    @property
    def is_figure(self) -> bool:
        """Whether it is an amount that has a value."""
        return self.is_amount and isinstance(self.cell, int | float)

    @property
    def is_side(self) -> bool:
        """Whether it is printed as one of three words."""
        return self.kind in ("direction", "comparison")

    @property
    def tone(self) -> Literal["", "good", "bad"]:
        if not (self.up and isinstance(self.cell, int | float) and self.cell):
            return ""
        return "good" if (self.cell > 0) == (self.up == "good") else "bad"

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
    places: tuple[int, ...]
    """More than one if a tie chose it."""
    sources: tuple[str, ...]
    """Of the key that chose it."""

    def cell(self, name: str) -> Value:
        return self.of(self.table.column(name))

    def of(self, column: ResultColumn) -> Value:
        """Its value in a column. Tied rows have one only if they agree on it."""
        value, *others = (column.values[place] for place in self.places)
        if not all(are_equal(value.cell, other.cell) for other in others):
            raise Unavailable("tie", self.table.name)
        return replace(value, sources=sources_of([value], self.sources))


@dataclass(frozen=True)
class ResultTable:
    name: str
    calculation: Calculation
    chosen_by: tuple[str, ...] | None = None
    """For a part of the recorded table, the sources of the keys or the condition that chose it."""
    behind: tuple[str, ...] = ()
    """The source columns that it was computed from."""

    @property
    def is_part(self) -> bool:
        return self.chosen_by is not None

    def part(
        self, rows: Iterable[int], without: Collection[str], chosen_by: Iterable[Value]
    ) -> "ResultTable":
        """Some rows. The keys that they were chosen by are dropped, unless no other would be left."""
        fields = self.calculation.fields
        dropped = {key.name for key in self.calculation.keys if key.name in without}
        dropped = dropped if len(dropped) < len(self.calculation.keys) else set()
        kept = [place for place, column in enumerate(fields) if column.name not in dropped]
        cells = [[self.calculation.rows[row][place] for place in kept] for row in rows]
        smaller = self.calculation.model_copy(update={"fields": [fields[p] for p in kept], "rows": cells})
        return replace(self, calculation=smaller, chosen_by=sources_of(chosen_by, self.chosen_by or ()))

    def slice(self, key: Sequence[Value | None]) -> "ResultTable":
        """The rows whose first keys are these. None stands for any."""
        given = {place: part for place, part in enumerate(key) if part is not None}
        rows = [
            number
            for number, cells in enumerate(self.key_texts)
            if all(_loose(cells[place]) == _loose(_key_text(part.present)) for place, part in given.items())
        ]
        if not rows:
            raise Unavailable(
                "no_key", f"{self.name}[{', '.join(str(part.cell) for part in given.values())}]"
            )
        return self.part(rows, [self.calculation.keys[place].name for place in given], given.values())

    def with_keys_of(self, other: "ResultTable") -> "ResultTable":
        """With an empty row for each key that only the other has, unless one is a part of the other."""
        own, size = set(self.key_texts), len(self.calculation.keys)
        more = [
            row[:size]
            for row, key in zip(other.calculation.rows, other.key_texts, strict=True)
            if key not in own
        ]
        is_filtered = self.name == other.name and not (self.is_part and other.is_part)
        if not more or is_filtered:
            return self
        blanks = [None] * (len(self.calculation.fields) - size)
        rows = [*self.calculation.rows, *([*key, *blanks] for key in more)]
        return replace(self, calculation=self.calculation.model_copy(update={"rows": rows}))

    @cached_property
    def key_texts(self) -> list[tuple[str, ...]]:
        size = len(self.calculation.keys)
        return [tuple(map(_key_text, row[:size])) for row in self.calculation.rows]

    def find_field(self, name: str) -> Field | None:
        fields = self.calculation.fields
        # Models are shown each name with its unit or kind, and may copy both.
        exact = [c for c in fields if c.name == name] or [
            c for c in fields if f"{c.name} ({c.unit or c.kind})" == name
        ]
        return next(iter(exact or [column for column in fields if _loose(column.name) == _loose(name)]), None)

    def field(self, name: str) -> Field:
        if column := self.find_field(name):
            return column
        names = ", ".join(repr(column.name) for column in self.calculation.fields)
        raise BadExpression(f"{self.name} has no column {name!r}. Its columns are {names}")

    def column(self, name: str) -> ResultColumn:
        if name not in self._columns:
            self._columns[name] = self._values_of(self.field(name))
        return ResultColumn(self, list(self._columns[name]))

    @cached_property
    def _columns(self) -> dict[str, list[Value]]:
        return {}

    def _values_of(self, column: Field) -> list[Value]:
        position = self.calculation.fields.index(column)
        unit = replace(Unit.of(column.unit, column.name, self.behind), period=self.period)
        cells = (row[position] for row in self.calculation.rows)
        values = [Value.recorded(cell, column, self.name, unit) for cell in cells]
        if self.chosen_by:
            values = [replace(value, sources=sources_of([value], self.chosen_by)) for value in values]
        return values

    def find_row(self, key: Sequence[Value]) -> int | None:
        wanted, keys = tuple(_key_text(part.present) for part in key), self.key_texts
        if wanted in keys:
            return keys.index(wanted)
        if any(part.sources for part in key):
            return None
        alike = [n for n, row in enumerate(keys) if list(map(_loose, row)) == list(map(_loose, wanted))]
        return alike[0] if len(alike) == 1 else None

    def row(self, key: Sequence[Value]) -> Row:
        if tie := next((part for part in key if part.tied_keys), None):
            at = key.index(tie)
            rows = [self.row([*key[:at], *tied, *key[at + 1 :]]) for tied in tie.tied_keys]
            return Row(self, tuple(place for row in rows for place in row.places), sources_of(key))
        names = [column.name for column in self.calculation.keys]
        if len(key) != len(names):
            raise BadExpression(f"a row of {self.name} is chosen by {names}, not by {len(key)} key(s)")
        if (index := self.find_row(key)) is None:
            raise Unavailable("no_key", f"{self.name}[{', '.join(str(part.cell) for part in key)}]")
        return Row(self, (index,), sources_of(key))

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


def are_equal(a: Cell, b: Cell, tolerance: float = NOISE) -> bool:
    if isinstance(a, int | float) and isinstance(b, int | float) and float in (type(a), type(b)):
        return math.isclose(a, b, rel_tol=tolerance)
    return a == b


def unknown(what: str, name: str, known: Iterable[str]) -> BadExpression:
    names = list(known)
    closest = difflib.get_close_matches(name, names, n=5, cutoff=0.4) or names[:20]
    return BadExpression(f"there is no {what} {name!r}. The closest are: {', '.join(closest) or 'none'}")


def _key_text(cell: Cell) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _loose(text: str) -> str:
    """Forgives case, and an underscore for a space or a hyphen."""
    return re.sub(r"(?<=\w)[\s_-]+", "_", unicodedata.normalize("NFKC", text).casefold().strip())
