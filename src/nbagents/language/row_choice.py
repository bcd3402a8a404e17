"""The part of a table that a condition chooses, as in `t[t.month == period]`."""

import ast

from nbagents.language import operations
from nbagents.language.operations import is_true
from nbagents.language.values import Operand, ResultColumn, ResultTable


def rows_where(owner: ResultTable | ResultColumn, condition: ResultColumn, pinned: list[str]) -> Operand:
    """The rows for which a condition holds."""
    table = owner if isinstance(owner, ResultTable) else owner.table
    met = operations.aligned(condition, table).values
    rows = [row for row, value in enumerate(met) if value.cell is not None and is_true(value)]
    part = table.part(rows, [field.name for name in pinned if (field := table.find_field(name))], met)
    return part if isinstance(owner, ResultTable) else ResultColumn(part, [owner.values[row] for row in rows])


def pinned_columns(condition: ast.expr) -> list[str]:
    """Those that it holds to one value, as `t.month == period` does."""
    match condition:
        case ast.Compare(ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str() as name)), [ast.Eq()]):
            return [name]
        case ast.BoolOp(ast.And(), parts):
            return [name for part in parts for name in pinned_columns(part)]
        case ast.BinOp(left, ast.BitAnd(), right):
            return pinned_columns(left) + pinned_columns(right)
    return []
