"""Which sparse columns label groups of rows, and which only have empty cells."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from nbagents.sources.files.column_types.number_columns import is_named_as_code
from nbagents.sources.files.column_types.text_columns import kind_of
from nbagents.sources.files.finding.row_figures import RowNumbers, Suspects
from nbagents.sources.files.finding.row_labels import group_in_total
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.personal.headers import header_of

_SEEN, _MOST_LABELS, _MOST_COLUMNS = 2000, 500, 12


@dataclass(eq=False)
class SparseColumn:
    """A column that may have each label written once for a group."""

    number: int
    places: RowNumbers
    """Of its labels, among the records."""
    labels: list[str]
    """The first of them."""
    leads: bool
    """Whether it is among the first columns, where a pivot table has its labels and remarks seldom stand."""
    is_upward: bool = False
    is_proved: bool = False
    is_named: bool = False
    """Whether subtotals name its labels."""

    @property
    def is_prose(self) -> bool:
        long = sum(len(label.split()) > 4 or len(label) > 40 for label in self.labels)
        return 2 * long >= len(self.labels)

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


@dataclass
class RowGroups:
    """A table's records, and the blocks into which subtotals and empty rows divide them."""

    layout: TableLayout
    totals: Suspects

    @cached_property
    def rows(self) -> RowNumbers:
        return np.setdiff1d(np.flatnonzero(self.layout.keep), self.totals.doubtful, assume_unique=True)

    @cached_property
    def _subtotals(self) -> RowNumbers:
        return np.array(sorted({*self.totals.proved, *self.totals.doubtful}), np.intp)

    @cached_property
    def blocks(self) -> RowNumbers:
        """The number of each record's block."""
        divides = self.layout.sheet.fill == 0
        divides[self._subtotals] = True
        return np.concatenate([[0], np.cumsum(np.diff(np.cumsum(divides)[self.rows]) > 0)])

    @property
    def is_divided(self) -> bool:
        return bool(len(self._subtotals) or self.blocks[-1])

    def has_one_in_each_block(self, places: RowNumbers) -> bool:
        return np.array_equal(self.blocks[places], np.arange(self.blocks[-1] + 1))

    def labelling(self) -> list[SparseColumn]:
        """The columns that are proved to label groups and those that may, the outermost first."""
        found: list[SparseColumn] = []
        for column in sorted(self._sparse(), key=lambda column: len(column.places)):
            before = self._columns[: self._columns.index(column.number)]
            column.leads = column.leads and set(before) <= {outer.number for outer in found}
            if self._judge(column, found):
                found.append(column)
        levels = [column for column in found if self._is_level(column, found)]
        for column in found:
            column.is_proved &= column in levels
        for outer, inner in list(pairwise(levels))[::-1]:
            outer.is_proved |= inner.is_proved and self._encloses(outer, inner)
        for outer, inner in pairwise(levels):
            inner.is_proved |= outer.is_proved and self._subdivides(inner, outer)
        is_proved = any(column.is_proved for column in found)
        return found if is_proved or self._have_members(found) else []

    def _is_level(self, column: SparseColumn, found: list[SparseColumn]) -> bool:
        """Whether it may be filled without a question, given the dividers and the other sparse columns."""
        others = [other for other in found if other is not column]
        twins = [
            other
            for other in others
            if column.has_one_for_each_group_of(other) or other.has_one_for_each_group_of(column)
        ]
        if not column.is_named and any(self._rank(twin) < self._rank(column) for twin in twins):
            return False
        if self.has_one_in_each_block(column.places):
            return True
        if not column.is_named and any(self._only_remarks_on(column, other) for other in others):
            return False
        # The records that would get their label from across a divider.
        starts = np.flatnonzero(np.diff(self.blocks)) + 1
        crossed = starts[column.group_of(starts) == column.group_of(starts - 1)]
        if not len(crossed):
            return True
        ends = self.group_ends(column.number)
        if np.any(np.searchsorted(ends, self.rows[crossed]) > np.searchsorted(ends, self.rows[crossed - 1])):
            return False
        return self._has_own_subtotals(column, crossed) or any(self._encloses(column, o) for o in others)

    def _only_remarks_on(self, column: SparseColumn, outer: SparseColumn) -> bool:
        """Whether it seldom divides the other's groups, or divides alike groups each in its own way."""
        if len(outer.places) >= len(column.places):
            return False
        counts = self._inner_counts(outer, column)
        if outer.number < column.number and np.mean(counts > 1) < 0.5:
            return True
        return self._repeats_members(outer) and not self._is_cycle(outer, column.number)

    @staticmethod
    def _rank(column: SparseColumn) -> tuple[bool, bool, int]:
        """Of columns with a value for the same groups, the lowest is their label."""
        return not column.is_named, len(set(column.labels)) < len(column.labels), column.number

    def group_ends(self, number: int) -> RowNumbers:
        """The subtotals that name one of this column's labels, in the column itself."""
        if not len(self._subtotals):
            return self._subtotals
        sheet = self.layout.sheet
        labels = set(sheet.cells_at(number, self.rows).drop_null().unique().to_pylist())
        cells = sheet.cells_at(number, self._subtotals).to_pylist()
        return self._subtotals[np.flatnonzero([group_in_total(cell or "") in labels for cell in cells])]

    def _has_own_subtotals(self, column: SparseColumn, crossed: RowNumbers) -> bool:
        """Whether more subtotals stand between its groups than anywhere within one."""
        above = np.diff(np.searchsorted(self._subtotals, self.rows), prepend=0)
        starts = column.places[:-1] + 1 if column.is_upward else column.places[1:]
        return bool(above[starts].min() > above[crossed].max()) if len(starts) else column.is_named

    def _inner_counts(self, outer: SparseColumn, inner: SparseColumn) -> RowNumbers:
        """How many inner labels each outer group has, or zeros if an inner group would span two."""
        counts = np.zeros(len(outer.places), np.intp)
        if not inner.lies_within(outer):
            # An outer label may have a row of its own, above the first inner one.
            records = np.flatnonzero(self.layout.sheet.fill[self.rows] > 1)
            firsts = np.append(records, -1)[np.searchsorted(records, outer.places)]
            headings = np.searchsorted(inner.places, firsts, "right")
            if inner.is_upward or outer.is_upward or np.any(headings <= inner.group_of(outer.places) + 1):
                return counts
        groups = outer.group_of(inner.places)
        return np.bincount(groups[(groups >= 0) & (groups < len(counts))], minlength=len(counts))

    def _encloses(self, outer: SparseColumn, inner: SparseColumn) -> bool:
        """Whether it is clearly a level above. Flags, too, may stand on the first rows of some groups."""
        if outer.is_prose or np.mean(self._inner_counts(outer, inner) > 1) < 0.5:
            return False
        if any(a == b for a, b in pairwise(outer.labels)):
            return False
        recurs = len(set(inner.labels)) <= 0.7 * len(inner.labels) and self._is_written_once(inner, [outer])
        return outer.number < inner.number or recurs

    def _subdivides(self, inner: SparseColumn, outer: SparseColumn) -> bool:
        """A remark may open each group by chance, so an inner level needs more signs."""
        are_divided = self._inner_counts(outer, inner) > 1
        if outer.leads and inner.leads:
            return bool(np.mean(are_divided) >= 0.5)
        has_sign = abs(inner.number - outer.number) == 1 or len(set(inner.labels)) < len(inner.labels)
        return bool(are_divided.all()) and has_sign and not inner.is_prose

    def _sparse(self) -> Iterator[SparseColumn]:
        """Most columns are ruled out by their first rows, and so are never read in full."""
        layout, sheet, head = self.layout, self.layout.sheet, self.rows[:_SEEN]
        if len(head) < 4 or np.mean(sheet.fill[head] < len(layout.names)) < 0.2:
            return
        leads, columns = True, self._columns
        for number in columns:
            cells, name = sheet.cells_at(number, head), layout.names[number]
            is_empty = np.asarray(cells.is_null())
            is_sparse = np.mean(is_empty & (sheet.fill[head] > 1)) >= 0.2
            leads = leads and bool(is_sparse) and number != columns[-1]
            if not is_sparse or (header_of(name).ends_with("remarks") and not is_named_as_code(name)):
                continue
            is_at_an_end = not is_empty[:3].all() or sheet.cells_at(number, self.rows[-1:])[0].is_valid
            if not (leads or (np.mean(is_empty) >= 0.45 and (is_at_an_end or self.is_divided))):
                continue
            if not self._may_label(number, cells.drop_null()[:_MOST_LABELS].to_pylist(), leads):
                leads = False
                continue
            is_valid = np.concatenate([piece.is_valid for piece in sheet.distincts(number)])
            places = np.flatnonzero(is_valid[self.rows])
            labels = sheet.cells_at(number, self.rows[places[:_MOST_LABELS]]).to_pylist()
            if labels and self._may_label(number, labels, leads):
                yield SparseColumn(number, places, labels, leads)

    @cached_property
    def _columns(self) -> list[int]:
        """Without one that numbers the rows."""
        first, *rest = self.layout.names
        is_numbered = self.layout.sheet.cells_at(first, self.rows[:3]).to_pylist() == ["1", "2", "3"]
        return rest if is_numbered else [first, *rest]

    def _may_label(self, number: int, labels: list[str], leads: bool) -> bool:
        """An amount that is written once must count once. A label seldom follows itself."""
        if number in self.layout.sheet.native or 2 * sum(a == b for a, b in pairwise(labels)) > len(labels):
            return False
        kinds = [kind_of(label) for label in labels[:20]]
        if 2 * kinds.count("number") <= len(kinds):
            return leads or 2 * kinds.count("boolean") <= len(kinds)
        if number == self._columns[0] and _are_in_order(labels):
            return True
        are_years = all(re.fullmatch(r"(19|20)\d\d", label) for label in labels)
        return is_named_as_code(self.layout.names[number]) or (are_years and _are_in_order(labels))

    def _judge(self, column: SparseColumn, outer: list[SparseColumn]) -> bool:
        """Whether it may label groups. Notes on the column which way, and whether that is proved."""
        places, labels, blocks = column.places, column.labels, self.blocks
        is_one_each = self.has_one_in_each_block(places)
        opens = places[0] <= (len(outer) if column.leads else 0) or self._follows_heading(places[0], outer)
        closes = places[-1] == len(blocks) - 1
        at_starts = bool(opens and np.all(blocks[places[1:]] > blocks[places[1:] - 1]))
        at_ends = bool(closes and np.all(blocks[places[:-1]] < blocks[places[:-1] + 1]))
        column.is_upward = bool(closes and (not opens or (at_ends and not at_starts)))
        if (is_one_each or at_starts or at_ends) and self._is_named_by_subtotals(column):
            column.is_proved = column.is_named = True
            return True
        if len(set(labels)) < 2:
            return False
        if not (opens or closes):
            return is_one_each and len(places) > 3 and not column.is_prose
        fits_blocks = at_ends if column.is_upward else at_starts
        if not (fits_blocks or self._is_written_once(column, outer)):
            return False
        is_alone = bool(np.all(self.layout.sheet.fill[self.rows[places]] == 1))
        if column.leads and not column.is_upward:
            column.is_proved = fits_blocks or is_alone or self._is_crossed(column)
            return True
        if is_alone or (fits_blocks and is_one_each) or self._repeats_members(column):
            column.is_proved = not (column.is_prose or self._has_other_label(column))
            return True
        is_nested = any(column.lies_within(other) for other in outer)
        return not column.is_prose and (fits_blocks or is_nested or self._looks_like_groups(column))

    def _follows_heading(self, place: int, outer: list[SparseColumn]) -> bool:
        return 0 < place <= len(outer) and bool(np.all(self.layout.sheet.fill[self.rows[:place]] == 1))

    def _is_named_by_subtotals(self, column: SparseColumn) -> bool:
        """Whether a subtotal such as "Berlin Total" stands between each label and the next."""
        rows = self.rows[column.places[:21]]
        after = self._subtotals[self._subtotals > rows[0]]
        ends = np.searchsorted(after, [*rows, self.layout.sheet.height][:21])
        # Its own is one of the last before the next label, below those of inner groups.
        spans = [after[max(start, end - 4) : end].tolist() for start, end in pairwise(ends)]
        if not all(spans):
            return False
        cells = self.layout.sheet.rows(row for span in spans for row in span)
        return all(
            any(
                _names(cell, label)
                for row in span
                for number, cell in enumerate(cells[row])
                if number == column.number or kind_of(cell) == "text"
            )
            for label, span in zip(column.labels, spans, strict=False)
        )

    def _is_written_once(self, column: SparseColumn, outer: list[SparseColumn]) -> bool:
        """Whether no label comes twice within one of the outer groups."""
        places = column.places[: len(column.labels)]
        parents = np.zeros(len(places), int)
        for other in outer:
            parents += np.searchsorted(other.places, places, "left" if other.is_upward else "right")
        return len(set(zip(parents.tolist(), column.labels, strict=True))) == len(places)

    def _members(self, column: SparseColumn, other: int) -> list[list[str]]:
        """Another column's cells in each of the first groups."""
        cells = self.layout.sheet.cells_at(other, self.rows[:_SEEN]).to_pylist()
        edges = [0, *column.places + 1] if column.is_upward else [*column.places, len(self.rows)]
        return [list(filter(None, cells[a:b])) for a, b in pairwise(edges[:_SEEN]) if b <= len(cells)]

    def _is_crossed(self, column: SparseColumn) -> bool:
        """The same few members come again in each group, and never twice in one."""
        inner = self._columns[self._columns.index(column.number) + 1]
        groups = self._members(column, inner)
        members = [member for group in groups for member in group]
        is_crossed = (
            self.layout.kinds.get(inner) != "number"
            and len(members) >= len(groups) + 2
            and all(len(set(group)) == len(group) for group in groups)
            and len(set(members)) <= 0.7 * len(members)
        )
        return is_crossed or self._repeats_members(column)

    def _repeats_members(self, column: SparseColumn) -> bool:
        """Some column runs through the same members in each group, though the last may stop early."""
        sizes = np.diff(column.places[:_MOST_LABELS])
        if sizes[0] < 2 or np.any(sizes != sizes[0]):
            return False
        return any(self._is_cycle(column, other) for other in self._columns[:_MOST_COLUMNS])

    def _is_cycle(self, column: SparseColumn, other: int) -> bool:
        first, *rest = self._members(column, other) or [[]]
        is_cycle = len(rest) > 0 and len(rest[0]) > 1 and len(set(first)) == len(first) > 1
        return is_cycle and all(group and group == first[: len(group)] for group in rest)

    def _has_other_label(self, column: SparseColumn) -> bool:
        """Where a full column already tells the groups apart, this one may only remark on a row."""
        for other in self._columns[:_MOST_COLUMNS]:
            groups = self._members(column, other)
            is_full = len(groups) > 1 and sum(map(len, groups)) >= 2 * len(groups)
            if (
                is_full
                and all(len(set(g)) == 1 for g in groups)
                and all(a[0] != b[0] for a, b in pairwise(groups))
            ):
                return True
        return False

    def _looks_like_groups(self, column: SparseColumn) -> bool:
        """With nothing else to go by: names, or ids and days in order, for several rows each."""
        labels = column.labels
        are_names = all(re.fullmatch(r"[^a-z\d@][^@!?]*", x) and not re.search(r"\d{4}", x) for x in labels)
        are_in_order = not column.is_upward and (labels == sorted(labels) or _are_in_order(labels))
        return (are_names or are_in_order) and bool(np.mean(np.diff(column.places) == 1) <= 0.25)

    def _have_members(self, columns: list[SparseColumn]) -> bool:
        """Leading labels are in doubt only above other labels, and not in a numbered list."""
        if not columns or not all(column.leads for column in columns):
            return True
        last = max(columns, key=lambda column: column.number)
        inner = self._columns[self._columns.index(last.number) + 1]
        has_labels = self.layout.kinds.get(inner) != "number" and len(self._columns) == len(self.layout.names)
        return (has_labels or self._looks_like_groups(last)) and len(self.rows) >= len(last.places) + 2


def _names(cell: str, label: str) -> bool:
    """Only Latin letters and digits bound a word."""
    return bool(re.search(rf"(?i)(?<![a-z0-9]){re.escape(label)}(?![a-z0-9])", cell))


def _are_in_order(labels: list[str]) -> bool:
    """As years and order numbers are."""
    numbers = [int(label) for label in labels if label.isdecimal() and len(label) < 19]
    return len(numbers) == len(labels) and sorted(numbers) in (numbers, numbers[::-1])
