"""The words of free text that are known to be no names, and so may go to a model or to git."""

import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache

from nbagents.language.tokenizer_files import O200K, encoded_tokens
from nbagents.records.tables import Table
from nbagents.sources.masking.hashed_words import UNSPACED
from nbagents.sources.masking.public_words import is_ordinary

_FEWEST_BYTES = 4
"""Nearly any shorter run of letters is in the vocabulary, as the start of some word."""


@cache
def _vocabulary() -> frozenset[bytes]:
    """The 200,000 commonest pieces of text in many languages, in base 64. A name has its capital there."""
    return frozenset(encoded_tokens(O200K))


def without_model_number(word: str) -> str:
    """A few digits after a word name a thing, as in printer546."""
    return re.sub(r"(?<=\D{5})\d{1,4}$", "", word)


def is_everyday(word: str) -> bool:
    """Whether a word in lower case is commonly written so."""
    word = without_model_number(word)
    spellings = [f" {word}", word] if ord(word[0]) >= UNSPACED else [f" {word}"]
    is_listed = any(b64encode(spelling.encode()) in _vocabulary() for spelling in spellings)
    return (is_listed and len(word.encode()) >= _FEWEST_BYTES) or is_ordinary(word)


def doubtful_words(words: Iterable[str], tables: Iterable[Table]) -> set[str]:
    """Those that could be names: no everyday words, and in no name or label of an ordinary column."""
    if not (unknown := {word for word in words if not is_everyday(word)}):
        return unknown
    columns = [column for table in tables for column in table.columns if not column.personal]
    labels = " ".join(text for column in columns for text in (column.name, *column.labels))
    return unknown - set(re.findall(r"[^\W_]+", labels.lower()))
