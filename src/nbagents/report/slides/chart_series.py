"""The columns of a native chart's sheet. Office has no floating bar, so some stand on invisible ones."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from nbagents.charting.waterfall_axis import cut_at_level
from nbagents.records.chart_records import ChartDescription, ChartSeries

Values = list[float | None]
Mark = Literal["bar", "line", "area", "point", "none"]
Style = Literal["", "target", "pale", "found", "whisker", "captions"]
"""`captions` are invisible bars whose labels tell of others."""


@dataclass(eq=False)
class SheetColumn:
    name: str
    values: Values
    mark: Mark
    """`none` is in the sheet alone, for the reader."""
    colour: str = ""
    """With none, it is invisible."""
    point_colours: dict[int, str] = field(default_factory=dict)
    texts: Sequence[str] = ()
    """What its labels would say."""
    style: Style = ""


def columns_of(chart: ChartDescription, panel: int, words: dict[str, str]) -> list[SheetColumn]:
    series = chart.panels[panel].series
    main = [each for each in series if each.role == "values"]
    if chart.kind == "waterfall":
        columns = _waterfall(main[0], chart.totals, cut_at_level(chart, chart.panels[panel]), words)
    elif chart.kind == "box":
        columns = _box(main, words)
    elif chart.kind == "scatter":
        columns = _points(main)
    else:
        columns = [_drawn(each, "line" if chart.kind == "line" else "bar") for each in main]
    for each in series:
        if each.role in ("line", "target"):
            # Office can't lay a line over bars that lie on their side.
            column = _drawn(
                each, "bar" if chart.is_horizontal else "point" if chart.kind == "scatter" else "line"
            )
            column.style = "target" if each.role == "target" or (main and column.mark != "line") else ""
            columns.append(column)
    edges = [next((each for each in series if each.role == role), None) for role in ("band_low", "band_high")]
    if edges[0] and edges[1] and not chart.is_horizontal:
        columns += _band(edges[0], edges[1], columns, words)
    return columns


def extent_of(columns: Sequence[SheetColumn], *, is_stacked: bool) -> tuple[float, float]:
    """The least and the greatest value that the axis must hold."""
    piled = [c for c in columns if is_stacked and c.mark == "bar" and c.style != "target"]
    values = [v for c in columns if c.mark != "area" and c not in piled for v in c.values if v is not None]
    for pile in zip(*(column.values for column in piled), strict=True):
        values += [sum(min(v or 0, 0) for v in pile), sum(max(v or 0, 0) for v in pile)]
    return min(values, default=0), max(values, default=0)


def _finite(values: Sequence[float | None]) -> Values:
    return [value if value is not None and math.isfinite(value) else None for value in values]


def _drawn(series: ChartSeries, mark: Mark) -> SheetColumn:
    return SheetColumn(
        series.name, _finite(series.values), mark, series.colour, series.point_colours, series.texts
    )


def _points(groups: Sequence[ChartSeries]) -> list[SheetColumn]:
    """Highlighted points are a series of their own, since LibreOffice gives a series one colour."""
    columns = []
    for group in groups:
        colours = [group.point_colours.get(n, group.colour) for n in range(len(group.values))]
        for colour in dict.fromkeys([group.colour, *colours]):
            own = [value if colours[n] == colour else None for n, value in enumerate(_finite(group.values))]
            style: Style = "" if colour == group.colour else "found"
            columns.append(SheetColumn(group.name, own, "point", colour, {}, group.texts, style))
    return [column for column in columns if any(value is not None for value in column.values)] or columns[:1]


def _floating(levels: Sequence[Sequence[float] | None]) -> Iterator[tuple[int, Values]]:
    """Stacked bars between each category's rising levels: above zero, then below it.

    Each comes with the number of its stretch, or -1 if it is the invisible one that the others stand on.
    """
    count = max((len(own) for own in levels if own), default=1) - 1
    for side in (1, -1):
        # Each category's levels as distances from zero on this side, nearest first.
        reach = [own and [0, *(max(side * level, 0) for level in own[::side])] for own in levels]
        if side == 1 or any(own and own[-1] for own in reach):
            for n, stretch in enumerate([-1, *range(count)[::side]]):
                yield stretch, [side * (own[n + 1] - own[n]) or None if own else None for own in reach]


def _waterfall(
    steps: ChartSeries, totals: Sequence[int], floor: float, words: dict[str, str]
) -> list[SheetColumn]:
    levels: list[Sequence[float] | None] = []
    running = 0.0
    for place, value in enumerate(_finite(steps.values)):
        start = 0 if place in totals else running
        running = running if value is None else start + value
        levels.append(None if value is None else sorted((start, running)))
    columns = [SheetColumn(steps.name, _finite(steps.values), "none")]
    for stretch, values in _floating(levels):
        bars = SheetColumn(words["bar"], values, "bar", steps.colour, steps.point_colours)
        columns.append(SheetColumn(words["base"], values, "bar") if stretch < 0 else bars)
    low, high = extent_of(columns[1:], is_stacked=True)
    room = (high - (floor or low) or 1) * 0.02
    # A bar that lies wholly below zero has its label below it.
    heights: Values = [own and (room if own[1] > 0 or not own[0] else -room) for own in levels]  # type: ignore[misc]
    return [*columns, SheetColumn(words["labels"], heights, "bar", texts=steps.texts, style="captions")]


def _box(five: Sequence[ChartSeries], words: dict[str, str]) -> list[SheetColumn]:
    rows = zip(*(_finite(series.values) for series in five), strict=True)
    levels = [None if None in row else sorted(value or 0 for value in row) for row in rows]
    columns = [SheetColumn(series.name, _finite(series.values), "none") for series in five]
    names = [f"{low.name} – {high.name}" for low, high in pairwise(five)]
    middle = five[len(five) // 2]
    for stretch, values in _floating(levels):
        if stretch < 0:
            columns.append(SheetColumn(words["base"], values, "bar"))
        elif stretch in (0, len(names) - 1):
            halves = [value and value / 2 for value in values]
            name = f"½ ({names[stretch]})"
            columns += [SheetColumn(name, halves, "bar", style="whisker"), SheetColumn(name, halves, "bar")]
        else:
            column = SheetColumn(names[stretch], values, "bar", middle.colour, middle.point_colours)
            column.style = "pale" if stretch == 1 else ""
            columns.append(column)
    return columns


def _band(
    low: ChartSeries, high: ChartSeries, drawn: Sequence[SheetColumn], words: dict[str, str]
) -> list[SheetColumn]:
    """An area has no gaps, so where there is no band it lies on the line, with no width."""
    base: Values = []
    width: Values = []
    for place, (lower, upper) in enumerate(zip(_finite(low.values), _finite(high.values), strict=True)):
        on_line = next((v for column in reversed(drawn) if (v := column.values[place]) is not None), 0)
        is_open = lower is not None and upper is not None
        base.append(lower if is_open else on_line)
        width.append((upper or 0) - (lower or 0) if is_open else 0)
    return [
        SheetColumn(low.name, _finite(low.values), "none"),
        SheetColumn(high.name, _finite(high.values), "none"),
        SheetColumn(words["base"], base, "area"),
        SheetColumn(f"{low.name} – {high.name}", width, "area", low.colour, style="pale"),
    ]
