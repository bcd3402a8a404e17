"""Stating each fact once."""

from collections.abc import Callable, Sequence

import numpy as np

from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.tautologies import side_by_side

SAME_ROWS = 0.7
"""Two subgroups that share this much of their rows are one."""
ALIKE = 0.6
"""Two measures that correlate this much tell one story about a subgroup."""


def merged(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of one table's findings that are one fact, the best evidenced stays, at the highest rank of any."""
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=_preference):
        if any(_misleads(candidate, other) for other in candidates):
            continue
        if same := next((other for other in kept if _one_fact(other, candidate)), None):
            same.importance = max(same.importance, candidate.importance)
        elif not _follows(candidate, kept):
            kept.append(candidate)
    return kept


def _misleads(candidate: Candidate, other: Candidate) -> bool:
    """Whether a group's overall difference is turned round by a reversal, or only arose with a change."""
    found, reason = candidate.insight, other.insight
    if found.kind not in ("subgroup", "entity") or found.measure.name != reason.measure.name:
        return False
    if reason.kind == "reversal":
        return any(condition.column == reason.by for condition in found.where)
    if not reason.time or reason.where != found.where or found.statistic != "mean":
        return False
    return other.gap_before / (found.inside - found.outside) < 0.6


def _preference(candidate: Candidate) -> tuple[bool, float]:
    """The headline's wording of a fact wins, unless another measure shows it much more clearly."""
    weight = candidate.target.weight if candidate.target else 0.5
    is_slow = candidate.insight.kind in ("trend", "step", "seasonality")
    clarity = candidate.z * weight**0.2 * (1.2 if is_slow else 1)
    clarity *= 1.5 if candidate.insight.measure.unit == "%" else 1  # A rate says more than its count does.
    return candidate.insight.kind != "reversal", -round(clarity, 6)


def _one_fact(kept: Candidate, new: Candidate) -> bool:
    one, other = kept.insight, new.insight
    if (one.time is None) != (other.time is None):
        return False
    if one.time:
        return _same_time(kept, new) and _likeness(kept, new) >= ALIKE and _same_subject(kept, new)
    if "reversal" in (one.kind, other.kind):
        return False
    if kept.columns == new.columns and (one.measure.name != other.measure.name or one.kind != other.kind):
        return True
    if one.kind == "relation" or other.kind == "relation":
        return False
    if one.statistic == "count" or other.statistic == "count":
        is_like = (one.kind, one.statistic, len(one.where)) == (other.kind, other.statistic, len(other.where))
        return is_like and _overlap(kept, new, max) >= SAME_ROWS
    if one.measure.name == other.measure.name:
        return False
    if one.where == other.where or _overlap(kept, new, max) >= SAME_ROWS:
        return _likeness(kept, new) >= ALIKE
    is_same_column = [c.column for c in one.where] == [c.column for c in other.where]
    return is_same_column and 0.9 <= _likeness(kept, new) < 1


def _likeness(first: Candidate, second: Candidate) -> float:
    """The size of their measures' correlation. 1 for one measure, or for one that goes into the other."""
    one, other = first.target, second.target
    if one is None or other is None:
        return first.insight.measure.name == second.insight.measure.name
    if one.scope and other.scope and one.scope != other.scope:
        return 0
    if one.measure.name == other.measure.name or other.measure.name in one.kin:
        return 1
    products = side_by_side([one, other], [one.scores, other.scores]).prod(axis=0)
    return min(0.99, abs(float(np.nanmean(products)))) if np.isfinite(products).any() else 0


def _same_subject(first: Candidate, second: Candidate) -> bool:
    """Whether two changes at one time are of nested rows, or are the two sides of one column."""
    columns = [[condition.column for condition in c.insight.where] for c in (first, second)]
    if columns[0] == columns[1] and first.insight.where != second.insight.where:
        return first.rises != second.rises and first.insight.statistic == "count"
    one, other = first.insight, second.insight
    is_same_search = (one.measure.name, one.grain) == (other.measure.name, other.grain)
    if is_same_search and len(one.where) != len(other.where):
        return False  # The search has already shown that the wider one holds without the narrower.
    return _overlap(first, second, min) >= SAME_ROWS


def _same_time(first: Candidate, second: Candidate) -> bool:
    one, other = first.insight, second.insight
    if one.peak and other.peak:
        return one.grain == other.grain
    if not first.spans or not second.spans:
        return False
    if one.kind != "burst" and other.kind != "burst":
        return bool(one.peak) == bool(other.peak)
    burst, wider = (first, second) if one.kind == "burst" else (second, first)
    if wider.insight.peak:
        return (int(burst.insight.start[5:7]) in wider.insight.peak) == burst.rises
    assert burst.spans and wider.spans
    (start, end), (other_start, other_end) = burst.spans[0], wider.spans[0]
    if wider.insight.kind == "burst":
        return bool(start <= other_end and other_start <= end)
    # The edge of a step can look like a burst.
    return wider.insight.kind == "step" and bool(abs(start - other_start) <= 2 * (end - start))


def _overlap(first: Candidate, second: Candidate, of: Callable[[int, int], int]) -> float:
    """The rows that they share, as a share of the larger or the smaller."""
    shared = np.isin(first.places, second.places, kind="table").sum()
    return float(shared / max(1, of(len(first.places), len(second.places))))


def _follows(new: Candidate, kept: Sequence[Candidate]) -> bool:
    """Whether a relation only closes a chain of those already stated, or repeats one with a twin measure."""
    if not new.target or not new.other:
        return False
    linked, goal = ({target.measure.name, *target.kin} for target in (new.target, new.other))
    ends = [
        {c.insight.measure.name, c.insight.other.name}
        for c in kept
        if c.insight.other and c.insight.where == new.insight.where
    ]
    reached: set[str] = set()
    for _ in ends:
        reached = reached.union(*(pair for pair in ends if pair & (linked | reached)))
    return bool(reached & (goal - linked))
