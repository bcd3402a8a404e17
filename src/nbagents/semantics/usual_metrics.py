"""The metrics that an analyst would take for granted in a table that states none."""

from nbagents.language.phrases import phrases_for
from nbagents.records.semantics import MeasureMeaning, Metric, TableMeaning
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.shown_units import printed_unit
from nbagents.sources.snapshots.duckdb_sql import quoted


def usual_metrics(table: Table, meaning: TableMeaning, language: str) -> dict[str, Metric]:
    if any(meaning.won.values()):  # What was quoted is no revenue.
        return {}
    return (
        _revenue(table, meaning, language)
        or _share(table, meaning, language)
        or _promoters(table, meaning, language)
    )


def _revenue(table: Table, meaning: TableMeaning, language: str) -> dict[str, Metric]:
    """Price times quantity, for a table that has both and no amount of its own."""
    numbers = [column for column in table.columns if column.name in meaning.measures]
    prices, pieces, discounts = (
        [column for column in numbers if roles.says(column, kind)] for kind in ("price", "pieces", "discount")
    )
    pieces = [column for column in pieces if column not in prices and not roles.says(column, "stock")]
    amounts = [
        c
        for c in numbers
        if (roles.says(c, "money", "total") or (roles.says(c, "value") and meaning.measures[c.name].add))
        and not (roles.says(c, "secondary", "relative") or roles.is_side_charge(c))
    ]
    if len(prices) != 1 or len(pieces) != 1 or amounts or meaning.measures[prices[0].name].per:
        return {}
    if meaning.measures[prices[0].name].add == "sum":  # It is that of the whole line.
        return {}
    if discounts[1:] or any(not 0 <= float(c.minimum or 0) <= float(c.maximum or 0) < 1 for c in discounts):
        return {}
    per = next(filter(roles.is_price_unit, table.columns), None)
    price, quantity, *discount = (f"{table.name}.{quoted(c.name)}" for c in (*prices, *pieces, *discounts))
    say = phrases_for(language, "semantics")
    means = say["revenue.net" if discount else "revenue.gross"].format(
        price=prices[0].name + (f" / {per.name}" if per else ""),
        quantity=pieces[0].name,
        discount=discounts and discounts[0].name,
    )
    share = f" * (1 - coalesce({discount[0]}, 0))" if discount else ""
    if per:
        price += f" / {table.name}.{quoted(per.name)}"
    return {
        say["revenue.bought" if roles.is_of_purchases(table) else "revenue.name"]: Metric(
            means=means, sql=f"sum({price} * {quantity}{share})", unit=printed_unit(prices[0], table)
        )
    }


def _share(table: Table, meaning: TableMeaning, language: str) -> dict[str, Metric]:
    """Marks out of those possible, or scrap out of what was made, in a table with no money or rate."""
    numbers = [column for column in table.columns if column.name in meaning.measures]
    if any(roles.says(column, "money", "price", "averaged") or column.unit == "%" for column in numbers):
        return {}
    for of_part, of_whole in (("mark", "possible"), ("spoilt", "made")):
        wholes = [
            c for c in numbers if roles.says(c, of_whole) and not roles.says(c, "spoilt", "sound", "intended")
        ]
        parts = [c for c in numbers if roles.says(c, of_part) and c not in wholes]
        if len(parts) == len(wholes) == 1 and _is_within(part := parts[0], whole := wholes[0]):
            if meaning.measures[part.name].per or meaning.measures[whole.name].per:
                continue
            say = phrases_for(language, "semantics")
            word = next(word for word in roles.words_in(part.name) if roles.says(word, of_part))
            means = say["share.means"].format(part=part.name, whole=whole.name)
            above, below = (f"{table.name}.{quoted(column.name)}" for column in (part, whole))
            metric = Metric(means=means, sql=f"100 * sum({above}) / sum({below})", unit="%")
            return {say[f"share.{of_part}"].format(part=word): metric}
    return {}


def _promoters(table: Table, meaning: TableMeaning, language: str) -> dict[str, Metric]:
    """The net promoter score, where the answer from 0 to 10 is what the table is about."""
    name, how = next(iter(meaning.measures.items()), ("", MeasureMeaning()))
    for column in (c for c in table.columns if c.name == name and c.type == "integer" and not how.weight):
        is_on_the_scale = 0 <= int(column.minimum or 0) <= 6 and (column.maximum == 10 or bool(how.missing))
        if is_on_the_scale and roles.says(column, "promoter"):
            say, answer = phrases_for(language, "semantics"), f"{table.name}.{quoted(name)}"
            points = (
                f"CASE WHEN {answer} >= 9 THEN 100 WHEN {answer} >= 7 THEN 0 WHEN {answer} >= 0 THEN -100 END"
            )
            return {
                say["promoters.name"]: Metric(
                    means=say["promoters.means"].format(column=name), sql=f"avg({points})"
                )
            }
    return {}


def _is_within(part: Column, whole: Column) -> bool:
    """With a blank in one of them, the two totals would be of different rows."""
    is_smaller = 0 <= float(part.minimum or 0) < float(part.maximum or 0) <= float(whole.maximum or 0)
    return is_smaller and part.unit == whole.unit and not part.missing + whole.missing and whole.distinct > 1
