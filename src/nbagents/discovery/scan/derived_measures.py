"""The measures that an analyst would derive from a table's columns."""

from itertools import permutations
from math import log

from nbagents.discovery.scan.joining import column_at, column_sql, entities, from_sql, routes, value_sql
from nbagents.discovery.scan.naming import is_named, snake_case
from nbagents.records.insights import ColumnPath, Measure
from nbagents.records.semantics import Label, MeasureMeaning
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles, label_roles
from nbagents.semantics.label_roles import as_written
from nbagents.semantics.outline import MOST_STATUSES
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.shown_units import printed_unit

MOST_DATES = 5
MOST_DURATIONS = 3
IN_ORDER = 0.95
"""Two dates make a span if this share of rows has them in order."""


def reference(path: ColumnPath) -> str:
    """A column as a measure's `value` names it."""
    return ".".join('"' + part.replace('"', '""') + '"' for part in (path.table, path.column))


def among(path: ColumnPath, labels: list[Label], then: str, otherwise: str) -> str:
    written = ("'" + x.replace("'", "''") + "'" if isinstance(x, str) else str(x).upper() for x in labels)
    return f"CASE WHEN {reference(path)} IN ({', '.join(written)}) THEN {then} ELSE {otherwise} END"


def column_measure(table: Table, column: Column, meaning: MeasureMeaning) -> Measure:
    def path(name: str) -> ColumnPath:
        return ColumnPath(table=table.name, column=name)

    columns, value = [path(column.name)], reference(path(column.name))
    sign = next((c for c in table.columns if c.name == meaning.sign), None)
    if sign and meaning.negative:
        columns.append(path(sign.name))
        value = among(columns[1], as_written(sign, meaning.negative), f"0 - {value}", value)
    weights = [path(meaning.weight)] if meaning.weight and meaning.add == "mean" else []
    return Measure(
        kind="column",
        name=snake_case(column.name),
        table=table.name,
        columns=columns + weights,
        value=value,
        add=meaning.add or "mean",
        weight="".join(map(reference, weights)),
        key=meaning.key or "",
        per=path(meaning.per) if meaning.per else None,
        unit=meaning.unit or printed_unit(column, table),
    )


def unsigned(measure: Measure) -> Measure:
    """A column's numbers as they are written, whichever way they count."""
    return measure.model_copy(update={"columns": measure.columns[:1], "value": reference(measure.columns[0])})


def sales_measures(counted: CountedTables, table: Table, plain: list[Measure]) -> list[Measure]:
    """Price times quantity, unless a column already holds it, and the margin over a cost."""

    def find(kind: str, *unless: str, joined: bool = False) -> ColumnPath | None:
        for name in routes(counted, table.name) if joined else [table.name]:
            other = counted.backend.tables[name]
            for c in column_roles.settled(other):
                is_named_so = is_named(c.name, kind) and not is_named(c.name, *unless)
                if (
                    is_named_so
                    and c.type in ("integer", "number")
                    and c.mean
                    and column_roles.can_measure(c, other)
                ):
                    return ColumnPath(table=name, column=c.name)
        return None

    def mean(path: ColumnPath) -> float:
        return abs(column_at(counted, path).mean or 1)

    quantity = find("pieces", "price", "cost")
    price = find("price", "cost", "revenue", "side_amount", joined=True)
    stated = find("revenue", "cost", "outlay", "pieces", "side_amount", "margin", "fraction")
    if not stated and any(m.columns[0] == price and m.add == "sum" for m in plain):
        stated, price = price, None  # It is that of the whole line.
    revenue = next((m for m in plain if m.columns[0] == stated and m.add == "sum"), None)
    is_level = any(m.columns[0] == quantity and m.add == "last" for m in plain)
    found = []
    has_value = any(m.add != "mean" and column_roles.says(m.columns[0].column, "value") for m in plain)
    if not (stated or has_value) and price and quantity and not is_level:
        revenue = _product(counted, price, quantity, find("discount"))
        found.append(revenue)
    cost = find("cost", "side_amount", joined=True)
    has_margin = not (find("margin") or (stated and not price and _is_no_sale(table, stated.column)))
    if revenue and cost and has_margin and not _is_per_something_else(cost.column, quantity):
        whole = mean(stated) if stated else mean(revenue.columns[0]) * mean(revenue.columns[1])
        # A cost is of one unit or of the row, whichever brings it nearer to the revenue.
        is_unit = cost.table != table.name or "unit" in column_roles.words_in(cost.column)
        is_unit = is_unit or "per" in column_roles.words_in(cost.column)
        if quantity and (
            is_unit or abs(log(mean(cost) * mean(quantity) / whole)) < abs(log(mean(cost) / whole))
        ):
            costs = [cost, quantity]
        else:
            costs = [] if is_unit else [cost]
        if costs:
            value = f"{revenue.value} - {' * '.join(map(reference, costs))}"
            if stated and _is_written_negative(counted, cost, stated):
                # Such a ledger also has purchases, which are no cost of a sale.
                value = among(stated, [0], "NULL", f"{reference(stated)} + {reference(cost)}")
            columns = list(dict.fromkeys([*revenue.columns, *costs]))
            changes = {"kind": "margin", "name": "margin", "columns": columns, "value": value}
            found.append(revenue.model_copy(update=changes))
    return found


def _is_written_negative(counted: CountedTables, cost: ColumnPath, revenue: ColumnPath) -> bool:
    """Whether most sales have a cost below zero."""
    if cost.table != revenue.table or float(column_at(counted, cost).minimum or 0) >= 0:
        return False
    spent, earned = (counted.backend.dialect.quote(path.column) for path in (cost, revenue))
    [(most,)] = counted.select(cost.table, [f"2 * count_if({spent} < 0) > count(*)"], f"WHERE {earned} > 0")
    return bool(most)


def _is_no_sale(table: Table, amount: str) -> bool:
    """A bare total or amount may be a claim, a bill or a grant, unless something speaks of selling."""
    if is_named(amount, "takings"):
        return False
    names = (table.name, *(column.name for column in table.columns))
    is_sum = any(c.name == amount and column_roles.is_sum_of_the_amounts(c, table) for c in table.columns)
    return is_sum or not any(column_roles.says(name, "sale") or is_named(name, "selling") for name in names)


def _is_per_something_else(cost: str, quantity: ColumnPath | None) -> bool:
    """A cost per click or per mile is not the cost of what was sold."""
    each = " ".join(column_roles.words_in(cost)).partition("per ")[2]
    own = column_roles.words_in(quantity.column) if quantity else []
    return bool(each) and not (is_named(each, "each") or each in [word.removesuffix("s") for word in own])


def _product(
    counted: CountedTables, price: ColumnPath, quantity: ColumnPath, discount: ColumnPath | None
) -> Measure:
    table = counted.backend.tables[price.table]
    per = [
        ColumnPath(table=table.name, column=c.name) for c in table.columns if column_roles.is_price_unit(c)
    ]
    columns = [price, quantity, *per[:1]]
    value = f"{' / '.join(map(reference, [price, *per[:1]]))} * {reference(quantity)}"
    if discount:
        off = column_at(counted, discount)
        is_percent = "%" in off.unit or is_named(off.name, "fraction")
        lowest, highest = float(off.minimum or 0), float(off.maximum or 0)
        if lowest >= 0 and not column_roles.is_flag(off) and highest <= (100 if is_percent else 1):
            columns.append(discount)
            value += f" * (1 - coalesce({reference(discount)}, 0){' / 100' if highest > 1 else ''})"
    meaning = counted.semantics.of(price.table).measures.get(price.column) or MeasureMeaning()
    return Measure(
        kind="product",
        name="value" if column_roles.is_of_purchases(counted.backend.tables[quantity.table]) else "revenue",
        table=quantity.table,
        columns=columns,
        value=value,
        per=ColumnPath(table=price.table, column=meaning.per) if meaning.per else None,
        unit=meaning.unit or printed_unit(column_at(counted, price), table),
    )


def durations(counted: CountedTables, table: Table) -> list[Measure]:
    """The days from one date to another that nearly always follows it."""
    dates = [
        ColumnPath(table=table.name, column=c.name)
        for c in column_roles.settled(table)
        if c.type in ("date", "datetime")
        and c.distinct > 1
        and not c.personal
        and not is_named(c.name, "no_span")
    ]
    spans = [
        Measure(
            kind="duration",
            name=snake_case(f"days {start.column} to {end.column}"),
            table=table.name,
            columns=[start, end],
            value=f"days_between({reference(start)}, {reference(end)})",
            add="mean",
            unit="days",
        )
        for start, end in permutations(dates[:MOST_DATES], 2)
    ]
    if not spans:
        return []
    dialect, cells = counted.backend.dialect, []
    for place, span in enumerate(spans):
        days = value_sql(span.value, dialect)
        start, end = (f"CAST({column_sql(path, dialect)} AS DATE)" for path in span.columns)
        cells += [
            f"avg(CASE WHEN {end} >= {start} THEN 1e0 WHEN {end} < {start} THEN 0e0 END) AS ordered{place}",
            f"avg({days}) AS mean{place}, max({days}) - min({days}) AS spread{place}",
        ]
    seen = counted.aggregate(f"SELECT {', '.join(cells)} {from_sql(counted, table.name, [])}").to_pylist()[0]
    found = [
        span
        for place, span in enumerate(spans)
        if (seen[f"ordered{place}"] or 0) >= IN_ORDER
        and seen[f"mean{place}"] > 0
        and seen[f"spread{place}"] > _slack(counted, span)
        and not _is_in_a_column(table, seen[f"mean{place}"])
    ]
    time = counted.semantics.of(table.name).time
    return sorted(found, key=lambda span: span.columns[0].column != time)[:MOST_DURATIONS]


def _is_in_a_column(table: Table, days: float) -> bool:
    """Whether a column such as Duration has about so many days, with both ends or without weekends."""
    named = (c for c in table.columns if c.mean and column_roles.says(c, "duration"))
    return any(0.6 * days <= (column.mean or 0) <= days + 1.05 for column in named)


def _slack(counted: CountedTables, span: Measure) -> int:
    """From a time of day to a bare date, a fixed term varies by up to a day."""
    return len({column_at(counted, path).type for path in span.columns}) - 1


def rates(counted: CountedTables, table: Table) -> list[Measure]:
    """The share of rows with a yes, or with a status: the outcome's first, then those of statuses."""
    meaning, found = counted.semantics.of(table.name), []
    for column in column_roles.settled(table):
        if column_roles.says(column, "indicator") and any(
            m.per == column.name for m in meaning.measures.values()
        ):
            continue
        path = ColumnPath(table=table.name, column=column.name)
        left_out = as_written(column, meaning.leave_out.get(column.name, []))
        for place, labels in enumerate(_counted_labels(column, left_out, column.name == meaning.outcome)):
            counts = among(path, labels, "1", "0")
            is_plain = column.type != "text" or label_roles.among([str(labels[0])], "affirmative")
            found.append(
                Measure(
                    kind="rate",
                    name=snake_case(f"{column.name if is_plain else labels[0]} rate"),
                    table=table.name,
                    columns=[path],
                    labels=labels,
                    value=f"CASE WHEN {reference(path)} IS NULL THEN NULL ELSE {counts} END",
                    add="mean",
                    keep=[column.name] if set(labels) & set(left_out) else [],
                    is_outcome=column.name == meaning.outcome and not place,
                )
            )
    return sorted(found, key=lambda rate: (not rate.is_outcome, not is_status(rate)))


def is_status(rate: Measure) -> bool:
    """Whether a rate is of how things turned out, and not of a trait such as being a member."""
    name = rate.columns[0].column
    is_result = column_roles.says(name, "outcome") or is_named(name, "status", "setback", "subject")
    return rate.is_outcome or is_result or any(is_named(str(label), "setback") for label in rate.labels)


def _counted_labels(column: Column, left_out: list[Label], is_outcome: bool) -> list[list[Label]]:
    if column.personal or not 2 <= column.distinct <= MOST_STATUSES:
        return []
    if column_roles.is_flag(column):
        return [[True if column.type == "boolean" else 1]]
    if column.type != "text":
        return []
    yes: list[Label] = [*label_roles.among(column.labels, "affirmative")]
    if column.distinct == 2 and len(yes) == 1 and label_roles.among(column.labels, "negative"):
        return [yes]
    is_named_so = is_outcome or is_named(column.name, "status")
    setbacks = [
        x
        for x in column.labels
        if is_named(x, "setback") or label_roles.among([x], "void", "unpaid", "not_held")
    ]
    if is_outcome and (won := label_roles.holding(column.labels, "won")):
        return [[*won]]
    if setbacks and (
        is_named_so or left_out or column.distinct == 2 or is_named(column.name, "maybe_status")
    ):
        return [[label] for label in setbacks[:3]]
    is_trait = "marital" in column_roles.words_in(column.name)
    return [[label] for label in column.labels[1:4]] if is_named_so and not is_trait else []


def per_entity(counted: CountedTables, table: Table) -> list[Measure]:
    """Rows for each customer, manager and the like. Its value is 1 a row, to be added up by entity."""
    keys = {link.source for link in counted.semantics.joins}
    found = []
    for path in entities(counted, table.name):
        column = column_at(counted, path)
        is_owner = column_roles.says(column, "entity") or is_named(column.name, "owner")
        if (is_owner or f"{path.table}.{path.column}" in keys) and 2 * column.distinct <= table.rows:
            name = snake_case(f"rows per {path.column}")
            found.append(Measure(kind="per_entity", name=name, table=table.name, columns=[path], add="mean"))
    return found[:2]
