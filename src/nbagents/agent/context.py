"""Turning a history into requests that the model at hand can take."""

from collections.abc import Sequence
from pathlib import Path

from nbagents.agent import text_calls
from nbagents.agent.endpoint import Endpoint
from nbagents.agent.exchange import Reply
from nbagents.agent.faults import Fault, Kind, stated_window
from nbagents.agent.files import Files
from nbagents.agent.history import History
from nbagents.agent.messages import size
from nbagents.agent.models import Models
from nbagents.agent.tokens import count_tokens, shorten
from nbagents.agent.tools import Json, Tool
from nbagents.errors import GaveUp, InputError, ModelError
from nbagents.events import Notice
from nbagents.records.usage import Role

_LEAST_ROOM = 200
_MOST_OVERFLOWS = 6
# A cache write costs a quarter more, so only what is likely to be sent again is marked.
_REPEATS_ITS_PROMPT = ("supervisor", "coder", "validator", "reporter", "auditor")
_TAKES_SEVERAL_TURNS = ("coder", "reporter")


class Context:
    def __init__(
        self, models: Models, role: Role, step: int | None, system: str, tools: Sequence[Tool], files: Files
    ) -> None:
        self.history = History(files)
        self._models = models
        self._role = role
        self._step = step
        self._system = models.mask(system)
        self._tools = tools
        self._begun_with: tuple[Endpoint, bool] | None = None
        self._undercount = 1.0
        """The provider's tokens for each of ours."""

    def begin(self, message: str) -> None:
        if self.history.messages:
            self.history.task = message
        else:
            self.history.first = message
        self.history.add("user", message)

    def send(self) -> Reply:
        overflows = 0
        while True:
            endpoint = self._models.endpoint(self._role)
            try:
                messages, schemas = self._request(endpoint)
                reply = self._models.call(endpoint, self._role, self._step, messages, schemas)
            except Fault as fault:
                if fault.kind is Kind.EMPTY:
                    return Reply({"role": "assistant"})
                overflows += fault.kind is Kind.OVERFLOW
                self._adapt(endpoint, fault, overflows)
            else:
                self._undercount = min(2.0, max(1.0, reply.input_tokens / size(messages, schemas)))
                endpoint.calls_natively |= bool(reply.message.get("tool_calls"))
                return reply

    def try_text_tools(self) -> bool:
        """Some servers drop the tools silently, so that the model never hears of them."""
        endpoint = self._models.endpoint(self._role)
        if self._models.settings.tool_calls != "auto" or endpoint.calls_natively or self._uses_text():
            return False
        self._switch_to_text(endpoint)
        return True

    def _uses_text(self) -> bool:
        return bool(self._begun_with and self._begun_with[1])

    def _switch_to_text(self, endpoint: Endpoint) -> None:
        if not endpoint.text_tools:
            endpoint.text_tools = True
            self._models.face.notify(Notice(f"{endpoint.model} makes no tool calls, so it will write them."))

    def _adapt(self, endpoint: Endpoint, fault: Fault, overflows: int) -> None:
        if fault.kind is Kind.REFUSAL:
            raise GaveUp(f"{endpoint.model} refused the {self._role}'s task: {fault}") from None
        if fault.kind is Kind.NO_TOOLS:
            if self._models.settings.tool_calls != "auto" or self._uses_text():
                raise ModelError(f"{endpoint} takes no tools: {fault} Use --tool-calls text.") from None
            self._switch_to_text(endpoint)
        if fault.kind is Kind.OVERFLOW:
            if overflows > _MOST_OVERFLOWS:
                raise self._too_small(endpoint) from None
            prefix, schemas = self._prefix()
            sent = size([prefix, *self.history.messages], schemas) * self._undercount
            endpoint.window = min(endpoint.window, stated_window(fault) or int(sent * 0.75))
            # If it should have fitted, the model's tokens are smaller than we took them to be.
            self._undercount *= max(1.0, 1.25 * endpoint.limit / sent) if sent <= endpoint.limit else 1.0

    def _request(self, endpoint: Endpoint) -> tuple[list[Json], list[Json]]:
        history = self.history
        # Another model, or another system prompt, can't go on from these messages.
        changed = self._begun_with not in (None, (endpoint, endpoint.text_tools))
        self._begun_with = (endpoint, endpoint.text_tools)
        system, schemas = self._prefix()
        fixed = size([system], schemas)
        most = int(endpoint.limit / self._undercount) - fixed
        if most < _LEAST_ROOM:
            raise self._too_small(endpoint)
        # The working limit is a preference: it gives way to what must be carried over anyway.
        wanted = int(self._models.window(self._role) / self._undercount) - fixed
        room = min(most, max(wanted, sum(map(count_tokens, history.exact)) + 1000))
        if changed or size(history.messages) > room:
            history.start_afresh(room, lambda text, limit: self._summarise(endpoint, text, limit))
        messages = [system, *history.messages]
        if self._models.settings.cache and endpoint.takes_cache_marks:
            goes_on = self._role in _TAKES_SEVERAL_TURNS or len(history.messages) > 1
            for place, marked in ((0, self._role in _REPEATS_ITS_PROMPT), (-1, goes_on)):
                if marked:
                    messages[place] = {**messages[place], "cache_control": {"type": "ephemeral"}}
        return messages, schemas

    def _prefix(self) -> tuple[Json, list[Json]]:
        if self._uses_text():
            return {
                "role": "system",
                "content": f"{self._system}\n\n{text_calls.instructions(self._tools)}",
            }, []
        return {"role": "system", "content": self._system}, [tool.schema for tool in self._tools]

    def _summarise(self, endpoint: Endpoint, turns: str, limit: int) -> str:
        # The ends of the turns say as much as a summary this short could, for no call.
        if limit < 100 or count_tokens(turns) <= limit:
            return turns
        path = self._models.settings.summary_prompt or Path(__file__).with_name("summary.md")
        try:
            prompt = self._models.mask(path.expanduser().read_text(encoding="utf-8-sig").strip())
        except (OSError, UnicodeError) as error:
            raise InputError(f"Can't read --summary-prompt {path}: {error}") from None
        prompt += f"\nAt most {limit // 2} words."
        room = int(endpoint.limit / self._undercount) - count_tokens(prompt) - 20
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": shorten(turns, room)}]
        try:
            reply = self._models.call(endpoint, self._role, self._step, messages, [])
        except Fault:
            return turns
        return reply.message.get("content") or turns

    def _too_small(self, endpoint: Endpoint) -> ModelError:
        return ModelError(
            f"The window of {endpoint} (about {endpoint.window:,} tokens) is too small for the {self._role}. "
            "Give the server a larger context, and state it with --context-window."
        )
