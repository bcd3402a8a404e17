"""Which tables have a row per person, which columns could single one out, and their classes in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from nbagents.records.semantics import Semantics
from nbagents.records.tables import Column, PersonalKind, Table
from nbagents.sources.personal.headers import header_of
from nbagents.sources.reading_notes import in_words, listed

MOST_PEOPLE, FEWEST_ROWS_EACH = 200, 5
"""Of a column of people by whom the rows may be compared."""
FEWEST_ALIKE = 3
"""The fewest people that a group may have."""
_IDENTIFYING = ("person", "contact", "national_id")
CLASS_NAMES: dict[PersonalKind, str] = {
    "person": "person",
    "address": "address",
    "birth_date": "birth date",
    "contact": "e-mail or phone",
    "account": "account or card",
    "national_id": "national or tax number",
    "secret": "secret",
    "free_text": "free text",
}
MOST_LISTED = 20


def named_columns(tables: Sequence[Table]) -> Iterator[tuple[str, Table, Column]]:
    """Each column with its name for a reader, which has its table's if there are several."""
    for table in tables:
        for column in table.columns:
            yield f"{table.name}.{column.name}" if tables[1:] else column.name, table, column


def personal_in_words(tables: Sequence[Table]) -> str:
    """The personal columns by class, for plan review. Empty if there are none."""
    by_class: dict[str, list[str]] = {}
    for name, _, column in named_columns(tables):
        if column.personal:
            by_class.setdefault(CLASS_NAMES[column.personal], []).append(name)
    parts = [f"{in_words(listed(names, MOST_LISTED))} ({kind})" for kind, names in by_class.items()]
    return f"Personal data: {'; '.join(parts)}." if parts else ""


def is_roster(table: Table) -> bool:
    """Whether a table's rows are people, or describe them as a payroll's do."""
    subject, kinds = header_of(table.name), {column.personal for column in table.columns} - {None}
    headers = [header_of(column.name) for column in table.columns]
    is_intimate = any(header.has("about_a_person") for header in headers)
    is_of_staff = any(header.has("staff_record") for header in (subject, *headers))
    if (is_intimate or is_of_staff) and _names_people(table):
        return True
    unique = [c for c in table.columns if c.distinct >= 0.8 * table.rows and c.type in ("text", "integer")]
    ids = [header_of(column.name) for column in unique if not column.personal]
    is_of_others = subject.has("event", "thing") and not subject.ends_with("role")
    if is_of_others or any(header.has("event") and not header.has("role") for header in ids):
        return False
    has_traits = is_intimate or any(header.is_only("trait") for header in headers)
    is_keyed = subject.ends_with("role") or any(map(_is_person_id, unique))
    return (
        any(column.personal in _IDENTIFYING for column in unique)
        or (is_keyed and (has_traits or bool(kinds)))
        or (has_traits and any(header.is_only("id") for header in ids))
        or "birth_date" in kinds
    )


class People(NamedTuple):
    """Those whom a table's rows describe."""

    key: str
    """The column that tells them apart. Empty if only the rows do."""
    have_one_row: bool
    """Then a date is a fact about a person, such as their start, and gives no series of their measures."""


def people_in(name: str, tables: Mapping[str, Table], semantics: Semantics) -> People | None:
    """None unless the table has a row for each person, or for each person and period."""
    table, meaning = tables[name], semantics.of(name)
    ends = (link.ends for link in semantics.joins)
    referring = {c for start, c, end, _ in ends if start == name and end in tables and is_roster(tables[end])}
    members = [c for c in table.columns if c.name in meaning.one_row_is and c.name != meaning.time]
    if meaning.time in meaning.one_row_is:
        names = [c for c in table.columns if c.personal in _IDENTIFYING and not _is_overseer(c)]
        for member in members:
            is_named = any(0.8 * member.distinct <= c.distinct <= member.distinct for c in names)
            is_person = member.personal in _IDENTIFYING or member.name in referring or is_named
            is_other = header_of(member.name).has("thing", "event") and not _is_key(member)
            if is_person and not is_other and member.distinct < 0.8 * table.rows:
                return People(member.name, have_one_row=False)
    if not is_roster(table):
        return None
    keys = [c for c in table.columns if _is_key(c) and (c in members or not _is_overseer(c))]
    key = max(keys, key=lambda column: column.distinct, default=None)
    if key is None or key.distinct == table.rows - key.missing:
        return People("", have_one_row=True)
    return People(key.name, have_one_row=key.distinct >= 0.8 * table.rows)


def sensitive_columns(table: Table) -> set[str]:
    """Religion, diagnosis and the like, if the table names people. Only a request may compare by them."""
    if not _names_people(table):
        return set()
    names = (table.name, *(column.name for column in table.columns))
    of_patients = any(header_of(name).has("patient") for name in names)
    return {column.name for column in table.columns if _is_sensitive(column, of_patients=of_patients)}


def _is_sensitive(column: Column, *, of_patients: bool) -> bool:
    header, labels = header_of(column.name), [header_of(text) for text in column.labels]
    if header.has("sensitive") or header.is_only("sensitive_alone"):
        return True
    if of_patients and header.has("sensitive_of_patients"):
        return True
    telling = sum(label.has("sensitive_label", "sensitive_label_too") for label in labels)
    return telling >= max(2, len(labels) / 3) and any(label.has("sensitive_label") for label in labels)


def _names_people(table: Table) -> bool:
    return any(map(_is_key, table.columns))


def _is_key(column: Column) -> bool:
    # With two values, a column such as union_member is a flag.
    return column.personal in _IDENTIFYING or (_is_person_id(column) and column.distinct > 2)


def _is_overseer(column: Column) -> bool:
    return header_of(column.name).has("overseer")


def _is_person_id(column: Column) -> bool:
    header = header_of(column.name)
    return header.ends_with("role", before="id") and not header.has("attribute")


def shown_columns(table: Table, *, is_looked_up: bool = False) -> set[str]:
    """The columns whose labels the standard report may print, for the table that it analyses or a lookup."""
    sensitive = sensitive_columns(table)
    if not is_roster(table):
        few = {c.name for c in table.columns if c.personal == "person" and _are_few_people(c, table)}
        return {column.name for column in table.columns if not column.personal} - sensitive | (
            set() if is_looked_up else few
        )
    keys = [c for c in table.columns if _is_key(c) and not _is_overseer(c)]
    people = max((key.distinct for key in keys if key.distinct > table.rows / 100), default=table.rows)
    # Where the rows are the people themselves, a step can leave out each group that is too small.
    alike = 2 if people >= 0.8 * table.rows and not is_looked_up else FEWEST_ALIKE
    return {
        column.name
        for column in table.columns
        if not column.personal and not (_is_person_id(column) and column.distinct > 2)
        if column.distinct * alike <= min(people, table.rows - column.missing)
    } - sensitive


def _are_few_people(column: Column, table: Table) -> bool:
    return column.distinct <= min(MOST_PEOPLE, (table.rows - column.missing) / FEWEST_ROWS_EACH)
