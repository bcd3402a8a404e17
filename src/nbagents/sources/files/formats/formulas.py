"""Working out plain formulas, in a workbook that was saved without their results."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from decimal import ROUND_HALF_UP, Decimal
from itertools import product
from statistics import fmean
from typing import Any

from nbagents.sources.files.formats.sheet_details import Cell, column_number

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_AGGREGATES: dict[str, Callable[[list[float]], float]] = {
    "SUM": math.fsum,
    "AVERAGE": fmean,
    "MIN": min,
    "MAX": max,
    "COUNT": len,
    "PRODUCT": math.prod,
}
_REFERENCE = r"\b([A-Z]{1,3})([0-9]{1,7})\b"
_CELLS_PER_FORMULA = 100
"""Bounds the work, which running totals over growing ranges would make quadratic."""


class FormulaResults:
    """Knows arithmetic, ROUND, ABS and the usual aggregates, within one sheet."""

    def __init__(self, formulas: Mapping[Cell, str], values: Mapping[Cell, Any]) -> None:
        self._formulas, self._values = formulas, values
        self._results: dict[Cell, float | None] = {}
        self._budget = 1_000_000 + _CELLS_PER_FORMULA * len(formulas)

    def of(self, cell: Cell) -> float | None:
        """None for a formula that takes anything else."""
        if cell not in self._results:
            self._results[cell] = None  # So that one which needs itself has no result.
            text = self._formulas[cell].upper().replace("$", "").strip()
            text = re.sub(f"{_REFERENCE}:{_REFERENCE}", r"\1\2_\3\4", text)
            try:
                result = float(f"{self._number(ast.parse(text, mode='eval').body):.15g}")
            except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
                return None
            self._results[cell] = result if math.isfinite(result) else None
        return self._results[cell]

    def _number(self, node: ast.expr) -> float:
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._number(left), self._number(right))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._number(operand))
            case ast.Name(name):
                [value] = self._cells(name)
                if value == "" or type(value) in (int, float):
                    return float(value or 0)
            case ast.Call(ast.Name("ABS"), [argument]):
                return abs(self._number(argument))
            case ast.Call(ast.Name("ROUND"), [argument, digits]):
                step = Decimal(1).scaleb(-int(self._number(digits)))
                return float(Decimal(f"{self._number(argument):.15g}").quantize(step, ROUND_HALF_UP))
            case ast.Call(ast.Name(name), arguments) if name in _AGGREGATES:
                return _AGGREGATES[name]([number for each in arguments for number in self._numbers(each)])
        raise ValueError(node)

    def _numbers(self, node: ast.expr) -> list[float]:
        """An aggregate passes over text and empty cells."""
        if not isinstance(node, ast.Name):
            return [self._number(node)]
        values = [value for value in self._cells(node.id) if not isinstance(value, str | bool)]
        if any(type(value) not in (int, float) for value in values):
            raise ValueError(node)
        return values

    def _cells(self, name: str) -> list[Any]:
        corners = [re.fullmatch(_REFERENCE, part) for part in name.split("_")]
        cells = [(int(corner[2]) - 1, column_number(corner[1])) for corner in corners if corner]
        rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(*cells, strict=True))
        if len(cells) < len(corners) or len(rows) * len(columns) > self._budget:
            raise ValueError(name)
        self._budget -= len(rows) * len(columns)
        return [
            self.of(at) if at in self._formulas else self._values.get(at, "") for at in product(rows, columns)
        ]
