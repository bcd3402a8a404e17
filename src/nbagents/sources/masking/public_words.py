"""What a text may hold although it equals a personal value: our own words, and the tables' other labels."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from nbagents.sources.masking.date_spellings import month_numbers
from nbagents.sources.masking.hashed_words import UNSPACED, HashedWords
from nbagents.sources.masking.value_index import Span, ValueIndex, index_of
from nbagents.sources.personal.people_names import is_name_word

_PACKAGE = Path(__file__).parents[2]
_CONTEXT = 12
_TIMES_AND_PLACES = (
    "spring summer autumn fall winter sommer herbst christmas easter black friday monday sunday "
    "north south east west"
)
MOST_LABELS, LONGEST_LABEL = 200_000, 40
"""Of a column whose values count as labels."""
PRINTED_BY_PANDAS = {"Name", "Length", "NaN", "NaT", "nan", "None", "null", "True", "False", "dtype", "str"}


class PublicValues:
    """Names of tables and columns, their labels, and the days that their dates span."""

    def __init__(
        self,
        labels: Sequence[str] = (),
        columns: Sequence[ValueIndex] = (),
        days: Sequence[tuple[str, str]] = (),
    ) -> None:
        """`columns` have too many labels to list. `days` are pairs of ISO dates."""
        self._labels, self._columns, self._days = index_of(labels), columns, days
        self.authored: frozenset[str] = frozenset()
        """The words of the user's request and of the scripts, in lower case."""

    def labels_in(self, text: HashedWords) -> list[Span]:
        return self._labels.wholes_in(text)

    def values_in(self, text: HashedWords) -> list[Span]:
        return [span for column in self._columns for span in column.wholes_in(text)]

    def spans(self, day_or_year: str) -> bool:
        size = len(day_or_year)
        return any(first[:size] <= day_or_year <= last[:size] for first, last in self._days)


def is_ordinary(word: str) -> bool:
    """Whether the prompts or a report's phrases use it. Spanish has "sean", and Sean is still a name."""
    if ord(word[0]) >= UNSPACED:
        return word in _own_text("*")
    word = word.lower()
    return word in _own_words("en") or (word in _own_words("*") and not is_name_word(word))


def names_a_time_or_place(word: str) -> bool:
    return word.lower() in month_numbers() or word.lower() in _TIMES_AND_PLACES.split()


def is_in_a_prompt(text: str, start: int, end: int) -> bool:
    passage = text[max(0, start - _CONTEXT) : end + _CONTEXT]
    return len(passage) >= end - start + _CONTEXT and passage in _own_text("en")


@cache
def _own_text(language: str) -> str:
    patterns = ("*/*.md", "*/*/*.md", f"language/catalogue/{language}/*.toml")
    return "\n".join(path.read_text("utf-8") for pattern in patterns for path in _PACKAGE.glob(pattern))


@cache
def _own_words(language: str) -> set[str]:
    words = re.findall(r"[^\W\d_]+", _own_text(language).lower())
    return {*words, *month_numbers(), *_TIMES_AND_PLACES.split()}
