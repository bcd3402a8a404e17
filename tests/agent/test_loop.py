import json
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from agent_rig import DONE, ECHO, FINISH, assert_append_only, returning
from nbagents.agent import Done, Tool, ToolError, count_tokens
from nbagents.agent.text_calls import find_call, instructions
from nbagents.errors import GaveUp, ModelError, Stopped
from nbagents.events import Working
from scripted_server import Call, Fault, Reply, ScriptedServer, call


class Step(BaseModel):
    """A docstring is for maintainers."""

    title: str
    after: list[int] = []
    size: Literal["small", "large"] = "small"


class Plan(BaseModel):
    steps: list[Step] = Field(description="In order.")
    note: str | None = None
    default: dict[str, str] = {}


PLAN = Tool("plan", "Plan.", Plan, Done)


def test_asking_again_only_appends(rig):
    with ScriptedServer([call("echo", text="a"), [DONE, call("echo", text="b")], DONE]) as server:
        run = rig(server)
        conversation = run.talk(step=2)
        assert [conversation.ask("One."), conversation.ask("Two.")] == ["done", "done"]
    assert [m["content"] for m in server.requests[2].messages[-3:]] == ["OK", "Not run.", "Two."]
    assert run.events[0] == Working("coder", 2)
    assert not {"temperature", "tool_choice"} & server.requests[0].body.keys()
    assert_append_only(server.requests)


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (call("shell", text="ls"), "No such tool. Call finish or echo or read_file."),
        (call("echo"), "text: Field required"),
        (Call("echo", "[1]"), "not a JSON object"),
        (call("echo", text="fail 1"), "Error: fail 1 failed"),
        (Reply(calls=[call("finish", text="seems whole")], finish="length"), "cut off"),
        (Reply("```\nhalf a script", finish="length"), "cut off"),
        ("I am thinking about it.", "Call finish or echo."),
    ],
)
def test_a_mistake_goes_back_to_the_model(rig, mistake, told):
    with ScriptedServer([mistake, DONE]) as server:
        assert rig(server).run() == "done"
    assert told in server.requests[1].last


@pytest.mark.parametrize("text", ['{"text": "a\nb"}', "{'text': 'a\\nb'}", json.dumps('{"text": "a\\nb"}')])
def test_arguments_that_are_nearly_json_are_read_and_replayed_as_json(rig, text):
    with ScriptedServer([Call("echo", text), DONE]) as server:
        rig(server).run()
    assert server.requests[1].last == "a\nb"
    assert json.loads(server.requests[1].messages[2]["tool_calls"][0]["function"]["arguments"])


@pytest.mark.parametrize(
    ("reply", "why", "requests"),
    [
        (lambda _: call("echo", text="fail"), "kept repeating.*fail failed", 3),
        (lambda request: call("echo", text=f"fail {request.turn}"), "did not finish in 7 turns", 7),
        (lambda _: "Hello!", "called no tool", 5),
        (lambda _: "", "called no tool", 6),
    ],
)
def test_a_model_that_gets_nowhere_is_given_up_on(rig, reply, why, requests):
    with ScriptedServer(reply) as server, pytest.raises(GaveUp, match=why):
        rig(server).run(max_turns=7)
    assert len(server.requests) == requests


def test_a_tool_that_raises_leaves_a_history_that_can_go_on(rig):
    def stop(_):
        raise Stopped

    with ScriptedServer([call("halt", text=""), DONE]) as server:
        conversation = rig(server).talk(Tool("halt", "", ECHO.arguments, stop))
        with pytest.raises(Stopped):
            conversation.ask("One.")
        conversation.ask("Two.")
    assert [m["role"] for m in server.requests[1].messages[2:]] == ["assistant", "tool", "user"]


def test_the_model_sees_masked_text_and_tools_get_the_real_one(rig):
    def mask(text):
        return text.replace("ann@example.com", "<email1>")

    def unmask(text):
        return text.replace("<email1>", "ann@example.com")

    replies = [call("fetch", text=""), call("echo", text="fail <email1>")]
    with ScriptedServer([*replies, call("plan", steps='[{"title": "<email1>"}]')]) as server:
        plan = rig(server, mask=mask, unmask=unmask).run(
            PLAN, returning("ann@example.com " * 9000), message="ann@example.com", system="ann@example.com"
        )
    assert plan.steps[0].title == "ann@example.com"
    assert "@" not in server.requests[-1].text


def test_schemas_hold_no_noise():
    assert PLAN.parameters == {
        "type": "object",
        "required": ["steps"],
        "properties": {
            "steps": {
                "type": "array",
                "description": "In order.",
                "items": {
                    "type": "object",
                    "required": ["title"],
                    "properties": {
                        "title": {"type": "string"},
                        "after": {"type": "array", "items": {"type": "integer"}},
                        "size": {"type": "string", "enum": ["small", "large"], "default": "small"},
                    },
                },
            },
            "note": {"type": "string"},
            "default": {"type": "object", "additionalProperties": {"type": "string"}},
        },
    }
    assert count_tokens(instructions([PLAN])) < count_tokens(json.dumps(PLAN.schema))


@pytest.mark.parametrize(
    "steps",
    [
        '[{"title": "2024", "after": "[1]"}]',
        {"title": 2024, "after": 1},
        ['{"title": "2024", "after": "1", "size": null}'],
        [{"title": "2024", "after": [1], "size": "Small "}],
    ],
)
def test_common_slips_in_arguments_are_mended(steps):
    assert PLAN.parse({"steps": steps}, str) == Plan(steps=[Step(title="2024", after=[1])])


def test_text_that_looks_like_json_stays_text():
    assert FINISH.parse({"text": '["a"]'}, str).text == '["a"]'


_keys = st.sampled_from(
    ["steps", "title", "after", "size", "note", "default", "tool", "arguments", "function"]
)
_values = st.recursive(
    st.none() | st.integers() | st.text("[]{}\"'1a", max_size=4) | _keys | st.just("plan"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_keys, inner, max_size=3),
)


@given(st.dictionaries(_keys, _values))
def test_any_arguments_give_a_value_or_a_tool_error(arguments):
    _, found = find_call(json.dumps(arguments), [PLAN, FINISH]) or ("", arguments)
    try:
        assert isinstance(PLAN.parse(found, str), Plan)
    except ToolError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("reply", "found"),
    [
        ("Here:\n```python\nx = {'a': 1}\n```\nIt prints\n```\n1\n```", ("finish", {"text": "x = {'a': 1}"})),
        ("````\n```sql\nSELECT 1\n```\n````", ("finish", {"text": "```sql\nSELECT 1\n```"})),
        ('```\nx = {"tool": "echo", "text": "a"}', ("finish", {"text": 'x = {"tool": "echo", "text": "a"}'})),
        ('{"tool": "echo", "arguments": {"text": "a"}}', ("echo", {"text": "a"})),
        ('<tool_call>{"name": "echo", "parameters": {"text": "a"}}</tool_call>', ("echo", {"text": "a"})),
        ('```json\n{"function": {"name": "echo", "arguments": "{}"}}\n```', ("echo", {})),
        ('```json\n{"steps": []}\n```', ("plan", {"steps": []})),
        ('{"tool": "finish", "arguments": {"text": "..."}}\n```\nx = 1\n```', ("finish", {"text": "x = 1"})),
        ('No call, though {"other": 1} and `x` are here.', None),
    ],
)
def test_calls_are_found_in_plain_text(reply, found):
    assert find_call(reply, [FINISH, ECHO, PLAN]) == found


def test_a_plain_reply_counts_as_a_call_unless_calls_must_be_native(rig):
    with ScriptedServer(["```\nx = 1\n```", "```\nx = 1\n```", DONE]) as server:
        assert rig(server).run() == "x = 1"
        assert rig(server, tool_calls="native").run() == "done"


@pytest.mark.parametrize(
    "rejection",
    [
        Fault(400, "registry.ollama.ai/library/gemma does not support tools"),
        Fault(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'),
        Fault(500, "tools param requires --jinja flag"),
        Fault(404, "No endpoints found that support tool use."),
        Fault(400, "This model doesn't support tool use in streaming mode."),
    ],
)
def test_a_provider_that_rejects_tools_gets_them_as_text_from_then_on(rig, rejection):
    def reply(request):
        if request.tools:
            return rejection
        return "```\ndone\n```" if request.turn else '{"tool": "echo", "arguments": {"text": "a"}}'

    with ScriptedServer(reply) as server:
        run = rig(server)
        assert [run.run(), run.run()] == ["done", "done"]
        assert [bool(request.tools) for request in server.requests] == [True, False, False, False, False]
        assert "- echo {text: string}: Echo." in server.requests[1].system
        assert server.requests[2].messages[-1] == {"role": "user", "content": "a"}
        assert_append_only(server.requests)
        with pytest.raises(ModelError, match="--tool-calls text"):
            rig(server, tool_calls="native").run()


def test_a_server_that_ignores_tools_gets_them_as_text(rig):
    with ScriptedServer(lambda request: "Hello!" if request.tools else "```\ndone\n```") as server:
        assert rig(server).run() == "done"
    assert_append_only(server.requests)


def test_an_endless_reply_is_cut_off(rig):
    replies = iter(["```\n" + "again and " * 5000])
    with ScriptedServer(lambda request: next(replies, DONE)) as server:
        assert rig(server, context_window=2048).run() == "done"
    assert "cut off" in server.requests[-1].last
