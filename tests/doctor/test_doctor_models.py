"""The doctor's call to each model, against servers on loopback."""

import socket
import ssl
import subprocess

import pytest

from nbagents.doctor.model_checks import check_main_model_is_set, check_model
from nbagents.events import RunUI
from nbagents.settings import Settings
from scripted_server import Fault, ScriptedServer, call

KEY = "sk-doctor-0123456789abcdef"
CONFIRM = call("confirm", word="ready")
IN_TEXT = '{"tool": "confirm", "arguments": {"word": "ready"}}'


def diagnose(**options):
    settings = Settings(**options)
    [address] = settings.model_uses
    [found] = check_model(settings, *address, RunUI())
    return found


def ask(reply, **options):
    with ScriptedServer(reply) as server:
        return diagnose(**{"model": server.model, "api_base": server.api_base, **options}), server.requests


def test_a_working_model_gets_one_small_request():
    found, [request] = ask([CONFIRM])
    assert (found.status, found.facts["tools"], found.facts["price_known"]) == ("ok", "native", False)
    assert request.tokens < 250 and "price is unknown" in found.message and found.facts["seconds"] >= 0


def test_a_listed_model_has_a_price_and_is_not_taken_to_call_natively_on_trust():
    found, _ = ask([IN_TEXT], model="openai/gpt-4o")
    assert (found.status, found.facts["tools"], found.facts["price_known"]) == ("warning", "text", True)


@pytest.mark.parametrize(
    ("fault", "cure"),
    [
        (Fault(401, f"Incorrect API key provided: {KEY}"), "OPENAI_API_KEY"),
        (Fault(404, "No such model", code="model_not_found"), "--model"),
        (Fault(429, "No money", code="insufficient_quota"), "credit"),
        (Fault(429, "Slow down", retry_after=120), "later"),
        (Fault(503, "Overloaded"), "later"),
    ],
)
def test_a_fault_comes_with_its_cure_after_one_request(fault, cure, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    found, [_] = ask(lambda request: fault)
    assert found.status == "failed" and cure in found.message + found.cure and KEY not in repr(found)


def test_a_server_that_is_down():
    with socket.socket() as held:  # Bound, so that nobody else has the port, but not listening.
        held.bind(("127.0.0.1", 0))
        found = diagnose(api_base=f"http://127.0.0.1:{held.getsockname()[1]}/v1?key=hunter2-hunter2")
    assert found.status == "failed" and "running" in found.message + found.cure
    assert "hunter2" not in repr(found)


def test_a_certificate_that_no_known_authority_signed(tmp_path):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
    command = ["openssl", "req", "-x509", *key, "-subj", "/CN=company", "-out", "server.pem"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "server.pem", tmp_path / "key.pem")
    with ScriptedServer([], tls=tls) as server:
        found = diagnose(api_base=server.api_base)
    assert found.status == "failed" and "SSL_CERT_FILE" in found.message


def test_a_missing_key_names_its_variable():
    found, [_] = ask([Fault(401, "No key")])
    assert found.status == "failed" and "OPENAI_API_KEY" in found.message


def test_a_silent_server_is_given_up_on():
    found, [_] = ask(lambda request: Fault(kind="silent"), model_timeout=0.3)
    assert found.status == "failed" and "--model-timeout" in found.message + found.cure


def test_an_address_that_is_no_url():
    found = diagnose(api_base="http://[ann:hunter2")
    assert found.status == "failed" and "must be a URL" in found.message and "hunter2" not in repr(found)


def test_a_server_that_rejects_tools_works_with_them_in_text():
    def reply(request):
        return Fault(400, "This model does not support tools") if request.tools else IN_TEXT

    found, _ = ask(reply)
    assert (found.status, found.facts["tools"]) == ("warning", "text") and "--tool-calls text" in found.cure
    found, [_] = ask(reply, tool_calls="text")
    assert found.status == "ok"


def test_a_model_that_only_chats_fails_unless_it_is_set_to_be_plain():
    found, requests = ask(lambda request: "Hello!")
    assert found.status == "failed" and "--tool-calls plain" in found.cure and len(requests) == 3
    found, [request] = ask(lambda request: "Hello!", tool_calls="plain")
    assert (found.status, found.facts["tools"], request.tools) == ("ok", "plain", [])


def test_no_model_is_no_failure_but_a_role_with_no_main_model_is_warned_of():
    [unset] = check_main_model_is_set(Settings())
    assert unset.status == "absent" and "NBAGENTS_MODEL" in unset.cure
    [partly] = check_main_model_is_set(Settings(role_model={"coder": "openai/x"}))
    assert partly.status == "warning"


def test_the_fallback_does_not_cover_for_the_main_model():
    with ScriptedServer([Fault(503)]) as main, ScriptedServer([]) as spare:
        settings = Settings(api_base=main.api_base, fallback_api_base=spare.api_base)
        [found] = check_model(settings, "openai/local", main.api_base, RunUI())
    assert found.status == "failed" and not spare.requests
