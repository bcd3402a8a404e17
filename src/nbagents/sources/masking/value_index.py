"""Looking a text up in a column. Each kind of look-up reads the column when it is first needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeVar, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nbagents.records.tables import PersonalKind
from nbagents.sources.masking.date_spellings import dates_in
from nbagents.sources.masking.hashed_words import HashedWords, Hashes, Places

Span = tuple[int, int]
T = TypeVar("T")

FREQUENT = 5
"""A word of free text may be shown if it stands in this many different texts."""
MOST_MATCHES = 6
_STEM = 12
_MOST_WORDS = 32
_LONGEST = 1000
_CHARACTERS_AT_ONCE = 100_000


class _Wholes(NamedTuple):
    hashes: Hashes
    counts: Places
    """How many values there are of each length."""
    stems: Hashes
    """The hashes of long codes' starts."""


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
        """Where the text holds a whole value."""
        starts, ends = text.words()
        found = []
        for more in range(min(_MOST_WORDS, len(starts))):
            first, last = starts[: len(starts) - more], ends[more:]
            may_be = self._wholes.counts.take(last - first, mode="clip") > 0
            found += _among(self._wholes.hashes, text, first[may_be], last[may_be])
        return found

    def stems_in(self, text: HashedWords) -> list[Span]:
        """Where it holds the start of a long code, as it does when pandas has cut the cell short."""
        starts = text.words()[0]
        starts = starts[starts + _STEM <= len(text.offsets)]
        return _among(self._wholes.stems, text, starts, starts + _STEM)

    def parts_in(self, text: HashedWords) -> list[Span]:
        """Where it holds a word of a value. The frequent words of free text and contacts don't count."""
        return _among(self._parts, text, *text.parts())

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
        whole = typed.hashes(np.array([0]), np.array([len(typed.offsets)]))[0]
        parts = typed.hashes(*typed.parts())
        for values, text, starts, ends in self._batches():
            has_all = np.zeros(len(values), bool)
            if self.kind in ("person", "address") and len(parts):
                first, last = text.parts()
                hashes = text.hashes(first, last)
                owners = (np.searchsorted(ends, first[hashes == part], "right") for part in parts)
                has_all = np.all([np.bincount(rows, minlength=len(values)) for rows in owners], axis=0)
            is_found = has_all | (text.hashes(starts, ends) == whole)
            found |= dict.fromkeys(pc.filter(values, is_found).to_pylist())
            if len(found) >= MOST_MATCHES:
                break
        return list(found)[:MOST_MATCHES]

    @cached_property
    def is_typed_as_dates(self) -> bool:
        return bool(pa.types.is_temporal(next(iter(self._read()), pa.nulls(0)).type))

    @cached_property
    def dates(self) -> set[date]:
        found: set[date] = set()
        days = [pa.array([], pa.date32())]
        for values in self._values():
            if pa.types.is_date(values.type) or pa.types.is_timestamp(values.type):
                days.append(values.cast(pa.date32(), safe=False))
            else:
                text = " | ".join(_as_text(values).to_pylist())
                found.update(day for _, readings in dates_in(text) for day in readings)
        return found.union(pa.chunked_array(days).unique().drop_null().to_pylist())

    @cached_property
    def _wholes(self) -> _Wholes:
        return self._shared(self._hash_wholes)

    @cached_property
    def _parts(self) -> Hashes:
        return self._shared(self._hash_parts)

    def _shared(self, build: Callable[[], T]) -> T:
        """A run is searched for its model, and again for what may be committed."""
        if not (version := self._version()):
            return build()
        kept = _kept(version, self.column, self.kind, build.__name__)
        if not kept:
            kept.append(build())
        return cast(T, kept[0])

    def _hash_wholes(self) -> _Wholes:
        wholes, stems, counts = [], [], np.zeros(_LONGEST + 1, np.intp)
        for _, text, starts, ends in self._batches():
            wholes.append(text.hashes(starts, ends))
            counts += np.bincount(np.minimum(ends - starts, _LONGEST), minlength=len(counts))
            if self.kind in ("secret", "account", "national_id"):
                long = starts[ends - starts > _STEM]
                stems.append(text.hashes(long, long + _STEM))
        return _Wholes(_sorted(wholes), counts, _sorted(stems))

    def _hash_parts(self) -> Hashes:
        if self.kind not in ("free_text", "contact"):
            return _sorted([_once(text.hashes(*text.parts())) for _, text, _, _ in self._batches()])
        found, wholes, sizes = [], [], []
        for _, text, starts, ends in self._batches():
            first, last = text.parts()
            hashes, owners = text.hashes(first, last), np.searchsorted(ends, first, "right")
            wholes.append(text.hashes(starts, ends))
            # A word counts once in a text, however often it stands there.
            is_new = ~pd.Index(hashes ^ (owners.astype(np.uint64) << np.uint64(40))).duplicated()
            found.append(hashes[is_new])
            sizes.append(np.bincount(owners[is_new], minlength=len(ends)))
        if not found:
            return _sorted([])
        # A text that stands on many rows makes none of its words frequent.
        is_first = np.zeros(sum(map(len, wholes)), bool)
        is_first[np.unique(np.concatenate(wholes), return_index=True)[1]] = True
        firsts = np.split(is_first, np.cumsum(list(map(len, wholes))))
        for place, size in enumerate(sizes):
            found[place] = found[place][firsts[place].repeat(size)]
        hashes = _sorted(found)
        edges = np.flatnonzero(np.concatenate([[True], hashes[1:] != hashes[:-1], [True]]))
        return hashes[edges[:-1][np.diff(edges) < FREQUENT]] if len(hashes) else hashes

    @cached_property
    def _numbers(self) -> NDArray[np.float64]:
        texts = map(_as_text, self._values())
        numbers = (t.filter(pc.match_substring_regex(t, r"^[+-]?\d+(\.\d+)?$")) for t in texts)
        return np.sort(np.abs(np.concatenate([[], *(n.cast(pa.float64()).to_numpy() for n in numbers)])))

    def _values(self) -> Iterator[pa.Array]:
        return (leaf for values in self._read() for leaf in _leaves(values))

    def _batches(self) -> Iterator[tuple[pa.Array, HashedWords, Places, Places]]:
        """Some values, their joined text, and where each starts and ends. Small ones stay in the cache."""
        for texts in map(_as_text, self._values()):
            rows = 1 + len(texts) * _CHARACTERS_AT_ONCE // (texts.nbytes + 1)
            for values in (texts.slice(start, rows) for start in range(0, len(texts), rows)):
                joined = pc.binary_join(pa.ListArray.from_arrays([0, len(values)], values), "\n")
                text = HashedWords(joined[0].as_py())
                ends = np.searchsorted(text.offsets, np.cumsum(pc.utf8_length(values).to_numpy() + 1))
                yield values, text, np.append(0, ends[:-1]), ends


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


def _among(known: Hashes, text: HashedWords, starts: Places, ends: Places) -> list[Span]:
    if not len(known) or not len(starts):
        return []
    hashes = text.hashes(starts, ends)
    is_known = known.take(np.searchsorted(known, hashes), mode="clip") == hashes
    return text.spans(starts[is_known], ends[is_known])
