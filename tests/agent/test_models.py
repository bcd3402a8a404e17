import json
import random
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_rig import DONE, KEY, assert_append_only, eventually, returning
from litellm_copy import install_litellm
from nbagents.agent.redaction import HIDDEN, Redactor
from nbagents.errors import BudgetError, InputError, ModelError, ModelSetupError, Stopped
from nbagents.events import Streamed
from provider_wires import WIRES
from scripted_server import Call, Fault, ScriptedServer, call


def test_an_address_alone_is_enough_and_gets_no_real_key(rig):
    with ScriptedServer([DONE, DONE]) as server:
        run = rig(api_base=server.api_base)
        run.run()
        rig(server).run()
    assert [KEY in request.headers["authorization"] for request in server.requests] == [False, True]
    assert run.calls[0].cost is None
    assert run.models.price("coder", 1000, 1000) is None


@pytest.mark.parametrize("name", ["openai", "anthropic", "gemini"])
def test_a_named_endpoint_needs_no_key(rig, monkeypatch, name):
    monkeypatch.delenv(f"{name.upper()}_API_KEY")
    with ScriptedServer([DONE], WIRES[name]) as server:
        assert rig(server).run() == "done"


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"model": "anthropic/claude-sonnet-5-5"}, "Set ANTHROPIC_API_KEY"),
        ({"model": "no-such-model"}, "PROVIDER/NAME"),
        ({"api_base": "localhost:8080"}, "must be a URL"),
        ({"api_base": "http://[broken"}, "must be a URL"),
    ],
)
def test_a_model_that_cannot_be_called_is_reported_without_a_call(rig, monkeypatch, options, cure):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(ModelSetupError, match=cure):
        rig(**options).models.window("coder")


def test_each_role_can_have_its_own_model(rig):
    with ScriptedServer([DONE]) as usual, ScriptedServer([DONE], WIRES["anthropic"]) as other:
        run = rig(usual, role_model={"auditor": other.model}, role_api_base={"auditor": other.api_base})
        run.run(role="auditor")
        run.run(role="coder")
    assert [made.model for made in run.calls] == [other.model, usual.model]
    assert run.models.describe() == [
        f"{usual.model} at {usual.api_base}",
        f"{other.model} at {other.api_base}",
    ]


def test_credentials_in_an_address_are_not_shown(rig):
    models = rig(api_base="http://ann:pass-word-1@127.0.0.1:9/v1?key=query-key-1").models
    assert models.describe() == ["openai/local at http://127.0.0.1:9/v1"]
    assert models.mask("pass-word-1 query-key-1") == f"{HIDDEN} {HIDDEN}"


def test_a_login_that_the_provider_would_drop_is_refused(rig):
    with ScriptedServer([]) as server, pytest.raises(ModelSetupError, match="as openai/NAME"):
        rig(model="hosted_vllm/x", api_base=server.api_base.replace("//", "//ann:secret@")).run()


@pytest.mark.parametrize(
    ("wire", "key"), [("openai", f"{KEY}\r"), ("openai", f"“{KEY}”"), ("anthropic", f"“{KEY}”")]
)
def test_a_key_that_no_header_can_hold_is_not_retried(rig, monkeypatch, wire, key):
    monkeypatch.setenv(f"{wire.upper()}_API_KEY", key)
    with ScriptedServer([], WIRES[wire]) as server:
        run = rig(server)
        with pytest.raises(ModelSetupError, match="line break or curly quotes") as error:
            run.run()
    assert (run.notices, KEY in str(error.value)) == ([], False)


def test_a_login_in_a_providers_own_variable_is_not_retried(rig, monkeypatch):
    with ScriptedServer([]) as server:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
            monkeypatch.setenv(name, server.api_base.replace("//", "//ann:secret@"))
        run = rig(model=server.model)
        with pytest.raises(ModelSetupError, match="must be given as --api-base"):
            run.run()
    assert run.notices == []


def test_a_key_that_a_server_or_a_tool_echoes_goes_nowhere(rig):
    replies = [Fault(500, f"Bad {KEY}"), [f"a {KEY} b", call("fetch", text="")], call("finish", text=KEY)]
    with ScriptedServer(replies) as server:
        run = rig(server)
        assert run.run(returning(f"{KEY}\n" * 3000)) == HIDDEN
    assert run.streamed == f"a {HIDDEN} b"
    stored = "".join(path.read_text() for path in run.folder.rglob("*.*"))
    assert KEY not in f"{stored} {run.events} {server.requests[-1].body}"


def test_only_keys_are_hidden(monkeypatch):
    harmless = {"PARTITION_KEY": "customer_id", "A_API_KEY": "anything", "B_TOKEN_FILE": "data/sales.csv"}
    for name, value in {**harmless, "HF_TOKEN": "hf_12345678"}.items():
        monkeypatch.setenv(name, value)
    assert list(map(Redactor([]), [*harmless.values(), "hf_12345678"])) == [*harmless.values(), HIDDEN]


@given(st.integers(1, 40))
def test_a_key_is_hidden_however_a_stream_splits_it(width):
    redact, text = Redactor([]), f"dummy-{KEY} d {KEY}{KEY} du"
    redact.learn([KEY])
    shown = held = ""
    for start in range(0, len(text), width):
        ready, held = redact.split_stream(held + text[start : start + width])
        shown += ready
    assert shown + held == text.replace(KEY, HIDDEN)


def test_the_trace_survives_a_line_that_a_kill_cut_short(rig):
    with ScriptedServer([Call("finish", '{"text": "done"}')]) as server:
        run = rig(server)
        (run.folder / "trace.jsonl").write_text('{"request": ')
        run.run(message="A broken name: \udcff")
    lines = (run.folder / "trace.jsonl").read_text().splitlines()
    assert json.loads(lines[1])["request"]["messages"] == server.requests[0].messages


@pytest.mark.parametrize(
    "fault",
    [
        lambda: Fault(429, retry_after=120),
        lambda: Fault(503, retry_after=formatdate(time.time() + 120, usegmt=True)),
        lambda: Fault(429, 'Quota. "retryDelay": "120s"'),
    ],
)
def test_the_wait_that_a_provider_asks_for_is_shown_and_can_be_stopped(rig, fault):
    with ScriptedServer(lambda _: fault()) as server:
        run = rig(server)
        watcher = run.stop_when(lambda: run.notices)
        with pytest.raises(Stopped):
            run.run()
        watcher.join()
    assert 100 < float(run.notices[0].split()[-2]) <= 120
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("fault", "cure", "requests"),
    [
        (Fault(503), "Resume the run later", 3),
        (Fault(429, retry_after=7200), "a wait of 7,200 s", 1),
        (Fault(429, "You exceeded your quota.", code="insufficient_quota"), "Add credit", 1),
        (Fault(429, "Monthly cap.", code="enforced_spend_limit_reached"), "Add credit", 1),
        (Fault(400, "Unsupported value."), "Unsupported value. Resume", 1),
        (Fault(400, "API key not valid."), "Set OPENAI_API_KEY", 1),
    ],
)
def test_a_lasting_fault_gives_its_cause_and_cure(rig, fault, cure, requests):
    with ScriptedServer(lambda _: fault) as server, pytest.raises(ModelError, match=cure):
        rig(server, model_retries=2).run()
    assert len(server.requests) == requests


def test_an_outage_does_not_use_up_the_retry_of_an_empty_reply(rig):
    with ScriptedServer([Fault(503), Fault(503), "", DONE]) as server:
        run = rig(server, model_retries=2)
        assert run.run(max_turns=1) == "done"
    assert len(run.notices) == 3


def test_a_server_that_is_not_running_is_reported_quickly(rig):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        run = rig(api_base=f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        with pytest.raises(ModelError, match="server is running"):
            run.run()
    assert len(run.notices) == 1


@pytest.mark.parametrize("failure", [Fault(503), ""])
def test_the_fallback_takes_over_in_a_fresh_conversation(rig, failure):
    with (
        ScriptedServer(lambda sent: failure if sent.turn else call("echo", text="so far")) as first,
        ScriptedServer([DONE, DONE]) as second,
    ):
        run = rig(first, model_retries=1, fallback_model="openai/spare", fallback_api_base=second.api_base)
        assert run.run() == "done"
        tried = len(first.requests)
        assert run.run() == "done"
    assert len(first.requests) == tried
    assert second.requests[0].turn == 0 and "so far" in second.requests[0].last
    assert sum("openai/spare takes over" in notice for notice in run.notices) == 1


def test_a_fallback_that_fails_too_ends_the_run(rig):
    with ScriptedServer(lambda _: Fault(503)) as server, pytest.raises(ModelError, match="openai/spare"):
        rig(server, model_retries=0, fallback_model="openai/spare", fallback_api_base=server.api_base).run()


def test_twenty_conversations_finish_though_three_calls_in_ten_fail(rig):
    luck = random.Random(7)
    faults = [Fault(429), Fault(502), Fault(kind="dropped"), Fault(kind="ended", after="so"), ""]

    def reply(request):
        if luck.random() < 0.3:
            return luck.choice(faults)
        return DONE if request.turn > 1 else call("echo", text="a")

    with ScriptedServer(reply) as server:
        assert [rig(server).run() for _ in range(20)] == ["done"] * 20
    assert_append_only(server.requests)


@pytest.mark.parametrize(
    ("cap", "spent"),
    [
        ({"max_calls": 5}, lambda made: 1),
        ({"max_tokens": 3000}, lambda made: made.input_tokens + made.output_tokens),
        ({"max_cost": 0.02}, lambda made: made.cost),
    ],
)
def test_parallel_steps_stop_at_a_cap_and_a_higher_one_resumes(rig, cap, spent):
    ((name, most),) = cap.items()

    def work(step):
        with pytest.raises(BudgetError, match=f"--{name.replace('_', '-')} {most}"):
            run.run(step=step, max_turns=50)

    with ScriptedServer(lambda _: call("echo", text="a"), WIRES["anthropic"]) as server:
        run = rig(server, **cap)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    assert most / 5 < sum(map(spent, run.calls)) <= most
    assert len(run.calls) == len(server.requests)
    with ScriptedServer([DONE], WIRES["anthropic"]) as server:
        with pytest.raises(BudgetError):
            rig(server, earlier=run.calls * 2, **cap).run()
        assert rig(server, earlier=run.calls, **{name: most * 2}).run() == "done"


def test_a_cost_cap_is_refused_where_a_price_is_unknown(rig):
    with ScriptedServer([], WIRES["anthropic"]) as server:
        with pytest.raises(InputError, match=r"--max-cost.*openai/other is unknown"):
            rig(server, role_model={"auditor": "openai/other"}, max_cost=5).run()
        assert not server.requests


def test_a_process_is_left_as_it_was_found(tmp_path):
    (tmp_path / ".env").write_text("PLANTED=1")
    script = Path(__file__).with_name("footprint.py")
    site = install_litellm(tmp_path / "site", "missing")
    # Under -c, as in a kernel, dotenv looks in the working folder.
    done = subprocess.run(
        [sys.executable, "-B", "-c", script.read_text(), str(script.parents[1]), str(site)],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.stderr == ""
    assert json.loads(done.stdout) == {
        "imported_early": False,
        "environment_changed": [],
        "other_addresses": [],
        "threads": [],
        "new_open_files": 0,
    }


def test_an_interrupt_ends_the_call_like_a_stop(rig):
    def interrupt(event):
        if isinstance(event, Streamed):
            raise KeyboardInterrupt

    with ScriptedServer([Fault(kind="silent", after="half a")]) as server:
        run = rig(server)
        run.notify = interrupt
        with pytest.raises(KeyboardInterrupt):
            run.run()
        assert eventually(lambda: server.connections == 0, 5)
