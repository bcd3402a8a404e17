"""Running a recipe's scripts one after another in one confined process, which then starts only once.

Only code that nbagents has just written may go here, since each script could write the others' results.
"""

import json
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from nbagents.errors import NbagentsError
from nbagents.workspace import series_program
from nbagents.workspace.runner import ScriptJob, ScriptRunner
from nbagents.workspace.storage import write_atomically
from nbagents.workspace.temporary_folders import temporary_folder


class ScriptSeries:
    """Takes each of some jobs once, from any thread, and gives it to the least busy of its processes."""

    def __init__(self, jobs: Sequence[ScriptJob], lanes: Sequence["_Lane"]) -> None:
        self._expected, self._lanes, self._lock = {job.script for job in jobs}, lanes, threading.Lock()

    def run(self, job: ScriptJob) -> bool:
        """Whether the script ran to its end. If not, running it alone will tell why."""
        with self._lock:
            if job.script not in self._expected:
                return False
            lane = min(self._lanes, key=lambda lane: (not lane.is_alive(), lane.backlog))
            request = lane.post([job.script, job.writable[0], job.output])
            self._expected.remove(job.script)
            for each in () if self._expected else self._lanes:
                each.post([])  # It can exit while the last checks run.
        return lane.has_run(request)


class _Lane(threading.Thread):
    """Attends one process, under the limits of one script."""

    def __init__(self, runner: ScriptRunner, jobs: Sequence[ScriptJob], mailbox: Path) -> None:
        super().__init__(name="nbagents-series")
        self._runner, self._mailbox, self._posted = runner, mailbox, list[Path]()
        self._polling = threading.Lock()
        readable = list(dict.fromkeys(path for job in jobs for path in job.readable))
        writable = [mailbox, *(folder for job in jobs for folder in job.writable)]
        program = Path(series_program.__file__)
        self._job = ScriptJob(program, readable, writable, mailbox / "output.txt", [str(mailbox)])

    @property
    def backlog(self) -> int:
        return sum(request.exists() for request in self._posted)

    def post(self, paths: Sequence[Path]) -> Path:
        """Gives the request's file, which the process removes once the script has run."""
        request = series_program.request_file(self._mailbox, len(self._posted))
        write_atomically(request, json.dumps([str(path.absolute()) for path in paths]), waits_for_disk=False)
        self._posted.append(request)
        return request

    def has_run(self, request: Path) -> bool:
        """Waits until the request is through or the process has ended."""
        with self._polling:  # Threads that polled at once would slow the checks down.
            while request.exists() and self.is_alive():
                time.sleep(series_program.POLL_SECONDS)
        return not request.exists()

    def run(self) -> None:
        with suppress(NbagentsError, OSError):  # Each script meets it again when it runs alone.
            self._runner.run(self._job)

    def end(self) -> None:
        self.post([])
        self.join()


@contextmanager
def script_series(runner: ScriptRunner, jobs: Sequence[ScriptJob], processes: int) -> Iterator[ScriptSeries]:
    with ExitStack() as stack:
        lanes = []
        for _ in range(processes):
            lanes.append(lane := _Lane(runner, jobs, stack.enter_context(temporary_folder())))
            lane.start()
            stack.callback(lane.end)
        yield ScriptSeries(jobs, lanes)
