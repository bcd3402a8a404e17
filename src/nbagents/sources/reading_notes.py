"""The reader's notes on how the data was read: recorded as phrases of the catalogue, told in any language."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from babel.numbers import format_decimal, get_decimal_symbol

from nbagents.language.formatting import format_value
from nbagents.language.phrases import Area, catalogue_language, locale_of, phrases_for
from nbagents.records.tables import Decision
from nbagents.sources.personal.value_patterns import without_private

Phrase = dict[str, Any]
"""A key of `reader_phrases` under "phrase", and its slots: text, numbers, phrases or lists of these."""


@cache
def reader_phrases(language: str) -> Mapping[str, str]:
    """Those on files and layouts, on cells' values, and on what the tables mean."""
    areas: tuple[Area, ...] = ("reading", "cell_values", "semantics", "new_data")
    return {key: text for area in areas for key, text in phrases_for(language, area).items()}


def phrase(key: str, **slots: Any) -> Phrase:
    return {"phrase": key, **slots}


def note(key: str, *choices: str, unsettled: bool = False, caution: bool = False, **slots: Any) -> Decision:
    """A decision told by one phrase. The slot `column` also names the column that it is about."""
    decision = Decision(text="", column=slots.get("column"), choices=list(choices))
    decision.unsettled, decision.caution = unsettled, caution
    return add_sentence(decision, key, **slots)


def add_sentence(decision: Decision, key: str, **slots: Any) -> Decision:
    decision.phrases.append(phrase(key, **slots))
    decision.text = in_words(decision.phrases, joiner="sentence")
    return decision


def in_language(decision: Decision, language: str) -> str:
    """A decision as a report in that language prints it. Stored phrases that don't fit give `text`."""
    if catalogue_language(language) == "en":
        return decision.text
    try:
        return in_words(decision.phrases, language, "sentence") or decision.text
    except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError):
        return decision.text


def in_words(slot: Any, language: str = "en", joiner: str | None = None) -> str:
    """A phrase, or whatever else a slot can hold, as text. A list with no `joiner` reads "a, b and c"."""
    phrases, locale = reader_phrases(language), locale_of(language)
    match slot:
        case str():
            return slot
        case int():
            return format_decimal(slot, locale=locale)
        case float():
            return f"{slot:.15g}".replace(".", get_decimal_symbol(locale))
        case list():
            items = [in_words(item, language) for item in slot]
            if not joiner and len(items) > 2:
                items = [phrases["joiner.comma"].join(items[:-1]), items[-1]]
            return phrases[f"joiner.{joiner or 'and'}"].join(items)
        case {"phrase": "amount"}:
            return format_value(slot["number"], "number", slot["unit"], language)
    if (key := slot["phrase"]) not in phrases:
        key += ".one" if locale.plural_form(slot["count"]) == "one" else ".other"
    return re.sub(r"\{(\w+):?(\w*)\}", lambda at: in_words(slot[at[1]], language, at[2]), phrases[key])


def amount(number: float, unit: str) -> Phrase:
    """A slot that prints a figure with its unit, as a report's text does."""
    return phrase("amount", number=round(number, 6), unit=unit)


def excerpt(text: str, length: int = 50) -> Phrase:
    """The start of a cell in quotation marks, without anything private."""
    text = " ".join(without_private(text[: 20 * length]).split())
    return phrase("quoted", text=text if len(text) <= length else text[:length] + "…")


def listed(items: Iterable[str | Phrase], most: int = 4) -> list[str | Phrase] | Phrase:
    """A slot that names the first items, and counts the rest."""
    items = list(items)
    return phrase("and_more", items=items[:most], count=len(items) - most) if items[most:] else items


def rows_named(rows: Sequence[int]) -> Phrase:
    """Rows that count from 0, as in "rows 3-5 and 8"."""
    ranges = _row_ranges(rows)
    if ranges[4:]:
        return phrase("rows_and_more", items=ranges[:4], count=len(ranges) - 4)
    return phrase("rows", rows=ranges, count=len(rows))


def skip_option(rows: Sequence[int]) -> str:
    ranges = _row_ranges(rows)
    return f"skip={','.join(ranges) if len(ranges) <= 20 else 'ROWS'}"


def _row_ranges(rows: Sequence[int]) -> list[str]:
    runs: list[list[int]] = []
    for row in sorted(rows):
        if runs and runs[-1][1] == row:
            runs[-1][1] += 1
        else:
            runs.append([row + 1, row + 1])
    return [str(first) if first == last else f"{first}-{last}" for first, last in runs]
