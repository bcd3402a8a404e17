"""Reading through the escapes that JSON, repr, bytes and HTML put in a value, and writing one into code."""

import html
import re
import warnings
from collections.abc import Callable

from nbagents.language.python_syntax import parse_python

_ESCAPE = re.compile(
    r"""\\+x[c-f][0-9a-f](?:\\+x[89ab][0-9a-f]){0,3} | \\+x[0-9a-f]{2}  # The bytes of one character.
    | \\+u[0-9a-fA-F]{4} | \\+[nrt'"/] | \\\\ | (?<=\w)''(?=\w)
    | &(?:\#x?[0-9a-f]{2,5}|amp|quot|lt|gt);""",
    re.VERBOSE,
)
_PYTHON_STRING = re.compile(
    r"""(?<!\w)(?P<prefix>[rbfuRBFU]{0,2})(?:(?P<long>'''|\"\"\")(?s:\\.|.)*?(?P=long)
    |(?P<quote>['"])(?:\\.|[^\\\n])*?(?P=quote))""",
    re.VERBOSE,
)
_SQL = re.compile(r"(?:\s|--.*\n|\()*(?:select\b|from \S+\s+(?:select|where)|with\s+\S+.*\sas\s*\()", re.I)
_SQL_STRING = re.compile(r"""--.*|"[^"]*"|(?P<quote>')(?:''|[^'])*'""")

Writer = Callable[[str], str]


def unescaped(text: str) -> tuple[str, list[int]]:
    """The text as it reads, and for each character and the end its place in `text`. No places if the same."""
    pieces: list[str] = []
    places: list[int] = []
    done = 0
    for match in _ESCAPE.finditer(text):
        meant = _meaning(match[0])
        pieces += [text[done : match.start()], meant]
        places += [*range(done, match.start()), *[match.start()] * len(meant)]
        done = match.end()
    if not pieces:
        return text, []
    return "".join(pieces) + text[done:], [*places, *range(done, len(text) + 1)]


def _meaning(escape: str) -> str:
    if escape[0] != "\\":
        return "'" if escape == "''" else html.unescape(escape)
    code = escape.replace("\\", "") or "\\"
    if code[0] == "x":
        content = bytes.fromhex(code.replace("x", ""))
        try:
            return content.decode()
        except UnicodeDecodeError:
            return content.decode("latin-1")
    return chr(int(code[1:], 16)) if code[0] == "u" else {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def string_writers(text: str, sql_literal: Writer) -> list[tuple[int, int, Writer]]:
    """The strings of a script, a query or a report's references, each with how a value is written in it."""
    if _SQL.match(text):
        strings = (match for match in _SQL_STRING.finditer(text) if match["quote"])
        return [(*match.span(), lambda value: sql_literal(value)[1:-1]) for match in strings]
    is_python = _is_python(text)
    return [
        (*match.span(), _python_writer(match))
        for match in _PYTHON_STRING.finditer(text)
        # In prose, quotation marks are only that.
        if is_python
        or re.search(r"(?:[=(\[{]|['\"],|\bin|^\s+) *$", text[: match.start()].rpartition("\n")[2])
    ]


def _python_writer(string: re.Match[str]) -> Writer:
    prefix, quote = string["prefix"].lower(), (string["long"] or string["quote"])[0]
    special = {quote: f"\\{quote}", "\n": "\\n", "\r": "\\r"}
    special |= {} if "r" in prefix else {"\\": "\\\\"}
    special |= {"{": "{{", "}": "}}"} if "f" in prefix else {}
    return lambda value: "".join(special.get(char, char) for char in value)


def _is_python(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(parse_python(text).body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
