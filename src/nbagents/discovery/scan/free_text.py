"""The words that recur in a column of free text."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.discovery.scan.naming import is_filler, is_named
from nbagents.discovery.scan.scores import Floats, Ints, Mask
from nbagents.records.insights import ColumnPath, Condition
from nbagents.records.tables import Column
from nbagents.semantics.personal_classes import ROWS_READ
from nbagents.sources.masking.name_filter import NameFilter

BETWEEN_WORDS = r"[^\pL\pN\pM]"
MOST_WORDS = 400
FEWEST_ROWS = 8
MOST_LETTERS = 20_000_000
"""Of a column's sampled text. Beyond it, only the start of each text is read."""


def is_free_text(column: Column) -> bool:
    """Whether a column holds phrases, and not labels that happen to have a space."""
    if column.type != "text" or column.distinct < 8:
        return False
    if column.personal or is_named(column.name, "proper"):
        return column.personal == "free_text"
    words = sum(len(label.split()) for label in column.labels) / max(len(column.labels), 1)
    return words >= (2 if column.distinct > 60 else 3.5) or column.mean_length > 60


@dataclass(frozen=True, eq=False)
class WordIndex:
    """Which rows hold which words: `rows[i]` holds `words[codes[i]]`."""

    path: ColumnPath
    words: list[str]
    rows: Ints
    codes: Ints
    length: int

    @classmethod
    def of(
        cls, path: ColumnPath, cells: pa.Array, filter_for: Callable[[list[str]], NameFilter] | None = None
    ) -> Self:
        """`filter_for` is given texts that show how each word is used."""
        pieces = pc.utf8_split_whitespace(pc.utf8_lower(cells.fill_null("")))
        # Punctuation is dealt with once for each distinct piece, which is far quicker than for each row.
        coded = pc.list_flatten(pieces).dictionary_encode()
        split = pc.split_pattern_regex(coded.dictionary, f"{BETWEEN_WORDS}+").take(coded.indices)
        rows = pc.list_parent_indices(pieces).take(pc.list_parent_indices(split)).to_numpy()
        tokens = pc.list_flatten(split).dictionary_encode()
        codes = tokens.indices.to_numpy()
        counts = np.bincount(codes, minlength=len(tokens.dictionary))
        common = np.argsort(-counts, kind="stable")[: 2 * MOST_WORDS]
        named = zip(tokens.dictionary.take(common).to_pylist(), common, strict=True)
        kept = [(word, code) for word, code in named if counts[code] >= FEWEST_ROWS and not is_filler(word)]
        if filter_for and kept:
            shown = _rows_showing(np.array([code for _, code in kept]), rows, codes)
            names = filter_for(cells.take(shown).drop_null().to_pylist())
            kept = [(word, code) for word, code in kept if names.allows(word)]
        # Of words that always come together, the longest says most, and the first wins a tie.
        kept = sorted(kept[:MOST_WORDS], key=lambda pair: (-len(pair[0]), pair[0]))
        places = np.full(len(counts), -1)
        places[[code for _, code in kept]] = np.arange(len(kept))
        pairs = np.sort((rows * MOST_WORDS + places[codes])[places[codes] >= 0])
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        return cls(path, [word for word, _ in kept], pairs // MOST_WORDS, pairs % MOST_WORDS, len(cells))

    def among(self, rows: Mask) -> Self:
        kept, places = rows[self.rows], np.cumsum(rows) - 1
        return replace(self, rows=places[self.rows[kept]], codes=self.codes[kept], length=int(rows.sum()))

    def totals(self, values: Floats | None = None) -> Floats:
        """For each word, its rows or their summed values."""
        weights = None if values is None else values[self.rows]
        return np.bincount(self.codes, weights, len(self.words)).astype(float)

    def holds(self, code: int) -> Mask:
        found = np.zeros(self.length, dtype=bool)
        found[self.rows[self.codes == code]] = True
        return found

    def condition(self, code: int) -> Condition:
        return Condition(column=self.path, label=self.words[code], is_word=True)


def _rows_showing(wanted: Ints, rows: Ints, codes: Ints) -> Ints:
    """Rows from all through the column, and some more for each wanted word that is rare in those."""
    is_shown = np.zeros(rows[-1] + 1, bool)
    is_shown[np.linspace(0, rows[-1], ROWS_READ).astype(int)] = True
    seen = np.bincount(codes[is_shown[rows]], minlength=wanted.max() + 1)
    if len(rare := wanted[seen[wanted] < FEWEST_ROWS]):
        places = np.flatnonzero(np.isin(codes, rare))
        places = places[np.argsort(codes[places], kind="stable")]
        ranks = np.arange(len(places)) - np.searchsorted(codes[places], codes[places])
        is_shown[rows[places[ranks < FEWEST_ROWS]]] = True
    return np.flatnonzero(is_shown)
