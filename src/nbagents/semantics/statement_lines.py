"""Columns whose labels part an amount into income and costs, both written as positive numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nbagents.records.semantics import BLANK
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, labels_of, speaks_of
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statement_shape import (
    MOST_LINES,
    has_statement_shape,
    is_named_by_when,
    numbers_its_records,
)
from nbagents.sources.files.column_types.currencies import plain_currency
from nbagents.sources.line_names import is_bare, kind_of_line, leaning_of_line, sign_of_line, signs_of_lines

UNKNOWN_SHARE = 0.25
"""Income and costs are of like size, so unknown accounts with less of the total are hardly the other side."""


@dataclass(frozen=True)
class StatementLines:
    column: Column
    income: list[str]
    costs: list[str]
    unclear: list[str]
    """The labels that don't surely say which they are. With any, there is no net figure."""
    is_settled: bool
    """False for a list of transactions, whose labels may only be kinds of one thing."""

    @property
    def is_likely(self) -> bool:
        return self.is_settled or _is_of_accounts(self.column)


def may_hold_both(amount: str) -> bool:
    """A column named Revenue or Cost says which it holds."""
    return not (kind_of_line(amount) or roles.says(amount, "quantity", "one_way"))


def statement_lines(counted: CountedTables, table: Table, amount: str) -> Iterator[StatementLines]:
    """The column with the fewest labels first."""
    if not may_hold_both(amount):
        return
    for column in filter(_may_hold_lines, _label_columns(table)):
        totals = _totals(counted, table, column, amount)
        signs = signs_of_lines(sorted(totals))
        income, costs = _sides(signs)
        others = income or ([] if _is_all_costs(table, column) else _untold(column, signs))
        if not all(sum(totals[label] for label in side) > 0 for side in (others, costs)):
            continue
        is_plain = {1, -1} <= {signs[label] for label in signs if is_bare(label)}
        is_statement = not is_plain and has_statement_shape(counted, table, amount)
        if not (is_plain or (is_statement and _is_of_accounts(column))) and _says_what_its_rows_are(table):
            continue
        if is_plain or is_statement or {1, -1} <= set(signs.values()):
            unclear = [label for label in signs if not signs[label]]
            yield StatementLines(column, income, costs, unclear, is_plain or is_statement)


def unknown_accounts(counted: CountedTables, table: Table, amount: str) -> Column | None:
    """The accounts of what is laid out as a statement, if nothing shows that they are all on one side."""
    for column in filter(is_named_accounts, _label_columns(table)):
        if not _could_be_anything(amount) or _is_all_costs(table, column) or _is_of_one_trade(table):
            continue
        totals = _totals(counted, table, column, amount)
        signs, size = signs_of_lines(sorted(totals)), sum(map(abs, totals.values()))
        are_companies = 5 * sum(speaks_of(label, labels_of("company")) for label in totals) >= len(totals)
        # With costs written as negative numbers, the total is the net.
        if are_companies or sum(totals.values()) <= 0.8 * size:
            continue
        income, costs = _sides(signs)
        unknown = [
            x for x in signs if x not in (*income, *costs) and (income or not roles.says(x, "usual_cost"))
        ]
        if sum(totals[x] for x in unknown) >= UNKNOWN_SHARE * size and has_statement_shape(
            counted, table, amount
        ):
            return column
    return None


def numbered_accounts(counted: CountedTables, table: Table, amount: str) -> Column | None:
    """A ledger's account numbers, if nothing names them and their ranges may be of both sides."""
    if not _could_be_anything(amount) or _is_of_one_trade(table):
        return None
    if any(is_named_accounts(c) and not _are_numbers(c) for c in table.columns):
        return None
    for column in (c for c in table.columns if is_named_accounts(c) and 2 <= c.distinct <= MOST_LINES):
        totals, ranges = _totals(counted, table, column, amount), defaultdict[str, float](float)
        for number, total in totals.items():
            ranges[str(number)[0]] += abs(total)
        # With one side written as negative numbers, the total is the net.
        is_unsigned = sum(totals.values()) > 0.8 * (size := sum(ranges.values()))
        are_spread = max(ranges.values(), default=0) <= (1 - UNKNOWN_SHARE) * size
        if is_unsigned and are_spread and not _is_all_costs(table, column):
            return column
    return None


def _are_numbers(column: Column) -> bool:
    return column.type == "integer" or all(re.fullmatch(r"[\d .-]+", label) for label in column.labels)


def is_named_accounts(column: Column) -> bool:
    """As Account and Line item are, but not Customer account or Product line."""
    return bool(among([" ".join(roles.words_in(column.name))], "accounts"))


def _label_columns(table: Table) -> list[Column]:
    found = (
        c for c in table.columns if c.type == "text" and 2 <= c.distinct <= MOST_LINES and not c.personal
    )
    return sorted(found, key=lambda column: column.distinct)


def _totals(counted: CountedTables, table: Table, column: Column, amount: str) -> dict[str, float]:
    quote = counted.backend.dialect.quote
    cells = [quote(column.name), f"coalesce(sum(CAST({quote(amount)} AS DOUBLE)), 0)"]
    totals = dict(counted.select(table.name, cells, "GROUP BY 1"))
    if blank := totals.pop(None, 0):
        totals[BLANK] = blank
    return totals


def _could_be_anything(amount: str) -> bool:
    """As "Amount (EUR)" and "Jan Actual" could, unlike "Hours"."""
    name = " ".join(word for word in roles.words_in(amount) if not plain_currency(word.upper()))
    return is_named_by_when(amount) or is_named_by_when(name) or bool(among([name], "any_amount"))


def _is_of_one_trade(table: Table) -> bool:
    """Whether the table's name or another column shows that its rows are sales, payments or the like."""
    is_named = roles.says(table.name, "money") and not re.search("sales_and_|profit|amount", table.name)
    is_both = roles.says(table.name, "income_line") and roles.says(table.name, "cost_line")
    return (
        (is_named and not is_both)
        or _says_what_its_rows_are(table)
        or any(speaks_of(" ".join(roles.words_in(c.name)), labels_of("trade")) for c in table.columns)
    )


def _is_of_accounts(column: Column) -> bool:
    """A statement often leaves the column of its lines without a name."""
    return roles.says(column, "statement_column") or is_named_accounts(column) or column.name == "column_1"


def _may_hold_lines(column: Column) -> bool:
    """Sales and Payroll are departments too. Only a small column's labels are known without a query."""
    if roles.says(column, "department", "indicator"):
        return False
    if not column.is_small:
        return _is_of_accounts(column)
    income, costs = _sides(signs_of_lines(column.labels))
    return bool(costs and (income or _is_of_accounts(column)))


def _sides(signs: dict[str, int]) -> tuple[list[str], list[str]]:
    """The lines that are surely or likely income, and those that are costs."""
    leanings = {label: sign or leaning_of_line(label) for label, sign in signs.items()}
    return [x for x in signs if leanings[x] > 0], [x for x in signs if leanings[x] < 0]


def _untold(column: Column, signs: dict[str, int]) -> list[str]:
    """Among accounts of which a fair part are costs, those that nothing shows to be costs too."""
    untold = [x for x in signs if not (signs[x] or leaning_of_line(x) or roles.says(x, "usual_cost"))]
    has_costs = -1 in signs.values() and len(untold) <= 0.75 * len(signs)
    return [label for label in untold if label != BLANK] if has_costs and _is_of_accounts(column) else []


def _is_all_costs(table: Table, accounts: Column) -> bool:
    """By the name of the table or of its accounts, or by a column with labels such as Opex and Payroll."""
    whole = (c for c in table.columns if c.type == "text" and c.labels and c.is_small and not c.missing)
    return (
        _is_named_for(table, "cost_line")
        or kind_of_line(accounts.name) == "cost"
        or any(
            all(sign_of_line(label) < 0 for label in c.labels)
            for c in whole
            if not roles.says(c, "department")
        )
    )


def _says_what_its_rows_are(table: Table) -> bool:
    return numbers_its_records(table) or _is_named_for(table, "record")


def _is_named_for(table: Table, kind: str) -> bool:
    """Not "income_and_expenses"."""
    is_both = roles.says(table.name, "income_line") or re.search("sales_(and|vs)_|profit", table.name)
    return roles.says(table.name, kind) and not is_both
