"""The keys that join tables."""

from itertools import permutations
from pathlib import Path

from duckdb import DuckDBPyConnection

from nbagents.records.tables import Column, Join, Table
from nbagents.sources.files.column_types.number_columns import is_named_as_code
from nbagents.sources.names import loose
from nbagents.sources.snapshots.duckdb_sql import parquet, quoted

_MOST_TRIED = 200


def find_joins(connection: DuckDBPyConnection, tables: list[Table], folder: Path) -> None:
    """Names and uniqueness propose a join, and the values have to bear it out."""
    keys = {
        t.name: [c for c in t.columns if 1 < c.distinct == t.rows and c.type in ("text", "integer", "date")]
        for t in tables
    }
    proposed = [
        (table, column, other, key)
        for table, other in permutations(tables, 2)
        for key in keys[other.name][:10]
        for column in table.columns
        if _may_refer(column, other, key)
    ]
    proposed.sort(key=lambda pair: loose(pair[1].name) != loose(pair[3].name))
    for table, column, other, key in proposed[:_MOST_TRIED]:
        if any(join.table == table.name and join.key == column.name for join in other.joins):
            continue
        name = quoted(column.name)
        [(unmatched,)] = connection.execute(
            f"""SELECT count(a.{name}) FROM {parquet(folder / f"{table.name}.parquet")} a
            ANTI JOIN {parquet(folder / f"{other.name}.parquet")} b ON a.{name} = b.{quoted(key.name)}"""
        ).fetchall()
        if 2 * unmatched < table.rows - column.missing:
            table.joins.append(Join(column=column.name, table=other.name, key=key.name, unmatched=unmatched))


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
