"""Rewording the reading notes of a table about people, so that they show spellings and nobody's values."""

import math
import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import cycle
from typing import Any

from nbagents.records.tables import Decision, PersonalKind, Table
from nbagents.sources.files.column_types.dates import readings
from nbagents.sources.personal.people_names import is_name_word
from nbagents.sources.reading_notes import Phrase, in_words, phrase

_WITHHELD = "…"
_QUOTE_MARKS = ("missing_marks", "errors", "flags", "negative_marks", "positive_marks", "financial_years")
"""These notes quote what many cells share, such as n/a."""
_LIST_LABELS = ("near_duplicates", "ordered")
_QUOTE_TIMES = ("ambiguous_dates", "mixed_orders", "month_or_day", "like_dates", "times_of_day")


def unquote_columns(table: Table) -> None:
    """Makes up the cells that notes on columns quote. Doing so twice changes nothing more."""
    kinds = {column.name: column.personal for column in table.columns}
    for decision in [decision for decision in table.decisions if decision.column]:
        kind = kinds.get(decision.column or "")
        if not decision.phrases:
            if kind:
                _reword_text(decision, lambda text: _WITHHELD)
        elif kind and decision.phrases[0]["phrase"] == "like_numbers" and not decision.unsettled:
            table.decisions.remove(decision)  # Nobody expects an address to be read as a number.
        elif decision.phrases[0]["phrase"] not in _LIST_LABELS:
            _set_phrases(decision, [_made_up(sentence, kind) for sentence in decision.phrases])
        elif kind:
            table.decisions.remove(decision)


def unquote_layout(table: Table, names: Collection[str]) -> None:
    """A note on the encoding, or on a row that was set aside, quotes a cell of any column."""
    public = " ".join(text for column in table.columns for text in (column.name, *column.labels))
    for decision in (decision for decision in table.decisions if not decision.column):
        if not any(choice.startswith("encoding=") for choice in decision.choices):
            _reword(decision, partial(_without_names, names=names))
        elif any(word in public for word in re.findall("“(.+?)”", decision.text)):
            continue
        elif decision.unsettled or not decision.phrases:
            _reword(decision, _letter_in_doubt)
        else:
            first, *rest = decision.phrases
            _set_phrases(decision, [phrase("encoding", encoding=first["encoding"]), *rest])


def _made_up(sentence: Phrase, kind: PersonalKind | None) -> Phrase:
    key = sentence["phrase"]
    if key in _QUOTE_MARKS:
        return sentence
    if example := sentence.get("example"):
        is_number = key.startswith("numbers") and not kind
        return sentence | {"example": _number_example(example) if is_number else ""}

    def cell(text: str) -> str:
        text = _other_time(text) if key in _QUOTE_TIMES else _other_digits(text)
        return _without_names(text) if kind in (None, "birth_date") else re.sub(r"[^\W\d]", "x", text)

    def changed(inner: Phrase) -> Phrase | None:
        if inner["phrase"] == "cell_in_row":
            # The row lets a reader look the real cell up.
            is_harmless = (
                not kind and not re.search(r"\d", text := inner["cell"]["text"]) and cell(text) == text
            )
            return inner if is_harmless else phrase("rows", rows=[inner["row"]], count=1)
        return inner | {"text": cell(inner["text"])} if inner["phrase"] == "quoted" else None

    made: Phrase = _mapped(sentence, changed)
    if key == "ambiguous_dates":
        days = readings(made["cell"]["text"])
        orders = [each["remark"] for each in made["dates"]]
        made["dates"] = [
            phrase("with_remark", main=str(day), remark=order) if day else order
            for order in orders
            for day in [days.get(order["phrase"].removeprefix("order."))]
        ]
    return made


def _number_example(example: Phrase) -> Phrase | str:
    """The same spelling with other digits. Empty if the value is more than the cell's digits, shifted."""
    text, value = example["cell"]["text"], example["value"]
    real, other = (int(re.sub(r"\D", "", each) or 0) for each in (text, _other_digits(text)))
    if not real or not value or not math.isfinite(value):
        return ""
    shift = round(math.log10(abs(value) / real))
    if not math.isclose(abs(value), float(f"{real}e{shift}")):
        return ""
    made = math.copysign(float(f"{other}e{shift}"), value)
    return phrase("example", cell=phrase("quoted", text=_other_digits(text)), value=made)


def _other_digits(text: str) -> str:
    digits = cycle("1234567890")
    return re.sub(r"\d", lambda _: next(digits), text)


def _other_time(text: str) -> str:
    """Each number can still be just what it could be: a month, a day or a year."""
    small = cycle("234")

    def other(number: re.Match[str]) -> str:
        if (length := len(number[0])) > 2:
            return "2001" if length == 4 else "01022003"[:length]
        return "99" if int(number[0]) > 31 else "21" if int(number[0]) > 12 else next(small).zfill(length)

    return re.sub(r"\d+", other, text)


def _without_names(text: str, names: Collection[str] = ()) -> str:
    def is_name(word: str) -> bool:
        return word in names or (word.istitle() and is_name_word(word))

    return re.sub(r"\w+", lambda word: _WITHHELD if is_name(word[0]) else word[0], text)


def _letter_in_doubt(word: str) -> str:
    """Enough of a word to choose an encoding by."""
    return next((letter for letter in word if not letter.isascii()), _WITHHELD)


def _reword(decision: Decision, change: Callable[[str], str]) -> None:
    def changed(inner: Phrase) -> Phrase | None:
        return inner | {"text": change(inner["text"])} if inner["phrase"] == "quoted" else None

    if decision.phrases:
        _set_phrases(decision, _mapped(decision.phrases, changed))
    else:
        _reword_text(decision, change)


def _reword_text(decision: Decision, change: Callable[[str], str]) -> None:
    """Format 1 kept only the text."""
    decision.text = re.sub(r"(?<=“).*?(?=”)", lambda quoted: change(quoted[0]), decision.text)


def _set_phrases(decision: Decision, phrases: list[Phrase]) -> None:
    if phrases != decision.phrases:
        decision.phrases, decision.text = phrases, in_words(phrases, joiner="sentence")


def _mapped(slot: Any, change: Callable[[Phrase], Phrase | None]) -> Any:
    """A slot with each phrase replaced for which `change` gives another."""
    if isinstance(slot, dict):
        return change(slot) or {key: _mapped(inner, change) for key, inner in slot.items()}
    return [_mapped(inner, change) for inner in slot] if isinstance(slot, list) else slot
