"""Rows that are the sum of other rows, and would double every total if they stayed."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.text_columns import CellKind, TypedColumn
from nbagents.sources.files.grid import BoolArray, TextSheet, map_in_threads
from nbagents.sources.reading_notes import Phrase, excerpt, note, phrase, rows_named

FloatArray = npt.NDArray[np.float64]

_WORDS = (
    "(?:grand |sub[- ]?|sous-)?total(?:s|e|es|t)?|totaal|(?:zwischen|gesamt)?summe"
    "|(?:ins)?gesamt(?:ergebnis)?|ergebnis|somme|suma|soma|razem|итого|всего"
)
_CJK = "합 ?계|소 ?계|총 ?계|총합계?|合 ?計|小 ?計|総 ?計|總計|合 ?计|小 ?计|总 ?计"
_MEANS = "average|mean|avg|durchschnitt|mittelwert|moyenne|평균|平均"
_EXACT = rf"(?i)^[\s*]*(?:{_WORDS}|{_CJK}|{_MEANS}|sum|all|overall|ensemble|계|전체|計)[\s*:.]*$"
_LABEL = (
    rf"{_EXACT}|^(?:{_WORDS}|sum of)[\s:(].{{0,40}}$|^.{{1,40}}[\s(](?:{_WORDS})[:)]?$|^.{{0,20}}(?:{_CJK})"
)
_LOOK_BACK = 40


def is_total_label(cell: str) -> bool:
    return bool(re.search(_LABEL, cell))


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
    sheet: TextSheet,
    keep: BoolArray,
    free: BoolArray,
    typed: Mapping[int, TypedColumn],
    kinds: Mapping[int, CellKind],
    choice: str,
) -> tuple[list[int], list[Decision]]:
    """The rows to set aside. Only those that are `free` may be."""
    numbers = {column: reading for column, reading in typed.items() if reading.is_number}
    if choice == "keep" or not (numbers or "number" in kinds.values()):
        return [], []
    worded = [column for column in typed if typed[column].type == pa.string() or typed[column].unreadable]
    labels = dict.fromkeys(_outsized_ends(sheet, keep, numbers), "")
    for found in reversed(map_in_threads(lambda column: _labelled(sheet, keep, column), worded)):
        labels |= found
    labels = {row: label for row, label in sorted(labels.items()) if free[row]}
    if not labels:
        return [], []
    candidates = _measure(sheet, keep, labels, typed, kinds)
    confirmed, doubtful = _judge(candidates)

    def named(chosen: BoolArray) -> Phrase:
        rows = candidates.rows[chosen].tolist()
        label = labels[rows[0]]
        return (
            phrase("with_remark", main=rows_named(rows), remark=excerpt(label)) if label else rows_named(rows)
        )

    decisions = [note("totals.confirmed", "totals=keep", rows=named(confirmed))] if confirmed.any() else []
    if doubtful.any() and choice == "drop":
        decisions.append(note("totals.dropped", rows=named(doubtful)))
        confirmed = confirmed | doubtful
    elif doubtful.any():
        key = "totals.unconfirmed" if candidates.labels[doubtful.argmax()] else "totals.unlabelled"
        choices = "totals=drop", "totals=confirmed"
        decisions.append(note(key, *choices, rows=named(doubtful), unsettled=not choice))
    return candidates.rows[confirmed].tolist(), decisions


def _labelled(sheet: TextSheet, keep: BoolArray, column: int) -> dict[int, str]:
    found: dict[int, str] = {}
    ordinary = pa.array([], pa.string())
    for piece in sheet.pieces:
        cells, span = sheet.distinct(piece, column), sheet.span(piece)
        # The pattern is slow to compile, and most pieces hold only the labels of the one before.
        if not pc.is_in(cells.values, ordinary).false_count:
            continue
        matches = pc.match_substring_regex(cells.values, _LABEL).fill_null(False)
        if matches.true_count:
            places = np.flatnonzero(np.asarray(cells.spread(matches)) & keep[span])
            labels = map(str, cells.at(places.tolist()))
            found.update(zip((places + span.start).tolist(), labels, strict=True))
        elif cells.places is not None:
            ordinary = cells.values
    return found


def _outsized_ends(sheet: TextSheet, keep: BoolArray, numbers: Mapping[int, TypedColumn]) -> list[int]:
    """A total may have no label, or one such as "World"."""
    rows, found = np.flatnonzero(keep), []
    for end in (rows[:20], rows[-20:][::-1]) if len(rows) >= 3 else ():
        cells = sheet.rows(end)
        for column, reading in numbers.items():
            texts = pa.array([cells[row][column] or None for row in end], pa.string())
            own, *others = np.nan_to_num(_floats(reading.convert(texts)))
            if own and abs(own) >= 0.98 * abs(sum(others)) >= 0.3 * np.abs(others).sum():
                found.append(int(end[0]))
                break
    return found


def _floats(values: pa.Array) -> FloatArray:
    return np.asarray(values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))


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
    plainly = np.array([not label or bool(re.match(_EXACT, label)) for label in labels.values()])
    for place, (column, reading) in enumerate((numbers | dict(typed)).items()):  # Numbers come first.
        empty, lacking = np.zeros(len(rows), bool), 0
        for piece in sheet.pieces:
            span = sheet.span(piece)
            cells = reading.convert(pc.if_else(keep[span], sheet.distinct(piece, column).every_cell(), None))
            here = np.flatnonzero((rows >= span.start) & (rows < span.stop))
            within, nulls = rows[here] - span.start, np.asarray(cells.is_null())
            empty[here], lacking = nulls[within], lacking + (nulls & ordinary[span]).sum()
            if column in numbers:
                floats = _floats(cells)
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
                empty[here] |= [is_total_label(text or "") for text in texts]
        own = sum(empty[index] for index, label in enumerate(labels.values()) if not label)
        # A record that happens to be called Total Fitness may well lack a figure.
        gaps |= empty & (plainly | (column not in numbers)) & (lacking - own <= 0.02 * ordinary.sum())
    return _TotalCandidates(rows, list(labels.values()), gaps, wordless, values, sums, counts, largest)


def _judge(c: _TotalCandidates) -> tuple[BoolArray, BoolArray]:
    """Which are totals, and which might be."""
    labelled = np.array([bool(label) for label in c.labels])
    exact = np.array([bool(re.match(_EXACT, label)) for label in c.labels])
    spans = _spans(c, labelled, np.zeros(len(c.rows)), downward=False)
    spans = _spans(c, labelled, spans, downward=True)
    # A record equals the one before it often enough, and one of many records with a label adds up by chance.
    confirmed = (spans > 1) | ((spans == 1) & (c.gaps | (spans > 1).any()))
    outsized = np.asarray((np.abs(c.values) > c.largest).any(axis=1))
    means = np.abs(c.sums[-1]) / np.maximum(c.counts[-1], 1)
    alike = defaultdict(list)
    for index in np.flatnonzero(labelled & ~c.gaps):
        alike[c.labels[index] if exact[index] else ""].append(index)
    for indices in alike.values():
        # Where records with such a label abound, only a large figure is beyond chance.
        large = (spans[indices] > 1) & (np.abs(c.values[indices]) >= 1000).any(axis=1) & outsized[indices]
        confirmed[indices] &= large | (2 * confirmed[indices].sum() >= max(len(indices), 2))
        outsized[indices] = 2 * outsized[indices].sum() >= len(indices) or (
            len(indices) > 2 and (np.abs(c.values[indices]).mean(axis=0) > 1.5 * means).any()
        )
    has_figures = ~np.isnan(c.values).all(axis=1) | (c.values.shape[1] == 0)
    suspect = c.gaps | (exact & (outsized | (c.values.shape[1] == 0))) | (outsized & confirmed.any())
    doubtful = labelled & ~confirmed & has_figures & suspect & ~_in_a_total(c, labelled, confirmed)
    for index in np.flatnonzero(~labelled):
        values, count = np.nan_to_num(c.values[index]), c.counts[-1] - 1
        hits = _agree(values, c.sums[-1] - values, count)
        telling = hits.sum() >= 2 or (np.abs(values[hits]) >= 100).any()
        most = 2 * hits.sum() >= np.count_nonzero(values)
        bare = c.gaps[index] and c.wordless[index]
        confirmed[index] = bare and hits.any() and (telling or most)
        striking = telling and (c.gaps[index] or (most and count.max() >= 3))
        towering = bare and outsized[index] and count.max() >= 3
        doubtful[index] = not confirmed[index] and (striking or towering)
    return confirmed, doubtful


def _in_a_total(c: _TotalCandidates, labelled: BoolArray, confirmed: BoolArray) -> BoolArray:
    """A row without which the grand total would not add up is a record."""
    values = np.nan_to_num(c.values)
    whole, counts = c.sums[-1] + values[labelled & ~confirmed].sum(axis=0), c.counts[-1]
    needed = np.zeros(values.shape, bool)
    for total in values[confirmed & _agree(values, whole, counts).any(axis=1)][:1]:
        needed = _agree(total, whole, counts) & ~_agree(total, whole - values, counts)
    return np.asarray(needed.any(axis=1))


def _spans(c: _TotalCandidates, labelled: BoolArray, known: FloatArray, *, downward: bool) -> FloatArray:
    """How many rows each candidate adds up, or 0. A total starts at an end, or at an earlier total."""
    spans, width = known.copy(), c.values.shape[1]
    running = np.stack([c.sums, c.counts], axis=1)
    running = running[-1] - running if downward else running
    kept = np.zeros((2, width))  # Of the candidates that turn out to be records.
    starts = [(np.zeros((2, width)), kept)]
    for index in np.flatnonzero(labelled)[:: -1 if downward else 1]:
        values = c.values[index]
        present = ~np.isnan(values)
        if not spans[index]:
            bases, extras = map(np.array, zip(*starts[-_LOOK_BACK:][::-1], starts[0], strict=True))
            parts = np.concatenate([running[index] - bases + kept - extras, running[index] - bases])
            sums, counts = parts[:, 0], parts[:, 1]
            is_mean = re.search(f"(?i)^(?:{_MEANS})", c.labels[index])
            expected, rounded = (
                (sums / np.maximum(counts, 1), np.zeros_like(counts)) if is_mean else (sums, counts)
            )
            hits = _agree(values, expected, rounded)
            hits &= (counts > 1) | ((counts == 1) & (hits | ~present).all(axis=1, keepdims=True))
            # Prices and years don't add up, so half of a full row's columns will do, or one large figure.
            large = (hits & (counts > 1) & (np.abs(values) >= 1000)).any(axis=1)
            fits = hits.any(axis=1) & (c.gaps[index] | large | (2 * hits.sum(axis=1) >= present.sum()))
            spans[index] = counts[fits].max(initial=0)
        if spans[index] or c.gaps[index] or re.match(_EXACT, c.labels[index]):
            starts.append((running[index], kept))
        if not spans[index]:
            kept = kept + np.stack([np.nan_to_num(values), present])
    return spans


def _agree(values: FloatArray, sums: FloatArray, counts: FloatArray) -> BoolArray:
    """Within what the rounding of each row can add up to, and within one part in a hundred."""
    step = np.full(values.shape, 1e-6)
    for digits in range(5, -1, -1):
        step[np.abs(np.round(values, digits) - values) < 1e-9] = 10.0**-digits
    slack = np.minimum(step * (0.5 + np.sqrt(np.maximum(counts, 0))), 0.01 * np.abs(values))
    return (values != 0) & (np.abs(values - sums) <= slack + 1e-9 * np.abs(values))  # type: ignore[no-any-return]
