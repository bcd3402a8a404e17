"""Which values are extreme, and when they sway a comparison. The scan and the findings' steps share this."""

import numpy as np
from numpy.typing import NDArray

OUTER = [0.1, 0.9]
"""The quantiles that bound the usual range."""
FEW_VALUES = 20
"""Up to so many, a wild value would stretch those, so the range is one median deviation to either side."""
REACH = 3
"""A value is extreme if it lies more than so many widths of the usual range outside it."""
SWAY = 0.333
"""Extreme values sway a comparison if they move its gap, or one of its averages, by this part."""


def drawn_in(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The numbers, with each extreme one moved to where the extremes begin."""
    middle = np.median(values)
    # Where most rows hold one number, such as no claim at all, the others are not extreme for that.
    others = values[values != middle]
    if len(others) > FEW_VALUES:
        low, high = np.quantile(others, OUTER)
    else:
        low, high = middle + np.median(np.abs(values - middle)) * np.array([-1, 1])
    low, high = min(low, middle), max(high, middle)
    reach = REACH * (high - low or abs(middle) or np.inf)
    return np.asarray(values.clip(low - reach, high + reach))


def is_swayed(averages: tuple[float, float], without_extremes: tuple[float, float]) -> bool:
    gap, moves = abs(averages[0] - averages[1]), np.subtract(averages, without_extremes)
    moves_one = any(np.abs(moves) > SWAY * np.maximum(np.abs(averages), gap))
    return moves_one or bool(abs(moves[0] - moves[1]) > SWAY * gap)
