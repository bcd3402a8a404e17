"""How numbers, dates and labels are printed in each language."""

import math
import re
from collections.abc import Iterable
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_skeleton, format_time
from babel.numbers import get_currency_precision, get_decimal_symbol, get_group_symbol, is_currency

from nbagents.evidence.units import POINTS, TIMES, Unit, canonical, singular
from nbagents.records.results import Cell

NO_VALUE = "–"
MINUS = "−"
SMALLEST_DECIMAL = 1e-4
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_POINTS = {"en": " percentage points", "de": " Prozentpunkte", "ko": "%p", "zh": "个百分点", "ja": "ポイント"}
# What XML can't hold, and the overrides that would let a label reorder the figures beside it.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")


def locale_of(language: str) -> Locale:
    try:
        return Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return Locale("en")


def printable(text: str) -> str:
    """On one line, and without the characters that a document can't hold."""
    return _UNPRINTABLE.sub("\ufffd", re.sub(r"[^\S\xa0\u202f\u3000]+", " ", text))


def format_value(cell: Cell, kind: str, unit: str, language: str) -> str:
    if cell is None:
        return NO_VALUE
    if isinstance(cell, str):
        return format_day(cell, language) if kind == "date" else printable(cell)
    if kind != "number" or is_year(cell, unit):
        return format_key(cell, language)
    number = format_number(cell, choose_digits([cell], unit), language)
    return number + unit_suffix(unit, language, is_one=number == "1")


def is_year(number: float, unit: str, name: str = "") -> bool:
    said = canonical(unit) == "year" or (not unit and re.search(r"(^|_)(year|jahr)$", name.lower()))
    return bool(said) and 1000 <= number < 3000 and number == int(number)


def format_key(number: float, language: str) -> str:
    """A number that names something is neither grouped nor rounded."""
    text = str(int(number)) if number == int(number) else f"{number:.12g}"
    return text.replace(".", get_decimal_symbol(locale_of(language)))


def choose_digits(numbers: Iterable[float], unit: str = "") -> int:
    """The decimals for one number, or for all of a column."""
    sizes = sorted(abs(number) for number in numbers if number)
    if all(size >= 1 and math.isclose(size, round(size), rel_tol=1e-13) for size in sizes):
        return 0
    typical = sizes[len(sizes) // 2]
    currency = canonical(unit.split("/")[0])
    if Unit.of(unit).is_percentage:
        return 1 if typical >= 0.1 else 2
    if is_currency(currency) and typical >= 1:
        cents = get_currency_precision(currency)
        return 0 if typical >= (10_000 if cents else 100) else 2
    if typical >= 1:
        return 0 if typical >= 1000 else 1 if typical >= 100 else 2
    return min(2 - math.floor(math.log10(typical)), 4)


def format_number(number: float, digits: int, language: str, *, in_column: bool = False) -> str:
    """Takes more digits sooner than show a small number as zero or, outside a column, a part as the whole."""
    locale = locale_of(language)
    size = abs(Decimal(number if isinstance(number, int) else f"{number:.15g}"))
    rounded = _round(size, digits)
    if size and not rounded and size < SMALLEST_DECIMAL:
        mantissa, exponent = f"{size:.1e}".split("e")
        text = f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPT)}"
    else:
        while size and (not rounded or (digits and not in_column and size < rounded and rounded in (1, 100))):
            digits += 1
            rounded = _round(size, digits)
        text = f"{rounded:,f}"
    symbols = {ord(","): get_group_symbol(locale), ord("."): get_decimal_symbol(locale)}
    return (MINUS if number < 0 else "") + text.translate(symbols)


def _round(size: Decimal, digits: int) -> Decimal:
    return size.quantize(Decimal(1).scaleb(-digits), context=Context(prec=400, rounding=ROUND_HALF_UP))


def unit_suffix(unit: str, language: str, *, is_one: bool = False) -> str:
    """What follows the number, with the space that the language wants."""
    locale = locale_of(language)
    unit = printable(Unit.of(unit).text)
    if unit == "%":
        return "\xa0%" if re.search(r"\s", locale.percent_formats[None].pattern) else "%"
    if unit == POINTS:
        return _POINTS.get(locale.language, "\xa0pp")
    if unit in ("", TIMES) or (locale.language in ("ko", "zh", "ja") and unit[0] >= "\u3000"):
        return unit
    return "\xa0" + (singular(unit) if is_one and locale.language == "en" else unit)


def format_day(text: str, language: str) -> str:
    """An ISO date, time or month. Other text stays as it is."""
    locale = locale_of(language)
    try:
        if re.fullmatch(r"\d{4}-\d\d", text):
            return format_skeleton("yMMM", datetime.fromisoformat(f"{text}-01"), locale=locale)
        moment = datetime.fromisoformat(text)
    except ValueError:
        return printable(text)
    day = format_date(moment, "long" if locale.language in ("ko", "zh", "ja") else "medium", locale)
    if moment.time() == time():
        return day
    return f"{day} {format_time(moment.time(), 'HH:mm:ss' if moment.second else 'HH:mm', locale=locale)}"
