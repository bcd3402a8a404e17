import json
import pkgutil
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import psutil
import pytest

from agent_rig import eventually
from nbagents import kit
from nbagents.settings import Settings
from nbagents.workspace.runner import ScriptJob, ScriptRunner


def test_a_script_runs_as_python_would_run_it(runner, desk):
    (desk.code / "helpers.py").write_text("ANSWER = 42")
    outcome = desk.run(
        runner,
        """
        import json, os, pickle, sys
        from helpers import ANSWER
        class Own: pass
        pickle.dumps(Own())
        print(json.dumps([__name__, __file__, sys.argv, sys.path[0], os.getcwd(), ANSWER, sys.stdin.read()]))
        """,
        args=["a b", "매출"],
    )
    script = str(desk.code / "script_0.py")
    assert (outcome.ok, outcome.error) == (True, "")
    expected = ["__main__", script, [script, "a b", "매출"], str(desk.code), str(desk.out), 42, ""]
    assert json.loads(desk.printed) == expected
    assert not (desk.code / "__pycache__").exists()


def test_both_streams_arrive_in_order(runner, desk):
    desk.run(runner, "import os, sys\nprint('가', end='')\nsys.stderr.write('b')\nos.write(1, b'c')")
    assert desk.printed == "가bc"


def test_work_left_for_the_exit_is_done(runner, desk):
    outcome = desk.run(
        runner,
        """
        import atexit, threading, time
        left_open = open("kept.txt", "w")
        left_open.write("kept")
        atexit.register(print, "at exit")
        threading.Thread(target=lambda: (time.sleep(0.1), print("thread"))).start()
        """,
    )
    assert outcome.ok
    assert desk.printed.split("\n") == ["thread", "at exit", ""]
    assert (desk.out / "kept.txt").read_text() == "kept"


def test_each_script_has_a_clean_process(warm, desk):
    code = """
        import os, random, tempfile
        from pathlib import Path
        import matplotlib.pyplot as plt, numpy as np, pandas as pd
        private = [Path.home(), Path(tempfile.gettempdir())]
        assert not hasattr(pd, "touched") and "TOUCHED" not in os.environ and not plt.get_fignums()
        assert not any(any(folder.iterdir()) for folder in private)
        pd.touched = os.environ["TOUCHED"] = "yes"
        plt.figure()
        for folder in private:
            (folder / "file").touch()
        print(random.random(), np.random.random(), *private)
    """
    seen = []
    for _ in range(2):
        assert desk.run(warm, code).error == ""
        seen.append(desk.printed.split())
    assert all(first != second for first, second in zip(*seen, strict=True))
    assert not any(Path(folder).exists() for folder in seen[0][2:])


@pytest.mark.skipif(not psutil.LINUX, reason="the warm helper is for Linux")
def test_the_warm_helper_has_the_libraries_and_nothing_of_the_host(warm, desk):
    desk.run(warm, "import sys; print(*sys.modules)")
    loaded = set(desk.printed.split())
    assert {"pandas", "pyarrow.parquet", "matplotlib.pyplot", "nbagents.kit"} <= loaded
    assert {module.name for module in pkgutil.walk_packages(kit.__path__, "nbagents.kit.")} <= loaded
    assert not {"pytest", "litellm", "duckdb"} & loaded


@pytest.mark.parametrize("warm_up", ["", "no_such_module"])
def test_a_helper_with_nothing_to_warm_up_leaves_kit_alone(open_runner, desk, warm_up):
    desk.run(open_runner(warm=True, warm_up=warm_up), "import sys; print('nbagents.kit' in sys.modules)")
    assert desk.printed == "False\n"


@pytest.mark.skipif(not psutil.LINUX, reason="the warm helper is for Linux")
def test_scripts_still_run_after_the_helper_has_died_and_the_next_runner_has_a_new_one(open_runner, desk):
    runner = open_runner(warm=True)
    helper = helper_of(runner, desk)
    helper.kill()
    assert eventually(lambda: helper.status() == psutil.STATUS_ZOMBIE, 90)
    assert desk.run(runner, "print('still here')").ok
    assert desk.printed == "still here\n"
    assert helper_of(open_runner(warm=True), desk) not in (helper, psutil.Process())


@pytest.mark.skipif(not psutil.LINUX, reason="the warm helper is for Linux")
def test_runs_share_a_helper_until_the_environment_or_the_installation_changes(desk, monkeypatch, tmp_path):
    def next_helper():
        with ScriptRunner(Settings(), threading.Event()) as runner:
            return helper_of(runner, desk)

    (libraries := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(libraries)
    first = next_helper()
    assert next_helper() == first
    monkeypatch.setenv("TZ", "Asia/Seoul")
    second = next_helper()
    (libraries / "installed.py").touch()
    assert [helper.is_running() for helper in (first, second, next_helper())] == [False, False, True]


def helper_of(runner, desk):
    """The parent of a script's keeper."""
    job = desk.job("import os, time\nprint(os.getppid())\nwhile not os.path.exists('seen'): time.sleep(0.01)")
    job.output.unlink(missing_ok=True)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(runner.run, job)
        assert eventually(lambda: job.output.is_file() and job.output.read_text(), 90)
        helper = psutil.Process(int(job.output.read_text())).parent()
        (desk.out / "seen").touch()
        assert running.result().ok
    (desk.out / "seen").unlink()
    return helper


def test_scripts_run_side_by_side(warm, desk):
    code = """
        import os, sys, time
        import pandas as pd
        pd.DataFrame({"n": [sys.argv[1]]}).to_parquet(sys.argv[1])
        while len(os.listdir()) < 6:
            time.sleep(0.01)
        print(pd.read_parquet(sys.argv[1]).n[0])
    """
    jobs = [desk.job(code, args=[str(number)]) for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert [outcome.error for outcome in pool.map(warm.run, jobs)] == [""] * 6
    assert [job.output.read_text().strip() for job in jobs] == list("012345")


def test_an_error_holds_the_scripts_own_frames(warm, desk):
    (desk.code / "helpers.py").write_text("def total(frame):\n    return frame['Amount'].sum()\n")
    outcome = desk.run(warm, "import helpers, pandas as pd\nhelpers.total(pd.DataFrame({'a': [1]}))")
    assert not outcome.ok
    assert outcome.error.split("\n") == [
        "script_0.py, line 2, in <module>: helpers.total(pd.DataFrame({'a': [1]}))",
        "helpers.py, line 2, in total: return frame['Amount'].sum()",
        "KeyError: 'Amount'",
    ]
    assert "Traceback" in desk.printed


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = (1,\ny = ", "SyntaxError"),
        ("import prophet_of_doom", "The library prophet_of_doom is not installed"),
        ("raise SystemExit('no rows')", "no rows"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("import os; os._exit(4)", "status 4"),
        ("import os; os.abort()", "signal (Abort"),
        ("input()", "EOFError"),
        ("def f(): f()\nf()", "RecursionError"),
        ("raise ValueError('x' * 10**6 + 'the end')", "the end"),
        ("raise ValueError('\\udc80 odd')", "odd"),
        ("import sys; sys.stderr.close(); 1 / 0", "ZeroDivisionError"),
        ("open('/no/such/file.csv')", "FileNotFoundError"),
    ],
)
def test_every_failure_is_told_briefly(warm, desk, code, words):
    outcome = desk.run(warm, code)
    assert not outcome.ok
    assert words in outcome.error
    assert len(outcome.error) < 2000


def test_exiting_with_zero_is_success(runner, desk):
    assert desk.run(runner, "import sys; sys.exit(0)").ok
    assert not desk.run(runner, "import os; os._exit(1)").ok


def test_ordinary_analysis_works_while_confined(runner, desk):
    outcome = desk.run(
        runner,
        """
        import asyncio, mimetypes, shutil, tempfile, zoneinfo
        import duckdb, matplotlib.pyplot as plt, pandas as pd
        frame = pd.read_csv(INPUT)
        frame.to_parquet("copy.parquet")
        assert duckdb.sql("SELECT sum(a) FROM 'copy.parquet'").fetchall() == [(1,)]
        assert pd.Timestamp("2024-01-01", tz="UTC").tz_convert(zoneinfo.ZoneInfo("Asia/Seoul")).hour == 9
        mimetypes.init()
        asyncio.run(asyncio.sleep(0))
        with tempfile.TemporaryDirectory() as folder:
            frame.plot().figure.savefig(f"{folder}/chart.png")
            shutil.move(f"{folder}/chart.png", "chart.png")
            shutil.copy2(INPUT, folder)
        """,
    )
    assert (outcome.error, desk.printed) == ("", "")
    assert (desk.out / "chart.png").read_bytes().startswith(b"\x89PNG")


def test_the_output_never_goes_through_a_link(warm, desk):
    job = desk.job("print('new')")
    job.output.symlink_to(desk.secret)
    warm.run(job)
    assert job.output.read_text() == "new\n"
    assert "hunter2" in desk.secret.read_text()


def test_writable_folders_are_made(warm, desk):
    folders = [desk.root / "results" / "01", desk.root / "charts" / "01"]
    job = ScriptJob(desk.job("print(1)").script, [], folders, folders[0] / "output.txt")
    assert warm.run(job).ok
    assert all(folder.is_dir() for folder in folders)


@pytest.mark.skipif(not psutil.LINUX, reason="sets Linux's folders for the cache and for fonts")
def test_the_font_cache_is_built_once_and_again_for_a_new_font(open_runner, desk, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(desk.root / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(desk.root / "share"))
    code = """
        from matplotlib import font_manager as fonts
        print([fonts.get_font(f.fname).family_name for f in fonts.fontManager.ttflist if "mine" in f.fname])
    """

    def caches():
        return {path: path.stat().st_mtime_ns for path in (desk.root / "cache").rglob("fontlist*")}

    desk.run(open_runner(), code)
    built = caches()
    desk.run(open_runner(), code)
    assert (desk.printed, len(built), caches()) == ("[]\n", 1, built)

    (desk.root / "share" / "fonts").mkdir(parents=True)
    shutil.copy(Path(matplotlib.get_data_path(), "fonts/ttf/cmr10.ttf"), desk.root / "mine.ttf")
    (desk.root / "share" / "fonts" / "mine.ttf").symlink_to(desk.root / "mine.ttf")
    assert desk.run(open_runner(), code).error == ""
    assert "cmr10" in desk.printed
