"""The words that stand in few of a column's texts."""

import numpy as np
import pandas as pd

from nbagents.sources.masking.hashed_words import HashedWords, Hashes, Places

FREQUENT = 5
"""A word of free text may be shown if it stands in this many different texts."""
_SLOT_BITS = 17


class RareWords:
    """Counts words as texts come in. One that has proved frequent is not counted again."""

    def __init__(self) -> None:
        self._words, self._texts = [np.empty(0, np.uint64)], [np.empty(0, np.uint64)]
        self._frequent = np.zeros(1 << _SLOT_BITS, np.uint64)
        """Some of the frequent words, each in the slot that its hash gives."""
        self._added = 0

    def add(self, text: HashedWords, starts: Places, ends: Places) -> None:
        """Takes the texts that start and end at these places."""
        first, last = text.parts()
        words = text.hashes(first, last)
        at = np.flatnonzero(self._frequent.take(_slots(words)) != words)
        self._words.append(words[at])
        self._texts.append(text.hashes(starts, ends)[np.searchsorted(ends, first[at], "right")])
        self._added += 1
        if self._added in (1, 4, 16, 64):
            frequent = self.counted()[1]
            self._frequent[_slots(frequent)] = frequent

    def counted(self) -> tuple[Hashes, Hashes]:
        """The rare words and the frequent, each sorted. A word counts once in a text, even on many rows."""
        words, texts = np.concatenate(self._words), np.concatenate(self._texts)
        is_new = ~pd.Series(words * np.uint64(31) ^ texts).duplicated().to_numpy()
        found, counts = np.unique(words[is_new], return_counts=True)
        return found[counts < FREQUENT], found[counts >= FREQUENT]


def _slots(hashes: Hashes) -> Places:
    return (hashes >> np.uint64(64 - _SLOT_BITS)).view(np.intp)
