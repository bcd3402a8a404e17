"""What is known of a column when its class is judged."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nbagents.records.tables import Column
from nbagents.sources.personal.headers import Header, header_of, unaccented

_NO_VALUE = (
    r"|-+|\?+|n/?a|none|null|nan|unknown|unassigned|other|yes|no|y|n|true|false|ja|nein|oui|non|si|sim|nao"
)


@dataclass(frozen=True)
class ColumnSample:
    """A column, with some of its distinct values."""

    column: Column
    values: Sequence[str]
    rows: int

    @property
    def header(self) -> Header:
        return header_of(self.column.name)

    @property
    def recurs(self) -> bool:
        """Whether the values are picked from a list, and not typed anew."""
        filled, distinct = self.rows - self.column.missing, self.column.distinct
        return filled >= (3 if distinct <= 30 else 10) * distinct

    def share(self, test: Callable[[str], object]) -> float:
        return sum(map(bool, map(test, self.values))) / len(self.values)

    def are_mostly(self, pattern: str) -> bool:
        return self.share(re.compile(pattern).fullmatch) >= 0.5

    def have_digits(self, fewest: int) -> bool:
        return self.are_mostly(rf"(?:\D*\d){{{fewest}}}.*")


def sample_of(column: Column, values: Sequence[str], rows: int) -> ColumnSample:
    if column.type == "number" and all(value.endswith(".0") for value in values):
        # pandas turns whole numbers with a gap among them into floats.
        column, values = column.model_copy(update={"type": "integer"}), [value[:-2] for value in values]
    if column.type == "text":
        values = [value.strip() for value in values if not re.fullmatch(_NO_VALUE, unaccented(value.strip()))]
    return ColumnSample(column, values, rows)
