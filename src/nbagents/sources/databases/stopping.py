"""Lets Stop end a database's reading in a thread that Ctrl-C doesn't reach."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_STOP: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


@contextmanager
def stopped_by(stop: threading.Event) -> Iterator[None]:
    """Within this, a reading in the same thread raises `Stopped` once `stop` is set."""
    token = _STOP.set(stop)
    try:
        yield
    finally:
        _STOP.reset(token)


def is_stopped() -> bool:
    stop = _STOP.get()
    return stop is not None and stop.is_set()
