"""Opening Spark tables for a new run, and reaching them again for a stored one."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.settings import Settings
from nbagents.sources.names import table_name
from nbagents.sources.snapshots.snapshotting import excluded_columns
from nbagents.sources.spark.spark_source import REMOTE_VARIABLE, SparkSource, address_of, require_pyspark

if TYPE_CHECKING:
    from nbagents.sources.spark.cluster import Cluster

_named: dict[tuple[str, str], SparkSource] = {}
"""What the user has named in this process. A run folder can point into this, and never add to it."""


def open_tables(
    sources: Sequence[SparkSource], settings: Settings, earlier: Sequence[Table] = ()
) -> list[Table]:
    """Profiles each source. `earlier` are the tables that these replace."""
    if settings.read:
        raise InputError("--read doesn't apply to Spark tables. Cast the column in a view or a DataFrame.")
    names = _names(sources, earlier)
    with _connected(sources, settings, threading.Event()) as cluster, _as_bad_input(cluster):
        from nbagents.sources.spark.spark_profile import profile_table

        columns = [[field.name for field in cluster.fields(source)] for source in sources]
        excluded = excluded_columns(columns, names, settings.exclude, earlier)
        tables = []
        for name, source, every, left_out in zip(names, sources, columns, excluded, strict=True):
            if not (kept := [column for column in every if column not in left_out]):
                raise InputError(f"{source.shown} has no columns left after --exclude.")
            before = [column for old in earlier if old.name == name for column in old.excluded]
            tables.append(profile_table(cluster, name, source, kept, sorted({*left_out, *before})))
            _named[tables[-1].source, tables[-1].digest] = source
    return tables


def profile_again(tables: Sequence[Table], settings: Settings) -> list[Table]:
    """A cluster's tables change under a run."""
    return open_tables([_source_of(table) for table in tables], settings, tables)


@contextmanager
def reach(tables: Sequence[Table], settings: Settings, stop: threading.Event) -> Iterator["Cluster"]:
    sources = [_source_of(table) for table in tables]
    with _connected(sources, settings, stop) as cluster:
        with _as_bad_input(cluster):
            for table, source in zip(tables, sources, strict=True):
                cluster.attach(table.name, source, [column.name for column in table.columns])
        yield cluster


def _source_of(table: Table) -> SparkSource:
    if source := _named.get((table.source, table.digest)):
        return source
    if not (table.spark and table.spark.table):
        raise InputError(
            f"This run's table {table.name} was a Spark DataFrame in a kernel. "
            "Make it again, and repeat the request or refresh the run with --data naming it."
        )
    url = os.environ.get(REMOTE_VARIABLE, "")
    if not url.startswith("sc://") or address_of(url) != table.spark.address:
        raise InputError(
            f"This run used {table.source}, and a run's files never choose where to connect. "
            f"If you trust that cluster, set {REMOTE_VARIABLE} to its URL, with any token."
        )
    return SparkSource.on_url(url, table.spark.table, table.name)


def _names(sources: Sequence[SparkSource], earlier: Sequence[Table]) -> list[str]:
    names: list[str] = []
    for source in sources:
        same = [
            old.name for old in earlier if old.source == source.shown or len(earlier) == len(sources) == 1
        ]
        names.append(next((name for name in same if name not in names), table_name(source.name, names)))
    return names


def _connected(sources: Sequence[SparkSource], settings: Settings, stop: threading.Event) -> "Cluster":
    if not all(source.shares_session_with(sources[0]) for source in sources):
        raise InputError(
            "A run's Spark tables must all be on one URL, or all be DataFrames of one session. "
            "spark.table(NAME) makes a DataFrame of a table."
        )
    require_pyspark()
    from nbagents.sources.spark.cluster import Cluster

    return Cluster(sources[0], settings.script_timeout, stop)


@contextmanager
def _as_bad_input(cluster: "Cluster") -> Iterator[None]:
    from nbagents.sources.spark.connection import QueryFailed

    try:
        yield
    except QueryFailed as error:
        raise InputError(f"Spark at {cluster.address} can't read the data. {error}") from None
