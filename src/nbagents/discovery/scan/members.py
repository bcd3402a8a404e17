"""Lasting differences in a level, such as stock, of which each member has a row for every period."""

from collections.abc import Iterator

import numpy as np

from nbagents.discovery.scan.candidates import Candidate, compared
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.scores import Floats, Mask
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.significance import Family, Tally, as_z
from nbagents.records.insights import Insight

FEWEST_MEMBERS = 3


def differing_members(target: Target, tally: Tally) -> Iterator[Candidate]:
    """Of each column that tells members apart, the label that is most surely high or low throughout."""
    paths = [member.path for member in target.rows.members]
    for grouping in target.groupings if len(paths) > 1 else ():
        if grouping.path not in paths or len(present := np.flatnonzero(grouping.sizes)) < 2:
            continue
        family: Family = "entity" if grouping.is_entity else "label"
        tally.add(family, len(present))
        order = present[np.argsort(grouping.totals(target.scores)[present] / grouping.sizes[present])]
        ends = {int(code): lasting_z(target, grouping.codes == code) for code in (order[-1], order[0])}
        code = max(ends, key=lambda end: round(ends[end], 6))
        inside, direction = grouping.codes == code, 1 if code == order[-1] else -1
        if figures := compared(target, inside, ~inside, direction):
            where = [*target.scope, grouping.condition(code)]
            found = Insight(
                kind="entity" if grouping.is_entity else "subgroup",
                measure=target.measure,
                where=where,
                **figures,
            )
            importance = target.weight * target.share_of_spread(found.size)
            yield Candidate(found, family, ends[code], importance, target.rows.places[inside], target)


def lasting_z(target: Target, inside: Mask) -> float:
    """The evidence that some rows differ, when a member counts once however often it was counted."""
    members = sorted(target.rows.members, key=lambda member: np.count_nonzero(member.sizes))
    whole = next((m for m in members if not np.any(m.among(inside).sizes * m.among(~inside).sizes)), None)
    if whole is None:
        return np.inf  # The rows are not those of whole members.
    here, there = _levels(target, whole, inside)
    others = [member for member in members if member is not whole]
    if np.isfinite(here).sum() == 1 and others:
        # One site is set against the others product by product.
        here, there = _levels(target, others[-1], inside)
        gaps = (here - there)[np.isfinite(here - there)]
        if len(gaps) >= FEWEST_MEMBERS:
            return as_z(gaps.mean() / np.sqrt(max(gaps.var(ddof=1), 1e-9) / len(gaps)), len(gaps) - 1)
    here, there = here[np.isfinite(here)], there[np.isfinite(there)]
    if min(len(here), len(there)) < FEWEST_MEMBERS:
        return 0.0
    freedom = len(here) + len(there) - 2
    spread = max((here.var() * len(here) + there.var() * len(there)) / freedom, 1e-9)
    return as_z((here.mean() - there.mean()) / np.sqrt(spread * (1 / len(here) + 1 / len(there))), freedom)


def _levels(target: Target, member: Grouping, inside: Mask) -> tuple[Floats, Floats]:
    """Each label's mean score among these rows, and among the others. Not a number where it has none."""
    with np.errstate(invalid="ignore"):
        here, there = (
            member.totals(target.scores * side) / member.among(side).sizes for side in (inside, ~inside)
        )
    return here, there
