"""Which sparse columns label groups of rows, and which only have empty cells.

Each column is first judged alone. Then rivals and dividers put some in doubt, and among the rest a proved
level vouches for its neighbours.
"""

from itertools import pairwise

import numpy as np

from nbagents.sources.files.finding import group_signs as signs
from nbagents.sources.files.finding.group_levels import encloses, subdivides, yields_to
from nbagents.sources.files.finding.record_blocks import RecordBlocks
from nbagents.sources.files.finding.sparse_columns import SparseColumn, sparse_columns


def label_columns(records: RecordBlocks) -> list[SparseColumn]:
    """The columns that are proved to label groups and those that may, the outermost first."""
    found = _candidates(records)
    levels = [column for column in found if _is_level(column, [c for c in found if c is not column])]
    for column in found:
        column.is_proved &= column in levels
    _prove_neighbours(levels)
    return found if any(column.is_proved for column in found) or _are_worth_a_question(found) else []


def _candidates(records: RecordBlocks) -> list[SparseColumn]:
    sparse = sorted(sparse_columns(records), key=lambda column: len(column.places))
    found: list[SparseColumn] = []
    for column in sparse:
        # Flags at the very left don't push a label out of the first columns.
        column.leads &= all(c in found or c.reads_as_flags for c in sparse if c.number < column.number)
        if _judge(column, found):
            found.append(column)
    # A column such as Region in which those nest is worth a question, even if its first group has no label.
    above = [c for c in sparse if c.leads and c.reads_as_groups and any(f.lies_within(c) for f in found)]
    return [column for column in sparse if column in found or column in above]


def _judge(column: SparseColumn, outer: list[SparseColumn]) -> bool:
    """Whether it may label groups. Notes on the column which way, and whether its own signs prove that."""
    records, places, blocks = column.records, column.places, column.records.blocks
    opens = places[0] <= len(outer) and (column.leads or records.are_headings(np.arange(places[0])))
    closes = places[-1] == len(blocks) - 1
    opens_blocks = bool(opens and np.all(blocks[places[1:]] > blocks[places[1:] - 1]))
    closes_blocks = bool(closes and np.all(blocks[places[:-1]] < blocks[places[:-1] + 1]))
    column.is_upward = bool(closes and (not opens or (closes_blocks and not opens_blocks)))
    fits_blocks = closes_blocks if column.is_upward else opens_blocks
    is_one_each = records.has_one_in_each_block(places)

    if (is_one_each or fits_blocks) and signs.is_named_by_subtotals(column):
        column.is_proved = column.is_named = True
        return True
    if len(set(column.labels)) < 2:
        return False
    if not (opens or closes):
        starts_late = len(places) > 2 and not column.reads_as_flags and signs.has_alike_groups(column)
        return starts_late or (is_one_each and len(places) > 3 and not column.is_prose)
    if not (fits_blocks or column.is_written_once_in(outer)):
        return not column.reads_as_flags and signs.has_alike_groups(column)

    is_pivot = column.leads and not column.is_upward
    if (
        records.are_headings(places)
        or (is_pivot and signs.has_recurring_members(column))
        or signs.has_alike_groups(column)
    ):
        column.is_proved = is_pivot or not column.is_prose
        return True
    if fits_blocks and (is_pivot or is_one_each):
        column.is_proved = not column.reads_as_flags
        return True
    is_nested = any(column.lies_within(other) for other in outer)
    return is_pivot or (not column.is_prose and (fits_blocks or is_nested or signs.looks_like_groups(column)))


def _is_level(column: SparseColumn, others: list[SparseColumn]) -> bool:
    """Whether it may be filled without a question, given the dividers and the other columns."""
    if any(yields_to(column, other) for other in others):
        return False
    if not (column.is_named or (column.leads and column.reads_as_groups)) and signs.has_full_twin(column):
        return False
    records = column.records
    # The records that would get their label from across a divider.
    starts = np.flatnonzero(np.diff(records.blocks)) + 1
    crossed = starts[column.group_of(starts) == column.group_of(starts - 1)]
    if records.has_one_in_each_block(column.places) or not len(crossed):
        return True
    parts = np.searchsorted(records.group_ends(column.number), records.rows)
    if np.any(parts[crossed] > parts[crossed - 1]):
        return False
    return (
        (column.is_named and len(column.places) == 1)
        or signs.has_own_subtotals(column)
        or signs.has_alike_groups(column)
        or any(encloses(column, other) for other in others)
    )


def _prove_neighbours(levels: list[SparseColumn]) -> None:
    """Outwards first, and then inwards. Flags that lie between two levels are passed over."""
    for place, outer in reversed(list(enumerate(levels))):
        inner = next((column for column in levels[place + 1 :] if column.is_proved), None)
        outer.is_proved |= inner is not None and encloses(outer, inner)
    for outer, inner in pairwise(levels):
        inner.is_proved |= outer.is_proved and subdivides(inner, outer, is_last=inner is levels[-1])


def _are_worth_a_question(columns: list[SparseColumn]) -> bool:
    """Leading labels are in doubt only above other labels, and not in a numbered list."""
    if not columns or not all(column.leads for column in columns):
        return True
    last = max(columns, key=lambda column: column.number)
    records, layout = last.records, last.records.layout
    has_labels = layout.kinds.get(last.next_column) != "number" and len(records.columns) == len(layout.names)
    return (has_labels or signs.looks_like_groups(last)) and len(records.rows) >= len(last.places) + 2
