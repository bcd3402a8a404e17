"""One model at one address: how to call it, what it costs, and what the run has learnt about it."""

import os
from contextlib import suppress
from importlib import import_module
from urllib.parse import urlsplit

from nbagents.agent.litellm_import import litellm, litellm_internal
from nbagents.agent.redaction import split_login, without_credentials
from nbagents.agent.tools import Json
from nbagents.errors import ModelSetupError
from nbagents.settings import UNNAMED_MODEL, Settings

LONGEST_REPLY = 32_000

_NO_KEY = "no-key"
_UNLISTED_WINDOW = 128_000
_OLLAMA_WINDOW = 16_384
# These find credentials in files and roles as well as in variables.
_CLOUDS = ("azure", "azure_ai", "bedrock", "sagemaker", "vertex_ai")
_SERVE_RESPONSES = ("openai", "azure", "azure_ai")
# For others, litellm overwrites the Authorization header with a key.
_TAKE_A_LOGIN = ("anthropic", "azure", "bedrock", "gemini", "ollama_chat", "openai")


def check_address(api_base: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(api_base)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return api_base
    raise ModelSetupError("--api-base must be a URL, such as http://localhost:8080/v1.")


def describe_address(model: str, api_base: str | None) -> str:
    return f"{model} at {without_credentials(api_base) if api_base else 'its provider'}"


class Endpoint:
    """A model at an address. Making one raises `ModelSetupError` for an unknown provider or a missing key."""

    def __init__(self, model: str, api_base: str | None, settings: Settings) -> None:
        self.model, self.api_base = model, api_base
        route, self.provider = _route_and_provider(model, api_base)
        _require_cloud_setup(model, self.provider, api_base)
        self._name = route.removeprefix(f"{self.provider}/").removeprefix("responses/")
        self.may_use_responses = self.provider in _SERVE_RESPONSES
        self.uses_responses = self.may_use_responses and _takes_tools_by_responses(
            route, self.provider, api_base
        )
        if self.may_use_responses:
            route = f"{self.provider}/{self._name}"
        is_ollama = self.provider == "ollama_chat"
        listed = {} if is_ollama else _listing(route)
        window = settings.context_window or listed.get("max_input_tokens")
        self.window: int = window or (_OLLAMA_WINDOW if is_ollama else _UNLISTED_WINDOW)
        self.priced = bool(listed.get("input_cost_per_token"))
        self.text_tools = settings.tool_calls in ("text", "plain")
        self.calls_natively = bool(listed.get("supports_function_calling"))
        self._may_reason = bool(listed.get("supports_reasoning") or not self.priced)
        self.has_answered = self.failed = False
        address, login = split_login(api_base) if api_base else (None, "")
        self.has_login = bool(login)
        self.options: Json = {"model": route, "api_base": address}  # For litellm, with every call.
        if login and self.provider not in _TAKE_A_LOGIN:
            raise ModelSetupError(
                f"{model} can't be sent the user and password in --api-base. "
                "If the server is OpenAI-compatible, give --model as openai/NAME."
            )
        if login:  # litellm's HTTP client refuses one in the address.
            self.options["extra_headers"] = {"Authorization": f"Basic {login}"}
        if self.provider == "bedrock" and listed.get("max_output_tokens"):
            # Bedrock holds this much of the account's quota for every call, by default the model's most.
            self.options["max_tokens"] = min(listed["max_output_tokens"], LONGEST_REPLY)
        missing = [] if self.provider in _CLOUDS else litellm().validate_environment(route)["missing_keys"]
        missing = [name for name in missing if name.endswith("_KEY")]
        if is_ollama:
            self.options["num_ctx"] = self.window  # Its default window is small, and it truncates silently.
            self._add_to_litellms_list()  # Or it asks the default Ollama address, not ours, about the model.
        elif api_base and (missing or model == UNNAMED_MODEL):
            self.options["api_key"] = _NO_KEY
        elif missing:
            raise ModelSetupError(f"{model} needs a key. Set {' or '.join(missing)} in the environment.")

    def __str__(self) -> str:
        return describe_address(self.model, self.api_base)

    @property
    def limit(self) -> int:
        """The most that a request may hold and still leave room for a reply."""
        return min(int(self.window * 0.85), self.window - min(1024, self.window // 4))

    @property
    def takes_cache_marks(self) -> bool:
        # On Gemini a mark creates a billed resource, and other servers may refuse it.
        served_by = ("anthropic", "azure_ai", "bedrock", "openrouter", "vertex_ai")
        return "claude" in self.model.lower() and self.provider in served_by

    @property
    def speaks_claudes_format(self) -> bool:
        return self.takes_cache_marks and self.provider != "openrouter"

    def responses_options(self) -> Json:
        """What takes a call to OpenAI's Responses API instead of Chat."""
        self._add_to_litellms_list()  # Or the reply isn't streamed.
        # By default the provider keeps each response. Without that, reasoning travels with the messages.
        body: Json = {"store": False}
        if self._may_reason:
            body["include"] = ["reasoning.encrypted_content"]
        return {"model": f"{self.provider}/responses/{self._name}", "extra_body": body}

    def price(self, tokens_in: int, tokens_out: int, read: int = 0, written: int = 0) -> float | None:
        """The list price in US dollars, or None if it is unknown. `read` and `written` are cache tokens."""
        if not self.priced:
            return None
        costs = litellm().cost_per_token(
            model=self.options["model"],
            custom_llm_provider=self.provider,
            prompt_tokens=tokens_in,
            completion_tokens=tokens_out,
            cache_read_input_tokens=read,
            cache_creation_input_tokens=written,
        )
        return float(sum(costs))

    def _add_to_litellms_list(self) -> None:
        if not self.priced:
            entry = {"litellm_provider": self.provider, "mode": "chat"}
            litellm().model_cost.setdefault(self.options["model"], entry)


def _route_and_provider(model: str, api_base: str | None) -> tuple[str, str]:
    # Only Ollama's chat route has tools.
    route = "ollama_chat/" + model.removeprefix("ollama/") if model.startswith("ollama/") else model
    with suppress(litellm().BadRequestError):
        return route, litellm().get_llm_provider(route)[1]
    if api_base:
        return f"openai/{model}", "openai"
    raise ModelSetupError(
        f"{model} is not a model that litellm knows. Give --model as PROVIDER/NAME, such as "
        "anthropic/claude-sonnet-5-5, or name its server with --api-base."
    )


def _require_cloud_setup(model: str, provider: str, api_base: str | None) -> None:
    """Refuses a missing address or library, which litellm would report as an outage to be retried."""
    address = f"{provider.upper()}_API_BASE"
    if provider in ("azure", "azure_ai") and not (api_base or os.environ.get(address)):
        raise ModelSetupError(f"{model} needs its resource's address. Give --api-base, or set {address}.")
    if provider.startswith("vertex_ai"):
        try:
            import_module("google.auth")
        except ImportError:
            name = model.rpartition("/")[2]
            by_key = (
                f" With a GEMINI_API_KEY, give --model gemini/{name} instead." if "gemini" in name else ""
            )
            raise ModelSetupError(
                f"{model} is called through Vertex AI, which needs: pip install google-auth.{by_key}"
            ) from None


def _takes_tools_by_responses(route: str, provider: str, api_base: str | None) -> bool:
    check = litellm_internal("responses.bridge_check").responses_api_bridge_check
    tools = [{"type": "function", "function": {}}]
    listed, _ = check(route.removeprefix(f"{provider}/"), provider, tools=tools, api_base=api_base)
    return bool(listed.get("mode") == "responses")


def _listing(route: str) -> Json:
    try:
        return dict(litellm().get_model_info(route))
    except Exception:  # An unlisted model raises a bare Exception.
        return {}
