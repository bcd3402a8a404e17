"""The columns that come in pairs in books of account: Debit and Credit, and Opening and Closing."""

from collections.abc import Sequence

from babel.numbers import is_currency

from nbagents.records.tables import Column, Table
from nbagents.semantics.label_roles import among
from nbagents.sources.line_names import end_of_line
from nbagents.sources.name_meanings import name_says, words_in


def debits_and_credits(table: Table) -> list[Column]:
    """Two columns of amounts that are named alike but for their side, or else none."""
    numbers = [c for c in table.columns if c.type in ("integer", "number") and not c.personal]
    kinds = ["money", "value", "total"]
    if not any(column.type in ("date", "datetime") for column in table.columns):
        kinds += ["stock", "closing_line"]  # These wouldn't add up over time.
    named: dict[tuple[str, ...], dict[str, Column]] = {}
    for column in numbers:
        words = [word for word in words_in(column.name) if not is_currency(word.upper())]
        for side in ("debit", "credit"):
            rest = [word for word in words if not among([word, word.removesuffix("s")], side)]
            if rest != words and all(name_says(word, *kinds) for word in rest):
                named.setdefault(tuple(rest), {})[side] = column
    pair = next((list(sides.values()) for _, sides in sorted(named.items()) if len(sides) == 2), [])
    # Beside one amount, whole numbers on both sides of each row are the accounts that it is booked to.
    are_accounts = all(c.type == "integer" and not c.missing and float(c.minimum or 0) > 0 for c in pair)
    has_amount = any(name_says(c.name, "money") for c in numbers if c not in pair)
    return [] if are_accounts and has_amount else pair


def opening_and_closing(names: Sequence[str]) -> tuple[str, str] | None:
    """The two columns of a roll-forward that hold its balances."""
    ends = {end_of_line(name): name for name in reversed(names)}
    return (ends["opening"], ends["closing"]) if {"opening", "closing"} <= ends.keys() else None
