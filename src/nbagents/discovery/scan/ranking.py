"""Which findings matter most."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from nbagents.discovery.scan.candidates import Candidate
from nbagents.discovery.scan.derived_measures import is_status
from nbagents.records.insights import Measure
from nbagents.semantics.column_roles import says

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
WELL_KNOWN = 0.1
LARGE_CHANGE, LARGE_BURST = 1.3, 2
MOST_AHEAD_OF_NEWS = 2
RECENT_CHANGE, RECENT_PART = 1.15, 0.5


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
    for candidate in sorted(candidates, key=lambda c: -round(_importance(c), 9)):
        found = candidate.insight
        is_relation = found.kind == "relation" and not found.where
        sort = "relation" if is_relation else (found.measure.name, found.time is None, candidate.columns)
        if seen[sort] < (MOST_RELATIONS if is_relation or found.time else MOST_OF_A_SORT):
            scored.append((round(_importance(candidate) * REPEAT ** seen[sort], 9), candidate))
        seen[sort] += 1
    scored.sort(key=lambda pair: -pair[0])
    found_in_order = [candidate for score, candidate in scored if score >= FAINTEST * scored[0][0]]
    if news := next(filter(_is_news, found_in_order), None):
        ahead = takewhile(lambda c: c is not news and not _gives_way(c), found_in_order)
        place = min(len(list(ahead)), MOST_AHEAD_OF_NEWS)
        found_in_order.insert(place, found_in_order.pop(found_in_order.index(news)))
    if latest := next(filter(_is_recent, found_in_order), None):
        found_in_order.insert(0, found_in_order.pop(found_in_order.index(latest)))
    asides = list(filter(_is_aside, found_in_order))
    return [c for c in found_in_order if c not in asides[MOST_ASIDES:]][:MOST_FINDINGS]


def _importance(found: Candidate) -> float:
    return found.importance * (WELL_KNOWN if _is_well_known(found) else 1)


def _gives_way(found: Candidate) -> bool:
    return _is_aside(found) or _is_well_known(found) or bool(found.other) or found.family == "count"


def _is_well_known(found: Candidate) -> bool:
    """Everyone knows the working week and day, and that some products cost more than others."""
    insight = found.insight
    is_working_week = insight.grain == "weekday" and insight.peak == [1, 2, 3, 4, 5]
    is_working_day = insight.grain == "hour" and set(range(10, 15)) <= set(insight.peak)
    is_by_product = len(insight.where) == 1 and says(insight.where[0].column.column, "product")
    is_standing = insight.statistic == "mean" and not (insight.time or insight.other)
    is_a_price = (
        is_by_product and is_standing and says(insight.measure.name, "money", "price", "total", "value")
    )
    return is_working_week or is_working_day or is_a_price


def _is_aside(found: Candidate) -> bool:
    return bool(found.target and max(found.target.weight, found.other.weight if found.other else 0) <= ASIDE)


def _is_news(found: Candidate) -> bool:
    """A large change. Being recent, it has few rows, but readers know the standing differences."""
    lower, higher = sorted(map(abs, (found.insight.inside, found.insight.outside)))
    least = {"step": LARGE_CHANGE, "trend": LARGE_CHANGE, "burst": LARGE_BURST}.get(found.insight.kind)
    return least is not None and higher >= least * lower


def _is_recent(found: Candidate) -> bool:
    """A clear step or burst that began in the later half of the time, and lasts to its end."""
    if found.insight.kind not in ("step", "burst") or not found.spans:
        return False
    (start, end), (first, last) = found.spans
    lower, higher = sorted(map(abs, (found.insight.inside, found.insight.outside)))
    return bool(
        end >= last and end - start <= RECENT_PART * (end - first) and higher >= RECENT_CHANGE * lower
    )
