"""What a run has read from databases, and whether this user ever asked for it."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from nbagents.errors import InputError
from nbagents.records.tables import DatabaseOrigin, Table
from nbagents.sources.databases.saved_queries import SavedQuery, read_query
from nbagents.sources.named_before import remember_named, was_named

EarlierRead = tuple[Table, DatabaseOrigin]


def by_database(tables: Sequence[Table]) -> dict[str, list[EarlierRead]]:
    """The tables that came from databases, by the identity of each, or else its variable."""
    groups: dict[str, list[EarlierRead]] = {}
    for table in tables:
        if isinstance(origin := table.origin, DatabaseOrigin):
            groups.setdefault(_identity(origin) or origin.variable, []).append((table, origin))
    return groups


def _identity(origin: DatabaseOrigin) -> str:
    return str(Path(origin.path).resolve()) if origin.path else origin.address


def remember(origin: DatabaseOrigin) -> None:
    remember_named(*_words(origin))
    if origin.query_file:
        remember_named(*_file_words(origin))


def _words(origin: DatabaseOrigin) -> tuple[str, ...]:
    return "database", _identity(origin), "" if origin.query else origin.name, origin.query


def _file_words(origin: DatabaseOrigin) -> tuple[str, ...]:
    return "query file", _identity(origin), str(Path(origin.query_file).resolve())


def require_named(origins: Sequence[DatabaseOrigin]) -> None:
    """Refuses the tables of one database, unless this user has asked for each of them there."""
    first = origins[0]
    if not _identity(first):
        raise InputError(
            f"This run read the connection {_printable(first.variable)} in a kernel. "
            f"Name it again: --data {_printable(first.variable)}"
        )
    if unknown := [origin for origin in origins if not was_named(*_words(origin))]:
        place = first.path or first.address
        queries = "".join(
            f"\nIt would run this query:\n{indent(o.query, '    ')}" for o in unknown if o.query
        )
        raise InputError(
            _printable(
                f"This run reads from {place}, and you haven't asked for that on this machine. Nothing was "
                f"read. If you trust it, name it: --data {shlex.quote(place)}{queries}"
            )
        )


def _printable(text: str) -> str:
    """Escape codes in a stranger's run could hide part of the message."""
    return "".join(char if char.isprintable() or char in "\n\t" else "\ufffd" for char in text)


def current_query(name: str, origin: DatabaseOrigin, *, is_database_named: bool) -> SavedQuery:
    """The query as its file now has it, or else as it was recorded."""
    path = Path(origin.query_file)
    is_here = is_database_named and path.resolve().is_relative_to(Path.cwd().resolve())
    has_file = path.is_file() and (is_here or was_named(*_file_words(origin)))
    return SavedQuery(name, read_query(path) if has_file else origin.query, origin.query_file)
