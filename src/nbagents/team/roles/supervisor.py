"""The Supervisor: decides what to do when a step fails, and what to look into next."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Models, Tool
from nbagents.errors import GaveUp
from nbagents.records.plan import Step
from nbagents.team.prompting import Brief, prompt
from nbagents.team.roles.planner import NewStep, NumberSteps

STEPS_IN_A_ROUND = 2


@dataclass(frozen=True)
class FailureBrief(Brief):
    request: str
    failed_step: str
    problem: str


@dataclass(frozen=True)
class ResultsBrief(Brief):
    request: str
    tables: str
    findings_of_the_scan: str
    steps: str
    removed_by_the_user: str
    results: str
    rounds_left: str


class FailureDecision(BaseModel):
    action: Literal["retry", "drop", "stop"]
    guidance: str = Field(description="For a retry, what to do differently; otherwise the reason")


class MoreSteps(BaseModel):
    steps: list[NewStep] = Field([], max_length=STEPS_IN_A_ROUND)


def decide_on_failure(models: Models, brief: FailureBrief, step: int) -> FailureDecision:
    tools = [Tool("decide", "Decide on the failed step.", FailureDecision, Done)]
    try:
        return Conversation[FailureDecision](
            models, "supervisor", prompt("failed_step"), tools, step=step, max_turns=3
        ).ask(str(brief))
    except GaveUp:
        return FailureDecision(action="drop", guidance="")


def further_steps(models: Models, brief: ResultsBrief, number: NumberSteps) -> list[Step]:
    """Steps that explain the strongest results, or that answer the rest of the request."""
    tools = [Tool("add_steps", "Add steps, or none.", MoreSteps, lambda more: Done(number(more.steps)))]
    try:
        return Conversation[list[Step]](models, "supervisor", prompt("supervisor"), tools, max_turns=3).ask(
            str(brief)
        )
    except GaveUp:
        return []
