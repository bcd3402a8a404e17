"""Charts that fill a plane: scatter plots and heat maps."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_hex
from matplotlib.figure import Figure

from nbagents.charting.chart_words import LETTERS_ACROSS
from nbagents.charting.colours import ACCENT, FALL, INK, MUTED, ink_on, is_grey, paler
from nbagents.kit.drawing.canvas import TALLEST
from nbagents.kit.drawing.lettering import LINE, SMALL, add_legend, fitted, width_of
from nbagents.kit.drawing.pane import Numbers, colours_of, numbers_of
from nbagents.kit.style import HEIGHT, WIDTH
from nbagents.language.formatting import letters_in
from nbagents.records.chart_records import ChartDescription

MOST_NAMED_POINTS = 30


def draw_scatter(chart: ChartDescription) -> Figure:
    (panel,), x = chart.panels, np.array(chart.keys, dtype=float)
    figure = Figure(figsize=(WIDTH, HEIGHT * 1.25), layout="constrained")
    axes, entries = figure.subplots(), []
    for series in panel.series:
        y, colours = numbers_of(series), np.array(colours_of(series))
        shown = sorted(np.flatnonzero(~np.isnan(y)), key=lambda n: not is_grey(colours[n]))
        size = 28 if len(x) <= 100 else 12
        dots = axes.scatter(x[shown], y[shown], size, list(colours[shown]), alpha=0.85, linewidths=0)
        entries.append((series.name, dots))
    axes.grid(True, axis="both")
    axes.margins(0.08)
    axes.locator_params(nbins=6)
    axes.set_xlabel(fitted(chart.key_label, 80))
    axes.set_title(fitted(panel.label, 80), fontsize=9, color=MUTED, y=1)
    _name_points(axes, chart, x, np.nanmax([numbers_of(series) for series in panel.series], axis=0))
    if len(entries) > 1:
        add_legend(figure, entries)
    return figure


def _name_points(axes: Axes, chart: ChartDescription, x: Numbers, y: Numbers) -> None:
    """The finding first. A name goes to the right or the left, or is left out if both are taken."""
    (left, right), (low, high), width = axes.get_xlim(), axes.get_ylim(), WIDTH * 72 - 50
    across, up = (x - left) / (right - left) * width, (y - low) / (high - low) * (HEIGHT * 90 - 75)
    is_few = len(x) <= MOST_NAMED_POINTS
    taken = [(at - 2, at + 2, height) for at, height in zip(across, up, strict=True)] if is_few else []
    others = (
        n
        for n in range(len(x))
        if is_few and n not in chart.highlighted and not chart.categories[n].isdigit()
    )
    for n in [*chart.highlighted[:MOST_NAMED_POINTS], *others]:
        name, is_found = fitted(chart.categories[n], 24), n in chart.highlighted
        for side in (1, -1):
            start, end = sorted((across[n] + 5 * side, across[n] + (5 + 1.1 * width_of(name)) * side))
            is_taken = any(a < end and start < b and abs(at - up[n]) < LINE * 0.8 for a, b, at in taken)
            if start > 0 and end < width and (not is_taken or (is_found and side < 0)):
                taken.append((start, end, up[n]))
                look: dict[str, Any] = {"ha": "left" if side > 0 else "right", "va": "center_baseline"}
                look |= {"weight": "bold", "color": INK} if is_found else {"color": MUTED}
                axes.annotate(
                    name, (x[n], y[n]), (5 * side, 0), textcoords="offset points", fontsize=SMALL, **look
                )
                break


def draw_heatmap(chart: ChartDescription) -> Figure:
    (panel,) = chart.panels
    grid = np.column_stack([numbers_of(series) for series in panel.series])
    rows, columns = grid.shape
    figure = Figure(figsize=(WIDTH, min(1.3 + 0.25 * rows, TALLEST)), layout="constrained")
    axes = figure.subplots()
    reach, is_signed = np.nanmax(np.abs(grid)), np.nanmin(grid) < 0 < np.nanmax(grid)
    ramp = LinearSegmentedColormap.from_list(
        "", [FALL, "#f6f6f6", ACCENT] if is_signed else [paler(ACCENT, 0.08), ACCENT]
    )
    image = axes.imshow(
        grid, ramp, aspect="auto", vmin=-reach if is_signed else None, vmax=reach if is_signed else None
    )
    across = [fitted(series.name, 20) for series in panel.series]
    is_slanted = (max(map(letters_in, across)) + 1) * columns > LETTERS_ACROSS * 0.75
    angle, side = (45, "right") if is_slanted else (0, "center")
    axes.set_xticks(range(columns), across, rotation=angle, ha=side)
    every, names = math.ceil(rows / 50), [fitted(name, 24) for name in chart.categories]
    axes.set_yticks(range(0, rows, every), names[::every])
    axes.set(xlabel=fitted(chart.series_label, 60), ylabel=fitted(chart.key_label, 14 + 3 * rows))
    axes.set_title(fitted(panel.label, 60), fontsize=9, color=MUTED, y=1)
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)
    widest = max(width_of(text) for series in panel.series for text in series.texts)
    if (widest + 3) * columns > WIDTH * 72 - 40 - 1.15 * max(map(width_of, names)) or every > 1:
        figure.colorbar(image).outline.set_visible(False)
        return figure
    shades = np.asarray(image.to_rgba(grid))
    for column, series in enumerate(panel.series):
        for row in np.flatnonzero(~np.isnan(grid[:, column])):
            look: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": SMALL, "in_layout": False}
            look |= {"weight": "bold"} if row in chart.highlighted else {}
            axes.text(
                column, float(row), series.texts[row], color=ink_on(to_hex(shades[row, column])), **look
            )
    return figure
