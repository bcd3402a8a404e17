"""Keeping e-mail addresses, phone numbers, card numbers and secrets from a model."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence

from nbagents.records.tables import Table
from nbagents.sources.personal.value_patterns import looks_private, private_matches

_TOKEN = r"<(?:SECRET|EMAIL|CARD|PHONE|PRIVATE)_\d+>"
SHORTEST = 6
STEM = 24
"""pandas cuts long cells short when it prints them, so a long value is known by its start."""


def secrets_in_code(text: str) -> Iterator[str]:
    """Passwords in addresses, and the strings that code gives to names such as `password` or `api_key`."""
    yield from re.findall(r"://[^\s:/@]{0,200}:([^\s/@]{1,200})@", text)
    # With its name or its user, even a short password is long enough to be told from other text.
    yield from re.findall(r"""(?<=[?&])(?i:password|passwd|pwd)=[^\s&"']{1,200}""", text)
    yield from re.findall(rf"://([^\s:/@]{{1,200}}:[^\s/@]{{1,{SHORTEST - 1}}})@", text)
    for name, _, value in re.findall(r"""\b(\w{1,60})["'\]]{0,2} ?[=:] ?[rb]?(["'])(.{1,500}?)\2""", text):
        if looks_private(name, "text", [value]):
            yield value


def without_private(text: str) -> str:
    for match in reversed(list(private_matches(text))):
        text = f"{text[: match.start()]}…{text[match.end() :]}"
    return text


class Masker:
    """Swaps private values for tokens such as <EMAIL_1>, and back.

    Given the tables and the values of their private columns, which are read on first use, it hides those too.
    """

    def __init__(self, tables: Sequence[Table] = (), private_values: Iterable[str] = ()) -> None:
        self._tables, self._unread = tables, private_values
        self._lock = threading.RLock()
        self._tokens: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._known: dict[str, set[str]] = {}
        self._lengths: list[int] = []

    def mask(self, text: str) -> str:
        with self._lock:
            spans = [(match.start(), match.end(), match.lastgroup or "") for match in private_matches(text)]
            spans += self._known_spans(text)
            parts, done = [], 0
            for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
                if end > done:
                    parts += [text[done:start], self._hide(text[max(start, done) : end], kind)]
                    done = end
            return "".join(parts) + text[done:]

    def unmask(self, text: str) -> str:
        with self._lock:
            return re.sub(_TOKEN, lambda match: self._values.get(match[0], match[0]), text)

    def learn(self, values: Iterable[str]) -> None:
        """Hides these values from now on, less those that would hide ordinary words and figures."""
        public = {text for t in self._tables for c in t.columns for text in (t.name, c.name, *c.labels)}
        with self._lock:
            for value in values:
                if len(value) >= SHORTEST and value not in public and not _is_caught(value):
                    self._known.setdefault(value[:STEM], set()).add(value)
            self._lengths = sorted({len(stem) for stem in self._known}, reverse=True)

    def _hide(self, value: str, kind: str) -> str:
        def token(match: re.Match[str]) -> str:
            name = self._tokens.setdefault(match[0], f"<{kind}_{len(self._tokens) + 1}>")
            self._values[name] = match[0]
            return name

        # No token stands for a quote or a brace, so none can end the string that a model puts it in.
        return re.sub(r"""[^'"`\\{}\n\r]+""", token, value)

    def _known_spans(self, text: str) -> Iterator[tuple[int, int, str]]:
        if self._unread:
            self.learn(self._unread)
            self._unread = ()
        if not self._known:
            return
        for place in re.finditer(rf"{_TOKEN}|(?<![A-Za-z0-9])(?<!\d\.)\S", text):
            start = place.start()
            for stem in (text[start : start + length] for length in self._lengths):
                if stem not in self._known:
                    continue
                whole = [len(value) for value in self._known[stem] if text.startswith(value, start)]
                end = start + max(whole, default=STEM)
                rest = re.compile(r"[A-Za-z0-9]*" if whole else r"\S*").match(text, end)
                if rest and not (whole and rest[0]):
                    yield start, rest.end(), "PRIVATE"
                    break


def _is_caught(value: str) -> bool:
    return any(match[0] == value for match in private_matches(value))
