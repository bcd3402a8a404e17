"""The one rule for which periods some dated rows cover whole.

Only the first and the last can have been cut short. One is partial if the rows stop further from its edge
than they usually lie apart. Weekdays without business don't count, and nor do stray dates far from the rest.
`discovery/recipes/whole_periods_sql.py` has the same in SQL, for checks.
"""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from nbagents.records.reporting_period import Grain, ReportingPeriod

RARE = 0.05
"""A silence is a cut if less than this share of the gaps between dates are as long."""
RARE_FOR_EACH_DAY = 0.015
"""A short one must be rarer, since it may be a holiday."""
OPEN = 0.2
"""A weekday is closed if it has rows less often than this, against the busiest."""
DAYS_TO_SHOW_CLOSING = 14
THIN = 0.7
"""Where a period has only one date, an edge with less than this share of the usual rows is partial."""
FEWEST_USUAL_ROWS = 10
STRAY_ROWS = 3
STRAY_SHARE = 0.05
FAR = 366
"""A lone date that is further than this from all others is a placeholder, however many rows it has."""


@dataclass(frozen=True, eq=False)
class Coverage:
    """The days that have rows, in order and without strays, and how many each has."""

    days: NDArray[np.datetime64]
    rows: NDArray[np.int64]

    @classmethod
    def of(cls, days: Any, rows: Any) -> Self:
        """From at least one day. They are distinct, and in any order."""
        days = np.asarray(days, "datetime64[D]")
        order = np.argsort(days)
        days, rows = days[order], np.asarray(rows, np.int64)[order]
        body = _without_strays(days, rows)
        return cls(days[body], rows[body])

    @property
    def first(self) -> date:
        return _date(self.days[0])

    @property
    def last(self) -> date:
        return _date(self.days[-1])

    @property
    def finest_grain(self) -> Grain:
        """The shortest period that the dates can tell apart."""
        if not self.is_monthly:
            is_weekly = len(self.days) > 2 and not (np.diff(self.days).astype(int) % 7).any()
            return "week" if is_weekly else "day"
        months = np.gcd.reduce(self._gaps) if len(self._gaps) else 1
        return "year" if months % 12 == 0 else "quarter" if months % 3 == 0 else "month"

    def has_rows_in(self, period: ReportingPeriod) -> bool:
        return bool(
            ((self.days >= np.datetime64(period.start)) & (self.days <= np.datetime64(period.end))).any()
        )

    def whole_span(self, grain: Grain, year_starts: int = 1) -> tuple[date, date]:
        """The first and the last day of the whole periods. With none, the last comes before the first."""
        opening, closing = (
            ReportingPeriod.holding(day, grain, year_starts) for day in (self.first, self.last)
        )
        starts_late = self._is_cut(opening.start, self.first) or self._is_thin(0, grain)
        ends_early = self._is_cut(self.last, closing.end) or self._is_thin(-1, grain)
        return (
            opening.end + timedelta(1) if starts_late else opening.start,
            closing.start - timedelta(1) if ends_early else closing.end,
        )

    def is_whole(self, period: ReportingPeriod) -> bool:
        start, end = self.whole_span(period.grain, period.year_starts)
        return start <= period.start and period.end <= end

    @property
    def steps(self) -> NDArray[np.int64]:
        """From each date to the next, in months or else in open days."""
        return np.diff(self._ticks(self.days))

    def open_days_after(self, place: int) -> tuple[date, date]:
        """The first and the last chance for a row between the date in this place and the next."""
        before, after = self.days[place : place + 2]
        if self.is_monthly:
            first, last = before.astype("datetime64[M]") + 1, after.astype("datetime64[M]")
            return _date(first.astype("datetime64[D]")), _date(last.astype("datetime64[D]") - 1)
        return (
            _date(np.busday_offset(before + 1, 0, "forward", self.open_weekdays)),
            _date(np.busday_offset(after - 1, 0, "backward", self.open_weekdays)),
        )

    def _is_cut(self, start: date, end: date) -> bool:
        """Whether too many chances for a row lie between a period's edge and the nearest date."""
        ticks = self._ticks(np.array([start, end], "datetime64[D]"), is_before=end == self.first)
        missed = int(ticks[1] - ticks[0])
        as_long = np.count_nonzero(self._gaps > missed)
        return missed > 0 and bool(as_long <= min(RARE, RARE_FOR_EACH_DAY * missed) * len(self._gaps))

    def _is_thin(self, edge: int, grain: Grain) -> bool:
        are_years = grain == "year" and (self.days == self.days.astype("datetime64[Y]")).all()
        if len(self.days) < 2 or not (grain == "day" or are_years):
            return False
        others = self.days != self.days[edge]
        alike = others & (self._weekdays == self._weekdays[edge])
        usual = np.median(self.rows[alike if alike.any() and not are_years else others])
        return bool(self.rows[edge] < THIN * usual and (are_years or usual >= FEWEST_USUAL_ROWS))

    def _ticks(self, days: NDArray[np.datetime64], *, is_before: bool = False) -> NDArray[np.int64]:
        """How many chances for a row have come by each day, or before it: months, or else open days."""
        if self.is_monthly:
            return days.astype("datetime64[M]").astype(np.int64)
        ends = days + np.timedelta64(not is_before, "D")
        return np.asarray(np.busday_count(self.days[0] - np.timedelta64(400, "D"), ends, self.open_weekdays))

    @cached_property
    def _gaps(self) -> NDArray[np.int64]:
        return np.diff(np.unique(self._ticks(self.days))).astype(np.int64)

    @cached_property
    def is_monthly(self) -> bool:
        """A lone date stands for its month only at an end of it."""
        if len(self.days) == 1:
            return 1 in (self.first.day, (self.first + timedelta(1)).day)
        is_spread = (self.last - self.first).days >= DAYS_TO_SHOW_CLOSING
        return is_spread and bool(np.diff(self.days.astype("datetime64[M]")).astype(int).all())

    @cached_property
    def _weekdays(self) -> NDArray[np.int64]:
        return (self.days.astype(np.int64) + 3) % 7  # 1 January 1970 was a Thursday.

    @cached_property
    def open_weekdays(self) -> list[bool]:
        seen = np.bincount(self._weekdays, minlength=7)
        is_short = (self.last - self.first).days < DAYS_TO_SHOW_CLOSING
        return [is_short or bool(count >= OPEN * seen.max()) for count in seen]


def _without_strays(days: NDArray[np.datetime64], rows: NDArray[np.int64]) -> slice:
    """Long gaps cut the days into runs. Those at either end that hold next to nothing are left off."""
    if len(days) < 2:
        return slice(None)
    gaps = np.diff(days).astype(np.int64)
    usual = np.sort(gaps)[(len(gaps) - 1) * 9 // 10]
    run = np.append(0, np.cumsum(gaps > 2 * usual + 3))
    size = np.bincount(run, rows)[run]
    is_few = (size <= max(STRAY_ROWS, np.median(rows) / 2)) & (size <= STRAY_SHARE * rows.sum())
    is_far = gaps > max(FAR, 2 * usual + 3)
    kept = np.flatnonzero(~is_few & ~(np.append(True, is_far) & np.append(is_far, True)))
    return slice(kept[0], kept[-1] + 1) if len(kept) else slice(None)


def _date(day: np.datetime64) -> date:
    return date.fromisoformat(str(day))
