"""The unit that a table shows for one of its numbers."""

from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.sources.files.column_types.currencies import currency_named, plain_currency


def shown_unit(measure: Column, table: Table) -> str:
    """The column's own, or the one currency that a column beside it holds."""
    if measure.unit or roles.says(measure, "quantity", "relative", "converted"):
        return measure.unit
    codes = {
        (currency_named if roles.says(c, "currency") else plain_currency)(c.labels[0].strip())
        for c in _constants(table)
        if not roles.says(c, "converted")
    }
    return min(codes - {""}) if len(codes - {""}) == 1 else ""


def printed_unit(measure: Column, table: Table) -> str:
    """The same, where that is sure. Beside a code in lower case, amounts may be in cents."""
    codes = [c for c in _constants(table) if roles.says(c, "currency") and not c.labels[0].islower()]
    is_money = roles.says(measure, "money", "price", "recurring") or measure.name.lower() == "total"
    if not (codes and is_money) or any(plain_currency(word.upper()) for word in roles.words_in(measure.name)):
        return measure.unit
    return shown_unit(measure, table)


def _constants(table: Table) -> list[Column]:
    return [c for c in table.columns if c.type == "text" and c.distinct == len(c.labels) == 1]
