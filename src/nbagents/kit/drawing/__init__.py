"""Draws a chart's picture from its description alone."""

from matplotlib.figure import Figure

from nbagents.kit.drawing.bar_marks import draw_bars
from nbagents.kit.drawing.canvas import Canvas
from nbagents.kit.drawing.line_marks import draw_lines
from nbagents.kit.drawing.plane_marks import draw_heatmap, draw_scatter
from nbagents.kit.drawing.spread_marks import draw_boxes, draw_histogram
from nbagents.kit.drawing.stack_marks import draw_stacks, draw_waterfall
from nbagents.records.chart_records import ChartDescription

_MARKS = {
    "bar": draw_bars,
    "line": draw_lines,
    "stacked": draw_stacks,
    "stacked_100": draw_stacks,
    "waterfall": draw_waterfall,
    "histogram": draw_histogram,
    "box": draw_boxes,
}


def draw(chart: ChartDescription, language: str) -> Figure:
    if chart.kind in ("scatter", "heatmap"):
        return draw_scatter(chart) if chart.kind == "scatter" else draw_heatmap(chart)
    canvas = Canvas(chart, language)
    for pane in canvas.panes:
        _MARKS[chart.kind](pane)
    return canvas.finished()
