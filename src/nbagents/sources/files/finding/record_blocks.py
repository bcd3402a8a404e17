"""A table's records, and the blocks into which subtotals and empty rows divide them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nbagents.sources.files.finding.row_figures import RowNumbers, Suspects
from nbagents.sources.files.finding.row_labels import group_in_total
from nbagents.sources.files.finding.table_layout import TableLayout


@dataclass
class RecordBlocks:
    """A row is numbered as in the sheet. A place counts only the records."""

    layout: TableLayout
    totals: Suspects

    @cached_property
    def rows(self) -> RowNumbers:
        return np.setdiff1d(np.flatnonzero(self.layout.keep), self.totals.doubtful, assume_unique=True)

    @cached_property
    def columns(self) -> list[int]:
        """Without one that numbers the rows."""
        first, *rest = self.layout.names
        is_numbered = self.layout.sheet.cells_at(first, self.rows[:3]).to_pylist() == ["1", "2", "3"]
        return rest if is_numbered else [first, *rest]

    @cached_property
    def subtotals(self) -> RowNumbers:
        return np.array(sorted({*self.totals.proved, *self.totals.doubtful}), np.intp)

    @cached_property
    def blocks(self) -> RowNumbers:
        """The number of each record's block."""
        divides = self.layout.sheet.fill == 0
        divides[self.subtotals] = True
        return np.concatenate([[0], np.cumsum(np.diff(np.cumsum(divides)[self.rows]) > 0)])

    @property
    def is_divided(self) -> bool:
        return bool(len(self.subtotals) or self.blocks[-1])

    def has_one_in_each_block(self, places: RowNumbers) -> bool:
        return np.array_equal(self.blocks[places], np.arange(self.blocks[-1] + 1))

    def are_headings(self, places: RowNumbers) -> bool:
        """Whether each of these records has only one cell."""
        return bool(np.all(self.layout.sheet.fill[self.rows[places]] == 1))

    def group_ends(self, number: int) -> RowNumbers:
        """The subtotals that name one of this column's labels, in the column itself."""
        if not len(self.subtotals):
            return self.subtotals
        sheet = self.layout.sheet
        labels = set(sheet.cells_at(number, self.rows).drop_null().unique().to_pylist())
        cells = sheet.cells_at(number, self.subtotals).to_pylist()
        return self.subtotals[np.flatnonzero([group_in_total(cell or "") in labels for cell in cells])]
