"""Names and labels from the data, written so that they stay text in a script, a query or an identifier."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence

from nbagents.records.insights import ColumnPath
from nbagents.records.semantics import Label
from nbagents.sources.snapshots.duckdb_sql import literal, quoted


def python(value: Label | Sequence[Label]) -> str:
    """A literal, in double quotes where that needs no escaping."""
    if isinstance(value, str):
        return f'"{repr(value)[1:-1]}"' if '"' not in value else repr(value)
    if not isinstance(value, Sequence):
        return repr(value)
    items = list(map(python, value))
    short = f"[{', '.join(items)}]"
    return short if len(short) <= 80 else "[\n" + "".join(f"    {item},\n" for item in items) + "]"


def python_paragraph(text: str) -> str:
    """A long literal as adjacent short ones."""
    width = 96 if text.isascii() else 72
    lines = textwrap.wrap(text, width, drop_whitespace=False, replace_whitespace=False, expand_tabs=False)
    return "\n    ".join(map(python, lines))


def sql(value: Label | Sequence[Label]) -> str:
    if isinstance(value, str):
        return literal(value)
    return f"[{', '.join(map(sql, value))}]" if isinstance(value, Sequence) else str(value).lower()


def sql_column(path: ColumnPath) -> str:
    return f"{quoted(path.table)}.{quoted(path.column)}"


def slug(name: str, fallback: str) -> str:
    """A short piece of a calculation's name."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    letters = unicodedata.normalize("NFKD", spaced).encode("ascii", "ignore").decode().lower()
    words = "_".join(re.findall(r"[a-z][a-z0-9]*", letters))
    return (words if len(words) <= 16 else words[:17].rpartition("_")[0] or words[:16]) or fallback
