"""Amounts in cents, as payment processors give them."""

from collections.abc import Iterator

from babel.numbers import get_currency_precision, is_currency

from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.files.column_types.unix_times import has_unix_times
from nbagents.sources.reading_notes import phrase


def cents(specimen: Specimen) -> Iterator[Suspicion]:
    """Whole amounts beside lower-case currency codes and Unix times. One answer holds for all of them."""
    table = specimen.table
    currency = next(filter(_holds_lower_case_codes, table.columns), None) if has_unix_times(table) else None
    if not currency:
        return
    money = [
        column
        for column in specimen.measures
        if roles.says(column, "money", "price", "total", "held_money", "side_charge") or column.name == "net"
        if not (column.unit or roles.says(column, "quantity", "averaged"))
    ]
    codes = [label.upper() for label in currency.labels]
    if not money or any(c.type != "integer" for c in money) or not any(map(get_currency_precision, codes)):
        return
    first, *rest = (column.name for column in money)
    unit, whole = ("minor units", None) if codes[1:] else (_hundredth(codes[0]), codes[0])
    evidence = phrase("seen.cents", column=first, currency=currency.name)
    yield Suspicion(first, "unit", unit, "open", evidence, [whole], alike=rest)


def _holds_lower_case_codes(column: Column) -> bool:
    are_codes = all(label.islower() and is_currency(label.upper()) for label in column.labels)
    return bool(column.labels) and are_codes and roles.says(column, "currency")


def _hundredth(code: str) -> str:
    if code == "GBP":
        return "pence"
    return f"{code} cents" if get_currency_precision(code) == 2 else f"{code} minor units"
