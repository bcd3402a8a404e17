"""A finding while the search still weighs it."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

import numpy as np

from nbagents.discovery.extreme_values import FEW_VALUES, is_swayed
from nbagents.discovery.scan.scores import Ints, Mask
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.significance import Family
from nbagents.records.insights import ColumnPath, Insight

SMALLEST_SHIFT = 0.1
"""In standard deviations. Less is not worth a reader's time, however certain it is."""
SMALLEST_RATIO = 1.25
"""For a rate or a count, which can change by much while moving little against its spread."""

Span = tuple[np.datetime64, np.datetime64]
"""From one day, and before another."""


@dataclass(eq=False)
class Candidate:
    insight: Insight
    family: Family
    z: float
    importance: float
    """Its size as a share of its measure's whole spread, times the measure's weight."""
    places: Ints
    """The fetched rows that meet its conditions."""
    target: Target | None = None
    other: Target | None = None
    """For a relation, the second measure's."""
    spans: tuple[Span, Span] | None = None
    """The times that `inside` and `outside` are of. Another time inside the second is not part of it."""
    gap_before: float = np.nan
    """For a subgroup's change, by how much its mean exceeded the other rows' in the time of `outside`."""
    periods: tuple[float, float] = (1, 1)
    """By which counts in those times are divided."""

    @property
    def columns(self) -> frozenset[ColumnPath]:
        """All that it speaks of, apart from time."""
        found = self.insight
        others = [*(found.other.columns if found.other else []), found.by, found.within]
        return frozenset([*found.measure.columns, *(c.column for c in found.where), *filter(None, others)])

    @property
    def rises(self) -> bool:
        return self.insight.inside > self.insight.outside


class Figures(TypedDict):
    """The fields of an insight that compare two sets of rows."""

    inside: float
    outside: float
    rows: int
    size: float
    medians: NotRequired[tuple[float, float]]
    without_extremes: NotRequired[bool]


def compared(target: Target, inside: Mask, outside: Mask, direction: float) -> Figures | None:
    """An insight's figures, unless the means contradict the scores or differ too little to matter.

    Its size is that with each side's extreme values drawn in, so that a few rows can't decide its rank.
    """
    rows, others = int(inside.sum()), int(outside.sum())
    if not rows or not others:
        return None
    means = target.mean(inside), target.mean(outside)
    shift = abs(target.scores[inside].mean() - target.scores[outside].mean())
    is_multiple = target.measure.kind == "rate" and max(means) >= SMALLEST_RATIO * min(means)
    if shift < SMALLEST_SHIFT and not is_multiple:
        return None
    calm, usual = zip(target.calmer_means(inside), target.calmer_means(outside), strict=True)
    is_turned = (means[0] - means[1]) * direction <= 0
    here, there = usual if is_turned else means
    if (here - there) * direction <= 0 or (calm[0] - calm[1]) * direction <= 0:
        return None
    size = excess(calm[0], calm[1], rows, others)
    if rows <= FEW_VALUES:  # Most of so few may be extreme, which only the other rows can show.
        among_all = target.calm_values[inside].mean(), target.calm_values[outside].mean()
        size = min(size, excess(*among_all, rows, others))
    figures = Figures(inside=here, outside=there, rows=rows, size=size)
    if is_swayed(means, (usual[0], usual[1])):
        figures["medians"] = float(np.median(target.values[inside])), float(np.median(target.values[outside]))
        figures["without_extremes"] = bool(is_turned)
    return figures


def excess(inside: float, outside: float, rows: float, others: float) -> float:
    """How far a group's total is from what the mean of both groups would give it."""
    return abs(inside - outside) * rows * others / max(rows + others, 1)
