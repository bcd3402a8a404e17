"""One conversation's messages. They are only appended to, or left behind for a fresh start."""

import json
from collections.abc import Callable

from nbagents.agent.readable_files import HISTORY, ReadableFiles
from nbagents.agent.tokens import count_tokens, shorten
from nbagents.agent.tools import Json, parse_lenient_json

_LATEST = 10
_HEADINGS = 60
_LEAST_PREVIEW = 50


class MessageHistory:
    """The messages to send, and what a fresh start has to carry over from them."""

    def __init__(self, files: ReadableFiles) -> None:
        self.messages: list[Json] = []
        self.kept: list[str] = []  # The results of tools with `keep`.
        self._files = files
        self._first_task = self._latest_task = self._summary = ""
        self._quoted: list[str] = []  # The turns that the opening message quotes.

    @property
    def exact(self) -> list[str]:
        """What every fresh start carries over."""
        return [text for text in (self._first_task, *self.kept, self._latest_task) if text]

    def add(self, role: str, content: str, **more: str) -> None:
        self.messages.append({"role": role, "content": content, **more})

    def add_task(self, message: str) -> None:
        if self.messages:
            self._latest_task = message
        else:
            self._first_task = message
        self.add("user", message)

    def start_afresh(self, room: int, summarise: Callable[[str, int], str]) -> None:
        """Replaces the messages with one of at most `room` tokens: the tasks, a summary, the last turns."""
        turns = [self._without_exact(turn) for turn in (*self._quoted, *map(_as_text, self.messages[1:]))]
        exact = self._exact_within(room - (min(room // 4, 400) if turns else _HEADINGS))
        free = room - count_tokens(exact) - _HEADINGS
        latest = _latest(turns, free * 2 // 5)
        older = turns[: len(turns) - len(latest)]
        if older:
            earlier = "\n\n".join(filter(None, [self._summary, *older]))
            name = self._files.save(HISTORY, earlier)
            limit = min(free // 4, 1000)
            self._summary = f"Summary of your earlier turns (whole: read_file {name}):\n"
            self._summary += shorten(summarise(earlier, limit), limit)
        if turns and not latest:
            latest = [self._files.fit(HISTORY, turns[-1], max(free * 2 // 5, _LEAST_PREVIEW))]
        quoted = ["The latest turns:", *latest, "Go on from here."] if latest else []
        self._quoted = latest
        self.messages = []
        self.add("user", "\n\n".join(filter(None, [exact, self._summary, *quoted])))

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
            fitted[text] = text if sizes[text] <= share else self._files.fit(HISTORY, text, share - 1)
            room -= min(sizes[text], share)
        return "\n\n".join(fitted[text] for text in sizes)


def _as_text(message: Json) -> str:
    lines = [f"[{message['role']}]", message.get("content") or ""]
    for call in message.get("tool_calls") or []:
        lines.append(f"Called {call['function']['name']} with:")
        arguments = parse_lenient_json(call["function"]["arguments"])
        for name, value in arguments.items() if isinstance(arguments, dict) else ():
            shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            lines.append(f"{name}: {shown}")
    return "\n".join(filter(None, lines))


def _latest(turns: list[str], room: int) -> list[str]:
    latest: list[str] = []
    for turn in reversed(turns[-_LATEST:]):
        room -= count_tokens(turn) + 1
        if room < 0:
            break
        latest.insert(0, turn)
    return latest
