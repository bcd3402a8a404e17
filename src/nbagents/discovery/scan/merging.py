"""Stating each fact once."""

from collections.abc import Sequence

import numpy as np

from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.tautologies import side_by_side

SAME_ROWS = 0.7
"""Of the smaller of two subgroups."""
ALIKE = 0.6
"""Two measures that correlate this much tell one story about a subgroup."""


def merged(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Of one table's findings that are one fact, the best evidenced stays, at the highest rank of any."""
    misleading = {(c.insight.measure.name, c.insight.by) for c in candidates if c.insight.kind == "reversal"}
    kept: list[Candidate] = []
    for candidate in sorted(candidates, key=_preference):
        found = candidate.insight
        if found.kind in ("subgroup", "entity") and any(
            (found.measure.name, condition.column) in misleading for condition in found.where
        ):
            continue
        if same := next((other for other in kept if _one_fact(other, candidate)), None):
            same.importance = max(same.importance, candidate.importance)
        elif not _follows(candidate, kept):
            kept.append(candidate)
    return kept


def _preference(candidate: Candidate) -> tuple[bool, float]:
    """The headline's wording of a fact wins, unless another measure shows it much more clearly."""
    weight = candidate.target.weight if candidate.target else 0.5
    is_slow = candidate.insight.kind in ("trend", "step", "seasonality")
    return candidate.insight.kind != "reversal", -round(
        candidate.z * weight**0.3 * (1.2 if is_slow else 1), 6
    )


def _one_fact(kept: Candidate, new: Candidate) -> bool:
    one, other = kept.insight, new.insight
    if (one.time is None) != (other.time is None):
        # A subgroup that changed differs over the whole time too, and that is no second fact.
        return False
    if one.time:
        return _same_measure(kept, new) and _same_time(kept, new) and _same_subject(kept, new)
    if "reversal" in (one.kind, other.kind):
        return False
    if kept.columns == new.columns and (one.measure.name != other.measure.name or one.kind != other.kind):
        return True
    if one.kind == "relation" or other.kind == "relation":
        return False
    if one.statistic == "count" and (one.kind == "word") != (other.kind == "word"):
        return False
    is_repeat = one.measure.name != other.measure.name or one.statistic == "count"
    return is_repeat and _same_measure(kept, new) and _overlap(kept, new, max) >= SAME_ROWS


def _same_measure(first: Candidate, second: Candidate) -> bool:
    if first.target is None or second.target is None:
        return first.insight.measure.name == second.insight.measure.name
    return _are_alike(first.target, second.target)


def _are_alike(first: Target, second: Target) -> bool:
    if first.measure.name == second.measure.name or second.measure.name in first.kin:
        return first.scope == second.scope or not (first.scope and second.scope)
    table = side_by_side([first, second], [first.scores, second.scores])
    products = table[0] * table[1]
    return bool(np.isfinite(products).any() and abs(np.nanmean(products)) >= ALIKE)


def _same_subject(first: Candidate, second: Candidate) -> bool:
    """Whether two changes at one time are of nested rows, or are the two sides of one column."""
    columns = [[condition.column for condition in c.insight.where] for c in (first, second)]
    if columns[0] == columns[1] and first.insight.where != second.insight.where:
        return first.rises != second.rises and first.insight.statistic == "count"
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


def _overlap(first: Candidate, second: Candidate, of: object) -> float:
    shared = len(np.intersect1d(first.places, second.places, assume_unique=True))
    sizes = len(first.places), len(second.places)
    return shared / max(1, max(sizes) if of is max else min(sizes))


def _follows(new: Candidate, kept: Sequence[Candidate]) -> bool:
    """Whether a relation only closes a chain of those already stated, or repeats one with a twin measure."""
    if not new.insight.other:
        return False
    linked = {new.insight.measure.name, *(new.target.kin if new.target else ())}
    ends = [
        {c.insight.measure.name, c.insight.other.name}
        for c in kept
        if c.insight.other and c.insight.where == new.insight.where
    ]
    for _ in ends:
        linked = linked.union(*(pair for pair in ends if pair & linked))
    return new.insight.other.name in linked
