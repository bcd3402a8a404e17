"""Which earlier table each new one replaces. Neither their order nor what is left over ever decides."""

import shlex
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from nbagents.errors import InputError
from nbagents.records.tables import CombinedOrigin, FileOrigin, Table
from nbagents.sources.names import table_name
from nbagents.sources.snapshots.local_source import FoundTable
from nbagents.sources.snapshots.series_names import series_name

Pair = tuple[FoundTable, Table]


def pair_given(found: Sequence[FoundTable], earlier: Sequence[Table]) -> list[Table | None]:
    """For each table that the user gave, the one that it replaces, if any. A doubt is refused."""
    if len(found) == len(earlier) == 1:
        return [earlier[0]]
    choices = [_choices(one, found, earlier) for one in found]
    wanted = [old.name for olds in choices for old in olds]
    if contested := {old.name for olds in choices for old in olds if olds[1:] or wanted.count(old.name) > 1}:
        rivals = [one for one, olds in zip(found, choices, strict=True) if contested & {o.name for o in olds}]
        raise cannot_tell(rivals, [old for old in earlier if old.name in contested])
    return [olds[0] if olds else None for olds in choices]


def pair_recorded(found: Sequence[FoundTable], earlier: Sequence[Table], old: Table) -> FoundTable | None:
    """The new version of `old`, among all that the source of the `earlier` tables now holds."""
    if len(found) == len(earlier) == 1 and _share_a_source(found[0], old):
        return found[0]
    choices = {id(one): [each.name for each in _choices(one, found, earlier)] for one in found}
    best = [one for one, _ in _likeliest([(one, old) for one in found if old.name in choices[id(one)]])]
    if best and (best[1:] or choices[id(best[0])][1:]):
        raise cannot_tell(best, [old])
    return best[0] if best else None


def cannot_tell(found: Sequence[FoundTable], earlier: Sequence[Table]) -> InputError:
    """The refusal. It suggests no pairs, since a guess would be pasted."""
    earlier = sorted(earlier, key=lambda old: old.name)
    paths = sorted(shlex.quote(_as_typed(one)) for one in found)
    options = (" " if len(found) >= len(earlier) else " or ").join(
        f"--data {old.name}=PATH" for old in earlier
    )
    return InputError(
        f"Can't tell which table {' or '.join(sorted(one.source for one in found))} replaces. The run has "
        f"{', '.join(f'{old.name} (from {old.source})' for old in earlier)}. "
        f"Say which with {options}, where PATH is {' or '.join(paths)}."
    )


def _as_typed(one: FoundTable) -> str:
    files = file_origins(one)
    if len({file.path for file in files}) > 1:
        return files[0].found_in or "PATTERN"
    if not files:
        return one.source
    return f"{files[0].path}#{files[0].sheet}" if files[0].sheet and not files[1:] else files[0].path


def _choices(one: FoundTable, found: Sequence[FoundTable], earlier: Sequence[Table]) -> list[Table]:
    """The earlier tables that a new one could replace, with nothing to choose between them."""
    if one.replaces:
        return [old for old in earlier if old.name == one.replaces]
    possible = [
        (one, old)
        for old in earlier
        if one.overlap(old) > 0.5 or (_share_a_source(one, old) or _share_a_name(one, old))
    ]
    # Tables that share a sheet have its name, so there the columns decide, and then the position.
    neighbours = [other for other in found if _places(other) == _places(one) != set()]
    if neighbours[1:]:
        possible = [pair for pair in possible if one.overlap(pair[1]) > 0.5]
    olds = [old for _, old in _likeliest(possible)]
    alike = [other for other in neighbours if other.columns == one.columns]
    if len(alike) == len(olds) > 1 and all(_places(old) == _places(olds[0]) for old in olds):
        return [old for old, other in zip(olds, alike, strict=True) if other is one]
    return olds


def _likeliest(pairs: list[Pair]) -> list[Pair]:
    """Narrows the pairs by each kind of evidence in turn."""
    tests: list[Callable[[FoundTable, Table], bool]] = [
        _share_a_source,
        _share_a_name,
        lambda one, old: _words(one) == _words(old) != set(),
        lambda one, old: _words(one) >= (_words(old) or {""}),
        lambda one, old: _words(one) >= set(old.name.split("_")),
    ]
    for test in tests:
        pairs = [pair for pair in pairs if test(*pair)] or pairs
    # Many workbooks have a Sheet1, so a sheet's name tells only the sheets of one apart.
    if len({file.path for _, old in pairs for file in old.files}) == 1:
        pairs = [(one, old) for one, old in pairs if _sheets(one) == _sheets(old)] or pairs
        pairs = [(one, old) for one, old in pairs if _sheet_words(one) == _sheet_words(old)] or pairs
    return [(one, old) for one, old in pairs if one.overlap(old) == 1] or pairs


def file_origins(table: FoundTable | Table) -> list[FileOrigin]:
    if isinstance(table.origin, CombinedOrigin):
        return table.origin.parts
    return [table.origin] if isinstance(table.origin, FileOrigin) else []


def _places(table: FoundTable | Table) -> set[tuple[str, str]]:
    return {(file.path, file.sheet) for file in file_origins(table) if file.path}


def _share_a_source(one: FoundTable, old: Table) -> bool:
    """A combined table may have gained parts."""
    return _places(one) >= _places(old) != set()


def _share_a_name(one: FoundTable, old: Table) -> bool:
    new, before = ({(PurePosixPath(f.file).stem, f.sheet) for f in file_origins(each)} for each in (one, old))
    is_called_so = isinstance(one.origin, FileOrigin) and table_name(one.name) == old.name
    return new == before != set() or is_called_so


def _words(table: FoundTable | Table) -> set[str]:
    """What is left of its files' names without periods and numbers."""
    names = [PurePosixPath(file.file.removesuffix(".gz")).stem for file in file_origins(table)]
    return set.intersection(*(set(series_name(name).words) for name in names or [table.source]))


def _sheets(table: FoundTable | Table) -> set[str]:
    return {file.sheet.casefold() for file in file_origins(table)}


def _sheet_words(table: FoundTable | Table) -> set[str]:
    return {word for sheet in _sheets(table) for word in series_name(sheet).words}
