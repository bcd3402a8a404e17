"""The Supervisor: sees the plan's steps through, and decides what to do when one fails or is missing."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Tool, shorten
from nbagents.errors import Declined, GaveUp, NbagentsError
from nbagents.events import Notice
from nbagents.evidence.ledger import load_ledger
from nbagents.evidence.priority import worth_checking
from nbagents.records.plan import Step
from nbagents.records.run import HandOff
from nbagents.report import results_index
from nbagents.team.coder import Coder
from nbagents.team.plain_answer import answer_plainly
from nbagents.team.planner import NewStep, numbered
from nbagents.team.prompting import prompt, sections
from nbagents.team.scheduling import side_by_side
from nbagents.team.steps import check_script, finish, rerun, write_script
from nbagents.team.workshop import Workshop

OPEN = ("pending", "coding", "checking")


class Decision(BaseModel):
    action: Literal["retry", "drop", "stop"]
    guidance: str = Field(description="For a retry, what to do differently; otherwise the reason")


class MoreSteps(BaseModel):
    steps: list[NewStep] = Field([], max_length=2)


def run_steps(shop: Workshop) -> None:
    """Returns only when no step is open."""
    steps = [step for step in shop.state.plan.steps if step.state in OPEN]
    if shop.settings.validate_ == "all":
        side_by_side(shop, steps, lambda step: _carry_out(shop, step, check=True))
        return
    # The choice of what to check needs the whole run's calculations, so every script comes first.
    side_by_side(shop, steps, lambda step: _carry_out(shop, step, check=False))
    outputs = {step.number: shop.folder.output(step.number) for step in shop.state.plan.steps}
    chosen = worth_checking([item for output in outputs.values() for item in output.calculations])

    def check(step: Step) -> None:
        skipped = [item.name for item in outputs[step.number].calculations if item not in chosen]
        try:
            if any(
                shop.folder.output(s.number) != outputs[s.number] for s in shop.state.plan.ancestors(step)
            ):
                rerun(shop, step)
            check_script(shop, step, Coder(shop, step), skipped)
        except GaveUp as error:
            shop.tracker.tick(step, "failed", str(error))

    side_by_side(shop, [step for step in steps if step.state == "checking"], check)


def _carry_out(shop: Workshop, step: Step, *, check: bool, guidance: str = "") -> None:
    if lost := [s.title for s in shop.state.plan.ancestors(step) if s.state in ("failed", "dropped")]:
        if step.recipe is None and not guidance:
            guidance = f"The step '{lost[0]}' failed, so work from the source tables."
        with shop.tracker.changing():
            step.depends_on = [n for n in step.depends_on if shop.state.plan.step(n).title not in lost]
    coder = Coder(shop, step, guidance)
    is_question = shop.state.mode == "question"
    try:
        if is_question and shop.is_plain:
            finish(shop, step, answer_plainly(shop, step))
            return
        if step.state != "checking":
            write_script(shop, step, coder)
        if check:
            check_script(shop, step, coder)
    except GaveUp as error:
        if is_question and not isinstance(error, Declined) and _falls_back_to_plain(shop):
            _carry_out(shop, step, check=check)
        else:
            _handle_failure(shop, step, shorten(str(error), 150), check=check)


def _falls_back_to_plain(shop: Workshop) -> bool:
    if shop.is_plain or shop.state.on_spark or shop.models.endpoint("coder").calls_natively:
        return False
    shop.face.notify(Notice("Asking again in a simpler way. --tool-calls plain starts with that."))
    shop.fell_back_to_plain = True
    return True


def _handle_failure(shop: Workshop, step: Step, problem: str, *, check: bool) -> None:
    retried = any(c.role == "supervisor" and c.step == step.number for c in shop.state.shared_state.clues)
    if retried or shop.state.mode != "report":
        shop.tracker.tick(step, "failed", problem)
        return
    message = sections(request=shop.request(), failed_step=f"{step.title}\n{step.task}", problem=problem)
    decision = _ask(shop, Tool("decide", "Decide on the failed step.", Decision, Done), message, step)
    decision = decision or Decision(action="drop", guidance="")
    shop.tracker.hand_off(HandOff(role="supervisor", step=step.number, completed_tasks=[decision.action]))
    if decision.action == "retry":
        with shop.tracker.changing():
            step.recipe, step.state = None, "pending"
        _carry_out(shop, step, check=check, guidance=f"{problem}\n{decision.guidance}")
    elif decision.action == "drop":
        shop.tracker.tick(step, "dropped", problem)
    else:
        shop.tracker.tick(step, "pending", problem)
        raise NbagentsError(f"The analysis can't go on without '{step.title}': {decision.guidance}")


def follow_up_steps(shop: Workshop) -> list[Step]:
    """Up to two more steps, if the request isn't answered yet."""
    plan = shop.state.plan
    # Code can't tell a new step from a removed one in other words, so a user who cut the plan gets none.
    if shop.state.mode != "report" or plan.removed:
        return []
    message = sections(
        request=shop.request(),
        tables=shop.profile("supervisor", wanted=400),
        steps="\n".join(f"{step.number}. {step.title}: {step.state}" for step in plan.steps),
        results=results_index(load_ledger(shop.folder, shop.state), limit=shop.room("supervisor", 4000, 0.3)),
    )
    tool = Tool(
        "add_steps", "Add steps, or none.", MoreSteps, lambda m: Done(numbered(shop, plan.steps, m.steps))
    )
    steps: list[Step] = _ask(shop, tool, message) or []
    shop.tracker.hand_off(HandOff(role="supervisor", completed_tasks=[f"Added {len(steps)} steps"]))
    return steps


def _ask(shop: Workshop, tool: Tool, message: str, step: Step | None = None) -> Any:
    conversation = Conversation(
        shop.models,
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
