"""The example report, from recorded replies."""

from pathlib import Path

import nbagents
from nbagents.events import Approve, Revise, RunUI
from replay_team import FEEDBACK, REQUEST, ReplayTeam
from scripted_server import ScriptedServer

DATA = Path(__file__).resolve().parents[1] / "example_notebooks" / "data"


class RevisesOnce(RunUI):
    has_revised = False

    def review(self, proposal):
        decision = Approve(proposal.plan) if self.has_revised else Revise(proposal.plan, FEEDBACK)
        self.has_revised = True
        return decision


def replayed_report(**options):
    with ScriptedServer(ReplayTeam()) as server:
        return nbagents.analyze(REQUEST, DATA, ui=RevisesOnce(), api_base=server.api_base, **options)
