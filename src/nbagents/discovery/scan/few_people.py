"""Keeping back the findings that would tell of one or two people."""

import numpy as np

from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.loaded_tables import LoadedTable
from nbagents.discovery.scan.scores import Ints, Mask
from nbagents.discovery.scan.searched_rows import Target
from nbagents.records.insights import Insight
from nbagents.semantics.people import FEWEST_ALIKE, People


def is_about_enough(candidate: Candidate, table: LoadedTable, people: People) -> bool:
    """Whether each side of a finding has enough people."""
    found, target = candidate.insight, candidate.target
    rows = target.rows if target else table.rows
    moments = table.ends.get(found.measure.name, rows.moments)
    if found.time and found.statistic != "count" and people.have_one_row:
        return False
    persons = next((key.codes for key in rows.keys if key.path.column == people.key), rows.places)
    if found.kind == "reversal" and target:
        return _turns_without_the_few(found, target, persons)
    inside = rows.meeting(found.where)
    sides = [inside, ~inside]
    for start, end in candidate.spans or ():
        sides.append(inside & (moments >= start) & (moments < end))
    return not any(_are_few(persons, side) for side in sides)


def _are_few(persons: Ints, rows: Mask) -> bool:
    return 0 < len(np.unique(persons[rows])) < FEWEST_ALIKE


def _turns_without_the_few(found: Insight, target: Target, persons: Ints) -> bool:
    by, within = (next(g for g in target.groupings if g.path == path) for path in (found.by, found.within))
    ahead = by.codes == next(code for code, label in enumerate(by.labels) if label == found.ahead)
    sides = [ahead, ~ahead & (by.codes < len(by))]
    for side in sides:
        for code in range(len(within) + 1):
            if _are_few(persons, cell := side & (within.codes == code)):
                side[cell] = False
    compared = np.intersect1d(*(within.codes[side] for side in sides))
    return len(compared) > 1 and target.mean(sides[0]) < target.mean(sides[1])
