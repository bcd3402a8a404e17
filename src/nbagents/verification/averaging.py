"""Whether a check may add up or average, which a statistical test need not. In doubt, it may."""

import ast
import re
from collections.abc import Collection

from sqlglot import exp

from nbagents.language.python_syntax import parse_python
from nbagents.verification.query_rules import parsed_statements

_WAYS = re.compile(r"mean|avg|average|sum|agg|describe|pivot|crosstab|reduce|div", re.IGNORECASE)
"""Parts of the names of functions, as in nanmean, fsum and list_aggregate."""


def sql_may_average(sql: str, dialect: str) -> bool:
    """A function that the parser doesn't know may do anything."""
    return any(
        isinstance(node, exp.Anonymous | exp.Lambda | exp.Pivot | exp.Summarize)
        or (isinstance(node, exp.Func) and _WAYS.search(node.sql_name()))
        for node in parsed_statements(sql, dialect)[0].walk()
    )


def python_may_average(code: str, data_names: Collection[str]) -> bool:
    """`data_names` are those of the tables, results and columns that the check can load."""
    nodes = list(ast.walk(parse_python(code)))
    inert = {part for node in nodes for part in _never_called(node)}
    functions = {node.func for node in nodes if isinstance(node, ast.Call)}

    def names_a_way(node: ast.AST) -> bool:
        name = "" if node in inert else _outside_name(node)
        # A column may be called `mean`, and so is the method in `transform("mean")`.
        is_data = name in data_names and node not in functions and not _WAYS.fullmatch(name)
        return not is_data and bool(_WAYS.search(name))

    return any(names_a_way(node) or _averages_by_hand(node) for node in nodes)


def _never_called(node: ast.AST) -> list[ast.expr | None]:
    """The parts of a node in which a string is a docstring, a key or a label, and so no method's name."""
    parts: list[ast.expr | None] = []
    match node:
        case ast.Expr(part) | ast.Subscript(slice=part):
            parts = [*part.elts] if isinstance(part, ast.List | ast.Tuple) else [part]
        case ast.Dict(keys):
            parts = keys
        case ast.Compare(left, _, others):
            parts = [left, *others]
    return [part for part in parts if isinstance(part, ast.Constant)]


def _outside_name(node: ast.AST) -> str:
    """What a node may call for from a library. A variable holds only what some other node has named."""
    match node:
        case ast.alias("*") | ast.Name("sum"):
            return "sum"
        case ast.Attribute(attr=name) | ast.alias(name) | ast.Constant(str(name)):
            return name
    return ""


def _averages_by_hand(node: ast.AST) -> bool:
    """As `total += rate` and `total / count` do, and `hits += 1` and `p / 2` don't."""
    match node:
        case ast.AugAssign(_, ast.Add() | ast.Div(), operand) | ast.BinOp(_, ast.Div(), operand):
            return not isinstance(operand, ast.Constant)
    return False
