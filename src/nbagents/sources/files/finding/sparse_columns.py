"""The columns that are empty enough to have a label written once for each group, and how they read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nbagents.sources.files.column_types.number_columns import is_named_as_code
from nbagents.sources.files.column_types.text_columns import kind_of
from nbagents.sources.files.finding.record_blocks import RecordBlocks
from nbagents.sources.files.finding.row_figures import RowNumbers
from nbagents.sources.name_meanings import name_says
from nbagents.sources.personal.headers import header_of

SEEN, MOST_LABELS = 2000, 500


@dataclass(eq=False)
class SparseColumn:
    """A column that may have each label written once for a group."""

    records: RecordBlocks
    number: int
    places: RowNumbers
    """Of its labels, among the records."""
    labels: list[str]
    """The first of them."""
    leads: bool
    """Whether it is among the first columns, where a pivot table has its labels."""
    is_upward: bool = False
    is_proved: bool = False
    is_named: bool = False
    """Whether subtotals name its labels."""

    @property
    def is_prose(self) -> bool:
        long = sum(len(label.split()) > 4 or len(label) > 40 for label in self.labels)
        return 2 * long >= len(self.labels)

    @cached_property
    def reads_as_flags(self) -> bool:
        return self.is_prose or _read_as_flags(self.records.layout.names[self.number], self.labels)

    @cached_property
    def reads_as_groups(self) -> bool:
        """Whether it has a name such as Region or Year, and its labels don't belie that."""
        name = self.records.layout.names[self.number]
        return not self.reads_as_flags and name_says(name, "grouping", "entity", "period", "row_group")

    @property
    def has_labels_in_order(self) -> bool:
        return is_sorted(self.labels) or _are_numbers_in_order(self.labels)

    def lies_within(self, outer: "SparseColumn") -> bool:
        """Whether each of the other's groups has a label of its own at the same end."""
        return self.is_upward == outer.is_upward and bool(np.isin(outer.places, self.places).all())

    def group_of(self, places: RowNumbers) -> RowNumbers:
        """The number of the label that each of these records would get."""
        if self.is_upward:
            return np.searchsorted(self.places, places)
        return np.searchsorted(self.places, places, "right") - 1

    def has_one_for_each_group_of(self, other: "SparseColumn") -> bool:
        return np.array_equal(other.group_of(self.places), np.arange(len(other.places)))

    def is_written_once_in(self, outer: list["SparseColumn"]) -> bool:
        """Whether no label comes twice within one of the outer groups."""
        places = self.places[: len(self.labels)]
        parents = sum((other.group_of(places) for other in outer), np.zeros(len(places), int))
        return len(set(zip(parents.tolist(), self.labels, strict=True))) == len(places)

    def members(self, other: int) -> list[list[str]]:
        """Another column's cells in each of the first groups."""
        rows = self.records.rows
        cells = self.records.layout.sheet.cells_at(other, rows[:SEEN]).to_pylist()
        edges = [0, *self.places + 1] if self.is_upward else [*self.places, len(rows)]
        return [list(filter(None, cells[a:b])) for a, b in pairwise(edges[:SEEN]) if b <= len(cells)]

    @property
    def next_column(self) -> int:
        return self.records.columns[self.records.columns.index(self.number) + 1]


def sparse_columns(records: RecordBlocks) -> Iterator[SparseColumn]:
    """Most columns are ruled out by their first rows, and so are never read in full."""
    names, sheet, head = records.layout.names, records.layout.sheet, records.rows[:SEEN]
    if len(head) < 4 or np.mean(sheet.fill[head] < len(names)) < 0.2:
        return
    leads = True
    for number in records.columns:
        cells, name = sheet.cells_at(number, head), names[number]
        is_empty = np.asarray(cells.is_null())
        is_sparse = np.mean(is_empty & (sheet.fill[head] > 1)) >= 0.2
        leads = leads and bool(is_sparse) and number != records.columns[-1]
        if not is_sparse or (header_of(name).ends_with("remarks") and not is_named_as_code(name)):
            continue
        is_at_an_end = not is_empty[:3].all() or sheet.cells_at(number, records.rows[-1:])[0].is_valid
        if not (leads or (np.mean(is_empty) >= 0.45 and (is_at_an_end or records.is_divided))):
            continue
        labels = cells.drop_null()[:MOST_LABELS].to_pylist()
        if not _may_label(records, number, labels, leads):
            leads = leads and _read_as_flags(name, labels)
            continue
        places = np.flatnonzero(sheet.is_filled(number)[records.rows])
        labels = sheet.cells_at(number, records.rows[places[:MOST_LABELS]]).to_pylist()
        if labels and _may_label(records, number, labels, leads):
            yield SparseColumn(records, number, places, labels, leads)


def _may_label(records: RecordBlocks, number: int, labels: list[str], leads: bool) -> bool:
    """An amount that is written once must count once. A label seldom follows itself."""
    if number in records.layout.sheet.native or 2 * sum(a == b for a, b in pairwise(labels)) > len(labels):
        return False
    kinds = [kind_of(label) for label in labels[:20]]
    if 2 * kinds.count("number") <= len(kinds):
        return leads or 2 * kinds.count("boolean") <= len(kinds)
    if number == records.columns[0] and _are_numbers_in_order(labels):
        return True
    are_years = all(re.fullmatch(r"(19|20)\d\d", label) for label in labels)
    return is_named_as_code(records.layout.names[number]) or (are_years and _are_numbers_in_order(labels))


def _read_as_flags(name: str, labels: list[str]) -> bool:
    """Whether the name says so, or half of the labels are such as x, ✓, URGENT or checked."""
    some = set(labels[:20])
    marks = sum(not any(map(str.isalnum, label)) or name_says(label, "flag") for label in some)
    return name.endswith("?") or name_says(name, "flag_column") or 2 * marks >= len(some)


def is_sorted(labels: list[str]) -> bool:
    """As a spreadsheet sorts, or as a program does."""
    return labels in (sorted(labels, key=str.casefold), sorted(labels))


def _are_numbers_in_order(labels: list[str]) -> bool:
    """As years and order numbers are."""
    numbers = [int(label) for label in labels if label.isdecimal() and len(label) < 19]
    return len(numbers) == len(labels) and sorted(numbers) in (numbers, numbers[::-1])
