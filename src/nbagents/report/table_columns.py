"""The values that a table(...) shows: its chosen rows and columns, with any variance and total."""

import ast
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from nbagents.language.expression_syntax import constant, meaning_of_up
from nbagents.language.operations import add, change, subtract
from nbagents.language.phrases import phrases_for
from nbagents.language.readable_names import readable_name
from nbagents.language.units import Unit, UnitError, difference
from nbagents.language.values import BadExpression, ResultTable, Unavailable, Value
from nbagents.records.evidence import Ledger
from nbagents.records.results import Field
from nbagents.records.run_state import RunState
from nbagents.report.table_totals import totalled_fields

MOST_COLUMNS = 12
_TOO_WIDE = f"a page holds from 1 to {MOST_COLUMNS} columns, so choose them with columns=[...]"
_ROUNDING = 0.051
_Operation = Callable[[Value, Value], Value]
_Up = Literal["", "good", "bad"]


@dataclass(frozen=True)
class ShownColumn:
    field: Field
    header: str | None
    """The writer's or, for a variance, the catalogue's."""
    origin: str
    values: list[Value | None]
    """None in a row of sums, for a column that isn't added up."""
    rounded_like: str = ""
    """For a variance, the column whose decimals it takes."""

    @property
    def numbers(self) -> list[float]:
        cells = (value.cell for value in self.values if value and not value.is_name)
        return [cell for cell in cells if isinstance(cell, int | float)]


class TableColumns:
    """The `columns` that a table's options ask for. Raises BadExpression for options that don't fit it."""

    def __init__(
        self, table: ResultTable, given: dict[str, ast.expr], ledger: Ledger, state: RunState
    ) -> None:
        self._table, self._given = table, given
        self._words = phrases_for(state.language, "numbers")
        self._headers = _headers(table, given.get("columns"))
        self._compared = self._compared_fields()
        shown = [field for field, _ in self._headers]
        self._totalled: list[Field] = []
        if "total" in given:
            self._totalled = totalled_fields(table, shown, given["total"], ledger, state.semantics)
        if shown[0] in self._totalled:
            raise BadExpression("a total needs a first column of labels")
        if not table.calculation.rows:
            raise Unavailable("not_computable", table.name)
        self.rows, self.rest = self._order()
        """The places of the rows that are shown, and of those that `top` leaves out."""
        self.ranked = len(self.rows)
        self.has_total = bool(self._totalled)
        if self.has_total and len(self.rest) == 1:  # It takes no more room than "Other" would.
            self.rows, self.rest = self.rows + self.rest, []
        self._sums = [rows for rows in (self.rest, sorted(self.rows + self.rest)) if rows and self.has_total]
        self.columns = [
            ShownColumn(field, text, f"{table.name}.{field.name}", self._values(field))
            for field, text in self._headers
        ]
        for added in self._variances():
            self.columns = [
                *(each for each in self.columns if not _is_repeated(each, added, len(self.rows))),
                added,
            ]
        if len(self.columns) > MOST_COLUMNS:
            raise BadExpression(_TOO_WIDE)

    @property
    def renamed(self) -> dict[str, str]:
        return {field.name: text for field, text in self._headers if text is not None}

    @property
    def left_out(self) -> int:
        """How many rows the total of the variance leaves out, since they lack one of its two figures."""
        every = self.rows + self.rest
        return len(every) - len(self._paired(every)) if self._has_total_variance else 0

    @property
    def _has_total_variance(self) -> bool:
        return bool(self._compared) and all(field in self._totalled for field in self._compared)

    def additions(self) -> list[str]:
        """What code has added, as the Auditor is told of it."""
        said = []
        if self._totalled:
            names = ", ".join(field.name for field in self._totalled)
            said.append(f"a last row called “{self._words['total']}” adds up {names} over all rows")
        if self._compared:
            new, old = self._compared
            said.append(f"{new.name} less {old.name} is called “{self._words['variance']}”")
        if "up" in self._given:
            said.append(f"a rise is coloured as {ast.unparse(self._given['up'])}")
        return said

    def _values(self, field: Field) -> list[Value | None]:
        values = self._table.column(field.name).values
        sums = [
            _sum([values[row] for row in rows]) if field in self._totalled else None for rows in self._sums
        ]
        return [*(values[row] for row in self.rows), *sums]

    def _paired(self, rows: list[int]) -> list[int]:
        sides = [self._table.column(field.name).values for field in self._compared]
        return [row for row in rows if all(side[row].cell is not None for side in sides)]

    def _like_for_like(self, field: Field) -> list[Value | None]:
        """Its sums are over the rows that have both figures, so that a variance is the sum of its column."""
        values = self._table.column(field.name).values
        sums = [
            _sum([values[row] for row in self._paired(rows) or rows[:1]])
            if self._has_total_variance
            else None
            for rows in self._sums
        ]
        return [*(values[row] for row in self.rows), *sums]

    def _compared_fields(self) -> list[Field]:
        if "variance" not in self._given:
            if "up" in self._given:
                raise BadExpression("up= colours a variance, so it needs variance=")
            return []
        usage = 'variance names two columns of numbers, as in ("actual", "budget")'
        fields = [self._table.field(str(n)) for n in constant(self._given["variance"], tuple | list, usage)]
        if len(set(fields)) != 2 or len(fields) != 2 or any(f.kind != "number" or f.is_key for f in fields):
            raise BadExpression(usage)
        try:
            self._gap_unit = difference(*(Unit.of(field.unit, field.name) for field in fields))
        except UnitError as error:
            raise BadExpression(str(error)) from None
        return fields

    def _variances(self) -> list[ShownColumn]:
        """The difference and, unless that is in points or degrees, the percentage."""
        if not self._compared:
            return []
        new, old = self._compared
        pairs = list(zip(self._like_for_like(new), self._like_for_like(old), self._ups(), strict=True))
        a, b = (f"{self._table.name}.{field.name}" for field in self._compared)

        def column(name: str, unit: str, origin: str, operation: _Operation, like: str = "") -> ShownColumn:
            values = [_moved(operation, x, y, up) if x and y else None for x, y, up in pairs]
            return ShownColumn(
                Field(name=name, kind="number", unit=unit), self._words[name], origin, values, like
            )

        gap = column("variance", self._gap_unit.text, f"{a} - {b}", subtract, new.name)
        if self._gap_unit.is_percentage or not self._gap_unit.has_true_zero:
            return [gap]
        return [gap, column("relative_variance", "%", f"change({a}, {b})", change)]

    def _ups(self) -> list[_Up]:
        """For each row. A statement's lines may each have their own, and then the sums have none."""
        node = self._given.get("up")
        if not isinstance(node, ast.Dict):
            return [meaning_of_up(node) if node else ""] * (len(self.rows) + len(self._sums))
        by_row: dict[int | None, _Up] = {}
        for key, up in zip(node.keys, node.values, strict=True):
            label = constant(key or node, str, 'write up={"Revenue": "good", "Costs": "bad"}')
            by_row[self._table.find_row([Value(label, "label")])] = meaning_of_up(up)
        return [by_row.get(row, "") for row in [*self.rows, *[-1] * len(self._sums)]]

    def _order(self) -> tuple[list[int], list[int]]:
        order, given = list(range(len(self._table.calculation.rows))), self._given
        if "sort" in given:
            by = constant(given["sort"], str, 'sort is a column\'s name, as in "-revenue" for largest first')
            values = self._sorted_by(by.removeprefix("-"))
            filled = [row for row in order if values[row].cell is not None]
            filled.sort(key=lambda row: values[row].present, reverse=by.startswith("-"))
            order = filled + [row for row in order if values[row].cell is None]
        top = max(constant(given["top"], int, "top is a number of rows"), 1) if "top" in given else len(order)
        return order[:top], order[top:]

    def _sorted_by(self, name: str) -> list[Value]:
        if name == "variance" and self._compared and not self._table.find_field(name):
            sides = (self._table.column(field.name).values for field in self._compared)
            return [_moved(subtract, new, old, "") for new, old in zip(*sides, strict=True)]
        return self._table.column(name).values


def _is_repeated(column: ShownColumn, added: ShownColumn, rows: int) -> bool:
    """Whether a recorded column has the header and, but for rounding, the values of a variance."""

    def heading(each: ShownColumn) -> tuple[str, bool]:
        words = re.sub(r"\(.*\)|%", "", each.header or readable_name(each.field.name)).strip().casefold()
        return words, Unit.of(each.field.unit, each.field.name).is_percentage

    if column.field.kind != "number" or column.field.is_key or heading(column) != heading(added):
        return False
    pairs = zip(column.values[:rows], added.values, strict=False)
    filled = [(a.number, b.number) for a, b in pairs if a and b and None not in (a.cell, b.cell)]
    if all(math.isclose(a, b, abs_tol=_ROUNDING) for a, b in filled):
        return True
    raise BadExpression(
        f"variance= adds a column “{added.header}”, so give {column.field.name} another header"
    )


def _moved(operation: _Operation, new: Value, old: Value, up: _Up) -> Value:
    try:
        return replace(operation(new, old), is_signed=True, up=up)
    except Unavailable:
        return Value(None, "number", sources=new.sources)


def _sum(values: list[Value]) -> Value:
    """Empty cells are left out, as sum() leaves them."""
    filled = [value for value in values if value.cell is not None]
    return reduce(add, filled) if filled else values[0]


def _headers(table: ResultTable, node: ast.expr | None) -> list[tuple[Field, str | None]]:
    usage = 'columns is a list of names, or {"name": "Header"}'
    chosen = (
        constant(node, dict | list, usage) if node else [field.name for field in table.calculation.fields]
    )
    if not chosen:
        raise BadExpression(_TOO_WIDE)
    return [
        (table.field(str(name)), str(chosen[name]) if isinstance(chosen, dict) else None) for name in chosen
    ]
