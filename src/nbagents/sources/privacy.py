"""Keeping e-mail addresses, phone numbers, card numbers and secrets from a model."""

import re
import threading
from collections.abc import Iterable, Iterator, Sequence

from nbagents.records.tables import ColumnType, Table
from nbagents.sources.names import words_of

# Only forms that a figure, a date or code never takes. Other spellings are caught by their column.
_PATTERNS = r"""
    (?P<SECRET>(?<![A-Za-z0-9_-])(?:
        (?:sk|pk|rk)[-_](?=[\w-]*\d)(?=[\w-]*[A-Za-z0-9]{16})[\w-]{20,}
        | gh[pousr]_\w{30,} | github_pat_\w{30,}
        | xox[abprs]-[\w-]{10,} | (?:AKIA|ASIA)[A-Z0-9]{16} | AIza[\w-]{30,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*
        | \d{3}-\d\d-\d{4}(?![\d-]) | \d{6}-[1-4]\d{6}(?![\d-])))
    | (?P<EMAIL>(?<![\w.%+-])[\w.%+-]{1,64}@(?:[^\W_][\w-]{0,62}\.){1,8}
        (?:(?!(?:values|params|coef|weights|loc|iloc)\b)[A-Za-z]{2,24}(?![A-Za-z_(])|\.\.))
    | (?P<CARD>(?<![0-9A-Za-z_.,-])(?:
        (?:[3-6]\d{3}|2[2-7]\d\d)(?P<gap>[ -]?)\d{4}(?P=gap)\d{4}(?P=gap)\d{4} | 3[47]\d\d[ -]?\d{6}[ -]?\d{5}
        )(?![0-9A-Za-z_]|[.-]\d))
    | (?P<PHONE>(?<![0-9A-Za-z_.+)\]-])(?:
        \+\d{1,3}[ -](?:\(\d{1,4}\)[ -]?)?\d{1,10}(?:[ -]\d{2,8}){0,4} | \+[1-9]\d{10,13}
        | (?:1[ -])?\(\d{2,4}\)[ ]?\d{3,4}[ -]\d{4} | (?:1-)?\d{3}-\d{3}-\d{4} | \d{3}\.\d{3}\.\d{4}
        | 0\d{1,3}-\d{3,4}-\d{4} | 0\d{1,3}[ ]\d{3,4}[ ]\d{4} | 0\d(?:[ .]\d\d){4}
        )(?![0-9A-Za-z_]|[.-]\d))
"""
_PRIVATE_NAME = (
    r"(?:\b(?:pass ?words?|passwd|pwd|pass ?phrase|passcode|secrets?|token|credentials?|ssn|iban|cvv|cvc|pin"
    r"|(?:api|access|private|secret|licen[cs]e) ?key|e ?mail|(?:tele|cell|mobile )?phone|mobile|tel|fax"
    r"|(?:credit |debit )card|(?:card|cc|passport|social security) ?(?:number|no|num|nr)"
    r"|passwort|kennwort|telefon(?:nummer)?|t[eé]l[eé]phone|tel[eé]fono|contraseña|mot de passe)"
    r"|비밀번호|전화|휴대폰|연락처|이메일|카드|주민등록|パスワード|電話|メール(?:アドレス)?|密码|电话|手机|邮箱)"
    r"(?: ?(?:number|no|num|nr|address|hash|value|\d|번호|番号|号码?))?$"
)
_PASSWORD_NAME = r"passw|pass word|pwd|secret|kennwort|contraseña|\b(?:pin|cvv|cvc)\b|비밀|パス|密码"
_TELLING = r"(?:\D*\d){7}|.*@|(?=.*\d)\S{8}|\S{16}"
_RANDOM = r"(?=(?:.*?[a-z][A-Z]){3})(?=(?:.*?[A-Za-z]\d){2})[\w+/=$.-]{24,}"
_TOKEN = r"<(?:SECRET|EMAIL|CARD|PHONE|PRIVATE)_\d+>"
SHORTEST = 6
STEM = 24
"""pandas cuts long cells short when it prints them, so a long value is known by its start."""


def has_private_name(name: str) -> bool:
    return bool(re.search(_PRIVATE_NAME, words_of(name)))


def looks_private(name: str, kind: ColumnType, examples: Sequence[str]) -> bool:
    """Whether a column holds private values. A name alone isn't enough: `Mobile` may count visits."""
    if kind not in ("text", "integer") or not examples:
        return False
    named = has_private_name(name)
    if named and re.search(_PASSWORD_NAME, words_of(name)):
        return any(len(example) > 2 and example.lower() not in ("yes", "no") for example in examples)

    def is_private(value: str) -> bool:
        if named and re.match(r"\d{7}" if kind == "integer" else _TELLING, value):
            return True
        caught = any(2 * len(match[0]) > len(value) for match in _matches(value))
        return caught or bool(re.fullmatch(_RANDOM, value))

    return 2 * sum(map(is_private, examples)) >= len(examples)


def _matches(text: str) -> Iterator[re.Match[str]]:
    for match in re.finditer(_PATTERNS, text, re.VERBOSE):
        digits = [int(char) for char in match[0] if char.isdecimal()]
        if match["CARD"] and sum(digits[::-2] + [sum(divmod(2 * d, 10)) for d in digits[-2::-2]]) % 10:
            continue
        if match["PHONE"] and not 9 <= len(digits) <= 15:
            continue
        yield match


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
    for match in reversed(list(_matches(text))):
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
            spans = [(match.start(), match.end(), match.lastgroup or "") for match in _matches(text)]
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
    return any(match[0] == value for match in _matches(value))
