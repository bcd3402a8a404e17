"""Testing an effect against chance, with rows that come in clusters, and a correction for the search."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, SupportsInt, get_args

import numpy as np
from scipy.special import fdtrc, ndtr, ndtri, stdtr

from nbagents.discovery.scan.scores import Floats, Ints

Family = Literal[
    "label",
    "pair",
    "entity",
    "word",
    "count",
    "per entity",
    "trend",
    "shape",
    "burst",
    "season",
    "shape within",
    "burst within",
    "season within",
    "relation",
    "relation within",
    "reversal",
]

FALSE_ALARMS = 0.03
"""The chance, at most, that a search of noise finds anything."""
CLUSTERED = 0.1
"""Clusters count as differing if chance alone would spread them as far less often than this."""


class Tally:
    """Bonferroni's correction. Each family has an equal share, so that many words cost a trend nothing."""

    def __init__(self) -> None:
        self.tests: Counter[Family] = Counter()

    def add(self, family: Family, tests: SupportsInt) -> None:
        self.tests[family] += int(tests)

    def p(self, family: Family, z: float) -> float:
        return min(1.0, float(2 * ndtr(-abs(z))) * max(self.tests[family], 1) * len(get_args(Family)))

    def passes(self, family: Family, z: float) -> bool:
        """By the tests so far. More may follow, so the ranking asks again."""
        return self.p(family, z) <= FALSE_ALARMS


def as_z(t: float, freedom: float) -> float:
    """The size of the normal deviate that is as unlikely as Student's t."""
    tail = stdtr(max(freedom, 1), -abs(t))
    return float(-ndtri(tail)) if tail > 1e-300 else 37 + float(np.log1p(abs(t)))


class Explained:
    """Scores, less what the effects accepted so far account for."""

    def __init__(self, scores: Floats) -> None:
        self.scores, self.left = scores, scores - scores.mean()
        self._basis: list[Floats] = []
        self._ends = scores.min(), scores.max()
        self._is_binary = bool(np.all((scores == self._ends[0]) | (scores == self._ends[1])))

    def accept(self, effect: Floats) -> None:
        if (direction := _new_part(effect, self._basis)) is not None:
            self._basis.append(direction)
            self.left = self.left - direction * (direction @ self.left)

    def z(
        self,
        effect: Floats,
        clusterings: Iterable[Ints] = (),
        given: Sequence[Floats] = (),
        *,
        least_freedom: int = 0,
    ) -> float:
        """The signed evidence for an effect beyond those accepted and `given`, by its strictest test."""
        basis, left = list(self._basis), self.left
        for other in given:
            if (direction := _new_part(other, basis)) is not None:
                basis.append(direction)
                left = left - direction * (direction @ left)
        freedom = len(left) - len(basis) - 2
        if (direction := _new_part(effect, basis)) is None or freedom < 3:
            return 0.0
        slope = float(direction @ left)
        errors = left - slope * direction
        if self._is_binary:
            expected = self.scores - left
            noise = ((expected - self._ends[0]) * (self._ends[1] - expected)).clip(0)
            variance = max(float(direction**2 @ noise), float(errors @ errors) / freedom / 2)
        else:
            # A group may be more variable than the rest without being any higher.
            variance = max(float(errors @ errors) / freedom, float(direction**2 @ errors**2))
        variance = max(variance, 1e-9)
        found = as_z(slope / variance**0.5, freedom)
        for codes in clusterings:
            inflation, cluster_freedom = _design_effect(direction, errors, codes)
            cluster_freedom = min(freedom, max(cluster_freedom, least_freedom))
            found = min(found, as_z(slope / (variance * inflation) ** 0.5, cluster_freedom))
        return float(np.copysign(found, slope))


def _new_part(effect: Floats, basis: Sequence[Floats]) -> Floats | None:
    """What an effect adds to an orthonormal basis, at unit length."""
    part = effect - effect.mean()
    whole = part @ part
    for direction in basis:
        part = part - direction * (direction @ part)
    return part / (part @ part) ** 0.5 if part @ part > 1e-6 * whole > 0 else None


def _design_effect(direction: Floats, errors: Floats, codes: Ints) -> tuple[float, float]:
    """How much a random level for each cluster inflates an effect's variance, and the freedom left."""
    sizes = np.bincount(codes)
    rows, clusters = len(codes), int(np.count_nonzero(sizes))
    if clusters < 4 or rows - clusters < 3:
        return 1.0, np.inf
    between = float(np.sum(np.bincount(codes, errors) ** 2 / np.maximum(sizes, 1)))
    within = max((float(errors @ errors) - between) / (rows - clusters), 1e-12)
    between /= clusters - 2
    if fdtrc(clusters - 2, rows - clusters, between / within) > CLUSTERED:
        return 1.0, np.inf
    usual_size = (rows - float(sizes @ sizes) / rows) / (clusters - 1)
    level = max(between - within, 0) / usual_size
    alignment = float(np.sum(np.bincount(codes, direction) ** 2))
    variance = within + level * alignment
    from_between = min(1.0, between * alignment / usual_size / variance)
    return max(1.0, variance / (within + level)), (clusters - 2) / max(from_between**2, 1e-9)
