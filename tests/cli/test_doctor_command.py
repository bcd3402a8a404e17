"""`deepinsight doctor`, whole, with the sockets of all its processes watched."""

import json
import os
import subprocess
import sys
import threading

import pytest

from scripted_server import Fault, ScriptedServer, call

KEY = "sk-doctor-0123456789abcdef"
# Python runs this in each process. Confined scripts don't get it, and have no sockets.
WATCHER = """
import sys

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        place = arguments[:2] if "socket.get" in event else arguments[1]
        with open({log!r}, "a") as log:
            print(*place[:2], sep=":", file=log)
        if place[0] != "127.0.0.1":
            raise OSError("Only the test's own servers may be contacted.")

sys.addaudithook(watch)
"""


@pytest.fixture
def doctor(tmp_path):
    site, project, log = tmp_path / "site", tmp_path / "project", tmp_path / "sockets.txt"
    site.mkdir(), project.mkdir(), log.touch()
    (site / "sitecustomize.py").write_text(WATCHER.format(log=str(log)))
    (project / "AGENTS.md").write_text("Our margin is a secret.")
    path = os.pathsep.join(filter(None, [str(site), os.environ.get("PYTHONPATH")]))

    def run(*arguments, **variables):
        command = [sys.executable, "-m", "nbagents", "doctor", *arguments]
        variables = {**os.environ, "PYTHONPATH": path, **variables}
        done = subprocess.run(command, cwd=project, env=variables, capture_output=True, text=True)
        assert [file.name for file in project.iterdir()] == ["AGENTS.md"]
        return done, set(log.read_text().split())

    run.site = site
    return run


def test_with_no_model_nothing_fails_and_nobody_is_contacted(doctor):
    done, contacted = doctor()
    assert (done.returncode, done.stderr, contacted) == (0, "", set()), done.stdout
    assert "NBAGENTS_MODEL" in done.stdout and "Nothing failed." in done.stdout


def test_each_distinct_model_is_called_once_side_by_side_and_nothing_else_is_contacted(doctor):
    together = threading.Barrier(3, timeout=25)

    def reply(request):
        together.wait()
        return (
            Fault(401, f"Bad key {KEY}") if request.body["model"] == "locked" else call("confirm", word="x")
        )

    with ScriptedServer(reply) as main, ScriptedServer(reply) as spare:
        done, contacted = doctor(
            *("--json", "--model", "openai/main", "--api-base", main.api_base),
            *("--role-model", "coder=openai/locked", "--role-model", "auditor=openai/locked"),
            *("--fallback-model", "openai/spare", "--fallback-api-base", spare.api_base),
            OPENAI_API_KEY=KEY,
        )
    summary = json.loads(done.stdout)
    models = {check["model"]: check for check in summary["checks"] if check["name"] == "Model"}
    assert (done.returncode, summary["ok"]) == (1, False) and KEY not in done.stdout + done.stderr
    assert [check for check in summary["checks"] if check["status"] == "failed"] == [models["openai/locked"]]
    assert models["openai/locked"]["roles"] == ["coder", "auditor"]
    assert models["openai/spare"]["roles"] == ["fallback"] and models["openai/main"]["tools"] == "native"
    assert contacted == {server.api_base.split("/")[2] for server in (main, spare)}
    assert len(main.requests) == 2 and not any("margin" in request.text for request in main.requests)


def test_broken_settings_and_a_broken_pandas_hide_neither_each_other_nor_the_rest(doctor):
    (doctor.site / "pandas.py").write_text("raise ValueError('numpy.dtype size changed')")
    done, _ = doctor("--json", NBAGENTS_PARALLEL="many")
    checks = {check["name"]: check for check in json.loads(done.stdout)["checks"]}
    assert done.returncode == 1 and "NBAGENTS_PARALLEL" in checks["Settings"]["message"]
    assert "pandas" in checks["Libraries"]["message"] and "pip install" in checks["Libraries"]["cure"]
    assert checks["Confinement"]["status"] != "failed" and checks["Extension"]["status"] == "ok"
