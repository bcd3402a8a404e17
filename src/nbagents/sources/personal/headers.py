"""What the name of a column or a table says, in any of the languages of header_words.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from nbagents.sources.names import words_of

_FIRST_IDEOGRAPH = "\u2e80"
_LONGEST_PHRASE = 4
_RUN_ON = {"name": ("name", "명", "名"), "id": ("id", "nummer", "nr"), "filler": ("nummer", "nr")}
"""Endings that are written with no space before them, as in `Kundenname`."""


class _WordList(NamedTuple):
    whole: frozenset[str]
    endings: tuple[str, ...]
    anywhere: tuple[str, ...]


@cache
def _lists() -> dict[str, _WordList]:
    text = files(__package__).joinpath("header_words.toml").read_text(encoding="utf-8")
    return {
        kind: _WordList(
            frozenset(word.removeprefix("-") for word in words.split()),
            tuple(word[1:] for word in words.split() if word[0] == "-"),
            tuple(word for word in words.split() if word >= _FIRST_IDEOGRAPH),
        )
        for kind, words in tomllib.loads(text).items()
    }


def unaccented(text: str) -> str:
    """The text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


class Header:
    """The words of a name, without its digits."""

    def __init__(self, name: str) -> None:
        spaced = re.sub(r"(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", unicodedata.normalize("NFKC", name))
        self.words = re.findall(r"[a-z]+|[^\W\da-z]+", unaccented(words_of(spaced)))
        phrases = {p for end in range(len(self.words)) for p in _phrases_ending(self.words[: end + 1])}
        unspaced = "" if name.isascii() else "".join(self.words)
        self._kinds = {
            kind
            for kind, words in _lists().items()
            if _is_listed(phrases, words) or (unspaced and any(word in unspaced for word in words.anywhere))
        }

    @property
    def is_meaningless(self) -> bool:
        return not self.words or self.is_only("meaningless")

    def has(self, *kinds: str) -> bool:
        """Whether a word of these lists stands anywhere in it."""
        return not self._kinds.isdisjoint(kinds)

    def is_only(self, kind: str) -> bool:
        return "".join(self.words) in _lists()[kind].whole

    def ends_with(self, kind: str, *, before: str = "filler") -> bool:
        """Whether a word of the list ends it, or is followed only by words of the list `before`."""
        wanted, skipped, words = _lists()[kind], _lists()[before], list(self.words)
        tails = (*skipped.anywhere, *_RUN_ON.get(before, ()))
        while words:
            if _is_listed(_phrases_ending(words), wanted) or words[-1].endswith(wanted.anywhere):
                return True
            last = words.pop()
            if last not in skipped.whole:
                if not (tail := max((t for t in tails if last.endswith(t)), key=len, default="")):
                    return False
                words += filter(None, [last.removesuffix(tail)])
        return False

    def is_about(self, kind: str) -> bool:
        """Whether the list has its head word: the last, or the first as in `adresse_client`."""
        if self.ends_with(kind):
            return True
        return self.has(kind) and not self.has("attribute") and self.ends_with("role")


def _phrases_ending(words: list[str]) -> set[str]:
    joined = {"".join(words[-length:]) for length in range(1, _LONGEST_PHRASE + 1)}
    return joined | {phrase.removesuffix("s") for phrase in joined if len(phrase) > 4}


def _is_listed(phrases: set[str], words: _WordList) -> bool:
    if not words.whole.isdisjoint(phrases):
        return True
    return bool(words.endings) and any(phrase.endswith(words.endings) for phrase in phrases)


@lru_cache(maxsize=4096)
def header_of(name: str) -> Header:
    return Header(name)
