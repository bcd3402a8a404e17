"""Trends, steps, bursts and seasons in a measure's mean, overall and in subgroups."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nbagents.discovery.scan.candidates import Candidate, compared
from nbagents.discovery.scan.changes import (
    FEWEST_ROWS,
    TREND_REACH,
    Clock,
    by_cell,
    by_label,
    large_labels,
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

FEWEST_IN_WINDOW = 8


def changing_means(target: Target, clock: Clock, tally: Tally, *, within: bool) -> Iterator[Candidate]:
    dated = _comparable_rows(target)
    if dated.sum() < FEWEST_ROWS or not np.ptp(target.values[dated]):
        return
    means = _Means(target.among(dated))
    for grid in clock.of(means.rows):
        overall = means.series([], by_cell(grid), by_cell(grid, means.scores), means.squares.sum())
        pairs = list(means.subgroups(grid, overall)) if within else []
        # A subgroup is measured best alone, but only if nothing moves the other rows.
        own = [_gap(*pair) for pair in pairs] + [inside for inside, rest in pairs if rest.is_flat]
        stronger: list[Floats] = []
        for shown in specific_changes(grid, overall, own, pairs, tally):
            if found := means.candidate(grid, shown, stronger):
                yield found


class _Means:
    """A measure's scores, as series over time."""

    def __init__(self, target: Target) -> None:
        self.target, self.rows, self.scores = target, target.rows, _without_standing_levels(target)
        self.squares, self._tails = self.scores**2, Tails(self.scores)
        self._is_unusual = target.values != np.median(target.values)
        # When most rows hold one number, a few cells can be without any spread by chance.
        self._is_lumpy = bool(self._is_unusual.mean() < 0.5)

    def series(
        self, where: list[Condition], rows: Floats, totals: Floats, squares: float, least: float = 0
    ) -> Series:
        """From each cell's rows and summed scores. `least` is the lowest noise to believe."""
        count, means = float(rows.sum()), totals / np.maximum(rows, 1)
        spare = count - np.count_nonzero(rows)
        noise = max(least, float(squares - totals @ means) / spare) if spare >= 30 else 0.0
        if self._is_lumpy:
            noise = max(1.0, squares / count - (totals.sum() / count) ** 2)

        def caution(window: Floats) -> float:
            return self._tails.caution(float(window @ rows), float(window @ totals), count, totals.sum())

        return Series(where, means, rows, noise, caution)

    def subgroups(self, grid: TimeGrid, overall: Series) -> Iterator[tuple[Series, Series]]:
        """Each large label's series, with that of the other rows."""
        all_totals, all_squares = overall.values * overall.weights, self.squares.sum()
        for grouping in searched_over_time(self.target.dimensions, grid):
            rows, totals = by_label(grid, grouping), by_label(grid, grouping, self.scores)
            squares = grouping.totals(self.squares)
            for code in large_labels(grouping, grid):
                own = rows[code], totals[code], squares[code]
                rest = overall.weights - own[0], all_totals - own[1], all_squares - own[2]
                yield self.series([grouping.condition(code)], *own, overall.noise / 2), self.series([], *rest)

    def candidate(self, grid: TimeGrid, shown: Shown, stronger: list[Floats]) -> Candidate | None:
        """`stronger` holds the rows of the subgroups' changes so far, and gains this one's."""
        target, rows, is_seen = self.target, self.rows, by_cell(grid) > 0
        insight, spans, when, before = placed(grid, shown, rows, target.measure, is_seen)
        among = rows.meeting(shown.series.where)
        inside, outside = among & when[grid.cells], among & before[grid.cells]
        fewest = FEWEST_IN_WINDOW if self._is_lumpy or len(rows) > 2 * len(is_seen) else 2
        figures = compared(target, inside, outside, 1 if insight.peak else shown.z)
        unusual = np.sum((inside | outside) & self._is_unusual)
        if not figures or min(inside.sum(), outside.sum()) < fewest or unusual < FEWEST_IN_WINDOW:
            return None
        insight = insight.model_copy(update=figures | {"where": [*target.scope, *insight.where]})
        insight.size *= TREND_REACH if insight.kind == "trend" else 1
        # The evidence must stand beside the stronger changes, and with an order's rows counted as one.
        explained, effect, given = Explained(self.scores), inside.astype(float), [among.astype(float)]
        strict, plain = (
            explained.z(effect, rows.entity_clusterings, given + stronger),
            explained.z(effect, (), given),
        )
        z = abs(shown.z) * (min(1.0, strict / plain) if plain else 1.0)
        stronger += [effect, *given] if shown.series.where else []
        importance = target.weight * insight.size / target.spread
        return Candidate(
            insight, shown.family, max(z, 0), importance, rows.places[among], target, spans=spans
        )


def _comparable_rows(target: Target) -> Mask:
    """The dated rows, less those of a duration that the end of the data has cut short."""
    dated = ~np.isnat(target.rows.moments)
    if _is_running_total(target):
        return np.zeros_like(dated)
    if target.measure.kind != "duration" or dated.sum() < FEWEST_ROWS:
        return dated
    starts = target.rows.moments.astype(np.int64) / 86400
    ends, longest = (starts + target.values)[dated], np.quantile(target.values, 0.95)
    if ends.std() < 1e-6 or starts[dated].std() < 1e-6 or np.corrcoef(starts[dated], ends)[0, 1] < 0.2:
        return np.zeros_like(dated)  # With an end that ignores its start, an earlier start is always longer.
    is_cut = ends.max() - starts[dated].max() < longest / 2
    return dated & (starts <= ends.max() - longest) if is_cut else dated


def _is_running_total(target: Target) -> bool:
    """Whether a level never falls, in the table or in each group of a column, so that its rise is no news."""
    if target.measure.add != "last":
        return False
    for codes in [np.zeros(len(target.rows), np.intp), *(grouping.codes for grouping in target.groupings)]:
        order = np.lexsort((target.rows.moments, codes))
        if np.all(np.diff(target.values[order])[np.diff(codes[order]) == 0] >= 0):
            return True
    return False


def _without_standing_levels(target: Target) -> Floats:
    """Scores from which big and lasting differences, as between shops, are taken out."""
    scores = tamed(target.values)
    for grouping in target.groupings:
        if (
            len(target.rows) >= 8 * len(grouping)
            and 0.25 < (levels := grouping.levels(scores)).var() < 0.9999
        ):
            dates = standardised(target.rows.moments.astype(np.int64).astype(float))
            if grouping.levels(dates).var() < 0.2:
                scores = standardised(scores - levels)
    return scores


def _gap(inside: Series, rest: Series) -> Series:
    """A subgroup less the other rows, in which whatever moves them all cancels."""
    both = np.maximum(inside.weights + rest.weights, 1)
    noise = max(inside.noise, rest.noise) if inside.noise else 0.0
    return replace(
        inside, values=inside.values - rest.values, weights=inside.weights * rest.weights / both, noise=noise
    )
