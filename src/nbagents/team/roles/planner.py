"""The Planner: turns a request into a checklist, and revises it on feedback."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, Field, model_serializer

from nbagents.agent import Conversation, Done, Models, Tool
from nbagents.records.plan import Step
from nbagents.records.semantics import Metric
from nbagents.team.prompting import Brief, prompt
from nbagents.team.roles.wanted_files import AsksForFiles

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


class RecipeColumns(BaseModel, extra="forbid"):
    """Every recipe's parameters by name, since Gemini can't fill an object whose keys are open."""

    measure: str = ""
    date: str = ""
    by: str = ""
    number: str = ""
    ahead: str = ""

    @model_serializer
    def _given(self) -> dict[str, str]:
        return {parameter: column for parameter, column in self if column}


class WantedRecipe(BaseModel):
    name: str
    table: str
    columns: RecipeColumns = Field(default_factory=RecipeColumns)


class PlannedStep(NewStep):
    skill: str = ""
    recipe: WantedRecipe | None = None


class NamedMetric(Metric):
    name: str


class DraftPlan(AsksForFiles, BaseModel):
    title: str = ""
    language: str = Field("", description="The request's language code")
    period: str = Field("", description="If the request reviews one named period: 2025-04, 2025-Q2 or 2025")
    steps: list[PlannedStep] = Field(max_length=MOST_STEPS)
    metrics: list[NamedMetric] = []
    semantics: list[str] = []
    remember: str = Field("", description="What the feedback asks you to remember, verbatim")


class StatedMetric(NamedMetric):
    was: str = Field("", description="The same as SQL as the steps done computed it, if they did")


class Threshold(BaseModel):
    name: str = Field(description="Of a listed assumption")
    value: float


class WantedRedo(BaseModel):
    step: int
    change: str = Field(min_length=1)
    title: str = Field("", description="Only if the present one would be wrong")


class DraftRevision(AsksForFiles, BaseModel):
    """A plan for work that is partly done."""

    title: str = ""
    language: str = Field("", description="Its code, only if the user asks for another language")
    steps: list[PlannedStep] = Field([], max_length=MOST_STEPS)
    metrics: list[StatedMetric] = []
    semantics: list[str] = []
    thresholds: list[Threshold] = []
    redo: list[WantedRedo] = []
    drop: list[int] = []
    remember: str = Field("", description="What the feedback asks you to remember, verbatim")


Draft = TypeVar("Draft", DraftPlan, DraftRevision)
Accepted = TypeVar("Accepted")
NumberSteps = Callable[[Sequence[NewStep]], list[Step]]
"""Makes steps of a model's drafts, or raises the ToolError that goes back to it."""


def draft_plan(
    models: Models,
    brief: PlannerBrief,
    guidance: str,
    tools: list[Tool],
    form: type[Draft],
    accept: Callable[[Draft], Accepted],
) -> Accepted:
    """`guidance` lists the recipes and skills that a step may name. `accept` may raise a ToolError."""
    submit = Tool("submit_plan", "Submit the whole plan.", form, lambda draft: Done(accept(draft)))
    system = prompt("planner", guidance)
    return Conversation[Accepted](models, "planner", system, [submit, *tools], max_turns=6).ask(str(brief))
