"""Turning a measure's numbers into scores whose means behave, however heavy its tails."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]

_TILTS = np.sinh(np.linspace(-4.5, 4.5, 361))


def rank_scores(values: Floats) -> Floats:
    """The normal quantile of each number's rank."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return standardised(ndtri((np.cumsum(ties) - ties / 2) / len(values))[places])


def tamed(values: Floats) -> Floats:
    """The numbers with their tails drawn in. Unlike ranks, these keep a straight line straight."""
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    if values.min() > 0 and high - middle > 1.5 * (middle - low):
        values, middle = np.log(values), np.log(middle)
    away = values - middle
    scale = np.median(np.abs(away)) or np.median(np.abs(away[away != 0]))
    return standardised(np.arcsinh(away / (4 * scale)))


def standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() or 1))


class Tails:
    """How unlikely a group's mean is, given the scores' own distribution. For a rate it is the G-test."""

    def __init__(self, scores: Floats) -> None:
        self._scores = scores

    @cached_property
    def _roots(self) -> tuple[Floats, Floats]:
        """Means, and the signed root of twice the large-deviation rate at each."""
        scores = self._scores
        bins = ((scores - scores.min()) * (63 / (np.ptp(scores) or 1))).astype(np.intp)
        counts = np.bincount(bins)
        points = np.bincount(bins, scores)[counts > 0] / counts[counts > 0]
        exponents = np.outer(_TILTS, points)
        highest = exponents.max(axis=1)
        tilted = np.exp(exponents - highest[:, None]) * counts[counts > 0] / len(scores)
        means = tilted @ points / tilted.sum(axis=1)
        rates = _TILTS * means - highest - np.log(tilted.sum(axis=1))
        return np.maximum.accumulate(means), np.sign(_TILTS) * np.sqrt(2 * rates.clip(0))

    def z(self, rows: Any, total: Any, all_rows: Any, all_total: Any) -> Any:
        """The signed surprise of groups' summed scores, against the other rows of a set that holds them."""

        def deviance(count: Any, added: Any) -> Any:
            return count * np.interp(added / np.maximum(count, 1), *self._roots) ** 2

        gain = deviance(rows, total) + deviance(all_rows - rows, all_total - total)
        gain = np.maximum(gain - deviance(all_rows, all_total), 0)
        return np.sign(total * all_rows - all_total * rows) * np.sqrt(gain)

    def caution(self, rows: float, total: float, all_rows: float, all_total: float) -> float:
        """By how much the normal curve overstates that surprise, as a factor of at most 1."""
        spread = np.sqrt(rows * (all_rows - rows) / all_rows)
        normal = (total - rows * all_total / all_rows) / spread if spread else 0
        return min(1.0, abs(float(self.z(rows, total, all_rows, all_total) / normal))) if normal else 0.0
