"""From what the user named to tables and parameters."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from pydantic import JsonValue

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.settings import Settings
from nbagents.sources.backends import backend_kind
from nbagents.sources.databases.database_source import DatabaseSource
from nbagents.sources.files.file_source import FileSource
from nbagents.sources.reading_notes import in_words, listed
from nbagents.sources.seams import Source
from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.sources.snapshots.snapshotting import take_snapshots
from nbagents.sources.spark.spark_backend import SparkSource
from nbagents.sources.variables import VariableSource, parameter
from nbagents.workspace.storage import file_digest

SOURCE_KINDS: tuple[type[Source], ...] = (SparkSource, DatabaseSource, VariableSource, FileSource)
"""Asked in this order. Any argument that no other kind knows is a path."""


@dataclass(frozen=True)
class Inputs:
    tables: list[Table]
    parameters: dict[str, JsonValue]


def read_inputs(
    data: Any,
    snapshots: Path,
    settings: Settings,
    earlier: Sequence[Table] = (),
    *,
    for_recipes: bool = False,
) -> Inputs:
    """Reads a path, a table, a dict of named tables and parameters, or a list of these.

    `earlier` are the tables that these replace.
    """
    sources, parameters = recognise(data)
    if not sources:
        return Inputs([], parameters)
    backend = sources[0].backend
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
    return Inputs(backend.profile(sources, snapshots, settings, earlier), parameters)


def recognise(data: Any) -> tuple[list[Source], dict[str, JsonValue]]:
    """The sources in `data`, and its other values as parameters."""
    arguments: list[tuple[str | None, object]] = []
    variables: dict[str, object] = {}
    for item in [] if data is None else data if isinstance(data, list | tuple) else [data]:
        if isinstance(item, str | PathLike):
            arguments.append((None, str(item)))
        elif isinstance(item, Mapping):
            variables.update(item)
        else:
            variables[f"data_{len(variables) + 1}" if variables else "data"] = item
    sources, parameters = [], {}
    for name, value in [*arguments, *variables.items()]:
        if source := next(filter(None, (kind.recognise(name, value) for kind in SOURCE_KINDS)), None):
            sources.append(source)
        else:
            parameters[str(name)] = parameter(str(name), value)
    return sources, parameters


def changed_files(tables: Sequence[Table]) -> list[str]:
    """The files that have changed since these tables were read from them, of those that can be found."""
    origins = [origin for table in tables for origin in table.files]
    read = {origin.path: origin.digest for origin in origins if not Path(origin.path).anchor}
    with suppress(OSError):
        return [path for path, digest in read.items() if file_digest(Path(path)) not in ("", digest)]
    return []


def read_table(path: str | Path, sheet: str | None = None, *, read: Sequence[str] = ()) -> pd.DataFrame:
    """The table in a file, exactly as scripts get it. Warns of any reading that is unsettled.

    Args:
        path: A CSV, Excel, Parquet or JSON file, or a folder or pattern of files that make one table.
        sheet: The sheet's name, in a workbook that has several tables.
        read: `KEY=VALUE` overrides, as `--read` takes them.
    """
    read = [*([read] if isinstance(read, str) else read), *([f"sheet={sheet}"] if sheet is not None else [])]
    with TemporaryDirectory() as folder:
        table, *others = take_snapshots([FileSource(str(path))], Path(folder), read=read)
        frame = load_frame(Path(folder) / f"{table.name}.parquet")
    if others:
        rest = in_words(listed(other.source for other in others))
        warnings.warn(
            f"This is the first table, from {table.source}. There are more in {rest}.", stacklevel=2
        )
    for decision in table.decisions:
        if decision.unsettled:
            warnings.warn(f"{table.source}: {decision.text} Settle it with {decision.option}.", stacklevel=2)
    return frame
