"""Labels that are written once for a group of rows, as a pivot table writes them."""

import numpy as np
import pyarrow as pa

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.number_columns import is_named_as_code
from nbagents.sources.files.column_types.text_columns import kind_of
from nbagents.sources.files.finding.first_lines import first_line_labels
from nbagents.sources.files.finding.record_blocks import RecordBlocks
from nbagents.sources.files.finding.result_rows import LONGEST_STATEMENT, groups_by_totals
from nbagents.sources.files.finding.row_figures import RowNumbers, Suspects
from nbagents.sources.files.finding.row_groups import label_columns
from nbagents.sources.files.finding.row_labels import group_in_total
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.line_names import kind_of_line
from nbagents.sources.names import column_names, loose
from nbagents.sources.reading_notes import listed, note

_UP = ":up"


def fill_group_labels(layout: TableLayout, totals: Suspects, options: ReadOptions) -> list[Decision]:
    """Repeats each such label in the rows of its group, or asks."""
    rows, names, choice = np.flatnonzero(layout.keep), layout.names, options.either("fill")
    if choice == "none":
        return []
    records = RecordBlocks(layout, totals)
    wanted = {loose(name.removesuffix(_UP)): name.endswith(_UP) for name in choice.split("|") if name}
    # For each column, whether its labels stand below their groups.
    proved = {column: wanted[loose(name)] for column, name in names.items() if loose(name) in wanted}
    doubtful: dict[int, bool] = {}
    is_free = len(records.rows) > 3 and not layout.sheet.has_header
    of_orders, first_lines = first_line_labels(layout, rows) if is_free and not proved else ([], rows)
    for column in of_orders:
        _fill(layout, column, rows, ends=first_lines - 1)
    for found in label_columns(records) if is_free and not (proved or of_orders) else ():
        (proved if found.is_proved else doubtful)[found.number] = found.is_upward
    merged = [column for column in layout.sheet.merged if column in names and _holds_ids(layout, column)]
    merged = [column for column in merged if column not in proved]
    if proved:
        labels = sum(np.asarray(layout.sheet.cells_at(column, rows).is_valid(), int) for column in proved)
        _drop_headings(layout, rows[layout.sheet.fill[rows] == labels])
    for column, is_upward in proved.items():
        _fill_blocks(records, column)
        _fill(layout, column, rows, is_upward=is_upward, ends=records.group_ends(column))
    for column in merged:
        spans = [np.arange(top, bottom + 1) for top, bottom in layout.sheet.merged[column]]
        _fill(layout, column, np.intersect1d(np.concatenate(spans), rows))
    filled = [*proved, *merged, *of_orders]
    if is_free:
        filled += _fill_from_subtotals(records)
        _take_section_headings(records)
    decisions = (
        [note("filled", "fill=none", columns=listed(names[c] for c in sorted(filled)))] if filled else []
    )
    doubtful = {column: is_upward for column, is_upward in doubtful.items() if column not in merged}
    offer = "fill=" + "|".join(names[column] + _UP * up for column, up in sorted((proved | doubtful).items()))
    # Declining a doubtful column must not empty a proved one.
    rest = "fill=" + ("|".join(names[column] + _UP * up for column, up in sorted(proved.items())) or "none")
    return decisions + [
        note("perhaps_groups", offer, rest, column=names[column], unsettled=True) for column in doubtful
    ]


def _holds_ids(layout: TableLayout, column: int) -> bool:
    """A merged amount belongs to its rows together, and must count once."""
    is_first = column == next(iter(layout.names)) and column not in layout.sheet.native
    return is_first or is_named_as_code(layout.names[column])


def _drop_headings(layout: TableLayout, rows: RowNumbers) -> None:
    """A label on a row of its own only heads its group."""
    layout.keep[rows] = False
    if not (layout.keep & (layout.sheet.fill == 1)).any():
        layout.decisions = [said for said in layout.decisions if said.phrases[0]["phrase"] != "headings"]


def _fill(
    layout: TableLayout,
    column: int,
    rows: RowNumbers,
    *,
    is_upward: bool = False,
    ends: RowNumbers | None = None,
) -> None:
    """No label is carried past any of the rows in `ends`."""
    cells, order = layout.sheet.cells_at(column, rows), np.arange(len(rows))
    if is_upward:
        nearest = np.minimum.accumulate(np.where(cells.is_valid(), order, len(rows) - 1)[::-1])[::-1]
    else:
        nearest = np.maximum.accumulate(np.where(cells.is_valid(), order, 0))
    if ends is not None:
        parts = np.searchsorted(ends, rows)
        nearest = np.where(parts[nearest] == parts, nearest, order)
    layout.sheet.set_cells(column, rows, cells.take(pa.array(nearest, pa.int64())))


def _fill_blocks(records: RecordBlocks, column: int) -> None:
    """A block's only label is that of all its rows, wherever in it the label stands."""
    sheet = records.layout.sheet
    cells = sheet.cells_at(column, records.rows)
    places = np.flatnonzero(cells.is_valid())
    if records.is_divided and records.has_one_in_each_block(places):
        sheet.set_cells(column, records.rows, cells.take(places[records.blocks]))


def _fill_from_subtotals(records: RecordBlocks) -> list[int]:
    """Fills the columns in which only the subtotals have labels, such as "Berlin Total"."""
    layout, rows, totals = records.layout, records.rows, np.array(records.totals.proved)
    filled = []
    for column in layout.names if len(totals) > 1 else ():
        if column in layout.unnamed or len(layout.sheet.cells_at(column, rows[:50]).drop_null()):
            continue
        cells = [cell or "" for cell in layout.sheet.cells_at(column, totals).to_pylist()]
        labels = [group_in_total(cell) if kind_of(cell) == "text" else "" for cell in cells]
        named = totals[np.flatnonzero(labels)]
        if len(named) < 2 or len(layout.sheet.cells_at(column, rows).drop_null()):
            continue
        places = np.searchsorted(named, rows) - (named[0] < rows[0])
        choices = pa.array([*filter(None, labels), None], pa.string())
        layout.sheet.set_cells(column, rows, choices.take(places))
        if set(layout.headings) <= set(totals[np.flatnonzero(cells)]):
            layout.headings = []  # Their labels need no column of their own.
        filled.append(column)
    return filled


def _take_section_headings(records: RecordBlocks) -> None:
    """Labels on rows of their own in the first column, which the records use for something else."""
    layout, rows, first = records.layout, records.rows, next(iter(records.layout.names))
    if layout.headings or len(layout.names) < 2 or layout.sheet.fill[rows[0]] > 1 or not layout.keep[rows[0]]:
        return
    places = np.flatnonzero(layout.sheet.fill[rows] == 1)
    labels = layout.sheet.cells_at(first, rows[places[:500]]).to_pylist()
    if len(places) < 2 or np.diff(places, append=len(rows)).min() < 2:
        return
    are_words = all(kind_of(label or "") == "text" for label in labels) and len(set(labels)) > 1
    start_blocks = np.all(records.blocks[places[1:]] > records.blocks[places[1:] - 1])
    if are_words and (start_blocks or layout.kinds.get(first) == "date"):
        layout.headings = rows[places].tolist()
        _drop_headings(layout, rows[places])


def has_group_headings(layout: TableLayout) -> bool:
    """Whether rows that were set aside name the groups below them, in the first column."""
    labels = layout.sheet.cells_at(next(iter(layout.names)), np.array(layout.headings[:20], np.intp))
    return any(kind_of(label or "") == "text" for label in labels.to_pylist())


def add_group_column(layout: TableLayout) -> tuple[int, Decision]:
    """The labels that head groups become a column, since their rows are set aside."""
    sheet, rows = layout.sheet, np.union1d(np.flatnonzero(layout.keep), layout.headings)
    headings = np.array(layout.headings)
    labels = sheet.cells_at(next(iter(layout.names)), headings)
    column, name = sheet.width, column_names([*layout.names.values(), "group"])[-1]
    sheet.set_cells(column, rows, labels.take(np.maximum(np.searchsorted(headings, rows, "right") - 1, 0)))
    layout.names[column] = name
    if sheet.fill[headings[0]] == 1:
        return column, note("heading_column", "fill=none", name=name)
    return column, note("group_column", "totals=keep", name=name)


def add_side_column(layout: TableLayout, totals: Suspects) -> tuple[int, Decision] | None:
    """Without headings, only totals such as "Total income" say which lines are income and which are costs."""
    sheet, rows = layout.sheet, np.flatnonzero(layout.keep)
    if layout.headings or not totals.proved or len(rows) > LONGEST_STATEMENT:
        return None
    every = np.union1d(rows, totals.proved)
    for source in (column for column in list(layout.names)[:2] if column not in layout.kinds):
        labels = [cell or "" for cell in sheet.cells_at(source, every).to_pylist()]
        places = np.flatnonzero(layout.keep[every])
        groups = np.array(groups_by_totals(labels))[places].tolist()
        are_new = not set(groups) <= {labels[place] for place in places}
        if are_new and {"income", "cost"} <= set(map(kind_of_line, groups)):
            column, name = sheet.width, column_names([*layout.names.values(), "group"])[-1]
            sheet.set_cells(column, rows, pa.array([group or None for group in groups], pa.string()))
            layout.names[column] = name
            return column, note("side_column", "totals=keep", name=name)
    return None
