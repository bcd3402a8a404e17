"""How numbers, dates and labels are printed in each language: in text, in tables and on charts."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from itertools import pairwise
from statistics import median_high
from typing import NamedTuple, Self

from babel.dates import format_date, format_interval, format_skeleton, format_time
from babel.lists import format_list
from babel.numbers import (
    get_currency_precision,
    get_currency_symbol,
    get_decimal_symbol,
    get_group_symbol,
    is_currency,
)

from nbagents.language.phrases import EAST_ASIAN, catalogue_language, locale_of, phrases_for
from nbagents.language.singulars import after_one
from nbagents.language.units import POINTS, TIMES, Unit, canonical
from nbagents.records.reporting_period import PERIOD_REFERENCE, ReportingPeriod
from nbagents.records.results import Cell, Field

NO_VALUE = "–"
MINUS = "−"
CURRENCY_SIGNS = "$€£¥₩₹"
SMALLEST_DECIMAL = 1e-4
P_VALUE_NAME = re.compile(r"(^|_)p([_ -]?val(ue)?(_|$)|$)", re.IGNORECASE)
_LARGEST_SHORT = 100_000
_TICK_DIGITS = 8
_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufffe\uffff"  # XML can't hold these.
    "\u202a-\u202e\u2066-\u2069"  # These would let a label reorder the figures beside it.
    "\ufffc\U000f0000-\U0010ffff]"  # These have no glyph, and stand for references while text is parsed.
)


class PeriodLabel(str):
    """Equal to a period's key in a recorded table, and printed as the period is."""

    period: ReportingPeriod

    @classmethod
    def of(cls, period: ReportingPeriod) -> Self:
        label = cls(period.label)
        label.period = period
        return label


def printable(text: str) -> str:
    """The text on one line, without the characters that a document can't hold."""
    return _UNPRINTABLE.sub("\ufffd", re.sub(r"[^\S\xa0\u202f\u3000]+", " ", text))


def letters_in(text: str) -> int:
    """How wide a text is. An East Asian letter is as wide as two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def format_value(cell: Cell, kind: str, unit: str, language: str) -> str:
    """One recorded number, date, label or yes or no, with its unit."""
    if cell is None:
        return NO_VALUE
    if isinstance(cell, PeriodLabel):
        return format_period(cell.period, language)
    if kind == "boolean" and cell in ("true", "false"):
        return phrases_for(language, "numbers")[str(cell)]
    if isinstance(cell, str):
        return format_day(cell, language) if kind == "date" else printable(cell)
    if kind != "number" or is_year(cell, unit):
        return format_key(cell, language)
    return with_unit(format_number(cell, choose_digits([cell], unit), language), unit, language)


def format_items(items: Sequence[str], language: str) -> str:
    """Printed values as a list in a sentence."""
    return format_list(items, locale=locale_of(language)) or phrases_for(language, "numbers")["empty_list"]


def is_year(number: float, unit: str, name: str = "") -> bool:
    said = canonical(unit) == "year" or (not unit and re.search(r"(^|_)(year|jahr)$", name.lower()))
    return bool(said) and 1000 <= number < 3000 and number == int(number)


def format_key(number: float, language: str) -> str:
    """A number that names something, such as a year: neither grouped nor rounded."""
    text = str(int(number)) if number == int(number) else f"{number:.12g}"
    return text.replace(".", get_decimal_symbol(locale_of(language)))


def choose_digits(numbers: Iterable[float], unit: str = "") -> int:
    """The decimals for one number, or for all of a column."""
    sizes = [abs(number) for number in numbers if number]
    exact = next((d for d in range(3) if all(math.isclose(n, round(n, d), rel_tol=1e-13) for n in sizes)), 6)
    if not exact:
        return 0
    typical = median_high(sizes)
    currency = canonical(unit.split("/")[0])
    if Unit.of(unit).is_percentage:
        return 1 if typical >= 0.1 else 2
    if is_currency(currency) and typical >= 0.1:
        return 0 if typical >= (1000 if get_currency_precision(currency) else 100) else 2
    if typical >= 1000 or (typical >= 100 and Unit.of(unit).counts_whole_things):
        return 0
    if typical >= 1:
        return min(exact, 1 if typical >= 100 else 2)
    return min(exact, 2 - math.floor(math.log10(typical))) if typical >= SMALLEST_DECIMAL else 4


def format_number(number: float, digits: int, language: str) -> str:
    """Rounds half up to `digits` decimals, or more if a small number would read as 0, or 99.97 as 100."""
    size = _size(number)
    if 0 < abs(number) < min(SMALLEST_DECIMAL, 10.0 ** (1 - digits)):
        return _localised(number, _power_of_ten(f"{size:.1e}"), language)
    while (rounded := _round(size, digits)) != size and (
        not rounded or (digits and size < rounded and rounded in (1, 100))
    ):
        digits += 1
    return _localised(number, f"{rounded:,f}", language)


def format_compact(number: float, language: str, significant: int = 3, decimals: int | None = None) -> str:
    """Such as 105K, 16,4 Mio. or 1,643만. In full where the language has no short form for its size."""
    if not (form := short_form(number, language, significant)):
        return format_number(number, choose_digits([number]), language)
    short = _round(_size(number) / form.scale, form.decimals if decimals is None else decimals)
    text = re.sub("0+", _localised(1, f"{short:,f}", language), form.pattern, count=1)
    return MINUS + text if number < 0 else text


class ShortForm(NamedTuple):
    scale: int
    pattern: str
    decimals: int
    """Without trailing zeros."""


def short_form(number: float, language: str, significant: int) -> ShortForm | None:
    """How a number is shortened to so many digits, if the language has a way."""
    size = _size(number)
    for least, scale, pattern in _short_forms(language):
        short = size / scale
        short = _round(short, max(significant - 1 - short.adjusted(), 0))
        # What would be 1,000K is 1M.
        if short * scale >= least and (size >= least or _size(float(f"{size:.{significant}g}")) >= least):
            decimals = len(f"{short.normalize():f}".partition(".")[2])
            return ShortForm(scale, pattern, decimals) if short < _LARGEST_SHORT else None
    return None


@cache
def _short_forms(language: str) -> list[tuple[int, int, str]]:
    """Largest first: the size from which each applies, what it divides by, and its pattern."""
    patterns = locale_of(language).compact_decimal_formats["short"]["other"]
    return sorted(
        (
            (int(least), int(least) // 10 ** (form.pattern.count("0") - 1), form.pattern.replace("'", ""))
            for least, form in patterns.items()
            if form.pattern != "0" and ";" not in form.pattern
        ),
        reverse=True,
    )


def format_column(
    numbers: Sequence[float],
    unit: str,
    language: str,
    beside: Iterable[Sequence[float]] = (),
    like: Sequence[float] = (),
) -> list[str]:
    """Numbers with the same decimals throughout. One that would read as zero is shown as a bound.

    It takes one more decimal to match a column `beside` it, as an interval's ends should their estimate.
    A variance is rounded `like` the column that it is of.
    """
    sizes = [abs(number) for number in numbers if number]
    if sizes and median_high(sizes) < SMALLEST_DECIMAL:
        return [format_number(number, choose_digits([number], unit), language) for number in numbers]
    digits = choose_digits(like if any(number % 1 for number in like) else numbers, unit)
    if any(number % 1 for number in numbers) and any(choose_digits(b, unit) == digits + 1 for b in beside):
        digits += 1
    texts = []
    for number in numbers:
        rounded, bound = _round(_size(number), digits), ""
        if number and not rounded:
            rounded, bound = Decimal(1).scaleb(-digits), "<" if number > 0 else ">"
        texts.append(bound + _localised(number, f"{rounded:,f}", language))
    return texts


def format_cells(
    numbers: Sequence[float],
    field: Field,
    language: str,
    beside: Iterable[Sequence[float]] = (),
    like: Sequence[float] = (),
) -> dict[float, str]:
    """The text of each number in a recorded column. Of its unit, only a percent sign is printed."""
    names = {
        n: format_key(n, language) for n in numbers if field.is_key or is_year(n, field.unit, field.name)
    }
    amounts = [number for number in numbers if number not in names]
    sign = "%" if Unit.of(field.unit).scale == "percent" else ""
    column = zip(amounts, format_column(amounts, field.unit, language, beside, like), strict=True)
    texts = {number: with_unit(text, sign, language) for number, text in column}
    if P_VALUE_NAME.search(field.name):
        texts |= {n: format_p_value(n, field.unit, language) for n in amounts if n < SMALLEST_DECIMAL}
    return texts | names


def format_p_value(number: float, unit: str, language: str) -> str:
    """Like any other number, except that the smallest are shown as a bound."""
    if 0 <= number < SMALLEST_DECIMAL:
        return "<" + format_number(SMALLEST_DECIMAL, 4, language)
    return format_value(number, "number", unit, language)


def format_ticks(numbers: Sequence[float], language: str) -> list[str]:
    """An axis's labels, with the fewest decimals that keep them exact. Billions are shortened."""
    if all(1800 <= number <= 2200 and number % 1 == 0 for number in numbers):  # probably years
        return [format_key(number, language) for number in numbers]
    step, largest = min((abs(b - a) for a, b in pairwise(numbers)), default=1.0), max(map(abs, numbers))
    digits = next((d for d in range(10) if all(abs(round(n, d) - n) <= step / 1000 for n in numbers)), None)
    if digits is None or largest >= 1e15:
        sizes = (Decimal(f"{abs(number):.4g}").normalize() for number in numbers)
        texts = [_power_of_ten(f"{size:e}") if size else "0" for size in sizes]
        return [_localised(number, text, language) for number, text in zip(numbers, texts, strict=True)]
    if step >= 1e7 and largest >= 1e9:
        return [format_compact(number, language, _TICK_DIGITS) for number in numbers]
    return [_localised(round(n, digits), f"{_round(_size(n), digits):,f}", language) for n in numbers]


def _size(number: float) -> Decimal:
    """Fifteen digits leave out the noise that would round 2.675 down."""
    return Decimal(abs(int(number)) if number == int(number) else f"{abs(number):.15g}")


def _round(size: Decimal, digits: int) -> Decimal:
    return size.quantize(Decimal(1).scaleb(-digits), context=Context(prec=400, rounding=ROUND_HALF_UP))


def _power_of_ten(scientific: str) -> str:
    mantissa, exponent = scientific.split("e")
    return f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPT)}"


def _localised(number: float, size: str, language: str) -> str:
    """Gives `size` the number's sign and the language's separators."""
    locale = locale_of(language)
    text = size.translate({ord(","): get_group_symbol(locale), ord("."): get_decimal_symbol(locale)})
    return MINUS + text if number < 0 else text


def with_unit(number: str, unit: str, language: str) -> str:
    """Joins a printed number and its unit, in the language's order and spacing."""
    locale, words = locale_of(language), phrases_for(language, "numbers")
    unit = printable(Unit.of(unit).text)
    if unit == "%":
        return number + ("\xa0%" if re.search(r"\s", locale.percent_formats[None].pattern) else "%")
    if unit == POINTS and catalogue_language(language) == locale.language:
        return number + words["points"]
    symbol, rest = currency_symbol(unit, language)
    unit = symbol + rest
    if unit in ("", TIMES) or unit[0] == "/":
        return number + unit
    if locale.language in EAST_ASIAN and unit[0].isalpha() and unit[0] >= "\u3000":
        is_spaced = locale.language == "ko" and number[-1:].isalpha()  # 1,643만 원
        return f"{number}\xa0{unit}" if is_spaced else number + unit
    pattern = locale.currency_formats["standard"].pattern
    if symbol and number and pattern.startswith("¤"):
        size = number.lstrip(f"{MINUS}+<>")
        space = "\xa0" if pattern[1].isspace() or symbol[-1].isalpha() else ""
        return number.removesuffix(size) + symbol + space + size + rest
    return f"{number}\xa0{after_one(unit, language) if number == '1' and not symbol else unit}"


def unit_label(unit: str, language: str) -> str:
    """A unit on its own, as in a header or on an axis."""
    return with_unit("", unit, language).strip()


def currency_symbol(unit: str, language: str) -> tuple[str, str]:
    """The symbol or word for the unit's currency, if it has one, and the rest of the unit."""
    written = re.split("/| per ", unit)[0].strip()
    code = canonical(written)
    # The data doesn't say whose dollars these are.
    if written.casefold() in ("$", "dollar", "dollars"):
        return "$", unit.removeprefix(written)
    if not is_currency(code):
        return (unit[0], unit[1:]) if unit.startswith(tuple(CURRENCY_SIGNS)) else ("", unit)
    word = phrases_for(language, "numbers").get(f"currency.{code}", code)
    symbol = get_currency_symbol(code, locale_of(language)) if word == code else word
    return symbol, unit.removeprefix(written)


def format_day(text: str, language: str) -> str:
    """Prints an ISO date, time or month. Other text stays as it is."""
    locale = locale_of(language)
    try:
        if re.fullmatch(r"\d{4}-\d\d", text):
            return format_skeleton("yMMM", datetime.fromisoformat(f"{text}-01"), locale=locale)
        moment = datetime.fromisoformat(text)
    except ValueError:
        return printable(text)
    day = format_date(moment, "long" if locale.language in EAST_ASIAN else "medium", locale)
    if moment.time() == time():
        return day
    return f"{day} {format_time(moment.time(), 'HH:mm:ss' if moment.second else 'HH:mm', locale=locale)}"


def format_period(period: ReportingPeriod, language: str) -> str:
    """Such as "April 2025" or "Q2 2025". A week, or a fiscal quarter or year, is given by its ends."""
    locale = locale_of(language)
    if period.grain == "day":
        return format_day(period.label, language)
    if period.grain == "week" or period.is_fiscal:
        skeleton = "yMMM" if period.is_fiscal else "yMMMd"
        return printable(format_interval(period.start, period.end, skeleton, locale=locale))
    skeleton = {"month": "yMMMM", "quarter": "yQQQ", "year": "y"}[period.grain]
    return format_skeleton(skeleton, datetime.combine(period.start, time()), locale=locale)


def with_period_in_words(text: str, period: ReportingPeriod, language: str) -> str:
    """A definition or a title, with each `{period}` printed as a report's text prints it."""

    def printed(reference: re.Match[str]) -> str:
        if isinstance(found := period.member(reference[1]), ReportingPeriod):
            return format_period(found, language)
        return format_day(found.isoformat(), language)

    return PERIOD_REFERENCE.sub(printed, text)
