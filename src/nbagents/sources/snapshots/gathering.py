"""Finding the tables in the sources that the user gave, and in those that a run recorded."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from nbagents.errors import InputError
from nbagents.records.tables import Decision, Table
from nbagents.sources.files.locating import as_path, find_files, named_places, unread_files
from nbagents.sources.reading_notes import listed, note
from nbagents.sources.seams import GivenSource, ReadAgain, RecordedSources
from nbagents.sources.snapshots.combining import combine_parts
from nbagents.sources.snapshots.local_source import FoundTable, LocalSource, ReadContext
from nbagents.sources.snapshots.pairing import cannot_tell, file_origins, pair_given, pair_recorded


@dataclass(frozen=True)
class TableGathering:
    context: ReadContext
    exclude: Collection[str]

    def gather(self, given: Sequence[GivenSource], again: ReadAgain | None) -> list[FoundTable]:
        """The tables to take snapshots of. Each that has an earlier version names it in `replaces`."""
        earlier = self.context.earlier
        found = self._find([each for each in given if not each.name], earlier)
        for name in dict.fromkeys(each.name for each in given if each.name):
            found += self._named(name, [each for each in given if each.name == name])
        for one, old in zip(found, pair_given(found, earlier), strict=True):
            one.replaces = old.name if old else ""
        replaced = {one.replaces for one in found}
        remaining = [table for table in earlier if table.name not in replaced]
        if again is None:
            return found
        for stranger in [one for one in found if not one.replaces]:
            came_along = any(file.found_in or file.sheet for file in file_origins(stranger))
            if remaining or not came_along:
                raise cannot_tell([stranger], remaining or earlier)
            found = [one for one in found if one is not stranger]
            found[0].decisions.append(_passed_over(stranger))
        return found + [one for each in again(remaining) for one in self._read_again(each, remaining, found)]

    def _find(
        self, given: Sequence[GivenSource], earlier: Sequence[Table], skipped: Collection[Path] = ()
    ) -> list[FoundTable]:
        context = replace(self.context, earlier=earlier, files_read={path.resolve() for path in skipped})
        found = [table for each in given for table in cast(LocalSource, each.source).find_tables(context)]
        return combine_parts(found, context, self.exclude)

    def _named(self, name: str, given: Sequence[GivenSource]) -> list[FoundTable]:
        old = next((table for table in self.context.earlier if table.name == name), None)
        found = self._find(given, [old] if old else [])
        if old is None:
            for one in found:
                own = next((file.sheet for file in file_origins(one)), "") or one.name
                one.name = f"{name}_{own}" if found[1:] else name
            return found
        if (chosen := pair_recorded(found, [old], old) if found[1:] else found[0]) is None:
            raise InputError(f"No table in {given[0].source.shown} has the columns of {name}.")
        chosen.replaces = name
        return [chosen]

    def _read_again(
        self, recorded: RecordedSources, remaining: Sequence[Table], given: Sequence[FoundTable]
    ) -> list[FoundTable]:
        if name := recorded.sources[0].name:
            return self._named(name, recorded.sources)
        places = set(named_places(recorded.tables))
        siblings = [t for t in self.context.earlier if t in recorded.tables or places & {*named_places([t])}]
        superseded = self._superseded(recorded.tables, remaining, given)
        found = self._find(recorded.sources, siblings, superseded)
        chosen = []
        for old in recorded.tables:
            if one := pair_recorded(found, siblings, old):
                chosen.append((one, old))
        for one, old in chosen:
            one.replaces = old.name
        in_use = {file.path for table in remaining if table not in recorded.tables for file in table.files}
        in_use |= {file.path for one in given for file in file_origins(one)}
        notes = [
            _passed_over(one)
            for one in found
            if not one.replaces and not any(file.path in in_use for file in file_origins(one))
        ]
        if names := [path.name for path in superseded]:
            notes.append(note("superseded", files=listed(names), unread=names))
        for one, _ in chosen[:1]:
            one.decisions += notes
        return [one for one, _ in chosen]

    def _superseded(
        self, tables: Sequence[Table], remaining: Sequence[Table], given: Sequence[FoundTable]
    ) -> list[Path]:
        """The files beside these tables' own that newer data has replaced. They may not even be readable."""
        replaced = {
            as_path(f.path) for old in self.context.earlier if old not in remaining for f in old.files
        }
        in_use = {as_path(file.path) for table in tables for file in table.files}
        in_use |= {as_path(file.path) for one in given for file in file_origins(one)}
        before = unread_files(tables, "superseded")
        paths = (file.path for place in named_places(tables) for file in find_files(place))
        return [path for path in paths if path not in in_use and (path in replaced or path.name in before)]


def _passed_over(stranger: FoundTable) -> Decision:
    unread = [file.file for file in file_origins(stranger)]
    return note("replaces_nothing", file=stranger.source, unread=unread)
