"""Where one table ends and another starts below it."""

import numpy as np

from nbagents.sources.files.column_types.text_columns import kind_of
from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.headers_and_footers import FirstRows, filled
from nbagents.sources.files.finding.row_labels import is_total_label
from nbagents.sources.files.grid import TextRow
from nbagents.sources.files.text_sheet import TextSheet

_GAPS = 200


def later_starts(sheet: TextSheet, live: BoolArray) -> dict[int, bool]:
    """After an empty row, a row of names starts another table. Says of each if it can't be a bad record."""
    numbers = np.flatnonzero(live)
    gaps = np.flatnonzero(np.diff(numbers) > 1)[:_GAPS] + 1
    rows = sheet.rows(number for gap in [0, *gaps] for number in numbers[max(0, gap - 1) : gap + 12])
    starts: dict[int, bool] = {}
    for before, gap, following in zip([0, *gaps], gaps, [*gaps[1:], len(numbers)], strict=False):
        below = {int(number): rows[number] for number in numbers[gap : min(following + 1, gap + 12)]}
        top = FirstRows(below)
        names, last = below[top.dense[0]], rows[numbers[gap - 1]]
        above = FirstRows({int(number): rows[number] for number in numbers[before : min(gap, before + 12)]})
        if _are_words_below_figures(top, above):
            starts[int(numbers[gap])] = True
            continue
        if top.span < 2 or not top.is_all_names(names) or top.is_units(names) or is_total_label(names[0]):
            continue
        if _is_a_record(names, top, [row for number, row in rows.items() if number < numbers[gap]]):
            continue
        titled = top.dense[0] != numbers[gap] or numbers[gap] - numbers[gap - 1] > 2
        is_repeat = not titled and any(names == rows[number] for number in rows if number < numbers[gap])
        may_be_record = top.fit(names) == (1, 0) and above.span >= top.span >= filled(last)
        unlike = not top.is_data(last) or (filled(last) != top.span and not may_be_record)
        is_proved = titled or unlike or top.fit(names)[1] >= 2
        # Where empty rows part groups of records, one record in many starts with a bad cell.
        if not is_repeat and (is_proved or len(gaps) <= 2 * len(starts) + 3):
            label = next(cell for cell in names if cell)
            is_echo = label in rows[numbers[0]]
            starts[int(numbers[gap])] = is_proved or is_echo or any(map(is_total_label, last))
    return starts


def _is_a_record(row: TextRow, top: FirstRows, earlier: list[TextRow]) -> bool:
    """An amount such as 1989 passes for a name of a column, but not beside a date or a known label."""
    fitting, others = top.fit(row)
    if others or not fitting:
        return False
    labels = {column: cell for column, cell in enumerate(row) if kind_of(cell) == "text"}
    records = filter(top.is_data, earlier)
    has_known_label = any(record[column] == cell for record in records for column, cell in labels.items())
    return has_known_label or any(kind == kind_of(row[n]) == "date" for n, kind in top.kinds.items())


def _are_words_below_figures(top: FirstRows, above: FirstRows) -> bool:
    """A table of words has no typed column to show its header, but fits none of the table above."""
    rows = [top.rows[number] for number in top.dense]
    is_full = len(rows) > 2 and all(filled(row) == top.span > max(1, above.span // 2) for row in rows)
    return is_full and not top.kinds and all(above.is_all_names(row) and row[0][-1:] != ":" for row in rows)
