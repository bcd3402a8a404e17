"""Excel and OpenDocument workbooks, as sheets of text."""

import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

from lxml.etree import XMLSyntaxError
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from nbagents.errors import InputError
from nbagents.records.tables import Decision
from nbagents.sources.files import size_limits
from nbagents.sources.files.formats.formulas import FormulaResults
from nbagents.sources.files.formats.other_workbook_details import ods_details, xls_details
from nbagents.sources.files.formats.sheet_details import Cell, SheetDetails
from nbagents.sources.files.formats.xlsx_parts import XlsxParts
from nbagents.sources.files.grid import TextRow
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.files.text_sheet import TextSheet
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import in_words, listed, note, rows_named


def read_workbook(path: Path, options: ReadOptions, scratch: Path) -> list[TextSheet]:
    try:
        with ExitStack() as stack:
            archive = stack.enter_context(zipfile.ZipFile(path)) if zipfile.is_zipfile(path) else None
            if archive:
                unpacked = sum(member.file_size for member in archive.infolist())
                size_limits.check_expansion(path.name, path.stat().st_size, unpacked)
                size_limits.check_whole(path.name, unpacked)
            # Opened by its content, a workbook may have any extension, but encryption looks like damage.
            by_name = path.suffix in (".xlsx", ".xls") and not archive
            file = path if by_name else stack.enter_context(path.open("rb"))
            workbook = stack.enter_context(CalamineWorkbook.from_object(file))
            names, notes = _visible_or_wanted(workbook, path.name, options)
            details = {} if archive else xls_details(path)
            if archive and "xl/workbook.xml" in archive.NameToInfo:
                parts = XlsxParts(archive)
                views = {name: options.within(name, f"{path.name}:{name}") for name in names}
                details = {name: parts.details(name, views[name].rows("keep")) for name in names}
                if copy := parts.without_strays():
                    workbook = stack.enter_context(CalamineWorkbook.from_object(copy))
            elif archive and "content.xml" in archive.NameToInfo:
                details = ods_details(archive)
            sheets = [TextSheet(f"{path.name}, sheet {name}", scratch, name) for name in names]
            for sheet in sheets:
                sheet.decisions = [decision.model_copy(deep=True) for decision in notes]
                view = options.within(sheet.name, f"{path.name}:{sheet.name}")
                own = details.get(sheet.name, SheetDetails())
                _load(sheet, _open(workbook, sheet.name, own), own, view)
            return sheets
    except PasswordError:
        raise InputError(f"{path.name} is encrypted. Save a copy without its password.") from None
    except (CalamineError, zipfile.BadZipFile, XMLSyntaxError) as error:
        if "limit" in str(error):
            raise InputError(
                f"A sheet of {path.name} spans too many cells. Delete any stray cell far from the table, "
                f"or save it as CSV. {error}."
            ) from None
        raise InputError(
            f"{path.name} is damaged, or is not a workbook ({error}). Save it again as xlsx or CSV. "
            "If it is an archive, unpack it."
        ) from None


def chosen_sheets(file: str, present: Sequence[str], options: ReadOptions) -> list[str]:
    """The sheets that the user named, if any."""
    names = {loose(name): name for name in present}
    wanted = options.every("sheet") or [item.value for item in options.remembered if item.key == "sheet"]
    for name in wanted:
        if loose(name) not in names:
            raise InputError(f"{file} has no sheet {name!r}. Its sheets are {in_words(listed(present, 20))}.")
    return list(dict.fromkeys(names[loose(name)] for name in wanted))


def _visible_or_wanted(
    workbook: CalamineWorkbook, file: str, options: ReadOptions
) -> tuple[list[str], list[Decision]]:
    present = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted := chosen_sheets(file, [sheet.name for sheet in present], options):
        return wanted, []
    hidden = [sheet.name for sheet in present if sheet.visible != SheetVisibleEnum.Visible]
    notes = [note("hidden_sheets", "sheet=NAME", sheets=listed(hidden))] if hidden else []
    return [sheet.name for sheet in present if sheet.name not in hidden], notes


def _open(workbook: CalamineWorkbook, name: str, details: SheetDetails) -> CalamineSheet:
    try:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=True)
        details.merged = {first: last[0] for first, last in cells.merged_cell_ranges}
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)
    return cells


def _load(sheet: TextSheet, cells: CalamineSheet, details: SheetDetails, options: ReadOptions) -> None:
    choice = options.either("formulas")
    if cells.start is None:
        return
    sheet.left = cells.start[1]
    rows: Iterable[list[Any]] = cells.iter_rows(preserve_errors=True)
    if details.formulas:
        rows = _with_results(list(rows), details.formulas, sheet, choice)
    sheet.append_rows(_rows(rows, cells.width, details.merged, sheet))
    details.give_to(sheet)
    if details.strays:
        option = "keep=" + ",".join(str(row + 1) for row in details.strays)
        sheet.decisions.append(note("strays", option, rows=rows_named(details.strays), caution=True))


def _with_results(
    rows: list[list[Any]], formulas: Mapping[Cell, str], sheet: TextSheet, choice: str
) -> list[list[Any]]:
    values = {(r, c): value for r, row in enumerate(rows) for c, value in enumerate(row, sheet.left)}
    results = FormulaResults(formulas, values)
    worked: list[str] = []
    unknown: list[str] = []
    for row, column in sorted(formulas):
        place = column - sheet.left
        result = results.of((row, column)) if choice != "ignore" and place >= 0 else None
        (unknown if result is None else worked).append(f"{sheet.letter(place)}{row + 1}")
        if place >= 0:
            rows += [[] for _ in range(len(rows), row + 1)]
            rows[row] += [""] * (place + 1 - len(rows[row]))
            rows[row][place] = "" if result is None else result
    if worked:
        sheet.decisions.append(note("formulas.worked_out", "formulas=ignore", cells=listed(worked)))
    if unknown:
        slots: dict[str, Any] = {"cells": listed(unknown), "unsettled": not choice, "caution": True}
        sheet.decisions.append(note("formulas.unknown", "formulas=missing", **slots))
    return rows


def _rows(
    rows: Iterable[list[Any]], width: int, merged: Mapping[Cell, int], sheet: TextSheet
) -> Iterator[TextRow]:
    # A label that is merged down over several rows belongs to each of them.
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), bottom in merged.items():
        if bottom > top and 0 <= left - sheet.left < width:
            merges.setdefault(top, []).append((left - sheet.left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for number, values in enumerate(rows):
        row = [cell_text(value, column, sheet) for column, value in enumerate(values)]
        row += [""] * (width - len(row))
        for column, (label, bottom) in carried.items():
            if number <= bottom and any(row):
                row[column] = label
        for column, bottom in merges.get(number, []):
            value = values[column] if column < len(values) else ""
            if not isinstance(value, int | float) or (1900 <= value <= 2100 and column == 0):
                carried[column] = row[column], bottom
            else:
                sheet.merged.setdefault(column, []).append((number, bottom))
        yield row


def cell_text(value: Any, column: int, sheet: TextSheet) -> str:
    match value:
        case str():
            return unicodedata.normalize("NFC", value)
        case float() if value.is_integer() and abs(value) < 1e21:
            return str(int(value))
        case float():
            sheet.native.add(column)
            return repr(value)
        case date() | time():
            return value.isoformat()
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case CellError():
            return value.value
    return str(value)
