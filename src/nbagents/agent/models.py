"""A run's models: which one serves each role, and which takes over when it fails."""

import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import get_args

from nbagents.agent.caller import ModelCaller
from nbagents.agent.cures import explain_fault
from nbagents.agent.endpoint import Endpoint, check_address, describe_address
from nbagents.agent.faults import FaultKind, ModelFault
from nbagents.agent.litellm_import import load_litellm
from nbagents.agent.readable_files import REQUESTS, preview, save_overflow
from nbagents.agent.redaction import Redactor
from nbagents.agent.streaming import ModelRequest
from nbagents.agent.tokens import fits
from nbagents.errors import InputError
from nbagents.events import Notice, RunUI
from nbagents.records.usage import ModelCall, Role
from nbagents.settings import Settings

Address = tuple[str | None, str | None]
"""A model and its --api-base."""
_SHORT_REPLY = 200


class Models:
    """Gives each role its model, and masks what goes to it. One per run; any thread may use it."""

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
        self.retry_advice = "resume the run"
        """How an error tells the user to try again."""
        self.folder = folder
        self.ui = ui
        self.unmask = unmask
        self._mask = mask
        self.summary_prompt = _read_summary_prompt(settings)
        self._addresses = list(uses := settings.model_uses)
        self._fallback: Address = next((at for at in uses if "fallback" in uses[at]), (None, None))
        self.redact = Redactor(check_address(base) for _, base in self._addresses if base)
        self.caller = ModelCaller(settings, folder, ui, calls, on_call, self.redact)
        self._endpoints: dict[Address, Endpoint] = {}
        self._lock = threading.Lock()

    def describe(self) -> list[str]:
        """A line for each model in use: its name and its address, without credentials."""
        return [self.redact(describe_address(*address)) for address in self._addresses]

    def window(self, role: Role) -> int:
        """The size at which a conversation is summarised."""
        return min(self.settings.context_limit, self.endpoint(role).limit)

    def price(self, role: Role, input_tokens: int, output_tokens: int) -> float | None:
        return self.endpoint(role).price(input_tokens, output_tokens)

    def mask(self, text: str) -> str:
        """Text as a model may see it: without keys, personal data, or surrogates that can't be sent."""
        return self._mask(self.redact(text)).encode(errors="replace").decode()

    def offload_request(self, text: str) -> str:
        """The user's request, or if it is long, its ends and the name of a file that holds it whole."""
        limit = min(self.settings.request_limit, *(self.window(role) // 5 for role in get_args(Role)))
        if fits(text, limit):
            return text
        return preview(text, save_overflow(self.folder, REQUESTS, self.redact(text)), limit, self.mask)

    def complete(self, role: Role, step: int, message: str) -> str:
        """One short reply to one message, with no tools. Empty if the model gives none."""
        endpoint = self.endpoint(role)
        messages = [{"role": "user", "content": self.mask(message)}]
        outcome = self.caller.call(ModelRequest(endpoint, role, step, messages, [], _SHORT_REPLY))
        if not isinstance(outcome, ModelFault):
            return self.unmask(outcome.message.get("content") or "")
        if outcome.kind in (FaultKind.EMPTY, FaultKind.REFUSAL):
            return ""
        raise explain_fault(outcome, endpoint, self.retry_advice)

    def endpoint(self, role: Role) -> Endpoint:
        """The role's own model, or the fallback once that has taken over."""
        model = self.settings.model_for(role)
        if model is None:
            raise InputError("No model is set. Give --model or --api-base, or set NBAGENTS_MODEL.")
        first = self._resolved()[model, self.settings.api_base_for(role)]
        return self._resolved().get(self._fallback, first) if first.failed else first

    def hand_over(self, endpoint: Endpoint, cause: str) -> bool:
        """Gives the endpoint's roles to the fallback model for the rest of the run, if there is one."""
        fallback = self._resolved().get(self._fallback)
        if fallback is None or fallback is endpoint:
            return False
        if not endpoint.failed:
            endpoint.failed = True
            self.ui.notify(Notice(f"{endpoint.model} keeps failing: {cause} {fallback.model} takes over."))
        return True

    def _resolved(self) -> dict[Address, Endpoint]:
        """Sets up all endpoints at once, so that a mistake in any shows before anything is spent."""
        if not self._endpoints:
            load_litellm(self.ui.stop)
        with self._lock:
            if not self._endpoints:
                found: dict[Address, Endpoint] = {at: Endpoint(*at, self.settings) for at in self._addresses}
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
