import json
import os
import subprocess
import sys

import pandas as pd
import pytest

import trap_tables
from report_reading import docx_text, files_of
from scripted_server import Fault, ScriptedServer
from scripted_team import ScriptedTeam, sales_frame

COMMAND = [sys.executable, "-m", "nbagents"]


@pytest.fixture
def deepinsight(tmp_path):
    sales_frame().to_csv(tmp_path / "sales.csv", index=False)

    def run(*arguments, status=0):
        done = subprocess.run(
            [*COMMAND, *map(str, arguments)],
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in arguments else done.stdout + done.stderr

    return run


@pytest.mark.parametrize("name", ["moon_market", "moon_market_ko"])
def test_moon_market_is_verified_and_refreshes_on_its_first_week(deepinsight, shared_data, tmp_path, name):
    before = files_of(shared_data / name)
    summary = deepinsight("run", "--data", shared_data / name, "--yes", "--json")
    assert (summary["audit"], summary["mismatch"], summary["unchecked"], summary["model_calls"]) == (
        "pass",
        0,
        0,
        0,
    )
    assert summary["verified"] > 10 and "16,431,923" in docx_text(summary["report"])
    assert files_of(shared_data / name) == before

    rows = pd.read_csv(shared_data / name / "sales.csv", dtype=str)
    week = rows[pd.to_datetime(rows["Date"], format="%m/%d/%y") <= "2025-05-07"]
    week.to_csv(tmp_path / "week.csv", index=False)
    fresh = deepinsight("refresh", summary["run"], "--data", "week.csv", "--json")
    assert (fresh["audit"], fresh["model_calls"]) == ("pass", 0)
    text = docx_text(fresh["report"])
    assert f"{week['Amount'].astype(int).sum():,}" in text
    assert "8.15M" in text and "16,431,923" not in text.partition("What changed")[0]


def test_a_refresh_in_place_tells_its_own_calls_from_earlier_ones(deepinsight):
    with ScriptedServer(ScriptedTeam()) as server:
        options = ("--data", "sales.csv", "--api-base", server.api_base, "--yes", "--json")
        run = deepinsight("run", "Where can we grow?", *options)["run"]
    assert "No model was called this time. At first: " in deepinsight("refresh", run)


def test_without_a_terminal_the_plan_waits_and_resume_goes_on(deepinsight):
    waiting = deepinsight("run", "--data", "sales.csv", "--json", status=2)
    assert waiting["report"] is None and "--yes" in waiting["message"]
    assert deepinsight("resume", waiting["run"], "--yes", "--json")["audit"] == "pass"
    assert deepinsight("audit", waiting["run"], "--json")["audit"] == "pass"


def test_the_terminal_prompt_unticks_and_approves(deepinsight, tmp_path):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n\n")
    with ScriptedServer(ScriptedTeam()) as server:
        arguments = [
            "run",
            "Where can we grow?",
            "--data",
            "sales.csv",
            "--api-base",
            server.api_base,
            "--json",
        ]
        done = subprocess.run(
            [*COMMAND, *arguments], cwd=tmp_path, stdin=terminal, capture_output=True, text=True
        )
    os.close(keyboard)
    os.close(terminal)
    assert "[ ] 2. Regions" in done.stderr and "✓ 2. Units" in done.stderr
    assert (done.returncode, json.loads(done.stdout)["verified"]) == (0, 2)


def test_the_terminal_asks_what_a_column_means_and_the_answer_can_be_saved(deepinsight, tmp_path):
    pty = pytest.importorskip("pty")
    frame = trap_tables.plain(trap_tables.void_rows).drop(columns="status")
    frame.assign(amount=frame["amount"].where(frame.index % 40 > 0, 999)).to_csv(
        tmp_path / "t.csv", index=False
    )
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"7\n2\n\n")
    arguments = ["run", "--data", "t.csv", "--json"]
    done = subprocess.run(
        [*COMMAND, *arguments], cwd=tmp_path, stdin=terminal, capture_output=True, text=True
    )
    os.close(keyboard)
    os.close(terminal)
    assert "2. Every value of amount is read as it stands." in done.stderr and "Type 1 or 2." in done.stderr
    assert (done.returncode, json.loads(done.stdout)["questions"]) == (0, [])
    assert "Saved semantics.yaml" in deepinsight("semantics", json.loads(done.stdout)["run"], "--save")
    assert "missing: []" in (tmp_path / "semantics.yaml").read_text()


def test_findings_that_remain_give_exit_status_3(deepinsight):
    team = ScriptedTeam()
    team.passages["total"] = "Sales came to 14,000."
    with ScriptedServer(team) as server:
        shown = deepinsight(
            "run", "Grow?", "--data", "sales.csv", "--api-base", server.api_base, "--yes", status=3
        )
    assert "Needs review" in shown


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["run", "--data", "missing.csv"], "missing.csv"),
        (["run", "--data", "empty.csv"], "empty"),
        (["run", "--data", "header.csv"], "no rows"),
        (["run"], "--data"),
        (["run", "Where can we grow?", "--data", "sales.csv"], "NBAGENTS_MODEL"),
        (["run", "--data", "sales.csv", "--script-timeout", "soon"], "--script-timeout"),
        (["run", "--data", "sales.csv", "--template", "sales.csv"], "sales.csv"),
        (["resume", "nowhere"], "not a run folder"),
        (["audit", "nowhere"], "not a run folder"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_run(deepinsight, tmp_path, arguments, advice):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "header.csv").write_text("Region,Amount\n")
    summary = deepinsight(*arguments, "--json", status=2)
    assert advice in summary["error"] and summary["run"] is None
    assert not (tmp_path / "insights").exists()


def test_a_refused_key_is_named_once_and_never_shown(deepinsight, tmp_path, monkeypatch):
    key = "sk-not-a-real-key-0123456789"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with ScriptedServer(lambda request: Fault(401, f"Incorrect API key: {key}")) as server:
        arguments = ["--data", "sales.csv", "--model", server.model, "--api-base", server.api_base]
        shown = deepinsight("run", "Grow?", *arguments, status=2)
    assert len(server.requests) == 1
    assert "refused the key" in shown and key not in shown
    assert not any(key.encode() in content for content in files_of(tmp_path).values())
