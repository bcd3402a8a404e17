"""Comparing what a hand-drawn figure plots with the results that it claims to show."""

import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.collections import PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from nbagents.verification.result_cells import to_cell

TOLERANCE = 1e-6
SCALES = {"%": 0.01, "[kK천千]": 1e3, "[만万]": 1e4, "[mM]": 1e6, "[억亿億]": 1e8, "[bB]": 1e9}


@dataclass(frozen=True)
class Marks:
    """One series of bars or points, or one line."""

    kind: str
    name: str
    places: "pd.Series[Any]"
    """Tick labels, dates as ISO text, periods or numbers."""
    values: Any
    edges: Any = None
    """For bars that touch, which may be a histogram."""
    may_be_a_guide: bool = False
    """A reference line, a fitted line or a whisker: it need not be a recorded value."""


def compare(figure: Figure, frames: Mapping[str, pd.DataFrame]) -> bool:
    """Whether all that is drawn could be compared with `frames`. Raises ValueError if values differ."""
    if not isinstance(figure, Figure):
        raise ValueError("figure= takes a matplotlib Figure. From an Axes, pass ax.figure.")
    panes = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    series = [marks for axes in panes for marks in _marks(axes) if np.isfinite(marks.values).any()]
    complete = not any(map(_has_other_artists, panes))
    if not series and complete:
        raise ValueError("The chart is empty. Check the filters, and pass the figure that was drawn on.")
    tables = [_comparable(frame) for frame in frames.values()]
    for marks in series:
        found = np.any([~np.isfinite(marks.values), *(_found(marks, table) for table in tables)], axis=0)
        if found.all() or any(_is_histogram(marks, table) for table in tables):
            continue
        if not marks.may_be_a_guide:
            raise ValueError(_complaint(marks, found, list(frames)))
        complete = False
    texts = [*figure.texts, *(text for axes in panes for text in axes.texts)]
    notes = [text.get_text() for text in texts if text.get_visible()]
    return complete and all(_repeats_values(note, tables) for note in notes)


def _repeats_values(note: str, tables: list[pd.DataFrame]) -> bool:
    """Whether each number written on the chart is a label or a recorded value, perhaps rounded."""
    numerals = re.findall(r"\d[\d,]*(?:\.\d+)?", note)
    if not numerals or any(table.isin([note]).any(axis=None) for table in tables):
        return True
    sizes = np.abs(np.concatenate([table[_numbers(table)].to_numpy(float).ravel() for table in tables]))
    for numeral in numerals:
        number, slack = float(numeral.replace(",", "")), 0.5001 / 10 ** len(numeral.partition(".")[2])
        if not any((np.abs(sizes / scale - number) <= slack).any() for scale in _scales(note)):
            return False
    return True


def _scales(note: str) -> list[float]:
    return [1, *(scale for sign, scale in SCALES.items() if re.search(rf"\d ?(?:{sign})", note))]


def _complaint(marks: Marks, found: Any, shows: list[str]) -> str:
    wrong = np.flatnonzero(~found)
    examples = ", ".join(f"{marks.values[at]:.10g} at {marks.places.iloc[at]}" for at in wrong[:3])
    series = f" of {marks.name!r}" if marks.name and not marks.name.startswith("_") else ""
    return (
        f"{len(wrong)} of the {len(found)} {marks.kind} values{series} are not what {', '.join(shows)} holds "
        f"there: {examples}. Plot the recorded values as they are, not scaled or rounded. If the chart shows "
        "other values, record those and name them in `shows`."
    )


def _marks(axes: Axes) -> Iterator[Marks]:
    for bars in axes.containers:
        if isinstance(bars, BarContainer) and len(bars):
            upright = bars.orientation != "horizontal"
            shapes = [(*bar.get_xy(), bar.get_width(), bar.get_height()) for bar in bars]
            x, y, width, height = np.array(shapes, dtype=float).T
            start, across, values = (x, width, height) if upright else (y, height, width)
            places = _places(axes.xaxis if upright else axes.yaxis, start + across / 2)
            touching = np.allclose(start[1:], (start + across)[:-1])
            edges = np.append(start, start[-1] + across[-1]) if touching else None
            yield Marks("bar", str(bars.get_label()), places, values, edges)
    clouds = [cloud for cloud in axes.collections if isinstance(cloud, PathCollection)]
    for cloud in clouds:
        x, y = np.ma.filled(np.ma.asarray(cloud.get_offsets(), dtype=float), np.nan).T
        yield _points("point", str(cloud.get_label()), axes, x, y)
    for line in axes.lines:
        yield from _line(axes, line, beside_points=bool(clouds))


def _line(axes: Axes, line: Line2D, *, beside_points: bool) -> Iterator[Marks]:
    x, y = np.asarray(line.get_xydata(), dtype=float).T
    name = str(line.get_label())
    if line.get_transform() != axes.transData:  # axhline or axvline
        level = y[:1] if y[0] == y[-1] else x[:1]
        if level[0]:
            yield Marks("line", name, pd.Series([""]), level, may_be_a_guide=True)
    else:
        fitted = beside_points and line.get_linestyle() != "None"
        # Before matplotlib 3.9, a box plot's only sign is that its medians are raised a little.
        has_whiskers = any(
            o.get_label() == "_nolegend_" or o.zorder == Line2D.zorder + 0.1 for o in axes.lines
        )
        kind = "point" if line.get_linestyle() == "None" else "line"
        yield _points(kind, name, axes, x, y, guide=fitted or has_whiskers)


def _points(kind: str, name: str, axes: Axes, x: Any, y: Any, *, guide: bool = False) -> Marks:
    sideways = isinstance(axes.yaxis.get_major_formatter(), StrCategoryFormatter)
    axis, at, values = (axes.yaxis, y, x) if sideways else (axes.xaxis, x, y)
    return Marks(kind, name, _places(axis, at), np.where(np.isfinite(at), values, np.nan), None, guide)


def _places(axis: Axis, at: Any) -> "pd.Series[Any]":
    at, locator = np.nan_to_num(at), axis.get_major_locator()
    ticks = np.asarray(axis.get_majorticklocs(), dtype=float)
    if step := getattr(locator, "freq", None):  # pandas places dates by counting periods
        with warnings.catch_warnings(action="ignore"):  # about business days
            return pd.Series([pd.Period(ordinal=round(place), freq=step.base) for place in at])
    if isinstance(locator, dates.DateLocator):
        moments = pd.DatetimeIndex(dates.num2date(at)).round("s")  # type: ignore[no-untyped-call]
        return pd.Series([to_cell(moment) for moment in moments])
    named = isinstance(
        axis.get_major_formatter(), StrCategoryFormatter | ticker.FuncFormatter | ticker.FixedFormatter
    )
    if named and len(ticks) and not isinstance(locator, ticker.MaxNLocator | ticker.LogLocator):
        texts = axis.get_major_formatter().format_ticks(list(ticks))
        nearest = np.abs(at[:, None] - ticks).argmin(axis=1)
        close = np.abs(at - ticks[nearest]) < 0.5
        labels = (
            " ".join(str(texts[tick]).split()) if near else ""
            for tick, near in zip(nearest, close, strict=True)
        )
        return pd.Series([label.removesuffix(" 00:00:00") for label in labels])
    return pd.Series(at)


def _has_other_artists(axes: Axes) -> bool:
    bars = {id(bar) for group in axes.containers if isinstance(group, BarContainer) for bar in group}
    shapes = [shape for shape in axes.patches if id(shape) not in bars]
    others = [group for group in axes.collections if not isinstance(group, PathCollection)]
    return bool(shapes or others or axes.images)


def _comparable(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers as floats, and all else as the text that an axis would show."""
    columns = {}
    for name, cells in frame.items():
        if pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells):
            columns[str(name)] = cells.to_numpy(float, na_value=np.nan)
        else:
            codes, labels = pd.factorize(cells, use_na_sentinel=False)
            texts = [" ".join(str(to_cell(label)).split()) for label in labels]
            columns[str(name)] = np.array(texts, dtype=object)[codes]
    return pd.DataFrame(columns)


def _numbers(table: pd.DataFrame) -> list[str]:
    return list(table.select_dtypes("number").columns)


def _found(marks: Marks, table: pd.DataFrame) -> Any:
    """For each mark, whether the table holds its value in the right row, in the column that fits best."""
    for name in table.columns.difference(_numbers(table)):
        if (own := table[name] == marks.name).any():
            table = table[own]
            break
    columns = [marks.name] if marks.name in _numbers(table) else _numbers(table)
    if isinstance(marks.places.dtype, pd.PeriodDtype):
        marks = replace(marks, places=_spelled_like(table, marks.places))
    if marks.places.isin(columns).any():  # one row, with a bar for each column
        table = table.melt(value_vars=columns, var_name="\0place", value_name="\0value")
        columns = ["\0value"]
    anchors = [keys for name in table.columns if (keys := _anchor(marks, table[name])) is not None]
    nothing = np.zeros(len(marks.values), dtype=bool)
    if not anchors and marks.kind == "point" and marks.places.dtype.kind == "f":
        return nothing
    unnamed = pd.Series(None, index=table.index, dtype=object)
    pairs = product(anchors or [unnamed], columns)
    found = [_in_rows(marks, keys, table[column]) for keys, column in pairs if keys.name != column]
    return max(found, key=np.sum, default=nothing)


def _spelled_like(table: pd.DataFrame, periods: "pd.Series[Any]") -> "pd.Series[Any]":
    """A table may name a period by its first day, its last day or its own text."""
    forms = [periods.dt.start_time, periods.dt.end_time.dt.normalize(), periods]
    spellings = [pd.Series([to_cell(period) for period in form]) for form in forms]
    return max(spellings, key=lambda texts: table.isin(set(texts)).sum().max())


def _anchor(marks: Marks, cells: "pd.Series[Any]") -> "pd.Series[Any] | None":
    """The column in the form of the marks' places, if it is one that could give them."""
    if marks.places.dtype.kind == "f":
        return cells if cells.dtype.kind == "f" and _key(marks.places).isin(_key(cells)).all() else None
    if cells.dtype.kind == "f":
        cells = cells.map("{:.15g}".format) if len(cells) <= 1000 else cells.iloc[:0]
    elif marks.places.str.fullmatch(r"\d{4}-\d\d-01").all():
        cells = cells.str.replace(r"^(\d{4}-\d\d)$", r"\1-01", regex=True)
    return cells if marks.places.isin(cells).any() else None


def _key(places: "pd.Series[Any]") -> "pd.Series[Any]":
    """Single precision, so that the last digits of a position don't matter."""
    return places.astype("float32").astype(float) if places.dtype.kind == "f" else places.astype(object)


def _in_rows(marks: Marks, keys: "pd.Series[Any]", cells: "pd.Series[Any]") -> Any:
    places, keys = _key(marks.places), _key(keys)
    named = places.isin(keys).to_numpy()
    cells = cells.fillna(0) if marks.kind == "bar" else cells  # pandas draws a missing value as no bar
    found = _has_near(marks.values, np.zeros(len(places)), cells.to_numpy(), np.zeros(len(cells)))
    if named.any():
        codes = pd.factorize(pd.concat([places, keys]))[0]
        in_row = _has_near(marks.values, codes[: len(places)], cells.to_numpy(), codes[len(places) :])
        found = np.where(named, in_row, found)
    return found | (~named & (marks.values == 0) & (marks.kind == "bar"))


def _has_near(values: Any, groups: Any, candidates: Any, candidate_groups: Any) -> Any:
    values = np.nan_to_num(values)
    wanted = pd.DataFrame({"value": values, "group": groups.astype(int)}).sort_values("value")
    held = pd.DataFrame({"value": candidates, "group": candidate_groups.astype(int), "held": candidates})
    held = held[np.isfinite(candidates)].sort_values("value")
    nearest = pd.merge_asof(wanted, held, on="value", by="group", direction="nearest").set_axis(wanted.index)
    # A stacked bar's height is a difference, so its error goes with the size of the stack.
    return np.isclose(values, nearest["held"].sort_index(), rtol=TOLERANCE, atol=np.abs(values).max() * 1e-12)


def _is_histogram(marks: Marks, table: pd.DataFrame) -> bool:
    if marks.edges is None or not (np.diff(marks.edges) > 0).all():
        return False
    # The edges come back from the bars a little off, so values that lie on one may fall either side.
    slack = np.ptp(marks.edges) * 1e-9
    for name in _numbers(table):
        cells = np.sort(table[name].dropna().to_numpy())
        fewest, most = (np.searchsorted(cells, marks.edges + shift) for shift in (-slack, slack))
        for before in (fewest[0], most[0]):
            below = before + np.append(0, np.cumsum(marks.values))
            if len(cells) and ((fewest <= below) & (below <= most)).all():
                return True
    return False
