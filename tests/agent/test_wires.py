"""Every provider's wire format, through litellm."""

import json
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import pytest

from agent_rig import DONE, FINISH, KEY, eventually
from nbagents.errors import GaveUp, ModelError, ModelSetupError, Stopped
from provider_wires import WIRES
from scripted_server import Call, Fault, Reply, ScriptedServer, call

OVERFLOWS = {
    "openai": Fault(400, "Your input is too big.", code="context_length_exceeded"),
    "responses": Fault(400, "Your input exceeds the context window.", code="context_length_exceeded"),
    "anthropic": Fault(400, "prompt is too long: 9000 tokens > 4096 maximum"),
    "bedrock": Fault(400, "Input is too long for requested model."),
    "gemini": Fault(400, "The input token count (9000) exceeds the maximum number of tokens allowed (4096)."),
    "ollama": Fault(400, "the input length exceeds the context length"),
}


def wires(*names):
    return pytest.mark.parametrize("wire", [WIRES[name] for name in names], ids=names)


every_wire = wires(*WIRES)
every_format = wires(*OVERFLOWS)


@every_wire
def test_a_conversation_is_streamed_counted_and_traced(rig, wire):
    first = ["Looking at 매출.", call("echo", text="one"), call("echo", text="two")]
    with ScriptedServer([first, DONE], wire) as server:
        run = rig(server)
        assert run.run(step=3) == "done"
    assert run.streamed == "Looking at 매출."
    assert [made.input_tokens for made in run.calls] == [wire.input_tokens(sent) for sent in server.requests]
    assert {(made.role, made.step) for made in run.calls} == {("coder", 3)}
    assert [len(line["request"]["messages"]) for line in run.trace[::2]] == [2, 5]
    assert [message["content"] for message in run.trace[2]["request"]["messages"][3:]] == ["one", "two"]
    assert run.trace[0]["request"]["tools"][0] == FINISH.schema
    assert run.trace[1]["reply"]["message"]["content"] == "Looking at 매출."
    assert json.dumps(server.requests[1].body).count("two") == 2


@every_wire
def test_a_login_in_the_address_is_sent_as_basic_authentication_and_never_shown(rig, wire):
    token = b64encode("ann:p@ß/1".encode()).decode()
    with ScriptedServer([DONE, Fault(401, f"Who is {token}?")], wire) as server:
        run = rig(server, api_base=server.api_base.replace("//", "//ann:p%40ß%2F1@"))
        assert run.run() == "done"
        with pytest.raises(ModelSetupError, match="Check the user and password") as refused:
            run.run()
    assert [request.headers["authorization"] for request in server.requests] == [f"Basic {token}"] * 2
    shown = f"{refused.value} {run.trace} {run.events}"
    assert token not in shown and "ann:" not in shown


@every_wire
def test_faults_that_pass_are_retried_with_the_same_request(rig, wire):
    faults = [
        Fault(429, retry_after=0.2),
        Fault(500),
        Fault(529, "Overloaded"),
        Fault(408),
        Fault(kind="dropped"),
        Fault(kind="dropped", after="half a"),
        Fault(kind="ended", after="half a"),
    ]
    with ScriptedServer([*faults, DONE], wire) as server:
        run = rig(server, model_retries=len(faults))
        assert run.run() == "done"
    assert [sent.body for sent in server.requests] == [server.requests[0].body] * 8
    assert "again in 0.2 s" in run.notices[0]
    assert len(run.notices) == len(faults)
    assert len(run.calls) == 3, "the two replies that broke off are billed"


@every_format
def test_a_silent_connection_times_out(rig, wire):
    with ScriptedServer([Fault(kind="silent"), Fault(kind="silent", after="half a")], wire) as server:
        with pytest.raises(ModelError, match=r"(?i)time"):
            rig(server, model_timeout=1, model_retries=1).run()
        assert len(server.requests) == 2


@every_format
@pytest.mark.parametrize("after", [None, "half a"])
def test_stop_ends_a_silent_call_and_closes_its_socket(rig, wire, after):
    with ScriptedServer([Fault(kind="silent", after=after)], wire) as server:
        run = rig(server)
        watcher = run.stop_when(lambda: run.streamed if after else server.requests)
        with pytest.raises(Stopped):
            run.run()
        assert time.monotonic() - run.stopped_at < 2
        watcher.join()
        assert eventually(lambda: server.connections == 0, 5)


@every_wire
@pytest.mark.parametrize(
    ("status", "cure"), [(401, "refused the key"), (403, "refused the key"), (404, "not found.*--model")]
)
def test_what_cannot_succeed_stops_at_once_and_hides_the_key(rig, wire, status, cure, capfd):
    with ScriptedServer([Fault(status, f"No: {KEY} is wrong")], wire) as server:
        run = rig(server, fallback_api_base=server.api_base)
        with pytest.raises(ModelSetupError, match=cure) as raised:
            run.run()
    assert "No: [key hidden] is wrong." in str(raised.value)
    assert raised.value.__context__ is None
    assert KEY not in f"{run.trace} {run.events}"
    assert tuple(capfd.readouterr()) == ("", "")


@every_wire
def test_an_empty_reply_is_retried_and_then_nudged(rig, wire):
    with ScriptedServer(["", "", DONE], wire) as server:
        assert rig(server).run() == "done"
    assert server.requests[0].body == server.requests[1].body
    assert "Call finish or echo." in json.dumps(server.requests[2].body)


@wires("openai", "responses", "anthropic", "bedrock", "gemini")
def test_a_refusal_is_not_retried(rig, wire):
    with ScriptedServer([Reply("I can't help.", finish="content_filter")], wire) as server:
        with pytest.raises(GaveUp, match=r"refused.*I can't help"):
            rig(server).run()
        assert len(server.requests) == 1


@wires("openai", "responses", "anthropic", "bedrock")
@pytest.mark.parametrize("finish", ["length", None])
def test_a_call_that_is_cut_off_is_never_run(rig, wire, finish):
    broken = Reply(calls=[Call("finish", '{"text": "half a scr')], finish=finish)
    with ScriptedServer([broken, DONE], wire) as server:
        assert rig(server).run() == "done"
    assert "cut off" in json.dumps(server.requests[1].body)


@pytest.mark.parametrize("name", OVERFLOWS)
def test_an_overflow_starts_a_smaller_conversation(rig, name):
    replies = iter([*(call("echo", text=f"word{n} " * 400) for n in range(5)), OVERFLOWS[name]])
    with ScriptedServer(lambda _: next(replies, DONE), WIRES[name]) as server:
        assert rig(server).run() == "done"
    refused, last = (len(json.dumps(server.requests[place].body)) for place in (5, -1))
    assert last < refused / 2


@wires("anthropic", "bedrock", "gemini")
def test_thinking_goes_back_with_its_signature(rig, wire):
    thought = Reply(calls=[call("echo", text="a")], thinking="Hmm.", signature="c2lnbmVk")
    with ScriptedServer([thought, DONE], wire) as server:
        rig(server).run()
    assert '"c2lnbmVk"' in json.dumps(server.requests[1].body)


@pytest.mark.parametrize(("name", "mark"), [("anthropic", "cache_control"), ("bedrock", "cachePoint")])
def test_claude_gets_two_cache_marks_and_its_cache_is_priced(rig, name, mark):
    replies = [Reply(calls=[call("echo", text="a")], cache_written=150), Reply(calls=[DONE], cached=150)]
    with ScriptedServer([*replies, DONE, DONE], WIRES[name]) as server:
        run = rig(server)
        run.run()
        run.run(role="planner")
        rig(server, cache=False).run()
    assert [json.dumps(sent.body).count(mark) for sent in server.requests] == [2, 2, 0, 0]
    wrote, read = run.calls[:2]
    assert (wrote.cache_write_tokens, read.cache_read_tokens) == (150, 150)
    assert wrote.cost > run.models.price("coder", wrote.input_tokens, wrote.output_tokens)
    assert 0 < read.cost < run.models.price("coder", read.input_tokens, read.output_tokens)


@wires("openai", "responses", "azure", "gemini")
def test_other_models_get_no_marks_but_report_cache_reads(rig, wire):
    with ScriptedServer([Reply(calls=[DONE], cached=50)], wire) as server:
        run = rig(server)
        run.run()
    assert "cache" not in json.dumps(server.requests[0].body).lower()
    assert run.calls[0].cache_read_tokens == 50


def test_ollama_is_told_the_window_on_its_chat_route(rig):
    with ScriptedServer([DONE], WIRES["ollama"]) as server:
        rig(server, model="ollama/qwen-unlisted", context_window=8192).run()
    assert server.requests[0].path == "/api/chat"
    assert server.requests[0].body["options"]["num_ctx"] == 8192


@every_wire
def test_parallel_calls_do_not_disturb_each_other(rig, wire):
    def reply(request):
        time.sleep(0.05)
        return DONE

    with ScriptedServer(reply, wire) as server, ThreadPoolExecutor(4) as pool:
        run = rig(server, model_retries=0)
        assert list(pool.map(lambda step: run.run(step=step), range(8))) == ["done"] * 8
    assert len(run.trace) == 16


@pytest.mark.parametrize(
    "model",
    ["groq/x", "deepseek/x", "openrouter/a/x", "hosted_vllm/x", "azure/x", "azure_ai/x", "Qwen/Qwen3-8B"],
)
def test_other_providers_work_and_hang_up(rig, monkeypatch, model):
    monkeypatch.setenv("AZURE_API_KEY", KEY)
    monkeypatch.setenv("AZURE_AI_API_KEY", KEY)
    with ScriptedServer([DONE]) as server:
        assert rig(server, model=model).run() == "done"
        assert eventually(lambda: server.connections == 0, 5)
