"""Native charts, drawn from the cells that `chart_columns` gives."""

import math
from collections.abc import Iterator
from datetime import datetime, time
from itertools import count
from typing import Any

from xlsxwriter.utility import quote_sheetname, xl_range_abs

from nbagents.charting.waterfall_axis import cut_at_level, levels_of
from nbagents.language.phrases import phrases_for
from nbagents.records.chart_records import ChartDescription, ChartPanel, ChartSeries
from nbagents.report import theme
from nbagents.report.workbook.chart_data import drawing_aids
from nbagents.report.workbook.sheet_cells import Sheet

Options = dict[str, Any]

CHART_WIDTH = 720
"""In pixels."""
_LETTERS_ACROSS = 90
_MOST_BAR_LABELS = 40
_FONT = {"name": theme.FONT, "size": 9, "color": theme.MUTED}
_STACKS = {"stacked": "stacked", "stacked_100": "percent_stacked", "waterfall": "stacked", "box": "stacked"}


def sheet_charts(book: Any, sheet: Sheet, chart: ChartDescription, language: str) -> Iterator[Any]:
    """One for each panel."""
    columns = count(1)
    series = [[next(columns) for _ in panel.series] for panel in chart.panels]
    for panel, own in zip(chart.panels, series, strict=True):
        aids = {name: next(columns) for name in drawing_aids(chart, panel)}
        yield _PanelChart(book, sheet, chart, panel, own, aids).draw(language)


class _PanelChart:
    def __init__(
        self,
        book: Any,
        sheet: Sheet,
        chart: ChartDescription,
        panel: ChartPanel,
        columns: list[int],
        aids: dict[str, int],
    ) -> None:
        self.book, self.sheet, self.chart, self.panel = book, sheet, chart, panel
        self.columns, self.aids = columns, aids
        self.drawn = list(zip(panel.series, columns, strict=True))
        roles = {series.role for series in panel.series}
        self.kind = chart.kind if "values" in roles else "line"
        # A spreadsheet draws no line over bars that lie, so there a target is a bar too.
        can_lie = ("bar", "histogram", "stacked", "stacked_100") if roles == {"values"} else ("bar",)
        self.is_lying = chart.is_horizontal and self.kind in can_lie
        texts = [f"{value or 0:,.1f}" for series in panel.series for value in series.values]
        room = len(texts) if self.is_lying else len(texts) * (max(map(len, texts), default=0) + 1)
        self.has_labels = self.kind == "bar" and room <= (
            _MOST_BAR_LABELS if self.is_lying else _LETTERS_ACROSS
        )

    def draw(self, language: str) -> Any:
        kind = self.kind
        shape = kind if kind in ("line", "scatter") else "bar" if self.is_lying else "column"
        native = self.book.add_chart(
            {"type": shape} | ({"subtype": _STACKS[kind]} if kind in _STACKS else {})
        )
        lines = native if shape in ("line", "scatter") else self.book.add_chart({"type": "line"})
        if self.aids:
            self._add_floating_bars(native)
        if kind == "box":
            self._add_whiskers(lines)
        if kind == "waterfall":
            texts = [
                {"value": _as_text(text)} if text else {"delete": True} for text in self.panel.series[0].texts
            ]
            labels = {"value": True, "position": "above", "font": _FONT, "custom": texts}
            lines.add_series(self._cells(self.aids["top"]) | {"line": {"none": True}, "data_labels": labels})
        for series, column in [] if self.aids else self.drawn:
            if kind == "line" or (series.role != "values" and not self.is_lying):
                lines.add_series(self._cells(column) | self._line(series))
            else:
                native.add_series(self._cells(column) | self._marks(series, column))
        if lines is not native and lines.series:
            native.combine(lines)
        self._finish(native, language)
        return native

    def _cells(self, column: int) -> Options:
        name, first, last = self.sheet.name, self.sheet.body[0], self.sheet.body[-1]
        return {
            "name": [name, first - 1, column],
            "categories": [name, first, 0, last, 0],
            "values": [name, first, column, last, column],
        }

    def _format(self, column: int) -> str:
        """That of the largest number, since a tiny one has a format of its own."""
        cells = [self.sheet.rows[row][column] for row in self.sheet.body]
        return max(cells, key=lambda c: abs(c.content) if isinstance(c.content, float) else -1).number_format

    def _marks(self, series: ChartSeries, column: int) -> Options:
        if self.kind == "scatter":
            dot = {"type": "circle", "size": 6, "fill": {"color": series.colour}, "border": {"none": True}}
            return {"marker": dot, "points": self._points(series)}
        options = self._bars(series)
        if self.has_labels:
            options["data_labels"] = {"value": True, "font": _FONT, "num_format": self._format(column)}
        return options

    def _bars(self, series: ChartSeries) -> Options:
        gap = 5 if self.kind == "histogram" else 55
        return {"fill": {"color": series.colour}, "points": self._points(series), "gap": gap}

    def _points(self, series: ChartSeries, more: dict[int, str] | None = None) -> list[Options | None]:
        own = series.point_colours | (more or {})
        colours = map(own.get, range(max(own, default=-1) + 1))
        return [{"fill": {"color": colour}} if colour else None for colour in colours]

    def _line(self, series: ChartSeries) -> Options:
        dash = {"target": "dash", "band_low": "square_dot", "band_high": "square_dot"}.get(series.role)
        line = {"color": series.colour, "width": 1.25 if dash else 2.25, "dash_type": dash or "solid"}
        paint = {"fill": {"color": series.colour}, "border": {"color": series.colour}}
        if series.role == "target" and self.kind != "line" and len(set(series.values)) > 1:
            return {"line": {"none": True}, "marker": {"type": "long_dash", "size": 14, **paint}}
        # A point with no neighbour makes no line.
        padded = [None, *series.values, None]
        triples = zip(padded, padded[1:], padded[2:], strict=False)
        has_lone_point = any(a is None and b is not None and c is None for a, b, c in triples)
        if dash or not (has_lone_point or self.chart.faint or series.point_colours):
            return {"line": line}
        points = self._points(series, dict.fromkeys(self.chart.faint, "#FFFFFF"))
        return {"line": line, "marker": {"type": "circle", "size": 5, **paint}, "points": points}

    def _add_floating_bars(self, native: Any) -> None:
        series = self.panel.series[0]
        native.add_series(self._cells(self.aids["base"]) | {"fill": {"none": True}, "gap": 55})
        for name in ("above_zero", "below_zero"):
            if name in self.aids:
                native.add_series(self._cells(self.aids[name]) | self._bars(series))

    def _add_whiskers(self, lines: Any) -> None:
        """They reach inwards from the extremes, since an axis makes no room for error bars."""
        ink = {"color": theme.INK}
        whiskers = {0: ("plus", "lower_whisker"), 4: ("minus", "upper_whisker")}
        for place in (0, 2, 4):
            dash = {"type": "long_dash", "size": 8 if place in whiskers else 20, "fill": ink, "border": ink}
            options = self._cells(self.columns[place]) | {"line": {"none": True}, "marker": dash}
            if place in whiskers:
                side, name = whiskers[place]
                bars = {"type": "custom", "direction": side, "end_style": 0, "line": ink}
                lengths = _formula(*self._cells(self.aids[name])["values"])
                options["y_error_bars"] = bars | {f"{side}_values": lengths}
            lines.add_series(options)

    def _finish(self, native: Any, language: str) -> None:
        chart, name_font = self.chart, _FONT | {"bold": False}
        keys: Options = {"num_font": _FONT, "line": {"color": theme.RULE}, "major_tick_mark": "none"}
        keys |= {"label_position": "low", "reverse": self.is_lying, "text_axis": True}
        if chart.kind in ("scatter", "histogram"):
            keys |= {"name": _as_text(chart.key_label), "name_font": name_font}
        if chart.kind == "scatter" or chart.is_dated:
            keys["num_format"] = self._format(0)
        starts = (self.sheet.rows[row][0].content for row in self.sheet.body)
        if chart.kind == "line" and all(
            isinstance(start, datetime) and start.time() == time() for start in starts
        ):
            # An axis of dates keeps the gaps between days, but knows no hours.
            keys |= {"text_axis": False, "date_axis": True}
        if self.is_lying:
            keys |= {"interval_unit": 1, "crossing": "max"}
        amounts: Options = {
            "name": _as_text(self.panel.label),
            "name_font": name_font,
            "num_font": _FONT,
            "num_format": "0%" if self.kind == "stacked_100" else self._format(self.columns[0]),
            "line": {"none": True},
            "label_position": "next_to" if self.is_lying else "low",
            "major_gridlines": {"visible": not self.has_labels, "line": {"color": theme.RULE, "width": 0.5}},
        }
        numbers = [value for series in self.panel.series for value in series.values if value is not None]
        if self.kind in ("bar", "stacked", "histogram") and min(numbers, default=0) >= 0:
            amounts["min"] = 0  # Excel cuts the bars short when they are alike.
        if self.panel.title and len({panel.unit for panel in chart.panels}) == 1 < len(chart.panels):
            amounts |= _shared_scale(chart)
        if floor := cut_at_level(chart, self.panel):
            step = 10 ** math.floor(math.log10(max(levels_of(chart, self.panel)) - floor))
            said = filter(None, [self.panel.label, phrases_for(language, "charts")["not_from_zero"]])
            amounts |= {"min": math.floor(floor / step) * step, "name": _as_text(" · ".join(said))}
        native.set_x_axis(amounts if self.is_lying else keys)
        native.set_y_axis(keys if self.is_lying else amounts)
        title = {"name": _as_text(self.panel.title), "name_font": {"size": 11, "color": theme.INK}}
        native.set_title(title if self.panel.title else {"none": True})
        has_legend = len(self.drawn) > 1 and not self.aids
        native.set_legend({"position": "bottom", "font": _FONT} if has_legend else {"none": True})
        native.set_chartarea({"border": {"none": True}})
        height = 110 + 20 * len(chart.categories) if self.is_lying else 0
        least = 360 if len(chart.panels) == 1 else 260
        native.set_size({"width": CHART_WIDTH, "height": min(max(height, least), 1200)})


def _shared_scale(chart: ChartDescription) -> Options:
    """Small multiples are compared with each other. The height of a stack is left to the spreadsheet."""
    numbers = [0, *(value or 0 for panel in chart.panels for each in panel.series for value in each.values)]
    if chart.kind in _STACKS or not any(numbers):
        return {}
    step = 10 ** math.floor(math.log10(max(map(abs, numbers))))
    return {"min": math.floor(min(numbers) / step) * step, "max": math.ceil(max(numbers) / step) * step}


def _formula(sheet: str, first: int, column: int, last: int, _: int) -> str:
    return f"={quote_sheetname(sheet)}!{xl_range_abs(first, column, last, column)}"


def _as_text(name: str) -> str:
    """XlsxWriter takes a name such as Sales!A1 for a reference."""
    return name.replace("!", "!\u200b")
