"""Plays back the model-written replies of a trial on the example data."""

from pathlib import Path

import yaml

from scripted_auditor import submit_claims, texts_in
from scripted_server import call
from scripted_team import is_proof, names_to_check, role_of, section

REQUEST = "Where can we grow, and what should we stop doing?"
FEEDBACK = "Also show how the product categories move through the year"
FOLLOW_UP = "Which customer segment is behind the growth in the North?"


class ReplayTeam:
    def __init__(self):
        self.unplayed = yaml.safe_load((Path(__file__).parent / "replay" / "replies.yaml").read_bytes())
        self.written = []

    def __call__(self, request):
        if is_proof(request):
            return call("edit_report", edits=[])
        if role_of(request) == "claim_reader":
            return submit_claims(request, self.written)
        about = [*names_to_check(request), section(request, "Your step").partition("\n")[0]][0]
        wanted = (role_of(request), about)
        reply = next(each for each in list(self.unplayed) if (each["role"], each.get("about", "")) == wanted)
        self.unplayed.remove(reply)
        played = call(reply["tool"], **reply["arguments"])
        self.written[:0] = texts_in(played, self.written)
        return played
