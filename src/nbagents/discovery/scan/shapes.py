"""Choosing the trend, step, burst or season that a series shows, and weighing the evidence for it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp

from nbagents.discovery.scan.periods import ShapeKind, Timeline
from nbagents.discovery.scan.scores import Floats
from nbagents.discovery.scan.series import MOST_PERIODS, shape_z
from nbagents.discovery.scan.significance import Family, TestTally
from nbagents.records.insights import Condition

PROMISING = 3.7
MOST_TRIED = 5
"""Series of one measure on one timeline."""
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
    def scatter(self) -> float:
        """`noise`, or failing that an estimate from the steps between neighbours."""
        values, weights = self.values[self.weights > 0], self.weights[self.weights > 0]
        if self.noise or len(values) < 3:
            return self.noise or 1.0
        return max(float(np.mean(np.diff(values) ** 2 / (1 / weights[1:] + 1 / weights[:-1]))), 1e-9)


@dataclass(frozen=True, eq=False)
class Shown:
    series: Series
    shape: int
    """Its place in the timeline's shapes."""
    z: float
    family: Family


def shapes_in(timeline: Timeline, many: Sequence[Series], tally: TestTally) -> Iterator[Shown]:
    """The shapes that stand beyond chance. The series are all overall, or all of subgroups."""
    many = [series for series in many if np.count_nonzero(series.weights) >= 6]
    if not many:
        return
    for kind, places in timeline.kinds.items():
        tally.add(_family(kind, many[0]), len(places) * len(many))
    values, weights = np.array([s.values for s in many]), np.array([s.weights for s in many])
    if not timeline.is_main and not timeline.is_cycle:
        values = values - _background(values, weights)
    gains = _gains(timeline, values, weights) / np.array([[series.scatter] for series in many])
    for place in np.argsort(-gains.max(axis=1).round(6), kind="stable")[:MOST_TRIED]:
        series, chosen = many[place], _likeliest(timeline, gains[place], set())
        if chosen and timeline.is_main:
            # Growth can hide a season or a burst, and either of those can hide growth.
            profile, kind = timeline.profiles[chosen[0]], timeline.shapes[chosen[0]].kind
            left = series.values - series.slope(profile)[0] * profile
            again = _gains(timeline, left[None], series.weights[None])[0] / series.scatter
            chosen += _likeliest(timeline, again, {"trend", "step"} if kind in ("trend", "step") else {kind})
        for shape in chosen:
            z = _evidence(timeline, series, shape, [other for other in chosen if other != shape])
            if tally.passes(family := _family(timeline.shapes[shape].kind, series), z):
                yield Shown(series, shape, z, family)


def _family(kind: ShapeKind, series: Series) -> Family:
    if kind in ("trend", "seasonality"):
        return "shape within" if series.where else "shape"
    return "window within" if series.where else "window"


def _background(values: Floats, weights: Floats) -> Floats:
    def nearby(numbers: Floats) -> Floats:
        running = np.pad(numbers, ((0, 0), (NEARBY + 1, NEARBY))).cumsum(axis=1)
        return running[:, 2 * NEARBY + 1 :] - running[:, : -2 * NEARBY - 1]

    return nearby(values * weights) / np.maximum(nearby(weights), 1e-9)


def _gains(timeline: Timeline, values: Floats, weights: Floats) -> Floats:
    """The weighted sum of squares that each shape accounts for, in each series."""
    total = weights.sum(axis=1, keepdims=True)
    centred = weights * (values - (weights * values).sum(axis=1, keepdims=True) / total)
    covered = weights @ timeline.profiles.T
    squares = covered.copy()
    for place in timeline.kinds.get("trend", ()):
        squares[:, place] = weights @ timeline.profiles[place] ** 2
    information = squares - covered**2 / total
    return np.asarray(
        (centred @ timeline.profiles.T) ** 2 / np.where(information > 1e-6, information, np.inf)
    )


def _likeliest(timeline: Timeline, gains: Floats, barred: set[ShapeKind]) -> list[int]:
    """The best shape of the kind that fits best on average, so that a kind with many shapes pays for them."""
    kinds = [places for kind, places in timeline.kinds.items() if kind not in barred]
    kinds = [places for places in kinds if gains[places].max() >= PROMISING**2]
    if not kinds:
        return []
    places = max(kinds, key=lambda places: float(logsumexp(gains[places] / 2, b=1 / len(places))))
    return [int(places[gains[places].round(6).argmax()])]


def _evidence(timeline: Timeline, series: Series, shape: int, others: list[int]) -> float:
    profile, kind = timeline.profiles[shape], timeline.shapes[shape].kind
    given = [np.ones(len(profile)), *timeline.profiles[others]]
    weights = series.weights
    if not timeline.is_main and not timeline.is_cycle:
        weights = weights * (np.abs(np.arange(len(profile)) - profile.argmax()) < MOST_PERIODS // 3)
    is_sudden = kind in ("step", "burst")
    z, _ = shape_z(series.values, weights, profile, given, series.noise, is_sudden=is_sudden)
    if kind == "seasonality" and not timeline.is_cycle and not _recurs(timeline, series, profile, others, z):
        return 0.0
    return z * series.caution(profile if kind != "trend" else (profile > 0.5).astype(float))


def _recurs(timeline: Timeline, series: Series, profile: Floats, others: list[int], z: float) -> bool:
    """Whether a season is still there without any one of its years."""
    years = timeline.period_of // 12
    for year in range(years.max() + 1):
        root = np.sqrt(series.weights * (years != year))
        design = np.column_stack([np.ones(len(profile)), *timeline.profiles[others], profile]) * root[:, None]
        height = np.linalg.lstsq(design, series.values * root)[0][-1]
        if height * np.sign(z) < 0.4 * abs(series.slope(profile)[0]):
            return False
    return True
