"""The unit that a table shows for one of its numbers."""

from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.sources.files.column_types.currencies import currency_named, plain_currency


def shown_unit(measure: Column, table: Table) -> str:
    """The column's own, or the one currency that a column beside it holds."""
    own = own_currency(measure, table)
    if (
        measure.unit
        or roles.says(measure, "quantity", "relative")
        or (roles.says(measure, "converted") and not own)
    ):
        return measure.unit
    codes = {
        (currency_named if roles.says(c, "currency") else plain_currency)(c.labels[0].strip())
        for c in _constants(table)
        if c is own or not (own or roles.says(c, "converted"))
    }
    varies = any(c.type == "text" and c.distinct > 1 and roles.says(c, "currency") for c in table.columns)
    is_sure = own or not varies
    return min(codes - {""}) if is_sure and len(codes - {""}) == 1 else ""


def printed_unit(measure: Column, table: Table) -> str:
    """The same, where that is sure. Beside a code in lower case, amounts may be in cents."""
    codes = [c for c in _constants(table) if roles.says(c, "currency") and not c.labels[0].islower()]
    is_money = roles.says(measure, "money", "price", "recurring") or measure.name.lower() == "total"
    is_money = is_money or (roles.says(measure, "value") and roles.how_to_combine(measure) == "sum")
    if not (codes and is_money) or any(plain_currency(word.upper()) for word in roles.words_in(measure.name)):
        return measure.unit
    return shown_unit(measure, table)


def own_currency(measure: Column, table: Table) -> Column | None:
    """Of several columns of currencies, the one that is named like an amount."""
    currencies = [c for c in table.columns if c.type == "text" and roles.says(c, "currency")]
    words = set(roles.words_in(measure.name))
    alike = [c for c in currencies if words & set(roles.words_in(c.name))]
    bare = [c for c in currencies if len(roles.words_in(c.name)) == 1]
    return found[0] if currencies[1:] and len(found := alike or bare) == 1 else None


def _constants(table: Table) -> list[Column]:
    return [c for c in table.columns if c.type == "text" and c.distinct == len(c.labels) == 1]
