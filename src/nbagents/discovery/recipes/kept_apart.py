"""Amounts that add up only within several columns at once, as a statement's lines in two currencies do."""

from collections.abc import Iterator

from babel.numbers import is_currency

from nbagents.discovery.recipes.literals import sql_column
from nbagents.discovery.recipes.measured import Measured, commonest
from nbagents.discovery.scan.joining import column_at, from_sql
from nbagents.discovery.scan.measures import apart_by
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.records.semantics import Label
from nbagents.semantics.column_roles import says
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statement_shape import MOST_LINES
from nbagents.semantics.version_names import version_of
from nbagents.sources.line_names import end_of_line, leading_lines

MOST_PARTS = 8
FEW_LINES = 4
UNITS_OVER_TIME = 5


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


def main_figures(counted: CountedTables, measure: Measure) -> list[Measured]:
    """The measure in each currency and for its leading lines, or else as a whole."""
    if not measure.per:
        return [Measured.of(counted, measure)]
    figures = [
        _for_unit(counted, part, label)
        for part in parts_of(counted, measure)
        if not any(version_of(str(condition.label)).is_planned for condition in part.among)
        for label in _main_labels(counted, part.measure)
    ]
    return figures[:MOST_PARTS]


def others_over_time(counted: CountedTables, measured: Measured) -> list[Measured]:
    """The currencies or lines that are followed over time beside its own."""
    measure = measured.measure
    labels = commonest(counted, measure.table, measure.per, UNITS_OVER_TIME) if measure.per else []
    labels = _main_labels(counted, measure) if measured.has_flows else labels
    return [_for_unit(counted, measured, label) for label in labels[1:]]


def _for_unit(counted: CountedTables, measured: Measured, label: Label) -> Measured:
    """The same for another currency or line, which may add up in another way."""
    own = [Condition(column=per, label=label)] if (per := measured.measure.per) else []
    return Measured.of(counted, measured.measure, among=[*measured.among, *own])


def _main_labels(counted: CountedTables, measure: Measure) -> list[Label]:
    """A plan has a comparison of its own, and an opening balance only repeats the last closing one."""
    labels = commonest(counted, measure.table, measure.per, MOST_LINES) if measure.per else []
    labels = [label for label in labels if not version_of(str(label)).is_planned] or labels[:1]
    labels = [label for label in labels if end_of_line(str(label)) != "opening"]
    leading = leading_lines([label for label in labels if isinstance(label, str)])
    others = labels if len(labels) <= FEW_LINES or not leading else []
    return list(dict.fromkeys([*labels[:1], *leading, *others]))[:FEW_LINES]


def _commonest_parts(counted: CountedTables, table: str, paths: list[ColumnPath]) -> list[list[Label]]:
    cells = list(map(sql_column, paths))
    keys, filled = ", ".join(cells), " AND ".join(f"{cell} IS NOT NULL" for cell in cells)
    found = counted.aggregate(
        f"SELECT {keys} {from_sql(counted, table, paths)} WHERE {filled} "
        f"GROUP BY {keys} ORDER BY count(*) DESC, {keys} LIMIT {MOST_PARTS}"
    )
    return [list(row.values()) for row in found.to_pylist()]
