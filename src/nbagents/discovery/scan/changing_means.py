"""Trends, steps, bursts and seasons in a measure's mean, overall and in subgroups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from nbagents.discovery.extreme_values import drawn_in
from nbagents.discovery.scan.candidates import Candidate, compared
from nbagents.discovery.scan.changes import (
    FEWEST_ROWS,
    TREND_REACH,
    Clock,
    Sides,
    by_cell,
    by_label,
    large_labels,
    narrowed,
    placed,
    searched_over_time,
    specific_changes,
)
from nbagents.discovery.scan.periods import TimeGrid
from nbagents.discovery.scan.scores import Floats, Mask, Tails, standardised, tamed
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.shape_search import Series, Shown
from nbagents.discovery.scan.significance import Explained, Tally
from nbagents.records.insights import Condition

MANY_ROWS = 200
UNSKEWED = 0.6
FEWEST_IN_WINDOW = 5
FEWEST_UNUSUAL = 8
"""Rows that differ from the usual number, as the few with a rare outcome do."""


def changing_means(target: Target, clock: Clock, tally: Tally, *, within: bool) -> Iterator[Candidate]:
    dated = _comparable_rows(target)
    if dated.sum() < FEWEST_ROWS or not np.ptp(target.values[dated]):
        return
    means = _Means(target.among(dated))
    is_to_midnight = target.measure.kind == "duration" and _ends_at_midnight(means.target)
    for grid in (grid for grid in clock.of(means.rows) if not (is_to_midnight and grid.grain == "hour")):
        overall = means.overall(grid)
        pairs = list(means.subgroups(grid)) if within else []
        # A subgroup is measured best alone, but only if nothing moves the other rows.
        own = [_gap(*pair) for pair in pairs] + [inside for inside, rest in pairs if rest.is_flat]
        stronger: list[Floats] = []
        for shown in specific_changes(grid, overall, own, pairs, tally):
            if shown.series.where:
                shown = narrowed(grid, shown, means.subgroups(grid, shown.series.where))
            if found := means.candidate(grid, shown, stronger):
                yield found


class _Means:
    """A measure's scores, as series over time."""

    def __init__(self, target: Target) -> None:
        self.target, self.rows, left = target, target.rows, _without_standing_levels(target)
        # A change is sized against the spread that standing differences leave.
        self.scores, self._spread_left = standardised(left), max(float(left.std()), 0.2)
        self.squares, self._tails = self.scores**2, Tails(self.scores)
        self._is_unusual = target.values != np.median(target.values)
        # When most rows hold one number, a few cells can be without any spread by chance.
        self._is_lumpy = bool(self._is_unusual.mean() < 0.5)
        self._once = self.rows.without_repeats(target.values)
        self._repetition = self.rows.among(self._once).repetition(self.scores[self._once])

    def series(
        self, where: list[Condition], rows: Floats, totals: Floats, squares: float, least: float = 0
    ) -> Series:
        """From each cell's rows and summed scores. `least` is the lowest noise to believe."""
        count, means = float(rows.sum()), totals / np.maximum(rows, 1)
        spare = count - np.count_nonzero(rows)
        noise = max(least, self._repetition * float(squares - totals @ means) / spare) if spare >= 30 else 0.0
        if self._is_lumpy:
            noise = self._repetition * max(1.0, squares / count - (totals.sum() / count) ** 2)

        def caution(window: Floats) -> float:
            if not noise:
                return 1.0  # A period is about one row, and the test of the series allows for its tails.
            return self._tails.caution(float(window @ rows), float(window @ totals), count, totals.sum())

        return Series(where, means, rows, noise, caution)

    def overall(self, grid: TimeGrid) -> Series:
        part, scores = replace(grid, cells=grid.cells[self._once]), self.scores[self._once]
        return self.series([], by_cell(part), by_cell(part, scores), self.squares[self._once].sum())

    def subgroups(self, grid: TimeGrid, where: Sequence[Condition] = ()) -> Iterator[Sides]:
        """Each large label's series with that of the other rows, among those that meet some conditions."""
        among = self.rows.meeting(where) & self._once
        part = replace(grid, cells=grid.cells[among])
        scores, squares = self.scores[among], self.squares[among]
        whole = by_cell(part), by_cell(part, scores), squares.sum()
        least = self.series([], *whole).noise / 2
        for grouping in searched_over_time(self.target.dimensions, grid):
            grouping = grouping.among(among)
            cells = by_label(part, grouping), by_label(part, grouping, scores), grouping.totals(squares)
            for code in large_labels(grouping, grid):
                rows, totals, squared = (each[code] for each in cells)
                rest = self.series([], whole[0] - rows, whole[1] - totals, whole[2] - squared)
                yield self.series([grouping.condition(code)], rows, totals, squared, least), rest

    def candidate(self, grid: TimeGrid, shown: Shown, stronger: list[Floats]) -> Candidate | None:
        """`stronger` holds the rows of the subgroups' changes so far, and gains this one's."""
        target, rows, is_seen = self.target, self.rows, by_cell(grid) > 0
        insight, spans, when, before = placed(grid, shown, rows, target.measure, is_seen)
        among = rows.meeting(shown.series.where)
        inside, outside = among & when[grid.cells], among & before[grid.cells]
        fewest = FEWEST_UNUSUAL if self._is_lumpy else FEWEST_IN_WINDOW if len(rows) > 2 * len(is_seen) else 1
        figures = compared(target, inside, outside, 1 if insight.peak else shown.z)
        unusual = np.sum((inside | outside) & self._is_unusual)
        if not figures or min(inside.sum(), outside.sum()) < fewest or unusual < FEWEST_UNUSUAL:
            return None
        insight = insight.model_copy(update={**figures, "where": [*target.scope, *insight.where]})
        insight.size *= TREND_REACH if insight.kind == "trend" else 1
        # The evidence must stand beside the stronger changes, and with an order's rows counted as one.
        explained, effect, given = Explained(self.scores), inside.astype(float), [among.astype(float)]
        strict, plain = (
            explained.z(effect, rows.entity_clusterings, given + stronger),
            explained.z(effect, (), given),
        )
        z = min(abs(shown.z), abs(strict))
        if plain and not (stronger and shown.series.where):
            # Other changes may drown this one among the rows, though it is clear in the series.
            z = max(z, abs(shown.z) * min(1.0, strict / plain))
        stronger += [effect, *given] if shown.series.where else []
        importance = target.weight * target.share_of_spread(insight.size) / self._spread_left
        found = Candidate(insight, shown.family, z, importance, rows.places[among], target, spans=spans)
        found.gap_before = insight.outside - target.mean(~among & before[grid.cells])
        return found


def _ends_at_midnight(span: Target) -> bool:
    """From a time of day to a bare date, a later start is always a shorter span."""
    ends = span.rows.moments.astype(np.int64) + np.round(span.values * 86400)
    return not np.any(ends % 86400)


def _comparable_rows(target: Target) -> Mask:
    """The dated rows, less those whose numbers an end of the data has skewed."""
    dated = ~np.isnat(target.rows.moments)
    if target.open_since is not None:
        dated &= target.rows.moments < target.open_since
    if is_running_total(target):
        return np.zeros_like(dated)
    if target.measure.kind != "duration" or dated.sum() < FEWEST_ROWS:
        return dated
    starts = target.rows.moments.astype(np.int64) / 86400
    ends, longest = (starts + target.values)[dated], np.quantile(target.values, 0.95)
    if ends.std() < 1e-6 or starts[dated].std() < 1e-6 or np.corrcoef(starts[dated], ends)[0, 1] < 0.2:
        return np.zeros_like(dated)  # With an end that ignores its start, an earlier start is always longer.
    is_cut = ends.max() - starts[dated].max() < longest / 2
    # In an export by end date, the earliest starts are there only if they took long.
    dated &= starts >= ends.min() - max(np.quantile(target.values, 0.05), 1)
    dated &= starts <= ends.max() - longest if is_cut else True
    # A finding's figures take in the skewed rows too, so those must be few.
    return dated if dated.mean() >= UNSKEWED else np.zeros_like(dated)


def is_running_total(target: Target) -> bool:
    """Whether a level keeps rising, overall or in each group of a column, so that its rise is no news."""
    if target.measure.add != "last":
        return False
    for codes in [np.zeros(len(target.rows), np.intp), *(grouping.codes for grouping in target.groupings)]:
        order = np.lexsort((target.rows.moments, codes))
        rises = np.diff(target.values[order])[np.diff(codes[order]) == 0]
        if np.all(rises >= 0) and 2 * np.count_nonzero(rises) >= len(rises):
            return True
    return False


def _without_standing_levels(target: Target) -> Floats:
    """Scores from which big and lasting differences, as between shops, are taken out."""
    scores, dates = tamed(target.values), standardised(target.rows.moments.astype(np.int64).astype(float))
    for grouping in target.groupings:
        levels = grouping.levels(scores)
        is_big = len(target.rows) >= 8 * len(grouping) and 0.25 < levels.var() / scores.var() < 0.9999
        if is_big and grouping.levels(dates).var() < 0.2:
            scores = scores - levels
    # Among many rows, a batch of typing errors would drown a change. Among few, a spike needs its height.
    return drawn_in(scores) if len(scores) >= MANY_ROWS and target.measure.kind != "rate" else scores


def _gap(inside: Series, rest: Series) -> Series:
    """A subgroup less the other rows, in which whatever moves them all cancels."""
    both = np.maximum(inside.weights + rest.weights, 1)
    noise = max(inside.noise, rest.noise) if inside.noise else 0.0
    return replace(
        inside, values=inside.values - rest.values, weights=inside.weights * rest.weights / both, noise=noise
    )
