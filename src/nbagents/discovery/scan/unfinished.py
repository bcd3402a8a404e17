"""Records that have not had time to end, and the measures that only say how far a record has got.

A young deal is seldom lost and a new customer has seldom left, so such measures drift though nothing changed.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.scores import Floats, Mask
from nbagents.discovery.scan.searched_rows import FEW_LABELS, Moments, SearchedRows, Target
from nbagents.records.insights import ColumnPath
from nbagents.semantics.label_roles import among, holding

CLEAR_Z = 3.5
LATEST_ROWS = 20
FEWEST_OPEN = 8
PINNED = 0.98
UNLIKELY = 1e-3
ENOUGH_TO_LINK = 0.03
"""A smaller share of open rows can't make two measures seem related."""


def mark_unfinished(rows: SearchedRows, targets: Sequence[Target]) -> None:
    """Fills in `open_since` of the measures that a row gets only as it ends, and keeps them apart."""
    dated = ~np.isnat(rows.moments)
    if dated.sum() < 2 * LATEST_ROWS:
        return
    spans = [t for t in targets if t.measure.kind == "duration" and t.rows.time == rows.time]
    for source, is_open in _open_rows(rows, targets):
        since = _start_of_backlog(rows.moments[dated], is_open[dated])
        if since is None:
            continue
        for span in (t for t in spans if t.measure.columns[1] == source):
            span.open_since = since  # Of the recent rows, only the quick ones have an end.
        results = [t for t in targets if _waits_for_the_end(t, source, is_open)]
        for target in results:
            if target.measure.kind != "duration" and target.rows.time == rows.time:
                target.open_since = since if target.open_since is None else min(since, target.open_since)
            target.barred.add(source)
            if is_open.mean() >= ENOUGH_TO_LINK:
                target.kin |= {other.measure.name for other in results if other is not target}
                target.barred |= {path for other in results for path in other.measure.columns}


def fully_listed(rows: SearchedRows, targets: Sequence[Target]) -> Mask:
    """The dated rows, less those at an edge that an export by another date has thinned.

    A list of the claims reported so far lacks some of the latest losses.
    """
    kept, days = ~np.isnat(rows.moments), rows.moments.astype(np.int64) / 86400
    for span in (
        t for t in targets if t.measure.kind == "duration" and len(t.values) > PINNED * kept.sum() > 0
    ):
        starts = span.rows.moments[~np.isnat(span.rows.moments)].astype(np.int64) / 86400
        ends, lag = starts + span.values[~np.isnat(span.rows.moments)], np.quantile(span.values, 0.9)
        if lag > np.ptp(starts) / 5:
            continue
        if rows.time == span.measure.columns[0] and ends.max() - starts.max() < lag / 2:
            kept &= days <= ends.max() - lag
        if rows.time == span.measure.columns[1] and ends.min() - starts.min() < lag / 2:
            kept &= days >= starts.min() + lag
    return kept


def _open_rows(rows: SearchedRows, targets: Sequence[Target]) -> Iterator[tuple[ColumnPath, Mask]]:
    """Each column that may tell which rows are open, by a status, a flag of leaving or a missing end."""
    is_by_start = bool(rows.time and is_named(rows.time.column, "beginning"))
    for grouping in rows.groupings:
        if len(grouping) <= FEW_LABELS and (codes := _open_codes(grouping, rows.moments, is_by_start)):
            yield grouping.path, np.isin(grouping.codes, codes)
    for target in targets:
        measure, places = target.measure, target.rows.places
        if measure.kind == "duration":
            yield measure.columns[1], ~np.isin(rows.places, places)
        elif measure.kind == "rate" and (is_by_start or measure.part) and is_named(measure.name, "leaving"):
            yield measure.columns[0], np.isin(rows.places, places[target.values == 0])


def _open_codes(status: Grouping, moments: Moments, is_by_start: bool) -> list[int]:
    labels = [str(label) for label in status.labels]
    known = among(labels, "in_progress", *(["ongoing", "lasting"] if is_by_start else []))
    codes = [code for code, label in enumerate(labels) if label in known]
    if not is_named(status.path.column, "status", "maybe_status"):
        return codes if among(labels, "ended") else []
    ended = [label for label in labels if label not in known and holding([label], "ended")]
    if holding(labels, "won") and holding(labels, "lost"):
        return [code for code, label in enumerate(labels) if label not in ended]
    # Firms name their own stages. Old rows have left them, and the latest rows are mostly still in them.
    in_order = status.codes[np.argsort(moments, kind="stable")[: np.count_nonzero(~np.isnat(moments))]]
    early = np.bincount(in_order[: len(in_order) // 2], minlength=len(status) + 1)[:-1]
    young = [
        code for code in np.flatnonzero(early < 0.2 * status.sizes).tolist() if labels[code] not in ended
    ]
    is_a_stage = ended and np.isin(in_order[-LATEST_ROWS:], [*codes, *young]).mean() > 0.5
    return [*codes, *young] if is_a_stage else codes


def _start_of_backlog(moments: Moments, is_open: Mask) -> np.datetime64 | None:
    """The time before which a row's age no longer tells whether it is open."""
    times, codes = np.unique(moments, return_inverse=True)
    rows, open_rows = np.bincount(codes).cumsum(), np.bincount(codes, is_open).cumsum()
    end = len(times)
    while end > 1 and 0 < (share := open_rows[end - 1] / rows[end - 1]) < 1:
        before = rows[: end - 1]
        spread = np.sqrt(share * (1 - share) * before * (1 - before / rows[end - 1]))
        shortfall = (share * before - open_rows[: end - 1]) / spread
        if shortfall.max() < CLEAR_Z:
            break
        end = int(shortfall.argmax()) + 1
    return times[end] if open_rows[-1] - open_rows[end - 1] >= FEWEST_OPEN else None


def _waits_for_the_end(target: Target, source: ColumnPath, all_open: Mask) -> bool:
    """Whether a measure restates the source, is an open row's expected span, or is fixed on one side."""
    is_open, share_open = all_open[target.rows.places], all_open.mean()
    if (part := target.measure.part) and part.name == "decided" and part.column == source:
        return not part.date
    if target.measure.add == "sum" and not target.scope and is_open.mean() < share_open / 10:
        return True  # Open rows have yet to get an amount.
    if is_open.all() or not is_open.any():
        return False
    if source in target.barred or target.measure.kind == "duration":
        return True
    sides = target.values[is_open], target.values[~is_open]
    return _is_pinned(*sides) or _is_pinned(*sides[::-1])


def _is_pinned(values: Floats, others: Floats) -> bool:
    """Whether nearly all values are one number, which the others' spread makes unlikely."""
    usual = np.median(values)
    share, elsewhere = np.mean(values == usual), np.mean(others == usual)
    return bool(share >= PINNED and 1 - share < (1 - elsewhere) / 10 and elsewhere ** len(values) < UNLIKELY)
