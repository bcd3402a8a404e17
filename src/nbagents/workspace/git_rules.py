"""A run's .gitignore, which ignores everything but the files that it names."""

import re
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from nbagents.workspace.storage import write_atomically

RULES_FILE = ".gitignore"
_START = "# nbagents: git gets only the files of a finished run that hold no rows and no personal values."
_END = "# nbagents rewrites the lines above. Add your own below, such as !notes.md"
_OWN_PART = re.compile(r"^# nbagents: .*?^# nbagents rewrites [^\n]*\n?", re.MULTILINE | re.DOTALL)
_OF_FORMAT_1 = ("data/", "tables/", "large_tool_results/", "conversation_history/", "trace.jsonl", ".lock")
_SPECIAL = r"[\\*?\[ ]"


def allow_only(run: Path, names: Iterable[str]) -> None:
    """Lets git have these paths of the run. The user's own lines stay, and have the last word."""
    text, allowed = _read(run), sorted(name for name in set(names) if name.isprintable())
    is_format_1 = not _OWN_PART.search(text)
    theirs = [
        line for line in _OWN_PART.sub("", text).splitlines() if not (is_format_1 and line in _OF_FORMAT_1)
    ]
    lines = ["!/" + re.sub(_SPECIAL, r"\\\g<0>", name) for name in allowed]
    new = "\n".join([_START, "*", "!*/", *lines, _END, *theirs, ""])
    if new != text:
        write_atomically(run / RULES_FILE, new.encode(errors="surrogateescape"))


def allowed_in(run: Path) -> set[str]:
    own = "".join(_OWN_PART.findall(_read(run)))
    return {re.sub(r"\\(.)", r"\1", line[2:]) for line in own.splitlines() if line.startswith("!/")}


def tracked_though_ignored(run: Path) -> list[str]:
    """The files that git goes on staging because it had them before they were ignored."""
    return _ignored(run, "--cached")


def ignored_among(run: Path, names: Sequence[str]) -> list[str]:
    """Those of these files that the run's rules keep from git, if the run is in a repository."""
    return _ignored(run, "--others", "--", *names) if names else []


def _ignored(run: Path, *which: str) -> list[str]:
    if not any((folder / ".git").exists() for folder in (run, *run.parents)):
        return []
    # A repository that came with a run must not choose a program to start.
    git = ["git", "-c", "core.fsmonitor=false"]
    command = [*git, "ls-files", "-iz", f"--exclude-per-directory={RULES_FILE}", *which]
    try:
        listed = subprocess.run(command, cwd=run, capture_output=True, check=False, stdin=subprocess.DEVNULL)
    except OSError:  # git is not installed.
        return []
    return listed.stdout.decode(errors="replace").split("\0")[:-1]


def _read(run: Path) -> str:
    path = run / RULES_FILE
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape") if path.is_file() else ""
