"""Places a table, chart or picture, with its caption, on as many slides as it needs."""

import io
import math
from dataclasses import replace

from PIL import Image

from nbagents.language.formatting import printable
from nbagents.records.chart_records import ChartDescription
from nbagents.report.document import Picture, PrintedTable, Span
from nbagents.report.slides.chart_fitting import chart_pages, shared_label
from nbagents.report.slides.deck import Box, PictureShape, Point, Region, Shape, TextShape
from nbagents.report.slides.deck_outline import Exhibit
from nbagents.report.slides.layouts import Arrangement
from nbagents.report.slides.table_fitting import TableFitter, tile_rows
from nbagents.report.slides.text_flow import first_sentence, height_of
from nbagents.report.slides.text_metrics import Face

_GAP = 4


class ExhibitFitter:
    def __init__(
        self, exhibit: Exhibit, caption: Point | None, about: str, face: Face, *, is_by_code: bool
    ) -> None:
        if isinstance(exhibit, Picture) and exhibit.chart:
            exhibit = Picture(
                exhibit.png, exhibit.description, exhibit.caption, _made_printable(exhibit.chart)
            )
        if caption:  # Its first sentence names the exhibit, and any others are notes on it.
            lead, notes = first_sentence(caption)
            quiet = [replace(span, look="quiet") for span in notes.spans] if notes else []
            caption = replace(caption, spans=[*lead.spans, *quiet])
        self.exhibit, self.caption, self.face = exhibit, caption, face
        self._table: TableFitter | None = None
        if isinstance(exhibit, PrintedTable):
            self._table = TableFitter(exhibit, face, about, is_by_code=is_by_code)
        elif exhibit.chart and exhibit.chart.kind == "heatmap":
            self._table = TableFitter(_as_table(exhibit.chart), face, exhibit.description, is_by_code=True)
            self._table.shades = _shades(exhibit.chart)
        if isinstance(exhibit, Picture) and exhibit.chart and (label := shared_label(exhibit.chart)):
            caption = caption or Point([], "caption", is_by_code=True)
            self.caption = replace(
                caption, spans=[*caption.spans, Span(f"\n{label}" if caption.spans else label, "quiet")]
            )

    @property
    def is_table(self) -> bool:
        return self._table is not None

    def is_wide(self, width: float) -> bool:
        return self._table is not None and self._table.is_wide(width)

    def pages(self, arrangement: Arrangement, box: Box | None = None) -> list[list[Shape]]:
        """The shapes for each slide, within `box` if it may not have the arrangement's whole room."""
        box, heads = box or arrangement["exhibit"].box, []
        if self.caption:
            strip = arrangement["caption"]
            size = 14 if height_of([self.caption], strip.at(box), 14) < 42 else 12
            height = max(height_of([self.caption], strip.at(box), size) + strip.insets[1], 22)
            heads.append(TextShape(strip.at(box.upper(height)), [self.caption], size))
            box = box.below(height + _GAP)
        return [[*heads, *page] for page in self._pages(arrangement["exhibit"].at(box))]

    def _pages(self, region: Region) -> list[list[Shape]]:
        if self._table and self._table.table.is_tiles:
            return self._tiles(self._table, region)
        if self._table:
            return [[shape] for shape in self._table.shapes(region)]
        assert isinstance(self.exhibit, Picture)
        if self.exhibit.chart:
            return chart_pages(self.exhibit.chart, self.exhibit.description, region)
        width, height = Image.open(io.BytesIO(self.exhibit.png)).size
        scale = min(region.width / width, region.height / height)
        box = region.box._replace(width=width * scale, height=height * scale)
        return [[PictureShape(region.at(box), self.exhibit)]]

    def _tiles(self, whole: TableFitter, region: Region) -> list[list[Shape]]:
        pages: list[list[Shape]] = [[]]
        free = region
        for table in tile_rows(whole.table, region.width):
            fitter = TableFitter(table, self.face, whole.description, is_by_code=whole.is_by_code)
            if pages[-1] and fitter.tiles(free).region.box.bottom > region.box.bottom:
                pages, free = [*pages, []], region
            pages[-1].append(shape := fitter.tiles(free))
            free = replace(free.at(free.box.below(shape.region.box.height + 10)), placeholder=None)
        return pages


def _made_printable(chart: ChartDescription) -> ChartDescription:
    """Names come from the data, and may hold what XML can't."""
    panels = [
        replace(
            panel,
            series=[replace(series, name=printable(series.name)) for series in panel.series],
            label=printable(panel.label),
            title=printable(panel.title),
        )
        for panel in chart.panels
    ]
    categories = list(map(printable, chart.categories))
    return replace(chart, categories=categories, key_label=printable(chart.key_label), panels=panels)


def _as_table(chart: ChartDescription) -> PrintedTable:
    """A heat map has a row for each category and a column for each series."""

    def cell(text: str) -> list[Span]:
        return [Span(text, role="value", origin="the chart's table")]

    series = chart.panels[0].series
    rows = [
        [cell(name), *(cell(each.texts[n]) for each in series)] for n, name in enumerate(chart.categories)
    ]
    header = [cell(chart.key_label), *(cell(each.name) for each in series)]
    return PrintedTable([header, *rows], [False, *(True for _ in series)])


def _shades(chart: ChartDescription) -> list[list[float | None]]:
    """From the least value to the greatest, or outwards from zero if they lie on both sides of it."""
    rows = list(zip(*(series.values for series in chart.panels[0].series), strict=True))
    values = [value for row in rows for value in row if value is not None and math.isfinite(value)]
    low, high = min(values, default=0), max(values, default=0)
    zero, reach = (0.0, max(-low, high)) if low < 0 < high else (low, high - low)
    return [[None if value is None else (value - zero) / (reach or 1) for value in row] for row in rows]
