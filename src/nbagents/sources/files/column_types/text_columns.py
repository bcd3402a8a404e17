"""What a cell holds, what a column of text cells holds, and the type that it is given."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import pyarrow as pa
import pyarrow.compute as pc

from nbagents.records.tables import Column, Decision
from nbagents.sources.files.column_types.dates import date_spelling
from nbagents.sources.files.column_types.numbers import Leeway, NumberSpelling, number_spelling
from nbagents.sources.files.column_types.other_digits import in_plain_digits
from nbagents.sources.files.column_types.shapes import LONGEST, pattern_of, shape_of, shapes_of
from nbagents.sources.files.column_types.wrapped_cells import FORMULA
from nbagents.sources.files.distinct_cells import DistinctCells, tally
from nbagents.sources.reading_notes import Phrase, excerpt, note

CellKind = Literal["empty", "missing", "number", "date", "boolean", "text"]
TYPED_KINDS: tuple[CellKind, ...] = ("number", "date", "boolean")

MISSING = frozenset(["na", "n/a", "#n/a", "n.a.", "n.a", "nan", "null", "none", "nil", "nat", "<na>", "\\n"])
MISSING |= {"-", "--", "---", "–", "—", ".", "..", "...", "…", "?", ":", "missing", "unknown", "(blank)"}
MISSING |= {"#nv", "k.a.", "n/d", "n.d.", "없음", "not available", "(null)", "(na)"}
"""In lower case. They mean "no value" among numbers, dates and booleans."""
WITHHELD = r": [a-z]{1,3}|\[[a-z]\]"
"""A statistical office's mark for no value, with a letter for the reason."""
ERROR = r"#[¡¿]?[^\W\d][\w/. ]*[!?]|#{3,}|(?:Err|Fehler):999|#(?i:error|n/[db]|н/д|yok|i/t|hiányzik)"
"""The shape of a spreadsheet's error in any language: #DIV/0!, #WERT!, #¿NOMBRE?, #ЗНАЧ!."""
MISSING_IN_TEXT = ("N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "<NA>", "\\N")
"""Among words, `NA` may be Namibia and `None` an answer."""
TRUE, FALSE = ("true", "wahr", "vrai", "verdadero"), ("false", "falsch", "faux", "falso")
FEW = 0.1
"""A column with a greater share of unreadable cells is always text."""


def kind_of(cell: str) -> CellKind:
    if wrapped := re.fullmatch(FORMULA, cell):
        cell = wrapped[1]
    shape = shape_of(in_plain_digits(cell[: LONGEST + 1]))
    # A year with a footnote, such as 2024*, is most often a column's name.
    is_heading = re.match(r"(19|20)\d\d[^\d.,]", cell) and (found := number_spelling(shape)) and found.flag
    return "text" if is_heading else _kind_of_shape(shape)


def _kind_of_shape(shape: str, leeway: Leeway = "") -> CellKind:
    if not shape:
        return "empty"
    if shape[0] in "#:[EF" and re.fullmatch(f"{ERROR}|{WITHHELD}", shape):
        return "missing"
    if "9" in shape or shape[0] == "0":
        if not number_spelling(shape) and date_spelling(shape):
            return "date"
        return "number" if number_spelling(shape, leeway) else "text"
    word = shape.lower()
    if word in MISSING or word.strip("$€£ ") == "-":
        return "missing"
    return "boolean" if word in TRUE or word in FALSE else "text"


@dataclass
class TextColumn:
    """A column of text cells: their shapes, and all that is known about it from outside them."""

    name: str
    pieces: Callable[[], Iterator[DistinctCells]]
    given: list[str]
    recalled: list[str]
    description: str
    native: bool
    """Its fractions were stored as numbers."""
    earlier: Column | None = None
    """The column that it replaces in a refresh."""
    leeway: Leeway = ""
    shapes: dict[CellKind, Counter[str]] = field(default_factory=dict)
    complete: bool = True

    def count_shapes(self, rows: int | None) -> None:
        """Fills `shapes`. Given the `rows`, and no reading by the user, it stops once it can only be text."""
        seen, self.shapes, self.complete = 0, {}, True
        for piece in self.pieces():
            # Small steps at first, since a column of words shows itself at once.
            for part in (slice(2000), slice(2000, None)) if not seen else (slice(None),):
                values, counts = piece.values[part], piece.counts[part]
                for shape, count in tally(shapes_of(values), counts) if len(values) else ():
                    shape = shape[: LONGEST + 1]
                    self.shapes.setdefault(_kind_of_shape(shape, self.leeway), Counter())[shape] += count
                seen += counts.sum()
                words = self.count("text")
                if rows is None or self.given:
                    continue
                hopeless = words > FEW * rows or len(self.shapes.get("text", ())) > 1000
                if hopeless and 2 * words > self.filled and seen < rows:
                    self.complete = False
                    return

    def count(self, kind: CellKind) -> int:
        return self.shapes.get(kind, Counter()).total()

    @property
    def filled(self) -> int:
        return sum(self.count(kind) for kind in self.shapes if kind != "missing")

    @property
    def likeliest(self) -> CellKind:
        kind = max(TYPED_KINDS, key=self.count)
        return kind if self.complete and 2 * self.count(kind) > self.filled else "text"

    @property
    def spellings(self) -> dict[str, NumberSpelling]:
        found = {shape: number_spelling(shape, self.leeway) for shape in self.shapes.get("number", ())}
        return {shape: spelling for shape, spelling in found.items() if spelling}

    def matches(self, pattern: str) -> int:
        """How many cells match. It reads them again, for what their shapes don't show."""
        found = (cells.spread(pc.match_substring_regex(cells.values, pattern)) for cells in self.pieces())
        return sum(matches.true_count for matches in found)

    def first_match(self, pattern: str) -> pa.Array:
        """The first cell that matches, alone in an array. There must be one."""
        found = (c.values.filter(pc.match_substring_regex(c.values, pattern))[:1] for c in self.pieces())
        return next(filter(len, found))

    def cell_like(self, shape: str) -> pa.Array:
        """The first cell of one of its shapes, alone in an array."""
        return self.first_match(pattern_of(shape) + ("$" if len(shape) <= LONGEST else ""))

    def quote(self, shape: str) -> Phrase:
        return excerpt(self.cell_like(shape)[0].as_py())

    def commonest(self, kind: CellKind) -> dict[str, int]:
        """Enough shapes to judge a column by: one of free text has thousands."""
        return dict(self.shapes.get(kind, Counter()).most_common(100))

    def is_declared(self, *values: str) -> bool:
        """Whether the user gave one of these readings, now or for an earlier run."""
        return bool(self.told(values) or self.remembered(values))

    def told(self, values: Collection[str]) -> str:
        return next((value for value in reversed(self.given) if value in values), "")

    def remembered(self, values: Collection[str]) -> str:
        return next((value for value in self.recalled if value in values), "")

    def is_few(self, cells: int) -> bool:
        """Whether that is at most one in fifty; or up to five, if that is one in ten; or just one."""
        return cells <= max(0.02 * self.filled, min(5, FEW * self.filled), self.filled >= 3)

    def note(self, key: str, *readings: str, **rest: Any) -> Decision:
        """A decision on this column, which offers these other readings of it."""
        return note(key, *(f"{self.name}={reading}" for reading in readings), column=self.name, **rest)


@dataclass
class TypedColumn:
    """A column's type, and how its cells are converted to it."""

    type: pa.DataType = field(default_factory=pa.string)
    convert: Callable[[pa.Array], pa.Array] = lambda cells: cells
    unit: str = ""
    decisions: list[Decision] = field(default_factory=list)
    remember: list[str] = field(default_factory=list)
    """Readings that new data might not show for itself."""
    unreadable: int = 0
    """Cells that hold something, and will be missing."""
    beside: "tuple[str, TypedColumn] | None" = None
    """A further column that is made from the same cells, with its name."""

    @property
    def is_number(self) -> bool:
        return self.type in (pa.int64(), pa.float64())
