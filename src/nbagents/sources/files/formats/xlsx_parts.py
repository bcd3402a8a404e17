"""The details of an xlsx sheet that the library for its values leaves out."""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

from lxml import etree

from nbagents.sources.files.formats.sheet_details import Cell, SheetDetails, column_number, mark_of

_BUILT_IN = {"9": "0%", "10": "0.00%"}
_FAR, _MOST_STRAYS = 10_000, 10
# A sheet may have millions of cells and these concern few, so its XML is searched and not parsed.
_ROW = rb'<row\b[^>]*? r="(\d+)"'
_HIDDEN_ROW = rb'<row\b(?=[^>]*? hidden="(?:1|true)")[^>]*? r="(\d+)"'
_STYLED_CELL = rb'<c (?=[^>]*?\bs="(%b)")[^>]*?\br="([A-Z]+)(\d+)"[^>/]*>'
_FORMULA = rb'<c [^>]*?\br="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*?(?:/>|>([^<]*)</f>)(?:<v\b[^>/]*>([^<]*))?'


class XlsxParts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._book = self._parsed("xl/workbook.xml")
        targets = {link.get("Id"): path for link, path in self._links("xl/workbook.xml")}
        self._paths = {
            sheet.get("name"): targets[value]
            for sheet in self._book.iter("{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value in targets
        }
        self._shortened: dict[str, bytes] = {}

    def details(self, name: str, kept: Collection[slice]) -> SheetDetails:
        """A row that the user has `kept` is no stray."""
        details = SheetDetails()
        if (path := self._paths.get(name)) is None:
            return details
        xml = self._archive.read(path)
        details.strays, rest = _without_strays(xml, kept)
        if details.strays:
            xml = self._shortened[path] = rest
        if b' hidden="1"' in xml or b' hidden="true"' in xml:
            details.hidden = [int(row) - 1 for row in re.findall(_HIDDEN_ROW, xml)]
        for found in re.finditer(_STYLED_CELL % b"|".join(self._marks), xml) if self._marks else ():
            details.add_format(_cell(found[2], found[3]), self._marks[found[1]])
        details.formulas = self._unsaved(xml) if b"<f>" in xml or b"<f " in xml else {}
        for link, target in self._links(path):
            details.comments |= (
                _comments(self._parsed(target)) if link.get("Type").endswith("/comments") else {}
            )
        return details

    def without_strays(self) -> io.BytesIO | None:
        """A copy of the workbook, if it has any. The library makes room for every cell up to the last."""
        if not self._shortened:
            return None
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
            for path in self._archive.namelist():
                archive.writestr(path, self._shortened.get(path) or self._archive.read(path))
        copy.seek(0)
        return copy

    @cached_property
    def _marks(self) -> Mapping[bytes, str]:
        """By the number of each style that has one."""
        styles = self._parsed("xl/styles.xml")
        codes = {f.get("numFmtId"): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/{*}numFmt")}
        used = [(_BUILT_IN | codes).get(xf.get("numFmtId"), "") for xf in styles.iterfind("{*}cellXfs/{*}xf")]
        return {b"%d" % number: mark_of(code) for number, code in enumerate(used) if mark_of(code)}

    def _unsaved(self, xml: bytes) -> dict[Cell, str]:
        """Some programs save no result, and some save 0 for each and ask for a recalculation."""
        found = re.findall(_FORMULA, xml)
        asks = any(calc.get("fullCalcOnLoad") in ("1", "true") for calc in self._book.iter("{*}calcPr"))
        has_zeros = asks and all(value in (b"0", b"") for *_, value in found)
        return {
            _cell(letters, row): html.unescape(formula.decode(errors="replace"))
            for letters, row, attributes, formula, value in found
            if has_zeros or not (value or b't="str"' in attributes)
        }

    def _links(self, path: str) -> list[tuple[Any, str]]:
        folder, name = posixpath.split(path)
        links = self._parsed(f"{folder}/_rels/{name}.rels").iterfind("{*}Relationship[@Target][@Type]")
        paths = [(link, posixpath.normpath(posixpath.join(folder, link.get("Target")))) for link in links]
        return [(link, path[1:] if path[0] == "/" else path) for link, path in paths if self._has(path)]

    def _has(self, path: str) -> bool:
        return path.removeprefix("/") in self._archive.NameToInfo

    def _parsed(self, path: str) -> Any:
        xml = self._archive.read(path) if self._has(path) else b"<absent/>"
        return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def _cell(letters: bytes, row: bytes) -> Cell:
    return int(row) - 1, column_number(letters.decode())


def _without_strays(xml: bytes, kept: Collection[slice]) -> tuple[list[int], bytes]:
    """A few rows far below the rest, and the sheet without them."""
    rows: list[tuple[int, int]] = []
    end = len(xml)
    while len(rows) <= _MOST_STRAYS and (row := re.compile(_ROW).match(xml, xml.rfind(b"<row ", 0, end))):
        if b"</v>" in xml[row.start() : end] or b"</is>" in xml[row.start() : end]:
            rows.append((int(row[1]) - 1, row.start()))
        end = row.start()
    gaps = [n for n, (row, above) in enumerate(pairwise(rows), 1) if row[0] - above[0] > _FAR]
    strays = [row for row, _ in rows[: max(gaps, default=0)]]
    if not strays or any(span.start <= row < span.stop for row in strays for span in kept):
        return [], xml
    return strays[::-1], xml[: rows[len(strays) - 1][1]] + xml[xml.rfind(b"</sheetData>") :]


def _comments(root: Any) -> dict[Cell, str]:
    comments = {}
    for comment in root.iter("{*}comment"):
        if cell := re.match(rb"([A-Z]+)(\d+)", comment.get("ref", "").encode()):
            text = "".join(part.text or "" for part in comment.iter("{*}t"))
            # A threaded comment starts with a notice for older programs, which ends in a link and a label.
            comments[_cell(cell[1], cell[2])] = re.sub(r"(?s)^\[.*?linkid=870924\s+[^\n]*\n", "", text)
    return comments
