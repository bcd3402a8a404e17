"""The semantics' metrics as measures, where their SQL is simple enough."""

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from nbagents.discovery.scan.joining import column_at, from_sql, routes, value_sql
from nbagents.discovery.scan.metric_conditions import as_sums, is_a_row_s_number
from nbagents.discovery.scan.naming import snake_case
from nbagents.records.insights import ColumnPath, Measure
from nbagents.records.semantics import Metric
from nbagents.semantics.label_roles import folded
from nbagents.semantics.querying import CountedTables


def metric_measure(counted: CountedTables, name: str, metric: Metric) -> Measure | None:
    """None unless the SQL is avg(a), a total or a ratio of two. A total adds, subtracts and scales sums."""
    try:
        tree = as_sums(parse_one(metric.sql, "duckdb"))
    except SqlglotError:
        return None
    parts = list(tree.find_all(exp.Sum, exp.Avg))
    paths = []
    for node in list(tree.find_all(exp.Column, bfs=False)):
        if not (path := _resolved(counted, node)):
            return None
        paths.append(path)
        node.replace(exp.column(path.column, path.table, quoted=True))
    if not all(is_a_row_s_number(p.this, lambda node: column_at(counted, _path(node))) for p in parts):
        return None
    tables = {path.table for path in paths}
    table = next((path.table for path in paths if tables <= routes(counted, path.table).keys()), None)
    # A sum over a looked-up table alone would count its rows once for each that refers to them.
    named = [{column.table for column in part.find_all(exp.Column)} for part in parts]
    if table is None or not all(table in own or (not own and tables == {table}) for own in named):
        return None
    value, weight = _per_row(tree)
    # Only its own table's rules can be lifted.
    if not value or any(_naming_left_out_rows(counted, other, tree) for other in tables - {table}):
        return None
    keep = _naming_left_out_rows(counted, table, tree)
    if weight and _loses_rows(counted, from_sql(counted, table, paths), value, weight, {table: keep}):
        return None
    meanings = [(path.table, counted.semantics.of(path.table).measures.get(path.column)) for path in paths]
    return Measure(
        kind="metric",
        name=snake_case(name),
        stated_name=name,
        table=table,
        columns=list(dict.fromkeys(paths)),
        value=f"({value}) / ({weight})" if weight else value,
        add="mean" if weight or tree.find(exp.Avg) else "sum",
        weight=weight,
        per=next((ColumnPath(table=t, column=m.per) for t, m in meanings if m and m.per), None),
        unit=metric.unit,
        keep=keep,
        means=metric.means if tree.find(exp.Case) or not all(named) else "",
    )


def _path(node: exp.Column) -> ColumnPath:
    return ColumnPath(table=node.table, column=node.name)


def _naming_left_out_rows(counted: CountedTables, table: str, tree: exp.Expr) -> list[str]:
    """The columns whose left-out labels a metric asks for, as a share of cancelled orders does."""
    left_out = counted.semantics.of(table).leave_out
    return sorted(
        {
            test.this.name
            for test in tree.find_all(exp.EQ, exp.In)
            for value in list(test.iter_expressions())[1:]
            if test.this.table == table
            and not isinstance(value, exp.Column)
            and folded(value.to_py()) in map(folded, left_out.get(test.this.name, []))
        }
    )


def _per_row(tree: exp.Expr) -> tuple[str, str]:
    """Each row's part of a metric, and of a ratio's base. Both are empty if it isn't made up of rows."""

    def total(node: exp.Expr, *, has_several: bool) -> str:
        def inner(child: exp.Expr) -> str:
            text = total(child, has_several=has_several)
            return f"({text})" if text and isinstance(child.unnest(), exp.Add | exp.Sub) else text

        match node := node.unnest():
            case exp.Sum() if has_several:  # Each sum skips only its own missing values.
                own = node.this if isinstance(node.this, exp.Column) else exp.paren(node.this)
                return f"coalesce({own.sql('duckdb')}, 0)"
            case exp.Sum() | exp.Avg() if not has_several:
                is_bare = node is tree or isinstance(node.this, exp.Column)
                return str((node.this if is_bare else exp.paren(node.this)).sql("duckdb"))
            case exp.Neg() if text := inner(node.this):
                return f"-({text})"
            case exp.Add() | exp.Sub() if (a := inner(node.this)) and (b := inner(node.expression)):
                return f"{a} {'+' if isinstance(node, exp.Add) else '-'} {b}"
            case exp.Mul() | exp.Div() if node.expression.is_number and (text := inner(node.this)):
                return f"{text} {'*' if isinstance(node, exp.Mul) else '/'} {node.expression.sql()}"
            case exp.Mul() if node.this.is_number and (text := inner(node.expression)):
                return f"{text} * {node.this.sql()}"
        return ""

    sides = [tree]
    if isinstance(tree, exp.Div) and not tree.expression.is_number and not tree.find(exp.Avg):
        base = tree.expression.unnest()
        is_guarded = isinstance(base, exp.Nullif) and base.expression == exp.convert(0)
        sides = [tree.this, base.this if is_guarded else base]
    found = [total(side, has_several=len(list(side.find_all(exp.Sum, exp.Avg))) > 1) for side in sides]
    return (found[0], "".join(found[1:])) if all(found) else ("", "")


def _loses_rows(counted: CountedTables, rows: str, part: str, whole: str, keep: dict[str, list[str]]) -> bool:
    """A weighted mean of each row's ratio is the ratio of the sums only if every row that counts has one."""
    above, below = (value_sql(value, counted.backend.dialect) for value in (part, whole))
    lacks_ratio = f"({above} <> 0 AND coalesce({below}, 0) = 0) OR ({above} IS NULL AND {below} <> 0)"
    return bool(counted.aggregate(f"SELECT 1 AS found {rows} WHERE {lacks_ratio} LIMIT 1", keep).num_rows)


def _resolved(counted: CountedTables, node: exp.Column) -> ColumnPath | None:
    """The one column that a name means."""
    matches = [
        ColumnPath(table=table.name, column=column.name)
        for table in counted.backend.tables.values()
        if node.table.lower() in ("", table.name)
        for column in table.columns
        if column.name.lower() == node.name.lower()
    ]
    return matches[0] if len(matches) == 1 else None
