"""What a kind of source, and a backend, must offer. Nothing outside this package knows their kinds."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.settings import Settings

if TYPE_CHECKING:
    import pyarrow as pa

Loader = Callable[[str, Sequence[str] | None], Any]
"""Gives a table as scripts get it, from its name and the columns wanted."""
Hide = Callable[["pa.Table"], None]
"""Is given the personal columns that a script fetches, to keep their values from the model."""


class Source(ABC):
    """One thing that the user named as data."""

    backend: ClassVar[type["Backend"]]

    @classmethod
    @abstractmethod
    def recognise(cls, name: str | None, value: object) -> Self | None:
        """The source that a value stands for, if it is of this kind. A `--data` argument has no name."""

    @classmethod
    def recorded(cls, tables: Sequence[Table]) -> list[Self]:
        """The sources from which to read again those of a run's tables that are of this kind.

        The run may come from someone else, so this raises an InputError for what the user never named.
        Paths start at the present folder, and `Table.files` have been vetted.
        """
        return []

    @classmethod
    def changed(cls, tables: Sequence[Table]) -> list[str]:
        """The sources of this kind that have changed since these tables were read. Connects nowhere."""
        return []

    @property
    @abstractmethod
    def shown(self) -> str:
        """Its name in messages, with no secret in it."""


@dataclass(frozen=True)
class GivenSource:
    source: Source
    name: str = ""
    """The table that it is, if the user said so, as in NAME=PATH."""


@dataclass(frozen=True)
class RecordedSources:
    """Sources that are read together, and the earlier tables that came from them."""

    sources: list[GivenSource]
    tables: list[Table]


ReadAgain = Callable[[Sequence[Table]], list[RecordedSources]]
"""Gives the sources of those of these earlier tables that can be read again."""


@dataclass(frozen=True)
class Dialect:
    """The SQL in which a backend's checks are written."""

    name: str
    parser: str
    """sqlglot's name for it."""
    quote: Callable[[str], str]
    fingerprint: str
    """The function that gives a 64-bit hash of its arguments."""
    failure: str
    """The function that ends a query with a message."""
    row_number: str
    """An expression that differs on every row."""
    inlined: str = ""
    """What keeps the engine from storing a CTE whole."""
    once: str = ""
    """After a table's name, it names the table without its repeated rows, if the backend provides that."""

    def literal(self, value: bool | int | float | str) -> str:
        from sqlglot import exp  # Scripts import this module, and seldom need the parser.

        return exp.convert(value).sql(self.parser)

    def with_views(self, sql: str, views: Mapping[str, str]) -> str:
        """A query in which each name means its view. Inside a view, its name means what it did before."""
        bindings = ", ".join(f"{self.quote(name)} AS {self.inlined}({view})" for name, view in views.items())
        return f"WITH {bindings} SELECT * FROM (\n{sql}\n)" if views else sql


@dataclass(frozen=True)
class CheckQuery:
    """A check's SELECT, with the meaning of each name in it that is not a source table."""

    sql: str
    assumptions: Mapping[str, float]
    earlier: Mapping[str, str]
    """What other checks gave: views in the DuckDB that compares results."""
    export: Callable[[str], Path]
    """Saves one of those views as Parquet."""
    scratch: Path
    occasion: str
    """Changes whenever the script has run again."""


class Backend(ABC):
    """A run's tables, wherever they are kept. Making one reads nothing and connects nowhere."""

    place: ClassVar[str]
    """Completes "The tables are"."""
    dialect: ClassVar[Dialect]
    gives_pandas: ClassVar[bool]
    """Recipes, plain answers and derived tables need that."""
    counts_exactly: ClassVar[bool]
    """Whether a profile's counts of many distinct values are exact, and not estimates."""
    shares_engine: ClassVar[bool]
    """Whether scripts and checks run on one engine, which a report must say."""

    def __init__(self, tables: Sequence[Table], snapshots: Path) -> None:
        self.tables = {table.name: table for table in tables}
        self.snapshots = snapshots

    @classmethod
    @abstractmethod
    def profile(
        cls,
        given: Sequence[GivenSource],
        snapshots: Path,
        settings: Settings,
        earlier: Sequence[Table],
        again: ReadAgain | None = None,
    ) -> list[Table]:
        """Takes in the sources' tables and describes them.

        `earlier` are the tables that they replace. Those that none replaces are read `again`.
        """

    def describing(self, tables: Sequence[Table]) -> Self:
        """The same rows, on the same connection, under other profiles."""
        other = copy(self)
        other.tables = {table.name: table for table in tables}
        return other

    def profile_again(self, settings: Settings) -> list[Table]:
        """The tables as they are now, for a backend whose rows can change under a run."""
        return list(self.tables.values())

    @abstractmethod
    def version(self, table: str) -> str:
        """Changes with a table's content. Empty if the table is gone."""

    def require_data(self) -> None:
        if gone := [table.source for name, table in self.tables.items() if not self.version(name)]:
            raise InputError(
                f"The data is missing: this run has no copy of {', '.join(gone)}, as happens in a git clone. "
                "Give it with --data. Nothing was changed."
            )

    @abstractmethod
    def connected(self, settings: Settings, stop: threading.Event, hide: Hide) -> AbstractContextManager[str]:
        """Reaches the tables for the methods below, and gives what plan review should say about that."""

    def attend(self, temporary: Path) -> AbstractContextManager[object]:
        """Serves one confined script, through its temporary folder, while it runs."""
        return nullcontext()

    @abstractmethod
    def loader(self) -> Loader:
        """Called in a script's own process."""

    def files(self) -> list[Path]:
        """What a confined process must be able to read, to use the loader."""
        return []

    @abstractmethod
    def aggregate(self, sql: str) -> "pa.Table":
        """The result of one of our own SELECTs, in the dialect, over the tables as they were read."""

    @abstractmethod
    def run_check(self, check: CheckQuery) -> str:
        """A DuckDB query whose rows are the check's result."""

    def column_values(self, table: str, column: str) -> Iterable["pa.Array"]:
        """A column in batches, for masking. Nothing if its rows are not kept here."""
        return ()

    def guidance(self, role: str) -> str:
        """What the Coder's or the Validator's prompt must add about this backend."""
        return ""

    @staticmethod
    @abstractmethod
    def loading_advice(table: Table) -> str:
        """A line for a table's profile, if scripts can't simply load it."""
