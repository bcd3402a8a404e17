"""A report's versions: naming a revision's folder, and telling which version is current."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from nbagents.api.lineage import parent_of
from nbagents.errors import InputError, NbagentsError, file_trouble
from nbagents.records.plan import Step
from nbagents.records.revisions import Revision
from nbagents.records.run_state import RunState
from nbagents.report.exporting import standing_exports
from nbagents.report.what_changed import take_edition
from nbagents.verification.stored_runs import open_run_folder
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script

VERSIONS = "*-v[0-9]*"
"""Matches the folders of revisions."""


def become_next_version(folder: RunFolder, revision: Revision) -> RunFolder:
    """For a follow-up that has turned out to be a revision. If it is cut short, it can be done again."""
    _take_over_report(folder, revision)
    return _move(folder, revision)


def report_before(follow_up: RunFolder) -> RunFolder | None:
    """The report that it builds on. Questions may have been asked in between."""
    return next((run for run in _ancestors(follow_up) if run.load().mode != "question"), None)


def _take_over_report(folder: RunFolder, revision: Revision) -> None:
    with folder.locked():
        state = folder.load()
        state.revision, revision.original = revision, state.follows or folder.name
        revision.request = state.earlier_requests[0]
        if report := report_before(folder):
            before = report.load()
            revision.request = before.report_request
            revision.original = before.version.original if before.version else report.name
            state.earlier_edition = take_edition(report)
            state.want(standing_exports(report, before.delivery))
            state.claims, state.carried_over = before.claims, before.carried_over
        folder.save(state)


def _move(folder: RunFolder, revision: Revision) -> RunFolder:
    versions = (run.load().version for run in _ancestors(folder))
    for number in count(next((version.number for version in versions if version), 1) + 1):
        target = folder.path.with_name(Path(f"{revision.original}-v{number}").name)
        if target == folder.path or not target.exists():
            break
    try:
        moved = RunFolder(folder.path.rename(target))  # Unlocked, or Windows would refuse.
    except OSError as error:
        raise NbagentsError(f"{file_trouble(error)} {folder.how_to_resume}") from None
    with moved.locked():
        state = moved.load()
        for step in state.plan.steps:
            if script := read_script(moved, step):
                save_script(moved, step, script)  # Its opening line names the run.
        state.revision = revision.model_copy(update={"number": number})
        moved.save(state)
    return moved


def later_versions(folder: RunFolder) -> list[tuple[RunFolder, RunState]]:
    """The finished revisions beside a run that build on it, directly or not, newest first."""
    found = []
    for path in folder.path.parent.glob(VERSIONS):
        with suppress(InputError):
            state = (other := open_run_folder(path)).load()
            if state.version and state.status == "finished" and _is_revision_of(other, folder):
                found.append((other, state))
    return sorted(found, key=lambda pair: pair[1].created, reverse=True)


def what_became_of(step: Step, versions: list[tuple[RunFolder, RunState]]) -> str:
    """Says in which of its run's `later_versions` a step was last redone or dropped, if in any."""
    for folder, state in versions:
        if now := next((other for other in state.plan.steps if other.stem == step.stem), None):
            if now.redo:
                return f"redone in {folder.name}"
        elif step.stem in state.plan.dropped:
            return f"dropped in {folder.name}"
    return ""


def version_labels(states: dict[str, RunState]) -> dict[str, str]:
    """For the runs of a listing, by name, which version of its report each is. Empty if there is only one."""
    finished = [name for name, state in states.items() if state.version and state.status == "finished"]
    current = {
        version.original: name
        for name in sorted(finished, key=lambda name: states[name].created)
        if (version := states[name].version)
    }
    labels = {}
    for name, state in states.items():
        original, number = (state.version.original, state.version.number) if state.version else (name, 1)
        if state.status != "finished":
            labels[name] = f"v{number}, not finished" if number > 1 else ""
        elif original in current:
            labels[name] = f"v{number}, {'current' if current[original] == name else 'superseded'}"
        else:
            is_revised = any(other.version and other.version.original == name for other in states.values())
            labels[name] = "v1, current" if is_revised else ""
    return labels


def _ancestors(folder: RunFolder) -> Iterator[RunFolder]:
    """Back to the run that began this work on this data."""
    state = folder.load()
    if state.earlier_requests and not state.refreshed_from and (parent := parent_of(folder, state)):
        yield parent
        yield from _ancestors(parent)


def _is_revision_of(later: RunFolder, earlier: RunFolder) -> bool:
    return any(run.path == earlier.path for run in _ancestors(later))
