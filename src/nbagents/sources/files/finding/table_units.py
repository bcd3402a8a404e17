"""A unit that a title or a note states for a whole table, and the columns that it is for."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.calendar_words import common_month
from nbagents.sources.files.column_types.currencies import currency_named, is_sign_of, plain_currency
from nbagents.sources.files.column_types.number_columns import is_named_as_code
from nbagents.sources.files.column_types.stated_units import (
    DIMENSIONS,
    split_scale,
    unit_in_description,
    unit_in_name,
    unit_named,
)
from nbagents.sources.files.column_types.text_columns import TypedColumn
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.name_meanings import name_says, words_in
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import listed, note

_SEEN = 300
_CLAUSE_BREAK = r"[()\[\]（）,;|]|\s[-–—]\s|(?<=\w{4})\.(?:\s|$)|(?<=[A-Z€£$])\.(?:\s|$)"
_BEFORE_UNIT = r"(?i:\b(?:in|en|em)\s)|[:：]"
_NO_AMOUNTS = ("quantity", "counting", "relative", "base", "movement")


def apply_table_unit(
    layout: TableLayout, typed: Mapping[int, TypedColumn], descriptions: Mapping[str, str]
) -> list[Decision]:
    """Gives the unit to the amounts that have none. Where remarks state two, neither is the table's."""
    said = [
        (" ".join(remark.cells.values()), remark.place["phrase"] == "place.above")
        for remark in layout.remarks
        if remark.place["phrase"] in ("place.above", "place.below")
    ]
    names = {number: name for number, name in layout.names.items() if number in typed}
    stated = {found for text, is_title in said for found in _stated(text, names, is_title=is_title)}
    if not stated or _has_currencies(layout, typed):
        return []
    general = {unit for unit, column in stated if column is None}
    own = {column: unit for unit, column in stated if column is not None}
    numbers = [n for n, name in names.items() if typed[n].is_number and not _is_code(name)]
    is_uniform = _is_uniform(layout, typed, " ".join(text for text, _ in said))
    given: dict[str, list[str]] = {}
    for number in numbers:
        name, shown = names[number], layout.units.get(number, "")
        unit = own.get(number) or (min(general) if len(general) == 1 else "")
        if not unit or typed[number].unit or typed[number].beside or _has_unit(name, descriptions):
            continue
        is_meant = number in own or _is_amount(name, unit, is_uniform=is_uniform, is_alone=len(numbers) == 1)
        # A cell's format can show the currency, but not the scale.
        currency = unit.split()[-1]
        if is_meant and (not shown or (shown != unit and (shown == currency or is_sign_of(shown, currency)))):
            layout.units[number] = unit
            given.setdefault(unit, []).append(name)
    return [note("table_unit", unit=unit, columns=listed(columns)) for unit, columns in given.items()]


def _stated(text: str, names: Mapping[int, str], *, is_title: bool) -> Iterator[tuple[str, int | None]]:
    """Each unit that ends a clause, with the column that it is said of, if any."""
    before = ""
    for clause in (part.strip(" *#") for part in re.split(_CLAUSE_BREAK, text[:300])):
        starts = [0, *(found.end() for found in re.finditer(_BEFORE_UNIT, clause))]
        if is_title:  # As in "Expenses 2025 £'000". A plain word there, such as Rand, may be a name.
            starts += [found.end() for found in re.finditer(r"\s(?![A-Z]?[a-z]+\.?$)", clause)]
        for start in sorted(starts):
            if unit := _unit(clause[start:].strip()):
                subject = [word for word in words_in(clause[:start]) if not name_says(word, "linking")]
                subject = subject or words_in(before)
                column = next((n for n, name in names.items() if loose(name) == "".join(subject)), None)
                is_general = all(name_says(word, "all_figures", "linking") for word in subject)
                if is_general or column is not None:
                    yield unit, None if is_general else column
                elif (
                    is_title
                    and not name_says(" ".join(subject), "singling_out")
                    and not _is_price(clause[:start])
                ):
                    yield unit, None
                break
        before = clause or before


def _is_price(before: str) -> bool:
    """As in "Orders of 100 EUR". A year is none."""
    return bool(re.search(r"\d\s*$", before)) and not re.search(
        r"(?:\b(?:19|20)\d\d|[QH]\d|FY\d\d)\s*$", before
    )


def _unit(text: str) -> str:
    """A currency or a measure, with any scale. A lone letter, as in "Invoice(s)", is none."""
    named = unit_named(text) or unit_named(text.rstrip(".")) or text
    power, rest = split_scale(named)
    if named != text and not re.search(r"\s", named) and power:
        return named
    rest = re.sub(r"^(?:of |de |d['’])", "", rest)
    code = plain_currency(rest) or (currency_named(rest) if len(rest) > 3 else "")
    is_measure = DIMENSIONS.get(rest) in ("mass", "volume", "energy") and (len(rest) > 1 or power)
    if power and not re.search(r"\s", named) and (code or not rest) and len(named.encode()) > 4:
        return named
    if not (plain_currency(code) or code.isupper() or is_measure or rest in ("tonnes", "tons")):
        return ""
    return f"{named.split()[0]} {code or rest}" if power else code or rest


def _is_code(name: str) -> bool:
    return is_named_as_code(name) or name_says("".join(_telling_words(name)[-1:]), "code", "code_ending")


def _telling_words(name: str) -> list[str]:
    return [word for word in words_in(name) if not (name_says(word, "version") or common_month(word))]


def _has_unit(name: str, descriptions: Mapping[str, str]) -> bool:
    return bool(unit_in_name(name) or unit_in_description(descriptions.get(name, "")))


def _is_amount(name: str, unit: str, *, is_uniform: bool, is_alone: bool) -> bool:
    """Prices are seldom in the thousands of the totals beside them."""
    words = _telling_words(name)
    if "#" in name or name_says(name, *_NO_AMOUNTS):
        return False
    is_money = DIMENSIONS.get(unit.split()[-1]) is None and not unit.endswith(("tonnes", "tons"))
    if name_says(name, "price"):
        return is_money and not split_scale(unit)[0] and name_says("".join(words[-1:]), "price")
    if words and name_says(words[-1], "money", "accounts"):
        return is_money or name_says(words[-1], "all_figures")
    is_plain = all(name_says(word, "total", "value", "intended") for word in words)
    return is_uniform and (
        is_plain or (is_alone and not name_says(name, "level", "notable", "stock", "money"))
    )


def _labels(layout: TableLayout, typed: Mapping[int, TypedColumn]) -> Iterator[tuple[str, set[str]]]:
    rows = np.flatnonzero(layout.keep)[:_SEEN]
    for number in (number for number in typed if not typed[number].is_number):
        yield layout.names[number], set(layout.sheet.cells_at(number, rows).drop_null().to_pylist())


def _has_currencies(layout: TableLayout, typed: Mapping[int, TypedColumn]) -> bool:
    """Whether the rows say their own."""
    return any(
        len(labels) > 1 and (name_says(name, "currency") or all(map(plain_currency, labels)))
        for name, labels in _labels(layout, typed)
    )


def _is_uniform(layout: TableLayout, typed: Mapping[int, TypedColumn], remarks: str) -> bool:
    """Whether a column such as 2024 or Value holds one kind of amount, with no row of counts or rates."""
    return not name_says(remarks, "relative", "price", "excepting") and not any(
        name_says(name, "indicator")
        or words_in(name) == ["unit"]
        or any(name_says(label, "quantity", "counting", "relative") for label in labels)
        for name, labels in _labels(layout, typed)
    )
