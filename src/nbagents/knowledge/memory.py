"""Long-term memory: plain Markdown files that the user may edit, read at the start of each run."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock
from markdown_it import MarkdownIt
from platformdirs import user_cache_path

from nbagents.errors import InputError
from nbagents.settings import user_folder
from nbagents.workspace.storage import write_atomically

Scope = Literal["user", "project", "repository"]

MAX_CHARACTERS = 4000
"""Of each file, in a prompt."""
_MAX_BYTES = 1_000_000
_HEADINGS = {"user": "From the user", "project": "For this project", "repository": "The project's AGENTS.md"}
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_BOM = "\ufeff"


@dataclass(frozen=True)
class MemoryEntry:
    """One list item or paragraph of a memory file."""

    number: int
    text: str
    scope: Scope
    path: Path
    lines: range


class Memory:
    """The user's and the project's AGENTS.md files: reading them, and adding or forgetting entries."""

    def __init__(self, project: Path) -> None:
        project = project.resolve()
        self.files: dict[Scope, Path] = {
            "user": user_folder() / "AGENTS.md",
            "project": project / ".agents" / "AGENTS.md",
            "repository": project / "AGENTS.md",  # Its authors' own: never written.
        }

    @property
    def problems(self) -> list[str]:
        """Files that are left out of prompts, or cut short, and why."""
        found = []
        for scope, path in self.files.items():
            try:
                if len(_for_prompt(self._read(scope))) > MAX_CHARACTERS:
                    found.append(f"Only the first {MAX_CHARACTERS:,} characters of {path} are used.")
            except InputError as error:
                found.append(str(error))
        return found

    def text(self) -> str:
        """All of the memory as a prompt carries it, under a heading for each file."""
        sections = []
        for scope, content in self._contents():
            if content := _for_prompt(content):
                rest = "\n[The rest is left out.]" if len(content) > MAX_CHARACTERS else ""
                sections.append(f"{_HEADINGS[scope]}:\n{content[:MAX_CHARACTERS]}{rest}")
        return "\n\n".join(sections)

    def entries(self) -> list[MemoryEntry]:
        """What can be forgotten, numbered from 1. The project's own AGENTS.md is not among it."""
        found: list[MemoryEntry] = []
        for scope, content in self._contents():
            if scope != "repository":
                for text, lines in _entries_in(content):
                    found.append(MemoryEntry(len(found) + 1, text, scope, self.files[scope], lines))
        return found

    def add(self, text: str, scope: Literal["project", "user"] = "project") -> Path:
        """Appends a list item unless the file already says the same, and returns the file."""
        text = " ".join(text.split())
        if not text:
            raise InputError("There is nothing to remember. Say what to keep.")
        if scope not in ("project", "user"):
            raise InputError(f"Memory is kept for the project or for the user, not for {scope!r}.")
        path = self.files[scope]
        with _editing():
            content = self._read(scope)
            if _holds(content, text):
                return path
            content = _appended(content, text)
            if len(_for_prompt(content)) > MAX_CHARACTERS:
                raise InputError(
                    f"Nothing was saved: {path} would pass {MAX_CHARACTERS:,} characters. "
                    "Forget or shorten something first."
                )
            if not _holds(content, text):
                raise InputError(
                    f"Nothing was saved: it would not read as a list item in {path}. "
                    "Use words, and close any code block or comment that is open at the end of the file."
                )
            self._write(scope, content)
        return path

    def forget(self, text_or_number: str | int) -> MemoryEntry:
        """Removes the entry with this number or text, or the only one that holds this text."""
        with _editing():
            entry = self._find(str(text_or_number).strip())
            content = self._read(entry.scope)
            kept = "".join(line for place, line in enumerate(_lines(content)) if place not in entry.lines)
            self._write(entry.scope, _BOM + kept if content.startswith(_BOM) else kept)
        return entry

    def _find(self, wanted: str) -> MemoryEntry:
        entries = self.entries()
        if wanted.isdecimal():
            matches = [entry for entry in entries if str(entry.number) == wanted]
        else:
            matches = [
                entry for entry in entries if _folded(wanted) and _folded(wanted) in _folded(entry.text)
            ]
            matches = [entry for entry in matches if _folded(entry.text) == _folded(wanted)] or matches
        if not matches:
            raise InputError(f"No memory matches {wanted!r}. List them, and give one's number.")
        if len(matches) > 1:
            numbers = ", ".join(str(entry.number) for entry in matches)
            raise InputError(f"Several memories match {wanted!r}: {numbers}. Give one's number.")
        return matches[0]

    def _contents(self) -> Iterator[tuple[Scope, str]]:
        for scope in self.files:
            with suppress(InputError):  # It is in `problems`.
                yield scope, self._read(scope)

    def _read(self, scope: Scope) -> str:
        path = self.files[scope]
        if scope != "user" and not self._is_projects_own(scope):
            raise InputError(f"{path} is not used: it is reached through a link. Put a plain file there.")
        try:
            if not path.is_file():
                return ""
            if path.stat().st_size > _MAX_BYTES:
                raise InputError(f"{path} is not used: it is over 1 MB. Shorten it.")
            return path.read_bytes().decode()
        except UnicodeDecodeError:
            raise InputError(f"{path} is not used: it is not UTF-8. Save it as UTF-8.") from None
        except OSError as error:
            raise InputError(f"{path} is not used: {error.strerror}.") from None

    def _is_projects_own(self, scope: Scope) -> bool:
        path = self.files[scope]
        # Repositories often link AGENTS.md to another tool's instructions beside it.
        siblings = [path.with_name(name) for name in ("CLAUDE.md", "GEMINI.md")]
        return Path(os.path.realpath(path)) in [path, *(siblings if scope == "repository" else [])]

    def _write(self, scope: Scope, content: str) -> None:
        path = self.files[scope].resolve()  # The user's own may be a link into their dotfiles.
        try:
            mode = path.stat().st_mode if path.exists() else None
            write_atomically(path, content)
            if mode is not None:
                path.chmod(mode)
        except OSError as error:
            raise InputError(f"Can't write {path}: {error.strerror}. Check its folder.") from None


@contextmanager
def _editing() -> Iterator[None]:
    """Locks the memory, as two kernels may change it at once. The lock is kept out of the project."""
    lock = user_cache_path("nbagents", appauthor=False) / "memory.lock"
    try:
        held = FileLock(lock, timeout=30).acquire()
    except OSError as error:
        raise InputError(f"Can't lock {lock} to change the memory: {error}") from None
    with held:
        yield


def _lines(content: str) -> list[str]:
    """Split as Markdown does, keeping the endings."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", content.removeprefix(_BOM))


def _entries_in(content: str) -> Iterator[tuple[str, range]]:
    lines = _lines(content)
    for token in MarkdownIt().parse("".join(lines)):
        if token.map and (token.type, token.level) in (("list_item_open", 1), ("paragraph_open", 0)):
            first, end = token.map
            while end > first + 1 and not lines[end - 1].strip():
                end -= 1
            text = "".join(lines[first:end])
            if token.type == "list_item_open":
                text = _MARKER.sub("", text, count=1)
            yield " ".join(text.split()), range(first, end)


def _holds(content: str, text: str) -> bool:
    return any(_folded(known) == _folded(text) for known, _ in _entries_in(content))


def _appended(content: str, text: str) -> str:
    newline = "\r\n" if "\r\n" in content else "\n"
    lines = _lines(content)
    if lines and not content.endswith("\n"):
        content += newline
    if lines and lines[-1].strip() and not lines[-1].startswith("- "):
        content += newline
    return f"{content}- {text}{newline}"


def _for_prompt(content: str) -> str:
    return content.removeprefix(_BOM).replace("\r\n", "\n").strip()


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。")
