"""Columns whose labels part an amount into income and costs, both written as positive numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

from nbagents.records.semantics import BLANK
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.querying import CountedTables
from nbagents.sources.line_names import kind_of_line, sign_of_line

MOST_LINES = 300


@dataclass(frozen=True)
class StatementLines:
    column: Column
    income: list[str]
    costs: list[str]
    unclear: list[str]
    """The labels that don't surely say which they are. With any, there is no net figure."""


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
        income, costs = _sides(sorted(totals))
        if all(sum(totals[label] or 0 for label in side) > 0 for side in (income, costs)):
            unclear = [label for label in sorted(totals) if not sign_of_line(label)]
            yield StatementLines(column, income, costs, unclear)


def _may_hold_lines(column: Column) -> bool:
    """Sales and Payroll are departments too. Only a small column's labels are known without a query."""
    if roles.says(column, "department", "indicator"):
        return False
    return all(_sides(column.labels)) if column.is_small else roles.says(column, "statement_column")


def _sides(labels: list[str]) -> tuple[list[str], list[str]]:
    kinds = {label: kind_of_line(label) for label in labels}
    return (
        [label for label in labels if kinds[label] == "income"],
        [label for label in labels if kinds[label] in ("cost", "likely_cost")],
    )
