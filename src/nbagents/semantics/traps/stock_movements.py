"""Quantities that are all positive, beside a column that says whether the goods came in or went out."""

from collections.abc import Iterator

from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, folded, labels_of, speaks_of
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.reading_notes import excerpt, listed, phrase

MOST_KINDS = 30


def movement_column(specimen: Specimen) -> Column | None:
    """The column of movement types that leaves the fewest directions open, in a table of quantities."""
    if not any(roles.says(column, "quantity") for column in _amounts(specimen)):
        return None
    found = [
        column
        for column in specimen.table.columns
        if column.type in ("text", "integer") and 2 <= column.distinct == len(column.labels) <= MOST_KINDS
        if column.name not in specimen.meaning.measures and _holds_movements(column)
    ]
    return min(found, key=lambda c: len(_going(c, "")) / c.distinct, default=None)


def movements(specimen: Specimen, kinds: Column) -> Iterator[Suspicion]:
    """The net, if every type has a direction. Otherwise the types are kept apart."""
    out, unclear = _going(kinds, "out"), _going(kinds, "")
    is_traded = any(_says(label, "traded") for label in kinds.labels)
    for amount in _amounts(specimen):
        if _has_signs(specimen, amount, kinds):
            continue
        if len(unclear) < kinds.distinct:
            evidence = phrase("seen.movements", column=amount.name, by=kinds.name)
        else:
            evidence = phrase("seen.unsigned", column=amount.name, sign=kinds.name)
        # What is bought is valued at cost, and what is sold at its price.
        if unclear or (is_traded and not roles.says(amount, "quantity")):
            cautions = [phrase("seen.no_direction", labels=listed(map(excerpt, unclear)))] * bool(unclear)
            yield Suspicion(amount.name, "per", kinds.name, "usual", evidence, [None], cautions=cautions)
        else:
            yield Suspicion(amount.name, "sign", kinds.name, "usual", evidence, [None], {"negative": out})


def _amounts(specimen: Specimen) -> list[Column]:
    return [
        column
        for column in specimen.measures
        if not roles.says(column, "relative", "level", "stock")
        and (roles.how_to_combine(column) == "sum" or folded(column.name) in labels_of("any_amount"))
    ]


def _holds_movements(column: Column) -> bool:
    if roles.says(column, "status") or _says(column.name, "stage"):
        return False
    ins, outs = _going(column, "in"), _going(column, "out")
    either = [label for label in _going(column, "") if _says(label, "stock_either", "undoing")]
    if not (ins or outs):
        return folded(column.name) in labels_of("movement_type")
    if ins and outs:
        return 2 * len([*ins, *outs, *either]) > column.distinct
    # Sales and their returns are no warehouse's movements.
    is_stock = not all(_says(label, "traded") for label in [*ins, *outs])
    return is_stock and bool(either) and _says(column.name, "movement_type", "movement")


def _going(column: Column, way: str) -> list[str]:
    return sorted(label for label in column.labels if _way(label) == way)


def _way(label: str) -> str:
    """Either "in" or "out", or "" if the label doesn't say."""
    ways = [way for way in ("in", "out") if among([label], f"stock_{way}")]
    if not ways and not _says(label, "undoing"):
        last = folded(label).replace("-", " ").rpartition(" ")[2]
        ways = [way for way in ("in", "out") if last == way or _says(label, f"stock_{way}")]
    return ways[0] if len(ways) == 1 else ""


def _says(text: str, *kinds: str) -> bool:
    return any(speaks_of(text, labels_of(kind)) for kind in kinds)


def _has_signs(specimen: Specimen, amount: Column, kinds: Column) -> bool:
    """Whether what goes out is negative already. Corrections alone may be, among positive issues."""
    if float(amount.minimum or 0) >= 0:
        return False
    by = specimen.quote(kinds)
    means = specimen.select([by, f"avg({specimen.quote(amount)})"], f"GROUP BY {by}")
    outgoing = [mean or 0 for label, mean in means if _way(str(label)) == "out"]
    return max(outgoing, default=0) <= 0
