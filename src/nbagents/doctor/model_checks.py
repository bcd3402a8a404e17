"""One small tool call to a model, made as a run makes its calls."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from pydantic import BaseModel

from nbagents.agent import Chat, Conversation, Done, Models, Tool
from nbagents.agent.endpoint import Endpoint
from nbagents.agent.redaction import Redactor
from nbagents.doctor.diagnosis import Diagnosis
from nbagents.errors import Declined, GaveUp, NbagentsError, Stopped
from nbagents.events import RunUI
from nbagents.records.usage import ModelCall, Role, Usage
from nbagents.settings import Settings
from nbagents.workspace.temporary_folders import temporary_folder

_ROLE: Role = "coordinator"
_SYSTEM = "This is a test of the connection."
_PATIENCE = 30
_MOST_TURNS = 3
"""Two with native tools, after which a conversation offers them as text."""
_HOW_TO_SET = (
    "Set NBAGENTS_MODEL, such as anthropic/claude-sonnet-5-5, and its provider's key, such as "
    "ANTHROPIC_API_KEY. For a local server, set NBAGENTS_API_BASE."
)


class _Ready(BaseModel):
    word: str


def check_main_model_is_set(settings: Settings) -> list[Diagnosis]:
    if settings.has_model:
        return []
    if settings.model_uses or settings.role_api_base:
        message = "Only a role or the fallback has one. Requests need a main model too."
        return [Diagnosis("Model", "warning", message, _HOW_TO_SET)]
    message = "None is set. The standard analysis, refresh and export need none."
    return [Diagnosis("Model", "absent", message, _HOW_TO_SET)]


def check_model(settings: Settings, model: str, api_base: str | None, ui: RunUI) -> list[Diagnosis]:
    uses = settings.model_uses[model, api_base]
    alone, deadline = _alone(settings, model, api_base), math.inf
    calls: list[ModelCall] = []
    facts: dict[str, object] = {
        "model": Redactor([])(model),
        "roles": uses,
        **dict.fromkeys(("seconds", "tools", "price_known")),
    }
    with temporary_folder() as folder:
        try:
            models = Models(alone, folder, ui, [], calls.append)
            models.retry_advice = "check again"
            endpoint = models.endpoint(_ROLE)
            facts["price_known"] = endpoint.priced
            deadline = time.monotonic() + alone.model_timeout
            tools = _call(models, endpoint)
        except Stopped:
            raise
        except NbagentsError as error:
            found = _failure(error, model)
            if not calls and time.monotonic() > deadline:
                waited = f"It was given {alone.model_timeout:g} s."
                found = replace(found, cure=f"{waited} If it is slow to load, raise --model-timeout.")
        else:
            seconds = sum(call.seconds for call in calls)
            facts |= {"seconds": round(seconds, 2), "tools": tools}
            found = _success(endpoint, tools, seconds, Usage.of(calls), settings)
    return [replace(found, message=_whose(uses) + found.message, facts=facts)]


def _alone(settings: Settings, model: str, api_base: str | None) -> Settings:
    """Settings in which nothing takes over from this model, and nothing is tried twice."""
    changes: dict[str, object] = {"model": model, "api_base": api_base, "role_model": {}, "role_api_base": {}}
    alone = {**changes, "fallback_model": None, "fallback_api_base": None, "model_retries": 0}
    is_patient = "model_timeout" in settings.model_fields_set
    return settings.model_copy(update=alone if is_patient else {**alone, "model_timeout": _PATIENCE})


def _call(models: Models, endpoint: Endpoint) -> str:
    """How the model called the tool: `native`, `text`, or `plain` if it was offered none."""
    if models.settings.tool_calls == "plain":
        Chat(models, _ROLE, _SYSTEM).ask("Say: ready")
        return "plain"
    endpoint.calls_natively = False  # What litellm lists may not hold for this server.
    tool = Tool("confirm", "Say a word.", _Ready, Done)
    Conversation(models, _ROLE, _SYSTEM, [tool], max_turns=_MOST_TURNS).ask("Call confirm with: ready")
    return "native" if endpoint.calls_natively else "text"


def _failure(error: NbagentsError, model: str) -> Diagnosis:
    if isinstance(error, GaveUp) and not isinstance(error, Declined):
        cure = (
            "Choose a model that calls tools, or turn tools on in its server. "
            "With --tool-calls plain, this one can still answer simple questions."
        )
        return Diagnosis("Model", "failed", f"{model} answered, but made no usable tool call.", cure)
    # The agent's errors end in their cure.
    return Diagnosis("Model", "failed", str(error))


def _success(endpoint: Endpoint, tools: str, seconds: float, usage: Usage, settings: Settings) -> Diagnosis:
    how = {"native": "with a native tool call", "text": "with a tool call in text", "plain": "without tools"}
    price = f"Its price is known, and this cost {usage.price}."
    if not endpoint.priced:
        price = "Its price is unknown, so --max-cost can't be used."
    message = f"{endpoint} answered in {seconds:.1f} s, {how[tools]}. {price}"
    if tools == "text" and settings.tool_calls == "auto":
        cure = "Turn tools on in its server, or set --tool-calls text to save the calls that find this out."
        return Diagnosis("Model", "warning", message, cure)
    return Diagnosis("Model", "ok", message)


def _whose(uses: Sequence[str]) -> str:
    """Nothing for the model that most roles share."""
    if len(uses) > len(get_args(Role)) / 2:
        return ""
    options = dict.fromkeys("--fallback-model" if use == "fallback" else "--role-model" for use in uses)
    return f"For the {' and the '.join(uses)} ({', '.join(options)}): "
