"""The Auditor's condition for a sentence: taking it apart to store it, and testing it on any later data."""

import ast
import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace

from nbagents.language.expression_syntax import parse
from nbagents.language.expressions import Evaluator
from nbagents.language.values import BadExpression, Value, are_equal
from nbagents.records.claims import Claim

AGREEMENT = 1e-9
"""As between a script and its check, since the Auditor may reach a figure by another route."""
_SLOT_NAME = re.compile(r"v\d+")


def take_apart(
    condition: str, own: Sequence[str], references: Mapping[str, str], must_tie: Sequence[str]
) -> Claim:
    """Splits off each `v1 == ...`, and puts in what the other slots stand for.

    Args:
        condition: As the Auditor wrote it.
        own: The names of the sentence's slots, in order.
        references: What the writer printed in each slot of the text.
        must_tie: The slots that hold a figure or a direction.
    """
    ties: dict[str, ast.expr] = {}
    rest: list[ast.expr] = []
    for part in _conjuncts(parse(condition)) if condition.strip() else []:
        match part:
            case ast.Compare(ast.Name(slot), [ast.Eq()], [other]) if slot in own and slot not in ties:
                ties[slot] = other
            case ast.Compare(other, [ast.Eq()], [ast.Name(slot)]) if slot in own and slot not in ties:
                ties[slot] = other
            case _:
                rest.append(part)
    # Each must come down to results in the end, or the sentence would only be compared with itself.
    settled = set(references) - set(must_tie)
    for _ in must_tie:
        settled |= {slot for slot, tie in ties.items() if _slots_in(tie) <= settled}
    if loose := [slot for slot in must_tie if slot not in settled]:
        raise BadExpression(f"say which result the words describe, with {loose[0]} == ...")

    class Expand(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parse(references[node.id]) if node.id in references else node

    def text(node: ast.expr) -> str:
        return ast.unparse(Expand().visit(deepcopy(node)))

    whole = ast.BoolOp(ast.And(), rest) if len(rest) > 1 else next(iter(rest), None)
    values = [text(ties[slot]) if slot in ties else "" for slot in own]
    return Claim(values=values if ties else [], condition=text(whole) if whole else "")


def described_value(expression: str, printed: Value, evaluator: Evaluator) -> Value | None:
    """The value that the words describe, if it is not the printed one."""
    described = evaluator.value(parse(expression), is_stored=True)
    if printed.is_side != described.is_side:
        raise BadExpression("a choice of words is tied to compare(a, b), and nothing else is")
    if (
        isinstance(described.cell, int | float)
        and printed.unit.scale == "percent"
        and not (described.unit.powers or described.unit.is_percentage)
    ):
        as_percent = replace(described, cell=described.cell * 100)
        described = as_percent if _is_same(as_percent, printed) else described
    return None if _is_same(described, printed) else described


def holds(condition: str, evaluator: Evaluator) -> bool:
    return evaluator.condition(parse(condition), is_claim=True, is_stored=True).cell == "true"


def expressions_of(claim: Claim) -> list[ast.expr]:
    return [parse(source) for source in (*claim.values, claim.condition) if source]


def _is_same(a: Value, b: Value) -> bool:
    if a.items is not None or b.items is not None:
        return _members(a) == _members(b)
    return are_equal(a.cell, b.cell, AGREEMENT) or str(a.cell) == str(b.cell)


def _members(value: Value) -> set[str]:
    return {str(item.cell) for item in (value.items if value.items is not None else [value])}


def _conjuncts(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        return [part for value in node.values for part in _conjuncts(value)]
    return [node]


def _slots_in(node: ast.expr) -> set[str]:
    return {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and _SLOT_NAME.fullmatch(n.id)}
