"""Keeps a direction from being said twice."""

import ast
from contextlib import suppress
from dataclasses import replace

from nbagents.language.expression_syntax import called, parse
from nbagents.language.values import BadExpression
from nbagents.report.markdown import Atom


def without_signs(atoms: list[Atom]) -> list[Atom]:
    """Beside the word for its direction, a change is printed without its sign: never "fell by −5%"."""
    signed = set()
    for atom in (atom for atom in atoms if atom.calls("direction", "compare")):
        with suppress(BadExpression):
            match parse(atom.source):
                case ast.Call(args=[new, old, *_]) if not isinstance(old, ast.Constant):
                    changes = [ast.Call(ast.Name(name), [new, old], []) for name in ("change", "delta")]
                    signed |= set(map(ast.unparse, [*changes, ast.BinOp(new, ast.Sub(), old)]))
                case ast.Call(args=[amount, *rest]) if not rest or _is_zero_or_a_word(rest[0]):
                    signed.add(ast.unparse(amount))

    def is_signed(atom: Atom) -> bool:
        with suppress(BadExpression):
            node = parse(atom.source)
            if isinstance(node, ast.Call) and called(node) == "fmt" and node.args:
                node = node.args[0]
            return ast.unparse(node) in signed
        return False

    return [
        replace(atom, source=f"abs({atom.source})") if signed and atom.source and is_signed(atom) else atom
        for atom in atoms
    ]


def _is_zero_or_a_word(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and (node.value == 0 or isinstance(node.value, str))
