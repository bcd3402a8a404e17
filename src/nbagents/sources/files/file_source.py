"""From files to the tables in them."""

import gzip
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from nbagents.errors import InputError
from nbagents.records.tables import FileOrigin, Table
from nbagents.sources.databases.connecting import in_file
from nbagents.sources.databases.database_source import DatabaseSource
from nbagents.sources.files.finding.remarks import remarks_in
from nbagents.sources.files.finding.table_layout import find_tables
from nbagents.sources.files.formats.delimited import read_delimited
from nbagents.sources.files.formats.frames import TypedTable, from_parquet
from nbagents.sources.files.formats.json_files import read_json
from nbagents.sources.files.formats.markup_tables import is_markup, read_markup
from nbagents.sources.files.formats.workbooks import read_workbook
from nbagents.sources.files.locating import (
    JSON_SUFFIXES,
    DataFile,
    as_path,
    find_files,
    from_working_folder,
    named_places,
    read_definitions,
    unread_files,
)
from nbagents.sources.files.read_options import FINDING_KEYS, ReadItem, ReadOptions
from nbagents.sources.files.text_sheet import TextSheet
from nbagents.sources.names import table_name
from nbagents.sources.project import remember_path
from nbagents.sources.reading_notes import listed, note, phrase
from nbagents.sources.snapshots.local_source import FoundTable, LocalSource, ReadContext
from nbagents.workspace.storage import file_digest

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_STARTS = (b"%PDF", b"PARE\x15", b"\x89PNG", b"\xff\xd8\xff", b"ARROW1")


class FileSource(LocalSource):
    """A file, a folder or a pattern."""

    def __init__(self, path: str, *, is_recorded: bool = False) -> None:
        self._path, self._files, self._is_recorded = path, find_files(path), is_recorded

    @classmethod
    def recognise(cls, name: str | None, value: object) -> Self | None:
        if name is not None:
            return None
        source = cls(str(value))
        # A pattern's files are noted too, for the semantics beside them.
        for path in {str(value), str(source._files[0].path)}:
            remember_path(path)
        return source

    @classmethod
    def recorded(cls, tables: Sequence[Table]) -> list[Self]:
        return [cls(place, is_recorded=True) for place in named_places(tables)]

    @classmethod
    def changed(cls, tables: Sequence[Table]) -> list[str]:
        read = {origin.path: origin.digest for table in tables for origin in table.files}
        passed_over = unread_files(tables, "superseded", "replaces_nothing")
        changed = []
        for place in named_places(tables):
            with suppress(InputError, OSError):
                now = {from_working_folder(file.path): file for file in find_files(place)}
                changed += [p for p in now if p in read and file_digest(now[p].path) != read[p]]
                new = [file for path, file in now.items() if path not in read and not file.is_optional]
                gone = {o.path for table in tables for o in table.files if o.found_in == place} - set(now)
                if gone or {file.path.name for file in new} - passed_over:
                    changed.append(f"{place}/" if as_path(place).is_dir() else place)
        return list(dict.fromkeys(changed))

    @property
    def shown(self) -> str:
        return self._path

    def find_tables(self, context: ReadContext) -> list[FoundTable]:
        found: list[FoundTable] = []
        refusals = []
        for file in self._files:
            if file.path.resolve() in context.files_read:
                continue
            # A run's databases are read again as sources of their own.
            if (database := in_file(file.path)) and self._is_recorded:
                continue
            if not (file.sheet or database):
                context.files_read.add(file.path.resolve())
            try:
                if database:
                    found += DatabaseSource(database).find_tables(context)
                    continue
                tables = _open_as_before(file, context)
            except InputError as error:
                if not file.is_optional:
                    raise
                refusals.append((file.path.name, str(error)))
                continue
            for table in tables:
                table.definitions = read_definitions(file.path.parent)
                if not file.is_named and isinstance(table.origin, FileOrigin):
                    table.origin.found_in = from_working_folder(self._path)
            found += tables
        if refusals and not found:
            raise InputError(refusals[0][1])
        for name, refusal in refusals[:5]:
            found[0].decisions.append(decision := note("file_passed_over", file=name))
            # Errors are in English alone, so other languages give the file and not the reason.
            decision.text = f"A file was passed over. {refusal}"
        if refusals[5:]:
            found[0].decisions.append(note("files_passed_over", count=len(refusals) - 5))
        return found


def _open_as_before(source: DataFile, context: ReadContext) -> list[FoundTable]:
    """Settings that an earlier run needed are used again if they lead to much the same columns."""
    path = source.path
    in_folder = f"{path.absolute().parent.name}/{path.name}"
    options = context.options.within(path.name, in_folder, source.stem, table_name(source.stem))
    by_file: dict[str, list[Table]] = {}
    for table in (table for table in context.earlier if table.files):
        by_file.setdefault(table.files[0].file, []).append(table)
    for tables in by_file.values():
        remembered = [item for table in tables for item in table.reading]
        items = [item for item in remembered if ReadItem.parse(item).name in FINDING_KEYS]
        with suppress(InputError):
            found = _open(source, options.remembering(items), context.scratch) if items else []
            if any(one.overlap(table) > 0.5 for one in found for table in tables):
                return _together_as_before(found, source, options.remembering(items), context)
    return _together_as_before(_open(source, options, context.scratch), source, options, context)


def _together_as_before(
    found: list[FoundTable], source: DataFile, options: ReadOptions, context: ReadContext
) -> list[FoundTable]:
    """An earlier run that read neighbouring tables as one has scripts for that one."""

    def matched(tables: list[FoundTable]) -> float:
        return min(max(one.overlap(table) for table in context.earlier) for one in tables)

    if not context.earlier or len({one.source for one in found}) == len(found) or matched(found) == 1:
        return found
    with suppress(InputError):
        items = [*map(str, options.remembered), "tables=together"]
        together = _open(source, options.remembering(items), context.scratch)
        if matched(together) == 1 and max(len(one.columns) for one in found) < len(together[0].columns):
            return together
    return found


def _open(source: DataFile, options: ReadOptions, scratch: Path) -> list[FoundTable]:
    path = source.path
    try:
        content = _read(source, options, scratch)
    except (EOFError, zlib.error, gzip.BadGzipFile, pa.ArrowException) as error:
        raise InputError(f"{path.name} is damaged or incomplete ({error}). Export it again.") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror or error}.") from None
    if isinstance(content, TypedTable):
        return [FoundTable(content, source.stem, _origin(path), path.name, options, title=source.stem)]
    return _tables_in(content, source, options)


def _origin(path: Path) -> FileOrigin:
    return FileOrigin(file=path.name, path=from_working_folder(path), digest=file_digest(path))


def _read(source: DataFile, options: ReadOptions, scratch: Path) -> TypedTable | list[TextSheet]:
    """The content decides the format where it can, since extensions are often wrong."""
    path = source.path
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Save the data to one, and give its path.")
    with path.open("rb") as file:
        start = file.read(400)
    if start.startswith(b"PAR1") or (start and source.suffix == ".parquet"):
        return from_parquet(path, scratch)
    if start.startswith(_OTHER_STARTS):
        raise InputError(f"{path.name} is encrypted, or not in a format for tables. Save it as CSV or xlsx.")
    if start.startswith(_WORKBOOK_STARTS):
        return read_workbook(path, options, scratch)
    if is_markup(start):
        return read_markup(path, options, scratch)
    if source.suffix in JSON_SUFFIXES:
        return read_json(path, options, scratch)
    return [read_delimited(path, options, scratch)]


def _tables_in(sheets: list[TextSheet], source: DataFile, options: ReadOptions) -> list[FoundTable]:
    names = {sheet.name: table_name(f"{source.stem}_{sheet.name}") for sheet in sheets}
    views = {s.name: options.within(s.name, names[s.name], f"{source.path.name}:{s.name}") for s in sheets}
    if source.sheet and source.sheet not in names:
        raise InputError(f"{source.path.name} has no sheet {source.sheet}. It has: {', '.join(names)}.")
    sheets = [sheet for sheet in sheets if source.sheet in ("", sheet.name)]
    layouts = [layout for sheet in sheets for layout in find_tables(sheet, views[sheet.name])]
    plausible = [layout for layout in layouts if layout.is_plausible]
    if source.is_optional:
        layouts = [layout for layout in plausible if layout.kinds and len(layout.names) > 1]
    else:
        layouts = plausible or layouts
    if not layouts:
        raise InputError(
            f"{source.path.name} has no rows of data below a header. Check that it is the right file."
        )
    used = {layout.sheet.name for layout in layouts}
    passed = [sheet for sheet in sheets if sheet.height and sheet.name not in used]
    place = {sheet: phrase("place.sheet", sheet=sheet.name) for sheet in passed}
    notes = [r for s in passed for r in remarks_in(s, np.flatnonzero(s.fill).tolist(), place[s])]
    found, file = [], _origin(source.path)
    for layout in layouts:
        sheet, name = layout.sheet, names[layout.sheet.name] if len(used) > 1 else source.stem
        origin = file.model_copy()
        layout.remarks += notes
        if sheet.source != origin.file:
            origin.kind, origin.sheet = "sheet", sheet.name
        view = views[sheet.name]
        found.append(FoundTable(layout, name, origin, sheet.source, view, _reading(sheet.name, view)))
        found[-1].title = f"{source.stem} {sheet.name}" if len(used) > 1 else source.stem
    if passed:
        unused = listed(sheet.name for sheet in passed)
        found[0].decisions.append(note("sheets_without_table", "sheet=NAME", sheets=unused))
    return found


def _reading(sheet: str, options: ReadOptions) -> list[str]:
    items = options.to_repeat("encoding", "separator", "quote")
    items += [f"sheet={sheet}"] if sheet and options.either("sheet") else []
    return items + [
        f"{sheet}:{item}" if sheet else item
        for item in options.to_repeat("header", "tables", "hidden", "formulas")
    ]
