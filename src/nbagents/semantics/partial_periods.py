"""Whether a table's first or last period looks partial, so that a plan can allow for it."""

import statistics
import tempfile
from datetime import date, timedelta
from itertools import pairwise
from pathlib import Path

from nbagents.records.tables import Table
from nbagents.sources.snapshots.duckdb_sql import connect, parquet, quoted

THIN = 0.7
"""An edge with less than this share of the usual rows is called out."""
FEWEST_USUAL_ROWS = 10
DAYS_ANALYSED_BY_DAY = 62
DATE_COLUMNS = 2


def partial_periods(table: Table, snapshot: Path) -> list[str]:
    if table.spark:
        return table.spark.partial_periods
    dates = [column for column in table.columns if column.type in ("date", "datetime") and not column.private]
    remarks = []
    with tempfile.TemporaryDirectory() as scratch, connect(Path(scratch)) as connection:
        for column in dates[:DATE_COLUMNS]:
            day = quoted(column.name)
            counts = connection.execute(
                f"SELECT {day}::DATE, count(*) FROM {parquet(snapshot)} "
                f"WHERE isfinite({day}) GROUP BY 1 ORDER BY 1"
            ).fetchall()
            remarks += [f"{table.name}.{day}: {remark}" for remark in thin_edges(dict(counts))]
    return remarks


def thin_edges(rows_by_day: dict[date, int]) -> list[str]:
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
