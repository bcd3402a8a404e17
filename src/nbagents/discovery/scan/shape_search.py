"""Choosing the trend, step, burst or season that a series shows, and weighing the evidence for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, logsumexp

from nbagents.discovery.scan.periods import ShapeKind, TimeGrid
from nbagents.discovery.scan.scores import Floats
from nbagents.discovery.scan.series import MOST_PERIODS, jitter, repeating_z, shape_z
from nbagents.discovery.scan.significance import Family, Tally
from nbagents.records.insights import Condition

PROMISING = 3.7
MOST_TRIED = 5
"""Series of one measure on one grid."""
NEARBY = 14
"""The periods on each side that set a burst's background."""


@dataclass(frozen=True, eq=False)
class Series:
    where: list[Condition]
    values: Floats
    weights: Floats
    noise: float
    """The variance of a value whose weight is 1, from chance among its rows. 0 if it isn't known."""
    caution: Callable[[Floats], float]
    """For a window, the factor by which small or skewed groups of rows overstate its evidence."""

    def slope(self, profile: Floats) -> tuple[float, float]:
        """The height of a shape in this series, and its variance from the rows' chance alone."""
        total = self.weights.sum()
        centred = profile - profile @ self.weights / (total or 1)
        information = float(centred**2 @ self.weights)
        if information < 1e-9:
            return 0.0, np.inf
        return float((centred * self.weights) @ self.values) / information, self.scatter / information

    @property
    def is_flat(self) -> bool:
        """Whether its periods differ no more than the chance among their rows explains."""
        away = self.values - np.average(self.values, weights=self.weights + 1e-12)
        freedom = max(np.count_nonzero(self.weights) - 1, 1)
        return self.noise > 0 and bool(chdtrc(freedom, away**2 @ self.weights / self.noise) > 0.1)

    @cached_property
    def scatter(self) -> float:
        """`noise`, or failing that an estimate from the steps between neighbours."""
        return self.noise or (
            jitter(self.values, self.weights) if np.count_nonzero(self.weights) > 2 else 1.0
        )


@dataclass(frozen=True, eq=False)
class Shown:
    series: Series
    shape: int
    """Its place in the grid's shapes."""
    z: float
    family: Family


def shapes_in(
    grid: TimeGrid, many: Sequence[Series], tally: Tally, is_wanted: Callable[[Series, Floats], bool]
) -> Iterator[Shown]:
    """The shapes that stand beyond chance. The series are all overall, or all of subgroups.

    `is_wanted` is asked of a series and a shape's profile, before the slow test.
    """
    many = [series for series in many if np.count_nonzero(series.weights) >= 6]
    if not many:
        return
    for kind, places in grid.kinds.items():
        # Steps within one period are all but the same test.
        tally.add(_family(kind, many[0]), (len(grid.starts) if kind == "step" else len(places)) * len(many))
    values, weights = np.array([s.values for s in many]), np.array([s.weights for s in many])
    if not grid.is_main and not grid.is_cycle:
        values = values - _background(values, weights)
    if grid.is_cycle:
        # Each block is compared with itself.
        blocks = (len(many), -1, grid.cycle)
        levels = (values * weights).reshape(blocks).sum(axis=2) / np.maximum(
            weights.reshape(blocks).sum(axis=2), 1e-9
        )
        values = values - np.repeat(levels, grid.cycle, axis=1)
    gains = _gains(grid, values, weights) / np.array([[series.scatter] for series in many])
    tried = 0
    for place in np.argsort(-gains.max(axis=1).round(6), kind="stable"):
        if tried == MOST_TRIED or gains[place].max() < PROMISING**2:
            break
        series, chosen = many[place], _likeliest(grid, gains[place], set())
        if grid.is_main:
            # A wave on a slope looks like a step, so the slope is tried as a start too.
            starts = dict.fromkeys([chosen[0], int(grid.kinds["trend"][0])])
            options = [chosen, *(_with_second_shape(grid, series, start) for start in starts)]
            chosen = min(options, key=lambda shapes: _misfit(grid, series, shapes))
        wanted = [shape for shape in chosen if is_wanted(series, grid.profile(shape))]
        tried += bool(wanted)
        for shape in wanted:
            family = _family(grid.shapes[shape].kind, series)
            if len(chosen) > 1 or tally.passes(family, 1.1 * np.sqrt(gains[place, shape])):
                # A second shape that is only the best of many would soak up the scatter.
                others = [x for x in chosen if x != shape and _is_credible(grid, series, x, shape)]
                if tally.passes(family, z := _evidence(grid, series, shape, others)):
                    yield Shown(series, shape, z, family)


def _is_credible(grid: TimeGrid, series: Series, shape: int, beside: int) -> bool:
    return grid.shapes[shape].kind == "trend" or abs(_evidence(grid, series, shape, [beside])) > PROMISING


def _with_second_shape(grid: TimeGrid, series: Series, first: int) -> list[int]:
    """Growth can hide a season or a burst, and either can hide growth. Each is chosen given the other."""

    def given(shape: int) -> list[int]:
        profile, kind = grid.profile(shape), grid.shapes[shape].kind
        rows = series.values - series.slope(profile)[0] * profile, profile
        (left, shared), whole = _gains(grid, np.array(rows), series.weights[None]), _spread(series, profile)
        gains = left / np.maximum(1 - shared / whole, 0.2) / series.scatter
        return _likeliest(grid, gains, {"trend", "step"} if kind in ("trend", "step") else {kind})

    second = given(first)
    pair = [*(given(second[0]) or [first]), *second] if second else [first]
    step, burst = (
        [grid.shapes[x] for x in pair if grid.shapes[x].kind == kind] for kind in ("step", "burst")
    )
    # A burst at a step's edge only moves the step.
    return [first] if step and burst and step[0].first in (burst[0].first, burst[0].last + 1) else pair


def _misfit(grid: TimeGrid, series: Series, shapes: list[int]) -> float:
    """What some shapes leave unexplained, with a price for each by the number of its kind."""
    root = np.sqrt(series.weights)
    design = np.column_stack([np.ones(len(root)), *map(grid.profile, shapes)]) * root[:, None]
    left = series.values * root - design @ np.linalg.lstsq(design, series.values * root, rcond=None)[0]
    price = sum(PROMISING**2 + np.log(len(grid.kinds[grid.shapes[shape].kind])) for shape in shapes)
    return float(left @ left / series.scatter + price)


def _spread(series: Series, profile: Floats) -> float:
    return float((profile - np.average(profile, weights=series.weights)) ** 2 @ series.weights)


def _family(kind: ShapeKind, series: Series) -> Family:
    if kind == "burst":
        return "burst within" if series.where else "burst"
    if kind == "seasonality":
        return "season within" if series.where else "season"
    return "shape within" if series.where else "trend" if kind == "trend" else "shape"


def _background(values: Floats, weights: Floats) -> Floats:
    def nearby(numbers: Floats) -> Floats:
        running = np.pad(numbers, ((0, 0), (NEARBY + 1, NEARBY))).cumsum(axis=1)
        return np.asarray(running[:, 2 * NEARBY + 1 :] - running[:, : -2 * NEARBY - 1])

    return np.asarray(nearby(values * weights) / np.maximum(nearby(weights), 1e-9))


def _gains(grid: TimeGrid, values: Floats, weights: Floats) -> Floats:
    """The weighted sum of squares that each shape accounts for, in each series."""
    total = weights.sum(axis=1, keepdims=True)
    centred = weights * (values - (weights * values).sum(axis=1, keepdims=True) / total)
    information = grid.under_shapes(weights, 2) - grid.under_shapes(weights) ** 2 / total
    explained = grid.under_shapes(centred) ** 2
    return np.asarray(explained / np.where(information > 1e-6, information, np.inf))


def _likeliest(grid: TimeGrid, gains: Floats, barred: set[ShapeKind]) -> list[int]:
    """The best shape of the kind that fits best on average, so that a kind with many shapes pays for them."""
    kinds = [places for kind, places in grid.kinds.items() if kind not in barred]
    kinds = [places for places in kinds if gains[places].max() >= PROMISING**2]
    if not kinds:
        return []
    places = max(kinds, key=lambda places: float(logsumexp(gains[places] / 2, b=1 / len(places))))
    return [int(places[gains[places].round(6).argmax()])]


def _evidence(grid: TimeGrid, series: Series, shape: int, others: list[int]) -> float:
    profile, kind = grid.profile(shape), grid.shapes[shape].kind
    caution = series.caution((profile > 0.5).astype(float))
    if grid.is_cycle:
        values, weights, shapes = np.reshape([series.values, series.weights, profile], (3, -1, grid.cycle))
        return caution * repeating_z(values, weights, shapes, series.noise)
    given = [np.ones(len(profile)), *map(grid.profile, others)]
    weights = series.weights
    if not grid.is_main:
        weights = weights * (np.abs(np.arange(len(profile)) - profile.argmax()) < MOST_PERIODS // 3)
    z, _ = shape_z(series.values, weights, profile, given, series.noise, is_sudden=kind in ("step", "burst"))
    return 0.0 if kind == "seasonality" and not _recurs(grid, series, profile, others, z) else caution * z


def _recurs(grid: TimeGrid, series: Series, profile: Floats, others: list[int], z: float) -> bool:
    """Whether a season is still there without any one of its years."""
    years = grid.period_of // 12
    for year in range(years.max() + 1):
        root = np.sqrt(series.weights * (years != year))
        design = np.column_stack([np.ones(len(profile)), *map(grid.profile, others), profile]) * root[:, None]
        height = np.linalg.lstsq(design, series.values * root, rcond=None)[0][-1]
        if height * np.sign(z) < 0.4 * abs(series.slope(profile)[0]):
            return False
    return True
