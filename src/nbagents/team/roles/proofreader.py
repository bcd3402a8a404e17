"""The Reporter's model, reading a sound draft as it is printed. For that it needs none of the results."""

from dataclasses import dataclass
from typing import NamedTuple

from nbagents.agent import Conversation, Done, Models, Tool
from nbagents.team.prompting import Brief, Edits, prompt


class Proof(NamedTuple):
    text: str
    """The passages in which code prints something, and what code finds wrong with them."""
    has_faults: bool


@dataclass(frozen=True)
class ProofBrief(Brief):
    standing_notes_from_the_user: str
    request: str
    report: str
    proof: str


def proofread(models: Models, brief: ProofBrief) -> Edits:
    """Gives edits that apply to the report."""

    def take(changes: Edits) -> Done[Edits]:
        changes.applied_to(brief.report)
        return Done(changes)

    tool = Tool("edit_report", "Replace passages of the report.", Edits, take)
    return Conversation[Edits](models, "reporter", prompt("proofreader"), [tool], max_turns=3).ask(str(brief))
