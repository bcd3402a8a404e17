"""A run, stage by stage. Each stage is saved as it ends, so a run resumes where it stopped."""

from collections.abc import Callable
from functools import partial

from nbagents.agent import ToolError
from nbagents.errors import NbagentsError, Stopped
from nbagents.records.run_state import Stage
from nbagents.team.amending import amend
from nbagents.team.investigation import add_steps, allowed, can_afford, drop_dead_ends, plan_next_round
from nbagents.team.modes import deliverable_of
from nbagents.team.planning import make_plan
from nbagents.team.review import replan, review_plan
from nbagents.team.revising import adds_steps
from nbagents.team.roles.planner import NewStep
from nbagents.team.routing import route
from nbagents.team.run_context import RunContext
from nbagents.team.settling import ask_what_the_request_touches, refuse_late_answers, settle
from nbagents.team.steps import run_open_steps


def advance(context: RunContext) -> None:
    """Goes through the stages that remain, or until a follow-up turns out to be a revision or an export.

    Raises Paused if it can't go on without the user.
    """
    stages: dict[Stage, Callable[[RunContext], None]] = {
        "routing": _route,
        "planning": _plan,
        "review": review_plan,
        "amending": amend,
        "analysis": _analyse,
        "follow_up": _follow_up,
        "writing": _write,
        "auditing": _write,
    }
    if context.state.stage not in ("routing", "planning", "review"):
        refuse_late_answers(context)
    elif settle(context):
        replan(context)
    while context.state.stage != "done" and not (context.state.awaits_its_name or context.state.only_files):
        if context.ui.stop.is_set():
            raise Stopped
        stages[context.state.stage](context)


def _route(context: RunContext) -> None:
    script, written_for = route(context), context.state.semantics.model_copy(deep=True)
    if context.state.stage == "analysis" and not context.state.plan.steps[-1].as_asked:
        ask_what_the_request_touches(context)
    context.routed_script = script if context.state.semantics == written_for else None


def _plan(context: RunContext) -> None:
    context.tracker.set_plan(make_plan(context, context.state.plan), "review")


def _analyse(context: RunContext) -> None:
    run_open_steps(context)
    state, plan = context.state, context.state.plan
    own = [step for step in plan.steps if step.number not in state.inherited_steps]
    if own and not any(step.state == "done" for step in own):
        for step in own:
            step.author = "model"  # The run may be resumed with a better one.
            context.tracker.set_step_state(step, "pending", step.problem)
        raise NbagentsError(f"No verified result could be reached. {own[0].problem}")
    context.tracker.enter("follow_up")


def _follow_up(context: RunContext) -> None:
    run_open_steps(context)
    drop_dead_ends(context)
    has_rounds = deliverable_of(context.state).is_supervised and adds_steps(context.state)
    if not (has_rounds and plan_next_round(context)):
        context.tracker.enter("writing")


def _one_more_step(context: RunContext, wanted: NewStep) -> None:
    """For the Reporter. Raises a ToolError if it can't be had."""
    if not can_afford(context, 1) or not (steps := allowed(context, [wanted])):
        raise ToolError("That can't be added. Write without it.")
    add_steps(context, steps, context.state.stage)
    run_open_steps(context)
    drop_dead_ends(context)


def _write(context: RunContext) -> None:
    run_open_steps(context)  # The Reporter may have asked for one before the run was stopped.
    drop_dead_ends(context)
    deliverable = deliverable_of(context.state)(context, partial(_one_more_step, context))
    deliverable.write(context.gather())
    deliverable.export()
    context.tracker.enter("done")
