"""What a run could count on, and new data may break: a key is unique, and an excluded column is gone."""

from collections.abc import Iterator

from nbagents.records.tables import Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statements import as_item, place_of
from nbagents.semantics.surprises.table_versions import Surprise, TableVersions, as_option
from nbagents.sources.names import loose

ROWS_TO_SHOW_A_KEY = 50
"""In fewer rows, a column may have been unique by chance."""


def returning_columns(old: Table, new: Table) -> Iterator[Surprise]:
    """A new column, where an excluded one is missing. It needs no semantics, and shows no value."""
    notes = [said for decision in new.decisions for said in decision.phrases if said["phrase"] == "excluded"]
    present = [name for said in notes if isinstance(said["columns"], list) for name in said["columns"]]
    gone = [name for name in old.excluded if loose(name) not in {loose(str(each)) for each in present}]
    known = {loose(column.name) for column in old.columns} | {loose(getattr(new.origin, "column", ""))}
    for name in (column.name for column in new.columns if gone and loose(column.name) not in known):
        yield Surprise(
            f"{new.source} lacks the excluded column {' and '.join(gone)}, and has a new one, {name}, "
            "which may be the same under another name.",
            f"{new.name}.{name}.new",
            {"Exclude it too": as_option("--exclude", f"{new.name}:{name}")},
        )


def repeated_keys(versions: TableVersions) -> Iterator[Surprise]:
    """Repeats would be counted twice, and those in a lookup table multiply the rows that join to it."""
    name = versions.new.name
    for key in _keys(versions):
        if (repeats := _repeats(versions, versions.now, key)) and _was_unique(versions, key):
            without_copies = versions.now.semantics.model_copy(deep=True)
            without_copies.tables[name].duplicates = "drop"
            are_copies = not _repeats(versions, CountedTables(versions.now.backend, without_copies), key)
            drop = {"Drop the copies": as_option("--means", as_item(name, "", "duplicates", "drop"))}
            users = [
                link.ends[0] for link in versions.old_semantics.joins if list(link.ends[2:]) == [name, *key]
            ]
            harm = f" Each would multiply the rows of {users[0]} that refer to it." if users else ""
            yield Surprise(
                f"{versions.new.source}: {' and '.join(key)} told the rows apart, and now "
                f"{repeats:,} {'row repeats' if repeats == 1 else 'rows repeat'} an earlier row's.{harm}",
                versions.subject("key"),
                drop if are_copies else {},
            )


def _keys(versions: TableVersions) -> list[list[str]]:
    old, columns = versions.old, {was.name: was for was, _ in versions.columns}
    keys = [[link.ends[3]] for link in versions.old_semantics.joins if link.ends[2] == old.name]
    own = versions.stated.get(place_of(old, "", "one_row_is"))
    if own is None and (own := versions.old_meaning.one_row_is) and not own[1:] and own[0] in columns:
        column = columns[own[0]]
        is_id = roles.is_named_id(column) and old.rows >= ROWS_TO_SHOW_A_KEY
        own = own if is_id or roles.is_own_id(column, old) else []
    keys += [own] if own and own not in keys else []
    return [list(key) for key in dict.fromkeys(map(tuple, keys)) if set(key) <= columns.keys()]


def _was_unique(versions: TableVersions, key: list[str]) -> bool:
    if versions.before:
        return not _repeats(versions, versions.before, key)
    column = next(was for was, _ in versions.columns if was.name == key[0])
    # Spark's counts are estimates.
    return bool(key[1:]) or column.distinct + column.missing >= 0.9 * versions.old.rows


def _repeats(versions: TableVersions, tables: CountedTables, key: list[str]) -> int:
    names = list(map(versions.quote, key))
    groups = (
        f"SELECT count(*) AS n FROM {versions.quote(versions.new.name)} "
        f"WHERE {' AND '.join(f'{name} IS NOT NULL' for name in names)} GROUP BY {', '.join(names)}"
    )
    return int(tables.aggregate(f"SELECT sum(n - 1) AS n FROM ({groups}) AS g")["n"][0].as_py() or 0)
