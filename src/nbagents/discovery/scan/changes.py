"""What the searches for changes over time share: their grids, and whose change a change is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from nbagents.discovery.scan.candidates import Span
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.periods import TimeGrid, time_grids
from nbagents.discovery.scan.scores import Floats, Mask
from nbagents.discovery.scan.searched_rows import SearchedRows
from nbagents.discovery.scan.shape_search import Series, Shown, shapes_in
from nbagents.discovery.scan.significance import Tally
from nbagents.records.insights import Insight, Measure

MOST_SUBGROUPS = 80
MOST_SUBGROUP_CELLS = 400
FEWEST_ROWS = 12
DISTINCT = 2.5
"""The z by which a subgroup's change must differ from that of the rest."""
NARROWER = 4.0
"""The z by which a part of a subgroup must change more than the rest of it."""
TREND_REACH = 9 / 8
"""A straight line's size, as a multiple of that between its first and last thirds."""


Sides = tuple[Series, Series]
"""A subgroup's series, and that of the other rows."""


class Clock:
    """The grids of sets of rows, made once for all the measures that share them."""

    def __init__(self, year_starts: int) -> None:
        self._year_starts = year_starts
        self._known: dict[SearchedRows, list[TimeGrid]] = {}

    def of(self, rows: SearchedRows) -> list[TimeGrid]:
        if rows not in self._known:
            enough = len(rows) >= FEWEST_ROWS
            self._known[rows] = list(time_grids(rows.moments, self._year_starts)) if enough else []
        return self._known[rows]


def specific_changes(
    grid: TimeGrid, overall: Series, own: list[Series], sides: Sequence[Sides], tally: Tally
) -> Iterator[Shown]:
    """The changes that are a subgroup's own, and those overall that no one subgroup accounts for."""
    sides_of = {str(inside.where): (inside, rest) for inside, rest in sides}

    def is_own(series: Series, profile: Floats) -> bool:
        (here, variance), (there, other_variance) = (x.slope(profile) for x in sides_of[str(series.where)])
        direction = np.sign(series.slope(profile)[0])
        here, there = here * direction, there * direction
        # That it alone changed must fit better than that all did, unless both are plain.
        needed = DISTINCT**2 + min(max(there, 0) ** 2 / other_variance, 16)
        is_apart = here - there > np.sqrt(needed * (variance + other_variance))
        if not is_apart or here < DISTINCT * np.sqrt(variance):
            return False
        # When one label falls behind, each of the others seems to gain on the rest.
        column = series.where[0].column
        peers = [x.slope(profile)[0] * direction for x, _ in sides if x.where[0].column == column]
        usual = np.median(peers) if len(peers) > 2 else abs(there)
        return bool(here > 1.8 * there and here - usual > 0.45 * min(here - there, here))

    found = sorted(shapes_in(grid, own, tally, is_own), key=lambda shown: -abs(shown.z))

    def is_shared(series: Series, profile: Floats) -> bool:
        rests = (sides_of[str(shown.series.where)][1].slope(profile) for shown in found)
        direction = np.sign(series.slope(profile)[0])
        return all(height * direction > 3 * np.sqrt(variance) for height, variance in rests)

    yield from found
    # A subgroup's own change would blur the shape of what all share.
    shared = sides_of[str(found[0].series.where)][1] if found else overall
    yield from shapes_in(grid, [shared], tally, is_shared)


def narrowed(grid: TimeGrid, shown: Shown, parts: Iterable[Sides]) -> Shown:
    """The change in one part of its subgroup, if the other rows there show none of it."""
    profile, best, where = grid.profile(shown.shape), NARROWER, shown.series.where
    for part, rest in parts:
        (here, variance), (there, other_variance) = part.slope(profile), rest.slope(profile)
        apart = (here - there) * np.sign(shown.z) / np.sqrt(variance + other_variance)
        if apart > best and abs(there) < min(abs(here) / 4, 3 * np.sqrt(other_variance)):
            best, where = apart, [*shown.series.where, *part.where]
    return replace(shown, series=replace(shown.series, where=where))


def placed(
    grid: TimeGrid, shown: Shown, rows: SearchedRows, measure: Measure, usable: Mask
) -> tuple[Insight, tuple[Span, Span] | None, Mask, Mask]:
    """The insight without its figures, the times that those compare, and the cells of each time."""
    shape, starts, period = grid.shapes[shown.shape], grid.starts, grid.period_of
    insight = Insight(
        kind=shape.kind, measure=measure, where=shown.series.where, time=rows.time, grain=grid.grain
    )
    first, last = (int(period[usable].min()), int(period[usable].max())) if usable.any() else (0, 0)
    if shape.kind == "seasonality":
        if shape.is_smooth and shown.z < 0:
            shape = replace(shape, first=shape.first + 6, last=shape.last + 6)
        elif shown.z < 0:
            shape = replace(shape, first=shape.last + 1, last=shape.first + grid.cycle - 1)
        when = np.isin(grid.parts, grid.peak(shape))
        insight.peak = [part for part in grid.peak(shape) if part in grid.parts[usable]]
        whole = None if grid.is_cycle else (starts[first], starts[last + 1])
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


def searched_over_time(dimensions: list[Grouping], grid: TimeGrid) -> list[Grouping]:
    """The first few, with entities last. None on a grid that is too fine for subgroups."""
    if not grid.is_cycle and len(grid.period_of) > MOST_SUBGROUP_CELLS:
        return []
    dimensions = sorted(dimensions, key=lambda grouping: grouping.is_entity)
    labels = np.cumsum([len(grouping) for grouping in dimensions])
    return [grouping for grouping, so_far in zip(dimensions, labels, strict=True) if so_far <= MOST_SUBGROUPS]


def large_labels(grouping: Grouping, grid: TimeGrid) -> list[int]:
    fewest = max(FEWEST_ROWS, 0 if grid.is_main else len(grid.period_of))
    is_large = (grouping.sizes >= fewest) & (grouping.sizes <= 0.8 * len(grouping.codes))
    return [int(code) for code in np.flatnonzero(is_large)]


def by_cell(grid: TimeGrid, values: Floats | None = None) -> Floats:
    return np.bincount(grid.cells, values, len(grid.period_of)).astype(float)


def by_label(grid: TimeGrid, grouping: Grouping, values: Floats | None = None) -> Floats:
    cells = len(grid.period_of)
    found = np.bincount(grouping.codes * cells + grid.cells, values, (len(grouping) + 1) * cells)
    return found.reshape(-1, cells)[:-1].astype(float)
