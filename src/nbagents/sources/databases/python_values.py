"""From the Python values that a driver gives to Arrow columns."""

import json
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from decimal import Decimal
from types import NoneType
from typing import Any

import pyarrow as pa

NUMBERS_AS_TEXT = pa.large_string()
"""The type of a piece of exact numbers, written out."""
MIXED_AS_TEXT = pa.string_view()
"""The type of a piece in which numbers or dates stand among text."""
_PLAIN = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    bytes: pa.binary(),
    date: pa.date32(),
    timedelta: pa.duration("us"),
}


def arrow_column(values: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, values)) - {NoneType}
    if not kinds:
        return pa.nulls(len(values))
    if kinds == {datetime}:
        times = pa.array(values)
        return times.cast(pa.timestamp("us", "UTC")) if times.type.tz else times
    if kinds == {memoryview}:
        return pa.array(values, pa.binary())
    try:
        if len(kinds) == 1 and (plain := _PLAIN.get(next(iter(kinds)))):
            return pa.array(values, plain)
        if kinds == {int, float}:
            return pa.array(values, pa.float64())
    except (OverflowError, pa.ArrowInvalid):
        pass  # Whole numbers that are too long are written out below.
    is_exact, is_mixed = kinds <= {int, float, Decimal}, bool(kinds & {int, float, Decimal, date, datetime})
    kind = NUMBERS_AS_TEXT if is_exact else MIXED_AS_TEXT if is_mixed else pa.string()
    return pa.array([None if value is None else _text(value) for value in values], kind)


def _text(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, bytes):
        return f"0x{value.hex()}"
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
