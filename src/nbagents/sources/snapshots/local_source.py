"""What a source must offer to have its tables typed, profiled and kept as snapshots."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nbagents.records.tables import CombinedOrigin, Decision, Origin, Table
from nbagents.sources.files.finding.row_figures import RowNumbers
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.formats.frames import TypedTable
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.names import loose
from nbagents.sources.seams import Source
from nbagents.sources.snapshots.snapshot_backend import SnapshotBackend


@dataclass
class FoundTable:
    """A table whose columns have names, and no types yet."""

    content: TableLayout | TypedTable
    name: str
    origin: Origin
    source: str
    options: ReadOptions
    reading: list[str] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)
    definitions: dict[str, str] = field(default_factory=dict)
    title: str = ""
    """The name of its file, and of its sheet if that tells it from others, as they are written."""
    row_places: list[tuple[str, RowNumbers]] = field(default_factory=list)
    """If it was combined: each part's label, and the rows that were taken from it."""
    replaces: str = ""
    """The name of the earlier table that it is known to be the new version of."""

    @property
    def columns(self) -> list[str]:
        return list(self.content.names.values())

    def overlap(self, table: Table) -> float:
        """The share of columns that they have in common."""
        new = set(map(loose, self.columns)) - set(map(loose, table.excluded))
        old = {loose(column.name) for column in table.columns}
        for origin in (self.origin, table.origin):
            added = {loose(origin.column)} if isinstance(origin, CombinedOrigin) else set()
            new, old = new - added, old - added
        return len(new & old) / max(len(new | old), 1)


@dataclass(frozen=True)
class ReadContext:
    """What the sources that are read together share."""

    options: ReadOptions
    earlier: Sequence[Table]
    """The tables that these replace."""
    scratch: Path
    wanted_tables: Sequence[str] = ()
    queries: Sequence[str] = ()
    """These two are for databases, as `--table` and `--query` give them."""
    sources: Sequence[Source] = ()
    """All that the user gave."""
    tables_found: set[str] = field(default_factory=set)
    """Those of `wanted_tables` that a database has had."""
    files_read: set[Path] = field(default_factory=set)


class LocalSource(Source):
    backend = SnapshotBackend

    @abstractmethod
    def find_tables(self, context: ReadContext) -> list[FoundTable]:
        """The tables in this source."""
