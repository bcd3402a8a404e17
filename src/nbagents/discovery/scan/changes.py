"""Trends, steps, bursts and seasons in a measure's mean or in the number of rows, overall and in subgroups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from nbagents.discovery.scan.candidates import SMALLEST_RATIO, Candidate, Span, compared, excess
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.periods import Timeline, timelines
from nbagents.discovery.scan.scores import Floats, Mask, Tails, standardised, tamed
from nbagents.discovery.scan.searched_rows import SearchedRows, Target
from nbagents.discovery.scan.shapes import Series, Shown, shapes_in
from nbagents.discovery.scan.significance import Explained, TestTally
from nbagents.records.insights import Condition, Insight, Measure

MOST_SUBGROUPS = 80
MOST_SUBGROUP_CELLS = 400
FEWEST_ROWS = 12
FEWEST_IN_WINDOW = 8
DISTINCT = 2.5
"""The z by which a subgroup's change must differ from that of the rest."""
SMALLEST_COUNT_RATIO = 1.15


class Clock:
    """The timelines of sets of rows, made once for all the measures that share them."""

    def __init__(self, year_starts: int) -> None:
        self._year_starts = year_starts
        self._known: dict[SearchedRows, list[Timeline]] = {}

    def of(self, rows: SearchedRows) -> list[Timeline]:
        if rows not in self._known:
            enough = len(rows) >= FEWEST_ROWS
            self._known[rows] = list(timelines(rows.moments, self._year_starts)) if enough else []
        return self._known[rows]


def changing_means(target: Target, clock: Clock, tally: TestTally, *, within: bool) -> Iterator[Candidate]:
    dated = _comparable_rows(target)
    if dated.sum() < FEWEST_ROWS or not np.ptp(target.values[dated]):
        return
    if not dated.all():
        kept = {
            "rows": target.rows.among(dated),
            "values": target.values[dated],
            "weights": target.weights[dated],
        }
        target = replace(target, **kept)  # type: ignore[arg-type]
    rows, scores = target.rows, _without_standing_levels(target)
    tails, dimensions = Tails(scores), _searched(target.dimensions) if within else []
    squared = {grouping: grouping.totals(scores**2) for grouping in dimensions}
    # When most rows hold one number, a few cells can be without any spread by chance.
    is_lumpy = np.mean(target.values == np.median(target.values)) > 0.5
    for timeline in clock.of(rows):
        counts, totals = _by_cell(timeline), _by_cell(timeline, scores)
        spare = len(rows) - np.count_nonzero(counts)
        noise = (len(rows) - np.sum(totals**2 / np.maximum(counts, 1))) / spare if spare >= 30 else 0.0
        noise = 1.0 if is_lumpy else noise

        def series(where: list[Condition], n: Floats, added: Floats, noise: float = noise) -> Series:
            def caution(window: Floats) -> float:
                return tails.caution(window @ n, window @ added, n.sum(), added.sum())

            return Series(where, added / np.maximum(n, 1), n, max(noise, 0), caution)

        pairs, own = [], []
        for grouping in dimensions if len(counts) <= MOST_SUBGROUP_CELLS else []:
            cells = _by_label(timeline, grouping), _by_label(timeline, grouping, scores)
            # Some groups are more variable than others.
            squares = squared[grouping]
            within_cells = squares - (cells[1] ** 2 / np.maximum(cells[0], 1)).sum(axis=1)
            spares = grouping.sizes - np.count_nonzero(cells[0], axis=1)
            for code in _large(grouping, timeline):
                n, added = cells[0][code], cells[1][code]
                its_noise = max(noise / 2, within_cells[code] / spares[code]) if spares[code] >= 30 else 0.0
                if is_lumpy:
                    its_noise = max(1.0, squares[code] / n.sum() - (added.sum() / n.sum()) ** 2)
                inside = series([grouping.condition(code)], n, added, its_noise)
                pairs.append((inside, series([], counts - n, totals - added)))
                # Alone it is measured best, but only if nothing moves the other rows.
                own += [_gap(*pairs[-1]), *([inside] if pairs[-1][1].is_flat else [])]
        stronger: list[Floats] = []
        for shown in _specific(timeline, series([], counts, totals), own, pairs, tally):
            insight, spans, when, before = _placed(timeline, shown, rows, target.measure, counts > 0)
            among = rows.meeting(shown.series.where)
            direction = shown.z if not insight.peak else 1
            inside, outside = among & when[timeline.cells], among & before[timeline.cells]
            fewest = FEWEST_IN_WINDOW if is_lumpy or len(rows) > 2 * len(counts) else 2
            unusual = np.sum((inside | outside) & (target.values != np.median(target.values)))
            if min(inside.sum(), outside.sum()) < fewest or unusual < FEWEST_IN_WINDOW:
                continue
            if figures := compared(target, inside, outside, direction):
                insight = insight.model_copy(update=figures | {"where": [*target.scope, *insight.where]})
                insight.size *= 2 if insight.kind == "trend" else 1
                importance = target.weight * insight.size / target.spread
                z = abs(shown.z) * _share_left(rows, scores, inside, among, stronger)
                stronger += [inside.astype(float), among.astype(float)] if shown.series.where else []
                yield Candidate(insight, shown.family, z, importance, rows.places[among], target, None, spans)


def _share_left(
    rows: SearchedRows, scores: Floats, inside: Mask, among: Mask, stronger: list[Floats]
) -> float:
    """How much of a change's evidence stands beside stronger changes, with an order's rows counted as one."""
    explained, effect, given = Explained(scores), inside.astype(float), [among.astype(float)]
    plain = explained.z(effect, given=given)
    return min(1.0, explained.z(effect, rows.entity_clusterings, given + stronger) / plain) if plain else 1.0


def changing_counts(
    rows: SearchedRows,
    dimensions: list[Grouping],
    measure: Measure,
    weight: float,
    clock: Clock,
    tally: TestTally,
) -> Iterator[Candidate]:
    dated = ~np.isnat(rows.moments)
    rows, dimensions = (
        rows.among(dated),
        [g if dated.all() else g.among(dated) for g in _searched(dimensions)],
    )
    if len(rows) < FEWEST_ROWS or _is_regular(rows):
        return
    for timeline in clock.of(rows):
        counts, exposure = _by_cell(timeline), timeline.exposure
        pairs, own = [], []
        for grouping in dimensions if len(counts) <= MOST_SUBGROUP_CELLS else []:
            cells = _by_label(timeline, grouping)
            for code in _large(grouping, timeline):
                where = [grouping.condition(code)]
                pairs.append((_rate(where, cells[code], exposure), _rate([], counts - cells[code], exposure)))
                own.append(_share(where, cells[code], counts))
        for shown in _specific(timeline, _rate([], counts, exposure), own, pairs, tally):
            insight, spans, when, before = _placed(timeline, shown, rows, measure, exposure > 0)
            among = rows.meeting(shown.series.where)
            cells = _by_cell(timeline, among.astype(float))
            periods = float(exposure @ when), float(exposure @ before)
            if min(periods) < (1.5 if insight.kind == "step" else 1e-9):
                continue
            here, there = cells @ when / periods[0], cells @ before / periods[1]
            is_as_shown = (here > there) == (shown.z > 0 or bool(insight.peak))
            least = SMALLEST_RATIO if insight.where else SMALLEST_COUNT_RATIO
            if is_as_shown and max(here, there) >= least * min(here, there):
                size = excess(here, there, *periods) * (2 if insight.kind == "trend" else 1)
                figures = {
                    "inside": float(here),
                    "outside": float(there),
                    "rows": int(cells @ when),
                    "size": size,
                }
                insight = insight.model_copy(update=figures | {"statistic": "count"})
                importance = weight * size / len(rows)
                yield Candidate(
                    insight,
                    shown.family,
                    abs(shown.z),
                    importance,
                    rows.places[among],
                    None,
                    None,
                    spans,
                    periods,
                )


def _specific(
    timeline: Timeline,
    overall: Series,
    own: list[Series],
    pairs: Sequence[tuple[Series, Series]],
    tally: TestTally,
) -> Iterator[Shown]:
    """The changes that are a subgroup's own, and those overall that no one subgroup accounts for."""
    sides = {str(inside.where): (inside, rest) for inside, rest in pairs}

    def is_own(series: Series, profile: Floats) -> bool:
        (here, variance), (there, other_variance) = (x.slope(profile) for x in sides[str(series.where)])
        here, there = np.array([here, there]) * np.sign(series.slope(profile)[0])
        is_distinct = here - there > DISTINCT * np.sqrt(variance + other_variance)
        return bool(is_distinct and here > max(1.8 * abs(there), DISTINCT * np.sqrt(variance)))

    found = list(shapes_in(timeline, own, tally, is_own))

    def is_shared(series: Series, profile: Floats) -> bool:
        rests = (sides[str(shown.series.where)][1].slope(profile) for shown in found)
        direction = np.sign(series.slope(profile)[0])
        return all(height * direction > 3 * np.sqrt(variance) for height, variance in rests)

    yield from sorted(found, key=lambda shown: -abs(shown.z))
    yield from shapes_in(timeline, [overall], tally, is_shared)


def _placed(
    timeline: Timeline, shown: Shown, rows: SearchedRows, measure: Measure, usable: Mask
) -> tuple[Insight, tuple[Span, Span] | None, Mask, Mask]:
    """The insight without its figures, the times that those compare, and the cells of each time."""
    shape, starts, period = timeline.shapes[shown.shape], timeline.starts, timeline.period_of
    insight = Insight(
        kind=shape.kind, measure=measure, where=shown.series.where, time=rows.time, grain=timeline.grain
    )
    first, last = (int(period[usable].min()), int(period[usable].max())) if usable.any() else (0, 0)
    if shape.kind == "seasonality":
        if shape.is_smooth and shown.z < 0:
            shape = replace(shape, first=shape.first + 6, last=shape.last + 6)
        elif shown.z < 0:
            shape = replace(shape, first=shape.last + 1, last=shape.first + timeline.cycle - 1)
        when = np.isin(timeline.parts, timeline.peak(shape))
        insight.peak = [part for part in timeline.peak(shape) if part in timeline.parts[usable]]
        whole = None if timeline.is_cycle else (starts[first], starts[last + 1])
        return insight, whole and (whole, whole), when & usable, ~when & usable
    third = max(1, (last - first + 1) // 3)
    inside, outside = {
        "trend": ((last + 1 - third, last), (first, first + third - 1)),
        "step": ((shape.first, last), (first, shape.first - 1)),
        "burst": ((max(first, shape.first), min(last, shape.last)), (first, last)),
    }[shape.kind]
    insight.start = str(starts[shape.first]) if shape.kind != "trend" else ""
    insight.end = str(starts[shape.last]) if shape.kind == "burst" else ""
    when, before = (usable & (period >= a) & (period <= b) for a, b in (inside, outside))
    spans = (starts[inside[0]], starts[inside[1] + 1]), (starts[outside[0]], starts[outside[1] + 1])
    return insight, spans, when, before & ~when


def _comparable_rows(target: Target) -> Mask:
    """The dated rows, less those of a duration that the end of the data has cut short."""
    dated = ~np.isnat(target.rows.moments)
    if target.measure.kind != "duration" or dated.sum() < FEWEST_ROWS:
        return dated
    starts = target.rows.moments.astype(np.int64) / 86400
    ends, longest = (starts + target.values)[dated], np.quantile(target.values, 0.95)
    if ends.std() < 1e-6 or starts[dated].std() < 1e-6 or np.corrcoef(starts[dated], ends)[0, 1] < 0.2:
        return np.zeros_like(dated)  # With an end that ignores its start, an earlier start is always longer.
    is_cut = ends.max() - starts[dated].max() < longest / 2
    return dated & (starts <= ends.max() - longest) if is_cut else dated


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


def _is_regular(rows: SearchedRows) -> bool:
    """Whether rows come by the calendar, as readings do, so that counting them says nothing."""
    moments, counts = np.unique(rows.moments, return_counts=True)
    gaps = np.diff(moments).astype(float)
    is_even = len(gaps) > 0 and np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.15) > 0.72
    return bool(is_even and np.mean(counts == np.median(counts)) > 0.8)


def _searched(dimensions: list[Grouping]) -> list[Grouping]:
    dimensions = sorted(dimensions, key=lambda grouping: grouping.is_entity)
    labels = np.cumsum([len(grouping) for grouping in dimensions])
    return [grouping for grouping, so_far in zip(dimensions, labels, strict=True) if so_far <= MOST_SUBGROUPS]


def _large(grouping: Grouping, timeline: Timeline) -> list[int]:
    fewest = max(FEWEST_ROWS, 0 if timeline.is_main else len(timeline.period_of))
    is_large = (grouping.sizes >= fewest) & (grouping.sizes <= 0.8 * len(grouping.codes))
    return [int(code) for code in np.flatnonzero(is_large)]


def _by_cell(timeline: Timeline, values: Floats | None = None) -> Floats:
    return np.bincount(timeline.cells, values, len(timeline.period_of)).astype(float)


def _by_label(timeline: Timeline, grouping: Grouping, values: Floats | None = None) -> Floats:
    cells = len(timeline.period_of)
    found = np.bincount(grouping.codes * cells + timeline.cells, values, (len(grouping) + 1) * cells)
    return found.reshape(-1, cells)[:-1].astype(float)


def _gap(inside: Series, rest: Series) -> Series:
    """A subgroup less the other rows, in which whatever moves them all cancels."""
    both = np.maximum(inside.weights + rest.weights, 1)
    noise = max(inside.noise, rest.noise) if inside.noise else 0.0
    return replace(
        inside, values=inside.values - rest.values, weights=inside.weights * rest.weights / both, noise=noise
    )


def _rate(where: list[Condition], counts: Floats, exposure: Floats) -> Series:
    """Rows per period, as a multiple of their mean."""
    counts = counts * (exposure > 0)
    expected = exposure * counts.sum() / (exposure.sum() or 1)
    values = counts / np.maximum(expected, 1e-9)
    # The root has the same variance, and a busy spell then scatters no more than a quiet one.
    return _counted(
        where, 2 * np.sqrt(values) if expected.max() >= 4 else values, expected, 1, [counts], [expected]
    )


def _share(where: list[Condition], counts: Floats, everyone: Floats) -> Series:
    """A subgroup's share of the rows. It is blind to partial periods and to whatever moves all alike."""
    share = counts.sum() / everyone.sum()
    observed, expected = [counts, everyone - counts], [share * everyone, (1 - share) * everyone]
    return _counted(
        where, counts / np.maximum(everyone, 1), everyone, share * (1 - share), observed, expected
    )


def _counted(
    where: list[Condition],
    values: Floats,
    weights: Floats,
    noise: float,
    observed: list[Floats],
    expected: list[Floats],
) -> Series:
    """A series whose windows are held to the G-test of its counts."""

    def caution(window: Floats) -> float:
        sides = np.array([window, 1 - window]).T
        seen, due = np.array(observed) @ sides, np.maximum(np.array(expected) @ sides, 1e-9)
        height, variance = series.slope(window)
        deviance = max(2 * np.sum(xlogy(seen, seen / due)), 0)
        return min(1.0, float(np.sqrt(deviance * variance)) / abs(height)) if height else 0.0

    series = Series(where, values, weights, noise, caution)
    return series
