"""Cutting time into periods, and the shapes that a series of them can take."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from nbagents.discovery.scan.scores import Floats, Ints, Mask
from nbagents.discovery.scan.searched_rows import Moments
from nbagents.discovery.scan.series import MOST_PERIODS
from nbagents.records.reporting_period import DAYS_IN
from nbagents.records.reporting_period import Grain as CalendarGrain
from nbagents.semantics.partial_periods import Coverage

Grain = CalendarGrain | Literal["hour", "weekday"]
ShapeKind = Literal["trend", "step", "burst", "seasonality"]

FEWEST_PERIODS = 8
MOST_BLOCKS = 30
MOST_BURST_PERIODS = 1500


@dataclass(frozen=True)
class Shape:
    kind: ShapeKind
    first: int = 0
    last: int = 0
    """Periods, counted from the first. A season's are parts of its cycle, and may wrap round."""
    is_smooth: bool = False
    """A season that is a wave, with its crest from `first` to `last`."""
    cell: int = 0
    """Where a step comes, which is nearer the start of `first` than of any other period."""


@dataclass(frozen=True, eq=False)
class TimeGrid:
    """Rows in cells of time. A cell is a period or a slice of one, which shows better how a level wanders."""

    grain: Grain
    cells: Ints
    """Of each row."""
    period_of: Ints
    """Of each cell. On a cycle, its part of the cycle."""
    exposure: Floats
    """How much of a period's time each cell covers. 0 where a count would mislead."""
    starts: Moments
    """The first day of each period, and of the one after the last. Empty on a cycle."""
    is_main: bool = False

    @property
    def is_cycle(self) -> bool:
        return self.grain in ("hour", "weekday")

    @property
    def cycle(self) -> int:
        """The parts in a day, a week or a year."""
        return {"hour": 24, "weekday": 7}.get(self.grain, 12)

    @cached_property
    def edges(self) -> Moments:
        """About when each cell begins, and when the last ends. Not on a cycle."""
        slices, days = len(self.period_of) // (len(self.starts) - 1), self.starts.astype(np.int64)
        found = np.interp(np.arange(len(self.period_of) + 1) / slices, np.arange(len(days)), days)
        return found.round().astype("datetime64[D]")

    @cached_property
    def shapes(self) -> list[Shape]:
        if self.is_cycle:
            return _seasons(self.cycle)
        periods = len(self.starts) - 1
        widths = range(1, min(6, periods // 3) + 1) if self.is_main else range(1, 6)
        found = [Shape("burst", at, at + width - 1) for width in widths for at in range(periods - width + 1)]
        if self.is_main:
            # One that runs on to either end is a step.
            found = [s for s in found if s.first == s.last or 0 < s.first <= s.last < periods - 1]
            slices = len(self.period_of) // periods
            cells = range(2 * slices, (periods - 2) * slices + 1)
            found += [
                Shape("step", (2 * at + slices - 1) // (2 * slices), periods - 1, cell=at) for at in cells
            ]
            found.append(Shape("trend"))
            if self.grain == "month" and periods >= 23:
                found += _seasons(12)
                found += [Shape("seasonality", at, at + more, True) for more in (3, 4) for at in range(12)]
        return found

    def profile(self, place: int) -> Floats:
        """A shape's height in each cell, from 0 to 1."""
        shape = self.shapes[place]
        if shape.kind == "trend":
            return np.linspace(0, 1, len(self.period_of))
        if shape.kind == "step":
            return (np.arange(len(self.period_of)) >= shape.cell).astype(float)
        if shape.is_smooth:
            return np.asarray(np.cos((self.parts - 1 - (shape.first + shape.last) / 2) * np.pi / 12) ** 2)
        if shape.kind == "seasonality":
            is_high = (
                self.parts - (self.grain != "hour") - shape.first
            ) % self.cycle <= shape.last - shape.first
            return is_high.astype(float)
        return ((self.period_of >= shape.first) & (self.period_of <= shape.last)).astype(float)

    def under_shapes(self, numbers: Floats, power: int = 1) -> Floats:
        """For each row of cells' numbers, their sum under each shape, weighted by a power of its height."""
        if self.is_main or self.is_cycle:
            return numbers @ (self._profiles if power == 1 or self.is_cycle else self._profiles**power).T
        # A fine grid has only bursts, and too many of them for a matrix.
        running, (first, last) = np.pad(numbers, ((0, 0), (1, 0))).cumsum(axis=1), self._ends
        return np.asarray(running[:, last + 1] - running[:, first])

    @cached_property
    def _profiles(self) -> Floats:
        return np.array([self.profile(place) for place in range(len(self.shapes))])

    @cached_property
    def _ends(self) -> Ints:
        return np.array([(shape.first, shape.last) for shape in self.shapes]).T

    @cached_property
    def kinds(self) -> dict[ShapeKind, Ints]:
        """The places in `shapes` of each kind."""
        found: dict[ShapeKind, list[int]] = {}
        for place, shape in enumerate(self.shapes):
            found.setdefault(shape.kind, []).append(place)
        return {kind: np.array(places) for kind, places in found.items()}

    @cached_property
    def parts(self) -> Ints:
        """Each cell's hour, weekday or month, numbered as an insight's `peak` is."""
        if self.is_cycle:
            return self.period_of + (self.grain == "weekday")
        return np.asarray(self.starts.astype("datetime64[M]").astype(np.intp)[self.period_of] % 12 + 1)

    def peak(self, shape: Shape) -> list[int]:
        return [part % self.cycle + (self.grain != "hour") for part in range(shape.first, shape.last + 1)]


def _seasons(length: int) -> list[Shape]:
    return [Shape("seasonality", at, at + more) for more in range(length // 2) for at in range(length)]


def time_grids(moments: Moments, year_starts: int) -> Iterator[TimeGrid]:
    """The main one, finer ones for bursts, and the cycles of the week and the day. No moment is missing."""
    days = moments.astype("datetime64[D]").astype(np.intp)
    first = int(days.min())
    days -= first
    is_seen = np.bincount(days) > 0
    seen = np.flatnonzero(is_seen)
    gap = float(np.median(np.diff(seen))) if len(seen) > 1 else 1.0
    # Events may fall on any day, but weekly or monthly figures only on their own.
    is_spaced = gap >= 6 and np.quantile(np.diff(seen), 0.1) >= 0.85 * gap
    is_open = is_seen if is_spaced else np.ones(len(is_seen), dtype=bool)
    grains = [
        g
        for g, length in DAYS_IN.items()
        if length >= 0.9 * gap and len(is_seen) / length > FEWEST_PERIODS - 1.5
    ]
    fitting = [grain for grain in grains if len(is_seen) / DAYS_IN[grain] < MOST_PERIODS + 20]
    main = "month" if "month" in fitting else next(iter(fitting or grains[-1:]), None)
    if main == "day" and "week" in fitting and len(is_seen) > 90:
        main = "week"
    for grain in grains[: grains.index(main) + 1] if main else []:
        if len(is_seen) / DAYS_IN[grain] <= MOST_BURST_PERIODS:
            yield _calendar(grain, days, first, is_open, gap, year_starts, is_main=grain == main)
    if gap <= 2 and len(is_seen) >= 21:
        yield _cycle("weekday", days + (first + 3) % 7, 7)
    hours = moments.astype("datetime64[h]").astype(np.intp) - 24 * first
    if len(seen) >= 3 and np.count_nonzero(np.bincount(hours % 24)) >= 4:
        yield _cycle("hour", hours, 24)


def _calendar(
    grain: CalendarGrain,
    days: Ints,
    first: int,
    is_open: Mask,
    gap: float,
    year_starts: int,
    *,
    is_main: bool,
) -> TimeGrid:
    dates = (first + np.arange(len(is_open))).astype("datetime64[D]")
    if grain in ("day", "week"):
        unit, length, shift = "D", int(DAYS_IN[grain]), 4  # 5 January 1970 was a Monday.
    else:
        unit, length, shift = "M", round(DAYS_IN[grain] / 30.4), year_starts - 1
    numbers = (dates.astype(f"datetime64[{unit}]").astype(np.intp) - shift) // length
    starts = np.arange(numbers[0], numbers[-1] + 2) * length + shift
    starts = starts.astype(f"datetime64[{unit}]").astype("datetime64[D]")
    periods, lengths = numbers - numbers[0], np.diff(starts).astype(np.intp)
    slices = max(1, min(MOST_PERIODS // len(lengths), int(DAYS_IN[grain] / gap / 2))) if is_main else 1
    if grain == "month":
        slices = min(slices, 4)  # About a week each, so that the weekdays' pattern cancels.
    cell_of_day = periods * slices + (dates - starts[periods]).astype(np.intp) * slices // lengths[periods]
    period_of = np.arange(len(lengths) * slices) // slices
    exposure = np.bincount(cell_of_day, is_open, len(period_of)).astype(float)
    exposure /= np.median(np.bincount(period_of, exposure)) or 1
    rows = np.bincount(days)
    start, end = map(
        np.datetime64, Coverage.of(dates[rows > 0], rows[rows > 0]).whole_span(grain, year_starts)
    )
    exposure *= ((starts[:-1] >= start) & (starts[:-1] <= end))[period_of]
    return TimeGrid(grain, cell_of_day[days], period_of, exposure, starts, is_main)


def _cycle(grain: Grain, ticks: Ints, length: int) -> TimeGrid:
    """Successive cycles are folded into a few blocks, each of which must show the pattern."""
    every = np.arange(ticks.min(), ticks.max() + 1)
    cycles = int(every[-1]) // length + 1
    blocks = min(cycles, MOST_BLOCKS)

    def cell(tick: Ints) -> Ints:
        return tick // length * blocks // cycles * length + tick % length

    period_of = np.arange(blocks * length) % length
    exposure = np.bincount(cell(every), minlength=len(period_of)).astype(float)
    # That nothing happens on a day or at an hour of closing is no news.
    rows = np.bincount(ticks % length, minlength=length)
    exposure *= (rows > 0.02 * rows.max())[period_of]
    return TimeGrid(grain, cell(ticks), period_of, exposure, np.array([], dtype="datetime64[D]"))
