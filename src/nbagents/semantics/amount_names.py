"""The names by which a column of numbers is one to add up."""

from babel.numbers import is_currency

from nbagents.records.tables import Column
from nbagents.sources.name_meanings import name_says, words_in


def is_named_as_an_amount(column: Column) -> bool:
    tests = (_is_booked, _is_used_up, _is_a_bare_charge)
    return name_says(column.name, "money", "quantity") or any(test(column) for test in tests)


def _is_booked(column: Column) -> bool:
    """An order's value and the hours worked add up, unlike a house's value or the hours to resolve."""
    words = words_in(column.name)
    if others := [
        word for word in words if not name_says(word, "booked", "record") and word.upper() != column.unit
    ]:
        return len(others) == 1 and (
            name_says(others[0], "hours") or (len(words) > 1 and name_says(others[0], "value"))
        )
    return False


def _is_a_bare_charge(column: Column) -> bool:
    """Postage or VAT with many different fractions is money, and no rate or number of days."""
    is_bare = all(
        name_says(word, "side_charge") or is_currency(word.upper()) for word in words_in(column.name)
    )
    is_varied = column.type == "number" and column.distinct > 20 and float(column.maximum or 0) > 1
    return (
        is_bare
        and is_varied
        and name_says(column.name, "side_charge")
        and "delivery" not in column.name.lower()
    )


def _is_used_up(column: Column) -> bool:
    """As a trip's distance, the fuel used, the days lost and the scrap are, unlike the memory used."""
    pairs = ("consumable", "used"), ("time_span", "time_off")
    is_named = name_says(column.name, "used_up") or any(
        name_says(column.name, what) and name_says(column.name, how) for what, how in pairs
    )
    is_a_tally = (
        column.type == "integer"
        and name_says(column.name, "sound", "spoilt")
        and len(words_in(column.name)) == 1
    )
    return is_a_tally or (is_named and not name_says(column.name, "placing"))
