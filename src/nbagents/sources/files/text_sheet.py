"""A sheet of text cells, with what its format said about them."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.errors import InputError
from nbagents.sources.files import size_limits
from nbagents.sources.files.distinct_cells import BoolArray, DistinctCells, blanked, text_buffers
from nbagents.sources.files.grid import CellGrid, TextRow
from nbagents.sources.files.threads import map_in_threads


@dataclass(frozen=True)
class SheetRemark:
    """A title, a note or a comment."""

    place: dict[str, Any]
    """The phrase that says where it stood."""
    cells: dict[int, str]
    is_comment: bool = False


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

    def is_filled(self, column: int) -> BoolArray:
        """Whether each of a column's cells holds something."""
        return np.concatenate([cells.is_valid for cells in self.distincts(column)])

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
        part._fills = [
            sum((self.is_filled(n).astype(np.int16) for n in columns), np.zeros(self.height, np.int16))
        ]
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


def columns_of(rows: Sequence[TextRow]) -> list[pa.Array]:
    width = max((len(row) or 1 for row in rows), default=0)
    padded = (row + [""] * (width - len(row)) for row in rows)
    return [pa.array(cells, pa.string()) for cells in zip(*padded, strict=True)]
