"""Amounts that add up only within several columns at once, as a statement's lines in two currencies do."""

from collections.abc import Iterator

from babel.numbers import is_currency

from nbagents.discovery.recipes.literals import sql_column
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.scan.joining import column_at, from_sql
from nbagents.discovery.scan.measures import apart_by
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.records.semantics import Label
from nbagents.semantics.column_roles import says
from nbagents.semantics.querying import CountedTables

MOST_PARTS = 8


def parts_of(counted: CountedTables, measure: Measure) -> Iterator[Measured]:
    """The measure by line, in each of the commonest currencies or versions."""
    paths = apart_by(counted, measure)
    paths.sort(key=lambda path: (not says(path.column, "currency"), column_at(counted, path).distinct))
    *others, lines = paths
    for labels in _commonest_parts(counted, measure.table, others) if others else [[]]:
        among = [Condition(column=path, label=label) for path, label in zip(others, labels, strict=True)]
        unit = next(filter(is_currency, map(str, labels)), measure.unit)
        own = measure.model_copy(update={"per": lines, "unit": unit})
        yield Measured.of(counted, own, among=among)


def _commonest_parts(counted: CountedTables, table: str, paths: list[ColumnPath]) -> list[list[Label]]:
    cells = list(map(sql_column, paths))
    keys, filled = ", ".join(cells), " AND ".join(f"{cell} IS NOT NULL" for cell in cells)
    found = counted.aggregate(
        f"SELECT {keys} {from_sql(counted, table, paths)} WHERE {filled} "
        f"GROUP BY {keys} ORDER BY count(*) DESC, {keys} LIMIT {MOST_PARTS}"
    )
    return [list(row.values()) for row in found.to_pylist()]
