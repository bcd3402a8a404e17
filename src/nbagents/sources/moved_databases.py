"""Knowing a database file that the user named, after it has moved with its project."""

from collections.abc import Sequence

from nbagents.records.tables import DatabaseOrigin, Table
from nbagents.sources.databases.recorded_reads import remember
from nbagents.sources.files.locating import as_path
from nbagents.sources.named_before import remember_named, was_named
from nbagents.sources.project import Project


def remember_versions(tables: Sequence[Table]) -> None:
    """Notes what the user has just had read from database files, by those files' content."""
    for origin in (table.origin for table in tables):
        if isinstance(origin, DatabaseOrigin) and origin.path:
            remember_named(*_words(origin))


def follow_move(project: Project, table: Table) -> None:
    """Takes a read as named at its present place, if it was this user's own and stays within the project."""
    origin = table.origin
    if isinstance(origin, DatabaseOrigin) and origin.path and was_named(*_words(origin)):
        paths = filter(None, (origin.path, origin.query_file))
        if all(project.may_read(as_path(path)) for path in paths):
            remember(origin)


def _words(origin: DatabaseOrigin) -> tuple[str, ...]:
    names = (as_path(path).name for path in (origin.path, origin.query_file))
    return "database version", origin.digest, origin.name, origin.query, *names
