"""Numbers and dates on axes, as the run's language writes them."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache

from babel.dates import format_skeleton
from matplotlib import dates, ticker
from matplotlib.axis import Axis

from nbagents.charting.chart_words import date_skeletons, tick_texts
from nbagents.language.formatting import format_value
from nbagents.language.phrases import locale_of


class _AxisFormatter(ticker.Formatter):
    """Labels all of an axis's ticks at once, so that they match."""

    def __init__(self, texts: Callable[[list[float]], list[str]]) -> None:
        # Laying a figure out asks for the same labels again and again.
        self._texts = cache(lambda values: texts(list(values)))

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: list[float]) -> list[str]:
        return list(self._texts(tuple(map(float, values))))


def date_texts(moments: Sequence[datetime], language: str) -> list[str]:
    """Labels for dates, as coarse as they allow. The year goes on a second line, where it changes."""
    fine, coarse = date_skeletons(moments)
    if not coarse:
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
        axis.set_major_formatter(_AxisFormatter(lambda numbers: tick_texts(numbers, language)))
        axis.set_minor_formatter(ticker.NullFormatter())
    elif isinstance(formatter, dates.AutoDateFormatter):
        label_dates(axis, language)


def label_dates(axis: Axis, language: str) -> None:
    axis.set_major_formatter(_AxisFormatter(lambda days: date_texts(dates.num2date(days), language)))  # type: ignore[no-untyped-call]


def label_shares(axis: Axis, language: str) -> None:
    axis.set_major_formatter(lambda share, _: format_value(round(share), "number", "%", language))
