"""Runs each script in a clean, confined process that cannot outlive its run."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import psutil

from nbagents.errors import InputError, Stopped
from nbagents.settings import Settings
from nbagents.workspace import linux
from nbagents.workspace.failures import MEGABYTE, explain_status
from nbagents.workspace.launching import WarmHelper, start_worker
from nbagents.workspace.limit_watch import STARTUP_SECONDS, Transcript, Watch
from nbagents.workspace.order import Exchange, Order
from nbagents.workspace.surroundings import Surroundings

_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2
_MAX_ERROR = 4000

Attendant = Callable[[Path], AbstractContextManager[object]]
"""Serves a script while it runs, given its temporary folder."""


@dataclass(frozen=True)
class ScriptJob:
    script: Path
    readable: list[Path]
    writable: list[Path]
    """Folders, made if missing. The script runs in the first."""
    output: Path
    args: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ScriptOutcome:
    ok: bool
    error: str
    seconds: float


class ScriptRunner:
    """Runs scripts, from any number of threads. Leaving its `with` block ends those still running.

    `warm_up` names a module to import once, in the helper that the scripts are forked from.
    """

    def __init__(
        self, settings: Settings, stop: threading.Event, attend: Attendant = nullcontext, *, warm_up: str = ""
    ) -> None:
        self._settings = settings
        self._attend = attend
        self._stop = stop
        self._warm_up = warm_up
        self._surroundings = Surroundings.survey(settings)
        self._helper: WarmHelper | None = None
        self._changed = threading.Condition()
        self._running = 0
        self._closed = False

    def __enter__(self) -> Self:
        # macOS has fork, but its system libraries don't survive one.
        if self._settings.warm and sys.platform == "linux":
            self._helper = WarmHelper(self._surroundings.environment, self._warm_up)
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            with self._changed:
                self._closed = True
                self._changed.wait_for(lambda: not self._running)
        finally:
            if self._helper:
                self._helper.close()

    def run(self, job: ScriptJob) -> ScriptOutcome:
        with self._changed:
            self._check_stop()
            self._running += 1
        try:
            helper = self._ready_helper()
            with tempfile.TemporaryDirectory(prefix="nbagents-", ignore_cleanup_errors=True) as folder:
                exchange = Exchange(Path(folder).resolve())
                self._prepare(job, exchange)
                began = time.monotonic()
                with self._attend(exchange.temporary):
                    error = self._carry_out(job, exchange, helper)
                return ScriptOutcome(not error, error, time.monotonic() - began)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def _check_stop(self) -> None:
        if self._stop.is_set() or self._closed:
            raise Stopped

    def _ready_helper(self) -> WarmHelper | None:
        deadline = time.monotonic() + STARTUP_SECONDS
        while self._helper and time.monotonic() < deadline:
            if self._helper.wait(_POLL_SECONDS):
                return self._helper
            self._check_stop()
        return None

    def _prepare(self, job: ScriptJob, exchange: Exchange) -> None:
        # A run that came from elsewhere must not borrow the user's folders.
        for path in (job.script, *job.readable, *job.writable, *(folder.parent for folder in job.writable)):
            if path.is_symlink():
                raise InputError(
                    f"{path} is a link, and scripts are not run through links. Put a copy there."
                )
        for folder in (*job.writable, exchange.home, exchange.temporary):
            folder.mkdir(parents=True, exist_ok=True)
        Order(
            script=str(job.script.resolve()),
            args=job.args,
            folder=str([*job.writable, exchange.home][0].resolve()),
            readable=_resolved([job.script, *job.readable, *self._surroundings.readable]),
            writable=_resolved([*job.writable, exchange.private, Path(os.devnull)]),
            network=self._settings.allow_network,
            file_bytes=self._settings.script_disk * MEGABYTE,
            landlock=linux.landlock_version() > 0,
            fork=hasattr(os, "fork"),
        ).write(exchange)

    def _carry_out(self, job: ScriptJob, exchange: Exchange, helper: WarmHelper | None) -> str:
        transcript = Transcript(job.output.parent.resolve() / job.output.name)
        watch = Watch(self._settings, exchange, [folder.resolve() for folder in job.writable], transcript)
        transcript.start()
        fresh = None
        try:
            fresh = self._launch(exchange, helper, transcript.pipe)
            limit = self._wait(transcript, watch)
        finally:
            _end(exchange, transcript, watch, fresh)
        if transcript.failure:
            raise transcript.failure
        if limit := limit or watch.wrote_too_much():
            watch.free_disk()
            return limit
        return _error(exchange, fresh)

    def _launch(
        self, exchange: Exchange, helper: WarmHelper | None, pipe: int
    ) -> subprocess.Popen[bytes] | None:
        try:
            if helper and helper.submit(exchange, pipe):
                return None
            environment = self._surroundings.environment
            return start_worker(environment, "run", str(exchange.path), stdin=subprocess.DEVNULL, output=pipe)
        finally:
            os.close(pipe)

    def _wait(self, transcript: Transcript, watch: Watch) -> str:
        """Until the script ends or passes a limit, which is returned."""
        while True:
            transcript.join(_POLL_SECONDS)
            if not transcript.is_alive():
                return ""
            self._check_stop()
            if limit := watch.passed_limit():
                return limit


def describe_confinement(settings: Settings) -> str:
    files = "Scripts can read only their run's data and the installed software"
    if settings.allow_read:
        files += f" (and {', '.join(map(str, settings.allow_read))})"
    network = "may use the network" if settings.allow_network else "have no network"
    rules = f"{files}, write only their own results, and {network}"
    version = linux.landlock_version()
    if not version:
        return f"{rules}; this system has no Landlock, so a guard stops accidents but not hostile code."
    gaps = {
        "emptying a file": version < 3,
        "signalling other processes": version < 6,
        "some kinds of connection": not (linux.filters_calls() or settings.allow_network),
    }
    missing = " or ".join(gap for gap, is_open in gaps.items() if is_open)
    but = f", though this one can't stop hostile code from {missing}" if missing else ""
    return f"{rules}; the Linux kernel enforces this (Landlock){but}."


def _resolved(paths: Iterable[Path]) -> list[str]:
    return sorted({os.path.realpath(path) for path in paths})


def _end(
    exchange: Exchange, transcript: Transcript, watch: Watch, fresh: subprocess.Popen[bytes] | None
) -> None:
    exchange.order.unlink(missing_ok=True)
    transcript.join(_GRACE_SECONDS)
    if transcript.is_alive():  # The keeper is stuck, or still starting.
        processes = watch.processes()
        if fresh:
            with suppress(psutil.Error):
                starting = psutil.Process(fresh.pid)
                processes += [starting, *starting.children(recursive=True)]
        for process in reversed(processes):
            with suppress(psutil.Error):
                process.kill()
        transcript.join(_GRACE_SECONDS)
    if fresh:
        fresh.wait()


def _error(exchange: Exchange, fresh: subprocess.Popen[bytes] | None) -> str:
    if exchange.error.is_file():
        with exchange.error.open(encoding="utf-8", errors="replace") as file:
            return file.read(_MAX_ERROR) or explain_status(1)
    status = fresh.returncode if fresh else None
    if exchange.status.is_file():
        status = int(exchange.status.read_text() or 1)
    return "" if status == 0 else explain_status(status)
