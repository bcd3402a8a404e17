"""Calls to a Spark Connect server, each bounded in time and size. The token goes no further than here."""

import re
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import grpc
from pyspark.sql.connect import proto
from pyspark.sql.connect.client import SparkConnectClient

from nbagents.errors import InputError, NbagentsError, Stopped
from nbagents.sources.spark.addresses import SparkTable

MOST_BYTES = 32 << 20
_SHORT_CALL_SECONDS = 20


class QueryFailed(Exception):
    """Spark refused or failed one query. The message is for whoever wrote it."""


class ClusterLost(NbagentsError):
    """The cluster is unreachable or refuses the token, so no other query would fare better."""


class SparkConnection:
    """Calls Spark in a DataFrame's own session, where its temporary views are, or in a new one for a URL.

    It makes its own requests because pyspark's have no time limit, and retry a dead server for ten minutes.
    """

    def __init__(self, source: SparkTable, timeout: float, stop: threading.Event) -> None:
        self._address, self._timeout, self._stop = source.address, timeout, stop
        self._is_own = source.frame is None
        self.client = SparkConnectClient(source.url) if self._is_own else source.frame.sparkSession.client
        if self.client.is_closed:
            raise InputError(f"The Spark session of {source.name} was stopped. Make the DataFrame again.")

    def execute(self, plan: Any, abandoned: threading.Event | None = None) -> list[Any]:
        """The responses that hold the result's schema and rows."""
        request = proto.ExecutePlanRequest(plan=plan, operation_id=str(uuid.uuid4()))
        responses, size = [], 0
        with self._explained(), self._watched(request, abandoned or self._stop) as stream:
            for response in stream:
                if (size := size + len(response.arrow_batch.data)) > MOST_BYTES:
                    raise QueryFailed(
                        f"The result is over {MOST_BYTES >> 20} MB. Aggregate it on the cluster."
                    )
                if response.HasField("schema") or response.HasField("arrow_batch"):
                    responses.append(response)
        return responses

    def analyze(self, request: Any) -> Any:
        with self._explained():
            return self._call("AnalyzePlan", request, self._timeout)

    def option(self, key: str) -> str | None:
        request = proto.ConfigRequest()
        request.operation.get_option.keys.append(key)
        with self._explained(deadline_means_lost=True):
            [pair] = self._call("Config", request, _SHORT_CALL_SECONDS).pairs
        return str(pair.value) if pair.HasField("value") else None

    def drop_view(self, name: str) -> None:
        """Works after a stop too. A view that is left goes with its session."""
        request = proto.ExecutePlanRequest()
        request.plan.root.catalog.drop_temp_view.view_name = name
        with suppress(grpc.RpcError, ValueError):
            list(self._call("ExecutePlan", request, _SHORT_CALL_SECONDS))

    def close(self) -> None:
        if not self._is_own:
            return
        if self.client._builder.session_id is None:
            with suppress(grpc.RpcError):
                self._call("ReleaseSession", proto.ReleaseSessionRequest(), 5)
        self.client.close()

    def _call(self, method: str, request: Any, timeout: float | None) -> Any:
        request.session_id, request.client_type = self.client._session_id, self.client._builder.userAgent
        request.user_context.user_id = self.client._user_id or ""
        call = getattr(self.client._stub, method)
        return call(request, metadata=self.client._builder.metadata(), timeout=timeout)

    @contextmanager
    def _watched(self, request: Any, abandoned: threading.Event) -> Iterator[Any]:
        stream, finished = self._call("ExecutePlan", request, None), threading.Event()
        deadline = time.monotonic() + self._timeout

        def cancel_when_due() -> None:
            while not finished.wait(0.1):
                if self._stop.is_set() or abandoned.is_set() or time.monotonic() > deadline:
                    stream.cancel()

        threading.Thread(target=cancel_when_due, daemon=True).start()
        try:
            yield stream
        finally:
            finished.set()
            if stream.cancel() or stream.cancelled():
                # Hanging up alone would leave the cluster working.
                interrupt = proto.InterruptRequest(
                    interrupt_type="INTERRUPT_TYPE_OPERATION_ID", operation_id=request.operation_id
                )
                with suppress(grpc.RpcError):
                    self._call("Interrupt", interrupt, _SHORT_CALL_SECONDS)

    @contextmanager
    def _explained(self, *, deadline_means_lost: bool = False) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code, status = error.code(), grpc.StatusCode
            if self._stop.is_set():
                raise Stopped from None
            if code == status.UNAUTHENTICATED or (code == status.PERMISSION_DENIED and deadline_means_lost):
                raise ClusterLost(f"Spark at {self._address} refused the token, or wants one.") from None
            if code == status.UNAVAILABLE or (code == status.DEADLINE_EXCEEDED and deadline_means_lost):
                raise ClusterLost(
                    f"Can't reach Spark Connect at {self._address}. Check the URL, and that the server is up."
                ) from None
            if code in (status.CANCELLED, status.DEADLINE_EXCEEDED):
                raise QueryFailed(f"It ran for more than {self._timeout:g} s (--script-timeout).") from None
            raise QueryFailed(self._gist(error.details() or code.name)) from None

    def _gist(self, message: str) -> str:
        """Without the plan that follows, which shows excluded columns and the cluster's paths."""
        for secret in (self.client.token, *dict(self.client._builder.metadata()).values()):
            if secret and (len(secret) >= 8 or secret == self.client.token):
                message = message.replace(secret, "[key hidden]")
        return " ".join(re.split(r"\s*SQLSTATE|;\n|\n\n", message.strip())[0].split())[:600]
