"""From what the user named to tables and parameters."""

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import JsonValue

from nbagents.errors import InputError
from nbagents.records.tables import Table, VariableOrigin
from nbagents.settings import Settings
from nbagents.sources.backends import backend_kind
from nbagents.sources.databases.database_source import DatabaseSource
from nbagents.sources.files.file_source import FileSource
from nbagents.sources.files.locating import matching
from nbagents.sources.moved_databases import remember_versions
from nbagents.sources.names import table_name
from nbagents.sources.reading_notes import in_words, listed
from nbagents.sources.seams import GivenSource, ReadAgain, Source
from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.sources.snapshots.series_names import series_name
from nbagents.sources.snapshots.snapshotting import take_snapshots
from nbagents.sources.spark.spark_backend import SparkSource
from nbagents.sources.variables import VariableSource, parameter
from nbagents.workspace.temporary_folders import temporary_folder

SOURCE_KINDS: tuple[type[Source], ...] = (SparkSource, DatabaseSource, VariableSource, FileSource)
"""Asked in this order. Any argument that no other kind knows is a path."""


@dataclass(frozen=True)
class Inputs:
    tables: list[Table]
    parameters: dict[str, JsonValue]


@dataclass(frozen=True)
class NamedData:
    """What NAME=PATH stands for: a table's name, and an argument or a dict of one variable."""

    name: str
    data: str | Mapping[str, object]


def split_name(argument: str) -> tuple[str, str]:
    """NAME=PATH as its two parts. An address, or a path that exists, has no name whatever it holds."""
    named = re.fullmatch(r"(\w[\w -]*)=(.+)", argument)
    if not named or os.path.lexists(argument) or matching(Path(argument)):
        return "", argument
    return named[1], named[2]


def read_inputs(
    data: Any,
    snapshots: Path,
    settings: Settings,
    earlier: Sequence[Table] = (),
    *,
    for_recipes: bool = False,
    again: ReadAgain | None = None,
) -> Inputs:
    """Reads a path, a table, a dict of named tables and parameters, or a list of these.

    `earlier` are the tables that these replace. Those that none replaces are read `again`.
    """
    given, parameters = _given(data, earlier)
    has_database = any(isinstance(each.source, DatabaseSource) for each in given)
    if (given or again) and (settings.table or settings.query) and not has_database:
        raise InputError("--table and --query choose from a database. Name one with --data.")
    if not (given or again):
        return Inputs([], parameters)
    sources = [each.source for each in given]
    backend = sources[0].backend if sources else backend_kind(earlier)
    if other := next((source for source in sources if source.backend is not backend), None):
        raise InputError(
            f"A run's tables are all in one place, but {sources[0].shown} is {backend.place} and "
            f"{other.shown} is {other.backend.place}. Move one, or leave it out."
        )
    if earlier and (before := backend_kind(earlier)) is not backend:
        raise InputError(
            f"This run's scripts were written for tables that are {before.place}. Start a new run."
        )
    if for_recipes and not backend.gives_pandas:
        raise InputError(
            f"The standard analysis doesn't run {backend.place}. Add a request, which needs a model."
        )
    tables = backend.profile(given, snapshots, settings, earlier, again)
    remember_versions(tables)
    return Inputs(tables, parameters)


def recognise(data: Any) -> tuple[list[Source], dict[str, JsonValue]]:
    """The sources in `data`, and its other values as parameters."""
    given, parameters = _given(data, ())
    return [each.source for each in given], parameters


def source_for(name: str | None, value: object) -> Source | None:
    """The source that a variable stands for, or an argument, which has no name."""
    return next(filter(None, (kind.recognise(name, value) for kind in SOURCE_KINDS)), None)


def _given(data: Any, earlier: Sequence[Table]) -> tuple[list[GivenSource], dict[str, JsonValue]]:
    arguments: list[NamedData] = []
    variables: dict[str, object] = {}
    unnamed = set()
    for item in [] if data is None else data if isinstance(data, list | tuple) else [data]:
        if isinstance(item, NamedData):
            arguments.append(item)
        elif isinstance(item, str | PathLike):
            arguments.append(NamedData(*(split_name(item) if isinstance(item, str) else ("", str(item)))))
        elif isinstance(item, Mapping):
            variables.update(item)
        else:
            unnamed.add(name := f"data_{len(variables) + 1}" if variables else "data")
            variables[name] = item
    names = {table.origin.name: table.name for table in earlier if isinstance(table.origin, VariableOrigin)}
    names |= {table.name: table.name for table in earlier}
    given, parameters = [_as_source(argument, earlier) for argument in arguments], {}
    for name, value in variables.items():
        table = names.get(name) or names.get(table_name(str(name)), "") if names else ""
        source = source_for(name, value)
        if source or (isinstance(value, str | PathLike) and os.path.lexists(value)):
            table = table or _table_called(table_name(str(name)), earlier)
        if source:
            given.append(GivenSource(source, "" if name in unnamed else table))
        elif table:
            path = str(value) if isinstance(value, str | PathLike) else {name: value}
            given.append(_as_source(NamedData(table, path), earlier))
        else:
            parameters[str(name)] = parameter(str(name), value)
    return given, parameters


def _table_called(name: str, earlier: Sequence[Table]) -> str:
    """`invoices` names invoices_2026_04, unless another table's name has the same words."""
    names = [table.name for table in earlier]
    alike = [each for each in names if name and "_".join(series_name(each).words) == name]
    return name if name in names else alike[0] if len(alike) == 1 else ""


def _as_source(named: NamedData, earlier: Sequence[Table]) -> GivenSource:
    name, names = named.name and table_name(named.name), [table.name for table in earlier]
    name = _table_called(name, earlier) or name
    if name and names and name not in names:
        raise InputError(f"This run has no table called {named.name}. It has: {', '.join(names)}.")
    [(variable, value)] = [(None, named.data)] if isinstance(named.data, str) else named.data.items()
    if (source := source_for(variable, value)) is None:
        raise InputError(f"{name} is a table, and {variable} holds neither a table nor a path.")
    return GivenSource(source, name)


def read_table(path: str | Path, sheet: str | None = None, *, read: Sequence[str] = ()) -> pd.DataFrame:
    """The table in a file, exactly as scripts get it. Warns of any reading that is unsettled.

    Args:
        path: A CSV, Excel, Parquet or JSON file, or a folder or pattern of files that make one table.
        sheet: The sheet's name, in a workbook that has several tables.
        read: `KEY=VALUE` overrides, as `--read` takes them.
    """
    read = [*([read] if isinstance(read, str) else read), *([f"sheet={sheet}"] if sheet is not None else [])]
    with temporary_folder() as folder:
        table, *others = take_snapshots([GivenSource(FileSource(str(path)))], folder, read=read)
        frame = load_frame(folder / f"{table.name}.parquet")
    if others:
        rest = in_words(listed(other.source for other in others))
        warnings.warn(
            f"This is the first table, from {table.source}. There are more in {rest}.", stacklevel=2
        )
    for decision in table.decisions:
        if decision.unsettled:
            warnings.warn(f"{table.source}: {decision.text} Settle it with {decision.option}.", stacklevel=2)
    return frame
