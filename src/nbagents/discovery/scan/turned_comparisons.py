"""Comparisons that turn round within the groups of another column: Simpson's paradox."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np
from scipy.special import ndtri

from nbagents.discovery.scan.candidates import Candidate, excess
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.scores import Floats, standardised
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.significance import Explained, Tally
from nbagents.discovery.scan.subgroups import PAIRED_DIMENSIONS
from nbagents.records.insights import ColumnPath, Insight

MOST_COMPARED = 6
MOST_STRATA = 12
FEWEST_ROWS = 5
CONFOUNDS = 4.0
"""The z of an uneven mix, and of what that mix does to the measure."""
LUCKY_TURN = 0.05
"""The chance that an uneven mix with no real difference behind it is called a reversal."""


def reversed_comparisons(
    target: Target, known: Mapping[str, str], outcomes: set[ColumnPath], tally: Tally
) -> Iterator[Candidate]:
    """`known` are the semantics' `compare_within`, which need no further evidence of the turn."""
    dimensions = [g for g in target.dimensions if g.path not in outcomes]
    named = {*known, *known.values()}
    dimensions = sorted(dimensions, key=lambda g: g.path.column not in named)[:PAIRED_DIMENSIONS]
    mixed = []
    for by, within in permutations(dimensions, 2):
        is_known = known.get(by.path.column) == within.path.column
        if is_known or (len(by) <= MOST_COMPARED and len(within) <= MOST_STRATA):
            tally.add("reversal", len(by))
            mixed += [(by, within, is_known, *each) for each in _uneven_mixes(target, by, within, is_known)]
    # The evidence for the turn is shared out among the comparisons that could have turned.
    needed = -ndtri(LUCKY_TURN / max(1, len({(by.path, within.path) for by, within, *_ in mixed})))
    done = set()
    for by, within, is_known, code, turn, expected in sorted(mixed, key=lambda each: -each[4]):
        if by.path in done or not (is_known or turn >= needed) or not _turns(target, by, within, code):
            continue
        inside, rest = by.codes == code, (by.codes != code) & (by.codes < len(by))
        mix = standardised(np.append(expected, 0)[within.codes])
        clusterings = target.rows.clusterings
        z = min(
            -Explained(mix).z(inside.astype(float), clusterings),
            Explained(target.scores).z(mix, clusterings, [inside.astype(float)]),
        )
        fair = Explained(target.scores - within.levels(target.scores))
        effect = inside - within.levels(inside.astype(float))
        if not is_known and fair.z(effect, clusterings) < 0.95 * needed:
            continue
        done.add(by.path)
        here, there = target.mean(inside), target.mean(rest)
        true_gap = float(effect @ target.values / (effect @ effect))
        insight = Insight(
            kind="reversal",
            measure=target.measure,
            where=target.scope,
            by=by.path,
            within=within.path,
            ahead=by.labels[code],
            inside=here,
            outside=there,
            rows=int(inside.sum()),
            size=excess(true_gap, here - there, int(inside.sum()), int(rest.sum())),
        )
        # A reader who isn't told draws the wrong conclusion, so it outranks findings of its size.
        importance = max(target.weight, 0.5) * (0.5 + target.share_of_spread(insight.size))
        yield Candidate(insight, "reversal", max(z, 0), importance, target.rows.places, target)


def _uneven_mixes(
    target: Target, by: Grouping, within: Grouping, is_known: bool
) -> Sequence[tuple[int, float, Floats]]:
    """Labels that their mix holds down, each with the z of its lead within groups and the groups' levels."""
    rows, added = target.crossed(by, within)
    strata, found = np.maximum(rows.sum(axis=0), 1), []
    for code in range(len(by)):
        n, others = rows[code], rows.sum(axis=0) - rows[code]
        weights = n * others / strata
        if not weights.any():
            continue
        gaps = added[code] / np.maximum(n, 1) - (added.sum(axis=0) - added[code]) / np.maximum(others, 1)
        fair = float(weights @ gaps / weights.sum())
        levels = (added.sum(axis=0) - fair * n) / strata
        spread = np.sqrt(np.average((levels - np.average(levels, weights=strata)) ** 2, weights=strata))
        handicap = others @ levels / others.sum() - n @ levels / n.sum()
        is_uneven = handicap > CONFOUNDS * spread * np.sqrt(1 / n.sum() + 1 / others.sum())
        if is_known or (is_uneven and spread * np.sqrt(strata.sum()) > CONFOUNDS):
            found.append((code, fair * float(np.sqrt(weights.sum() / max(1 - spread**2, 0.05))), levels))
    return found


def _turns(target: Target, by: Grouping, within: Grouping, code: int) -> bool:
    """Whether, in the measure's own units, a label is behind overall and ahead in every group of any size."""
    rows = target.crossed(by, within)[0]
    weights, totals = by.crossed(within, target.weights), by.crossed(within, target.values * target.weights)
    other_weights, other_totals = weights.sum(axis=0) - weights[code], totals.sum(axis=0) - totals[code]
    compared = np.minimum(rows[code], rows.sum(axis=0) - rows[code]) >= FEWEST_ROWS
    return bool(
        compared.sum() >= 2
        and rows[:, compared].sum() > 0.8 * rows.sum()
        and np.all((totals[code] * other_weights > other_totals * weights[code])[compared])
        and totals[code].sum() * other_weights.sum() < other_totals.sum() * weights[code].sum()
    )
