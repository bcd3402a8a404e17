"""The Coordinator: decides whether a request is a question or a report, and in which language."""

from typing import Literal

from babel import Locale, UnknownLocaleError
from pydantic import BaseModel, Field

from nbagents.agent import Conversation, Done, Tool, ToolError, shorten
from nbagents.errors import GaveUp
from nbagents.records.run import HandOff
from nbagents.team.prompting import prompt, sections
from nbagents.team.workshop import Workshop


class Route(BaseModel):
    kind: Literal["question", "report", "extend_report", "clarify"]
    language: str = Field("", description="The request's language code")
    text: str = Field("", description="A short title, or the clarifying question")
    builds_on: list[int] = Field([], description="Earlier steps that a question refers to")
    remember: str = Field("", description="What the user asks you to remember, verbatim")


class Suggestions(BaseModel):
    questions: list[str] = Field(min_length=3, max_length=3)


def route(shop: Workshop) -> Route:
    if shop.settings.mode != "auto":
        extends = shop.settings.mode == "report" and shop.state.inherited_steps
        return Route(kind="extend_report" if extends else shop.settings.mode)
    if shop.is_plain:
        return Route(kind="question")

    def accept(decision: Route) -> Done[Route]:
        if decision.kind == "clarify" and (shop.state.clarification or not decision.text):
            raise ToolError("Choose question or report.")
        return Done(decision)

    tables = "\n".join(
        f"{table.name}: {', '.join(column.name for column in table.columns)}" for table in shop.state.tables
    )
    earlier = "\n".join(f"{step.number}. {step.title}" for step in shop.state.plan.done)
    message = sections(tables=shorten(tables, 300), earlier_steps=earlier, request=shop.request())
    tool = Tool("route", "Route the request.", Route, accept)
    try:
        decision: Route = Conversation(
            shop.models, "coordinator", prompt("coordinator"), [tool], max_turns=3
        ).ask(message)
    except GaveUp:
        # A model that can't route can't plan either. One script is its best chance.
        decision = Route(kind="question")
    shop.tracker.hand_off(HandOff(role="coordinator", completed_tasks=[f"Routed as {decision.kind}"]))
    return decision


def adopt_language(shop: Workshop, code: str) -> None:
    """An option wins over a model's reading of the request."""
    try:
        language = shop.settings.language or str(Locale.parse(code.replace("-", "_")))
    except (ValueError, UnknownLocaleError):
        return
    with shop.tracker.changing() as state:
        state.language = language


def suggest_questions(shop: Workshop) -> list[str]:
    tool = Tool("suggest", "Offer questions.", Suggestions, lambda offered: Done(offered.questions))
    conversation = Conversation(shop.models, "coordinator", prompt("suggester"), [tool], max_turns=2)
    questions: list[str] = conversation.ask(
        sections(tables=shop.profile("coordinator", wanted=800), language=shop.settings.language or "")
    )
    return questions
