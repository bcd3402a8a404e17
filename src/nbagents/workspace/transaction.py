"""Changing a run as a whole: the change is built in a draft and swapped in, or it leaves no trace.

Renaming the draft to `ready` commits it. A swap that is then cut short is finished when the run is next
opened. Files are swapped one by one, so that the folder, and whatever else the user keeps in it, stays put.
"""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pydantic import TypeAdapter

from nbagents.errors import InputError
from nbagents.records.exports import FILE_NAMES
from nbagents.workspace.folder import LOCAL_STATE_FILE, RunFolder
from nbagents.workspace.git_rules import RULES_FILE, allow_only
from nbagents.workspace.storage import replace_path, write_atomically

_PENDING = ".nbagents-pending"
_INHERITED = (
    *("run.json", "data", "code", "checks", "results", "charts", "tables", "large_tool_results/hand_offs"),
    *("report.md", "answer.md", "template.docx", "template.pptx", "semantics.yaml", LOCAL_STATE_FILE),
)
_CONTINUED = ("earlier", *FILE_NAMES, "analysis.ipynb", "template_text.json", "trace.jsonl", RULES_FILE)
_NEVER_EDITED = (".parquet", ".png")
"""These are only ever replaced whole, so runs can share them as hard links and still be moved or deleted."""
_SWAP_SECONDS = 10

_Stamps = dict[Path, tuple[int, int, int]]


@contextmanager
def revising(folder: RunFolder) -> Iterator[RunFolder]:
    """A draft of a run, which takes its place if the block ends without an error.

    Git gets nothing of it unless it is screened, which `verification.sharing.changing` sees to.
    """
    with _draft_for(folder, folder, (*_INHERITED, *_CONTINUED)) as draft:
        yield draft


@contextmanager
def creating(
    parent: Path, subject: str, copy_of: RunFolder | None = None, suffix: str = ""
) -> Iterator[RunFolder]:
    """A draft of a new run in `parent`, which exists only once the block has ended without an error."""
    for pending in parent.expanduser().glob(f"*/{_PENDING}"):
        if not (killed := RunFolder(pending.parent)).state_file.exists():
            with suppress(InputError, OSError), killed.locked(wait=0):
                _settle(killed)
            _remove_if_empty(killed)
    folder = RunFolder.create(parent, subject, suffix)
    try:
        with _draft_for(folder, copy_of or folder, _INHERITED) as draft:
            yield draft
    finally:
        _remove_if_empty(folder)


def finish_swap(folder: RunFolder) -> None:
    """Completes a change that was committed, or waits for the process that is doing so."""
    if (folder.path / _PENDING / "ready").exists():
        with folder.locked(wait=_SWAP_SECONDS):
            _settle(folder)


@contextmanager
def _draft_for(folder: RunFolder, original: RunFolder, names: Sequence[str]) -> Iterator[RunFolder]:
    pending = folder.path / _PENDING
    draft = RunFolder(pending / "draft", home=folder.path)
    with folder.locked():
        _settle(folder)
        try:
            write_atomically(pending / RULES_FILE, "*\n")
            draft.data.mkdir(parents=True)
            seen = _stamps(folder.path, names)
            _copy(original, draft, names)
            copied = _stamps(draft.path, names) if original is folder else {}
            for path, content in original.upgraded.items():
                write_atomically(draft.path / path.relative_to(original.path), content)
            if draft.local_state_file.exists():
                write_atomically(draft.state_file, original.load().model_dump_json())
                draft.local_state_file.unlink()
            allow_only(draft.path, ())
            yield draft
            _commit(folder, draft, seen, copied)
        finally:
            _settle(folder)


def _copy(original: RunFolder, draft: RunFolder, names: Sequence[str]) -> None:
    for relative in _stamps(original.path, names):
        old, new = original.path / relative, draft.path / relative
        if old.is_symlink():
            raise InputError(f"{old} is a link, and runs are not changed through links. Put a copy there.")
        new.parent.mkdir(parents=True, exist_ok=True)
        if old.suffix in _NEVER_EDITED or relative.parts[0] == "earlier":
            with suppress(OSError):  # Another disk, or one without hard links.
                new.hardlink_to(old)
        if not new.exists():
            shutil.copyfile(old, new)


def _commit(folder: RunFolder, draft: RunFolder, seen: _Stamps, copied: _Stamps) -> None:
    """Leaves only the changed files in the draft, and renames it."""
    built, present = _stamps(draft.path, ["."]), _stamps(folder.path, list(map(str, seen)))
    for relative, stamp in built.items():
        if copied.get(relative) != stamp and present.get(relative) not in (None, seen.get(relative)):
            draft.keep_copy(folder.path / relative)  # The user saved it meanwhile.
    for relative in (relative for relative, stamp in built.items() if copied.get(relative) == stamp):
        (draft.path / relative).unlink()
    removed = [relative.as_posix() for relative in copied if relative not in built]
    write_atomically(draft.path.with_name("removed.json"), json.dumps(removed))
    replace_path(draft.path, draft.path.with_name("ready"))


def _settle(folder: RunFolder) -> None:
    """Swaps in a committed draft, and discards any other. The caller holds the lock."""
    pending = folder.path / _PENDING
    if (ready := pending / "ready").is_dir() and ready.resolve() == ready:
        try:
            removed = TypeAdapter(list[str]).validate_json((pending / "removed.json").read_bytes())
        except (FileNotFoundError, ValueError):
            raise InputError(f"{pending} is damaged. Delete it, and refresh the run.") from None
        for name in removed:
            _inside(folder, name).unlink(missing_ok=True)
        if (ready / RULES_FILE).exists():
            allow_only(folder.path, ())
        # A new folder becomes a run when run.json arrives, and git gets none of it until all is there.
        last = {"run.json": 1, RULES_FILE: 2}
        for relative in sorted(_stamps(ready, ["."]), key=lambda path: last.get(path.name, 0)):
            (target := _inside(folder, relative)).parent.mkdir(parents=True, exist_ok=True)
            try:
                replace_path(ready / relative, target)
            except PermissionError:
                raise InputError(
                    f"Can't replace {target}. Close it in Word, or wherever it is open, and try again."
                ) from None
    shutil.rmtree(pending, ignore_errors=True)


def _inside(folder: RunFolder, relative: str | Path) -> Path:
    """A run may come from somebody else, and must not choose other files to change."""
    if not (path := folder.path / relative).parent.resolve().is_relative_to(folder.path):
        raise InputError(f"{folder.path / _PENDING} is damaged. Delete it.")
    return path


def _stamps(root: Path, names: Sequence[str]) -> _Stamps:
    """Every file and link at or under `names`, with marks that change when it does."""
    paths = [root / name for name in names]
    for top in [path for path in paths if not path.is_symlink()]:
        paths += (Path(parent, name) for parent, folders, files in os.walk(top) for name in folders + files)
    found = {path: path.lstat() for path in paths if path.is_symlink() or path.is_file()}
    return {path.relative_to(root): (s.st_ino, s.st_mtime_ns, s.st_size) for path, s in found.items()}


def _remove_if_empty(folder: RunFolder) -> None:
    with suppress(OSError):
        if {path.name for path in folder.path.iterdir()} <= {RULES_FILE, ".lock"}:
            shutil.rmtree(folder.path)
