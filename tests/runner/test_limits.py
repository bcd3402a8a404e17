import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from agent_rig import eventually
from nbagents.errors import Stopped
from nbagents.settings import Settings
from nbagents.workspace import limit_watch
from nbagents.workspace.runner import ScriptRunner

# A plain child, and an orphan in a session of its own that ignores polite requests.
WITH_CHILDREN = """
import os, pathlib, subprocess
child = subprocess.Popen(["sleep", "600"])
orphan = subprocess.check_output("trap '' TERM HUP; setsid sleep 600 >/dev/null 2>&1 & echo $!", shell=True)
pathlib.Path("partial").write_text(f"{os.getpid()} {child.pid} {int(orphan)}")
os.rename("partial", "pids")
"""
LOOP = "while True: __import__('time').sleep(0.05)"


def wait_for(condition):
    assert eventually(condition, 90)


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def survivors(desk):
    return [pid for pid in map(int, (desk.out / "pids").read_text().split()) if is_alive(pid)]


def test_the_time_limit_ends_children_too(needs_landlock, open_runner, desk):
    outcome = desk.run(open_runner(script_timeout=2), WITH_CHILDREN + LOOP)
    assert "time limit of 2 s" in outcome.error
    assert survivors(desk) == []


@pytest.mark.parametrize("has_fork", [True, False])
def test_the_time_limit_ends_code_that_never_yields(
    without_landlock, open_runner, desk, monkeypatch, has_fork
):
    if not has_fork:
        monkeypatch.delattr("os.fork")
    code = "import os, re; print(os.getpid()); re.match('(a+)+$', 'a' * 80 + 'b')"
    runner = open_runner(script_timeout=1, allow_read=[f"/proc/{psutil.Process().pid}/stat"])
    assert "time limit" in desk.run(runner, code).error
    assert not is_alive(int(desk.printed))


def test_children_end_with_a_script_that_succeeds(needs_landlock, warm, desk):
    assert desk.run(warm, WITH_CHILDREN).ok
    assert survivors(desk) == []


@pytest.mark.parametrize("how", ["stop", "close"])
def test_stopping_or_closing_ends_a_running_script(needs_landlock, desk, how):
    stop = threading.Event()
    with ThreadPoolExecutor() as pool:
        with ScriptRunner(Settings(warm=False), stop) as runner:
            running = pool.submit(runner.run, desk.job(WITH_CHILDREN + LOOP))
            wait_for((desk.out / "pids").exists)
            if how == "stop":
                stop.set()
                wait_for(running.done)
        assert survivors(desk) == []
        assert isinstance(running.exception(), Stopped)
    with pytest.raises(Stopped):
        runner.run(desk.job("pass"))


@pytest.mark.parametrize("is_warm", [True, False])
def test_nothing_outlives_a_host_that_is_killed(needs_landlock, desk, monkeypatch, is_warm):
    temporary = desk.root / "tmp"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    program = f"""
import threading
from pathlib import PosixPath
from nbagents.settings import Settings
from nbagents.workspace.runner import ScriptJob, ScriptRunner
with ScriptRunner(Settings(warm={is_warm}), threading.Event()) as runner:
    runner.run({desk.job(WITH_CHILDREN + LOOP)!r})
"""
    with subprocess.Popen([sys.executable, "-c", program]) as host:
        try:
            wait_for((desk.out / "pids").exists)
            started = [process.pid for process in psutil.Process(host.pid).children(recursive=True)]
            assert set(survivors(desk)) < set(started)
        finally:
            host.kill()
        wait_for(lambda: not any(map(is_alive, started)))
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize("is_warm", [True, False])
def test_closed_runners_leave_no_thread_or_file_and_no_process_but_one_helper(desk, is_warm):
    def held_after_running():
        with ScriptRunner(Settings(warm=is_warm), threading.Event()) as runner:
            assert [desk.run(runner, code).ok for code in ("pass", "1 / 0")] == [True, False]
        wait_for(lambda: host.children(recursive=True) == host.children())
        return set(host.children()), set(threading.enumerate()), host.num_fds()

    host = psutil.Process()
    before = set(host.children()), set(threading.enumerate())
    first = held_after_running()
    assert len(first[0] - before[0]) <= is_warm
    assert first[1] == before[1]
    assert held_after_running() == first


def test_the_memory_limit(open_runner, desk):
    runner = open_runner(script_memory=256)
    assert "memory limit of 256 MB" in desk.run(runner, f"kept = b'x' * (300 << 20)\n{LOOP}").error
    assert desk.run(runner, "import time; kept = b'x' * (100 << 20); time.sleep(0.3)").ok


def test_memory_is_counted_over_all_processes_but_shared_pages_once(needs_landlock, open_runner, desk):
    runner = open_runner(script_memory=256)
    allocate, fork = "kept = b'x' * (100 << 20)", "import os, time; os.fork(); os.fork()"
    assert "memory limit" in desk.run(runner, f"{fork}; {allocate}\n{LOOP}").error
    assert desk.run(runner, f"{allocate}; {fork}; time.sleep(0.4)").ok


@pytest.mark.parametrize(
    "code",
    [
        "open('big', 'wb').write(bytes(5 << 20))",
        "for n in range(5): open(f'part{n}', 'wb').write(bytes(1 << 20))",
        f"import tempfile\nfor _ in range(5): open(tempfile.mktemp(), 'wb').write(bytes(1 << 20))\n{LOOP}",
    ],
)
def test_the_disk_limit_counts_only_what_the_script_wrote_and_frees_it(open_runner, desk, code):
    desk.out.mkdir()
    (desk.out / "earlier").write_bytes(bytes(4 << 20))
    runner = open_runner(script_disk=3)
    assert desk.run(runner, "print('x' * (4 << 20))").ok
    assert "limit of 3 MB" in desk.run(runner, code).error
    assert [path.name for path in desk.out.iterdir()] == ["earlier"]


def test_twenty_megabytes_of_output_stay_readable(warm, desk):
    outcome = desk.run(warm, "for n in range(20_000): print(f'{n:05}', 'x' * 1000)")
    assert (outcome.ok, outcome.error) == (True, "")
    assert [int(line[:5]) for line in desk.printed.splitlines()] == list(range(20_000))


def test_endless_output_is_ended(warm, desk, monkeypatch):
    monkeypatch.setattr(limit_watch, "OUTPUT_LIMIT", 1 << 20)
    assert "printed more than its limit of 1 MB" in desk.run(warm, "while True: print('x' * 1000)").error
    assert len(desk.printed) == 1 << 20


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_not_blamed_on_the_script(warm, desk, monkeypatch):
    job = desk.job("while True: print('x')")
    plain = Path.open
    monkeypatch.setattr(
        Path,
        "open",
        lambda p, *a, **k: plain(Path("/dev/full"), "wb") if p == job.output else plain(p, *a, **k),
    )
    with pytest.raises(OSError, match="No space left"):
        warm.run(job)
