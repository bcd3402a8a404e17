"""Where everything in a run lives."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from nbagents.errors import InputError, RunInUse
from nbagents.records.exports import Export, Format
from nbagents.records.plan import Step
from nbagents.records.results import Reads, StepOutput
from nbagents.records.run_state import Delivery, LocalState, RunState
from nbagents.workspace.git_rules import allow_only
from nbagents.workspace.storage import digest, read_utf8, write_atomically

SEMANTICS_FILE = "semantics.yaml"
LOCAL_STATE_FILE = "run.local.json"


@dataclass(frozen=True)
class RunFolder:
    """The paths in one run, and reading and writing its state."""

    path: Path
    home: Path | None = None
    """For a draft, where the run is or will be."""
    upgraded: Mapping[Path, bytes] = field(default_factory=dict, compare=False, repr=False)
    """For a run of an older format, the files that read otherwise than they are stored."""
    absent: Mapping[Path, str] = field(default_factory=dict, compare=False, repr=False)
    """For an export from a copy without the rows, the digests that those files had at delivery."""

    @classmethod
    def create(cls, parent: Path, subject: str, suffix: str = "") -> Self:
        """Claims an empty folder, named after today, the subject and any suffix."""
        name = "-".join([str(date.today()), slug_of(subject), *re.findall(r"[^\W_]+", suffix.lower())])
        try:
            parent.expanduser().mkdir(parents=True, exist_ok=True)
            path = _claim_folder(parent.expanduser().resolve(), name)
        except OSError as error:
            raise InputError(f"Can't write to {parent}: {error.strerror}. Choose another --out.") from None
        allow_only(path, ())
        return cls(path)

    @property
    def final_path(self) -> Path:
        """Where the run is, or where a draft will be once it is swapped in."""
        return self.home or self.path

    @property
    def name(self) -> str:
        return self.final_path.name

    @property
    def shown(self) -> str:
        """The path as a user would type it."""
        here, path = Path.cwd().resolve(), self.final_path
        return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()

    @property
    def state_file(self) -> Path:
        return self.path / "run.json"

    @property
    def local_state_file(self) -> Path:
        return self.path / LOCAL_STATE_FILE

    @property
    def edition(self) -> Path:
        return self.path / "results" / "edition.json"

    @property
    def script_context(self) -> Path:
        """What scripts need of run.json. Confinement can't grant a lone file that is replaced meanwhile."""
        return self.path / "results" / "context.json"

    @property
    def clue_overflow(self) -> Path:
        return self.path / "large_tool_results" / "hand_offs"

    @property
    def template(self) -> Path:
        return self.template_for("docx")

    @property
    def semantics(self) -> Path:
        return self.path / SEMANTICS_FILE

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
    def notebook(self) -> Path:
        return self.path / "analysis.ipynb"

    @property
    def audit_file(self) -> Path:
        return self.path / "audit_findings.json"

    def document(self, suffix: str) -> Path:
        return self.path / f"report.{suffix}"

    def export(self, delivery: Delivery, export: Export) -> Path:
        return self.path / export.file_name(Path(delivery.text_file).stem)

    def template_for(self, suffix: Format) -> Path:
        return self.path / f"template.{suffix}"

    def snapshot(self, table: str) -> Path:
        return self.data / Path(f"{table}.parquet").name

    def script(self, step: Step) -> Path:
        return self.code / f"{step.stem}.py"

    def exploration(self, step: int) -> Path:
        return self.path / "explorations" / f"{step:02}.py"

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

    def reads(self, step: int) -> Path:
        """What git gets in place of records that it may not have."""
        return self.checks(step) / "reads.json"

    def verdicts(self, step: int) -> Path:
        return self.checks(step) / "verdicts.json"

    def printed(self, step: int) -> Path:
        return self.results(step) / "output.txt"

    def row_files(self) -> list[Path]:
        """The snapshots and the derived tables, which git leaves out."""
        return sorted([*self.data.glob("*.parquet"), *self.path.glob("tables/*/*.parquet")])

    def relative(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def read(self, path: Path) -> bytes:
        return self.upgraded.get(path) or path.read_bytes()

    def text(self, name: str) -> str:
        """report.md or answer.md."""
        try:
            return read_utf8(self.path / name)
        except FileNotFoundError:
            raise InputError(f"{self.shown} has no {name}. Restore it, or start a new run.") from None

    def text_digest(self, name: str) -> str:
        """The same whichever way an editor or git ends the lines. Empty if there is no such file."""
        path = self.path / name
        return digest(path.read_text(encoding="utf-8-sig", errors="replace")) if path.is_file() else ""

    def has_edited_semantics(self, state: RunState) -> bool:
        written = state.understanding.file_digest if state.understanding else ""
        return bool(written) and self.text_digest(SEMANTICS_FILE) not in ("", written)

    def clear_results(self, step: int) -> None:
        """Removes all that a step's script made, but for the file that it may be printing to."""
        for folder in self.step_folders(step):
            if folder.resolve() != folder:
                raise InputError(
                    f"{folder} is a link, and scripts are not run through links. Put a copy there."
                )
            folder.mkdir(parents=True, exist_ok=True)
            for path in folder.rglob("*"):
                if path.is_file() and path != self.printed(step):
                    path.unlink()

    def discard(self, step: Step) -> None:
        """Removes every file of a step that has left the plan."""
        self.script(step).unlink(missing_ok=True)
        for folder in (*self.step_folders(step.number), self.checks(step.number)):
            shutil.rmtree(folder, ignore_errors=True)

    def output(self, step: int) -> StepOutput:
        """What a step recorded. A script wrote it, so it is not trusted to be whole or to name a path."""
        try:
            if not self.records(step).exists():
                return StepOutput(reads=Reads.model_validate_json(self.read(self.reads(step))))
            output = StepOutput.model_validate_json(self.read(self.records(step)))
        except (FileNotFoundError, IsADirectoryError, ValueError):
            return StepOutput()
        for chart in output.charts:
            chart.path = self.relative(self.charts(step) / f"{chart.name}.png")
        return output

    def load(self) -> RunState:
        """The state as stored, except that a run whose process has died is stopped."""
        state = self._stored_state()
        if state.status == "running" and not self.home and not self._is_locked():
            state = self._stored_state()  # It may have ended just now.
            if state.status == "running":
                state.status, state.message = "stopped", f"Stopped. {self.how_to_resume}"
        return state

    def save(self, state: RunState) -> None:
        """A run.json that git may have stays as it is, until the change has been screened."""
        files = state_files(self, state)
        if (state.left_out and not self.home) or self._local_state():
            del files[self.state_file]
            local = LocalState(state=state, stands_for=[self._state_digest])
            files[self.local_state_file] = local.model_dump_json().encode()
        for path, content in files.items():
            write_atomically(path, content)

    def save_for_git(self, state: RunState, public: RunState) -> None:
        """Makes `public` the run.json, and keeps the whole `state` beside it."""
        content = public.model_dump_json(indent=1).encode()
        # Outside a draft, a crash may come between the two files.
        digests = [_json_digest(content), *([] if self.home else [self._state_digest])]
        write_atomically(self.local_state_file, LocalState(state=state, stands_for=digests).model_dump_json())
        write_atomically(self.state_file, content)

    @property
    def how_to_resume(self) -> str:
        return f"Go on with `deepinsight resume {self.shown}` or `%deepinsight_resume`."

    def keep_copy(self, path: Path) -> Path:
        """Copies a file that is about to be replaced into earlier/."""
        earlier = self.path / "earlier"
        earlier.mkdir(exist_ok=True)
        names = (earlier / f"{path.stem}.{number}{path.suffix}" for number in count(1))
        return Path(shutil.copy2(path, next(name for name in names if not name.exists())))

    @contextmanager
    def locked(self, wait: float = 0.5) -> Iterator[None]:
        """Keeps other runs out. The short `wait` outlasts a listing that is only looking at the lock."""
        lock = FileLock(self.path / ".lock", timeout=wait)
        try:
            lock.acquire()
            tempfile.TemporaryFile(dir=self.path).close()
        except Timeout:
            raise RunInUse(f"{self.shown} is in use by another run. Wait for it, or stop it.") from None
        except OSError as error:
            lock.release()
            cure = "Copy it to a folder that you can write to."
            raise InputError(f"{self.shown} can't be changed: {error.strerror}. {cure}") from None
        try:
            yield
        finally:
            lock.release()

    def _is_locked(self) -> bool:
        try:
            with self.locked(wait=0):
                return False
        except InputError as error:
            return isinstance(error, RunInUse)

    def _stored_state(self) -> RunState:
        try:
            return self._local_state() or RunState.model_validate_json(self.read(self.state_file))
        except ValueError:
            raise InputError(f"{self.state_file} is damaged. Restore it, or start a new run.") from None

    def _local_state(self) -> RunState | None:
        """The whole state, if it belongs to the present run.json."""
        try:
            local = LocalState.model_validate_json(self.local_state_file.read_bytes())
        except FileNotFoundError:
            return None
        except ValueError:
            raise InputError(f"{self.local_state_file} is damaged. Restore it, or delete it.") from None
        return local.state if self._state_digest in local.stands_for else None

    @property
    def _state_digest(self) -> str:
        return _json_digest(self.read(self.state_file))


def slug_of(subject: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", subject.lower())[:6])[:48].rstrip("-") or "analysis"


def state_files(folder: RunFolder, state: RunState) -> dict[Path, bytes]:
    """The content of run.json, after that of the part which scripts may read."""
    of_the_text = ("claims", "carried_over", "accepted_wordings", "earlier_edition", "file_requests")
    private: dict[str, Any] = dict.fromkeys(("calls", "scan", *of_the_text), True)
    private["shared_state"] = {"messages", "clues", "history"}
    return {
        folder.script_context: state.model_dump_json(exclude=private).encode(),
        folder.state_file: state.model_dump_json(indent=1).encode(),
    }


@lru_cache(maxsize=8)
def _json_digest(content: bytes) -> str:
    """The same however git or a formatter lays the file out."""
    return digest(json.dumps(json.loads(content), sort_keys=True))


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
