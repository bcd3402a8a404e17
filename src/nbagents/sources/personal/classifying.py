"""The class of personal data in each column of a table, from the names and a few values of each."""

import re
from collections.abc import Mapping, Sequence

from nbagents.records.tables import Column, ColumnType, PersonalKind
from nbagents.sources.personal.code_columns import (
    are_unknown_identifiers,
    is_role_id,
    kind_by_header,
    kind_by_plain_header,
    kind_by_values,
)
from nbagents.sources.personal.column_sample import ColumnSample, sample_of
from nbagents.sources.personal.headers import header_of
from nbagents.sources.personal.people_columns import (
    are_birth_dates,
    holds_people,
    locates_someone,
    spans_lifetimes,
)
from nbagents.sources.personal.people_names import (
    share_names,
)
from nbagents.sources.personal.remark_columns import is_free_text

_FIELD_VALUES = 30
_OF_ONE_PERSON = ("person", "contact", "national_id", "birth_date")


def classify(
    table: str, rows: int, columns: Sequence[Column], values: Mapping[str, Sequence[str]]
) -> dict[str, PersonalKind]:
    """The personal columns of a table. `values` has some distinct values of each column, as text."""
    samples = [sample for c in columns if (sample := sample_of(c, values.get(c.name, ()), rows)).values]
    found = {s.column.name: kind for s in samples if (kind := _by_itself(s))}
    subject, headers = header_of(table), [header_of(column.name) for column in columns]
    is_intimate = "birth_date" in found.values() or any(header.has("about_a_person") for header in headers)
    is_of_things = subject.has("thing") and not (is_intimate or subject.has("role", "remarks", "event"))
    speaks_of_people = (
        is_intimate
        or subject.has("role")
        or bool({"contact", "national_id"} & {*found.values()})
        or any(header.is_about("own_name") for header in headers)
    )
    for sample in (s for s in samples if s.column.type == "text" and s.column.name not in found):
        if holds_people(sample, is_of_things=is_of_things, speaks_of_people=speaks_of_people):
            found[sample.column.name] = "person"
        elif is_free_text(sample, is_of_things=is_of_things):
            found[sample.column.name] = "free_text"
    named = [value for s in samples if found.get(s.column.name) == "person" for value in s.values]
    for sample in (s for s in samples if named and s.column.type == "text" and s.column.name not in found):
        if not sample.header.has("thing", "attribute", "place") and share_names(sample.values, named):
            found[sample.column.name] = "person"
    has_people = subject.ends_with("role") or bool({"person", "contact"} & {*found.values()})
    for sample in (s for s in samples if s.column.name not in found):
        if locates_someone(sample, has_people=has_people and not is_of_things):
            found[sample.column.name] = "address"
        elif has_people and spans_lifetimes(sample):
            found[sample.column.name] = "birth_date"
    people = max((c.distinct for c in columns if found.get(c.name) in _OF_ONE_PERSON), default=0)
    if not is_of_things and (is_intimate or subject.ends_with("role") or people >= 0.8 * rows):
        key = _key_of(columns)
        for sample in (s for s in samples if s.column.name not in (*found, key)):
            if are_unknown_identifiers(sample, people or rows):
                found[sample.column.name] = "account" if sample.header.has("account") else "national_id"
    return {column.name: found[column.name] for column in columns if column.name in found}


def class_of(name: str, kind: ColumnType, values: Sequence[str]) -> PersonalKind | None:
    """The class of a column that stands alone, by some of its distinct values."""
    length = sum(map(len, values)) / max(len(values), 1)
    column = Column(name=name, type=kind, distinct=len(values), mean_length=length)
    return classify("", len(values), [column], {name: values}).get(name)


def _by_itself(sample: ColumnSample) -> PersonalKind | None:
    if sample.column.type == "other":
        return _by_fields(sample)
    if sample.column.type == "boolean":
        return None
    if are_birth_dates(sample):
        return "birth_date"
    if sample.column.type in ("text", "integer"):
        return kind_by_header(sample) or kind_by_values(sample) or kind_by_plain_header(sample)
    return kind_by_plain_header(sample)


def _by_fields(sample: ColumnSample) -> PersonalKind | None:
    """The class of the first personal field in lists and records, which come as `[a, b]` or `{'k': a}`."""
    fields: dict[str, dict[str, None]] = {}
    for value in (value for value in sample.values if value.startswith(("[", "{"))):
        for piece in re.split(r"[\[\]{}]|, ", value):
            key, _, cell = piece.rpartition("': ")
            fields.setdefault(f"{sample.column.name} {key}", {})[cell.strip("'")] = None
    kinds = (class_of(name, "text", list(cells)[:_FIELD_VALUES]) for name, cells in fields.items())
    return next((kind for kind in kinds if kind not in (None, "free_text")), None)


def _key_of(columns: Sequence[Column]) -> str:
    """The column by which a table of people knows its rows: one that is named so, or else the first."""
    ids = (c for c in columns if header_of(c.name).is_only("id") or is_role_id(header_of(c.name)))
    return next(ids, columns[0]).name if columns else ""
