"""Measures that rise and fall together, overall or inside one subgroup, or up to a point."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.derived_measures import is_status
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.ranking import ASIDE
from nbagents.discovery.scan.scores import Floats, Ints, Mask, standardised
from nbagents.discovery.scan.searched_rows import SearchedRows, Target
from nbagents.discovery.scan.significance import Explained, Family, Tally
from nbagents.discovery.scan.tautologies import side_by_side
from nbagents.records.insights import Condition, Insight, Measure
from nbagents.semantics.column_roles import says

WEAKEST = 0.1
FEWEST_ROWS = 15
PROMISING = 3.5
LEADING_MEASURES = 3
"""Subgroups are searched for the relations of this many."""
MOST_CELLS = 6_000_000
"""Pairs of measures, times dimensions, times rows."""
MOST_DIMENSIONS = 8
MOST_TRIED = 12
FEWEST_FOR_A_BEND = 100
BANDS = 10
SMOOTH = 0.3
"""Two measures whose neighbouring rows are this alike must also move together from row to row."""


def related_measures(targets: Sequence[Target], tally: Tally) -> Iterator[Candidate]:
    targets = [t for t in targets if t.measure.kind != "rate" or is_status(t.measure)]
    targets = [target for target in targets if not _is_a_trait_of_few(target)]
    if len(targets) < 2:
        return
    table = side_by_side(targets, [target.scores for target in targets])
    leads, cells = [], 0
    for (one, first), (other, second) in combinations(enumerate(targets), 2):
        kinds = first.measure.kind, second.measure.kind
        both = np.isfinite(table[one] + table[other])
        if second.measure.name in first.kin or kinds == ("rate", "rate") or both.sum() < FEWEST_ROWS:
            continue
        # A rate or a duration is more likely the effect than the cause.
        is_turned = kinds[1] == "rate" or (kinds[1] == "duration" and kinds[0] != "rate")
        pair = _Pair(*((second, first) if is_turned else (first, second)), both)
        tally.add("relation", 1)
        if one < LEADING_MEASURES and (bend := _bend(pair, tally)):
            yield bend  # To say that it rises or falls would hold on only one side.
            continue
        cells += len(pair.y) * len(pair.dimensions)
        if one < LEADING_MEASURES and cells <= MOST_CELLS:
            leads += [(abs(z), pair, where) for z, where in pair.subgroups(tally)]
        r = float(pair.x @ pair.y) / len(pair.y)
        if abs(r) >= max(pair.weakest, PROMISING / np.sqrt(len(pair.y) + 10)):
            leads.append((abs(r) * np.sqrt(len(pair.y)), pair, []))
    local: dict[_Pair, Mask] = {}
    leads = sorted(leads, key=lambda lead: -lead[0] * lead[1].weight)[:MOST_TRIED]
    for _, pair, where in sorted(leads, key=lambda lead: (not lead[2], -lead[0])):
        family: Family = "relation within" if where else "relation"
        inside = pair.rows.meeting(where)
        # What one subgroup accounts for is not said again, of another or of all.
        if pair in local and pair.z(inside & ~local[pair]) < PROMISING:
            continue
        if tally.passes(family, z := pair.z(inside)):
            found = pair.candidate(where, inside, family, z)
            here, there = found.insight.inside, found.insight.outside
            # Two side columns that nearly agree are two ways to measure one thing.
            is_echo = abs(here) > 0.9 and pair.weight <= ASIDE and pair.target.measure.kind == "column"
            is_expected = here > 0 and _are_sizes(pair.target.measure, pair.other.measure)
            if abs(here) >= pair.weakest and there / here < 0.5 and not (is_echo or is_expected):
                local.setdefault(pair, inside)
                yield found


def _is_a_trait_of_few(target: Target) -> bool:
    """As four hotels' rooms are. However many rows there are, its relations would rest on four cases."""
    fixing = (grouping for grouping in target.rows.groupings if grouping.path in target.fixed_by)
    return target.measure.kind == "column" and any(len(grouping) < FEWEST_ROWS for grouping in fixing)


def _bend(pair: "_Pair", tally: Tally) -> Candidate | None:
    """A measure that falls as the other rises to a middling value, and rises beyond it, or the reverse."""
    if len(pair.y) < FEWEST_FOR_A_BEND:
        return None
    tally.add("relation", 2)
    folded = (float(y @ standardised(np.abs(x))) for x, y in ((pair.x, pair.y), (pair.y, pair.x)))
    bend, other_way = (product / len(pair.y) for product in folded)
    if abs(other_way) > abs(bend):
        pair, bend = pair.the_other_way(), other_way
    z, other = abs(bend) * np.sqrt(len(pair.y)), pair.other.measure
    if pair.target.measure.add != "mean" and (other.unit == "%" or says(other.name, "averaged")):
        return None  # Small rows have the wildest averages.
    if abs(bend) < pair.weakest or other.kind == "rate" or not tally.passes("relation", z):
        return None
    edges = np.unique(np.quantile(pair.x, np.arange(1, BANDS) / BANDS))
    bands = np.searchsorted(edges, pair.x)
    means = np.bincount(bands, pair.y) / np.maximum(np.bincount(bands), 1)
    turn = int(np.argmin(means * np.sign(bend)))
    # One band alone may be of rows that have no real value, such as zeros.
    if not 1 < turn < len(means) - 2:
        return None
    middle = np.median(pair.x[bands == turn])
    sides = pair.x >= middle, pair.x <= middle
    above, below = (rank_correlation(pair.y[side], pair.x[side]) for side in sides)
    if (
        min(above * np.sign(bend), -below * np.sign(bend)) < pair.weakest
        or min(map(pair.z, sides)) < PROMISING
    ):
        return None
    found = pair.candidate([], np.ones(len(pair.y), dtype=bool), "relation", z)
    size = abs(bend) * float(np.abs(pair.calm - pair.calm.mean()).sum()) / 2
    found.insight = found.insight.model_copy(
        update={"turn": "dip" if bend > 0 else "peak", "inside": above, "outside": below, "size": size}
    )
    found.importance = pair.weight * pair.target.share_of_spread(size)
    return found


def _are_sizes(*measures: Measure) -> bool:
    """A bigger job has more hours and a bigger bill. That more advertising sells more is not as sure."""
    names = [measure.columns[0].column for measure in measures if measure.kind == "column"]
    are_sizes = all(m.add == "sum" or (m.kind == "column" and is_named(m.name, "extent")) for m in measures)
    is_bought = any(says(name, "shown", "audience") for name in names)
    return are_sizes and (is_bought or not any(is_named(name, "promotion") for name in names))


class _Pair:
    """Two measures' scores, on the rows that have both."""

    def __init__(self, target: Target, other: Target, both: Mask) -> None:
        self.target, self.other, self._both = target, other, both
        self._mine, self._theirs = both[target.rows.places], both[other.rows.places]
        self.y, self.x = standardised(target.scores[self._mine]), standardised(other.scores[self._theirs])
        self.weight = (target.weight + other.weight) / 2
        # A yes or no can double its rate and still correlate little.
        self.weakest = WEAKEST / 2 if target.measure.kind == "rate" else WEAKEST
        self._barred = target.barred | other.barred
        self._sides = (target, self._mine), (other, self._theirs)

    def the_other_way(self) -> "_Pair":
        return _Pair(self.other, self.target, self._both)

    @property
    def calm(self) -> Floats:
        return self.target.calm_values[self._mine]

    @property
    def rows(self) -> SearchedRows:
        return self.target.rows.among(self._mine)

    @property
    def dimensions(self) -> list[Grouping]:
        found = [g for g in self.target.dimensions if g.path not in self._barred][:MOST_DIMENSIONS]
        return [grouping.among(self._mine) for grouping in found]

    def subgroups(self, tally: Tally) -> Iterator[tuple[float, list[Condition]]]:
        """For each dimension, the label within which the relation is much stronger than within the others."""
        x, y = self.x, self.y
        products = x * y, x * x, y * y
        for grouping in self.dimensions:
            rows, (sum_x, sum_y) = np.maximum(grouping.sizes, 1), map(grouping.totals, (x, y))
            centres = np.array([sum_x * sum_y, sum_x**2, sum_y**2]) / rows
            inside = np.array([grouping.totals(product) for product in products]) - centres
            here, there = (_fisher(*sums) for sums in (inside, inside.sum(axis=1, keepdims=True) - inside))
            others = rows.sum() - rows
            testable = (rows >= FEWEST_ROWS) & (others >= np.maximum(FEWEST_ROWS, rows / 2)) & (there != 0)
            tally.add("relation within", testable.sum())
            apart = np.abs(here - there) / np.sqrt(1 / rows + 1 / np.maximum(others, 1))
            is_own = (
                (apart > 3) & (np.abs(here) > 1.5 * WEAKEST) & (there * np.sign(here) < np.abs(here) / 2.5)
            )
            z = np.abs(here) * np.sqrt(rows) * (testable & is_own)
            if z.size and z.max() >= PROMISING:
                yield float(z.max()), [grouping.condition(int(z.argmax()))]

    def z(self, inside: Mask) -> float:
        """The evidence among some rows, once groups, clusters and time have had their say."""
        if inside.sum() < FEWEST_ROWS or not np.ptp(self.x[inside]) or not np.ptp(self.y[inside]):
            return 0.0
        rows, x, y = self.rows.among(inside), standardised(self.x[inside]), standardised(self.y[inside])
        ages = [t.age_levels[own][inside] for t, own in self._sides if t.open_since is not None]
        z = Explained(y).z(x, rows.clusterings, ages)
        # A rare outcome's few rows can sit at one end by chance more often than the normal curve says.
        found = abs(z) * (
            1 if self.target.measure.kind != "rate" else 1 - 0.5 / np.sqrt(min((y > 0).sum(), (y < 0).sum()))
        )
        groups = [g for g in rows.groupings if g.path not in self._barred and 4 * len(g) < len(rows)]
        orders = [np.argsort(rows.moments, kind="stable")]
        for grouping in groups[:MOST_DIMENSIONS]:
            levels = grouping.levels(x), grouping.levels(y)
            if min(levels[0].var(), levels[1].var()) > 0.01:
                within = Explained(y - levels[1]).z(x - levels[0]) * np.sign(z)
                if within < max(PROMISING, min(found / 3, 8)):
                    return 0.0
            orders.append(orders[0][np.argsort(grouping.codes[orders[0]].astype(np.int32), kind="stable")])
        order = max(orders, key=lambda order: _smoothness(x, y, order))
        if _smoothness(x, y, order) > SMOOTH:
            # Neighbouring differences share a row, which adds half to the variance of their product.
            moves = Explained(np.diff(y[order])).z(np.diff(x[order])) * np.sign(z) / np.sqrt(1.5)
            found = min(found, max(moves, 0))
        return float(found)

    def candidate(self, where: list[Condition], inside: Mask, family: Family, z: float) -> Candidate:
        target, values = self.target, self.target.values[self._mine]
        others = self.other.values[self._theirs]
        here = rank_correlation(values[inside], others[inside])
        calm = self.calm[inside]
        insight = Insight(
            kind="relation",
            measure=target.measure,
            other=self.other.measure,
            where=[*(target.scope or self.other.scope), *where],
            inside=here,
            outside=rank_correlation(values[~inside], others[~inside]),
            rows=int(inside.sum()),
            size=abs(here) * float(np.abs(calm - calm.mean()).sum()) / 2,
        )
        importance = 0.7 * self.weight * target.share_of_spread(insight.size)
        return Candidate(insight, family, z, importance, self.rows.places[inside], target, self.other)


def rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's, or 0 if either is constant."""

    def ranks(values: Floats) -> Floats:
        _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
        return standardised((np.cumsum(ties) - ties / 2)[places])

    return float(ranks(first) @ ranks(second)) / len(first) if len(first) else 0.0


def _fisher(products: Floats, squares: Floats, other_squares: Floats) -> Floats:
    is_varied = np.minimum(squares, other_squares) > 1e-6
    r = is_varied * products / np.sqrt(np.maximum(squares * other_squares, 1e-12))
    return np.asarray(np.arctanh(r.clip(-0.999, 0.999)))


def _smoothness(x: Floats, y: Floats, order: Ints) -> float:
    """How alike neighbouring rows are, in the less smooth of two sets of scores."""
    return min(float(scores[1:] @ scores[:-1]) / len(order) for scores in (x[order], y[order]))
