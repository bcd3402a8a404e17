"""A run's tables on their cluster, as temporary views that hold only the columns which the run may see."""

import re
import threading
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.connect import proto

from nbagents.errors import InputError
from nbagents.sources.spark.addresses import SparkTable, quoted
from nbagents.sources.spark.connection import ClusterLost, QueryFailed, SparkConnection


class Cluster:
    """Runs queries on a run's views until it exits as a context manager. Any thread may use it."""

    def __init__(self, source: SparkTable, timeout: float, stop: threading.Event) -> None:
        self.address = source.address
        self.connection = SparkConnection(source, timeout, stop)
        self.views: dict[str, str] = {}
        """The view behind each of the run's tables."""
        self.checked: dict[str, pa.Table] = {}
        """What checks gave, since a step's are judged several times over."""

    def __enter__(self) -> Self:
        try:
            self.zone = self.connection.option("spark.sql.session.timeZone") or "UTC"
        except (ClusterLost, QueryFailed) as error:
            self.connection.close()
            raise InputError(str(error)) from None
        return self

    def __exit__(self, *exception: object) -> None:
        for view in self.views.values():
            self.connection.drop_view(view)
        self.connection.close()

    def fields(self, source: SparkTable) -> list[Any]:
        request = proto.AnalyzePlanRequest()
        request.schema.plan.root.CopyFrom(self._relation(source))
        try:
            return list(self.connection.analyze(request).schema.schema.struct.fields)
        except QueryFailed as error:
            if "TABLE_OR_VIEW_NOT_FOUND" in str(error) and source.table:
                raise InputError(f"There is no table {source.shown}. Check its catalog and schema.") from None
            raise

    def attach(self, name: str, source: SparkTable, columns: Collection[str]) -> list[Any]:
        """Makes a view of these columns, and gives the fields of those that are there."""
        fields = [field for field in self.fields(source) if field.name in columns]
        selection = proto.Relation()
        selection.project.input.CopyFrom(self._relation(source))
        for field in fields:
            column = selection.project.expressions.add()
            column.expression_string.expression = f"{_as_read(field)} AS {quoted(field.name)}"
        self.views[name] = self._create_view(selection)
        return fields

    def query(self, sql: str) -> pa.Table:
        plan = proto.Plan()
        plan.root.sql.query = sql
        return self.to_table(self.connection.execute(plan))

    def to_table(self, responses: list[Any]) -> pa.Table:
        """The result in Arrow. Times are as the session's clock shows them, which is how scripts get them."""
        parts = [response.arrow_batch.data for response in responses if response.HasField("arrow_batch")]
        table = pa.concat_tables(pa.ipc.open_stream(part).read_all() for part in parts)
        zone = _as_arrow_spells(self.zone)
        for place, field in enumerate(table.schema):
            if pa.types.is_timestamp(field.type) and field.type.tz:
                local = pc.local_timestamp(table.column(place).cast(pa.timestamp("us", zone)))
                table = table.set_column(place, field.name, local)
        return table

    @staticmethod
    def as_relation(table: pa.Table) -> Any:
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return proto.Relation(local_relation=proto.LocalRelation(data=sink.getvalue().to_pybytes()))

    @contextmanager
    def uploaded(self, tables: Mapping[str, pa.Table]) -> Iterator[dict[str, str]]:
        """A view of each small table, for as long as this lasts."""
        views = {}
        try:
            for name, table in tables.items():
                views[name] = self._create_view(self.as_relation(table))
            yield views
        finally:
            for view in views.values():
                self.connection.drop_view(view)

    def _create_view(self, relation: Any) -> str:
        # The session may be the user's, whose own views must stay as they are.
        name, plan = f"nbagents_{uuid.uuid4().hex}", proto.Plan()
        plan.command.create_dataframe_view.input.CopyFrom(relation)
        plan.command.create_dataframe_view.name = name
        self.connection.execute(plan)
        return name

    def _relation(self, source: SparkTable) -> Any:
        if source.frame is not None:
            return source.frame._plan.plan(self.connection.client)
        relation = proto.Relation()
        relation.read.named_table.unparsed_identifier = source.table
        return relation


def is_whole_decimal(field: Any) -> bool:
    return bool(field.data_type.HasField("decimal") and not field.data_type.decimal.scale)


def _as_arrow_spells(zone: str) -> str:
    """Java also takes Z and GMT+8."""
    if offset := re.fullmatch(r"(?:GMT|UTC?)?([+-])(\d\d?):?(\d\d)?", zone):
        return f"{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    return "UTC" if zone == "Z" else zone


def _as_read(field: Any) -> str:
    """As a file's numbers are read: Spark rounds the mean of decimals, and sorts NaN above all else."""
    name, kind = quoted(field.name), field.data_type.WhichOneof("kind")
    if is_whole_decimal(field):
        return f"CAST({name} AS BIGINT)" if field.data_type.decimal.precision <= 18 else name
    if kind == "decimal":
        return f"CAST({name} AS DOUBLE)"
    return f"nanvl(CAST({name} AS DOUBLE), NULL)" if kind in ("float", "double") else name
