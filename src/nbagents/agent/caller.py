"""One model call: within the budget, traced, shown as it streams, and retried while that can help."""

import json
import random
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any, cast

from tenacity import RetryCallState, Retrying, retry_if_result, sleep_using_event, wait_exponential

from nbagents.agent.budget import Budget
from nbagents.agent.endpoint import Endpoint
from nbagents.agent.faults import FaultKind, ModelFault
from nbagents.agent.redaction import Redactor
from nbagents.agent.streaming import ModelReply, ModelRequest, StreamedRequest
from nbagents.agent.tokens import count_message_tokens, count_tokens
from nbagents.errors import Stopped
from nbagents.events import Notice, RunUI, Streamed, Working
from nbagents.records.usage import ModelCall
from nbagents.settings import Settings

FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 60
_LONGEST_ASKED_WAIT = 600
_EXPECTED_REPLY = 1000
_LONGEST_CAUSE = 300
_FEW_RETRIES = {FaultKind.UNREACHABLE: 1, FaultKind.EMPTY: 1, FaultKind.GARBLED_CALL: 3}


class ModelCaller:
    """Makes a run's model calls. Each one that is billed is passed to `on_call`."""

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
        self._trace_file = folder / "trace.jsonl"
        self._tracing = threading.Lock()

    def call(self, request: ModelRequest) -> ModelReply | ModelFault:
        """The reply, or the fault that retrying did not cure."""
        self._ui.notify(Working(request.role, request.step))
        endpoint, by_responses = request.endpoint, request.endpoint.uses_responses
        outcome = self._call_with_retries(replace(request, by_responses=by_responses))
        if _is(outcome, FaultKind.NEEDS_RESPONSES) and endpoint.may_use_responses and not by_responses:
            redirected = self._call_with_retries(replace(request, by_responses=True))
            if not _is(redirected, FaultKind.UNKNOWN_MODEL):  # A gateway may serve nothing but Chat.
                endpoint.uses_responses = True
                return redirected
        return outcome

    def _call_with_retries(self, request: ModelRequest) -> ModelReply | ModelFault:
        # Each kind has its own allowance, or an outage would use up the retry of an empty reply.
        faults = Counter[FaultKind]()

        def gives_up(state: RetryCallState) -> bool:
            fault = _last_fault(state)
            spent = faults[fault.kind] > self._retries_for(fault, request.endpoint)
            return spent or state.upcoming_sleep > _LONGEST_ASKED_WAIT

        def announce(state: RetryCallState) -> None:
            cause, wait = _last_fault(state).cause, state.upcoming_sleep
            self._ui.notify(Notice(f"{request.endpoint.model}: {cause} Trying again in {wait:.1f} s."))

        return Retrying(
            retry=retry_if_result(lambda outcome: isinstance(outcome, ModelFault)),
            after=lambda state: faults.update([_last_fault(state).kind]),
            wait=_seconds_to_wait,
            stop=gives_up,
            before_sleep=announce,
            sleep=sleep_using_event(self._ui.stop),  # The next attempt then raises Stopped.
            retry_error_callback=_last_fault,
        )(self._attempt, request)

    def _retries_for(self, fault: ModelFault, endpoint: Endpoint) -> int:
        allowed = self._settings.model_retries
        # A server that has answered may be restarting; one that never has is probably not there.
        if fault.kind is FaultKind.TRANSIENT or (
            fault.kind is FaultKind.UNREACHABLE and endpoint.has_answered
        ):
            return allowed
        return min(allowed, _FEW_RETRIES.get(fault.kind, 0))

    def _attempt(self, request: ModelRequest) -> ModelReply | ModelFault:
        if self._ui.stop.is_set():
            raise Stopped
        sent = count_message_tokens(request.messages, request.tools)
        guess = ModelReply({}, input_tokens=sent, output_tokens=_EXPECTED_REPLY)
        started = time.monotonic()
        written: list[str] = []
        outcome = None
        with self._budget.reserve(_as_call(request, guess, 0)):
            try:
                outcome = self._stream(request, written)
            finally:
                # A reply that broke off is billed too, though its usage never arrives.
                billed = outcome if isinstance(outcome, ModelReply) else None
                if billed or written:
                    billed = billed or replace(guess, output_tokens=count_tokens("".join(written)))
                    call = _as_call(request, billed, time.monotonic() - started)
                    request.endpoint.has_answered = True
                    self._budget.spend(call)
                    self._on_call(call)
        return _reply_or_fault(outcome) if isinstance(outcome, ModelReply) else outcome

    def _stream(self, request: ModelRequest, written: list[str]) -> ModelReply | ModelFault:
        endpoint, role, step = request.endpoint, request.role, request.step
        log = partial(self._trace, call=uuid.uuid4().hex[:8], role=role, step=step, model=str(endpoint))
        held = ""

        def on_text(text: str, is_prose: bool) -> None:
            nonlocal held
            written.append(text)
            if is_prose:
                ready, held = self._redact.split_stream(held + text)
                self._show(request, ready)

        log(request={"messages": request.messages, "tools": request.tools})
        streamed = StreamedRequest(request, self._settings.model_timeout, self._redact.learn, on_text)
        outcome = streamed.send(self._ui.stop)
        if isinstance(outcome, ModelFault):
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

    def _trace(self, **entry: Any) -> None:
        entry = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), **entry}
        line = self._redact(json.dumps(entry, ensure_ascii=False, default=str)) + "\n"
        with self._tracing, self._trace_file.open("a+b") as file:
            # A killed run may have left half a line.
            if file.tell():
                file.seek(-1, 2)
                line = line if file.read(1) == b"\n" else "\n" + line
            file.write(line.encode(errors="backslashreplace"))


def _is(outcome: ModelReply | ModelFault, kind: FaultKind) -> bool:
    return isinstance(outcome, ModelFault) and outcome.kind is kind


def _last_fault(state: RetryCallState) -> ModelFault:
    assert state.outcome
    return cast(ModelFault, state.outcome.result())


def _seconds_to_wait(state: RetryCallState) -> float:
    if (asked := _last_fault(state).wait) is not None:
        return asked
    return wait_exponential(FIRST_WAIT, max=_LONGEST_BACKOFF)(state) * random.uniform(1, 1.25)


def _as_call(request: ModelRequest, reply: ModelReply, seconds: float) -> ModelCall:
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


def _reply_or_fault(reply: ModelReply) -> ModelReply | ModelFault:
    message = reply.message
    refusal = message.get("refusal") or message.get("provider_specific_fields", {}).get("refusal")
    text = (refusal or message.get("content") or "").strip()
    if refusal or reply.finish == "content_filter":
        return ModelFault(FaultKind.REFUSAL, text[:_LONGEST_CAUSE] or "It gave no reason.")
    if text or message.get("tool_calls") or reply.finish == "length":
        return reply
    return ModelFault(FaultKind.EMPTY, "The reply was empty.")
