import itertools
import os
import textwrap
import threading
from contextlib import ExitStack

import pytest

from nbagents.settings import Settings
from nbagents.workspace import linux
from nbagents.workspace.runner import ScriptJob, ScriptRunner


class Desk:
    """A run's folders in miniature, with a private file of the user's beside them."""

    def __init__(self, root):
        self.root = root
        self.code, self.data, self.out = root / "code", root / "data", root / "out"
        self.input, self.secret = self.data / "input.csv", root / "secret.csv"
        self.code.mkdir()
        self.data.mkdir()
        self.input.write_text("a\n1\n")
        self.secret.write_text("private\nhunter2\n")
        self._numbers = itertools.count()

    def job(self, code, *, readable=(), args=()):
        number = next(self._numbers)
        script = self.code / f"script_{number}.py"
        for name, path in {"INPUT": self.input, "SECRET": self.secret, "OUTSIDE": self.root / "new"}.items():
            code = code.replace(name, repr(str(path)))
        script.write_text(textwrap.dedent(code).strip() + "\n", encoding="utf-8")
        output = self.root / f"output_{number}.txt"
        return ScriptJob(script, [self.code, self.data, *readable], [self.out], output, list(args))

    def run(self, runner, code, **options):
        job = self.job(code, **options)
        outcome = runner.run(job)
        self.printed = job.output.read_text(encoding="utf-8")
        return outcome


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path.resolve())


@pytest.fixture(scope="session")
def warm():
    with ScriptRunner(Settings(), threading.Event(), warm_up="nbagents.kit.warm_up") as runner:
        yield runner


@pytest.fixture
def open_runner():
    with ExitStack() as stack:

        def opened(stop=None, warm=False, warm_up="", **options):
            return stack.enter_context(
                ScriptRunner(Settings(warm=warm, **options), stop or threading.Event(), warm_up=warm_up)
            )

        yield opened


@pytest.fixture
def without_landlock(monkeypatch):
    monkeypatch.setattr(linux, "landlock_version", lambda: 0)


@pytest.fixture
def needs_landlock():
    if linux.landlock_version() < 6:
        pytest.skip("needs Landlock 6 (Linux 6.12)")


@pytest.fixture(params=["warm", "fresh", "portable"])
def runner(request, open_runner, monkeypatch):
    """Each way of running. The portable one has neither Landlock nor fork, as on Windows."""
    if request.param == "warm":
        return request.getfixturevalue("warm")
    if request.param == "portable":
        request.getfixturevalue("without_landlock")
        monkeypatch.delattr("os.fork", raising=False)
        # The script's process then watches the host itself, which on Linux means reading this file.
        return open_runner(allow_read=[f"/proc/{os.getpid()}/stat"])
    return open_runner()
