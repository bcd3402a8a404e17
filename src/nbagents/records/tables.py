"""What is known about an input table without opening it."""

from typing import Literal

from pydantic import BaseModel

ColumnType = Literal["integer", "number", "text", "boolean", "date", "datetime", "other"]


class Column(BaseModel):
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
    private: bool = False
    """Looks like e-mail addresses, phone numbers, card numbers or secrets. It has no labels or range."""
    mean_length: float = 0
    """Of a text column's values, in bytes."""

    @property
    def is_small(self) -> bool:
        return len(self.labels) >= self.distinct


class Decision(BaseModel):
    """One choice that the reader made, or declined to make."""

    text: str
    column: str | None = None
    option: str = ""
    """The option that overrides or settles it."""
    unsettled: bool = False
    caution: bool = False
    """An analysis should allow for it, so a model is told."""
    choices: list[str] = []
    """The KEY=VALUE items that `option` offers. Those of an unsettled decision can be used as they are."""


class Join(BaseModel):
    """`column` refers to `key`, whose values are unique in `table`."""

    column: str
    table: str
    key: str
    unmatched: int = 0
    """Rows whose value the other table lacks."""


class OnSpark(BaseModel):
    """Where a table was. Nothing connects on the strength of this alone."""

    address: str
    """Host and port, and never a token."""
    table: str = ""
    """Its name in the catalog. Empty for a DataFrame."""
    partial_periods: list[str] = []


class Table(BaseModel):
    name: str
    """A lower-case identifier: the argument of `kit.load`, and the table's name in SQL."""
    source: str
    """The file's name (with its sheet), or the variable's."""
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
    spark: OnSpark | None = None
    """Set for a table that stays on a cluster, and has no snapshot."""
