"""A run's models: which serves each role, and one call with its budget, retries and trace."""

import random
import threading
import time
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import NoReturn, Self, get_args

from nbagents.agent import endpoint as endpoints
from nbagents.agent.budget import Budget
from nbagents.agent.endpoint import Endpoint
from nbagents.agent.exchange import Exchange, Reply
from nbagents.agent.faults import Fault, Kind
from nbagents.agent.files import HISTORY, preview, put_away
from nbagents.agent.library import load_litellm
from nbagents.agent.messages import size
from nbagents.agent.redaction import Redactor
from nbagents.agent.tokens import fits
from nbagents.agent.tools import Json
from nbagents.agent.trace import Trace
from nbagents.errors import InputError, ModelError, ModelSetupError, Stopped
from nbagents.events import Face, Notice, Streamed, Working
from nbagents.records.usage import ModelCall, Role
from nbagents.settings import Settings

FIRST_WAIT = 0.5
_LONGEST_BACKOFF = 60
_LONGEST_ASKED_WAIT = 600
_EXPECTED_REPLY = 1000
_FOR_THE_CONVERSATION = (Kind.EMPTY, Kind.OVERFLOW, Kind.NO_TOOLS, Kind.REFUSAL)

Address = tuple[str, str | None]


class Models:
    """One per run. Any thread may use it."""

    def __init__(
        self,
        settings: Settings,
        folder: Path,
        face: Face,
        calls: Sequence[ModelCall],
        on_call: Callable[[ModelCall], None],
        mask: Callable[[str], str] = lambda text: text,
        unmask: Callable[[str], str] = lambda text: text,
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.face = face
        self.unmask = unmask
        self._mask = mask
        self._on_call = on_call
        self._redact = Redactor(base for _, base in self._addresses() if base)
        self._budget = Budget(settings, calls, face.stop)
        self._trace = Trace(folder, self._redact)
        self._endpoints: dict[Address, Endpoint] = {}
        self._long_requests: list[str] = []
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Each call closes its own connection and threads."""

    def describe(self) -> list[str]:
        return [self._redact(endpoints.describe(*address)) for address in self._addresses()]

    def window(self, role: Role) -> int:
        """The size at which a conversation is summarised."""
        return min(self.settings.context_limit, self.endpoint(role).limit)

    def price(self, role: Role, input_tokens: int, output_tokens: int) -> float | None:
        return self.endpoint(role).price(input_tokens, output_tokens)

    def mask(self, text: str) -> str:
        return self._mask(self._redact(text)).encode(errors="replace").decode()

    def offload_request(self, text: str) -> str:
        limit = min(self.settings.request_limit, *(self.window(role) // 5 for role in get_args(Role)))
        if fits(text, limit):
            return text
        name = put_away(self.folder, HISTORY, text)
        self._long_requests.append(name)
        return preview(text, name, limit, self.mask)

    def long_requests(self, message: str) -> list[str]:
        """The offloaded requests that a message points to, which its reader may therefore open."""
        return [name for name in self._long_requests if name in message]

    def endpoint(self, role: Role) -> Endpoint:
        model = self.settings.model_for(role)
        if model is None:
            raise InputError("No model is set. Give --model or --api-base, or set NBAGENTS_MODEL.")
        first = self._resolved()[model, self.settings.api_base_for(role)]
        return (first.failed and self._fallback()) or first

    def hand_over(self, endpoint: Endpoint, cause: str) -> bool:
        """Gives the endpoint's roles to the fallback model for the rest of the run, if there is one."""
        fallback = self._fallback()
        if fallback is None or fallback is endpoint:
            return False
        if not endpoint.failed:
            endpoint.failed = True
            self.face.notify(
                Notice(f"{endpoint.model} keeps failing ({cause}). {fallback.model} takes over.")
            )
        return True

    def call(
        self, endpoint: Endpoint, role: Role, step: int | None, messages: list[Json], tools: list[Json]
    ) -> Reply:
        """Raises a Fault where another request might do better, and otherwise an error for the user."""
        self.face.notify(Working(role, step))
        for retry in count():
            try:
                return self._attempt(endpoint, role, step, messages, tools)
            except Fault as raised:
                fault = raised
            wait = min(_LONGEST_BACKOFF, FIRST_WAIT * 2**retry) * random.uniform(1, 1.25)
            wait = wait if fault.wait is None else fault.wait
            if retry >= self._retries(fault, endpoint) or wait > _LONGEST_ASKED_WAIT:
                break
            self.face.notify(Notice(f"{endpoint.model}: {fault} Trying again in {wait:.1f} s."))
            if self.face.stop.wait(wait):
                raise Stopped
        self._give_up(endpoint, fault)

    def _retries(self, fault: Fault, endpoint: Endpoint) -> int:
        allowed = self.settings.model_retries
        if fault.kind is Kind.PASSING or (fault.kind is Kind.UNREACHABLE and endpoint.has_answered):
            return allowed
        return min(allowed, 1) if fault.kind in (Kind.UNREACHABLE, Kind.EMPTY) else 0

    def _give_up(self, endpoint: Endpoint, fault: Fault) -> NoReturn:
        if fault.kind in _FOR_THE_CONVERSATION:
            raise fault
        if fault.kind is Kind.KEY:
            raise ModelSetupError(f"{endpoint} refused the key: {fault} Check the key in the environment.")
        if fault.kind is Kind.UNKNOWN_MODEL:
            raise ModelSetupError(
                f"{endpoint} was not found: {fault} Check the name in --model, and the address in --api-base "
                "(for OpenAI-compatible servers it ends in /v1)."
            )
        if self.hand_over(endpoint, str(fault)):
            raise fault
        advice = {
            Kind.NO_CREDIT: "Add credit to the account, then resume the run.",
            Kind.UNREACHABLE: "Check the address and that the server is running, then resume the run.",
            Kind.REJECTED: "Resume the run with another --model.",
        }.get(fault.kind, "Resume the run later, or set --fallback-model.")
        asked = f" It asks for a wait of {fault.wait:,.0f} s." if fault.wait else ""
        raise ModelError(f"{endpoint} failed: {fault}{asked} {advice}")

    def _attempt(
        self, endpoint: Endpoint, role: Role, step: int | None, messages: list[Json], tools: list[Json]
    ) -> Reply:
        if self.face.stop.is_set():
            raise Stopped
        sent = size(messages, tools)
        call = partial(ModelCall, role=role, step=step, model=endpoint.model)
        log = partial(self._trace.write, call=uuid.uuid4().hex[:8], role=role, step=step, model=str(endpoint))
        held = ""

        def show(text: str) -> None:
            nonlocal held
            ready, held = self._redact.split_stream(held + text)
            if ready:
                self.face.notify(Streamed(role, step, ready))

        cost = endpoint.price(sent, _EXPECTED_REPLY)
        with self._budget.reserve(call(input_tokens=sent, output_tokens=_EXPECTED_REPLY, cost=cost)):
            started = time.monotonic()
            exchange = Exchange(endpoint, lambda body: log(request=body), show, self.settings.model_timeout)
            reply = exchange.run(messages, tools, self.face.stop)
            made = call(
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                seconds=time.monotonic() - started,
            )
            self._budget.spend(made)
            self._on_call(made)
        return reply

    def _addresses(self) -> list[Address]:
        settings = self.settings
        pairs = [(settings.model_for(role), settings.api_base_for(role)) for role in get_args(Role)]
        pairs.append(self._fallback_address())
        return list(dict.fromkeys((model, base) for model, base in pairs if model))

    def _fallback_address(self) -> tuple[str | None, str | None]:
        base = self.settings.fallback_api_base
        return self.settings.fallback_model or (endpoints.UNNAMED_MODEL if base else None), base

    def _fallback(self) -> Endpoint | None:
        model, base = self._fallback_address()
        return self._resolved()[model, base] if model else None

    def _resolved(self) -> dict[Address, Endpoint]:
        """All at once, so that a mistake in the Reporter's model shows before anything is spent."""
        if not self._endpoints:
            load_litellm(self.face.stop)
        with self._lock:
            if not self._endpoints:
                found = {at: endpoints.resolve(*at, self.settings) for at in self._addresses()}
                for endpoint in found.values():
                    if self.settings.max_cost and not endpoint.priced:
                        raise InputError(
                            f"--max-cost can't be enforced: the price of {endpoint.model} is unknown. "
                            "Use --max-tokens or --max-calls instead."
                        )
                self._endpoints = found
            return self._endpoints
