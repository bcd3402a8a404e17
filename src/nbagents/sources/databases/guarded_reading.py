"""Working in a session so that Ctrl-C stops it, a silent server times out, and errors are one safe line."""

import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import TypeVar

from nbagents.errors import InputError, NbagentsError, Stopped
from nbagents.sources.databases.connecting import Database
from nbagents.sources.databases.read_session import ReadSession
from nbagents.sources.databases.stopping import is_stopped

T = TypeVar("T")
_CLOSING_SECONDS = 5
_PASSWORD_PLACES = {"postgresql": "PGPASSWORD or ~/.pgpass", "mysql": "~/.my.cnf", "mariadb": "~/.my.cnf"}
_WRAPPING = re.compile(
    r"^.*?(?:ERROR|FATAL):  |^\w+: \[libpq\] Failed to connect: "
    r"|\s*\n\s*(?:LINE \d+|Query was|CONTEXT|connection to server|Multiple connection).*|\. SQLSTATE.*",
    re.DOTALL,
)


class DatabaseVisit:
    """Opens a database once, for one piece of work."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._session: ReadSession | None = None
        self._doing = f"connect to {database.shown}" if database.address else f"open {database.shown}"
        self._is_abandoned = False

    def run(self, work: Callable[[ReadSession], T]) -> T:
        """Drivers wait in C, where Python doesn't hear Ctrl-C, so the work gets a thread of its own."""
        if self._database.stays_in_thread:
            return self._work(work)
        outcome: Future[T] = Future()

        def in_thread() -> None:
            try:
                outcome.set_result(self._work(work))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=in_thread, name="nbagents-database", daemon=True).start()
        began, seconds = time.monotonic(), self._database.connect_seconds
        try:
            while not wait([outcome], 0.1).done:
                if is_stopped():
                    raise Stopped
                if seconds and not self._session and time.monotonic() - began > seconds + 1:
                    raise InputError(f"Can't {self._doing}: no answer in {seconds} seconds.")
        except BaseException:
            self._is_abandoned, deadline = True, time.monotonic() + _CLOSING_SECONDS
            while self._session and not outcome.done() and time.monotonic() < deadline:
                self._cancel()
                wait([outcome], 0.5)
            raise
        return outcome.result()

    def now(self, doing: str) -> None:
        """Names the work for an error's message, after "Can't". Work that was stopped ends here."""
        if self._is_abandoned:
            raise Stopped
        self._doing = doing

    def _work(self, work: Callable[[ReadSession], T]) -> T:
        with self._plain_errors(), self._database.open() as self._session:
            try:
                self.now(f"read {self._database.shown}")
                return work(self._session)
            except BaseException:
                self._cancel()
                raise

    def _cancel(self) -> None:
        with suppress(Exception):
            if self._session:
                self._session.cancel()

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """Each driver has error classes of its own, and a traceback could show the address."""
        try:
            yield
        except NbagentsError:
            raise
        except Exception as error:
            raise InputError(f"Can't {self._doing}: {self._reason(error)}") from None

    def _reason(self, error: Exception) -> str:
        cause = getattr(error, "orig", None) or error
        is_numbered = len(cause.args) == 2 and isinstance(cause.args[0], int)
        text = str(cause.args[1] if is_numbered else cause) or type(cause).__name__
        address = self._database.address
        text = " ".join(_WRAPPING.sub("", address.scrubbed(text) if address else text).split())[:400]
        text += "" if text.endswith((".", "?", "!")) else "."
        if address and not self._session and "password" in text and address.engine in _PASSWORD_PLACES:
            text += f" The password comes from the address, or from {_PASSWORD_PLACES[address.engine]}."
        return text
