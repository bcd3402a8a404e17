"""Looking a text up in a column. Each kind of look-up reads the column when it is first needed."""

import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nbagents.records.tables import PersonalKind
from nbagents.sources.masking.date_spellings import dates_in, packed_days
from nbagents.sources.masking.hashed_words import TWO_LETTERS, HashedWords, Hashes, Places
from nbagents.sources.masking.rare_words import RareWords

Span = tuple[int, int]
T = TypeVar("T")
Piece = tuple[Places, HashedWords, Places, Places]
"""Some values' rows in their batch, their joined text, and where each starts and ends."""

MOST_MATCHES = 6
_TYPED_FREELY = ("person", "address")
"""People type these with the words in any order, and with oe for ö."""
_STEM = 12
_MOST_WORDS = 32
_LONGEST = 1000
_CHARACTERS_AT_ONCE = 100_000

_building = threading.RLock()


class _Parts(NamedTuple):
    telling: Hashes
    frequent: Hashes
    """The words that many free texts or contacts share."""


class _Wholes(NamedTuple):
    hashes: Hashes
    counts: Places
    """How many values there are of each length."""
    stems: Hashes
    """The hashes of the starts of long codes and texts."""
    parts: _Parts
    """Of names, addresses and free text, whose words are nearly always wanted too."""
    has_letters: bool


class ValueIndex:
    """Holds sorted hashes, and never the values. `kind` is None for values that are not personal.

    Indexes of one column with the same `version` share their hashes.
    """

    def __init__(
        self,
        table: str,
        column: str,
        kind: PersonalKind | None,
        read: Callable[[], Iterable[pa.Array]],
        version: Callable[[], str] = str,
    ) -> None:
        self.table, self.column, self.kind, self._read, self._version = table, column, kind, read, version
        self._matches: dict[str, list[str]] = {}

    def wholes_in(self, text: HashedWords) -> list[Span]:
        """Where the text holds a whole value, with or without leading zeros."""
        hashes, counts = self._wholes.hashes, self._wholes.counts
        found: list[Span] = []
        for spelling in (text, *text.spelt_out):
            starts, ends = spelling.words()
            bare = spelling.past_zeros(starts, ends) if self.kind else starts
            for more in range(min(_MOST_WORDS, len(starts))):
                count, last = len(starts) - more, ends[more:]
                for first in (starts, bare) if (bare != starts).any() else (starts,):
                    at = np.flatnonzero(counts.take(last - first[:count], mode="clip"))
                    at = at[_is_among(hashes, spelling.hashes(first[at], last[at]))]
                    found += spelling.spans(starts[at], last[at])
        return list(dict.fromkeys(found))

    def stems_in(self, text: HashedWords) -> list[Span]:
        """Where it holds the start of a long code or text, as when pandas has cut the cell short."""
        starts = text.words()[0]
        starts = starts[starts + _STEM <= len(text.offsets)]
        return _among(self._wholes.stems, text, starts, starts + _STEM)

    def parts_in(self, text: HashedWords) -> list[Span]:
        """Where it holds a word of a value. The frequent words of free text and contacts don't count."""
        return _words_among(self._parts.telling, text)

    def frequent_words_in(self, text: HashedWords) -> list[Span]:
        return _words_among(self._parts.frequent, text)

    @cached_property
    def holds_fractions(self) -> bool:
        return pa.types.is_floating(self._first.type) and bool((self._numbers % 1).any())

    @cached_property
    def _first(self) -> pa.Array:
        """No rows, with the column's type."""
        return pa.array([], next((values.type for values in self._values()), pa.null()))

    @property
    def has_letters(self) -> bool:
        return self._wholes.has_letters

    def chance_of(self, digits: int) -> float:
        """That a figure of so many digits equals a value by accident."""
        return float(self._wholes.counts.take(digits, mode="clip") / 10.0 ** min(digits, 30))

    def has_number_near(self, number: float, tolerance: float) -> bool:
        low, high = np.searchsorted(self._numbers, [number - tolerance, number + tolerance])
        return bool(high > low)

    def values_with(self, words: str) -> list[str]:
        """A few values that are these words, or hold them all in any order. It reads the column again."""
        if words not in self._matches:
            self._matches[words] = self._search(words)
        return self._matches[words]

    def _search(self, words: str) -> list[str]:
        typed, found = HashedWords(words), dict[str, None]()
        spellings, start = (typed, *typed.spelt_out), np.array([0])
        wholes = np.concatenate(
            [_whole_hashes(each, start, np.array([len(each.offsets)]))[1] for each in spellings]
        )
        parts = np.column_stack([each.hashes(*each.parts()) for each in spellings])
        parts = parts if self.kind in _TYPED_FREELY else parts[:0]
        for values in map(_as_text, self._values()):
            is_whole, has_part = np.zeros(len(values), bool), np.zeros((len(parts), len(values)), bool)
            for rows, text, starts, ends in self._spellings(values):
                owners, hashes, _ = _whole_hashes(text, starts, ends)
                is_whole[rows[owners[np.isin(hashes, wholes)]]] = True
                if len(parts):
                    first, last = self._parts_of(text)
                    hashes = text.hashes(first, last)
                    for has, forms in zip(has_part, parts, strict=True):
                        has[rows[np.searchsorted(ends, first[np.isin(hashes, forms)], "right")]] = True
            is_found = is_whole | has_part.all(axis=0) if len(parts) else is_whole
            found |= dict.fromkeys(pc.filter(values, is_found)[:MOST_MATCHES].to_pylist())
            if len(found) >= MOST_MATCHES:
                break
        return list(found)[:MOST_MATCHES]

    @cached_property
    def is_typed_as_dates(self) -> bool:
        return _is_dated(self._first)

    @cached_property
    def dates(self) -> set[date]:
        found: set[date] = set()
        days = [pa.array([], pa.date32())]
        texts: set[str] = set()
        for values in self._values():
            if _is_dated(values):
                days.append(values.cast(pa.date32(), safe=False))
            else:
                texts.update(_as_text(values).to_pylist())
        found.update(day for _, readings in dates_in(" | ".join(texts)) for day in readings)
        found.update(day for text in texts if text.isdecimal() for day in packed_days(text))
        return found.union(pa.chunked_array(days).unique().drop_null().to_pylist())

    @cached_property
    def _wholes(self) -> _Wholes:
        return self._shared(self._hash_wholes)

    @cached_property
    def _parts(self) -> _Parts:
        return self._shared(self._hash_rare_words) if self.kind == "contact" else self._wholes.parts

    def _shared(self, build: Callable[[], T]) -> T:
        """A run is searched for its model, and again for what may be committed."""
        if not (version := self._version()):
            return build()
        with _building:
            if not (kept := _kept(version, self.column, self.kind, build.__name__)):
                kept.append(build())
        return cast(T, kept[0])

    def _hash_wholes(self) -> _Wholes:
        wholes, stems, counts = [], [], np.zeros(_LONGEST + 1, np.intp)
        rare, parts, has_letters = RareWords(), [], False
        for _, text, starts, ends in self._batches():
            has_letters = has_letters or text.has_letters()
            if self.kind == "free_text":
                rare.add(text, starts, ends)
            elif self.kind in _TYPED_FREELY:
                parts.append(_once(text.hashes(*self._parts_of(text))))
            _, hashes, sizes = _whole_hashes(text, starts, ends, also_bare=bool(self.kind))
            wholes.append(hashes)
            counts += np.bincount(np.minimum(sizes, _LONGEST), minlength=len(counts))
            if self.kind in ("secret", "account", "national_id", "free_text"):
                long = starts[ends - starts > _STEM]
                stems.append(text.hashes(long, long + _STEM))
        few, frequent = rare.counted()
        words = _Parts(_sorted([*parts, few]), frequent)
        return _Wholes(_sorted(wholes), counts, _sorted(stems), words, has_letters)

    def _parts_of(self, values: HashedWords) -> tuple[Places, Places]:
        """People type O'Brien as obrien."""
        return values.parts_and_compounds() if self.kind == "person" else values.parts()

    def _hash_rare_words(self) -> _Parts:
        rare = RareWords()
        for _, text, starts, ends in self._batches():
            rare.add(text, starts, ends)
        return _Parts(*rare.counted())

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        texts = map(_as_text, self._values())
        numbers = (t.filter(pc.match_substring_regex(t, r"^[+-]?\d+(\.\d+)?$")) for t in texts)
        return np.sort(np.abs(np.concatenate([[], *(n.cast(pa.float64()).to_numpy() for n in numbers)])))

    def _values(self) -> Iterator[pa.Array]:
        return (leaf for values in self._read() for leaf in _leaves(values))

    def _batches(self) -> Iterator[Piece]:
        for values in map(_as_text, self._values()):
            yield from self._spellings(values)

    def _spellings(self, values: pa.Array) -> Iterator[Piece]:
        yield from _pieces(values)
        if self.kind in _TYPED_FREELY:
            yield from _pieces(values, is_spelt_out=True)
            # A table may keep an accent apart from its letter, which a keyboard doesn't.
            if not unicodedata.is_normalized("NFC", values.buffers()[2].to_pybytes().decode()):
                composed = pa.array([unicodedata.normalize("NFC", value) for value in values.to_pylist()])
                yield from _pieces(composed)
                yield from _pieces(composed, is_spelt_out=True)


def _pieces(values: pa.Array, *, is_spelt_out: bool = False) -> Iterator[Piece]:
    """Small ones stay in the cache. Only values that differ when spelt out are given so."""
    rows = np.arange(len(values))
    if is_spelt_out:
        if values.buffers()[2].to_pybytes().isascii():
            return
        differs = pc.match_substring_regex(values, TWO_LETTERS)
        rows, values = rows[differs.to_numpy(zero_copy_only=False)], values.filter(differs)
    size = 1 + len(values) * _CHARACTERS_AT_ONCE // (values.nbytes + 1)
    for start in range(0, len(values), size):
        some = values.slice(start, size)
        joined = pc.binary_join(pa.ListArray.from_arrays([0, len(some)], some), "\n")
        text = HashedWords(joined[0].as_py(), is_spelt_out=is_spelt_out)
        ends = np.searchsorted(text.offsets, np.cumsum(pc.utf8_length(some).to_numpy() + 1))
        yield rows[start : start + size], text, np.append(0, ends[:-1]), ends


def _whole_hashes(
    text: HashedWords, starts: Places, ends: Places, *, also_bare: bool = True
) -> tuple[Places, Hashes, Places]:
    """Of each value, and again without any leading zeros: whose hash it is, the hash, and its length."""
    bare = text.past_zeros(starts, ends) if also_bare else starts
    padded = np.flatnonzero(bare != starts)
    owners, starts = np.append(np.arange(len(starts)), padded), np.append(starts, bare[padded])
    return owners, text.hashes(starts, ends[owners]), ends[owners] - starts


@lru_cache(maxsize=24)
def _kept(*key: str | None) -> list[object]:
    """The place for what was built under this key: empty, or holding just that."""
    return []


def index_of(values: Sequence[str], kind: PersonalKind | None = None) -> ValueIndex:
    texts = [value.encode(errors="replace").decode() for value in values]
    return ValueIndex("", "", kind, lambda: [pa.array(texts, pa.string())])


def _leaves(values: pa.Array) -> list[pa.Array]:
    """The plain values inside lists and records."""
    if not pa.types.is_nested(values.type):
        return [values]
    inner = values.flatten() if pa.types.is_struct(values.type) else [values.values]
    return [leaf for each in inner for leaf in _leaves(each)]


def _is_dated(values: pa.Array) -> bool:
    return bool(pa.types.is_date(values.type) or pa.types.is_timestamp(values.type))


def _as_text(values: pa.Array) -> pa.Array:
    values = values.drop_null()
    if values.type in (pa.binary(), pa.large_binary()):
        values = pa.array([value.decode(errors="replace") for value in values.to_pylist()], pa.string())
    if pa.types.is_floating(values.type):
        with suppress(pa.ArrowInvalid):  # A gap turns a column of phone numbers into floats.
            values = values.cast(pa.int64())
    return values.unique().cast(pa.string())


def _sorted(parts: list[Hashes]) -> Hashes:
    hashes = np.concatenate([np.empty(0, np.uint64), *parts])
    parts.clear()
    hashes.sort()
    return hashes


def _once(hashes: Hashes) -> Hashes:
    hashes.sort()
    return hashes.compress(np.diff(hashes, prepend=np.uint64(0)) != 0)


def _is_among(known: Hashes, hashes: Hashes) -> NDArray[np.bool_]:
    if not len(known):
        return np.zeros(len(hashes), bool)
    found: NDArray[np.bool_] = known.take(np.searchsorted(known, hashes), mode="clip") == hashes
    return found


def _among(known: Hashes, text: HashedWords, starts: Places, ends: Places) -> list[Span]:
    is_known = _is_among(known, text.hashes(starts, ends))
    return text.spans(starts[is_known], ends[is_known])


def _words_among(known: Hashes, text: HashedWords) -> list[Span]:
    spellings = (text, *text.spelt_out) if len(known) else ()
    return sorted({span for each in spellings for span in _among(known, each, *each.parts())})
