"""Which calculations `--validate priority` checks."""

from collections.abc import Sequence

from nbagents.records.results import Calculation
from nbagents.verification.definitions import builds_on


def worth_checking(calculations: Sequence[Calculation]) -> list[Calculation]:
    """All of high importance and the first of the rest, with whatever their checks must build on."""
    high, medium, low = (
        [item for item in calculations if item.importance == importance]
        for importance in ("high", "medium", "low")
    )
    if len(calculations) > 50:
        chosen = high + medium[:10]
    elif len(calculations) > 20:
        chosen = high + medium[:15]
    else:
        chosen = high + medium + low[:5]
    for item in chosen:  # Grows as it goes.
        chosen += [other for other in calculations if other not in chosen and builds_on(item, other.name)]
    return chosen
