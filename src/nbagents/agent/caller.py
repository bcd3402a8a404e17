"""One model call: within the budget, traced, shown as it streams, and retried while that can help."""

import json
import random
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

from nbagents.agent.budget import Budget
from nbagents.agent.endpoint import Endpoint
from nbagents.agent.exchange import Reply, Sent, Written, exchange
from nbagents.agent.faults import Fault, Kind
from nbagents.agent.messages import size
from nbagents.agent.redaction import Redactor
from nbagents.agent.tokens import count_tokens
from nbagents.agent.tools import Json
from nbagents.agent.trace import Trace
from nbagents.errors import Stopped
from nbagents.events import Notice, RunUI, Streamed, Working
from nbagents.records.usage import ModelCall, Role
from nbagents.settings import Settings

FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 60
_LONGEST_ASKED_WAIT = 600
_EXPECTED_REPLY = 1000
_LONGEST_CAUSE = 300


@dataclass(frozen=True)
class ModelRequest:
    endpoint: Endpoint
    role: Role
    step: int | None
    messages: list[Json]
    tools: list[Json]


class Caller:
    def __init__(
        self,
        settings: Settings,
        folder: Path,
        ui: RunUI,
        calls: Sequence[ModelCall],
        on_call: Callable[[ModelCall], None],
        redact: Redactor,
    ) -> None:
        self._settings = settings
        self._ui = ui
        self._on_call = on_call
        self._redact = redact
        self._budget = Budget(settings, calls, ui.stop)
        self._trace = Trace(folder, redact)

    def call(self, request: ModelRequest) -> Reply | Fault:
        self._ui.notify(Working(request.role, request.step))
        # Each kind has its own allowance, or an outage would use up the retry of an empty reply.
        retries = Counter[Kind]()
        while isinstance(outcome := self._attempt(request), Fault):
            backoff = min(_LONGEST_BACKOFF, FIRST_WAIT * 2 ** retries.total()) * random.uniform(1, 1.25)
            wait = backoff if outcome.wait is None else outcome.wait
            if (
                retries[outcome.kind] >= self._retries_for(outcome, request.endpoint)
                or wait > _LONGEST_ASKED_WAIT
            ):
                break
            retries[outcome.kind] += 1
            self._ui.notify(
                Notice(f"{request.endpoint.model}: {outcome.cause} Trying again in {wait:.1f} s.")
            )
            if self._ui.stop.wait(wait):
                raise Stopped
        return outcome

    def _retries_for(self, fault: Fault, endpoint: Endpoint) -> int:
        allowed = self._settings.model_retries
        # A server that has answered may be restarting; one that never has is probably not there.
        if fault.kind is Kind.PASSING or (fault.kind is Kind.UNREACHABLE and endpoint.has_answered):
            return allowed
        return min(allowed, 1) if fault.kind in (Kind.UNREACHABLE, Kind.EMPTY) else 0

    def _attempt(self, request: ModelRequest) -> Reply | Fault:
        if self._ui.stop.is_set():
            raise Stopped
        guess = Reply({}, input_tokens=size(request.messages, request.tools), output_tokens=_EXPECTED_REPLY)
        started = time.monotonic()
        written: list[str] = []
        outcome = None
        with self._budget.reserve(_as_call(request, guess, 0)):
            try:
                outcome = self._exchange(request, written)
            finally:
                # A reply that broke off is billed too, though its usage never arrives.
                billed = outcome if isinstance(outcome, Reply) else None
                if billed or written:
                    billed = billed or replace(guess, output_tokens=count_tokens("".join(written)))
                    call = _as_call(request, billed, time.monotonic() - started)
                    request.endpoint.has_answered = True
                    self._budget.spend(call)
                    self._on_call(call)
        return _judged(outcome) if isinstance(outcome, Reply) else outcome

    def _exchange(self, request: ModelRequest, written: list[str]) -> Reply | Fault:
        endpoint, role, step = request.endpoint, request.role, request.step
        log = partial(self._trace.write, call=uuid.uuid4().hex[:8], role=role, step=step, model=str(endpoint))
        timeout, held = self._settings.model_timeout, ""
        with closing(exchange(endpoint, request.messages, request.tools, timeout, self._ui.stop)) as stream:
            for progress in stream:
                if isinstance(progress, Sent):
                    self._redact.learn(progress.credentials)
                    log(request=progress.body)
                elif isinstance(progress, Written):
                    written.append(progress.text)
                    if progress.is_prose:
                        ready, held = self._redact.split_stream(held + progress.text)
                        self._show(request, ready)
                else:
                    outcome = progress
        if isinstance(outcome, Fault):
            cause = self._redact(outcome.cause)[:_LONGEST_CAUSE].rstrip(" .") + "."
            log(error=cause, written="".join(written))
            return replace(outcome, cause=cause)
        self._show(request, held)
        log(reply=asdict(outcome))
        message = self._redact(json.dumps(outcome.message, ensure_ascii=False))
        return replace(outcome, message=json.loads(message.encode(errors="replace")))

    def _show(self, request: ModelRequest, text: str) -> None:
        if text:
            self._ui.notify(Streamed(request.role, request.step, text))


def _as_call(request: ModelRequest, reply: Reply, seconds: float) -> ModelCall:
    tokens = (reply.input_tokens, reply.output_tokens, reply.cache_read_tokens, reply.cache_write_tokens)
    return ModelCall(
        role=request.role,
        step=request.step,
        model=request.endpoint.model,
        input_tokens=reply.input_tokens,
        output_tokens=reply.output_tokens,
        cache_read_tokens=reply.cache_read_tokens,
        cache_write_tokens=reply.cache_write_tokens,
        cost=request.endpoint.price(*tokens),
        seconds=seconds,
    )


def _judged(reply: Reply) -> Reply | Fault:
    message = reply.message
    refusal = message.get("refusal") or message.get("provider_specific_fields", {}).get("refusal")
    text = (refusal or message.get("content") or "").strip()
    if refusal or reply.finish == "content_filter":
        return Fault(Kind.REFUSAL, text[:_LONGEST_CAUSE] or "It gave no reason.")
    if text or message.get("tool_calls") or reply.finish == "length":
        return reply
    return Fault(Kind.EMPTY, "The reply was empty.")
