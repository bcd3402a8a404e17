"""The Coordinator: decides whether a request is a question or a report, and in which language."""

from typing import Literal

from babel import Locale, UnknownLocaleError
from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Tool, ToolError, shorten
from nbagents.errors import GaveUp
from nbagents.records.run_state import HandOff
from nbagents.team.prompting import prompt, sections
from nbagents.team.run_context import RunContext


class Route(BaseModel):
    kind: Literal["question", "report", "extend_report", "clarify"]
    language: str = Field("", description="The request's language code")
    text: str = Field("", description="A short title, or the clarifying question")
    builds_on: list[int] = Field([], description="Earlier steps that a question refers to")
    remember: str = Field("", description="What the user asks you to remember, verbatim")


class Suggestions(BaseModel):
    questions: list[str] = Field(min_length=3, max_length=3)


def route(context: RunContext) -> Route:
    if context.settings.mode != "auto":
        extends = context.settings.mode == "report" and context.state.inherited_steps
        return Route(kind="extend_report" if extends else context.settings.mode)
    if context.is_plain:
        return Route(kind="question")

    def accept(decision: Route) -> Done[Route]:
        if decision.kind == "clarify" and (context.state.clarification or not decision.text):
            raise ToolError("Choose question or report.")
        return Done(decision)

    tables = "\n".join(
        f"{table.name}: {', '.join(column.name for column in table.columns)}"
        for table in context.state.tables
    )
    earlier = "\n".join(f"{step.number}. {step.title}" for step in context.state.plan.done)
    message = sections(tables=shorten(tables, 300), earlier_steps=earlier, request=context.request())
    tool = Tool("route", "Route the request.", Route, accept)
    try:
        decision: Route = Conversation(
            context.models, "coordinator", prompt("coordinator"), [tool], max_turns=3
        ).ask(message)
    except GaveUp:
        # A model that can't route can't plan either. One script is its best chance.
        decision = Route(kind="question")
    context.tracker.hand_off(HandOff(role="coordinator", completed_tasks=[f"Routed as {decision.kind}"]))
    return decision


def adopt_language(context: RunContext, code: str) -> None:
    """An option wins over a model's reading of the request."""
    try:
        language = context.settings.language or str(Locale.parse(code.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        return
    with context.tracker.changing() as state:
        state.language = language


def suggest_questions(context: RunContext) -> list[str]:
    tool = Tool("suggest", "Offer questions.", Suggestions, lambda offered: Done(offered.questions))
    conversation = Conversation(context.models, "coordinator", prompt("suggester"), [tool], max_turns=2)
    questions: list[str] = conversation.ask(
        sections(tables=context.profile("coordinator", wanted=800), language=context.settings.language or "")
    )
    return questions
