"""What a killed process leaves in the temporary folder goes with the next one, and nothing else does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from nbagents.workspace import temporary_folders
from nbagents.workspace.temporary_folders import temporary_folder

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no locks on folders.")

HOLDER = """
from nbagents.workspace.temporary_folders import temporary_folder
with temporary_folder() as folder:
    (folder / "rows.csv").write_text("Ann,91000")
    print(folder, flush=True)
    input()
"""


@pytest.fixture
def shared(tmp_path, monkeypatch):
    (shared := tmp_path.resolve() / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(shared))
    monkeypatch.setattr("tempfile.tempdir", str(shared))
    return shared


def start_again():
    """Gives the path that its folder had."""
    temporary_folders._remove_abandoned.cache_clear()
    with temporary_folder() as folder:
        assert folder.stat().st_mode & 0o077 == 0
    return folder


def test_a_folder_stays_while_its_process_lives_and_goes_once_that_is_killed(shared):
    command = [sys.executable, "-c", HOLDER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        rows = Path(holder.stdout.readline().strip(), "rows.csv")
        with temporary_folder() as own:
            start_again()
            assert rows.exists() and own.exists()
        holder.kill()
    assert rows.exists()
    start_again()
    assert list(shared.iterdir()) == []


def test_links_files_and_other_folders_are_left_alone(shared, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "rows.csv").touch()
    name = start_again().name
    (shared / f"{name}link").symlink_to(project)
    (shared / f"{name}file").touch()
    (shared / "nbagents-my-notes").mkdir()
    kept = set(shared.iterdir())
    (shared / name).mkdir()
    (shared / name / "link").symlink_to(project)
    start_again()
    assert set(shared.iterdir()) == kept
    assert (project / "rows.csv").exists()


def test_another_users_folder_is_left_alone(shared, monkeypatch):
    (theirs := start_again()).mkdir()
    monkeypatch.setattr(os, "geteuid", lambda: theirs.stat().st_uid + 1)
    start_again()
    assert theirs.exists()


def test_a_folder_that_is_removed_before_it_is_locked_is_replaced(shared, monkeypatch):
    locked, lost = temporary_folders._locked, []

    def locked_too_late(path, *, waits):
        if not lost:
            lost.append(path)
            path.rmdir()
        return locked(path, waits=waits)

    monkeypatch.setattr(temporary_folders, "_locked", locked_too_late)
    assert start_again() != lost[0]
