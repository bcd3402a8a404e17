"""The step that the running script belongs to."""

import re
import sys
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from nbagents.errors import InputError
from nbagents.kit import style
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, StepOutput
from nbagents.records.run_state import RunState
from nbagents.sources.spark.script_session import Loader, connect
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


@dataclass
class RunningStep:
    folder: RunFolder
    state: RunState
    step: Step
    output: StepOutput = field(default_factory=StepOutput)
    spark_table: Loader | None = None
    """Set when the run's tables are on a cluster."""

    def save(self) -> None:
        write_atomically(self.folder.records(self.step.number), self.output.model_dump_json())

    def visible(self) -> dict[str, tuple[Step, Calculation]]:
        """This step's calculations, over those of the steps that it builds on."""
        found = {
            calculation.name: (earlier, calculation)
            for earlier in self.state.plan.ancestors(self.step)
            for calculation in self.folder.output(earlier.number).calculations
        }
        return found | {
            calculation.name: (self.step, calculation) for calculation in self.output.calculations
        }

    def calculation(self, name: str) -> Calculation:
        visible = self.visible()
        if name not in visible:
            raise KeyError(f"Nothing is recorded as {name!r}. Recorded: {', '.join(visible) or 'nothing'}.")
        owner, calculation = visible[name]
        if owner is not self.step:
            self.mark_input(name)
        return calculation

    def mark_input(self, name: str) -> None:
        if name not in self.output.inputs:
            self.output.inputs.append(name)
            self.save()


_session: ContextVar[RunningStep] = ContextVar("session")


def step(run: str, number: int) -> None:
    """Starts step `number` of a run afresh, so that running a script twice duplicates nothing."""
    folder = _find_run(run, sys._getframe(1).f_globals.get("__file__"))
    state = RunState.model_validate_json(folder.script_context.read_bytes())
    if number not in (planned.number for planned in state.plan.steps):
        raise InputError(f"{folder.shown} has no step {number}.")
    spark_table = connect(state.tables) if state.on_spark else None
    for own in folder.step_folders(number):
        own.mkdir(parents=True, exist_ok=True)
        for path in own.iterdir():
            if path.is_file() and path != folder.printed(number):
                path.unlink()
    # In a kernel, another run's helpers may have been imported.
    sys.modules.pop(folder.helpers.stem, None)
    sys.path[:] = [str(folder.code), *(entry for entry in sys.path if entry != str(folder.code))]
    style.apply()
    _session.set(RunningStep(folder, state, state.plan.step(number), spark_table=spark_table))
    current().save()


def _find_run(run: str, script: str | None) -> RunFolder:
    """The script's own place wins over the name in it, so that a run can be moved or copied."""
    beside_script = [Path(script).resolve().parent.parent] if script else []
    for place in (*beside_script, Path.cwd()):
        if RunFolder(place).script_context.is_file():
            return RunFolder(place)
    return RunFolder.open(run)


def current() -> RunningStep:
    session = _session.get(None)
    if session is None:
        raise InputError("Call kit.step(RUN, NUMBER) first, as the top of every generated script does.")
    return session


def checked_name(name: str) -> str:
    """Names become file and view names, so they are held to one safe form."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,62}", name):
        raise ValueError(f"{name!r} can't be a name. Use a-z, 0-9 and _, and start with a letter.")
    return name
