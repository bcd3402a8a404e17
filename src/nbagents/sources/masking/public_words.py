"""What a text may hold although it equals a personal value: our own words, and the tables' other labels."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from nbagents.sources.masking.date_spellings import month_numbers
from nbagents.sources.masking.hashed_words import UNSPACED, HashedWords
from nbagents.sources.masking.value_index import Span, ValueIndex, index_of

_PACKAGE = Path(__file__).parents[2]
_CONTEXT = 12
_ALSO_SURNAMES = (
    "spring summer autumn fall winter sommer herbst christmas easter black friday monday sunday "
    "north south east west gold silver"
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

    def labels_in(self, text: HashedWords) -> list[Span]:
        return self._labels.wholes_in(text)

    def values_in(self, text: HashedWords) -> list[Span]:
        return [span for column in self._columns for span in column.wholes_in(text)]

    def spans(self, day_or_year: str) -> bool:
        size = len(day_or_year)
        return any(first[:size] <= day_or_year <= last[:size] for first, last in self._days)


def is_ordinary(word: str) -> bool:
    """Whether the prompts or a report's phrases use it, in any of their languages."""
    return word in _own_text() if ord(word[0]) >= UNSPACED else word.lower() in _own_words()


def is_in_a_prompt(text: str, start: int, end: int) -> bool:
    passage = text[max(0, start - _CONTEXT) : end + _CONTEXT]
    return len(passage) >= end - start + _CONTEXT and passage in _own_text()


@cache
def _own_text() -> str:
    files = [
        *_PACKAGE.glob("*/*.md"),
        *_PACKAGE.glob("*/*/*.md"),
        *_PACKAGE.glob("language/catalogue/*/*.toml"),
    ]
    return "\n".join(path.read_text("utf-8") for path in files)


@cache
def _own_words() -> set[str]:
    return {*re.findall(r"[^\W\d_]+", _own_text().lower()), *month_numbers(), *_ALSO_SURNAMES.split()}
