"""Where everything in a run lives."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from nbagents.errors import InputError
from nbagents.records.plan import Step
from nbagents.records.results import StepOutput
from nbagents.records.run_state import FORMAT_VERSION, RunState
from nbagents.workspace.storage import write_atomically

MAY_HOLD_ROWS = ("data/", "tables/", "large_tool_results/", "conversation_history/", "trace.jsonl")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def create(cls, parent: Path, subject: str) -> Self:
        slug = "-".join(re.findall(r"[^\W_]+", subject.lower())[:6])[:48].rstrip("-") or "analysis"
        name = f"{date.today()}-{slug}"
        try:
            parent.expanduser().mkdir(parents=True, exist_ok=True)
            path = _claim_folder(parent.expanduser().resolve(), name)
        except OSError as error:
            raise InputError(f"Can't write to {parent}: {error.strerror}. Choose another --out.") from None
        write_atomically(path / ".gitignore", "\n".join([*MAY_HOLD_ROWS, ".lock", ""]))
        return cls(path)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        folder = cls(Path(path).expanduser().resolve())
        if not folder.state_file.is_file():
            raise InputError(f"{path} is not a run folder: it has no run.json. Runs are in insights/.")
        return folder

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def shown(self) -> str:
        """The path as a user would type it."""
        here = Path.cwd().resolve()
        return (self.path.relative_to(here) if self.path.is_relative_to(here) else self.path).as_posix()

    @property
    def state_file(self) -> Path:
        return self.path / "run.json"

    @property
    def script_context(self) -> Path:
        """What scripts need of run.json. Confinement can't grant a lone file that is replaced meanwhile."""
        return self.path / "results" / "context.json"

    @property
    def clue_overflow(self) -> Path:
        return self.path / "large_tool_results" / "hand_offs"

    @property
    def template(self) -> Path:
        return self.path / "template.docx"

    @property
    def data(self) -> Path:
        return self.path / "data"

    @property
    def code(self) -> Path:
        return self.path / "code"

    @property
    def helpers(self) -> Path:
        return self.code / "coder_analysis_utils.py"

    @property
    def report_source(self) -> Path:
        return self.path / "report.md"

    @property
    def answer_source(self) -> Path:
        return self.path / "answer.md"

    @property
    def report(self) -> Path:
        return self.path / "report.docx"

    @property
    def report_page(self) -> Path:
        return self.path / "report.html"

    @property
    def audit_file(self) -> Path:
        return self.path / "audit_findings.json"

    def snapshot(self, table: str) -> Path:
        return self.data / Path(f"{table}.parquet").name

    def script(self, step: Step) -> Path:
        return self.code / f"{step.stem}.py"

    def results(self, step: int) -> Path:
        return self.path / "results" / f"{step:02}"

    def charts(self, step: int) -> Path:
        return self.path / "charts" / f"{step:02}"

    def tables(self, step: int) -> Path:
        return self.path / "tables" / f"{step:02}"

    def checks(self, step: int) -> Path:
        return self.path / "checks" / f"{step:02}"

    def step_folders(self, step: int) -> list[Path]:
        """All that a step may write."""
        return [self.results(step), self.charts(step), self.tables(step)]

    def derived(self, step: int, name: str) -> Path:
        return self.tables(step) / f"{name}.parquet"

    def records(self, step: int) -> Path:
        return self.results(step) / "records.json"

    def printed(self, step: int) -> Path:
        return self.results(step) / "output.txt"

    def relative(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def output(self, step: int) -> StepOutput:
        """A script wrote this, so it is not trusted to be whole or to name a path."""
        try:
            output = StepOutput.model_validate_json(self.records(step).read_bytes())
        except (FileNotFoundError, IsADirectoryError, ValueError):
            return StepOutput()
        for chart in output.charts:
            chart.path = self.relative(self.charts(step) / f"{chart.name}.png")
        return output

    def load(self) -> RunState:
        try:
            stored = json.loads(self.state_file.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{self.shown} has format {stored['format_version']}, and this nbagents reads up to "
                    f"{FORMAT_VERSION}. Upgrade nbagents to open it."
                )
            return RunState.model_validate(stored)
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{self.state_file} is damaged. Restore it, or start a new run.") from None

    def save(self, state: RunState) -> None:
        private: dict[str, Any] = {"calls": True, "shared_state": {"messages", "clues", "history"}}
        write_atomically(self.script_context, state.model_dump_json(exclude=private))
        write_atomically(self.state_file, state.model_dump_json(indent=1))

    def keep_copy(self, path: Path) -> Path:
        """Copies a file that is about to be replaced into earlier/."""
        earlier = self.path / "earlier"
        earlier.mkdir(exist_ok=True)
        names = (earlier / f"{path.stem}.{number}{path.suffix}" for number in count(1))
        return Path(shutil.copy2(path, next(name for name in names if not name.exists())))

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = FileLock(self.path / ".lock", timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"{self.shown} is in use by another run. Wait for it, or stop it.") from None
        try:
            yield
        finally:
            lock.release()


def _claim_folder(parent: Path, name: str) -> Path:
    """mkdir is atomic, so two runs that start together get different folders."""
    number = 1
    while True:
        path = parent / (name if number == 1 else f"{name}-{number}")
        try:
            path.mkdir()
            return path
        except FileExistsError:
            number += 1
