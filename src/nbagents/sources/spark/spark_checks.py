"""Running a check on the cluster, in Spark's own SQL. Only its result comes back."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import sqlglot
from sqlglot import TokenType, exp

from nbagents.sources.spark.cluster import Cluster
from nbagents.sources.spark.connection import QueryFailed
from nbagents.sources.spark.plans import reaches_outside
from nbagents.sources.spark.spark_source import quoted
from nbagents.verification.query_rules import BadCheck
from nbagents.verification.result_cells import MAX_ROWS
from nbagents.workspace.storage import digest, file_digest


def run_on_cluster(
    cluster: Cluster,
    statement: str,
    earlier: Mapping[str, Path],
    assumptions: Mapping[str, float],
    columns: Collection[str],
    occasion: str,
) -> pa.Table:
    """`earlier` holds what other checks gave. A result is reused for as long as `occasion` is the same."""
    key = digest(occasion, statement, repr(assumptions), *earlier, *map(file_digest, earlier.values()))
    if key in cluster.checked:
        return cluster.checked[key]
    query = sqlglot.parse_one(statement, dialect="spark")
    _refuse_what_only_spark_has(statement, query, columns)
    # Used outside its scope, a CTE's name would otherwise mean a table of the catalog.
    meanings = {cte.alias.lower(): "SELECT NULL AS out_of_scope" for cte in query.find_all(exp.CTE)}
    meanings |= {name: f"SELECT double('{value}') AS value" for name, value in assumptions.items()}
    try:
        with cluster.uploaded({name: pq.read_table(path) for name, path in earlier.items()}) as views:
            meanings |= {name: f"SELECT * FROM {view}" for name, view in (cluster.views | views).items()}
            bindings = ", ".join(f"{quoted(name)} AS ({meaning})" for name, meaning in meanings.items())
            result = cluster.query(f"WITH {bindings} SELECT * FROM (\n{statement}\n) LIMIT {MAX_ROWS + 1}")
    except QueryFailed as error:
        raise BadCheck(str(error)) from None
    cluster.checked[key] = result
    return result


def _refuse_what_only_spark_has(statement: str, query: exp.Expr, columns: Collection[str]) -> None:
    tokens = sqlglot.tokenize(statement, read="spark")
    names_table = any(token.token_type == TokenType.TABLE for token in tokens)
    if names_table or query.find(exp.QueryTransform) or reaches_outside(statement):
        raise BadCheck("A check reads only the tables and views by name, with Spark's built-in functions.")
    for token in tokens:
        if statement[token.start] == '"' and token.text in columns:
            raise BadCheck(f'In Spark SQL "{token.text}" is a string. Write the column as `{token.text}`.')
