"""A sheet's cells, read a piece of a column at a time."""

import uuid
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.errors import InputError
from nbagents.records.tables import Decision
from nbagents.sources.files import size_limits

PIECE_BYTES = 32_000_000
PIECE_ROWS = 100_000
_TRIED = 10_000
_BYTES_IN_MEMORY = 150_000_000
"""Of all sheets together. The rest goes to disk."""

TextRow = list[str]
BoolArray = npt.NDArray[np.bool_]
T = TypeVar("T")
U = TypeVar("U")
_Place: TypeAlias = pa.Array | tuple[int, int] | None
"""A piece of a column itself, or where it starts in its sheet's file and its size there."""
_in_memory: "WeakKeyDictionary[CellGrid, int]" = WeakKeyDictionary()


@dataclass(frozen=True)
class DistinctCells:
    """A piece of a column as its distinct values, so that what recurs is worked on once."""

    values: pa.Array
    places: npt.NDArray[np.int32] | None = None
    """Each cell's place among the values. None where few recur, and the values are the cells."""

    @classmethod
    def of(cls, cells: pa.Array) -> Self:
        if not _recur(cells):
            return cls(cells)
        encoded = cells.dictionary_encode(null_encoding="encode")
        return cls(encoded.dictionary, encoded.indices.to_numpy())

    @property
    def counts(self) -> npt.NDArray[np.intp]:
        if self.places is None:
            return np.ones(len(self.values), np.intp)
        return np.bincount(self.places, minlength=len(self.values))

    def every_cell(self) -> pa.Array:
        return self.spread(self.values)

    def spread(self, one_per_value: pa.Array) -> pa.Array:
        """Turns a result for each value into one for each cell."""
        return one_per_value if self.places is None else one_per_value.take(self.places)

    def at(self, rows: list[int]) -> list[str | None]:
        return list(self.take(np.array(rows, np.intp)).to_pylist())

    def take(self, rows: npt.NDArray[np.intp]) -> pa.Array:
        return self.values.take(rows if self.places is None else self.places[rows])

    def where(self, kept: npt.NDArray[np.bool_]) -> "DistinctCells":
        """The kept rows. A value that only other rows hold, such as the header, becomes null."""
        if kept.all():
            return self
        if self.places is None:
            # Usually only a header is left out, and a slice copies nothing.
            first = int(kept.argmax())
            return DistinctCells(self.values[first:] if kept[first:].all() else pc.filter(self.values, kept))
        rest = DistinctCells(self.values, self.places[kept])
        return DistinctCells(blanked(self.values, rest.counts == 0), rest.places)


@dataclass(frozen=True)
class SheetRemark:
    """A title, a note or a comment."""

    place: dict[str, Any]
    """The phrase that says where it stood."""
    cells: dict[int, str]
    is_comment: bool = False


def _recur(cells: pa.Array) -> bool:
    return len(cells) >= _TRIED and 2 * len(cells[:_TRIED].unique()) <= _TRIED


def blanked(values: pa.Array, where: pa.Array | BoolArray) -> pa.Array:
    """The values, with nulls at these places."""
    # Given a single null instead, older releases of pyarrow garble the text of a slice.
    return pc.if_else(where, pa.nulls(len(values), values.type), values)


def tally(values: pa.Array, counts: npt.NDArray[np.intp]) -> Iterator[tuple[str, int]]:
    """Each value that isn't null, with the sum of its counts."""
    encoded = values.dictionary_encode(null_encoding="encode")
    sums = np.bincount(encoded.indices.to_numpy(), counts, len(encoded.dictionary))
    pairs = zip(encoded.dictionary.to_pylist(), sums.astype(int).tolist(), strict=True)
    return ((value, count) for value, count in pairs if value is not None)


def map_in_threads(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """Works on several columns at once, which pays since Arrow releases the interpreter's lock."""
    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        return list(pool.map(work, items))


def prefetched(items: Iterator[T]) -> Iterator[T]:
    """Makes the next item in a thread while the caller works on this one."""
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(list, islice(items, 1))
        while ready := upcoming.result():
            upcoming = pool.submit(list, islice(items, 1))
            yield ready.pop()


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
        if sum(_in_memory.values()) + size <= _BYTES_IN_MEMORY:
            _in_memory[self] = _in_memory.get(self, 0) + size
            return list(columns)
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


class TextSheet(CellGrid):
    """Cells as text, trimmed, with null for an empty one."""

    def __init__(self, source: str, scratch: Path, name: str = "") -> None:
        super().__init__(source, scratch)
        self.name = name
        self.fields = 0
        self.ragged: dict[int, int] = {}
        """For text files: the usual number of fields in a row, and that of each row with another."""
        self.has_header = False
        """Whether the format itself says that the first row holds the names."""
        self.padded: dict[int, int] = {}
        """For a column, the last row in which it had spaces around some text."""
        self.left = 0
        """How many empty columns of a workbook's sheet come before the first."""
        self.merged: dict[int, list[tuple[int, int]]] = {}
        """For a column, the first and last row of each number that is merged over several."""
        self.formats: dict[int, dict[str, list[int]]] = {}
        """For a column, the rows that are shown with each mark: %, a unit, or a pattern of zeros."""
        self.hidden: list[int] = []
        self.remarks: list[SheetRemark] = []
        self._fills: list[npt.NDArray[np.int16]] = []

    @property
    def fill(self) -> npt.NDArray[np.int16]:
        """How many cells of each row hold something."""
        self._fills = [np.concatenate(self._fills or [np.zeros(0, np.int16)])]
        return self._fills[0]

    def letter(self, column: int) -> str:
        """What a spreadsheet calls the column."""
        number, letters = int(column) + self.left + 1, ""
        while number:
            number, rest = divmod(number - 1, 26)
            letters = chr(ord("A") + rest) + letters
        return letters

    def only(self, columns: Collection[int]) -> "TextSheet":
        """The same sheet with every other column empty."""
        part = copy(self)
        part._places = [[at if n in columns else None for n, at in enumerate(ats)] for ats in self._places]
        valid = (np.concatenate([cells.is_valid() for cells in self.column(n)]) for n in columns)
        part._fills = [sum(valid, np.zeros(self.height, np.int16))]
        part.decisions, part.ragged = [decision.model_copy(deep=True) for decision in self.decisions], {}
        part.remarks = [r for r in self.remarks if not r.is_comment or not r.cells.keys().isdisjoint(columns)]
        return part

    def set_cells(self, column: int, rows: npt.NDArray[np.intp], cells: pa.Array) -> None:
        """Replaces a column's cells in these rows, which are in order. `fill` stays as the file had it."""
        for piece, within, among in self._by_piece(rows):
            old, places = self.distinct(piece, column).every_cell(), self._places[piece]
            new = pc.replace_with_mask(old, np.isin(np.arange(len(old)), within), cells[among])
            places += [None] * (column + 1 - len(places))
            [places[column]] = self._store([self._pack(DistinctCells.of(new))])

    def append_cells(self, columns: Sequence[pa.Array | pa.ChunkedArray]) -> None:
        size_limits.check_columns(self.source, len(columns))
        tidied = map_in_threads(lambda pair: self._tidy(*pair), enumerate(columns))
        if tidied:
            fill = np.full(len(columns[0]), len(tidied), np.int16)
            for cells in tidied:
                if cells.values.null_count:
                    fill -= np.asarray(cells.spread(cells.values.is_null()))
            self._fills.append(fill)
        self.append(list(map(self._pack, tidied)))

    def _pack(self, cells: DistinctCells) -> pa.Array:
        if cells.places is None:
            return cells.values
        return pa.DictionaryArray.from_arrays(cells.places, cells.values)

    def _unpack(self, stored: pa.Array) -> DistinctCells:
        if pa.types.is_dictionary(stored.type):
            return DistinctCells(stored.dictionary, stored.indices.to_numpy())
        return DistinctCells(stored)

    def append_rows(self, rows: Iterable[TextRow]) -> None:
        waiting: list[TextRow] = []
        cells = 0
        for row in rows:
            waiting.append(row)
            cells += len(row) + 1
            if cells > 1_000_000:
                self.append_cells(columns_of(waiting))
                waiting, cells = [], 0
        self.append_cells(columns_of(waiting))

    def _tidy(self, number: int, column: pa.Array | pa.ChunkedArray) -> DistinctCells:
        cells = DistinctCells.of(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)
        values = cells.values

        def rows_where(holds: BoolArray) -> npt.NDArray[np.intp]:
            return self.height + np.flatnonzero(cells.spread(pa.array(holds)))

        offsets, data = text_buffers(values)
        sizes = np.diff(offsets)
        if (too_long := sizes > size_limits.MAX_CELL_BYTES).any():
            raise InputError(
                f"Row {rows_where(too_long)[0] + 1} of {self.source} has a cell of over "
                f"{size_limits.MAX_CELL_BYTES:,} bytes, which is the limit. Look for an unclosed quote."
            )
        # Trimming copies the column, and few have a byte at either end that could be part of a space.
        ends = (data.take(at, mode="clip") for at in (offsets[:-1], offsets[1:] - 1))
        if _may_hold_space(data) and any(map(_may_hold_space, ends)):
            values = pc.utf8_trim_whitespace(values)
            trimmed = np.diff(text_buffers(values)[0])
            if (padded := (trimmed < sizes) & (trimmed > 0)).any():
                self.padded[number] = int(rows_where(padded)[-1])
            sizes = trimmed
        return DistinctCells(values if sizes.all() else blanked(values, sizes == 0), cells.places)


def _may_hold_space(data: npt.NDArray[np.uint8]) -> bool:
    """As signed numbers, the bytes of wide characters come below a space too."""
    return bool(data.view(np.int8).min(initial=127) <= ord(" "))


def text_buffers(column: pa.Array) -> tuple[npt.NDArray[np.int32], npt.NDArray[np.uint8]]:
    """Where each text starts, with the end of the last, and the bytes that they point into."""
    _, offsets, data = column.buffers()
    starts = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset)
    return starts, np.frombuffer(data or b"", np.uint8)


def columns_of(rows: Sequence[TextRow]) -> list[pa.Array]:
    width = max((len(row) or 1 for row in rows), default=0)
    padded = (row + [""] * (width - len(row)) for row in rows)
    return [pa.array(cells, pa.string()) for cells in zip(*padded, strict=True)]
