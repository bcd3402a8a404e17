"""What single providers and gateways ask for, in the words of their documentation and of public reports."""

import json
import ssl
import subprocess
import sys

import pytest

from agent_rig import DONE, ECHO, FINISH, KEY, assert_append_only
from nbagents.agent import Conversation, Tool, ToolError
from nbagents.agent.streaming import ModelRequest
from nbagents.errors import ModelError, ModelSetupError
from provider_wires import WIRES, OpenRouterWire
from scripted_server import Call, Fault, Reply, ScriptedServer, call

FIRST, SECOND, THIRD = "b25l", "dHdv", "dGhyZWU="
INTERLEAVED = Reply(
    "Looking.",
    [
        Call("echo", '{"text": "a"}', "toolu_a"),
        Call("echo", '{"text": "b"}', "toolu_b", SECOND),
        Call("echo", '{"text": "c"}', "toolu_c", THIRD),
    ],
    thinking="Hmm.",
    signature=FIRST,
)
USE_RESPONSES = Fault(
    400,
    "Function tools with reasoning_effort are not supported for gpt-6.2-sol in /v1/chat/completions. "
    "To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
)
STALE_THOUGHTS = {
    "anthropic": Fault(
        400,
        "messages.1.content.2: `thinking` or `redacted_thinking` blocks in the latest assistant message "
        "cannot be modified.",
    ),
    "bedrock": Fault(400, "messages.1.content.0: Invalid `signature` in `thinking` block"),
    "gemini": Fault(400, "Function call is missing a thought_signature in functionCall parts."),
    "responses": Fault(400, "The encrypted content for item rs_1 could not be verified."),
    "azure": Fault(404, "Item with id 'rs_1' not found. Items are not persisted when `store` is false."),
    "openrouter": Fault(400, "Gemini models require OpenRouter reasoning details to be preserved."),
}


@pytest.mark.parametrize("name", ["anthropic", "responses", "azure"])
def test_thoughts_between_calls_go_back_in_their_places(rig, name):
    with ScriptedServer([INTERLEAVED, DONE], WIRES[name]) as server:
        assert rig(server).run() == "done"
    body = server.requests[1].body
    sent = json.dumps(body.get("input") or body["messages"][1])
    marks = [f'"{FIRST}"', "Looking.", "toolu_a", f'"{SECOND}"', "toolu_b", f'"{THIRD}"', "toolu_c"]
    assert sorted(marks, key=sent.index) == marks
    assert sent.count(f'"{FIRST}"') == sent.count("Looking.") == 1
    assert "breaks" not in json.dumps(body)


def test_openrouter_gets_its_reasoning_details_back(rig):
    with ScriptedServer([INTERLEAVED, DONE], OpenRouterWire()) as server:
        assert rig(server).run() == "done"
    (answer,) = [message for message in server.requests[1].messages if message["role"] == "assistant"]
    assert answer["reasoning_details"] == [
        {"index": 0, "type": "reasoning.text", "text": "Hmm.", "signature": FIRST},
        {"index": 0, "type": "reasoning.encrypted", "id": "toolu_b", "data": SECOND},
        {"index": 0, "type": "reasoning.encrypted", "id": "toolu_c", "data": THIRD},
    ]


@pytest.mark.parametrize("name", STALE_THOUGHTS)
def test_refused_thoughts_start_the_conversation_afresh(rig, name):
    thought = Reply(calls=[call("echo", text="so far")], thinking="Hmm.", signature=FIRST)
    replies = iter([thought, DONE])

    def reply(request):
        return STALE_THOUGHTS[name] if FIRST in json.dumps(request.body) else next(replies)

    with ScriptedServer(reply, WIRES.get(name) or OpenRouterWire()) as server:
        assert rig(server).run() == "done"
    assert "so far" in json.dumps(server.requests[-1].body)


def test_a_fresh_start_is_tried_only_once(rig):
    with ScriptedServer([INTERLEAVED, *[STALE_THOUGHTS["openrouter"]] * 2], OpenRouterWire()) as server:
        with pytest.raises(ModelError, match=r"reasoning details.*another --model"):
            rig(server).run()
        assert [request.turn for request in server.requests] == [0, 1, 0]


@pytest.mark.parametrize("name", ["responses", "azure"])
def test_the_responses_api_is_priced_and_asked_to_store_nothing(rig, name):
    with ScriptedServer([DONE], WIRES[name]) as server:
        run = rig(server, max_cost=1)
        run.run()
    (request,) = server.requests
    assert request.path.partition("?")[0].endswith("/v1/responses")
    assert (request.body["store"], request.body["include"]) == (False, ["reasoning.encrypted_content"])
    assert run.calls[0].cost > 0


@pytest.mark.parametrize(("base", "expected"), [(None, True), ("http://127.0.0.1:9/v1", False)])
def test_the_documented_openai_model_uses_responses_on_its_own_host(rig, base, expected):
    assert rig(model="openai/gpt-6.2-sol", api_base=base).models.endpoint("coder").uses_responses is expected


@pytest.mark.parametrize("model", ["openai/gpt-6.2-sol", "azure/our-deployment", "house-model"])
def test_a_gateway_that_rejects_tools_on_chat_is_followed_to_responses(rig, model):
    replies = iter([call("echo", text="a"), DONE])
    wire = WIRES["responses"]
    with ScriptedServer(
        lambda sent: next(replies) if "input" in sent.body else USE_RESPONSES, wire
    ) as server:
        run = rig(server, model=model)
        assert run.run() == "done"
    assert ["/responses" in request.path for request in server.requests] == [False, True, True]
    assert [next(iter({"request", "reply", "error"} & set(line))) for line in run.trace] == [
        *("request", "error", "request", "reply", "request", "reply")
    ]


def test_a_gateway_without_responses_gets_its_tools_as_text(rig):
    def reply(request):
        if "input" in request.body:
            return Fault(404, "Not Found")
        return USE_RESPONSES if request.tools else '{"tool": "finish", "arguments": {"text": "done"}}'

    with ScriptedServer(reply) as server:
        assert rig(server, model="openai/gpt-6.2-sol").run() == "done"
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("code", "message", "kind"),
    [
        ("context_length_exceeded", "Your input exceeds the context window of this model.", "OVERFLOW"),
        ("insufficient_quota", "You exceeded your current quota.", "NO_CREDIT"),
        ("rate_limit_exceeded", "Rate limit reached. Please try again in 1s.", "TRANSIENT"),
        ("server_error", "An error occurred while processing your request.", "TRANSIENT"),
    ],
)
def test_an_error_inside_a_responses_stream_is_understood(rig, code, message, kind):
    with ScriptedServer([Fault(200, message, code, kind="streamed")], WIRES["responses"]) as server:
        models, go = rig(server, model_retries=0).models, [{"role": "user", "content": "Go."}]
        fault = models.caller.call(ModelRequest(models.endpoint("coder"), "coder", 1, go, []))
    assert (fault.kind.name, fault.cause) == (kind, message)


@pytest.mark.parametrize("kind", ["status", "streamed"])
def test_groqs_failed_call_is_retried_and_then_asked_for_in_text(rig, kind):
    garbled = Fault(400, "Failed to call a function. See 'failed_generation'.", "tool_use_failed", kind=kind)
    with ScriptedServer([garbled, DONE, *[garbled] * 4, "```\ndone\n```"]) as server:
        run = rig(server, model="groq/llama")
        assert [run.run(), run.run()] == ["done", "done"]
    assert [bool(request.tools) for request in server.requests] == [True] * 6 + [False]


def test_geminis_quota_of_nothing_is_not_waited_for_but_a_spent_one_is(rig):
    def quota(limit):
        metric = "generativelanguage.googleapis.com/generate_content_free_tier_requests"
        text = f"You exceeded your current quota.\n* Quota exceeded for metric: {metric}, limit: {limit}"
        return Fault(429, f"{text}, model: gemini-3.8-flash", "RESOURCE_EXHAUSTED", retry_after=0.01)

    with ScriptedServer([quota(10), quota(0)], WIRES["gemini"]) as server:
        with pytest.raises(ModelError, match="Turn on billing") as raised:
            rig(server).run()
        assert len(server.requests) == 2
    assert "wait" not in str(raised.value)


@pytest.mark.parametrize(
    ("model", "cure"),
    [
        ("gemini-3.8-flash", "pip install google-auth.*--model gemini/gemini-3.8-flash"),
        ("vertex_ai/claude-sonnet-5-5", r"pip install google-auth\.$"),
    ],
)
def test_vertex_without_its_library_is_a_setup_error(rig, monkeypatch, model, cure):
    monkeypatch.setitem(sys.modules, "google.auth", None)
    with ScriptedServer([], WIRES["gemini"]) as server, pytest.raises(ModelSetupError, match=cure):
        rig(server, model=model).run()
    assert not server.requests


def test_azure_without_an_address_or_a_key_is_a_setup_error(rig, monkeypatch):
    for name in ("AZURE_API_BASE", "AZURE_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ModelSetupError, match="set AZURE_API_BASE"):
        rig(model="azure/ours").models.endpoint("coder")
    with ScriptedServer(lambda _: Fault(401)) as server:
        run = rig(server, model="azure/ours")
        with pytest.raises(ModelSetupError, match="Set AZURE_API_KEY"):
            run.run()
    assert not run.notices


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    """A certificate authority's file, and the context of a server on loopback that it has signed."""
    folder = tmp_path_factory.mktemp("company")

    def certify(name, *more):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
        command = ["openssl", "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *more]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)

    certify("ca", "-addext", "keyUsage=critical,keyCertSign")
    leaf = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    certify("server", "-CA", "ca.pem", "-CAkey", "ca.key", *leaf)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return folder / "ca.pem", context


@pytest.mark.parametrize("name", WIRES)
def test_a_companys_certificate_names_its_cure_and_the_cure_works(rig, monkeypatch, company, name):
    authority, tls = company
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.with_name("mistyped.pem")))
    with ScriptedServer([DONE], WIRES[name], tls) as server:
        run = rig(server)
        with pytest.raises(ModelSetupError, match=r"set SSL_CERT_FILE.*mistyped.pem, which is not a file"):
            run.run()
        assert not run.notices and not server.requests
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        assert rig(server).run() == "done"


@pytest.mark.parametrize("name", WIRES)
def test_a_key_in_a_task_reaches_neither_the_trace_nor_the_model(rig, name):
    with ScriptedServer([DONE], WIRES[name]) as server:
        run = rig(server)
        run.run(message=f"Use {KEY}.")
    assert run.trace[0]["request"]["messages"][1]["content"] == "Use [key hidden]."
    assert KEY not in json.dumps(server.requests[0].body)


def test_read_file_is_offered_only_once_there_is_a_file_and_never_in_mid_conversation(rig):
    def refuse(arguments):
        if arguments.text == "done":
            return FINISH.run(arguments)
        raise ToolError("A fault.\n" * int(arguments.text))

    replies = [call("finish", text="1"), call("finish", text="3000"), DONE]
    with ScriptedServer(replies) as server:
        only = Tool("finish", "Finish.", ECHO.arguments, refuse)
        assert Conversation(rig(server).models, "validator", "Be brief.", [only]).ask("Go.") == "done"
    sent = [(request.turn, request.tools) for request in server.requests]
    assert sent == [(0, ["finish"]), (1, ["finish"]), (0, ["finish", "read_file"])]
    assert_append_only(server.requests)
