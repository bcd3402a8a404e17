"""Which table's dates say how far a run's data reaches, and what they cover."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from nbagents.records.reporting_period import Grain
from nbagents.records.tables import Column, Table
from nbagents.semantics.cleaning import Cleaning
from nbagents.semantics.dated_tables import has_amounts, is_intended, is_only_looked_up, time_column
from nbagents.semantics.endings import ended_rows_sql, leaving_of, pipeline_of
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.querying import CountedTables

DAYS_ANALYSED_BY_DAY = 62
DATE_COLUMNS = 2
DAYS_BETWEEN_SUMMARIES = 20


def event_dates(counted: CountedTables, today: date) -> tuple[Table, Column, Coverage] | None:
    """The table of events, with its time column. One that runs into the future is the last resort."""
    tables, semantics = counted.backend.tables, counted.semantics
    found: list[tuple[Table, Column, Coverage]] = []
    dated = [(table, time) for table in tables.values() if (time := time_column(table, semantics))]
    for table, time in sorted(dated, key=lambda pair: _unlikeliness(counted, *pair)):
        if found and (is_intended(table.name) or is_lookup(counted, table)):
            break
        if coverage := coverage_of(counted, table, time, _has_happened(counted, table)):
            found.append((table, time, coverage))
            if coverage.last <= today:
                return found[-1]
    return next(iter(found), None)


def is_lookup(counted: CountedTables, table: Table) -> bool:
    return is_only_looked_up(table, counted.backend.tables, counted.semantics)


def coverage_of(counted: CountedTables, table: Table, time: Column, where: str = "true") -> Coverage | None:
    """None if no row that counts has a date."""
    quote = counted.backend.dialect.quote
    day = f"CAST({quote(time.name)} AS DATE)"
    if time.type == "integer":
        day = f"make_date(CAST({quote(time.name)} AS INT), 1, 1)"
    counts = counted.aggregate(
        f"SELECT {day} AS day, count(*) AS n FROM {quote(table.name)} "
        f"WHERE year({day}) BETWEEN 3 AND 9997 AND {where} GROUP BY 1"
    )
    return Coverage.of(*counts.to_pydict().values()) if counts.num_rows else None


def with_ending_days(counted: CountedTables, table: Table, coverage: Coverage) -> Coverage:
    """With the days on which rows ended. A month without a new hire may still have its leavers."""
    ended = None
    if (pipeline := pipeline_of(counted, table)) and pipeline.closed_on:
        decided = ended_rows_sql(counted, pipeline.stage, pipeline.won + pipeline.lost)
        ended = coverage_of(counted, table, pipeline.closed_on, decided)
    elif (leaving := leaving_of(counted, table)) and leaving.date:
        ended = coverage_of(
            counted, table, leaving.date, ended_rows_sql(counted, leaving.marker, leaving.labels)
        )
    if not ended:
        return coverage
    days, places = np.unique(np.concatenate([coverage.days, ended.days]), return_inverse=True)
    return Coverage.of(days, np.bincount(places, np.concatenate([coverage.rows, ended.rows])))


def partial_periods(table: Table, counted: CountedTables) -> Iterator[str]:
    """For a model, a remark on each edge of the table's dates that looks partial."""
    dates = [
        column for column in table.columns if column.type in ("date", "datetime") and not column.personal
    ]
    for column in dates[:DATE_COLUMNS]:
        if (seen := coverage_of(counted, table, column)) and len(seen.days) >= 5:
            grain: Grain = "day" if (seen.last - seen.first).days <= DAYS_ANALYSED_BY_DAY else "month"
            start, end = seen.whole_span(grain)
            if start > seen.first:
                yield f'{table.name}."{column.name}": the first {grain} is partial (from {seen.first})'
            if end < seen.last:
                yield f'{table.name}."{column.name}": the last {grain} is partial (to {seen.last})'


def _unlikeliness(counted: CountedTables, table: Table, time: Column) -> tuple[int, ...]:
    semantics = counted.semantics
    lines = [
        counted.backend.tables[link.ends[0]]
        for link in semantics.joins
        if link.ends[2] == table.name and not semantics.of(link.ends[0]).time
    ]
    return (
        is_intended(table.name) or is_intended(time.name),
        is_lookup(counted, table),
        _holds_summaries(time),
        not any(has_amounts(semantics, each) for each in (table, *lines)),
        -max(each.rows for each in (table, *lines)),
    )


def _holds_summaries(time: Column) -> bool:
    """Whether its dates lie a month or more apart, as a budget's do."""
    if time.type == "integer" or time.minimum is None:
        return True
    first, last = (date.fromisoformat(str(end)[:10]) for end in (time.minimum, time.maximum))
    return time.distinct <= 120 and (last - first).days >= DAYS_BETWEEN_SUMMARIES * (time.distinct - 1)


def _has_happened(counted: CountedTables, table: Table) -> str:
    """SQL that passes over the rows which only a budget fills, in a table that also holds actual figures."""
    dialect, measures = counted.backend.dialect, counted.semantics.of(table.name).measures
    actual = [name for name in measures if not is_intended(name)]
    tests = [f"{dialect.quote(actual[0])} <> 0"] if 0 < len(actual) < len(measures) else []
    for column in (c for c in table.columns if any(m.per == c.name for m in measures.values())):
        if 0 < len(intended := list(filter(is_intended, column.labels))) < column.distinct:
            rules = Cleaning.of(table, counted.backend.tables, counted.semantics)
            tests.append(f"NOT {rules.is_among(column.name, intended, dialect)}")
    return " AND ".join(tests) or "true"
