"""Comparing a recorded result with its check's, or with its own earlier self."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from nbagents.errors import BadCheck
from nbagents.records.results import Calculation, Cell, Field

SQL_TOLERANCE = 1e-9
PYTHON_TOLERANCE = 1e-6
"""Fitted models converge to fewer digits than sums agree on."""
FLOOR = 1e-12


@dataclass(frozen=True)
class Difference:
    """One place where a script and its check disagree. Its values are for the user, and for no model."""

    key: str
    field: Field | None
    """None for a row that one side lacks. The other side then holds its key."""
    script: Cell
    check: Cell


def column_order(calculation: Calculation, columns: Sequence[str]) -> list[int]:
    """Where the check has each of the calculation's columns: by name, or else by position."""
    wanted = [field.name.lower() for field in calculation.fields] or ["value"]
    given = [column.lower() for column in columns]
    if set(wanted) <= set(given):
        return [given.index(name) for name in wanted]
    if len(given) != len(wanted):
        raise BadCheck(f"It returns {len(given)} columns. Return {len(wanted)}: {', '.join(wanted)}.")
    return list(range(len(wanted)))


def differences(calculation: Calculation, rows: list[list[Cell]], tolerance: float) -> list[str]:
    """The places that differ, without the values of either side."""
    found = list(differing_cells(calculation, rows, tolerance))
    if calculation.kind != "table" or calculation.collection:
        # The keys of a list or a set would give its value away.
        return ["the items" if calculation.collection else "the value"] if found else []
    places = []
    for key, in_row in groupby(found, lambda difference: difference.key):
        cells = list(in_row)
        lacking = "not in the script" if cells[0].script is None else "only in the script"
        places.append(f"{key}: {', '.join(cell.field.name if cell.field else lacking for cell in cells)}")
    return places


def differing_cells(
    calculation: Calculation, rows: list[list[Cell]], tolerance: float
) -> Iterator[Difference]:
    """Where a calculation differs from the `rows` that its check gave."""
    if calculation.kind != "table":
        if len(rows) > 1:
            raise BadCheck("It returns several rows. Return one.")
        if not same(calculation.value, value := rows[0][0] if rows else None, tolerance):
            yield Difference("", calculation.as_field, calculation.value, value)
        return
    width = len(calculation.keys)
    checked = {tuple(map(_canonical, row[:width])): row for row in rows}
    if len(checked) < len(rows):
        raise BadCheck(f"Return one row for each {', '.join(key.name for key in calculation.keys)}.")
    for row in calculation.rows:
        key = " / ".join(map(str, row[:width]))
        other = checked.pop(tuple(map(_canonical, row[:width])), None)
        if other is None:
            yield Difference(key, None, key, None)
            continue
        for field, ours, theirs in list(zip(calculation.fields, row, other, strict=True))[width:]:
            if not same(ours, theirs, tolerance):
                yield Difference(key, field, ours, theirs)
    for row in checked.values():
        yield Difference(key := " / ".join(map(str, row[:width])), None, None, key)


def same(ours: Cell, theirs: Cell, tolerance: float) -> bool:
    if not (isinstance(ours, int | float) and isinstance(theirs, int | float)):
        return _canonical(ours) == _canonical(theirs)
    if ours == int(ours) and theirs == int(theirs) and abs(ours) < 2**53:
        return ours == theirs
    return math.isclose(ours, theirs, rel_tol=tolerance, abs_tol=FLOOR)


def has_same_values(old: Calculation, new: Calculation) -> bool:
    """Whether a result is as it was, but for the order of its rows and the noise in a sum."""
    if [(f.name, f.is_key) for f in old.fields] != [(f.name, f.is_key) for f in new.fields]:
        return False
    rows = new.rows if new.kind == "table" else [[new.value]]
    try:
        return old.unit == new.unit and not any(differing_cells(old, rows, SQL_TOLERANCE))
    except BadCheck:  # Keys such as "1" and "true", which count as one in a check.
        return old.rows == new.rows


def _canonical(cell: Cell) -> str | None:
    """One spelling for what engines spell differently: 3 and "3", true and 1, a month and its first day."""
    if cell is None:
        return None
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.12g}"
    text = str(cell)
    if re.fullmatch(r"\d{4}-\d\d", text):
        return f"{text}-01"
    return {"true": "1", "false": "0"}.get(text, text)
