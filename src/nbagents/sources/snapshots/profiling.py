"""What snapshots hold, exactly and from all rows: statistics, near-duplicate labels and joins."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, permutations
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from nbagents.records.tables import Column, ColumnType, DatabaseOrigin, Decision, ForeignKey, Join, Table
from nbagents.sources.files.column_types.number_columns import is_named_as_code
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import Phrase, excerpt, listed, note, phrase
from nbagents.sources.snapshots.duckdb_sql import parquet, quoted

SMALL = 30
"""A column of at most this many distinct values lists them all."""
EXAMPLES = 5
LABEL_LENGTH = 200
MOST_LABELS = 20_000
"""A column with more distinct values holds free text or ids."""
CELLS_PER_QUERY = 1_000_000
MOST_JOINS_TRIED = 200


def _column_type(stored: pa.DataType) -> ColumnType:
    tests: dict[ColumnType, bool] = {
        "integer": pa.types.is_integer(stored),
        "number": pa.types.is_floating(stored),
        "boolean": pa.types.is_boolean(stored),
        "date": pa.types.is_date(stored),
        "datetime": pa.types.is_timestamp(stored),
        "text": pa.types.is_string(stored) or pa.types.is_dictionary(stored),
    }
    return next((name for name, holds in tests.items() if holds), "other")


def profile_columns(connection: DuckDBPyConnection, path: Path) -> tuple[list[Column], dict[str, list[str]]]:
    """The columns, and the most frequent values of each, by which it is classified."""
    with pq.ParquetFile(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
    columns = [Column(name=field.name, type=_column_type(field.type), missing=rows) for field in schema]
    frequent: dict[str, list[str]] = {}
    for group in _groups(columns, schema, rows):
        found = connection.execute(_query(path, group)).fetchall()
        for position, filled, distinct, *figures, values, weights in found:
            column = group[int(position)]
            column.missing, column.distinct = rows - filled, distinct
            ranked = sorted(zip(weights, values, strict=True), key=lambda pair: (-(pair[0] >> 30), pair[1]))
            texts = [str(value) for _, value in ranked]
            frequent[column.name] = [text[: 2 * LABEL_LENGTH] for text in texts]
            fill_profile(column, texts, *figures)
    return columns, frequent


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
    position, keys = ("0 AS position", "v") if len(group) == 1 else ("position", "position, v")
    # The hash breaks ties the same way each time, and spreads the examples over the column.
    return f"""
        SELECT position, sum(n), count(*), {extremes}, sum({measure}::DOUBLE * n) {finite} / sum(n) {finite},
            max_by({value}, weight, {SMALL}), max(weight, {SMALL})
        FROM (
            SELECT {position}, v, count(*) AS n,
                (count(*) << 30) + (hash(v) >> 34)::BIGINT AS weight
            FROM {_stacked(path, group)} GROUP BY {keys}
        ) GROUP BY position"""


def fill_profile(column: Column, values: list[str], lowest: Any, highest: Any, mean: float | None) -> None:
    """Gives a counted column its labels, range and mean. Frequent values come first."""
    labels = [
        v if len(v) <= LABEL_LENGTH else v[:LABEL_LENGTH].rpartition(" ")[0] + "…" for v in values[:SMALL]
    ]
    if column.type == "text":
        column.mean_length, mean = round(mean or 0, 1), None
    if not values:
        return
    is_whole = column.distinct <= SMALL and labels == values
    column.labels = labels if is_whole else labels[: min(EXAMPLES, column.distinct - 1)]
    plain = {"integer": int, "number": float}.get(column.type, str)
    column.minimum, column.maximum = (None if end is None else plain(end) for end in (lowest, highest))
    column.mean = float(f"{mean:.12g}") if mean is not None and math.isfinite(mean) else None


def unit_for_values(column: Column, unit: str) -> str:
    """The unit, but no % for fractions: a spreadsheet shows 0.45 as 45%, and 0.45% would be wrong."""
    if unit != "%" or column.type != "number":
        return unit
    return "" if all(abs(float(end or 0)) <= 1 for end in (column.minimum, column.maximum)) else unit


def near_duplicates(path: Path, columns: list[Column]) -> list[Decision]:
    """Points out labels that are probably one, written in two ways."""
    decisions = []
    chosen = [c for c in columns if c.type == "text" and 1 < c.distinct <= MOST_LABELS and not c.personal]
    chosen = [column for column in chosen if column.mean_length < 100]
    with pq.ParquetFile(path, read_dictionary=[column.name for column in chosen]) as file:
        for column in chosen:
            labels = set(column.labels)
            for group in range(0 if column.is_small else file.num_row_groups):
                for chunk in file.read_row_group(group, [column.name]).column(column.name).chunks:
                    labels.update(chunk.dictionary.to_pylist())
            spellings = defaultdict(list)
            for label in sorted(labels):
                folded = "".join(unicodedata.normalize("NFKC", label).casefold().split())
                spellings[folded.rstrip(".")].append(label)
            groups = [list(map(_shown, alike[:3])) for alike in spellings.values() if len(alike) > 1]
            if pairs := listed((phrase("variants", labels=group) for group in groups), 3):
                decisions.append(note("near_duplicates", column=column.name, labels=pairs, caution=True))
    return decisions


def _shown(label: str) -> Phrase:
    """Spaces are the very difference, so they have to show."""
    return excerpt(label if label == " ".join(label.split()) else re.sub(r"\s", "·", label))


def find_joins(connection: DuckDBPyConnection, tables: list[Table], folder: Path) -> None:
    """Records the tables' joins. Foreign keys or names propose one, and the values have to bear it out."""
    keys = {
        t.name: [c for c in t.columns if 1 < c.distinct == t.rows and c.type in ("text", "integer", "date")]
        for t in tables
    }
    declared = list(_declared_joins(tables))
    proposed = [
        (table, column, other, key)
        for table, other in permutations(tables, 2)
        for key in keys[other.name][:10]
        for column in table.columns
        if _may_refer(column, other, key) and not _is_spoken_for(table, column, other)
    ]
    proposed.sort(key=lambda pair: loose(pair[1].name) != loose(pair[3].name))
    for place, (table, column, other, key) in enumerate([*declared, *proposed[:MOST_JOINS_TRIED]]):
        if any(join.table == table.name and join.key == column.name for join in other.joins):
            continue
        name = quoted(column.name)
        [(unmatched,)] = connection.execute(
            f"""SELECT count(a.{name}) FROM {parquet(folder / f"{table.name}.parquet")} a
            ANTI JOIN {parquet(folder / f"{other.name}.parquet")} b ON a.{name} = b.{quoted(key.name)}"""
        ).fetchall()
        if (1 if place < len(declared) else 2) * unmatched < table.rows - column.missing:
            table.joins.append(Join(column=column.name, table=other.name, key=key.name, unmatched=unmatched))


def _declared_joins(tables: list[Table]) -> Iterator[tuple[Table, Column, Table, Column]]:
    """The foreign keys of one column whose two tables were both read."""
    for table, other in permutations(tables, 2):
        for link in table.foreign_keys:
            if len(link.columns) == len(link.keys) == 1 and _is_target(link, table, other):
                column, key = _column(table, link.columns[0]), _column(other, link.keys[0])
                if column and key and column.type == key.type and key.distinct == other.rows - key.missing:
                    yield table, column, other, key


def _is_target(link: ForeignKey, table: Table, other: Table) -> bool:
    own, target = table.origin, other.origin
    if not isinstance(own, DatabaseOrigin) or not isinstance(target, DatabaseOrigin) or target.query:
        return False
    is_together = (own.address, own.path, own.variable) == (target.address, target.path, target.variable)
    return is_together and link.table.casefold() == target.name.casefold()


def _column(table: Table, name: str) -> Column | None:
    return next((column for column in table.columns if column.name.casefold() == name.casefold()), None)


def _is_spoken_for(table: Table, column: Column, other: Table) -> bool:
    """Whether a foreign key says what the column refers to. A query or a file may still be about that."""
    is_declared = any(link.columns == [column.name] for link in table.foreign_keys)
    return is_declared and isinstance(other.origin, DatabaseOrigin) and not other.origin.query


def _may_refer(column: Column, other: Table, key: Column) -> bool:
    if column.type != key.type or column.distinct < 2:
        return False
    name, target, owner = loose(column.name), loose(key.name), loose(other.name)
    if name in {stem + target for stem in (owner, owner.removesuffix("s"), owner.removesuffix("es"))}:
        return True
    # Small whole numbers overlap by chance, as every table's own `id` does. Text doesn't.
    if key.type == "integer":
        return name == target != "id" and (is_named_as_code(key.name) or name.endswith(("id", "year")))
    return name == target or (key.type == "text" and column.distinct <= 2 * key.distinct)
