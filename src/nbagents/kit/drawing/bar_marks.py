"""Bars, with any target or line over them."""

import numpy as np
from matplotlib.patches import Patch

from nbagents.charting.colours import INK, ink_on
from nbagents.kit.drawing.line_marks import draw_line, draw_lines, draw_target
from nbagents.kit.drawing.pane import THICKNESS, Pane, colours_of, numbers_of
from nbagents.records.chart_records import ChartSeries

MOST_FIGURES = 90


def draw_bars(pane: Pane) -> None:
    if not pane.main and not pane.chart.is_horizontal:
        draw_lines(pane)
        return
    abreast, texts = pane.main or pane.panel.series, pane.all_texts() or pane.panel.series[0].texts
    is_crossed = len(pane.panel.series) > len(abreast)
    thickness = pane.step * (THICKNESS if len(pane.panel.series) == 1 else 0.8) / len(abreast)
    widest, inside = max(pane.extent(text)[0] for text in texts), pane.slot * thickness / pane.step
    room = pane.slot - 2 if len(abreast) == 1 and not pane.having("line") else inside
    all_fit = len(texts) <= MOST_FIGURES and widest <= room
    pane.scale(pane.all_numbers(), texts)
    pane.add_baseline()
    if all_fit and not pane.having("line"):
        pane.drop_amount_axis()
    for number, series in enumerate(abreast):
        centres = pane.places + (number - (len(abreast) - 1) / 2) * thickness
        pane.bars(centres, numbers_of(series), thickness, color=colours_of(series))
        if len(abreast) > 1 or (is_crossed and not pane.has_margin):
            pane.legend.append((series.name, Patch(color=series.colour)))
        lone = pane.chart.highlighted if len(abreast) == len(pane.chart.highlighted) == 1 else []
        for place in range(len(centres)) if all_fit else lone:
            _write_figure(pane, series, place, centres[place], is_at_foot=is_crossed and widest <= inside)
    if pane.main:
        draw_overlays(pane)


def draw_overlays(pane: Pane) -> None:
    for series in pane.having("target"):
        draw_target(pane, series)
    for series in pane.having("line"):
        draw_line(pane, series, is_named=True)


def _write_figure(pane: Pane, series: ChartSeries, place: int, centre: float, *, is_at_foot: bool) -> None:
    """It goes inside the bar's foot where a target or a line might cross the bar's end."""
    value, text = series.values[place], series.texts[place]
    if value is None:
        pane.write("–", centre, 0, 1)
        return
    side, along = -1 if value < 0 else 1, pane.extent(text)[1]
    if is_at_foot and along + 6 <= pane.in_points(value):
        pane.write(text, centre, 0, side, ink_on(colours_of(series)[place]), weight=pane.weight(place))
        return
    crossing = (
        np.nan_to_num(numbers_of(other)[place]) for other in pane.panel.series if other.role != "values"
    )
    near = [at for at in crossing if (at - value) * side > 0 and pane.in_points(at - value) < along + 5]
    end = max([value, *near], key=abs)
    pane.write(text, centre, end, side, INK, weight=pane.weight(place))
