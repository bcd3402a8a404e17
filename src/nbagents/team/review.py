"""Putting the plan to the user, and turning what they approve into steps that can run."""

from collections.abc import Sequence
from dataclasses import replace
from graphlib import CycleError

from nbagents.errors import GaveUp, InputError, ModelError, Paused, Stopped
from nbagents.events import Approve, Cancel, Notice, Proposal, Review, Revise
from nbagents.records.plan import Plan, Step, ready_order
from nbagents.team.amending import runs_again
from nbagents.team.estimates import cost_of
from nbagents.team.modes import deliverable_of
from nbagents.team.planning import make_plan
from nbagents.team.revising import adds_steps
from nbagents.team.roles.supervisor import STEPS_IN_A_ROUND
from nbagents.team.run_context import RunContext
from nbagents.team.settling import settle
from nbagents.team.standard_report import plan_standard


def review_plan(context: RunContext) -> None:
    """Asks until an answer can be acted on. The stage stays as it is until a plan is approved."""
    uses_model = context.settings.has_model and deliverable_of(context.state).uses_model
    plan = context.state.plan.model_copy(deep=True)
    estimate = _estimate(context, plan) if uses_model else "No model is used, so this costs nothing."
    proposal = Proposal(
        plan, context.state.tables, estimate, can_revise=uses_model, questions=context.state.questions
    )
    while True:
        review = Approve(plan) if context.settings.yes else context.ui.review(proposal)
        try:
            return _act_on(context, review, uses_model)
        except (InputError, ModelError, GaveUp) as error:
            if context.settings.yes or not isinstance(review, Approve | Revise):
                raise
            feedback = review.feedback if isinstance(review, Revise) else ""
            proposal = replace(proposal, plan=review.plan, feedback=feedback, problem=str(error))


def replan(context: RunContext) -> None:
    """For a waiting run whose semantics have changed. Only a plan that code made rests on them."""
    if (context.state.mode, context.state.stage) == ("standard", "review"):
        context.tracker.enter("routing")


def _act_on(context: RunContext, review: Review | None, uses_model: bool) -> None:
    match review:
        case _ if context.ui.stop.is_set():
            raise Stopped
        case Approve(edited, answers):
            plan = approved(context.state.plan, edited, with_model=uses_model)
            if not _plan_changes(context, answers, edited):
                context.tracker.set_plan(plan, "amending" if plan.done else "analysis")
        case Revise(edited, "", answers) if answers:
            _plan_changes(context, answers, edited)
        case Revise(edited, feedback, answers) if uses_model:
            settle(context, answers)
            originals = {step.number: step for step in context.state.plan.steps}
            steps = [_as_edited(step, originals.get(step.number), uses_model) for step in edited.steps]
            revised = make_plan(context, edited.model_copy(update={"steps": steps}), feedback)
            context.tracker.set_plan(revised, "review")
            with context.tracker.changing() as state:
                state.clarification += f"Added at plan review: {context.models.offload_request(feedback)}\n"
        case Revise():
            raise InputError("Revising a plan in words needs a request and a model.")
        case Cancel():
            stays = ", and the earlier report stands" if context.state.revision else ""
            raise Paused("cancelled", f"Cancelled. Nothing was run{stays}.")
        case None:
            changes = "".join(f"{amendment}\n" for amendment in context.state.plan.amendments)
            raise Paused(
                "waiting",
                f"{changes}The plan is saved and needs your approval. "
                f"Go on with `deepinsight resume {context.folder.shown} --yes` or "
                f"`%deepinsight_resume --yes {context.folder.shown}`, or pass --yes from the start.",
            )


def _plan_changes(context: RunContext, answers: Sequence[str], edited: Plan) -> bool:
    """Takes the answers. Under new semantics, code makes its plan again, and that goes back for review."""
    if not (settle(context, answers) and context.state.mode == "standard"):
        return False
    plan, unticked = plan_standard(context), {step.title for step in edited.steps if not step.selected}
    for step in plan.steps:
        step.selected = step.title not in unticked
    context.tracker.set_plan(plan, "review")
    context.ui.notify(Notice("Your answer changed the plan.", lasts=True, is_for_review=True))
    return True


def _estimate(context: RunContext, plan: Plan) -> str:
    steps = sum(step.selected and step.state == "pending" and not step.recipe for step in plan.steps)
    rounds = context.settings.rounds if adds_steps(context.state) else 0
    steps += len(plan.steps_to("redo") - plan.steps_to("drop"))
    again = ", ".join(f"“{step.title}”" for step in runs_again(context, plan))
    more = (
        f" The team may then ask why of the main results, in up to {rounds * STEPS_IN_A_ROUND} more steps."
        " It never brings back a step that you remove."
    )
    free = f" These run again with no model: {again}." if again else ""
    return f"{cost_of(context.models, steps)}{free}{more if rounds else ''}"


def approved(proposed: Plan, edited: Plan, *, with_model: bool) -> Plan:
    """Drops the unticked steps, and numbers the rest in the order in which they can run."""
    settled = [step for step in proposed.steps if step.state != "pending"]
    originals = {step.number: step for step in proposed.steps}
    open_steps = [step for step in edited.steps if step.number not in {done.number for done in settled}]
    kept = {
        step.number: _as_edited(step, originals.get(step.number), with_model)
        for step in open_steps
        if step.selected and step.title.strip()
    }
    if not kept and not settled:
        raise InputError("No step is ticked. Tick at least one, or cancel.")
    if not with_model and not all(step.recipe for step in kept.values()):
        raise InputError("A step of your own needs a model. Remove it, or set one with --model.")

    numbers = {step.number: step.number for step in settled}
    steps = []
    for number, step in enumerate(_in_running_order(kept), max(numbers, default=0) + 1):
        numbers[step.number] = number
        depends_on = [numbers[needed] for needed in step.depends_on if needed in numbers]
        steps.append(step.model_copy(update={"number": number, "depends_on": depends_on}))
    unticked = [step.title for step in proposed.steps if step.state == "pending" and step.number not in kept]
    removed = [title for title in [*proposed.removed, *unticked] if title not in {s.title for s in steps}]
    plan = Plan(title=edited.title, steps=[*settled, *steps], removed=list(dict.fromkeys(removed)))
    plan.amendments = edited.amendments
    if not kept and plan.steps_to("drop") >= {step.number for step in settled}:
        raise InputError("That would drop every step. Keep or add at least one, or cancel.")
    return plan


def _as_edited(step: Step, original: Step | None, with_model: bool) -> Step:
    if not with_model or original is None or (step.title, step.task) == (original.title, original.task):
        return step
    task = step.task
    if task == original.task:
        task = f"The user wrote this title, and it wins over the earlier task: {task}"
    # A recipe would ignore the user's words.
    return step.model_copy(update={"recipe": None, "task": task})


def _in_running_order(steps: dict[int, Step]) -> list[Step]:
    """The user's order, except that a step waits for those that it needs."""
    try:
        order, ready, ordered = ready_order(list(steps.values())), list[int](), []
    except CycleError:
        raise InputError("The plan's steps depend on each other in a circle. Revise it.") from None
    while ready := sorted([*ready, *order.get_ready()], key=list(steps).index):
        order.done(number := ready.pop(0))
        ordered.append(steps[number])
    return ordered
