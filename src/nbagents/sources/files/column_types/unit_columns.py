"""A column of currencies or units, added beside numbers that mix them."""

from collections.abc import Collection
from functools import partial

from nbagents.sources.files.column_types.number_columns import units_written
from nbagents.sources.files.column_types.numbers import to_units
from nbagents.sources.files.column_types.stated_units import dimension_of
from nbagents.sources.files.column_types.text_columns import TextColumn, TypedColumn
from nbagents.sources.names import column_names, loose
from nbagents.sources.reading_notes import listed, phrase


def unit_column_name(column: TextColumn, names: Collection[str], earlier: Collection[str]) -> str:
    """The name of the column to add, or "" for none. `earlier` has the loose names of the replaced table."""
    options = [column_names([*names, f"{column.name} {word}"])[-1] for word in ("currency", "unit")]
    if kept := next((name for name in options if loose(name) in earlier), ""):
        return kept
    written = set(units_written(column)) - {""}
    # Scripts written for one currency would add up several.
    if len(written) < 2 or (column.earlier and not column.given):
        return ""
    kinds = set(map(dimension_of, written))
    if kinds == {"money"}:
        return options[0]
    is_one_kind = len(kinds) == 1 and kinds != {""}
    return options[1] if is_one_kind or column.is_declared("number", "integer") else ""


def add_unit_column(column: TextColumn, typed: TypedColumn, name: str) -> None:
    typed.beside = name, TypedColumn(convert=partial(to_units, leeway=column.leeway))
    units = listed(unit or phrase("bare_numbers") for unit in units_written(column))
    typed.decisions.append(column.note("unit_column", "text", units=units, added=name, caution=True))
