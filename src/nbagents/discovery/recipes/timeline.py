"""Periods of time: how long they are, which look partial, and which two spans are compared."""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel

from nbagents.discovery.recipes.literals import python, sql, sql_column
from nbagents.discovery.recipes.whole_periods_sql import whole_span_queries
from nbagents.discovery.scan.ended_rows import ending_dates
from nbagents.discovery.scan.joining import column_at, from_sql
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath
from nbagents.records.reporting_period import DAYS_IN, MONTHS_IN, Grain, ReportingPeriod
from nbagents.semantics.querying import CountedTables
from nbagents.verification.period_view import VIEW

SEASON: dict[Grain, int] = {"day": 7, "week": 1, "month": 12, "quarter": 4, "year": 1}
"""The periods in a cycle. A year has no whole number of weeks."""
_MONTH_CODES = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV")
FEW_LABELS, MOST_BARS = 9, 40
RECENT_PAST = 6
# For each grain, the longest span that it suits and the widest spacing of dates, in days.
_SUITS: dict[Grain, tuple[float, float]] = {
    "day": (62, 5),
    "week": (182, 25),
    "month": (6 * 366, 80),
    "quarter": (15 * 366, 300),
}


class Timeline(BaseModel):
    """Rows by period. Each whole period is in the `earlier` phase, the `recent` one or neither."""

    time: ColumnPath
    grain: Grain
    is_year: bool = False
    """The column holds years, not dates."""
    year_starts: int = 1
    """The month in which years and quarters start."""
    length: int = 0
    """About how many periods there were when the step was planned."""
    compare: Literal["latest", "thirds", "since", "during", "period"] | None = None
    lag: int = 1
    """For `latest`, how many periods back the earlier phase lies."""
    start: str = ""
    end: str = ""
    reaches_period: bool = False
    """A stated period is whole, since the dates run on past it or its last days are confirmed as quiet."""
    stops_at_period: bool = False
    """Its dates are too sparse to show that the data ends within a quarter, as the last whole month does."""
    weeks_apart: int = 0
    """For dates that come every week or fortnight, of which some of its periods hold more than others."""
    is_of_ends: bool = False
    """It dates the rows that have ended, so a period without any is no gap in the data."""

    @classmethod
    def of(cls, counted: CountedTables, table: str, time: ColumnPath, grain: Grain | None = None) -> Self:
        """By default the grain is no finer than the dates are, and coarse enough to read."""
        is_year = column_at(counted, time).type == "integer"
        day = cls(time=time, grain="day", is_year=is_year).day_sql
        seen = counted.aggregate(
            f"SELECT max(day) - min(day) AS span, count(day) AS days, "
            f"count(DISTINCT (day - DATE '0001-01-01') % 14) AS places, "
            f"count(DISTINCT isodow(day)) AS weekdays "
            f"FROM (SELECT DISTINCT {day} AS day {from_sql(counted, table, [time])})"
        ).to_pylist()[0]
        if not seen["days"]:
            raise InputError(f"{time.column} holds no dates.")
        span, spacing = seen["span"], seen["span"] / max(seen["days"] - 1, 1)
        suited = (name for name, (longest, widest) in _SUITS.items() if span <= longest and spacing < widest)
        grain = "year" if is_year else grain or next(suited, "year")
        length, month = round(span / DAYS_IN[grain]) + 1, counted.semantics.calendar.year_starts
        found = cls(time=time, grain=grain, is_year=is_year, length=length, year_starts=month)
        if seen["weekdays"] == 1 and seen["days"] > 4 and grain not in ("day", "week"):
            weeks = 2 if seen["places"] == 1 else 1
            found.weeks_apart = weeks if spacing < 10 * weeks else 0
        period = counted.period
        if (
            period
            and (events := period.seen)
            and (table in counted.cutoff.tables or period.quiet_end in period.gaps)
        ):
            found.reaches_period = (events.table, events.column) == (time.table, time.column)
        if (ends := ending_dates(counted, table)) and VIEW not in counted.backend.tables:
            found.is_of_ends = time in ends and grain != "day"
            found.reaches_period = bool(period and period.is_stated)
            found.stops_at_period = bool(period) and grain in ("quarter", "year") and not found.reaches_period
        return found

    def latest(self, *, is_seasonal: bool) -> Self:
        """The last whole period against the one before, or against the same one a cycle earlier."""
        season = SEASON[self.grain]
        reaches = (is_seasonal or self.grain == "day") and self.length >= season + 3
        return self.model_copy(update={"compare": "latest", "lag": season if reaches else 1})

    def weeks_pandas(self) -> list[str]:
        """Adds to `data` the weeks that the dates in each row's period stand for."""
        days = 7 * self.weeks_apart
        return [
            "# Some periods hold more of the weekly dates than others, so figures are given per week.",
            f'bounds, origin = data["day"].dt.to_period({self.frequency}).dt, data["day"].min()',
            "before, last = (bounds.start_time - origin).dt.days - 1, (bounds.end_time - origin).dt.days",
            f"data = data.assign(weeks={self.weeks_apart} * (last // {days} - before // {days}))",
        ]

    @property
    def weeks_sql(self) -> str:
        """The same for a row with its `day` and `period`."""
        days, end = 7 * self.weeks_apart, f"(period + INTERVAL 1 {self.grain.upper()})::DATE - 1"
        return f"{self.weeks_apart} * (1 + (day - period) // {days} + ({end} - day) // {days})"

    @property
    def looks_back(self) -> int:
        """The periods that a rise in ends is set against. Years ago, a growing firm had fewer to lose."""
        return RECENT_PAST if self.is_of_ends and self.compare in ("since", "during") else 0

    @property
    def width(self) -> int:
        """For `latest`, the most periods in a phase. Days are compared a week at a time."""
        return self.lag if self.grain == "day" else 1

    @property
    def comparison_key(self) -> str:
        """The phrase that defines its two phases."""
        return f"{self.compare}_lately" if self.looks_back else str(self.compare)

    def fits_bars(self, most: int = MOST_BARS) -> bool:
        """Years and quarters are labels, of which fewer fit side by side than of dates."""
        return self.length <= (FEW_LABELS if self.grain in ("quarter", "year") else most)

    @property
    def shift(self) -> int:
        """By how many months its periods start after the calendar's. Such periods go by their months."""
        return self.year_starts - 1 if self.grain in ("quarter", "year") and not self.is_year else 0

    @property
    def frequency(self) -> str:
        last_month = f"-{_MONTH_CODES[self.shift - 1]}" if self.shift else ""
        return python(self.grain[0].upper() + last_month)

    def start_sql(self, day: str) -> str:
        """The first day of the period that holds this one."""
        if not self.shift:
            return f"date_trunc('{self.grain}', {day})::DATE"
        months = f"INTERVAL {self.shift} MONTH"
        return f"(date_trunc('{self.grain}', {day} - {months}) + {months})::DATE"

    @property
    def day_sql(self) -> str:
        column = sql_column(self.time)
        return f"make_date({column}::BIGINT, 1, 1)" if self.is_year else f"{column}::DATE"

    def day_pandas(self, series: str) -> str:
        return f'pd.to_datetime({series}, format="%Y")' if self.is_year else f"{series}.dt.normalize()"

    def named(self, periods: str, *, as_end: bool = False) -> str:
        """pandas code for a PeriodIndex as it is recorded. A span of weeks ends on a Sunday."""
        if self.grain == "week" and as_end:
            return f"{periods}.end_time.normalize()"
        if self.shift:
            first, last = (f'{periods}.{end}_time.strftime("%Y-%m")' for end in ("start", "end"))
            return f'({first} + "–" + {last})'
        suffix = {"month": "", "day": ".start_time", "week": ".start_time"}.get(self.grain, ".astype(str)")
        return periods + suffix

    def named_sql(self, period: str = "period", *, as_end: bool = False) -> str:
        if self.shift:
            last = f"{period} + INTERVAL {MONTHS_IN[self.grain] - 1} MONTH"
            return f"strftime({period}, '%Y-%m') || '–' || strftime({last}, '%Y-%m')"
        return {
            "day": period,
            "week": f"{period} + 6" if as_end else period,
            "month": f"strftime({period}, '%Y-%m')",
            "quarter": f"year({period}) || 'Q' || quarter({period})",
            "year": f"year({period})::VARCHAR",
        }[self.grain]

    def name_of(self, day: str) -> str:
        """The period that starts on this day, as it is recorded."""
        return ReportingPeriod.holding(date.fromisoformat(day[:10]), self.grain, self.shift + 1).label

    def script(self, *, has_short: bool = False) -> list[str]:
        """From `data` with its days to `periods`, and to `whole`, the index of those that aren't partial.

        If it `has_short`, the periods in `short` are partial too.
        """
        calendar = f", year_starts={self.year_starts}" if self.shift else ""
        guard = f'assert kit.period().grain == "{self.grain}", "This step was written for a {self.grain}."'
        to_period_end = "last_day = max(last_day, kit.period().end) if kit.period().is_whole else last_day"
        lines = [
            *([guard] if self.compare == "period" else []),
            f'data["period"] = data["day"].dt.to_period({self.frequency})',
            "",
            f"# The first and the last {self.grain} may have been cut short.",
            f'first_day, last_day = kit.whole_span(data["day"], "{self.grain}"{calendar})',
            *([to_period_end] if self.reaches_period else []),
            *(["last_day = min(last_day, kit.period().end)"] if self.stops_at_period else []),
            'periods = pd.DataFrame({"rows": data.groupby("period").size()})',
            *(self._quiet_periods() if self.is_of_ends else []),
            "starts, ends = periods.index.start_time, periods.index.end_time.normalize()",
            'periods["partial"] = ((starts < first_day) | (ends > last_day)).astype(int)',
        ]
        lines += ['periods.loc[periods.index.isin(short), "partial"] = 1'] if has_short else []
        return [*lines, 'whole = periods.index[periods["partial"] == 0]', *self._phases()]

    def _quiet_periods(self) -> list[str]:
        last = "kit.period().end" if self.reaches_period else 'data["day"].max()'
        every = f'pd.period_range(data["day"].min(), {last}, freq={self.frequency}, name="period")'
        return ["if len(periods):", f"    periods = periods.reindex({every}, fill_value=0)"]

    def _phases(self) -> list[str]:
        start, end = (f"pd.Period({python(day)}, {self.frequency})" for day in (self.start, self.end))
        others = "earlier = whole.difference(recent)"
        if self.looks_back:
            others = f"earlier = whole[(whole < {start}) & (whole >= {start} - {self.looks_back})]"
        match self.compare:
            case None:
                return []
            case "latest":
                lines = [
                    f"LAG, WIDTH = {self.lag}, {self.width}",
                    "back = whole.asi8.max(initial=-10**9) - whole.asi8",
                    "width = min(back.max(initial=0) + 1 - LAG, WIDTH)",
                    "earlier, recent = whole[(back >= LAG) & (back < LAG + width)], whole[back < width]",
                ]
            case "period":
                lines = [
                    "recent = whole[whole.start_time == kit.period().start]",
                    "earlier = whole[whole.start_time == kit.period().previous.start]",
                ]
            case "thirds":
                lines = [
                    "third = len(whole) // 3",
                    "earlier, recent = whole[:third], whole[len(whole) - third :]",
                ]
            case "since":
                lines = [f"recent = whole[whole >= {start}]", others]
            case "during":
                lines = [
                    f"recent = whole[(whole >= {start}) & (whole <= {end})]",
                    others,
                ]
        return [
            "",
            *lines,
            'phase = pd.concat([pd.Series("earlier", earlier), pd.Series("recent", recent)])',
        ]

    def queries(self, rows: str, *, has_short: bool = False) -> dict[str, str]:
        """The same in SQL, ending with `_periods`: each one's first day, its rows, partial and phase."""
        last_day = "last_day"
        if self.reaches_period:
            last_day = f"greatest(last_day, (SELECT last_day FROM {VIEW} WHERE is_whole))"
        elif self.stops_at_period:
            last_day = f"least(last_day, (SELECT last_day FROM {VIEW}))"
        days = "_daily"
        if self.is_of_ends:
            last = f"(SELECT last_day FROM {VIEW})" if self.reaches_period else "max(day)"
            every = f"unnest(generate_series(min(day), {last}, INTERVAL 1 DAY))::DATE"
            days = f"(SELECT day, n FROM _daily UNION ALL SELECT {every}, 0 FROM _daily)"
        return {
            **whole_span_queries(rows, self.grain, self.start_sql),
            "_calendar": f"""
                SELECT {self.start_sql("day")} AS period, sum(n)::BIGINT AS n FROM {days} GROUP BY 1""",
            "_whole": f"""
                SELECT period FROM _calendar, _span WHERE period >= first_day
                    AND (period + INTERVAL 1 {self.grain.upper()})::DATE - 1 <= {last_day}
                {"EXCEPT SELECT period FROM _short" if has_short else ""}""",
            "_placed": f"""
                SELECT period, date_diff('{self.grain}', period, max(period) OVER ()) AS back,
                    row_number() OVER (ORDER BY period) AS place, count(*) OVER () AS places
                FROM _whole""",
            "_periods": f"""
                SELECT period, n, (place IS NULL)::INTEGER AS partial,
                    {self._phase_sql} AS phase
                FROM _calendar LEFT JOIN _placed USING (period)""",
        }

    @property
    def _phase_sql(self) -> str:
        start, end = (self.start_sql(f"{sql(day)}::DATE") for day in (self.start, self.end))
        width = f"least(max(back) OVER () + 1 - {self.lag}, {self.width})"
        others = "place > 0"
        if self.looks_back:
            back = f"INTERVAL {self.looks_back} {self.grain.upper()}"
            others += f" AND period < {start} AND period >= {start} - {back}"
        recent, earlier = {
            None: ("false", "false"),
            "latest": (f"back < {width}", f"back >= {self.lag} AND back < {self.lag} + {width}"),
            "period": tuple(
                f"place > 0 AND period = (SELECT {day} FROM {VIEW})"
                for day in ("first_day", "previous_first_day")
            ),
            "thirds": ("place > places - places // 3", "place <= places // 3"),
            "since": (f"place > 0 AND period >= {start}", others),
            "during": (f"place > 0 AND period BETWEEN {start} AND {end}", others),
        }[self.compare]
        return f"CASE WHEN {recent} THEN 'recent' WHEN {earlier} THEN 'earlier' END"
