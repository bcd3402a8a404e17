"""Which tables with the same columns are parts of one, as twelve monthly files are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import CombinedOrigin, FileOrigin, Table
from nbagents.sources.files.column_types.column_typer import ColumnTyper
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.formats.frames import TypedTable
from nbagents.sources.names import loose, table_name
from nbagents.sources.reading_notes import listed, note
from nbagents.sources.snapshots.local_source import FoundTable
from nbagents.sources.snapshots.series_names import SeriesName, series_name, shared_start

Span = tuple[int, int]
"""The first and the last day."""


@dataclass(eq=False)
class TablePart:
    """A table from a file, with what tells it from the others that have its columns."""

    found: FoundTable
    origin: FileOrigin
    folder: str = ""
    """From the folder that holds them all."""

    @property
    def series(self) -> SeriesName:
        return series_name(f"{self.folder} {self.found.title}")

    @property
    def family(self) -> object:
        """Equal for the parts of one table. Table 1 and Table 2 are none if their titles differ."""
        content = self.found.content
        remarks = content.remarks if isinstance(content, TableLayout) and not self.series.is_period else []
        titles = [" ".join(r.cells.values()) for r in remarks if r.place["phrase"] == "place.above"]
        return self.series.family, tuple(series_name(" ".join(titles[:1])[:200]).words)

    @cached_property
    def spans(self) -> dict[str, Span]:
        """For each column of dates, by the loose form of its name."""
        content = self.found.content
        if isinstance(content, TypedTable):
            pieces = {n: content.grid.column(n) for n, kind in _types(content).items() if _is_date(kind)}
        else:
            names = {n: name for n, name in content.names.items() if content.kinds.get(n) == "date"}
            described = dict.fromkeys(names.values(), "")
            typed = ColumnTyper(content.sheet, content.keep, names, self.found.options, described).type_all()
            dates = [n for n in names if _is_date(typed[n].type)]
            pieces = {n: map(typed[n].convert, content.sheet.column(n, content.keep)) for n in dates}
        spans = {}
        for number, cells in pieces.items():
            days = (pc.min_max(piece.cast(pa.date32(), safe=False).cast(pa.int32())) for piece in cells)
            if ends := [end for pair in days for end in pair.as_py().values() if end is not None]:
                spans[loose(content.names[number])] = min(ends), max(ends)
        return spans


@dataclass
class PartGroup:
    parts: list[TablePart]
    name: str = ""
    earlier: Table | None = None
    """The table that it replaces."""
    reading: list[str] = field(default_factory=list)


def group_parts(found: Sequence[FoundTable], earlier: Sequence[Table]) -> list[PartGroup]:
    """The groups to combine. A table that stays apart from others with its columns gets a note."""
    alike: dict[object, list[TablePart]] = {}
    for one in found:
        if isinstance(one.origin, FileOrigin):
            alike.setdefault(_shape(one), []).append(TablePart(one, one.origin))
    groups = []
    for parts in _with_drifting_columns(alike.values()):
        before = [table for table in earlier if parts[0].found.overlap(table) > 0.5]
        # Reading a name takes the calendars of many languages, and a lone table has nothing to join.
        is_lone = len(parts) == 1 and not any(isinstance(table.origin, CombinedOrigin) for table in before)
        combined = [] if is_lone else _groups_among(parts, before)
        groups += combined
        _point_out(parts, combined)
    return groups


def _with_drifting_columns(alike: Iterable[list[TablePart]]) -> list[list[TablePart]]:
    """An export gains or loses a column in some month, and that month must not drop out of the table."""
    merged: list[list[TablePart]] = []
    for parts in alike:
        if same := next((others for others in merged if _are_one_series(parts, others)), None):
            same += parts
        else:
            merged.append(parts)
    return merged


def _are_one_series(*sets: list[TablePart]) -> bool:
    one, other = (set(map(loose, parts[0].found.columns)) for parts in sets)
    if 2 * len(one & other) < len(one | other) or any(
        isinstance(p[0].found.content, TypedTable) for p in sets
    ):
        return False
    first, second = ({part.series.family for part in parts if part.series.is_period} for parts in sets)
    places = [{(part.origin.path, part.origin.sheet) for part in parts} for parts in sets]
    return bool(first & second) and not places[0] & places[1]


def _shape(one: FoundTable) -> object:
    """Columns match in any order and case, but not with another stored type."""
    content = one.content
    if isinstance(content, TableLayout):
        kinds = dict.fromkeys(content.names, "")
    else:
        types = _types(content).items()
        kinds = {n: "number" if kind in (pa.int64(), pa.float64()) else str(kind) for n, kind in types}
    keys = {loose(name): kinds[n] for n, name in content.names.items()}
    return frozenset(keys.items()) if len(keys) == len(kinds) else id(one)


def _types(table: TypedTable) -> dict[int, pa.DataType]:
    return {n: next(table.grid.column(n), pa.nulls(0)).type for n in table.names}


def _is_date(kind: pa.DataType) -> bool:
    return bool(pa.types.is_date(kind) or pa.types.is_timestamp(kind))


def _groups_among(parts: list[TablePart], before: list[Table]) -> list[PartGroup]:
    folders = [PurePosixPath(part.origin.path).parent.parts for part in parts]
    depth = len(shared_start(folders))
    for part, folder in zip(parts, folders, strict=True):
        part.folder = "/".join(folder[depth:])
    choices = {part: part.found.options.setting("combine").replace("confirmed", "") for part in parts}
    combined = [table for table in before if isinstance(table.origin, CombinedOrigin)]
    is_forced = len(before) == 1 and "combine=yes" in before[0].reading
    forced = [part for part in parts if choices[part] == "yes" or (is_forced and not choices[part])]
    places = [(part.origin.path, part.origin.sheet) for part in parts]
    # Tables that share a sheet have no names to go by.
    free = [p for p, at in zip(parts, places, strict=True) if not choices[p] and places.count(at) == 1]
    families: dict[object, list[TablePart]] = {}
    for part in (part for part in free if part not in forced):
        families.setdefault(part.family, []).append(part)
    clusters = []
    for rivals in dict.fromkeys(part.series.rivals for part in free):
        same = [cluster for cluster in families.values() if cluster[0].series.rivals == rivals]
        are_one = len(before) < 2 and len(same) > 1 and _follow_each_other(same)
        clusters += [[part for cluster in same for part in cluster]] if are_one else same
    groups = [PartGroup(forced, reading=["combine=yes"])] if forced else []
    groups += map(PartGroup, clusters)
    kept = []
    for group in groups:
        group.name = _shared_name(group.parts)
        namesakes = [table for table in before if _is_namesake(group, table)]
        possible = namesakes or (before if len(groups) == 1 else [])
        group.earlier = possible[0] if len(possible) == 1 else None
        # Several tables of one series were kept apart, unless each was combined.
        is_one = not before[1:] or group.earlier or all(table in combined for table in namesakes or before)
        may_combine = is_one and not any("combine=no" in table.reading for table in before)
        if group.earlier in combined or (len(group.parts) > 1 and (group.reading or may_combine)):
            kept.append(group)
    return kept


def _is_namesake(group: PartGroup, table: Table) -> bool:
    """Whether its parts are named as those of an earlier table were."""
    first, origins = group.parts[0], table.files
    if table_name(group.name) == table.name:
        return True
    if len({origin.path for origin in origins}) == 1 and origins[0].sheet and group.parts[0].origin.sheet:
        return series_name(first.origin.sheet).family == series_name(origins[0].sheet).family
    return any(first.series.words == series_name(PurePosixPath(origin.file).stem).words for origin in origins)


def _follow_each_other(clusters: list[list[TablePart]]) -> bool:
    """Whether differently named files cover different stretches of time."""
    parts = [part for cluster in clusters for part in cluster]
    periods = [{part.series.numbers for part in cluster if part.series.is_period} for cluster in clusters]
    return len(set().union(*periods)) == sum(map(len, periods)) and are_in_turn(parts, slack=0)


def are_in_turn(parts: Sequence[TablePart], slack: float) -> bool:
    """Whether some column's dates in each part end before the next begin, but for a share of their span."""
    for name in parts[0].spans:
        spans = sorted(part.spans[name] for part in parts if name in part.spans)
        overlaps = (a[1] - b[0] >= slack * min(a[1] - a[0], b[1] - b[0]) for a, b in pairwise(spans))
        if len(spans) == len(parts) and not any(overlaps):
            return True
    return False


def _shared_name(parts: list[TablePart]) -> str:
    """What the names share, or else the name of the workbook or the folder that holds the parts."""
    first, *others = parts
    if len({part.origin.path for part in parts}) == 1 and others:
        own = series_name(first.origin.sheet).words
        shared = [word for word in own if all(word in part.series.words for part in others)]
        return " ".join(dict.fromkeys([PurePosixPath(first.origin.file).stem.lower(), *shared]))
    shared = [word for word in first.series.words if all(word in part.series.words for part in others)]
    folders = shared_start([PurePosixPath(part.origin.path).parent.parts for part in parts])
    return " ".join(shared) or next((folder for folder in folders[::-1] if folder != ".."), "data")


def _point_out(parts: list[TablePart], groups: list[PartGroup]) -> None:
    lone = [part for part in parts if not any(part in group.parts for group in groups)]
    for part in lone:
        choice = part.found.options.setting("combine")
        part.found.reading += ["combine=no"] if choice == "no" else []
        others = [other.found.source for other in parts if other.found.source != part.found.source]
        if others and not choice:
            part.found.decisions.append(note("kept_apart", "combine=yes", files=listed(others), caution=True))
