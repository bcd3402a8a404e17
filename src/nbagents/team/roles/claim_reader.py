"""The Auditor's blind task: writing, for each printed sentence, the condition that would make it true."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Models, Tool
from nbagents.team.prompting import Brief, prompt


@dataclass(frozen=True)
class ClaimsBrief(Brief):
    """Holds no value but those printed, and none of the writer's references."""

    request: str
    results: str
    rows_left_out: str


class SentenceCondition(BaseModel):
    n: int
    condition: str = ""
    unsupported: str = Field("", description="Instead: why no result can bear it out")


class SentenceConditions(BaseModel):
    sentences: list[SentenceCondition] = []
    no_claim: list[int] = []


def claims_conversation(
    models: Models, take: Callable[[SentenceConditions], Done[None]]
) -> Conversation[None]:
    """`take` keeps what is usable of a reply, and raises a ToolError that asks for the rest."""
    tool = Tool("submit_claims", "Submit what each sentence claims.", SentenceConditions, take)
    return Conversation[None](models, "auditor", prompt("claim_reader"), [tool], max_turns=4)
