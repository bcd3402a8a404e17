"""The Supervisor: sees the plan's steps through, and decides what to do when one fails or is missing."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Tool, shorten
from nbagents.errors import Declined, GaveUp, NbagentsError
from nbagents.events import Notice
from nbagents.records.plan import Step
from nbagents.records.run_state import HandOff
from nbagents.report import results_index
from nbagents.team.coder import Coder
from nbagents.team.plain_answer import answer_plainly
from nbagents.team.planner import NewStep, numbered
from nbagents.team.prompting import prompt, sections
from nbagents.team.run_context import RunContext
from nbagents.team.scheduling import run_ready_steps
from nbagents.team.steps import check_script, finish, rerun, write_script
from nbagents.verification.ledger import load_ledger
from nbagents.verification.priority import worth_checking

OPEN = ("pending", "coding", "checking")


class Decision(BaseModel):
    action: Literal["retry", "drop", "stop"]
    guidance: str = Field(description="For a retry, what to do differently; otherwise the reason")


class MoreSteps(BaseModel):
    steps: list[NewStep] = Field([], max_length=2)


def run_steps(context: RunContext) -> None:
    """Returns only when no step is open."""
    steps = [step for step in context.state.plan.steps if step.state in OPEN]
    if context.settings.validate_ == "all":
        run_ready_steps(context, steps, lambda step: _carry_out(context, step, check=True))
        return
    # The choice of what to check needs the whole run's calculations, so every script comes first.
    run_ready_steps(context, steps, lambda step: _carry_out(context, step, check=False))
    outputs = {step.number: context.folder.output(step.number) for step in context.state.plan.steps}
    chosen = worth_checking([item for output in outputs.values() for item in output.calculations])

    def check(step: Step) -> None:
        skipped = [item.name for item in outputs[step.number].calculations if item not in chosen]
        try:
            if any(
                context.folder.output(s.number) != outputs[s.number]
                for s in context.state.plan.ancestors(step)
            ):
                rerun(context, step)
            check_script(context, step, Coder(context, step), skipped)
        except GaveUp as error:
            context.tracker.set_step_state(step, "failed", str(error))

    run_ready_steps(context, [step for step in steps if step.state == "checking"], check)


def _carry_out(context: RunContext, step: Step, *, check: bool, guidance: str = "") -> None:
    if lost := [s.title for s in context.state.plan.ancestors(step) if s.state in ("failed", "dropped")]:
        if step.recipe is None and not guidance:
            guidance = f"The step '{lost[0]}' failed, so work from the source tables."
        with context.tracker.changing():
            step.depends_on = [n for n in step.depends_on if context.state.plan.step(n).title not in lost]
    coder = Coder(context, step, guidance)
    is_question = context.state.mode == "question"
    try:
        if is_question and context.is_plain:
            finish(context, step, answer_plainly(context, step))
            return
        if step.state != "checking":
            write_script(context, step, coder)
        if check:
            check_script(context, step, coder)
    except GaveUp as error:
        if is_question and not isinstance(error, Declined) and _falls_back_to_plain(context):
            _carry_out(context, step, check=check)
        else:
            _handle_failure(context, step, shorten(str(error), 150), check=check)


def _falls_back_to_plain(context: RunContext) -> bool:
    if context.is_plain or context.state.on_spark or context.models.endpoint("coder").calls_natively:
        return False
    context.ui.notify(Notice("Asking again in a simpler way. --tool-calls plain starts with that."))
    context.fell_back_to_plain = True
    return True


def _handle_failure(context: RunContext, step: Step, problem: str, *, check: bool) -> None:
    retried = any(c.role == "supervisor" and c.step == step.number for c in context.state.shared_state.clues)
    if retried or context.state.mode != "report":
        context.tracker.set_step_state(step, "failed", problem)
        return
    message = sections(request=context.request(), failed_step=f"{step.title}\n{step.task}", problem=problem)
    decision = _ask(context, Tool("decide", "Decide on the failed step.", Decision, Done), message, step)
    decision = decision or Decision(action="drop", guidance="")
    context.tracker.hand_off(HandOff(role="supervisor", step=step.number, completed_tasks=[decision.action]))
    if decision.action == "retry":
        with context.tracker.changing():
            step.recipe, step.state = None, "pending"
        _carry_out(context, step, check=check, guidance=f"{problem}\n{decision.guidance}")
    elif decision.action == "drop":
        context.tracker.set_step_state(step, "dropped", problem)
    else:
        context.tracker.set_step_state(step, "pending", problem)
        raise NbagentsError(f"The analysis can't go on without '{step.title}': {decision.guidance}")


def follow_up_steps(context: RunContext) -> list[Step]:
    """Up to two more steps, if the request isn't answered yet."""
    plan = context.state.plan
    # Code can't tell a new step from a removed one in other words, so a user who cut the plan gets none.
    if context.state.mode != "report" or plan.removed:
        return []
    message = sections(
        request=context.request(),
        tables=context.profile("supervisor", wanted=400),
        steps="\n".join(f"{step.number}. {step.title}: {step.state}" for step in plan.steps),
        results=results_index(
            load_ledger(context.folder, context.state), limit=context.room("supervisor", 4000, 0.3)
        ),
    )
    tool = Tool(
        "add_steps", "Add steps, or none.", MoreSteps, lambda m: Done(numbered(context, plan.steps, m.steps))
    )
    steps: list[Step] = _ask(context, tool, message) or []
    context.tracker.hand_off(HandOff(role="supervisor", completed_tasks=[f"Added {len(steps)} steps"]))
    return steps


def _ask(context: RunContext, tool: Tool, message: str, step: Step | None = None) -> Any:
    conversation = Conversation(
        context.models,
        "supervisor",
        prompt("failed_step" if step else "supervisor"),
        [tool],
        step=step.number if step else None,
        max_turns=3,
    )
    try:
        return conversation.ask(message)
    except GaveUp:
        return None
