"""Lists in which one sale, purchase or wage stands several times: as order, invoice and payment."""

from collections.abc import Iterator

from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, holding
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.reading_notes import excerpt, listed, phrase

_OVERLAPPING = (
    ("invoice", "settlement"),
    ("invoice", "bill"),
    ("bill", "settlement"),
    ("earning", "withheld"),
)
"""Kinds of row that hold the same money, or money that goes opposite ways."""


def not_yet_sold(column: Column) -> list[str]:
    """Its labels of quotes among orders or invoices, and of orders among invoices."""
    if not _says_what_rows_are(column):
        return []
    quotes, orders, invoices = (among(column.labels, kind) for kind in ("quote", "order", "invoice"))
    # As a status, Order and Invoice are how far one sale has got.
    are_repeated = invoices and not roles.says(column, "status")
    return [*quotes, *(orders if are_repeated else [])] if orders or invoices else []


def overlapping_kinds(specimen: Specimen) -> Iterator[Suspicion]:
    """Invoices beside their payments, or wages beside the tax on them, all as positive amounts."""
    amounts = [amount for amount in _amounts(specimen) if not specimen.meaning.measures[amount.name].sign]
    coarsest_first = sorted(filter(_says_what_rows_are, specimen.table.columns), key=lambda c: c.distinct)
    for column in (c for c in coarsest_first if amounts and not roles.says(c, "status")):
        pairs = ([_of_kind(column, kind) for kind in pair] for pair in _OVERLAPPING)
        if any(
            one and other and _have_one_sign(specimen, column, one, other, amounts[0]) for one, other in pairs
        ):
            labels = listed(map(excerpt, sorted(column.labels)))
            for amount in amounts:
                evidence = phrase("seen.versions", column=amount.name, per=column.name, labels=labels)
                yield Suspicion(amount.name, "per", column.name, "usual", evidence, [None])
            return


def _amounts(specimen: Specimen) -> list[Column]:
    summed = (column for column in specimen.measures if roles.how_to_combine(column) == "sum")
    return [column for column in summed if roles.says(column, "money", "total", "value")]


def _says_what_rows_are(column: Column) -> bool:
    """A way to pay may be called Invoice too."""
    is_named = roles.says(column, "row_kind", "status") and not roles.says(column, "card")
    return is_named and column.type == "text" and column.is_small


def _of_kind(column: Column, kind: str) -> list[str]:
    is_of_pay = kind in ("earning", "withheld")
    found = holding(column.labels, kind) if is_of_pay else among(column.labels, kind)
    # Beside Rent and Travel, Wages and Taxes are two costs.
    is_plain = (
        not is_of_pay or 2 * len(holding(column.labels, "earning", "withheld", "on_cost")) > column.distinct
    )
    return found if is_plain else []


def _have_one_sign(
    specimen: Specimen, column: Column, one: list[str], other: list[str], amount: Column
) -> bool:
    tests = (specimen.rules.is_among(column.name, labels, specimen.dialect) for labels in (one, other))
    [totals] = specimen.select([f"sum(CASE WHEN {test} THEN {specimen.quote(amount)} END)" for test in tests])
    return all(totals) and bool(totals[0] * totals[1] > 0)
