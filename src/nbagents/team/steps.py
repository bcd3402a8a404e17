"""Seeing the plan's steps through, from script to verdicts, and dealing with one that fails."""

import shutil
from functools import partial

from nbagents.agent import shorten
from nbagents.errors import GaveUp, NbagentsError
from nbagents.events import Notice, ScriptFinished
from nbagents.records.plan import Step
from nbagents.records.results import Check, Verdict
from nbagents.records.revisions import Redo
from nbagents.records.run_state import HandOff
from nbagents.team.authors import AUTHORS, Author
from nbagents.team.clues import hand_off_results
from nbagents.team.modes import deliverable_of
from nbagents.team.recipe_steps import sharing_processes
from nbagents.team.redoing import redo_without_model, refuse_rejected_figures
from nbagents.team.roles.supervisor import FailureBrief, decide_on_failure
from nbagents.team.routing import choose_author
from nbagents.team.run_context import RunContext
from nbagents.team.scheduling import run_ready_steps
from nbagents.verification.definitions import worth_checking

_OPEN = ("pending", "coding", "checking")
_SKIPPED = Check("none", "Left out by --validate priority.", "priority")


def run_open_steps(context: RunContext) -> None:
    """Writes and checks every open step, and returns when each is done or given up."""
    plan = context.state.plan
    steps = [step for step in plan.steps if step.state in _OPEN]
    # A step that only runs again needs the new checks of those that it reads.
    checks_all = context.settings.validate_ == "all" or any(step.redo for step in steps)
    with sharing_processes(context, steps):
        run_ready_steps(context, steps, partial(_carry_out, context, check=checks_all))
    if checks_all:
        return
    # The choice of what to check needs the whole run's calculations, so every script came first.
    outputs = {step.number: context.folder.output(step.number) for step in plan.steps}
    chosen = worth_checking([item for output in outputs.values() for item in output.calculations])

    def check(step: Step) -> None:
        skipped = [item.name for item in outputs[step.number].calculations if item not in chosen]
        try:
            if any(context.folder.output(s.number) != outputs[s.number] for s in plan.ancestors(step)):
                context.run_or_give_up(step)
            context.checker.save(step, dict.fromkeys(skipped, _SKIPPED))
            finish_step(context, step, AUTHORS[step.author](context, step).check())
        except GaveUp as error:
            context.tracker.set_step_state(step, "failed", str(error))

    run_ready_steps(context, [step for step in steps if step.state == "checking"], check)


def finish_step(context: RunContext, step: Step, verdicts: dict[str, Verdict]) -> None:
    hand_off_results(context, step, verdicts)
    context.tracker.set_step_state(step, "done")
    for warning in context.folder.output(step.number).warnings:
        context.ui.notify(Notice(warning))
    context.ui.notify(ScriptFinished(step.number))


def _carry_out(context: RunContext, step: Step, *, check: bool, guidance: str = "") -> None:
    """Has a step written and, with `check`, checked. After a failure it may try again in another way."""
    if step.redo and step.redo.by != "model":
        guidance = _try_without_model(context, step, step.redo)
        if not guidance:
            return
    lost = [
        earlier for earlier in context.state.plan.ancestors(step) if earlier.state in ("failed", "dropped")
    ]
    with context.tracker.changing():
        step.author = choose_author(context, step)
        step.depends_on = [number for number in step.depends_on if number not in (s.number for s in lost)]
    if lost:
        guidance += f"\nThe step '{lost[0].title}' failed, so work from the source tables."
    author = AUTHORS[step.author](context, step, guidance)
    try:
        _write_script(author)
        if check:
            verdicts = deliverable_of(context.state)(context).beside_checks(author)
            if step.redo:
                refuse_rejected_figures(context, step, step.redo, verdicts)
            finish_step(context, step, verdicts)
    except GaveUp as error:
        if (simpler := choose_author(context, step, error)) != step.author:
            context.ui.notify(Notice("Asking again in a simpler way. --tool-calls plain starts with that."))
            step.author, step.state = simpler, "pending"
        elif not (guidance := _guidance_for_retry(context, step, shorten(str(error), 150))):
            return
        _carry_out(context, step, check=check, guidance=guidance)


def _try_without_model(context: RunContext, step: Step, redo: Redo) -> str:
    """Gives the problem, if a model must take the step over."""
    try:
        finish_step(context, step, redo_without_model(context, step, redo))
    except GaveUp as error:
        if not redo.is_kept:
            with context.tracker.changing():
                redo.by, step.recipe, step.state = "model", None, "pending"
            return f"Run again as it was: {shorten(str(error), 150)}"
        context.tracker.set_step_state(step, "failed", str(error))
    return ""


def _write_script(author: Author) -> None:
    context, step = author.context, author.step
    if step.state == "checking":
        # A resumed step keeps its script, which may have been edited since it ran.
        context.run_or_give_up(step)
    else:
        shutil.rmtree(context.folder.checks(step.number), ignore_errors=True)
        context.tracker.set_step_state(step, "coding")
        author.write()
    hand_off_results(context, step, {})
    context.tracker.set_step_state(step, "checking")


def _guidance_for_retry(context: RunContext, step: Step, problem: str) -> str:
    """Puts a failed step to the Supervisor, once. Empty if the step is given up."""
    was_retried = any(
        c.role == "supervisor" and c.step == step.number for c in context.state.shared_state.clues
    )
    if was_retried or step.is_added or not deliverable_of(context.state).is_supervised:
        context.tracker.set_step_state(step, "failed", problem)
        return ""
    brief = FailureBrief(context.request(), f"{step.title}\n{step.task}", problem)
    decision = decide_on_failure(context.models, brief, step.number)
    context.tracker.hand_off(HandOff(role="supervisor", step=step.number, completed_tasks=[decision.action]))
    context.tracker.set_step_state(step, "dropped" if decision.action == "drop" else "pending", problem)
    if decision.action == "stop":
        raise NbagentsError(f"The analysis can't go on without '{step.title}': {decision.guidance}")
    if decision.action == "drop":
        return ""
    step.recipe = None
    return f"{problem}\n{decision.guidance}"
