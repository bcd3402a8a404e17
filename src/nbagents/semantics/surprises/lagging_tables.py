"""Tables that kept pace with the others, and don't reach the new period."""

from collections.abc import Iterator

from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.tables import Table
from nbagents.semantics.dated_tables import time_column
from nbagents.semantics.event_dates import coverage_of, is_lookup
from nbagents.semantics.gaps import falls_short
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.surprises.table_versions import Surprise


def lagging_table(
    old: Table, was: ReportingPeriod, counted: CountedTables, period: ReportingPeriod
) -> Iterator[Surprise]:
    """May's invoices would be set against April's costs. `old` is the table as it was for `was`."""
    table = counted.backend.tables[old.name]
    time = time_column(table, counted.semantics)
    if not time or is_lookup(counted, table) or (period.seen and period.seen.table == table.name):
        return
    before = next((c for c in old.columns if c.name == time.name and c.type in ("date", "datetime")), None)
    if not (
        before and str(before.minimum)[:10] <= str(was.end) and str(before.maximum)[:10] >= str(was.start)
    ):
        return
    if (coverage := coverage_of(counted, table, time)) and falls_short(coverage, period):
        yield Surprise(
            f"{table.source} had rows for {was.option}, and doesn't cover {period.option}: {time.name} runs "
            f"from {coverage.first} to {coverage.last}. Give its rows with --data {table.name}=PATH.",
            f"{table.name}.dates",
        )
