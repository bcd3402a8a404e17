"""The host's side of a script's Spark session: it vets each call, and makes it with the user's token."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError
from pyspark.sql.connect import proto

from nbagents.errors import NbagentsError
from nbagents.records.tables import Table
from nbagents.sources.seams import Hide
from nbagents.sources.spark.cluster import Cluster
from nbagents.sources.spark.connection import QueryFailed
from nbagents.sources.spark.mailbox import MOST_ROWS, Mailbox
from nbagents.sources.spark.plans import ONLY_QUERIES, bind

# What pyspark asks for to convert results. Other options can hold a catalog's credentials.
_OPEN_OPTIONS = re.compile(r"spark\.sql\.((session|execution|pyspark|repl|ansi)\.[\w.]+|timestampType)")
_OWN_OPTIONS = {"spark.connect.session.planCompression.threshold": "-1"}


class Relay:
    def __init__(self, cluster: Cluster, tables: Sequence[Table], hide: Hide) -> None:
        self._cluster, self._tables, self._hide = cluster, tables, hide
        self._options: dict[str, str | None] = dict(_OWN_OPTIONS)

    @contextmanager
    def attend(self, temporary: Path) -> Iterator[None]:
        """Serves one script. A query that it leaves running is cancelled."""
        mailbox, ended = Mailbox(temporary), threading.Event()
        mailbox.path.mkdir()
        fatal: list[NbagentsError] = []
        server = threading.Thread(target=self._serve, args=(mailbox, ended, fatal), daemon=True)
        server.start()
        try:
            yield
        finally:
            ended.set()
            server.join()
        if fatal:
            raise fatal[0]

    def _serve(self, mailbox: Mailbox, ended: threading.Event, fatal: list[NbagentsError]) -> None:
        while not ended.wait(0.01):
            with suppress(OSError):  # The script can do as it likes in its own folder.
                for letter, method, request in mailbox.collect():
                    try:
                        mailbox.answer(letter, self._forward(method, request, ended))
                    except (QueryFailed, DecodeError, ValueError) as error:
                        mailbox.answer(letter, error=self._in_own_names(str(error)))
                    except NbagentsError as error:
                        fatal.append(error)
                        mailbox.answer(letter, error=str(error))

    def _forward(self, method: str, content: bytes, ended: threading.Event) -> list[bytes]:
        if method not in ("ExecutePlan", "AnalyzePlan", "Config"):
            raise QueryFailed(ONLY_QUERIES)
        request = getattr(proto, f"{method}Request").FromString(content)
        if method == "ExecutePlan":
            responses = self._execute(request.plan, ended)
        else:
            responses = [self._analyze(request) if method == "AnalyzePlan" else self._configure(request)]
        for response in responses:
            response.session_id = request.session_id
            response.ClearField("server_side_session_id")
        return [response.SerializeToString() for response in responses]

    def _execute(self, plan: Any, ended: threading.Event) -> list[Any]:
        if not plan.HasField("root"):
            raise QueryFailed(ONLY_QUERIES)
        bind(plan.root, self._cluster.views)
        kind = plan.root.WhichOneof("rel_type")
        if kind in ("show_string", "html_string"):
            # The rows come here first, so that they are counted and their personal values known.
            shown = getattr(plan.root, kind)
            rows = self._fetch(_first(shown.input, min(shown.num_rows, MOST_ROWS) + 1), ended)
            shown.input.CopyFrom(self._cluster.as_relation(self._cluster.to_table(rows)))
        return self._fetch(plan.root, ended)

    def _fetch(self, relation: Any, ended: threading.Event) -> list[Any]:
        responses = self._cluster.connection.execute(proto.Plan(root=_first(relation, MOST_ROWS + 1)), ended)
        if sum(response.arrow_batch.row_count for response in responses) > MOST_ROWS:
            raise QueryFailed(
                f"The result has over {MOST_ROWS:,} rows, and only small ones leave the cluster. "
                "Aggregate with the DataFrame API, then call toPandas()."
            )
        if personal := {c.name.lower(): c.name for t in self._tables for c in t.columns if c.personal}:
            table = self._cluster.to_table(responses)
            for place, name in enumerate(table.column_names):
                for source in personal.keys() & {name.lower(), *re.findall(r"\((.*)\)", name.lower())}:
                    self._hide(table.select([place]).rename_columns([personal[source]]))
        return responses

    def _analyze(self, request: Any) -> Any:
        kind = request.WhichOneof("analyze")
        if kind in ("persist", "unpersist"):
            # A cache would outlive the script, and results are the same without.
            return proto.AnalyzePlanResponse(**{kind: {}})
        if kind == "schema":
            bind(request.schema.plan.root, self._cluster.views)
        elif kind not in ("ddl_parse", "json_to_ddl", "spark_version"):
            raise QueryFailed(f"{kind} is not available to scripts. Use df.schema or df.dtypes.")
        return self._cluster.connection.analyze(proto.AnalyzePlanRequest(**{kind: getattr(request, kind)}))

    def _configure(self, request: Any) -> Any:
        kind = request.operation.WhichOneof("op_type")
        if kind not in ("get", "get_option", "get_with_default"):
            raise QueryFailed("Scripts can't change or list the session's options. Leave them as they are.")
        asked = getattr(request.operation, kind)
        pairs = asked.pairs if kind == "get_with_default" else [proto.KeyValue(key=key) for key in asked.keys]
        for pair in pairs:
            if pair.key not in self._options and _OPEN_OPTIONS.fullmatch(pair.key):
                self._options[pair.key] = self._cluster.connection.option(pair.key)
            if (value := self._options.get(pair.key)) is not None:
                pair.value = value
        return proto.ConfigResponse(pairs=pairs)

    def _in_own_names(self, message: str) -> str:
        for name, view in self._cluster.views.items():
            message = message.replace(view, name)
        return message


def _first(relation: Any, rows: int) -> Any:
    return proto.Relation(limit=proto.Limit(input=relation, limit=rows))
