"""Scripts that share a process give what they give alone, and a failure is left to the lone run."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from nbagents.settings import Settings
from nbagents.workspace.runner import ScriptJob, ScriptRunner
from nbagents.workspace.script_series import script_series

PRINT_PROCESS = "import os; print(os.getpid(), os.getcwd(), 'earlier' in globals()); earlier = 1"


def jobs_of(folder, *codes):
    jobs = []
    for number, code in enumerate(codes):
        (script := folder / f"{number}.py").write_text(code)
        jobs.append(ScriptJob(script, [script], [folder / str(number)], folder / str(number) / "output.txt"))
    return jobs


@pytest.mark.parametrize(("processes", "warm"), [(1, True), (2, True), (1, False)])
def test_each_script_has_its_own_variables_folder_and_output(tmp_path, processes, warm):
    jobs = jobs_of(tmp_path, *[PRINT_PROCESS] * 4)
    with (
        ScriptRunner(Settings(warm=warm), threading.Event()) as runner,
        script_series(runner, jobs, processes) as series,
        ThreadPoolExecutor(4) as pool,
    ):
        assert all(pool.map(series.run, jobs))
    ids, folders, leftovers = zip(*(job.output.read_text().split() for job in jobs), strict=True)
    assert len(set(ids)) <= processes
    assert list(folders) == [str(job.writable[0]) for job in jobs]
    assert set(leftovers) == {"False"}
    assert not any(psutil.pid_exists(int(process)) for process in ids)


@pytest.mark.parametrize(
    "code",
    ["raise KeyError", "raise SystemExit", "while True: pass", "open('../outside.txt', 'w')"],
    ids=["an error", "an exit", "the time limit", "another folder"],
)
def test_a_script_that_fails_is_handed_back_with_all_after_it(tmp_path, code):
    jobs = jobs_of(tmp_path, "print(1)", code, "print(3)")
    settings = Settings(script_timeout=2 if "while" in code else 60)
    with ScriptRunner(settings, threading.Event()) as runner, script_series(runner, jobs, 1) as series:
        assert list(map(series.run, jobs)) == [True, False, False]
    assert not (tmp_path / "outside.txt").exists()


def test_a_script_is_taken_once_and_only_if_it_was_announced(tmp_path):
    first, unused, other = jobs_of(tmp_path, "print(1)", "print(2)", "print(3)")
    with (
        ScriptRunner(Settings(), threading.Event()) as runner,
        script_series(runner, [first, unused], 1) as series,
    ):
        assert list(map(series.run, [other, first, first])) == [False, True, False]
    assert not unused.output.exists()


def test_stopping_the_run_ends_the_shared_process(tmp_path):
    [job], stop = jobs_of(tmp_path, "while True: pass"), threading.Event()
    with ScriptRunner(Settings(), stop) as runner, script_series(runner, [job], 1) as series:
        threading.Timer(0.3, stop.set).start()
        assert not series.run(job)
