"""The names of months and weekdays, from CLDR."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Literal

from babel.dates import get_day_names, get_month_names

_COMMON = "en de fr es it pt nl"
_FURTHER = "pl cs sk sl hu ro bg ru uk el tr sv da nb fi et lt lv id ca he ar"
"""Loaded only for a word that the common ones lack. Croatian's listopad, October, is November in others."""
_Width = Literal["wide", "abbreviated"]
_WIDTHS: tuple[_Width, ...] = ("wide", "abbreviated")


def common_month(word: str) -> str:
    """The number of a month that is named in a common language, or ""."""
    return _months(_COMMON, _WIDTHS).get(word, "")


def month_named(word: str, *, alone: bool) -> str:
    """The same in any language. `alone` is without a day, where "Pro 2024" is no Czech December."""
    return common_month(word) or _months(_FURTHER, _WIDTHS[:1] if alone else _WIDTHS).get(word, "")


def is_weekday(word: str) -> bool:
    return word in _weekdays(_COMMON) or (len(word) > 1 and word in _weekdays(_FURTHER))


@cache
def _months(languages: str, widths: tuple[_Width, ...]) -> dict[str, str]:
    names = {"sept": "9", "mrz": "3", "mär": "3", "fév": "2"}
    for language, width in product(languages.split(), widths):
        for months in (
            get_month_names(width, "format", language),
            get_month_names(width, "stand-alone", language),
        ):
            names |= {form: str(number) for number, name in months.items() for form in _forms(name)}
    return names


@cache
def _weekdays(languages: str) -> frozenset[str]:
    days = (get_day_names(width, locale=language) for language, width in product(languages.split(), _WIDTHS))
    return frozenset(form for names in days for name in names.values() for form in _forms(name))


def _forms(name: str) -> Iterator[str]:
    """In lower case, also as it comes back from capitals, which lose the dot of a Turkish ı."""
    name = name.split()[-1].removesuffix("-feira").rstrip(".")
    yield from (name.lower(), name.upper().lower())
