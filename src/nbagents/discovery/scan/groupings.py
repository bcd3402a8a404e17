"""A column's labels as whole numbers, for counting."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.discovery.scan.scores import Floats, Ints, Mask
from nbagents.records.insights import ColumnPath, Condition
from nbagents.records.semantics import Label


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row's place in `labels`. Rows with no label have the place after the last."""

    path: ColumnPath
    labels: list[Label]
    codes: Ints
    is_entity: bool = False
    """Its labels are many or name individuals, so each may have a level of its own by chance."""

    @classmethod
    def of(cls, path: ColumnPath, cells: pa.Array) -> Self:
        labels = pc.unique(cells).drop_null().sort()
        codes = pc.index_in(cells, labels).fill_null(len(labels)).to_numpy().astype(np.intp)
        if pa.types.is_decimal(labels.type):
            labels = labels.cast(pa.float64())
        return cls(path, labels.to_pylist(), codes)

    def __len__(self) -> int:
        return len(self.labels)

    def among(self, rows: Mask) -> Self:
        return self if rows.all() else replace(self, codes=self.codes[rows])

    def largest(self, most: int) -> Self:
        """With only the labels that have most rows."""
        kept = np.argsort(-self.sizes, kind="stable")[:most]
        codes = np.full(len(self) + 1, len(kept))
        codes[kept] = np.arange(len(kept))
        return replace(self, labels=[self.labels[code] for code in kept], codes=codes[self.codes])

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self) + 1)[:-1]

    @cached_property
    def clusters(self) -> Ints:
        """The codes, with each row that has no label in a cluster of its own."""
        unlabelled = self.codes == len(self)
        return np.where(unlabelled, len(self) + np.cumsum(unlabelled), self.codes)

    def totals(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.codes, values, len(self) + 1)[:-1], dtype=float)

    def levels(self, values: Floats) -> Floats:
        """For each row, the mean of the rows that share its label."""
        means = np.bincount(self.codes, values) / np.maximum(np.bincount(self.codes), 1)
        return np.asarray(means[self.codes])

    def crossed(self, other: "Grouping", values: Floats | None = None) -> Floats:
        """The rows, or their summed values, for each label of this and each of the other."""
        shape = len(self) + 1, len(other) + 1
        cells = np.bincount(self.codes * shape[1] + other.codes, values, shape[0] * shape[1])
        return cells.reshape(shape)[:-1, :-1].astype(float)

    def homes(self, other: "Grouping") -> Ints:
        """For each label, its commonest code in the other, or with very many labels any one of its codes."""
        shape = len(self) + 1, len(other) + 1
        if shape[0] * shape[1] <= 1_000_000:
            cells = np.bincount(self.codes * shape[1] + other.codes, minlength=shape[0] * shape[1])
            return np.asarray(cells.reshape(shape).argmax(axis=1))
        seen = np.zeros(shape[0], dtype=np.intp)
        seen[self.codes] = other.codes
        return seen

    def settles(self, other: "Grouping") -> float:
        """How far this one's label fixes the other's, as a share of the rows after each label's first."""
        labelled, present = self.codes < len(self), int(np.count_nonzero(self.sizes))
        agreeing = np.count_nonzero((self.homes(other)[self.codes] == other.codes) & labelled)
        return float((agreeing - present) / max(int(labelled.sum()) - present, 1))

    def condition(self, code: int) -> Condition:
        return Condition(column=self.path, label=self.labels[code])
