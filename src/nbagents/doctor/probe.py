"""Trying libraries in another process, where one that crashes or hangs takes nothing with it."""

import json
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any, Self

from nbagents.errors import Stopped

_PROGRAM = Path(__file__).with_name("probe_program.py")
_PATIENCE = 120
_LONGEST_ERROR = 300


class ProbeFailure(Exception):
    def __init__(self, message: str, lacks_module: bool = False) -> None:
        super().__init__(message[:_LONGEST_ERROR].rstrip(" .") + ".")
        self.lacks_module = lacks_module


class Probe:
    """Calls the functions of probe_program.py, one at a time. With no `python`, it sees what we see."""

    def __init__(self, stop: threading.Event, python: str | None = None) -> None:
        self._stop = stop
        self._command = [python or sys.executable, str(_PROGRAM)]
        own_path = {} if python else {"PYTHONPATH": os.pathsep.join(sys.path)}
        self._variables = {**os.environ, "MPLBACKEND": "Agg", **own_path}
        self._process: Popen[str] | None = None
        self._turn = threading.Lock()
        self._reader = ThreadPoolExecutor(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._end()
        self._reader.shutdown(wait=False)

    def ask(self, job: str, argument: object) -> Any:
        """The function's value. Raises `ProbeFailure` if it raises, crashes Python or never returns."""
        with self._turn:
            answer = json.loads(self._exchange(json.dumps([job, argument])))
        if "error" in answer:
            raise ProbeFailure(answer["error"], answer["lacks_module"])
        return answer["value"]

    def _exchange(self, question: str) -> str:
        if self._stop.is_set():
            raise Stopped
        process = self._process = self._process or Popen(
            self._command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=self._variables, text=True
        )
        assert process.stdin and process.stdout
        with suppress(OSError):  # It has died, as reading will show.
            print(question, file=process.stdin, flush=True)
        line, deadline = self._reader.submit(process.stdout.readline), time.monotonic() + _PATIENCE
        while not wait([line], 0.05).done:
            if self._stop.is_set() or time.monotonic() > deadline:
                self._end()
                raise Stopped if self._stop.is_set() else ProbeFailure(f"No answer in {_PATIENCE} s")
        if not line.result():
            status = process.wait()
            self._end()
            raise ProbeFailure(f"Python crashed, with status {status}")
        return line.result()

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError), process:  # Closes its pipes, and waits for it.
                pass
