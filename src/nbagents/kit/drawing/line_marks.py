"""Lines, named at their ends, with any band or target."""

import numpy as np
from matplotlib.lines import Line2D

from nbagents.charting.colours import is_grey, legible
from nbagents.kit.drawing.lettering import fitted, width_of
from nbagents.kit.drawing.pane import Pane, numbers_of
from nbagents.records.chart_records import ChartSeries

MOST_DOTS = 16


def draw_lines(pane: Pane) -> None:
    numbers = pane.all_numbers()
    filled = numbers[~np.isnan(numbers)]
    is_near_zero = bool(len(filled)) and 0 <= filled.min() < filled.max() / 2
    pane.scale(numbers, ["0"], from_zero=is_near_zero)
    if pane.limits[0] < 0 < pane.limits[1] and filled.min(initial=0) < 0:
        pane.add_baseline()
    lines = pane.main + pane.having("line")
    for low, high in zip(pane.having("band_low"), pane.having("band_high"), strict=True):
        lower, upper = numbers_of(low), numbers_of(high)
        pane.axes.fill_between(pane.places, lower, upper, color=low.colour, alpha=0.2, linewidth=0)
        if np.count_nonzero(~np.isnan(lower)) == 1:  # An area needs two points.
            pane.axes.vlines(pane.places, lower, upper, color=low.colour, alpha=0.3, linewidth=8)
    for series in lines:
        draw_line(pane, series, is_named=len(lines) > 1)
    for series in pane.having("target"):
        draw_target(pane, series)


def draw_line(pane: Pane, series: ChartSeries, *, is_named: bool) -> None:
    values, places, colour = numbers_of(series), pane.places, series.colour
    is_faint = np.isin(np.arange(len(values)), pane.chart.faint)
    solid = np.where(is_faint, np.nan, values)
    is_backdrop = is_grey(colour) and is_named
    # A value between two gaps has no line to show it.
    gaps = np.isnan(np.pad(solid, 1, constant_values=np.nan))
    has_dots = pane.chart.is_horizontal or (
        len(values) <= MOST_DOTS and pane.has_margin and len(pane.main) < 3
    )
    (line,) = pane.axes.plot(
        *pane.xy(places, solid),
        color=colour,
        linestyle="" if pane.chart.is_horizontal else "-",
        linewidth=1.1 if is_backdrop or len(values) > 150 else 1.8,
        zorder=2 if is_backdrop else 3,
        marker="o",
        markersize=3.5,
        markevery=None if has_dots else list(gaps[:-2] & gaps[2:]),
    )
    if is_faint.any() and not pane.chart.is_horizontal:
        pane.axes.plot(places, values, color=colour, linestyle=":", linewidth=1.2, zorder=1)
        pane.axes.plot(places[is_faint], values[is_faint], "o", color=colour, markerfacecolor="white")
    if np.isnan(values).all():
        return
    last = int(np.flatnonzero(~np.isnan(values))[-1])
    figure = "" if is_faint[last] or is_backdrop or last < len(values) - 1 else series.texts[last]
    if is_named:
        _name_line(pane, series, line, last, figure)
    elif len(values) == 1:
        pane.write(figure, places[0], values[0], 1, gap=5)
    elif pane.has_margin and figure:
        pane.margin.append((values[last], "", figure, colour))
    if pane.chart.kind == "line" and not is_backdrop:
        _mark_findings(
            pane, series, is_labelled=not is_named, said=last if figure and pane.has_margin else None
        )


def draw_target(pane: Pane, series: ChartSeries) -> None:
    """One level is a dashed line across the chart. Over bars, levels that differ are a stroke at each."""
    values, places = numbers_of(series), pane.places
    if np.isnan(values).all():
        return
    last = int(np.flatnonzero(~np.isnan(values))[-1])
    dashed = {"color": series.colour, "linestyle": (0, (4, 2)), "linewidth": 1, "zorder": 2.5}
    handle = Line2D([], [], **dashed)  # type: ignore[arg-type]
    if len(set(series.values)) == 1:
        (pane.axes.axvline if pane.chart.is_horizontal else pane.axes.axhline)(values[0], **dashed)  # type: ignore[arg-type]
        if pane.has_margin:
            pane.name(series, values[0], handle, series.texts[0])
        else:
            pane.legend.append((f"{fitted(series.name, 22)} {series.texts[0]}", handle))
        return
    if pane.chart.kind == "line":
        pane.axes.plot(places, values, **dashed)  # type: ignore[arg-type]
    else:
        reach = pane.step * 0.42
        pane.strokes(values, places - reach, places + reach, color=series.colour, linewidth=1.6, zorder=2.5)
        handle = Line2D(
            [],
            [],
            color=series.colour,
            marker="|" if pane.chart.is_horizontal else "_",
            linestyle="",
            markersize=9,
            markeredgewidth=1.6,
        )
    pane.name(series, values[last], handle)


def _name_line(pane: Pane, series: ChartSeries, line: Line2D, last: int, figure: str) -> None:
    """A line that another carries on, as a forecast does, is named above its highest point."""
    values = numbers_of(series)
    if pane.has_margin and last < len(values) - 1:
        others = (numbers_of(other)[:last] for other in pane.panel.series if other is not series)
        if all(np.isnan(other).all() for other in others):
            peak = int(np.nanargmax(values))
            look = {"weight": "bold", "ha": "left" if peak < len(values) / 3 else "right", "gap": 4}
            pane.write(
                fitted(series.name, 40), pane.places[peak], values[peak], 1, legible(series.colour), **look
            )
            return
        pane.axes.hlines(values[last], pane.places[last], pane.places[-1], series.colour, ":", linewidth=0.5)
    pane.name(series, values[last], line, figure)


def _mark_findings(pane: Pane, series: ChartSeries, *, is_labelled: bool, said: int | None) -> None:
    """A figure goes under a dip and over a peak, and is left out where it would touch the one before."""
    values, free_from = numbers_of(series), -np.inf
    found = [place for place in pane.chart.highlighted if not np.isnan(values[place])]
    if not found:
        return
    colours = [series.point_colours.get(place, series.colour) for place in found]
    pane.axes.scatter(pane.places[found], values[found], 36, colours, zorder=4, linewidths=0)
    for place in found if is_labelled else ():
        text, at = series.texts[place], pane.places[place] / pane.step * pane.slot
        if place != said and at - width_of(text) / 2 > free_from:
            side = 1 if values[place] >= np.nanmean(values[max(place - 1, 0) : place + 2]) else -1
            pane.write(text, pane.places[place], values[place], side, weight="bold", gap=5)
            free_from = at + width_of(text) / 2 + 4
