"""Excel and OpenDocument workbooks, as sheets of text."""

import unicodedata
import zipfile
from collections.abc import Iterator
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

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
from nbagents.sources.files import size_limits
from nbagents.sources.files.grid import TextRow, TextSheet
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import in_words, listed, note


def read_workbook(path: Path, options: ReadOptions, scratch: Path) -> list[TextSheet]:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            size_limits.check_expansion(path.name, path.stat().st_size, unpacked)
            size_limits.check_whole(path.name, unpacked)
        # Opened by its content, a workbook may have any extension, but encryption looks like damage.
        by_name = path.suffix in (".xlsx", ".xls") and not zipfile.is_zipfile(path)
        with path.open("rb") as file, CalamineWorkbook.from_object(path if by_name else file) as workbook:
            return _sheets(workbook, path.name, options, scratch)
    except PasswordError:
        raise InputError(f"{path.name} is encrypted. Save a copy without its password.") from None
    except (CalamineError, zipfile.BadZipFile) as error:
        if "limit" in str(error):
            raise InputError(
                f"A sheet of {path.name} spans too many cells. Delete any stray cell far from the table, "
                f"or save it as CSV. {error}."
            ) from None
        raise InputError(
            f"{path.name} is damaged, or is not a workbook ({error}). Save it again as xlsx or CSV. "
            "If it is an archive, unpack it."
        ) from None


def _sheets(workbook: CalamineWorkbook, file: str, options: ReadOptions, scratch: Path) -> list[TextSheet]:
    present = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = [sheet.name for sheet in present if sheet.visible != SheetVisibleEnum.Visible]
    names = {loose(sheet.name): sheet.name for sheet in present}
    wanted = options.every("sheet") or [item.value for item in options.remembered if item.key == "sheet"]
    for name in wanted:
        if loose(name) not in names:
            sheet_names = in_words(listed(names.values(), 20))
            raise InputError(f"{file} has no sheet {name!r}. Its sheets are {sheet_names}.")
    chosen = [names[loose(name)] for name in wanted] or [s.name for s in present if s.name not in hidden]
    sheets = []
    for name in dict.fromkeys(chosen):
        sheet = TextSheet(f"{file}, sheet {name}", scratch, name)
        sheet.append_rows(_rows(_open(workbook, name), sheet))
        if hidden and not wanted:
            sheet.decisions.append(note("hidden_sheets", "sheet=NAME", sheets=listed(hidden)))
        sheets.append(sheet)
    return sheets


def _open(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _rows(cells: CalamineSheet, sheet: TextSheet) -> Iterator[TextRow]:
    if cells.start is None:
        return
    # A label that is merged down over several rows belongs to each of them.
    merges: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in cells.merged_cell_ranges or []:
        if bottom > top and 0 <= left - cells.start[1] < cells.width:
            merges.setdefault(top, []).append((left - cells.start[1], bottom))
    carried: dict[int, tuple[str, int]] = {}
    rows: Iterator[list[Any]] = cells.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows):
        row = [_text(value, column, sheet) for column, value in enumerate(values)]
        for column, (label, bottom) in carried.items():
            if number <= bottom and any(row):
                row[column] = label
        for column, bottom in merges.get(number, []):
            value = values[column]
            if not isinstance(value, int | float) or (1900 <= value <= 2100 and column == 0):
                carried[column] = row[column], bottom
        yield row


def _text(value: Any, column: int, sheet: TextSheet) -> str:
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
