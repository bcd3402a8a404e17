"""Telling whether a check takes a column's mean from a fitted model, as an intercept or a prediction does.

No list of names can say which part of a model is a mean, or of which column. So a check that fits one runs
again with the column halved. Its means then halve, a p-value or an R² stays, and its own coefficient doubles.
"""

import ast
import re
from decimal import Decimal
from typing import NamedTuple

from sqlglot import exp

from nbagents.language.python_syntax import parse_python
from nbagents.records.results import Cell
from nbagents.records.tables import Table
from nbagents.sources.seams import Dialect
from nbagents.verification.query_rules import parsed_statements

_FITS = re.compile(
    r"(?<!pro)(?<!bene)fit|regress|lstsq|least_?sq|nnls|linalg|minimize|decompose|lowess|_filter"
    r"|conf_?int|confidence|bayes_mvs|tukey|games_?howell",
    re.IGNORECASE,
)
"""Parts of the names of what fits a model, smooths a series or estimates an interval."""
_CONVERGENCE, _NOISE = 1e-4, 1e-12


class Halving(NamedTuple):
    table: str
    column: str

    def view(self, table: Table, rows: str, dialect: Dialect) -> str:
        """The query `rows` with the column halved."""
        cells = {column.name: dialect.quote(column.name) for column in table.columns}
        cells[self.column] = f"{cells[self.column]} / 2 AS {cells[self.column]}"
        return f"SELECT {', '.join(cells.values())} FROM ({rows})"


def sql_fits(sql: str, dialect: str) -> bool:
    calls = parsed_statements(sql, dialect)[0].find_all(exp.Func)
    names = (call.name if isinstance(call, exp.Anonymous) else call.sql_name() for call in calls)
    return any(name.lower().startswith("regr_") for name in names)


def python_fits(code: str) -> bool:
    for node in ast.walk(parse_python(code)):
        match node:
            case ast.Attribute(attr=name) | ast.alias(name) if _FITS.search(name):
                return True
    return False


def any_figure_halved(before: list[list[Cell]], after: list[list[Cell]], keys: int) -> bool:
    """Rows are paired by their first `keys` cells."""
    earlier = {tuple(row[:keys]): row[keys:] for row in before}
    return any(
        _is_half(new, old)
        for row in after
        for new, old in zip(row[keys:], earlier.get(tuple(row[:keys]), ()), strict=False)
    )


def _is_half(new: Cell, old: Cell) -> bool:
    if not (isinstance(new, float) and isinstance(old, float)) or new == old or abs(new) < _NOISE:
        return False
    last_place = min(int(Decimal(repr(figure)).as_tuple().exponent) for figure in (new, old))
    rounding = 1.5 * 10.0**last_place  # The check may have rounded both.
    return abs(2 * new - old) <= max(rounding, abs(old) * _CONVERGENCE)
