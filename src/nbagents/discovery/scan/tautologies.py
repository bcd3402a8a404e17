"""Finding the comparisons that are true by definition, so that they are never searched."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.scores import Floats, standardised
from nbagents.discovery.scan.searched_rows import FEW_LABELS, Target
from nbagents.records.insights import ColumnPath, Measure
from nbagents.semantics.column_roles import says
from nbagents.semantics.endings import is_ongoing_amount

EXACT = 0.99
"""A number is computed from others if they account for this share of its variance."""
FIXED_SHARE = 0.9999
JUDGED_ROWS = 5_000
FEWEST_ALIKE, MOST_GRADES = 15, 16
SETTLED = 0.7
_NAMED = ("column", "product", "margin", "metric")


def mark_tautologies(targets: Sequence[Target]) -> None:
    """Fills in each target's `kin`, `sized_by`, `barred` and `fixed_by`."""
    for scope in {str(target.scope) for target in targets}:
        alike = [target for target in targets if str(target.scope) == scope or not target.scope]
        table = _thinned(side_by_side(alike, [target.values for target in alike]))
        pairs = [*_twins(alike, table), *_formulas(alike, table)]
        for one, other in [*pairs, *_stand_ins(pairs, table)]:
            for first, second in ((alike[one], alike[other]), (alike[other], alike[one])):
                first.kin.add(second.measure.name)
                first.barred |= set(second.measure.columns)
    for target in targets:
        target.barred |= {grouping.path for grouping in target.groupings if _restates(grouping, target)}
        barred = (g for g in target.rows.groupings if g.path in target.barred - set(target.measure.columns))
        target.fixed_by = {g.path for g in barred if np.allclose(g.levels(target.values), target.values)}
    for target in targets:
        target.sized_by = set(_size_classes(target, targets))


def side_by_side(targets: Sequence[Target], numbers: Sequence[Floats]) -> Floats:
    """A row for each target, with its numbers at the places of the fetched rows and NaN elsewhere."""
    table = np.full((len(targets), 1 + max(target.rows.places[-1] for target in targets)), np.nan)
    for row, target, values in zip(table, targets, numbers, strict=True):
        row[target.rows.places] = values
    return table


def _thinned(table: Floats) -> Floats:
    return table[:, :: max(1, table.shape[1] // JUDGED_ROWS)]


def _twins(targets: Sequence[Target], table: Floats) -> Iterator[tuple[int, int]]:
    """Pairs that share a column, that every analyst knows to go together, or that are nearly one number."""
    ranks = _thinned(side_by_side(targets, [target.scores for target in targets]))
    parts = ("pieces", "price", "discount", "cost", "margin", "side_amount")
    for (one, first), (other, second) in combinations(enumerate(targets), 2):
        measures = first.measure, second.measure
        names = [m.name if m.kind in _NAMED else "" for m in measures]
        both = np.isfinite(table[one] + table[other])
        a, b = table[one, both], table[other, both]
        likeness, in_rank = _correlation(a, b), _correlation(ranks[one, both], ranks[other, both])
        if (
            set(measures[0].columns) & set(measures[1].columns)
            or any(
                (_is_takings(m) and is_named(name, *parts)) or (m.is_outcome and is_named(name, "by_stage"))
                for m, name in zip(measures, names[::-1], strict=True)
            )
            or (
                (likeness > 0.985 or in_rank > 0.995)
                and (measures[0].kind == "duration") == (measures[1].kind == "duration")
            )
            or (in_rank > 0.5 and all(map(_is_a_volume, measures)) and np.corrcoef(a, b)[0, 1] > 0)
            or (in_rank > 0.05 and (_follows_from(a, b) or _follows_from(b, a)))
            or (
                all(is_named(name, *parts) for name in names)
                and any(is_named(name, "surcharge") for name in names)
            )
            or all(says(name, "daily") for name in names)
            or any(_is_a_cost_per_unit_of(*pair) for pair in (names, names[::-1]))
            or (all(names) and _subject(names[0]) == _subject(names[1]))
            or any(
                _is_set_by_a_limit(m, *numbers) for m, numbers in zip(measures, ((a, b), (b, a)), strict=True)
            )
            or (likeness > 0.9 and np.abs(a - b).mean() < 0.4 * a.std())
        ):
            yield one, other


def _subject(name: str) -> list[str]:
    """The same for an estimate and its actual figure."""
    return [word for word in name.split("_") if not says(word, "planned", "actual")]


def _is_a_cost_per_unit_of(rate: str, amount: str) -> bool:
    return is_named(rate, "cost_rate") and is_named(amount, "cost", "outlay")


def _is_takings(measure: Measure) -> bool:
    name = measure.name if measure.kind in _NAMED else ""
    return is_named(name, "revenue") or (measure.add == "sum" and says(name, "value", "price"))


def _follows_from(made: Floats, source: Floats) -> bool:
    """A grade from a mark, a cost that is zero just where the claims are, or a status that fixes a figure."""
    is_zero = made == 0
    if FEWEST_ALIKE <= is_zero.sum() < len(made) and np.array_equal(is_zero, source == 0):
        return True
    is_often_zero = min(is_zero.sum(), (~is_zero).sum()) >= FEWEST_ALIKE
    if is_often_zero and source.any() and not source[~is_zero].any():
        return True  # An amount stands in one column or the other.
    if is_often_zero and _correlation(made[~is_zero], source[~is_zero]) > EXACT:
        return True  # A fine for each day past a term.
    if len(set(made[: 4 * MOST_GRADES])) > MOST_GRADES:
        return False
    levels = np.unique(made)
    if len(levels) > MOST_GRADES or len(made) < len(levels) * FEWEST_ALIKE:
        return False
    if len(levels) == 2 and (made == 1).sum() >= FEWEST_ALIKE and not np.ptp(fixed := source[made == 1]):
        return bool(np.mean(source[made != 1] == fixed[0]) < 0.05)
    if len(levels) == 2:  # A flag that says whether a limit was kept.
        lower, upper = sorted((source[made == level] for level in levels), key=np.max)
        gap = upper.min() - lower.max()
        return min(len(lower), len(upper)) >= FEWEST_ALIKE and gap > 0 and _nearly_touch(gap, source)
    spans = np.array([(source[made == level].min(), source[made == level].max()) for level in levels])
    return len(levels) > 2 and any((each[1:, 0] >= each[:-1, 1]).all() for each in (spans, spans[::-1]))


def _is_set_by_a_limit(measure: Measure, flags: Floats, source: Floats) -> bool:
    """As a lot is rejected above a share of defects."""
    is_verdict = any(is_named(str(label), "setback") for label in measure.labels)
    if not (is_verdict and FEWEST_ALIKE <= flags.sum() <= len(flags) - FEWEST_ALIKE):
        return False
    lower, upper = sorted((source[flags == 0], source[flags == 1]), key=np.median)
    return bool(np.quantile(upper, 0.02) > np.quantile(lower, 0.98))


def _size_classes(target: Target, targets: Sequence[Target]) -> Iterator[ColumnPath]:
    """Groupings that settle a size, as a plan does a subscription's, or a mailing list a count of mails."""
    is_of_members = any(t.measure.part and t.measure.part.name == "left" for t in targets)
    name = target.measure.name
    is_fee = is_of_members and is_ongoing_amount(name)
    if is_fee or says(name, "recurring") or is_named(name, "seats"):
        yield from (g.path for g in target.dimensions if is_named(g.path.column, "tier"))
    # Receipts are positive, and issues negative.
    if target.measure.kind == "column" and says(name, "pieces"):
        yield from (g.path for g in target.dimensions if _sets_the_sign(g, target))
    for price in (other for other in targets if says(other.measure.name, "price")):
        yield from price.fixed_by if price.measure.name in target.kin else ()  # The price list is no news.
    for base in targets if _is_a_volume(target.measure) else ():
        is_base = base.measure.name in target.kin and says(base.measure.columns[0].column, "base")
        if is_base and base.values.mean() > target.values.mean():
            yield from (g.path for g in base.dimensions if g.levels(base.scores).var() > SETTLED)


def _is_a_volume(measure: Measure) -> bool:
    """Two such counts rise together because some rows cover more than others."""
    name = measure.columns[0].column if measure.kind == "column" else ""
    return says(name, "quantity", "audience") and not says(name, "relative", "averaged", "money", "level")


def _correlation(first: Floats, second: Floats) -> float:
    return abs(float(np.mean(standardised(first) * standardised(second)))) if len(first) >= 5 else 0.0


def _formulas(targets: Sequence[Target], table: Floats) -> Iterator[tuple[int, int]]:
    """A sum or a product, with each of its parts. The parts may still be related to each other."""
    full = np.flatnonzero(np.isfinite(table).mean(axis=1) > 0.7)
    table = table[full][:, np.isfinite(table[full]).all(axis=0)]
    if len(full) < 3 or table.shape[1] < 4 * len(full) + 10:
        return
    is_positive = (table > 0).mean(axis=1) > 0.95
    logs = table[:, (table[is_positive] > 0).all(axis=0)]
    logs[is_positive] = np.log(logs[is_positive])
    for numbers in (table, logs):
        varies = np.flatnonzero(numbers.std(axis=1) > 0) if numbers.size else full[:0]
        if len(varies) < 3:
            continue
        likeness = np.atleast_2d(np.corrcoef(numbers[varies]))
        inverse = np.linalg.inv(likeness + 1e-6 * np.eye(len(varies)))
        partial = np.abs(inverse) / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
        for exact in np.flatnonzero(np.diag(inverse) > 1 / (1 - EXACT)):
            members = np.flatnonzero(partial[exact] > 0.5)
            whole = members[np.abs(likeness[np.ix_(members, members)]).sum(axis=1).argmax()]
            places = full[varies].tolist()
            yield from ((places[whole], places[part]) for part in members if part != whole)


def _stand_ins(pairs: Sequence[tuple[int, int]], table: Floats) -> Iterator[tuple[int, int]]:
    """A fixed share of a number, as a pension is of basic pay, goes with all that the number goes with."""
    either_way = [*pairs, *(pair[::-1] for pair in pairs)]
    for share, number in either_way:
        both = np.isfinite(table[share] + table[number])
        if _correlation(table[share, both], table[number, both]) > FIXED_SHARE:
            yield from ((share, other) for one, other in either_way if one == number and other != share)


def _sets_the_sign(grouping: Grouping, target: Target) -> bool:
    is_negative = (target.values < 0).astype(float)
    return 0 < is_negative.mean() < 1 and np.array_equal(grouping.levels(is_negative), is_negative)


def _restates(grouping: Grouping, target: Target) -> bool:
    """Whether a column's labels fix the measure, as a product does its price, or are bands of it."""
    present = np.count_nonzero(grouping.sizes)
    if present < 2 and grouping.sizes.sum() == len(target.rows):
        return True
    if 2 * present > len(target.rows):
        return False
    if present <= 3 and _sets_the_sign(grouping, target):
        return True  # Refunds are negative.
    left = target.scores - grouping.levels(target.scores)
    if left @ left < (1 - EXACT) * len(left):
        return True
    if not 2 <= present <= FEW_LABELS or left @ left > 0.7 * len(left):
        return False
    lowest, highest = np.full(len(grouping) + 1, np.inf), np.full(len(grouping) + 1, -np.inf)
    np.minimum.at(lowest, grouping.codes, target.values)
    np.maximum.at(highest, grouping.codes, target.values)
    order = np.argsort(lowest[:-1], kind="stable")[:present]
    gaps = lowest[order][1:] - highest[order][:-1]
    return gaps.min() >= 0 and _nearly_touch(float(np.median(gaps)), target.values)


def _nearly_touch(gap: float, values: Floats) -> bool:
    """Bands do, whereas groups may be far apart in earnest."""
    return bool(gap <= max(1.01 * np.diff(np.unique(values)).min(), 0.1 * values.std()))
