"""What a failed model call means, and what can be done about it."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from nbagents.agent.endpoint import Endpoint
from nbagents.agent.litellm_import import litellm
from nbagents.errors import ModelError, ModelSetupError


class FaultKind(Enum):
    TRANSIENT = auto()
    UNREACHABLE = auto()
    EMPTY = auto()
    OVERFLOW = auto()
    NO_TOOLS = auto()
    REFUSAL = auto()
    KEY = auto()
    UNKNOWN_MODEL = auto()
    NO_CREDIT = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class ModelFault:
    """Why a call gave no usable reply."""

    kind: FaultKind
    cause: str
    wait: float | None = None
    """The seconds that the provider asked for."""
    window: int | None = None
    """The model's window, if an overflow error stated it."""


# Servers agree on neither statuses nor codes for these, so their wording decides.
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|exceeds the maximum number of tokens"
    r"|too many (input )?tokens(?!, please wait)|request_too_large|maximum prompt length",
    re.IGNORECASE,
)
_NO_TOOLS = re.compile(
    r"(not|n't) support\w*\W+(\w+\W+){0,3}(tool|function)"
    r"|(unknown|unrecognized|unsupported)\W+(\w+\W+){0,3}tools"
    r"|\b(tools?|function)\b[\w ]{0,20}(not|n't) (supported|enabled)"
    r"|enable-auto-tool-choice|requires --jinja|support tool use",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API[ _]key[ _](not valid|invalid|expired)|locate credentials", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|model identifier is invalid|(invalid|unknown) model", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|spend_limit_reached", re.IGNORECASE)
_UNREACHABLE = re.compile(r"cannot connect|connection refused|all connection attempts failed", re.IGNORECASE)
_WINDOW = re.compile(
    r"(?:maximum context length is|available context size \(|n_ctx\W+|tokens > |tokens allowed \("
    r"|\(TPM\): Limit)\s*(\d{4,})"
)
_MESSAGE = re.compile(r'"(?:message|error)"\s*:\s*"((?:[^"\\]|\\.)+)"')
_LITELLM_WORDS = re.compile(r"[\w.]+(Error|Exception|Timeout)( -|:) |Handle with `.*|Traceback.*", re.DOTALL)


def classify_error(error: BaseException) -> ModelFault:
    """Reads the kind of fault, its cause and any stated wait or window from litellm's exception."""
    error = getattr(error, "original_exception", None) or error
    text = str(error)
    status = getattr(error, "status_code", None)
    wording = f"{getattr(error, 'code', '')} {getattr(error, 'body', '')} {text}"
    if _NO_CREDIT.search(wording) or status == 402:
        kind = FaultKind.NO_CREDIT
    elif status == 429:
        # One request above the account's tokens per minute would be refused however long it waited.
        kind = FaultKind.OVERFLOW if "Request too large" in wording else FaultKind.TRANSIENT
    elif (
        isinstance(error, litellm().ContextWindowExceededError) or _OVERFLOW.search(wording) or status == 413
    ):
        kind = FaultKind.OVERFLOW
    elif isinstance(error, litellm().ContentPolicyViolationError):
        kind = FaultKind.REFUSAL
    elif _NO_TOOLS.search(wording):
        kind = FaultKind.NO_TOOLS
    elif status in (401, 403) or _BAD_KEY.search(wording):
        kind = FaultKind.KEY
    elif status == 404 or _NO_MODEL.search(wording):
        kind = FaultKind.UNKNOWN_MODEL
    elif any(_UNREACHABLE.search(str(link)) for link in _chain(error)):
        kind = FaultKind.UNREACHABLE
    elif isinstance(status, int) and 400 <= status < 500 and status not in (408, 409, 424, 499):
        kind = FaultKind.REJECTED
    else:
        kind = FaultKind.TRANSIENT
    message, window = _MESSAGE.search(text), _WINDOW.search(wording)
    cause = " ".join((message[1] if message else _LITELLM_WORDS.sub("", text)).split())
    return ModelFault(
        kind, cause or type(error).__name__, _asked_wait(error), int(window[1]) if window else None
    )


def explain_fault(fault: ModelFault, endpoint: Endpoint, retry: str) -> ModelError:
    """The error to show the user: the fault's cause, and its cure. `retry` says how to try again."""
    if fault.kind is FaultKind.KEY:
        return ModelSetupError(f"{endpoint} refused the key: {fault.cause} {endpoint.key_advice}")
    if fault.kind is FaultKind.UNKNOWN_MODEL:
        return ModelSetupError(
            f"{endpoint} was not found: {fault.cause} Check --model, and --api-base if you gave one "
            "(an OpenAI-compatible server's ends in /v1)."
        )
    advice = {
        FaultKind.NO_TOOLS: f"{retry.capitalize()} with --tool-calls text.",
        FaultKind.NO_CREDIT: f"Add credit to the account or raise its limit, then {retry}.",
        FaultKind.UNREACHABLE: f"Check the address and that the server is running, then {retry}.",
        FaultKind.REJECTED: f"{retry.capitalize()} with another --model.",
    }.get(fault.kind, f"{retry.capitalize()} later, or set --fallback-model.")
    asked = f" It asks for a wait of {fault.wait:,.0f} s." if fault.wait else ""
    return ModelError(f"{endpoint} failed: {fault.cause}{asked} {advice}")


def _chain(error: BaseException) -> list[BaseException]:
    seen = [error]
    while (earlier := seen[-1].__cause__ or seen[-1].__context__) and earlier not in seen:
        seen.append(earlier)
    return seen


def _asked_wait(error: BaseException) -> float | None:
    headers: Any = getattr(error, "litellm_response_headers", None)
    headers = headers or getattr(getattr(error, "response", None), "headers", None) or {}
    asked = {name.lower(): value for name, value in headers.items()}.get("retry-after", "")
    if delay := re.search(r"retryDelay\W+([\d.]+)s", str(error)):  # Gemini puts it in the body.
        asked = asked or delay[1]
    with suppress(ValueError):
        return max(0.0, float(asked))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(asked).timestamp() - time.time())
    return None
