"""`--query NAME=FILE.sql`: one SELECT, which is read as a table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from nbagents.errors import InputError
from nbagents.sources.files.locating import as_path, from_working_folder
from nbagents.sources.names import table_name

_MOST_BYTES = 1_000_000
_STARTS = ("SELECT", "WITH", "FROM", "VALUES", "TABLE", "PIVOT", "UNPIVOT", "(")


@dataclass(frozen=True)
class SavedQuery:
    name: str
    text: str
    file: str
    """From the working folder."""

    def statement(self, parser: str) -> str:
        """The SELECT without its semicolon. The database refuses writes; this refuses them more clearly."""
        import sqlglot
        from sqlglot import TokenType

        try:
            tokens = sqlglot.tokenize(self.text, parser or None)
        except sqlglot.TokenError:
            raise InputError(f"{self.file} has a quote or a comment that is never closed.") from None
        while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
            tokens.pop()
        kinds = [token.token_type for token in tokens]
        depths = accumulate((kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN) for kind in kinds)
        if any(depth < 0 for depth in depths):
            raise InputError(f"{self.file} closes a bracket that it never opened.")
        if (
            not tokens
            or tokens[0].text.upper() not in _STARTS
            or {TokenType.SEMICOLON, TokenType.INTO} & {*kinds}
        ):
            raise InputError(f"{self.file} must hold one SELECT, and nothing that writes.")
        return self.text[: tokens[-1].end + 1]


def parse_queries(options: Sequence[str]) -> list[SavedQuery]:
    queries: dict[str, SavedQuery] = {}
    for option in options:
        name, is_named, file = (part.strip() for part in option.partition("="))
        path = as_path(file if is_named else name)
        if not name or not os.path.isfile(path):  # noqa: PTH113 (it takes any text)
            raise InputError(
                f"--query {option[:80]}: there is no such file. Give a saved SELECT as NAME=FILE.sql."
            )
        name = table_name(name if is_named else path.stem)
        if name in queries:
            raise InputError(f"Two queries are called {name}. Give each its own name, as NAME=FILE.sql.")
        queries[name] = SavedQuery(name, read_query(path), from_working_folder(path))
    return list(queries.values())


def read_query(path: Path) -> str:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is over {_MOST_BYTES:,} bytes, which is too long for a query.")
        content = path.read_bytes()
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as that.") from None
    return text.replace("\r\n", "\n").strip()
