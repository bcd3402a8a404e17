"""Rows that are the sum of other rows, and would double every total if they stayed."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa

from nbagents.sources.files.column_types.text_columns import CellKind, TypedColumn
from nbagents.sources.files.distinct_cells import BoolArray
from nbagents.sources.files.finding.row_figures import FloatArray, RowFigures, Suspects, agree, as_floats
from nbagents.sources.files.finding.row_labels import MEANS, ONLY_TOTAL, TOTAL, is_total_label, labelled_rows
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.text_sheet import TextSheet
from nbagents.sources.files.threads import map_in_threads

_LOOK_BACK = 40


@dataclass
class _TotalCandidates:
    """Rows that may be totals. Each array has a row for each, and a column for each column of numbers."""

    rows: npt.NDArray[np.intp]
    labels: list[str]
    """"" for a first or last row that is suspect only for its size."""
    gaps: BoolArray
    """Whether it lacks what the other rows have, such as a date."""
    wordless: BoolArray
    """Whether it has nothing but numbers."""
    values: FloatArray
    sums: FloatArray
    counts: FloatArray
    """Sums and counts run over the other rows above each candidate, with a last row for all of them."""
    largest: FloatArray


def find_totals(
    layout: TableLayout, free: BoolArray, typed: Mapping[int, TypedColumn], head: RowFigures, tail: RowFigures
) -> tuple[Suspects, dict[int, str]]:
    """The totals among the rows that are `free`, and the label of each."""
    sheet, keep = layout.sheet, layout.keep
    worded = [column for column in typed if typed[column].type == pa.string() or typed[column].unreadable]
    labels = dict.fromkeys(_outsized_ends(head, tail), "") | layout.outer_labels
    for found in reversed(map_in_threads(lambda column: labelled_rows(sheet, keep, column, TOTAL), worded)):
        labels |= found
    labels = {row: label for row, label in sorted(labels.items()) if free[row]}
    if not labels:
        return Suspects(), {}
    candidates = _measure(sheet, keep, labels, typed, layout.kinds)
    confirmed, doubtful = _judge(candidates)
    doubtful |= np.isin(candidates.rows, list(layout.outer_labels)) & ~confirmed
    return Suspects(candidates.rows[confirmed].tolist(), candidates.rows[doubtful].tolist()), labels


def _outsized_ends(head: RowFigures, tail: RowFigures) -> list[int]:
    """A total may have no label, or one such as "World"."""
    found = []
    for figures, end in ((head, slice(20)), (tail, slice(None, -21, -1))) if len(head.rows) >= 3 else ():
        values = np.nan_to_num(figures.values[end][:, [figures.typed[c].is_number for c in figures.numbers]])
        own, net, gross = np.abs(values[0]), np.abs(values[1:].sum(axis=0)), np.abs(values[1:]).sum(axis=0)
        if ((own > 0) & (own >= 0.98 * net) & (0.98 * net >= 0.3 * gross)).any():
            found.append(int(figures.rows[end][0]))
    return found


def _measure(
    sheet: TextSheet,
    keep: BoolArray,
    labels: Mapping[int, str],
    typed: Mapping[int, TypedColumn],
    kinds: Mapping[int, CellKind],
) -> _TotalCandidates:
    numbers = {column: reading for column, reading in typed.items() if reading.is_number}
    rows = np.array(list(labels))
    ordinary = keep.copy()
    ordinary[[row for row, label in labels.items() if label]] = False
    shape = (len(rows) + 1, len(numbers))
    values, sums, counts = np.zeros(shape)[1:], np.zeros(shape), np.zeros(shape)
    largest = np.zeros(len(numbers))
    gaps, wordless = np.zeros(len(rows), bool), np.ones(len(rows), bool)
    plainly = np.array([not label or bool(re.match(ONLY_TOTAL, label)) for label in labels.values()])
    for place, (column, reading) in enumerate((numbers | dict(typed)).items()):  # Numbers come first.
        empty, lacking = np.zeros(len(rows), bool), 0
        for piece in sheet.pieces:
            span = sheet.span(piece)
            kept = sheet.distinct(piece, column, keep)
            places = pa.array(np.cumsum(keep[span]) - 1, mask=~keep[span])
            cells = kept.spread(reading.convert(kept.values)).take(places)
            here = np.flatnonzero((rows >= span.start) & (rows < span.stop))
            within, nulls = rows[here] - span.start, np.asarray(cells.is_null())
            empty[here], lacking = nulls[within], lacking + (nulls & ordinary[span]).sum()
            if column in numbers:
                floats = as_floats(cells)
                values[here, place], counted = floats[within], ordinary[span] & ~nulls
                sizes = np.abs(np.nan_to_num(np.delete(floats, within)))
                largest[place] = max(largest[place], sizes.max(initial=0))
                for running, added in ((sums, np.where(counted, floats, 0)), (counts, counted)):
                    above = running[-1, place] + np.concatenate([[0], np.cumsum(added)])
                    running[here, place], running[-1, place] = above[within], above[-1]
            else:
                wordless[here] &= nulls[within]
            if column in kinds and column not in numbers:
                texts = cells.take(within).cast(pa.string()).to_pylist()
                empty[here] |= np.array([is_total_label(text or "") for text in texts], bool)
        own = sum(empty[index] for index, label in enumerate(labels.values()) if not label)
        # A record that happens to be called Total Fitness may well lack a figure.
        gaps |= empty & (plainly | (column not in numbers)) & (lacking - own <= 0.02 * ordinary.sum())
    return _TotalCandidates(rows, list(labels.values()), gaps, wordless, values, sums, counts, largest)


def _judge(found: _TotalCandidates) -> tuple[BoolArray, BoolArray]:
    """Which are totals, and which might be."""
    labelled = np.array([bool(label) for label in found.labels])
    exact = np.array([bool(re.match(ONLY_TOTAL, label)) for label in found.labels])
    spans = _spans_either_way(found, labelled, 0.01)
    # Rounding can move a small sum by far more than a hundredth. That it does so each time is no chance.
    if labelled.sum() > 1 and not spans[labelled].all():
        rounded = _spans_either_way(found, labelled, 0.34)
        spans = rounded if np.mean(rounded[labelled] > 0) >= 0.9 else spans
    # A record equals the one before it often enough, and one of many records with a label adds up by chance.
    confirmed = (spans > 1) | ((spans == 1) & (found.gaps | (spans > 1).any()))
    outsized = np.asarray((np.abs(found.values) > found.largest).any(axis=1))
    means = np.abs(found.sums[-1]) / np.maximum(found.counts[-1], 1)
    alike = defaultdict(list)
    for index in np.flatnonzero(labelled & ~found.gaps):
        alike[found.labels[index] if exact[index] else ""].append(index)
    for indices in alike.values():
        # Where records with such a label abound, only a large figure is beyond chance.
        large = (spans[indices] > 1) & (np.abs(found.values[indices]) >= 1000).any(axis=1) & outsized[indices]
        confirmed[indices] &= large | (2 * confirmed[indices].sum() >= max(len(indices), 2))
        outsized[indices] = 2 * outsized[indices].sum() >= len(indices) or (
            len(indices) > 2 and (np.abs(found.values[indices]).mean(axis=0) > 1.5 * means).any()
        )
    has_figures = ~np.isnan(found.values).all(axis=1) | (found.values.shape[1] == 0)
    suspect = found.gaps | (exact & (outsized | (found.values.shape[1] == 0))) | (outsized & confirmed.any())
    doubtful = labelled & ~confirmed & has_figures & suspect & ~_in_a_total(found, labelled, confirmed)
    for index in np.flatnonzero(~labelled):
        values, count = np.nan_to_num(found.values[index]), found.counts[-1] - 1
        hits = agree(values, found.sums[-1] - values, count) & (count > 1)
        telling = hits.sum() >= 2 or (np.abs(values[hits]) >= 100).any()
        most = 2 * hits.sum() >= np.count_nonzero(values)
        bare = found.gaps[index] and found.wordless[index]
        confirmed[index] = bare and hits.any() and (telling or most)
        is_exact = (np.isclose(values, found.sums[-1] - values) & (np.abs(values) >= 20)).any()
        is_last = index == len(found.rows) - 1 and (found.counts[index] >= count).all()
        striking = (telling or (is_exact and is_last)) and (found.gaps[index] or (most and count.max() >= 3))
        towering = bare and outsized[index] and count.max() >= 3
        doubtful[index] = not confirmed[index] and (striking or towering)
    return confirmed, doubtful


def _in_a_total(found: _TotalCandidates, labelled: BoolArray, confirmed: BoolArray) -> BoolArray:
    """A row without which the grand total would not add up is a record."""
    values = np.nan_to_num(found.values)
    whole, counts = found.sums[-1] + values[labelled & ~confirmed].sum(axis=0), found.counts[-1]
    needed = np.zeros(values.shape, bool)
    for total in values[confirmed & agree(values, whole, counts).any(axis=1)][:1]:
        needed = agree(total, whole, counts) & ~agree(total, whole - values, counts)
    return np.asarray(needed.any(axis=1))


def _spans_either_way(found: _TotalCandidates, labelled: BoolArray, share: float) -> FloatArray:
    upward = _spans(found, labelled, np.zeros(len(found.rows)), share, downward=False)
    return _spans(found, labelled, upward, share, downward=True)


def _spans(
    found: _TotalCandidates, labelled: BoolArray, known: FloatArray, share: float, *, downward: bool
) -> FloatArray:
    """How many rows each candidate adds up, or 0. A total starts at an end, or at an earlier total."""
    spans, width = known.copy(), found.values.shape[1]
    running = np.stack([found.sums, found.counts], axis=1)
    running = running[-1] - running if downward else running
    kept = np.zeros((2, width))  # Of the candidates that turn out to be records.
    starts = [(np.zeros((2, width)), kept)]
    for index in np.flatnonzero(labelled)[:: -1 if downward else 1]:
        values = found.values[index]
        present = ~np.isnan(values)
        if not spans[index]:
            bases, extras = map(np.array, zip(*starts[-_LOOK_BACK:][::-1], starts[0], strict=True))
            parts = np.concatenate([running[index] - bases + kept - extras, running[index] - bases])
            sums, counts = parts[:, 0], parts[:, 1]
            is_mean = re.search(f"(?i)^(?:{MEANS})", found.labels[index])
            expected, rounded = (
                (sums / np.maximum(counts, 1), np.zeros_like(counts)) if is_mean else (sums, counts)
            )
            hits = agree(values, expected, rounded, share)
            hits &= (counts > 1) | ((counts == 1) & (hits | ~present).all(axis=1, keepdims=True))
            # Prices and years don't add up, so half of a full row's columns will do, or one large figure.
            large = (hits & (counts > 1) & (np.abs(values) >= 1000)).any(axis=1)
            fits = hits.any(axis=1) & (found.gaps[index] | large | (2 * hits.sum(axis=1) >= present.sum()))
            spans[index] = counts[fits].max(initial=0)
        if spans[index] or found.gaps[index] or re.match(ONLY_TOTAL, found.labels[index]):
            starts.append((running[index], kept))
        if not spans[index]:
            kept = kept + np.stack([np.nan_to_num(values), present])
    return spans
