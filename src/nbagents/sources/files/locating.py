"""From paths, folders and patterns to files, and to the column definitions beside them."""

import glob
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.sources.databases.database_files import engine_of
from nbagents.sources.names import loose

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv", ".parquet", ".jsonl", ".ndjson", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_DATABASES = (".db", ".db3", ".sqlite", ".sqlite3", ".duckdb", ".ddb")
_PERHAPS_TABLES = (".txt", ".json", *_DATABASES)
_DEFINITIONS = "column_definitions.json"
_NOT_DATA = ("insights", "node_modules", "__MACOSX", "site-packages", _DEFINITIONS)


@dataclass(frozen=True)
class DataFile:
    path: Path
    is_named: bool = True
    sheet: str = ""
    """The one sheet that was named, as in `book.xlsx#Orders`."""

    @property
    def stem(self) -> str:
        return self._unpacked.stem

    @property
    def suffix(self) -> str:
        return self._unpacked.suffix.lower()

    @property
    def is_optional(self) -> bool:
        """Found in a folder, where a file of its kind need not be a table."""
        return not self.is_named and self.suffix in _PERHAPS_TABLES

    @property
    def _unpacked(self) -> Path:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path


def find_files(given: str) -> list[DataFile]:
    """The files of tables that a path, a folder or a pattern means."""
    if "sc://" in given:  # The usual message would repeat its token.
        raise InputError("A Spark table is not a file. Give its URL alone, as the data of a request.")
    path = as_path(given)
    if os.path.lexists(path):
        files = list(_inside(path)) if path.is_dir() else [DataFile(path)]
    elif matches := matching(path):
        files = [file for match in matches for file in _walk(match)]
    elif "#" in given and os.path.isfile(book := as_path(given.rpartition("#")[0])):  # noqa: PTH113
        files = [DataFile(book, sheet=given.rpartition("#")[2])]
    else:
        raise InputError(_why_missing(given, path))
    if not files:
        raise InputError(f"{given} holds no CSV, TSV, Excel, Parquet or JSON file. Name a file that does.")
    return files


def named_places(tables: Sequence[Table]) -> list[str]:
    """The files, folders and patterns that the user named for these tables."""
    places = (origin.found_in or origin.path for table in tables for origin in table.files)
    return list(dict.fromkeys(filter(None, places)))


def unread_files(tables: Sequence[Table], *phrases: str) -> set[str]:
    """The names of the files that lay beside these tables' own, and that these notes say were left."""
    notes = (said for table in tables for decision in table.decisions for said in decision.phrases)
    lists = (said.get("unread") for said in notes if said.get("phrase") in phrases)
    return {str(name) for names in lists if isinstance(names, list) for name in names}


def as_path(given: str | Path) -> Path:
    return Path(os.path.expanduser(given))  # noqa: PTH111 (a file's name may start with ~)


def as_recorded(given: str | Path, start: Path, working_folder: Path) -> str:
    """A path that was typed in `start`, from the working folder.

    One that was typed in full and lies outside that folder won't move with it, and so stays in full.
    """
    path = as_path(given)
    if path.is_absolute() and not path.is_relative_to(working_folder):
        home = Path.home()
        return ("~" / path.relative_to(home) if path.is_relative_to(home) else path).as_posix()
    try:
        return Path(os.path.relpath(start / path, working_folder)).as_posix()
    except ValueError:  # On another drive.
        return (start / path).as_posix()


def from_working_folder(path: str | Path) -> str:
    """A path that was typed here, as a run records it."""
    return as_recorded(path, Path.cwd(), Path.cwd())


def fixed_part(pattern: Path) -> Path:
    """The deepest folder of a path that exists, whatever characters its name has."""
    return next(filter(os.path.isdir, [pattern, *pattern.parents]), Path(pattern.anchor))


def matching(pattern: Path) -> list[Path]:
    folder = fixed_part(pattern)
    matches = glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)  # noqa: PTH207
    return [folder / match for match in sorted(matches)]


def _why_missing(given: str, path: Path) -> str:
    if re.match(r"\w{2,}://", given):
        return "Data can't be read from an address. Download the file, and give its path."
    close = get_close_matches(path.name, [other.name for other in path.parent.glob("*")], n=1)
    advice = f"Did you mean {path.with_name(close[0])}?" if close else "Check the path."
    return f"There is no file {given}. {advice}"


def _inside(folder: Path) -> Iterator[DataFile]:
    for path in sorted(folder.glob("*")):
        yield from _walk(path)


def _walk(path: Path) -> Iterator[DataFile]:
    if path.name.startswith((".", "~$")) or path.name in _NOT_DATA:
        return
    source = DataFile(path, is_named=False)
    if path.is_dir():
        yield from () if path.is_symlink() else _inside(path)
    elif source.suffix in (*_TABLES, *_PERHAPS_TABLES) and not any(map(_is_run, path.parents[:3])):
        yield from [source] if source.suffix not in _DATABASES or engine_of(path) else []


def _is_run(folder: Path) -> bool:
    return (folder / "run.json").is_file() and (folder / "data").is_dir()


def read_definitions(folder: Path) -> dict[str, str]:
    """Descriptions by the loose form of their columns' names."""
    path = folder / _DEFINITIONS
    if not path.is_file():
        return {}
    try:
        entries = json.loads(path.read_bytes())
        if isinstance(entries, dict):
            entries = [{"column_name": name, "column_desc": text} for name, text in entries.items()]
        return {loose(entry["column_name"]): (entry["column_desc"] or "").strip() for entry in entries}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = (
            f"{error.msg} at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "wrong form"
        )
        raise InputError(
            f"Can't read {path} ({cause}). It should be UTF-8 JSON such as "
            '[{"column_name": "Amount", "column_desc": "Order total (unit: EUR)"}].'
        ) from None
