"""The tokens given out so far, and the values that are in use in a run's records, scripts and text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import date
from itertools import chain

from pydantic import BaseModel

from nbagents.sources.masking.date_spellings import dates_in
from nbagents.sources.masking.public_words import is_in_a_prompt, is_ordinary
from nbagents.sources.masking.sightings import PART, Search, Sighting

TOKEN = re.compile(
    r"<(?:PERSON|ADDRESS|BIRTH_DATE|CONTACT|ACCOUNT|NATIONAL_ID|SECRET|TEXT|EMAIL|CARD|PHONE)(?:_PART)?_\d+>"
)
_CUT = re.compile(r"(?P<head>\n\[… )|(?P<tail> …\]\n)|\.\.\.|…")
_WORD_START = re.compile(r"(?<![^\W_])\S")
_REACH = 100


class SavedTokens(BaseModel):
    values: dict[str, str] = {}
    in_use: list[str] = []


class TokenBook:
    """Gives out tokens. Each spelling has one of its own, since a script may tell two spellings apart."""

    def __init__(self, saved: SavedTokens) -> None:
        self.values = dict(saved.values)
        self._tokens = {value: token for token, value in self.values.items()}
        self._in_use: dict[str, dict[str, str]] = {}
        """By their first two characters, spellings and their kinds."""
        self._birth_dates: set[date] = set()
        for token in self.values.keys() & saved.in_use:
            self.use(self.values[token], kind_of(token))

    def saved(self) -> SavedTokens:
        in_use = [token for token, value in self.values.items() if value in self._in_use.get(value[:2], ())]
        return SavedTokens(values=self.values, in_use=in_use)

    def token(self, value: str, kind: str) -> str:
        if value not in self._tokens:
            self._tokens[value] = f"<{kind}_{len(self.values) + 1}>"
            self.values[self._tokens[value]] = value
        return self._tokens[value]

    def use(self, value: str, kind: str) -> None:
        """From now on this value is hidden in any text, however short or ordinary it is."""
        spellings = {value}
        if re.fullmatch(r"[1-9][0-9]{3,20}", value):
            spellings |= {f"{int(value):,}".replace(",", mark) for mark in ",. \xa0\u202f"}
        for spelling in spellings:
            self._in_use.setdefault(spelling[:2], {})[spelling] = kind
        if kind == "BIRTH_DATE":
            self._birth_dates.update(day for _, days in dates_in(value) for day in days)

    def sightings(self, search: Search) -> Iterator[Sighting]:
        if self._in_use:
            yield from self._values_in_use(search)
        for span, days in search.dates:
            if not self._birth_dates.isdisjoint(days):
                yield Sighting(*span, "BIRTH_DATE")
        yield from self._cut_values(search.text)

    def _values_in_use(self, search: Search) -> Iterator[Sighting]:
        text, words = search.text, search.words.spans(*search.words.words())
        ends = {end for _, end in words}
        for start in {*(start for start, _ in words), *(m.start() for m in re.finditer(r"[^\w\s]", text))}:
            by_one, by_two = (self._in_use.get(text[start : start + size], {}) for size in (1, 2))
            for value, kind in chain(by_one.items(), by_two.items()):
                end = start + len(value)
                if not text.startswith(value, start) or (value[-1].isalnum() and end not in ends):
                    continue
                is_other = search.is_in_a_figure if value.isdigit() else search.is_a_month
                if not is_other(start, end) and not is_in_a_prompt(text, start, end):
                    yield Sighting(start, end, kind)

    def _cut_values(self, text: str) -> Iterator[Sighting]:
        """What is left of a known value where a text was shortened before it was masked."""
        if not (cuts := list(_CUT.finditer(text))):
            return
        known = {value: kind_of(token) for value, token in self._tokens.items()}
        known |= {value: kind for values in self._in_use.values() for value, kind in values.items()}
        forwards, backwards = sorted(known), sorted(value[::-1] for value in known)
        for cut in cuts:
            if cut["tail"]:
                after = text[cut.end() : cut.end() + _REACH]
                if found := _longest_start(after[::-1], backwards):
                    yield Sighting(cut.end(), cut.end() + found[0], _as_part(known[found[1][::-1]]))
            elif found := _longest_start(text[max(0, cut.start() - _REACH) : cut.start()], forwards):
                yield Sighting(cut.start() - found[0], cut.start(), _as_part(known[found[1]]))


def kind_of(token: str) -> str:
    return token[1:].rpartition("_")[0]


def _as_part(kind: str) -> str:
    return kind.removesuffix(PART) + PART


def _longest_start(text: str, values: list[str]) -> tuple[int, str] | None:
    """The length of the longest ending of `text` that starts one of the sorted values, and that value."""
    for word in _WORD_START.finditer(text[:-2]):
        ending = text[word.start() :]
        value = "".join(values[bisect_left(values, ending) :][:1])
        if value.startswith(ending) and value != ending and not is_ordinary(ending):
            return len(ending), value
    return None
