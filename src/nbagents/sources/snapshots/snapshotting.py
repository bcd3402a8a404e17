"""From paths and variables to snapshots."""

import re
import shlex
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from pydantic import JsonValue

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.sources.files.file_source import Found, open_files
from nbagents.sources.files.formats.frames import from_variable, is_table
from nbagents.sources.files.locating import find_files
from nbagents.sources.files.read_options import Item, Options
from nbagents.sources.names import loose, table_name
from nbagents.sources.reading_notes import listed
from nbagents.sources.snapshots.duckdb_sql import connect
from nbagents.sources.snapshots.joins import find_joins
from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.sources.snapshots.table_builder import build_table
from nbagents.sources.variables import parameter


@dataclass(frozen=True)
class Inputs:
    tables: list[Table]
    parameters: dict[str, JsonValue]


def snapshot_inputs(
    paths: Sequence[str | Path],
    variables: Mapping[str, object],
    into: Path,
    *,
    read: Sequence[str] = (),
    exclude: Sequence[str] = (),
    earlier: Sequence[Table] = (),
) -> Inputs:
    """Writes `into/<table.name>.parquet` for each table. `earlier` are the tables that these replace."""
    options = Options.parse(read)
    parameters = {name: parameter(name, value) for name, value in variables.items() if not is_table(value)}
    sources = find_files(paths)
    with TemporaryDirectory(dir=into, prefix=".reading-") as folder, connect(Path(folder)) as connection:
        scratch = Path(folder)
        found = open_files(sources, options, earlier, scratch)
        for name in (name for name in variables if name not in parameters):
            frame = from_variable(name, variables[name], scratch)
            found.append(Found(frame, name, name, options.within(name)))
        replaced = _replaced(found, earlier)
        names = _names(found, replaced, earlier)
        excluded = excluded_columns([one.columns for one in found], names, exclude, earlier)
        tables = [
            build_table(one, into / f"{name}.parquet", connection, exclude=left_out, earlier=old)
            for one, name, left_out, old in zip(found, names, excluded, replaced, strict=True)
        ]
        options.check_all_used([column.name for table in tables for column in table.columns] + names)
        find_joins(connection, tables, into)
    for table in tables:
        _spell_options(table, scoped=len(tables) > 1)
    return Inputs(tables, parameters)


def read_table(path: str | Path, sheet: str | None = None, *, read: Sequence[str] = ()) -> pd.DataFrame:
    """The table in a file, exactly as scripts get it. Warns of any reading that is unsettled."""
    read = [*([read] if isinstance(read, str) else read), *([f"sheet={sheet}"] if sheet is not None else [])]
    with TemporaryDirectory() as folder:
        table, *others = snapshot_inputs([path], {}, Path(folder), read=read).tables
        frame = load_frame(Path(folder) / f"{table.name}.parquet")
    if others:
        rest = listed(other.source for other in others)
        warnings.warn(
            f"This is the first table, from {table.source}. There are more in {rest}.", stacklevel=2
        )
    for decision in table.decisions:
        if decision.unsettled:
            warnings.warn(f"{table.source}: {decision.text} Settle it with {decision.option}.", stacklevel=2)
    return frame


def _replaced(found: Sequence[Found], earlier: Sequence[Table]) -> list[Table | None]:
    """For each table, the earlier one of the same name, else the same columns, else the only one."""
    pairs: dict[int, Table] = {}
    scores = {
        (number, place): (
            table_name(one.name) == old.name or one.source == old.source,
            one.overlap(old),
        )
        for number, one in enumerate(found)
        for place, old in enumerate(earlier)
    }
    for (number, place), (same_name, share) in sorted(scores.items(), key=lambda item: item[1], reverse=True):
        free = number not in pairs and all(earlier[place] is not old for old in pairs.values())
        if free and (same_name or share > 0.5 or len(scores) == 1):
            pairs[number] = earlier[place]
    return [pairs.get(number) for number in range(len(found))]


def _names(found: Sequence[Found], replaced: Sequence[Table | None], earlier: Sequence[Table]) -> list[str]:
    names: list[str] = []
    for one, old in zip(found, replaced, strict=True):
        names.append(old.name if old else table_name(one.name, {*names, *(table.name for table in earlier)}))
    return names


def excluded_columns(
    tables: Sequence[Collection[str]], names: Sequence[str], exclude: Sequence[str], earlier: Sequence[Table]
) -> list[set[str]]:
    """A misspelt name is refused, since the column that was meant would go to the model."""
    wanted = {loose(name) for name in [*exclude, *(name for table in earlier for name in table.excluded)]}
    used = {loose(name) for table in earlier for name in table.excluded}
    excluded: list[set[str]] = []
    for columns, table in zip(tables, names, strict=True):
        excluded.append(set())
        present = set(map(loose, columns))
        for name in columns:
            # A second column of the same name has had a number added.
            first = re.sub(r"_\d+$", "", name)
            forms = [name, first] if loose(first) in present else [name]
            spellings = {loose(scope + form) for scope in ("", f"{table}:", f"{table}.") for form in forms}
            if spellings & wanted:
                excluded[-1].add(name)
                used |= spellings
    for name in exclude:
        if loose(name) not in used:
            close = get_close_matches(name, [name for columns in tables for name in columns], n=3, cutoff=0)
            raise InputError(
                f"--exclude {name}: there is no such column. The closest are {', '.join(close)}."
            )
    return excluded


def _spell_options(table: Table, *, scoped: bool) -> None:
    """As the user would type them. With several tables, each says which it is for."""
    file, _, sheet = table.source.partition(", sheet ")
    for decision in table.decisions:
        for place, choice in enumerate(decision.choices if scoped else ()):
            for_file = Item.parse(choice).name in ("encoding", "separator", "sheet")
            scope = table.name if decision.column else file if for_file else sheet or file
            decision.choices[place] = f"{scope}:{choice}"
        typed = [c if re.fullmatch(r"[\w=:.,-]+", c) else shlex.quote(c) for c in decision.choices]
        decision.option = " or ".join(f"--read {choice}" for choice in typed)
