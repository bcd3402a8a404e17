"""A piece of a column, held so that what recurs in it is worked on once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

_TRIED = 10_000
BoolArray = npt.NDArray[np.bool_]


@dataclass(frozen=True)
class DistinctCells:
    """A piece of a column as its distinct values, so that what recurs is worked on once."""

    values: pa.Array
    places: npt.NDArray[np.int32] | None = None
    """Each cell's place among the values. None where few recur, and the values are the cells."""

    @classmethod
    def of(cls, cells: pa.Array) -> Self:
        if not _recur(cells):
            return cls(cells)
        encoded = cells.dictionary_encode(null_encoding="encode")
        return cls(encoded.dictionary, encoded.indices.to_numpy())

    @property
    def counts(self) -> npt.NDArray[np.intp]:
        if self.places is None:
            return np.ones(len(self.values), np.intp)
        return np.bincount(self.places, minlength=len(self.values))

    @property
    def is_valid(self) -> BoolArray:
        valid = np.asarray(self.values.is_valid())
        return valid if self.places is None else valid.take(self.places)

    @property
    def is_mostly_unique(self) -> bool:
        """As codes and free text are. A short column doesn't show it."""
        return self.places is None and len(self.values) >= _TRIED and not _recur(self.values)

    def every_cell(self) -> pa.Array:
        return self.spread(self.values)

    def spread(self, one_per_value: pa.Array) -> pa.Array:
        """Turns a result for each value into one for each cell."""
        return one_per_value if self.places is None else one_per_value.take(self.places)

    def at(self, rows: list[int]) -> list[str | None]:
        return list(self.take(np.array(rows, np.intp)).to_pylist())

    def take(self, rows: npt.NDArray[np.intp]) -> pa.Array:
        return self.values.take(rows if self.places is None else self.places[rows])

    def where(self, kept: npt.NDArray[np.bool_]) -> "DistinctCells":
        """The kept rows. A value that only other rows hold, such as the header, becomes null."""
        if kept.all():
            return self
        if self.places is None:
            # Usually only a header is left out, and a slice copies nothing.
            first = int(kept.argmax())
            return DistinctCells(self.values[first:] if kept[first:].all() else pc.filter(self.values, kept))
        rest = DistinctCells(self.values, self.places[kept])
        return DistinctCells(blanked(self.values, rest.counts == 0), rest.places)


def _recur(cells: pa.Array) -> bool:
    return len(cells) >= _TRIED and 2 * len(cells[:_TRIED].unique()) <= _TRIED


def blanked(values: pa.Array, where: pa.Array | BoolArray) -> pa.Array:
    """The values, with nulls at these places."""
    # Given a single null instead, older releases of pyarrow garble the text of a slice.
    return pc.if_else(where, pa.nulls(len(values), values.type), values)


def tally(values: pa.Array, counts: npt.NDArray[np.intp]) -> Iterator[tuple[str, int]]:
    """Each value that isn't null, with the sum of its counts."""
    encoded = values.dictionary_encode(null_encoding="encode")
    sums = np.bincount(encoded.indices.to_numpy(), counts, len(encoded.dictionary))
    pairs = zip(encoded.dictionary.to_pylist(), sums.astype(int).tolist(), strict=True)
    return ((value, count) for value, count in pairs if value is not None)


def text_buffers(column: pa.Array) -> tuple[npt.NDArray[np.int32], npt.NDArray[np.uint8]]:
    """Where each text starts, with the end of the last, and the bytes that they point into."""
    _, offsets, data = column.buffers()
    starts = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset)
    return starts, np.frombuffer(data or b"", np.uint8)
