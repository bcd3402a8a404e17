"""What each kind of chart asks of its table, and how a table too large for it is cut down."""

from dataclasses import replace
from itertools import pairwise

from nbagents.charting.chart_grid import ChartGrid, Track
from nbagents.charting.colours import PALETTE
from nbagents.language.units import canonical
from nbagents.records.chart_records import ChartRequest

MOST_BARS = 30
MOST_STEPS = 10
MOST_LAYERS = 6
MOST_SMALL_CHARTS = 12
_TAKEN_BY = {
    "band": ("line",),
    "line": ("bar", "stacked"),
    "target": ("bar", "line", "stacked"),
    "ends": ("waterfall",),
    "subtotals": ("waterfall",),
    "split": ("bar", "line", "stacked", "stacked_100", "histogram", "box"),
}


def refuse_misfit_options(request: ChartRequest) -> None:
    for option, kinds in _TAKEN_BY.items():
        if getattr(request, option) and request.kind not in kinds:
            raise ValueError(
                f"{option}= goes with kind {' or '.join(map(repr, kinds))}, not {request.kind!r}."
            )
    if request.top is not None and request.top < 1:
        raise ValueError("top= is a number of rows, from one up.")


def refuse_misfit_table(grid: ChartGrid, request: ChartRequest) -> None:
    kind, columns = request.kind, list(dict.fromkeys(track.column for track in grid.main))
    on_one_axis = [track.column for track in grid.tracks if track.role in ("target", "band_low", "band_high")]
    on_one_axis += columns if kind in ("stacked", "stacked_100", "box") or grid.split_key else columns[-1:]
    if len(units := {canonical(column.unit): column.name for column in on_one_axis if column.unit}) > 1:
        raise ValueError(f"{' and '.join(units.values())} would share an axis, but their units differ.")
    series = len({track.key for track in grid.main})
    if kind == "waterfall":
        _refuse_open_waterfall(grid, request)
    elif kind == "box":
        _refuse_disordered_boxes(grid)
    elif not kind.startswith("stacked"):
        if series > (MOST_BARS if kind in ("heatmap", "line") else len(PALETTE)):
            raise ValueError(f"{series} series can't be told apart. Record fewer, or swap the keys.")
    elif not grid.series_key and series < 2:
        raise ValueError(f"A stack needs parts: a second key in {grid.name}, or several columns as y=.")
    elif kind == "stacked_100" and any(value < 0 for track in grid.main for value in track.numbers):
        raise ValueError(
            f'{grid.name} has negative values, which are no share of a whole. Use kind="stacked".'
        )


def total_places(grid: ChartGrid, request: ChartRequest) -> list[int]:
    """A waterfall's first and last rows, and its subtotals."""
    ends = (0, len(grid.keys) - 1)
    places = (n for n, key in enumerate(grid.keys) if n in ends or key in request.subtotals)
    return [n for n in places if n not in grid.folded] if request.kind == "waterfall" else []


def cut_down(grid: ChartGrid, request: ChartRequest) -> ChartGrid:
    """Parts of a whole are summed into one, and other rows are left out."""
    if request.kind == "waterfall":
        return _with_small_steps_folded(grid, request)
    if len(grid.parts) > MOST_SMALL_CHARTS:
        sizes = {part: sum(track.size for track in grid.main if track.part == part) for part in grid.parts}
        parts = sorted(sizes, key=lambda part: (part not in (request.highlight or ()), -sizes[part]))
        grid = replace(grid, tracks=[t for t in grid.tracks if t.part in parts[:MOST_SMALL_CHARTS]])
    if request.kind.startswith("stacked") and grid.series_key:
        grid = _with_small_layers_folded(grid, request)
    is_ordered = grid.is_dated or request.kind in ("line", "histogram")
    top = request.top or (None if is_ordered else MOST_BARS)
    if not top or len(grid.keys) <= top:
        return grid
    sizes_by_place = amounts(grid, request)
    ranked = sorted(range(len(grid.keys)), key=lambda n: (n not in sizes_by_place, -sizes_by_place.get(n, 0)))
    return grid.at(sorted(ranked[:top]) if is_ordered else ranked[:top])


def amounts(grid: ChartGrid, request: ChartRequest) -> dict[int, float]:
    """What each key is ranked by, by its place: its first column, its median, or the sum of its parts."""
    tracks = grid.main
    if request.kind == "box":
        tracks = [track for track in tracks if track.column == tracks[2].column]
    elif not request.kind.startswith("stacked"):
        tracks = [track for track in tracks if track.column == tracks[0].column]
    return {n: total for n, total in enumerate(summed(tracks)) if total is not None}


def summed(tracks: list[Track]) -> list[float | None]:
    columns = (
        [v for v in values if v is not None] for values in zip(*(t.values for t in tracks), strict=True)
    )
    return [sum(values) if values else None for values in columns]


def _refuse_open_waterfall(grid: ChartGrid, request: ChartRequest) -> None:
    values, totals = grid.main[0].values, total_places(grid, request)
    if len(grid.main) > 1 or len(values) < 3 or any(values[n] is None for n in totals):
        raise ValueError(
            f"A waterfall takes one column of {grid.name}: the starting total in the first row, "
            "a row for each change, and the final total in the last. Or name two recorded totals as ends=."
        )
    for start, end in pairwise(totals):
        *steps, total = (value or 0 for value in values[start : end + 1])
        if abs(sum(steps) - total) > 1e-6 * max(map(abs, [*steps, total])):
            raise ValueError(
                f"The waterfall doesn't add up: {grid.keys[start]!r} and the steps after it come to "
                f"{sum(steps):.10g}, but {grid.keys[end]!r} is {total:.10g}. The first and last rows are "
                "totals, and so is any key in subtotals=. Record what is missing as a step of its own."
            )


def _refuse_disordered_boxes(grid: ChartGrid) -> None:
    usage = "A box takes five columns as y=: the minimum, the three quartiles and the maximum, in that order."
    for part in grid.parts:
        five = [track for track in grid.main if track.part == part]
        if len(five) != 5:
            raise ValueError(f"{usage} There are {len(five)}.")
        for place, key in enumerate(grid.keys):
            filled = [(track.key, value) for track in five if (value := track.values[place]) is not None]
            for (lower, low), (upper, high) in pairwise(filled):
                if low - high > 1e-9 * abs(low):
                    raise ValueError(f"{usage} For {key!r}, {lower} is above {upper}.")


def _with_small_steps_folded(grid: ChartGrid, request: ChartRequest) -> ChartGrid:
    """Between each two totals, the largest steps keep their order and the rest follow as one."""
    track, most = grid.main[0], request.top or (len(grid.keys) if grid.is_dated else MOST_STEPS)
    keys, values, folded = [grid.keys[0]], [track.values[0]], {}
    for start, end in pairwise(total_places(grid, request)):
        steps = range(start + 1, end)
        ranked = sorted(
            steps, key=lambda n: (grid.keys[n] not in (request.highlight or ()), -abs(track.values[n] or 0))
        )
        rest = ranked[most:] if len(ranked) > most + 1 else []
        keys += [grid.keys[n] for n in steps if n not in rest]
        values += [track.values[n] for n in steps if n not in rest]
        if rest:
            folded[len(keys)] = len(rest)
            keys.append(None)
            values.append(sum(track.values[n] or 0 for n in rest))
        keys.append(grid.keys[end])
        values.append(track.values[end])
    return replace(grid, keys=keys, tracks=[replace(track, values=values)], folded=folded)


def _with_small_layers_folded(grid: ChartGrid, request: ChartRequest) -> ChartGrid:
    sizes = {track.key: sum(t.size for t in grid.main if t.key == track.key) for track in grid.main}
    if len(sizes) <= MOST_LAYERS:
        return grid
    kept = sorted(sizes, key=lambda key: (key not in (request.highlight or ()), -sizes[key]))[
        : MOST_LAYERS - 1
    ]
    tracks = [track for key in kept for track in grid.main if track.key == key]
    for part in grid.parts:
        if rest := [track for track in grid.main if track.part == part and track.key not in kept]:
            tracks.append(Track(rest[0].column, summed(rest), part=part, folded=len(sizes) - len(kept)))
    return replace(grid, tracks=tracks + [track for track in grid.tracks if track.role != "values"])
