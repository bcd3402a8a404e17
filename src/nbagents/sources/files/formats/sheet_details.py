"""What a workbook holds beside its values: formats, hidden rows, comments and unsaved formulas."""

import re
from dataclasses import dataclass, field
from functools import cache

from nbagents.sources.files.column_types.stated_units import unit_named
from nbagents.sources.files.text_sheet import SheetRemark, TextSheet
from nbagents.sources.reading_notes import phrase

Cell = tuple[int, int]
"""A row and a column, from 0."""


@dataclass
class SheetDetails:
    formats: dict[int, dict[str, list[int]]] = field(default_factory=dict)
    hidden: list[int] = field(default_factory=list)
    comments: dict[Cell, str] = field(default_factory=dict)
    merged: dict[Cell, int] = field(default_factory=dict)
    """The last row that each merged cell covers."""
    formulas: dict[Cell, str] = field(default_factory=dict)
    """Those whose results the file lacks."""
    strays: list[int] = field(default_factory=list)
    """Rows far below all others, which were not read."""

    def add_format(self, cell: Cell, mark: str) -> None:
        if mark:
            self.formats.setdefault(cell[1], {}).setdefault(mark, []).append(cell[0])

    def give_to(self, sheet: TextSheet) -> None:
        sheet.formats = {column - sheet.left: marks for column, marks in self.formats.items()}
        sheet.hidden = self.hidden
        for (row, column), text in sorted(self.comments.items()):
            place = phrase("place.comment", cell=f"{sheet.letter(column - sheet.left)}{row + 1}")
            sheet.remarks.append(SheetRemark(place, {column - sheet.left: text}, is_comment=True))


@cache
def mark_of(number_format: str) -> str:
    """What a format adds to a figure: %, a unit, the zeros that it is padded to, or ""."""
    code = number_format.split(";")[0]
    if re.fullmatch("0{2,}", code):
        return code
    bare = re.sub(r'"[^"]*"|\[[^]]*\]|[\\_*].', "", code)
    if not re.search("[0#?]", bare):
        return ""
    if "%" in bare:
        return "%"
    written = re.sub(r"\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].", r"\1", code)
    # A comma at the end shows thousands, and then the unit that is written is not the figure's.
    unit = "" if re.search(r"[0#],+(?![0#,])", bare) else unit_named(re.sub(r'["\\0#?.,()\s-]', "", written))
    return "" if unit == "%" else unit


@cache
def column_number(letters: str) -> int:
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(letters[::-1])) - 1
