import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_rig import DONE, assert_append_only, returning
from nbagents.agent import count_tokens, shorten
from nbagents.errors import InputError, ModelError
from scripted_server import Fault, ScriptedServer, call

PLAN = "The plan:\n" + "".join(f"{number}. Look at column {number}.\n" for number in range(40))
SKILL = "The skill:\n" + "Compare like with like. " * 50


def path_in(text):
    return re.findall(r"read_file (\S+\.txt)", text)[-1]


def long_job(turns, window=None, refuse=None, size=150):
    """Loads a skill, then echoes; a request without tools is for a summary."""
    replies = iter(
        [call("fetch", text=""), *(call("echo", text=f"t{n} " * size) for n in range(turns)), DONE]
    )

    def reply(request):
        if window and request.tokens > window:
            return refuse
        return next(replies) if request.tools else "SUMMARY"

    return reply


@given(st.text(st.sampled_from("a 1\n매😀."), max_size=50), st.integers(1, 300), st.integers(0, 200))
def test_shortened_text_is_within_its_limit(piece, times, limit):
    text = piece * times
    short = shorten(text, limit)
    assert count_tokens(short) <= limit
    head, gap, tail = short.partition("[… shortened …]")
    assert text.startswith(head[:-1]) and text.endswith(tail[1:]) if gap else short in (text, "")


def test_tokens_are_cl100k_and_any_text_can_be_counted():
    assert count_tokens("hello world") == 2
    assert count_tokens("<|endoftext|> \ud800" + " " * 1_000_000) > 0


def test_twenty_megabytes_leave_the_next_request_small_and_stay_readable(rig):
    printed = "".join(f"row {number} {'x' * 90}\n" for number in range(200_000))

    def reply(request):
        if request.turn == 0:
            return call("fetch", text="")
        path = path_in(request.text)
        asks = [{"search": "ROW 123456 "}, {"offset": 123_456}]
        return call("read_file", path=path, **asks[request.turn - 1]) if request.turn < 3 else DONE

    with ScriptedServer(reply) as server:
        run = rig(server)
        run.run(returning(printed))
    _, preview, found, page = server.requests
    assert preview.tokens < 1400
    assert preview.last.startswith("row 0 ") and "row 199999 " in preview.last
    assert (run.folder / path_in(preview.last)).read_text() == printed
    assert found.last.startswith("123457: row 123456 ")
    assert page.last.startswith("row 123456 ") and count_tokens(page.last) <= 2000


def test_paging_reaches_all_of_one_long_line(rig):
    line = " ".join(f"값{number}" for number in range(700))

    def reply(request):
        if request.turn == 0:
            return call("fetch", text="")
        more = re.search(r"\[more at offset (\d+)\]$", request.last)
        if more or request.turn == 1:
            return call("read_file", path=path_in(request.text), offset=int(more[1]) if more else 0)
        return DONE

    with ScriptedServer(reply) as server:
        rig(server, tool_result_limit=600).run(returning(line))
    assert "".join(re.sub(r"\n|\[more.*", "", request.last) for request in server.requests[2:]) == line


def test_read_file_reaches_only_what_it_was_given(rig, tmp_path):
    folder, skills = tmp_path / "run", tmp_path / "skills"
    for path in ("run/results/a.txt", "run/code/a.py", "run/results2/a.txt", "skills/a.md", "secret.txt"):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(f"inside {path}")
    (folder / "results/link.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "results/up").symlink_to(folder / "code")
    (folder / "results/loop").symlink_to(folder / "results/loop")
    (folder / "results/a.png").write_bytes(b"\x89PNG\0\0\0")
    (folder / "planted").symlink_to(tmp_path)
    allowed = ["results/a.txt", "code/../results/a.txt", str(skills / "a.md")]
    refused = [
        *("code/a.py", "results/../code/a.py", "results2/a.txt", "../secret.txt", "trace.jsonl", "results"),
        *("results/link.txt", "results/up/a.py", "results/loop", "planted/secret.txt", "a\0b", "x" * 5000),
        *(str(tmp_path / "secret.txt"), f"{skills}/../secret.txt", "results/a.png"),
    ]
    with ScriptedServer([[call("read_file", path=path) for path in allowed + refused], DONE]) as server:
        rig(server).run(readable=[folder / "results", folder / "planted", skills])
    results = [message["content"][:6] for message in server.requests[1].messages[3:]]
    assert results == ["inside"] * len(allowed) + ["Error:"] * len(refused)


def test_one_conversation_cannot_read_what_another_offloaded(rig):
    with ScriptedServer([call("fetch", text=""), DONE]) as server:
        rig(server).run(returning("the Coder's value " * 5000))
    path = path_in(server.requests[1].last)
    with ScriptedServer([call("read_file", path=path), DONE]) as server:
        rig(server).run(role="validator", message=f"read_file {path}")
    assert "not yours" in server.requests[1].last


def test_a_long_request_is_offloaded_and_readable_after_a_resume(rig):
    request = "\n".join(f"Wish {number}" for number in range(5000))
    with ScriptedServer(
        lambda sent: DONE if sent.turn else call("read_file", path=path_in(sent.last), search="Wish 2500")
    ) as server:
        short = rig(server).models.offload_request(request)
        rig(server).run(message=short)
        assert count_tokens(rig(server, context_window=4096).models.offload_request(request)) < 700
        assert rig(server).models.offload_request("Why?") == "Why?"
    assert count_tokens(short) <= 6000
    assert server.requests[1].last == "2501: Wish 2500"


@pytest.mark.parametrize(
    ("options", "most"),
    [({"context_window": 4096}, 3100), ({"context_window": 8192}, 7000), ({"context_limit": 5000}, 5050)],
)
def test_a_long_job_is_summarised_within_its_window(rig, options, most):
    with ScriptedServer(long_job(25)) as server:
        run = rig(server, **options)
        assert run.run(returning(SKILL, keep=True), message=PLAN, max_turns=30) == "done"
    assert max(request.tokens for request in server.requests) <= most
    assert_append_only(server.requests)
    openings = [request.last for request in server.requests[1:] if request.tools and not request.turn]
    assert 2 <= len(openings) <= 13
    for opening in openings:
        assert opening.startswith(PLAN) and opening.count(SKILL) == 1 and "SUMMARY" in opening
        assert 1 <= len(re.findall(r"^\[(assistant|tool)\]", opening, re.MULTILINE)) <= 10
    stored = "".join(path.read_text() for path in (run.folder / "conversation_history").iterdir())
    assert all(f"t{number} " * 150 in stored + server.requests[-1].text for number in range(25))


def test_a_later_task_and_what_was_summarised_outlive_a_fresh_start(rig, tmp_path):
    (tmp_path / "prompt.md").write_text("Sum it up my way.")
    replies = iter([DONE, *(call("echo", text=f"t{number} " * 200) for number in range(6))])

    def reply(request):
        if not request.tools:
            assert request.system.startswith("Sum it up my way.")
            return "SUMMARY"
        if "SUMMARY" not in request.text:
            return next(replies)
        return DONE if request.turn else call("read_file", path=path_in(request.last), search="t0")

    with ScriptedServer(reply) as server:
        conversation = rig(server, context_window=4096, summary_prompt=tmp_path / "prompt.md").talk()
        conversation.ask("First.")
        conversation.ask("Mend the total.")
    assert server.requests[-2].last.startswith("First.\n\nMend the total.")
    assert "t0 t0" in server.requests[-1].last


def test_a_missing_summary_prompt_is_named_before_anything_is_spent(rig, tmp_path):
    with ScriptedServer([]) as server, pytest.raises(InputError, match="--summary-prompt"):
        rig(server, summary_prompt=tmp_path / "absent.md").run()


@pytest.mark.parametrize(
    "refusal",
    [
        Fault(400, "request (5000 tokens) exceeds the available context size (4096 tokens)"),
        Fault(400, "Too big.", code="context_length_exceeded"),
        Fault(413, "Payload too large"),
        Fault(429, "Request too large for m on tokens per min (TPM): Limit 4096, Requested 5000."),
    ],
)
def test_an_unknown_window_is_learnt_from_one_overflow(rig, refusal):
    with ScriptedServer(long_job(15, 4096, refusal)) as server:
        run = rig(server)
        assert run.run(returning(SKILL, keep=True), message=PLAN, max_turns=30) == "done"
    assert sum(request.tokens > 4096 for request in server.requests) == 1
    assert run.models.window("planner") <= 3072


def test_a_first_message_too_big_for_the_window_is_offloaded(rig):
    with ScriptedServer([DONE]) as server:
        run = rig(server, context_window=4096)
        run.run(message=PLAN * 30)
    assert server.requests[0].tokens < 3072
    assert (run.folder / path_in(server.requests[0].last)).read_text() == PLAN * 30


def test_a_first_message_above_the_working_limit_stays_whole(rig):
    with ScriptedServer([call("echo", text="a"), DONE]) as server:
        rig(server, context_limit=2048).run(message=PLAN * 30)
    assert server.requests[1].messages[1]["content"] == PLAN * 30
    assert server.requests[1].turn == 1


def test_a_window_that_holds_nothing_is_reported(rig):
    with ScriptedServer(lambda _: Fault(400, "Too big.", code="context_length_exceeded")) as server:
        with pytest.raises(ModelError, match=r"too small.*--context-window"):
            rig(server).run(message=PLAN)
        assert len(server.requests) <= 7
