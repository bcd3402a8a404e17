"""Finding the tables in a sheet, among titles, notes and empty rows."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from nbagents.data.cells import Kind, kind_of
from nbagents.data.grid import Mask, Row, Sheet
from nbagents.data.headers import Top, filled, joined, unit_in
from nbagents.data.names import column_names, tidy
from nbagents.data.options import Options
from nbagents.data.totals import is_total_label
from nbagents.data.wording import counted, excerpt, listed, row_ranges, rows_named, rows_option
from nbagents.errors import InputError
from nbagents.records.tables import Decision

_HEAD, _TAIL, _GAPS = 100, 60, 200
_NOTE = r"(?i)[*†©#`]|\(\w\) |(?:notes?|sources?|quelle|stand|출처|자료|주|注|出典|资料来源)\s*[:：)]|end of |page \d"


@dataclass
class Layout:
    sheet: Sheet
    keep: Mask
    """The rows of data."""
    names: dict[int, str]
    kinds: dict[int, Kind]
    header: list[int]
    is_plausible: bool = True
    """False for what is more like a page of notes."""
    units: dict[int, str] = field(default_factory=dict)
    decisions: list[Decision] = field(default_factory=list)

    @property
    def cells(self) -> int:
        return int(self.keep.sum()) * len(self.names)


def find_tables(sheet: Sheet, options: Options) -> list[Layout]:
    live = sheet.fill > 0
    for rows in options.rows("skip"):
        live[rows] = False
    if not live.any():
        return []
    given = "1" if sheet.has_header else options.either("header")
    starts = [0] if given else [0, *_later_starts(sheet, live)]
    blocks = [_block(sheet, live, slice(*ends), given, options) for ends in pairwise([*starts, sheet.height])]
    tables = [block for block in blocks if block.cells]
    largest = max(tables, key=lambda table: table.cells, default=None)
    if largest is None:
        return []
    # A short list of two columns above the table gives the export's details.
    before = tables[: next(place for place, table in enumerate(tables) if table is largest)]
    details = [table for table in before if len(table.names) <= 2 and table.cells <= 24]
    tables = [table for table in tables if all(table is not other for other in details)]
    _account_for_rest(sheet, live, tables)
    return tables


def _later_starts(sheet: Sheet, live: Mask) -> list[int]:
    """After an empty row, a row of names starts another table, unless it may be a record with a bad cell."""
    numbers = np.flatnonzero(live)
    gaps = np.flatnonzero(np.diff(numbers) > 1)[:_GAPS] + 1
    rows = sheet.rows(number for gap in [0, *gaps] for number in numbers[max(0, gap - 1) : gap + 12])
    starts: list[int] = []
    for gap, following in pairwise([*gaps, len(numbers)]):
        below = {int(number): rows[number] for number in numbers[gap : min(following + 1, gap + 12)]}
        top = Top(below)
        names, last = below[top.dense[0]], rows[numbers[gap - 1]]
        if (
            top.span < 2
            or not top.is_all_names(names)
            or top.is_units(names)
            or any(map(is_total_label, names[:1]))
        ):
            continue
        titled = top.dense[0] != numbers[gap] or numbers[gap] - numbers[gap - 1] > 2
        is_repeat = not titled and any(names == rows[number] for number in rows if number < numbers[gap])
        unlike = not top.is_data(last) or filled(last) != top.span
        if not is_repeat and (titled or unlike or top.fit(names)[1] >= 2):
            starts.append(int(numbers[gap]))
    return starts


def _block(sheet: Sheet, live: Mask, block: slice, given: str, options: Options) -> Layout:
    keep = np.zeros(sheet.height, bool)
    keep[block] = live[block]
    header = (
        []
        if given in ("", "none")
        else list(range(int(given.split("-")[0]) - 1, int(given.split("-")[-1]))[:9])
    )
    if given not in ("", "none") and not (header and header[-1] < sheet.height and keep[header].any()):
        raise InputError(f"{sheet.source} has nothing in row {given}. Give another --read header=ROW.")
    keep[: header[0] if header else 0] = False
    if not keep.any():
        return Layout(sheet, keep, {}, {}, [])
    top = Top(sheet.rows(np.flatnonzero(keep)[:_HEAD]))
    header = header if given else top.header()
    if given == "none" and not options.setting("header") and top.kinds and top.header():
        raise InputError(f"{sheet.source} has a header now.")
    start = top.data_start(header[-1]) if header and not sheet.has_header else header[-1] + 1 if header else 0
    keep[: start if header or given else top.dense[0]] = False
    named = sheet.rows(header)
    written = joined(list(named.values())) if header else [""] * sheet.width
    layout = Layout(sheet, keep, {}, top.kinds, header)
    if not sheet.has_header:
        _drop_footer(layout, top)
        if header:
            _drop_repeated_headers(layout, list(named.values()))
    for rows in options.rows("keep"):
        keep[rows] |= live[rows]
    if header and not given:
        _check_lengths(layout)
    _name_columns(layout, written)
    for row in (row for number, row in top.rows.items() if header and header[-1] < number < start):
        if top.is_units(row) or re.fullmatch(r"(?i)units?|einheit|단위|単位", row[0]):
            layout.units = {c: unit_in(row[c]) or row[c] for c, kind in top.kinds.items() if kind == "number"}
    if not header:
        text = "No row looks like a header, so the columns are numbered."
        layout.decisions += (
            [] if given else [Decision(text=text, choices=["header=none", "header=1"], unsettled=True)]
        )
    elif header != [0]:
        text = f"The column names are in {rows_named(header)}."
        layout.decisions.insert(0, Decision(text=text, choices=["header=ROW"]))
    prose = any("://" in name or len(name) > 200 for name in written)
    layout.is_plausible = bool(given or top.kinds) or (
        top.span > 1 and not prose and 2 * len(top.dense) > len(top.rows)
    )
    return layout


def _drop_footer(layout: Layout, top: Top) -> None:
    """A last record may be nearly empty too, so notes have to show themselves."""
    tail = layout.sheet.rows(np.flatnonzero(layout.keep)[-_TAIL:])
    short: list[int] = []
    for number in reversed(list(tail)[1:]):
        row = tail[number]
        label = next(cell for cell in row if cell)
        fitting, others = top.fit(row)
        detail = filled(row) == 2 and (label.endswith(":") or (others > 0 and top.span > 3))
        has_figure = any(kind_of(cell) == "number" for cell in row)
        if (any(map(is_total_label, row)) and has_figure) or (fitting and not detail):
            break
        if filled(row) > max(1, top.span // 2) and not label.endswith(":"):
            break
        short.insert(0, number)

    def is_note(number: int) -> bool:
        row = tail[number]
        label = next(cell for cell in row if cell)
        if top.span == 1:
            return (
                (number - 1 not in tail and bool(top.fit(row)[1] or re.match(_NOTE, label))) or label == "```"
            )
        sentence = (
            re.search(r":(?: |$)|\w \w+ \w+ \w+.*[.!]$|^\d+ (?:rows|records)", label) and filled(row) <= 2
        )
        return bool(
            (re.match(_NOTE, label)
            and filled(row) == 1)
            or sentence
            or top.fit(row)[1]
            or number - 1 not in tail
        )

    first = next((number for number in short if is_note(number)), None)
    if first is not None:
        # Notes scattered over the typed columns make all of their paragraph notes.
        while first - 1 in short and any(
            top.fit(tail[number])[1] for number in short if filled(tail[number]) > 1
        ):
            first -= 1
        layout.keep[first:] = False


def _drop_repeated_headers(layout: Layout, header: list[Row]) -> None:
    """As at each page of a printout, or where files were joined."""
    sheet = layout.sheet
    for names in header:
        if filled(names) < 2:
            continue
        column = next(column for column, name in enumerate(names) if name)
        alike = np.concatenate([pc.equal(c, names[column]).fill_null(False) for c in sheet.column(column)])
        rows = sheet.rows(np.flatnonzero(alike & layout.keep & (sheet.fill == filled(names)))[:10_000])
        layout.keep[[number for number, row in rows.items() if row == names]] = False


def _check_lengths(layout: Layout) -> None:
    sheet, keep = layout.sheet, layout.keep
    if not sheet.ragged:
        return
    named = max(sheet.ragged.get(number, sheet.fields) for number in layout.header)
    for column in range(named, sheet.width):
        beyond = np.flatnonzero(np.concatenate([cells.is_valid() for cells in sheet.column(column)]) & keep)
        if len(beyond):
            raise InputError(
                f"Row {beyond[0] + 1} of {sheet.source} has more fields than the header's {named}. Put quotes "
                f"around a value that holds the separator, or give --read {rows_option('skip', beyond[:99].tolist())} "
                f"to leave such rows out, or --read header={row_ranges(layout.header)[0]} to take them as they are."
            )
    short = [
        number
        for number, fields in sheet.ragged.items()
        if fields < min(named, sheet.fields) and keep[number]
    ]
    if short:
        text = f"Fields are lacking at the end of {rows_named(short)}, and are read as missing."
        layout.decisions.append(Decision(text=text, choices=[rows_option("skip", short)]))
        if short == [sheet.height - 1 - int(keep[::-1].argmax())]:
            layout.decisions[-1].text += " The file may have been cut short."
            layout.decisions[-1].caution = True


def _name_columns(layout: Layout, written: Row) -> None:
    def has_values(column: int) -> bool:
        return any(cells.null_count < len(cells) for cells in layout.sheet.column(column, layout.keep))

    used = [column for column, name in enumerate(written) if name or has_values(column)]
    names = column_names(written[column] for column in used)
    layout.names = dict(zip(used, names, strict=True))
    if layout.header:
        layout.decisions += renamed([written[column] for column in used], names)


def renamed(written: Row, names: Row) -> list[Decision]:
    changed = [name for old, name in zip(written, names, strict=True) if tidy(old) != name]
    text = f"Columns with no name, or the same name as another, are called {listed(changed or [''])}."
    return [Decision(text=text)] if changed else []


def _account_for_rest(sheet: Sheet, live: Mask, tables: list[Layout]) -> None:
    """No row that holds anything is left out unsaid."""
    rest = live.copy()
    for table in tables:
        rest &= ~table.keep
        rest[table.header] = False
    aside = np.flatnonzero(rest).tolist()
    skipped = np.flatnonzero((sheet.fill > 0) & ~live).tolist()
    for table in tables:
        if aside:
            first = next(cell for cell in sheet.rows(aside[:1])[aside[0]] if cell)
            text = (
                f"Set aside as titles, repeated headers or notes: {rows_named(aside)}, from {excerpt(first)}."
            )
            table.decisions.append(Decision(text=text, choices=["keep=ROWS"]))
        if skipped:
            table.decisions.append(Decision(text=f"Skipped as asked: {rows_named(skipped)}."))
        if len(tables) > 1:
            first_row, last_row = np.flatnonzero(table.keep)[[0, -1]] + 1
            text = f"Rows {first_row} to {last_row} are one of {counted(len(tables), 'table')}, one below another."
            table.decisions.append(Decision(text=text, choices=["header=ROW"]))
        _point_out_headings(table)


def _point_out_headings(layout: Layout) -> None:
    """A row that has only a label may head a section, and would count as a record."""
    fill, first = layout.sheet.fill, next(iter(layout.names))
    lone = np.flatnonzero(layout.keep & (fill == 1))
    if len(layout.names) < 3 or first in layout.kinds or not 0 < len(lone) < 0.3 * layout.keep.sum():
        return
    labels = {number: row[first] for number, row in layout.sheet.rows(lone[:50]).items() if row[first]}
    if labels and not layout.sheet.has_header:
        rows = lone.tolist() if len(lone) > 50 else list(labels)
        text = f"Only a label, and perhaps a heading, is in {rows_named(rows)}. Each is kept as a record."
        layout.decisions.append(Decision(text=text, choices=[rows_option("skip", rows)], caution=True))
