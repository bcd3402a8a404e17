"""From the tables and what the user has stated, to the semantics in force."""

from collections.abc import Mapping
from typing import Any

from nbagents.records.semantics import Link, MeasureMeaning, Semantics, TableMeaning, Understanding
from nbagents.semantics import column_roles
from nbagents.sources.seams import Backend


def understand(backend: Backend, stated: Mapping[str, Any]) -> Understanding:
    """`stated` is a part of a semantics.yaml, and wins over what code proposes."""
    semantics = Semantics()
    for name, table in backend.tables.items():
        measures = column_roles.measures(table)
        semantics.tables[name] = TableMeaning(
            time=next((column.name for column in column_roles.times(table)), None),
            measures={
                c.name: MeasureMeaning(add="sum" if column_roles.how_to_combine(c) == "sum" else None)
                for c in measures
                if not column_roles.is_flag(c)
            },
            outcome=next(
                (c.name for c in measures if column_roles.is_flag(c) and column_roles.says(c, "outcome")),
                None,
            ),
        )
        semantics.joins += [Link(source=f"{name}.{j.column}", to=f"{j.table}.{j.key}") for j in table.joins]
    return Understanding(semantics=Semantics.model_validate(_merged(semantics.model_dump(), stated)))


def _merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(under.get(key), Mapping)
        merged[key] = _merged(under[key], value) if both else value
    return merged
