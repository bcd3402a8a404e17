"""Which findings matter most."""

from collections import Counter
from collections.abc import Sequence

from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.derived_measures import is_status
from nbagents.records.insights import Measure

MOST_FINDINGS = 12
MOST_OF_A_SORT = 2
MOST_RELATIONS = 3
ASIDE = 0.35
"""The weight of a measure that the table is not mainly about."""
MOST_ASIDES = 4
REPEAT = 0.6
"""What is left of a finding's importance for each one of its sort above it."""
FAINTEST = 0.02
"""Of the first finding's importance."""


def weights_of(measures: Sequence[Measure]) -> dict[str, float]:
    """How much each measure's findings count: most for the headline, an outcome or a stated metric."""

    def weight(measure: Measure) -> float:
        if measure is measures[0] or measure.is_outcome or measure.kind == "metric":
            return 1.0
        is_trait = measure.kind == "rate" and not is_status(measure)
        own = 0.2 if is_trait else 0.8 if measure.kind in ("rate", "rows") else ASIDE
        return own if measure.table == measures[0].table else own / 4

    return {measure.name: weight(measure) for measure in measures}


def ranked(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Best first. Further labels of one column, and further relations, give way to something new."""
    seen: Counter[object] = Counter()
    scored = []
    for candidate in sorted(candidates, key=lambda c: -round(c.importance, 9)):
        found = candidate.insight
        is_relation = found.kind == "relation" and not found.where
        sort = "relation" if is_relation else (found.measure.name, found.time is None, candidate.columns)
        if seen[sort] < (MOST_RELATIONS if is_relation or found.time else MOST_OF_A_SORT):
            scored.append((round(candidate.importance * REPEAT ** seen[sort], 9), candidate))
        seen[sort] += 1
    scored.sort(key=lambda pair: -pair[0])
    found_in_order = [candidate for score, candidate in scored if score >= FAINTEST * scored[0][0]]
    asides = [
        c
        for c in found_in_order
        if c.target and max(c.target.weight, c.other.weight if c.other else 0) <= ASIDE
    ]
    return [c for c in found_in_order if c not in asides[MOST_ASIDES:]][:MOST_FINDINGS]
