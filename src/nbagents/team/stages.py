"""A run, stage by stage. Each stage is saved as it ends, so a run resumes where it stopped."""

import textwrap
from collections.abc import Callable

from nbagents import recipes
from nbagents.errors import InputError, NbagentsError, Stopped
from nbagents.events import Approve, Cancel, Notice, Revise
from nbagents.evidence.exports import write_shared_files
from nbagents.evidence.ledger import Ledger, load_ledger
from nbagents.records.plan import Plan, Step
from nbagents.records.run import RunStatus, Stage
from nbagents.report.notebook import write_notebook
from nbagents.team import coordinator, planner, review, supervisor, writing
from nbagents.team.remembering import remember
from nbagents.team.workshop import Workshop
from nbagents.workspace.copying import discard_work


class Pause(Exception):
    """The run can't go on without the user."""

    def __init__(self, status: RunStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def advance(shop: Workshop) -> None:
    stages: dict[Stage, Callable[[Workshop], None]] = {
        "routing": _route,
        "planning": _plan,
        "review": _review,
        "analysis": _analyse,
        "follow_up": _follow_up,
        "writing": _write,
        "auditing": _write,
    }
    while shop.state.stage != "done":
        if shop.face.stop.is_set():
            raise Stopped
        stages[shop.state.stage](shop)


def _route(shop: Workshop) -> None:
    state = shop.state
    if state.mode == "standard":
        shop.tracker.set_plan(recipes.standard_plan(state.tables, state.language), "review")
        return
    route = coordinator.route(shop)
    coordinator.adopt_language(shop, route.language)
    remember(shop, state.request, route.remember)
    if route.kind == "clarify":
        if not (answer := shop.face.ask(route.text)):
            if shop.face.stop.is_set():
                raise Stopped
            raise Pause("waiting", f"{route.text}\nAsk again with the answer in your request.")
        with shop.tracker.changing():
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
        shop.tracker.set_plan(state.plan.model_copy(update={"steps": [*state.plan.steps, step]}), "analysis")
    else:
        if route.kind == "report" and state.inherited_steps:
            discard_work(shop.folder, state)
        state.mode = "report"
        shop.tracker.enter("planning")


def _opening_words(request: str) -> str:
    first, *rest = textwrap.wrap(request, 80)
    return first + "…" * bool(rest)


def _plan(shop: Workshop) -> None:
    shop.tracker.set_plan(planner.make_plan(shop, shop.state.plan), "review")


def _review(shop: Workshop) -> None:
    proposal = review.proposal(shop)
    match Approve(proposal.plan) if shop.settings.yes else shop.face.review(proposal):
        case _ if shop.face.stop.is_set():
            raise Stopped
        case Approve(plan):
            try:
                approved: Plan = review.approved(shop.state.plan, plan, with_model=shop.uses_model)
            except InputError as error:
                if shop.settings.yes:
                    raise
                shop.face.notify(Notice(str(error)))
            else:
                shop.tracker.set_plan(approved, "analysis")
        case Revise(plan, feedback) if shop.uses_model:
            shop.tracker.set_plan(planner.make_plan(shop, plan, feedback), "review")
            with shop.tracker.changing() as state:
                state.clarification += f"Added at plan review: {shop.models.offload_request(feedback)}\n"
        case Revise():
            shop.face.notify(Notice("Revising a plan in words needs a request and a model."))
        case Cancel():
            raise Pause("cancelled", "Cancelled. Nothing was run.")
        case None:
            raise Pause(
                "waiting",
                "The plan is saved and needs your approval. "
                f"Go on with `deepinsight resume {shop.folder.shown} --yes` or "
                f"`%deepinsight_resume --yes {shop.folder.shown}`, or pass --yes from the start.",
            )


def _analyse(shop: Workshop) -> None:
    supervisor.run_steps(shop)
    own = [step for step in shop.state.plan.steps if step.number not in shop.state.inherited_steps]
    if own and not any(step.state == "done" for step in own):
        problem = own[0].problem
        for step in own:
            shop.tracker.tick(step, "pending", step.problem)
        raise NbagentsError(f"No verified result could be reached. {problem}")
    plan = shop.state.plan
    more = supervisor.follow_up_steps(shop)
    shop.tracker.set_plan(plan.model_copy(update={"steps": [*plan.steps, *more]}), "follow_up")


def _follow_up(shop: Workshop) -> None:
    supervisor.run_steps(shop)
    shop.tracker.enter("writing")


def _write(shop: Workshop) -> None:
    ledger = gather(shop)
    if shop.state.mode == "standard":
        writing.write_standard_report(shop, ledger)
    elif shop.state.mode == "question":
        writing.write_answer(shop, ledger)
    else:
        writing.write_report(shop, ledger, drafted=shop.state.stage == "auditing")
    shop.tracker.enter("done")


def gather(shop: Workshop) -> Ledger:
    """Rebuilds the run's shared files from the steps' own."""
    ledger = load_ledger(shop.folder, shop.state)
    write_shared_files(shop.folder, ledger)
    write_notebook(shop.folder, shop.state)
    return ledger
