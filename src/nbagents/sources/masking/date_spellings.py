"""Finding dates in a text, however they are spelt."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from nbagents.language.calendar_names import COMMON_LANGUAGES, WIDTHS, month_names

_NAME = r"[^\W\d_]{3,10}"
_DAY = r"\d\d?(?:st|nd|rd|th|er|º)?"
_SPELLINGS = re.compile(
    rf"""(?<![0-9A-Za-z])(?<!\d[./-])(?:
        (?P<figures>\d{{1,4}}(?P<mark>[./-]|\.\ )\d\d?(?P=mark)\d{{1,4}})
      | (?P<ymd>\d{{4}}\ ?[年년]\ ?\d\d?\ ?[月월]\ ?\d\d?\ ?[日일]? | (?<=\()\d{{4}},\ \d\d?,\ \d\d?)
      | (?P<named>{_DAY}(?:\.?\ ?|-|/|\ de\ |\ of\ ){_NAME}(?:\.?,?\ ?|-|/|\ de\ )\d\d(?:\d\d)?
          | {_NAME}\.?[ -]{{1,2}}{_DAY},?[ -]\d{{4}} | \d{{4}}[ -]{_NAME}[ -]\d\d?)
      | (?P<packed>\d{{8}}) | (?P<epoch>-?\d{{6,17}}00)
    )(?!\d|[/-]\d\d?(?![\d./-])|\.\d*[1-9])""",
    re.VERBOSE,
)
_DAY_IN_SECONDS = 86_400


@cache
def month_numbers() -> dict[str, int]:
    """By lower-case name, whole or short."""
    return {"sept": 9} | {
        name.lower().rstrip("."): number
        for language in COMMON_LANGUAGES.split()
        for width in WIDTHS
        for number, name in month_names(language, width).items()
    }


def dates_in(text: str) -> Iterator[tuple[tuple[int, int], list[date]]]:
    """Each date's span, and the days that it may mean."""
    place = 0
    while match := _SPELLINGS.search(text, place):
        days = []
        for year, month, day in _readings(match):
            if not re.fullmatch(r"(?:18|19|2[01])?\d\d", year) or len(month) > 2 or len(day) > 2:
                continue
            for century in (0,) if len(year) == 4 else (1900, 2000):
                with suppress(ValueError):
                    days.append(date(century + int(year), int(month), int(day)))
        if days:
            yield match.span(), days
        place = match.end() if days else match.start() + 1


def packed_days(digits: str) -> list[date]:
    """What a birth date such as 750519 may mean. As a number, it has lost its leading zeros."""
    if len(digits) > 6:
        return [day for _, days in dates_in(digits.zfill(8)) for day in days]
    return [day for _, days in dates_in("-".join(re.findall("..", digits.zfill(6)))) for day in days]


def _readings(match: re.Match[str]) -> list[tuple[str, ...]]:
    """As year, month and day."""
    text, figures = match[0], re.findall(r"\d+", match[0])
    if match["epoch"]:
        counts = (divmod(int(text), _DAY_IN_SECONDS * 1000**power) for power in range(4))
        days = [
            date(1970, 1, 1) + timedelta(count) for count, rest in counts if not rest and abs(count) < 4e4
        ]
        return [tuple(str(day).split("-")) for day in days]
    if match["packed"]:
        return [
            (text[:4], text[4:6], text[6:]),
            (text[4:], text[2:4], text[:2]),
            (text[4:], text[:2], text[2:4]),
        ]
    if match["named"]:
        day, year = sorted(figures, key=len)
        months = filter(None, map(month_numbers().get, re.findall(_NAME, text.lower())))
        return [(year, str(month), day) for month in months]
    first, second, third = figures
    return [(first, second, third), (third, second, first), (third, first, second)]
