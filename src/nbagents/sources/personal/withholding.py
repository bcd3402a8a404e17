"""Taking the values of personal columns out of a table's profile and its reading notes."""

import re
from collections.abc import Callable, Mapping, Sequence

from nbagents.records.tables import Column, Decision, PersonalKind, Table
from nbagents.sources.personal.classifying import classify
from nbagents.sources.personal.headers import header_of
from nbagents.sources.personal.people_names import is_name_word
from nbagents.sources.reading_notes import in_words

_WITHHELD = "…"
_SLOTS_OF_VALUES = ("text", "value", "dates", "labels")


def mark_personal(table: Table, values: Mapping[str, Sequence[str]], earlier: Table | None = None) -> None:
    """Classifies a table's columns by some `values` of each. What was personal in `earlier` stays so."""
    before = {c.name: c.found_personal for c in (earlier or table).columns if c.found_personal}
    found = before | classify(table.name, table.rows, table.columns, values)
    for column in table.columns:
        column.found_personal = found.get(column.name)
        if column.found_personal:
            withhold(table, column, column.found_personal)
    if table.excluded or any(column.personal and column.type == "text" for column in table.columns):
        people = [value for name, kind in found.items() if kind == "person" for value in values.get(name, ())]
        _withhold_from_general_notes(table, people)


def _withhold_from_general_notes(table: Table, people: Sequence[str]) -> None:
    """A note on the encoding, or on a row that was set aside, quotes a cell of any column."""
    names = set(re.findall(r"\w{2,}", " ".join(people)))
    public = " ".join(text for column in table.columns for text in (column.name, *column.labels))

    def without_names(text: str) -> str:
        return re.sub(r"\w+", lambda w: _WITHHELD if w[0] in names or _is_capital_name(w[0]) else w[0], text)

    for decision in (decision for decision in table.decisions if not decision.column):
        if not any(choice.startswith("encoding=") for choice in decision.choices):
            _reword(decision, without_names)
        elif not any(word in public for word in re.findall("“(.+?)”", decision.text)):
            _reword(decision, _letter_in_doubt)


def _letter_in_doubt(word: str) -> str:
    """Enough of a word to choose an encoding by."""
    return f"{_WITHHELD}{next((letter for letter in word if not letter.isascii()), '')}{_WITHHELD}"


def mark_from_labels(table: Table, private: Sequence[str]) -> None:
    """Classifies a table of format 1, whose rows may be gone. Its `private` columns have no labels."""
    for column in (column for column in table.columns if column.name in private):
        is_secret = header_of(column.name).has("secret", "pin", "token")
        column.found_personal = "secret" if is_secret else "contact"
    mark_personal(table, {column.name: column.labels for column in table.columns})


def withhold(table: Table, column: Column, kind: PersonalKind) -> None:
    """Gives a column its class, and removes its values from all that describes it."""
    column.personal, column.labels = kind, []
    column.minimum = column.maximum = column.mean = None
    column.words = column.words if kind == "free_text" else None
    for decision in table.decisions:
        if decision.column == column.name:
            _reword(decision, lambda text: _WITHHELD)


def _is_capital_name(word: str) -> bool:
    return word.istitle() and is_name_word(word)


def _reword(decision: Decision, change: Callable[[str], str]) -> None:
    def changed(slot: object, is_value: bool) -> object:
        if is_value:
            return slot if (told := change(text := in_words(slot))) == text else told
        if isinstance(slot, dict):
            return {key: changed(inner, key in _SLOTS_OF_VALUES) for key, inner in slot.items()}
        return [changed(inner, False) for inner in slot] if isinstance(slot, list) else slot

    if not decision.phrases:  # Format 1 kept only the text.
        decision.text = re.sub(r"(?<=“).*?(?=”)", lambda quoted: change(quoted[0]), decision.text)
    elif (phrases := changed(decision.phrases, False)) != decision.phrases and isinstance(phrases, list):
        decision.phrases, decision.text = phrases, in_words(phrases, joiner="sentence")
