"""What a saved workbook shows of its cells: those that its charts draw, and the rows and columns it hides."""

import posixpath
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lxml import etree
from xlsxwriter.utility import xl_cell_to_rowcol

_RANGE = re.compile(r"(.+)!(\$?[A-Z]+\$?\d+)(?::(\$?[A-Z]+\$?\d+))?")
_ROLES = {"tx": "name", "cat": "keys", "xVal": "keys", "val": "values", "yVal": "values"}


@dataclass
class SheetView:
    hidden_rows: set[int] = field(default_factory=set)
    """Not those of a filter in use, which says so itself."""
    hidden_columns: set[int] = field(default_factory=set)
    series: list[dict[str, str]] = field(default_factory=list)
    """For each series whose values are on the sheet, where its name, keys and values are."""

    def drawn(self, name: str, filled: Sequence[int]) -> set[frozenset[tuple[str, object]]]:
        """The series, with rows counted among the `filled` ones, so that empty rows make no difference."""

        def place(reference: str) -> object:
            if not (found := _RANGE.fullmatch(reference)) or _sheet_of(reference) != name:
                return reference
            (top, left), (bottom, right) = map(xl_cell_to_rowcol, (found[2], found[3] or found[2]))
            return left, right, bisect_left(filled, top), bisect_right(filled, bottom)

        return {frozenset((role, place(cells)) for role, cells in each.items()) for each in self.series}


def sheet_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, Any]]:
    """Each sheet's name and XML."""
    relations = _parsed(archive, "xl/_rels/workbook.xml.rels")
    parts = {each.get("Id"): posixpath.join("/xl", each.get("Target")) for each in relations}
    for sheet in _parsed(archive, "xl/workbook.xml").iter("{*}sheet"):
        part = next(parts[key] for name, key in sheet.items() if name.endswith("}id"))
        yield sheet.get("name"), _parsed(archive, part[1:])


def sheet_views(archive: zipfile.ZipFile) -> dict[str, SheetView]:
    views = {name: _view(sheet) for name, sheet in sheet_parts(archive)}
    for part in archive.namelist():
        if re.fullmatch(r"xl/charts/[^/]+\.xml", part):
            for series in _parsed(archive, part).iter("{*}ser"):
                places = {
                    role: (holder.findtext(".//{*}f") or "").strip()
                    for tag, role in _ROLES.items()
                    for holder in series.iterfind(f"{{*}}{tag}")
                }
                if view := views.get(_sheet_of(places.get("values", ""))):
                    view.series.append(places)
    return views


def _view(sheet: Any) -> SheetView:
    rows = {
        int(row.get("r", 0)) - 1 for row in sheet.iterfind("{*}sheetData/{*}row") if _is_hidden(row, "ht")
    }
    for used in sheet.iterfind("{*}autoFilter[{*}filterColumn]"):
        ends = [xl_cell_to_rowcol(corner)[0] for corner in used.get("ref").split(":")]
        rows = {row for row in rows if not ends[0] < row <= ends[-1]}
    runs = (run for run in sheet.iterfind("{*}cols/{*}col") if _is_hidden(run, "width"))
    return SheetView(rows, {n for run in runs for n in range(int(run.get("min")) - 1, int(run.get("max")))})


def _is_hidden(line: Any, size: str) -> bool:
    return line.get("hidden") in ("1", "true") or float(line.get(size, 1)) == 0


def _sheet_of(reference: str) -> str:
    name = reference.rpartition("!")[0]
    return name[1:-1].replace("''", "'") if name.startswith("'") else name


def _parsed(archive: zipfile.ZipFile, part: str) -> Any:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))
