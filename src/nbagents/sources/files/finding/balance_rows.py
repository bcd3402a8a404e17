"""Opening and closing balances among the movements of an account."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations, pairwise

import numpy as np
import pyarrow.compute as pc

from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.row_figures import FloatArray, RowFigures, Suspects, last_digit
from nbagents.sources.files.finding.row_labels import BALANCE, labelled_rows

_MOST_COLUMNS = 8
_SAMPLE = 1000


def find_balances(head: RowFigures, tail: RowFigures, whole: RowFigures, keep: BoolArray) -> Suspects:
    """A pair is proved when the movements between them lead from one to the other."""
    if not 0 < len(whole.numbers) <= _MOST_COLUMNS or len(whole.rows) < 3:
        return Suspects()
    last = len(whole.rows) - 1
    ends = [head.words(n) for n in range(min(3, last))] + [tail.words(-n) for n in (1, 2, 3)]
    columns = {column for words in ends for column, cell in words.items() if re.match(BALANCE, cell)}
    named = {row for column in columns for row in labelled_rows(whole.sheet, keep, column, BALANCE)}
    places = np.flatnonzero(np.isin(whole.rows, list(named))).tolist()
    if not places and not _are_a_pair(head, tail):
        return Suspects()
    if len(places) > 0.7 * len(whole.rows):  # A table of balances.
        return Suspects()
    ends_at, proved = np.array(places or [0, last]), set()
    nets = np.abs([running[ends_at[1:] - 1] - running[ends_at[:-1]] for running in _movements(whole)])
    for (first, second), between in zip(pairwise(ends_at.tolist()), nets.T, strict=True):
        if _leads_to(whole.values[first], whole.values[second], between, by_values_alone=not places):
            proved |= {first, second}
    proved |= {place for place in places if _is_running_balance(whole.values, place)}
    doubtful = [place for place in places if place not in proved and np.nan_to_num(whole.values[place]).any()]
    return Suspects(whole.rows[sorted(proved)].tolist(), whole.rows[doubtful].tolist())


def _are_a_pair(head: RowFigures, tail: RowFigures) -> bool:
    """The first and the last row share a word, or a lack of figures, that the rows between them don't."""
    between = range(1, min(len(head.rows) - 1, 20))
    lacking = np.isnan(head.values[0]) & np.isnan(tail.values[-1])
    if lacking.any() and not np.isnan(head.values[between][:, lacking]).all(axis=1).any():
        return True
    closing = tail.words(-1)
    for column, cell in head.words(0).items():
        one, other = cell[:80].lower(), closing.get(column, "")[:80].lower()
        match = SequenceMatcher(None, one, other).find_longest_match()
        shared = one[match.a : match.a + match.size].strip()
        is_word = len(shared.encode()) >= 4
        if is_word and not any(shared in head.words(n).get(column, "").lower() for n in between):
            return True
    return False


def _movements(figures: RowFigures) -> Iterator[FloatArray]:
    """Running sums of each way to net the rows: signed, in two columns, or by a column of sides."""
    amounts = list(np.nan_to_num(figures.values).T)
    sides, first = [], figures.of(figures.rows[:_SAMPLE])
    for column in figures.typed:
        if column in figures.numbers or len(first.cells(column).drop_null().unique()) > 2:
            continue
        if len(labels := (cells := figures.cells(column)).drop_null().unique()) == 2:
            sides.append(np.where(pc.equal(cells, labels[0]).fill_null(False), np.int8(1), np.int8(-1)))
    yield from map(np.cumsum, amounts)
    yield from (np.cumsum(np.abs(one) - np.abs(other)) for one, other in combinations(amounts, 2))
    yield from (np.cumsum(amount * side) for amount in amounts for side in sides[:3])


def _leads_to(first: FloatArray, second: FloatArray, nets: FloatArray, *, by_values_alone: bool) -> bool:
    """Balances are often written without a sign, and the newest may come first."""
    opening, closing = (np.abs(row[~np.isnan(row)]) for row in (first, second))
    changes = np.abs([np.subtract.outer(closing, opening), np.add.outer(closing, opening)]).ravel()
    changes = changes[changes / last_digit(changes) >= (100 if by_values_alone else 1)]
    return bool(np.isclose(changes[:, None], nets, rtol=1e-10, atol=1e-4).any())


def _is_running_balance(values: FloatArray, place: int) -> bool:
    """Whether its only figure is in a column that every row around it has, beside its movement."""
    row, around = values[place], values[max(place - 2, 0) : place + 3]
    present = np.flatnonzero(~np.isnan(row))
    if len(present) != 1 or np.isnan(around[:, present[0]]).any():
        return False
    steps = np.abs(np.diff(around[:, present[0]]))
    moved = np.abs(np.nan_to_num(np.delete(around, present[0], axis=1))).sum(axis=1)
    return bool(moved.any() and (np.allclose(steps, moved[1:]) or np.allclose(steps, moved[:-1])))
