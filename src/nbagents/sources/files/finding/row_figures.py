"""Some rows of a table as figures and labels, and whether figures agree."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from nbagents.sources.files.column_types.numbers import to_numbers
from nbagents.sources.files.column_types.text_columns import CellKind, TypedColumn, kind_of
from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.grid import PIECE_ROWS
from nbagents.sources.files.text_sheet import TextSheet

FloatArray = npt.NDArray[np.float64]
RowNumbers = npt.NDArray[np.intp]


@dataclass
class Suspects:
    """Rows that are no records, and rows that may be none."""

    proved: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)


@dataclass
class RowFigures:
    """Each array has a row for each of `rows`. Cells are read when they are first needed."""

    sheet: TextSheet
    rows: RowNumbers
    typed: Mapping[int, TypedColumn]
    kinds: Mapping[int, CellKind]
    _cells: dict[int, pa.Array] = field(default_factory=dict)
    _words: dict[int, dict[int, str]] = field(default_factory=dict)

    def of(self, rows: RowNumbers) -> "RowFigures":
        return (
            self if np.array_equal(rows, self.rows) else RowFigures(self.sheet, rows, self.typed, self.kinds)
        )

    @cached_property
    def numbers(self) -> list[int]:
        """A few labels among its figures may have kept a column from being typed."""
        return [c for c, typed in self.typed.items() if typed.is_number or self.kinds.get(c) == "number"]

    @cached_property
    def worded(self) -> list[int]:
        """The places of the other columns, among all."""
        return [place for place, column in enumerate(self.typed) if column not in self.numbers]

    def cells(self, column: int) -> pa.Array:
        """Those of a long table are read anew each time, so that it is never all in memory."""
        if column in self._cells:
            return self._cells[column]
        cells = self.sheet.cells_at(column, self.rows)
        if len(self.rows) <= PIECE_ROWS:
            self._cells[column] = cells
        return cells

    @cached_property
    def values(self) -> FloatArray:
        """A column for each of `numbers`, with NaN where a cell holds none."""
        values = np.empty((len(self.rows), len(self.numbers)), order="F")
        for place, column in enumerate(self.numbers):
            typed = self.typed[column]
            read = typed.convert if typed.is_number else partial(to_numbers, mark=self.sheet.decimal or ",")
            values[:, place] = as_floats(self.sheet.cells_at(column, self.rows, read))
        return values

    @cached_property
    def empty(self) -> BoolArray:
        """A column for each of the table's."""
        return np.stack([np.asarray(self.cells(column).is_null()) for column in self.typed], axis=1)

    def words(self, place: int) -> dict[int, str]:
        """The cells of a row that hold text, by their columns."""
        if place not in self._words:
            own, at = (self, place) if len(self.rows) <= PIECE_ROWS else (self.of(self.rows[[place]]), 0)
            row = {column: own.cells(column)[at].as_py() or "" for column in self.typed}
            self._words[place] = {column: cell for column, cell in row.items() if kind_of(cell) == "text"}
        return self._words[place]

    def label(self, place: int) -> str:
        return next(iter(self.words(place).values()), "")


def as_floats(values: pa.Array) -> FloatArray:
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


def last_digit(values: FloatArray) -> FloatArray:
    """What one in each value's last place is worth."""
    step = np.full(values.shape, 1e-6)
    for digits in range(5, -1, -1):
        step[np.abs(np.round(values, digits) - values) < 1e-9] = 10.0**-digits
    return step


def grain(values: FloatArray) -> float:
    """What the first values are all multiples of. Round figures agree by chance more often."""
    some = np.abs(values[:1000])
    return max(int(np.gcd.reduce(np.round(some[some < 1e12] * 1e4).astype(np.int64))), 1) / 1e4


def agree(values: FloatArray, sums: FloatArray, counts: FloatArray | int, share: float = 0.01) -> BoolArray:
    """Within what the rounding of `counts` rows can add up to, and within a `share` of the value."""
    slack = np.minimum(last_digit(values) * (0.5 + np.sqrt(np.maximum(counts, 0))), share * np.abs(values))
    return (values != 0) & (np.abs(values - sums) <= slack + 1e-9 * np.abs(values))  # type: ignore[no-any-return]
