"""Turns what pandas and DuckDB return into plain cells, the same way for a script and its check."""

import math
from collections.abc import Sequence, Set, ValuesView
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pandas as pd

from nbagents.records.results import Calculation, Cell, CellKind


def to_cell(value: Any) -> Cell:
    if isinstance(value, timedelta | np.timedelta64):
        raise TypeError("A duration has no unit of its own. Record it as a number of days or seconds.")
    if not pd.api.types.is_scalar(value):
        raise TypeError(
            "Record a number, label, date or bool, a flat list of them, a Series or a DataFrame, "
            f"not a {type(value).__name__}."
        )
    if pd.isna(value):
        return None
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | np.floating | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, datetime | np.datetime64):
        moment = pd.Timestamp(value).tz_localize(None)
        return moment.date().isoformat() if moment.time() == time() else moment.isoformat()
    return str(value)


def kind_of(values: Sequence[Any]) -> CellKind:
    present = [value for value in values if to_cell(value) is not None]
    if all(isinstance(to_cell(value), int | float) for value in present):
        return "number"
    if all(isinstance(value, bool | np.bool_) for value in present):
        return "boolean"
    return "date" if all(map(_is_date, present)) else "label"


def _is_date(value: Any) -> bool:
    return isinstance(value, date | np.datetime64) or (isinstance(value, pd.Period) and value.freqstr == "M")


def collection_of(value: Any) -> Literal["list", "set"] | None:
    if isinstance(value, set | frozenset):
        return "set"
    lists = (list, tuple, range, Set, ValuesView, np.ndarray, pd.Index, pd.api.extensions.ExtensionArray)
    return "list" if isinstance(value, lists) else None


def as_table(value: Any) -> "pd.DataFrame | pd.Series[Any] | None":
    """A list as a row per position from 1, a set as a row per item, and None for a single value."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return value
    if (collection := collection_of(value)) == "set":
        return pd.DataFrame({"value": sorted(value, key=_numbers_then_text)})
    if collection == "list":
        return pd.DataFrame({"position": range(1, len(value) + 1), "value": list(value)})
    return None


def _numbers_then_text(item: Any) -> tuple[bool, Any]:
    cell = to_cell(item)
    return (False, cell) if isinstance(cell, int | float) else (True, cell or "")


def flatten(table: "pd.DataFrame | pd.Series[Any]") -> tuple[pd.DataFrame, list[str]]:
    """The table with a meaningful index moved into its first columns, and the names of those."""
    frame = table.to_frame(table.name or "value") if isinstance(table, pd.Series) else pd.DataFrame(table)
    frame.columns = pd.Index(
        ["_".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    )
    index = frame.index
    if index.name is None and index.nlevels == 1 and pd.api.types.is_integer_dtype(index):
        return frame.reset_index(drop=True), []
    unnamed = ["key"] if index.nlevels == 1 else [f"key_{level + 1}" for level in range(index.nlevels)]
    keys = [
        default if name is None else str(name) for name, default in zip(index.names, unnamed, strict=True)
    ]
    # A Series grouped by itself has the same name as its index.
    frame = frame.rename(columns={key: f"{key}_value" for key in keys})
    return frame.rename_axis(keys).reset_index(), keys


def storable(frame: pd.DataFrame) -> pd.DataFrame:
    """Bins, periods and categories become plain values that any engine reads from Parquet."""
    frame = frame.copy(deep=False)
    for name in frame.columns:
        if isinstance(frame[name].dtype, pd.CategoricalDtype | pd.PeriodDtype | pd.IntervalDtype):
            frame[name] = pd.Series([to_cell(value) for value in frame[name]], index=frame.index)
    return frame


def to_value(calculation: Calculation) -> Any:
    """A recorded result as an ordinary object."""
    if calculation.collection:
        items = [_from_cell(item, calculation.fields[-1].kind) for item in calculation.items]
        return set(items) if calculation.collection == "set" else items
    return (
        to_frame(calculation)
        if calculation.kind == "table"
        else _from_cell(calculation.value, calculation.kind)
    )


def _from_cell(cell: Cell, kind: str) -> Any:
    if cell is None or kind not in ("date", "boolean"):
        return cell
    return pd.Timestamp(str(cell)) if kind == "date" else cell == "true"


def to_frame(calculation: Calculation) -> pd.DataFrame:
    """A recorded table, with its keys as columns."""
    frame = pd.DataFrame(calculation.rows, columns=[field.name for field in calculation.fields])
    for field in calculation.fields:
        if field.kind == "date":
            # Not to_datetime, which on pandas 2 knows only the years from 1678 to 2261.
            frame[field.name] = np.array(list(map(to_cell, frame[field.name])), "datetime64[us]")
        elif field.kind == "number":
            frame[field.name] = pd.to_numeric(frame[field.name])
        elif field.kind == "boolean":
            flags = frame[field.name].map({"true": True, "false": False})
            frame[field.name] = flags.astype("boolean" if flags.hasnans else "bool")
    return frame
