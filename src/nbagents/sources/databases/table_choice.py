"""Which of a database's tables to read."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import get_close_matches

from nbagents.errors import InputError
from nbagents.sources.databases.read_session import ReadSession, Relation
from nbagents.sources.names import table_name

MOST_TABLES = 20
"""A database with more must be told which to read."""
_MOST_LISTED = 100


def find_relation(name: str, relations: Sequence[Relation], *, any_schema: bool = True) -> Relation | None:
    """The one that a name means: as it is written, else without quotes or case, else in another schema."""
    bare = re.sub(r'["`\[\]]', "", name).casefold()
    tests: list[Callable[[Relation], bool]] = [
        lambda r: name == r.name,
        lambda r: name == f"{r.schema}.{r.table}",
        lambda r: name.replace('"', "") in (r.name, f"{r.schema}.{r.table}"),
        lambda r: bare in (r.name.casefold(), f"{r.schema}.{r.table}".casefold()),
        lambda r: any_schema and r.is_listed and bare in (r.table.casefold(), table_name(r.table)),
    ]
    for test in tests:
        if found := list(filter(test, relations)):
            if found[1:]:
                raise InputError(
                    f"--table {name} could mean {' or '.join(r.name for r in found)}. Say which."
                )
            return found[0]
    return None


def no_such_table(name: str, relations: Sequence[Relation], shown: str) -> InputError:
    names = {relation.name.casefold(): relation.name for relation in relations if relation.is_listed}
    close = [names[each] for each in get_close_matches(name.casefold(), names, n=5, cutoff=0)]
    advice = f" The closest are {', '.join(close)}." if close else ""
    return InputError(f"{shown} has no table or view {name} that you may read.{advice}")


def every_table(relations: Sequence[Relation], session: ReadSession, shown: str) -> list[Relation]:
    """Views repeat what the tables hold, so they are taken only where there is nothing else."""
    listed = [relation for relation in relations if relation.is_listed]
    chosen = [relation for relation in listed if not relation.is_view] or listed
    if not chosen:
        raise InputError(f"{shown} has no tables that you may read.")
    if len(chosen) <= MOST_TABLES:
        return chosen
    listed = [r if r.is_view else replace(r, rows=session.listed_rows(r)) for r in listed]
    biggest = sorted(listed, key=lambda relation: -(relation.rows or 0))[:_MOST_LISTED]
    width = max(len(relation.name) for relation in biggest)
    lines = [f"  {r.name:{width}}  {_size(r)}".rstrip() for r in listed if r in biggest]
    lines += [f"  and {len(listed) - len(biggest):,} smaller ones"] if listed[_MOST_LISTED:] else []
    raise InputError(
        f"{shown} has {len(chosen):,} tables. Name those you need with --table NAME, once for each, "
        "or give a SELECT with --query NAME=FILE.sql.\n" + "\n".join(lines)
    )


def _size(relation: Relation) -> str:
    if relation.is_view or relation.rows is None:
        return "view" if relation.is_view else ""
    return f"{relation.rows:>13,} row{'' if relation.rows == 1 else 's'}"
