"""The Planner: turns a request into a checklist, and revises it on feedback."""

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Tool, ToolError
from nbagents.discovery import recipes
from nbagents.errors import InputError
from nbagents.records.plan import Plan, RecipeCall, Step
from nbagents.records.run_state import HandOff
from nbagents.team.coordinator import adopt_language
from nbagents.team.prompting import prompt, sections
from nbagents.team.remembering import remember
from nbagents.team.run_context import RunContext
from nbagents.team.shared_tools import column_tools

MOST_STEPS = 40


class NewStep(BaseModel):
    name: str = Field("", description="snake_case English file name")
    title: str
    task: str
    depends_on: list[int] = Field([], description="Numbers of earlier steps, from 1")


class PlannedStep(NewStep):
    skill: str = ""
    recipe: RecipeCall | None = None


class Draft(BaseModel):
    title: str = ""
    language: str = Field("", description="The request's language code")
    steps: list[PlannedStep] = Field(max_length=MOST_STEPS)
    remember: str = Field("", description="What the feedback asks you to remember, verbatim")


def make_plan(context: RunContext, current: Plan, feedback: str = "") -> Plan:
    """Steps that are settled already, as in a follow-up, stay; the others are planned anew."""
    settled = [step for step in current.steps if step.state != "pending"]
    unticked = [step for step in current.steps if not step.selected]

    def accept(draft: Draft) -> Done[tuple[Draft, list[Step]]]:
        if not draft.steps and not settled:
            raise ToolError("Plan at least one step.")
        return Done((draft, numbered(context, settled, list(draft.steps))))

    system = "\n\n".join(
        [
            prompt("planner"),
            sections(
                recipes=""
                if context.cluster
                else f"Free, ready-made steps. Use one where it fits as is.\n{recipes.catalogue()}",
                skills=f"Give a step one only if it needs that method.\n{context.skills.catalogue()}",
            ),
        ]
    )
    first = max((step.number for step in settled), default=0) + 1
    done = "".join(f"{step.number}. {step.title}\n" for step in settled if step.state == "done")
    message = sections(
        tables=context.profile("planner", context.state.request, wanted=2500),
        standing_notes_from_the_user=context.memory.text(),
        request=context.request(),
        steps_done=done
        and f"{done}Plan only new steps, numbered from {first}; none, for a change of wording.",
        plan_to_revise="\n".join(_outline(step) for step in current.steps if step.state == "pending"),
        feedback=feedback,
    )
    tools = [Tool("submit_plan", "Submit the whole plan.", Draft, accept), *column_tools(context)]
    draft, steps = Conversation(context.models, "planner", system, tools, max_turns=6).ask(message)
    adopt_language(context, draft.language)
    remember(context, feedback, draft.remember)
    removed = list(dict.fromkeys([*current.removed, *(step.title for step in unticked)]))
    for step in steps:
        step.selected = step.title not in removed
    context.tracker.hand_off(HandOff(role="planner", completed_tasks=[f"Planned {len(steps)} steps"]))
    return Plan(title=draft.title or current.title, steps=[*settled, *steps], removed=removed)


def numbered(context: RunContext, earlier: list[Step], drafts: list[NewStep]) -> list[Step]:
    """New steps after `earlier`. Dependencies that only point back can't form a cycle."""
    known = {step.number for step in earlier if step.state == "done"}
    steps = []
    for number, draft in enumerate(drafts, max((step.number for step in earlier), default=0) + 1):
        step = Step(number=number, **draft.model_dump())
        if unknown := set(step.depends_on) - known:
            raise ToolError(f"Step {number} depends on {sorted(unknown)}; it can use {sorted(known)}.")
        if step.recipe and context.cluster:
            raise ToolError(f"Step {number}: recipes don't run on Spark. Give it a task instead.")
        if step.recipe:
            try:
                recipes.validate(step.recipe, context.state.tables)
            except InputError as error:
                raise ToolError(f"Step {number}: {error}") from None
        known.add(number)
        steps.append(step)
    return steps


def _outline(step: Step) -> str:
    if not step.selected:
        return f"{step.number}. (removed by the user; leave it out) {step.title}"
    return f"{step.number}. " + step.model_dump_json(
        include=set(PlannedStep.model_fields), exclude_defaults=True
    )
