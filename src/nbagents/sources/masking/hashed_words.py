"""A text's words, with a hash of any stretch of them that ignores case, accents, spaces and punctuation."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.intp]
Hashes = NDArray[np.uint64]

UNSPACED = 0x2E80
"""From here on, as in Chinese, Japanese and Korean, each character counts as a word."""
_BASE = 0x9E3779B97F4A7C15
_PLAIN = dict(zip("øæœþłđðħ", "oaotlddh", strict=True))
"""Unicode doesn't take these for a letter with an accent."""
_SECOND = dict(zip("äöüøæœåþđĳÄÖÜØÆŒÅÞĐĲ", "eeeeeeahjj" * 2, strict=True))
TWO_LETTERS = f"[{''.join(_SECOND)}]"
"""Matches a letter that people also type as two, as ö is typed oe."""
_JOINT = re.compile(r"['’`´‐‑-](?<=\w.)")


class HashedWords:
    """Works on whole arrays, so that it can take a million values. Places count letters and digits only."""

    def __init__(self, text: str, breaks: Sequence[int] = (), *, is_spelt_out: bool = False) -> None:
        """A word also ends at the positions in `breaks`. Spelt out, ö takes the two places of oe."""
        self._text, self._breaks = text, breaks
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        folded = _folded().take(codes, mode="clip")
        self.offsets = np.flatnonzero(folded != 0)
        """Where in the text each place is."""
        if "ß" in text:  # It takes two places, as ss does.
            self.offsets = self.offsets.repeat(np.where(codes[self.offsets] == ord("ß"), 2, 1))
        self._letters = folded.take(self.offsets)
        if is_spelt_out:
            seconds = _seconds().take(codes.take(self.offsets), mode="clip")
            at = np.flatnonzero(seconds)
            self._letters = np.insert(self._letters, at + 1, seconds[at])
            self.offsets = np.insert(self.offsets, at + 1, self.offsets[at])
        powers, self._inverses = _powers(len(self.offsets).bit_length())
        self._sums = np.zeros(len(self.offsets) + 1, np.uint64)
        np.multiply(self._letters, powers[: len(self.offsets)], out=self._sums[1:])
        np.cumsum(self._sums, out=self._sums)

    @cached_property
    def spelt_out(self) -> "list[HashedWords]":
        """The same text with oe for ö and so on, if that is another."""
        differs = re.search(TWO_LETTERS, self._text)
        return [HashedWords(self._text, self._breaks, is_spelt_out=True)] if differs else []

    def has_letters(self) -> bool:
        return bool(self._letters.max(initial=0) > ord("9"))

    def past_zeros(self, starts: Places, ends: Places) -> Places:
        """Where these stretches start without their leading zeros. One character always stays."""
        starts, moving = starts.copy(), np.arange(len(starts))
        while len(moving := moving[starts[moving] + 1 < ends[moving]]):
            moving = moving[self._letters[starts[moving]] == ord("0")]
            starts[moving] += 1
        return starts

    def hashes(self, starts: Places, ends: Places) -> Hashes:
        found: Hashes = (self._sums[ends] - self._sums[starts]) * self._inverses[starts]
        return found

    def words(self) -> tuple[Places, Places]:
        """The places at which the words start and end."""
        is_alone, is_edge = self._letters >= UNSPACED, np.ones(len(self.offsets) + 1, bool)
        is_edge[1:-1] = (np.diff(self.offsets) > 1) | is_alone[1:] | is_alone[:-1]
        is_edge[np.searchsorted(self.offsets, self._breaks)] = True
        edges = np.flatnonzero(is_edge)
        return edges[:-1], edges[1:]

    def parts(self) -> tuple[Places, Places]:
        """The words, but in unspaced scripts each pair of neighbouring characters."""
        starts, ends = self.words()
        is_alone = self._letters[starts] >= UNSPACED
        if not is_alone.any():
            return starts, ends
        is_paired = np.append(is_alone[:-1] & is_alone[1:] & (np.diff(self.offsets[starts]) == 1), False)
        kept = is_paired | ~is_alone
        return starts[kept], (ends + is_paired)[kept]

    def parts_and_compounds(self) -> tuple[Places, Places]:
        """The parts, and as one word each two or three that an apostrophe or a hyphen joins."""
        starts, ends = self.parts()
        joints = [match.end() for match in _JOINT.finditer(self._text)]
        if not joints:
            return starts, ends
        is_joined = np.isin(self.offsets[starts[1:]], joints)
        twos, threes = np.flatnonzero(is_joined), np.flatnonzero(is_joined[:-1] & is_joined[1:])
        return np.r_[starts, starts[twos], starts[threes]], np.r_[ends, ends[twos + 1], ends[threes + 2]]

    def spans(self, starts: Places, ends: Places) -> list[tuple[int, int]]:
        """The same stretches, as positions in the text."""
        return list(zip(self.offsets[starts].tolist(), (self.offsets[ends - 1] + 1).tolist(), strict=True))


@cache
def _folded() -> NDArray[np.uint16]:
    """Each character's plain lower-case form, or 0 if it is no part of a word."""
    table = np.arange(0x10000, dtype=np.uint16)
    table[0xD800:0xF900] = table[0xFE00:] = 0
    for code in (*range(0x3100), *range(0xFF00, 0xFFA0)):
        char = chr(code)
        plain = char if UNSPACED <= code < 0xFF00 else unicodedata.normalize("NFKD", char.upper().lower())[0]
        table[code] = ord(_PLAIN.get(plain, plain)) if unicodedata.category(char)[0] in "LMN" else 0
    return table


@cache
def _seconds() -> NDArray[np.uint16]:
    table = np.zeros(0x10000, np.uint16)
    table[list(map(ord, _SECOND))] = list(map(ord, _SECOND.values()))
    return table


@cache
def _powers(bits: int) -> tuple[Hashes, Hashes]:
    factors = np.array([[_BASE], [pow(_BASE, -1, 1 << 64)]], np.uint64)
    powers, inverses = np.cumprod(factors.repeat(1 << bits, axis=1), axis=1)
    return powers, inverses
