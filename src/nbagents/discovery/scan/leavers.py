"""Changes in how many leave, judged against how many were there. A growing firm loses more people."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nbagents.discovery.scan.candidates import SMALLEST_RATIO, Candidate
from nbagents.discovery.scan.changes import (
    Clock,
    Sides,
    by_cell,
    narrowed,
    placed,
    specific_changes,
)
from nbagents.discovery.scan.changing_counts import count_change, label_counts, rate_series
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.periods import TimeGrid
from nbagents.discovery.scan.scores import Floats, Mask
from nbagents.discovery.scan.searched_rows import Moments, SearchedRows
from nbagents.discovery.scan.significance import Tally
from nbagents.records.insights import Condition, Measure


class Leavers:
    """`ends` says when each of `everyone` left."""

    def __init__(
        self, everyone: SearchedRows, ends: Moments, dimensions: list[Grouping], measure: Measure
    ) -> None:
        self._everyone, self._ends, self._measure = everyone, ends, measure
        is_seen = _without_notices(everyone.moments, ends)
        self._rows = replace(everyone, time=measure.own_time, moments=ends).among(is_seen)
        self._dimensions = [grouping.among(is_seen) for grouping in dimensions]

    def changes(self, clock: Clock, tally: Tally) -> Iterator[Candidate]:
        rows = self._rows
        for grid in (grid for grid in clock.of(rows) if not grid.is_cycle):
            pairs = list(self._subgroups(grid, []))
            overall = rate_series([], by_cell(grid), self._exposure(grid, self._everyone.meeting([])))
            for shown in specific_changes(grid, overall, [inside for inside, _ in pairs], pairs, tally):
                if shown.series.where:
                    shown = narrowed(grid, shown, self._subgroups(grid, shown.series.where))
                insight, spans, when, before = placed(grid, shown, rows, self._measure, grid.exposure > 0)
                exposure = self._exposure(grid, self._everyone.meeting(insight.where))
                cells = by_cell(grid, rows.meeting(insight.where).astype(float))
                rates = [cells @ side / (exposure @ side or 1) for side in (when, before)]
                if max(rates) >= SMALLEST_RATIO * min(rates) and exposure @ when and exposure @ before:
                    yield from count_change(rows, grid, shown, insight, spans, (when, before), 1.0)

    def _subgroups(self, grid: TimeGrid, where: list[Condition]) -> Iterator[Sides]:
        among = self._everyone.meeting(where)
        for own, inside, rest in label_counts(grid, self._dimensions, self._rows.meeting(where)):
            is_inside = self._everyone.meeting(own)
            yield (
                rate_series(own, inside, self._exposure(grid, among & is_inside)),
                rate_series([], rest, self._exposure(grid, among & ~is_inside)),
            )

    def _exposure(self, grid: TimeGrid, among: Mask) -> Floats:
        """For each cell, its time multiplied by those who were there."""
        starts, ends = self._everyone.moments[among], self._ends[among]
        has_start = ~np.isnat(starts) & (self._everyone.time != self._rows.time)
        edges = grid.edges.astype(ends.dtype)
        joined = np.searchsorted(np.sort(starts[has_start]), edges) + np.count_nonzero(~has_start)
        present = np.maximum(joined - np.searchsorted(np.sort(ends[~np.isnat(ends)]), edges), 0)
        return np.asarray(grid.exposure * (present[:-1] + present[1:]) / 2)


def _without_notices(starts: Moments, ends: Moments) -> Mask:
    """The rows with an end. Ends after the last start are passed over if they thin out, as notices do."""
    has_end = ~np.isnat(ends)
    if np.isnat(starts).all() or not has_end.any():
        return has_end
    latest = np.nanmax(starts)
    later, earlier = ends > latest, (ends <= latest) & (ends > latest - (np.nanmax(ends) - latest))
    return has_end & ~later if later.sum() < earlier.sum() else has_end
