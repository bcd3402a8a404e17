"""A metric's counts and conditions, as sums and averages of a number for each row."""

from collections.abc import Callable

from sqlglot import exp

from nbagents.records.tables import Column

_ORDERINGS = exp.GT | exp.GTE | exp.LT | exp.LTE
_ARITHMETIC = exp.Add | exp.Sub | exp.Mul | exp.Div | exp.Neg | exp.Paren


def as_sums(tree: exp.Expr) -> exp.Expr:
    """With each count as a sum, each filter as a CASE, and each CASE with one test and an ELSE."""
    tree = exp.paren(tree)
    # Innermost first, so that each replacement holds those below it.
    for node in reversed(list(tree.walk())):
        match node:
            case exp.Count() if isinstance(node.this, exp.Star):
                node.replace(exp.Sum(this=exp.convert(1)))
            case exp.Count() if isinstance(node.this, exp.Column):
                node.replace(exp.Sum(this=_choice(node.this.is_(exp.null()), exp.convert(0), exp.convert(1))))
            case exp.CountIf():
                node.replace(exp.Sum(this=_choice(node.this, exp.convert(1), exp.convert(0))))
            case exp.Filter() if isinstance(part := node.this, exp.Sum | exp.Avg):
                otherwise = exp.convert(0) if isinstance(part, exp.Sum) else exp.null()
                node.replace(type(part)(this=_choice(node.expression.this, part.this, otherwise)))
            case exp.Case() if not node.this:
                is_summed = isinstance(node.parent, exp.Sum)  # A zero adds nothing, and keeps the row's base.
                chosen = node.args.get("default") or (exp.convert(0) if is_summed else exp.null())
                for branch in reversed(node.args["ifs"]):
                    chosen = _choice(branch.this, branch.args["true"], chosen)
                node.replace(chosen)
            case exp.Between():
                low, high = node.args["low"], node.args["high"]
                node.replace(exp.and_(node.this >= low, node.this <= high))
    return tree.unnest()


def _choice(test: exp.Expr, then: exp.Expr, otherwise: exp.Expr) -> exp.Expr:
    return exp.case().when(test, then).else_(otherwise)


def is_a_row_s_number(node: exp.Expr, column_of: Callable[[exp.Column], Column]) -> bool:
    """Whether pandas and SQL are sure to give the same number for it."""
    match node:
        case exp.Column():
            return column_of(node).type in ("integer", "number")
        case exp.Case() if not node.this:
            [branch] = node.args["ifs"]
            values = (v for v in (branch.args["true"], node.args["default"]) if not isinstance(v, exp.Null))
            return _is_a_test(branch.this, column_of) and all(is_a_row_s_number(v, column_of) for v in values)
    if isinstance(node, _ARITHMETIC):
        return all(is_a_row_s_number(child, column_of) for child in node.iter_expressions())
    return node.is_number


def _is_a_test(node: exp.Expr, column_of: Callable[[exp.Column], Column]) -> bool:
    """A column against values or a column of its own type, or several such tests."""
    if isinstance(node, exp.And | exp.Or | exp.Paren):
        return all(_is_a_test(child, column_of) for child in node.iter_expressions())
    if not isinstance(node.this, exp.Column):
        return False
    kind, values = column_of(node.this).type, list(node.iter_expressions())[1:]
    if isinstance(node, exp.Is):
        return isinstance(node.expression, exp.Null)
    if isinstance(node, _ORDERINGS) and isinstance(node.expression, exp.Column):
        kinds = {kind, column_of(node.expression).type}
        return kinds <= {"integer", "number"} or kinds <= {"date", "datetime"}
    is_match = isinstance(node, exp.EQ | exp.NEQ | exp.In) and bool(values)
    if kind in ("integer", "number"):
        return (is_match or isinstance(node, _ORDERINGS)) and all(value.is_number for value in values)
    if kind == "boolean":
        return is_match and all(isinstance(value, exp.Boolean) for value in values)
    return is_match and kind == "text" and all(value.is_string for value in values)
