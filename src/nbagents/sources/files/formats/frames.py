"""Tables that come with types, made to mean the same in pandas and in DuckDB."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nbagents.errors import InputError
from nbagents.records.tables import Decision
from nbagents.sources.files import size_limits
from nbagents.sources.files.column_types.text_columns import TypedColumn
from nbagents.sources.files.grid import PIECE_ROWS, CellGrid
from nbagents.sources.names import column_names
from nbagents.sources.reading_notes import note

_CELLS_PER_PIECE = 3_000_000


@dataclass
class TypedTable:
    """A DataFrame, an Arrow table or a Parquet file, as stored for reading."""

    grid: CellGrid
    written: list[str]
    """The columns' names as they came."""
    index: int = 0
    """How many of the first columns were the index."""
    mixed: set[int] = field(default_factory=set)
    """Columns of several Python types, which are typed as cells from a file are."""
    is_ordered: bool = True
    """Whether the rows' order is part of the content. A database may give them in any."""

    @cached_property
    def names(self) -> dict[int, str]:
        return dict(enumerate(column_names(self.written)))


def is_table(value: object) -> bool:
    return isinstance(value, pd.DataFrame | pd.Series) or any(
        hasattr(type(value), name) for name in ("__arrow_c_stream__", "collect_schema")
    )


def from_variable(name: str, value: Any, scratch: Path) -> TypedTable:
    if isinstance(value, pd.DataFrame | pd.Series):
        return _from_pandas(name, value, scratch)
    if isinstance(value, pa.ChunkedArray):
        value = pa.table({name: value})
    elif hasattr(type(value), "to_frame"):
        value = value.to_frame(value.name or name)
    elif not hasattr(type(value), "__arrow_c_stream__"):
        value = value.collect()
    reader = pa.RecordBatchReader.from_stream(value)
    return _from_batches(name, reader.schema, reader, scratch)


def from_parquet(path: Path, scratch: Path) -> TypedTable:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        schema = file.schema_arrow
        size_limits.check_columns(path.name, len(schema))
        # pandas saves the row numbers of a filtered table.
        kept = [n for n, f in enumerate(schema) if (f.name, f.type) != ("__index_level_0__", pa.int64())]
        batches = (batch.select(kept) for batch in file.iter_batches(piece_rows(len(schema))))
        return _from_batches(path.name, pa.schema([schema.field(n) for n in kept]), batches, scratch)


def piece_rows(columns: int) -> int:
    return min(PIECE_ROWS, 1 + _CELLS_PER_PIECE // max(columns, 1))


def _from_batches(
    source: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch], scratch: Path
) -> TypedTable:
    grid, size = CellGrid(source, scratch), piece_rows(len(schema))
    waiting: list[pa.RecordBatch] = []

    def flush() -> None:
        table = pa.Table.from_batches(waiting, schema)
        for start in range(0, len(table), size):
            grid.append(
                [plain_storage(column.combine_chunks()) for column in table.slice(start, size).columns]
            )
        waiting.clear()

    rows = 0
    for batch in batches:
        waiting.append(batch)
        rows += len(batch)
        if rows >= grid.height + size:
            flush()
    flush()
    return TypedTable(grid, [re.sub(r"^__index_level_\d+__$", "index", name) for name in schema.names])


def _from_pandas(name: str, value: "pd.DataFrame | pd.Series[Any]", scratch: Path) -> TypedTable:
    frame = (
        value.to_frame(name if value.name is None else value.name) if isinstance(value, pd.Series) else value
    )
    size_limits.check_columns(name, frame.shape[1])
    index = frame.index
    counts_rows = index.dtype.kind in "iu" and np.array_equal(np.sort(index), np.arange(len(index)))
    has_index = not counts_rows or index.name is not None
    levels = [index.get_level_values(n) for n in range(index.nlevels)] if has_index else []
    written = ["index" if level.name is None else str(level.name) for level in levels]
    written += [" ".join(map(str, c)) if isinstance(c, tuple) else str(c) for c in frame.columns]
    series = [pd.Series(level) for level in levels] + [frame.iloc[:, n] for n in range(frame.shape[1])]
    arrays, mixed = [], set()
    for number, column in enumerate(series):
        try:
            arrays.append(_arrow(column))
        except (pa.ArrowException, OverflowError, TypeError, ValueError):
            arrays.append(pa.array(column.astype(object).map(_cell), pa.string(), from_pandas=True))
            mixed.add(number)
    table = pa.table(arrays, written)
    result = _from_batches(name, table.schema, table.to_batches(), scratch)
    result.index, result.mixed = len(levels), mixed
    return result


def _arrow(column: "pd.Series[Any]") -> pa.Array:
    kind = column.dtype
    if isinstance(kind, pd.SparseDtype):
        return _arrow(pd.Series(np.asarray(column)))
    if isinstance(kind, pd.PeriodDtype):
        return _arrow(column.dt.to_timestamp())
    if isinstance(kind, pd.IntervalDtype):
        return _arrow(column.astype("category"))
    if isinstance(kind, pd.CategoricalDtype) and isinstance(
        kind.categories, pd.IntervalIndex | pd.PeriodIndex
    ):
        column = column.cat.rename_categories(str)
    # Arrow would quietly make bytes of text, 1 of True, or a date of a time, to fit their neighbours.
    if kind == np.dtype(object) and len({_family(type_) for type_ in set(map(type, column.dropna()))}) > 1:
        raise TypeError("mixed")
    values = pa.array(column, from_pandas=True)
    if "struct<>" in str(values.type):
        raise TypeError("Parquet has no empty structure")
    return values


def _family(kind: type) -> object:
    number = issubclass(kind, int | float | np.number) and kind is not bool
    return "number" if number else "list" if issubclass(kind, list | tuple | np.ndarray) else kind


def _cell(value: object) -> str | None:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if pd.isna(value) is True else str(value) or None


def plain_storage(values: pa.Array) -> pa.Array:
    """One storage type for each kind of value, as far as a piece can tell for itself."""
    kind, types = values.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        if kind.extension_name == "arrow.uuid":
            return pa.array([v and str(v) for v in values.to_pylist()], pa.string())
        return plain_storage(values.storage)
    if types.is_dictionary(kind):
        labels = plain_storage(values.dictionary)
        if labels.type != pa.string():
            return labels.take(values.indices)
        return pa.DictionaryArray.from_arrays(values.indices.cast(pa.int32()), labels, ordered=kind.ordered)
    if types.is_floating(kind):
        # Through text, so that 0.1 stays 0.1. Sums of narrow floats would differ between the engines.
        values = values if kind == pa.float64() else values.cast(pa.string()).cast(pa.float64())
        return pc.if_else(pc.is_nan(values), None, values)
    if types.is_integer(kind) and kind != pa.uint64():
        return values.cast(pa.int64())
    if types.is_time(kind):
        return pc.replace_substring_regex(values.cast(pa.string()), r"\.0+$", "")
    if types.is_date(kind):
        return values.cast(pa.date32(), safe=False)
    if types.is_null(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return recast(values, pa.string())
    return recast(values, pa.binary()) if types.is_binary_view(kind) else values


def recast(values: pa.Array, kind: pa.DataType) -> pa.Array:
    """Casts also the views of text and bytes, which pyarrow before 18 can only read out."""
    try:
        return values.cast(kind)
    except pa.ArrowNotImplementedError:
        return pa.array(values.to_numpy(zero_copy_only=False), kind)


def settle_type(name: str, pieces: Callable[[], Iterator[pa.Array]]) -> TypedColumn:
    """The conversions that depend on the whole column."""
    first = next(pieces())
    kind = first.type

    def caution(key: str, **slots: Any) -> list[Decision]:
        return [note(key, column=name, caution=True, **slots)]

    if pa.types.is_timestamp(kind):
        return _settle_times(name, kind, pieces)
    if pa.types.is_duration(kind):
        per_second = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}[kind.unit]
        return TypedColumn(
            pa.float64(),
            lambda v: pc.divide(v.view(pa.int64()).cast("f8", safe=False), per_second),
            "s",
            caution("durations"),
        )
    if pa.types.is_decimal(kind) and kind.scale > 0:
        return TypedColumn(pa.float64(), lambda values: values.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_decimal(kind) or kind == pa.uint64():
        if all(-(2**63) <= (end or 0) < 2**63 for v in pieces() for end in pc.min_max(v).as_py().values()):
            return TypedColumn(pa.int64(), lambda values: values.cast(pa.int64()))
        return TypedColumn(pa.string(), lambda v: v.cast(pa.string()), decisions=caution("long_numbers"))
    if kind == pa.float64() and (infinite := sum(pc.is_inf(values).true_count for values in pieces())):
        return TypedColumn(kind, decisions=caution("infinite", count=infinite))
    if pa.types.is_dictionary(kind) and kind.ordered and len(first.dictionary) <= 30:
        labels = " < ".join(first.dictionary.to_pylist())
        return TypedColumn(kind, decisions=caution("ordered", labels=labels))
    if pa.types.is_union(kind) or pa.types.is_interval(kind):
        raise InputError(
            f"The column {name} has the type {kind}. Convert it, or leave it out with --exclude."
        )
    return TypedColumn(kind)


def _settle_times(name: str, kind: pa.DataType, pieces: Callable[[], Iterator[pa.Array]]) -> TypedColumn:
    """DuckDB would group instants by the machine's zone, and pandas by the column's."""

    def local(values: pa.Array) -> pa.Array:
        return (pc.local_timestamp(values) if kind.tz else values).cast(pa.timestamp("us"), safe=False)

    timed = any(pc.not_equal(pc.floor_temporal(v, unit="day"), v).true_count for v in map(local, pieces()))
    stored = pa.timestamp("us") if timed else pa.date32()
    decisions = [note("zone_dropped", column=name, zone=kind.tz, caution=True)] if kind.tz else []
    return TypedColumn(stored, lambda values: local(values).cast(stored), decisions=decisions)
