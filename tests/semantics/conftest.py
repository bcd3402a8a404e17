import tempfile
from pathlib import Path

import pytest

import nbagents
from nbagents.semantics.understanding import understand
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs
from scripted_server import ScriptedServer, call
from scripted_team import ScriptedTeam, names_to_check, role_of


@pytest.fixture
def examine(tmp_path):
    """Gives the backend and the understanding of some data."""

    def examine(data, stated=None):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        backend = backend_for(read_inputs(data, folder, Settings()).tables, folder)
        return backend, understand(backend, stated or {})

    return examine


class Analyst(ScriptedTeam):
    """Answers with each (expression, query) in turn, as it is sent back, and then stays with the last."""

    def __init__(self):
        super().__init__()
        self.tries, self.turn, self.keep = [], -1, ""

    def coordinator(self, request):
        return call("route", kind="question", language="en", text="Answer")

    def coder(self, request):
        self.turn = min(self.turn + 1, len(self.tries) - 1)
        definition = "The figure asked for" + ", again" * self.turn
        record = f'kit.record("answer", {self.tries[self.turn][0]}, "{definition}")'
        return call("write_and_execute", code=f't = kit.load("t"{self.keep})\n{record}')

    def validator(self, request):
        sql = self.tries[self.turn][1]
        kind = "python" if "def check" in sql else "sql"
        return call("submit_checks", checks=[{"name": name, kind: sql} for name in names_to_check(request)])

    def ask(self, question, data, *tries, **options):
        self.tries, self.turn = list(tries), -1
        return nbagents.analyze(question, data, api_base=self.server.api_base, **options)

    def told(self, role):
        return "\n".join(request.text for request in self.server.requests if role_of(request) == role)


@pytest.fixture
def analyst(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    team = Analyst()
    with ScriptedServer(team) as team.server:
        yield team
