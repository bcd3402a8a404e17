"""A change to a run is whole, or leaves no trace."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nbagents
from nbagents import api
from nbagents.errors import Stopped
from nbagents.events import RunUI, ScriptFinished
from nbagents.settings import Settings
from report_reading import docx_text, files_of
from scripted_server import Fault
from scripted_team import TOTAL, sales_frame

NEXT_MONTH = sales_frame().replace(1200, 2200)


class AfterFirstScript(RunUI):
    def __init__(self, act):
        super().__init__()
        self.acts = [act]

    def notify(self, event):
        if isinstance(event, ScriptFinished) and self.acts:
            self.acts.pop()(self)


def stop(ui):
    ui.stop.set()


def interrupt(ui):
    raise KeyboardInterrupt


def fill_the_disk(ui):
    raise OSError(28, "No space left on device")


@pytest.mark.parametrize("data", [None, NEXT_MONTH], ids=["in place", "new data"])
def test_a_refresh_that_is_stopped_or_fails_leaves_no_trace(stage, data):
    run = stage.analyze()
    before = files_of(stage.out)
    for act, error in {
        stop: Stopped,
        interrupt: KeyboardInterrupt,
        fill_the_disk: nbagents.NbagentsError,
    }.items():
        with pytest.raises(error):
            run.refresh(data, ui=AfterFirstScript(act), parallel=1)
    stage.team.auditor = lambda request: Fault(401)
    with pytest.raises(nbagents.NbagentsError, match="refused the key"):
        run.refresh(data, rewrite=True, **stage.options)
    assert (files_of(stage.out), list(stage.out.iterdir())) == (before, [run.folder])
    assert run.summary()["audit"] == "pass"


def test_a_swap_that_is_cut_short_is_finished_when_the_run_is_next_opened(stage, monkeypatch):
    run = stage.analyze()
    text = run.folder / "report.md"
    text.write_text(text.read_text().replace("Sales came to", "Takings were"))
    replace = Path.replace

    def open_in_word(path, target):
        if target == run.folder / "report.docx":
            raise PermissionError
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(nbagents.InputError, match="Close it in Word"):
        patch.setattr(Path, "replace", open_in_word)
        run.refresh()
    assert run.findings == [] and "Takings were" in docx_text(run.report)


def test_what_the_user_saves_during_a_refresh_is_kept(stage):
    run = stage.analyze()
    script, page = run.folder / "code" / "01_totals.py", run.folder / "analysis.ipynb"
    (notes := run.folder / "my notes.txt").write_text("mine")

    def save(ui):
        script.write_text(script.read_text().replace(".sum()", ".max()"))
        page.write_text("mine too")

    run.refresh(ui=AfterFirstScript(save))
    assert ".max()" in script.read_text() and "stale" in {finding.kind for finding in run.findings}
    assert (notes.read_text(), (run.folder / "earlier" / "analysis.1.ipynb").read_text()) == (
        "mine",
        "mine too",
    )


def test_a_git_clone_asks_for_its_data_and_refreshes_when_given_it(stage, tmp_path):
    run = stage.analyze()
    for command in (
        "init",
        "add -A",
        "-c user.name=a -c user.email=a@example.com commit -m run",
        "clone . ../clone",
    ):
        subprocess.run(["git", *command.split()], cwd=run.folder, check=True, capture_output=True)
    clone = nbagents.Run(stage.out / "clone")
    before, cell = files_of(stage.out), clone.cells()[0]
    for attempt in (
        clone.refresh,
        lambda: stage.analyze("Which region?", follow=clone),
        lambda: api.rerun_script(cell.path, cell.code, Settings(), RunUI(), based_on=None),
    ):
        with pytest.raises(nbagents.InputError, match=r"The data is missing.*--data"):
            attempt()
    assert files_of(stage.out) == before and "is missing" in clone.findings[0].message
    assert clone.refresh(NEXT_MONTH)["total"] == TOTAL + 1000


@pytest.mark.skipif(sys.platform != "linux", reason="uses setpriv")
def test_a_read_only_run_gets_one_message_and_can_still_be_audited(stage):
    run = stage.analyze()
    subprocess.run(["chmod", "-R", "a-w", run.folder], check=True)
    # Root would write there all the same.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    refresh, audit = (
        subprocess.run(
            [*as_user, sys.executable, "-m", "nbagents", command, run.folder], capture_output=True, text=True
        )
        for command in ("refresh", "audit")
    )
    assert (refresh.returncode, audit.returncode, refresh.stderr.count("\n")) == (2, 0, 1)
    assert "can't be changed: Permission denied" in refresh.stderr


def test_a_run_whose_process_died_is_stopped_and_resumes_on_its_script_as_it_now_is(stage, tmp_path):
    stage.team.steps, validator = stage.team.steps[:1], stage.team.validator
    statuses = []

    def killed_here(request):
        [running] = api.list_runs(stage.out)
        statuses.append(running.verdict().badge)
        shutil.copytree(running.folder, tmp_path / "killed")
        return validator(request)

    stage.team.validator = killed_here
    stage.analyze()
    stage.team.validator, killed = validator, nbagents.Run(tmp_path / "killed")
    assert (statuses, killed.status, killed.verdict().badge) == (["Running"], "stopped", "Stopped")
    script = killed.folder / "code" / "01_totals.py"
    script.write_text(script.read_text().replace(".sum()", ".max()"))
    stage.team.checks["total"] = "SELECT max(Amount) FROM sales"
    assert nbagents.resume(killed, **stage.options)["total"] == 3450


def test_follow_ups_share_the_snapshots_and_each_can_be_moved(stage, tmp_path):
    first = stage.analyze()
    second = stage.analyze("Which region sold most units?", follow=first)
    assert first.files.snapshot("sales").samefile(second.files.snapshot("sales"))
    assert second.refresh(NEXT_MONTH)["total"] == TOTAL + 1000 and first.findings == []
    shutil.rmtree(first.folder)
    moved = nbagents.Run(shutil.move(second.folder, tmp_path / "elsewhere"))
    assert (moved.refresh()["total"], moved.findings) == (TOTAL, [])
