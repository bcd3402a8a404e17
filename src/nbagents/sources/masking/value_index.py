"""Looking a text up in a column. Each kind of look-up reads the column when it is first needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from functools import cached_property, lru_cache
from typing import TypeVar, cast

import numpy as np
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
        hashes, counts, (starts, ends), found = *self._wholes[:2], text.words(), []
        for more in range(min(_MOST_WORDS, len(starts))):
            first, last = starts[: len(starts) - more], ends[more:]
            may_be = counts.take(last - first, mode="clip") > 0
            found += _among(hashes, text, first[may_be], last[may_be])
        return found

    def stems_in(self, text: HashedWords) -> list[Span]:
        """Where it holds the start of a long code, as it does when pandas has cut the cell short."""
        starts = text.words()[0]
        starts = starts[starts + _STEM <= len(text.offsets)]
        return _among(self._wholes[2], text, starts, starts + _STEM)

    def parts_in(self, text: HashedWords) -> list[Span]:
        """Where it holds a word of a value. The frequent words of free text and contacts don't count."""
        return _among(self._parts, text, *text.parts())

    def chance_of(self, digits: int) -> float:
        """That a figure of so many digits equals a value by accident."""
        return float(self._wholes[1].take(digits, mode="clip") / 10.0 ** min(digits, 30))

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
    def dates(self) -> set[date]:
        found: set[date] = set()
        days = [pa.array([], pa.date32())]
        for values in self._read():
            if pa.types.is_date(values.type) or pa.types.is_timestamp(values.type):
                days.append(values.cast(pa.date32(), safe=False))
            else:
                text = " | ".join(_as_text(values).to_pylist())
                found.update(day for _, readings in dates_in(text) for day in readings)
        return found.union(pa.chunked_array(days).unique().drop_null().to_pylist())

    @cached_property
    def _wholes(self) -> tuple[Hashes, Places, Hashes]:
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

    def _hash_wholes(self) -> tuple[Hashes, Places, Hashes]:
        """The values' hashes, how many there are of each length, and the hashes of long codes' starts."""
        wholes, stems, counts = [], [], np.zeros(_LONGEST + 1, np.intp)
        for _, text, starts, ends in self._batches():
            wholes.append(text.hashes(starts, ends))
            counts += np.bincount(np.minimum(ends - starts, _LONGEST), minlength=len(counts))
            if self.kind in ("secret", "account", "national_id"):
                long = starts[ends - starts > _STEM]
                stems.append(text.hashes(long, long + _STEM))
        return _sorted(wholes), counts, _sorted(stems)

    def _hash_parts(self) -> Hashes:
        if self.kind not in ("free_text", "contact"):
            return _sorted([_once(text.hashes(*text.parts())) for _, text, _, _ in self._batches()])
        found, wholes, sizes = [], [], []
        for _, text, starts, ends in self._batches():
            first, last = text.parts()
            found.append(text.hashes(first, last))
            wholes.append(text.hashes(starts, ends))
            sizes.append(np.diff(np.searchsorted(first, ends), prepend=0))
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
        texts = map(_as_text, self._read())
        numbers = (t.filter(pc.match_substring_regex(t, r"^[+-]?\d+(\.\d+)?$")) for t in texts)
        return np.sort(np.abs(np.concatenate([[], *(n.cast(pa.float64()).to_numpy() for n in numbers)])))

    def _batches(self) -> Iterator[tuple[pa.Array, HashedWords, Places, Places]]:
        """Some values, their joined text, and where each starts and ends. Small ones stay in the cache."""
        for texts in map(_as_text, self._read()):
            if b"\xc3\x9f" in texts.buffers()[2].to_pybytes():
                sharp = texts.filter(pc.match_substring(texts, "ß"))
                texts = pa.concat_arrays([texts, pc.replace_substring(sharp, "ß", "ss")])
            rows = 1 + len(texts) * _CHARACTERS_AT_ONCE // (texts.nbytes + 1)
            for values in (texts.slice(start, rows) for start in range(0, len(texts), rows)):
                joined = pc.binary_join(pa.ListArray.from_arrays([0, len(values)], values), "\n")
                text = HashedWords(joined[0].as_py())
                ends = np.searchsorted(text.offsets, np.cumsum(pc.utf8_length(values).to_numpy() + 1))
                yield values, text, np.append(0, ends[:-1]), ends


@lru_cache(maxsize=24)
def _kept(*key: str | None) -> list[object]:
    return []


def index_of(values: Sequence[str], kind: PersonalKind | None = None) -> ValueIndex:
    texts = [value.encode(errors="replace").decode() for value in values]
    return ValueIndex("", "", kind, lambda: [pa.array(texts, pa.string())])


def _as_text(values: pa.Array) -> pa.Array:
    values = values.drop_null()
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
