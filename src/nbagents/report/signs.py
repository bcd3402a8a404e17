"""Keeps a direction from being said twice."""

import ast
from contextlib import suppress
from dataclasses import replace

from nbagents.language.expressions import parse
from nbagents.language.values import BadExpression
from nbagents.report.markdown import Atom


def without_signs(atoms: list[Atom]) -> list[Atom]:
    """Beside the word for its direction, a change is printed without its sign: never "fell by −5%"."""
    signed = set()
    for atom in (atom for atom in atoms if atom.calls("direction", "compare")):
        with suppress(BadExpression):
            match parse(atom.source):
                case ast.Call(args=[new, old, *_]) if not isinstance(old, ast.Constant):
                    change = ast.Call(ast.Name("change"), [new, old], [])
                    signed |= {ast.unparse(change), ast.unparse(ast.BinOp(new, ast.Sub(), old))}
                case ast.Call(args=[amount, *rest]) if not rest or _is_zero_or_a_word(rest[0]):
                    signed.add(ast.unparse(amount))

    def is_signed(atom: Atom) -> bool:
        with suppress(BadExpression):
            return bool(signed and atom.source) and ast.unparse(parse(atom.source)) in signed
        return False

    return [replace(atom, source=f"abs({atom.source})") if is_signed(atom) else atom for atom in atoms]


def _is_zero_or_a_word(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and (node.value == 0 or isinstance(node.value, str))
