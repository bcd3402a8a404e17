"""Finding the tables in the sources that the user gave, and in those that a run recorded."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.sources.files.locating import as_path
from nbagents.sources.reading_notes import note
from nbagents.sources.seams import GivenSource, ReadAgain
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
            found[0].decisions.append(note("replaces_nothing", file=stranger.source))
        return [*found, *self._read_again(again, remaining, found)]

    def _find(
        self, given: Sequence[GivenSource], earlier: Sequence[Table], skipped: Collection[str] = ()
    ) -> list[FoundTable]:
        context = replace(self.context, earlier=earlier, files_read={as_path(p).resolve() for p in skipped})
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
        self, again: ReadAgain, remaining: Sequence[Table], given: Sequence[FoundTable]
    ) -> Iterator[FoundTable]:
        for recorded in again(remaining):
            if name := recorded.sources[0].name:
                yield from self._named(name, recorded.sources)
                continue
            files = [file for table in recorded.tables for file in table.files]
            places, own = {file.found_in or file.path for file in files}, {file.path for file in files}
            siblings = [
                table
                for table in self.context.earlier
                if table in recorded.tables or any((f.found_in or f.path) in places for f in table.files)
            ]
            # A file that new data replaces may be the very one that can't be read.
            outdated = {f.path for table in siblings if table not in remaining for f in table.files} - own
            found = self._find(recorded.sources, siblings, outdated)
            chosen = {
                old.name: one for old in recorded.tables if (one := pair_recorded(found, siblings, old))
            }
            others = {f.path for t in siblings if t not in recorded.tables for f in t.files} - outdated
            others |= {file.path for one in given for file in file_origins(one)}
            unused = [
                one.source
                for one in found
                if not any(one is other for other in chosen.values())
                and not any(file.path in others for file in file_origins(one))
            ]
            for name, one in chosen.items():
                one.replaces = name
                one.decisions += [note("replaces_nothing", file=source) for source in unused]
                unused = []
                yield one
