"""The agent loop: ask, run the tools that the model calls, and go on until one is done."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Generic

from nbagents.agent import text_calls
from nbagents.agent.context_window import ContextWindow
from nbagents.agent.history import MessageHistory
from nbagents.agent.models import Models
from nbagents.agent.readable_files import RESULTS, GuardedFolder, ReadableFiles, ReadFile
from nbagents.agent.streaming import ModelReply
from nbagents.agent.tokens import shorten
from nbagents.agent.tools import Done, Json, T, Tool, ToolError, parse_lenient_json
from nbagents.errors import GaveUp, Stopped
from nbagents.records.usage import Role

_STRIKES = 3
_CUT_OFF = "Your reply was cut off. Send a shorter one."


class Conversation(Generic[T]):
    """One agent's talk with its model, which ends when a tool returns `Done` with a `T`.

    Besides `tools`, the model may get `read_file`, for the paths in `readable` and its own long results.
    """

    def __init__(
        self,
        models: Models,
        role: Role,
        system: str,
        tools: Sequence[Tool],
        *,
        step: int | None = None,
        max_turns: int = 12,
        readable: Sequence[Path | GuardedFolder] = (),
    ) -> None:
        self._models = models
        self._role = role
        self._max_turns = max_turns
        self._files = ReadableFiles(models.folder, readable, models.mask, models.ui.stop)
        self._reader = Tool("read_file", "Page or search a file.", ReadFile, self._read)
        self._own_tools = list(tools)
        self._tools = {tool.name: tool for tool in (*tools, self._reader)}
        self._window = ContextWindow(models, role, step, system, self._offered_tools)
        self._history = MessageHistory(self._files)
        self._failures: Counter[str] = Counter()

    def ask(self, message: str) -> T:
        """Sends a message and runs tools until one is `Done`. Raises `GaveUp` if the model gets nowhere."""
        self._files.allow_requests_in(message)
        self._history.add_task(self._models.mask(message))
        self._failures.clear()
        idle = 0
        for _ in range(self._max_turns):
            reply = self._window.send(self._history)
            answer = self._answer_calls if reply.message.get("tool_calls") else self._answer_text
            called = answer(reply)
            if isinstance(called, Done):
                return called.value
            if max(self._failures.values(), default=0) >= _STRIKES:
                raise GaveUp(f"The {self._role} kept repeating a call that fails. {self._last_result()}")
            idle = 0 if called else idle + 1
            chatted = bool(reply.message.get("content")) and reply.finish != "length"
            if idle >= _STRIKES - 1 and chatted and self._window.try_text_tools():
                idle = 0
            elif idle >= _STRIKES:
                if not self._models.hand_over(self._window.endpoint, "It calls no tool."):
                    raise GaveUp(f"The {self._role} called no tool in {_STRIKES} replies.")
                idle = 0
        raise GaveUp(f"The {self._role} did not finish in {self._max_turns} turns. {self._last_result()}")

    def _offered_tools(self) -> list[Tool]:
        """Adding a tool means starting afresh, so whoever may get a long result can read from the start."""
        may_read = len(self._own_tools) > 1 or self._files.has_any
        return [*self._own_tools, self._reader] if may_read else self._own_tools

    def _answer_calls(self, reply: ModelReply) -> Done[T] | bool:
        calls = reply.message["tool_calls"]
        parsed = [_replayable_arguments(call["function"]) for call in calls]
        self._history.messages.append(reply.message)
        results: list[str] = []
        try:
            for call, arguments in zip(calls, parsed, strict=True):
                cut_off = reply.finish == "length" and call is calls[-1]
                result = self._run(call["function"].get("name") or "", arguments, cut_off)
                results.append("OK" if isinstance(result, Done) else result)
                if isinstance(result, Done):
                    return result
            return True
        finally:
            # Providers refuse a history in which a call has no result.
            results += ["Not run."] * (len(calls) - len(results))
            for call, text in zip(calls, results, strict=True):
                self._history.add("tool", text, tool_call_id=call["id"])

    def _answer_text(self, reply: ModelReply) -> Done[T] | bool:
        """Runs the call in a plain reply. False if it holds none."""
        text = reply.message.get("content") or ""
        self._history.messages.append({**reply.message, "content": text if text.strip() else "(no reply)"})
        if reply.finish == "length":
            self._history.add("user", _CUT_OFF)
            return False
        native_only = self._models.settings.tool_calls == "native"
        found = None if native_only else text_calls.find_call(text, list(self._tools.values()))
        if found is None:
            self._history.add("user", f"Call {' or '.join(tool.name for tool in self._own_tools)}.")
            return False
        result = self._run(*found, cut_off=False)
        if isinstance(result, Done):
            return result
        self._history.add("user", result)
        return True

    def _run(self, name: str, arguments: Json | None, cut_off: bool) -> str | Done[T]:
        if self._models.ui.stop.is_set():
            raise Stopped
        tool = self._tools.get(name)
        try:
            if cut_off:
                raise ToolError(_CUT_OFF)
            if tool is None:
                raise ToolError(f"No such tool. Call {' or '.join(t.name for t in self._offered_tools())}.")
            if arguments is None:
                raise ToolError("The arguments were cut off or are not a JSON object. Send them again.")
            result = tool.run(tool.parse(arguments, self._models.unmask))
        except ToolError as error:
            self._failures[json.dumps([name, arguments], sort_keys=True)] += 1
            return self._fit(f"Error: {error}")
        if isinstance(result, Done) or tool is self._reader:
            return result
        if not tool.keep:
            return self._fit(result or "OK")
        kept = self._files.fit(RESULTS, self._models.redact(result), self._models.window(self._role) // 2)
        self._history.kept.append(kept)
        return kept

    def _fit(self, result: str) -> str:
        limit = self._result_limit()
        return self._files.fit(RESULTS, self._models.redact(result), limit, max(100, limit // 2))

    def _read(self, arguments: ReadFile) -> str:
        return self._files.read(arguments, self._result_limit())

    def _result_limit(self) -> int:
        return min(self._models.settings.tool_result_limit, self._models.window(self._role) // 6)

    def _last_result(self) -> str:
        return "Last result: " + shorten(self._history.messages[-1]["content"], 150)


def _replayable_arguments(function: Json) -> Json | None:
    """Parses a call's arguments, and mends their text if it is broken, since that can't be sent back."""
    text = function.get("arguments") or ""
    try:
        if isinstance(arguments := json.loads(text), dict):
            return arguments
    except (ValueError, RecursionError):
        pass
    arguments = parse_lenient_json(text or "{}")
    arguments = parse_lenient_json(arguments) if isinstance(arguments, str) else arguments
    arguments = arguments if isinstance(arguments, dict) else None
    function["arguments"] = json.dumps(arguments or {}, ensure_ascii=False)
    return arguments
