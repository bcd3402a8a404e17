"""One panel's axes. Marks are placed by key and amount, whichever way the chart lies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import NDArray

from nbagents.charting.colours import INK, MUTED, RULE, is_grey, legible
from nbagents.kit.drawing.lettering import LINE, SMALL, fitted, spread_out, width_of, wrapped
from nbagents.records.chart_records import ChartDescription, ChartPanel, ChartSeries

Numbers = NDArray[np.float64]
THICKNESS = 0.7
"""Of the bars at one key, as a part of the step to the next."""
MOST_NAMES = 12


def numbers_of(series: ChartSeries) -> Numbers:
    return np.array(series.values, dtype=float)


def colours_of(series: ChartSeries) -> list[str]:
    return [series.point_colours.get(n, series.colour) for n in range(len(series.values))]


@dataclass
class Pane:
    axes: Axes
    chart: ChartDescription
    panel: ChartPanel
    peers: list[ChartPanel]
    """Those that are drawn to its scale, with itself."""
    places: Numbers
    key_length: float
    """In points, as is the next."""
    amount_length: float
    limits: tuple[float, float] = (0, 1)
    legend: list[tuple[str, Any]] = field(default_factory=list)
    margin: list[tuple[float, str, str, str]] = field(default_factory=list)
    """What is to be written to the right of it: a height, a name, a figure and a colour."""

    @property
    def main(self) -> list[ChartSeries]:
        return self.having("values")

    @property
    def has_margin(self) -> bool:
        return not (self.chart.is_horizontal or self.panel.title)

    @property
    def step(self) -> float:
        """From one key to the next."""
        gaps = np.diff(np.unique(self.places))
        return float(gaps.min()) if len(gaps) else 1.0

    @property
    def slot(self) -> float:
        """The same in points."""
        return self.key_length * self.step / float(np.ptp(self.places) + self.step)

    @property
    def amount_axis(self) -> Axis:
        return self.axes.xaxis if self.chart.is_horizontal else self.axes.yaxis

    def having(self, role: str) -> list[ChartSeries]:
        return [series for series in self.panel.series if series.role == role]

    def all_numbers(self) -> Numbers:
        return np.concatenate([numbers_of(series) for panel in self.peers for series in panel.series])

    def all_texts(self) -> list[str]:
        return [text for panel in self.peers for s in panel.series if s.role == "values" for text in s.texts]

    def xy(self, key: Any, amount: Any) -> tuple[Any, Any]:
        return (amount, key) if self.chart.is_horizontal else (key, amount)

    def in_points(self, amount: float) -> float:
        return abs(amount) * self.amount_length / (self.limits[1] - self.limits[0])

    def extent(self, text: str) -> tuple[float, float]:
        """A figure's size along the keys, and along the amounts."""
        return (SMALL, width_of(text)) if self.chart.is_horizontal else (width_of(text), SMALL)

    def scale(self, amounts: Any, labels: Sequence[str] = (), *, from_zero: bool = True) -> None:
        """Fits the axis to the amounts, with room for their labels beyond them."""
        filled = [*np.asarray(amounts)[~np.isnan(amounts)]] or [0]
        low, high = min(*filled, 0 if from_zero else filled[0]), max(*filled, 0 if from_zero else filled[0])
        room = min(max((self.extent(text)[1] + 7 for text in labels), default=5) / self.amount_length, 0.3)
        below, above = low < 0 or not from_zero, high > 0 or low == high or not from_zero
        pad = (high - low or abs(high) or 1) * room / (1 - room * (below + above))
        self.set_limits(low - pad * below, high + pad * above)
        if all(amount % 1 == 0 for amount in filled):
            self.amount_axis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]

    def set_limits(self, low: float, high: float) -> None:
        self.limits = (low, high)
        (self.axes.set_xlim if self.chart.is_horizontal else self.axes.set_ylim)(low, high)

    def drop_amount_axis(self) -> None:
        """For a chart whose every mark has its figure."""
        self.amount_axis.set_ticks([])

    def add_baseline(self) -> None:
        (self.axes.axvline if self.chart.is_horizontal else self.axes.axhline)(0, color=MUTED, linewidth=0.6)
        self.axes.spines["bottom"].set_visible(False)

    def bars(self, centres: Numbers, amounts: Numbers, thickness: float, base: Any = 0, **look: Any) -> Any:
        draw = self.axes.barh if self.chart.is_horizontal else self.axes.bar
        return draw(centres, amounts, thickness, base, **look)

    def strokes(self, amounts: Any, starts: Any, ends: Any, **look: Any) -> Any:
        """Lines that keep their amount from one place along the keys to another."""
        return (self.axes.vlines if self.chart.is_horizontal else self.axes.hlines)(
            amounts, starts, ends, **look
        )

    def write(self, text: str, key: float, amount: float, side: int, colour: str = INK, **look: Any) -> None:
        """Beyond the amount for a `side` of 1, short of it for -1, and on it for 0."""
        if not text:
            return
        if self.chart.is_horizontal:
            look = {"ha": ("center", "left", "right")[side], "va": "center_baseline"} | look
        else:
            look = {"ha": "center", "va": ("center_baseline", "bottom", "top")[side]} | look
        gap = look.pop("gap", 3 if self.chart.is_horizontal or side < 0 else 2) * side
        look |= {"textcoords": "offset points", "fontsize": SMALL, "color": colour, "in_layout": False}
        self.axes.annotate(text, self.xy(key, amount), self.xy(0, gap), **look)

    def weight(self, place: int) -> str:
        return "bold" if place in self.chart.highlighted else "normal"

    def name(self, series: ChartSeries, height: float, handle: Any, figure: str = "") -> None:
        """Beside its end if the chart has a margin, and else in a legend."""
        if self.has_margin:
            self.margin.append((height, series.name, figure, series.colour))
        else:
            self.legend.append((series.name, handle))

    def write_margin(self) -> None:
        """Of too many grey lines, only the highest and the lowest are named."""
        most = int(self.amount_length * 0.9 / LINE)
        notes = sorted(self.margin, key=lambda note: (is_grey(note[3]), -note[0]))
        if len(notes) > min(most, MOST_NAMES) and (greys := [note for note in notes if is_grey(note[3])]):
            notes = [note for note in notes if note not in greys[1:-1]]
        lines = 2 if 2 * len(notes) <= most and any(width_of(note[1]) > 95 for note in notes) else 1
        gap = LINE * lines + 1
        wanted = [self.in_points(height - self.limits[0]) for height, *_ in notes]
        for (_, name, figure, colour), own, place in zip(
            notes, wanted, spread_out(wanted, gap, self.amount_length), strict=True
        ):
            leader = {"arrowstyle": "-", "color": RULE if is_grey(colour) else colour, "linewidth": 0.6}
            self.axes.annotate(
                "  ".join(filter(None, [wrapped(name, 22) if lines == 2 else fitted(name, 24), figure])),
                (1, own / self.amount_length),
                (1.025, place / self.amount_length),
                "axes fraction",
                arrowprops=leader | {"relpos": (0, 0.5), "patchA": None, "shrinkB": 0}
                if abs(own - place) > 3
                else None,
                va="center",
                fontsize=SMALL,
                color=legible(colour),
                weight="normal" if is_grey(colour) else "bold",
            )
