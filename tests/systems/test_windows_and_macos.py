"""What differs on Windows and macOS, simulated on Linux."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

import nbagents
from litellm_copy import install_litellm
from nbagents.agent import count_tokens
from nbagents.agent.vocabulary import EstimatedEncoding
from nbagents.kit.running_step import checked_name
from nbagents.language.tokenizer_files import CL100K
from nbagents.settings import Settings
from nbagents.sources.names import table_name
from nbagents.workspace import storage
from nbagents.workspace.runner import ScriptJob, ScriptRunner
from scripted_server import Fault, ScriptedServer
from scripted_team import ScriptedTeam, sales_frame

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the simulation reads /proc")

TESTS = Path(__file__).parents[1]
# Output is in a Western code page, and files opened without an encoding aren't UTF-8 either.
WESTERN = {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


def deepinsight(folder, *arguments, server=None):
    """The finished process, and the notes that `as_on_windows.py` took."""
    port = urlsplit(server.api_base).port if server else 0
    model = ["--model", "openai/gpt-4o", "--api-base", server.api_base] if server else []
    paths = [str(folder / "site"), *filter(None, [os.environ.get("PYTHONPATH")])]
    done = subprocess.run(
        [sys.executable, "-B", TESTS / "as_on_windows.py", "notes.json", str(port), *arguments, *model],
        cwd=folder,
        env=os.environ | WESTERN | {"PYTHONPATH": os.pathsep.join(paths), "OPENAI_API_KEY": "dummy"},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    notes = json.loads((folder / "notes.json").read_bytes())
    assert (notes["other_addresses"], notes["in_use"]) == ([], [])
    return done, notes


def ask(folder, vocabulary, *arguments):
    """A run on Japanese labels. Its first reply breaks off, which makes litellm count the tokens itself."""
    install_litellm(folder / "site", vocabulary)
    sales_frame().replace({"North": "北海道"}).to_csv(folder / "sales.csv", index=False)
    team, faults = ScriptedTeam(), iter([Fault(kind="dropped", after="Let me")])
    team.steps = team.steps[1:2]
    with ScriptedServer(lambda request: next(faults, None) or team(request)) as server:
        return deepinsight(folder, "run", *arguments, "--data", "sales.csv", "--yes", server=server)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    done, notes = ask(folder, "crlf", "Where can we grow?", "--json")
    return SimpleNamespace(top=folder, run=next(folder.glob("insights/2*")), done=done, notes=notes)


def test_a_whole_run_stays_offline_with_the_vocabulary_of_the_windows_wheel(report):
    assert json.loads(report.done.stdout)["audit"] == "pass"
    assert "北海道" in (report.run / "report.html").read_text("utf-8")
    assert b"\r\n" in (report.top / "site" / CL100K).read_bytes()


def test_a_whole_run_stays_offline_without_the_vocabulary_and_prints_japanese(tmp_path):
    done, _ = ask(tmp_path, "missing", "Which region sold most?")
    assert "It was 北海道" in done.stdout


def test_litellm_is_imported_while_the_data_is_read_and_never_without_a_model(report):
    assert report.notes["litellm_before_the_data"]
    with ScriptedServer([]) as server:
        _, notes = deepinsight(report.top, "refresh", str(report.run), server=server)
    assert not notes["litellm"]


def test_a_run_still_passes_with_the_line_ends_that_git_for_windows_gives_it(report, tmp_path):
    copy = shutil.copytree(report.run, tmp_path / report.run.name)
    for path in copy.rglob("*"):
        if path.suffix in (".py", ".sql", ".md", ".json", ".yaml", ".html", ".txt"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert nbagents.Run(copy).summary()["audit"] == "pass"


def test_a_script_run_by_hand_prints_what_its_console_lacks(report):
    (script,) = report.run.glob("code/*regions.py")
    done = subprocess.run([sys.executable, script], env=os.environ | WESTERN, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "北海道".encode("cp1252", "backslashreplace") in done.stdout


@pytest.mark.parametrize("pattern", ["team/prompts/*.md", "kit/*.py", "language/catalogue/ja/*"])
def test_tokens_are_estimated_closely_without_the_vocabulary(pattern):
    text = "".join(path.read_text("utf-8") for path in Path(nbagents.__file__).parent.glob(pattern))
    assert len(EstimatedEncoding().encode(text)) == pytest.approx(count_tokens(text), rel=0.2)


@pytest.mark.parametrize("refusals", [3, 1000])
def test_replacing_a_file_waits_a_while_for_whoever_has_it_open(tmp_path, monkeypatch, refusals):
    (path := tmp_path / "records.json").write_text("old")
    attempts, replace = iter(range(refusals)), Path.replace

    def replace_unless_open(source, target):
        if next(attempts, None) is None:
            return replace(source, target)
        refusal = PermissionError(13, "Access is denied")
        refusal.winerror = 5
        raise refusal

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    monkeypatch.setattr(storage.time, "sleep", lambda _: None)
    if refusals == 3:
        storage.write_atomically(path, "new")
    else:
        with pytest.raises(PermissionError):
            storage.write_atomically(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new" if refusals == 3 else "old"]


def test_no_file_is_named_after_a_windows_device(monkeypatch):
    assert list(map(table_name, ["AUX", "Com1", "lpt9"])) == ["aux_table", "com1_table", "lpt9_table"]
    monkeypatch.setattr(sys, "platform", "win32")
    assert checked_name("aux_sales") == "aux_sales"
    with pytest.raises(ValueError, match="Windows"):
        checked_name("aux")


def test_a_script_is_not_forked_on_macos(tmp_path, monkeypatch):
    (script := tmp_path / "parent.py").write_text("import os; print(os.getppid())")
    job = ScriptJob(script, [], [tmp_path / "out"], tmp_path / "out" / "output.txt")
    runner = ScriptRunner(Settings(allow_read=[f"/proc/{os.getpid()}/stat"]), threading.Event())
    monkeypatch.setattr("nbagents.workspace.runner.sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("nbagents.workspace.linux.landlock_version", lambda: 0)
    with runner:
        assert runner.run(job).ok
    assert int(job.output.read_text()) == os.getpid()
