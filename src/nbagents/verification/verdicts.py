"""Storing verdicts, and binding each to the exact work that it was reached on."""

from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Verdict
from nbagents.records.run_state import RunState
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import code_digest
from nbagents.workspace.storage import digest, file_digest, write_atomically

_VERDICTS = TypeAdapter(dict[str, Verdict])


def load_verdicts(folder: RunFolder, step: Step) -> dict[str, Verdict]:
    path = folder.checks(step.number) / "verdicts.json"
    return _VERDICTS.validate_json(path.read_bytes()) if path.is_file() else {}


def save_verdicts(folder: RunFolder, step: Step, verdicts: dict[str, Verdict]) -> None:
    write_atomically(folder.checks(step.number) / "verdicts.json", _VERDICTS.dump_json(verdicts, indent=1))


def check_file(folder: RunFolder, step: Step, name: str, verdict: Verdict) -> Path | None:
    """Rebuilt from safe parts, since a run folder may come from somebody else."""
    if verdict.check is None:
        return None
    return folder.checks(step.number) / f"{name}{'.py' if verdict.check.endswith('.py') else '.sql'}"


def definition_digest(calculation: Calculation) -> str:
    return digest(" ".join(calculation.definition.split()))


class Binding:
    """Digests of a step's calculations together with all that they were computed and checked from."""

    def __init__(self, folder: RunFolder, state: RunState, step: Step) -> None:
        self._folder, self._step = folder, step
        output = folder.output(step.number)
        earlier = {
            calculation.name: calculation.model_dump_json()
            for ancestor in state.plan.ancestors(step)
            for calculation in folder.output(ancestor.number).calculations
        }
        self._shared = digest(
            code_digest(folder, step),
            repr(state.parameters),
            *(
                table.digest if table.spark else _content(folder.snapshot(table.name))
                for table in state.tables
            ),
            *(earlier.get(name, "") for name in output.inputs),
            *(assumption.model_dump_json() for assumption in output.assumptions),
        )

    def of(self, calculation: Calculation, verdict: Verdict) -> str:
        check = check_file(self._folder, self._step, calculation.name, verdict)
        derived = self._folder.derived(self._step.number, calculation.name)
        return digest(self._shared, calculation.model_dump_json(), _content(check), _content(derived))


def _content(path: Path | None) -> str:
    if path is None or not path.is_file():
        return ""
    status = path.stat()
    if status.st_size < 1_000_000:
        return file_digest(path)
    return _digest_of_big_file(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=64)
def _digest_of_big_file(path: Path, *_changes_with_content: int) -> str:
    return file_digest(path)
