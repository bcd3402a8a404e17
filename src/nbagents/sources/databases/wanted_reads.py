"""What to read from a database: what the user names, else what the run has, else every table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from nbagents.errors import InputError
from nbagents.records.tables import Decision, Table
from nbagents.sources.databases.connecting import Database
from nbagents.sources.databases.read_session import ReadSession, Relation
from nbagents.sources.databases.recorded_reads import EarlierRead, by_database, current_query, identity
from nbagents.sources.databases.saved_queries import SavedQuery
from nbagents.sources.databases.table_choice import every_table, find_relation, no_such_table
from nbagents.sources.reading_notes import listed, note
from nbagents.sources.snapshots.local_source import ReadContext


@dataclass(frozen=True, eq=False)
class WantedRead:
    what: Relation | SavedQuery
    replaces: Table | None = None
    may_be_empty: bool = False


@dataclass
class ReadChoice:
    database: Database
    databases: Sequence[Database]
    """All that are read together, in order."""
    context: ReadContext
    queries: Sequence[SavedQuery]
    is_named: bool
    decisions: list[Decision] = field(default_factory=list)

    def among(self, session: ReadSession) -> list[WantedRead]:
        relations = session.relations()
        named = self._named(relations)
        wanted: dict[Relation | str, WantedRead] = {relation: WantedRead(relation) for relation in named}
        for table, origin in self._earlier(relations):
            if origin.query:
                query = current_query(origin, is_database_named=self.is_named)
                wanted[query.name] = WantedRead(query, table)
            elif relation := find_relation(origin.name, relations, any_schema=False):
                if not named or relation in named:
                    wanted[relation] = WantedRead(relation, table)
            elif not named:
                raise no_such_table(origin.name, relations, self.database.shown)
        for query in self.queries:
            wanted[query.name] = WantedRead(query, wanted.get(query.name, WantedRead(query)).replaces)
        return list(wanted.values()) or self._exported(relations) or self._every_table(relations, session)

    def _named(self, relations: list[Relation]) -> list[Relation]:
        """A name may be for another database, so the last one refuses those that none has had."""
        named = {name: find_relation(name, relations) for name in self.context.wanted_tables}
        self.context.tables_found.update(name for name, relation in named.items() if relation)
        unknown = [name for name in named if name not in self.context.tables_found]
        if unknown and self.databases[-1] is self.database:
            raise no_such_table(unknown[0], relations, " or ".join(each.shown for each in self.databases))
        return list(filter(None, named.values()))

    def _earlier(self, relations: list[Relation]) -> list[EarlierRead]:
        """What the run took from this database, or from the one that it stands in for."""
        groups = by_database(self.context.earlier)
        if own := groups.get(identity(self.database.origin())):
            return own
        taken = {identity(each.origin()) for each in self.databases}
        rest = [reads for key, reads in groups.items() if key not in taken]
        if len(groups) > 1 or len(self.databases) > 1:
            names = [[origin.name for _, origin in reads if not origin.query] for reads in rest]
            fits = [all(find_relation(name, relations, any_schema=False) for name in own) for own in names]
            fitting = [(reads, own) for reads, own, fit in zip(rest, names, fits, strict=True) if fit]
            rest = [reads for reads, own in fitting if own] or [reads for reads, _ in fitting]
        if rest[1:]:
            places = " or ".join(identity(reads[0][1]) for reads in rest)
            raise InputError(f"{self.database.shown} could stand in for {places}. Name the others too.")
        return rest[0] if rest else []

    def _exported(self, relations: list[Relation]) -> list[WantedRead]:
        """A run on exported files can move to the database that they came from."""
        namesakes = (find_relation(table.name, relations) for table in self.context.earlier)
        return list(map(WantedRead, dict.fromkeys(filter(None, namesakes))))

    def _every_table(self, relations: list[Relation], session: ReadSession) -> list[WantedRead]:
        tables = every_table(relations, session, self.database.shown)
        if views := [each.name for each in relations if each.is_listed and each not in tables]:
            self.decisions.append(note("views_not_read", views=listed(views, 10)))
        return [WantedRead(relation, may_be_empty=True) for relation in tables]
