"""A workbook's sheets and cells as plain values: what is written, and what is expected on reading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from decimal import Decimal
from typing import Literal

from babel.numbers import get_currency_symbol, is_currency

from nbagents.language.formatting import SMALLEST_DECIMAL, choose_digits, format_key, printable
from nbagents.language.phrases import EAST_ASIAN, locale_of
from nbagents.language.units import Unit, canonical
from nbagents.language.values import Value
from nbagents.records.results import Cell
from nbagents.report.document import UNCHECKED_MARK, Picture
from nbagents.report.printing import print_value

CellStyle = Literal[
    "plain", "title", "caption", "note", "prose", "verified", "warning", "header", "total", "figure", "aid"
]
LONGEST_TEXT = 16_000
"""Excel holds 32,767 UTF-16 units."""
_MOST_DIGITS = 15
_FIRST_DAY = datetime(1900, 3, 1)
"""Spreadsheets disagree about earlier ones."""


@dataclass(frozen=True)
class SheetCell:
    content: str | float | datetime | None = None
    number_format: str = ""
    style: CellStyle = "plain"
    tone: str = ""
    is_right: bool = False
    link: str = ""
    """The sheet that it leads to."""
    source: str = ""
    """The evidence that it shows."""
    recorded: Cell = None
    """As the evidence has it."""

    def __post_init__(self) -> None:
        if isinstance(self.content, str):
            object.__setattr__(self, "content", self.content[:LONGEST_TEXT].strip() or None)


@dataclass
class Sheet:
    name: str
    title: str = ""
    """What a link calls it."""
    rows: list[list[SheetCell]] = field(default_factory=list)
    header: int | None = None
    """The row above its table."""
    body: range = range(0)
    """The rows that may be sorted."""
    picture: Picture | None = None

    def add_table(self, header: Sequence[SheetCell], rows: Sequence[list[SheetCell]]) -> None:
        self.rows.append([])
        self.header = len(self.rows)
        self.rows += [[replace(cell, style="header") for cell in header], *rows]
        has_total = bool(rows) and rows[-1][0].style == "total"
        self.body = range(self.header + 1, len(self.rows) - 1 if has_total else len(self.rows))


def value_cells(
    values: Sequence[Value], language: str, unchecked: frozenset[str], *, with_unit: bool = False
) -> list[SheetCell]:
    """A column of values. Those of one unit get the same decimals, and the dates one format."""
    numbers: dict[str, list[float]] = {}
    for value in values:
        if isinstance(value.cell, int | float):
            numbers.setdefault(value.unit.text, []).append(value.cell)
    digits = {unit: choose_digits(column, unit) for unit, column in numbers.items()}
    moments = [_moment(value) for value in values]
    date_format = _date_format(values, [moment for moment in moments if moment], language)
    cells = []
    for value, moment in zip(values, moments, strict=True):
        content: str | float | datetime | None
        content, pattern = moment, date_format
        if isinstance(value.cell, int | float) and value.is_amount:
            places = digits[value.unit.text] if value.digits is None else value.digits
            content = as_stored(value.cell, value.unit)
            pattern = number_format(value.cell, value.unit, places, language, with_unit=with_unit)
        elif isinstance(value.cell, int | float) and value.is_name:
            fits = len(key := format_key(value.cell, "en")) <= _MOST_DIGITS
            content, pattern = (value.cell, "General" if value.cell % 1 else "0") if fits else (key, "")
        elif not moment:
            content, pattern = None if value.cell is None else print_value(value, language), ""
        cell = SheetCell(content, pattern, source=", ".join(value.sources), recorded=value.cell)
        cells.append(cell if unchecked.isdisjoint(value.sources) or value.is_name else marked(cell))
    return cells


def marked(cell: SheetCell) -> SheetCell:
    """As unchecked. A number stays one, with the mark in its format."""
    if isinstance(cell.content, str):
        return replace(cell, content=cell.content + UNCHECKED_MARK)
    sections = cell.number_format.split(";")
    return replace(cell, number_format=";".join(f'{each}"{UNCHECKED_MARK}"' for each in sections))


def signed(cell: SheetCell) -> SheetCell:
    """With a plus before a rise."""
    return replace(cell, number_format=f"+{cell.number_format};-{cell.number_format};{cell.number_format}")


def as_stored(number: float, unit: Unit) -> float:
    """A spreadsheet's percentage is a fraction."""
    return float(Decimal(str(number)) / 100) if unit.scale == "percent" else float(number)


def number_format(number: float, unit: Unit, digits: int, language: str, *, with_unit: bool = False) -> str:
    """A currency and a percent sign are always shown, and other units if no header says them."""
    while number and not round(number, digits) and abs(number) >= SMALLEST_DECIMAL:
        digits += 1
    is_tiny = bool(number) and not round(number, digits)
    pattern = "0.0E+00" if is_tiny else "#,##0" + ("." + "0" * digits if digits else "")
    if unit.scale == "percent":
        return pattern + "%"
    above, slash, below = unit.text.partition("/")
    if not is_currency(currency := canonical(above)):
        return (
            pattern + _literal(f" {unit.text}")
            if unit.text and (with_unit or unit.is_percentage)
            else pattern
        )
    locale = locale_of(language)
    symbol, rest = get_currency_symbol(currency, locale), _literal(slash + below) if with_unit else ""
    if locale.currency_formats["standard"].pattern.startswith("¤"):
        return _literal(symbol + (" " if symbol[-1].isalpha() else "")) + pattern + rest
    return pattern + _literal(f" {symbol}") + rest


def _literal(text: str) -> str:
    return '"' + re.sub(r'[";\\]', "", printable(text))[:40] + '"' if text else ""


def _moment(value: Value) -> datetime | None:
    """None for what a spreadsheet can't hold as a date, such as a quarter or a time with a zone."""
    if value.kind != "date" or not re.match(r"\d{4}-\d\d", text := str(value.cell)):
        return None
    try:
        moment = datetime.fromisoformat(f"{text}-01" if len(text) == len("2025-04") else text)
    except ValueError:
        return None
    return moment if moment.tzinfo is None and moment >= _FIRST_DAY else None


def _date_format(values: Sequence[Value], moments: list[datetime], language: str) -> str:
    if any(moment.time() != time() for moment in moments):
        return "yyyy-mm-dd hh:mm:ss" if any(moment.second for moment in moments) else "yyyy-mm-dd hh:mm"
    are_firsts = len(set(moments)) > 2 and all(moment.day == 1 for moment in moments)
    if are_firsts or all(len(str(value.cell)) <= len("2025-04") for value in values):
        return "yyyy-mm" if locale_of(language).language in EAST_ASIAN else "mmm yyyy"
    return "yyyy-mm-dd"
