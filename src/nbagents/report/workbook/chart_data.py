"""A chart's data as a table, with the columns that a spreadsheet needs to draw it."""

from dataclasses import replace
from itertools import pairwise

from nbagents.charting.waterfall_axis import levels_of
from nbagents.language.phrases import phrases_for
from nbagents.language.units import Unit
from nbagents.language.values import Value
from nbagents.records.chart_records import ChartDescription, ChartPanel
from nbagents.report.workbook.sheet_cells import SheetCell, value_cells

Numbers = list[float | None]


def chart_columns(chart: ChartDescription, language: str, *, is_checked: bool) -> list[list[SheetCell]]:
    """The categories, every panel's series and then every panel's drawing aids, each under its header."""
    say = phrases_for(language, "workbook")
    columns = [[SheetCell(chart.key_label), *_keys(chart, language)]]
    for panel in chart.panels:
        for series in panel.series:
            cells = _cells(series.values, panel, language, is_checked=is_checked)
            name = " · ".join(dict.fromkeys(filter(None, [panel.title, series.name or panel.label])))
            columns.append([SheetCell(name, is_right=True), *cells])
    for panel in chart.panels:
        for name, numbers in drawing_aids(chart, panel).items():
            cells = [replace(c, style="aid", recorded=None) for c in _cells(numbers, panel, language)]
            columns.append([SheetCell(say["aid"].format(part=say[name]), is_right=True), *cells])
    return columns


def drawing_aids(chart: ChartDescription, panel: ChartPanel) -> dict[str, Numbers]:
    """A bar that floats is stacked on an unseen one, and is in two parts where it crosses zero."""
    if chart.kind == "waterfall":
        levels = enumerate(pairwise([0.0, *levels_of(chart, panel)]))
        bars = [(0 if place in chart.totals else start, end) for place, (start, end) in levels]
        return _floating(bars) | {"top": [max(bar) for bar in bars]}
    if chart.kind != "box":
        return {}
    boxes = [[value or 0 for value in box] for box in zip(*(s.values for s in panel.series), strict=True)]
    return _floating([(box[1], box[3]) for box in boxes]) | {
        "lower_whisker": [box[1] - box[0] for box in boxes],
        "upper_whisker": [box[4] - box[3] for box in boxes],
    }


def _floating(bars: list[tuple[float, float]]) -> dict[str, Numbers]:
    ends = [sorted(bar) for bar in bars]
    parts: dict[str, Numbers] = {
        "base": [max(low, 0) + min(high, 0) for low, high in ends],
        "above_zero": [max(high, 0) - max(low, 0) for low, high in ends],
    }
    if any(low < 0 for low, _ in ends):
        parts["below_zero"] = [min(low, 0) - min(high, 0) for low, high in ends]
    return parts


def _cells(numbers: Numbers, panel: ChartPanel, language: str, *, is_checked: bool = True) -> list[SheetCell]:
    values = [Value(number, "number", Unit.of(panel.unit), ("the chart",)) for number in numbers]
    return value_cells(values, language, frozenset() if is_checked else frozenset(["the chart"]))


def _keys(chart: ChartDescription, language: str) -> list[SheetCell]:
    values = [Value(key, "date" if chart.is_dated else "number") for key in chart.keys]
    is_scale = chart.is_dated or chart.kind == "scatter"
    return [
        cell if is_scale and cell.number_format else SheetCell(category, recorded=cell.recorded)
        for cell, category in zip(value_cells(values, language, frozenset()), chart.categories, strict=True)
    ]
