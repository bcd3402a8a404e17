"""Which of a table's dates its rows were chosen by. By any other, the first and last months are thin."""

from collections.abc import Iterator

import numpy as np

from nbagents.semantics import column_roles as roles
from nbagents.semantics.endings import leaving_of, pipeline_of
from nbagents.semantics.event_dates import coverage_of
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.traps.specimen import Specimen, Suspicion

THIN, FULL = 0.35, 0.7
"""The rows in a column's first days, against those in as many later days."""
FEWEST_ROWS = 20
DATES_TRIED = 3


def date_of_the_export(specimen: Specimen) -> Iterator[Suspicion]:
    """In a list of this year's arrivals, only the early bookings date from last year."""
    table, counted = specimen.table, specimen.counted
    dates = [column for column in roles.times(table) if column.type != "integer"]
    first = next((column for column in dates if column.name == specimen.meaning.time), None)
    if not first or pipeline_of(counted, table) or leaving_of(counted, table):
        return
    whole = (c for c in dates if c.missing <= table.rows / 50 and not roles.says(c, "planned", "intended"))
    later = [column for column in whole if str(column.minimum)[:10] > str(first.minimum)[:10]]
    if not (later and (own := coverage_of(counted, table, first))):
        return
    for other in later[:DATES_TRIED]:
        if (its := coverage_of(counted, table, other)) and (lead := (its.first - own.first).days) >= 7:
            days = min(lead, (its.last - its.first).days // 5)
            if _opening(own, days) < THIN and _opening(its, days) > FULL:
                yield Suspicion("", "time", other.name, "usual", {})
                return


def _opening(coverage: Coverage, days: int) -> float:
    """Its rows in so many first days, against those in as many later ones. NaN if they are too few."""
    age = (coverage.days - coverage.days[0]).astype(int)
    later = coverage.rows[(age >= 2 * days) & (age < 5 * days)].sum() / 3
    return float(coverage.rows[age < days // 2].sum() * 2 / later) if later >= FEWEST_ROWS else np.nan
