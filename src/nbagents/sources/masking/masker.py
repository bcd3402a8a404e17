"""The masker: text with tokens for a model, and a model's text with the values put back."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from nbagents.sources.masking.escapes import string_writers, unescaped
from nbagents.sources.masking.hashed_words import HashedWords
from nbagents.sources.masking.public_words import PublicValues
from nbagents.sources.masking.sightings import PART, Search, Sighting
from nbagents.sources.masking.token_book import TOKEN, SavedTokens, TokenBook, kind_of
from nbagents.sources.masking.value_index import MOST_MATCHES, ValueIndex

IsStrict = Callable[[ValueIndex], bool]
"""Whether a text may have come from a column."""


class Masker:
    """Swaps personal values for tokens such as <PERSON_1>, and back. Any thread may use it.

    With no columns, it hides only what has a telltale form, such as an e-mail address or an IBAN.
    """

    def __init__(self, saved: SavedTokens | None = None, *, is_on: bool = True) -> None:
        self.is_on = is_on
        self._indexes: list[ValueIndex] = []
        self._public = PublicValues()
        self._book = TokenBook(saved or SavedTokens())
        self._lock = threading.RLock()

    def mask(self, text: str) -> str:
        """The text with a token for each personal value, but for those that may be ordinary words."""
        return self._mask(text, lambda index: False)

    def mask_strictly(self, text: str) -> str:
        """Hides even a short or ordinary value, for text that may have come from any column."""
        return self._mask(text, lambda index: True)

    def mask_request(self, text: str) -> str:
        """The user's words, with a line on where each value that they name is found.

        A model can't see that "jane doe" is stored as "Doe, Jane", so it gets the stored value's token.
        """
        with self._lock:
            tokens, lines = [], dict[str, None]()
            for seen, typed in self._find(text, lambda index: False, is_typed=True):
                matches = self._stored_as(typed)
                values = {value for found in matches.values() for value in found}
                meant = values.pop() if len(values) == 1 else typed
                is_stored = any(meant in found for found in matches.values())
                token = self._book.token(meant, seen.kind.removesuffix(PART) if is_stored else seen.kind)
                self._book.use(typed, seen.kind)
                tokens.append((seen, token))
                if places := [self._place(index, found, meant) for index, found in matches.items()]:
                    lines[f"{token} is {'; '.join(places)}."] = None
                elif seen.kind == "BIRTH_DATE":
                    form = re.sub(r"[^\W\d]+", "Month", re.sub(r"\d", "9", typed))
                    lines[f"{token} is a date, written as {form}."] = None
            masked = _replaced(text, tokens)
            return "\n".join([masked, *lines, ""]) if lines else masked

    def unmask(self, text: str) -> str:
        """Puts the values back. Inside a string of Python or SQL, each is escaped as that string needs."""
        with self._lock:
            if not (self.is_on and TOKEN.search(text)):
                return text
            strings = string_writers(text, self._sql_literal)

            def value_of(token: re.Match[str]) -> str:
                if (value := self._book.values.get(token[0])) is None:
                    return token[0]
                self._book.use(value, kind_of(token[0]))
                write = next((write for start, end, write in strings if start < token.start() < end), None)
                return write(value) if write else " ".join(value.splitlines())

            return TOKEN.sub(value_of, text)

    def hide(self, value: str, kind: str = "SECRET") -> None:
        """Has this value hidden in any text from now on."""
        with self._lock:
            self._book.use(value, kind)

    def _catch_up(self) -> None:
        """Brings the columns up to date. It is called before each text is searched."""

    def _sql_literal(self, value: str) -> str:
        return "'{}'".format(value.replace("'", "''"))

    def _mask(self, text: str, is_strict: IsStrict, *, is_typed: bool = False) -> str:
        with self._lock:
            found = self._find(text, is_strict, is_typed=is_typed)
            return _replaced(text, [(seen, self._book.token(value, seen.kind)) for seen, value in found])

    def _learn(self, text: str, is_strict: IsStrict) -> None:
        """The values that this text holds are hidden in any text from now on."""
        with self._lock:
            for seen, value in self._find(text, is_strict):
                self._book.use(value, seen.kind)

    def _stored_as(self, typed: str) -> dict[ValueIndex, list[str]]:
        """A few values of each column that the typed words may mean."""
        words = HashedWords(typed)
        return {
            index: found
            for index in self._indexes
            if index.kind not in ("free_text", "birth_date")
            if index.wholes_in(words) or (index.kind == "person" and index.parts_in(words))
            if (found := index.values_with(typed))
        }

    def _place(self, index: ValueIndex, found: list[str], meant: str) -> str:
        column = f"{index.table}.{index.column}"
        if found == [meant]:
            return f"a value of {column}"
        tokens = [self._book.token(value, str(index.kind).upper()) for value in found[: MOST_MATCHES - 1]]
        more = " and more" if len(found) > len(tokens) else ""
        return f"in these values of {column}: {', '.join(tokens)}{more}"

    def _find(self, text: str, is_strict: IsStrict, *, is_typed: bool = False) -> list[tuple[Sighting, str]]:
        """Sightings in order and apart, each with the value as it reads without escapes."""
        if not self.is_on:
            return []
        self._catch_up()
        strict = set(filter(is_strict, self._indexes))
        text = TOKEN.sub(lambda token: "|" * len(token[0]), text)
        plain, places = unescaped(text)
        found: list[tuple[Sighting, str]] = []
        # A backslash may as well be part of the value.
        for reading in [plain, text] if places else [text]:
            search = Search(reading, self._public, is_typed=is_typed)
            for seen in [*search.sightings(self._indexes, strict), *self._book.sightings(search)]:
                value = reading[seen.start : seen.end]
                if places and reading is plain:
                    seen = replace(seen, start=places[seen.start], end=places[seen.end])
                found.append((seen, value))
        apart, done = [], 0
        for seen, value in sorted(found, key=lambda each: _precedence(each[0])):
            if seen.start >= done:
                apart.append((seen, value))
            elif rest := re.search(r"[^\W_].*", text[done : seen.end], re.DOTALL):
                apart.append((replace(seen, start=done + rest.start()), rest[0]))
            done = max(done, seen.end)
        return apart


def _precedence(seen: Sighting) -> tuple[int, int, bool, bool]:
    """The longest comes first, and then the one whose kind says most."""
    return seen.start, -seen.end, seen.kind.endswith(PART), seen.kind == "SECRET"


def _replaced(text: str, tokens: Sequence[tuple[Sighting, str]]) -> str:
    pieces, done = [], 0
    for seen, token in tokens:
        pieces += [text[done : seen.start], token]
        done = seen.end
    return "".join(pieces) + text[done:]
