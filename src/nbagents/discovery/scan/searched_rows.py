"""The rows that a search works on, and one measure's view of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nbagents.discovery.extreme_values import drawn_in
from nbagents.discovery.scan.free_text import WordIndex
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.scores import Floats, Ints, Mask, Tails, rank_scores
from nbagents.discovery.scan.significance import Explained
from nbagents.records.insights import ColumnPath, Condition, Measure

Moments = NDArray[np.datetime64]

FEW_LABELS = 60
"""A column with more is searched only for single labels that stand out."""
TIME_BLOCKS = 16
REPEATED = 0.05
"""Rows repeat one figure if they vary by less than this part of the variance among all rows."""


@dataclass(frozen=True, eq=False)
class SearchedRows:
    """Rows of one table, with what they can be grouped by."""

    places: Ints
    """Of each row among those fetched."""
    groupings: list[Grouping]
    texts: list[WordIndex]
    time: ColumnPath | None
    moments: Moments
    """To the second. Not-a-time where a row has none."""
    keys: list[Grouping]
    """Ids that recur, such as an order's. They make clusters, and are never named."""
    members: list[Grouping]
    """In a table of levels with one row for each member and time, the columns that tell the members apart."""

    def __len__(self) -> int:
        return len(self.places)

    def among(self, rows: Mask) -> Self:
        if rows.all():
            return self
        return replace(
            self,
            places=self.places[rows],
            groupings=[grouping.among(rows) for grouping in self.groupings],
            texts=[text.among(rows) for text in self.texts],
            moments=self.moments[rows],
            keys=[key.among(rows) for key in self.keys],
            members=[member.among(rows) for member in self.members],
        )

    @property
    def entities(self) -> list[Grouping]:
        return [g for g in [*self.groupings, *self.keys] if g.is_entity]

    @property
    def entity_clusterings(self) -> list[Ints]:
        return [g.clusters for g in self.entities]

    @cached_property
    def clusterings(self) -> list[Ints]:
        """The ways in which rows may be alike without being evidence of anything: by entity, and by time."""
        found = self.entity_clusterings
        dated = ~np.isnat(self.moments)
        if dated.any():
            days = self.moments.astype("datetime64[D]").astype(np.int64)
            days = np.unique(np.where(dated, days, days[dated].min() - 1), return_inverse=True)[1]
            found += [days, days * TIME_BLOCKS // (days.max() + 1)]
        return found

    @cached_property
    def _splits(self) -> list[tuple[Grouping, Ints, Ints]]:
        """Each kind of entity that often has several rows a day, with codes by day and by entity and day."""
        if not (keys := self.entities):
            return []
        days = np.unique(self.moments.astype("datetime64[D]"), return_inverse=True)[1]
        pairs = (np.unique(key.clusters * len(self) + days, return_inverse=True)[1] for key in keys)
        keyed = zip(keys, pairs, strict=True)
        return [(key, days, codes) for key, codes in keyed if codes.max() < 0.9 * len(self)]

    def without_repeats(self, scores: Floats) -> Mask:
        """All rows, or one for each order if its lines only repeat one figure, as they do its status."""
        found = np.ones(len(self), dtype=bool)
        for _, _, codes in self._splits:
            sizes = np.bincount(codes)
            within = scores - (np.bincount(codes, scores) / sizes)[codes]
            is_repeated = within @ within < REPEATED * scores.var() * (len(self) - len(sizes))
            if is_repeated and len(sizes) < found.sum():
                found = np.zeros_like(found)
                found[np.unique(codes, return_index=True)[1]] = True
        return found

    def repetition(self, scores: Floats) -> float:
        """How many rows count as one, where a person's figure for a date is split over several rows."""
        most = 1.0
        for key, days, codes in self._splits:
            left = scores - key.levels(scores)
            left = left - (np.bincount(days, left) / np.bincount(days))[days]
            together = float(np.sum(np.bincount(codes, left) ** 2)) / max(float(left @ left), 1e-9)
            size = float(np.bincount(codes)[codes].mean())
            # A real change makes such rows a little alike too, so only a close likeness counts.
            if together - 1 > (size - 1) / 2:
                most = max(most, together)
        return most

    def meeting(self, conditions: Sequence[Condition]) -> Mask:
        found = np.ones(len(self), dtype=bool)
        for condition in conditions:
            if condition.is_word:
                text = next(text for text in self.texts if text.path == condition.column)
                found &= text.holds(text.words.index(str(condition.label)))
            else:
                grouping = next(g for g in self.groupings if g.path == condition.column)
                found &= grouping.codes == grouping.labels.index(condition.label)
        return found


@dataclass(eq=False)
class Target:
    """A measure's numbers, on the rows that have one."""

    measure: Measure
    rows: SearchedRows
    values: Floats
    weights: Floats
    scope: list[Condition]
    """The currency or unit to which it is held."""
    weight: float
    """How much its findings matter, where the headline's count as 1."""
    barred: set[ColumnPath] = field(default_factory=set)
    """Columns that it can't be compared by, because the comparison would be true by definition."""
    kin: set[str] = field(default_factory=set)
    """The measures that it is computed from, goes into, or repeats."""
    fixed_by: set[ColumnPath] = field(default_factory=set)
    """Those of the barred columns whose labels leave it one value each."""
    sized_by: set[ColumnPath] = field(default_factory=set)
    """Columns whose groups differ in it because they differ in size."""
    open_since: np.datetime64 | None = None
    """From this time on, its numbers depend on how many rows have had time to end."""
    _crossed: dict[tuple[ColumnPath, ColumnPath], tuple[Floats, Floats]] = field(
        default_factory=dict, init=False
    )

    @cached_property
    def scores(self) -> Floats:
        return rank_scores(self.values)

    @cached_property
    def age_levels(self) -> Floats:
        """For each row, the mean score of those that began at about the same time."""
        times = self.rows.moments.astype(np.int64)
        blocks = np.searchsorted(np.quantile(times, np.arange(1, TIME_BLOCKS) / TIME_BLOCKS), times)
        return np.asarray((np.bincount(blocks, self.scores) / np.maximum(np.bincount(blocks), 1))[blocks])

    def unexplained(self) -> Explained:
        """Its scores, less what the rows' age explains if they end with time. A new plan has few leavers."""
        explained = Explained(self.scores)
        if self.open_since is not None:
            explained.accept(self.age_levels)
        return explained

    @cached_property
    def tails(self) -> Tails:
        return Tails(self.scores)

    @cached_property
    def calm_values(self) -> Floats:
        return self._drawn_in(self.values)

    @cached_property
    def _spread(self) -> float:
        return float(np.abs(self.calm_values - self.calm_values.mean()).sum())

    def share_of_spread(self, size: float) -> float:
        """A size against the rows' summed distance from their mean, which compares across measures."""
        # A small group far from all others is drawn in with the extremes, and so can outgrow the spread.
        return size / max(self._spread, 2 * size)

    def _drawn_in(self, values: Floats) -> Floats:
        return values if self.measure.kind == "rate" else drawn_in(values)

    def calmer_means(self, rows: Mask) -> tuple[float, float]:
        """The mean of some rows with their extreme values drawn in, and that without them."""
        values, weights = self.values[rows], self.weights[rows]
        calm = self._drawn_in(values)
        return _mean(calm, weights), _mean(values, weights * (calm == values))

    @property
    def groupings(self) -> list[Grouping]:
        return [grouping for grouping in self.rows.groupings if grouping.path not in self.barred]

    @property
    def dimensions(self) -> list[Grouping]:
        return [grouping for grouping in self.groupings if len(grouping) <= FEW_LABELS]

    def among(self, rows: Mask) -> Self:
        if rows.all():
            return self
        return replace(self, rows=self.rows.among(rows), values=self.values[rows], weights=self.weights[rows])

    def mean(self, rows: Mask) -> float:
        return _mean(self.values[rows], self.weights[rows])

    def crossed(self, first: Grouping, second: Grouping) -> tuple[Floats, Floats]:
        """The rows and their summed scores, for each pair of labels."""
        if known := self._crossed.get((second.path, first.path)):
            return known[0].T, known[1].T
        if (first.path, second.path) not in self._crossed:
            self._crossed[first.path, second.path] = first.crossed(second), first.crossed(second, self.scores)
        return self._crossed[first.path, second.path]


def _mean(values: Floats, weights: Floats) -> float:
    return float(values @ weights / weights.sum()) if weights.sum() else np.nan
