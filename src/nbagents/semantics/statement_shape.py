"""Whether a table is a statement, with a row for each line and period, or a list of individual records."""

from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.outline import names_a_period
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.version_names import names_only_a_version, split_version
from nbagents.sources.line_names import kind_of_line

MOST_LINES = 300
ONE_EACH = 0.9
"""The share of rows that must differ in their line or period, since a statement may repeat a few."""
FILLED = 0.8
"""With several dates in a month, the share of all lines and dates that must have a row."""


def is_named_by_when(amount: str) -> bool:
    """As "Jan", "Actual" and "Jan Actual" are, which don't say what they are of."""
    return names_only_a_version(amount) or names_a_period(split_version(amount)[1])


def numbers_its_records(table: Table) -> bool:
    """Whether a column such as `order_id` says what the rows are."""
    return any(
        roles.is_named_id(c) and roles.says(c, "record") and not c.missing and c.distinct > table.rows / 10
        for c in table.columns
    )


def has_statement_shape(counted: CountedTables, table: Table, amount: str) -> bool:
    """About one row for each line, period and entity."""
    meaning, dialect = counted.semantics.of(table.name), counted.backend.dialect
    time = next((c for c in table.columns if c.name == meaning.time and c.distinct > 1), None)
    keys = [
        dialect.quote(c.name)
        for c in table.columns
        if c.type in ("text", "integer") and c.name not in meaning.measures and c is not time
        if c.distinct <= table.rows / 2 or _names_lines(c, amount)
    ]
    if not keys or (not time and numbers_its_records(table)):
        return False
    when = [dialect.quote(time.name)] if time else []
    counts = [f"count(DISTINCT {dialect.fingerprint}({', '.join(each)}))" for each in (keys, keys + when)]
    [(rows, lines, cells)] = counted.select(table.name, ["count(*)", *counts])
    if cells < ONE_EACH * rows:
        return False
    if not time:
        return True
    return bool(cells >= FILLED * lines * time.distinct) or (
        _is_by_period(time) and not numbers_its_records(table)
    )


def _names_lines(column: Column, amount: str) -> bool:
    """Of a column whose labels seldom recur, whether they are lines and not each record's own name."""
    if column.type != "text" or column.distinct > MOST_LINES or roles.says(column, "record"):
        return False
    if roles.says(column, "statement_column", "department", "grouping", "period"):
        return True
    are_lines = 3 * sum(bool(kind_of_line(label)) for label in column.labels) >= len(column.labels) > 0
    return are_lines or (is_named_by_when(amount) and not roles.is_named_id(column))


def _is_by_period(time: Column) -> bool:
    """Whether there is at most one date a month."""
    if roles.is_year(time):
        return True
    first, last = (12 * int(str(day)[:4]) + int(str(day)[5:7]) for day in (time.minimum, time.maximum))
    return time.distinct <= last - first + 1
