"""A database as a source."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from nbagents.errors import InputError
from nbagents.records.tables import DatabaseOrigin, Decision, Table
from nbagents.sources.databases import recorded_reads
from nbagents.sources.databases.connecting import Database, at_address, in_file, in_variable
from nbagents.sources.databases.database_address import is_address, refuse_stray_password
from nbagents.sources.databases.database_files import file_version
from nbagents.sources.databases.guarded_reading import DatabaseReading
from nbagents.sources.databases.read_session import Declared, ReadSession, Relation
from nbagents.sources.databases.recorded_reads import EarlierRead, by_database, current_query
from nbagents.sources.databases.saved_queries import SavedQuery, from_working_folder, parse_queries
from nbagents.sources.databases.streaming import TableStreamer, refuse_if_too_long
from nbagents.sources.databases.table_choice import every_table, find_relation, no_such_table
from nbagents.sources.names import loose, table_name
from nbagents.sources.reading_notes import listed, note
from nbagents.sources.snapshots.local_source import FoundTable, LocalSource, ReadContext


@dataclass(frozen=True)
class _Wanted:
    """A table or a query that is to be read."""

    what: Relation | SavedQuery
    replaces: Table | None = None
    may_be_empty: bool = False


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
        database = in_file(Path(os.path.expanduser(str(value)))) if name is None else in_variable(name, value)  # noqa: PTH111
        if name is None and not os.path.lexists(str(value)):
            refuse_stray_password(str(value))
        return cls(database) if database else None

    @classmethod
    def recorded(cls, tables: Sequence[Table]) -> list[Self]:
        sources = []
        for reads in by_database(tables).values():
            recorded_reads.require_named([origin for _, origin in reads])
            origin = reads[0][1]
            if not (database := in_file(Path(origin.path)) if origin.path else at_address(origin.address)):
                raise InputError(f"The database {origin.path} is no longer there. Name it with --data.")
            sources.append(cls(database, is_named=False))
        return sources

    @classmethod
    def changed(cls, tables: Sequence[Table]) -> list[str]:
        changed = []
        for table, origin in (read for reads in by_database(tables).values() for read in reads):
            if origin.path and file_version(Path(origin.path)) not in ("", origin.digest):
                changed.append(origin.path)
            with suppress(InputError):
                if (
                    origin.query
                    and current_query(table.name, origin, is_database_named=True).text != origin.query
                ):
                    changed.append(origin.query_file)
        return list(dict.fromkeys(changed))

    @property
    def shown(self) -> str:
        return self.database.shown

    def find_tables(self, context: ReadContext) -> list[FoundTable]:
        if path := self.database.path:
            if path.resolve() in context.files_read:
                return []
            context.files_read.add(path.resolve())
        if not self.is_named:
            context = replace(context, wanted_tables=(), queries=())
        is_first = self._all(context)[0] is self
        queries = parse_queries(context.queries) if is_first else []
        # Taken first, so that a change during the reading shows as one.
        version = file_version(path) if path else ""
        reading = DatabaseReading(self.database)
        found = reading.run(partial(self._read, reading, context, queries))
        for table in found:
            assert isinstance(table.origin, DatabaseOrigin)
            table.origin.digest = version
            recorded_reads.remember(table.origin)
        return found

    def _all(self, context: ReadContext) -> list["DatabaseSource"]:
        databases = [source for source in context.sources if isinstance(source, DatabaseSource)]
        return databases if self in databases else [*databases, self]

    def _read(
        self, reading: DatabaseReading, context: ReadContext, queries: list[SavedQuery], session: ReadSession
    ) -> list[FoundTable]:
        wanted, decisions = self._choose(session.relations(), queries, context)
        plans = []
        for each in wanted:
            what = each.what
            if isinstance(what, Relation):
                source, sql, rows = f"{self._title} ({what.name})", session.select_all(what), what.rows
            else:
                source, sql, rows = (
                    f"{self._title} ({Path(what.file).name})",
                    what.statement(session.parser),
                    None,
                )
            reading.now(f"read {source}")
            refuse_if_too_long(session, sql, source, rows)
            plans.append((each, source, sql))
        streamer, found, empty = TableStreamer(session, context.scratch), [], []
        same_name = Counter(table_name(w.what.table) for w in wanted if isinstance(w.what, Relation))
        for each, source, sql in plans:
            what, old, check = each.what, each.replaces, partial(reading.now, f"read {source}")
            check()
            declared = session.declared(what) if isinstance(what, Relation) else Declared()
            content, notes = streamer.store(sql, source, declared, old.columns if old else [], check)
            if each.may_be_empty and not content.grid.height:
                empty.append(what.name)
                continue
            is_unique = isinstance(what, Relation) and same_name[table_name(what.table)] == 1
            name = what.table if isinstance(what, Relation) and is_unique else what.name
            options = context.options.within(what.name, name)
            table = FoundTable(content, name, self._origin(what, declared), source, options, decisions=notes)
            table.definitions = {loose(column): text for column, text in declared.column_comments.items()}
            table.replaces = old.name if old else ""
            found.append(table)
        if not found:
            raise InputError(f"Every table in {self.shown} is empty.")
        decisions += [note("empty_tables", tables=listed(empty, 10))] if empty else []
        found[0].decisions[:0] = [*session.decisions, *decisions]
        return found

    @property
    def _title(self) -> str:
        """Short enough for a report's byline."""
        address = self.database.address
        return (address and address.path) or self.shown

    def _origin(self, what: Relation | SavedQuery, declared: Declared) -> DatabaseOrigin:
        database = self.database
        origin = DatabaseOrigin(
            database=self._title,
            address=database.address.shown if database.address else "",
            path=from_working_folder(database.path) if database.path else "",
            variable=database.variable,
            name=what.name,
            primary_key=declared.primary_key,
            foreign_keys=declared.foreign_keys,
            comment=declared.comment,
        )
        if isinstance(what, SavedQuery):
            origin.query, origin.query_file = what.text, what.file
        return origin

    def _choose(
        self, relations: list[Relation], queries: list[SavedQuery], context: ReadContext
    ) -> tuple[list[_Wanted], list[Decision]]:
        named = {name: find_relation(name, relations) for name in context.wanted_tables}
        context.tables_found.update(name for name, relation in named.items() if relation)
        if self._all(context)[-1] is self:
            for name in (name for name in named if name not in context.tables_found):
                raise no_such_table(name, relations, " or ".join(s.shown for s in self._all(context)))
        chosen = list(dict.fromkeys(filter(None, named.values())))
        wanted: dict[Relation | str, _Wanted] = {relation: _Wanted(relation) for relation in chosen}
        for table, origin in self._earlier(relations, context):
            if origin.query:
                query = current_query(origin.name, origin, is_database_named=self.is_named)
                wanted[query.name] = _Wanted(query, table)
            elif relation := find_relation(origin.name, relations, any_schema=False):
                if not chosen or relation in chosen:
                    wanted[relation] = _Wanted(relation, table)
            elif not chosen:
                raise no_such_table(origin.name, relations, self.shown)
        for query in queries:
            wanted[query.name] = _Wanted(query, wanted[query.name].replaces if query.name in wanted else None)
        if wanted:
            return list(wanted.values()), []
        # A run on exported files can move to the database that they came from.
        namesakes = filter(None, (find_relation(table.name, relations) for table in context.earlier))
        if exported := [_Wanted(relation) for relation in dict.fromkeys(namesakes)]:
            return exported, []
        tables = every_table(relations, self.shown)
        views = [relation.name for relation in relations if relation.is_listed and relation not in tables]
        notes = [note("views_not_read", views=listed(views, 10))] if views else []
        return [_Wanted(relation, may_be_empty=True) for relation in tables], notes

    def _earlier(self, relations: list[Relation], context: ReadContext) -> list[EarlierRead]:
        """What the run took from this database, or from the one that it stands in for."""
        groups = by_database(context.earlier)
        if (own := self._key) in groups:
            return groups[own]
        taken = {source._key for source in self._all(context)}
        rest = [reads for key, reads in groups.items() if key not in taken]
        if len(groups) > 1 or len(self._all(context)) > 1:
            rest = [
                reads
                for reads in rest
                if all(o.query or find_relation(o.name, relations, any_schema=False) for _, o in reads)
            ]
            rest = [reads for reads in rest if any(not origin.query for _, origin in reads)] or rest
        if rest[1:]:
            places = " or ".join(reads[0][1].database for reads in rest)
            raise InputError(
                f"{self.shown} could stand in for {places}. Name the others as the run has them."
            )
        return rest[0] if rest else []

    @property
    def _key(self) -> str:
        return self.database.identity or self.database.variable
