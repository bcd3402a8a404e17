"""The one place that decides what a run delivers, and whether a question is put to the model plainly."""

import textwrap

from nbagents.agent import shorten
from nbagents.errors import Declined, GaveUp, Paused, Stopped
from nbagents.records.exports import FileRequest
from nbagents.records.plan import AuthorKind, Plan, Step
from nbagents.records.revisions import Revision
from nbagents.records.run_state import HandOff, Mode, SharedState
from nbagents.semantics.briefing import spells_out_calculation
from nbagents.team.asked_files import note_files
from nbagents.team.clues import clues_for
from nbagents.team.early_answer import RoutedScript
from nbagents.team.prompting import column_tools, skill_tool
from nbagents.team.request_hints import asks_for_a_report
from nbagents.team.roles.coder import on_scripts
from nbagents.team.roles.coordinator import CoordinatorBrief, Route, RouteWithScript, choose_route
from nbagents.team.run_context import RunContext
from nbagents.team.standard_report import plan_standard

WINDOW_FOR_BOTH_JOBS = 12_000
_ANSWER_TASK = (
    "Answer the request. Record the answer and the few figures behind it. Chart it only if that helps."
)


def opening_mode(request: str) -> Mode | None:
    """A run with no request is the standard analysis. Any other waits to be routed."""
    return None if request else "standard"


def route(context: RunContext) -> RoutedScript | None:
    """Settles the mode, and enters the stage that it begins with. Gives a question's script, if one came."""
    state, tracker = context.state, context.tracker
    if state.mode == "standard":
        tracker.set_plan(plan_standard(context), "review")
        return None
    chosen = _choose(context)
    if chosen.is_only_for_files and state.inherited_steps:
        state.only_files = FileRequest(formats=chosen.files, is_for_the_report=chosen.kind == "export_report")
    note_files(context, chosen)
    if state.only_files:
        return None
    is_revision = chosen.kind == "extend_report" and bool(context.folder.text_digest("report.md"))
    if not is_revision:  # Feedback in English doesn't translate a German report.
        context.adopt_language(chosen.language)
    context.remember(state.request, chosen.remember)
    if chosen.kind == "clarify":
        _clarify(context, chosen.text)
    elif chosen.kind == "question":
        state.mode = "question"
        step = _answering_step(state.plan, state.request, chosen)
        step.as_asked = spells_out_calculation(state.request, state.tables)
        steps = [*state.plan.steps, step]
        tracker.set_plan(state.plan.model_copy(update={"steps": steps}), "analysis")
        if isinstance(chosen, RouteWithScript) and chosen.script.strip():
            return RoutedScript(chosen.script, chosen.answer)
    else:
        if chosen.kind == "report" and state.inherited_steps:
            _keep_only_the_data(context)
        state.mode = "report"
        state.revision = Revision(opened_as=context.folder.name) if is_revision else None
        tracker.enter("planning")
    return None


def choose_author(context: RunContext, step: Step, failure: GaveUp | None = None) -> AuthorKind:
    """A question is put plainly on request, or after a `failure` of a model that has no native tool calls."""
    if step.recipe:
        return "recipe"
    falls_back = (
        failure and not isinstance(failure, Declined) and not context.models.endpoint("coder").calls_natively
    )
    is_plain = falls_back or step.author == "plain" or context.settings.tool_calls == "plain"
    return (
        "plain" if is_plain and context.state.mode == "question" and context.backend.gives_pandas else "model"
    )


def _choose(context: RunContext) -> Route:
    state, settings = context.state, context.settings
    if settings.mode != "auto":
        return Route(
            kind="extend_report" if settings.mode == "report" and state.inherited_steps else settings.mode
        )
    if settings.tool_calls == "plain" and context.backend.gives_pandas:
        return Route(kind="question")
    try:
        chosen = _route_with_script(context) if _may_start_on_it(context) else _route_alone(context)
    except GaveUp:
        # A model that can't route can't plan either. One script is its best chance.
        chosen = Route(kind="question")
    context.tracker.hand_off(HandOff(role="coordinator", completed_tasks=[f"Routed as {chosen.kind}"]))
    return chosen


def _may_start_on_it(context: RunContext) -> bool:
    """The routing call can write a question's script only if it goes to the Coder's model."""
    models = context.models
    return (
        models.endpoint("coordinator") is models.endpoint("coder")
        and models.window("coder") >= WINDOW_FOR_BOTH_JOBS
        and not asks_for_a_report(context.state.request)
    )


def _route_alone(context: RunContext) -> Route:
    state = context.state
    tables = "\n".join(f"{t.name}: {', '.join(column.name for column in t.columns)}" for t in state.tables)
    brief = CoordinatorBrief(shorten(tables, 300), _steps_done(state.plan), request=context.request())
    return choose_route(context.models, brief, may_clarify=not state.clarification)


def _route_with_script(context: RunContext) -> Route:
    state, is_as_asked = context.state, spells_out_calculation(context.state.request, context.state.tables)
    clues = clues_for(context, _answering_step(state.plan, state.request, Route(kind="question")))
    brief = CoordinatorBrief(
        tables=context.profile("coder", state.request, is_as_asked=is_as_asked),
        earlier_steps=f"{_steps_done(state.plan)}\n{clues}".strip(),
        standing_notes_from_the_user=context.memory.text(),
        request=context.request(),
        language=context.settings.language or "",
    )
    return choose_route(
        context.models,
        brief,
        may_clarify=not state.clarification,
        on_scripts=on_scripts(context.backend.guidance("coder"), context.skills, answers=True),
        aids=[skill_tool(context.skills), *column_tools(state.tables)],
    )


def _steps_done(plan: Plan) -> str:
    return "\n".join(f"{step.number}. {step.title}" for step in plan.done)


def _clarify(context: RunContext, question: str) -> None:
    if not (answer := context.ui.ask(question)):
        if context.ui.stop.is_set():
            raise Stopped
        raise Paused("waiting", f"{question}\nAsk again with the answer in your request.")
    with context.tracker.changing() as state:
        state.clarification = f"Asked: {question}\nAnswered: {answer}\n"
    context.remember(answer, "")


def _answering_step(plan: Plan, request: str, chosen: Route) -> Step:
    done, (first, *rest) = [step.number for step in plan.done], textwrap.wrap(request, 80)
    named = [number for number in chosen.builds_on if number in done]
    # A script that came with the routing was written with the last step's results in view.
    has_script = isinstance(chosen, RouteWithScript) and chosen.script
    return Step(
        number=plan.next_number,
        name="answer",
        title=chosen.text or (f"{first}…" if rest else first),
        task=_ANSWER_TASK,
        depends_on=sorted({*named, *done[-1:]}) if has_script else named or done[-1:],
    )


def _keep_only_the_data(context: RunContext) -> None:
    """For a follow-up that turns out to be a report of its own."""
    inherited = context.state.plan.steps
    (context.folder.path / "report.md").unlink(missing_ok=True)
    with context.tracker.changing() as state:
        state.shared_state, state.inherited_steps, state.earlier_requests = SharedState(), [], []
        state.inherited_scripts = {}
    context.folder.helpers.unlink(missing_ok=True)
    for step in inherited:
        context.folder.discard(step)
