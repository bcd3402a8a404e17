"""Which tables have a row per person, and which columns could single a person out."""

from nbagents.records.tables import Column, Table
from nbagents.sources.personal.headers import header_of

MOST_PEOPLE, FEWEST_ROWS_EACH = 200, 5
"""Of a column of people by whom the rows may be compared."""
FEWEST_ALIKE = 3
"""The fewest people that a group may have."""
_IDENTIFYING = ("person", "contact", "national_id")


def is_roster(table: Table) -> bool:
    """Whether a table's rows are people, or describe them as a payroll's do."""
    subject, kinds = header_of(table.name), {column.personal for column in table.columns}
    headers = {column.name: header_of(column.name) for column in table.columns}
    unique = [c for c in table.columns if c.distinct >= 0.8 * table.rows and c.type in ("text", "integer")]
    if any(header.has("about_a_person") for header in headers.values()) and (
        kinds & {*_IDENTIFYING} or any(h.has("role") and h.has("id") for h in headers.values())
    ):
        return True
    if subject.has("event") or any(headers[c.name].has("event") and not c.personal for c in unique):
        return False
    is_keyed = any(headers[c.name].ends_with("role", before="id") for c in unique if not c.personal)
    is_named = any(column.personal in _IDENTIFYING for column in unique)
    if subject.has("thing") and not subject.ends_with("role"):
        return False
    has_traits = any(header.has("trait", "about_a_person") for header in headers.values())
    is_of_people = subject.ends_with("role") and bool(kinds & {*_IDENTIFYING} or has_traits)
    has_row_id = any(headers[c.name].is_only("id") for c in unique)
    return (
        is_named
        or is_of_people
        or (is_keyed and (has_traits or bool(kinds - {None})))
        or (has_row_id and has_traits)
        or "birth_date" in kinds
    )


def may_be_shown(column: Column, table: Table) -> bool:
    """Whether the standard report may name the values of a column of the table that it analyses."""
    filled = table.rows - column.missing
    if column.personal:
        are_few = column.distinct <= min(MOST_PEOPLE, filled / FEWEST_ROWS_EACH)
        return column.personal == "person" and are_few and not is_roster(table)
    if not is_roster(table):
        return True
    header = header_of(column.name)
    return column.distinct * FEWEST_ALIKE <= filled and not (header.has("role") and header.has("id"))
