"""One conversation's messages. They are only appended to, or left behind for a fresh start."""

from collections.abc import Callable
from dataclasses import dataclass, field

from nbagents.agent.messages import quote
from nbagents.agent.readable_files import HISTORY, Files
from nbagents.agent.tokens import count_tokens, shorten
from nbagents.agent.tools import Json

_LATEST = 10
_HEADINGS = 60
_LEAST_PREVIEW = 50


@dataclass
class History:
    files: Files
    messages: list[Json] = field(default_factory=list)
    first: str = ""
    task: str = ""
    """The latest message that was asked, if it is not the first."""
    kept: list[str] = field(default_factory=list)
    summary: str = ""
    _quoted: list[str] = field(default_factory=list)
    """The turns that the opening message quotes."""

    @property
    def turns(self) -> list[str]:
        return self._quoted + [quote(message) for message in self.messages[1:]]

    @property
    def exact(self) -> list[str]:
        """What every fresh start carries over."""
        return [text for text in (self.first, *self.kept, self.task) if text]

    def add(self, role: str, content: str, **more: str) -> None:
        self.messages.append({"role": role, "content": content, **more})

    def start_afresh(self, room: int, summarise: Callable[[str, int], str]) -> None:
        """Leaves one opening message of at most `room` tokens, and less than that to grow into."""
        turns = [self._without_exact(turn) for turn in self.turns]
        exact = self._exact_within(room - (min(room // 4, 400) if turns else _HEADINGS))
        free = room - count_tokens(exact) - _HEADINGS
        latest = _latest(turns, free * 2 // 5)
        older = turns[: len(turns) - len(latest)]
        if older:
            earlier = "\n\n".join(filter(None, [self.summary, *older]))
            name = self.files.keep(HISTORY, earlier)
            limit = min(free // 4, 1000)
            self.summary = f"Summary of your earlier turns (whole: read_file {name}):\n"
            self.summary += shorten(summarise(earlier, limit), limit)
        if turns and not latest:
            latest = [self.files.fit(HISTORY, turns[-1], max(free * 2 // 5, _LEAST_PREVIEW))]
        quoted = ["The latest turns:", *latest, "Go on from here."] if latest else []
        self._quoted = latest
        self.messages = []
        self.add("user", "\n\n".join(filter(None, [exact, self.summary, *quoted])))

    def _without_exact(self, turn: str) -> str:
        role, _, content = turn.partition("\n")
        return f"{role}\n(given above)" if content in self.exact else turn

    def _exact_within(self, room: int) -> str:
        """Only a window too small to hold them shortens these, the longest first."""
        sizes = {text: count_tokens(text) + 1 for text in self.exact}
        if sum(sizes.values()) > room:
            room = room * 2 // 3
        fitted = {}
        for place, text in enumerate(sorted(sizes, key=sizes.__getitem__)):
            share = max(room // (len(sizes) - place), _LEAST_PREVIEW)
            fitted[text] = text if sizes[text] <= share else self.files.fit(HISTORY, text, share - 1)
            room -= min(sizes[text], share)
        return "\n\n".join(fitted[text] for text in sizes)


def _latest(turns: list[str], room: int) -> list[str]:
    latest: list[str] = []
    for turn in reversed(turns[-_LATEST:]):
        room -= count_tokens(turn) + 1
        if room < 0:
            break
        latest.insert(0, turn)
    return latest
