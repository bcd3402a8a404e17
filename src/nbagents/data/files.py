"""From a path, a folder or a pattern to files, and from a file to the tables in it."""

import glob
import gzip
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

import pyarrow as pa

from nbagents.data import definitions
from nbagents.data.frames import Frame, from_parquet
from nbagents.data.json_files import read_json
from nbagents.data.layout import Layout, find_tables
from nbagents.data.names import loose, table_name
from nbagents.data.options import FINDING_KEYS, Item, Options
from nbagents.data.text_files import read_delimited
from nbagents.data.wording import listed
from nbagents.data.workbooks import read_workbook
from nbagents.errors import InputError
from nbagents.records.tables import Decision, Table

_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TABLES = (".csv", ".tsv", ".tab", ".parquet", ".pq", ".jsonl", ".ndjson", *_WORKBOOKS)
_PERHAPS_TABLES = (".txt", ".json")
_NOT_DATA = ("insights", "node_modules", "__pycache__", "__MACOSX", "site-packages")


@dataclass(frozen=True)
class Source:
    path: Path
    is_optional: bool = False
    """Found in a folder, where a file of its kind need not be a table."""


@dataclass
class Found:
    """A table whose columns have names, and no types yet."""

    content: Layout | Frame
    name: str
    source: str
    options: Options
    reading: list[str]


def find_files(paths: Sequence[str | Path]) -> list[Source]:
    found: dict[Path, Source] = {}
    for given in paths:
        path = Path(given).expanduser()
        matches = [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if not matches:
            raise InputError(_missing(path))
        if matches == [path] and not path.is_dir():
            sources = [Source(path)]
        else:
            walked = (file for match in matches for file in _walk(match, is_named=match == path))
            sources = [Source(file, _suffix(file) in _PERHAPS_TABLES) for file in walked]
        if not sources:
            raise InputError(
                f"{given} holds no CSV, TSV, Excel, Parquet or JSON file. Name a file that does."
            )
        for source in sources:
            found.setdefault(source.path.resolve(), source)
    return list(found.values())


def _missing(path: Path) -> str:
    if "://" in str(path) or ":/" in str(path)[2:]:
        return f"{path} is an address. Download the file, and give its path."
    names = os.listdir(path.parent) if os.path.isdir(path.parent) else []  # noqa: PTH112, PTH208
    close = get_close_matches(path.name, names, n=1)
    return f"There is no file {path}. " + (
        f"Did you mean {path.with_name(close[0])}?" if close else "Check the path."
    )


def _walk(path: Path, *, is_named: bool) -> Iterator[Path]:
    if not is_named and (
        path.name.startswith((".", "~$")) or path.name in (*_NOT_DATA, definitions.FILE_NAME)
    ):
        return
    if not path.is_dir():
        in_run = any((folder / "run.json").is_file() for folder in path.parents[:3])
        yield from [path] if _suffix(path) in (*_TABLES, *_PERHAPS_TABLES) and not in_run else []
    elif is_named or not path.is_symlink():
        for inner in sorted(path.glob("*")):
            yield from _walk(inner, is_named=False)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def open_tables(source: Source, options: Options, earlier: Sequence[Table], scratch: Path) -> list[Found]:
    """Settings that an earlier run needed are used again if they lead to much the same columns."""
    path = source.path
    stem = Path(path.name[:-3] if path.name.lower().endswith(".gz") else path.name).stem
    options = options.within(path.name, stem, table_name(stem))
    for file in dict.fromkeys(table.source.partition(", sheet ")[0] for table in earlier):
        tables = [table for table in earlier if table.source.partition(", sheet ")[0] == file]
        items = [i for t in tables for i in t.reading if Item.parse(i).key.rpartition(":")[2] in FINDING_KEYS]
        with suppress(InputError):
            found = _open(source, stem, options.remembering(items), scratch) if items else []
            if any(overlap(names_of(one), table) > 0.5 for one in found for table in tables):
                return found
    return _open(source, stem, options, scratch)


def names_of(found: Found) -> list[str]:
    return list(found.content.names.values())


def overlap(names: Sequence[str], table: Table) -> float:
    """The share of columns that they have in common."""
    new = set(map(loose, names)) - set(map(loose, table.excluded))
    old = {loose(column.name) for column in table.columns}
    return len(new & old) / (len(new | old) or 1)


def _open(source: Source, stem: str, options: Options, scratch: Path) -> list[Found]:
    path = source.path
    try:
        if not path.is_file():
            raise InputError(f"{path} is not a regular file. Save the data to one, and give its path.")
        with path.open("rb") as file:
            start = file.read(8)
        if start.startswith(b"PAR1"):
            return [Found(from_parquet(path, scratch), stem, path.name, options, [])]
        if start.startswith((b"%PDF", b"PARE", b"SQLite f", b"\x89PNG", b"\xff\xd8\xff", b"ARROW1")):
            raise InputError(
                f"{path.name} is encrypted, or not in a format for tables. Save it as CSV or xlsx."
            )
        if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            sheets = read_workbook(path, options, scratch)
        elif _suffix(path) in _JSON:
            sheets = read_json(path, options, scratch)
        elif start and _suffix(path) in (".parquet", ".pq"):
            raise InputError(f"{path.name} is not a Parquet file. Export it again, or mend its extension.")
        else:
            sheets = [read_delimited(path, options, scratch)]
        views = [options.within(sheet.name, table_name(f"{stem}_{sheet.name}")) for sheet in sheets]
        layouts = [
            (table, view) for s, view in zip(sheets, views, strict=True) for table in find_tables(s, view)
        ]
    except InputError:
        if source.is_optional:
            return []
        raise
    except (EOFError, zlib.error, gzip.BadGzipFile, pa.ArrowException) as error:
        raise InputError(f"{path.name} is damaged or incomplete ({error}). Export it again.") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror or error}.") from None

    plausible = [(table, view) for table, view in layouts if table.is_plausible]
    if source.is_optional:
        plausible = [
            (table, view) for table, view in plausible if table.kinds and table.header and table.cells > 3
        ]
        plausible = [(table, view) for table, view in plausible if len(table.names) > 1]
    layouts = plausible or ([] if source.is_optional else layouts)
    if not layouts and not source.is_optional:
        raise InputError(
            f"{path.name} has no rows of data. It needs a header, and at least one row below it."
        )
    if passed := [s.name for s in sheets if s.height and all(table.sheet is not s for table, _ in layouts)]:
        for table, _ in layouts[:1]:
            table.decisions.append(
                Decision(text=f"No table was found in {listed(passed)}.", choices=["sheet=NAME"])
            )
    several = len({id(table.sheet) for table, _ in layouts}) > 1
    return [
        Found(
            table,
            f"{stem}_{table.sheet.name}" if several else stem,
            table.sheet.source,
            view,
            _reading(table, view),
        )
        for table, view in layouts
    ]


def _reading(layout: Layout, options: Options) -> list[str]:
    name = layout.sheet.name
    items = [f"{key}={value}" for key in ("encoding", "separator", "quote") if (value := options.either(key))]
    items += [f"sheet={name}"] if name and options.either("sheet") else []
    if header := options.either("header"):
        items.append(f"{name}:header={header}" if name else f"header={header}")
    return items
