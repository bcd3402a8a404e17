"""An order's own fields, where an export writes them only on the first of the order's lines."""

import numpy as np
import numpy.typing as npt
import pyarrow.compute as pc

from nbagents.sources.files.finding.row_figures import RowNumbers
from nbagents.sources.files.finding.table_layout import TableLayout

SAMPLE_ROWS = 2000
FEWEST_FURTHER_LINES = 5
KEYS_TRIED = 3


def first_line_labels(layout: TableLayout, rows: RowNumbers) -> tuple[list[int], RowNumbers]:
    """The columns of labels that hold for a whole order, and the rows on which orders begin.

    It takes an id on every line, and an amount and a label on just the first line of each id.
    """
    is_sparse = np.ptp(layout.sheet.fill[rows[:SAMPLE_ROWS]]) > 1
    for key in list(layout.names)[:KEYS_TRIED] if is_sparse and len(rows) > FEWEST_FURTHER_LINES else ():
        if _on_first_lines(layout, key, rows[:SAMPLE_ROWS])[0]:
            labels, is_first = _on_first_lines(layout, key, rows)
            return labels, rows[is_first]
    return [], rows[:0]


def _on_first_lines(
    layout: TableLayout, key: int, rows: RowNumbers
) -> tuple[list[int], npt.NDArray[np.bool_]]:
    ids = layout.sheet.cells_at(key, rows)
    is_first = np.append(True, pc.not_equal(ids[1:], ids[:-1]).fill_null(True))
    orders = int(is_first.sum())
    if ids.null_count or not min(orders, len(rows) - orders) >= FEWEST_FURTHER_LINES:
        return [], is_first
    filled = {column: np.asarray(layout.sheet.cells_at(column, rows).is_valid()) for column in layout.names}
    own = [column for column, cells in filled.items() if cells.any() and not cells[~is_first].any()]
    labels = [column for column in own if layout.kinds.get(column) != "number"]
    on_all = {column in labels for column in own if filled[column][is_first].all()}
    return labels if len(on_all) == 2 and pc.count_distinct(ids).as_py() == orders else [], is_first
