"""A step's script: its opening lines, its digest, and running it."""

import re
from pathlib import Path

from nbagents.records.plan import Step
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.helpers import helpers_used
from nbagents.workspace.runner import ScriptJob, ScriptOutcome, ScriptRunner
from nbagents.workspace.storage import digest, write_atomically

_OPENING = re.compile(r"^(from nbagents import kit|kit\.step\(.*\))[ \t]*(\r?\n|\Z)", re.MULTILINE)


def body_of(script: str) -> str:
    return _OPENING.sub("", script).strip()


def save_script(folder: RunFolder, step: Step, code: str) -> None:
    opening = f"from nbagents import kit\n\nkit.step({folder.shown!r}, {step.number})"
    write_atomically(folder.script(step), f"{opening}\n\n{body_of(code)}\n")


def read_script(folder: RunFolder, step: Step) -> str:
    path = folder.script(step)
    return path.read_text(encoding="utf-8-sig") if path.is_file() else ""


def script_digest(script: str) -> str:
    """Leaves out the run's name, which changes when a run is copied."""
    return digest(body_of(script))


def code_digest(folder: RunFolder, step: Step) -> str:
    script = read_script(folder, step)
    return digest(script_digest(script), *helpers_used(folder, script))


def run_script(runner: ScriptRunner, folder: RunFolder, step: Step, skills: list[Path]) -> ScriptOutcome:
    shared = [folder.data, folder.code, folder.path / "results", folder.path / "tables"]
    # A script that dies before kit.step must not leave the last one's results standing as its own.
    folder.records(step.number).unlink(missing_ok=True)
    job = ScriptJob(
        folder.script(step), [*shared, *skills], folder.step_folders(step.number), folder.printed(step.number)
    )
    return runner.run(job)
