"""What a cell holds, and what a whole column's cells hold."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.files.column_types.dates import date_spelling, moments, zone_minutes
from nbagents.sources.files.column_types.numbers import Spelling, number_spelling
from nbagents.sources.files.column_types.shapes import LONGEST, shape_of, shapes_of
from nbagents.sources.files.distinct import Distinct, tally

Kind = Literal["empty", "missing", "number", "date", "boolean", "text"]
Pieces = Callable[[], Iterator[Distinct]]

MISSING = frozenset(["na", "n/a", "#n/a", "n.a.", "n.a", "nan", "null", "none", "nil", "nat", "<na>", "\\n"])
MISSING |= {"-", "--", "---", "–", "—", ".", "..", "...", "…", "?", ":", "missing", "unknown", "(blank)"}
MISSING |= {"#nv", "k.a.", "n/d", "n.d.", "없음", "not available", "(null)", "(na)"}
"""In lower case. They mean "no value" among numbers, dates and booleans."""
MISSING_IN_TEXT = ("N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "\\N")
"""Among words, `NA` may be Namibia and `None` an answer."""
TRUE, FALSE = ("true", "wahr", "vrai", "verdadero"), ("false", "falsch", "faux", "falso")
FEW = 0.1
"""A column with a greater share of unreadable cells is always text."""


def kind_of(cell: str) -> Kind:
    return _kind_of_shape(shape_of(cell[: LONGEST + 1]))


def _kind_of_shape(shape: str) -> Kind:
    if not shape:
        return "empty"
    if "9" in shape or shape[0] == "0":
        return "number" if number_spelling(shape) else "date" if date_spelling(shape) else "text"
    word = shape.lower()
    if word in MISSING or word.strip("$€£ ") == "-":
        return "missing"
    return "boolean" if word in TRUE or word in FALSE else "text"


@dataclass
class Census:
    """The shapes of a column's cells, by kind. It stops counting once the column can only be text."""

    pieces: Pieces
    shapes: dict[Kind, Counter[str]] = field(default_factory=dict)
    complete: bool = True

    def count(self, kind: Kind) -> int:
        return self.shapes.get(kind, Counter()).total()

    @property
    def filled(self) -> int:
        return sum(self.count(kind) for kind in self.shapes if kind != "missing")

    @property
    def likeliest(self) -> Kind:
        kinds: tuple[Kind, ...] = ("number", "date", "boolean")
        kind = max(kinds, key=self.count)
        return kind if self.complete and 2 * self.count(kind) > self.filled else "text"

    @property
    def spellings(self) -> dict[str, Spelling]:
        found = {shape: number_spelling(shape) for shape in self.shapes.get("number", ())}
        return {shape: spelling for shape, spelling in found.items() if spelling}

    def matches(self, pattern: str) -> int:
        """A second look at the cells, for what their shapes don't show."""
        found = (cells.spread(pc.match_substring_regex(cells.values, pattern)) for cells in self.pieces())
        return sum(matches.true_count for matches in found)

    def values(self) -> Iterator[pa.Array]:
        """Every value at least once, in the order in which they first come."""
        return (cells.values for cells in self.pieces())


def take_census(pieces: Pieces, rows: int, *, whole: bool = False) -> Census:
    census, seen = Census(pieces), 0
    for piece in pieces():
        # Small steps at first, since a column of words shows itself at once.
        for part in (slice(2000), slice(2000, None)) if not seen else (slice(None),):
            values, counts = piece.values[part], piece.counts[part]
            for shape, count in tally(shapes_of(values), counts) if len(values) else ():
                shape = shape[: LONGEST + 1]
                census.shapes.setdefault(_kind_of_shape(shape), Counter())[shape] += count
            seen += counts.sum()
            words = census.count("text")
            hopeless = words > FEW * rows or len(census.shapes.get("text", ())) > 1000
            if not whole and hopeless and 2 * words > census.filled and seen < rows:
                census.complete = False
                return census
    return census


@dataclass
class Calendar:
    """What a column's dates hold."""

    days: Counter[str] = field(default_factory=Counter)
    zones: set[int] = field(default_factory=set)
    timed: bool = False


def take_calendar(pieces: Pieces) -> Calendar:
    calendar = Calendar()
    for cells in pieces():
        counts = cells.counts
        for alike in moments(cells.values):
            exists = ~np.isnan(alike.clock)
            calendar.days.update(dict(tally(alike.days.filter(exists), counts[alike.positions][exists])))
            calendar.timed = calendar.timed or bool((alike.clock > 0).any())
            if alike.zones is not None:
                calendar.zones.update(map(zone_minutes, alike.zones.unique().to_pylist()))
    return calendar
