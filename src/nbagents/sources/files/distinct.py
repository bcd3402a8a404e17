"""A piece of a column as its distinct values, so that what recurs is worked on once."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

Counts = npt.NDArray[np.intp]
_TRIED = 10_000


@dataclass(frozen=True)
class Distinct:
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
    def counts(self) -> Counts:
        if self.places is None:
            return np.ones(len(self.values), np.intp)
        return np.bincount(self.places, minlength=len(self.values))

    def spread(self, one_per_value: pa.Array) -> pa.Array:
        """One for each cell."""
        return one_per_value if self.places is None else one_per_value.take(self.places)

    def at(self, rows: list[int]) -> list[str | None]:
        return list(self.values.take(rows if self.places is None else self.places[rows]).to_pylist())

    def where(self, kept: npt.NDArray[np.bool_]) -> "Distinct":
        """A value that only other rows hold, such as the header, becomes null."""
        if kept.all():
            return self
        if self.places is None:
            # Usually only a header is left out, and a slice copies nothing.
            first = int(kept.argmax())
            return Distinct(self.values[first:] if kept[first:].all() else self.values.filter(kept))
        rest = Distinct(self.values, self.places[kept])
        return Distinct(pc.if_else(rest.counts > 0, self.values, None), rest.places)


def _recur(cells: pa.Array) -> bool:
    return len(cells) >= _TRIED and 2 * len(cells[:_TRIED].unique()) <= _TRIED


def tally(values: pa.Array, counts: Counts) -> Iterator[tuple[str, int]]:
    """Each value that isn't null, with the sum of its counts."""
    encoded = values.dictionary_encode(null_encoding="encode")
    sums = np.bincount(encoded.indices.to_numpy(), counts, len(encoded.dictionary))
    pairs = zip(encoded.dictionary.to_pylist(), sums.astype(int).tolist(), strict=True)
    return ((value, count) for value, count in pairs if value is not None)
