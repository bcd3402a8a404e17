"""Taking the values of personal columns out of a table's profile and its reading notes."""

import re
from collections.abc import Mapping, Sequence

from nbagents.records.tables import Column, PersonalKind, Table
from nbagents.sources.personal.classifying import classify
from nbagents.sources.personal.headers import header_of
from nbagents.sources.personal.quoted_cells import unquote_columns, unquote_layout


def mark_personal(table: Table, values: Mapping[str, Sequence[str]], earlier: Table | None = None) -> None:
    """Classifies a table's columns by some `values` of each. What was personal in `earlier` stays so."""
    before = {c.name: c.found_personal for c in (earlier or table).columns if c.found_personal}
    found = before | classify(table.name, table.rows, table.columns, values)
    for column in table.columns:
        column.found_personal = found.get(column.name)
        if column.found_personal:
            withhold(table, column, column.found_personal)
    if tells_of_people(table):
        unquote_columns(table)
    if table.excluded or any(column.personal and column.type == "text" for column in table.columns):
        people = [v for name, kind in found.items() if kind == "person" for v in values.get(name, ())]
        unquote_layout(table, set(re.findall(r"\w{2,}", " ".join(people))))


def tells_of_people(table: Table) -> bool:
    """Whether any cell may be somebody's own, as a salary is beside a name or a staff number."""
    return any(column.personal or header_of(column.name).has("about_a_person") for column in table.columns)


def mark_from_labels(table: Table, private: Sequence[str]) -> None:
    """Classifies a table of format 1, whose rows may be gone. Its `private` columns have no labels."""
    for column in (column for column in table.columns if column.name in private):
        is_secret = header_of(column.name).has("secret", "pin", "token")
        column.found_personal = "secret" if is_secret else "contact"
    mark_personal(table, {column.name: column.labels for column in table.columns})


def withhold(table: Table, column: Column, kind: PersonalKind) -> None:
    """Gives a column its class, and removes its values from all that describes it."""
    column.personal, column.labels = kind, []
    column.minimum = column.maximum = column.mean = None
    column.words = column.words if kind == "free_text" else None
    unquote_columns(table)
