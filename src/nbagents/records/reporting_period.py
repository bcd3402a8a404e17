"""The period that a run reports on, and the arithmetic of periods."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Literal, Self

from pydantic import BaseModel

from nbagents.errors import InputError

Grain = Literal["day", "week", "month", "quarter", "year"]
DAYS_IN: dict[Grain, float] = {"day": 1, "week": 7, "month": 30.4, "quarter": 91.3, "year": 365.25}
MONTHS_IN: dict[Grain, int] = {"month": 1, "quarter": 3, "year": 12}
MEMBERS = ("previous", "year_ago", "start", "end", "year_start")
"""What may follow `period.` in a text, a title or a definition."""
PERIOD_REFERENCE = re.compile(rf"\{{period(?:\.({'|'.join(MEMBERS)}))?\}}")
"""How a definition or a chart's title names the period."""
LAST = "last"
"""As `--period`, the last whole one in the data."""
LONGEST_HOLIDAY, TURN_OF_THE_YEAR = 7, 13
"""In days, at the end of a period."""
_WRITTEN = re.compile(r"([12]\d{3})(?:-?Q([1-4])|-?W(\d\d?)|-(\d\d?)(?:-(\d\d?))?)?", re.IGNORECASE)


class Gap(BaseModel, frozen=True):
    """Days without a row, far more of them than is usual for the table."""

    table: str
    first: date
    last: date

    @property
    def confirmation(self) -> str:
        """What `--confirm` takes to say that there were none."""
        return f"{self.table}.gap.{self.first}.{self.last}"


class DatesSeen(BaseModel, frozen=True):
    """The dates of the table of events, without strays."""

    table: str
    column: str
    first: date
    last: date
    has_others: bool = False
    """Another column might date the rows."""
    are_years: bool = False
    """The column holds years, each of which goes by its first day."""


class ReportingPeriod(BaseModel, frozen=True):
    """A day, a week from Monday, a month, or a quarter or year of the run's calendar."""

    grain: Grain
    start: date
    end: date
    """Its last day."""
    year_starts: int = 1
    """The month in which years and quarters start."""
    is_stated: bool = False
    """The user asked for a report on a period, by its name or as the last. Otherwise it is the default."""
    is_whole: bool = True
    """Whether the data covers all of it."""
    seen: DatesSeen | None = None
    gaps: tuple[Gap, ...] = ()
    """In any table of events, up to the end of a stated period."""
    confirmed_gaps: tuple[str, ...] = ()
    """Those that the user has called right, in this run or one that it was refreshed from."""

    @classmethod
    def holding(cls, day: date, grain: Grain, year_starts: int = 1) -> Self:
        """The period in which a day lies."""
        if months := MONTHS_IN.get(grain):
            start = _month_start(day, -((day.month - year_starts) % months))
            following = _month_start(start, months)
        else:
            start = day - timedelta(day.weekday() if grain == "week" else 0)
            following = start + timedelta(DAYS_IN[grain])
        return cls(grain=grain, start=start, end=following - timedelta(1), year_starts=year_starts)

    @classmethod
    def parse(cls, text: str, year_starts: int = 1) -> Self:
        """Reads `--period`. A fiscal year goes by the year in which it starts."""
        if found := _WRITTEN.fullmatch(text.strip()):
            year, (quarter, week, month, day) = int(found[1]), found.groups()[1:]
            with suppress(ValueError):
                if week:
                    return cls.holding(date.fromisocalendar(year, int(week), 1), "week", year_starts)
                if month:
                    first = date(year, int(month), int(day or 1))
                    return cls.holding(first, "day" if day else "month", year_starts)
                opening = cls.holding(
                    date(year, year_starts, 1), "quarter" if quarter else "year", year_starts
                )
                return opening.shifted(int(quarter or 1) - 1)
        raise InputError(
            f"{text!r} is not a period. Write 2025-04, 2025-Q2, 2025, 2025-W14, 2025-04-30 or {LAST}."
        )

    def shifted(self, periods: int) -> Self:
        """The period so many later, or earlier."""
        if months := MONTHS_IN.get(self.grain):
            start = _month_start(self.start, months * periods)
        else:
            start = self.start + timedelta(DAYS_IN[self.grain] * periods)
        return self.holding(start, self.grain, self.year_starts)

    @property
    def previous(self) -> Self:
        return self.shifted(-1)

    @property
    def year_ago(self) -> Self:
        """A week or a day lies 52 weeks back, so that weekdays match."""
        return self.shifted(-{"day": 364, "week": 52, "month": 12, "quarter": 4, "year": 1}[self.grain])

    @property
    def year_start(self) -> date:
        """The first day of the year to date."""
        return self.holding(self.end, "year", self.year_starts).start

    @property
    def is_fiscal(self) -> bool:
        """Such a quarter or year goes by its months, since companies number them differently."""
        return self.year_starts != 1 and self.grain in ("quarter", "year")

    @property
    def label(self) -> str:
        """As recorded tables spell it. A week goes by its Monday."""
        if self.is_fiscal:
            return f"{self.start:%Y-%m}–{self.end:%Y-%m}"
        forms = {"month": "%Y-%m", "quarter": f"%YQ{(self.start.month + 2) // 3}", "year": "%Y"}
        return self.start.strftime(forms.get(self.grain, "%Y-%m-%d"))

    @property
    def kind(self) -> Literal["date", "label"]:
        """Of its label, in a recorded table."""
        return "label" if self.grain in ("quarter", "year") else "date"

    @property
    def option(self) -> str:
        """As `--period` takes it."""
        if self.grain == "week":
            return f"{self.start:%G-W%V}"
        quarter = (self.start.month - self.year_starts) % 12 // 3 + 1
        year = self.year_start.year
        return {"quarter": f"{year}-Q{quarter}", "year": str(year)}.get(self.grain, self.label)

    @property
    def has_later_rows(self) -> bool:
        return self.seen is not None and self.seen.last > self.end

    @property
    def quiet_end(self) -> Gap | None:
        """Its last days, if the data ends before them. Only the user knows whether they were holidays."""
        seen = self.seen
        if not (seen and seen.first <= self.start <= seen.last < self.end) or seen.are_years:
            return None
        if (self.end - seen.last).days > (TURN_OF_THE_YEAR if self.end.month == 12 else LONGEST_HOLIDAY):
            return None
        return Gap(table=seen.table, first=seen.last + timedelta(1), last=self.end)

    def member(self, name: str) -> Self | date:
        """One of MEMBERS, or with no name the period itself."""
        return getattr(self, name) if name else self

    def for_new_data(self) -> Self:
        """Its dates are then to be found anew. A report on a stated period stays one, on the last."""
        return self.model_copy(update={"seen": None})


def _month_start(day: date, months_later: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months_later, 12)
    return date(year, month + 1, 1)
