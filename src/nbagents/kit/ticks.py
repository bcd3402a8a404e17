"""Numbers and dates on axes, as the run's language writes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, time

from babel.dates import format_skeleton
from matplotlib import dates, ticker
from matplotlib.axis import Axis

from nbagents.language.formatting import format_ticks
from nbagents.language.phrases import locale_of


@dataclass
class _AxisFormatter(ticker.Formatter):
    """Labels all of an axis's ticks at once, so that they match."""

    texts: Callable[[list[float]], list[str]]

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return self.texts([float(value) for value in values])


def date_texts(moments: Sequence[datetime], language: str) -> list[str]:
    """Labels for dates, as coarse as they allow. The year goes on a second line, where it changes."""
    if any(moment.time() != time() for moment in moments):
        fine, coarse = "Hm", "yMMMd"
    elif any(moment.day != 1 for moment in moments) or len(moments) == 1:
        fine, coarse = "MMMd", "y"
    elif any(moment.month != 1 for moment in moments):
        fine, coarse = "MMM", "y"
    else:
        return [str(moment.year) for moment in moments]
    texts, before, locale = [], "", locale_of(language)
    for moment in moments:
        upper, lower = (format_skeleton(skeleton, moment, locale=locale) for skeleton in (fine, coarse))
        texts.append(upper if lower == before else f"{upper}\n{lower}")
        before = lower
    return texts


def localise(axis: Axis, language: str) -> None:
    """Replaces matplotlib's default labels, and keeps any that a script chose."""
    formatter = axis.get_major_formatter()
    if isinstance(formatter, ticker.ScalarFormatter | ticker.LogFormatter):
        axis.set_major_formatter(_AxisFormatter(lambda numbers: format_ticks(numbers, language)))
        axis.set_minor_formatter(ticker.NullFormatter())
    elif isinstance(formatter, dates.AutoDateFormatter):
        axis.set_major_formatter(_AxisFormatter(lambda days: date_texts(dates.num2date(days), language)))  # type: ignore[no-untyped-call]
