"""Office's number format for a value as the report prints it, so that a label follows its chart's data."""

import locale
import math
import re
from functools import cache

from babel.numbers import get_decimal_symbol, get_group_symbol

from nbagents.language.formatting import MINUS
from nbagents.language.phrases import EAST_ASIAN, locale_of

_PRINTED = re.compile(r"(?P<before>[^\d<>]*)(?P<digits>\d(?:[\d.,'’\xa0\u202f]*\d)?)(?P<after>\D*)")


def format_code(value: float, text: str, language: str) -> str | None:
    """None if no format gives this text, as for a bound or a count of ten thousands."""
    match = _PRINTED.fullmatch(text)
    if not match or '"' in text or ";" in text:
        return None
    own = locale_of(language)
    whole, _, decimals = match["digits"].partition(get_decimal_symbol(own))
    whole = whole.replace(get_group_symbol(own), "")
    if not f"{whole}{decimals}".isdecimal():
        return None
    shown, slack = float(f"{whole}.{decimals}0"), 0.5000001 * 10.0 ** -len(decimals)
    scales = range(5 if re.search(r"[^\W\d]", match["after"]) else 1)
    thousands = next((n for n in scales if abs(abs(value) / 1000**n - shown) <= slack), None)
    if thousands is None or (value < 0) != (MINUS in text or "-" in match["before"]):
        return None
    digits = f"#,##0{_decimal_places(len(decimals))}{',' * thousands}"
    before = re.sub(f"[+{MINUS}-]", "", match["before"])
    signs = ("+" if "+" in match["before"] else "", MINUS)
    return ";".join(f"{_quoted(sign + before)}{digits}{_quoted(match['after'])}" for sign in signs)


def axis_code(step: float, largest: float, example: str | None) -> str:
    """For ticks this far apart, in the manner of the largest value's label, whose format is `example`."""
    parts = re.fullmatch(r'("[^"]*")?#,##0(?:\.0+)?(,*)("[^"]*")?', (example or "").partition(";")[0])
    before, thousands, after = parts.groups("") if parts else ("", "", "")
    before, step = before.replace("+", "").replace('""', ""), step / 1000 ** len(thousands)
    decimals = next((d for d in range(9) if math.isclose(round(step, d), step, rel_tol=1e-6)), 9)
    digits = f"{before}{'0' if 1800 <= largest <= 2200 and step < 50 else '#,##0'}"
    digits += f"{_decimal_places(decimals)}{thousands}{after}"
    return f'{digits};"{MINUS}"{digits};0'


def date_code(language: str, skeleton: str) -> str:
    """Such as d mmm yyyy for the skeleton yMMMd, in the language's order."""
    own = locale_of(language)
    # LibreOffice would name an East Asian month in English.
    month = "m" + _quoted(own.months["format"]["abbreviated"][1][1:]) if own.language in EAST_ASIAN else "mmm"
    fields = {"y": "yyyy", "d": "d", "M": "m", "MM": "mm", "MMM": month, "MMMM": month}
    parts = re.findall(r"'([^']*)'|([a-zA-Z]+)|([^a-zA-Z']+)", own.datetime_skeletons[skeleton].pattern)
    return "".join(fields.get(field, "") or _quoted(word + mark) for word, field, mark in parts).replace(
        '""', ""
    )


def format_gist(code: str) -> str:
    """What a format adds to a number, such as $K, however a program spells the format."""
    positive = re.sub(r"\[\$-\w+\]|General", "", code).partition(";")[0]
    return re.sub(r'#,##|0\.?|["\\\s]', "", positive).replace(",", "÷")


def in_locale(code: str, tag: str) -> str:
    """The prefix gives the names of months. PowerPoint takes a number's separators from the computer."""
    number = _locale_numbers().get(tag.replace("-", "_"))
    return f"[$-{number:X}]{code}" if number and tag != "en-US" else code


@cache
def _locale_numbers() -> dict[str, int]:
    return {name: number for number, name in locale.windows_locale.items() if number >= 0x400}


def _decimal_places(count: int) -> str:
    return "." + "0" * count if count else ""


def _quoted(text: str) -> str:
    return f'"{text}"' if text else ""
