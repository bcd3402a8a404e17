"""Periods of time: how long they are, which look partial, and which two spans are compared."""

from datetime import date
from typing import Literal, Self

from pydantic import BaseModel

from nbagents.discovery.recipes.literals import python, sql, sql_column
from nbagents.discovery.scan.measures import column_at, from_sql
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath
from nbagents.semantics.querying import CountedTables

Grain = Literal["day", "week", "month", "quarter", "year"]
DAYS: dict[Grain, float] = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}
SEASON: dict[Grain, int] = {"day": 7, "week": 1, "month": 12, "quarter": 4, "year": 1}
"""The periods in a cycle. A year has no whole number of weeks."""
MONTHS: dict[Grain, int] = {"quarter": 3, "year": 12}
_MONTH_CODES = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV")
FEW_LABELS = 9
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
    compare: Literal["latest", "thirds", "since", "during"] | None = None
    lag: int = 1
    """For `latest`, how many periods back the earlier phase lies."""
    start: str = ""
    end: str = ""

    @classmethod
    def of(cls, counted: CountedTables, table: str, time: ColumnPath, grain: Grain | None = None) -> Self:
        """By default the grain is no finer than the dates are, and coarse enough to read."""
        is_year = column_at(counted, time).type == "integer"
        day = cls(time=time, grain="day", is_year=is_year).day_sql
        seen = counted.aggregate(
            f"SELECT max(day) - min(day) AS span, count(DISTINCT day) AS days "
            f"FROM (SELECT {day} AS day {from_sql(counted, table, [time])})"
        ).to_pylist()[0]
        if not seen["days"]:
            raise InputError(f"{time.column} holds no dates.")
        span, spacing = seen["span"], seen["span"] / max(seen["days"] - 1, 1)
        suited = (name for name, (longest, widest) in _SUITS.items() if span <= longest and spacing < widest)
        grain = "year" if is_year else grain or next(suited, "year")
        length, month = round(span / DAYS[grain]) + 1, counted.semantics.calendar.year_starts
        return cls(time=time, grain=grain, is_year=is_year, length=length, year_starts=month)

    def latest(self, *, is_seasonal: bool) -> Self:
        """The last whole period against the one before, or against the same one a cycle earlier."""
        season = SEASON[self.grain]
        reaches = (is_seasonal or self.grain == "day") and self.length >= season + 3
        return self.model_copy(update={"compare": "latest", "lag": season if reaches else 1})

    @property
    def width(self) -> int:
        """For `latest`, the most periods in a phase. Days are compared a week at a time."""
        return self.lag if self.grain == "day" else 1

    def fits_bars(self, most: int) -> bool:
        """Years and quarters are labels, of which fewer fit side by side than of dates."""
        return self.length <= (FEW_LABELS if self.grain in ("quarter", "year") else most)

    @property
    def shift(self) -> int:
        """By how many months its periods start after the calendar's. Such periods go by their months."""
        return self.year_starts - 1 if self.grain in MONTHS and not self.is_year else 0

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
            last = f"{period} + INTERVAL {MONTHS[self.grain] - 1} MONTH"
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
        if self.shift:
            year, month = divmod(int(day[:4]) * 12 + int(day[5:7]) + MONTHS[self.grain] - 2, 12)
            return f"{day[:7]}–{year}-{month + 1:02}"
        quarter = f"{day[:4]}Q{(date.fromisoformat(day[:10]).month + 2) // 3}"
        return {"month": day[:7], "quarter": quarter, "year": day[:4]}.get(self.grain, day[:10])

    def script(self, *, has_short: bool = False) -> list[str]:
        """From `data` with its days to `periods`, and to `whole`, the index of those that aren't partial.

        If it `has_short`, the periods in `short` are partial too.
        """
        lines = [
            f'data["period"] = data["day"].dt.to_period({self.frequency})',
            "",
            f"# Only the first and the last {self.grain} can have been cut short.",
            'days = data.groupby("period")["day"]',
            'periods = pd.DataFrame({"rows": days.size(), "partial": 0})',
        ]
        is_thin = 'periods["rows"][end] * 10 < periods["rows"].drop(end).median() * 7'
        if self._has_gaps:
            lines += [
                "days_before = (days.min() - periods.index.start_time).dt.days",
                "days_after = (periods.index.end_time - days.max()).dt.days",
                "for end, gaps in ((periods.index[0], days_before), (periods.index[-1], days_after)):",
                f"    is_thin = {is_thin}",
                "    others = gaps.drop(end)",
                "    if gaps[end] > others.max() or (is_thin and gaps[end] > others.median()):",
            ]
        else:
            lines += ["for end in (periods.index[0], periods.index[-1]):", f"    if {is_thin}:"]
        lines.append('        periods.loc[end, "partial"] = 1')
        lines += ['periods.loc[periods.index.isin(short), "partial"] = 1'] * has_short
        return [*lines, 'whole = periods.index[periods["partial"] == 0]', *self._phases()]

    def _phases(self) -> list[str]:
        start, end = (f"pd.Period({python(day)}, {self.frequency})" for day in (self.start, self.end))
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
            case "thirds":
                lines = [
                    "third = len(whole) // 3",
                    "earlier, recent = whole[:third], whole[len(whole) - third :]",
                ]
            case "since":
                lines = [f"recent = whole[whole >= {start}]", "earlier = whole.difference(recent)"]
            case "during":
                lines = [
                    f"recent = whole[(whole >= {start}) & (whole <= {end})]",
                    "earlier = whole.difference(recent)",
                ]
        return [
            "",
            *lines,
            'phase = pd.concat([pd.Series("earlier", earlier), pd.Series("recent", recent)])',
        ]

    def queries(self, rows: str, *, has_short: bool = False) -> dict[str, str]:
        """The same in SQL, ending with `_periods`: each one's first day, its rows, partial and phase."""
        test = "own.n * 10 < median(other.n) * 7"
        if self._has_gaps:
            test = f"own.gap > max(other.gap) OR ({test} AND own.gap > median(other.gap))"
        following = f"(period + INTERVAL 1 {self.grain.upper()})::DATE"
        return {
            "_calendar": f"""
                SELECT period, count(*) AS n, min(day) AS first_day, max(day) AS last_day
                FROM {rows} WHERE period IS NOT NULL GROUP BY period""",
            "_gaps": f"""
                SELECT period, n, 'first' AS side, first_day - period AS gap,
                    period = min(period) OVER () AS is_end FROM _calendar
                UNION ALL
                SELECT period, n, 'last', {following} - last_day, period = max(period) OVER ()
                FROM _calendar""",
            "_whole": f"""
                SELECT period FROM _calendar EXCEPT{" SELECT period FROM _short EXCEPT" * has_short}
                SELECT own.period FROM _gaps AS own JOIN _gaps AS other ON own.side = other.side
                WHERE own.is_end AND NOT other.is_end GROUP BY own.side, own.period, own.n, own.gap
                HAVING {test}""",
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
        recent, earlier = {
            None: ("false", "false"),
            "latest": (f"back < {width}", f"back >= {self.lag} AND back < {self.lag} + {width}"),
            "thirds": ("place > places - places // 3", "place <= places // 3"),
            "since": (f"place > 0 AND period >= {start}", "place > 0"),
            "during": (f"place > 0 AND period BETWEEN {start} AND {end}", "place > 0"),
        }[self.compare]
        return f"CASE WHEN {recent} THEN 'recent' WHEN {earlier} THEN 'earlier' END"

    @property
    def _has_gaps(self) -> bool:
        """Whether a period can lack days at its start or its end."""
        return self.grain != "day" and not self.is_year
