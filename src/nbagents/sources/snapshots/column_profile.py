"""The statistics of a snapshot's columns, exact and from all of its rows."""

import math
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from nbagents.records.tables import Column, ColumnType
from nbagents.sources.privacy import looks_private
from nbagents.sources.snapshots.duckdb_sql import parquet, quoted

SMALL = 30
"""A column of at most this many distinct values lists them all."""
EXAMPLES = 5
LABEL_LENGTH = 200
CELLS_PER_QUERY = 1_000_000


def column_type(stored: pa.DataType) -> ColumnType:
    tests: dict[ColumnType, bool] = {
        "integer": pa.types.is_integer(stored),
        "number": pa.types.is_floating(stored),
        "boolean": pa.types.is_boolean(stored),
        "date": pa.types.is_date(stored),
        "datetime": pa.types.is_timestamp(stored),
        "text": pa.types.is_string(stored) or pa.types.is_dictionary(stored),
    }
    return next((name for name, holds in tests.items() if holds), "other")


def profile(connection: DuckDBPyConnection, path: Path) -> list[Column]:
    with pq.ParquetFile(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
    columns = [Column(name=field.name, type=column_type(field.type), missing=rows) for field in schema]
    for group in _groups(columns, schema, rows):
        for position, *figures in connection.execute(_query(path, group)).fetchall():
            _fill(group[int(position)], rows, *figures)
    return columns


def _stacked(path: Path, columns: list[Column]) -> str:
    """SQL for the values `v` of columns of one type; of several, with each column's `position`."""
    if len(columns) == 1:
        name = quoted(columns[0].name)
        return f"(SELECT {name} AS v FROM {parquet(path)} WHERE {name} IS NOT NULL)"
    named = ", ".join(f'{quoted(column.name)} AS "{number}"' for number, column in enumerate(columns))
    return f"(UNPIVOT (SELECT {named} FROM {parquet(path)}) ON COLUMNS(*) INTO NAME position VALUE v)"


def _groups(columns: list[Column], schema: pa.Schema, rows: int) -> Iterator[list[Column]]:
    """A long table takes a query for each column, and a wide one a query for hundreds."""
    by_type = defaultdict(list)
    for column, field in zip(columns, schema, strict=True):
        by_type[field.type].append(column)
    for alike in map(iter, by_type.values()):
        while group := list(islice(alike, min(250, 1 + CELLS_PER_QUERY // (rows + 1)))):
            yield group


def _query(path: Path, group: list[Column]) -> str:
    kind = group[0].type
    finite = "FILTER (isfinite(v))" if kind == "number" else ""
    extremes = "NULL, NULL" if kind in ("text", "boolean", "other") else f"min(v) {finite}, max(v) {finite}"
    measure = {"text": "strlen(v)", "integer": "v", "number": "v"}.get(kind, "NULL")
    value = "v::VARCHAR" if kind == "other" else "v"
    keys = "v" if len(group) == 1 else "position, v"
    # The hash breaks ties the same way each time, and spreads the examples over the column.
    return f"""
        SELECT position, sum(n), count(*), {extremes}, sum({measure}::DOUBLE * n) {finite} / sum(n) {finite},
            max_by({value}, weight, {SMALL}), max(weight, {SMALL})
        FROM (
            SELECT {"0 AS position, " * (len(group) == 1)}{keys}, count(*) AS n,
                (count(*) << 30) + (hash(v) >> 34)::BIGINT AS weight
            FROM {_stacked(path, group)} GROUP BY {keys}
        ) GROUP BY position"""


def _fill(column: Column, rows: int, filled: int, distinct: int, *figures: Any) -> None:
    lowest, highest, mean, values, weights = figures
    column.missing, column.distinct = rows - filled, distinct
    ranked = sorted(zip(weights, values, strict=True), key=lambda pair: (-(pair[0] >> 30), pair[1]))
    labels = [label(value) for _, value in ranked]
    if column.type == "text":
        column.mean_length, mean = round(mean, 1), None
    column.private = looks_private(column.name, column.type, labels)
    if column.private:
        return
    is_whole = distinct <= SMALL and all(len(str(value)) <= LABEL_LENGTH for value in values)
    column.labels = labels if is_whole else labels[: min(EXAMPLES, distinct - 1)]
    column.minimum, column.maximum = (label(v) if isinstance(v, date) else v for v in (lowest, highest))
    column.mean = float(f"{mean:.12g}") if mean is not None and math.isfinite(mean) else None


def label(value: object) -> str:
    text = str(value)
    return text if len(text) <= LABEL_LENGTH else text[:LABEL_LENGTH].rpartition(" ")[0] + "…"
