"""Running a check on the cluster, in Spark's own SQL. Only its result comes back."""

from collections.abc import Collection, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import sqlglot
from sqlglot import TokenType, exp

from nbagents.errors import BadCheck
from nbagents.records.results import MAX_ROWS
from nbagents.sources.seams import CheckQuery
from nbagents.sources.snapshots.duckdb_sql import parquet
from nbagents.sources.spark.addresses import quoted
from nbagents.sources.spark.cluster import Cluster
from nbagents.sources.spark.connection import QueryFailed
from nbagents.sources.spark.plans import reaches_outside
from nbagents.workspace.storage import digest, file_digest


def run_on_cluster(cluster: Cluster, check: CheckQuery, columns: Collection[str]) -> str:
    """Gives a DuckDB query for the result, which is reused while the check's occasion is the same."""
    earlier = {name: check.export(view) for name, view in check.earlier.items()}
    key = digest(
        check.occasion, check.sql, repr(check.assumptions), *earlier, *map(file_digest, earlier.values())
    )
    if key not in cluster.checked:
        _refuse_what_only_spark_has(check.sql, columns)
        cluster.checked[key] = _query(cluster, check.sql, earlier, check.assumptions)
    pq.write_table(cluster.checked[key], path := check.scratch / f"{key}.parquet")
    return f"FROM {parquet(path)}"


def _query(
    cluster: Cluster, statement: str, earlier: Mapping[str, Path], assumptions: Mapping[str, float]
) -> pa.Table:
    query = sqlglot.parse_one(statement, dialect="spark")
    # Used outside its scope, a CTE's name would otherwise mean a table of the catalog.
    meanings = {cte.alias.lower(): "SELECT NULL AS out_of_scope" for cte in query.find_all(exp.CTE)}
    meanings |= {name: f"SELECT double('{value}') AS value" for name, value in assumptions.items()}
    try:
        with cluster.uploaded({name: pq.read_table(path) for name, path in earlier.items()}) as views:
            meanings |= {name: f"SELECT * FROM {view}" for name, view in (cluster.views | views).items()}
            bindings = ", ".join(f"{quoted(name)} AS ({meaning})" for name, meaning in meanings.items())
            return cluster.query(f"WITH {bindings} SELECT * FROM (\n{statement}\n) LIMIT {MAX_ROWS + 1}")
    except QueryFailed as error:
        raise BadCheck(str(error)) from None


def _refuse_what_only_spark_has(statement: str, columns: Collection[str]) -> None:
    query = sqlglot.parse_one(statement, dialect="spark")
    tokens = sqlglot.tokenize(statement, read="spark")
    names_table = any(token.token_type == TokenType.TABLE for token in tokens)
    if names_table or query.find(exp.QueryTransform) or reaches_outside(statement):
        raise BadCheck("A check reads only the tables and views by name, with Spark's built-in functions.")
    for token in tokens:
        if statement[token.start] == '"' and token.text in columns:
            raise BadCheck(f'In Spark SQL "{token.text}" is a string. Write the column as `{token.text}`.')
