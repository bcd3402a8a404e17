"""A recorded table, arranged as the keys along a chart and the series that run over them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from nbagents.records.chart_records import ChartRequest, SeriesRole
from nbagents.records.results import Calculation, Cell, Field

_QUARTILES = ("min", "25%", "50%", "75%", "max")
"""As `describe()` names them."""


@dataclass(frozen=True)
class Track:
    """The values of one series, one for each of the grid's keys."""

    column: Field
    values: list[float | None]
    role: SeriesRole = "values"
    key: Cell = None
    """The second key's label, or else the column's name."""
    part: Cell = None
    """The label of its small chart."""
    folded: int = 0
    """How many series it is the sum of."""

    @property
    def numbers(self) -> list[float]:
        return [value for value in self.values if value is not None]

    @property
    def size(self) -> float:
        return sum(map(abs, self.numbers))


@dataclass(frozen=True)
class ChartGrid:
    name: str
    key: Field
    keys: list[Cell]
    tracks: list[Track]
    series_key: Field | None = None
    split_key: Field | None = None
    is_dated: bool = False
    folded: dict[int, int] = field(default_factory=dict)
    """For a place that is the sum of several keys, their number."""

    @property
    def main(self) -> list[Track]:
        return [track for track in self.tracks if track.role == "values"]

    @property
    def parts(self) -> list[Cell]:
        return list(dict.fromkeys(track.part for track in self.tracks))

    def at(self, places: Sequence[int]) -> "ChartGrid":
        """Only these keys, in this order."""
        tracks = [replace(track, values=[track.values[n] for n in places]) for track in self.tracks]
        return replace(self, keys=[self.keys[n] for n in places], tracks=tracks)


def grid_of(table: Calculation, request: ChartRequest) -> ChartGrid:
    """Keys and series keep their recorded order, but for dates and numbers on a scale."""
    first, second, split = _keys(table, request)
    is_along_x = request.kind == "line" and request.x != first.name
    along = number_columns(table, [request.x])[0] if request.x and is_along_x else first
    names = [column.name for column in table.fields]
    rows = [dict(zip(names, row, strict=True)) for row in table.rows]
    is_scale = along.kind == "date" or (along.kind == "number" and request.kind in ("line", "histogram"))
    rows = [row for row in rows if row[along.name] is not None or not is_scale]
    # Two rows may lie at one place along x.
    identity = along if second or split else first
    keys = {row[identity.name]: row[along.name] for row in rows}

    drawn = _drawn_columns(table, request, along, has_series_key=bool(second))
    found: dict[tuple[Cell, Cell, Field, SeriesRole], dict[Cell, Cell]] = {}
    for row in rows:
        for column, role in drawn:
            series = row[second.name] if second and role == "values" else column.name
            cells = found.setdefault((row[split.name] if split else None, series, column, role), {})
            if cells.setdefault(row[identity.name], row[column.name]) != row[column.name]:
                raise ValueError(
                    f"{column.name} has several values at {row[along.name]!r}, so it is no line."
                )
    tracks = [
        Track(column, [_number(cells.get(key)) for key in keys], role, series, part)
        for (part, series, column, role), cells in found.items()
    ]
    is_dated = along.kind == "date" or (
        along.kind == "label" and _are_periods([*keys.values()], request.kind)
    )
    tracks.sort(key=lambda track: track.role != "values")
    grid = ChartGrid(table.name, along, list(keys.values()), tracks, second, split, is_dated)
    if not any(track.numbers for track in grid.main):
        raise empty_chart(table)
    if request.kind == "waterfall" or not (is_dated or is_scale):
        return grid
    scale = [moment_of(key).timestamp() if is_dated else _number(key) or 0 for key in grid.keys]
    return grid.at(sorted(range(len(scale)), key=scale.__getitem__))


def moment_of(key: Cell) -> datetime:
    """The start of an ISO year, month, day or time."""
    text = str(key)
    return datetime.fromisoformat(f"{text}-01-01"[:10] if len(text) < 10 else text).replace(tzinfo=UTC)


def empty_chart(table: Calculation) -> ValueError:
    return ValueError(f"The chart would be empty: {table.name} has no values to draw. Check its filters.")


def measures_of(table: Calculation) -> list[Field]:
    measures = [column for column in table.fields if column.kind == "number" and not column.is_key]
    if not measures:
        raise ValueError(f"{table.name} has no column of numbers to draw.")
    return measures


def number_columns(table: Calculation, names: Sequence[str]) -> list[Field]:
    numbers = {column.name: column for column in table.fields if column.kind == "number"}
    if unknown := [name for name in names if name not in numbers]:
        raise ValueError(f"{table.name} has no column of numbers named {unknown[0]!r}. It has {[*numbers]}.")
    return [numbers[name] for name in names]


def _keys(table: Calculation, request: ChartRequest) -> tuple[Field, Field | None, Field | None]:
    """The key along the chart, that of the series, and that of the small charts."""
    split = next((key for key in table.keys if key.name == request.split), None)
    keys = [key for key in table.keys if key is not split]
    if request.split and not (split and keys):
        names = [key.name for key in table.keys]
        raise ValueError(f"split= names one of a table's two or three keys, and {table.name} has {names}.")
    if request.x:
        keys.sort(key=lambda key: key.name != request.x)
    if len(keys) > 2:
        raise ValueError(f"{table.name} has {len(keys)} keys. A chart takes two, and a third as split=.")
    if request.kind == "heatmap" and len(keys) != 2:
        raise ValueError(f"A heatmap takes a table with two keys, and {table.name} has one.")
    if len(keys) == 2 and (request.kind in ("waterfall", "box") or request.band):
        what = "band= shades a line chart of" if request.band else f"A {request.kind} takes"
        raise ValueError(f"{what} a table with one key, and {table.name} has two.")
    if request.kind == "histogram" and keys[0].kind != "number":
        raise ValueError(f"A histogram's key is each band's lower edge, and {keys[0].name} holds no numbers.")
    return keys[0], keys[1] if len(keys) == 2 else None, split


def _drawn_columns(
    table: Calculation, request: ChartRequest, along: Field, *, has_series_key: bool
) -> list[tuple[Field, SeriesRole]]:
    low, high = request.band or (None, None)
    target = request.target if any(column.name == request.target for column in table.fields) else None
    wanted: dict[SeriesRole, str | None] = {
        "line": request.line,
        "target": target,
        "band_low": low,
        "band_high": high,
    }
    over = [(number_columns(table, [name])[0], role) for role, name in wanted.items() if name]
    main = number_columns(table, request.y)
    if not main:
        main = [column for column in measures_of(table) if column.name not in (along.name, *wanted.values())]
        if request.kind == "box" and set(_QUARTILES) <= {column.name for column in main}:
            main = number_columns(table, _QUARTILES)
        elif request.kind.startswith("stacked") and not has_series_key:
            main = [column for column in main if column.unit == main[0].unit]
        elif request.kind != "box":
            main = main[:1]
    if has_series_key and len(main) > 1:
        raise ValueError(f"The second key of {table.name} gives the series, so y= takes one column.")
    return [*((column, "values") for column in main), *over]


def _number(cell: Cell) -> float | None:
    return None if cell is None else float(cell)


def _are_periods(labels: list[Cell], kind: str) -> bool:
    """Months as pandas prints them, or years. Four digits on bars could as well be codes."""
    pattern = rf"(1[89]|2[01])\d\d(-(0[1-9]|1[0-2])){'?' if kind == 'line' else ''}"
    return all(re.fullmatch(pattern, str(label)) for label in labels)
