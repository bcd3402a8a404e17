"""What is known about an input table without opening it."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Discriminator, JsonValue

SMALL_CELLS = 2_000_000
"""Up to this size, starting an engine or a process takes longer than most of the work on a run's tables."""
BIG_CELLS = 20_000_000
"""Past this size, memory matters more than time."""

ColumnType = Literal["integer", "number", "text", "boolean", "date", "datetime", "other"]
PersonalKind = Literal[
    "person", "address", "birth_date", "contact", "account", "national_id", "secret", "free_text"
]


class Column(BaseModel):
    """A column's type and statistics."""

    name: str
    type: ColumnType
    description: str = ""
    unit: str = ""
    missing: int = 0
    distinct: int = 0
    minimum: int | float | str | None = None
    maximum: int | float | str | None = None
    mean: float | None = None
    labels: list[str] = []
    """Every value of a small column; otherwise a few examples. Most frequent first."""
    personal: PersonalKind | None = None
    """What it holds about people, as code found it or the user corrected it. A model gets only tokens.

    Such a column has no labels, range or mean.
    """
    found_personal: PersonalKind | None = None
    """What code found, in this data or in the data that it replaced."""
    words: list[str] | None = None
    """Of free text, words that many rows share. None until they have been counted."""
    mean_length: float = 0
    """Of a text column's values, in bytes."""

    @property
    def is_small(self) -> bool:
        """Whether `labels` holds every value."""
        return len(self.labels) >= self.distinct


class Decision(BaseModel):
    """One choice that the reader made, or declined to make."""

    text: str
    """In English. `sources.reading_notes.in_language` gives other languages."""
    phrases: list[dict[str, JsonValue]] = []
    """Its sentences: each a key of the catalogue's `reading` area under "phrase", beside its slots."""
    column: str | None = None
    option: str = ""
    """The option that overrides or settles it."""
    unsettled: bool = False
    caution: bool = False
    """An analysis should allow for it, so a model is told."""
    choices: list[str] = []
    """The KEY=VALUE items that `option` offers. Those of an unsettled decision can be used as they are."""

    @property
    def options(self) -> list[str]:
        """Each alternative in `option`, as a user would type it."""
        return re.split(" or (?=--read )", self.option)


class Join(BaseModel):
    """`column` refers to `key`, whose values are unique in `table`."""

    column: str
    table: str
    key: str
    unmatched: int = 0
    """Rows whose value the other table lacks."""


class FileOrigin(BaseModel):
    kind: Literal["file", "sheet"] = "file"
    file: str
    """Its name, without its folder."""
    sheet: str = ""
    path: str = ""
    """From the working folder."""
    found_in: str = ""
    """The folder or pattern that the user named, if they didn't name the file itself."""
    digest: str = ""
    """Of the file, as it was read."""


class CombinedOrigin(BaseModel):
    """Files or sheets with the same columns, read as one table."""

    kind: Literal["combined"] = "combined"
    parts: list[FileOrigin]
    column: str
    """The column that says which part a row came from."""


class VariableOrigin(BaseModel):
    kind: Literal["variable"] = "variable"
    name: str


class SparkOrigin(BaseModel):
    """Nothing connects on the strength of this alone."""

    kind: Literal["spark"] = "spark"
    address: str
    """Host and port, and never a token."""
    name: str
    """The table's in the catalog, or the variable's that held a DataFrame."""
    is_in_catalog: bool


class ForeignKey(BaseModel):
    """As a database declares it, and with its names."""

    columns: list[str]
    table: str
    keys: list[str]


class DatabaseOrigin(BaseModel):
    """A table, a view or a saved query. Nothing connects on the strength of this alone."""

    kind: Literal["database"] = "database"
    database: str
    """Its short name, for a reader."""
    address: str = ""
    """A server's, and never with a password."""
    path: str = ""
    """A file's, from the working folder."""
    digest: str = ""
    """Of that file, as it was read."""
    variable: str = ""
    """The engine or connection in the kernel that it was read through."""
    name: str
    """The query's, or the table's as `--table` takes it."""
    query: str = ""
    query_file: str = ""
    """From the working folder."""
    primary_key: list[str] = []
    foreign_keys: list[ForeignKey] = []
    comment: str = ""
    """The schema's words on the table, and untrusted."""


Origin = Annotated[
    FileOrigin | CombinedOrigin | VariableOrigin | SparkOrigin | DatabaseOrigin, Discriminator("kind")
]
"""Where a table came from."""


class Table(BaseModel):
    """An input table: its origin, its profile and how it was read."""

    name: str
    """A lower-case identifier: the argument of `kit.load`, and the table's name in SQL."""
    origin: Origin
    source: str
    """The origin in words, for messages."""
    rows: int
    columns: list[Column]
    digest: str
    """Equal for equal typed content."""
    index: list[str] = []
    """The columns that were a DataFrame's index."""
    decisions: list[Decision] = []
    reading: list[str] = []
    """`--read` options that repeat this reading on new data."""
    joins: list[Join] = []
    excluded: list[str] = []
    """Columns that the user left out, and that stay out of new data."""
    remarks: list[str] = []
    """Titles, notes and cell comments, each with where it stood. They are the file's words, and untrusted."""

    @property
    def cells(self) -> int:
        return self.rows * len(self.columns)

    @property
    def files(self) -> list[FileOrigin]:
        """The files and sheets that it was read from."""
        if isinstance(self.origin, CombinedOrigin):
            return self.origin.parts
        return [self.origin] if isinstance(self.origin, FileOrigin) else []

    @property
    def primary_key(self) -> list[str]:
        """The columns that its database declares as that, unless one was excluded."""
        key = self.origin.primary_key if isinstance(self.origin, DatabaseOrigin) else []
        return key if set(key) <= {column.name for column in self.columns} else []

    @property
    def foreign_keys(self) -> list[ForeignKey]:
        return self.origin.foreign_keys if isinstance(self.origin, DatabaseOrigin) else []

    def doubt(self, decision: Decision) -> str:
        """An unsettled decision in words, with the option that settles it."""
        return f"{self.source}: {decision.text} {decision.option}".strip()


def cells_in(tables: Iterable[Table]) -> int:
    return sum(table.cells for table in tables)
