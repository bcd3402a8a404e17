"""What a failed model call means, and what can be done about it."""

import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from nbagents.agent.library import litellm


class Kind(Enum):
    PASSING = auto()
    UNREACHABLE = auto()
    EMPTY = auto()
    OVERFLOW = auto()
    NO_TOOLS = auto()
    REFUSAL = auto()
    KEY = auto()
    UNKNOWN_MODEL = auto()
    NO_CREDIT = auto()
    REJECTED = auto()


class Fault(Exception):
    def __init__(self, kind: Kind, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.kind = kind
        self.wait = wait
        """The seconds that the provider asked for."""


# Servers agree on neither statuses nor codes for these, so their wording decides.
_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|(prompt|input) is too long|exceeds the maximum number of tokens"
    r"|too many (input )?tokens(?!, please wait)|request_too_large|maximum prompt length",
    re.IGNORECASE,
)
_NO_TOOLS = re.compile(
    r"(not|n't) support\w*\W+(\w+\W+){0,3}(tool|function)|\b(tools?|function)\b[\w ]{0,20}(not|n't) (supported|enabled)"
    r"|enable-auto-tool-choice|requires --jinja|support tool use|(unknown|unrecognized|unsupported)\W+(\w+\W+){0,3}tools",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API[ _]key[ _](not valid|invalid|expired)|locate credentials", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|model identifier is invalid|(invalid|unknown) model", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance is too low", re.IGNORECASE)
_UNREACHABLE = re.compile(r"cannot connect|connection refused|all connection attempts failed", re.IGNORECASE)
_WINDOW = re.compile(
    r"(?:maximum context length is|available context size \(|n_ctx\W+|tokens > |tokens allowed \()\s*(\d{4,})"
)
_LITELLM_PREFIX = re.compile(r"^(?:[\w.]+(?:Error|Exception)\b\W*)+")


def classify(error: Exception) -> Fault:
    error = getattr(error, "original_exception", None) or error
    text = str(error)
    status = getattr(error, "status_code", None)
    wording = f"{getattr(error, 'code', '')} {getattr(error, 'body', '')} {text}"
    cause = " ".join(_LITELLM_PREFIX.sub("", text).partition("Traceback")[0].split()) or type(error).__name__
    if _NO_CREDIT.search(wording) or status == 402:
        kind = Kind.NO_CREDIT
    elif status == 429:
        kind = Kind.PASSING
    elif (
        isinstance(error, litellm().ContextWindowExceededError) or _OVERFLOW.search(wording) or status == 413
    ):
        kind = Kind.OVERFLOW
    elif isinstance(error, litellm().ContentPolicyViolationError):
        kind = Kind.REFUSAL
    elif _NO_TOOLS.search(wording):
        kind = Kind.NO_TOOLS
    elif status in (401, 403) or _BAD_KEY.search(wording):
        kind = Kind.KEY
    elif status == 404 or _NO_MODEL.search(wording):
        kind = Kind.UNKNOWN_MODEL
    elif _UNREACHABLE.search(f"{wording} {_root(error)}"):
        kind = Kind.UNREACHABLE
    elif isinstance(status, int) and 400 <= status < 500 and status not in (408, 409, 424, 499):
        kind = Kind.REJECTED
    else:
        kind = Kind.PASSING
    return Fault(kind, cause, _asked_wait(error))


def stated_window(fault: Fault) -> int | None:
    found = _WINDOW.search(str(fault))
    return int(found[1]) if found else None


def _root(error: BaseException) -> BaseException:
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    return error


def _asked_wait(error: Exception) -> float | None:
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
