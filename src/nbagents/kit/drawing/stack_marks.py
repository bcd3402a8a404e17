"""Bars that stand on one another: stacks, and the steps of a waterfall."""

import numpy as np
from matplotlib.patches import Patch

from nbagents.charting.colours import MUTED, ink_on
from nbagents.charting.waterfall_axis import cut_at_level, levels_of
from nbagents.kit.drawing.bar_marks import draw_overlays
from nbagents.kit.drawing.pane import THICKNESS, Numbers, Pane, colours_of, numbers_of
from nbagents.records.chart_records import ChartPanel


def draw_stacks(pane: Pane) -> None:
    is_whole = pane.chart.kind == "stacked_100"
    totals = [text for panel in pane.peers for text in panel.total_texts]
    has_totals = bool(totals) and max(pane.extent(text)[0] for text in totals) <= pane.slot - 2
    if is_whole:
        pane.set_limits(0, 100)
        pane.amount_axis.set_ticks([0, 25, 50, 75, 100])
    else:
        ends = [sum(_layers(panel, is_whole=False)).ravel() for panel in pane.peers]  # type: ignore[union-attr]
        over = [numbers_of(s) for panel in pane.peers for s in panel.series if s.role != "values"]
        pane.scale(np.concatenate([*ends, *over]), totals if has_totals else ())
    pane.add_baseline()
    bases, sizes = _layers(pane.panel, is_whole=is_whole)
    is_crossed = len(pane.main) < len(pane.panel.series)
    for series, base, size in zip(pane.main, bases, sizes, strict=True):
        colours = colours_of(series)
        pane.bars(pane.places, size, pane.step * 0.78, base, color=colours, edgecolor="white", linewidth=0.5)
        middles = base + size / 2
        if size.any():
            pane.name(series, middles[np.flatnonzero(size)[-1]], Patch(color=series.colour))
        if max(pane.extent(text)[0] for text in series.texts) <= pane.slot * 0.78 and not is_crossed:
            for place, text in enumerate(series.texts):
                if pane.extent(text)[1] + 2 <= pane.in_points(size[place]):
                    pane.write(text, pane.places[place], middles[place], 0, ink_on(colours[place]))
    if has_totals and not is_crossed:
        pane.drop_amount_axis()
        for place, text in enumerate(pane.panel.total_texts):
            pane.write(text, pane.places[place], sizes[:, place].sum(), 1, weight="bold")
    draw_overlays(pane)


def _layers(panel: ChartPanel, *, is_whole: bool) -> tuple[Numbers, Numbers]:
    """Where each part starts, and its size. Negative parts hang from zero."""
    sizes = np.nan_to_num([numbers_of(series) for series in panel.series if series.role == "values"])
    if is_whole:
        sizes = 100 * sizes / np.where(sizes.any(axis=0), sizes.sum(axis=0), 1)
    ends = np.where(sizes < 0, sizes.clip(max=0).cumsum(axis=0), sizes.clip(min=0).cumsum(axis=0))
    return ends - sizes, sizes


def draw_waterfall(pane: Pane) -> None:
    (series,), totals, places = pane.main, pane.chart.totals, pane.places
    steps = np.nan_to_num(numbers_of(series))
    ends = np.array(levels_of(pane.chart, pane.panel), dtype=float)
    starts = ends - steps
    floor = cut_at_level(pane.chart, pane.panel)
    is_cut = floor > 0
    pane.scale(ends, series.texts, from_zero=not is_cut)
    if is_cut:
        pane.set_limits(floor, pane.limits[1])
    else:
        pane.add_baseline()
    colours = colours_of(series)
    # The edge keeps a tiny step in sight.
    pane.bars(places, steps, THICKNESS, starts, color=colours, edgecolor=colours, linewidth=0.5)
    pane.strokes(
        ends[:-1], places[:-1] + THICKNESS / 2, places[1:] - THICKNESS / 2, color=MUTED, linewidth=0.5
    )
    for place in totals if is_cut else ():
        level, slant = ends.min() - 0.4 * np.ptp(ends), 0.02 * np.ptp(ends)
        gash = pane.xy([place - 0.4, place + 0.4], [level - slant, level + slant])
        pane.axes.plot(*gash, color="white", linewidth=3.5)
    if max(pane.extent(text)[0] for text in series.texts) > pane.slot:
        return
    pane.drop_amount_axis()
    for place, text in enumerate(series.texts):
        low, high = sorted((starts[place], ends[place]))
        end, side = (low, -1) if high <= 0 and low < 0 else (high, 1)
        pane.write(text or "–", place, end, side, weight="bold" if place in totals else pane.weight(place))
