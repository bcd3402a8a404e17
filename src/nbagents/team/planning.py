"""Getting steps from the Planner, and holding them to what can run."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from nbagents.agent import Tool, ToolError
from nbagents.discovery import recipes
from nbagents.errors import InputError
from nbagents.records.plan import Plan, Step
from nbagents.records.revisions import Amendment
from nbagents.records.run_state import HandOff
from nbagents.records.semantics import Metric
from nbagents.team.asked_files import note_files
from nbagents.team.feedback import propose_amendments, work_so_far
from nbagents.team.prompting import column_tools, prompt, sections
from nbagents.team.recipe_steps import settle_recipe
from nbagents.team.roles.planner import (
    DraftPlan,
    DraftRevision,
    NewStep,
    PlannedStep,
    PlannerBrief,
    draft_plan,
)
from nbagents.team.run_context import RunContext
from nbagents.team.settling import take_suggestions

_Accepted = tuple[DraftPlan | DraftRevision, list[Step], list[Amendment]]


def make_plan(context: RunContext, current: Plan, feedback: str = "") -> Plan:
    """Steps that are settled already, as in a follow-up, can only be amended. The others are planned anew."""
    settled = Plan(steps=[step for step in current.steps if step.state != "pending"])
    so_far = [_outline(step) for step in current.steps if step.state == "pending"]
    so_far += map(str, current.amendments)
    brief = PlannerBrief(
        tables=context.profile("planner", context.state.request, wanted=2500),
        findings_of_the_scan=context.findings_in_brief(),
        standing_notes_from_the_user=context.memory.text(),
        request=context.request(),
        steps_done=work_so_far(context) if settled.done else "",
        plan_to_revise="\n".join(so_far),
        feedback=context.masker.mask_request(feedback),
    )
    ready_made = f"Free, ready-made steps. Use one where it fits as is.\n{recipes.catalogue()}"
    catalogues = sections(
        recipes=ready_made if context.backend.gives_pandas else "",
        skills=f"Give a step one only if it needs that method.\n{context.skills.catalogue()}",
    )
    tools = column_tools(context.state.tables)
    unticked = [step for step in current.steps if not step.selected]
    # A Planner may repeat an unticked step by mistake, so it is ticked only if someone names it.
    wanted_back = {step.title for step in unticked if _mentions(feedback, step.title)}
    tools += [_tick_again_tool(unticked, wanted_back)] if unticked else []

    def accept_plan(draft: DraftPlan) -> _Accepted:
        return draft, numbered(context, settled, draft.steps), []

    def accept_revision(draft: DraftRevision) -> _Accepted:
        added = numbered(context, settled, draft.steps)
        return draft, added, propose_amendments(context, draft, added)

    if settled.done:
        guidance = f"{prompt('reviser', next_number=str(settled.next_number))}\n\n{catalogues}"
        accepted = draft_plan(context.models, brief, guidance, tools, DraftRevision, accept_revision)
    else:
        accepted = draft_plan(context.models, brief, catalogues, tools, DraftPlan, accept_plan)
    draft, steps, amendments = accepted
    if isinstance(draft, DraftPlan) and context.adopt_period(draft.period):
        return make_plan(context, current, feedback)  # The scan's findings came from later rows too.
    context.adopt_language(draft.language)
    note_files(context, draft)
    context.remember(feedback, draft.remember)
    if isinstance(draft, DraftPlan):
        metrics = {m.name: Metric(**m.model_dump(exclude={"name"})) for m in draft.metrics}
        take_suggestions(context, draft.semantics, metrics)
    declined = [(each.heading, each.new) for each in current.amendments if not each.selected]
    for amendment in amendments:
        amendment.selected = (amendment.heading, amendment.new) not in declined
    for step in steps:
        step.selected = step.title in wanted_back or all(step.title != other.title for other in unticked)
    title = (current.title if context.state.revision else "") or draft.title or current.title
    plan = Plan(title=title, steps=[*settled.steps, *steps], amendments=amendments)
    _keep_on_the_list(unticked, current, plan)
    ticked = {step.title for step in plan.steps if step.selected and step.state == "pending"}
    removed = dict.fromkeys([*current.removed, *(step.title for step in unticked)])
    plan.removed = [title for title in removed if title not in ticked]
    context.tracker.hand_off(HandOff(role="planner", completed_tasks=[f"Planned {len(steps)} steps"]))
    return plan


class UntickedStep(BaseModel):
    number: int


def _tick_again_tool(unticked: list[Step], wanted_back: set[str]) -> Tool:
    def tick(asked: UntickedStep) -> str:
        titles = {step.number: step.title for step in unticked}
        if asked.number not in titles:
            raise ToolError(f"The removed steps are {sorted(titles)}.")
        wanted_back.add(titles[asked.number])
        return "Now put it in the plan."

    return Tool("tick_again", "Allow a removed step, if the feedback asks for it back.", UntickedStep, tick)


def _mentions(feedback: str, title: str) -> bool:
    return bool(re.search(rf"(?<![a-z]){re.escape(title)}(?![a-z])", feedback, re.IGNORECASE))


def _keep_on_the_list(unticked: list[Step], before: Plan, plan: Plan) -> None:
    """Adds the unticked steps that the Planner left out, so that the user can tick them again."""
    for step in unticked:
        numbers = {other.title: other.number for other in plan.steps}
        if step.title not in numbers:
            needed = (other.title for other in before.steps if other.number in step.depends_on)
            depends_on = [numbers[title] for title in needed if title in numbers]
            plan.steps.append(step.model_copy(update={"number": plan.next_number, "depends_on": depends_on}))


def numbered(context: RunContext, earlier: Plan, drafts: Sequence[NewStep]) -> list[Step]:
    """New steps after `earlier`. Dependencies that only point back can't form a cycle."""
    if not drafts and not earlier.steps:
        raise ToolError("Plan at least one step.")
    known = {step.number for step in earlier.done}
    steps = [
        Step(number=number, **draft.model_dump()) for number, draft in enumerate(drafts, earlier.next_number)
    ]
    for step in steps:
        if unknown := set(step.depends_on) - known:
            raise ToolError(f"Step {step.number} depends on {sorted(unknown)}; it can use {sorted(known)}.")
        if step.recipe and not context.backend.gives_pandas:
            raise ToolError(
                f"Step {step.number}: recipes don't run {context.backend.place}. Give it a task instead."
            )
        if step.recipe:
            try:
                step.recipe = settle_recipe(context, step.recipe)
            except InputError as error:
                raise ToolError(f"Step {step.number}: {error}") from None
        known.add(step.number)
    return steps


def _outline(step: Step) -> str:
    if not step.selected:
        return f"{step.number}. (removed by the user; leave it out, or call tick_again first) {step.title}"
    return f"{step.number}. " + step.model_dump_json(
        include=set(PlannedStep.model_fields), exclude={"recipe": {"decisions"}}, exclude_defaults=True
    )
