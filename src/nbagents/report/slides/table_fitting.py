"""Sizes a table's columns and rows, and divides it among slides."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbagents.report.document import PrintedTable, Span
from nbagents.report.slides.deck import Box, Region, TableShape
from nbagents.report.slides.text_metrics import Face, cut_at
from nbagents.report.tiles import is_wordy, large_figures

CELL_MARGINS = (6, 3)
TILE_MARGINS = (14, 6)
_SIZES = (14, 13, 12, 11, 10)
_SMALLEST_TO_SAVE_A_SLIDE = 11
_FIGURE_SIZES = (32, 28, 24, 20, 18, 16, 14)
_NARROWEST_TILE = 130
_LONGEST_WHOLE_WORD = 14
"""In ems. Beyond it, a word that is no number may break."""

_Row = list[list[Span]]


class TableFitter:
    def __init__(self, table: PrintedTable, face: Face, description: str, *, is_by_code: bool) -> None:
        self.table, self.face, self.description, self.is_by_code = table, face, description, is_by_code
        self.shades: list[list[float | None]] = []
        self._least, self._most = [], []
        """For each column, in ems: what breaks no word, and what breaks no line."""
        for is_numeric, cells in zip(table.numeric, zip(*table.rows, strict=True), strict=True):
            extents = [self._face(n, 1).extent(cell) for n, cell in enumerate(cells)]
            word, line = max(word for word, _ in extents), max(line for _, line in extents)
            longest = max((line for _, line in extents[1:]), default=0)
            # Numbers and short labels stay on one line, and long labels on a few.
            kept = longest if is_numeric else max(min(longest, 7), longest / 3)
            self._least.append(min(max(word, kept), _LONGEST_WHOLE_WORD))
            self._most.append(max(line, self._least[-1]))

    def is_wide(self, width: float) -> bool:
        """Whether it would be cramped in this width."""
        roomy = (max(least, min(most, 7)) for least, most in zip(self._least, self._most, strict=True))
        return sum(ems * 12 + 2 * CELL_MARGINS[0] for ems in roomy) > width

    def shapes(self, region: Region) -> list[TableShape]:
        """One for each slide. Each repeats the header and the first column."""
        return [
            shape for columns in self._column_groups(region.width) for shape in self._parts(columns, region)
        ]

    def _face(self, row: int, size: float) -> Face:
        is_total = self.table.has_total and row == len(self.table.rows) - 1
        return replace(self.face, size=size, is_bold=row == 0 or is_total)

    def _needed(self, columns: Sequence[int], size: float) -> float:
        return sum(self._least[column] * size + 2 * CELL_MARGINS[0] + 1 for column in columns)

    def _column_groups(self, width: float) -> list[list[int]]:
        first, *others = range(len(self._least))
        for count in range(1, len(others) + 1):
            step = math.ceil(len(others) / count)
            groups = [[first, *others[n : n + step]] for n in range(0, len(others), step)]
            if step == 1 or all(self._needed(group, _SIZES[-1]) <= width for group in groups):
                return groups
        return [[first]]

    def _widths(self, columns: Sequence[int], size: float, room: float) -> list[float]:
        least, most = (
            [ems[column] * size + 2 * CELL_MARGINS[0] + 1 for column in columns]
            for ems in (self._least, self._most)
        )
        if sum(most) <= room:
            # A small table stretched over the slide would leave its numbers far from their labels.
            spare = min(room, max(sum(most) * 1.8, 576)) - sum(most)
            return [width + spare * (width / sum(most) + 1 / len(most)) / 2 for width in most]
        widths = [width * min(room / sum(least), 1) for width in least]
        wanted = [math.sqrt(high - low) for low, high in zip(least, most, strict=True)]
        for column in sorted(range(len(most)), key=wanted.__getitem__):
            share = (room - sum(widths)) * wanted[column] / (sum(wanted) or 1)
            widths[column], wanted[column] = min(most[column], widths[column] + share), 0
        return widths

    def _height(self, number: int, row: _Row, widths: Sequence[float], size: float) -> float:
        face, cells = self._face(number, size), zip(row, widths, strict=True)
        return max(face.height(c, width - 2 * CELL_MARGINS[0]) for c, width in cells) + 2 * CELL_MARGINS[1]

    def _parts(self, columns: list[int], region: Region) -> Iterator[TableShape]:
        rows = [[row[column] for column in columns] for row in self.table.rows]
        sizes = [size for size in _SIZES if self._needed(columns, size) <= region.width] or _SIZES[-1:]
        on_one_slide = [size for size in sizes if size >= _SMALLEST_TO_SAVE_A_SLIDE and len(rows) < 30]
        for size in [*on_one_slide, min(sizes[0], 12)]:
            widths = self._widths(columns, size, region.width)
            heights = [self._height(n, row, widths, size) for n, row in enumerate(rows)]
            if sum(heights) <= region.height:
                break
        room = max(region.height - heights[0], 3 * size)
        body = [
            (n, part, heights[n] if part is rows[n] else self._height(n, part, widths, size))
            for n in range(1, len(rows))
            for part in self._no_taller(n, rows[n], widths, size, heights[n] / room)
        ]
        for page in _evenly([height for _, _, height in body], room):
            numbers = [n for n, _, _ in body[page]]
            own = [rows[0], *(row for _, row, _ in body[page])]
            tall = [heights[0], *(height for _, _, height in body[page])]
            yield self._shape(region, columns, numbers, own, widths, tall, size)

    def _no_taller(
        self, number: int, row: _Row, widths: list[float], size: float, slides: float
    ) -> list[_Row]:
        """A row that no slide could hold becomes several."""
        if slides <= 1:
            return [row]
        face, cells = self._face(number, size), zip(row, widths, strict=True)
        ends = [face.line_ends(cell, width - 2 * CELL_MARGINS[0]) for cell, width in cells]
        longest = max(map(len, ends))
        lines = max(int(longest / slides * 0.85), 1)
        stops = range(lines, longest + lines, lines)
        parts = (
            cut_at(cell, [own[min(stop, len(own)) - 1] for stop in stops])
            for cell, own in zip(row, ends, strict=True)
        )
        return list(map(list, zip(*parts, strict=True)))

    def _shape(
        self,
        region: Region,
        columns: list[int],
        numbers: list[int],
        rows: list[_Row],
        widths: list[float],
        heights: list[float],
        size: float,
    ) -> TableShape:
        air = max(min((region.height - sum(heights)) / len(heights), size * (1.6 if self.shades else 0.8)), 0)
        heights = [height + air for height in heights]
        table = replace(
            self.table,
            rows=rows,
            numeric=[self.table.numeric[column] for column in columns],
            anchors=[self.table.anchors[n - 1] for n in numbers] if self.table.anchors else [],
            has_total=self.table.has_total and numbers[-1:] == [len(self.table.rows) - 1],
        )
        shades = [[self.shades[n - 1][column - 1] for column in columns[1:]] for n in numbers if self.shades]
        region = region.at(Box(region.box.left, region.box.top, sum(widths), sum(heights)))
        sizes = [size] * len(rows)
        return TableShape(region, table, widths, heights, sizes, self.description, self.is_by_code, shades)

    def tiles(self, region: Region) -> TableShape:
        rows, count = self.table.rows, len(self.table.numeric)
        width = min(region.width / count, 288)
        inner, bold = width - 2 * TILE_MARGINS[0], replace(self.face, is_bold=True)
        widest = max(bold.sized(1).extent(cell)[1] for cell in large_figures(self.table))
        figure = next((size for size in _FIGURE_SIZES if widest * size <= inner), _FIGURE_SIZES[-1])
        sizes: list[float] = [figure if n == 1 else 13 if width > 160 else 12 for n in range(len(rows))]
        heights = [
            max(
                (bold if n == 1 else self.face).sized(size_in_tile(cell, n, size)).height(cell, inner)
                for cell in row
            )
            + TILE_MARGINS[1] * (1.5 * (n == 0) + 1.5 * (n == len(rows) - 1) + 0.5)
            for n, (row, size) in enumerate(zip(rows, sizes, strict=True))
        ]
        region = region.at(Box(region.box.left, region.box.top, width * count, sum(heights)))
        return TableShape(
            region, self.table, [width] * count, heights, sizes, self.description, self.is_by_code
        )


def size_in_tile(cell: list[Span], row: int, usual: float) -> float:
    return _FIGURE_SIZES[-1] if row == 1 and is_wordy(cell) else usual


def tile_rows(table: PrintedTable, width: float) -> list[PrintedTable]:
    """Tiles in as many rows as they need."""
    count = len(table.numeric)
    step = math.ceil(count / math.ceil(count * _NARROWEST_TILE / width))
    return [
        replace(table, rows=[row[n : n + step] for row in table.rows], numeric=table.numeric[n : n + step])
        for n in range(0, count, step)
    ]


def _evenly(heights: list[float], room: float) -> list[slice]:
    """As few pages as hold these rows, with none left nearly empty."""

    def pages(most_rows: int) -> list[slice]:
        starts, used = [0], 0.0
        for n, height in enumerate(heights):
            if used and (used + height > room or n - starts[-1] >= most_rows):
                starts, used = [*starts, n], 0
            used += height
        return [slice(start, end) for start, end in zip(starts, [*starts[1:], len(heights)], strict=True)]

    full = pages(len(heights))
    even = pages(math.ceil(len(heights) / len(full)))
    return even if len(even) == len(full) else full
