"""Whether a table's first or last period looks partial, so that a plan can allow for it."""

import statistics
from datetime import date, timedelta
from itertools import pairwise

from nbagents.records.tables import Table
from nbagents.semantics.querying import CountedTables

THIN = 0.7
"""An edge with less than this share of the usual rows is called out."""
FEWEST_USUAL_ROWS = 10
DAYS_ANALYSED_BY_DAY = 62
DATE_COLUMNS = 2


def partial_periods(table: Table, counted: CountedTables) -> list[str]:
    """A remark on each edge of the table's dates that looks partial."""
    dates = [column for column in table.columns if column.type in ("date", "datetime") and not column.private]
    remarks, quote = [], counted.backend.dialect.quote
    for column in dates[:DATE_COLUMNS]:
        day = f"CAST({quote(column.name)} AS DATE)"
        counts = counted.aggregate(
            f"SELECT {day} AS day, count(*) AS n FROM {quote(table.name)} "
            f"WHERE year({day}) BETWEEN 2 AND 9998 GROUP BY 1"
        )
        rows_by_day = dict(sorted(zip(*counts.to_pydict().values(), strict=True)))
        remarks += [f'{table.name}."{column.name}": {remark}' for remark in _thin_edges(rows_by_day)]
    return remarks


def _thin_edges(rows_by_day: dict[date, int]) -> list[str]:
    days = list(rows_by_day)
    if len(days) < 5:
        return []
    first, last = days[0], days[-1]
    if (last - first).days <= DAYS_ANALYSED_BY_DAY:
        usual = statistics.median(rows_by_day.values())
        return [
            f"the {edge} day looks partial ({rows_by_day[day]} rows; usually {usual:.0f})"
            for edge, day in (("first", first), ("last", last))
            if usual >= FEWEST_USUAL_ROWS and rows_by_day[day] < THIN * usual
        ]
    # Weekly or monthly rows, and weekends, leave a gap at the edge of a full month too.
    slack = timedelta(statistics.median((later - day).days for day, later in pairwise(days)) + 3)
    remarks = []
    if (first - slack).month == first.month and slack.days < 28:
        remarks.append(f"the first month is partial (from {first})")
    if (last + slack).month == last.month and slack.days < 28:
        remarks.append(f"the last month is partial (to {last})")
    return remarks
