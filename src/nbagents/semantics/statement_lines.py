"""Columns whose labels part an amount into income and costs, both written as positive numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from nbagents.records.semantics import BLANK
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statement_shape import MOST_LINES, has_statement_shape, numbers_its_records
from nbagents.sources.line_names import is_bare, kind_of_line, leaning_of_line, sign_of_line, signs_of_lines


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
    return not (kind_of_line(amount) or roles.says(amount, "quantity"))


def statement_lines(counted: CountedTables, table: Table, amount: str) -> Iterator[StatementLines]:
    """The column with the fewest labels first."""
    if not may_hold_both(amount):
        return
    columns = [
        c for c in table.columns if c.type == "text" and 2 <= c.distinct <= MOST_LINES and not c.personal
    ]
    quote = counted.backend.dialect.quote
    for column in sorted(filter(_may_hold_lines, columns), key=lambda column: column.distinct):
        cells = [quote(column.name), f"sum(CAST({quote(amount)} AS DOUBLE))"]
        totals = dict(counted.select(table.name, cells, "GROUP BY 1"))
        if blank := totals.pop(None, 0):
            totals[BLANK] = blank
        signs = signs_of_lines(sorted(totals))
        income, costs = _sides(signs)
        others = income or ([] if _is_all_costs(table) else _untold(column, signs))
        if not all(sum(totals[label] or 0 for label in side) > 0 for side in (others, costs)):
            continue
        is_plain = {1, -1} <= {signs[label] for label in signs if is_bare(label)}
        is_statement = not is_plain and has_statement_shape(counted, table, amount)
        if not (is_plain or (is_statement and _is_of_accounts(column))) and _says_what_its_rows_are(table):
            continue
        if is_plain or is_statement or {1, -1} <= set(signs.values()):
            unclear = [label for label in signs if not signs[label]]
            yield StatementLines(column, income, costs, unclear, is_plain or is_statement)


def _is_of_accounts(column: Column) -> bool:
    """A statement often leaves the column of its lines without a name."""
    return roles.says(column, "statement_column") or column.name == "column_1"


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


def _is_all_costs(table: Table) -> bool:
    """By the table's name, or by a column with labels such as Opex and Payroll."""
    whole = (c for c in table.columns if c.type == "text" and c.labels and c.is_small and not c.missing)
    return _is_named_for(table, "cost_line") or any(
        all(sign_of_line(label) < 0 for label in c.labels) for c in whole if not roles.says(c, "department")
    )


def _says_what_its_rows_are(table: Table) -> bool:
    return numbers_its_records(table) or _is_named_for(table, "record")


def _is_named_for(table: Table, kind: str) -> bool:
    """Not "income_and_expenses"."""
    is_both = roles.says(table.name, "income_line") or re.search("sales_(and|vs)_|profit", table.name)
    return roles.says(table.name, kind) and not is_both
