"""Finding the tables in a sheet, among titles, notes and empty rows."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from nbagents.errors import InputError
from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.text_columns import CellKind, kind_of
from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.headers_and_footers import (
    FirstRows,
    filled,
    footer_start,
    joined,
    unit_in,
)
from nbagents.sources.files.finding.remarks import remarks_in
from nbagents.sources.files.finding.row_labels import is_total_label
from nbagents.sources.files.finding.side_by_side import split_sideways
from nbagents.sources.files.finding.stacked_tables import later_starts
from nbagents.sources.files.grid import TextRow
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.files.text_sheet import SheetRemark, TextSheet
from nbagents.sources.names import column_names, tidy
from nbagents.sources.reading_notes import (
    add_sentence,
    excerpt,
    listed,
    note,
    phrase,
    rows_named,
    skip_option,
)

_HEAD, _TAIL, _MOST_TOTALS = 100, 60, 200


@dataclass
class TableLayout:
    """Where one table lies in a sheet, and what its columns are called."""

    sheet: TextSheet
    keep: BoolArray
    """The rows of data."""
    names: dict[int, str]
    kinds: dict[int, CellKind]
    header: list[int]
    is_plausible: bool = True
    """False for what is more like a page of notes."""
    units: dict[int, str] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)
    descriptions: dict[int, str] = field(default_factory=dict)
    remarks: list[SheetRemark] = field(default_factory=list)
    headings: list[int] = field(default_factory=list)
    """Subtotals that stand above their groups, and so name them."""
    unnamed: list[int] = field(default_factory=list)
    reading: list[str] = field(default_factory=list)
    """`--read` options that repeat what was done to its cells."""
    outer_labels: dict[int, str] = field(default_factory=dict)
    """For a row that may be a total, its label in a field past the last column."""

    @property
    def cells(self) -> int:
        return int(self.keep.sum()) * len(self.names)


def find_tables(sheet: TextSheet, options: ReadOptions) -> list[TableLayout]:
    parts = split_sideways(sheet, options.either("tables"))
    return [table for part in parts for table in _one_below_another(part, options)]


def _one_below_another(sheet: TextSheet, options: ReadOptions) -> list[TableLayout]:
    live = sheet.fill > 0
    for rows in options.rows("skip"):
        live[rows] = False
    if options.either("hidden") == "skip":
        live[[number for number in sheet.hidden if number < sheet.height]] = False
    if not live.any():
        return []
    given = "1" if sheet.has_header else options.either("header")
    choice = options.either("tables")
    starts = {} if given or choice == "together" else later_starts(sheet, live)
    edges = [0, *starts, sheet.height]
    blocks = [_block(sheet, live, slice(*ends), given, options) for ends in pairwise(edges)]
    tables = [block for block in blocks if block.cells]
    tables = [table for table in tables if table.is_plausible] or tables
    largest = max(tables, key=lambda table: table.cells, default=None)
    if largest is None:
        return []
    # A short list of two columns above the table gives the export's details.
    before = tables[: next(place for place, table in enumerate(tables) if table is largest)]
    details = [table for table in before if len(table.names) <= 2 and table.cells <= 24]
    details = [table for table in details if not _has_figures(table, beside=largest)]
    tables = [table for table in tables if all(table is not other for other in details)]
    _account_for_rest(sheet, live, tables)
    doubts = [start for start, is_proved in starts.items() if not is_proved]
    for table in tables if doubts and not choice else ():
        choices = "tables=apart", "tables=together"
        table.decisions.append(note("perhaps_stacked", *choices, rows=rows_named(doubts), unsettled=True))
    return tables


def _has_figures(table: TableLayout, beside: TableLayout) -> bool:
    """Details mix dates, names and counts, have no total, and are narrower than the table that they head."""
    rows = list(table.sheet.rows(np.flatnonzero(table.keep)).values())
    first, last = min(table.names), max(table.names)
    if not table.header or len(rows) < 2 or any(kind_of(row[last]) != "number" for row in rows):
        return False
    return len(beside.names) <= 2 or (len(rows) > 2 and is_total_label(rows[-1][first]))


def _block(sheet: TextSheet, live: BoolArray, block: slice, given: str, options: ReadOptions) -> TableLayout:
    keep = np.zeros(sheet.height, bool)
    keep[block] = live[block]
    header = _given_header(sheet, given) if given else []
    keep[: header[0] if header else 0] = False
    if not keep.any():
        return TableLayout(sheet, keep, {}, {}, [])
    top = FirstRows(sheet.rows(np.flatnonzero(keep)[:_HEAD]))
    # That an earlier file had no header says nothing against one in this file.
    if not given or (given == "none" and not options.setting("header") and top.kinds):
        header = top.header()
        header = [] if header == top.dense[:1] and top.is_record(header[0]) else header
    layout = TableLayout(sheet, keep, {}, top.kinds, header)
    named = list(sheet.rows(header).values())
    if sheet.has_header:
        keep[0] = False
    else:
        _keep_records(layout, top, named, from_top=bool(given))
    for rows in options.rows("keep"):
        keep[rows] |= live[rows]
    written = joined(named) if header else [""] * sheet.width
    if header and sheet.ragged and not given:
        written = written[: _check_lengths(layout)]
    _name_columns(layout, written)

    if header not in ([], [0]):
        layout.decisions.insert(0, note("header", "header=ROW", rows=rows_named(header)))
    elif not header and not given:
        choices = "header=none", f"header={top.dense[0] + 1}"
        layout.decisions.insert(0, note("no_header", *choices, unsettled=True))
    prose = any("://" in name or len(name) > 200 for name in written)
    regular = top.span > 1 and 2 * len(top.dense) > len(top.rows)
    layout.is_plausible = bool(given or top.kinds) or (regular and not prose)
    return layout


def _given_header(sheet: TextSheet, given: str) -> list[int]:
    if given == "none":
        return []
    first, last = int(given.split("-")[0]), int(given.split("-")[-1])
    if not first <= last <= min(sheet.height, first + 9) or not sheet.fill[first - 1 : last].any():
        raise InputError(f"{sheet.source} has no header in row {given}. Give another --read header=ROW.")
    return list(range(first - 1, last))


def _keep_records(layout: TableLayout, top: FirstRows, named: list[TextRow], *, from_top: bool) -> None:
    keep = layout.keep
    if layout.header:
        describing = top.describing(layout.header[-1])
        start = max([top.data_start(layout.header[-1]), *(number + 1 for number in describing)])
        for wording in (top.rows[number] for number in describing[:1]):
            layout.descriptions = {c: cell[:300] for c, cell in enumerate(wording) if cell[:1] != "{"}
        keep[:start] = False
        for number, row in top.rows.items():
            labelled = re.fullmatch(r"(?i)units?|einheit|단위|単位", row[0])
            if layout.header[-1] < number < start and (labelled or top.is_units(row)):
                layout.units = {c: unit_in(row[c]) or row[c].strip("-=_ ") for c in top.kinds}
        _drop_repeated_headers(layout, named)
    elif not from_top:
        keep[: next(n for n in top.rows if n in top.dense or top.is_data(top.rows[n]))] = False
    if (footer := footer_start(layout.sheet.rows(np.flatnonzero(keep)[-_TAIL:]), top)) is not None:
        keep[footer:] = False


def _drop_repeated_headers(layout: TableLayout, header: list[TextRow]) -> None:
    """As at each page of a printout, or where files were joined."""
    sheet = layout.sheet
    for names in header:
        if filled(names) < 2:
            continue
        column = next(column for column, name in enumerate(names) if name)
        pieces = sheet.distincts(column)
        alike = np.concatenate([c.spread(pc.equal(c.values, names[column]).fill_null(False)) for c in pieces])
        rows = sheet.rows(np.flatnonzero(alike & layout.keep & (sheet.fill == filled(names)))[:10_000])
        layout.keep[[number for number, row in rows.items() if row == names]] = False


def _check_lengths(layout: TableLayout) -> int:
    """Gives the number of fields in the header."""
    sheet, keep = layout.sheet, layout.keep
    named = max(sheet.ragged.get(number, sheet.fields) for number in layout.header)
    for column in range(named, sheet.width):
        beyond = np.flatnonzero(sheet.is_filled(column) & keep)
        ends = np.flatnonzero(keep)[[0, -1] if len(beyond) else []]
        for number, row in sheet.rows(beyond[:_MOST_TOTALS]).items():
            is_label = kind_of(row[column]) == "text" and filled(row[named:]) == 1 and not row[0]
            if is_label and (number in ends or is_total_label(row[column])):
                layout.outer_labels[number] = row[column]
        if len(beyond := np.setdiff1d(beyond, list(layout.outer_labels))):
            raise InputError(
                f"Row {beyond[0] + 1} of {sheet.source} has more fields than the header's {named}. "
                "Put quotes around a value that holds the separator, or add the name that the header "
                f"lacks, or leave the row out with --read {skip_option(beyond[:99].tolist())}."
            )
    whole = min(named, sheet.fields)
    if short := [number for number, fields in sheet.ragged.items() if fields < whole and keep[number]]:
        is_cut = short == [np.flatnonzero(keep)[-1]]
        decision = note("short_rows", skip_option(short), rows=rows_named(short), caution=is_cut)
        layout.decisions.append(add_sentence(decision, "cut_short") if is_cut else decision)
    return named


def _name_columns(layout: TableLayout, written: TextRow) -> None:
    def has_values(column: int) -> bool:
        return any(cells.null_count < len(cells) for cells in layout.sheet.column(column, layout.keep))

    used = [column for column, name in enumerate(written) if name or has_values(column)]
    names = column_names(written[column] for column in used)
    layout.names = dict(zip(used, names, strict=True))
    layout.unnamed = [column for column in used if not written[column]]
    if layout.header:
        layout.decisions += renamed([written[column] for column in used], names)


def renamed(written: TextRow, names: TextRow) -> list[Decision]:
    changed = [name for old, name in zip(written, names, strict=True) if tidy(old) != name]
    return [note("renamed", columns=listed(changed))] if changed else []


def _account_for_rest(sheet: TextSheet, live: BoolArray, tables: list[TableLayout]) -> None:
    """No row that holds anything is left out unsaid."""
    rest = live.copy()
    for table in tables:
        rest &= ~table.keep
        rest[table.header] = False
    aside = np.flatnonzero(rest).tolist()
    skipped = np.flatnonzero((sheet.fill > 0) & ~live).tolist()
    _share_remarks(sheet, aside, tables)
    for table in tables:
        if hidden := [number for number in sheet.hidden if number < sheet.height and table.keep[number]]:
            table.decisions.append(note("hidden_rows", "hidden=skip", rows=rows_named(hidden), caution=True))
        if aside:
            first = next(cell for cell in sheet.rows(aside[:1])[aside[0]] if cell)
            table.decisions.append(
                note("set_aside", "keep=ROWS", rows=rows_named(aside), cell=excerpt(first))
            )
        if skipped:
            table.decisions.append(note("skipped", rows=rows_named(skipped)))
        if len(tables) > 1:
            first, last = map(str, np.flatnonzero(table.keep)[[0, -1]] + 1)
            table.decisions.append(
                note("stacked_tables", "header=ROW", first=first, last=last, count=len(tables))
            )
        _point_out_headings(table)


def _share_remarks(sheet: TextSheet, aside: list[int], tables: list[TableLayout]) -> None:
    """Each table gets what stands between it and its neighbours, and the comments on its cells."""
    ends = [np.flatnonzero(table.keep)[[0, -1]] for table in tables]
    for place, (table, (first, last)) in enumerate(zip(tables, ends, strict=True)):
        after = ends[place - 1][1] if place else -1
        until = min([*tables[place + 1].header, ends[place + 1][0]]) if tables[place + 1 :] else sheet.height
        above = [number for number in aside if after < number < min([*table.header, first])]
        # A row that touches the next table is its title.
        below = [number for number in aside if last < number < until - (until < sheet.height)]
        table.remarks = [
            *remarks_in(sheet, above, phrase("place.above")),
            *remarks_in(sheet, below, phrase("place.below")),
            *sheet.remarks,
        ]


def _point_out_headings(layout: TableLayout) -> None:
    """A row that has only a label may head a section, and would count as a record."""
    fill, first = layout.sheet.fill, next(iter(layout.names))
    lone = np.flatnonzero(layout.keep & (fill == 1))
    if len(layout.names) < 3 or first in layout.kinds or not 0 < len(lone) < 0.3 * layout.keep.sum():
        return
    labels = {number: row[first] for number, row in layout.sheet.rows(lone[:50]).items() if row[first]}
    if labels and not layout.sheet.has_header:
        rows = lone.tolist() if len(lone) > 50 else list(labels)
        layout.decisions.append(note("headings", skip_option(rows), rows=rows_named(rows), caution=True))
