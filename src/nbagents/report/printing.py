"""Prints a value inside a sentence, minding the unit that the writer typed beside it."""

import re

from babel.numbers import get_currency_name, get_currency_symbol

from nbagents.language import formatting
from nbagents.language.numerals import SCALE, stands_alone
from nbagents.language.phrases import locale_of, phrases_for
from nbagents.language.units import SPELLINGS, canonical
from nbagents.language.values import SIDES, BadExpression, Value

PER = re.compile(r"\s*(/|(?:per|an?|each|pro|je|par|por)\b)")
_SCALE = re.compile(rf"{SCALE}|\s(mil|mill[oó]n|millones|milhão|milhões|milliards?|Md|Bio)\b|[조兆](?!\w)")
_COUNTER = re.compile(r"\s?(건|명|개|회|곳|점|행|件|人|个|名|笔|单|次|個|回|行|条|位|家)")
WORD_JOINER = "\u2060"
_BREAK_IN_A_FIGURE = re.compile(
    r"(?<=[−+±-])(?=[$¢-¥฿\u20a0-\u20c0￥])|(?<=\d)(?=[万亿億兆円元])|(?<=\d[万亿億兆])(?=[円元])"
)


def print_value(
    value: Value,
    language: str,
    before: str = "",
    after: str = "",
    *,
    significant: int = 0,
    is_said: bool = False,
) -> str:
    """A number is shortened to any `significant` digits, and has no unit if that `is_said` elsewhere.

    The value's own `digits`, if it has any, are its decimals in either form.
    """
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
    if scale := _SCALE.match(after):
        raise BadExpression(f'code prints the number at its size, so take out "{scale[0].strip()}" after it')
    if (
        re.match(r"\s?(%|percent\b(?!age))(?!p)", after)
        and value.unit.scale != "percent"
        and (value.unit.text or abs(value.cell) <= 1)
    ):
        raise BadExpression(f"% follows it, but its unit is {value.unit}. percent(x) converts a plain ratio")
    unit = value.unit.text
    digits = formatting.choose_digits([value.cell], unit) if value.digits is None else value.digits
    number = formatting.format_number(value.cell, digits, language)
    if significant:
        number = formatting.format_compact(value.cell, language, significant, value.digits)
    number = f"+{number}" if value.is_signed and value.cell > 0 else number
    return number if is_said else _with_unsaid_unit(number, value, language, before, after)


def side_words(value: Value, language: str) -> list[str]:
    """What a direction or a comparison prints for more, for less and for equal."""
    usual = [phrases_for(language, "claims")[f"{value.kind}.{side}"] for side in SIDES]
    return [*value.words, *usual[len(value.words) :]]


def unbroken(text: str) -> str:
    """Joins the parts of a figure that a line might break between, as the sign and the symbol of −$5."""
    return _BREAK_IN_A_FIGURE.sub(WORD_JOINER, text)


def shorten(text: str, longest: int) -> str:
    """The text on one line, cut if need be, though never inside a number."""
    text = formatting.printable(text).strip()
    return text if len(text) <= longest else text[:longest].rstrip("0123456789., ") + "…"


def _with_unsaid_unit(number: str, value: Value, language: str, before: str, after: str) -> str:
    """Adds the part of the unit that the writer has not typed beside the value."""
    unit, code = value.unit.text, value.unit.currency
    above, slash, below = unit.replace(" per ", "/").partition("/")
    per = PER.match(after)
    is_per_typed = slash and per and _starts_with(after[per.end() :], below)
    symbol = formatting.currency_symbol(above, language)[0]
    names = _currency_names(code, language) if code and above else []
    if any(_starts_with(after, name) for name in (above, symbol, *names)):
        return number
    if symbol and any(_ends_with(before, name) for name in (above, symbol)):
        return number if is_per_typed else number + slash + below
    if symbol and code and (sign := before.rstrip()[-1:]) and sign in formatting.CURRENCY_SIGNS:
        own = get_currency_symbol(code, "en")
        if sign not in own and not own.isalpha():
            raise BadExpression(f'it is in {code}, so take out "{sign}" before it')
        return f"{number}\xa0{code}{'' if is_per_typed else slash + below}"
    is_count = value.unit.counts_things and value.unit.powers
    after_adjective = re.sub(r"^ (?!(?:of|in|for|and|or|to|per) )[\w-]+", "", after)
    if is_count and (_COUNTER.match(after) or _starts_with(after_adjective, above)):
        return number
    return formatting.with_unit(number, above if is_per_typed else unit, language)


def _currency_names(code: str, language: str) -> list[str]:
    """Such as "Swiss francs" and "francs"."""
    names = [get_currency_name(code, count, locale_of(language)) for count in (1, 2)]
    return [*names, *(word for name in names for word in (name.split()[0], name.split()[-1]))]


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
