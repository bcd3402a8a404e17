"""The Spark session that a script gets."""

import atexit
import os
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from nbagents.settings import Settings
from nbagents.sources.seams import Backend, Loader
from nbagents.sources.spark.addresses import PANDAS_WARNING, quoted, require_pyspark
from nbagents.sources.spark.mailbox import Mailbox, SparkError
from nbagents.workspace.temporary_folders import temporary_folder


def connect(backend: Backend) -> Loader:
    """Gives a function from a table's name and columns to its DataFrame."""
    mailbox = Mailbox(Path(tempfile.gettempdir()))
    if not mailbox.path.is_dir():
        mailbox = _own_relay(backend)
    require_pyspark()
    warnings.filterwarnings("ignore", PANDAS_WARNING)
    from pyspark.sql.connect.client import ChannelBuilder
    from pyspark.sql.connect.session import SparkSession

    methods = {"toChannel": lambda _: _Channel(mailbox), "host": "nbagents"}
    # Without this, the full pyspark's functions look for a JVM.
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    session = SparkSession.builder.channelBuilder(type("Relayed", (ChannelBuilder,), methods)()).create()
    session.client.disable_reattachable_execute()
    if mailbox.temporary == Path(tempfile.gettempdir()):
        _keep_time_in(session.conf.get("spark.sql.session.timeZone"))

    def load(name: str, columns: Sequence[str] | None) -> Any:
        frame = session.table(quoted(name))
        return frame if columns is None else frame.select(*map(quoted, columns))

    return load


def _own_relay(backend: Backend) -> Mailbox:
    """For a script that the user runs by hand, with no host beside it."""
    stack = ExitStack()
    atexit.register(stack.close)
    stack.enter_context(backend.connected(Settings.load(), threading.Event(), lambda values: None))
    temporary = stack.enter_context(temporary_folder())
    stack.enter_context(backend.attend(temporary))
    return Mailbox(temporary)


def _keep_time_in(zone: str) -> None:
    """collect() gives times in the process's zone, and toPandas() in the session's."""
    with suppress(KeyError, ValueError, AttributeError):
        os.environ["TZ"] = ZoneInfo(zone).key
        time.tzset()


class _Channel:
    """Stands where pyspark expects a gRPC channel."""

    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox = mailbox

    def unary_stream(self, path: str, response_deserializer: Any, **_: Any) -> Callable[..., Any]:
        def call(request: Any, **_: Any) -> Any:
            replies = self._mailbox.ask(path.rpartition("/")[2], request.SerializeToString())
            return map(response_deserializer, replies)

        return call

    def unary_unary(self, path: str, **options: Any) -> Callable[..., Any]:
        call = self.unary_stream(path, **options)
        return lambda request, **_: next(call(request))

    def stream_unary(self, path: str, **_: Any) -> Callable[..., Any]:
        def refuse(*_: Any, **__: Any) -> None:
            raise SparkError("Scripts can't upload files or big tables to the cluster. Join on the cluster.")

        return refuse

    def close(self) -> None:
        """The host closes the mailbox."""
