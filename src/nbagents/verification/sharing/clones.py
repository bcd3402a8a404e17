"""What a copy that came through git lacks, and what git leaves out of a run or still tracks of it."""

import fnmatch
import shlex
from collections.abc import Sequence
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.run_state import LeftOut, RunState
from nbagents.workspace.folder import LOCAL_STATE_FILE, RunFolder
from nbagents.workspace.git_rules import RULES_FILE, allowed_in, ignored_among, tracked_though_ignored

_MOST_NAMED = 5


def require_work(folder: RunFolder, state: RunState) -> None:
    """Refuses a copy that lacks a script, a check or anything else that a refresh starts from."""
    if lacking := _lacking(folder, (state.left_out or LeftOut()).work):
        raise InputError(
            f"This copy of the run lacks {lacking}. Git doesn't get files that hold rows or personal values, "
            "and a refresh can't make these again. Get the whole folder from whoever made the run. "
            "Nothing was changed."
        )


def require_results(folder: RunFolder, state: RunState) -> None:
    """Refuses a copy that lacks its work or any of its results."""
    require_work(folder, state)
    if lacking := _lacking(folder, (state.left_out or LeftOut()).results):
        raise InputError(
            f"This copy of the run lacks {lacking}. Git doesn't get results that hold rows or name people. "
            f"Make them again: deepinsight refresh {folder.shown} --data PATH"
        )


def still_tracked(folder: RunFolder) -> list[str]:
    """A caution with the command that ends it, if there is need."""
    if not (names := tracked_though_ignored(folder.path)):
        return []
    return [
        f"Git still tracks {_some(names)}, which may hold rows or personal values. Before your next commit, "
        f"run this, which deletes no file: git -C {shlex.quote(folder.shown)} rm -rfq --cached ."
    ]


def documents_left_out(folder: RunFolder, state: RunState, documents: Sequence[Path]) -> list[str]:
    """A line on which of these git doesn't get and why, if the run is in a repository."""
    allowed = allowed_in(folder.path)
    names = [name for path in documents if path.is_file() and (name := folder.relative(path)) not in allowed]
    if not (names := ignored_among(folder.path, names)):
        return []
    steps = [
        f"“{step.title}”"
        for step in state.plan.done
        if folder.relative(folder.records(step.number)) not in allowed
    ]
    if allowed and steps:
        reason = f"the results of {_some(steps)} hold rows or personal values"
    else:
        reason = "the run may hold rows or personal values"
    return [
        f"Git leaves out {_some(names)}, because {reason}. "
        f"To share one anyway, end the run's {RULES_FILE} with a line such as !{names[0]}"
    ]


def _lacking(folder: RunFolder, patterns: list[str]) -> str:
    present = {folder.relative(path) for path in folder.path.rglob("*")} if patterns else set()
    present.discard(LOCAL_STATE_FILE)  # With the run's own, nothing would count as left out.
    return _some([pattern for pattern in patterns if not fnmatch.filter(present, pattern)])


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
