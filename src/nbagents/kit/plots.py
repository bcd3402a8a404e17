"""From a recorded table and a kind of chart to a figure and its description."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from nbagents.kit import drawing
from nbagents.kit.drawing import Panel, Plot
from nbagents.kit.style import PALETTE
from nbagents.language.phrases import phrases_for
from nbagents.records.results import Calculation, Field
from nbagents.verification.result_cells import to_cell, to_frame

KINDS = ("bar", "line", "scatter", "histogram", "heatmap")
MOST_BARS = 30
MOST_PANELS = 3
_DRAWERS = {"bar": drawing.bars, "line": drawing.lines, "histogram": drawing.histogram}


@dataclass(frozen=True)
class ChartRequest:
    kind: str
    y: list[str]
    x: str | None
    top: int | None
    labels: Mapping[str, str]
    faint: list[Any]
    language: str
    band: tuple[str, str] | None = None

    def name(self, field: Field) -> str:
        spaced = field.name.replace("_", " ").capitalize() if field.name.islower() else field.name
        return self.labels.get(field.name, spaced)

    def label(self, *fields: Field) -> str:
        names, unit = ", ".join(map(self.name, fields)), fields[0].unit
        return f"{names} ({unit})" if unit and unit.lower() not in names.lower().split() else names


def draw(table: Calculation, request: ChartRequest) -> tuple[Figure, str]:
    """The figure for a recorded table, and its alt text."""
    if request.kind not in KINDS:
        raise ValueError(f"kind is one of {', '.join(KINDS)}. For any other chart, draw it and pass figure=.")
    if request.band and (request.kind != "line" or len(table.keys) != 1):
        raise ValueError("band= shades a line chart of a table with one key.")
    if request.x and request.kind == "line" and len(table.keys) == 1:
        along = _fields(table, [request.x])[0]
        fields = [field.model_copy(update={"is_key": field == along}) for field in table.fields]
        table = table.model_copy(update={"fields": fields})
    keys = table.keys
    if len(keys) > 2 or (request.kind == "heatmap" and len(keys) != 2):
        raise ValueError(f"{table.name} has {len(keys)} keys. A chart takes one or two, and a heatmap two.")
    frame = to_frame(table)
    if request.kind == "scatter":
        return _scatter(table, frame, request)
    fields = _fields(table, request.y) or _numbers(table)[:1]
    if len(keys) == 2 and len(fields) > 1:
        raise ValueError(f"The second key of {table.name} gives the series, so y= takes one column.")
    grid = _grid(table, frame, fields, request)
    key_label = request.label(keys[0])

    ordered = request.kind in ("line", "histogram") or isinstance(grid.index, pd.DatetimeIndex)
    top = request.top or (None if ordered else MOST_BARS)
    if top and len(grid) > top:
        cut = phrases_for(request.language, "charts")["cut"].format(shown=top, all=len(grid))
        key_label += f" ({cut})"
        size = grid.sum(axis=1) if len(keys) == 2 else grid.iloc[:, 0]
        grid = grid.iloc[size.reset_index(drop=True).sort_values(ascending=False, kind="stable").index[:top]]
    if ordered and grid.index.dtype.kind in "iufM":
        grid = grid.sort_index()
    if len(grid.columns) > (MOST_BARS if request.kind == "heatmap" else len(PALETTE)):
        raise ValueError(f"{len(grid.columns)} series can't be told apart. Record fewer, or swap the keys.")

    band = None
    if request.band:
        edges = frame.set_index(keys[0].name)[[field.name for field in _fields(table, list(request.band))]]
        band = edges.reindex(grid.index).astype(float)
    faint = _faint(grid.index, request.faint)
    plot = Plot(_panels(grid, fields, request), key_label, request.language, faint, band)
    if request.kind == "heatmap":
        figure = drawing.heatmap(plot, request.label(keys[1]))
    else:
        figure = _DRAWERS[request.kind](plot)
    across = ", ".join([key_label, *map(request.label, keys[1:])])
    return figure, _describe(request.kind, ", ".join(map(request.label, fields)), across, request.language)


def describe_figure(figure: Figure, shows: list[str], language: str) -> str:
    """Alt text for a figure that a script drew itself."""
    values = dict.fromkeys(axes.get_ylabel() for axes in figure.axes if axes.get_ylabel())
    across = dict.fromkeys(axes.get_xlabel() for axes in figure.axes if axes.get_xlabel())
    if any(getattr(bars, "orientation", "") == "horizontal" for bars in figure.axes[0].containers):
        values, across = across, values
    if values and across:
        return _describe("other", ", ".join(values), ", ".join(across), language)
    words, names = phrases_for(language, "charts"), ", ".join([*shows, *values, *across]).replace("_", " ")
    return words["description_without_axes"].format(kind=words["kind.other"], names=names)


def _faint(keys: "pd.Index[Any]", wanted: list[Any]) -> list[bool]:
    cells = [to_cell(key) for key in wanted]
    if isinstance(keys, pd.DatetimeIndex):
        return list(keys.isin(pd.to_datetime([str(cell) for cell in cells], format="ISO8601")))
    return [key in cells for key in keys]


def _describe(kind: str, values: str, keys: str, language: str) -> str:
    words = phrases_for(language, "charts")
    return words["description"].format(kind=words[f"kind.{kind}"], values=values, keys=keys)


def _numbers(table: Calculation) -> list[Field]:
    numbers = [field for field in table.fields if field.kind == "number" and not field.is_key]
    if not numbers:
        raise ValueError(f"{table.name} has no column of numbers to draw.")
    return numbers


def _fields(table: Calculation, names: list[str]) -> list[Field]:
    numbers = {field.name: field for field in table.fields if field.kind == "number"}
    if unknown := [name for name in names if name not in numbers]:
        raise ValueError(f"{table.name} has no column of numbers named {unknown[0]!r}. It has {[*numbers]}.")
    return [numbers[name] for name in names]


def _refuse_empty(table: Calculation, values: pd.DataFrame) -> None:
    if not values.notna().any(axis=None):
        raise ValueError(f"The chart would be empty: {table.name} has no values to draw. Check its filters.")


def _grid(
    table: Calculation, frame: pd.DataFrame, fields: list[Field], request: ChartRequest
) -> pd.DataFrame:
    """A row for each key and a column for each series, both in the recorded order."""
    first, *second = (key.name for key in table.keys)
    for key in table.keys:
        cells = frame[key.name]
        on_a_scale = key.kind == "date" or (key.kind == "number" and request.kind in ("line", "histogram"))
        if key.name == first and on_a_scale:
            frame = frame[cells.notna()]
        elif key.name == first and key.kind == "label" and _are_periods(cells, request.kind):
            frame[first] = pd.to_datetime(cells, format="ISO8601")
        elif cells.hasnans:
            frame[key.name] = cells.astype(object).fillna("–")
    if second:
        grid = frame.pivot(index=first, columns=second[0], values=fields[0].name)
        grid = grid.reindex(index=frame[first].unique(), columns=frame[second[0]].unique())
    else:
        grid = frame.set_index(first, drop=False)[[field.name for field in fields]]
    _refuse_empty(table, grid)
    if request.kind == "histogram" and table.keys[0].kind != "number":
        raise ValueError(f"A histogram's key is the lower edge of each band, and {first} holds no numbers.")
    return grid.astype(float)


def _are_periods(labels: "pd.Series[Any]", kind: str) -> bool:
    """Months as pandas prints them, or years. Four digits on bars could as well be codes."""
    month = "-(0[1-9]|1[0-2])"
    pattern = rf"(1[89]|2[01])\d\d({month}){'?' if kind == 'line' else ''}"
    return bool(labels.astype(str).str.fullmatch(pattern).all())


def _panels(grid: pd.DataFrame, fields: list[Field], request: ChartRequest) -> list[Panel]:
    """Columns share an axis only if they share a unit and a rough size."""
    if len(fields) == 1:
        return [Panel(grid, fields, request.label(*fields))]
    sizes = grid.abs().max()
    if len({field.unit for field in fields}) == 1 and not sizes.max() > 25 * sizes.min():
        named = grid.set_axis([request.name(field) for field in fields], axis=1)
        return [Panel(named, fields, request.label(*fields))]
    if len(fields) > MOST_PANELS:
        raise ValueError(
            f"Columns of different units or sizes each get a panel: give y= {MOST_PANELS} at most."
        )
    return [Panel(grid[[field.name]], [field], request.label(field)) for field in fields]


def _scatter(table: Calculation, frame: pd.DataFrame, request: ChartRequest) -> tuple[Figure, str]:
    chosen = _fields(table, [request.x, *request.y] if request.x else request.y)
    numbers = [*_numbers(table), *(key for key in table.keys if key.kind == "number")]
    others = [field for field in numbers if field not in chosen]
    if not chosen and len(_numbers(table)) == 1:
        others.reverse()
    pair = [*chosen, *others][:2] if request.x or len(chosen) != 1 else [*others[:1], *chosen]
    if len(pair) < 2 or len(chosen) > 2:
        raise ValueError(f"A scatter plot takes two columns of numbers from {table.name}, as x= and y=.")
    columns, (first, *second) = [field.name for field in pair], table.keys
    frame = frame.dropna(subset=columns).set_index(first.name, drop=False)
    _refuse_empty(table, frame[columns])
    groups = frame.groupby(second[0].name, sort=False, dropna=False) if second else [("", frame)]
    x_label, y_label = map(request.label, pair)
    figure = drawing.scatter({str(name): rows[columns] for name, rows in groups}, x_label, y_label)
    return figure, _describe("scatter", y_label, x_label, request.language)
