"""Runs each script in a clean, confined process that cannot outlive its run."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import psutil

from nbagents.errors import InputError, Stopped
from nbagents.settings import Settings
from nbagents.workspace import linux
from nbagents.workspace.control_folder import ControlFolder, SandboxSpec
from nbagents.workspace.launching import WarmHelper, shared_helper, start_worker
from nbagents.workspace.limit_watch import STARTUP_SECONDS, LimitWatch, OutputCopier
from nbagents.workspace.script_environment import ScriptEnvironment
from nbagents.workspace.script_errors import MEGABYTE, explain_status
from nbagents.workspace.temporary_folders import temporary_folder

KIT = "nbagents.kit.warm_up"
"""What to warm up for a run's scripts."""
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2
_MAX_ERROR = 4000

Attendant = Callable[[Path], AbstractContextManager[object]]
"""Serves a script while it runs, given its temporary folder."""


@dataclass(frozen=True)
class ScriptJob:
    """A script, the paths that it may read and write, and the file that takes what it prints."""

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

    @property
    def last_line(self) -> str:
        """Of the error, which says what went wrong."""
        return self.error.strip().rpartition("\n")[2]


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
        self._environment = ScriptEnvironment(settings)
        self._installation = _resolved(self._environment.readable)
        self._helper: WarmHelper | None = None
        self._changed = threading.Condition()
        self._running = 0
        self._closed = False

    def __enter__(self) -> Self:
        self._helper = start_warming(self._settings, self._warm_up)
        return self

    def __exit__(self, *exception: object) -> None:
        with self._changed:
            self._closed = True
            self._changed.wait_for(lambda: not self._running)
        self._helper = None

    def run(self, job: ScriptJob) -> ScriptOutcome:
        """Runs a script to its end or to a limit. Raises `Stopped` if the run is stopped or closed."""
        with self._changed:
            self._check_stop()
            self._running += 1
        try:
            helper = self._ready_helper()
            with temporary_folder() as folder:
                control = ControlFolder(folder)
                self._prepare(job, control)
                began = time.monotonic()
                with self._attend(control.temporary):
                    error = self._run_and_watch(job, control, helper)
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
            if self._helper.is_ready(_POLL_SECONDS):
                return self._helper
            self._check_stop()
        return None

    def _prepare(self, job: ScriptJob, control: ControlFolder) -> None:
        # A run that came from elsewhere must not borrow the user's folders.
        for path in (job.script, *job.readable, *job.writable, *(folder.parent for folder in job.writable)):
            if path.is_symlink():
                raise InputError(
                    f"{path} is a link, and scripts are not run through links. Put a copy there."
                )
        for folder in (*job.writable, control.home, control.temporary):
            folder.mkdir(parents=True, exist_ok=True)
        spec = SandboxSpec(
            script=str(job.script.resolve()),
            args=job.args,
            folder=str([*job.writable, control.home][0].resolve()),
            readable=[*_resolved([job.script, *job.readable]), *self._installation],
            writable=_resolved([*job.writable, control.private, Path(os.devnull)]),
            network=self._settings.allow_network,
            file_bytes=self._settings.script_disk * MEGABYTE,
            landlock=linux.landlock_version() > 0,
            fork=hasattr(os, "fork") and sys.platform != "darwin",
        )
        control.spec.write_text(json.dumps(asdict(spec)))

    def _run_and_watch(self, job: ScriptJob, control: ControlFolder, helper: WarmHelper | None) -> str:
        """Why the script failed, or nothing if it succeeded."""
        copier = OutputCopier(job.output.parent.resolve() / job.output.name)
        watch = LimitWatch(self._settings, control, [folder.resolve() for folder in job.writable], copier)
        copier.start()
        fresh, limit = None, ""
        try:
            with copier.pipe as pipe:
                if not (helper and helper.submit(control, pipe.fileno())):
                    variables = self._environment.variables
                    fresh = start_worker(variables, "run", str(control.path), output=pipe.fileno())
            while not (limit or copier.has_ended(_POLL_SECONDS)):
                self._check_stop()
                limit = watch.passed_limit()
        finally:
            _end(control, copier, watch, fresh)
        if copier.failure:
            raise copier.failure
        if limit := limit or watch.passed_write_limit():
            watch.free_disk()
            return limit
        return _error(control, fresh)


def start_warming(settings: Settings, warm_up: str = KIT) -> WarmHelper | None:
    """Starts the helper, unless it is running. Called early, it warms up while the tables are read."""
    # macOS has fork, but its system libraries don't survive one.
    if settings.warm and sys.platform == "linux":
        return shared_helper(ScriptEnvironment(settings).variables, warm_up)
    return None


def describe_confinement(settings: Settings) -> str:
    """One sentence on what scripts may do on this machine, and what enforces it."""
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
        "some kinds of connection": not (linux.can_filter_calls() or settings.allow_network),
    }
    missing = " or ".join(gap for gap, is_open in gaps.items() if is_open)
    but = f", though this one can't stop hostile code from {missing}" if missing else ""
    return f"{rules}; the Linux kernel enforces this (Landlock){but}."


def _resolved(paths: Iterable[Path]) -> list[str]:
    return sorted({os.path.realpath(path) for path in paths})


def _end(
    control: ControlFolder, copier: OutputCopier, watch: LimitWatch, fresh: subprocess.Popen[bytes] | None
) -> None:
    control.spec.unlink(missing_ok=True)
    if not copier.has_ended(_GRACE_SECONDS):  # The keeper is stuck, or still starting.
        processes = watch.processes()
        if fresh:
            with suppress(psutil.Error):
                starting = psutil.Process(fresh.pid)
                processes += [starting, *starting.children(recursive=True)]
        for process in reversed(processes):
            with suppress(psutil.Error):
                process.kill()
        copier.join(_GRACE_SECONDS)
    if fresh:
        fresh.wait()


def _error(control: ControlFolder, fresh: subprocess.Popen[bytes] | None) -> str:
    if control.error.is_file():
        with control.error.open(encoding="utf-8", errors="replace") as file:
            return file.read(_MAX_ERROR) or explain_status(1)
    status = fresh.returncode if fresh else None
    if control.status.is_file():
        status = int(control.status.read_text() or 1)
    return "" if status == 0 else explain_status(status)
