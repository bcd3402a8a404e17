"""Statements about the tables, as nested dicts in the shape of semantics.yaml, and `--means` items."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from nbagents.errors import InputError
from nbagents.records.semantics import ENDINGS, DateMeaning, MeasureMeaning
from nbagents.records.tables import Column, Table
from nbagents.sources.names import loose

Statement = dict[str, Any]
Place = tuple[str | int, ...]

BY_COLUMN = ("leave_out", "count", *ENDINGS)
"""The keys of a table that hold a list of labels for each column."""
GROWING_LISTS = ("leave_out", "missing", *ENDINGS)
"""Next month may bring a label that the user's list lacks, so code adds to these."""
ENDING_DATES = ("closed_on", "won_on", "left_on")
LISTS = ("one_row_is", "periods", *BY_COLUMN, "missing", "negative", "also_per", "flows")
_TABLE_KEYS = ("one_row_is", "time", "duplicates", "periods", "outcome", "headline", *ENDING_DATES)
_COLUMN_KEYS = tuple(
    dict.fromkeys([*BY_COLUMN, "personal", *MeasureMeaning.model_fields, *DateMeaning.model_fields])
)
_NONE = "none"


def place_of(table: Table, column: str, key: str) -> Place:
    """Where semantics.yaml holds one key of a table, or of one of its columns."""
    if not column:
        return "tables", table.name, key
    if key in (*BY_COLUMN, "personal"):
        return "tables", table.name, key, column
    is_date = any(each.name == column and each.type in ("date", "datetime") for each in table.columns)
    return "tables", table.name, "dates" if is_date else "measures", column, key


def statement(place: Place, value: Any) -> Statement:
    for key in reversed(place):
        value = {key: value}
    return dict(value)


def merged(under: Mapping[str, Any], *overs: Mapping[str, Any]) -> Statement:
    """Later statements win, key by key. An empty one clears what is under it."""
    result = dict(under)
    for key, value in (item for over in overs for item in over.items()):
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both and (value or key != "compare_within") else value
    return result


def leaves(stated: Mapping[str, Any], place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each key that holds a value of its own, with that value."""
    for key, value in stated.items():
        if isinstance(value, Mapping) and key != "compare_within" and place != ("metrics",):
            yield from leaves(value, (*place, key))
        else:
            yield (*place, key), value


def counting_what_was_dropped(stated: Statement, before: Mapping[str, Any]) -> Statement:
    """A list that the user has shortened, with the labels that they took off as ones that count."""
    earlier, additions = dict(leaves(before)), []
    for place, labels in leaves(stated):
        if labels and place[3:] and (place[2] if len(place) == 4 else place[-1]) in GROWING_LISTS:
            counted = (*place[:2], "count", place[3])
            dropped = [
                label for label in (*earlier.get(counted, ()), *earlier.get(place, ())) if label not in labels
            ]
            additions += [statement(counted, dropped)] if dropped or earlier.get(counted) else []
    return merged(stated, *additions)


def as_item(table: str, column: str, key: str, value: Any) -> str:
    """A reading as `--means` takes it."""
    text = "|".join(map(str, value)) if isinstance(value, list) else value
    return f"{'.'.join(filter(None, [table, column, key]))}={text or _NONE}"


def from_item(item: str, tables: Sequence[Table]) -> Statement:
    """Reads `[TABLE.][COLUMN.]KEY=VALUE`. A list's items are parted by `|`, and `none` clears a key."""
    target, _, text = item.partition("=")
    target, _, key = target.strip().rpartition(".")
    text = text.strip()
    if key == "year_starts":
        return statement(("calendar", key), text)
    if not text or key not in (*_TABLE_KEYS, *_COLUMN_KEYS):
        raise InputError(
            f"Bad option --means {item}. Write TABLE.COLUMN.KEY=VALUE with one of {', '.join(_COLUMN_KEYS)}; "
            f"or TABLE.KEY=VALUE with one of {', '.join(_TABLE_KEYS)}."
        )
    table, column = _target(item, target, tables, has_column=key in _COLUMN_KEYS)
    parts = [] if text.lower() == _NONE else [part.strip() for part in text.split("|")]
    value: Any = parts if key in LISTS else text if parts else None
    if key in ENDINGS and parts:
        _require_a_label(item, next(each for each in table.columns if each.name == column), parts)
    if key == "personal":
        value = re.sub(r"[ -]", "_", text.lower())
    if key == "compare_within":
        value = dict(part.partition(":")[::2] for part in parts)
    return statement(place_of(table, column, key), value)


def _require_a_label(item: str, column: Column, labels: Sequence[str]) -> None:
    """With a mistyped label, no row would ever have ended."""
    if (
        column.type == "text"
        and column.is_small
        and set(map(loose, labels)).isdisjoint(map(loose, column.labels))
    ):
        raise InputError(f"Bad option --means {item}: {column.name} holds only {', '.join(column.labels)}.")


def _target(item: str, target: str, tables: Sequence[Table], *, has_column: bool) -> tuple[Table, str]:
    columns = {
        table.name: table.columns if has_column else [Column(name="", type="text")] for table in tables
    }
    found = [
        (table, column.name)
        for table in tables
        for column in columns[table.name]
        if loose(target) in (loose(column.name), loose(f"{table.name}.{column.name}".removesuffix(".")))
    ]
    if len(found) == 1:
        return found[0]
    known = [f"{name}.{column.name}".removesuffix(".") for name in columns for column in columns[name]]
    closest = ", ".join(get_close_matches(target, known, n=3, cutoff=0))
    raise InputError(
        f"--means {item} names {'several' if found else 'no'} {'columns' if has_column else 'tables'} here. "
        f"The closest are {closest}."
    )
