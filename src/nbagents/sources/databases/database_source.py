"""A database as a source."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self, cast

from nbagents.errors import InputError
from nbagents.records.tables import DatabaseOrigin, Table
from nbagents.sources.databases.connecting import Database, at_address, in_file, in_variable
from nbagents.sources.databases.database_address import is_address, refuse_stray_password
from nbagents.sources.databases.database_files import file_version
from nbagents.sources.databases.guarded_reading import DatabaseVisit
from nbagents.sources.databases.read_session import Declared, ReadSession, Relation
from nbagents.sources.databases.recorded_reads import (
    by_database,
    current_query,
    database_again,
    remember,
)
from nbagents.sources.databases.saved_queries import SavedQuery, parse_queries
from nbagents.sources.databases.table_streamer import TableStreamer, refuse_if_too_long
from nbagents.sources.databases.wanted_reads import ReadChoice, WantedRead
from nbagents.sources.files.locating import as_path, read_definitions
from nbagents.sources.names import loose, table_name
from nbagents.sources.reading_notes import listed, note
from nbagents.sources.snapshots.local_source import FoundTable, LocalSource, ReadContext


@dataclass(frozen=True, eq=False)
class DatabaseSource(LocalSource):
    """A SQLite or DuckDB file, an address, or an engine or connection in the kernel."""

    database: Database
    is_named: bool = True
    """By the user, just now, and not by a run's record."""

    @classmethod
    def recognise(cls, name: str | None, value: object) -> Self | None:
        if isinstance(value, str) and is_address(value):
            return cls(at_address(value))
        if name is None and not os.path.lexists(str(value)):
            refuse_stray_password(str(value))
        database = in_file(as_path(str(value))) if name is None else in_variable(name, value)
        return cls(database) if database else None

    @classmethod
    def recorded(cls, tables: Sequence[Table], variables: Mapping[str, object] | None = None) -> list[Self]:
        """An engine or connection that is still among the kernel's `variables` is used again."""
        origins = [[origin for _, origin in reads] for reads in by_database(tables).values()]
        return [cls(database_again(each, variables or {}), is_named=False) for each in origins]

    @classmethod
    def changed(cls, tables: Sequence[Table]) -> list[str]:
        changed = []
        for _, origin in chain(*by_database(tables).values()):
            if origin.path and file_version(as_path(origin.path)) not in ("", origin.digest):
                changed.append(origin.path)
            with suppress(InputError):
                if origin.query and current_query(origin, is_database_named=True).text != origin.query:
                    changed.append(origin.query_file)
        return list(dict.fromkeys(changed))

    @property
    def shown(self) -> str:
        return self.database.shown

    def find_tables(self, context: ReadContext) -> list[FoundTable]:
        database, path = self.database, self.database.path
        if path and path.resolve() in context.files_read:
            return []
        context.files_read.update([path.resolve()] if path else [])
        databases = [source.database for source in context.sources if isinstance(source, DatabaseSource)]
        if not any(source is self for source in context.sources):
            # It is recorded, or was found in a folder. The options are for those that the user gave.
            databases, context = [*databases, database], replace(context, wanted_tables=())
        is_first = databases[0] is database and any(source is self for source in context.sources)
        queries = parse_queries(context.queries) if is_first else []
        choice = ReadChoice(database, databases, context, queries, self.is_named)
        # Taken first, so that a change during the reading shows as one.
        version = file_version(path) if path else ""
        visit = DatabaseVisit(database)
        found = visit.run(partial(self._read, visit, choice))
        for table in found:
            origin = cast(DatabaseOrigin, table.origin)
            origin.digest = version
            remember(origin)
            table.definitions |= read_definitions(path.parent) if path else {}
        return found

    def _read(self, visit: DatabaseVisit, choice: ReadChoice, session: ReadSession) -> list[FoundTable]:
        reads = {each: _sql(each, session) for each in choice.among(session)}
        for each, sql in reads.items():
            visit.now(f"read {self._source(each)}")
            rows = each.what.rows if isinstance(each.what, Relation) else None
            refuse_if_too_long(session, sql, self._source(each), rows)
        streamer, found, empty = TableStreamer(session, choice.context.scratch), [], []
        for each, sql in reads.items():
            what, old, source = each.what, each.replaces, self._source(each)
            check = partial(visit.now, f"read {source}")
            check()
            declared = session.declared(what) if isinstance(what, Relation) else Declared()
            content, decisions = streamer.store(sql, source, declared, old.columns if old else [], check)
            if each.may_be_empty and not content.grid.height:
                empty.append(what.name)
                continue
            name = _short_name(what, [other.what for other in reads])
            options = choice.context.options.within(what.name, name)
            table = FoundTable(content, name, self._origin(what, declared), source, options)
            table.definitions = {loose(column): text for column, text in declared.column_comments.items()}
            table.decisions, table.replaces = decisions, old.name if old else ""
            found.append(table)
        if not found:
            raise InputError(f"Every table in {self.shown} is empty.")
        left_out = [note("empty_tables", tables=listed(empty, 10))] if empty else []
        found[0].decisions[:0] = [*session.decisions, *choice.decisions, *left_out]
        return found

    def _source(self, read: WantedRead) -> str:
        part = read.what.name if isinstance(read.what, Relation) else Path(read.what.file).name
        return f"{self.database.title} ({part})"

    def _origin(self, what: Relation | SavedQuery, declared: Declared) -> DatabaseOrigin:
        origin = self.database.origin(what.name)
        origin.primary_key, origin.foreign_keys = declared.primary_key, declared.foreign_keys
        origin.comment = declared.comment
        if isinstance(what, SavedQuery):
            origin.query, origin.query_file = what.text, what.file
        return origin


def _sql(read: WantedRead, session: ReadSession) -> str:
    what = read.what
    return session.select_all(what) if isinstance(what, Relation) else what.statement(session.parser)


def _short_name(what: Relation | SavedQuery, every: Sequence[Relation | SavedQuery]) -> str:
    """A table goes without its schema, unless that tells it from another."""
    if isinstance(what, SavedQuery):
        return what.name
    names = [table_name(other.table) for other in every if isinstance(other, Relation)]
    return what.table if names.count(table_name(what.table)) == 1 else what.name
