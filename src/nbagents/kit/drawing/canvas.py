"""A figure with a pane for each panel, and the axis of keys that they share."""

import math

import numpy as np
from matplotlib import dates, ticker
from matplotlib.figure import Figure

from nbagents.charting.chart_grid import moment_of
from nbagents.charting.colours import INK, MUTED
from nbagents.kit import ticks
from nbagents.kit.drawing.lettering import LONGEST_LABEL, add_legend, fitted, width_of, wrapped
from nbagents.kit.drawing.pane import Numbers, Pane
from nbagents.kit.style import HEIGHT, WIDTH
from nbagents.language.formatting import letters_in
from nbagents.records.chart_records import ChartDescription

TALLEST = 8.5
_LETTER = 5.0
"""The width in points of a letter on an axis."""


class Canvas:
    def __init__(self, chart: ChartDescription, language: str) -> None:
        self.chart, self.language, count = chart, language, len(chart.panels)
        self.is_split = bool(chart.panels[0].title)
        self.is_numeric = chart.kind in ("line", "histogram") and not chart.is_dated
        self.is_numeric &= all(isinstance(key, int | float) for key in chart.keys)
        self.columns = count if chart.is_horizontal else 1
        if self.is_split:
            self.columns = 2 if count == 4 else min(count, 3)
        self.rows, self.places = math.ceil(count / self.columns), self._places()
        self.names = [wrapped(name, LONGEST_LABEL if count == 1 else 24) for name in chart.categories]
        self.width, height, inches = self._sizes()
        self.figure = Figure(figsize=(WIDTH, inches), layout="constrained")
        self.panes = []
        for number, panel in enumerate(chart.panels, 1):
            axes = self.figure.add_subplot(self.rows, self.columns, number)
            lengths = (height, self.width) if chart.is_horizontal else (self.width, height)
            peers = chart.panels if self.is_split else [panel]
            pane = Pane(axes, chart, panel, peers, self.places, *lengths)
            pane.amount_axis.set_major_locator(
                ticker.MaxNLocator(5 if lengths[1] > 140 else 3, steps=[1, 2, 5, 10])
            )
            self.panes.append(pane)

    def finished(self) -> Figure:
        chart = self.chart
        for number, pane in enumerate(self.panes):
            is_first, is_lowest = number % self.columns == 0, number + self.columns >= len(self.panes)
            title = fitted(pane.panel.title or pane.panel.label, int(self.width / _LETTER))
            look = {"color": INK, "weight": "bold"} if self.is_split else {"color": MUTED}
            # With its height given, matplotlib doesn't lay out the axes again to find one.
            pane.axes.set_title(title, fontsize=9, y=1, pad=2 if chart.is_horizontal else 8, **look)  # type: ignore[arg-type]
            pane.write_margin()
            if chart.kind == "stacked_100":
                ticks.label_shares(pane.amount_axis, self.language)
            if chart.is_horizontal:
                self._lying_keys(pane, is_named=is_first)
                pane.axes.tick_params(labelbottom=is_lowest or not self.is_split)
            else:
                self._standing_keys(pane, is_named=is_lowest)
                pane.axes.tick_params(labelleft=is_first)
        key_label = fitted(chart.key_label, 80)
        if self.is_split:
            heading = f"{fitted(chart.panels[0].label, 50)} · {fitted(chart.key_label, 50)}"
            self.figure.suptitle(heading, x=0.008, ha="left", fontsize=9, color=MUTED)
        elif chart.is_horizontal:
            # Above the names, where it can be read without turning the page.
            place = ((0, 1), (-6, 2), "axes fraction", "offset points")
            self.panes[0].axes.annotate(fitted(key_label, 40), *place, ha="right", color=MUTED)
        elif chart.kind != "waterfall":
            self.panes[-1].axes.set_xlabel(key_label)
        if entries := {name: handle for pane in reversed(self.panes) for name, handle in pane.legend}:
            add_legend(self.figure, list(entries.items()))
        return self.figure

    def _places(self) -> Numbers:
        keys = self.chart.keys
        if self.chart.is_dated and self.chart.kind != "waterfall":
            return np.asarray(dates.date2num([moment_of(key) for key in keys]))  # type: ignore[no-untyped-call]
        return np.array(keys if self.is_numeric else range(len(keys)), dtype=float)

    def _sizes(self) -> tuple[float, float, float]:
        """About how wide and high a pane will be in points, and the figure's height in inches."""
        chart, series = self.chart, self.chart.panels[0].series
        has_names = len(series) > 1 and chart.kind != "box"
        for_legend = 0.3 if has_names else 0
        if chart.is_horizontal:
            abreast = sum(each.role == "values" for each in series) if chart.kind == "bar" else 1
            row = max(0.31 if any("\n" in name for name in self.names) else 0.23, 0.14 * abreast + 0.08)
            frame = 0.25 + 0.3 * self.rows + for_legend
            inches = min(frame + row * len(self.names) * self.rows, TALLEST)
            lines = [fitted(chart.key_label, 40), *(line for name in self.names for line in name.split("\n"))]
            width = WIDTH * 72 - 1.15 * max(map(width_of, lines)) - 14
            return width / self.columns - 6, (inches - frame) * 72 / self.rows, inches
        if self.is_split:
            return (WIDTH * 72 - 36) / self.columns, 75, 0.9 + 1.35 * self.rows + for_legend
        inches = HEIGHT + 1.3 * (self.rows - 1) + (0.7 if len(series) > 6 else 0)
        margin = min(max(width_of(each.name) for each in series) + 20, 130) if has_names else 0
        return (WIDTH * 72 - 36 - margin) / self.columns, (inches * 72 - 45) / self.rows - 20, inches

    def _lying_keys(self, pane: Pane, *, is_named: bool) -> None:
        axes, is_tight = pane.axes, pane.slot < 21
        names = [fitted(name, LONGEST_LABEL) for name in self.chart.categories] if is_tight else self.names
        axes.set_yticks(*((self.places, names) if is_named else ([],)))
        for place in self.chart.highlighted if is_named else ():
            axes.get_yticklabels()[place].set_fontweight("bold")
        axes.set_ylim(len(names) - 0.4, -0.6)
        axes.grid(False, axis="y")
        axes.grid(True, axis="x")
        axes.tick_params(length=0, pad=6)
        axes.tick_params(axis="y", labelsize=min(9, max(pane.slot, 5)))
        axes.spines["bottom"].set_visible(False)

    def _standing_keys(self, pane: Pane, *, is_named: bool) -> None:
        axes, places, kind = pane.axes, self.places, self.chart.kind
        if kind == "histogram":
            axes.set_xlim(places[0] - pane.step / 4, places[-1] + pane.step * 1.25)
        else:
            # One or two bars don't fill the page.
            beyond = pane.step * max(0.6, (5 - len(places)) / 2)
            if kind == "line" and len(self.panes) == 1:
                beyond = float(np.ptp(places)) * 0.03 or beyond
            axes.set_xlim(places.min() - beyond, places.max() + beyond)
        if not is_named:
            axes.set_xticks([])
        elif self.chart.is_dated and kind != "waterfall":
            self._dates(pane)
        elif self.is_numeric:
            are_whole = bool((places % 1 == 0).all())
            axes.xaxis.set_major_locator(
                ticker.MaxNLocator(7 if self.columns == 1 else 3, integer=are_whole, steps=[1, 2, 5, 10])
            )
        else:
            letters = max(int(pane.slot / _LETTER), 1)
            names = [
                wrapped(n, letters) if kind == "waterfall" and not self.chart.is_dated else fitted(n, 20)
                for n in self.chart.categories
            ]
            widest = max(letters_in(line) for name in names for line in name.split("\n"))
            every = (
                math.ceil((widest + 1) * _LETTER / pane.slot) if kind == "line" or self.chart.is_dated else 1
            )
            axes.set_xticks(places[::every], names[::every])
            axes.tick_params(axis="x", length=3 if kind == "line" else 0)

    def _dates(self, pane: Pane) -> None:
        """Evenly spaced dates are labelled where they are, counting back from the latest."""
        places, keys = self.places, self.chart.keys
        sample = ticks.date_texts(
            [moment_of(key) for key in keys[:: math.ceil(len(keys) / 15)]], self.language
        )
        widest = max(width_of(text.partition("\n")[0]) for text in sample)
        most = max(int(self.width / max(1.15 * widest + 7, 29)), 2)
        if np.ptp(places) <= pane.step * len(places) * 1.2 and (len(places) <= 3 * most or pane.step > 27):
            steps = (
                (1, 2, 3, 6, 12, 24, 60, 120, len(places))
                if 27 < pane.step < 32
                else range(1, len(places) + 1)
            )
            every = next(step for step in steps if len(places) <= step * most)
            pane.axes.xaxis.set_major_locator(ticker.FixedLocator(places[::-every][::-1].tolist()))
        else:
            locator = dates.AutoDateLocator(minticks=min(3, most // 2), maxticks=min(9, most + 1))  # type: ignore[no-untyped-call]
            pane.axes.xaxis.set_major_locator(locator)
        ticks.label_dates(pane.axes.xaxis, self.language)
        if len(places) == 1:
            pane.axes.set_xticks(places, self.chart.categories)
