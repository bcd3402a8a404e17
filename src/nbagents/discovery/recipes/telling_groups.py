"""Which columns a measure may be split by, and which of them tell most."""

from collections.abc import Sequence
from math import log

from nbagents.discovery.recipes.literals import sql_column
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.scan.joining import column_at, dimensions, from_sql, line_dimensions
from nbagents.records.insights import ColumnPath, Measure
from nbagents.semantics import column_roles
from nbagents.semantics.querying import CountedTables

MOST_TRIED = 12


def can_split(counted: CountedTables, measure: Measure, by: ColumnPath) -> bool:
    """A value that counts once for a key belongs to a group only if all of the key's rows do."""
    if measure.add != "once_per":
        return True
    key = sql_column(ColumnPath(table=measure.table, column=measure.key))
    return not counted.aggregate(
        f"SELECT {key} {from_sql(counted, measure.table, [by])} WHERE {key} IS NOT NULL GROUP BY 1 "
        f"HAVING count(DISTINCT [{sql_column(by)}]) > 1 LIMIT 1"
    ).num_rows


def usable_dimensions(counted: CountedTables, measure: Measure) -> list[ColumnPath]:
    """Without those that the measure is made of, and those that compare fairly only within another."""
    meaning = counted.semantics.of(measure.table)
    unfair = {
        by for path in measure.columns if (m := meaning.measures.get(path.column)) for by in m.compare_within
    }
    barred = {*measure.columns, measure.per, *line_dimensions(counted, measure)}
    paths = [
        path
        for path in dimensions(counted, measure.table)
        if path not in barred and not (path.table == measure.table and path.column in unfair)
    ]
    return [path for path in paths[:MOST_TRIED] if can_split(counted, measure, path)]


def most_telling(counted: CountedTables, measured: Measured, paths: Sequence[ColumnPath]) -> list[ColumnPath]:
    """Best first, and only one of those that split the rows alike."""
    if not paths:
        return []
    rows = StepRows(measured, list(counted.backend.tables.values()))
    names = [f"label_{place}" for place in range(len(paths))]
    for name, path in zip(names, paths, strict=True):
        rows.label(name, path)
    place = " ".join(f"WHEN {name} IS NOT NULL THEN {place}" for place, name in enumerate(names))
    query = rows.query(
        f"SELECT CASE {place} END AS place, {rows.figure_sql()} AS figure, count(*) AS n FROM _data "
        f"GROUP BY GROUPING SETS ({', '.join(names)})"
    )
    groups = measured.rows_of(counted, query)
    everyone = sum(group["n"] for group in groups) / len(paths)
    scores: dict[object, tuple[float, ColumnPath]] = {}
    for number, path in enumerate(paths):
        own = [(group["figure"], group["n"]) for group in groups if group["place"] == number]
        is_restated = measured.measure.kind == "rate" and {figure for figure, _ in own} <= {0, 100}
        is_all_in_one = measured.adds_up and sum(bool(figure) for figure, _ in own) < 2
        if len(own) > 1 and not (is_restated or is_all_in_one):
            score = _unevenness(own) if measured.adds_up else _difference(own)
            score *= (sum(n for _, n in own) / everyone) ** 2
            column = column_at(counted, path)
            score *= 3 if measured.adds_up and column_roles.says(column, "grouping") else 1
            score *= 0.1 if column.distinct > column_roles.FEW_GROUPS else 1
            score /= 1 + number / 4 if measured.adds_up else 1
            # Equal groups may be a coincidence, as in a table with a row for each region and product.
            sizes = tuple(sorted((n, float(f"{figure:.9g}")) for figure, n in own))
            scores.setdefault(sizes if len(set(sizes)) > 1 else number, (score, path))
    return [path for _, path in sorted(scores.values(), key=lambda pair: -round(pair[0], 9))]


def _unevenness(groups: list[tuple[float, int]]) -> float:
    """How far totals are from an even split. One group with nearly everything tells little."""
    whole = sum(abs(figure) for figure, _ in groups) or 1
    shares = [abs(figure) / whole for figure, _ in groups if figure]
    divergence = sum(share * log(share * len(groups)) for share in shares)
    return (0.05 + divergence) * (1 - max(shares, default=1))


def _difference(groups: list[tuple[float, int]]) -> float:
    """The spread of the averages, which the number of groups alone doesn't raise."""
    mean = sum(figure * n for figure, n in groups) / sum(n for _, n in groups)
    return sum(n * (figure - mean) ** 2 for figure, n in groups) / (len(groups) - 1)
