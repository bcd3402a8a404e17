"""What a table's dates stand for: events, intentions, or only when a thing was entered."""

from collections.abc import Mapping

from nbagents.records.semantics import Link, Semantics
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles


def time_column(table: Table, semantics: Semantics) -> Column | None:
    return next((column for column in table.columns if column.name == semantics.of(table.name).time), None)


def is_only_looked_up(table: Table, tables: Mapping[str, Table], semantics: Semantics) -> bool:
    """Whether its rows are things that events refer to, as customers are and orders are not."""
    names = [link.ends[0] for link in semantics.joins if link.ends[2] == table.name != link.ends[0]]
    referring = [tables[name] for name in names if name in tables]
    dated = [other for other in referring if semantics.of(other.name).time]
    if not dated:
        return False
    if roles.says(table.name, "entity", "product"):
        return True
    lines = [other for other in referring if other not in dated]
    return not any(has_amounts(semantics, each) for each in (table, *lines)) and any(
        has_amounts(semantics, other) or other.rows > table.rows for other in dated
    )


def is_of_lines(link: Link, semantics: Semantics) -> bool:
    """Whether the rows that refer are parts of the others. A refund is an event of its own."""
    name, _, other, _ = link.ends
    is_part = roles.says(name, "line_table") or not semantics.of(name).time
    return is_part and name != other and not roles.says(name, "undoing", "void")


def has_amounts(semantics: Semantics, table: Table) -> bool:
    measures = semantics.of(table.name).measures
    return any(m.add in ("sum", "once_per") and not is_intended(name) for name, m in measures.items())


def is_intended(name: str) -> bool:
    """Whether a table, a column or a label is named as a budget or a plan."""
    return roles.says(name, "intended")
