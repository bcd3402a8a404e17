"""One description of a chart, from which both its picture and a native chart are drawn."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

ChartKind = Literal[
    "bar", "line", "stacked", "stacked_100", "waterfall", "histogram", "scatter", "box", "heatmap"
]
SeriesRole = Literal["values", "line", "target", "band_low", "band_high"]
"""`values` are drawn as the chart's kind, and the next two over them. A band lies around the last line."""
Extreme = Literal["top", "bottom"]
Key = int | float | str | None


class ChartRequest(BaseModel, frozen=True):
    """What a script asked `kit.chart` for. It names columns and keys, and holds no recorded value."""

    kind: ChartKind = "bar"
    y: list[str] = []
    x: str | None = None
    top: int | None = None
    split: str | None = None
    """The key that has a small chart for each of its labels."""
    line: str | None = None
    band: tuple[str, str] | None = None
    target: str | None = None
    """A column, or else the one number named so: an assumption, or the second result that the chart shows."""
    assumed_target: float | None = None
    ends: tuple[str, str] | None = None
    """A waterfall's totals, if they aren't its first and last rows: the second and third result shown."""
    subtotals: list[Key] = []
    faint: list[Key] = []
    highlight: list[Key] | None = None
    """With None, the chart chooses."""
    extremes: list[Extreme] = []
    """Highlighted too."""


@dataclass(frozen=True)
class ChartSeries:
    name: str
    values: list[float | None]
    """One for each category, as recorded."""
    texts: list[str]
    """The values as they are printed."""
    colour: str
    """As #RRGGBB."""
    role: SeriesRole = "values"
    point_colours: dict[int, str] = field(default_factory=dict)
    """Those that differ, by the category's place: the finding, a fall, a partial period."""


@dataclass(frozen=True)
class ChartPanel:
    """Series that share an axis. A box has five: minimum, quartiles and maximum, in rising order."""

    series: list[ChartSeries]
    label: str
    """Of the axis, with its unit."""
    unit: str = ""
    title: str = ""
    """Of one among small multiples."""
    total_texts: list[str] = field(default_factory=list)
    """Of a stack without negative parts, the sum at each category."""


@dataclass(frozen=True)
class ChartDescription:
    kind: ChartKind
    categories: list[str]
    """As they are printed, in order."""
    keys: list[int | float | str | None]
    """The same as recorded, with dates as ISO text. For a scatter plot, each point's place along x."""
    key_label: str
    panels: list[ChartPanel]
    is_dated: bool = False
    is_horizontal: bool = False
    totals: list[int] = field(default_factory=list)
    """In a waterfall, the places of the bars that start from zero."""
    faint: list[int] = field(default_factory=list)
    """The places of partial periods."""
    highlighted: list[int] = field(default_factory=list)
    """The places of the finding. A highlighted series shows in its colour alone."""
    series_label: str = ""
    """What the series are, if a second key gives them."""
