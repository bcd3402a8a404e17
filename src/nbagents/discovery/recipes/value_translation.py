"""A measure's `value`, in pandas, in DuckDB's SQL and in words. Nothing outside its grammar is accepted."""

from collections.abc import Callable
from dataclasses import dataclass

import sqlglot
from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB  # By name, it could be half loaded by another step's thread.
from sqlglot.errors import SqlglotError

from nbagents.discovery.recipes.literals import python, sql, sql_column
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath
from nbagents.records.semantics import Label
from nbagents.verification.period_view import VIEW

_SIGNS: dict[type[exp.Expr], str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_COMPARISONS: dict[type[exp.Expr], str] = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
}


@dataclass(frozen=True)
class Translated:
    """One number for each row."""

    pandas: str
    sql: str
    words: str = ""


def translate(value: str, series: Callable[[ColumnPath], str]) -> Translated:
    """`series` gives the pandas code for a column. Raises InputError for anything outside the grammar."""

    def number(node: exp.Expr) -> Translated:
        match node:
            case exp.Null():
                return Translated("np.nan", "NULL")
            case exp.Literal() if node.is_number:
                text = repr(_label(node))
                return Translated(text, text, text)
            case exp.Column():
                path = _path(node)
                return Translated(f"{series(path)}.astype(float)", f"{sql_column(path)}::DOUBLE", path.column)
            case exp.Paren() | exp.Neg():
                inner, sign = number(node.this), "-" if isinstance(node, exp.Neg) else ""
                return Translated(*(f"{sign}({text})" for text in (inner.pandas, inner.sql, inner.words)))
            case exp.Add() | exp.Sub() | exp.Mul() | exp.Div():
                a, b, sign = number(node.this), number(node.expression), _SIGNS[type(node)]
                words = f"{a.words} {sign.replace('*', '×').replace('-', '−')} {b.words}"
                return Translated(f"{a.pandas} {sign} {b.pandas}", f"{a.sql} {sign} {b.sql}", words)
            case exp.Coalesce() if len(node.expressions) == 1:
                a, b = number(node.this), number(node.expressions[0])
                code = f"{a.pandas}.fillna({b.pandas})"
                if not isinstance(node.this, exp.Column):
                    code = f"np.where(np.isnan({a.pandas}), {b.pandas}, {a.pandas})"
                return Translated(code, f"coalesce({a.sql}, {b.sql})", a.words)
            case exp.Case() if len(node.args["ifs"]) == 1 and not node.this and node.args.get("default"):
                test = condition(node.args["ifs"][0].this)
                a, b = number(node.args["ifs"][0].args["true"]), number(node.args["default"])
                query, words = f"CASE WHEN {test.sql} THEN {a.sql} ELSE {b.sql} END", b.words or a.words
                return Translated(f"np.where({test.pandas}, {a.pandas}, {b.pandas})", query, words)
            case exp.Anonymous() if node.name.lower() == "days_between" and len(node.expressions) == 2:
                start, end = map(_path, node.expressions)
                times = ", ".join(f"{sql_column(path)}::TIMESTAMP" for path in (start, end))
                return Translated(
                    f"(({series(end)} - {series(start)}) / pd.Timedelta(days=1))",
                    f"(date_diff('microsecond', {times}) / 86400e6)",
                    f"{end.column} − {start.column}",
                )
        raise _refusal(node)

    def condition(node: exp.Expr) -> Translated:
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Null):
            path = _path(node.this)
            return Translated(f"{series(path)}.isna()", f"{sql_column(path)} IS NULL")
        if isinstance(node, exp.In) and node.expressions:
            path, labels = _path(node.this), list(map(_label, node.expressions))
            among = ", ".join(map(sql, labels))
            return Translated(f"{series(path)}.isin({python(labels)})", f"{sql_column(path)} IN ({among})")
        if isinstance(node, exp.Paren):
            return condition(node.this)
        if isinstance(node, exp.And | exp.Or):
            a, b, sign = condition(node.this), condition(node.expression), "&" if node.key == "and" else "|"
            return Translated(f"({a.pandas} {sign} {b.pandas})", f"({a.sql} {node.key.upper()} {b.sql})")
        sign = _COMPARISONS.get(type(node), "")
        if sign not in ("", "=", "<>") and isinstance(node.expression, exp.Column):
            one, other = _path(node.this), _path(node.expression)
            code = f"({series(one)} {sign} {series(other)}).fillna(False).astype(bool)"
            return Translated(code, f"{sql_column(one)} {sign} {sql_column(other)}")
        if sign:
            path, label = _path(node.this), _label(node.expression)
            code = f"({series(path)}.astype(float) {sign} {python(label)})"
            if isinstance(node, exp.EQ | exp.NEQ):
                code = f"{series(path)}.isin({python([label])})"
                code = code if sign == "=" else f"({series(path)}.notna() & ~{code})"
            return Translated(code, f"{sql_column(path)} {sign} {sql(label)}")
        if isinstance(node, exp.Anonymous) and node.name.lower() == "after_period":
            # The day is the run's, so that a step which is kept follows a refresh.
            path = _path(node.expressions[0])
            return Translated(
                f"{series(path)}.dt.normalize() > kit.period().end",
                f"{sql_column(path)}::DATE > (SELECT last_day FROM {VIEW})",
            )
        raise _refusal(node)

    try:
        (tree,) = sqlglot.parse(value, DuckDB)
    except (SqlglotError, ValueError):
        tree = None
    if tree is None:
        raise InputError(f"A measure's value is one expression, and {value!r} is not.")
    return number(tree)


def _path(node: exp.Expr) -> ColumnPath:
    if not isinstance(node, exp.Column) or not node.table or node.db or node.is_star:
        raise _refusal(node)
    return ColumnPath(table=node.table, column=node.name)


def _label(node: exp.Expr) -> Label:
    if isinstance(node, exp.Boolean):
        return bool(node.this)
    if not (node.is_string or node.is_number):
        raise _refusal(node)
    return node.name if node.is_string else int(node.to_py()) if node.is_int else float(node.to_py())


def _refusal(node: exp.Expr) -> InputError:
    return InputError(f"A measure's value can't hold {node.sql('duckdb')}.")
