"""What a failed model call means."""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from nbagents.agent.litellm_import import litellm


class FaultKind(Enum):
    TRANSIENT = auto()
    UNREACHABLE = auto()
    EMPTY = auto()
    OVERFLOW = auto()
    NO_TOOLS = auto()
    NEEDS_RESPONSES = auto()
    GARBLED_CALL = auto()
    STALE_THOUGHTS = auto()
    REFUSAL = auto()
    CERTIFICATE = auto()
    KEY = auto()
    BAD_HEADER = auto()
    UNKNOWN_MODEL = auto()
    NO_CREDIT = auto()
    NO_QUOTA = auto()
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
_NEEDS_RESPONSES = re.compile(r"(use|only supported in) (the )?(/?v1/responses|responses API)", re.IGNORECASE)
_GARBLED_CALL = re.compile(r"tool_use_failed|failed to call a function|tool call validation", re.IGNORECASE)
_STALE_THOUGHTS = re.compile(
    r"thought[ _]signature|reasoning[ _]details|`?signature`? in `?thinking|thinking`? (or \S+ )?blocks?\b"
    r"|encrypted[ _]content|item (with id )?\W*rs_|required \W*reasoning\W* item",
    re.IGNORECASE,
)
_CERTIFICATE = re.compile(r"certificate verify failed[^(\]]*|certificate is not trusted", re.IGNORECASE)
_BAD_HEADER = re.compile(r"Cannot combine AUTHORIZATION|control character detected in header|Illegal header")
_NO_QUOTA = re.compile(r"\blimit: 0(?![\d.])")
_BAD_KEY = re.compile(
    r"API[ _]key[ _](not valid|invalid|expired)|(locate|missing|default) credentials|reauthentication",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"model_not_found|model identifier is invalid|(invalid|unknown) model", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low|spend_limit_reached", re.IGNORECASE)
_UNREACHABLE = re.compile(r"cannot connect|connection refused|all connection attempts failed", re.IGNORECASE)
_WINDOW = re.compile(
    r"(?:maximum context length is|available context size \(|n_ctx\W+|tokens > |tokens allowed \("
    r"|\(TPM\): Limit)\s*(\d{4,})"
)
_MESSAGE = re.compile(r'"(?:message|error)"\s*:\s*"((?:[^"\\]|\\.)+)"')
_LITELLM_WORDS = re.compile(
    r"[\w.]+(Error|Exception|Timeout)( -|:) |\w+Exception |Handle with `.*|Traceback.*", re.DOTALL
)


def classify_error(error: BaseException) -> ModelFault:
    """Reads the kind of fault, its cause and any stated wait or window from litellm's exception."""
    error = getattr(error, "original_exception", None) or error
    text = str(error)
    status = getattr(error, "status_code", None)
    wording = f"{getattr(error, 'code', '')} {getattr(error, 'body', '')} {text}"
    causes = " ".join(map(str, _chain(error)))
    if distrust := _CERTIFICATE.search(causes):
        return ModelFault(FaultKind.CERTIFICATE, distrust[0])
    if _GARBLED_CALL.search(wording):  # First, since the error quotes what the model wrote.
        kind = FaultKind.GARBLED_CALL
    elif _BAD_HEADER.search(causes) or any(isinstance(cause, UnicodeEncodeError) for cause in _chain(error)):
        kind = FaultKind.BAD_HEADER
    elif _NO_CREDIT.search(wording) or status == 402:
        kind = FaultKind.NO_CREDIT
    elif status == 429 and _NO_QUOTA.search(wording):
        kind = FaultKind.NO_QUOTA
    elif status == 429:
        # One request above the account's tokens per minute would be refused however long it waited.
        kind = FaultKind.OVERFLOW if "Request too large" in wording else FaultKind.TRANSIENT
    elif (
        isinstance(error, litellm().ContextWindowExceededError) or _OVERFLOW.search(wording) or status == 413
    ):
        kind = FaultKind.OVERFLOW
    elif isinstance(error, litellm().ContentPolicyViolationError):
        kind = FaultKind.REFUSAL
    elif _STALE_THOUGHTS.search(wording):
        kind = FaultKind.STALE_THOUGHTS
    elif _NEEDS_RESPONSES.search(wording):
        kind = FaultKind.NEEDS_RESPONSES
    elif _NO_TOOLS.search(wording):
        kind = FaultKind.NO_TOOLS
    elif status in (401, 403) or _BAD_KEY.search(wording):
        kind = FaultKind.KEY
    elif status == 404 or _NO_MODEL.search(wording):
        kind = FaultKind.UNKNOWN_MODEL
    elif _UNREACHABLE.search(causes):
        kind = FaultKind.UNREACHABLE
    elif isinstance(status, int) and 400 <= status < 500 and status not in (408, 409, 424, 499):
        kind = FaultKind.REJECTED
    else:
        kind = FaultKind.TRANSIENT
    message, window = _MESSAGE.search(text), _WINDOW.search(wording)
    cause = " ".join((message[1] if message else _LITELLM_WORDS.sub("", text)).split())
    wait = None if kind is FaultKind.NO_QUOTA else _asked_wait(error)
    return ModelFault(kind, cause or type(error).__name__, wait, int(window[1]) if window else None)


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
