"""The arithmetic, comparisons and functions of the report language."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from functools import reduce
from typing import Any, Literal

from nbagents.language import units
from nbagents.language.numerals import NUMERAL
from nbagents.language.percentages import scaled, side_by_side
from nbagents.language.units import PERIODS, TALLY, Unit, UnitError
from nbagents.language.values import (
    SIDES,
    BadExpression,
    Hundreds,
    Operand,
    ResultColumn,
    ResultTable,
    Row,
    Several,
    Unavailable,
    Value,
    are_equal,
    sources_of,
)

COMPARISONS: Mapping[str, Callable[[Any, Any], bool]] = {
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Eq": operator.eq,
    "NotEq": operator.ne,
}


def scalar(operand: Operand) -> Value:
    """The operand as one value. A row, column or table is refused."""
    match operand:
        case Value():
            return operand
        case Several(values):
            return Value(" / ".join(str(v.present) for v in values), "label", sources=sources_of(values))
        case Row(table) | ResultColumn(table) | (ResultTable() as table):
            fields = table.calculation.fields
            key = ", ".join(f'"<{column.name}>"' for column in table.calculation.keys)
            raise BadExpression(
                f"this is a {type(operand).__name__.lower()}, not one value. "
                f"Write {table.name}[{key}].<column> "
                f"(columns: {', '.join(column.name for column in fields)}), or table({table.name})"
            )


def is_true(operand: Operand) -> bool:
    if isinstance(operand, ResultColumn):
        raise BadExpression("a condition on a column needs all(...), any(...) or count(...) around it")
    value = scalar(operand)
    if value.kind != "truth" and value.present not in ("true", "false"):
        raise BadExpression("a condition compares values, as in week2 > week1")
    return value.present == "true"


def truth(holds: bool, sources: tuple[str, ...]) -> Value:
    return Value(str(holds).lower(), "truth", sources=sources)


def by_row(operation: Callable[..., Value], *operands: Operand) -> Operand:
    """Applies an operation to values, or row by row where there are columns."""
    columns = [operand for operand in operands if isinstance(operand, ResultColumn)]
    if not columns:
        return operation(*map(scalar, operands))
    table = columns[0].table
    for other in (column.table for column in columns[1:]):
        if table.key_texts and other.key_texts and set(table.key_texts).isdisjoint(other.key_texts):
            raise BadExpression("columns of different tables can't be combined unless they share keys")
        table = table.with_keys_of(other)
    operands = tuple(aligned(o, table) if isinstance(o, ResultColumn) else o for o in operands)
    values = []
    for row in range(len(table.key_texts)):
        arguments = [o.values[row] if isinstance(o, ResultColumn) else scalar(o) for o in operands]
        try:
            values.append(operation(*arguments))
        except Unavailable:
            values.append(Value(None, "number", sources=sources_of(arguments)))
    return ResultColumn(table, values)


def aligned(column: ResultColumn, table: ResultTable) -> ResultColumn:
    """A column's values for the rows of a table, by key. A row that it lacks has no value."""
    if column.table.key_texts == table.key_texts:
        return column
    by_key = dict(zip(column.table.key_texts, column.values, strict=True))
    absent = Value(None, "number", sources=(column.table.name,))
    return ResultColumn(table, [by_key.get(key, absent) for key in table.key_texts])


def _number(result: float, unit: Unit, *operands: Value) -> Value:
    cell = result if math.isfinite(result) else None
    return Value(cell, "number", unit, sources_of(operands))


def add(a: Value, b: Value) -> Value:
    a, b = side_by_side(a, b)
    return _plus(a, b, 1, replace(units.common(a.unit, b.unit), period=""))


def subtract(a: Value, b: Value) -> Value:
    if a.kind == b.kind == "date":
        return _number((_moment(a) - _moment(b)).total_seconds() / 86_400, Unit.of("days"), a, b)
    a, b = side_by_side(a, b)
    return _plus(a, b, -1, units.difference(a.unit, b.unit))


def _plus(a: Value, b: Value, sign: int, unit: Unit) -> Value:
    total = 0 if are_equal(a.number, -sign * b.number) else a.number + sign * b.number
    return replace(
        _number(total, unit, a, b), hundreds=a.hundreds if a.hundreds == b.hundreds else Hundreds()
    )


def multiply(a: Value, b: Value, *, is_printed: bool = True) -> Value:
    """Where the product is only tested and needs no unit to print, a count is as good as a plain number."""
    try:
        unit, implied = units.product(a.unit, b.unit)
    except UnitError:
        amounts = [value.unit for value in (a, b) if not _is_count(value.unit)]
        if is_printed or len(amounts) == 2:
            raise
        unit, implied = next(iter(amounts), Unit(scale="any")), 0
    return scaled(a.number * b.number, unit, implied, a, b)


def _is_count(unit: Unit) -> bool:
    """Of things, or of days and the like."""
    return unit.counts_things or all(name in PERIODS and power == 1 for name, power in unit.powers)


def divide(a: Value, b: Value) -> Value:
    unit, implied = units.quotient(a.unit, b.unit)
    return scaled(_ratio(a.number, b), unit, implied, a, b, is_quotient=True)


def _ratio(number: float, divisor: Value) -> float:
    if not divisor.number:
        raise Unavailable("not_computable", ", ".join(divisor.sources))
    return number / divisor.number


def _moment(value: Value) -> datetime:
    try:
        return datetime.fromisoformat(str(value.present)).replace(tzinfo=None)
    except ValueError:
        raise BadExpression(f"{value.cell!r} is not a date such as 2025-05-01") from None


def negate(a: Value) -> Value:
    return replace(a, cell=-a.number)


def compare(name: str, a: Value, b: Value) -> Value:
    a, b = side_by_side(a, b)
    left, right = a.present, b.present
    if isinstance(left, str) != isinstance(right, str):
        if name not in ("Eq", "NotEq") or not (a.is_name or b.is_name or "label" in (a.kind, b.kind)):
            raise BadExpression(f"it compares a {a.kind} with a {b.kind}")
        if any(side.is_amount and side.sources for side in (a, b)):
            raise BadExpression("it compares an amount with a label")
        left, right = str(left), str(right)
    elif not isinstance(left, str):
        units.common(a.unit, b.unit)
        right = left if are_equal(a.number, b.number) else right
    return truth(COMPARISONS[name](left, right), sources_of([a, b]))


def _share(part: Value, whole: Value) -> Value:
    if not (part.unit.counts_things and whole.unit.counts_things):
        units.common(part.unit, whole.unit)
    return _number(_ratio(part.number, whole) * 100, Unit.of("%"), part, whole)


def change(new: Value, old: Value) -> Value:
    if not old.unit.has_true_zero:
        raise BadExpression(f"{old.unit.text} has no true zero, so give the difference and no percentage")
    return _number(_ratio(subtract(new, old).number, _absolute(old)) * 100, Unit.of("%"), new, old)


def _delta(new: Value, old: Value) -> Value:
    """A percentage moves by points, a temperature by degrees, and anything else by percent."""
    is_relative = new.unit.has_true_zero and not new.unit.is_percentage
    return replace((change if is_relative else subtract)(new, old), is_signed=True)


def _percent(ratio: Value) -> Value:
    if ratio.unit.powers or ratio.unit.is_percentage:
        raise BadExpression(f"percent() takes a plain ratio, and this is in {ratio.unit}")
    return _number(ratio.number * 100, Unit.of("%"), ratio)


def _absolute(value: Value) -> Value:
    return replace(value, cell=abs(value.number), is_signed=False, up="")


def _column(operand: Operand) -> ResultColumn:
    if not isinstance(operand, ResultColumn):
        raise BadExpression("it needs a column, as in by_region.revenue")
    return operand


def _gather(operands: tuple[Operand, ...]) -> list[Value]:
    values: list[Value] = []
    for operand in operands:
        if isinstance(operand, ResultColumn) and not operand.filled:
            raise Unavailable("not_computable", operand.table.name)
        values += operand.filled if isinstance(operand, ResultColumn) else _listed(operand)
    if not values:
        raise BadExpression("it needs a column or some values")
    return values


def _listed(operand: Operand) -> list[Value]:
    return operand.values if isinstance(operand, Several) else [scalar(operand)]


def _extreme(comparison: str, *operands: Operand) -> Value:
    values = _gather(operands)
    best = reduce(lambda a, b: a if is_true(compare(comparison, a, b)) else b, values)
    return replace(best, sources=sources_of(values))


def _sum(*operands: Operand) -> Value:
    match operands:
        case [ResultColumn(table, [])]:
            return Value(0, "number", Unit(scale="any"), (table.name,))
    return reduce(add, _gather(operands))


def _mean(*operands: Operand) -> Value:
    values = _gather(operands)
    total = _sum(*values)
    mean = _number(total.number / len(values), values[0].unit.per_period(), *values)
    return replace(mean, hundreds=total.hundreds)


def _ranked(operand: Operand, n: Operand | None, *, descending: bool) -> Operand:
    """The key in n-th place or, without `n`, all that tie for the first."""
    column, place = _column(operand), 1 if n is None else scalar(n).cell
    if not isinstance(place, int) or place < 1:
        raise BadExpression("n is a whole number from 1")
    rows = [row for row, value in enumerate(column.values) if value.cell is not None]
    if place > len(rows):
        raise Unavailable("not_computable", column.table.name)
    rows.sort(key=lambda row: column.values[row].present, reverse=descending)
    best, sources = column.values[rows[place - 1]].cell, sources_of(column.values, [column.table.name])
    chosen = [rows[place - 1]] if n else [row for row in rows if are_equal(column.values[row].cell, best)]
    keys = [
        tuple(replace(part, sources=sources) for part in column.table.key(row))
        for row in sorted(chosen, key=column.table.key_texts.__getitem__)
    ]
    names = [key[0] if len(key) == 1 else Several(list(key)) for key in keys]
    if len(names) == 1:
        return names[0]
    return replace(listed(list(map(scalar, names)), sources), tied_keys=tuple(keys))


def listed(items: list[Value], sources: tuple[str, ...]) -> Value:
    """Some labels as one value."""
    return Value(str([item.cell for item in items]), "label", sources=sources, items=tuple(items))


def _side(kind: Literal["direction", "comparison"], a: Operand, *rest: Operand) -> Value:
    """Which way `a` lies from the value after it, or from zero. Any more are the words to print for that."""
    first, others = scalar(a), list(map(scalar, rest))
    is_from_zero = not others or (others[0].kind == "label" and not others[0].sources)
    second = Value(0, "number", Unit(scale="any")) if is_from_zero else others.pop(0)
    words = tuple(str(word.cell) for word in others if word.kind == "label" and not word.sources)
    if len(words) != len(others) or len(words) not in (0, 2, 3) or NUMERAL.search("".join(words)):
        raise BadExpression('its words are those for more, less and equal, as in "rose", "fell", "held"')
    side = next(
        s for s, sign in zip(SIDES, ("Gt", "Lt", "Eq"), strict=True) if is_true(compare(sign, first, second))
    )
    return Value(side, kind, sources=sources_of([first, second]), words=words)


def _rank(operand: Operand, *key: Operand) -> Value:
    column = _column(operand)
    row = column.table.row([value for part in key for value in _listed(part)])
    own = row.of(column)
    ahead = sum(is_true(compare("Gt", value, own)) for value in column.filled)
    return Value(ahead + 1, "number", sources=sources_of([own], row.sources))


def _count(operand: Operand) -> Value:
    if isinstance(operand, ResultTable):
        return Value(len(operand.calculation.rows), "number", TALLY, (operand.name,))
    column = _column(operand)
    total = sum(value.kind not in ("truth", "boolean") or is_true(value) for value in column.filled)
    return Value(total, "number", TALLY, sources_of(column.values, [column.table.name]))


def _quantify(operand: Operand, *, everywhere: bool) -> Value:
    """A row without a value doesn't count as meeting the condition."""
    values = operand.values if isinstance(operand, Several) else _column(operand).values
    met = [value.cell is not None and is_true(value) for value in values]
    return truth(all(met) if everywhere else any(met), sources_of(_gather((operand,))))


def contains(item: Value, among: Operand) -> Value:
    if isinstance(among, Value):  # The leaders, of which there may be one.
        among = Several(list(among.items or [among]))
    values = among.values if isinstance(among, Several) else _column(among).filled
    found = any(is_true(compare("Eq", item, value)) for value in values)
    # An empty list has no value to name it as the source.
    return truth(
        found, sources_of([item, *values], [among.table.name] if isinstance(among, ResultColumn) else [])
    )


FUNCTIONS: Mapping[str, Callable[..., Operand]] = {
    "top": lambda column, n=None: _ranked(column, n, descending=True),
    "bottom": lambda column, n=None: _ranked(column, n, descending=False),
    "rank": _rank,
    "direction": lambda new, *old_and_words: _side("direction", new, *old_and_words),
    "compare": lambda value, *other_and_words: _side("comparison", value, *other_and_words),
    "max": lambda *values: _extreme("GtE", *values),
    "min": lambda *values: _extreme("LtE", *values),
    "sum": _sum,
    "mean": _mean,
    "count": _count,
    "share": lambda part, whole: by_row(_share, part, whole),
    "change": lambda new, old: by_row(change, new, old),
    "delta": lambda new, old: by_row(_delta, new, old),
    "percent": lambda ratio: by_row(_percent, ratio),
    "abs": lambda value: by_row(_absolute, value),
    "all": lambda condition: _quantify(condition, everywhere=True),
    "any": lambda condition: _quantify(condition, everywhere=False),
}
