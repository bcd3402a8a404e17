"""Steps added after the plan: the Supervisor's rounds of "why?", and a figure that the Reporter lacks."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from nbagents.agent import ToolError
from nbagents.events import Notice
from nbagents.records.plan import Step
from nbagents.records.run_state import HandOff, Stage
from nbagents.records.usage import Usage
from nbagents.semantics.label_roles import folded
from nbagents.team.estimates import cost_of
from nbagents.team.planning import numbered
from nbagents.team.results_index import results_index
from nbagents.team.roles.planner import NewStep
from nbagents.team.roles.supervisor import STEPS_IN_A_ROUND, ResultsBrief, further_steps
from nbagents.team.run_context import RunContext
from nbagents.verification.ledger import load_ledger

ALIKE = 0.7
"""Titles that match this closely name the same step."""


def plan_next_round(context: RunContext) -> bool:
    """Asks the Supervisor for more steps, if a round and the budget are left. Says whether there are any."""
    state, rounds_left = context.state, context.settings.rounds - context.state.rounds
    if rounds_left <= 0 or not can_afford(context, STEPS_IN_A_ROUND):
        return False
    ledger = load_ledger(context.folder, state)
    brief = ResultsBrief(
        request=context.request(),
        tables=context.profile_of_what_was_read("supervisor", 500),
        findings_of_the_scan=context.findings_in_brief(),
        steps="\n".join(f"{step.number}. {step.title}: {step.state}" for step in state.plan.steps),
        removed_by_the_user="\n".join(state.plan.removed),
        results=results_index(ledger, limit=context.room("supervisor", 2500, 0.3)),
        rounds_left=str(rounds_left),
    )
    steps = further_steps(context.models, brief, lambda drafts: allowed(context, drafts))
    context.tracker.hand_off(HandOff(role="supervisor", completed_tasks=[f"Added {len(steps)} steps"]))
    state.rounds = state.rounds + 1 if steps else context.settings.rounds
    add_steps(context, steps, "follow_up")
    return bool(steps)


def allowed(context: RunContext, drafts: Sequence[NewStep]) -> list[Step]:
    """The steps for these drafts, less any that the plan has or the user removed.

    Code can't tell a removed step in other words from a new one. So once the user has cut the plan, a new
    step must dig into the result of one that they kept.
    """
    plan = context.state.plan
    titles = [folded(title) for title in (*plan.removed, *(step.title for step in plan.steps))]
    cut = titles[: len(plan.removed)]
    new = [
        draft
        for draft in drafts
        if (title := folded(draft.title)) not in titles
        if not any(other in title or SequenceMatcher(None, title, other).ratio() > ALIKE for other in cut)
    ]
    if cut and not all(draft.depends_on for draft in new):
        raise ToolError(
            "The user cut the plan. Add only a step that explains one that is done, named in depends_on."
        )
    return [step.model_copy(update={"is_added": True}) for step in numbered(context, plan, new)]


def add_steps(context: RunContext, steps: Sequence[Step], stage: Stage) -> None:
    plan = context.state.plan
    context.tracker.set_plan(plan.model_copy(update={"steps": [*plan.steps, *steps]}), stage)


def drop_dead_ends(context: RunContext) -> None:
    """An added step that the data can't support was never promised, so it leaves the plan."""
    plan = context.state.plan
    if lost := [step for step in plan.steps if step.is_added and step.state in ("failed", "dropped")]:
        kept = [step for step in plan.steps if step not in lost]
        context.tracker.set_plan(plan.model_copy(update={"steps": kept}), context.state.stage)
    for step in lost:
        context.folder.discard(step)
        context.ui.notify(Notice(f"“{step.title}” was tried, and led nowhere. {step.problem}", lasts=True))


def can_afford(context: RunContext, steps: int) -> bool:
    """Whether the caps leave room for these steps, and for the report after them."""
    settings, spent, needed = context.settings, Usage.of(context.state.calls), cost_of(context.models, steps)
    return (
        spent.calls + 1 + needed.calls <= settings.max_calls
        and spent.input_tokens + spent.output_tokens + needed.tokens <= settings.max_tokens
        and (settings.max_cost is None or (spent.cost or 0) + (needed.price or 0) <= settings.max_cost)
    )
