"""The Supervisor: decides what to do when a step fails, and whether one is missing."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Models, Tool
from nbagents.errors import GaveUp
from nbagents.records.plan import Step
from nbagents.team.prompting import Brief, prompt
from nbagents.team.roles.planner import NewStep, NumberSteps


@dataclass(frozen=True)
class FailureBrief(Brief):
    request: str
    failed_step: str
    problem: str


@dataclass(frozen=True)
class ResultsBrief(Brief):
    request: str
    tables: str
    steps: str
    results: str


class FailureDecision(BaseModel):
    action: Literal["retry", "drop", "stop"]
    guidance: str = Field(description="For a retry, what to do differently; otherwise the reason")


class MoreSteps(BaseModel):
    steps: list[NewStep] = Field([], max_length=2)


def decide_on_failure(models: Models, brief: FailureBrief, step: int) -> FailureDecision:
    tools = [Tool("decide", "Decide on the failed step.", FailureDecision, Done)]
    try:
        return Conversation[FailureDecision](
            models, "supervisor", prompt("failed_step"), tools, step=step, max_turns=3
        ).ask(str(brief))
    except GaveUp:
        return FailureDecision(action="drop", guidance="")


def missing_steps(models: Models, brief: ResultsBrief, number: NumberSteps) -> list[Step]:
    """Up to two more steps, if the request isn't answered yet."""
    tools = [Tool("add_steps", "Add steps, or none.", MoreSteps, lambda more: Done(number(more.steps)))]
    try:
        return Conversation[list[Step]](models, "supervisor", prompt("supervisor"), tools, max_turns=3).ask(
            str(brief)
        )
    except GaveUp:
        return []
