"""The columns that a table's rows reach through many-to-one joins, and the SQL that gets there."""

from collections.abc import Iterable
from functools import lru_cache

from sqlglot import exp, parse_one

from nbagents.discovery.scan.naming import is_named
from nbagents.records.insights import ColumnPath, Measure
from nbagents.records.semantics import Link
from nbagents.records.tables import Column
from nbagents.semantics import column_roles
from nbagents.semantics.endings import pipeline_of
from nbagents.semantics.people import People, is_roster, people_in, shown_columns
from nbagents.semantics.querying import CountedTables
from nbagents.sources.seams import Dialect

MOST_HOPS = 3
FEWEST_ENTITIES = 20


def routes(counted: CountedTables, table: str) -> dict[str, list[Link]]:
    """The shortest chain of joins to each table that this one reaches, nearest first, itself included."""
    found: dict[str, list[Link]] = {table: []}
    for hops in range(MOST_HOPS):
        for link in counted.semantics.joins:
            start, _, end, _ = link.ends
            if start in found and len(found[start]) == hops and end in counted.backend.tables:
                found.setdefault(end, [*found[start], link])
    return found


def links_to(counted: CountedTables, table: str, paths: Iterable[ColumnPath]) -> list[Link]:
    """The joins that these columns need, each after those that it rests on."""
    reached = routes(counted, table)
    return list({link.to: link for path in paths for link in reached[path.table]}.values())


def column_at(counted: CountedTables, path: ColumnPath) -> Column:
    return next(c for c in counted.backend.tables[path.table].columns if c.name == path.column)


def dimensions(counted: CountedTables, table: str) -> list[ColumnPath]:
    """The columns that split a table's rows into a few groups, the most telling first."""
    found: list[tuple[tuple[float, ...], ColumnPath]] = []
    keys, shown = _keys(counted), nameable(counted, table)
    for name, route in routes(counted, table).items():
        other = counted.backend.tables[name]
        columns = column_roles.groupings(other)
        if pipeline_of(counted, other):  # A deal's probability only restates its stage.
            columns = [column for column in columns if not is_named(column.name, "by_stage")]
        if route and other.rows <= 2 * column_roles.FEW_GROUPS:
            # A small table's labels recur in the rows that refer to it, though not in its own.
            columns += [c for c in _naming_columns(counted, name)[:1] if c not in columns]
        for place, column in enumerate(columns):
            path = ColumnPath(table=name, column=column.name)
            is_plain = path not in keys or not (route or _naming_columns(counted, keys[path]))
            if is_plain and path in shown and not _numbers_lines(counted, path):
                is_many = column.distinct > column_roles.FEW_GROUPS
                is_sparse = column.missing > other.rows / 4
                is_late = is_many or is_sparse or _has_a_name(column, columns)
                found.append(((column.type != "text", is_late, place + len(route) / 2), path))
    return [path for _, path in sorted(found, key=lambda pair: pair[0])]


def line_dimensions(counted: CountedTables, measure: Measure) -> set[ColumnPath]:
    """If an order's total stands only on its first line, the columns that say what each line is of."""
    table = counted.backend.tables[measure.table]
    column = column_at(counted, measure.columns[0]) if measure.kind == "column" else None
    if not (column and column_roles.is_once_for_each_key(column, table)):
        return set()
    lines = (c for c in table.columns if not c.missing and is_named(c.name, "of_a_line"))
    return {ColumnPath(table=table.name, column=c.name) for c in lines}


def _has_a_name(code: Column, columns: list[Column]) -> bool:
    """As Area Code has in Area Name."""
    is_code = column_roles.is_named_id(code)
    return is_code and any(c.distinct == code.distinct and not column_roles.is_named_id(c) for c in columns)


def _numbers_lines(counted: CountedTables, path: ColumnPath) -> bool:
    """As the line of an order does. A production line, with a row for each day, is a group."""
    meaning = counted.semantics.of(path.table)
    is_in_key = path.column in meaning.one_row_is[1:] and meaning.time not in meaning.one_row_is
    return is_in_key and column_at(counted, path).type == "integer" and column_roles.says(path.column, "line")


def entities(counted: CountedTables, table: str) -> list[ColumnPath]:
    """The columns of many recurring names or ids, such as customers. A name stands for its table's key.

    Their rows may be counted, but `nameable` says whose labels may be printed.
    """
    rows, found = counted.backend.tables[table].rows, []
    for name, route in routes(counted, table).items():
        other = counted.backend.tables[name]
        if route and other.rows < rows:
            names = [c for c in _naming_columns(counted, name) if c.distinct == other.rows]
            start, column, _, _ = route[-1].ends
            found.append(
                ColumnPath(table=name, column=names[0].name)
                if names
                else ColumnPath(table=start, column=column)
            )
        found += [ColumnPath(table=name, column=column.name) for column in column_roles.entities(other)]
    people = (
        c for c in counted.backend.tables[table].columns if c.personal == "person" and c.type != "other"
    )
    found += [ColumnPath(table=table, column=c.name) for c in people if c.distinct >= FEWEST_ENTITIES]
    return [path for path in dict.fromkeys(found) if column_at(counted, path).personal in (None, "person")]


def nameable(counted: CountedTables, table: str) -> set[ColumnPath]:
    """The columns whose labels a finding on `table` may print. None stands for a person of a roster."""
    tables = {name: counted.backend.tables[name] for name in routes(counted, table)}
    rosters = {name for name, each in counted.backend.tables.items() if is_roster(each)}
    hidden = {path for path, target in _keys(counted).items() if target in rosters}
    if people := people_of(counted, table):
        own = (c.name for c in tables[table].columns if c.personal or c.name == people.key)
        hidden |= {ColumnPath(table=table, column=column) for column in own}
    return {
        ColumnPath(table=name, column=column)
        for name, each in tables.items()
        for column in shown_columns(each, is_looked_up=name != table)
    } - hidden


def people_of(counted: CountedTables, table: str) -> People | None:
    return people_in(table, counted.backend.tables, counted.semantics)


def time_of(counted: CountedTables, measure: Measure) -> ColumnPath | None:
    """The column that places a measure's rows in time. A duration is placed by its start.

    A loan's present balance has no place in time: by the loan's own date, it only shows how old the loan is.
    Nor has the mean of an odometer, which can only rise.
    """
    if measure.kind == "duration":
        return measure.columns[0]
    if measure.own_time:
        return measure.own_time
    if measure.kind == "column":
        source = measure.columns[0]
        is_dial = measure.add == "mean" and column_roles.says(source.column, "dial")
        if is_dial or column_roles.is_holding(
            column_at(counted, source), counted.backend.tables[source.table]
        ):
            return None
    for name in routes(counted, measure.table):
        if time := counted.semantics.of(name).time:
            return ColumnPath(table=name, column=time)
    return None


def members_of(counted: CountedTables, table: str) -> list[ColumnPath]:
    """In a table with one row for each member and time, the columns that tell the members apart."""
    meaning = counted.semantics.of(table)
    names = meaning.one_row_is if meaning.time in meaning.one_row_is else []
    return [ColumnPath(table=table, column=name) for name in names if name != meaning.time]


def from_sql(counted: CountedTables, table: str, paths: Iterable[ColumnPath]) -> str:
    """The FROM clause, keyword included, that keeps each of a table's rows once and reaches these columns."""
    quote = counted.backend.dialect.quote
    clause = f"FROM {quote(table)}"
    for link in links_to(counted, table, paths):
        start, column, end, key = map(quote, link.ends)
        clause += f" LEFT JOIN {end} ON {start}.{column} = {end}.{key}"
    return clause


def column_sql(path: ColumnPath, dialect: Dialect) -> str:
    return f"{dialect.quote(path.table)}.{dialect.quote(path.column)}"


@lru_cache(maxsize=1024)
def value_sql(value: str, dialect: Dialect) -> str:
    """A measure's `value` or `weight` in a dialect, as a double. Dividing by zero gives a missing number."""
    tree = exp.paren(parse_one(value, "duckdb"))
    # Innermost first, so that each replacement holds those below it.
    for node in reversed(list(tree.walk())):
        if isinstance(node, exp.Anonymous) and node.name.lower() == "days_between":
            start, end = (exp.TimeToUnix(this=exp.cast(e, "TIMESTAMP")) for e in node.expressions)
            node.replace(exp.paren(exp.Div(this=exp.paren(end - start), expression=exp.convert(86400))))
        elif isinstance(node, exp.Anonymous):
            day, last = (exp.cast(e, "DATE") for e in node.expressions)
            node.replace(day > last)
        elif isinstance(node, exp.Div):
            node.set("expression", exp.Nullif(this=node.expression.copy(), expression=exp.convert(0)))
        elif isinstance(node, exp.Column) and not isinstance(node.parent, exp.Predicate | exp.Anonymous):
            node.replace(exp.cast(node, "DOUBLE"))  # Whole numbers could overflow in a product.
    return exp.cast(tree, "DOUBLE").sql(dialect.parser, identify=True)


def _keys(counted: CountedTables) -> dict[ColumnPath, str]:
    """The columns at either end of a join, each with the table that is referred to."""
    ends = [link.ends for link in counted.semantics.joins]
    return {
        ColumnPath(table=table, column=column): other
        for start, source, other, key in ends
        if other in counted.backend.tables
        for table, column in ((start, source), (other, key))
    }


def _naming_columns(counted: CountedTables, table: str) -> list[Column]:
    """The columns that name a table's rows in words, without being its key."""
    found, keys = counted.backend.tables[table], _keys(counted)
    return [
        column
        for column in found.columns
        if column.type == "text"
        and not column.personal
        and not column.missing
        and column.distinct >= max(2, 0.9 * found.rows)
        and column.mean_length <= column_roles.LONGEST_LABEL
        and ColumnPath(table=table, column=column.name) not in keys
    ]
