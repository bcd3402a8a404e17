"""The workbook that a native chart embeds, and the references that tie its series to it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from html import escape

import xlsxwriter  # type: ignore[import-untyped, unused-ignore]

from nbagents.report.slides.chart_series import SheetColumn

DATE_FORMAT = "yyyy\\-mm\\-dd"
SheetCell = str | float | None


@dataclass
class ChartSheet:
    """Keys down the first column, and a column for each series."""

    key_label: str
    keys: Sequence[SheetCell]
    columns: Sequence[SheetColumn]
    shown: range
    key_format: str = "General"

    @property
    def rows(self) -> list[list[SheetCell]]:
        header: list[SheetCell] = [self.key_label, *(column.name for column in self.columns)]
        return [header, *([self.keys[n], *(column.values[n] for column in self.columns)] for n in self.shown)]

    def workbook(self) -> bytes:
        file = io.BytesIO()
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            book.set_properties({"created": datetime(2000, 1, 1)})
            sheet = book.add_worksheet("Sheet1")
            sheet.set_column(0, 0, 24, book.add_format({"num_format": self.key_format}))
            sheet.set_column(1, len(self.columns), 16)
            for row, cells in enumerate(self.rows):
                for column, cell in enumerate(cells):
                    if cell is not None:
                        # write() would take a label that begins with = for a formula.
                        (sheet.write_string if isinstance(cell, str) else sheet.write_number)(
                            row, column, cell
                        )
        return file.getvalue()

    def name_reference(self, column: int) -> str:
        return _reference(f"${_letter(column)}$1", [self.columns[column].name])

    def key_reference(self) -> str:
        return self._down("A", self.keys, self.key_format)

    def value_reference(self, column: int) -> str:
        return self._down(_letter(column), self.columns[column].values, "General")

    def _down(self, letter: str, cells: Sequence[SheetCell], code: str) -> str:
        place = f"${letter}$2:${letter}${len(self.shown) + 1}"
        return _reference(place, [cells[n] for n in self.shown], code)


def _letter(column: int) -> str:
    return str(xlsxwriter.utility.xl_col_to_name(column + 1))


def _reference(place: str, cells: Sequence[SheetCell], code: str = "") -> str:
    kind = "str" if any(isinstance(cell, str) for cell in cells) else "num"
    points = "".join(
        f'<c:pt idx="{n}"><c:v>{escape(str(cell))}</c:v></c:pt>'
        for n, cell in enumerate(cells)
        if cell is not None
    )
    look = f"<c:formatCode>{code}</c:formatCode>" if kind == "num" else ""
    return (
        f"<c:{kind}Ref><c:f>Sheet1!{place}</c:f><c:{kind}Cache>{look}"
        f'<c:ptCount val="{len(cells)}"/>{points}</c:{kind}Cache></c:{kind}Ref>'
    )
