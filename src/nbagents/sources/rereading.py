"""Finding a run's recorded sources again, and telling which of them have changed."""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from nbagents.errors import InputError
from nbagents.records.tables import DatabaseOrigin, SparkOrigin, Table, VariableOrigin
from nbagents.sources.databases.database_source import DatabaseSource
from nbagents.sources.files.locating import as_path, find_files, named_places
from nbagents.sources.inputs import SOURCE_KINDS, source_for
from nbagents.sources.moved_databases import follow_move
from nbagents.sources.project import Project
from nbagents.sources.seams import GivenSource, RecordedSources


@dataclass
class Rereading:
    """Gives the sources of the tables that no new data replaces."""

    project: Project
    variables: Mapping[str, object]
    """The kernel's, if there is one."""
    refusals: dict[str, str] = field(default_factory=dict)
    """Why a table's source can't be read again, by the table's name."""

    def __call__(self, tables: Sequence[Table]) -> list[RecordedSources]:
        recorded: list[RecordedSources] = []
        by_place: dict[frozenset[str], list[Table]] = {}
        for table in tables:
            try:
                if given := self._in_kernel(table):
                    recorded.append(RecordedSources([given], [table]))
                    continue
                _require_leave(self.project, table)
                follow_move(self.project, table)
                if not self._sources_of([table]):
                    raise InputError(f"The run doesn't record where {table.source} was. Name it with --data.")
                by_place.setdefault(frozenset(named_places([table])), []).append(table)
            except InputError as error:
                self.refusals[table.name] = str(error)
        # A database's tables have no place, so they are read together, from one view of it.
        return [*recorded, *(RecordedSources(self._sources_of(each), each) for each in by_place.values())]

    def _sources_of(self, tables: Sequence[Table]) -> list[GivenSource]:
        others = (source for k in SOURCE_KINDS if k is not DatabaseSource for source in k.recorded(tables))
        return list(map(GivenSource, [*DatabaseSource.recorded(tables, self.variables), *others]))

    def _in_kernel(self, table: Table) -> GivenSource | None:
        origin = table.origin
        if not isinstance(origin, VariableOrigin | SparkOrigin):
            return None
        if isinstance(origin, SparkOrigin) and origin.is_in_catalog:
            return None
        value = self.variables.get(origin.name)
        # A text could be an address, which the user hasn't named for this run.
        if not isinstance(value, str) and (source := source_for(origin.name, value)):
            return GivenSource(source, table.name)
        if isinstance(origin, VariableOrigin):
            raise InputError(f"It was the variable {origin.name}, which isn't here. Give it as new data.")
        return None


def changed_sources(project: Project, tables: Sequence[Table]) -> list[str]:
    """Those of a stored run's sources that have changed since they were read. Connects nowhere."""
    allowed = []
    for table in project.from_here(tables):
        with suppress(InputError):
            _require_leave(project, table)
            allowed.append(table)
    return [source for kind in SOURCE_KINDS for source in kind.changed(allowed)]


def _require_leave(project: Project, table: Table) -> None:
    for place in named_places([table]):
        path = as_path(place)
        # A link inside the project may lead out of it.
        if not project.is_named(path) and not (
            project.may_read(path) and all(project.may_read(file.path) for file in find_files(place))
        ):
            raise InputError(
                f"{place} is outside this run's project, and you have never named it. "
                f"If you trust it, give --data {shlex.quote(f'{table.name}={place}')}"
            )


def unread_servers(tables: Sequence[Table]) -> list[str]:
    """A notice for each database of which only a connection could tell whether it has changed."""
    origins = [table.origin for table in tables if isinstance(table.origin, DatabaseOrigin)]
    return [
        f"{server} was not read again, so these results are for the run's snapshots. --period reads it again."
        for server in dict.fromkeys(
            origin.address or origin.variable for origin in origins if not origin.path
        )
    ]
