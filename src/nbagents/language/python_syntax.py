"""Parsing Python from any thread.

Some releases of Python 3.11 and 3.12 raise a SystemError when two threads build a syntax tree at once.
"""

import ast
import threading
import warnings

_PARSING = threading.RLock()


def parse_python(code: str) -> ast.Module:
    with _PARSING:
        return ast.parse(code)


def parse_python_expression(code: str) -> ast.Expression:
    """Without warnings. Two threads that silenced them at once could leave them silenced for good."""
    with _PARSING, warnings.catch_warnings(action="ignore"):
        return ast.parse(code, mode="eval")
