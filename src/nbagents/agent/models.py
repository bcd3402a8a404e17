"""A run's models: which one serves each role, and which takes over when it fails."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import get_args

from nbagents.agent import endpoint as endpoints
from nbagents.agent.caller import Caller, ModelRequest
from nbagents.agent.endpoint import Endpoint
from nbagents.agent.faults import Fault, Kind, explain
from nbagents.agent.library import load_litellm
from nbagents.agent.readable_files import REQUESTS, preview, put_away
from nbagents.agent.redaction import Redactor
from nbagents.agent.tokens import fits
from nbagents.errors import InputError
from nbagents.events import Notice, RunUI
from nbagents.records.usage import ModelCall, Role
from nbagents.settings import Settings

Address = tuple[str, str | None]
_SHORT_REPLY = 200


class Models:
    """One per run. Any thread may use it."""

    def __init__(
        self,
        settings: Settings,
        folder: Path,
        ui: RunUI,
        calls: Sequence[ModelCall],
        on_call: Callable[[ModelCall], None],
        mask: Callable[[str], str] = lambda text: text,
        unmask: Callable[[str], str] = lambda text: text,
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.ui = ui
        self.unmask = unmask
        self._mask = mask
        self.summary_prompt = _read_summary_prompt(settings)
        self.redact = Redactor(endpoints.check_address(base) for _, base in self._addresses() if base)
        self.caller = Caller(settings, folder, ui, calls, on_call, self.redact)
        self._endpoints: dict[Address, Endpoint] = {}
        self._lock = threading.Lock()

    def describe(self) -> list[str]:
        return [self.redact(endpoints.describe(*address)) for address in self._addresses()]

    def window(self, role: Role) -> int:
        """The size at which a conversation is summarised."""
        return min(self.settings.context_limit, self.endpoint(role).limit)

    def price(self, role: Role, input_tokens: int, output_tokens: int) -> float | None:
        return self.endpoint(role).price(input_tokens, output_tokens)

    def mask(self, text: str) -> str:
        """Text as a model may see it. A lone surrogate, as from a file name, could not be sent."""
        return self._mask(self.redact(text)).encode(errors="replace").decode()

    def offload_request(self, text: str) -> str:
        limit = min(self.settings.request_limit, *(self.window(role) // 5 for role in get_args(Role)))
        if fits(text, limit):
            return text
        return preview(text, put_away(self.folder, REQUESTS, self.redact(text)), limit, self.mask)

    def complete(self, role: Role, step: int, message: str) -> str:
        """One short reply to one message, with no tools. Empty if the model gives none."""
        endpoint = self.endpoint(role)
        brief = replace(endpoint, options={**endpoint.options, "max_tokens": _SHORT_REPLY})
        messages = [{"role": "user", "content": self.mask(message)}]
        outcome = self.caller.call(ModelRequest(brief, role, step, messages, []))
        if not isinstance(outcome, Fault):
            return self.unmask(outcome.message.get("content") or "")
        if outcome.kind in (Kind.EMPTY, Kind.REFUSAL):
            return ""
        raise explain(outcome, endpoint)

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
            self.ui.notify(Notice(f"{endpoint.model} keeps failing: {cause} {fallback.model} takes over."))
        return True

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
            load_litellm(self.ui.stop)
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


def _read_summary_prompt(settings: Settings) -> str:
    path = settings.summary_prompt or Path(__file__).with_name("summary.md")
    try:
        return path.expanduser().read_text(encoding="utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Can't read --summary-prompt {path}: {error}") from None
