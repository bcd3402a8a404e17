"""Writes a report's sheets as a workbook, set up for reading, filtering and printing."""

import io
import math
import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any

import xlsxwriter
from xlsxwriter.utility import quote_sheetname

from nbagents.report import theme
from nbagents.report.document import Document, Picture
from nbagents.report.paper_size import is_on_letter_paper
from nbagents.report.printing import shorten, unbroken
from nbagents.report.workbook.sheet_cells import CellStyle, Sheet, SheetCell
from nbagents.report.workbook.sheet_charts import CHART_WIDTH, sheet_charts

_TYPE = {"font_name": theme.FONT, "font_size": 10}
_RULED = {"bottom": 1, "bottom_color": theme.RULE}
_STYLES: dict[CellStyle, dict[str, Any]] = {
    "plain": _RULED,
    "aid": _RULED | {"font_color": theme.MUTED},
    "figure": _RULED | {"bold": True, "font_color": theme.HEADING},
    "total": {"bold": True, "top": 1, "top_color": theme.HEADING, "bg_color": theme.TINT},
    "header": {"bold": True, "font_color": "#FFFFFF", "bg_color": theme.HEADING, "valign": "top"},
    "title": {"bold": True, "font_size": 18, "font_color": theme.HEADING},
    "caption": {"bold": True, "font_size": 12, "font_color": theme.HEADING},
    "prose": {},
    "note": {"font_size": 9, "font_color": theme.MUTED},
    "verified": {"font_size": 9, "bg_color": theme.TINT},
    "warning": {"bold": True, "font_color": theme.ALARM, "bg_color": theme.ALARM_TINT},
}
_TONES = {
    "good": {"font_color": theme.GOOD},
    "bad": {"font_color": theme.BAD},
    "doubted": {"bg_color": theme.MARK},
}
_LINES: tuple[CellStyle, ...] = ("title", "caption", "prose", "note", "verified", "warning")
"""These run across the columns."""
_USUAL_WIDTH, _WIDEST_COLUMN, _LINE_WIDTH, _UPRIGHT_WIDTH = 9, 60, 90, 110
"""In digits, as a spreadsheet measures columns."""
_WIDEST_AID = 45
_ROWS_ON_A_SCREEN, _ROWS_ON_A_PAGE = 8, 60
_LETTER, _A4 = 1, 9


def build_workbook(sheets: Sequence[Sheet], document: Document, created: datetime) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_format_properties": _TYPE}) as book:
        book.set_properties({"title": document.title[:255], "created": created})
        writer = _SheetWriter(book, document)
        for sheet in sheets:
            writer.add(sheet)
    return file.getvalue()


class _SheetWriter:
    def __init__(self, book: Any, document: Document) -> None:
        self.book, self.document = book, document
        self._format = cache(self._new_format)

    def add(self, sheet: Sheet) -> None:
        page = self.book.add_worksheet(sheet.name)
        widths = _column_widths(sheet)
        is_beside = sheet.body and (sum(widths) <= _WIDEST_COLUMN or len(sheet.body) > _ROWS_ON_A_SCREEN)
        corner = (sheet.body.start, len(widths) + 1) if is_beside else (len(sheet.rows) + 1, 0)
        while sum(widths) < _LINE_WIDTH:
            widths.append(_USUAL_WIDTH)
        for column, width in enumerate(widths):
            page.set_column(column, column, width)
        for row, cells in enumerate(sheet.rows):
            if cells and cells[0].style in _LINES:
                page.merge_range(row, 0, row, len(widths) - 1, "", self._look(cells[0]))
                page.set_row(row, _height(cells, [sum(widths)]))
            elif cells:
                page.set_row(row, _height(cells, widths))
            for column, cell in enumerate(cells):
                self._write(page, row, column, cell)
        if sheet.header is not None:
            last = len(sheet.rows[sheet.header]) - 1
            page.freeze_panes(sheet.header + 1, 0)
            page.repeat_rows(sheet.header)
            page.autofilter(sheet.header, 0, sheet.body.stop - 1, last)
        if sheet.picture:
            self._draw(page, sheet, sheet.picture, *corner)
        self._set_up(page, is_wide=bool(sheet.picture) or sum(widths) > _UPRIGHT_WIDTH)
        # No page break runs through a chart, unless its data is long.
        page.fit_to_pages(1, 1 if sheet.picture and len(sheet.body) <= _ROWS_ON_A_PAGE else 0)

    def _write(self, page: Any, row: int, column: int, cell: SheetCell) -> None:
        """Never by `page.write`, which makes formulas and links of text."""
        content, look = cell.content, self._look(cell)
        if cell.link:
            page.write_url(row, column, f"internal:{quote_sheetname(cell.link)}!A1", look, "")
        if content is None:
            page.write_blank(row, column, None, look)
        elif isinstance(content, datetime):
            page.write_datetime(row, column, content, look)
        elif not isinstance(content, str):
            page.write_number(row, column, content, look)
        elif content.startswith("<r>") and content.endswith("</r>"):
            # XlsxWriter would take this for the XML of its own rich text.
            page.write_rich_string(row, column, content[0], content[1], content[2:], look)
        else:
            page.write_string(row, column, unbroken(content) if cell.style in _LINES else content, look)

    def _look(self, cell: SheetCell) -> Any:
        is_text = isinstance(cell.content, str)
        is_right = cell.is_right or isinstance(cell.content, float)
        looks_typed = is_text and bool(re.match(r"[=+\-@\d]", str(cell.content)))
        return self._format(
            cell.style, cell.number_format, cell.tone, is_right, is_text, bool(cell.link), looks_typed
        )

    def _new_format(
        self,
        style: CellStyle,
        pattern: str,
        tone: str,
        is_right: bool,
        is_text: bool,
        is_link: bool,
        looks_typed: bool,
    ) -> Any:
        """The quote prefix keeps text from becoming a formula or a number when its cell is edited."""
        look = {
            "font_color": theme.INK,
            "valign": "vcenter",
            "text_wrap": is_text,
            "quote_prefix": looks_typed,
        }
        look |= {"align": "right" if is_right else "left", "num_format": pattern or "General"}
        look |= {"indent": 0 if style in _LINES else 2 if style == "header" and is_right else 1}
        link = {"font_color": theme.ACCENT, "underline": 1} if is_link else {}
        return self.book.add_format(look | _STYLES[style] | _TONES.get(tone, {}) | link)

    def _draw(self, page: Any, sheet: Sheet, picture: Picture, row: int, column: int) -> None:
        """It stays in its place when rows are filtered."""
        placing = {"description": picture.description, "object_position": 3}
        chart = picture.chart
        if chart and sheet.body and chart.kind != "heatmap":
            top = 4
            for native in sheet_charts(self.book, sheet, chart, self.document.language):
                page.insert_chart(row, column, native, placing | {"y_offset": top})
                top += native.height
        elif chart and sheet.body:
            # A spreadsheet's heatmap is its cells.
            shades = {"type": "2_color_scale", "min_color": "#FFFFFF", "max_color": "#7FB4E0"}
            page.conditional_format(sheet.body[0], 1, sheet.body[-1], len(sheet.rows[-1]) - 1, shades)
        else:
            image = xlsxwriter.image.Image(io.BytesIO(picture.png))
            scale = CHART_WIDTH / (image.width * 96 / image.x_dpi)
            page.insert_image(row, column, image, placing | {"x_scale": scale, "y_scale": scale})

    def _set_up(self, page: Any, *, is_wide: bool) -> None:
        page.hide_gridlines(2)
        page.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        page.set_paper(_LETTER if is_on_letter_paper(self.document.language) else _A4)
        if is_wide:
            page.set_landscape()
        # The space keeps a title's first digits out of the font's size.
        page.set_footer(f"&L&8 {shorten(self.document.title, 90).replace('&', '&&')}&R&8 &P / &N")


def _column_widths(sheet: Sheet) -> list[float]:
    """A header may take two lines, and leaves room for its filter's button."""
    widths: dict[int, float] = {}
    for cells in sheet.rows:
        for column, cell in enumerate(cells):
            if cell.style in _LINES:
                continue
            need = min(_width(cell) + 3, _WIDEST_AID if cell.style == "aid" else _WIDEST_COLUMN)
            if cell.style == "header":
                longest = max(map(_text_width, str(cell.content or " ").split(" ")))
                need = max(longest, need * 0.6 if need > 20 else need - 3) * 1.1 + 5
            widths[column] = min(max(widths.get(column, _USUAL_WIDTH), need), _WIDEST_COLUMN)
    return list(widths.values())


def _width(cell: SheetCell) -> float:
    if isinstance(cell.content, str) or cell.content is None:
        return _text_width(cell.content or "")
    pattern = cell.number_format.split(";")[0].replace('"', "")
    if isinstance(cell.content, datetime):
        return len(pattern) + 1
    whole = f"{cell.content * (100 if '%' in pattern else 1):,.0f}"
    return (len(whole) + _text_width(pattern.replace("#,##0", ""))) * 1.1


def _text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 2
    if letter.isupper():
        return 1.25
    return 0.92 if letter.islower() or letter == " " else 1


def _height(cells: Sequence[SheetCell], widths: Sequence[float]) -> float:
    """In points. A spreadsheet doesn't fit the height of merged cells by itself."""
    size = _STYLES[cells[0].style].get("font_size", 10)
    scale = size / 10 * (1.08 if _STYLES[cells[0].style].get("bold") else 1)
    lines = 1
    for cell, width in zip(cells, widths, strict=False):
        if isinstance(cell.content, str):
            room = (width - (4 if cell.style == "header" else 2)) / scale
            lines = max(lines, sum(math.ceil(_text_width(line) / room) for line in cell.content.split("\n")))
    return float(min(lines * size * 1.35 + 4, 409))
