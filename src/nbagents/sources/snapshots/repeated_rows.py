"""Rows that are in more than one part of a table, and would count twice."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import Decision
from nbagents.sources.files.distinct_cells import BoolArray, DistinctCells
from nbagents.sources.files.grid import CellGrid
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.reading_notes import listed, note
from nbagents.sources.snapshots.part_grouping import TablePart, are_in_turn

Hashes = npt.NDArray[np.uint64]


@dataclass
class PartRows:
    """The records of one part, with its columns in the order of the whole."""

    part: TablePart
    label: str
    grid: CellGrid
    keep: BoolArray
    columns: list[int]

    def pieces(self) -> Iterator[tuple[pa.Array, ...]]:
        return zip(*(self.grid.column(column, self.keep) for column in self.columns), strict=True)

    def fractional(self) -> list[int]:
        return [n for n, cells in enumerate(next(self.pieces(), ())) if cells.type == pa.float64()]

    def hashes(self) -> Hashes:
        """One for each row."""
        rows = np.zeros(int(self.keep.sum()), np.uint64)
        for column in self.columns if len(rows) else ():
            pieces = [_hashes(cells) for cells in self.grid.distincts(column, self.keep)]
            rows = rows * np.uint64(1_000_003) + np.concatenate(pieces)
        return rows


def _hashes(cells: DistinctCells) -> Hashes:
    """Saving a file again may turn 12.50 into 12.5."""
    values = cells.values
    if pa.types.is_nested(values.type) or pa.types.is_binary(values.type):
        values = pa.array(map(repr, values.to_pylist()))
    text = values.cast(pa.string()).fill_null("")
    text = pc.if_else(pc.match_substring(text, "."), pc.utf8_rtrim(pc.utf8_rtrim(text, "0"), "."), text)
    hashes = pd.util.hash_array(text.to_numpy(zero_copy_only=False), categorize=False)
    return hashes if cells.places is None else hashes[cells.places]


def settle_repeats(parts: list[PartRows], options: ReadOptions) -> list[Decision]:
    """Leaves out a part that is a copy. Other repeats stay until the user says, as they may be records."""
    choice = options.either("overlap")
    if len(parts) < 2 or are_in_turn([each.part for each in parts], slack=0):
        return []
    hashes = [part.hashes() for part in parts]
    owners = np.repeat(np.arange(len(parts)), list(map(len, hashes)))
    _, firsts, places = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    sources = np.split(owners[firsts][places], np.cumsum(list(map(len, hashes)))[:-1])
    is_dated, decisions = bool(parts[0].part.spans), []
    repeating, count, is_telling = [], 0, False
    for number, (part, source) in enumerate(zip(parts, sources, strict=True)):
        if not (repeats := source != number).any():
            continue
        other = int(np.bincount(source[repeats]).argmax())
        same_name = part.part.series == parts[other].part.series
        is_copy = np.array_equal(np.sort(hashes[number]), np.sort(hashes[other]))
        # The rent is the same each month, so a copy needs dates or its name to show itself.
        if is_copy and (is_dated or same_name) and choice != "keep":
            decisions.append(
                note("copy", "overlap=keep", file=part.label, other=parts[other].label, caution=True)
            )
            part.keep[:] = False
            continue
        repeating += [parts[other].label, part.label]
        count += int(repeats.sum())
        is_telling |= _is_beyond_chance(repeats, hashes[number], hashes[other], is_dated)
        if choice == "drop":
            part.keep[np.flatnonzero(part.keep)[repeats]] = False
    files = listed(dict.fromkeys(repeating))
    if count and choice == "drop":
        decisions.append(note("repeats.dropped", "overlap=keep", files=files, count=count, caution=True))
    elif count:
        choices, asks = ("overlap=drop", "overlap=keep"), is_telling and not choice
        decisions.append(
            note("repeats.kept", *choices, files=files, count=count, unsettled=asks, caution=True)
        )
    rest = [each.part for each in parts if each.keep.any()]
    are_periods = all(part.series.is_period for part in rest)
    is_told = choice or options.either("combine")
    if is_dated and are_periods and not (is_telling or is_told or are_in_turn(rest, slack=0.5)):
        decisions.append(note("same_dates", "combine=no", "combine=confirmed", unsettled=True))
    return decisions


def _is_beyond_chance(repeats: BoolArray, own: Hashes, other: Hashes, is_dated: bool) -> bool:
    """Where rows recur within a file, some recur between files too."""
    within = 1 - (len(np.unique(own)) + len(np.unique(other))) / (len(own) + len(other))
    share = repeats.sum() / min(len(own), len(other))
    is_run = bool(repeats[:3].all() or repeats[-3:].all()) and within < 0.1
    return bool(is_run or share >= max(0.5, 2 * within) or (is_dated and not within) or repeats.all())
