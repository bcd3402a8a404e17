"""Amounts that another column qualifies: with their currency, their unit or their direction."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nbagents.records.semantics import Basis
from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.book_sides import debits_and_credits
from nbagents.semantics.label_roles import among, are_versions, folded, has_result, labels_of
from nbagents.semantics.shown_units import own_currency
from nbagents.semantics.statement_balance import balanced_lines
from nbagents.semantics.statement_lines import (
    StatementLines,
    is_named_accounts,
    may_hold_both,
    numbered_accounts,
    statement_lines,
    unknown_accounts,
)
from nbagents.semantics.statement_shape import is_named_by_when
from nbagents.semantics.traps.balances import columns_of_balances
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.semantics.traps.stock_movements import movement_column, movements
from nbagents.semantics.traps.unit_labels import in_units_of, unknown_numbers, what_is_measured
from nbagents.sources.files.column_types.currencies import currency_named, plain_currency
from nbagents.sources.line_names import sign_of_line
from nbagents.sources.reading_notes import excerpt, listed, phrase

_COMMON_CURRENCIES = "usd eur gbp jpy cny krw chf cad aud inr brl mxn sek"
_NAMES_MONEY = re.compile(r"(?i)\beuros?\b|doll?[aá]r|\b(usd|eur|gbp)\b|달러|유로|ドル|ユーロ|美元|欧元")


def units(specimen: Specimen) -> Iterator[Suspicion]:
    """Amounts in several currencies, quantities in several units, and values of several indicators."""
    columns = [c for c in specimen.table.columns if c.type == "text" and 2 <= c.distinct <= 300]
    numbers = [c for c in specimen.table.columns if c.name in specimen.meaning.measures and c.type != "text"]
    taken: set[str] = set()
    for column in sorted(columns, key=lambda c: not (roles.says(c, "indicator") or are_versions(c.labels))):
        if len(set(map(folded, column.labels))) < 2:
            continue
        # "Price currency", as the reader names it too, speaks of the price alone.
        own = [
            c for c in specimen.table.columns if c.type in ("integer", "number") and _is_named_for(column, c)
        ]
        # A unit that the cells state leaves only versions to tell apart.
        measures = own or _qualified_by(
            specimen, column, [c for c in numbers if not c.unit or are_versions(column.labels)]
        )
        seen = "versions" if are_versions(column.labels) else "mixed"
        is_unit = measures and seen == "mixed" and not _holds_currencies(column)
        test = what_is_measured(specimen, column) if is_unit else None
        # An amount has one unit, whatever versions it comes in.
        for measure in (m for m in measures if seen == "versions" or m.name not in taken):
            taken |= {measure.name} if seen == "mixed" else set()
            labels = listed(map(excerpt, sorted(column.labels)))
            cautions = specimen.ending_early([column.name]) if seen == "versions" else []
            evidence = phrase(f"seen.{seen}", column=measure.name, per=column.name, labels=labels)
            whole = _in_one_currency(specimen, measure, numbers) if _holds_currencies(column) else []
            for by in filter(None, [test, column]):
                yield Suspicion(
                    measure.name, "per", by.name, "usual", evidence, [None], follows=whole, cautions=cautions
                )


def _in_one_currency(specimen: Specimen, amount: Column, numbers: list[Column]) -> list[str]:
    """As "Amount (GBP)" is beside "Amount". It covers every row, and so leads."""
    return [
        column.name
        for column in numbers
        if column is not amount and _is_converted(specimen, column)
        if set(roles.words_in(column.name)) & set(roles.words_in(amount.name))
        if roles.how_to_combine(column) == "sum" and column.missing <= amount.missing
        if roles.is_side_charge(column) == roles.is_side_charge(amount)
    ]


def _is_named_for(column: Column, measure: Column) -> bool:
    rest = column.name.removeprefix(measure.name)
    return rest != column.name and len(roles.words_in(rest)) == 1 and roles.says(rest, "currency", "unit")


def _qualified_by(specimen: Specimen, column: Column, numbers: list[Column]) -> list[Column]:
    values = [c for c in numbers if roles.says(c, "value")]
    if are_versions(column.labels):
        return [c for c in numbers if not roles.says(c, "averaged")]
    if _holds_currencies(column):
        money = [c for c in numbers if roles.says(c, "money", "price", "total", "value", "stock")]
        money = [c for c in money if not roles.says(c, "quantity")] or unknown_numbers(numbers)
        money = [c for c in money if own_currency(c, specimen.table) in (None, column)]
        return [c for c in money if not _is_converted(specimen, c)]
    if measured := in_units_of(specimen, column, numbers):
        return measured
    # As `obs_type` says what `obs_value` is.
    *stem, last = roles.words_in(column.name) or [""]
    typed = [c for c in values if stem and last == "type" and roles.words_in(c.name)[:-1] == stem]
    # As Result indicator says what Results and Cost per result count.
    counted = [
        c
        for c in numbers
        if stem and set(stem) <= {word.removesuffix("s") for word in roles.words_in(c.name)}
    ]
    return (values or counted) if roles.says(column, "indicator") else typed


def _holds_currencies(column: Column) -> bool:
    if roles.says(column, "currency"):
        return True
    if all(plain_currency(label.strip().upper()) for label in column.labels):
        return True
    # The names of all currencies take a while to load, so most columns are ruled out first.
    if not any(_NAMES_MONEY.search(label) for label in column.labels):
        return False
    return sum(bool(currency_named(label.strip())) for label in column.labels) >= 0.8 * len(column.labels)


def _is_converted(specimen: Specimen, column: Column) -> bool:
    """Whether an amount is in one currency, by its own column of currencies, its name or a rate beside it."""
    own = own_currency(column, specimen.table)
    if own and (own.distinct == 1 or len(roles.words_in(own.name)) > 1):
        return own.distinct == 1
    names_one = any(word in _COMMON_CURRENCIES.split() for word in roles.words_in(column.name))
    return names_one or roles.says(column, "converted") or _is_times_the_rate(specimen, column)


def _is_times_the_rate(specimen: Specimen, column: Column) -> bool:
    """A rate may be quoted either way, so the converted amount is the one that it doesn't make vary."""
    rates = [c.name for c in specimen.measures if roles.says(c, "converted") and roles.says(c, "averaged")]
    if not rates or column not in specimen.measures or column.name in rates:
        return False
    others = [c.name for c in specimen.measures if c is not column and c.name not in rates]
    logs = specimen.sample[[column.name, rates[0], *others]].abs().replace(0, np.nan).apply(np.log)
    own, rate = logs[column.name], logs[rates[0]]
    return any(
        (abs((own - logs[name]).abs() - rate.abs())[rate.abs() > 0.02] < 0.01).mean() > 0.9
        and abs(own.cov(rate)) < abs(logs[name].cov(rate))
        for name in others
    )


def directions(specimen: Specimen) -> Iterator[Suspicion]:
    """Amounts that are all positive, beside a column that says debit or credit."""
    if debits_and_credits(specimen.table) or columns_of_balances(specimen):
        return
    unsigned = [
        column
        for column in specimen.measures
        if float(column.minimum or 0) >= 0 and not roles.says(column, "relative", "level", "stock")
    ]
    named = [column.name for column in unsigned if roles.how_to_combine(column) == "sum"]
    amounts = named or [column.name for column in unsigned[:1]]
    if any(map(is_named_by_when, amounts)):
        amounts += [name for name in specimen.meaning.measures if is_named_by_when(name)]
    texts = [column for column in specimen.table.columns if column.type == "text"]
    found = {c.name: _direction(c, specimen) for c in texts if 2 <= c.distinct <= 6}
    sure = {name for name, (negative, basis) in found.items() if negative and basis == "usual"}
    if (kinds := movement_column(specimen)) and sure <= {kinds.name}:
        yield from movements(specimen, kinds)
        return
    if any(has_result(column.labels) for column in texts):
        # Such lines are kept apart as they are written.
        texts = [column for column in texts if not among(column.labels, "outgoing")]
    elif read := list(_income_and_costs(specimen, sure)):
        yield from read
        return
    for column in (column for column in texts if column.name in found):
        negative, basis = found[column.name]
        unclear = sorted(set(column.labels) - set(among(column.labels, "outgoing", "incoming")))
        is_unclear = basis == "open" and among(column.labels, "outgoing")
        cautions = [phrase("seen.no_direction", labels=listed(map(excerpt, unclear)))] if is_unclear else []
        for measure in dict.fromkeys(amounts) if negative else []:
            evidence = phrase("seen.unsigned", column=measure, sign=column.name)
            yield Suspicion(
                measure,
                "sign",
                column.name,
                basis,
                evidence,
                [None],
                {"negative": negative},
                cautions=cautions,
            )


def journals(specimen: Specimen) -> Iterator[Suspicion]:
    """In double entry, the amounts of all accounts together come to nothing."""
    named = (c for c in specimen.table.columns if c.distinct > 1 and is_named_accounts(c))
    accounts = min(named, key=lambda column: column.type != "text", default=None)
    for amount in (c for c in specimen.measures if accounts and roles.nets_out(c)):
        cell = specimen.quote(amount)
        [(net, size)] = specimen.select([f"sum({cell})", f"sum(abs({cell}))"])
        if accounts and size and abs(net) < 1e-6 * size:
            evidence = phrase("seen.journal", column=amount.name, by=accounts.name)
            yield Suspicion(amount.name, "per", accounts.name, "proven", evidence, [None], {"add": "sum"})


def _income_and_costs(specimen: Specimen, directing: set[str]) -> Iterator[Suspicion]:
    """One reading for all amounts, unless another column is surely `directing` them."""
    measures = specimen.meaning.measures
    amounts = [
        name
        for name, measure in measures.items()
        if (measure.add == "sum" or (not measure.add and is_named_by_when(name))) and may_hold_both(name)
    ]
    # The first may be a month to come, with nothing in it yet.
    filled = [c.name for c in specimen.table.columns if c.name in amounts and c.distinct > 1]
    first = next((name for name in amounts if name in filled), None)
    found = list(statement_lines(specimen.counted, specimen.table, first)) if first else []
    lines = min(found, key=lambda each: (not each.is_settled, bool(each.unclear)), default=None)
    if not first or not directing <= ({lines.column.name} if lines and lines.is_settled else set()):
        return
    # What the user says of one of a statement's columns holds for the others.
    stated = next((measures[name] for name in amounts if measures[name].negative), None)
    if not (lines or stated):
        yield from _untold_lines(specimen, first, amounts)
    if lines and not (stated or lines.is_settled):  # One question settles them all.
        yield replace(_reading(first, lines), alike=[name for name in amounts if name != first])
        return
    for name in amounts:
        if stated and is_named_by_when(name) and not measures[name].sign:
            evidence = phrase("seen.income_and_costs", column=name, by=stated.sign)
            signed = {"negative": stated.negative, "add": "sum"}
            yield Suspicion(name, "sign", stated.sign, "usual", evidence, [None], signed)
        elif lines and ((read := _reading(name, lines)).key == "sign" or not measures[name].sign):
            yield read


def _untold_lines(specimen: Specimen, first: str, amounts: list[str]) -> Iterator[Suspicion]:
    """Lines whose names don't show both sides are kept apart if their figures or their layout suggest it."""
    periods = specimen.meaning.periods
    first = periods[-1] if first in periods else first
    alike = [name for name in amounts if name != first and is_named_by_when(name)]
    basis: Basis
    if by := balanced_lines(specimen, [first, *alike]):
        basis, seen = "usual", "balanced"
    elif accounts := (
        unknown_accounts(specimen.counted, specimen.table, first)
        or numbered_accounts(specimen.counted, specimen.table, first)
    ):
        by, basis, seen = accounts.name, "open", "perhaps_statement"
    else:
        return
    evidence = phrase(f"seen.{seen}", column=first, by=by)
    yield Suspicion(first, "per", by, basis, evidence, [None], {"add": "sum"}, alike=alike)


def _reading(amount: str, lines: StatementLines) -> Suspicion:
    """The net, if the lines say of every row which it is. Otherwise they are kept apart."""
    by = lines.column.name
    basis: Basis = "usual" if lines.is_settled else "open"
    if not lines.is_settled:
        examples = {"income": excerpt(lines.income[0]), "cost": excerpt(lines.costs[0])}
        evidence = phrase("seen.sides_or_kinds", column=amount, by=by, **examples)
    elif any(map(sign_of_line, lines.income)) or not lines.unclear:
        evidence = phrase("seen.income_and_costs", column=amount, by=by)
    else:
        evidence = phrase("seen.perhaps_income", column=amount, by=by)
    cautions = [phrase("seen.no_direction", labels=listed(map(excerpt, lines.unclear)))] * bool(lines.unclear)
    if lines.unclear and lines.is_likely:
        return Suspicion(amount, "per", by, basis, evidence, [None], {"add": "sum"}, cautions=cautions)
    value, other = (by, None) if lines.is_likely else (None, by)
    signed = {"negative": lines.costs, "add": "sum"}
    return Suspicion(amount, "sign", value, basis, evidence, [other], signed, cautions=cautions)


def _direction(column: Column, specimen: Specimen) -> tuple[list[str], Basis]:
    """The labels that count against the total, and how sure that is."""
    labels, says_so = sorted(column.labels), roles.says(column, "direction")
    if (outgoing := among(labels, "outgoing")) and (incoming := among(labels, "incoming")):
        return outgoing, "usual" if len(outgoing) + len(incoming) == len(labels) else "open"
    debits = among(labels, "debit")
    # Debit and credit are kinds of card too.
    if debits and len(debits) < len(among(labels, "debit", "credit")) == len(labels):
        is_ledger = says_so or any(roles.says(other, "ledger") for other in specimen.table.columns)
        return ([], "open") if roles.says(column, "card") else (debits, "usual" if is_ledger else "open")
    for first, second in (labels, labels[::-1]) if len(labels) == 2 else []:
        if folded(f"{first}/{second}") in labels_of("direction_letters"):
            return [first], "usual" if says_so else "open"
    return [], "open"
