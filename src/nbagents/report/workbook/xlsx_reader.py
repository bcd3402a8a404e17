"""Reads a saved workbook, and names each cell that is not as it was written."""

import math
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name, xl_rowcol_to_cell

from nbagents.errors import InputError
from nbagents.report.office_archives import DAMAGED, open_archive
from nbagents.report.printing import WORD_JOINER, shorten
from nbagents.report.workbook.sheet_cells import Sheet, SheetCell
from nbagents.report.workbook.sheet_views import SheetView, sheet_parts, sheet_views

SavedRows = dict[int, dict[int, object]]
"""The filled cells of a sheet, by row and column."""

_PRECISION = 1e-14
"""A spreadsheet keeps 15 digits."""
_MOST_NAMED = 20
"""On one sheet."""
_MOST_PAIRS_TRIED = 40_000


@dataclass(frozen=True)
class _Formula:
    text: str


def read_workbook(path: Path) -> tuple[dict[str, SavedRows], dict[str, SheetView]]:
    """Every sheet, hidden or not. A formula stands in place of its result."""
    sheets: dict[str, SavedRows] = {}
    try:
        with (
            open_archive(path) as archive,
            path.open("rb") as file,
            CalamineWorkbook.from_filelike(file) as book,
        ):
            for name in book.sheet_names:
                rows = enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False))
                filled: SavedRows = {
                    row: {n: c for n, c in enumerate(cells) if c != ""} for row, cells in rows
                }
                sheets[name] = {row: cells for row, cells in filled.items() if cells}
            for name, address, formula in _formulas(archive):
                row, column = xl_cell_to_rowcol(address)
                sheets[name].setdefault(row, {})[column] = _Formula(formula)
            return sheets, sheet_views(archive)
    except (*DAMAGED, CalamineError):
        raise InputError(f"Can't read {path} as a workbook. Export it again.") from None


def changed_cells(
    sheets: Sequence[Sheet],
    saved: dict[str, SavedRows],
    published: dict[str, SheetView],
    views: dict[str, SheetView],
) -> Iterator[str]:
    """A sentence for each difference. Sheets may be renamed or moved, rows inserted and tables sorted."""
    others = {name: rows for name, rows in saved.items() if all(name != sheet.name for sheet in sheets)}
    for sheet in sheets:
        title = sheet.rows[0][0].content
        renamed = (name for name, rows in others.items() if _is_same(title, rows.get(0, {}).get(0)))
        name = sheet.name if sheet.name in saved else next(renamed, "")
        others.pop(name, None)
        if name:
            rows, view = saved[name], views[name]
            # Rows that come or go move a chart's ranges, and have been named.
            differences = list(_differences(sheet, rows)) or list(
                _redrawn(sheet, published.get(sheet.name, SheetView()), name, rows, view)
            )
            yield from _named(name, [*differences, *_hidden(rows, view)])
        else:
            yield f"The sheet “{sheet.name}” was taken out."
    for name, rows in others.items():
        yield from _named(name, list(_differences(Sheet(name), rows)))


def _formulas(archive: zipfile.ZipFile) -> Iterator[tuple[str, str, str]]:
    """calamine gives only their results."""
    for name, sheet in sheet_parts(archive):
        for formula in sheet.iterfind(".//{*}c/{*}f"):
            yield name, formula.getparent().get("r", "A1"), formula.text or ""


def _hidden(rows: SavedRows, view: SheetView) -> Iterator[str]:
    yield from (f"row {row + 1} is hidden." for row in sorted(view.hidden_rows.intersection(rows)))
    columns = view.hidden_columns & {column for cells in rows.values() for column in cells}
    yield from (f"column {xl_col_to_name(column)} is hidden." for column in sorted(columns))


def _redrawn(
    sheet: Sheet, published: SheetView, name: str, rows: SavedRows, view: SheetView
) -> Iterator[str]:
    filled = [n for n, cells in enumerate(sheet.rows) if any(cell.content is not None for cell in cells)]
    if published.drawn(sheet.name, filled) != view.drawn(name, sorted(rows)):
        now, then = (
            ", ".join(dict.fromkeys(_cells_of(each) for each in side.series)) or "nothing"
            for side in (view, published)
        )
        yield f"a chart draws {now} where it was published with {then}."


def _cells_of(series: dict[str, str]) -> str:
    cells = {role: place.rpartition("!")[2].replace("$", "") for role, place in series.items()}
    return f"{cells['values']} (name {cells.get('name') or '–'}, labels {cells.get('keys') or '–'})"


def _named(sheet: str, differences: list[str]) -> Iterator[str]:
    yield from (f"On the sheet “{sheet}”, {difference}" for difference in differences[:_MOST_NAMED])
    if more := differences[_MOST_NAMED:]:
        yield f"On the sheet “{sheet}”, more cells differ: {len(more)}."


def _differences(sheet: Sheet, saved: SavedRows) -> Iterator[str]:
    ours = {
        row: filled
        for row, cells in enumerate(sheet.rows)
        if (filled := {column: cell for column, cell in enumerate(cells) if cell.content is not None})
    }
    theirs = dict(sorted(saved.items()))
    for row, cells in list(ours.items()):
        places = [row, *theirs] if row in theirs else theirs
        twins = (n for n in places if len(theirs[n]) == len(cells) == _likeness(cells, theirs[n]))
        if (twin := next(twins, None)) is not None:
            del ours[row], theirs[twin]
    for old, new in _paired(ours, theirs):
        were, are = ours.get(old, {}), theirs.get(new, {})
        for column in sorted({*were, *are}):
            cell, found = were.get(column, SheetCell()), are.get(column)
            if not _is_same(cell.content, found):
                yield _difference(xl_rowcol_to_cell(old if new < 0 else new, column), cell, found)


def _paired(ours: dict[int, dict[int, SheetCell]], theirs: SavedRows) -> list[tuple[int, int]]:
    """Each row with the one most like it, or else the one in its place, or else -1."""
    pairs = [(old, old) for old in ours if old in theirs]
    if len(ours) * len(theirs) <= _MOST_PAIRS_TRIED:
        scores = {(o, n): (_likeness(ours[o], theirs[n]), -abs(o - n)) for o in ours for n in theirs}
        alike = [pair for pair, (same, distance) in scores.items() if same or not distance]
        pairs = sorted(alike, key=scores.__getitem__, reverse=True)
    chosen: dict[int, int] = {}
    for old, new in pairs:
        if old not in chosen and new not in chosen.values():
            chosen[old] = new
    added = [(-1, new) for new in theirs if new not in chosen.values()]
    return [*((old, chosen.get(old, -1)) for old in ours), *added]


def _likeness(cells: dict[int, SheetCell], found: dict[int, object]) -> int:
    return sum(_is_same(cell.content, found.get(column)) for column, cell in cells.items())


def _is_same(written: object, found: object) -> bool:
    if isinstance(written, int | float) and isinstance(found, int | float) and not isinstance(found, bool):
        return math.isclose(written, found, rel_tol=_PRECISION)
    if isinstance(written, datetime) and isinstance(found, date):
        moment = found if isinstance(found, datetime) else datetime.combine(found, time())
        return abs(written - moment).total_seconds() < 1
    if isinstance(written, str) and isinstance(found, str):
        return written == found or _words(written) == _words(found)
    return written is None and found is None


def _words(text: str) -> list[str]:
    return text.replace(WORD_JOINER, "").split()


def _difference(address: str, cell: SheetCell, found: object) -> str:
    if cell.content is None:
        return f"{_shown(found)} was added in {address} and has no evidence."
    origin = f"{cell.source} gives" if cell.source else "it was published with"
    now = "is empty" if found is None else f"holds {_shown(found)}"
    return f"{address} {now} where {origin} {_shown(cell.content)}."


def _shown(content: object) -> str:
    if isinstance(content, _Formula):
        return f"the formula ={shorten(content.text, 80)}"
    if isinstance(content, str):
        return f"“{shorten(content, 200)}”"
    return f"{content:.15g}" if isinstance(content, float) else str(content).removesuffix(" 00:00:00")
