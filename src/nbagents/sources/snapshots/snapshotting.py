"""From local sources to snapshots."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from nbagents.records.tables import CombinedOrigin, FileOrigin, Table, cells_in
from nbagents.sources.files.read_options import ReadItem, ReadOptions
from nbagents.sources.names import excluded_columns, table_name
from nbagents.sources.seams import GivenSource, ReadAgain
from nbagents.sources.snapshots.engines import engine_for
from nbagents.sources.snapshots.gathering import TableGathering
from nbagents.sources.snapshots.local_source import FoundTable, ReadContext
from nbagents.sources.snapshots.profiling import find_joins
from nbagents.sources.snapshots.table_builder import build_table


def take_snapshots(
    given: Sequence[GivenSource],
    into: Path,
    *,
    read: Sequence[str] = (),
    exclude: Sequence[str] = (),
    earlier: Sequence[Table] = (),
    again: ReadAgain | None = None,
    wanted_tables: Sequence[str] = (),
    queries: Sequence[str] = (),
) -> list[Table]:
    """Writes `into/<table.name>.parquet` for each table. `earlier` are the tables that these replace."""
    options = ReadOptions.parse(read)
    # In the order in which they are read.
    sources = [each.source for each in sorted(given, key=lambda each: bool(each.name))]
    with TemporaryDirectory(dir=into, prefix=".reading-") as scratch:
        context = ReadContext(options, earlier, Path(scratch), wanted_tables, queries, sources)
        found = TableGathering(context, exclude).gather(given, again)
        replaced = [next((old for old in earlier if old.name == one.replaces), None) for one in found]
        names = _table_names(found, replaced, earlier)
        excluded = excluded_columns([one.columns for one in found], names, exclude, earlier)
        tables = [
            build_table(one, into / f"{name}.parquet", exclude=left_out, earlier=old)
            for one, name, left_out, old in zip(found, names, excluded, replaced, strict=True)
        ]
        options.check_all_used([column.name for table in tables for column in table.columns] + names)
    with engine_for(cells_in(tables)) as connection:
        find_joins(connection, tables, into)
    pa.default_memory_pool().release_unused()  # Scripts run in other processes, and need it more.
    for table in tables:
        _spell_options(table, scoped=len(tables) > 1)
    return tables


def _table_names(
    found: Sequence[FoundTable], replaced: Sequence[Table | None], earlier: Sequence[Table]
) -> list[str]:
    names: list[str] = []
    for one, old in zip(found, replaced, strict=True):
        names.append(old.name if old else table_name(one.name, {*names, *(table.name for table in earlier)}))
    return names


def _spell_options(table: Table, *, scoped: bool) -> None:
    """As the user would type them. With several tables, each says which it is for."""
    origin = table.origin
    file, sheet = (origin.file, origin.sheet) if isinstance(origin, FileOrigin) else (table.name, "")
    is_combined = isinstance(origin, CombinedOrigin)
    for decision in table.decisions:
        for place, choice in enumerate(decision.choices if scoped else ()):
            is_for_part = is_combined and any(each["phrase"] == "in_part" for each in decision.phrases)
            # Those for a part say so already, and whether to combine is asked before tables have names.
            if choice.startswith("combine=") or is_for_part:
                continue
            for_file = ReadItem.parse(choice).name in ("encoding", "separator", "sheet")
            scope = table.name if decision.column else file if for_file else sheet or file
            decision.choices[place] = f"{scope}:{choice}"
        typed = [c if re.fullmatch(r"[\w=:.,-]+", c) else shlex.quote(c) for c in decision.choices]
        decision.option = " or ".join(f"--read {choice}" for choice in typed)
