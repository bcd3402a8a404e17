"""Labels that are written once for a group of rows, as a pivot table writes them."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.number_columns import is_named_as_code
from nbagents.sources.files.finding.row_figures import RowNumbers, Suspects
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.names import column_names, loose
from nbagents.sources.reading_notes import listed, note

_SEEN = 2000


def fill_group_labels(layout: TableLayout, totals: Suspects, options: ReadOptions) -> list[Decision]:
    """Repeats each such label in the rows of its group, or asks."""
    rows, names, choice = np.flatnonzero(layout.keep), layout.names, options.either("fill")
    if choice == "none":
        return []
    wanted = {loose(name) for name in choice.split("|") if name}
    proved = [column for column, name in names.items() if loose(name) in wanted]
    doubtful: list[int] = []
    if not proved and len(rows) > 3 and not layout.sheet.has_header:
        proved, doubtful = _written_once(layout, np.setdiff1d(rows[:_SEEN], totals.doubtful), totals.proved)
    merged = [column for column in layout.sheet.merged if column in names and _holds_ids(layout, column)]
    merged = [column for column in merged if column not in proved]
    if proved:
        labels = sum(np.asarray(layout.sheet.cells_at(column, rows).is_valid(), int) for column in proved)
        # A label on a row of its own only heads its group.
        layout.keep[rows[layout.sheet.fill[rows] == labels]] = False
    for column in proved:
        _fill(layout, column, rows)
    for column in merged:
        spans = [np.arange(top, bottom + 1) for top, bottom in layout.sheet.merged[column]]
        _fill(layout, column, np.intersect1d(np.concatenate(spans), rows))
    decisions = []
    if proved or merged:
        decisions.append(note("filled", "fill=none", columns=listed(names[c] for c in [*proved, *merged])))
    doubtful = [column for column in doubtful if column not in merged]
    offer = "fill=" + "|".join(names[column] for column in sorted([*proved, *doubtful]))
    return decisions + [
        note("perhaps_groups", offer, "fill=none", column=names[column], unsettled=True)
        for column in doubtful
    ]


def _holds_ids(layout: TableLayout, column: int) -> bool:
    """A merged amount belongs to its rows together, and must count once."""
    is_first = column == next(iter(layout.names)) and column not in layout.sheet.native
    return is_first or is_named_as_code(layout.names[column])


def _written_once(layout: TableLayout, rows: RowNumbers, totals: list[int]) -> tuple[list[int], list[int]]:
    """Of the first columns, those that are proved to label groups, and those that may."""
    sheet = layout.sheet
    outer: list[tuple[int, RowNumbers]] = []
    parents = np.zeros(len(rows), int)
    order = list(layout.names)
    is_numbered = sheet.cells_at(order[0], rows[:3]).to_pylist() == ["1", "2", "3"]
    order = order[1:] if is_numbered else order
    for column in order[:-1]:
        cells = sheet.cells_at(column, rows)
        starts = np.flatnonzero(cells.is_valid())
        if np.mean(np.asarray(cells.is_null()) & (sheet.fill[rows] > 1)) < 0.2:
            break
        labels = cells.drop_null().to_pylist()
        is_amount = column in sheet.native or (outer and layout.kinds.get(column) == "number")
        is_amount = is_amount or (layout.kinds.get(column) == "number" and not _are_in_order(labels))
        is_once = len(set(zip(parents[starts].tolist(), labels, strict=True))) == len(labels)
        if is_amount or not is_once or len(starts) < 2 or starts[0] > len(outer):
            break
        outer.append((column, starts))
        parents = np.searchsorted(starts, np.arange(len(rows)), "right")
    if not outer:
        return [], []
    columns = [column for column, _ in outer]
    inner = sheet.cells_at(order[len(outer)], rows).to_pylist()
    groups = [list(filter(None, inner[a:b])) for a, b in pairwise([*outer[-1][1], len(rows)])]
    members = [member for group in groups for member in group]
    if len(members) < len(groups) + 2:
        return [], []
    # The same few members come again in each group, and never twice in one.
    is_crossed = all(len(set(group)) == len(group) for group in groups) and (
        len(set(members)) <= 0.7 * len(members)
    )
    # A subtotal stands between each group and the next.
    is_totalled = any(
        np.diff(np.searchsorted(totals, [rows[starts[1:] - 1], rows[starts[1:]]]), axis=0).all()
        for _, starts in outer
    )
    has_inner_labels = layout.kinds.get(order[len(outer)]) != "number"
    if is_totalled or (is_crossed and (has_inner_labels or groups[0] == groups[1])):
        return columns, []
    return [], columns if has_inner_labels and not is_numbered else []


def _are_in_order(labels: list[str]) -> bool:
    """As years and order numbers are."""
    numbers = [int(label) for label in labels if label.isdecimal() and len(label) < 19]
    return len(numbers) == len(labels) and sorted(numbers) in (numbers, numbers[::-1])


def add_group_column(layout: TableLayout) -> tuple[int, Decision]:
    """The labels of the subtotals that head groups become a column, since their rows are set aside."""
    sheet, rows = layout.sheet, np.union1d(np.flatnonzero(layout.keep), layout.headings)
    headings = np.array(layout.headings)
    labels = sheet.cells_at(next(iter(layout.names)), headings)
    column, name = sheet.width, column_names([*layout.names.values(), "group"])[-1]
    sheet.set_cells(column, rows, labels.take(np.maximum(np.searchsorted(headings, rows, "right") - 1, 0)))
    layout.names[column] = name
    return column, note("group_column", "totals=keep", name=name)


def _fill(layout: TableLayout, column: int, rows: RowNumbers) -> None:
    cells = layout.sheet.cells_at(column, rows)
    above = np.maximum.accumulate(np.where(cells.is_valid(), np.arange(len(rows)), 0))
    layout.sheet.set_cells(column, rows, cells.take(pa.array(above, pa.int64())))
