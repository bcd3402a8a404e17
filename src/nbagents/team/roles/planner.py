"""The Planner: turns a request into a checklist, and revises it on feedback."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Models, Tool
from nbagents.records.plan import Step
from nbagents.records.semantics import Metric
from nbagents.team.prompting import Brief, prompt

MOST_STEPS = 40


@dataclass(frozen=True)
class PlannerBrief(Brief):
    tables: str
    findings_of_the_scan: str
    standing_notes_from_the_user: str
    request: str
    steps_done: str
    plan_to_revise: str
    feedback: str


class NewStep(BaseModel):
    name: str = Field("", description="snake_case English file name")
    title: str
    task: str
    depends_on: list[int] = Field([], description="Numbers of earlier steps, from 1")


class WantedRecipe(BaseModel):
    name: str
    table: str
    columns: dict[str, str] = {}


class PlannedStep(NewStep):
    skill: str = ""
    recipe: WantedRecipe | None = None


class NamedMetric(Metric):
    name: str


class DraftPlan(BaseModel):
    title: str = ""
    language: str = Field("", description="The request's language code")
    steps: list[PlannedStep] = Field(max_length=MOST_STEPS)
    metrics: list[NamedMetric] = []
    semantics: list[str] = []
    remember: str = Field("", description="What the feedback asks you to remember, verbatim")


NumberSteps = Callable[[Sequence[NewStep]], list[Step]]
"""Makes steps of a model's drafts, or raises the ToolError that goes back to it."""


def draft_plan(
    models: Models, brief: PlannerBrief, catalogues: str, tools: list[Tool], number: NumberSteps
) -> tuple[DraftPlan, list[Step]]:
    """`catalogues` lists the recipes and skills that a step may name."""
    submit = Tool(
        "submit_plan", "Submit the whole plan.", DraftPlan, lambda plan: Done((plan, number(plan.steps)))
    )
    system = prompt("planner", catalogues)
    return Conversation[tuple[DraftPlan, list[Step]]](
        models, "planner", system, [submit, *tools], max_turns=6
    ).ask(str(brief))
