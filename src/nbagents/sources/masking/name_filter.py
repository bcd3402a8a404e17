"""Which words of free text a report may name."""

import re
from collections.abc import Collection, Sequence

from nbagents.records.tables import Table
from nbagents.sources.masking.everyday_words import doubtful_words, is_everyday, without_model_number
from nbagents.sources.personal.headers import header_of
from nbagents.sources.personal.name_places import Use, WordUses, share
from nbagents.sources.personal.people_names import (
    holds_a_name,
    is_listed_name,
    is_often_a_name,
    people_named_in,
)

_SOME, _MANY, _MOST = 0.1, 0.25, 0.5
"""Shares of a word's uses."""


class NameFilter:
    """Allows no number, nor part of a name or an address. The likelier a name, the less evidence it takes."""

    def __init__(
        self, texts: Sequence[str], people: Sequence[str], tables: Collection[Table], *, is_roster: bool
    ) -> None:
        """`people` are cells of the columns of people. In a roster, each row of the texts is a person."""
        mailboxes = " ".join(re.findall(r"(?<!\S)\S+@\S+", " ".join(texts)))
        self._people = people_named_in(texts) | set(words_of_text(" ".join(people)))
        self._mailboxes = set(words_of_text(mailboxes))
        self._unspaced = [name for name in self._people if name >= "\u2e80" and len(name) > 1]
        self._uses, self._tables, self._is_roster = WordUses(texts), tables, is_roster

    def allows(self, word: str) -> bool:
        letters = without_model_number(word)
        if {word, letters} & self._mailboxes or any(map(str.isdigit, letters)) or holds_a_name(letters):
            return False
        if not word.isascii() and any(name in word for name in self._unspaced):
            return False
        return not (self._uses.is_proper_noun(word) or self._may_be_a_person(letters))

    def _may_be_a_person(self, word: str) -> bool:
        uses = self._uses.of(word)
        if word in self._people or is_often_a_name(word):
            is_common = share(uses, Use.is_common) >= _MOST and share(uses, Use.is_like_a_person) < _SOME
            return not (is_common and is_everyday(word))
        if header_of(word).is_only("role"):
            return False
        sure = share(uses, Use.is_surely_a_person)
        if sure >= _MANY or (sure >= _SOME and share(uses, Use.is_like_a_person) >= _MOST):
            return True
        if is_listed_name(word):
            return share(uses, Use.is_like_a_person) >= _MANY
        is_placed = Use.could_be_a_person if self._is_roster else Use.is_like_a_person
        return bool(doubtful_words([word], self._tables)) and share(uses, is_placed) >= _MANY


def words_of_text(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())
