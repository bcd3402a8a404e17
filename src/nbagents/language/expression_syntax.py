"""Parses what stands between {{ and }}, and picks its tree apart."""

import ast
import keyword
import re
from functools import lru_cache
from typing import Any, Literal

from nbagents.language.python_syntax import parse_python_expression
from nbagents.language.values import BadExpression

LONGEST = 2_000
STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_OPERATOR_WORDS = ("and", "or", "not", "in", "True", "False", "None")
_KEYWORD_MARK = "__keyword"


@lru_cache(maxsize=2048)
def parse(source: str) -> ast.expr:
    """Parses a reference. Python's keywords count as names, since a column may be called `class`.

    The tree is shared with other callers, so copy it before changing it.
    """

    def mark(match: re.Match[str]) -> str:
        reserved = keyword.iskeyword(match[0]) and match[0] not in _OPERATOR_WORDS
        return match[0] + _KEYWORD_MARK if reserved else match[0]

    if len(source) > LONGEST:
        raise BadExpression(f"it is longer than {LONGEST} characters")
    try:
        tree = parse_python_expression("(" + re.sub(STRING + r"|\w+", mark, source) + ")").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise BadExpression(
            'it is not an expression. Write name, t["key"].column, t["key"]["a column"] or function(...)'
        ) from None
    for node in nodes_of(tree):
        if isinstance(node, ast.Name):
            node.id = node.id.removesuffix(_KEYWORD_MARK)
        elif isinstance(node, ast.Attribute):
            node.attr = node.attr.removesuffix(_KEYWORD_MARK)
    return tree


@lru_cache(maxsize=4096)
def nodes_of(tree: ast.AST) -> tuple[ast.AST, ...]:
    """A tree and all that is in it."""
    return tuple(node for node in ast.walk(tree) if not isinstance(node, ast.Load))


def called(node: ast.AST) -> str:
    """The name of the function that a node calls, or nothing."""
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""


def arguments(call: ast.Call, required: str, *optional: str) -> dict[str, ast.expr]:
    names = [*required.split(), *optional]
    given = dict(zip(names, call.args, strict=False)) | {str(k.arg): k.value for k in call.keywords}
    if len(call.args) > len(names) or not set(required.split()) <= set(given) <= set(names):
        usage = ", ".join([*required.split(), *(f"{name}=..." for name in optional)])
        raise BadExpression(f"write {called(call)}({usage})")
    return given


def constant(node: ast.expr, kind: Any, usage: str) -> Any:
    """A literal's value. If it is not of the type `kind`, raises BadExpression with `usage`."""
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        raise BadExpression(usage) from None
    if not isinstance(value, kind):
        raise BadExpression(usage)
    return value


def meaning_of_up(node: ast.expr) -> Literal["good", "bad"]:
    match node:
        case ast.Constant("good"):
            return "good"
        case ast.Constant("bad"):
            return "bad"
    raise BadExpression('up is "good" or "bad", for what a rise is')
