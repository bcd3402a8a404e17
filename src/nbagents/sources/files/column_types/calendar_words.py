"""Telling the words for months and weekdays in a cell."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from nbagents.language.calendar_names import COMMON_LANGUAGES, WIDTHS, Width, month_names, weekday_names

_FURTHER = "pl cs sk sl hu ro bg ru uk el tr sv da nb fi et lt lv id ca he ar"
"""Tried only for a word that the common ones lack. Croatian's listopad, October, is November in others."""


def common_month(word: str) -> str:
    """The number of a month that is named in a common language, or ""."""
    return _months(COMMON_LANGUAGES, WIDTHS).get(word, "")


def month_named(word: str, *, alone: bool) -> str:
    """The same in any language. `alone` is without a day, where "Pro 2024" is no Czech December."""
    return common_month(word) or _months(_FURTHER, WIDTHS[:1] if alone else WIDTHS).get(word, "")


def is_weekday(word: str) -> bool:
    return word in _weekdays(COMMON_LANGUAGES) or (len(word) > 1 and word in _weekdays(_FURTHER))


@cache
def _months(languages: str, widths: tuple[Width, ...]) -> dict[str, str]:
    names = {"sept": "9", "mrz": "3", "mär": "3", "fév": "2"}
    for language, width, alone in product(languages.split(), widths, (False, True)):
        months = month_names(language, width, alone=alone)
        names |= {form: str(number) for number, name in months.items() for form in _forms(name)}
    return names


@cache
def _weekdays(languages: str) -> frozenset[str]:
    days = (weekday_names(language, width) for language, width in product(languages.split(), WIDTHS))
    return frozenset(form for names in days for name in names.values() for form in _forms(name))


def _forms(name: str) -> Iterator[str]:
    """In lower case, also as it comes back from capitals, which lose the dot of a Turkish ı."""
    name = name.split()[-1].removesuffix("-feira").rstrip(".")
    yield from (name.lower(), name.upper().lower())
