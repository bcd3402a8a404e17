"""Divides a chart's panels and categories among frames and slides."""

import math
from dataclasses import replace

from nbagents.records.chart_records import ChartDescription
from nbagents.report.document import Span
from nbagents.report.slides.deck import Box, ChartShape, Region, Shape
from nbagents.report.slides.text_metrics import Face

LABEL_SHARE = 0.38
"""Of a chart's width, the most that the names beside its bars may take."""
MOST_LABEL_LINES = 3
SMALLEST_LABEL = 10
_MOST_PANELS = 8
_SMALLEST_PANEL = (190, 110)
_CAN_TURN = ("bar", "stacked", "stacked_100", "waterfall", "box")
_ROOM_FOR_HEADINGS = 44


def shared_label(chart: ChartDescription) -> str:
    """What all of a heat map or of small multiples measure. It is said once, in the caption."""
    labels = {panel.label for panel in chart.panels}
    is_shared = chart.kind == "heatmap" or (len(labels) == 1 and all(panel.title for panel in chart.panels))
    return chart.panels[0].label if is_shared else ""


def chart_pages(chart: ChartDescription, description: str, region: Region) -> list[list[Shape]]:
    """Named bars lie on their side if their names don't fit below, and go on if they don't fit beside."""
    if any(series.role == "target" for series in chart.panels[0].series):
        chart = replace(chart, is_horizontal=False)  # A target shows best over upright bars.
    columns, rows = _grid(chart, region.box)
    width, height = region.width / columns, region.height / rows
    if _must_turn(chart, region.face, width):
        chart = replace(chart, is_horizontal=True)
        columns, rows = _grid(chart, region.box)
        width, height = region.width / columns, region.height / rows
    pages: list[list[Shape]] = []
    for start in range(0, len(chart.panels), columns * rows):
        for shown in _stretches(chart, region.face, width, height):
            pages.append([])
            for place, panel in enumerate(range(len(chart.panels))[start : start + columns * rows]):
                row, column = divmod(place, columns)
                tall = min(height, _ROOM_FOR_HEADINGS + 76 * len(shown)) if chart.is_horizontal else height
                box = Box(region.box.left + column * width, region.box.top + row * height, width, tall)
                frame = replace(region.at(box), placeholder=None if place else region.placeholder)
                title = chart.panels[panel].title
                about = f"{title}: {description}" if title else description
                pages[-1].append(ChartShape(frame, chart, panel, shown, about))
    return pages


def lines_for(label: str, face: Face, width: float) -> int:
    return len(face.line_ends([Span(label)], width))


def _grid(chart: ChartDescription, box: Box) -> tuple[int, int]:
    count = len(chart.panels)
    most_columns = max(int(box.width // _SMALLEST_PANEL[0]), 1)
    most_rows = max(int(box.height // _SMALLEST_PANEL[1]), 1)
    if chart.is_horizontal and len(chart.categories) > 6:
        most_rows = 1
    count = math.ceil(count / math.ceil(count / min(most_columns * min(most_rows, 2), _MOST_PANELS)))
    if not chart.is_horizontal and not chart.panels[0].title and count <= most_rows:
        return 1, count
    rows = 1 if count <= min(most_columns, 3) or most_rows == 1 else 2
    return math.ceil(count / rows), rows


def _must_turn(chart: ChartDescription, face: Face, width: float) -> bool:
    """Dates and numbers may lose every second label, but names may not."""
    if chart.is_horizontal or chart.is_dated or chart.kind not in _CAN_TURN:
        return False
    has_line = any(series.role == "line" for panel in chart.panels for series in panel.series)
    if not any(isinstance(key, str) for key in chart.keys) or (has_line and len(chart.keys) < 13):
        return False
    face, slot = face.sized(SMALLEST_LABEL), (width - 50) / max(len(chart.categories), 1) - 4
    return any(
        face.extent([Span(name)])[0] > slot or lines_for(name, face, slot) > MOST_LABEL_LINES
        for name in chart.categories
    )


def _stretches(chart: ChartDescription, face: Face, width: float, height: float) -> list[range]:
    count = len(chart.categories)
    if not chart.is_horizontal or not count:
        return [range(count)]
    lines = max(
        lines_for(name, face.sized(SMALLEST_LABEL), width * LABEL_SHARE - 12) for name in chart.categories
    )
    bars = (
        max(sum(s.role == "values" for s in panel.series) for panel in chart.panels)
        if chart.kind == "bar"
        else 1
    )
    pitch = max(min(lines, MOST_LABEL_LINES) * SMALLEST_LABEL * 1.25 + 2, bars * 7)
    step = math.ceil(count / math.ceil(count / max((height - _ROOM_FOR_HEADINGS) // pitch, 1)))
    return [range(start, min(start + step, count)) for start in range(0, count, step)]
