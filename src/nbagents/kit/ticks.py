"""Numbers and dates on axes, as the run's language writes them."""

import math
from collections.abc import Sequence
from datetime import datetime, time
from itertools import pairwise

from babel import Locale
from babel.dates import format_skeleton
from babel.numbers import format_compact_decimal, format_decimal
from matplotlib import dates, ticker
from matplotlib.axis import Axis

from nbagents.language.formatting import MINUS

COMPACT_FROM = 1e9
YEARS = (1800, 2200)


def number_texts(values: Sequence[float], locale: Locale) -> list[str]:
    """For labels on bars and cells: the same decimals for all, enough to tell typical ones apart."""
    sizes = sorted(abs(value) for value in values if math.isfinite(value) and value)
    digits = 0
    if any(size % 1 for size in sizes):
        typical = sizes[len(sizes) // 2]
        digits = min(max(2 - math.floor(math.log10(typical)), 0), 6)
        digits = 1 if 1 <= typical < 10 <= sizes[-1] else 2 if 0.1 <= typical < 1 else digits
    return [_number(value, digits, locale) if math.isfinite(value) else "" for value in values]


def _number(value: float, digits: int, locale: Locale) -> str:
    if abs(value) >= 1e15 or digits > 9:
        return format_decimal(value, "0.###E0", locale=locale)
    pattern = "#,##0" + ("." + "0" * digits if digits else "")
    return format_decimal(round(value, digits) + 0.0, pattern, locale=locale).replace("-", MINUS)


class Numbers(ticker.Formatter):
    def __init__(self, locale: Locale) -> None:
        self.locale = locale

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        values = [float(value) for value in values]
        if all(YEARS[0] <= value <= YEARS[1] and value % 1 == 0 for value in values):
            return [f"{value:.0f}" for value in values]
        step = min((abs(b - a) for a, b in pairwise(values)), default=1.0)
        if step >= COMPACT_FROM / 100 and COMPACT_FROM <= max(map(abs, values)) < 1e15:
            return [format_compact_decimal(value, locale=self.locale, fraction_digits=2) for value in values]
        exact = (d for d in range(10) if all(abs(round(value, d) - value) <= step / 1000 for value in values))
        digits = next(exact, 10)
        return [_number(value, digits, self.locale) for value in values]


class Dates(ticker.Formatter):
    def __init__(self, locale: Locale) -> None:
        self.locale = locale

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return date_texts([dates.num2date(value) for value in values], self.locale)  # type: ignore[no-untyped-call]


def date_texts(moments: Sequence[datetime], locale: Locale) -> list[str]:
    """As coarse as the dates allow. The year goes on a second line, where it changes."""
    if any(moment.time() != time() for moment in moments):
        fine, coarse = "Hm", "yMMMd"
    elif any(moment.day != 1 for moment in moments) or len(moments) == 1:
        fine, coarse = "MMMd", "y"
    elif any(moment.month != 1 for moment in moments):
        fine, coarse = "MMM", "y"
    else:
        return [str(moment.year) for moment in moments]
    texts, before = [], ""
    for moment in moments:
        upper, lower = (format_skeleton(skeleton, moment, locale=locale) for skeleton in (fine, coarse))
        texts.append(upper if lower == before else f"{upper}\n{lower}")
        before = lower
    return texts


def localise(axis: Axis, locale: Locale) -> None:
    """Replaces matplotlib's default labels, and keeps any that a script chose."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.ScalarFormatter | ticker.LogFormatter):
        axis.set_major_formatter(Numbers(locale))
        axis.set_minor_formatter(ticker.NullFormatter())
    elif isinstance(formatter, dates.AutoDateFormatter):
        axis.set_major_formatter(Dates(locale))
