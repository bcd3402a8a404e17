"""Tables that stay on a Spark cluster. pyspark is imported only once one is reached."""

import os
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

from nbagents.errors import InputError
from nbagents.records.tables import SparkOrigin, Table
from nbagents.settings import Settings
from nbagents.sources.names import table_name
from nbagents.sources.seams import Backend, CheckQuery, Dialect, GivenSource, Hide, Loader, ReadAgain, Source
from nbagents.sources.spark.addresses import REMOTE_VARIABLE, SparkTable, address_of, quoted, require_pyspark
from nbagents.sources.spark.mailbox import MOST_ROWS
from nbagents.sources.spark.script_session import connect

if TYPE_CHECKING:
    import pyarrow as pa

    from nbagents.sources.spark.cluster import Cluster

_named: dict[tuple[str, str], SparkTable] = {}
"""What the user has named in this process. A run folder can point into this, and never add to it."""


class SparkBackend(Backend):
    place = "on Spark"
    dialect = Dialect(
        "Spark SQL", "spark", quoted, "xxhash64", "raise_error", "monotonically_increasing_id()"
    )
    gives_pandas = False
    counts_exactly = False
    shares_engine = True

    @classmethod
    def profile(
        cls,
        given: Sequence[GivenSource],
        snapshots: Path,
        settings: Settings,
        earlier: Sequence[Table],
        again: ReadAgain | None = None,
    ) -> list[Table]:
        if settings.read:
            raise InputError(
                "--read doesn't apply to Spark tables. Cast the column in a view or a DataFrame."
            )
        named = _by_name(given, earlier)
        for recorded in again([old for old in earlier if old.name not in named]) if again else ():
            named |= _by_name(recorded.sources, recorded.tables)
        if not (wanted := list(named.values())):
            return []
        with _cluster_of(wanted, settings, threading.Event()) as cluster, _as_bad_input(cluster):
            from nbagents.sources.spark.spark_profile import profile_tables

            tables = profile_tables(cluster, named, settings.exclude, earlier)
        _named.update({(table.source, table.digest): one for table, one in zip(tables, wanted, strict=True)})
        return tables

    def profile_again(self, settings: Settings) -> list[Table]:
        tables = list(self.tables.values())
        given = [GivenSource(SparkSource(_find(table)), table.name) for table in tables]
        return self.profile(given, self.snapshots, settings, tables)

    def version(self, table: str) -> str:
        return self.tables[table].digest

    @contextmanager
    def connected(self, settings: Settings, stop: threading.Event, hide: Hide) -> Iterator[str]:
        tables = list(self.tables.values())
        found = list(map(_find, tables))
        with _cluster_of(found, settings, stop) as self.cluster:
            from nbagents.sources.spark.relay import Relay

            with _as_bad_input(self.cluster):
                for table, remote in zip(tables, found, strict=True):
                    self.cluster.attach(table.name, remote, [column.name for column in table.columns])
            self._relay = Relay(self.cluster, tables, hide)
            yield f"nbagents passes their queries to Spark at {self.cluster.address}."

    def attend(self, temporary: Path) -> AbstractContextManager[object]:
        return self._relay.attend(temporary)

    def loader(self) -> Loader:
        return connect(self)

    def aggregate(self, sql: str) -> "pa.Table":
        views = {name: f"SELECT * FROM {view}" for name, view in self.cluster.views.items()}
        with _as_bad_input(self.cluster):
            return self.cluster.query(self.dialect.with_views(sql, views))

    def run_check(self, check: CheckQuery) -> str:
        from nbagents.sources.spark.spark_checks import run_on_cluster

        columns = [column.name for table in self.tables.values() for column in table.columns]
        return run_on_cluster(self.cluster, check, columns)

    def guidance(self, role: str) -> str:
        text = Path(__file__).with_name(f"for_{role}.md").read_text(encoding="utf-8")
        return text.strip().replace("$rows", f"{MOST_ROWS:,}")

    @staticmethod
    def loading_advice(table: Table) -> str:
        return "On Spark: kit.load gives a PySpark DataFrame, and steps can't derive tables."


@dataclass(frozen=True)
class SparkSource(Source):
    """`spark:TABLE`, `sc://HOST#TABLE` or a Spark Connect DataFrame."""

    backend = SparkBackend
    table: SparkTable

    @classmethod
    def recognise(cls, name: str | None, value: object) -> Self | None:
        if isinstance(value, str | Path) and re.match(r"(?i)\s*(sc:/|spark:\S)", str(value)):
            return cls(SparkTable.from_text(str(value), name or ""))
        is_frame = type(value).__module__.startswith("pyspark.") and type(value).__name__ == "DataFrame"
        return cls(SparkTable.of_frame(name, value)) if is_frame and name else None

    @classmethod
    def recorded(cls, tables: Sequence[Table]) -> list[Self]:
        on_spark = (table for table in tables if isinstance(table.origin, SparkOrigin))
        return [cls(_find(table)) for table in on_spark]

    @property
    def shown(self) -> str:
        return self.table.shown


def _by_name(given: Sequence[GivenSource], earlier: Sequence[Table]) -> dict[str, SparkTable]:
    """Each keeps the name of the earlier table that it replaces."""
    named: dict[str, SparkTable] = {}
    for each in sorted(given, key=lambda each: not each.name) if earlier else given:
        table = cast(SparkSource, each.source).table
        same = [old.name for old in earlier if old.source == table.shown or len(earlier) == len(given) == 1]
        name = table_name(each.name or next((n for n in same if n not in named), table.name), named)
        if earlier and name not in [old.name for old in earlier]:
            raise InputError(
                f"Can't tell which table {table.shown} replaces. Name it as NAME=spark:TABLE, with one of: "
                f"{', '.join(old.name for old in earlier)}."
            )
        named[name] = table
    return named


def _find(table: Table) -> SparkTable:
    """Where a stored table is, if the user has said in this process that it may be reached."""
    if named := _named.get((table.source, table.digest)):
        return named
    if not (isinstance(table.origin, SparkOrigin) and table.origin.is_in_catalog):
        raise InputError(
            f"This run's table {table.name} was a Spark DataFrame in a kernel. "
            "Make it again, and repeat the request or refresh the run with --data naming it."
        )
    url = os.environ.get(REMOTE_VARIABLE, "")
    if not url.startswith("sc://") or address_of(url) != table.origin.address:
        raise InputError(
            f"This run used {table.source}, and a run's files never choose where to connect. "
            f"If you trust that cluster, set {REMOTE_VARIABLE} to its URL, with any token."
        )
    return SparkTable.on_url(url, table.origin.name, table.name)


def _cluster_of(tables: Sequence[SparkTable], settings: Settings, stop: threading.Event) -> "Cluster":
    if not all(table.shares_session_with(tables[0]) for table in tables):
        raise InputError(
            "A run's Spark tables must all be on one URL, or all be DataFrames of one session. "
            "spark.table(NAME) makes a DataFrame of a table."
        )
    require_pyspark()
    from nbagents.sources.spark.cluster import Cluster

    return Cluster(tables[0], settings.script_timeout, stop)


@contextmanager
def _as_bad_input(cluster: "Cluster") -> Iterator[None]:
    from nbagents.sources.spark.connection import QueryFailed

    try:
        yield
    except QueryFailed as error:
        raise InputError(f"Spark at {cluster.address} can't read the data. {error}") from None
