"""Starting a run from an earlier one, which stays as it is."""

import shutil

from nbagents.records.run_state import RunState, SharedState
from nbagents.records.tables import Table
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script

_WORK = (
    "code",
    "checks",
    "results",
    "charts",
    "tables",
    "large_tool_results/hand_offs",
    "report.md",
    "answer.md",
)


def copy_snapshots(source: RunFolder, target: RunFolder, tables: list[Table]) -> None:
    target.data.mkdir(exist_ok=True)
    for table in tables:
        if not table.spark:
            shutil.copyfile(source.snapshot(table.name), target.snapshot(table.name))


def copy_work(source: RunFolder, target: RunFolder, state: RunState) -> None:
    """Copies the scripts, checks, results and text. Each script is pointed at its new run."""
    for name in (*_WORK, source.template.name):
        old, new = source.path / name, target.path / name
        if old.is_dir():
            shutil.copytree(old, new, dirs_exist_ok=True, symlinks=True)
        elif old.is_file():
            shutil.copy2(old, new, follow_symlinks=False)
    for step in state.plan.steps:
        if script := read_script(source, step):
            save_script(target, step, script)


def discard_work(folder: RunFolder, state: RunState) -> None:
    """For a request that turns out to share only its data with the earlier run."""
    for name in _WORK:
        if (path := folder.path / name).is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    state.shared_state, state.inherited_steps, state.earlier_requests = SharedState(), [], []
    folder.save(state)
