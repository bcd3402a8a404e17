"""Sending a conversation's messages in requests that the model at hand can take."""

from collections.abc import Callable, Sequence

from nbagents.agent import text_calls
from nbagents.agent.cures import explain_fault
from nbagents.agent.endpoint import Endpoint
from nbagents.agent.faults import FaultKind, ModelFault
from nbagents.agent.history import MessageHistory
from nbagents.agent.models import Models
from nbagents.agent.streaming import ModelReply, ModelRequest
from nbagents.agent.tokens import count_message_tokens, count_tokens, shorten
from nbagents.agent.tools import Json, Tool
from nbagents.errors import Declined, ModelError, ModelSetupError
from nbagents.events import Notice
from nbagents.records.usage import Role

_LEAST_ROOM = 200
_MOST_OVERFLOWS = 6
_CURED_BY_TEXT = (FaultKind.NO_TOOLS, FaultKind.NEEDS_RESPONSES, FaultKind.GARBLED_CALL)
# A cache write costs a quarter more, so only what is likely to be sent again is marked.
_REPEATS_ITS_PROMPT = ("supervisor", "coder", "validator", "reporter", "auditor")
_TAKES_SEVERAL_TURNS = ("coder", "reporter")


class ContextWindow:
    """Sends a history to its role's model, summarising it to fit and falling back after faults."""

    def __init__(
        self,
        models: Models,
        role: Role,
        step: int | None,
        system: str,
        tools: Callable[[], Sequence[Tool]] = list,
    ) -> None:
        self._models = models
        self._role = role
        self._step = step
        self._system = models.mask(system)
        self._tools = tools
        self._offered: Sequence[Tool] = []
        self._endpoint: Endpoint | None = None
        self._uses_text = False
        self._undercount = 1.0  # The provider's tokens for each of ours.

    @property
    def endpoint(self) -> Endpoint:
        """The model that the messages so far were sent to."""
        return self._endpoint or self._models.endpoint(self._role)

    def send(self, history: MessageHistory) -> ModelReply:
        """The model's next reply, which has no content if it stayed empty when retried."""
        overflows, afresh = 0, False
        while True:
            request = self._request(history, afresh)
            outcome = self._models.caller.call(request)
            sent = count_message_tokens(request.messages, request.tools)
            if isinstance(outcome, ModelReply):
                self._undercount = min(2.0, max(1.0, outcome.input_tokens / sent))
                request.endpoint.calls_natively |= bool(outcome.message.get("tool_calls"))
                return outcome
            if outcome.kind is FaultKind.EMPTY:
                return ModelReply({"role": "assistant"})
            # A new conversation quotes the turns as text, and has no signatures to refuse.
            afresh = outcome.kind is FaultKind.STALE_THOUGHTS and len(history.messages) > 1
            if afresh:
                continue
            if outcome.kind is not FaultKind.OVERFLOW:
                self._recover(outcome)
            elif (overflows := overflows + 1) > _MOST_OVERFLOWS:
                raise self._too_small()
            else:
                self._shrink(outcome, sent)

    def try_text_tools(self) -> bool:
        """Offers the tools as text to a model that has never called one: its server may drop them."""
        return not self.endpoint.calls_natively and self._switch_to_text()

    def _switch_to_text(self) -> bool:
        if self._models.settings.tool_calls != "auto" or self._uses_text:
            return False
        if not self.endpoint.text_tools:
            self.endpoint.text_tools = True
            self._models.ui.notify(Notice(f"{self.endpoint.model} will call tools in plain text."))
        return True

    def _recover(self, fault: ModelFault) -> None:
        if fault.kind is FaultKind.REFUSAL:
            raise Declined(f"{self.endpoint.model} refused the {self._role}'s task: {fault.cause}")
        if fault.kind in _CURED_BY_TEXT and self._switch_to_text():
            return
        error = explain_fault(fault, self.endpoint, self._models.retry_advice)
        if isinstance(error, ModelSetupError) or not self._models.hand_over(self.endpoint, fault.cause):
            raise error

    def _shrink(self, fault: ModelFault, sent: int) -> None:
        endpoint, counted = self.endpoint, sent * self._undercount
        endpoint.window = min(endpoint.window, fault.window or int(counted * 0.75))
        if counted <= endpoint.limit:  # It should have fitted, so the model's tokens are smaller.
            self._undercount *= 1.25 * endpoint.limit / counted

    def _request(self, history: MessageHistory, afresh: bool) -> ModelRequest:
        endpoint, before = self._models.endpoint(self._role), (self._endpoint, self._uses_text, self._offered)
        # Another model, another system prompt or other tools can't go on from these messages.
        afresh |= bool(self._endpoint) and before != (endpoint, endpoint.text_tools, self._tools())
        self._endpoint, self._uses_text = endpoint, endpoint.text_tools
        system, schemas = self._offer_tools()
        fixed = count_message_tokens([system], schemas)
        most = int(endpoint.limit / self._undercount) - fixed
        if most < _LEAST_ROOM:
            raise self._too_small()
        # The working limit is a preference: it gives way to what must be carried over anyway.
        wanted = int(self._models.window(self._role) / self._undercount) - fixed
        room = min(most, max(wanted, sum(map(count_tokens, history.exact)) + 1000))
        if afresh or count_message_tokens(history.messages) > room:
            history.start_afresh(room, self._summarise)
            system, schemas = self._offer_tools()  # The summary may name a file to read.
        messages = [system, *history.messages]
        if self._models.settings.cache and endpoint.takes_cache_marks:
            goes_on = self._role in _TAKES_SEVERAL_TURNS or len(history.messages) > 1
            for place, marked in ((0, self._role in _REPEATS_ITS_PROMPT), (-1, goes_on)):
                if marked:
                    messages[place] = {**messages[place], "cache_control": {"type": "ephemeral"}}
        return ModelRequest(endpoint, self._role, self._step, messages, schemas)

    def _offer_tools(self) -> tuple[Json, list[Json]]:
        """The system message, and the schemas that go with it."""
        self._offered = self._tools()
        if self._uses_text and self._offered:
            prompt = f"{self._system}\n\n{text_calls.instructions(self._offered)}"
            return {"role": "system", "content": prompt}, []
        return {"role": "system", "content": self._system}, [tool.schema for tool in self._offered]

    def _summarise(self, turns: str, limit: int) -> str:
        # The ends of the turns say as much as a summary this short could, for no call.
        if limit < 100 or count_tokens(turns) <= limit:
            return turns
        prompt = f"{self._models.mask(self._models.summary_prompt)}\nAt most {limit // 2} words."
        room = int(self.endpoint.limit / self._undercount) - count_tokens(prompt) - 20
        messages = [{"role": "system", "content": prompt}, {"role": "user", "content": shorten(turns, room)}]
        outcome = self._models.caller.call(ModelRequest(self.endpoint, self._role, self._step, messages, []))
        return (isinstance(outcome, ModelReply) and outcome.message.get("content")) or turns

    def _too_small(self) -> ModelError:
        return ModelError(
            f"The window of {self.endpoint} (about {self.endpoint.window:,} tokens) is too small for the "
            f"{self._role}. Give the server a larger context, and state it with --context-window."
        )
