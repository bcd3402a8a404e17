"""From a table that was found to its snapshot and its record."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from nbagents.errors import InputError
from nbagents.records.tables import Column, Decision, Table
from nbagents.sources.files.column_types.column_typer import ColumnTyper
from nbagents.sources.files.column_types.currencies import is_sign_of
from nbagents.sources.files.column_types.stated_units import unit_in_description, unit_in_name
from nbagents.sources.files.column_types.text_columns import TypedColumn
from nbagents.sources.files.column_types.unix_times import may_be_unix_times, ticks_per_second
from nbagents.sources.files.distinct_cells import BoolArray, blanked, text_buffers
from nbagents.sources.files.finding.remarks import told
from nbagents.sources.files.finding.row_figures import RowNumbers
from nbagents.sources.files.finding.table_layout import TableLayout, renamed
from nbagents.sources.files.formats.frames import TypedTable, settle_type
from nbagents.sources.files.grid import CellGrid
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.files.threads import map_in_threads, prefetched
from nbagents.sources.names import column_names, loose
from nbagents.sources.personal.withholding import mark_personal
from nbagents.sources.reading_notes import add_sentence, in_words, listed, note, phrase
from nbagents.sources.snapshots.duckdb_sql import parquet
from nbagents.sources.snapshots.engines import engine_for
from nbagents.sources.snapshots.joined_dates import add_date, date_parts, spans_years
from nbagents.sources.snapshots.local_source import FoundTable
from nbagents.sources.snapshots.profiling import near_duplicates, profile_columns, unit_for_values
from nbagents.sources.snapshots.row_settling import settle_rows
from nbagents.workspace.storage import digest


def build_table(
    found: FoundTable,
    path: Path,
    *,
    exclude: Collection[str],
    earlier: Table | None,
) -> Table:
    """Types the table, writes it to `path` and profiles it. `earlier` is the table that it replaces."""
    content = found.content
    options = found.options.within(path.stem).remembering(earlier.reading if earlier else ())
    before = {loose(column.name): column for column in earlier.columns} if earlier else {}
    every = content.names
    names = {number: name for number, name in every.items() if name not in exclude}
    if not names:
        raise InputError(f"{found.source} has no columns{' left after --exclude' if every else ''}.")
    descriptions = {key: column.description for key, column in before.items()}
    if isinstance(content, TableLayout):
        descriptions |= {loose(names[n]): text for n, text in content.descriptions.items() if n in names}
    descriptions |= found.definitions
    remarks: list[str] = []
    descriptions = {name: descriptions.get(loose(name), "") for name in names.values()}

    if isinstance(content, TypedTable):
        grid: CellGrid = content.grid
        keep, typed = _type_frame(content, names, options, descriptions, earlier)
        decisions = renamed(content.written, list(every.values()))
        index, units = [name for number, name in names.items() if number < content.index], {}
    else:
        grid, index, units = content.sheet, [], content.units
        if found.row_places:
            typed = _type_combined(content, names, options, descriptions, earlier)
            decisions = content.decisions
        else:
            typed, decisions = settle_rows(content, names, options, descriptions, earlier)
        remarks, shown = told(content.remarks, every.keys() - names.keys())
        keep, decisions = content.keep, [*decisions, *shown]
        found.reading += content.reading
    # A column that is made from the cells of column n has the key ~n, and follows it.
    added = {~number: beside for number in names if (beside := typed[number].beside)}
    typed |= {key: column for key, (_, column) in added.items()}
    both = names | {key: name for key, (name, _) in added.items()}
    names = {key: both[key] for number in names for key in (number, ~number) if key in both}
    content_digest = _write_snapshot(path, grid, keep, names, typed)
    with engine_for(len(keep) * len(names)) as connection:
        if isinstance(content, TypedTable) and not content.is_ordered:
            content_digest = _digest_in_any_order(connection, path)
        columns, frequent = profile_columns(connection, path)
        parts, joined = date_parts(columns), column_names([*names.values(), "Date"])[-1]
        is_as_told = any(options.column(part.name, names.values()) for part in parts)
        # An earlier run's scripts get the columns that they were written for, until a second year comes.
        is_needed = spans_years(columns) and not spans_years(list(before.values()))
        if parts and not is_as_told and (is_needed or loose(joined) in before):
            add_date(path, parts, joined)
            content_digest = digest(content_digest, joined)
            columns, frequent = profile_columns(connection, path)
            decisions = [*decisions, note("joined_date", added=joined, columns=listed(p.name for p in parts))]
    for column, number in zip(columns, names, strict=False):
        column.description = descriptions.get(column.name, "")
        if typed[number].is_number:
            known = before[key].unit if (key := loose(column.name)) in before else ""
            column.unit = _unit(column, typed[number].unit, units.get(number, ""), known)
    decisions += _condensed([decision for number in names for decision in typed[number].decisions])
    for decision in decisions if found.row_places else ():
        _name_parts(decision.phrases, found.row_places)
        decision.text = in_words(decision.phrases, joiner="sentence")
    excluded = [name for name in every.values() if name in exclude]
    if excluded:
        found.decisions = [decision for decision in found.decisions if decision.column not in excluded]
        decisions.append(note("excluded", columns=listed(excluded, 10)))
    remembered = [f"{name}={value}" for number, name in names.items() for value in typed[number].remember]
    repeated = options.to_repeat("totals", "missing", "fill", "formats")
    table = Table(
        name=path.stem,
        origin=found.origin,
        source=found.source,
        rows=int(keep.sum()),
        columns=columns,
        digest=content_digest,
        index=index,
        decisions=[*found.decisions, *grid.decisions, *decisions],
        reading=list(dict.fromkeys([*found.reading, *repeated, *remembered])),
        remarks=remarks,
        excluded=list(dict.fromkeys([*excluded, *(earlier.excluded if earlier else ())])),
    )
    mark_personal(table, frequent, earlier)
    table.decisions += near_duplicates(path, table.columns)
    return table


def _unit(column: Column, in_cells: str, in_row: str, earlier: str) -> str:
    described = unit_in_description(column.description)
    stated = described or in_row or unit_in_name(column.name) or earlier
    if in_cells:
        # A description can say whose dollars they are.
        return stated if is_sign_of(in_cells, stated) else in_cells
    return described or unit_for_values(column, stated)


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


def _type_combined(
    layout: TableLayout,
    names: dict[int, str],
    options: ReadOptions,
    descriptions: Mapping[str, str],
    earlier: Table | None,
) -> dict[int, TypedColumn]:
    """The rows were settled in each part. The last column names the parts, and stays text."""
    own = {number: name for number, name in names.items() if number != max(layout.names)}
    typed = ColumnTyper(
        layout.sheet, layout.keep, own, options, descriptions, earlier, adds_columns=True
    ).type_all()
    return {number: typed.get(number, TypedColumn()) for number in names}


def _name_parts(slot: object, places: Sequence[tuple[str, RowNumbers]]) -> None:
    """Turns each row of a combined table that a note names into the row and the file that it came from."""
    if isinstance(slot, dict) and slot["phrase"] == "cell_in_row":
        row = int(slot["row"]) - 1
        for label, rows in places:
            if 0 <= row < len(rows):
                main = slot | {"row": str(rows[row] + 1)}
                slot.clear()
                slot.update(phrase("with_remark", main=main, remark=label))
            row -= len(rows)
    elif isinstance(slot, dict | list):
        for inner in slot.values() if isinstance(slot, dict) else slot:
            _name_parts(inner, places)


def _type_frame(
    frame: TypedTable,
    names: dict[int, str],
    options: ReadOptions,
    descriptions: Mapping[str, str],
    earlier: Table | None,
) -> tuple[BoolArray, dict[int, TypedColumn]]:
    """The rows to keep and the types, which stay unless the user names the column or it holds dates."""
    grid = frame.grid
    if not grid.height:
        raise InputError(f"{grid.source} has no rows. Check the filter or the query that made it.")
    keep = np.ones(grid.height, bool)
    typed = {number: settle_type(name, partial(grid.column, number)) for number, name in names.items()}
    given = {number for number, name in names.items() if options.column(name, names.values())}
    for number in given:
        if pa.types.is_nested(typed[number].type) or pa.types.is_binary(typed[number].type):
            raise InputError(f"{names[number]} holds {typed[number].type}, which --read can't convert.")
    recalled = {n for n in names if typed[n].type == pa.string() and options.recalled_column(names[n])}
    dated = {n for n in names if typed[n].type == pa.string() and _holds_dates(grid.column(n))}
    before = {loose(column.name): column for column in earlier.columns} if earlier else {}
    for number, name in names.items():
        if typed[number].is_number and may_be_unix_times(name, was := before.get(loose(name))):
            numbers = pa.chunked_array(map(typed[number].convert, grid.column(number)))
            dated |= {number} if ticks_per_second(numbers, is_declared=was is not None) else set()
    retyped = {n: name for n, name in names.items() if n in given | recalled | dated | frame.mixed}
    for number in retyped:
        grid.views[number] = partial(_as_text, grid.views.get(number), typed[number])
        grid.native |= {number} if typed[number].is_number or number in frame.mixed else set()
    return keep, typed | ColumnTyper(grid, keep, retyped, options, descriptions, earlier).type_all()


def _holds_dates(pieces: Iterator[pa.Array]) -> bool:
    """`pd.read_csv` leaves dates as text, and nothing would be searched over time."""
    texts = (piece.cast(pa.string()) for piece in pieces)
    filled = (text.filter(pc.not_equal(text, "")) for text in texts)
    cells = next(filter(len, filled), pa.array([], pa.string()))[:1000]
    shape = r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)([ T]\d\d?:.*)?$"
    return bool(pc.all(pc.match_substring_regex(cells, shape)).as_py())


def _as_text(view: Callable[[pa.Array], pa.Array] | None, typed: TypedColumn, values: pa.Array) -> pa.Array:
    values = view(values) if view else values
    text = pc.utf8_trim_whitespace(typed.convert(values).cast(pa.string()))
    return blanked(text, pc.equal(text, ""))


def _write_snapshot(
    path: Path, grid: CellGrid, keep: BoolArray, names: Mapping[int, str], typed: Mapping[int, TypedColumn]
) -> str:
    """Returns a digest of the content, which doesn't depend on how it was cut into pieces."""
    schema = pa.schema((name, typed[column].type) for column, name in names.items())
    hashes = {column: [hashlib.sha256() for _ in range(3)] for column in names}

    def convert(piece: int, column: int) -> pa.Array:
        cells = grid.distinct(piece, max(column, ~column), keep)
        values = cells.spread(typed[column].convert(cells.values))
        for running, content in zip(hashes[column], _content(values), strict=False):
            running.update(content)
        return values

    def converted(piece: int) -> pa.Table:
        return pa.table(map_in_threads(partial(convert, piece), names), schema=schema)

    pieces = [piece for piece in grid.pieces if keep[grid.span(piece)].any()]
    texts = [column for column in names if pa.types.is_string(typed[column].type)]
    unique = [names[c] for c in texts if grid.distinct(0, max(c, ~c)).is_mostly_unique]
    repetitive = [f.name for f in schema if not pa.types.is_primitive(f.type) and f.name not in unique]
    ranged = [field.name for field in schema if pa.types.is_primitive(field.type)]
    # LZ4 packs as tightly as the usual Snappy, and is read a third faster.
    with pq.ParquetWriter(
        path, schema, use_dictionary=repetitive, write_statistics=ranged, compression="lz4"
    ) as writer:
        for table in prefetched(map(converted, pieces)):
            writer.write_table(table)
    kinds = [(field.name, str(field.type)) for field in schema]
    return digest(repr(kinds), *(running.hexdigest() for parts in hashes.values() for running in parts))


def _digest_in_any_order(connection: DuckDBPyConnection, path: Path) -> str:
    summed = f"SELECT count(*), sum(hash(hash(*COLUMNS(*)))) FROM {parquet(path)}"
    kinds = [(field.name, str(field.type)) for field in pq.read_schema(path)]
    return digest(repr(kinds), repr(connection.execute(summed).fetchall()))


def _content(values: pa.Array) -> list[bytes | memoryview]:
    nulls = np.asarray(values.is_null()).data
    values = (values.dictionary_decode() if pa.types.is_dictionary(values.type) else values).drop_null()
    if values.type == pa.string():
        offsets, data = text_buffers(values)
        return [nulls, np.diff(offsets).data, data[offsets[0] : offsets[-1]].data]
    if pa.types.is_primitive(values.type):
        return [nulls, values.to_numpy(zero_copy_only=False).tobytes()]
    return [nulls, "".join(f"{value!r}\n" for value in values.to_pylist()).encode()]
