"""Places along a chart's axis of values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class ValueScale:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, low: float, high: float, ticks: int = 5) -> "ValueScale":
        rough = (high - low or abs(high) or 1) / ticks
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * multiple for multiple in (1, 2, 2.5, 5, 10) if power * multiple >= rough)
        first = math.floor(low / step)
        return cls(first * step, max(math.ceil(high / step), first + 1) * step, step)

    def share(self, amount: float) -> float:
        return abs(amount) / (self.high - self.low)


def kept_apart(rising: Sequence[float], gap: float) -> list[float]:
    """The places nearest to these that are at least `gap` apart."""
    runs: list[list[float]] = []
    # Less the gaps below it, each must be no lower than the last. A run that falls takes its mean.
    for n, level in enumerate(rising):
        runs.append([level - n * gap])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    return [level + n * gap for n, level in enumerate(fmean(run) for run in runs for _ in run)]
