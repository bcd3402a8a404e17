"""One column on its way to a type."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from nbagents.records.tables import Decision
from nbagents.sources.files.column_types.cell_kinds import FEW, Census
from nbagents.sources.reading_notes import note


@dataclass
class Untyped:
    """A column of text cells, and all that is known about it from outside them."""

    name: str
    census: Census
    given: list[str]
    recalled: list[str]
    description: str = ""
    native: bool = False
    """Its fractions were stored as numbers."""

    def told(self, values: Collection[str]) -> str:
        return next((value for value in reversed(self.given) if value in values), "")

    def remembered(self, values: Collection[str]) -> str:
        return next((value for value in self.recalled if value in values), "")

    def is_few(self, cells: int) -> bool:
        """One in fifty; or in a short column up to five, if that is one in ten; or just one."""
        filled = self.census.filled
        return cells <= max(0.02 * filled, min(5, FEW * filled), filled >= 3)

    def note(self, key: str, *readings: str, **rest: Any) -> Decision:
        """A decision on this column, which offers these other readings of it."""
        return note(key, *(f"{self.name}={reading}" for reading in readings), column=self.name, **rest)


@dataclass
class Typed:
    type: pa.DataType = field(default_factory=pa.string)
    convert: Callable[[pa.Array], pa.Array] = lambda cells: cells
    unit: str = ""
    decisions: list[Decision] = field(default_factory=list)
    remember: list[str] = field(default_factory=list)
    """Readings that new data might not show for itself."""
    unreadable: int = 0
    """Cells that hold something, and will be missing."""

    @property
    def is_number(self) -> bool:
        return self.type in (pa.int64(), pa.float64())
