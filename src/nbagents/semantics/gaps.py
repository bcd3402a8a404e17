"""Stretches without a row, in tables that otherwise have rows all the time."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from nbagents.records.reporting_period import DAYS_IN, Gap, ReportingPeriod
from nbagents.semantics.dated_tables import is_intended, time_column
from nbagents.semantics.event_dates import coverage_of, is_lookup
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.querying import CountedTables

Stretch = tuple[date, date]
"""The first and the last day on which a row was to be expected."""

WORKING_WEEK = 5
"""Holidays close fewer open days than this in a row, but for those at the turn of the year."""
TURN_OF_THE_YEAR = ((12, 19), (1, 8))
TIMES_THE_USUAL = 4
BY_CHANCE = 0.001
FEWEST_DAYS, FEWEST_MONTHS = 15, 4
COMMON = 0.02
"""Silences that follow more than this share of the dates are the data's habit."""
DRIFT = 25
"""By how many days a yearly closure may move, as those of a lunar calendar do."""


def gaps_in(counted: CountedTables) -> Iterator[Gap]:
    """Of every table of events."""
    for table in counted.backend.tables.values():
        time = time_column(table, counted.semantics)
        if not time or time.type == "integer" or is_intended(table.name) or is_lookup(counted, table):
            continue
        if coverage := coverage_of(counted, table, time):
            yield from (Gap(table=table.name, first=first, last=last) for first, last in silences(coverage))


def silences(coverage: Coverage) -> list[Stretch]:
    """Those far beyond the usual ones. Closed weekdays, holidays and yearly closures are none."""
    steps = coverage.steps
    if len(steps) < (FEWEST_MONTHS if coverage.is_monthly else FEWEST_DAYS):
        return []
    if coverage.is_monthly:
        if not _has_monthly_figures(coverage):
            return []
        missed, fewest = steps // np.gcd.reduce(steps) - 1, 1
    else:
        missed = np.maximum(steps - 1, 0)
        fewest = int(np.clip(sum(coverage.open_weekdays), 2, WORKING_WEEK))
    usual = np.quantile(missed, 0.75 if coverage.is_monthly else 0.9, method="lower")
    is_long = missed >= fewest + TIMES_THE_USUAL * usual
    quiet = missed[~is_long].sum() / (missed[~is_long] + 1).sum()
    places = np.flatnonzero(is_long & (len(missed) * quiet**missed < BY_CHANCE))
    stretches = {int(at): coverage.open_days_after(int(at)) for at in np.flatnonzero(missed >= fewest / 2)}
    odd = [at for at in places.tolist() if not _is_a_closure(stretches[at], list(stretches.values()))]
    habit = max(2, COMMON * len(missed))
    return [stretches[at] for at in odd if np.count_nonzero(missed[odd] >= missed[at] / 2) <= habit]


def falls_short(coverage: Coverage, period: ReportingPeriod) -> bool:
    """Whether dates that come often enough to reach a period lie outside it, or stop well inside it."""
    if DAYS_IN[coverage.finest_grain] > DAYS_IN[period.grain]:
        return False
    if coverage.last < period.start or coverage.first > period.end:
        periods = max((coverage.last - coverage.first).days / DAYS_IN[period.grain], 1)
        is_frequent = len(coverage.days) / periods >= min(4, DAYS_IN[period.grain] / 2)
        return is_frequent or _has_monthly_figures(coverage)
    if coverage.last >= period.end or coverage.is_monthly or not period.is_whole:
        return False
    resumed = Coverage(np.append(coverage.days, np.datetime64(period.end + timedelta(1))), coverage.rows)
    return any(first > coverage.last for first, _ in silences(resumed))


def _has_monthly_figures(coverage: Coverage) -> bool:
    """Unlike rare events, they fall on one day of the month, or at its turn."""
    days = {day.day if 4 < day.day < 26 else 0 for day in coverage.days.tolist()}
    return coverage.is_monthly and len(days) == 1


def _is_a_closure(stretch: Stretch, others: list[Stretch]) -> bool:
    first, last = stretch
    opening, closing = TURN_OF_THE_YEAR
    year = first.year - (first.month == 1)
    if date(year, *opening) <= first and last <= date(year + 1, *closing):
        return True
    for start, end in others:
        days = abs((start - first).days + (end - last).days) / 2
        is_a_year_off = abs(days - DAYS_IN["year"]) <= DRIFT
        if is_a_year_off and 2 * ((end - start).days + 1) > (last - first).days:
            return True
    return False
