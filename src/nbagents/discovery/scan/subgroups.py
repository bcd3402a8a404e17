"""Labels, pairs of labels, entities and words whose rows have a higher or lower mean than the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from nbagents.discovery.scan.candidates import Candidate, compared
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.scores import Floats, Mask
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.series import wandering_gap
from nbagents.discovery.scan.significance import Explained, Family, Tally
from nbagents.records.insights import Condition, Insight

FEWEST_ROWS = 5
PROMISING = 3.0
"""A z below this in the quick pass is not looked at again."""
APART = 2.5
"""The z by which a pair must differ from the rest of each of its labels."""
PAIRED_DIMENSIONS = 12
MOST_PROMISING = 4
"""Of one column, or one pair of columns."""
MOST_TRIED = 24
MOST_ACCEPTED = 8
ENTITY_FREEDOM = 8
"""With no more than six clients would give, none could ever stand out, however far it lay from the rest."""


@dataclass(frozen=True)
class _Lead:
    family: Family
    where: list[Condition]
    z: float

    @property
    def order(self) -> tuple[bool, float]:
        """Words come last, so that a column which says the same is preferred. A pair pays for its detail."""
        return self.family == "word", -round(self.z**2 - 4 * len(self.where), 6)


def differing_groups(target: Target, tally: Tally, *, pairs: bool) -> list[Candidate]:
    """Strongest first, each tested on what those before it leave unexplained."""
    leads = sorted(
        [*_labels(target, tally), *(_pairs(target, tally) if pairs else [])], key=lambda x: x.order
    )
    leads = leads[:MOST_TRIED] + sorted(_words(target, tally), key=lambda lead: lead.order)[:MOST_TRIED]
    explained, accepted = target.unexplained(), list[tuple[_Lead, Mask]]()
    for lead in leads:
        if len(accepted) == MOST_ACCEPTED:
            break
        inside = target.rows.meeting(lead.where)
        if tally.passes(lead.family, _z(target, explained, lead, inside, [])):
            accepted.append((lead, inside))
            explained.accept(inside.astype(float))
    found = []
    for lead, inside in list(accepted):
        # A later effect may account for an earlier one. A word never does for a label, which it may echo.
        rivals = [pair for pair in accepted if lead.family == "word" or pair[0].family != "word"]
        others = [rows.astype(float) for other, rows in rivals if other is not lead]
        columns = {c.column for other, _ in accepted if len(other.where) == 1 for c in other.where}
        if len(lead.where) == 2 and any(condition.column in columns for condition in lead.where):
            others += [target.rows.meeting([condition]).astype(float) for condition in lead.where]
        z = _z(target, target.unexplained(), lead, inside, others)
        if not tally.passes(lead.family, z):
            accepted = [pair for pair in accepted if pair[0] is not lead]
            continue
        if len(lead.where) == 1 and lead.family != "word":
            z = min(z, wandering_gap(target, inside))
        # A side measure that is constant everywhere else belongs to these rows by definition.
        is_its_own = target.weight < 1 and not np.ptp(target.values[~inside])
        if (
            not is_its_own
            and _means_differ(target, inside)
            and (figures := compared(target, inside, ~inside, lead.z))
        ):
            kind: Literal["entity", "word", "subgroup"] = (
                lead.family if lead.family in ("entity", "word") else "subgroup"
            )
            where = [*target.scope, *lead.where]
            insight = Insight(kind=kind, measure=target.measure, where=where, **figures)
            importance = target.weight * target.share_of_spread(insight.size)
            found.append(Candidate(insight, lead.family, z, importance, target.rows.places[inside], target))
    return found


def _means_differ(target: Target, inside: Mask) -> bool:
    """A group that is only more skewed differs in its ranks, but a report gives its mean."""
    here, there = target.calm_values[inside], target.calm_values[~inside]
    return bool(
        abs(here.mean() - there.mean()) >= 2 * np.sqrt(here.var() / len(here) + there.var() / len(there))
    )


def _z(target: Target, explained: Explained, lead: _Lead, inside: Mask, given: list[Floats]) -> float:
    """The evidence for a lead, or 0 if allowing for other effects turns it round."""
    effect = inside.astype(float)
    if len(lead.where) == 2:
        parts = [target.rows.meeting([condition]).astype(float) for condition in lead.where]
        # Two effects that merely add up are highest where they meet, so the pair must do better than both.
        first, second = (explained.z(part, given=[*given, effect]) for part in parts)
        if first**2 + second**2 > explained.z(effect, given=[*given, *parts]) ** 2 + 2:
            given = [*given, *parts]
    z = explained.z(effect, given=given)
    if z * np.sign(lead.z) < PROMISING:
        return 0.0
    least = ENTITY_FREEDOM if lead.family == "entity" else 0
    z = explained.z(effect, target.rows.clusterings, given, least_freedom=least)
    return abs(z) * target.tails.caution(effect.sum(), effect @ target.scores, len(effect), 0)


def _labels(target: Target, tally: Tally) -> Iterator[_Lead]:
    everyone = len(target.rows)
    for grouping in target.groupings:
        family: Family = "entity" if grouping.is_entity else "label"
        z = target.tails.z(grouping.sizes, grouping.totals(target.scores), everyone, 0)
        testable = (grouping.sizes >= FEWEST_ROWS) & (everyone - grouping.sizes >= FEWEST_ROWS)
        if np.count_nonzero(grouping.sizes) == 2 and grouping.sizes.sum() > 0.95 * everyone:
            testable &= np.arange(len(grouping)) == _telling_side(grouping, z)
        tally.add(family, testable.sum())
        most = MOST_PROMISING if grouping.is_entity else 2 * MOST_PROMISING
        yield from (_Lead(family, [grouping.condition(code)], z[code]) for code in _best(z * testable, most))


def _telling_side(grouping: Grouping, z: Floats) -> int:
    """Of two labels, the one to name: a clear minority, or else the higher."""
    one, other = sorted(np.flatnonzero(grouping.sizes), key=lambda code: grouping.sizes[code])
    return int(one if grouping.sizes[one] < 0.6 * grouping.sizes[other] or z[one] > 0 else other)


def _pairs(target: Target, tally: Tally) -> Iterator[_Lead]:
    # With many labels, pairs are too small to show anything, and only raise the bar for the rest.
    large = [grouping for grouping in target.dimensions if len(grouping) <= max(30, len(target.rows) / 200)]
    tails, dimensions = target.tails, large[:PAIRED_DIMENSIONS]
    totals = {grouping: grouping.totals(target.scores) for grouping in dimensions}
    for first, second in combinations(dimensions, 2):
        rows, added = target.crossed(first, second)
        fewest = np.minimum(rows, np.minimum(first.sizes[:, None], second.sizes) - rows)
        tally.add("pair", np.sum(fewest >= FEWEST_ROWS))
        is_part = rows <= 0.8 * np.minimum(first.sizes[:, None], second.sizes)
        z = tails.z(rows, added, len(target.rows), 0) * (is_part & (fewest >= FEWEST_ROWS))
        in_first = tails.z(rows, added, first.sizes[:, None], totals[first][:, None])
        in_second = tails.z(rows, added, second.sizes, totals[second])
        z *= np.minimum(in_first * np.sign(z), in_second * np.sign(z)) >= APART
        for cell in _best(z.ravel(), MOST_PROMISING // 2):
            one, other = divmod(cell, len(second))
            yield _Lead("pair", [first.condition(one), second.condition(other)], z[one, other])


def _words(target: Target, tally: Tally) -> Iterator[_Lead]:
    for text in target.rows.texts:
        if text.path not in target.barred:
            rows = text.totals()
            testable = (rows >= FEWEST_ROWS) & (rows <= 0.6 * len(target.rows))
            tally.add("word", testable.sum())
            z = target.tails.z(rows, text.totals(target.scores), len(target.rows), 0) * testable
            yield from (_Lead("word", [text.condition(code)], z[code]) for code in _best(z, MOST_TRIED))


def _best(z: Floats, most: int) -> list[int]:
    order = np.argsort(-np.abs(z).round(9), kind="stable")[:most]
    return [int(place) for place in order if abs(z[place]) >= PROMISING]
