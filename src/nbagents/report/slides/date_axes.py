"""When a chart gets Office's axis of dates, and not one of names."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time
from itertools import pairwise
from typing import Literal

from nbagents.charting.chart_grid import moment_of
from nbagents.records.chart_records import ChartDescription
from nbagents.report.document import Span
from nbagents.report.slides.text_metrics import Face

OFFICE_EPOCH = date(1899, 12, 30)
_FIRST_TRUE_DAY = 61
"""Office takes 1900 for a leap year."""


@dataclass(frozen=True)
class DateAxis:
    days: list[float]
    unit: Literal["days", "months"]
    step: int
    """Between labels, in that unit."""
    skeleton: str
    """What a label says. Of the days of one year, it leaves the year out."""


def date_axis(chart: ChartDescription, face: Face, width: float) -> DateAxis | None:
    """For dates that are too many to name each, or on a line that even steps would distort."""
    moments = [moment_of(key) for key in chart.keys] if chart.is_dated and None not in chart.keys else []
    if any(moment.time() != time() for moment in moments):  # It knows no hours.
        return None
    dates = [moment.date() for moment in moments]
    days = [float((day - OFFICE_EPOCH).days) for day in dates]
    if chart.is_horizontal or len(days) < 2 or min(days) < _FIRST_TRUE_DAY:
        return None
    is_monthly = all(day.day == 1 for day in dates)
    places = [day.year * 12 + day.month for day in dates] if is_monthly else days
    gap = min(b - a for a, b in pairwise(places))
    word, line = (max(face.extent([Span(name)])[n] for name in chart.categories) for n in range(2))
    is_crowded = max(word + 2, line * 0.55) * len(days) > width
    # Weekly bars would be a day wide, and quarters and years have names of their own.
    is_suited = gap == 1 or (gap > 0 and chart.kind == "line" and not is_monthly)
    if not ((is_crowded and is_suited) or (chart.kind == "line" and gap > 0 and is_uneven(places))):
        return None
    skeleton = "yMMM" if is_monthly else "MMMd" if dates[0].year == dates[-1].year else "yMMMd"
    line -= face.width("0000,") if skeleton == "MMMd" else 0
    least = (places[-1] - places[0] + 1) * (line + 12) / width
    steps = [1, 2, 3, 4, 6, 12] if is_monthly else [1, 2, 3, 7]
    step = next((step for step in steps if step >= least), math.ceil(least / steps[-1]) * steps[-1])
    return DateAxis(days, "months" if is_monthly else "days", step, skeleton)


def is_uneven(places: Sequence[float]) -> bool:
    gaps = [b - a for a, b in pairwise(places)]
    return bool(gaps) and max(gaps) > 1.5 * min(gaps)
