"""The step that the running script belongs to, and the note of what it has read."""

import io
import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from nbagents.errors import InputError
from nbagents.kit import style
from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.results import Assumption, Calculation, StepOutput
from nbagents.records.run_state import FORMAT_VERSION, RunState
from nbagents.semantics.cleaning import Cleaning
from nbagents.sources.backends import backend_for
from nbagents.verification.column_watch import ColumnWatch
from nbagents.verification.pandas_defaults import adopt_pandas_3_defaults
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.git_rules import allow_only, allowed_in
from nbagents.workspace.scope import Scope
from nbagents.workspace.storage import WINDOWS_DEVICES, write_atomically


class RunningStep:
    def __init__(self, folder: RunFolder, state: RunState, number: int) -> None:
        self.folder, self.state, self.number = folder, state, number
        self.output = StepOutput()
        self.scope = Scope(folder, state, state.plan.step(number), self.output)
        self.backend = backend_for(state.tables, folder.data)
        self.load_table = self.backend.loader()
        self.columns = ColumnWatch()
        self.cleanings: dict[str, Cleaning] = {}
        self.later_rows: dict[str, Any] = {}
        self.opened: set[str] = set()
        self._screened: StepOutput | None = None
        """What the step had recorded, while git may have its files."""
        with suppress(OSError):  # A confined script can't read the rules, and its host screens what it made.
            if folder.relative(folder.records(number)) in allowed_in(folder.path):
                self._screened = folder.output(number)

    def result(self, name: str) -> Calculation | Assumption:
        """A recorded result in this step's scope. An earlier step's is noted as read."""
        owner, item = self.scope.find(name)
        if owner.number != self.number and name not in self.output.reads.results:
            self.output.reads.results.append(name)
            self.save()
        return item

    def period(self) -> ReportingPeriod:
        """The run's period, which is noted as read."""
        if self.state.period is None:
            raise ValueError("This run has no reporting period, since no table has a column of dates.")
        if not self.output.reads.period:
            self.output.reads.period = True
            self.save()
        return self.state.period

    def watched(self, name: str, frame: Any, asked: Sequence[str] | None) -> Any:
        """Notes a load at once, since what the script prints next may hold these columns' values."""
        frame = self.columns.watch(name, frame, asked)
        if (loaded := self.columns.columns_loaded()) != self.output.reads.loaded:
            self.output.reads.loaded = loaded
            self.save()
        return frame

    def save(self) -> None:
        """Writes what has been recorded and read. A read counts though no record follows, as in an assert."""
        self.output.reads.tables = self.columns.columns_used()
        self.output.reads.files = self._own_files_read()
        if self._screened and not self.output.repeats(self._screened):
            own = tuple(f"{self.folder.relative(each)}/" for each in self.folder.step_folders(self.number))
            allow_only(self.folder.path, [n for n in allowed_in(self.folder.path) if not n.startswith(own)])
            self._screened = None
        write_atomically(
            self.folder.records(self.number), self.output.model_dump_json(), waits_for_disk=False
        )

    def _own_files_read(self) -> list[str]:
        """The step's script and the helpers are left out, since they are bound more finely."""
        code = f"{self.folder.code}{os.sep}"
        paths = {_source_of(name) for name in self.opened if name.startswith(code)}
        paths |= {path for path in self.folder.code.rglob("*") if _is_imported(path, self.folder.code)}
        paths -= {self.folder.helpers, self.folder.script(self.scope.step)}
        return sorted(p.relative_to(code).as_posix() for p in paths if p.is_file() and p.suffix != ".pyc")


def _source_of(opened: str) -> Path:
    """An import opens only the bytecode, if that is up to date."""
    with suppress(ValueError):
        opened = source_from_cache(opened) if opened.endswith(".pyc") else opened
    return Path(opened)


def _is_imported(file: Path, top: Path) -> bool:
    name = ".".join([*file.parent.relative_to(top).parts, file.name.partition(".")[0]])
    return getattr(sys.modules.get(name.removesuffix(".__init__")), "__file__", None) == str(file)


_running: ContextVar[RunningStep] = ContextVar("running_step")


def step(run: str, number: int) -> None:
    """Starts a step afresh, so that running its script twice duplicates nothing.

    Args:
        run: The run's folder. The script's own place wins over it, so that a run can be moved.
        number: The step's number in the plan.
    """
    script = sys._getframe(1).f_globals
    # The process is the script's own, and not a kernel.
    if script.get("__name__") == "__main__" and "IPython" not in sys.modules:
        adopt_pandas_3_defaults()
    folder = _find_run(run, script.get("__file__"))
    state = RunState.model_validate_json(folder.script_context.read_bytes())
    if number not in (planned.number for planned in state.plan.steps):
        raise InputError(f"{folder.shown} has no step {number}.")
    running = RunningStep(folder, state, number)
    folder.clear_results(number)
    # In a kernel, another run's helpers may have been imported.
    sys.modules.pop(folder.helpers.stem, None)
    sys.path[:] = [str(folder.code), *(entry for entry in sys.path if entry != str(folder.code))]
    style.apply()
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="backslashreplace")  # A Windows code page lacks most labels' letters.
    _running.set(running)
    _watch_opened_files()
    running.save()


@cache
def _watch_opened_files() -> None:
    """Once for a process, since a hook can't be removed."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | Path) and (running := _running.get(None)):
            running.opened.add(os.path.abspath(arguments[0]))  # noqa: PTH100 (it touches no file)

    sys.addaudithook(note)


def _find_run(run: str, script: str | None) -> RunFolder:
    places = [*([Path(script).resolve().parent.parent] if script else []), Path.cwd()]
    folder = next((RunFolder(place) for place in places if RunFolder(place).script_context.is_file()), None)
    # A confined script can't read run.json, and its host has opened the run for it.
    if folder and json.loads(folder.script_context.read_bytes())["format_version"] == FORMAT_VERSION:
        return folder
    from nbagents.verification.sharing.changes import upgraded_on_disk
    from nbagents.verification.stored_runs import open_run_folder

    folder = upgraded_on_disk(open_run_folder(folder.path if folder else run))
    if not folder.script_context.is_file():
        raise InputError(f"{folder.shown} has no data, as happens in a git clone. Refresh it with --data.")
    return folder


def current() -> RunningStep:
    if (running := _running.get(None)) is None:
        raise InputError("Call kit.step(RUN, NUMBER) first, as the top of every generated script does.")
    return running


def checked_name(name: str) -> str:
    """Names become file and view names, so they are held to one safe form."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,62}", name):
        raise ValueError(f"{name!r} can't be a name. Use a-z, 0-9 and _, and start with a letter.")
    if name in WINDOWS_DEVICES and sys.platform == "win32":
        raise ValueError(f"{name!r} can't be a file's name on Windows. Use a longer one.")
    return name
