"""From paths and variables to snapshots."""

import shlex
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from pydantic import JsonValue

from nbagents.data.building import build_table
from nbagents.data.definitions import read_definitions
from nbagents.data.engine import connect
from nbagents.data.files import Found, find_files, names_of, open_tables, overlap
from nbagents.data.frames import from_variable, is_table
from nbagents.data.joins import find_joins
from nbagents.data.names import loose, table_name
from nbagents.data.options import Options
from nbagents.data.parameters import parameter
from nbagents.data.snapshots import load_frame
from nbagents.data.wording import listed
from nbagents.errors import InputError
from nbagents.records.tables import Table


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
        found: list[tuple[Found, dict[str, str]]] = []
        for source in sources:
            opened = open_tables(source, options, earlier, scratch)
            found += [(one, read_definitions(source.path.parent)) for one in opened]
        if sources and not found:
            raise InputError(f"No table was found in {listed(map(str, paths))}. Name a file to see why.")
        for name, value in variables.items():
            if name not in parameters:
                found.append(
                    (Found(from_variable(name, value, scratch), name, name, options.within(name), []), {})
                )

        each = [one for one, _ in found]
        replaced = _replaced(each, earlier)
        names = _names(each, replaced, earlier)
        excluded = _excluded(each, names, exclude, earlier)
        tables = [
            build_table(
                one, into / f"{name}.parquet", connection, definitions=known, exclude=left, earlier=old
            )
            for (one, known), name, left, old in zip(found, names, excluded, replaced, strict=True)
        ]
        options.check_all_used([column.name for table in tables for column in table.columns] + names)
        find_joins(connection, tables, into)
    for table, one in zip(tables, each, strict=True):
        _spell_options(table, one, scoped=len(tables) > 1)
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
            overlap(names_of(one), old),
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


def _excluded(
    found: Sequence[Found], names: Sequence[str], exclude: Sequence[str], earlier: Sequence[Table]
) -> list[set[str]]:
    """A misspelt name is refused, since the column that was meant would go to the model."""
    wanted = {loose(name) for name in [*exclude, *(name for table in earlier for name in table.excluded)]}
    used = {loose(name) for table in earlier for name in table.excluded}
    excluded = []
    for one, table in zip(found, names, strict=True):
        excluded.append(set())
        for name in names_of(one):
            # A second column of the same name has had a number added.
            base = name.rpartition("_")[0] if name.rpartition("_")[2].isdecimal() else name
            base = base if loose(base) in map(loose, names_of(one)) and base != name else name
            spellings = {
                loose(f"{scope}{form}") for scope in ("", f"{table}:", f"{table}.") for form in (name, base)
            }
            if spellings & wanted:
                excluded[-1].add(name)
                used |= spellings
    for name in exclude:
        if loose(name) not in used:
            close = get_close_matches(name, [name for one in found for name in names_of(one)], n=3, cutoff=0)
            raise InputError(
                f"--exclude {name}: there is no such column. The closest are {', '.join(close)}."
            )
    return excluded


def _spell_options(table: Table, found: Found, *, scoped: bool) -> None:
    """As the user would type them. With several tables, each says which it is for."""
    for decision in table.decisions:
        if scoped:
            whole_file = ("encoding=", "separator=", "sheet=")
            file, _, sheet = found.source.partition(", sheet ")
            scopes = [file if choice.startswith(whole_file) else sheet or file for choice in decision.choices]
            scopes = [table.name] * len(scopes) if decision.column else scopes
            decision.choices = [
                f"{scope}:{choice}" for scope, choice in zip(scopes, decision.choices, strict=True)
            ]
        decision.option = " or ".join(f"--read {_typed(choice)}" for choice in decision.choices)


def _typed(choice: str) -> str:
    return choice if shlex.quote(choice.encode("ascii", "ignore").decode())[0] != "'" else shlex.quote(choice)
