"""The run that a run builds on, and the edits that were made there since."""

import os
from dataclasses import dataclass
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.sources.project import Project
from nbagents.verification.stored_runs import open_run_folder
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script, script_digest


@dataclass(frozen=True)
class InheritedEdit:
    """A script that was edited in an earlier run after a later one had taken it over."""

    step: Step
    made_in: RunFolder
    script: str
    conflicts: bool
    """Whether the later run's copy has changed as well."""

    def __str__(self) -> str:
        return f"{self.step.stem}.py was edited in {self.made_in.shown}"


def link_to_parent(state: RunState, parent: RunFolder, out: Path) -> None:
    """Records in a new run, which will be in `out`, where it comes from."""
    before = parent.load()
    state.follows, state.parent_created = parent.name, before.created
    state.parent_folder = relative_path(parent.path, out)
    state.working_folder = relative_path(Project.of(parent, before).working_folder, out)
    state.semantics_file = state.semantics_file or before.semantics_file
    state.inherited_scripts = {
        number: script_digest(read_script(parent, before.plan.step(number)))
        for number in state.inherited_steps
    }


def relative_path(path: Path, start: Path) -> str:
    try:
        return Path(os.path.relpath(path, start.expanduser().resolve())).as_posix()
    except ValueError:  # On another drive.
        return path.as_posix()


def parent_of(folder: RunFolder, state: RunState) -> RunFolder | None:
    """None if there is none, or if it is gone, even though another run may now have its name."""
    if not state.follows:
        return None
    try:
        parent = open_run_folder((folder.home or folder.path).parent / (state.parent_folder or state.follows))
        created = parent.load().created
    except InputError:
        return None
    return parent if created < state.created and state.parent_created in (None, created) else None


def inherited_edits(folder: RunFolder) -> list[InheritedEdit]:
    """The edits to a run's inherited steps that it doesn't have yet."""
    state = folder.load()
    parent = parent_of(folder, state) if state.inherited_steps else None
    if parent is None:
        return []
    further_back = {edit.step.number: edit for edit in inherited_edits(parent) if not edit.conflicts}
    edits = []
    for step in map(state.plan.step, state.inherited_steps):
        older = further_back.get(step.number)
        script = older.script if older else read_script(parent, step)
        own, taken = script_digest(read_script(folder, step)), state.inherited_scripts.get(step.number)
        if script and script_digest(script) not in (own, taken):
            is_unchanged = own == taken if taken else own in _earlier_versions(parent, step)
            edits.append(InheritedEdit(step, older.made_in if older else parent, script, not is_unchanged))
    return edits


def take_over_edits(draft: RunFolder) -> list[InheritedEdit]:
    """Saves the inherited edits in a draft, unless they conflict with its own, and gives those saved."""
    edits, state = [edit for edit in inherited_edits(draft) if not edit.conflicts], draft.load()
    for edit in edits:
        draft.keep_copy(draft.script(edit.step))
        save_script(draft, edit.step, edit.script)
        state.inherited_scripts[edit.step.number] = script_digest(edit.script)
    if edits:
        draft.save(state)
    return edits


def _earlier_versions(folder: RunFolder, step: Step) -> set[str]:
    copies = folder.path.glob(f"earlier/{step.stem}.*.py")
    return {script_digest(copy.read_text("utf-8-sig", "replace")) for copy in copies}
