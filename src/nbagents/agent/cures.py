"""Telling the user why a model can't be called, and what to do about it."""

import os
from pathlib import Path

from nbagents.agent.endpoint import Endpoint
from nbagents.agent.faults import FaultKind, ModelFault
from nbagents.errors import ModelError, ModelSetupError
from nbagents.settings import UNNAMED_MODEL

_CLOUD_KEYS = {
    "azure": "Set AZURE_API_KEY to a key of this Azure resource.",
    "azure_ai": "Set AZURE_AI_API_KEY to a key of this Azure resource.",
    "bedrock": "Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, for an account that may "
    "call this model in the region that AWS_REGION_NAME names.",
    "vertex_ai": "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS, and "
    "set VERTEXAI_PROJECT to a project that may call this model.",
}
_MODEL_NAMES = {
    "azure": "Give --model as azure/DEPLOYMENT, with the deployment's own name, and check the address.",
    "bedrock": "Check --model, with its prefix for the region (such as us. or eu.), and AWS_REGION_NAME.",
    "vertex_ai": "Check --model, and that it is offered in the region that VERTEXAI_LOCATION names.",
    "ollama_chat": "Check --model against `ollama list`, and fetch it with `ollama pull` if it isn't there.",
}


def explain_fault(fault: ModelFault, endpoint: Endpoint, retry: str) -> ModelError:
    """The error to show the user: the fault's cause, and its cure. `retry` says how to try again."""
    match fault.kind:
        case FaultKind.KEY:
            return ModelSetupError(f"{endpoint} refused the key: {fault.cause} {_key_cure(endpoint)}")
        case FaultKind.BAD_HEADER:
            return ModelSetupError(
                f"No request could be sent to {endpoint}: {fault.cause} Check the key for a line break or "
                "curly quotes. An address with a user and password must be given as --api-base."
            )
        case FaultKind.UNKNOWN_MODEL:
            usual = "Check --model, and --api-base if you gave one (an OpenAI-compatible one ends in /v1)."
            cure = _MODEL_NAMES.get(endpoint.provider, usual)
            return ModelSetupError(f"{endpoint} was not found: {fault.cause} {cure}")
        case FaultKind.CERTIFICATE:
            return ModelSetupError(f"{endpoint} is not trusted: {fault.cause} {_certificate_cure()}")
    again = retry[:1].upper() + retry[1:]
    in_text = f"{again} with --tool-calls text, or with another --model."
    cure = {
        FaultKind.NO_TOOLS: in_text,
        FaultKind.NEEDS_RESPONSES: in_text,
        FaultKind.GARBLED_CALL: in_text,
        FaultKind.NO_CREDIT: f"Add credit to the account or raise its limit, then {retry}.",
        FaultKind.NO_QUOTA: "The key's plan allows no calls to this model. Turn on billing for its project, "
        f"or {retry} with another --model.",
        FaultKind.UNREACHABLE: f"{_connection_cure(endpoint)}, then {retry}.",
        FaultKind.OVERFLOW: "Give the server a larger context, and state it with --context-window.",
        FaultKind.TRANSIENT: f"{again} later, or set --fallback-model.",
    }.get(fault.kind, f"{again} with another --model.")
    asked = f" It asks for a wait of {fault.wait:,.0f} s." if fault.wait else ""
    return ModelError(f"{endpoint} failed: {fault.cause}{asked} {cure}")


def _key_cure(endpoint: Endpoint) -> str:
    if endpoint.has_login:
        return "Check the user and password in --api-base. They replace a key in the Authorization header."
    if endpoint.model == UNNAMED_MODEL:
        return (
            "With --api-base alone, the placeholder no-key is sent in place of your key: "
            "add --model openai/NAME, and set OPENAI_API_KEY."
        )
    if endpoint.provider == "sagemaker":
        return _CLOUD_KEYS["bedrock"]
    name = endpoint.provider.removesuffix("_chat").replace("_ai", "ai").upper()
    return _CLOUD_KEYS.get(endpoint.provider, f"Set {name}_API_KEY to a key that allows this model.")


def _certificate_cure() -> str:
    cure = (
        "If your company signs its servers or inspects traffic, set SSL_CERT_FILE to the PEM file of its "
        "certificate authority, which IT can give you."
    )
    if not (path := os.environ.get("SSL_CERT_FILE")):
        return cure
    lack = "doesn't vouch for this server" if Path(path).is_file() else "is not a file"
    return f"{cure} It now names {path}, which {lack}."


def _connection_cure(endpoint: Endpoint) -> str:
    if endpoint.provider == "ollama_chat":
        return "Start Ollama with `ollama serve`, or give its address with --api-base"
    if endpoint.api_base:
        return "Check the address and that the server is running"
    return "Check your connection, and set HTTPS_PROXY if your company has a proxy"
