"""Prints a value inside a sentence, minding the unit that the writer typed beside it."""

import re

from babel.numbers import is_currency

from nbagents.language import formatting
from nbagents.language.numerals import SCALE, stands_alone
from nbagents.language.phrases import phrases_for
from nbagents.language.units import SPELLINGS, canonical
from nbagents.language.values import SIDES, BadExpression, Value

_COUNTER = re.compile(r"\s?(건|명|개|회|곳|점|행|件|人|个|名|笔|单|次|個|回|行|条|位|家)")


def print_value(value: Value, language: str, before: str = "", after: str = "") -> str:
    if value.is_side:
        return formatting.printable(side_words(value, language)[SIDES.index(str(value.cell))])
    if value.items is not None:
        items = formatting.format_items([print_value(item, language) for item in value.items], language)
        return phrases_for(language, "claims")["tied"].format(items=items) if value.tied_keys else items
    if isinstance(value.cell, str) or value.cell is None:
        return formatting.format_value(value.cell, value.kind, "", language)
    if value.is_name:
        return formatting.format_key(value.cell, language)
    if value.is_p_value and 0 <= value.cell < formatting.SMALLEST_DECIMAL:
        return formatting.format_p_value(value.cell, value.unit.text, language)
    if scale := re.match(SCALE, after):
        raise BadExpression(f'the number is printed in full, so take out "{scale[0].strip()}" after it')
    if (
        re.match(r"\s?(%|percent\b(?!age))(?!p)", after)
        and value.unit.scale != "percent"
        and (value.unit.text or abs(value.cell) <= 1)
    ):
        raise BadExpression(f"% follows it, but its unit is {value.unit}. percent(x) converts a plain ratio")
    unit = value.unit.text
    digits = formatting.choose_digits([value.cell], unit) if value.digits is None else value.digits
    number = formatting.format_number(value.cell, digits, language)
    number = f"+{number}" if value.is_signed and value.cell > 0 else number
    return formatting.with_unit(number, _unit_to_print(value, before, after), language)


def side_words(value: Value, language: str) -> list[str]:
    """What a direction or a comparison prints for more, for less and for equal."""
    usual = [phrases_for(language, "claims")[f"{value.kind}.{side}"] for side in SIDES]
    return [*value.words, *usual[len(value.words) :]]


def shorten(text: str, longest: int) -> str:
    """The text on one line, cut if need be, though never inside a number."""
    text = formatting.printable(text).strip()
    return text if len(text) <= longest else text[:longest].rstrip("0123456789., ") + "…"


def _unit_to_print(value: Value, before: str, after: str) -> str:
    """The part of the unit that the writer has not typed beside the value."""
    unit = value.unit.text
    above, slash, below = unit.replace(" per ", "/").partition("/")
    name = canonical(above)
    if _starts_with(after, above) or (is_currency(name) and _ends_with(before, above)):
        return ""
    is_count = value.unit.counts_things and value.unit.powers
    after_adjective = re.sub(r"^ (?!(?:of|in|for|and|or|to|per) )[\w-]+", "", after)
    if is_count and (_COUNTER.match(after) or _starts_with(after_adjective, above)):
        return ""
    per = re.match(r"\s*(/|(?:per|an?|each|pro|je|par|por)\b)", after)
    return above if slash and per and _starts_with(after[per.end() :], below) else unit


def _spellings(unit: str) -> list[str]:
    name = canonical(unit)
    forms = [unit.strip(), name, f"{name}s", *SPELLINGS.get(name, ())] if name else []
    return [form.casefold() for form in forms]


def _starts_with(text: str, unit: str) -> bool:
    text = text.lstrip(" \xa0-").casefold()
    return any(text.startswith(form) and stands_alone(text, 0, len(form)) for form in _spellings(unit))


def _ends_with(text: str, unit: str) -> bool:
    text = text.rstrip().casefold()
    signs = (form for form in _spellings(unit) if form == canonical(unit).casefold() or not form.isalpha())
    return any(text.endswith(form) for form in signs)
