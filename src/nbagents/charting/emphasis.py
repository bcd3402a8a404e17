"""Which part of a chart is its finding, and the colours that follow from that."""

from collections.abc import Mapping
from typing import TypeVar

from nbagents.charting.chart_grid import ChartGrid, Track
from nbagents.charting.colours import ACCENT, FALL, GREY, GREYS, INK, PALETTE, RISE, TOTAL, paler
from nbagents.charting.kind_rules import amounts, total_places
from nbagents.records.chart_records import ChartRequest, Extreme
from nbagents.records.results import Cell

MOST_COLOURED_LINES = 5
_Ranked = TypeVar("_Ranked")


class Emphasis:
    """The finding is some keys along the chart, some of its series, or some of its small charts."""

    def __init__(self, grid: ChartGrid, request: ChartRequest) -> None:
        self.grid, self.request, self.kind = grid, request, request.kind
        self.totals = total_places(grid, request)
        self.faint = [n for n, key in enumerate(grid.keys) if key in request.faint and n not in grid.folded]
        self._layers = list(dict.fromkeys((track.key, track.folded) for track in grid.main))
        self._has_series = len(self._layers) > 1 and self.kind not in ("box", "heatmap")
        named = request.highlight or []
        self.places = [n for n, key in enumerate(grid.keys) if key in named and n not in grid.folded]
        self.series = [
            key for key, folded in self._layers if key in named and not folded and self._has_series
        ]
        self.parts = [part for part in grid.parts if part in named and grid.split_key]
        for extreme in request.extremes or (self._by_default() if request.highlight is None else []):
            self._add(extreme)

    def colour(self, track: Track) -> str:
        if track.role == "target":
            return INK if self._has_series or self.request.line or self.kind == "line" else PALETTE[1]
        if track.role == "line":
            return INK if self._has_series else PALETTE[1]
        own = self._own_colour(track if track.role == "values" else self.grid.main[-1])
        if self.parts and track.part not in self.parts:
            return paler(own) if self._has_series else GREY
        return GREY if self.places and self._greys_other_places else own

    def point_colours(self, track: Track) -> dict[int, str]:
        if track.role != "values" or self.kind == "heatmap":
            return {}
        colour, colours = self.colour(track), {}
        places = range(len(track.values))
        if self.kind == "waterfall":
            colours = {n: FALL if (track.values[n] or 0) < 0 else RISE for n in places}
            colours |= {n: paler(own) for n, own in colours.items() if self.places and n not in self.places}
            colours |= dict.fromkeys(self.totals, TOTAL)
        elif self._greys_other_places:
            colours = {n: ACCENT for n in self.places if not self.parts or track.part in self.parts}
        elif self.kind == "line":
            colours = dict.fromkeys([] if self._has_series else self.places, PALETTE[1])
        elif self.places:
            colours = {n: paler(colour, 0.5) for n in places if n not in self.places}
        return colours | {n: paler(colours.get(n, colour)) for n in self.faint}

    @property
    def _greys_other_places(self) -> bool:
        return not self._has_series and self.kind not in ("line", "waterfall", "heatmap")

    def _own_colour(self, track: Track) -> str:
        if not self._has_series:
            return ACCENT
        if track.folded and not self.series:
            return GREY
        if track.key in self.series:
            return PALETTE[self.series.index(track.key) % len(PALETTE)]
        others = [key for key, _ in self._layers if key not in self.series]
        if self.kind == "line" and (self.series or len(others) > len(PALETTE)):
            return GREY
        if self.series and len(others) > len(GREYS):  # A legend couldn't tell so many greys apart.
            return paler(PALETTE[(len(self.series) + others.index(track.key)) % len(PALETTE)])
        shades = GREYS if self.series else PALETTE
        return shades[others.index(track.key) % len(shades)]

    def _by_default(self) -> list[Extreme]:
        """The head of a ranking, or the highest of more lines than colours can tell apart."""
        if self.kind == "line":
            return ["top"] if len(self._layers) > MOST_COLOURED_LINES else []
        request, grid = self.request, self.grid
        has_other_point = request.target or request.line or grid.split_key or self.faint or self._has_series
        sizes = list(amounts(grid, request).values())
        if self.kind not in ("bar", "box") or grid.is_dated or has_other_point or len(sizes) < 3:
            return []
        if grid.key.kind == "number" and grid.keys == sorted(grid.keys, key=lambda key: float(key or 0)):
            return []  # a scale, such as years or sizes
        return [
            "bottom" if -min(sizes) > max(sizes) or (min(sizes) >= 0 and sizes == sorted(sizes)) else "top"
        ]

    def _add(self, extreme: Extreme) -> None:
        """Small charts are ranked by their sums, lines by where they end, and all else key by key."""
        grid = self.grid
        if grid.split_key:
            sums = {part: sum(sum(t.numbers) for t in grid.main if t.part == part) for part in grid.parts}
            self.parts += extreme_of(sums, extreme)
        elif self._has_series and self.kind == "line":
            ends: dict[Cell, float] = {track.key: track.numbers[-1] for track in grid.main if track.numbers}
            self.series += extreme_of(ends, extreme)
        else:
            unranked = {*self.totals, *self.faint, *grid.folded}
            sizes = {n: size for n, size in amounts(grid, self.request).items() if n not in unranked}
            self.places += extreme_of(sizes, extreme)


def extreme_of(sizes: Mapping[_Ranked, float], extreme: Extreme) -> list[_Ranked]:
    """All that tie for it, and none if all do."""
    best = (max if extreme == "top" else min)(sizes.values(), default=0)
    found = [key for key, size in sizes.items() if size == best]
    return found if len(found) < len(sizes) else []
