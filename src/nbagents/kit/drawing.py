"""Drawing a recorded table."""

import math
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nbagents.kit.style import HEIGHT, INK, MUTED, PALETTE, WIDTH
from nbagents.kit.ticks import date_texts
from nbagents.language.formatting import format_cells, format_key
from nbagents.records.results import Field

LETTERS_ACROSS = 84
"""How many letters of a tick label fit side by side under a chart."""
LONGEST_LABEL = 34
FAINT = 0.4


@dataclass(frozen=True)
class Panel:
    """Series that share a unit, and so an axis. The index is the key."""

    series: pd.DataFrame
    fields: list[Field]
    """One for each series, or one for all of them."""
    label: str

    def texts(self, language: str) -> list[str]:
        """The values, series by series, as a table of the same rows and columns prints them."""
        columns = self.series.to_numpy().T.reshape(len(self.fields), -1)
        filled = [column[~np.isnan(column)].tolist() for column in columns]
        cells = [format_cells(own, f, language, filled) for own, f in zip(filled, self.fields, strict=True)]
        return [own.get(value, "") for own, column in zip(cells, columns, strict=True) for value in column]


@dataclass(frozen=True)
class Plot:
    panels: list[Panel]
    key_label: str
    language: str
    faint: Sequence[bool]
    """For each key, whether it is drawn lighter."""
    band: pd.DataFrame | None = None
    """For each key, the two edges of a shaded band around the last series."""

    @property
    def keys(self) -> "pd.Index[Any]":
        return self.panels[0].series.index


def bars(plot: Plot) -> Figure:
    dated = isinstance(plot.keys, pd.DatetimeIndex)
    names = _names(plot.keys, plot.language)
    widest = max(map(_width, names))
    crowded = (widest + 2) * len(names) > LETTERS_ACROSS or widest > 14
    sizes = plot.panels[0].series.iloc[:, 0].abs()
    is_ranking = sizes.is_monotonic_decreasing and not all(name[:1].isdigit() for name in names)
    if not dated and (crowded or is_ranking):
        return _horizontal_bars(plot, names)
    figure, panes = _stacked_panes(plot)
    places = _places(plot.keys) if dated else np.arange(len(names), dtype=float)
    for axes, panel in zip(panes, plot.panels, strict=True):
        _draw_bars(axes, panel, places, plot, horizontal=False)
    if dated:
        _date_axis(panes[-1], places)
    else:
        panes[-1].set_xticks(places, names)
        panes[-1].tick_params(axis="x", length=0)
        margin = max(0.6, (5 - len(names)) / 2)  # keeps one or two bars from filling the page
        panes[-1].set_xlim(-margin, len(names) - 1 + margin)
    return _with_legend(figure, panes[0], plot)


def _horizontal_bars(plot: Plot, names: list[str]) -> Figure:
    names = ["\n".join(_wrapped(name)) for name in names]
    count = max(len(panel.series.columns) for panel in plot.panels)
    row = max(0.33 if any("\n" in name for name in names) else 0.22, 0.15 * count + 0.07)
    frame = 0.97 if count > 1 else 0.72  # inches for the axis, and for a legend
    figure = Figure(figsize=(WIDTH, min(frame + row * len(names), 8.5)), layout="constrained")
    panes = list(figure.subplots(1, len(plot.panels), sharey=True, squeeze=False).flat)
    places = np.arange(len(names), dtype=float)
    for axes, panel in zip(panes, plot.panels, strict=True):
        axes.grid(False)
        axes.spines["bottom"].set_visible(False)
        axes.tick_params(length=0)
        axes.locator_params(axis="x", nbins=max(2, 5 // len(panes)))
        axes.set_xlabel(_fitted(panel.label, 60 // len(panes)))
        _draw_bars(axes, panel, places, plot, horizontal=True)
    panes[0].set_yticks(places, names)
    panes[0].set_ylim(len(names) - 0.4, -0.6)
    # Above the labels, where it can be read without turning the page.
    heading = _fitted(plot.key_label, 40)
    above = panes[0].annotate(heading, (0, 1), (-3.5, 2), "axes fraction", "offset points", ha="right")
    above.set_color(MUTED)
    return _with_legend(figure, panes[0], plot)


def _draw_bars(axes: Axes, panel: Panel, places: Any, plot: Plot, *, horizontal: bool) -> None:
    count = len(panel.series.columns)
    thickness = _gap(places) * 0.72 / count
    texts = panel.texts(plot.language)
    room = 40 if horizontal else LETTERS_ACROSS * thickness / (np.ptp(places) + _gap(places))
    labelled = len(texts) <= (40 if horizontal else 24) and max(map(len, texts)) <= room + 1
    for number in range(count):
        centres = places + (number - (count - 1) / 2) * thickness
        drawn = (axes.barh if horizontal else axes.bar)(centres, panel.series.iloc[:, number], thickness)
        for bar, faint in zip(drawn, plot.faint, strict=True):
            if faint:
                bar.set_facecolor(tuple(1 - FAINT * (1 - np.array(bar.get_facecolor()))))
        if labelled:
            own = texts[number * len(places) : (number + 1) * len(places)]
            axes.bar_label(drawn, own, padding=3, fontsize=8, color=INK)
    if horizontal:
        axes.axvline(0, color=MUTED, linewidth=0.6)
        axes.grid(not labelled, axis="x")
        axes.margins(x=(0.03 + 0.02 * max(map(len, texts))) * len(plot.panels))
    else:
        axes.axhline(0, color=MUTED, linewidth=0.6)
        axes.spines["bottom"].set_visible(False)
        axes.margins(y=0.12)
    _whole_ticks(axes.xaxis if horizontal else axes.yaxis, panel.series)


def histogram(plot: Plot) -> Figure:
    """Draws equally wide bands. Each key is the lower edge of one."""
    figure, panes = _stacked_panes(plot)
    edges = _places(plot.keys)
    for axes, panel in zip(panes, plot.panels, strict=True):
        for _, counts in panel.series.items():
            alpha = 1 if len(panel.series.columns) == 1 else 0.6
            axes.bar(edges, counts, _gap(edges), align="edge", edgecolor="white", linewidth=0.6, alpha=alpha)
        _whole_ticks(axes.yaxis, panel.series)
    panes[-1].locator_params(axis="x", nbins=7)
    return _with_legend(figure, panes[0], plot)


def lines(plot: Plot) -> Figure:
    figure, panes = _stacked_panes(plot)
    places = _places(plot.keys)
    faint = np.array(plot.faint)
    for axes, panel in zip(panes, plot.panels, strict=True):
        for number, (_, series) in enumerate(panel.series.items()):
            values, colour = series.to_numpy(), PALETTE[number % len(PALETTE)]
            solid = np.where(faint, np.nan, values)
            # A value between two gaps has no line to show it.
            marker = "o" if len(values) <= 40 or np.isnan(values).any() else ""
            size = 4 if len(values) <= 40 else 2
            axes.plot(places, solid, color=colour, marker=marker, markersize=size)
            if faint.any():
                axes.plot(places, values, color=colour, linestyle=":", linewidth=1.2, zorder=1)
                axes.plot(places[faint], values[faint], "o", color=colour, markerfacecolor="white")
        drawn = panel.series.to_numpy()
        if plot.band is not None and panel is plot.panels[-1]:
            low, high = plot.band.to_numpy().T
            axes.fill_between(places, low, high, color=colour, alpha=0.2, linewidth=0)
            drawn = np.column_stack([drawn, low, high])
        lowest, highest = pd.DataFrame(drawn).min().min(), pd.DataFrame(drawn).max().max()
        if 0 <= lowest < highest / 2:
            axes.set_ylim(0, highest * 1.08)
        _whole_ticks(axes.yaxis, panel.series)
    if isinstance(plot.keys, pd.DatetimeIndex):
        _date_axis(panes[-1], places)
    elif pd.api.types.is_numeric_dtype(plot.keys):
        _whole_ticks(panes[-1].xaxis, plot.keys.to_frame())
    else:
        names = [_fitted(name, 20) for name in _names(plot.keys, plot.language)]
        every = math.ceil(len(names) * (max(map(_width, names)) + 2) / LETTERS_ACROSS)
        panes[-1].set_xticks(places[::every], names[::every])
    return _with_legend(figure, panes[0], plot)


def scatter(points: Mapping[str, pd.DataFrame], x_label: str, y_label: str) -> Figure:
    """Draws a series for each frame, which holds x and y. A text index names the points."""
    figure = Figure(figsize=(WIDTH, HEIGHT * 1.25), layout="constrained")
    axes = figure.subplots()
    total = sum(map(len, points.values()))
    handles: list[Artist] = []
    for frame in points.values():
        x, y = frame.iloc[:, 0], frame.iloc[:, 1]
        handles.append(axes.scatter(x, y, s=28 if total <= 100 else 12, alpha=0.8, linewidths=0))
        for name, place in zip(frame.index, zip(x, y, strict=True), strict=True):
            if total <= 15 and isinstance(name, str):
                axes.annotate(_fitted(name, 20), place, (4, 3), textcoords="offset points", fontsize=8)
    axes.grid(True, axis="both")
    axes.margins(0.08)
    axes.locator_params(axis="x", nbins=6)
    axes.set(xlabel=_fitted(x_label, 80), ylabel=_fitted(y_label, 44))
    _legend(figure, handles, list(points))
    return figure


def heatmap(plot: Plot, column_label: str) -> Figure:
    panel = plot.panels[0]
    grid = panel.series.to_numpy()
    rows, columns = grid.shape
    figure = Figure(figsize=(WIDTH, min(1.3 + 0.27 * rows, 8.5)), layout="constrained")
    axes = figure.subplots()
    reach = np.nanmax(np.abs(grid))
    signed = np.nanmin(grid) < 0 < np.nanmax(grid)
    colours: dict[str, Any] = {"cmap": "RdBu", "vmin": -reach, "vmax": reach} if signed else {}
    image = axes.imshow(grid, aspect="auto", **colours)
    figure.colorbar(image, label=_fitted(panel.label, 14 + 3 * rows)).outline.set_visible(False)
    across = [_fitted(name, 20) for name in _names(panel.series.columns, plot.language)]
    slanted = (max(map(_width, across)) + 1) * columns > LETTERS_ACROSS * 0.75
    rotation, alignment = (45, "right") if slanted else (0, "center")
    axes.set_xticks(range(columns), across, rotation=rotation, ha=alignment)
    axes.set_yticks(range(rows), [_fitted(name, 24) for name in _names(plot.keys, plot.language)])
    axes.set(xlabel=_fitted(column_label, 60), ylabel=_fitted(plot.key_label, 14 + 3 * rows))
    axes.grid(False)
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)
    texts = panel.texts(plot.language)
    if (max(map(len, texts)) + 1) * columns <= LETTERS_ACROSS * 0.85:
        darkness = 1 - np.asarray(image.to_rgba(grid))[..., :3].mean(axis=2)
        for (column, row), text in zip(np.ndindex(columns, rows), texts, strict=True):
            colour = "white" if darkness[row, column] > 0.45 else INK
            axes.text(column, row, text, ha="center", va="center", fontsize=8, color=colour)
    return figure


def _stacked_panes(plot: Plot) -> tuple[Figure, list[Axes]]:
    count = len(plot.panels)
    figure = Figure(figsize=(WIDTH, HEIGHT + 1.3 * (count - 1)), layout="constrained")
    panes = list(figure.subplots(count, sharex=True, squeeze=False).flat)
    for axes, panel in zip(panes, plot.panels, strict=True):
        axes.set_title(_fitted(panel.label, 80), fontsize=9, color=MUTED)
        axes.locator_params(axis="y", nbins=5)
    panes[-1].set_xlabel(_fitted(plot.key_label, 80))
    return figure, panes


def _with_legend(figure: Figure, axes: Axes, plot: Plot) -> Figure:
    names = _names(plot.panels[0].series.columns, plot.language)
    handles: list[Any] = list(axes.containers) or [line for line in axes.lines if line.get_linestyle() == "-"]
    _legend(figure, handles, names)
    return figure


def _legend(figure: Figure, handles: list[Artist], names: list[str]) -> None:
    if len(names) > 1:
        names = [_fitted(name, LONGEST_LABEL).replace("\n", " ") for name in names]
        across = max(1, LETTERS_ACROSS // (max(map(_width, names)) + 7))
        legend = figure.legend(handles, ["-"] * len(names), loc="outside lower center", ncols=across)
        # Set afterwards, since matplotlib hides an entry whose name starts with an underscore.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)


def _places(keys: "pd.Index[Any]") -> Any:
    if isinstance(keys, pd.DatetimeIndex):
        return dates.date2num(keys)  # type: ignore[no-untyped-call]
    return keys.to_numpy(float) if pd.api.types.is_numeric_dtype(keys) else np.arange(len(keys), dtype=float)


def _gap(places: Any) -> float:
    return float(np.diff(np.sort(places)).min()) if len(places) > 1 else 1.0


def _date_axis(axes: Axes, places: Any) -> None:
    axes.xaxis_date()
    if len(places) <= 16 and np.ptp(places) <= _gap(places) * len(places) * 1.2:
        axes.xaxis.set_major_locator(ticker.FixedLocator(places[:: math.ceil(len(places) / 12)]))
    else:
        axes.xaxis.set_major_locator(dates.AutoDateLocator(minticks=3, maxticks=9))  # type: ignore[no-untyped-call]
    if len(places) == 1:
        axes.set_xlim(places[0] - 2, places[0] + 2)


def _whole_ticks(axis: Any, values: pd.DataFrame) -> None:
    if (values.fillna(0) % 1 == 0).all(axis=None):
        axis.get_major_locator().set_params(integer=True)


def _names(keys: "pd.Index[Any]", language: str) -> list[str]:
    if isinstance(keys, pd.DatetimeIndex):
        return [text.replace("\n", " ") for text in date_texts(list(keys), language)]
    return [
        format_key(key, language) if isinstance(key, float) else " ".join(str(key).split()) for key in keys
    ]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)


def _fitted(text: str, width: int) -> str:
    text = " ".join(text.split())
    if _width(text) <= width:
        return text
    return text[: (width - 1) * len(text) // _width(text)].rstrip() + "…"


def _wrapped(name: str) -> list[str]:
    letters = max(1, LONGEST_LABEL * len(name) // max(_width(name), 1))
    first, *rest = textwrap.wrap(name, letters) or [""]
    return [first, _fitted(" ".join(rest), LONGEST_LABEL)] if rest else [first]
