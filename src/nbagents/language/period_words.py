"""The months that a text names, in any language."""

import re
from functools import cache

from babel.dates import get_month_names

from nbagents.language.numerals import mentions
from nbagents.language.phrases import locale_of


def months_in(text: str, language: str) -> dict[str, int]:
    """Each name of a month in the text, with its number."""
    return {name: month for name, month in _month_names(language).items() if mentions(text, name)}


def months_of_dates(text: str) -> set[int]:
    """The months of the ISO dates in the text."""
    return {int(month) for month in re.findall(r"(?<!\d)\d{4}-(\d\d)(?!\d)", text)}


@cache
def _month_names(language: str) -> dict[str, int]:
    """English too. Only there are the short forms no everyday words, and only with a capital."""
    spellings = [
        get_month_names("abbreviated", locale="en") if locale_of(language).language == "en" else {},
        get_month_names("wide", locale="en"),
        get_month_names("wide", "format", locale_of(language)),
        get_month_names("wide", "stand-alone", locale_of(language)),
    ]
    return {
        form: month
        for names in spellings
        for month, name in names.items()
        for form in (name, name[:1].upper() + name[1:])
    }
