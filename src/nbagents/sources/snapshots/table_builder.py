"""From a table that was found to its snapshot and its record."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from nbagents.errors import InputError
from nbagents.records.tables import Column, Decision, Table
from nbagents.sources.files.column_types.stated_units import unit_in_description, unit_in_name
from nbagents.sources.files.column_types.typed import Typed
from nbagents.sources.files.column_types.typist import Typist
from nbagents.sources.files.finding.layout import Layout, renamed
from nbagents.sources.files.finding.totals import find_totals
from nbagents.sources.files.formats.frames import TypedTable, settle_type
from nbagents.sources.files.grid import Grid, Mask
from nbagents.sources.files.read_options import Options
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import add_sentence, listed, note
from nbagents.sources.snapshots.column_profile import profile
from nbagents.sources.snapshots.local_source import FoundTable
from nbagents.sources.snapshots.near_duplicates import near_duplicates
from nbagents.sources.snapshots.parquet_writer import write_snapshot


def build_table(
    found: FoundTable,
    path: Path,
    connection: DuckDBPyConnection,
    *,
    exclude: Collection[str],
    earlier: Table | None,
) -> Table:
    content = found.content
    options = found.options.within(path.stem).remembering(earlier.reading if earlier else ())
    before = {loose(column.name): column for column in earlier.columns} if earlier else {}
    every = content.names
    names = {number: name for number, name in every.items() if name not in exclude}
    if not names:
        raise InputError(f"{found.source} has no columns{' left after --exclude' if every else ''}.")
    descriptions = {key: column.description for key, column in before.items()} | found.definitions
    descriptions = {name: descriptions.get(loose(name), "") for name in names.values()}

    if isinstance(content, TypedTable):
        grid: Grid = content.grid
        keep, typed, decisions = _type_frame(content, names, options, descriptions)
        decisions += renamed(content.written, list(every.values()))
        index, units = [name for number, name in names.items() if number < content.index], {}
    else:
        grid, index, units = content.sheet, [], content.units
        keep, typed, decisions = _type_cells(content, names, options, descriptions)
    digest = write_snapshot(path, grid, keep, names, typed)
    columns = profile(connection, path)
    for column, number in zip(columns, names, strict=True):
        column.description = descriptions[column.name]
        if typed[number].is_number:
            known = before.get(loose(column.name))
            column.unit = _unit(
                column, typed[number].unit, units.get(number, ""), known.unit if known else ""
            )
    decisions += _condensed([decision for number in names for decision in typed[number].decisions])
    excluded = [name for name in every.values() if name in exclude]
    if excluded:
        decisions.append(note("excluded", columns=listed(excluded, 10)))
    settings = [f"{key}={value}" for key in ("totals", "missing") if (value := options.either(key))]
    return Table(
        name=path.stem,
        origin=found.origin,
        source=found.source,
        rows=int(keep.sum()),
        columns=columns,
        digest=digest,
        index=index,
        decisions=[*found.decisions, *grid.decisions, *decisions, *near_duplicates(path, columns)],
        reading=[
            *found.reading,
            *settings,
            *(f"{names[n]}={value}" for n in names for value in typed[n].remember),
        ],
        excluded=list(dict.fromkeys([*excluded, *(earlier.excluded if earlier else ())])),
    )


def _unit(column: Column, in_cells: str, in_row: str, earlier: str) -> str:
    stated = unit_in_description(column.description) or in_row or unit_in_name(column.name) or earlier
    if in_cells:
        # A description can say whose dollars they are.
        return stated if in_cells in ("$", "¥", "kr") and len(stated) == 3 else in_cells
    # A spreadsheet shows 0.45 as 45%, and printing that as 0.45% would be wrong.
    fractions = column.type == "number" and all(
        abs(float(end or 0)) <= 1 for end in (column.minimum, column.maximum)
    )
    return "" if stated == "%" and fractions and not unit_in_description(column.description) else stated


def _condensed(decisions: list[Decision]) -> list[Decision]:
    """A routine decision that repeats over many columns is given once."""
    alike: dict[object, list[Decision]] = {}
    for number, decision in enumerate(decisions):
        is_routine = not (decision.unsettled or decision.caution)
        alike.setdefault(_gist(decision.phrases) if is_routine else number, []).append(decision)
    for first, *rest in alike.values():
        if len(rest) > 2:
            add_sentence(first, "likewise", columns=listed((other.column or "" for other in rest), 10))
    return [decision for group in alike.values() for decision in (group[:1] if len(group) > 3 else group)]


def _gist(slot: object) -> object:
    """The phrases' keys and the unit, without the column, the examples and the counts."""
    if isinstance(slot, dict):
        return slot["phrase"], slot.get("unit"), *map(_gist, slot.values())
    return tuple(map(_gist, slot)) if isinstance(slot, list) else None


def _type_cells(
    layout: Layout, names: dict[int, str], options: Options, descriptions: Mapping[str, str]
) -> tuple[Mask, dict[int, Typed], list[Decision]]:
    sheet, keep = layout.sheet, layout.keep
    typed = Typist(sheet, keep, names, options, descriptions).type_all()
    free = keep.copy()
    for rows in options.rows("keep"):
        free[rows] = False
    totals, decisions = find_totals(sheet, keep, free, typed, layout.kinds, options.either("totals"))
    if totals:
        keep[totals] = False
        if not keep.any():
            raise InputError(f"{sheet.source} has no rows but totals. Give --read totals=keep to use them.")
        typed = Typist(sheet, keep, names, options, descriptions).type_all()
    if padded := [
        names[n] for n in names if sheet.padded.get(n, -1) >= keep.argmax() and typed[n].type == pa.string()
    ]:
        decisions.append(note("trimmed", columns=listed(padded)))
    return keep, typed, [*layout.decisions, *decisions]


def _type_frame(
    frame: TypedTable, names: dict[int, str], options: Options, descriptions: Mapping[str, str]
) -> tuple[Mask, dict[int, Typed], list[Decision]]:
    """Types stay as they are, unless the user names the column."""
    grid = frame.grid
    if not grid.height:
        raise InputError(f"{grid.source} has no rows. Check the filter or the query that made it.")
    keep = np.ones(grid.height, bool)
    typed = {number: settle_type(name, partial(grid.column, number)) for number, name in names.items()}
    told = {number for number, name in names.items() if options.column(name, names.values())}
    for number in told:
        if pa.types.is_nested(typed[number].type) or pa.types.is_binary(typed[number].type):
            raise InputError(f"{names[number]} holds {typed[number].type}, which --read can't convert.")
    recalled = {n for n in names if typed[n].type == pa.string() and options.recalled_column(names[n])}
    retyped = {number: name for number, name in names.items() if number in told | recalled | frame.mixed}
    for number in retyped:
        grid.views[number] = partial(_as_text, typed[number])
        grid.native |= {number} if typed[number].is_number or number in frame.mixed else set()
    return keep, typed | Typist(grid, keep, retyped, options, descriptions).type_all(), []


def _as_text(typed: Typed, values: pa.Array) -> pa.Array:
    text = pc.utf8_trim_whitespace(typed.convert(values).cast(pa.string()))
    return pc.if_else(pc.equal(text, ""), None, text)
