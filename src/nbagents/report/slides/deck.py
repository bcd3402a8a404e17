"""What stands on each slide, and where. The file is written from this, and audited against it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from nbagents.records.chart_records import ChartDescription
from nbagents.report.document import Picture, PrintedTable, Span, Style
from nbagents.report.slides.text_metrics import Face

Role = Literal["title", "kicker", "subtitle", "text", "caption", "exhibit", "banner", "footer", "number"]


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def upper(self, height: float) -> "Box":
        return self._replace(height=height)

    def below(self, height: float) -> "Box":
        """What is left under its first `height` points."""
        return self._replace(top=self.top + height, height=self.height - height)


@dataclass(frozen=True)
class Region:
    """A part of a slide: a placeholder of its layout or, where that has none, a free box."""

    role: Role
    box: Box
    face: Face
    placeholder: Any = None
    """The layout's p:ph."""
    is_moved: bool = False
    insets: tuple[float, float] = (0, 0)
    """Across and down, both sides together."""
    has_bullets: bool = False
    own_text: str = ""
    """What the layout says in a footer."""

    @property
    def width(self) -> float:
        return self.box.width - self.insets[0]

    @property
    def height(self) -> float:
        return self.box.height - self.insets[1]

    def at(self, box: Box) -> "Region":
        is_same = all(abs(ours - theirs) < 1 for ours, theirs in zip(self.box, box, strict=True))
        return self if is_same else replace(self, box=box, is_moved=True)


@dataclass(frozen=True)
class Point:
    """A paragraph on a slide or in its notes."""

    spans: list[Span]
    style: Style = "body"
    level: int = 1
    is_by_code: bool = False
    number: int = 0
    """Of an item in a numbered list."""
    is_rest: bool = False
    """It began on the slide before."""
    is_cited: bool = False
    """A citation followed it in the paragraph that it was taken from."""


@dataclass
class TextShape:
    region: Region
    points: list[Point]
    size: float


@dataclass
class TableShape:
    region: Region
    table: PrintedTable
    widths: list[float]
    heights: list[float]
    sizes: list[float]
    """Of the type in each row."""
    description: str
    is_by_code: bool
    shades: list[list[float | None]] = field(default_factory=list)
    """In a heat map, for each cell below the header and beside the labels, from -1 to 1."""


@dataclass
class ChartShape:
    """One panel of a chart, or as many of its categories as a slide holds."""

    region: Region
    chart: ChartDescription
    panel: int
    shown: range
    description: str


@dataclass
class PictureShape:
    region: Region
    picture: Picture


Shape = TextShape | TableShape | ChartShape | PictureShape


@dataclass
class PlannedSlide:
    layout: Any
    shapes: list[Shape]
    """In reading order, beginning with the title."""
    margins: list[Region] = field(default_factory=list)
    """Its footer and number."""
    notes: list[Point] = field(default_factory=list)
    sources: list[Span] = field(default_factory=list)
    """Spans that it rests on but doesn't show, such as the citation of a sentence that became its title."""
