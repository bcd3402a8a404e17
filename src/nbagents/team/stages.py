"""A run, stage by stage. Each stage is saved as it ends, so a run resumes where it stopped."""

import textwrap
from collections.abc import Callable

from nbagents.discovery import recipes
from nbagents.errors import InputError, NbagentsError, Stopped
from nbagents.events import Approve, Cancel, Notice, Revise
from nbagents.records.ledger import Ledger
from nbagents.records.plan import Plan, Step
from nbagents.records.run_state import RunStatus, Stage
from nbagents.report.script_cells import write_notebook
from nbagents.team import coordinator, planner, review, supervisor, writing
from nbagents.team.remembering import remember
from nbagents.team.run_context import RunContext
from nbagents.verification.ledger import load_ledger
from nbagents.verification.shared_files import write_shared_files
from nbagents.workspace.copying import discard_work


class Pause(Exception):
    """The run can't go on without the user."""

    def __init__(self, status: RunStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def advance(context: RunContext) -> None:
    stages: dict[Stage, Callable[[RunContext], None]] = {
        "routing": _route,
        "planning": _plan,
        "review": _review,
        "analysis": _analyse,
        "follow_up": _follow_up,
        "writing": _write,
        "auditing": _write,
    }
    while context.state.stage != "done":
        if context.ui.stop.is_set():
            raise Stopped
        stages[context.state.stage](context)


def _route(context: RunContext) -> None:
    state = context.state
    if state.mode == "standard":
        context.tracker.set_plan(recipes.standard_plan(state.tables, state.language), "review")
        return
    route = coordinator.route(context)
    coordinator.adopt_language(context, route.language)
    remember(context, state.request, route.remember)
    if route.kind == "clarify":
        if not (answer := context.ui.ask(route.text)):
            if context.ui.stop.is_set():
                raise Stopped
            raise Pause("waiting", f"{route.text}\nAsk again with the answer in your request.")
        with context.tracker.changing():
            state.clarification = f"Asked: {route.text}\nAnswered: {answer}\n"
    elif route.kind == "question":
        done = [step.number for step in state.plan.done]
        step = Step(
            number=max((step.number for step in state.plan.steps), default=0) + 1,
            name="answer",
            title=route.text or _opening_words(state.request),
            task="Answer the request. Record the answer and the few figures behind it. "
            "Chart it only if that helps.",
            depends_on=[number for number in route.builds_on if number in done] or done[-1:],
        )
        state.mode = "question"
        context.tracker.set_plan(
            state.plan.model_copy(update={"steps": [*state.plan.steps, step]}), "analysis"
        )
    else:
        if route.kind == "report" and state.inherited_steps:
            discard_work(context.folder, state)
        state.mode = "report"
        context.tracker.enter("planning")


def _opening_words(request: str) -> str:
    first, *rest = textwrap.wrap(request, 80)
    return first + "…" * bool(rest)


def _plan(context: RunContext) -> None:
    context.tracker.set_plan(planner.make_plan(context, context.state.plan), "review")


def _review(context: RunContext) -> None:
    proposal = review.proposal(context)
    match Approve(proposal.plan) if context.settings.yes else context.ui.review(proposal):
        case _ if context.ui.stop.is_set():
            raise Stopped
        case Approve(plan):
            try:
                approved: Plan = review.approved(context.state.plan, plan, with_model=context.uses_model)
            except InputError as error:
                if context.settings.yes:
                    raise
                context.ui.notify(Notice(str(error)))
            else:
                context.tracker.set_plan(approved, "analysis")
        case Revise(plan, feedback) if context.uses_model:
            context.tracker.set_plan(planner.make_plan(context, plan, feedback), "review")
            with context.tracker.changing() as state:
                state.clarification += f"Added at plan review: {context.models.offload_request(feedback)}\n"
        case Revise():
            context.ui.notify(Notice("Revising a plan in words needs a request and a model."))
        case Cancel():
            raise Pause("cancelled", "Cancelled. Nothing was run.")
        case None:
            raise Pause(
                "waiting",
                "The plan is saved and needs your approval. "
                f"Go on with `deepinsight resume {context.folder.shown} --yes` or "
                f"`%deepinsight_resume --yes {context.folder.shown}`, or pass --yes from the start.",
            )


def _analyse(context: RunContext) -> None:
    supervisor.run_steps(context)
    own = [step for step in context.state.plan.steps if step.number not in context.state.inherited_steps]
    if own and not any(step.state == "done" for step in own):
        problem = own[0].problem
        for step in own:
            context.tracker.set_step_state(step, "pending", step.problem)
        raise NbagentsError(f"No verified result could be reached. {problem}")
    plan = context.state.plan
    more = supervisor.follow_up_steps(context)
    context.tracker.set_plan(plan.model_copy(update={"steps": [*plan.steps, *more]}), "follow_up")


def _follow_up(context: RunContext) -> None:
    supervisor.run_steps(context)
    context.tracker.enter("writing")


def _write(context: RunContext) -> None:
    ledger = gather(context)
    if context.state.mode == "standard":
        writing.write_standard_report(context, ledger)
    elif context.state.mode == "question":
        writing.write_answer(context, ledger)
    else:
        writing.write_report(context, ledger, drafted=context.state.stage == "auditing")
    context.tracker.enter("done")


def gather(context: RunContext) -> Ledger:
    """Rebuilds the run's shared files from the steps' own."""
    ledger = load_ledger(context.folder, context.state)
    write_shared_files(context.folder, ledger)
    write_notebook(context.folder, context.state)
    return ledger
