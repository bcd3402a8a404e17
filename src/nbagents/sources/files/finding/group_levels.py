"""How two sparse columns stand to each other: as levels of one grouping, or as a label and its flags."""

from itertools import pairwise
from math import factorial, prod

import numpy as np

from nbagents.sources.files.finding.group_signs import cycles_in, has_alike_groups, has_own_subtotals, recur
from nbagents.sources.files.finding.row_figures import RowNumbers
from nbagents.sources.files.finding.sparse_columns import SparseColumn, is_sorted

_FEWEST_ORDERS = 50
"""Labels that could stand in this many orders are not sorted by chance."""


def encloses(outer: SparseColumn, inner: SparseColumn) -> bool:
    """Whether it is clearly a level above. Nesting is not enough: flags, too, stand on groups' first rows."""
    if outer.is_prose or np.mean(_inner_counts(outer, inner) > 1) < 0.5:
        return False
    if any(a == b for a, b in pairwise(outer.labels)):
        return False
    if _recurs(inner, outer) and (not outer.reads_as_flags or cycles_in(outer, inner.number)):
        return True
    is_vouched_for = (
        outer.is_named
        or outer.reads_as_groups
        or outer.records.are_headings(outer.places)
        or has_own_subtotals(outer)
        or (not outer.reads_as_flags and _is_sorted_within(inner, outer))
    )
    return outer.number < inner.number and is_vouched_for


def subdivides(inner: SparseColumn, outer: SparseColumn, *, is_last: bool) -> bool:
    """Whether it is clearly a level below. Above yet another level, it may be flags that nest by chance."""
    if inner.reads_as_flags and not cycles_in(outer, inner.number):
        return False
    are_divided = _inner_counts(outer, inner) > 1
    has_sign = inner.reads_as_groups or _recurs(inner, outer) or _is_sorted_within(inner, outer)
    if not (has_sign or (is_last and (inner.leads or inner.number == outer.number + 1))):
        return False
    if outer.leads and inner.leads and outer.number < inner.number:
        return bool(np.mean(are_divided) >= 0.5)
    return bool(are_divided.all())


def yields_to(column: SparseColumn, other: SparseColumn) -> bool:
    """Whether the other column puts it in doubt."""
    if column.is_named:
        return False
    are_twins = column.has_one_for_each_group_of(other) or other.has_one_for_each_group_of(column)
    are_at_odds = column.leads and other.leads and not _stand_as_in_a_pivot(column, other)
    if are_twins or are_at_odds:
        return _standing(column) <= _standing(other)
    return not column.records.has_one_in_each_block(column.places) and _only_remarks_on(column, other)


def _standing(column: SparseColumn) -> tuple[bool, ...]:
    """Of two columns that can't both be labels, the higher is. Being further left counts for nothing."""
    return column.is_named, not column.reads_as_flags, column.reads_as_groups


def _stand_as_in_a_pivot(one: SparseColumn, other: SparseColumn) -> bool:
    """Whether the groups of one lie within those of the other, and that one is not further right."""
    outer, inner = sorted((one, other), key=lambda column: len(column.places))
    return bool(_inner_counts(outer, inner).any()) and (outer.number < inner.number or _recurs(inner, outer))


def _only_remarks_on(column: SparseColumn, outer: SparseColumn) -> bool:
    """Whether it seldom divides the other's groups, or divides alike groups each in its own way."""
    if len(outer.places) >= len(column.places) or (outer.reads_as_flags and not outer.is_named):
        return False
    if outer.number < column.number and np.mean(_inner_counts(outer, column) > 1) < 0.5:
        return True
    return has_alike_groups(outer) and not (cycles_in(outer, column.number) or has_alike_groups(column))


def _recurs(inner: SparseColumn, outer: SparseColumn) -> bool:
    """Whether the same inner labels come again in other outer groups, and never twice in one."""
    return recur(inner.labels) and inner.is_written_once_in([outer])


def _is_sorted_within(inner: SparseColumn, outer: SparseColumn) -> bool:
    """Whether the inner labels are sorted afresh under each outer one, as in a pivot table."""
    groups = outer.members(inner.number)
    runs = [*groups, outer.labels] if outer.has_labels_in_order else groups
    is_afresh = all(map(is_sorted, groups)) and not is_sorted(inner.labels)
    return is_afresh and prod(factorial(len(run)) for run in runs) >= _FEWEST_ORDERS


def _inner_counts(outer: SparseColumn, inner: SparseColumn) -> RowNumbers:
    """How many inner labels each outer group has, or zeros if an inner group would span two."""
    counts = np.zeros(len(outer.places), np.intp)
    if not (inner.lies_within(outer) or _lies_below_headings(inner, outer)):
        return counts
    groups = outer.group_of(inner.places)
    return np.bincount(groups[(groups >= 0) & (groups < len(counts))], minlength=len(counts))


def _lies_below_headings(inner: SparseColumn, outer: SparseColumn) -> bool:
    """An outer label may have a row of its own, above the first inner one."""
    if inner.is_upward or outer.is_upward:
        return False
    full = np.flatnonzero(outer.records.layout.sheet.fill[outer.records.rows] > 1)
    firsts = np.append(full, -1)[np.searchsorted(full, outer.places)]
    return bool(np.all(inner.group_of(firsts) > inner.group_of(outer.places)))
