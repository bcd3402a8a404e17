"""Web pages and Excel's XML of 2003, which many systems export under the name of a workbook."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from nbagents.errors import InputError
from nbagents.sources.files import size_limits
from nbagents.sources.files.column_types.text_columns import kind_of
from nbagents.sources.files.formats.decoding import decode
from nbagents.sources.files.formats.sheet_details import SheetDetails, mark_of
from nbagents.sources.files.formats.workbooks import cell_text, chosen_sheets
from nbagents.sources.files.grid import TextRow
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.files.text_sheet import SheetRemark, TextSheet
from nbagents.sources.names import tidy
from nbagents.sources.reading_notes import listed, note, phrase

_START = rb"(?i)[\xef\xbb\xbf\xff\xfe\s]*<(?:\?xml|!doctype|!--|html|head|body|table|meta|style|div|workbook)"
_SS = "{urn:schemas-microsoft-com:office:spreadsheet}"
_PROSE = ("h1", "h2", "h3", "h4", "p", "caption", "div", "li")
_LAST_ROW = 2**20


@dataclass(frozen=True)
class _SpanningCell:
    text: str
    across: int = 1
    down: int = 1
    column: int = 0
    """The first that it may have."""


def is_markup(start: bytes) -> bool:
    return bool(re.match(_START, start.replace(b"\0", b"")))


def read_markup(path: Path, options: ReadOptions, scratch: Path) -> list[TextSheet]:
    plain = scratch / "decoded"
    decisions = decode(path, plain, options)
    size_limits.check_whole(path.name, 5 * plain.stat().st_size)  # A parsed tree takes that much.
    content = plain.read_bytes().strip()
    plain.unlink()
    if re.search(rb"<(\w+:)?Worksheet\b", content):
        try:
            root = etree.fromstring(content, etree.XMLParser(encoding="utf-8", resolve_entities=False))
            sheets = _worksheets(root, path.name, options, scratch)
        except (etree.XMLSyntaxError, ValueError) as error:
            raise InputError(f"{path.name} is damaged or incomplete ({error}). Export it again.") from None
    else:
        root = etree.fromstring(content, etree.HTMLParser(encoding="utf-8", huge_tree=True))
        sheets = [] if root is None else _page_tables(root, path.name, options, scratch)
    if not sheets:
        raise InputError(f"{path.name} holds HTML or XML with no table in it. Save the data as CSV or xlsx.")
    for sheet in sheets:
        sheet.decisions += [decision.model_copy(deep=True) for decision in decisions]
    return sheets


def _page_tables(root: Any, file: str, options: ReadOptions, scratch: Path) -> list[TextSheet]:
    """Tables are numbered as sheets. One that holds others only lays out the page."""
    etree.strip_elements(root, "script", "style", with_tail=False)
    for element in root.iter("br", *_PROSE):
        element.tail = f" {element.tail or ''}"
    inner = [table for table in root.iter("table") if table.find(".//table") is None]
    tables = {str(n): table for n, table in enumerate((t for t in inner if t.find(".//tr") is not None), 1)}
    sheets = {}
    for name in chosen_sheets(file, list(tables), options) or tables:
        sheet = TextSheet(f"{file}, sheet {name}" if len(tables) > 1 else file, scratch, name)
        rows = ([_page_cell(cell) for cell in row.iter("td", "th")] for row in tables[name].iter("tr"))
        sheet.append_rows(_spread(rows, sheet))
        sheets[tables[name]] = sheet
    waiting: list[str] = []
    last = None
    for element in root.iter("table", *_PROSE):
        if element in sheets:
            last, titles = sheets[element], [*waiting[-5:], *map(_text_in, element.iter("caption"))]
            last.remarks, waiting = [SheetRemark(phrase("place.above"), {0: text}) for text in titles], []
        elif next(element.iterancestors("table"), None) is None:
            is_paragraph = next(element.iterdescendants("table", *_PROSE), None) is None
            waiting += [_text_in(element)] if is_paragraph and element.tag != "table" else []
    if last:
        last.remarks += [SheetRemark(phrase("place.below"), {0: text}) for text in waiting]
    return list(sheets.values())


def _text_in(element: Any) -> str:
    return tidy("".join(element.itertext()))


def _page_cell(cell: Any) -> _SpanningCell:
    spans = (re.match(r"\s*([1-9][0-9]{0,3})", cell.get(key, "")) for key in ("colspan", "rowspan"))
    return _SpanningCell(_text_in(cell), *(int(span[1]) if span else 1 for span in spans))


def _worksheets(root: Any, file: str, options: ReadOptions, scratch: Path) -> list[TextSheet]:
    marks = {
        style.getparent().get(f"{_SS}ID"): mark_of(style.get(f"{_SS}Format", "").replace("Percent", "0%"))
        for style in root.iter("{*}NumberFormat")
    }
    present = {each.get(f"{_SS}Name", str(n)): each for n, each in enumerate(root.iter("{*}Worksheet"), 1)}
    hidden = [name for name, each in present.items() if "Hidden" in each.findtext("{*}*/{*}Visible", "")]
    wanted = chosen_sheets(file, list(present), options)
    sheets = []
    for name in wanted or [name for name in present if name not in hidden]:
        sheet, details = TextSheet(f"{file}, sheet {name}", scratch, name), SheetDetails()
        sheet.append_rows(_spread(_worksheet_rows(present[name], sheet, details, marks), sheet))
        details.give_to(sheet)
        if hidden and not wanted:
            sheet.decisions.append(note("hidden_sheets", "sheet=NAME", sheets=listed(hidden)))
        sheets.append(sheet)
    return sheets


def _worksheet_rows(
    worksheet: Any, sheet: TextSheet, details: SheetDetails, marks: dict[str, str]
) -> Iterator[list[_SpanningCell]]:
    """An empty row or cell is left out, and the next one then has an index."""
    number = 0
    for row in worksheet.iter("{*}Row"):
        for _ in range(number + 1, min(int(row.get(f"{_SS}Index", 0)), _LAST_ROW)):
            number += 1
            yield []
        details.hidden += [number] if row.get(f"{_SS}Hidden") == "1" else []
        cells, column = [], 0
        for cell in row.iter("{*}Cell"):
            column = max(column, int(cell.get(f"{_SS}Index", 0)) - 1)
            across, down = (1 + int(cell.get(f"{_SS}Merge{way}", 0)) for way in ("Across", "Down"))
            cells.append(_SpanningCell(_data(cell.find("{*}Data"), column, sheet), across, down, column))
            details.add_format((number, column), marks.get(cell.get(f"{_SS}StyleID"), ""))
            for comment in cell.iter("{*}Comment"):
                details.comments[number, column] = _text_in(comment)
            column += across
        number += 1
        yield cells


def _data(data: Any, column: int, sheet: TextSheet) -> str:
    text = "" if data is None else "".join(data.itertext())
    kind = data.get(f"{_SS}Type") if text.strip() else ""
    if kind == "Number" and re.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?", text):
        return cell_text(float(text), column, sheet)
    if kind == "DateTime":
        return re.sub(r"^1899-12-31T|T00:00:00(\.0+)?$|\.0+$", "", text)
    return str(text == "1") if kind == "Boolean" else text


def _spread(rows: Iterable[list[_SpanningCell]], sheet: TextSheet) -> Iterator[TextRow]:
    """Puts each cell in its column. A label that spans several rows belongs to each of them."""
    carried: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(rows):
        carried = {column: held for column, held in carried.items() if held[1] >= number}
        placed, column = {column: text for column, (text, _) in carried.items()}, 0
        for cell in cells:
            column = max(column, cell.column)
            while column in placed:
                column += 1
            size_limits.check_columns(sheet.source, column + cell.across)
            placed[column], bottom = cell.text, number + cell.down - 1
            if cell.down > 1:
                carried |= dict.fromkeys(range(column, column + cell.across), ("", bottom))
                if kind_of(cell.text) == "number":
                    sheet.merged.setdefault(column, []).append((number, bottom))
                else:
                    carried[column] = cell.text, bottom
            column += cell.across
        yield [placed.get(column, "") for column in range(max(placed, default=-1) + 1)]
