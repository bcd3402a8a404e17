"""Telling whether code may read something that no record shows, such as the clock or a file."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from nbagents.language.python_syntax import parse_python

_SELF_CONTAINED = """
    __future__ bisect calendar collections copy dataclasses datetime decimal enum fractions functools heapq
    itertools json math operator re statistics string textwrap typing unicodedata warnings
    matplotlib numpy pandas scipy seaborn sklearn statsmodels
"""
"""Modules that reach outside only by the names below. Any other module may do so in any way."""
_IN_EVERY_SCRIPT = re.compile(r"open|eval|exec|getattr|globals|vars|__(?!name__|init__|future__)\w+__")
_REACHES_OUT = re.compile(
    rf"""{_IN_EVERY_SCRIPT.pattern} | now | utcnow | today | read_\w+ | load\w+ | fromfile | from_file
    | fromregex | genfromtxt | memmap | imread | io | os | sys | ExcelFile | HDFStore | datasets
    | running_step""",
    re.VERBOSE,
)
_CLOCK_IN_TEXT = re.compile(
    r"""(?:^|['"])\s*(?:now|today)\s*(?:$|['"])|\.(?:now|utcnow|today)\b""", re.IGNORECASE
)
"""The word as a date, alone or in an expression for `query` or `eval`."""
_CLOCK_IN_SQL = re.compile(
    r"\b(?:(?:now|today|age|ago)\s*\(|(?:get_)?current_(?:date|time|local)|localtime|transaction_timestamp)",
    re.IGNORECASE,
)
_BUILT_IN = ("open", "eval", "exec", "vars")
"""Harmless as attributes: prices have an `open`, and a DataFrame has `eval`."""


@lru_cache(maxsize=64)
def python_has_hidden_inputs(code: str, *own_modules: str) -> bool:
    """Whether code may read the clock or a file, erring towards yes. It includes that of `own_modules`."""
    try:
        nodes = list(ast.walk(parse_python(code)))
    except (SyntaxError, ValueError):
        return True
    known = {*_SELF_CONTAINED.split(), *own_modules}
    for node in nodes:
        if any(name.partition(".")[0] not in known and not _is_kit(name) for name in _imported(node)):
            return True
    return any(map(_reaches_out, nodes))


def sql_has_hidden_inputs(query: str) -> bool:
    """Whether a check reads the clock. It can open no file."""
    return bool(_CLOCK_IN_SQL.search(query))


def _imported(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module or ''}.{alias.name}" for alias in node.names)


def _is_kit(name: str) -> bool:
    return name.split(".")[:2] == ["nbagents", "kit"]


def _reaches_out(node: ast.AST) -> bool:
    match node:
        case ast.Constant(value=str(text)):
            return bool(_CLOCK_IN_TEXT.search(text))
        case ast.Attribute(attr="load", value=owner):
            return not (isinstance(owner, ast.Name) and owner.id == "kit")
        case ast.Attribute(attr=name):
            return name not in _BUILT_IN and bool(_REACHES_OUT.fullmatch(name))
        case ast.Name(id=name, ctx=ast.Load()):
            return bool(_IN_EVERY_SCRIPT.fullmatch(name))  # Any other is its own, or it was imported.
    parts = [part for name in _imported(node) if name != "nbagents.kit.load" for part in name.split(".")]
    return any(part in ("*", "load") or _REACHES_OUT.fullmatch(part) for part in parts)
