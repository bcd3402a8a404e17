"""One description of a chart, from which both its picture and a native chart are drawn."""

from dataclasses import dataclass, field
from typing import Literal

ChartKind = Literal[
    "bar", "line", "stacked", "stacked_100", "waterfall", "histogram", "scatter", "box", "heatmap"
]
SeriesRole = Literal["values", "line", "target", "band_low", "band_high"]
"""`values` are drawn as the chart's kind, and the next two over them. A band lies around the last line."""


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
