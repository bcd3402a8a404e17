"""A step's script: its opening lines, its digest, and running it."""

from pathlib import Path

from nbagents.records.plan import Step
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.helpers import helpers_used
from nbagents.workspace.runner import ScriptJob, ScriptOutcome, ScriptRunner
from nbagents.workspace.storage import digest, read_utf8, write_atomically

_OPENING = "from nbagents import kit\n\nkit.step({run!r}, {number})\n\n"


def body_of(script: str) -> str:
    """A script without the opening lines that name its run and step."""
    return "".join(line for line in script.splitlines(keepends=True) if not _opens(line)).strip()


def line_as_written(code: str, line_in_file: int) -> int:
    """Where a line of a saved script was in the `code` that its author gave to `save_script`."""
    kept = [(number, line) for number, line in enumerate(code.splitlines(), 1) if not _opens(line)]
    first = next((place for place, (_, line) in enumerate(kept) if line.strip()), 0)
    place = first + line_in_file - _OPENING.count("\n") - 1
    return kept[place][0] if 0 <= place < len(kept) else line_in_file


def _opens(line: str) -> bool:
    line = line.rstrip()
    return line == "from nbagents import kit" or (line.startswith("kit.step(") and line.endswith(")"))


def save_script(folder: RunFolder, step: Step, code: str, path: Path | None = None) -> None:
    """Saves `code` as the step's script, or at `path` as another that runs in the step's place."""
    opening = _OPENING.format(run=folder.shown, number=step.number)
    write_atomically(path or folder.script(step), f"{opening}{body_of(code)}\n")


def read_script(folder: RunFolder, step: Step) -> str:
    path = folder.script(step)
    return read_utf8(path) if path.is_file() else ""


def script_digest(script: str) -> str:
    """Leaves out the run's name, which changes when a run is copied."""
    return digest(body_of(script))


def code_digest(folder: RunFolder, step: Step) -> str:
    """Of a step's script and the helpers that it reaches."""
    script = read_script(folder, step)
    return digest(script_digest(script), *helpers_used(folder, script))


def script_job(folder: RunFolder, step: Step, skills: list[Path], path: Path | None = None) -> ScriptJob:
    """A step's script, or the one at `path`, confined to the step's own folders."""
    shared = [folder.data, folder.code, folder.path / "results", folder.path / "tables"]
    own = folder.step_folders(step.number)
    return ScriptJob(path or folder.script(step), [*shared, *skills], own, folder.printed(step.number))


def run_script(
    runner: ScriptRunner, folder: RunFolder, step: Step, skills: list[Path], path: Path | None = None
) -> ScriptOutcome:
    """Runs a step's script, or the one at `path`, in a process of its own."""
    # Here too, since a script may die before kit.step, and these files may be shared with another run.
    folder.clear_results(step.number)
    return runner.run(script_job(folder, step, skills, path))
