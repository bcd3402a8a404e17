"""The tables as of a period's end: in pandas for scripts, and separately in SQL for checks and the scan."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, Self

import pandas as pd

from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.semantics import Link, Semantics
from nbagents.records.tables import Column, Table
from nbagents.semantics.dated_tables import is_only_looked_up, time_column
from nbagents.sources.seams import Dialect, Loader


class _Dating(NamedTuple):
    """A table's own time column, or the join to the rows that date its own, as orders date their lines."""

    by: Column | Link
    hops: int = 0


@dataclass(frozen=True)
class Cutoff:
    """Leaves out the rows after a day. Lookups stay whole, and so do rows without a date."""

    last_day: date = date.max
    tables: dict[str, _Dating] = field(default_factory=dict)
    """Those that have later rows."""

    @classmethod
    def of(cls, period: ReportingPeriod | None, tables: Sequence[Table], semantics: Semantics) -> Self:
        """Only a stated period has one."""
        if not (period and period.is_stated):
            return cls()
        named, dated = {table.name: table for table in tables}, {}
        for table in tables:
            time = time_column(table, semantics)
            is_events = period.seen is not None and table.name == period.seen.table
            if (
                time
                and _reaches_past(time, period.end)
                and (is_events or not is_only_looked_up(table, named, semantics))
            ):
                dated[table.name] = _Dating(time)
        for hops in range(len(tables) if dated else 0):
            for link in semantics.joins:
                start, _, end, _ = link.ends
                if end in dated and dated[end].hops == hops and not semantics.of(start).time:
                    dated.setdefault(start, _Dating(link, hops + 1))
        return cls(period.end, dated)

    def version(self, table: str) -> str:
        """Changes with the rows that a table loses, and is empty if it loses none."""
        return str(self.last_day) if table in self.tables else ""

    def around(self, sql: str, dialect: Dialect) -> str:
        """A query in which each table lacks its later rows."""
        # Lines come outermost, since they must still see the later orders.
        for name in sorted(self.tables, key=lambda name: self.tables[name].hops):
            test = f"AS {dialect.quote(name)} WHERE NOT {self._is_later(name, dialect)}"
            forms = [name, *(once for once in [name + dialect.once] if dialect.quote(once) in sql)]
            views = {form: f"SELECT * FROM {dialect.quote(form)} {test}" for form in forms}
            sql = dialect.with_views(sql, views)
        return sql

    def later_rows(self, table: str, load: Loader) -> Any:
        """Which of a pandas table's rows are left out, by position."""
        if table not in self.tables:
            return False

        def cells(name: str, column: str) -> Any:
            frame = load(name, [column])
            return frame[column] if column in frame else frame.index.get_level_values(column).to_series()

        if isinstance(by := self.tables[table].by, Link):
            _, column, other, key = by.ends
            later = cells(table, column).isin(cells(other, key)[self.later_rows(other, load)].dropna())
        elif by.type == "integer":
            later = cells(table, by.name) > self.last_day.year
        else:
            later = cells(table, by.name).dt.normalize() > pd.Timestamp(self.last_day)
        return later.to_numpy(dtype=bool, na_value=False)

    def _is_later(self, table: str, dialect: Dialect) -> str:
        if isinstance(by := self.tables[table].by, Link):
            own, column, other, key = map(dialect.quote, by.ends)
            is_later = self._is_later(by.ends[2], dialect)
            return f"EXISTS (SELECT 1 FROM {other} WHERE {other}.{key} = {own}.{column} AND {is_later})"
        cell = f"{dialect.quote(table)}.{dialect.quote(by.name)}"
        if by.type == "integer":
            return f"coalesce({cell} > {self.last_day.year}, false)"
        return f"coalesce(CAST({cell} AS DATE) > DATE '{self.last_day}', false)"


def _reaches_past(time: Column, day: date) -> bool:
    return time.maximum is not None and str(time.maximum)[:10] > day.isoformat()
