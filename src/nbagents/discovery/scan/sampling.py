"""Fetching the cells that a search works on: all of a small table's, and a fixed sample of a big one's."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa

from nbagents.discovery.scan.joining import column_sql, from_sql
from nbagents.records.insights import ColumnPath
from nbagents.semantics.querying import CountedTables

MOST_LOCAL_ROWS = 100_000
MOST_REMOTE_ROWS = 10_000
"""As many as a script may fetch from a cluster."""
_BUCKETS = 1_000_003


def sampled_share(counted: CountedTables, table: str) -> float:
    rows = counted.backend.tables[table].rows
    most = MOST_LOCAL_ROWS if counted.backend.gives_pandas else MOST_REMOTE_ROWS
    # A little under the limit, since a hash takes only about its share.
    return 1.0 if rows <= most else 0.96 * most / rows


def fetch(
    counted: CountedTables,
    table: str,
    cells: Sequence[str],
    paths: Collection[ColumnPath],
    keep: Collection[str],
) -> dict[str, pa.Array]:
    """Each SQL expression's values. The rows are chosen by a hash, so every run gets the same."""
    profile, dialect = counted.backend.tables[table], counted.backend.dialect
    share = sampled_share(counted, table)
    names = [f"c{place}" for place in range(len(cells))]
    listed, aliased = ", ".join(names), ", ".join(map("{} AS {}".format, cells, names))
    sql = f"SELECT {aliased} {from_sql(counted, table, paths)}"
    whole = (c for c in profile.columns if not c.missing and c.type != "other")
    finest = max(whole, key=lambda column: column.distinct, default=None)
    if share < 1 and finest and 4 * finest.distinct >= profile.rows:
        key = column_sql(ColumnPath(table=table, column=finest.name), dialect)
        sql += f" WHERE {_chance(key)} < {share:e}"
    elif share < 1:
        # Equal rows have one hash, so each set of them is thinned rather than kept or dropped whole.
        copies = f"floor(count(*) * {share:e} + {_chance(listed)})"
        sql = f"SELECT {listed}, {copies} AS copies FROM ({sql}) AS cells GROUP BY {listed} HAVING copies > 0"
    found = counted.aggregate(sql, {table: keep})
    is_in_file_order = (
        counted.backend.gives_pandas
        and all(path.table == table for path in paths)
        and counted.semantics.of(table).duplicates == "keep"
        and "copies" not in found.column_names
    )
    if not is_in_file_order:
        found = found.sort_by([(name, "ascending") for name in names])
    if "copies" in found.column_names:
        found = found.take(np.repeat(np.arange(len(found)), found["copies"].to_numpy().astype(int)))
    return {cell: found[name].combine_chunks() for cell, name in zip(cells, names, strict=True)}


def _chance(cells: str) -> str:
    return f"(abs(hash({cells}) % {_BUCKETS}) / {_BUCKETS}e0)"
