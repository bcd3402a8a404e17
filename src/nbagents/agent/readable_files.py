"""The files that one conversation can read, and the files that take its overlong texts."""

import hashlib
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from nbagents.agent.tokens import WIDEST_TOKEN, count_tokens, ends_of, fits, shorten
from nbagents.agent.tools import ToolError
from nbagents.errors import Stopped
from nbagents.workspace.storage import write_atomically

RESULTS = "large_tool_results/"
HISTORY = "conversation_history/"
REQUESTS = "conversation_history/request-"

_BLOCK = 1 << 16


class ReadFile(BaseModel):
    path: str
    offset: int = Field(0, description="lines to skip")
    search: str = ""


def save_overflow(folder: Path, prefix: str, text: str) -> str:
    """Saves a text and returns its name: a hash, so no model chooses it and a resumed run reuses it."""
    content = text.encode(errors="replace")
    name = f"{prefix}{hashlib.sha256(content).hexdigest()[:10]}.txt"
    write_atomically(folder / name, content)
    return name


def preview(text: str, name: str, limit: int, mask: Callable[[str], str]) -> str:
    """The text's ends and its file's name. Masks before cutting, as half an address would be missed."""
    lines = text.count("\n") + 1
    return shorten(mask(ends_of(text, limit)), limit, f"all {lines} lines: read_file {name}")


@dataclass(frozen=True)
class GuardedFolder:
    """A readable folder in the run, whose files need masking of their own as well."""

    path: Path
    mask: Callable[[str], str]


class ReadableFiles:
    def __init__(
        self,
        folder: Path,
        readable: Sequence[Path | GuardedFolder],
        mask: Callable[[str], str],
        stop: threading.Event,
    ) -> None:
        self._folder = folder.resolve()
        self._mask = mask
        self._stop = stop
        # Inside the run a script could have made a root a link, so there it is taken as written.
        self._roots = [
            self._folder / path.relative_to(folder) if path.is_relative_to(folder) else path.resolve()
            for path in (folder / (item if isinstance(item, Path) else item.path) for item in readable)
        ]
        self._guards = {
            root: item.mask
            for root, item in zip(self._roots, readable, strict=True)
            if isinstance(item, GuardedFolder)
        }

    @property
    def has_any(self) -> bool:
        return bool(self._roots)

    def allow_requests_in(self, message: str) -> None:
        """Opens the long requests that a message names: whoever is shown part may read the rest."""
        self._roots += [self._folder / name for name in re.findall(rf"{REQUESTS}\w+\.txt", message)]

    def save(self, prefix: str, text: str) -> str:
        name = save_overflow(self._folder, prefix, text)
        self._roots.append(self._folder / name)
        return name

    def fit(self, prefix: str, text: str, limit: int, shown: int | None = None) -> str:
        """The masked text if it is within `limit` tokens, or else `shown` tokens of it and a path."""
        if len(text) <= limit * WIDEST_TOKEN and fits(masked := self._mask(text), limit):
            return masked
        return preview(text, self.save(prefix, text), shown or limit, self._mask)

    def read(self, arguments: ReadFile, limit: int) -> str:
        """One page of a file, or of its lines that match, within `limit` tokens."""
        wanted = self._mask(arguments.search).casefold()
        page: list[str] = []
        room = limit - 12
        # A character can take three tokens, and any one line has to fit a page.
        for number, line in enumerate(self._lines(self._find(arguments.path), max(20, limit // 4))):
            if number < arguments.offset or wanted not in line.casefold():
                continue
            shown = f"{number + 1}: {line}" if wanted else line
            room -= count_tokens(shown) + 1
            if room < 0 and page:
                return "\n".join([*page, f"[more at offset {number}]"])
            page.append(shown)
        return "\n".join(page) or ("No match." if wanted else "Nothing there.")

    def _find(self, name: str) -> Path:
        try:
            path = (self._folder / name).resolve()
            if any(path.is_relative_to(root) for root in self._roots) and path.is_file():
                return path
        except (OSError, ValueError, RuntimeError):
            pass
        raise ToolError("No such file, or not yours to read.")

    def _lines(self, path: Path, width: int) -> Iterator[str]:
        """Masked, with long lines broken so that every part of a file can be reached."""
        try:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                while block := file.read(_BLOCK) + file.readline(4 * _BLOCK):
                    if self._stop.is_set():
                        raise Stopped
                    if block.count("\0") > len(block) // 1000:
                        raise ToolError("Not a text file.")
                    for root, mask in self._guards.items():
                        block = mask(block) if path.is_relative_to(root) else block
                    for line in self._mask(block).removesuffix("\n").split("\n"):
                        yield from _broken(line, width)
        except OSError as error:
            raise ToolError(f"Can't read it: {error.strerror}.") from None


def _broken(line: str, width: int) -> Iterator[str]:
    start = 0
    while len(line) - start > width:
        end = line.rfind(" ", start + width // 2, start + width) + 1 or start + width
        yield line[start:end]
        start = end
    yield line[start:]
