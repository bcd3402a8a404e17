"""The words that stand in few of a column's texts."""

import numpy as np
import pandas as pd

from nbagents.sources.masking.hashed_words import HashedWords, Hashes, Places

FREQUENT = 5
"""A word of free text may be shown if it stands in this many different texts."""


class RareWords:
    """Counts words as texts come in. One that has proved frequent is not counted again."""

    def __init__(self) -> None:
        self._words, self._texts = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)]
        self._frequent = pd.Index(self._words[0])
        self._added, self._next_count = 0, 1

    def add(self, text: HashedWords, starts: Places, ends: Places) -> None:
        """Takes the texts that start and end at these places."""
        first, last = text.parts()
        words = text.hashes(first, last)
        at = np.flatnonzero(self._frequent.get_indexer(pd.Index(words, copy=False)) < 0)
        self._words.append(words[at])
        self._texts.append(text.hashes(starts, ends)[np.searchsorted(ends, first[at], "right")])
        self._added += 1
        if self._added == self._next_count:
            self._next_count *= 4
            self._frequent = pd.Index(self.counted()[1])

    def counted(self) -> tuple[Hashes, Hashes]:
        """The rare words and the frequent, each sorted. A word counts once in a text, even on many rows."""
        words, texts = np.concatenate(self._words), np.concatenate(self._texts)
        is_new = ~pd.Series(words * np.uint64(31) ^ texts).duplicated().to_numpy()
        found, counts = np.unique(words[is_new], return_counts=True)
        return found[counts < FREQUENT], found[counts >= FREQUENT]
