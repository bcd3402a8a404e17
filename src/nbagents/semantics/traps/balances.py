"""Statements whose lines are balances, which add up neither with other lines nor over time."""

from collections.abc import Iterator

from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.book_sides import debits_and_credits
from nbagents.semantics.label_roles import among
from nbagents.semantics.statement_shape import MOST_LINES, has_statement_shape
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.line_names import end_of_line, is_bare_end, kind_of_line, side_of_balance
from nbagents.sources.reading_notes import excerpt, listed, phrase

HELD_SHARE = 0.6
"""Of a balance sheet's accounts, at least so many have names that belong in one."""


def balance_lines(specimen: Specimen) -> Iterator[Suspicion]:
    """A balance sheet, or an opening or closing balance among the movements of a period."""
    amounts = _amounts(specimen)
    if not amounts or not (found := _lines(specimen, amounts[0])):
        return
    (column, labels, held), (first, *alike) = found, amounts
    evidence = phrase("seen.balances", by=column.name, labels=listed(map(excerpt, held)))
    adding: dict[str, object] = {"add": "sum"}
    if specimen.meaning.time:
        adding = {"add": "last", "flows": [label for label in labels if label not in held]}
    yield Suspicion(first, "per", column.name, "usual", evidence, [None], adding, alike=alike)
    # With periods that aren't dates, the latest can't be told.
    for period in (c for c in specimen.labels if roles.says(c, "period") and not specimen.meaning.time):
        yield Suspicion(first, "per", period.name, "usual", evidence, [None], alike=alike)


def trial_balances(specimen: Specimen) -> Iterator[Suspicion]:
    """A trial balance at several dates may hold each period's movements, or all of them so far."""
    table, sides = specimen.table, [c.name for c in debits_and_credits(specimen.table)]
    time = next((c for c in table.columns if c.name == specimen.meaning.time and c.distinct > 1), None)
    if not (sides and time and (roles.says(table.name, "trial_balance") or roles.says(time, "snapshot"))):
        return
    if has_statement_shape(specimen.counted, table, sides[0]):
        evidence = phrase("seen.perhaps_balances", column=sides[0])
        yield Suspicion(sides[0], "add", "last", "open", evidence, ["sum"], alike=sides[1:])


def columns_of_balances(specimen: Specimen) -> set[str]:
    """Those that `balance_lines` has kept apart. Their lines are neither totals nor signs."""
    apart = {measure.per for measure in specimen.meaning.measures.values()}
    found = _lines(specimen, amounts[0]) if any(apart) and (amounts := _amounts(specimen)) else None
    return {found[0].name} & apart if found else set()


def _amounts(specimen: Specimen) -> list[str]:
    """The latest period comes first, since its reading speaks for all."""
    sides = [column.name for column in debits_and_credits(specimen.table)]
    return [
        name
        for name, measure in specimen.meaning.measures.items()
        if measure.add != "mean" and name not in sides and not roles.says(name, "movement", "relative")
        if not kind_of_line(name)
    ]


def _lines(specimen: Specimen, amount: str) -> tuple[Column, list[str], list[str]] | None:
    """The column of lines, its labels, and those that are balances. Sections come before their accounts."""
    texts = [
        c
        for c in specimen.table.columns
        if c.type == "text" and 2 <= c.distinct <= MOST_LINES and not c.personal
    ]
    has_totals = any(roles.says(label, "total") for c in texts for label in c.labels)
    for column in sorted(texts, key=lambda c: c.distinct, reverse=has_totals):
        if not any(end_of_line(label) or roles.says(label, "claim_line") for label in column.labels):
            continue
        rows = dict(specimen.select([specimen.quote(column), "count(*)"], "GROUP BY 1 ORDER BY 1"))
        labels = [label for label in rows if label is not None]
        # A bank statement's one opening balance is no line of its own.
        ends = [label for label in _ends(labels) if 2 * rows[label] >= max(rows.values())]
        held = ends or (labels if _is_balance_sheet(labels) else [])
        if held and has_statement_shape(specimen.counted, specimen.table, amount):
            return column, labels, held
    return None


def _ends(labels: list[str]) -> list[str]:
    """Opening and Closing alone may be shifts or stages, unless movements stand between them."""
    ends = [label for label in labels if end_of_line(label)]
    movements = [x for x in labels if among([x], "incoming", "outgoing") or roles.says(x, "moving_line")]
    return ends if not all(map(is_bare_end, ends)) or min(len(ends), len(movements)) > 1 else []


def _is_balance_sheet(labels: list[str]) -> bool:
    sides = [side for side in map(side_of_balance, labels) if side]
    has_flows = any(kind_of_line(x) in ("income", "cost") and not side_of_balance(x) for x in labels)
    # Payable and Receivable alone are kinds of invoice.
    is_whole = len(labels) > 2 or not any(roles.says(label, "unclear_line") for label in labels)
    return len(set(sides)) == 2 and len(sides) >= HELD_SHARE * len(labels) and is_whole and not has_flows
