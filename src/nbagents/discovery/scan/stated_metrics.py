"""The semantics' metrics as measures, where their SQL is simple enough."""

from typing import TYPE_CHECKING

from nbagents.discovery.scan.joining import from_sql, routes, value_sql
from nbagents.discovery.scan.naming import snake_case
from nbagents.records.insights import ColumnPath, Measure
from nbagents.records.semantics import Metric
from nbagents.semantics.querying import CountedTables

if TYPE_CHECKING:
    from sqlglot import exp


def metric_measure(counted: CountedTables, name: str, metric: Metric) -> Measure | None:
    """None unless the SQL is sum(a), avg(a) or sum(a) / sum(b), where a and b are arithmetic on columns."""
    from sqlglot import exp, parse_one
    from sqlglot.errors import SqlglotError

    try:
        tree = parse_one(metric.sql, "duckdb").unnest()
    except SqlglotError:
        return None
    parts = [tree.this.unnest(), tree.expression.unnest()] if isinstance(tree, exp.Div) else [tree]
    if isinstance(parts[-1], exp.Nullif) and parts[-1].expression == exp.convert(0) and len(parts) == 2:
        parts[1] = parts[1].this
    aggregates = (exp.Sum,) if len(parts) == 2 else (exp.Sum, exp.Avg)
    plain = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Paren, exp.Column, exp.Identifier)
    if not all(
        isinstance(part, aggregates) and all(isinstance(n, plain) or n.is_number for n in part.this.walk())
        for part in parts
    ):
        return None
    paths = []
    for node in list(tree.find_all(exp.Column, bfs=False)):
        if not (path := _resolved(counted, node)):
            return None
        paths.append(path)
        node.replace(exp.column(path.column, path.table, quoted=True))
    tables = {path.table for path in paths}
    table = next((path.table for path in paths if tables <= routes(counted, path.table).keys()), None)
    # A sum over a looked-up table alone would count its rows once for each that refers to them.
    if table is None or not all(any(c.table == table for c in part.find_all(exp.Column)) for part in parts):
        return None
    value, *weight = (part.this.sql("duckdb") for part in parts)
    if weight and _loses_rows(counted, from_sql(counted, table, paths), value, weight[0]):
        return None
    meanings = [(path.table, counted.semantics.of(path.table).measures.get(path.column)) for path in paths]
    return Measure(
        kind="metric",
        name=snake_case(name),
        table=table,
        columns=list(dict.fromkeys(paths)),
        value=f"({value}) / ({weight[0]})" if weight else value,
        add="sum" if isinstance(tree, exp.Sum) else "mean",
        weight="".join(weight),
        per=next((ColumnPath(table=t, column=m.per) for t, m in meanings if m and m.per), None),
        unit=metric.unit,
    )


def _loses_rows(counted: CountedTables, rows: str, part: str, whole: str) -> bool:
    """A weighted mean of each row's ratio is the ratio of the sums only if every row that counts has one."""
    above, below = (value_sql(value, counted.backend.dialect) for value in (part, whole))
    lacks_ratio = f"({above} <> 0 AND coalesce({below}, 0) = 0) OR ({above} IS NULL AND {below} <> 0)"
    return bool(counted.aggregate(f"SELECT 1 AS found {rows} WHERE {lacks_ratio} LIMIT 1").num_rows)


def _resolved(counted: CountedTables, node: "exp.Column") -> ColumnPath | None:
    """The one column of numbers that a name means."""
    matches = [
        ColumnPath(table=table.name, column=column.name)
        for table in counted.backend.tables.values()
        if node.table.lower() in ("", table.name)
        for column in table.columns
        if column.name.lower() == node.name.lower() and column.type in ("integer", "number")
    ]
    return matches[0] if len(matches) == 1 else None
