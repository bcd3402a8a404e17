"""Storing a result's pieces, and giving each column one type with a note on whatever that changes."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import Column, Decision
from nbagents.sources.databases.python_values import MIXED_AS_TEXT, NUMBERS_AS_TEXT
from nbagents.sources.databases.read_session import Sent
from nbagents.sources.files.formats.frames import TypedTable, plain_storage, recast
from nbagents.sources.files.grid import CellGrid
from nbagents.sources.reading_notes import note

_EXACT_DIGITS = 15
_NUMBER_SHAPE = r"^\s*(-?\d+(\.\d+)?([eE][-+]?\d+)?)?\s*$"
_ARROW_TYPES = {
    "integer": pa.int64(),
    "number": pa.float64(),
    "boolean": pa.bool_(),
    "date": pa.date32(),
    "datetime": pa.timestamp("us"),
}


@dataclass
class FetchedColumn:
    """What the pieces of one column have held so far."""

    sent: Sent
    types: set[pa.DataType] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)
    """The values that were changed, by the phrase that says how."""
    is_mixed: bool = False
    has_long_numbers: bool = False

    def stored(self, values: pa.Array) -> pa.Array:
        if values.type == pa.null():
            return values
        if self.sent == "decimal" or values.type == NUMBERS_AS_TEXT:
            values = self._numbers(recast(values, pa.string()))
        elif self.sent == "interval":
            micro = pc.round(pc.multiply(values.cast(pa.float64()), 1e6))
            values = micro.cast(pa.int64()).cast(pa.duration("us"))
        elif self.sent in ("date", "zoned") and values.type in (MIXED_AS_TEXT, pa.string()):
            values = self._real_dates(recast(values, pa.string()))
        self.is_mixed |= values.type == MIXED_AS_TEXT
        if values.type == pa.null():
            return values
        values = plain_storage(values)
        if pa.types.is_date(values.type) or pa.types.is_timestamp(values.type):
            values = self._on_the_calendar(values)
        self.types.add(values.type)
        return values

    def _numbers(self, text: pa.Array) -> pa.Array:
        if not pc.any(pc.match_substring_regex(text, r"[^-\d]")).as_py():
            try:
                return text.cast(pa.int64())
            except pa.ArrowInvalid:
                self.has_long_numbers = True
                return text
        long = text.filter(pc.greater(pc.binary_length(text), _EXACT_DIGITS + 1))
        digits = pc.utf8_trim(pc.replace_substring_regex(long, r"[-.]|[eE].*", ""), "0")
        doubtful = long.filter(pc.greater(pc.binary_length(digits), _EXACT_DIGITS)).to_pylist()
        self.counts["rounded"] += sum(Decimal(repr(float(each))) != Decimal(each) for each in doubtful)
        return text.cast(pa.float64())

    def _real_dates(self, text: pa.Array) -> pa.Array:
        """MySQL has dates such as 0000-00-00 and 2024-02-30, which drivers leave as text."""
        times = [_time(each) for each in text.to_pylist()]
        self.counts["impossible_dates"] += times.count(None) - text.null_count
        return pa.array(times, pa.timestamp("us")) if any(times) else pa.nulls(len(times))

    def _on_the_calendar(self, values: pa.Array) -> pa.Array:
        is_date = pa.types.is_date(values.type)
        ends = (date.min, date.max) if is_date else (datetime.min, datetime(9999, 12, 31))
        if not is_date and (values.type.unit != "us" or values.type.tz):
            return values
        first, last = (pa.scalar(end, values.type) for end in ends)
        if beyond := pc.or_(pc.less_equal(values, first), pc.greater_equal(values, last)).true_count:
            self.counts["endless_dates"] += beyond
            within = pc.max_element_wise(values, first, skip_nulls=False)
            return pc.min_element_wise(within, last, skip_nulls=False)
        return values

    def final_type(self, earlier: Column | None) -> pa.DataType:
        if not self.types:
            # Nothing but NULL says nothing of the type, and last month's scripts expect theirs.
            return _ARROW_TYPES.get(earlier.type if earlier else "", pa.string())
        if len(self.types) == 1:
            return next(iter(self.types))
        if self.types == {pa.date32(), pa.timestamp("us")}:
            return pa.timestamp("us")
        others = self.types - {pa.int64(), pa.float64(), *([pa.string()] if self.has_long_numbers else [])}
        return (
            pa.float64() if pa.float64() in self.types and not others and not self.is_mixed else pa.string()
        )


def _time(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text or "")
    except ValueError:
        return None


def settle_columns(
    table: TypedTable,
    columns: list[FetchedColumn],
    earlier: Collection[Column],
    zone: str,
) -> list[Decision]:
    """Makes the stored pieces read as one type for each column, and says what was changed."""
    before, decisions = {column.name: column for column in earlier}, []
    for (number, name), column in zip(table.names.items(), columns, strict=True):
        kind = column.final_type(before.get(name))
        if kind == pa.float64() and column.types - {kind}:
            column.counts["rounded"] += sum(map(_too_long_for_floats, table.grid.column(number)))
        table.grid.views[number] = partial(_as_type, kind)
        if kind == pa.string() and column.has_long_numbers and not column.is_mixed:
            decisions.append(note("long_numbers", column=name, caution=True))
        elif kind == pa.string() and (column.is_mixed or len(column.types) > 1):
            table.mixed.add(number)
        for key, count in (+column.counts).items():
            decisions.append(note(key, column=name, count=count, caution=key != "rounded"))
        if column.types and column.sent == "zoned":
            decisions.append(note("zone_dropped", column=name, zone=zone, caution=True))
        if column.types and column.sent == "interval":
            decisions.append(note("months_as_days", column=name))
    return decisions


def _too_long_for_floats(values: pa.Array) -> int:
    if values.type == pa.int64():
        whole = values.drop_null().to_numpy()
        return sum(int(float(each)) != each for each in whole[np.abs(whole) > 2**53].tolist())
    is_text = values.type == pa.string()
    return pc.greater(pc.binary_length(values), _EXACT_DIGITS + 1).true_count if is_text else 0


def _as_type(kind: pa.DataType, values: pa.Array) -> pa.Array:
    if values.type == pa.binary() != kind:
        return pa.array([None if each is None else f"0x{each.hex()}" for each in values.to_pylist()], kind)
    return values if values.type == kind else values.cast(kind, safe=False)


def retype_text(table: TypedTable, columns: list[FetchedColumn], date_columns: Collection[str]) -> None:
    """Has SQLite's text read as a file's cells are, where it stands for dates or numbers."""
    is_text = [column.types == {pa.string()} for column in columns]
    # An imported CSV file has nothing but text.
    is_import = all(column.types <= {pa.string()} for column in columns)
    for number in np.flatnonzero(is_text).tolist():
        if table.written[number] in date_columns or (is_import and _holds_numbers(table.grid, number)):
            table.mixed.add(number)


def _holds_numbers(grid: CellGrid, number: int) -> bool:
    shaped = (pc.match_substring_regex(piece, _NUMBER_SHAPE) for piece in grid.column(number))
    return not any(each.false_count for each in shaped)
