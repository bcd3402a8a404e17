"""A sheet's cells, read a piece of a column at a time."""

import uuid
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from nbagents.records.tables import Decision
from nbagents.sources.files import size_limits
from nbagents.sources.files.distinct_cells import BoolArray, DistinctCells

PIECE_BYTES = 32_000_000
PIECE_ROWS = 100_000
_BYTES_IN_MEMORY = 150_000_000
"""Of all sheets together. The rest goes to disk."""

TextRow = list[str]
_Place: TypeAlias = pa.Array | tuple[int, int] | None
"""A piece of a column itself, or where it starts in its sheet's file and its size there."""
_in_memory: "WeakKeyDictionary[CellGrid, int]" = WeakKeyDictionary()


class CellGrid:
    """Columns of any Arrow type. Rows and columns count from 0."""

    def __init__(self, source: str, scratch: Path) -> None:
        self.source = source
        self.height = self.width = 0
        self.decisions: list[Decision] = []
        self.decimal = ""
        """The decimal mark that the format suggests, where the cells don't show it."""
        self.native: set[int] = set()
        """Columns in which the format stored fractions as numbers, so that their point is certain."""
        self.views: dict[int, Callable[[pa.Array], pa.Array]] = {}
        """Conversions that a column goes through whenever it is read."""
        self._path = scratch / uuid.uuid4().hex
        self._starts: list[int] = []
        self._places: list[list[_Place]] = []

    def append(self, columns: Sequence[pa.Array]) -> None:
        size_limits.check_columns(self.source, len(columns))
        if not columns or not len(columns[0]):
            return
        self._starts.append(self.height)
        self._places.append(self._store(columns))
        self.height, self.width = self.height + len(columns[0]), max(self.width, len(columns))

    def _store(self, columns: Sequence[pa.Array]) -> list[_Place]:
        size = sum(column.get_total_buffer_size() for column in columns)
        if not self._path.exists() and sum(_in_memory.values()) + size <= _BYTES_IN_MEMORY:
            _in_memory[self] = _in_memory.get(self, 0) + size
            return list(columns)
        if _in_memory.pop(self, 0):  # A sheet this long needs the memory for its profile.
            for piece in self._places:
                piece[:] = [self._write([at])[0] if isinstance(at, pa.Array) else at for at in piece]
        return self._write(columns)

    def _write(self, columns: Sequence[pa.Array]) -> list[_Place]:
        places: list[_Place] = []
        with self._path.open("ab") as file:
            for column in columns:
                start, batch = file.tell(), pa.record_batch([column], ["v"])
                with pa.ipc.new_stream(file, batch.schema) as writer:
                    writer.write(batch)
                places.append((start, file.tell() - start))
        return places

    @property
    def pieces(self) -> range:
        return range(len(self._starts))

    def span(self, piece: int) -> slice:
        end = self._starts[piece + 1] if piece + 1 in self.pieces else self.height
        return slice(self._starts[piece], end)

    def distinct(self, piece: int, column: int, keep: BoolArray | None = None) -> DistinctCells:
        span = self.span(piece)
        match self._places[piece][column] if column < len(self._places[piece]) else None:
            case None:
                values = pa.nulls(span.stop - span.start, pa.string())
            case (int(start), int(size)):
                with pa.OSFile(str(self._path)) as file:
                    file.seek(start)
                    values = pa.ipc.open_stream(file.read_buffer(size)).read_next_batch().column(0)
            case held:
                values = held
        cells = self._unpack(self.views[column](values) if column in self.views else values)
        return cells if keep is None else cells.where(keep[span])

    def _unpack(self, stored: pa.Array) -> DistinctCells:
        return DistinctCells(stored)

    def distincts(self, column: int, keep: BoolArray | None = None) -> Iterator[DistinctCells]:
        for piece in self.pieces:
            if keep is None or keep[self.span(piece)].any():
                yield self.distinct(piece, column, keep)

    def column(self, column: int, keep: BoolArray | None = None) -> Iterator[pa.Array]:
        return (cells.every_cell() for cells in self.distincts(column, keep))

    def cells_at(
        self, column: int, rows: npt.NDArray[np.intp], read: Callable[[pa.Array], pa.Array] | None = None
    ) -> pa.Array:
        """A column's cells in these rows, which are in order, or what they are `read` as."""
        parts = []
        for piece, within, _ in self._by_piece(rows):
            cells, span = self.distinct(piece, column), self.span(piece)
            if read is None:
                parts.append(cells.take(within))
                continue
            is_wanted = np.zeros(span.stop - span.start, bool)
            is_wanted[within] = True
            cells = cells.where(is_wanted)
            parts.append(cells.spread(read(cells.values)))
        return pa.concat_arrays(parts or [pa.array([], pa.string())])

    def _by_piece(self, rows: npt.NDArray[np.intp]) -> Iterator[tuple[int, npt.NDArray[np.intp], slice]]:
        """Each piece that has some of the rows, with their places in it and among `rows`."""
        ends = np.searchsorted(rows, [*self._starts, self.height])
        for piece in np.flatnonzero(np.diff(ends)).tolist():
            among = slice(ends[piece], ends[piece + 1])
            yield piece, rows[among] - self._starts[piece], among

    def rows(self, numbers: Iterable[int]) -> dict[int, TextRow]:
        """These rows by their numbers, with "" for an empty cell."""
        by_piece: dict[int, list[int]] = {}
        for number in sorted({int(number) for number in numbers}):
            by_piece.setdefault(bisect_right(self._starts, number) - 1, []).append(number)
        found: dict[int, TextRow] = {}
        for piece, wanted in by_piece.items():
            within = [number - self._starts[piece] for number in wanted]
            columns = [self.distinct(piece, column).at(within) for column in range(self.width)]
            for number, cells in zip(wanted, zip(*columns, strict=True), strict=True):
                found[number] = [cell or "" for cell in cells]
        return found
