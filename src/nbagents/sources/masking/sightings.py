"""Deciding which stretches of a text are personal values.

A column is looked for strictly in text that may have come from it. Elsewhere, what may be an ordinary word,
a figure or another date is left alone.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain, pairwise

from nbagents.sources.masking.date_spellings import dates_in, month_numbers
from nbagents.sources.masking.everyday_words import is_everyday
from nbagents.sources.masking.hashed_words import UNSPACED, HashedWords
from nbagents.sources.masking.public_words import (
    PRINTED_BY_PANDAS,
    PublicValues,
    is_ordinary,
    names_a_time_or_place,
)
from nbagents.sources.masking.telltale_forms import telltale_spans
from nbagents.sources.masking.value_index import Span, ValueIndex
from nbagents.sources.personal.people_names import is_name_word

PART = "_PART"
"""Ends the kind of a token that stands for some words of a value."""
_ROUNDED = re.compile(r"(?<![\w.])\d+\.(\d+)(?:[eE]\+?(\d\d?))?(?![\w.])")
_ENDS_IN_S = re.compile(r"(?<![^\W_])[^\W\d_]{3,}[sS](?![^\W_])")
_BETWEEN_CELLS = re.compile(r"""['"]\s*[,:]\s*['"]|\||\s\s\s""")
_BETWEEN_WORDS = re.compile(r"[ ._'’/@-]?|[.,] ")
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+")
_CUT_WORD = re.compile(r"[^\s,|]*(?: [^\s,|]+)?(?=\.\.\.|…)")
_DOTS = re.compile(r"\.\.\.(?!\.)|…")
_CELL_EDGE = re.compile(rf"{_BETWEEN_CELLS.pattern}|  |\.\.\.\n")
_WIDEST_CELL = 1000
_REST_OF_CODE = re.compile(r"""[^\s,|'"<]*?(?=\.\.\.|[\s,|'"<]|$)""")

_EDGES: dict[str | None, tuple[str, str]] = {"contact": ("+(", ""), "secret": ("!@#$%^&*~", "!@#$%^&*~?+=")}
"""The signs that a value may start with, and end with."""


@dataclass(frozen=True)
class Sighting:
    start: int
    end: int
    kind: str
    """As its token names it."""


class Search:
    """Finds the personal values in one text. What the user has typed is searched a little more strictly."""

    def __init__(self, text: str, public: PublicValues, *, is_typed: bool = False) -> None:
        self.text, self._public, self._is_typed = text, public, is_typed
        self.words = HashedWords(text)
        self.dates = list(dates_in(text))

    def sightings(self, indexes: Sequence[ValueIndex], strict: Collection[ValueIndex]) -> list[Sighting]:
        """Every stretch that is a personal value or a part of one. They may overlap."""
        found = [Sighting(*span) for span in telltale_spans(self._without_dates)]
        if breaks := self._before_endings([index for index in indexes if index.kind == "person"]):
            self.words = HashedWords(self.text, breaks)
        for index in indexes:
            if index.kind == "birth_date" or (self.dates and index.is_typed_as_dates):
                found += self._dates(index, index in strict)
            if (index in strict or index.kind != "free_text") and not index.is_typed_as_dates:
                found += self._values(index, index in strict)
        is_found = _covered(len(self.text), ((seen.start, seen.end) for seen in found))
        for index in indexes:
            is_split = index in strict and index.kind in ("address", "contact", "free_text")
            if (is_split or index.kind == "person") and self._has_more_words(is_found, index):
                parts = [span for span in self._parts(index) if not _covers(is_found, span)]
                found += (
                    Sighting(*run, _kind(index) + PART) for run in self._runs(parts, index, index in strict)
                )
        return found + self._rest_of_names(found, [index for index in indexes if index.kind == "person"])

    def _parts(self, index: ValueIndex) -> list[Span]:
        """The words of a column's values. A name is no less personal because many texts repeat it."""
        names = (
            span for span in index.frequent_words_in(self.words) if is_name_word(self.text[slice(*span)])
        )
        return sorted({*index.parts_in(self.words), *names})

    def _rest_of_names(self, found: list[Sighting], people: Sequence[ValueIndex]) -> list[Sighting]:
        """A first name that is also a city or a title is a name when it stands beside a surname."""
        names = [seen for seen in found if seen.kind.startswith("PERSON")]
        starts, ends = {seen.start for seen in names}, {seen.end for seen in names}
        return [
            Sighting(start, end, "PERSON")
            for index in (people if names else ())
            for start, end in index.wholes_in(self.words)
            if self.text[start].isupper() and not is_ordinary(self.text[start:end])
            if (self.text[end : end + 1] == " " and end + 1 in starts)
            or (self.text[start - 1 : start] == " " and start - 1 in ends)
        ]

    def _before_endings(self, people: Sequence[ValueIndex]) -> list[int]:
        """Where the name ends in a word such as "Jörgs" or "Joneses", unless that is a name itself."""
        matches = [m for m in _ENDS_IN_S.finditer(self.text if people else "") if not is_ordinary(m[0])]
        if not matches:
            return []
        forms = {m[0][: len(m[0]) - cut] for m in matches for cut in (0, 1, 2)}
        listed = " ".join(forms)
        words = HashedWords(listed)
        names = {listed[slice(*span)] for index in people for span in index.parts_in(words)}
        breaks = []
        for match in (match for match in matches if match[0] not in names):
            cuts = (1, 2) if re.search(r"(?:[sxz]|[cs]h)es$", match[0], re.IGNORECASE) else (1,)
            breaks += [match.end() - cut for cut in cuts if match[0][:-cut] in names][:1]
        return breaks

    def _has_more_words(self, is_found: bytearray, index: ValueIndex) -> bool:
        """Whether any word is left that could be personal. If not, no column need be split into words."""
        return any(
            not (_covers(is_found, span) or _covers(self._labels, span) or self.is_in_a_figure(*span))
            for span in self.words.spans(*self.words.words())
            if (word := self.text[slice(*span)]) not in PRINTED_BY_PANDAS
            and (len(word) >= _fewest_digits(index) if word.isdigit() else index.has_letters)
        )

    def is_in_a_figure(self, start: int, end: int) -> bool:
        """Whether these digits are only some of a decimal's or a date's."""
        before, after = self.text[max(0, start - 2) : start], self.text[end : end + 20]
        is_decimal = re.fullmatch(r"\d\.", before) or re.match(r"\.\d*[1-9]", after)
        return bool(is_decimal) or not self._without_dates[start:end].strip("\0")

    def is_a_month(self, start: int, end: int) -> bool:
        return self.text[start:end].lower() in month_numbers() and (
            self._without_dates[start] == "\0"
            or bool(re.match(r"[ -](?:19|20)\d\d\b", self.text[end : end + 6]))
        )

    @cached_property
    def _without_dates(self) -> str:
        """The text with its dates blanked, since one would run into the phone number before it."""
        characters = list(self.text)
        for (start, end), _ in self.dates:
            if not self.text[start:end].lstrip("-").isdigit():
                characters[start:end] = "\0" * (end - start)
        return "".join(characters)

    def _dates(self, index: ValueIndex, is_strict: bool) -> Iterator[Sighting]:
        for (start, end), days in self.dates:
            days = days if is_strict else self._unlike_other_dates(self.text[start:end], days)
            if days and not index.dates.isdisjoint(days):
                yield Sighting(start, end, _kind(index))

    def _unlike_other_dates(self, spelling: str, days: list[date]) -> list[date]:
        is_other = spelling.lstrip("-").isdigit() or any(self._public.spans(str(day)) for day in days)
        return [] if is_other else days

    def _values(self, index: ValueIndex, is_strict: bool) -> Iterator[Sighting]:
        kind = _kind(index)
        wholes = [span for span in index.wholes_in(self.words) if self._is_whole(span, index, is_strict)]
        yield from (Sighting(*self._with_edges(span, index), kind) for span in wholes)
        if index.kind == "free_text":
            yield from (Sighting(*span, kind + PART) for span in self._cut_texts(index, wholes))
        elif is_strict or index.kind == "secret":
            starts = {start for start, _ in wholes}
            for start, end in index.stems_in(self.words):
                if start not in starts and (is_strict or not re.search(r"\s", self.text[start:end])):
                    rest = _REST_OF_CODE.match(self.text, end)
                    yield Sighting(start, rest.end() if rest else end, kind + PART)
        if is_strict:
            yield from (Sighting(*span, kind + PART) for span in self._rounded(index))

    def _cut_texts(self, index: ValueIndex, wholes: list[Span]) -> Iterator[Span]:
        """From the first word of a text to the dots at which it was cut short."""
        cuts = [match.start() for match in _DOTS.finditer(self.text)]
        stems, whole_ends = index.stems_in(self.words) if cuts else [], dict(sorted(wholes))
        for last_cut, cut in pairwise([0, *cuts]):
            near = stems[bisect_left(stems, (cut - _WIDEST_CELL,)) : bisect_left(stems, (cut,))]
            # One text may be all of another's start, so a whole one counts if the dots are close.
            near = [(start, end) for start, end in near if end <= cut < whole_ends.get(start, cut) + 50]
            in_cell = (start for start, _ in near if not _CELL_EDGE.search(self.text, start, cut))
            # A text may itself hold what looks like the edge of a cell.
            further = (
                start
                for start, end in reversed(near)
                if start >= last_cut and start not in whole_ends and not _covers(self._labels, (start, end))
            )
            if (first := next(chain(in_cell, further), None)) is not None:
                yield first, cut

    def _is_whole(self, span: Span, index: ValueIndex, is_strict: bool) -> bool:
        value = self.text[slice(*span)]
        if index.kind != "secret" and _BETWEEN_CELLS.search(value):
            return False
        if "\n" in value and index.kind not in ("address", "free_text", "secret"):
            return False
        if index.kind == "person" and not is_strict and re.search("['’][sS]$", value):
            return False  # "William's" is not Williams.
        if not any(map(str.isalpha, value)):
            return self._is_whole_number(span, index, is_strict)
        if value.isalpha():
            return self._is_telling(span, index, is_strict, is_whole=True)
        if _covers(self._labels, span) or self.is_a_month(*span):
            return False
        if is_strict or index.kind not in ("person", "secret"):
            return is_strict or len(value) >= 6
        words = re.findall(r"[^\W_]+", value)
        is_odd = not all(map(is_ordinary, words)) and (len(value) > 6 or not value.islower())
        return is_odd or (len(words) > 1 and value.istitle()) or len(value) > 11

    def _is_whole_number(self, span: Span, index: ValueIndex, is_strict: bool) -> bool:
        value = self.text[slice(*span)]
        digits = len(re.sub(r"\D", "", value))
        before = self.text[max(0, span[0] - 2) : span[0]]
        # As an IP address or a sort code is, which may also read as a date.
        is_grouped = re.fullmatch(r"\d+(?:[-/]\d+)+|\d+(?:\.\d+){2,}", value)
        if is_strict and is_grouped and digits >= 4 and not re.search(r"\d[-./]$", before):
            return not re.match(r"[-./]\d", self.text[span[1] : span[1] + 2])
        if digits < 3 or self.is_in_a_figure(*span):
            return False
        if re.fullmatch(r"\d+\.\d+", value) and index.kind not in ("address", "secret"):
            return is_strict and index.has_number_near(float(value), 1e-9)
        if not value.isdigit() and digits < 7 and not (is_strict and _THOUSANDS.fullmatch(value)):
            return False
        is_year = digits == 4 and self._public.spans(value)
        if is_strict:
            return not is_year or index.column in self.text
        if self._is_typed and digits >= 4 and not re.fullmatch(r"(?:19|20)\d\d|.*00", value):
            return index.chance_of(digits) < 0.05 or index.column.casefold() in self.text.casefold()
        return digits >= 6 and index.chance_of(digits) < 1e-3 and not _THOUSANDS.fullmatch(value)

    def _is_telling(self, span: Span, index: ValueIndex, is_strict: bool, *, is_whole: bool = False) -> bool:
        """Whether one word is to be hidden, whatever stands beside it."""
        word = self.text[slice(*span)]
        if index.kind == "free_text" and self._is_authored(word.lower()):
            return False
        if word.isdigit():
            is_figure = self.is_in_a_figure(*span) or self._public.spans(word[:5])
            return is_strict and len(word) >= _fewest_digits(index) and not is_figure
        if ord(word[0]) >= UNSPACED:
            neighbours = self.text[span[0] - 1 : span[0]] + self.text[span[1] : span[1] + 1]
            is_alone = not any(map(str.isalpha, neighbours))
            is_odd = len(word) > 1 and (is_whole or is_strict or self._is_typed) and not is_ordinary(word)
            is_telling = is_odd or (is_strict and is_whole and is_alone)
        elif is_strict:
            is_name = index.kind == "person" and len(word) > 1 and not word.islower()
            is_telling = is_whole or is_name or (len(word) > 1 and not is_ordinary(word))
        elif index.kind == "person":
            is_telling = len(word) > 1 and self._reads_as_a_name(span, is_whole=is_whole)
        else:
            is_telling = len(word) >= 6 and not is_ordinary(word)
        if is_telling and is_strict and is_whole and index.kind == "person" and is_name_word(word):
            # Among thousands of titles, many are somebody's name.
            return not self._is_a_label(span, index)
        return is_telling and not self._is_public(span, index)

    def _is_authored(self, word: str) -> bool:
        """An everyday word of a request or a script is no secret because a few notes use it too."""
        return (
            word in self._public.authored and word.isalpha() and is_everyday(word) and not is_name_word(word)
        )

    def _reads_as_a_name(self, span: Span, *, is_whole: bool) -> bool:
        word, before = self.text[slice(*span)], self.text[max(0, span[0] - 30) : span[0]]
        if is_ordinary(word):
            # As in "what did Will buy".
            is_stressed = word.istitle() and re.search(r"[a-z] $", before) and not names_a_time_or_place(word)
            return bool(self._is_typed and is_whole and is_stressed)
        if word[0].isupper() or len(word) >= 7:
            return True
        after = self.text[span[1] : span[1] + 30]
        neighbours = re.findall(r"(\w+)[ _-]$", before) + re.findall(r"^[ _-](\w+)", after)
        return is_name_word(word) and any(map(is_name_word, neighbours))

    def _is_public(self, span: Span, index: ValueIndex) -> bool:
        return self._is_a_label(span, index) or _covers(self._public_values, span)

    def _is_a_label(self, span: Span, index: ValueIndex) -> bool:
        word = self.text[slice(*span)]
        if word in PRINTED_BY_PANDAS or self.is_a_month(*span) or (word == "max" and "mean" in self.text):
            return True
        if word.lower() in month_numbers() and self._lists_months(index):
            return True
        return _covers(self._labels, span)

    def _lists_months(self, index: ValueIndex) -> bool:
        """Whether the text names two months that nobody is called."""
        months = HashedWords(self._months)
        return len(months.words()[0]) - len(index.parts_in(months)) >= 2

    @cached_property
    def _months(self) -> str:
        return " ".join({word for word in re.findall(r"\w+", self.text) if word.lower() in month_numbers()})

    @cached_property
    def _labels(self) -> bytearray:
        return _covered(len(self.text), self._public.labels_in(self.words))

    @cached_property
    def _public_values(self) -> bytearray:
        return _covered(len(self.text), self._public.values_in(self.words))

    def _runs(self, parts: list[Span], index: ValueIndex, is_strict: bool) -> Iterator[Span]:
        """Neighbouring words go together if one is telling."""
        runs: list[list[Span]] = []
        for span in parts:
            if runs and _BETWEEN_WORDS.fullmatch(self.text[runs[-1][-1][1] : span[0]]):
                runs[-1].append(span)
            else:
                runs.append([span])
        for run in runs:
            telling = [span for span in run if self._is_telling(span, index, is_strict)]
            if is_strict and telling:
                cut = _CUT_WORD.match(self.text, run[-1][1])
                yield run[0][0], cut.end() if cut else run[-1][1]
            elif not is_strict and (names := self._as_a_name(run, telling, index)):
                yield min(names)[0], max(names)[1]

    def _as_a_name(self, run: list[Span], telling: list[Span], index: ValueIndex) -> list[Span]:
        words = {span: self.text[slice(*span)] for span in run}
        odd = [span for span, word in words.items() if word.isalpha() and not is_ordinary(word)]
        if len(run) > 1 and odd and self._is_typed and index.values_with(self.text[run[0][0] : run[-1][1]]):
            return run if not all(self._is_public(span, index) for span in odd) else []
        beside = [span for span, word in words.items() if span in odd or word[0].isupper()]
        return [*telling, *(span for span in beside if not self._is_public(span, index))] if telling else []

    def _rounded(self, index: ValueIndex) -> Iterator[Span]:
        """Long numbers in exponent form, and coordinates or other fractions with fewer decimals, or more."""
        for match in _ROUNDED.finditer(self.text):
            if (len(match[1]) >= 3 and (match[2] or index.kind == "address")) or index.holds_fractions:
                last_digit = 10.0 ** (int(match[2] or 0) - len(match[1]))
                if index.has_number_near(float(match[0]), last_digit * 0.51):
                    yield match.span()

    def _with_edges(self, span: Span, index: ValueIndex) -> Span:
        """Takes in the signs that belong to a phone number or a password."""
        start, end = span
        before, after = _EDGES.get(index.kind, ("", ""))
        before = before if ")" in self.text[start:end] else before.replace("(", "")
        while start and self.text[start - 1] in before:
            start -= 1
        while end < len(self.text) and self.text[end] in after:
            end += 1
        return start, end


def _fewest_digits(index: ValueIndex) -> int:
    """That a word of digits needs to be hidden by itself."""
    return 4 if index.kind == "free_text" else 7


def _kind(index: ValueIndex) -> str:
    return "TEXT" if index.kind == "free_text" else str(index.kind).upper()


def _covered(size: int, spans: Iterable[Span]) -> bytearray:
    marks = bytearray(size)
    for start, end in spans:
        marks[start:end] = b"\1" * (end - start)
    return marks


def _covers(marks: bytearray, span: Span) -> bool:
    return 0 not in marks[slice(*span)]
