from contextlib import ExitStack

import pytest

import nbagents
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, role_of, sales_frame


class Stage:
    """A scripted team on its server, and runs against it."""

    def __init__(self, team, server, out):
        self.team, self.server, self.out = team, server, out
        self.options = {"api_base": server.api_base, "out": out}

    def analyze(self, request="Where can we grow?", data=None, **options):
        data = data or (None if "follow" in options else {"sales": sales_frame()})
        return nbagents.analyze(request, data, **self.options | options)

    def requests(self, role):
        return [request for request in self.server.requests if role_of(request) == role]


@pytest.fixture
def stage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    team = ScriptedTeam()
    with ExitStack() as stack:
        yield Stage(team, stack.enter_context(ScriptedServer(team)), tmp_path / "insights")
