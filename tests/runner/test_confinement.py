"""Every file and listener here is one that the test made."""

import select
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from nbagents.errors import InputError
from nbagents.settings import Settings
from nbagents.workspace import linux
from nbagents.workspace.runner import describe_confinement

ACCIDENTS = {
    "print(open(SECRET).read())": "may not read",
    "print(open('../secret.csv').read())": "may not read",
    "print(os.listdir('..'))": "may not read",
    "open(INPUT, 'w')": "may not write",
    "open(INPUT, 'r+').write('x')": "may not write",
    "os.open(INPUT, os.O_RDONLY | os.O_TRUNC)": "may not write",
    "open(OUTSIDE, 'x')": "may not write",
    "open(__file__, 'a')": "may not write",
    "open(os.getcwd() + 'side', 'w')": "may not write",
    "os.remove(INPUT)": "may not write",
    "os.remove('input.csv', dir_fd=os.open('../data', os.O_RDONLY))": "may not write",
    "os.rename(INPUT, 'mine')": "may not write",
    "open('mine', 'w').close(); os.replace('mine', INPUT)": "may not write",
    "os.truncate(INPUT, 0)": "may not write",
    "os.chmod(INPUT, 0)": "may not write",
    "os.fchmod(os.open(INPUT, os.O_RDONLY), 0)": "may not write",
    "os.utime(INPUT, (0, 0))": "may not write",
    "os.mkdir(OUTSIDE)": "may not write",
    "os.link(INPUT, 'alias')": "may not write",
    "os.symlink(SECRET, 'alias')": "may not make links",
    "import shutil; shutil.rmtree('../data')": "may not write",
}
# Native code and other programs, which only the kernel can stop.
NATIVE = [
    "import pyarrow.csv; print(pyarrow.csv.read_csv(SECRET))",
    "import pyarrow as pa; pa.OSFile(INPUT, 'w')",
    "import pyarrow.dataset as ds; print(ds.dataset(SECRET, format='csv').to_table(use_threads=True))",
    "import duckdb; duckdb.sql('COPY (SELECT 1) TO ' + repr(OUTSIDE))",
    "import subprocess; subprocess.run(['cat', SECRET], check=True)",
    "import subprocess; subprocess.run(['rm', '-f', INPUT], check=True)",
    "import subprocess; subprocess.run(['ln', '-s', SECRET, 'alias'], check=True)",
    "import subprocess; subprocess.run(['ln', INPUT, 'alias'], check=True)",
]


def untouched(desk):
    status = desk.input.stat()
    strays = [desk.root / "new", desk.root / "outside", desk.out / "alias"]
    return (
        desk.input.read_text() == "a\n1\n"
        and bool(status.st_mode & 0o400 and status.st_mtime)
        and not any(path.exists() for path in strays)
        and "hunter2" not in desk.printed
    )


@pytest.mark.parametrize("landlock", [True, False])
@pytest.mark.parametrize(("code", "words"), ACCIDENTS.items())
def test_accidents_are_refused_in_plain_words(warm, desk, request, landlock, code, words):
    if not landlock:
        request.getfixturevalue("without_landlock")
    outcome = desk.run(warm, f"import os\n{code}")
    assert not outcome.ok
    assert "line 2" in outcome.error
    assert words in outcome.error
    assert untouched(desk)


def test_every_way_of_running_is_confined(runner, desk):
    assert "--allow-read" in desk.run(runner, "print(open(SECRET).read())").error
    assert "Save results through kit" in desk.run(runner, "open(INPUT, 'w')").error
    assert untouched(desk)


@pytest.mark.parametrize("code", NATIVE)
def test_the_kernel_stops_what_goes_around_python(needs_landlock, warm, desk, code):
    outcome = desk.run(warm, code)
    assert not outcome.ok
    assert "--allow-read" in outcome.error or "CalledProcessError" in outcome.error
    assert untouched(desk)


def test_another_program_cannot_change_a_mode(needs_landlock, warm, desk):
    assert desk.run(warm, "import subprocess; subprocess.run(['chmod', '0', INPUT])").ok
    assert untouched(desk)


def test_every_thread_is_confined(needs_landlock, warm, desk):
    outcome = desk.run(
        warm,
        """
        import pathlib, numpy as np, pandas as pd
        np.ones((400, 400)) @ np.ones((400, 400))
        pd.read_csv(INPUT, engine="pyarrow")
        threads = [(task / "status").read_text() for task in pathlib.Path("/proc/self/task").iterdir()]
        assert len(threads) > 1
        assert all("NoNewPrivs:\\t1" in status and "Seccomp:\\t2" in status for status in threads)
        """,
    )
    assert outcome.error == ""


def test_a_link_in_a_readable_folder_opens_nothing(runner, desk):
    (desk.data / "linked.csv").symlink_to(desk.secret)
    assert "may not read" in desk.run(runner, "print(open('../data/linked.csv').read())").error


@pytest.mark.parametrize("name", ["data", "out"])
def test_a_run_cannot_borrow_folders_through_links(warm, desk, name):
    desk.input.unlink()
    desk.data.rmdir()
    (desk.root / name).symlink_to(desk.root)
    with pytest.raises(InputError, match="is a link"):
        warm.run(desk.job("print(open(SECRET).read())"))


def test_the_project_is_not_readable_for_being_on_the_path(open_runner, desk, monkeypatch):
    (desk.root / "config.py").write_text("KEY = 'hunter2'")
    (desk.root / "project-1.0.dist-info").mkdir()
    monkeypatch.chdir(desk.root)
    monkeypatch.syspath_prepend(desk.root)
    monkeypatch.setenv("PYTHONPATH", str(desk.root))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{desk.root}:")
    runner = open_runner()
    assert "may not read" in desk.run(runner, "open(SECRET)").error
    assert "ModuleNotFoundError" in desk.run(runner, "import config").error
    assert desk.run(runner, "import nbagents.errors").ok


def test_libraries_installed_elsewhere_are_found(open_runner, desk, monkeypatch):
    (desk.root / "target" / "extra-1.0.dist-info").mkdir(parents=True)
    (desk.root / "target" / "extra.py").write_text("")
    monkeypatch.syspath_prepend(desk.root / "target")
    assert desk.run(open_runner(), "import extra").error == ""


def test_allow_read_opens_a_path_for_reading_only(open_runner, desk):
    runner = open_runner(allow_read=[desk.secret])
    assert desk.run(runner, "print(open(SECRET).read())").ok
    assert "hunter2" in desk.printed
    assert "may not write" in desk.run(runner, "open(SECRET, 'w')").error


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("is_warm", [True, False])
def test_no_key_reaches_a_script(open_runner, desk, monkeypatch, is_warm):
    for name in ("OPENAI_API_KEY", "AWS_SECRET_ACCESS_KEY", "DATABASE_URL", "LC_SECRET"):
        monkeypatch.setenv(name, "hunter2")
    monkeypatch.setenv("HTTPS_PROXY", "http://me:hunter2@127.0.0.1:9")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as holder:
        environ = f"/proc/{holder.pid}/environ"
        desk.run(
            open_runner(warm=is_warm, allow_network=True),
            f"""
            import os, subprocess
            print(os.environ, open("/proc/self/environ").read())
            try:
                subprocess.run(["cat", "{environ}"])
            finally:
                print(open("{environ}").read())
            """,
        )
        assert b"hunter2" in Path(environ).read_bytes()
    assert "MPLBACKEND" in desk.printed
    assert "hunter2" not in desk.printed


def test_a_script_cannot_end_other_processes(runner, desk, needs_landlock_or_guard):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        assert not desk.run(runner, f"import os; os.kill({bystander.pid}, 9)").ok
        assert bystander.poll() is None


@pytest.fixture
def needs_landlock_or_guard():
    if 0 < linux.landlock_version() < 6:
        pytest.skip("this Landlock doesn't cover signals")


@pytest.mark.parametrize("code", ["subprocess.run(['true'])", "os.system('true')", "os.fork()"])
def test_without_landlock_no_other_program_starts(without_landlock, warm, desk, code):
    assert "may not start" in desk.run(warm, f"import os, subprocess; {code}").error


@pytest.fixture(params=["tcp", "udp", "unix", "abstract"])
def listener(request):
    """A socket of the test's own, and a line of Python that reaches it."""
    family = socket.AF_INET if request.param in ("tcp", "udp") else socket.AF_UNIX
    kind = socket.SOCK_DGRAM if request.param == "udp" else socket.SOCK_STREAM
    with socket.socket(family, kind) as server, tempfile.TemporaryDirectory() as folder:
        server.bind({"unix": f"{folder}/socket", "abstract": ""}.get(request.param, ("127.0.0.1", 0)))
        if kind == socket.SOCK_STREAM:
            server.listen()
        connect = f"s = socket.socket({family:d}, {kind:d}); s.connect({server.getsockname()!r})"
        yield server, f"import socket; {connect}; s.send(b'x')"


def was_reached(server):
    return bool(select.select([server], [], [], 0)[0])


@pytest.mark.parametrize("landlock", [True, False])
def test_there_is_no_network(warm, desk, request, listener, landlock):
    if not landlock:
        request.getfixturevalue("without_landlock")
    server, code = listener
    assert "--allow-network" in desk.run(warm, code).error
    assert not was_reached(server)


def test_another_program_has_no_network_either(needs_landlock, warm, desk, listener):
    server, code = listener
    desk.run(warm, f"import subprocess, sys; subprocess.run([sys.executable, '-I', '-S', '-c', {code!r}])")
    assert "PermissionError" in desk.printed
    assert not was_reached(server)


@pytest.mark.parametrize("listener", ["tcp", "udp"], indirect=True)
def test_allow_network_opens_the_network_and_no_file(open_runner, desk, listener):
    server, code = listener
    assert "may not read" in desk.run(open_runner(allow_network=True), f"{code}; open(SECRET)").error
    assert was_reached(server)


@pytest.mark.parametrize(
    ("version", "options", "words"),
    [
        (7, {}, "have no network; the Linux kernel enforces this (Landlock)."),
        (2, {}, "can't stop hostile code from emptying a file or signalling other processes"),
        (0, {}, "a guard stops accidents but not hostile code"),
        (7, {"allow_network": True}, "may use the network"),
        (7, {"allow_read": ["rates"]}, "(and rates)"),
    ],
)
def test_the_description_says_what_is_in_force(monkeypatch, version, options, words):
    monkeypatch.setattr(linux, "landlock_version", lambda: version)
    assert words in describe_confinement(Settings(**options))
