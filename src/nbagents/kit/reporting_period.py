"""The period that a run reports on, as scripts use it."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd

from nbagents.kit.running_step import current
from nbagents.records.reporting_period import Grain, ReportingPeriod
from nbagents.semantics.partial_periods import Coverage


@dataclass(frozen=True)
class ScriptPeriod:
    """A span of whole days. Its methods take a pandas or PySpark column of dates or timestamps.

    A timestamp with a zone counts on the day that its own clock shows.
    """

    _period: ReportingPeriod

    def __str__(self) -> str:
        return self._period.label

    def __repr__(self) -> str:
        return f"<{self.grain} {self}, from {self._period.start} to {self._period.end}>"

    @property
    def grain(self) -> Grain:
        return self._period.grain

    @property
    def label(self) -> Any:
        """Its key in a recorded table: a month's Period, a week's or a day's first day, or else text."""
        if self.grain == "month":
            return pd.Period(self.start, "M")
        return self.start if self._period.kind == "date" else self._period.label

    @property
    def start(self) -> pd.Timestamp:
        return pd.Timestamp(self._period.start)

    @property
    def end(self) -> pd.Timestamp:
        """Its last day, at 00:00. `contains` and `up_to_end` take in the rest of that day."""
        return pd.Timestamp(self._period.end)

    @property
    def year_start(self) -> pd.Timestamp:
        """The first day of the year to date."""
        return pd.Timestamp(self._period.year_start)

    @property
    def is_whole(self) -> bool:
        """False for a reporting period that the data covers only in part."""
        return self._period.is_whole

    @property
    def previous(self) -> "ScriptPeriod":
        return ScriptPeriod(self._period.previous)

    @property
    def year_ago(self) -> "ScriptPeriod":
        return ScriptPeriod(self._period.year_ago)

    def shifted(self, periods: int) -> "ScriptPeriod":
        """The period so many later, or earlier."""
        return ScriptPeriod(self._period.shifted(periods))

    def contains(self, dates: Any) -> Any:
        """Which rows lie in it."""
        return _between(dates, self._period.start, self._period.end)

    def year_to_date(self, dates: Any) -> Any:
        """Which rows lie between the start of its year and its end."""
        return _between(dates, self._period.year_start, self._period.end)

    def up_to_end(self, dates: Any) -> Any:
        """Which rows lie in it or before it."""
        return _between(dates, date(1, 1, 1), self._period.end)

    def labels(self, dates: Any) -> "pd.Series[Any]":
        """For each row of a pandas column, the label of the period of this length that holds it."""
        days, grain, year_starts = _days(dates), self.grain, self._period.year_starts
        if grain == "month":
            return pd.Series(days.dt.to_period("M"), name=grain)
        labels = {
            day: ScriptPeriod(ReportingPeriod.holding(day.date(), grain, year_starts)).label
            for day in days.dropna().unique()
        }
        return pd.Series(days.map(labels), name=grain)


def period() -> ScriptPeriod:
    """The period that the run reports on. A refresh gives the script the next one."""
    return ScriptPeriod(current().period())


def whole_span(dates: Any, grain: Grain, year_starts: int = 1) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first and last day of the periods that a pandas column of dates covers whole."""
    rows = dates.value_counts()  # First, since a long column has few distinct days.
    rows = rows.groupby(_days(rows.index).to_numpy()).sum()
    rows = rows[rows.index.to_series().dt.year.between(3, 9997)]
    if rows.empty:
        return pd.Timestamp.max.normalize(), pd.Timestamp(0)
    start, end = Coverage.of(rows.index, rows).whole_span(grain, year_starts)
    return pd.Timestamp(start), pd.Timestamp(end)


def _between(dates: Any, first: date, last: date) -> Any:
    if not isinstance(dates, pd.Series | pd.Index):
        return dates.cast("date").between(first, last)
    return _days(dates).between(pd.Timestamp(first), pd.Timestamp(last))


def _days(dates: Any) -> "pd.Series[Any]":
    cells = dates.to_series() if isinstance(dates, pd.Index) else dates
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    elif pd.api.types.is_integer_dtype(cells):
        cells = pd.to_datetime(cells, format="%Y")
    elif cells.dtype.kind != "M":
        cells = pd.to_datetime(cells, format="ISO8601")
    days: pd.Series[Any] = cells.dt.tz_localize(None).dt.normalize()
    return days
