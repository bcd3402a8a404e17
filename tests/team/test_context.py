import json
import re

import pandas as pd
import pytest

from scripted_server import Fault, call
from scripted_team import ScriptedTeam, role_of, sales_frame, section


def looking_first(team, *calls):
    """The Totals step makes these calls before its final script."""

    def coder(request):
        if "Total the sales" not in request.text or not pending:
            return ScriptedTeam.coder(team, request)
        made = pending.pop(0)
        return made(request) if callable(made) else made

    pending = list(calls)
    return coder


def look(code):
    return call("write_and_execute", code=code, final=False)


def assert_append_only(run):
    """A request that holds a reply of the model's extends an earlier request, unchanged."""
    lines = map(json.loads, (run.folder / "trace.jsonl").read_text().splitlines())
    sent = [line["request"] for line in lines if "request" in line]
    continued = [r for r in sent if any(message["role"] == "assistant" for message in r["messages"])]
    assert continued
    for request in continued:
        last_reply = max(n for n, message in enumerate(request["messages"]) if message["role"] == "assistant")
        assert {**request, "messages": request["messages"][:last_reply]} in sent


def test_twenty_megabytes_of_output_leave_the_next_request_small_and_stay_readable(stage):
    def search(request):
        return call(
            "read_file", path=re.search(r"large_tool_results/\S+", request.last)[0], search="row 123456 "
        )

    stage.team.coder = looking_first(
        stage.team, look('for n in range(200_000): print("row", n, "x" * 90)'), search
    )
    run = stage.analyze()
    _, after_printing, after_search = [r for r in stage.requests("coder") if "Total the sales" in r.text]
    assert after_printing.tokens < 4000 and "row 199999" in after_printing.last
    assert "row 123456 xxx" in after_search.last
    assert_append_only(run)


def test_a_run_finishes_on_an_8k_window(stage):
    noise = "import hashlib\nfor n in range(60): print(hashlib.md5(b'%d' % n).hexdigest(), {})"
    stage.team.coder = looking_first(
        stage.team, *(look(noise.format(n) + "\n# padding" * 200) for n in range(6))
    )
    team = stage.team
    stage.server._reply = lambda request: (
        Fault(400, "maximum context length", "context_length_exceeded")
        if request.tokens > 8192
        else team(request)
    )
    run = stage.analyze(context_window=8192)
    assert run.summary()["audit"] == "pass"
    assert stage.requests("summariser") and list((run.folder / "conversation_history").iterdir())
    assert max(request.tokens for request in stage.server.requests) < 8192
    assert_append_only(run)


def test_a_long_request_and_two_thousand_columns_leave_requests_small(stage):
    wide = pd.concat([sales_frame(), pd.DataFrame({f"sensor_{n}": range(6) for n in range(2000)})], axis=1)
    stage.team.coder = looking_first(stage.team, call("find_columns", pattern="sensor_1999"))
    run = stage.analyze(
        "Where can we grow? " + "Some background. " * 30_000, {"sales": wide}, request_limit=1000
    )
    assert run.summary()["audit"] == "pass"
    assert max(request.tokens for request in stage.server.requests) < 6000
    assert any("sensor_1999" in request.last for request in stage.requests("coder") if request.turn)


def test_later_steps_get_helper_signatures_derived_tables_and_their_planned_skill(stage):
    team = stage.team
    team.steps[2] |= {"depends_on": [1], "skill": "time-series"}
    team.checks["north"] = "FROM sales WHERE Region = 'North'"
    team.scripts["Units"] = (
        "from coder_analysis_utils import summed\n"
        'kit.record("units", summed(kit.load("north")), "Sum of Qty in north")'
    )
    team.checks["units"] = "SELECT sum(Qty) FROM north"
    script = (
        team.scripts["Totals"] + 'kit.derive("north", sales[sales.Region == "North"], "Rows of the North")'
    )
    helpers = 'def summed(rows):\n    """Units in the rows."""\n    return rows.Qty.sum()'
    team.coder = looking_first(team, call("write_and_execute", code=script, helpers=helpers))
    run = stage.analyze()
    assert (run["units"], run.summary()["verified"]) == (10, 5)
    briefs = {section(r, "Your step").partition("\n")[0]: r.text for r in stage.requests("coder")}
    assert "summed(rows) Units in the rows." in briefs["Units"] and "rows.Qty.sum()" not in briefs["Units"]
    assert "## Pitfalls" in briefs["Units"] and "## Pitfalls" not in briefs["Regions"]
    assert "north" not in briefs["Regions"]


def test_an_exploration_returns_only_its_conclusion(stage):
    stage.team.coder = looking_first(stage.team, call("explore", text="Are amounts positive?"))
    stage.team.explorer = lambda request: (
        call("conclude", text="All are positive.")
        if request.turn
        else call("write_and_execute", code='print("NOISE", kit.load("sales"))')
    )
    assert stage.analyze().summary()["audit"] == "pass"
    assert "3450" in stage.requests("explorer")[1].last
    [informed] = [request for request in stage.requests("coder") if request.turn]
    assert informed.last == "All are positive." and "NOISE" not in informed.text


def test_the_coder_mends_a_script_without_sending_it_again(stage):
    broken = call("write_and_execute", code=stage.team.scripts["Totals"].replace('["Amount"]', '["Amuont"]'))
    mend = call("edit_and_execute", edits=[{"old": "Amuont", "new": "Amount"}])
    stage.team.coder = looking_first(stage.team, broken, mend)
    assert stage.analyze()["total"] == 13_580


def test_a_hand_off_over_its_budget_keeps_the_rest_in_a_file(stage):
    stage.team.scripts["Totals"] += "for n in range(400): kit.note(f'Caveat number {n} about the data.')"
    run = stage.analyze()
    clue = next(clue for clue in run.state.shared_state.clues if (clue.role, clue.step) == ("coder", 1))
    assert 50 < len(clue.key_insights) < 200
    assert "Caveat number 399" in (run.folder / clue.generated_files[0].split()[0]).read_text()


@pytest.mark.parametrize("slow", ["Totals", "Units"])
def test_results_do_not_depend_on_which_step_finishes_first(stage, slow):
    stage.team.scripts["Units"] += 'kit.record("total", 17, "All units")\n'
    stage.team.scripts[slow] += "import time; time.sleep(1.5)"

    def validator(request):
        if "All units" in request.text:
            return call(
                "submit_checks",
                checks=[{"name": "total", "also": ["units"], "sql": stage.team.checks["units"]}],
            )
        return ScriptedTeam.validator(stage.team, request)

    stage.team.validator = validator
    run = stage.analyze()
    assert list(run.values) == ["total", "by_region", "top_region", "units", "total_3"]
    assert (run["total"], run["total_3"]) == (13_580, 17)
    assert [role_of(request) for request in stage.server.requests[2:5]] == ["coder"] * 3
