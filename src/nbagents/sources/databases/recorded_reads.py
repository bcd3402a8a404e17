"""What a run has read from databases, and whether this user ever asked for it."""

import os
import shlex
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent

from nbagents.errors import InputError
from nbagents.records.tables import DatabaseOrigin, Table
from nbagents.sources.databases.connecting import Database, at_address, in_file, in_variable
from nbagents.sources.databases.saved_queries import SavedQuery, read_query
from nbagents.sources.files.locating import as_path
from nbagents.sources.named_before import remember_named, was_named

EarlierRead = tuple[Table, DatabaseOrigin]


def by_database(tables: Sequence[Table]) -> dict[str, list[EarlierRead]]:
    """The tables that came from databases, by the identity of each."""
    groups: dict[str, list[EarlierRead]] = {}
    for table in tables:
        if isinstance(origin := table.origin, DatabaseOrigin):
            groups.setdefault(identity(origin), []).append((table, origin))
    return groups


def identity(origin: DatabaseOrigin) -> str:
    """The same for one database from one day to the next, and with no password."""
    if origin.path:
        return os.path.realpath(as_path(origin.path))
    return origin.address or f"{origin.variable} in memory"


def remember(origin: DatabaseOrigin) -> None:
    remember_named(*_words(origin))
    if origin.query_file:
        remember_named(*_file_words(origin))


def _words(origin: DatabaseOrigin) -> tuple[str, ...]:
    return "database", identity(origin), "" if origin.query else origin.name, origin.query


def _file_words(origin: DatabaseOrigin) -> tuple[str, ...]:
    return "query file", identity(origin), os.path.realpath(as_path(origin.query_file))


def database_again(origins: Sequence[DatabaseOrigin], variables: Mapping[str, object]) -> Database:
    """The one database that these came from, if this user has asked for each of them there."""
    first = origins[0]
    value = variables.get(first.variable)
    database = in_variable(first.variable, value) if _serves_this_thread(value) else None
    place = first.variable if database else first.path or first.address or first.variable
    option = f"--data {shlex.quote(place)}"
    if database and identity(database.origin()) != identity(first):
        raise _refusal(f"{place} now connects to another database. To read that one, name it: {option}")
    if not (database or first.path or first.address):
        raise _refusal(f"It was read through {place}, which can't be reached from here. Name it with --data.")
    if unknown := [origin for origin in origins if not was_named(*_words(origin))]:
        queries = [f"\nIt would run this query:\n{indent(o.query, '    ')}\n" for o in unknown if o.query]
        raise _refusal(
            f"This run reads from {first.path or first.address or place}, and you have never asked for that "
            f"on this machine. If you trust it, name it: {option}{''.join(queries)}"
        )
    database = database or (in_file(as_path(first.path)) if first.path else at_address(first.address))
    if not database:
        raise _refusal(f"The database {place} is no longer there. Name it with --data.")
    return database


def _serves_this_thread(value: object) -> bool:
    try:
        return not isinstance(value, sqlite3.Connection) or bool(value.cursor())
    except sqlite3.ProgrammingError:
        return False


def _refusal(text: str) -> InputError:
    """Escape codes in a stranger's run could hide part of the message."""
    return InputError("".join(char if char.isprintable() or char in "\n\t" else "\ufffd" for char in text))


def current_query(origin: DatabaseOrigin, *, is_database_named: bool) -> SavedQuery:
    """The query as its file now has it, or else as it was recorded."""
    path = as_path(origin.query_file)
    is_here = is_database_named and path.resolve().is_relative_to(Path.cwd().resolve())
    has_file = path.is_file() and (is_here or was_named(*_file_words(origin)))
    return SavedQuery(origin.name, read_query(path) if has_file else origin.query, origin.query_file)
