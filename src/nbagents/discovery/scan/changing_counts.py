"""Trends, steps, bursts and seasons in the number of rows, overall and in subgroups."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from nbagents.discovery.scan.candidates import SMALLEST_RATIO, Candidate, Span, excess
from nbagents.discovery.scan.changes import (
    FEWEST_ROWS,
    TREND_REACH,
    Clock,
    by_cell,
    by_label,
    large_labels,
    narrowed,
    placed,
    searched_over_time,
    specific_changes,
)
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.periods import TimeGrid
from nbagents.discovery.scan.scores import Floats, Ints, Mask
from nbagents.discovery.scan.searched_rows import SearchedRows
from nbagents.discovery.scan.shape_search import Series, Shown
from nbagents.discovery.scan.significance import Tally
from nbagents.records.insights import Condition, Insight, Measure

SMALLEST_COUNT_RATIO = 1.15
MOST_LINES = 10
"""A key with more rows on average, such as a day's batch, stands for no single event."""
MOST_SEARCHES = 3
FEWEST_DAYS = 5
"""One entity's rows on fewer days are a batch, however many they are."""


def changing_counts(
    rows: SearchedRows,
    dimensions: list[Grouping],
    measure: Measure,
    weight: float,
    clock: Clock,
    tally: Tally,
) -> Iterator[Candidate]:
    """The lines of one order or claim come together, so a change must also show with one line for each."""
    for attempt in range(MOST_SEARCHES):
        batches: list[Ints] = []
        found = list(
            _changes(rows, dimensions, measure, weight, clock, Tally() if attempt else tally, batches)
        )
        if not batches:
            break
        # A batch also shrinks the other groups' shares, and may hide a real change.
        kept = ~np.isin(rows.places, np.concatenate(batches))
        rows, dimensions = rows.among(kept), [grouping.among(kept) for grouping in dimensions]
    if not found or (firsts := _first_lines(rows)) is None:
        yield from found
        return
    fewer = [grouping.among(firsts) for grouping in dimensions]
    events = list(_changes(rows.among(firsts), fewer, measure, weight, clock, Tally(), []))
    for candidate in found:
        own = candidate.insight
        alike = [
            event.z
            for event in events
            if event.insight.where == own.where and bool(event.insight.peak) == bool(own.peak)
            if not own.peak or event.insight.grain == own.grain
        ]
        if alike:
            yield replace(candidate, z=min(candidate.z, max(alike)))


def _first_lines(rows: SearchedRows) -> Mask | None:
    """One row for each value of a key whose rows share their day, if there is such a key."""
    days = rows.moments.astype("datetime64[D]").astype(np.int64)
    for clusters in rows.entity_clusterings:
        _, firsts, owners = np.unique(clusters, return_index=True, return_inverse=True)
        repeats = len(rows) - len(firsts)
        if 0 < repeats < MOST_LINES * len(firsts) and np.sum(days != days[firsts][owners]) < 0.05 * repeats:
            return np.isin(np.arange(len(rows)), firsts)
    return None


def _changes(
    rows: SearchedRows,
    dimensions: list[Grouping],
    measure: Measure,
    weight: float,
    clock: Clock,
    tally: Tally,
    batches: list[Ints],
) -> Iterator[Candidate]:
    """`batches` gains the places of the rows with which one entity made what looked like a change."""
    dated = ~np.isnat(rows.moments)
    rows, dimensions = rows.among(dated), [g.among(dated) for g in dimensions]
    if len(rows) < FEWEST_ROWS or _is_regular(rows):
        return
    for grid in clock.of(rows):
        counts, exposure = by_cell(grid), grid.exposure
        pairs, own = [], []
        for where, inside, rest in label_counts(grid, dimensions, np.ones(len(rows), dtype=bool)):
            pairs.append((rate_series(where, inside, exposure), rate_series([], rest, exposure)))
            own.append(_share(where, inside, counts))
        for shown in specific_changes(grid, rate_series([], counts, exposure), own, pairs, tally):
            if shown.series.where:
                parts = label_counts(grid, dimensions, rows.meeting(shown.series.where))
                shown = narrowed(
                    grid,
                    shown,
                    [(rate_series(w, a, exposure), rate_series([], b, exposure)) for w, a, b in parts],
                )
            insight, spans, when, before = placed(grid, shown, rows, measure, exposure > 0)
            among = rows.meeting(shown.series.where)
            periods = float(exposure @ when), float(exposure @ before)
            is_rise, now = shown.z > 0 or bool(insight.peak), when[grid.cells]
            if (
                is_rise
                and all(periods)
                and (sole := _sole_source(rows, among, now, before[grid.cells], periods))
            ):
                entity, code = sole
                own_rows = entity.codes == code
                is_batch = len(np.unique(rows.moments[own_rows & now].astype("datetime64[D]"))) < FEWEST_DAYS
                can_name = entity in rows.groupings and not insight.peak
                if all(condition.column != entity.path for condition in insight.where):
                    if is_batch or (insight.kind == "burst" and not can_name):
                        batches.append(rows.places[own_rows & now])
                        continue
                    if can_name:
                        insight.where = [entity.condition(code)]
            yield from count_change(rows, grid, shown, insight, spans, (when, before), weight)


def count_change(
    rows: SearchedRows,
    grid: TimeGrid,
    shown: Shown,
    insight: Insight,
    spans: tuple[Span, Span] | None,
    sides: tuple[Mask, Mask],
    weight: float,
) -> Iterator[Candidate]:
    """The finding with its rows per period in the cells of each side, if those bear it out."""
    among, (when, before) = rows.meeting(insight.where), sides
    cells = by_cell(grid, among.astype(float))
    periods = float(grid.exposure @ when), float(grid.exposure @ before)
    if min(periods) < (1.5 if insight.kind == "step" else 1e-9):
        return
    here, there = float(cells @ when) / periods[0], float(cells @ before) / periods[1]
    is_as_shown = (here > there) == (shown.z > 0 or bool(insight.peak))
    least = SMALLEST_RATIO if insight.where else SMALLEST_COUNT_RATIO
    if is_as_shown and max(here, there) >= least * min(here, there):
        size = excess(here, there, *periods) * (TREND_REACH if insight.kind == "trend" else 1)
        figures = {"inside": here, "outside": there, "rows": int(cells @ when), "size": size}
        insight = insight.model_copy(update=figures | {"statistic": "count"})
        importance, places = weight * size / len(rows), rows.places[among]
        yield Candidate(insight, shown.family, abs(shown.z), importance, places, spans=spans, periods=periods)


def _sole_source(
    rows: SearchedRows, among: Mask, now: Mask, before: Mask, periods: tuple[float, float]
) -> tuple[Grouping, int] | None:
    """The customer, order or other entity without whose rows less than half of a rise is left."""
    gains = (now.astype(float) - before * periods[0] / periods[1]) * among
    found = []
    for entity in rows.entities if gains.sum() > 0 else ():
        if len(entity):
            code = int((own := entity.totals(gains)).argmax())
            is_its = entity.codes == code
            # A large customer has a large part in any rise.
            usual = max(is_its[side].sum() / max(side.sum(), 1) for side in (among & before, ~now))
            if (left := 1 - own[code] / gains.sum()) < (1 - usual) / 2:
                found.append((usual, left, entity, code))
    # The customer says more than the town that it is in.
    return min(found, key=lambda each: each[:2])[2:] if found else None


def label_counts(
    grid: TimeGrid, dimensions: list[Grouping], among: Mask
) -> Iterator[tuple[list[Condition], Floats, Floats]]:
    """Among some rows, each large label's count in each cell, and that of the others."""
    part = replace(grid, cells=grid.cells[among])
    everyone = by_cell(part)
    for grouping in searched_over_time(dimensions, grid):
        grouping = grouping.among(among)
        cells = by_label(part, grouping)
        for code in large_labels(grouping, grid):
            yield [grouping.condition(code)], cells[code], everyone - cells[code]


def _is_regular(rows: SearchedRows) -> bool:
    """Whether rows come by the calendar, as readings do, so that counting them says nothing."""
    moments, counts = np.unique(rows.moments, return_counts=True)
    gaps = np.diff(moments).astype(float)
    is_even = len(gaps) > 0 and np.mean(np.abs(gaps / np.median(gaps) - 1) < 0.15) > 0.72
    return bool(is_even and np.mean(counts == np.median(counts)) > 0.8)


def rate_series(where: list[Condition], counts: Floats, exposure: Floats) -> Series:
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
