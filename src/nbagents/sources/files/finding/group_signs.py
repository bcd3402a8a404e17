"""The signs, in the subtotals and the other columns, that a sparse column labels groups of rows."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from nbagents.sources.files.column_types.text_columns import kind_of
from nbagents.sources.files.finding.sparse_columns import MOST_LABELS, SparseColumn

_MOST_COLUMNS = 12


def is_named_by_subtotals(column: SparseColumn) -> bool:
    """Whether a subtotal such as "Berlin Total" stands between each label and the next."""
    records, sheet = column.records, column.records.layout.sheet
    rows = records.rows[column.places[:21]]
    after = records.subtotals[records.subtotals > rows[0]]
    ends = np.searchsorted(after, [*rows, sheet.height][:21])
    # Its own is one of the last before the next label, below those of inner groups.
    spans = [after[max(start, end - 4) : end].tolist() for start, end in pairwise(ends)]
    if not all(spans):
        return False
    cells = sheet.rows(row for span in spans for row in span)
    return all(
        any(
            _holds_label(cell, label)
            for row in span
            for number, cell in enumerate(cells[row])
            if number == column.number or kind_of(cell) == "text"
        )
        for label, span in zip(column.labels, spans, strict=False)
    )


def _holds_label(cell: str, label: str) -> bool:
    """Only Latin letters and digits bound a word."""
    return bool(re.search(rf"(?i)(?<![a-z0-9]){re.escape(label)}(?![a-z0-9])", cell))


def has_own_subtotals(column: SparseColumn) -> bool:
    """Whether more subtotals stand between any two of its groups than anywhere within one."""
    above = np.diff(np.searchsorted(column.records.subtotals, column.records.rows))
    is_between = np.diff(column.group_of(np.arange(len(above) + 1))) > 0
    return bool(is_between.any() and above[is_between].min() > above[~is_between].max(initial=0))


def has_recurring_members(column: SparseColumn) -> bool:
    """Whether the same few labels of the next column come again in its groups, and never twice in one."""
    groups = column.members(column.next_column)
    return (
        column.records.layout.kinds.get(column.next_column) != "number"
        and sum(map(len, groups)) >= len(groups) + 2
        and all(len(set(group)) == len(group) for group in groups)
        and recur([member for group in groups for member in group])
    )


def recur(labels: Sequence[str]) -> bool:
    """Whether the same few labels come again and again."""
    return len(set(labels)) <= 0.7 * len(labels)


def has_alike_groups(column: SparseColumn) -> bool:
    """Whether its groups have one size, and some column runs through the same members in each."""
    sizes = np.diff(column.places[:MOST_LABELS])
    if not len(sizes) or sizes[0] < 2 or np.any(sizes != sizes[0]):
        return False
    return any(cycles_in(column, other) for other in column.records.columns[:_MOST_COLUMNS])


def cycles_in(column: SparseColumn, other: int) -> bool:
    """Whether the other column has the same members in each group, though a group may stop early."""
    first, *rest = column.members(other) or [[]]
    is_cycle = len(rest) > 0 and len(rest[0]) > 1 and len(set(first)) == len(first) > 1
    return is_cycle and all(group and group == first[: len(group)] for group in rest)


def has_full_twin(column: SparseColumn) -> bool:
    """Where a full column already tells the groups apart, this one may only remark on a row."""
    for other in column.records.columns[:_MOST_COLUMNS]:
        groups = column.members(other)
        is_full = len(groups) > 1 and sum(map(len, groups)) >= 2 * len(groups)
        if (
            is_full
            and all(len(set(g)) == 1 for g in groups)
            and all(a[0] != b[0] for a, b in pairwise(groups))
        ):
            return True
    return False


def looks_like_groups(column: SparseColumn) -> bool:
    """With nothing else to go by: names, or ids and days in order, for several rows each."""
    labels = column.labels
    are_names = all(re.fullmatch(r"[^a-z\d@][^@!?]*", x) and not re.search(r"\d{4}", x) for x in labels)
    are_in_order = not column.is_upward and column.has_labels_in_order
    return (are_names or are_in_order) and bool(np.mean(np.diff(column.places) == 1) <= 0.25)
