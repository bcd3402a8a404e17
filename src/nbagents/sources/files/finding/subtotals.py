"""Subtotals that the figures alone show, whatever they are called."""

import math
import re

import numpy as np

from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.row_figures import FloatArray, RowFigures, agree, grain

_MOST_COLUMNS = 12


def find_subtotals(head: RowFigures, tail: RowFigures, whole: RowFigures) -> tuple[list[int], bool]:
    """The rows that each add up a group, and whether they stand above it, as in a compact pivot table."""
    for find, sample in ((_marked, head), (_below_groups, head), (_above_groups, tail)):
        columns = [column for column in range(len(whole.numbers))[-_MOST_COLUMNS:] if find(sample, column)]
        places = max((find(whole, column) for column in columns), key=len, default=[])
        labels = [whole.label(place) for place in places[:20]]
        # In a full record, a label such as World is part of the data, and its meaning is settled later.
        is_data = len(whole.worded) > 1 and find is not _marked and len(set(labels)) < len(labels)
        if places and not is_data:
            return whole.rows[places].tolist(), find is _above_groups
    return [], False


def _marked(figures: RowFigures, column: int) -> list[int]:
    """Rows that share a mark which records lack, and that add up the rows since the last such row."""
    values = np.nan_to_num(figures.values[:, column])
    counts = np.arange(len(values), dtype=float)
    for first in np.flatnonzero(agree(values, np.cumsum(values) - values, counts) & (counts > 1))[:3]:
        for marked in _marks(figures, int(first)):
            if found := _adding_up(values, marked):
                return found
    return []


def _marks(figures: RowFigures, place: int) -> list[BoolArray]:
    """The rows that lack the same cell as this one, or have the same word, where those above it don't."""
    marks = [figures.empty[:, n] for n in figures.worded if figures.empty[place, n]]
    for column, label in figures.words(place).items() if len(figures.worded) == 1 else ():
        cells = [cell or "" for cell in figures.cells(column).to_pylist()]
        words = re.findall(r"[^\W\d]{2,}", label)[:4]
        marks += [np.array([word in cell for cell in cells]) for word in words]
    return [marked for marked in marks if not marked[:place].any()]


def _adding_up(values: FloatArray, marked: BoolArray) -> list[int]:
    places = np.flatnonzero(marked)
    running = np.cumsum(np.where(marked, 0, values))
    sizes = np.diff(places, prepend=-1) - 1.0
    groups = agree(values[places], np.diff(running[places], prepend=0), sizes, 0.1)
    grand = agree(values[places], running[places], places.astype(float))
    odds = np.log10(np.abs(values[places]) / grain(values) + 1)[groups & (sizes > 1)]
    if len(odds) < 2 or odds.sum() < 3 or (groups | grand).mean() < 0.9:
        return []
    found: list[int] = places[groups | grand].tolist()
    last = len(values) - 1
    if found[-1] == last - 1 and agree(values[last:], running[last - 1 : last], last)[0]:
        found.append(last)
    return found


def _below_groups(figures: RowFigures, column: int) -> list[int]:
    return _chain(np.nan_to_num(figures.values[:, column]))


def _above_groups(figures: RowFigures, column: int) -> list[int]:
    values = np.nan_to_num(figures.values[:, column])
    last = len(values) - 1
    found = [last - 1 - place for place in _chain(values[-2::-1])]
    if found and (found[-1] > 0 or math.isclose(values[last], np.delete(values[:last], found).sum())):
        return [*found[::-1], last]
    return [last - place for place in _chain(values[::-1])[::-1]]


def _chain(values: FloatArray) -> list[int]:
    """Places that exactly add up all since the last, as quarters do months and a year does quarters."""
    levels: list[tuple[float, int, int]] = []  # Each open group's sum, size and depth.
    found, odds, step, everything = [], [], grain(values), 0.0
    for place, value in enumerate(values.tolist()):
        total, size, depth = levels[-1] if levels else (0.0, 0, 0)
        if value and size > min(depth, 1) and math.isclose(value, total, abs_tol=1e-7):
            levels.pop()
            depth += 1
            found.append(place)
            odds += [math.log10(abs(total) / size / step + 1)] if size > 1 else []
        elif place == len(values) - 1 and found and value and math.isclose(value, everything):
            found.append(place)
            break
        else:
            depth, everything = 0, everything + value
        total, size, _ = levels.pop() if levels and levels[-1][2] == depth else (0.0, 0, 0)
        levels.append((total + value, size + 1, depth))
    is_proved = len(odds) > 1 and sum(odds) >= max(3.5, len(odds))
    return found if is_proved and len(values) - found[-1] <= np.diff(found, prepend=-1).max() else []
