"""Rows at the end of a table that sum up the others, whatever they are called."""

import re
from collections.abc import Collection

import numpy as np

from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.row_figures import FloatArray, RowFigures, Suspects, agree, grain
from nbagents.sources.files.finding.row_labels import STATISTIC

_LONGEST_SUMMARY, _FEWEST_RECORDS = 12, 3
_CHANCY = {"min", "max", "median", "count"}
"""A record often has the same figure as another, or a small whole number."""


def find_summary(tail: RowFigures, whole: RowFigures, totals: Collection[int]) -> Suspects:
    """The rows at the end that give the records' mean, range, count and the like. `totals` are known."""
    count, is_total = len(tail.rows), np.isin(tail.rows, list(totals))
    starts = range(max(count - _LONGEST_SUMMARY, _FEWEST_RECORDS), count)
    blocks = [_EndRows(tail, start, is_total) for start in starts if not is_total[start]]
    # A long table is added up only if its end gives cause.
    blocks = [b for b in blocks if b.signs or (len(whole.rows) < 20_000 and len(tail.worded) == 1)]
    records = whole.values[~np.isin(whole.rows, list(totals))] if blocks else np.empty(0)
    doubtful: list[int] = []
    for block in blocks:
        body, rows = records[: -len(block.places)], tail.rows[block.places].tolist()
        if len(body) >= _FEWEST_RECORDS and block.sums_up(body):
            return Suspects(rows, [row for row in doubtful if row < rows[0]])
        is_apart = block.is_odd and block.is_apart and not np.isnan(tail.values[block.places]).all()
        doubtful = doubtful or (rows if is_apart else [])
    return Suspects(doubtful=doubtful)


class _EndRows:
    """The last rows of a table from `start`, less its totals, and how they differ from the rows above."""

    def __init__(self, tail: RowFigures, start: int, is_total: BoolArray) -> None:
        self._tail = tail
        self.places = [place for place in range(start, len(tail.rows)) if not is_total[place]]
        labels = [tail.label(place) for place in self.places]
        usual = ~tail.empty[:start][~is_total[:start]].any(axis=0)
        lacking = tail.empty[self.places][:, usual].any(axis=1)
        misplaced = np.array([bool(tail.words(n).keys() & tail.kinds.keys()) for n in self.places])
        self.is_odd = all(labels) and bool((lacking | misplaced).all())
        """Each lacks a cell that every record has, or has words among dates or numbers."""
        skipped = tail.sheet.fill[tail.rows[1 : start + 1] - 1] == 0
        # A tax or a fee between two totals is part of the second.
        follows_total = is_total[start - 1] and not is_total[start:].any() and is_total[:start].sum() < 3
        self.is_apart = bool(follows_total or (skipped[-1] and skipped[:-1].sum() <= start // 10))
        self.signs = self.is_apart + bool(self.is_odd and lacking.all()) + bool(misplaced.all())
        self.signs += 2 * all(re.match(STATISTIC, label) for label in labels)
        self._are_named = all(labels) and len(set(labels)) == len(labels)

    def sums_up(self, body: FloatArray) -> bool:
        """The less the rows stand out, the less likely their figures must be to agree by chance."""
        known, rows = _statistics(body, with_latest=self.is_odd), self._tail.values[self.places]
        shown = [_shown(row, known) for row in rows]
        odds = [_odds(row, body) - np.log10(len(known)) for row in rows]
        if all(shown) and self._are_named and len(set().union(*shown)) >= len(rows):
            is_telling = any(names - _CHANCY for names in shown) or len(rows) + self.signs > 2
            if is_telling and sum(odds) >= (3, 1.5, -np.inf)[min(self.signs, 2)]:
                return True
        # Beside a sum there may be a figure that the table can't show, such as the change on last year.
        best = max((odd for odd, names in zip(odds, shown, strict=True) if names - _CHANCY), default=-np.inf)
        return self.is_odd and bool(shown[0] or self.is_apart) and best >= (0.5 if self.signs > 1 else 2.5)


def _odds(row: FloatArray, body: FloatArray) -> float:
    """Against a record having just these figures, as a power of ten."""
    odds = 0.0
    for value, column in zip(row, body.T, strict=True):
        if not np.isnan(value) and len(others := column[~np.isnan(column)]):
            step, same = grain(np.append(others[:100], value)), np.count_nonzero(others == value)
            is_outside = not others.min() <= value <= others.max()
            odds += np.log10(len(others) / same if same > 1 else np.ptp(others) / step + 1) + is_outside
    return float(odds)


def _statistics(body: FloatArray, *, with_latest: bool) -> dict[str, FloatArray]:
    counts = np.sum(~np.isnan(body), axis=0)
    body = np.where(counts > 1, body, 0)
    known = {
        "sum": np.nansum(body, axis=0),
        "mean": np.nanmean(body, axis=0),
        "median": np.nanmedian(body, axis=0),
        "min": np.nanmin(body, axis=0),
        "max": np.nanmax(body, axis=0),
        "count": counts.astype(float),
        "deviation": np.nanstd(body, axis=0, ddof=1),
    }
    # Such as the last quarter, or the year to date.
    latest = range(2, min(len(body), 13)) if with_latest else ()
    return known | {f"last {rows}": np.nansum(body[-rows:], axis=0) for rows in latest}


def _shown(row: FloatArray, known: dict[str, FloatArray]) -> set[str]:
    """The statistics that a row gives in every column in which it has a figure."""
    present = ~np.isnan(row)
    if not (known["min"] < known["max"])[present].any():
        return set()
    return {
        name for name, values in known.items() if (agree(row, values, 0) | (row == values))[present].all()
    }
