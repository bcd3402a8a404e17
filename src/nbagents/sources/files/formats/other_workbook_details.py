"""Formats, hidden rows and comments of OpenDocument workbooks, and of Excel's before 2007."""

import io
import zipfile
from pathlib import Path
from typing import Any

from lxml import etree

from nbagents.sources.files.formats.sheet_details import SheetDetails, mark_of

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_MOST_REPEATS = 10_000
"""A sheet ends in one empty row that is repeated a million times."""


def ods_details(archive: zipfile.ZipFile) -> dict[str, SheetDetails]:
    """By the sheets' names."""
    sheets: dict[str, SheetDetails] = {}
    number = 0
    with archive.open("content.xml") as content:
        tags = [f"{_TABLE}table", f"{_TABLE}table-row"]
        for event, element in etree.iterparse(content, ("start", "end"), tag=tags, resolve_entities=False):
            if (event, element.tag) == ("start", tags[0]):
                details, number = sheets.setdefault(element.get(f"{_TABLE}name"), SheetDetails()), 0
            elif (event, element.tag) == ("end", tags[1]) and sheets:
                rows = range(number, number + _count(element, "rows-repeated"))
                _add_row(details, element, rows[:_MOST_REPEATS])
                number = rows.stop
                element.clear()
    return sheets


def _count(element: Any, what: str) -> int:
    count = element.get(f"{_TABLE}number-{what}", "1")
    return int(count[:9]) if count.isdecimal() else 1


def _add_row(details: SheetDetails, row: Any, rows: range) -> None:
    details.hidden += rows if row.get(f"{_TABLE}visibility") in ("filter", "collapse") else ()
    column = 0
    for cell in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
        columns = range(column, column + _count(cell, "columns-repeated"))
        if (height := _count(cell, "rows-spanned")) > 1:
            details.merged[rows.start, column] = rows.start + height - 1
        if mark := _ods_mark(cell):
            for each in columns[: _MOST_REPEATS // max(len(rows), 1)]:
                details.formats.setdefault(each, {}).setdefault(mark, []).extend(rows)
        for comment in cell.iterchildren(f"{_OFFICE}annotation"):
            details.comments[rows.start, column] = " ".join(
                "".join(p.itertext()) for p in comment.iter("{*}p")
            )
        column = columns.stop


def _ods_mark(cell: Any) -> str:
    """A cell holds the text that it shows, beside its value."""
    kind = cell.get(f"{_OFFICE}value-type")
    if kind == "percentage":
        return "%"
    if kind == "currency":
        return mark_of(f'0"{cell.get(f"{_OFFICE}currency", "")}"')
    shown = cell.findtext("{*}p", "") if kind == "float" else ""
    return "0" * len(shown) if shown.isdecimal() and shown[0] == "0" and len(shown) > 1 else ""


def xls_details(path: Path) -> dict[str, SheetDetails]:
    """By the sheets' names."""
    import xlrd  # type: ignore[import-untyped]

    try:
        book = xlrd.open_workbook(path, logfile=io.StringIO(), formatting_info=True, ragged_rows=True)
        marks = [mark_of(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    except Exception:  # It fails in many ways on files whose values can still be read.
        return {}
    sheets = {}
    for sheet in book.sheets():
        details = sheets[sheet.name] = SheetDetails()
        details.hidden = [number for number, row in sorted(sheet.rowinfo_map.items()) if row.hidden]
        details.comments = {cell: comment.text for cell, comment in sheet.cell_note_map.items()}
        for row in range(sheet.nrows) if any(marks) else ():
            for column, kind in enumerate(sheet.row_types(row)):
                if kind == xlrd.XL_CELL_NUMBER:
                    details.add_format((row, column), marks[sheet.cell_xf_index(row, column)])
    return sheets
