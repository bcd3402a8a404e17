"""One table from parts with the same columns, with a column that says where each row came from."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from nbagents.records.tables import CombinedOrigin, Decision, Table
from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.formats.frames import TypedTable
from nbagents.sources.files.grid import CellGrid
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.files.text_sheet import SheetRemark, TextSheet
from nbagents.sources.names import column_names, loose, table_name
from nbagents.sources.reading_notes import add_sentence, listed, note, phrase
from nbagents.sources.snapshots.local_source import FoundTable, ReadContext
from nbagents.sources.snapshots.part_grouping import PartGroup, TablePart, group_parts
from nbagents.sources.snapshots.repeated_rows import PartRows, settle_repeats
from nbagents.sources.snapshots.row_settling import settle_rows
from nbagents.sources.snapshots.series_names import shared_start


def combine_parts(
    found: list[FoundTable], context: ReadContext, exclude: Collection[str]
) -> list[FoundTable]:
    """The same tables, but each group of parts is one, in the place of its first."""
    replaced: dict[int, FoundTable | None] = {}
    for group in group_parts(found, context.earlier):
        replaced |= {id(part.found): None for part in group.parts}
        first = id(group.parts[0].found)
        replaced[first] = _combined(group, context, exclude)
    return list(filter(None, (replaced.get(id(one), one) for one in found)))


def _combined(group: PartGroup, context: ReadContext, exclude: Collection[str]) -> FoundTable:
    earlier = group.earlier
    name = earlier.name if earlier else table_name(group.name)
    parts = _in_order(group.parts)
    first, labels = parts[0].found, _labels(parts)
    scopes = dict.fromkeys(scope for part in parts for scope in part.found.options.scopes)
    options = context.options.within(name, *scopes).remembering(earlier.reading if earlier else ())
    notes = [_settled(part.found, name, earlier, exclude) for part in parts]
    spelt = {loose(column): column for part in parts[::-1] for column in part.found.columns}
    names = list(dict.fromkeys(spelt[loose(column)] for part in parts for column in part.found.columns))
    rows = [_rows(part, label, names) for part, label in zip(parts, labels, strict=True)]
    repeats = settle_repeats(rows, options)

    is_one_file = len({part.origin.path for part in parts}) == 1 and len(parts) > 1
    column = column_names([*names, "source_sheet" if is_one_file else "source_file"])[-1]
    if earlier and isinstance(earlier.origin, CombinedOrigin) and earlier.origin.column not in names:
        column = earlier.origin.column
    shown = " + ".join(labels) if len(labels) < 4 else f"{labels[0]} … {labels[-1]}"
    source = f"{parts[0].origin.file} ({shown})" if is_one_file else shown
    content = _content(parts, rows, [*names, column], source, context.scratch)
    origin = CombinedOrigin(parts=[part.origin for part in parts], column=column)
    said = note("combined", "combine=no", files=listed(labels), count=len(parts), name=column, caution=True)
    decisions = [
        *([said] if len(parts) > 1 else []),
        *repeats,
        *_gaps(rows, names, options),
        *_merged_notes(parts, labels, notes),
    ]
    confirmed = [item for item in options.to_repeat("combine") if item == "combine=confirmed"]
    reading = [item for part in parts for item in part.found.reading]
    reading = list(dict.fromkeys([*reading, *group.reading, *options.to_repeat("overlap"), *confirmed]))
    found = FoundTable(content, name, origin, source, options, reading, decisions, first.definitions)
    found.row_places = [(each.label, np.flatnonzero(each.keep)) for each in rows]
    return found


def _gaps(rows: list[PartRows], names: list[str], options: ReadOptions) -> Iterator[Decision]:
    """A column that was renamed along the way would be added up in part."""
    choices, asks = ("combine=confirmed", "combine=no"), not options.either("combine")
    for place, name in enumerate(names):
        if lacking := [each.label for each in rows if each.columns[place] > each.grid.width]:
            yield note(
                "column_in_some", *choices, column=name, files=listed(lacking), unsettled=asks, caution=True
            )


def _in_order(parts: list[TablePart]) -> list[TablePart]:
    """By the periods or numbers in their names, since April comes first in a folder."""
    if len({part.series.family for part in parts}) > 1 or len({part.origin.path for part in parts}) == 1:
        return parts
    return sorted(parts, key=lambda part: (part.series.numbers, len(part.origin.file)))


def _labels(parts: list[TablePart]) -> list[str]:
    files = [f"{part.folder}/{part.origin.file}".lstrip("/") for part in parts]
    sheets = [part.origin.sheet for part in parts]
    both = [f"{file} ({sheet})" if sheet else file for file, sheet in zip(files, sheets, strict=True)]
    options = [files, sheets if len(set(files)) == 1 else files, both]
    return next((labels for labels in options if len(set(labels)) == len(parts)), column_names(both))


def _settled(part: FoundTable, name: str, earlier: Table | None, exclude: Collection[str]) -> list[Decision]:
    """Each part has its own titles and totals. Types are settled later, from the cells of them all."""
    content = part.content
    if isinstance(content, TypedTable):
        return [*part.decisions, *content.grid.decisions]
    options = part.options.within(name).remembering(earlier.reading if earlier else ())
    given = [*exclude, *(earlier.excluded if earlier else ())]
    unwanted = {re.sub(rf"^{re.escape(loose(name))}[:.]", "", loose(column)) for column in given}
    names = {n: column for n, column in content.names.items() if loose(column) not in unwanted}
    described = {column: part.definitions.get(loose(column), "") for column in names.values()}
    _, decisions = settle_rows(content, names or dict(content.names), options, described, earlier)
    part.reading += [*content.reading, *options.to_repeat("totals", "fill", "formats")]
    return [*part.decisions, *content.sheet.decisions, *decisions]


def _rows(part: TablePart, label: str, names: Sequence[str]) -> PartRows:
    content = part.found.content
    numbers = {loose(name): number for number, name in content.names.items()}
    grid: CellGrid = content.grid if isinstance(content, TypedTable) else content.sheet
    keep: BoolArray = np.ones(grid.height, bool) if isinstance(content, TypedTable) else content.keep
    return PartRows(part, label, grid, keep, [numbers.get(loose(name), grid.width + 1) for name in names])


def _content(
    parts: list[TablePart], rows: list[PartRows], names: list[str], source: str, scratch: Path
) -> TableLayout | TypedTable:
    layouts = [part.found.content for part in parts if isinstance(part.found.content, TableLayout)]
    grid = TextSheet(source, scratch) if layouts else CellGrid(source, scratch)
    fractional = {place for each in rows if not layouts for place in each.fractional()}
    for each in rows:
        for piece in each.pieces():
            cells = [c.cast(pa.float64(), safe=False) if n in fractional else c for n, c in enumerate(piece)]
            cells.append(pa.repeat(each.label, len(cells[0])))
            (grid.append_cells if isinstance(grid, TextSheet) else grid.append)(cells)
    if not isinstance(grid, TextSheet):
        return TypedTable(grid, names)
    sheets = [layout.sheet for layout in layouts]
    grid.decimal = "".join(shared_start(sheet.decimal for sheet in sheets if sheet.fields or sheet.decimal))
    if not any(sheet.fields for sheet in sheets):
        grid.native = {n for each in rows for n, own in enumerate(each.columns) if own in each.grid.native}
    whole = TableLayout(grid, np.ones(grid.height, bool), dict(enumerate(names)), {}, [])
    units: dict[int, dict[str, None]] = defaultdict(dict)
    for layout, each in zip(layouts, rows, strict=True):
        places = {own: place for place, own in enumerate(each.columns)}
        whole.descriptions |= {places[n]: text for n, text in layout.descriptions.items() if n in places}
        for own, place in places.items():
            units[place] |= {unit: None} if (unit := layout.units.get(own)) else {}
        for remark in layout.remarks:
            cells_there = {places.get(n, -1 - n): cell for n, cell in remark.cells.items()}
            place_there = phrase("with_remark", main=remark.place, remark=each.label)
            whole.remarks.append(SheetRemark(place_there, cells_there, remark.is_comment))
    whole.units = {place: next(iter(own)) for place, own in units.items() if len(own) == 1}
    whole.decisions = [
        note("mixed_part_units", "combine=no", column=names[place], units=list(own), unsettled=True)
        for place, own in units.items()
        if len(own) > 1
    ]
    return whole


def _merged_notes(parts: list[TablePart], labels: list[str], notes: list[list[Decision]]) -> list[Decision]:
    """A routine note is given for the first part that has it. A question is asked of each, or of all."""
    alike: dict[object, list[tuple[int, Decision]]] = {}
    for place, decisions in enumerate(notes):
        for decision in decisions:
            gist = decision.text if decision.unsettled or decision.caution else decision.phrases[0]["phrase"]
            alike.setdefault(gist, []).append((place, decision))
    merged = []
    for same in alike.values():
        places = list(dict.fromkeys(place for place, _ in same))
        is_shared = len(places) == len(parts)
        for place, decision in same if same[0][1].unsettled and not is_shared else same[:1]:
            others = [] if decision.unsettled and not is_shared else places[1:]
            add_sentence(decision, "in_part", file=labels[place])
            if others:
                add_sentence(decision, "likewise", columns=listed((labels[other] for other in others), 3))
            scope = _scope([parts[other] for other in [place, *others]], decision, is_shared)
            decision.choices = [f"{scope}:{choice}" for choice in decision.choices]
            merged.append(decision)
    return merged


def _scope(parts: list[TablePart], decision: Decision, is_shared: bool) -> str:
    """What an option starts with to reach all the parts that share a note, or else the first."""
    first = parts[0]
    if is_shared and len(parts) > 1:
        files = [part.origin.file for part in parts]
        ending = shared_start(file[::-1] for file in files)[::-1]
        return files[0] if len(set(files)) == 1 else "".join([*shared_start(files), "*", *ending])
    file = f"{Path(first.origin.path).parent.name}/{first.origin.file}" if first.folder else first.origin.file
    for_file = any(choice.startswith(("encoding=", "separator=", "sheet=")) for choice in decision.choices)
    return f"{file}:{first.origin.sheet}" if first.origin.sheet and not for_file else file
