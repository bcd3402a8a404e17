"""A column of years whose first or last has only some of its months, as fiscal years often do."""

from datetime import date

from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.semantics import Trap
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.dated_tables import time_column
from nbagents.semantics.event_dates import coverage_of
from nbagents.semantics.querying import CountedTables
from nbagents.sources.reading_notes import Phrase, phrase

MOST_PARTS = 53
NEARLY_ALL = 0.95
"""Some years have a week more than others."""
_SPANS = ("months", "weeks", "quarters", "periods")


def settle_years(counted: CountedTables, tables: list[Table]) -> list[Trap]:
    """A caution for each table with years and their parts. One with a short year also loses its time."""
    traps = []
    for table in tables:
        if parts := _year_and_part(counted, table):
            year, part = parts
            seen = [phrase("seen.no_months", part=part.name)]
            if short := _short_year(counted, table, year, part):
                seen.insert(0, short)
                counted.semantics.tables[table.name].time = None
            traps.append(Trap(table=table.name, column=year.name, key="", basis="proven", evidence=seen))
    return traps


def _year_and_part(counted: CountedTables, table: Table) -> tuple[Column, Column] | None:
    """A table's time, if that is only a year, and the column of months or other periods beside it."""
    year = time_column(table, counted.semantics)
    part = next(filter(_divides_a_year, table.columns), None)
    return (year, part) if year and part and roles.is_year(year) and year.distinct > 1 else None


def _short_year(counted: CountedTables, table: Table, year: Column, part: Column) -> Phrase | None:
    """Names one that has too many rows to look partial, and so would be compared with whole years."""
    years, parts, rows = map(counted.backend.dialect.quote, (year.name, part.name, table.name))
    seen = counted.aggregate(
        f"SELECT {years} AS y, count(DISTINCT {parts}) AS n FROM {rows} WHERE {years} IS NOT NULL GROUP BY 1"
    )
    counts: dict[int, int] = dict(zip(*seen.to_pydict().values(), strict=True))
    coverage, most = coverage_of(counted, table, year), max(counts.values(), default=0)
    if not coverage:
        return None
    for edge in (max(counts), min(counts)):
        is_compared = coverage.is_whole(ReportingPeriod.holding(date(edge, 1, 1), "year", 1))
        if is_compared and counts[edge] < NEARLY_ALL * most:
            return phrase("seen.short_year", column=year.name, year=str(edge), part=part.name)
    return None


def _divides_a_year(column: Column) -> bool:
    is_label = column.type in ("text", "integer") and 1 < column.distinct <= MOST_PARTS
    last = (roles.words_in(column.name) or [""])[-1]
    return is_label and roles.says(last, "period", "month_part") and last not in _SPANS
