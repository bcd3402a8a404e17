"""What each kind of database must offer: one read-only transaction, its catalogue and its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

import pyarrow as pa

from nbagents.records.tables import Decision, ForeignKey
from nbagents.sources.databases.python_values import arrow_column
from nbagents.sources.files.formats.frames import piece_rows
from nbagents.sources.files.grid import PIECE_BYTES
from nbagents.sources.snapshots.duckdb_sql import quoted

LOCK_SECONDS = 30
"""How long to wait for a table that somebody has locked."""
_FIRST_ROWS = 200

Sent = Literal["plain", "decimal", "interval", "zoned", "date"]
"""A decimal comes as text, an interval as seconds, and a zoned time as the session's clock shows it."""


@dataclass(frozen=True)
class Relation:
    """A table or a view."""

    schema: str
    table: str
    name: str
    """As `--table` takes it: with its schema, unless that is the default."""
    is_view: bool = False
    rows: int | None = None
    """The database's own estimate."""
    is_listed: bool = True
    """A partition or an extension's table is read only if it is named."""


@dataclass
class Declared:
    """What the schema says of a table."""

    primary_key: list[str] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    comment: str = ""
    column_comments: dict[str, str] = field(default_factory=dict)
    date_columns: list[str] = field(default_factory=list)
    """Those that are declared as dates, in a database that keeps dates as text."""


@dataclass
class Fetched:
    names: list[str]
    sent: list[Sent]
    pieces: Iterator[list[pa.Array]]
    """A column's type may differ from piece to piece."""
    zone: str = ""


class ReadSession(ABC):
    """An open database. All that it reads comes from one transaction, which is never committed."""

    parser: ClassVar[str] = ""
    """sqlglot's name for its SQL."""
    has_strict_types: ClassVar[bool] = True

    def __init__(self) -> None:
        self.decisions: list[Decision] = []
        """What the user should know of the reading as a whole."""

    @abstractmethod
    def relations(self) -> list[Relation]:
        """The tables and views that the user may read."""

    @abstractmethod
    def declared(self, relation: Relation) -> Declared:
        """Its keys and comments."""

    @abstractmethod
    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        """A short result."""

    @abstractmethod
    def fetch(self, sql: str) -> Fetched:
        """A result of any length."""

    def cancel(self) -> None:  # noqa: B027 (not every driver can)
        """Ends the statement that is running. It may be called from another thread."""

    def listed_rows(self, relation: Relation) -> int | None:
        """A table's size, for a list of them."""
        return relation.rows

    def quote(self, name: str) -> str:
        return quoted(name)

    def select_all(self, relation: Relation) -> str:
        return "SELECT * FROM " + ".".join(map(self.quote, filter(None, [relation.schema, relation.table])))

    def rows_past(self, sql: str, limit: int) -> int | None:
        """How many rows a query gives at least, or is estimated to, if that is more than `limit`."""
        [(count,)] = self.rows(
            f"SELECT count(*) FROM (SELECT 1 AS one FROM {nested(sql)} LIMIT {limit + 1}) c"
        )
        return int(count) if count > limit else None


def nested(sql: str) -> str:
    """A query as a FROM item. It may end in a comment."""
    return f"(\n{sql}\n) q"


def qualified(schema: str, table: str, default: str | None) -> str:
    return table if schema in ("", default) else f"{schema}.{table}"


def pieces_of_rows(fetch_many: Callable[[int], Sequence[Sequence[Any]]]) -> Iterator[list[pa.Array]]:
    """A cursor's rows as columns, in pieces of a bounded size however wide the rows are."""
    wanted = _FIRST_ROWS
    while rows := fetch_many(wanted):
        columns = [arrow_column(values) for values in zip(*rows, strict=True)]
        size = sum(column.get_total_buffer_size() for column in columns)
        fitting = 1 + PIECE_BYTES * len(rows) // (1 + size)
        wanted = min(piece_rows(len(columns)) // 2, fitting, wanted * 20)
        yield columns
