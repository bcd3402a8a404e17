"""The Coordinator: says whether a request is a question or a report, and may start on a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from pydantic import BaseModel, Field

from nbagents.agent import Chat, Conversation, Done, Models, Tool, ToolError
from nbagents.errors import GaveUp
from nbagents.team.prompting import Brief, prompt
from nbagents.team.roles.cell_helper import HelpKind
from nbagents.team.roles.wanted_files import AsksForFiles


@dataclass(frozen=True)
class CoordinatorBrief(Brief):
    tables: str
    earlier_steps: str = ""
    standing_notes_from_the_user: str = ""
    request: str = ""
    language: str = ""


@dataclass(frozen=True)
class TriageBrief(Brief):
    notebook: str
    request: str


class Route(AsksForFiles):
    kind: Literal["question", "report", "extend_report", "export", "export_report", "clarify"]
    language: str = Field("", description="The request's language code")
    text: str = Field("", description="A short title, or the clarifying question")
    builds_on: list[int] = Field([], description="Earlier steps that a question refers to")
    remember: str = Field("", description="What the user asks you to remember, verbatim")

    @property
    def is_only_for_files(self) -> bool:
        return self.kind in ("export", "export_report")


class RouteWithScript(Route):
    script: str = ""
    answer: str = ""


class Suggestions(BaseModel):
    questions: list[str] = Field(min_length=3, max_length=3)


def choose_route(
    models: Models,
    brief: CoordinatorBrief,
    *,
    may_clarify: bool,
    on_scripts: str = "",
    aids: Sequence[Tool] = (),
) -> Route:
    """Given the Coder's instructions `on_scripts` and its `aids`, a question may come with its script."""

    def accept(route: Route) -> Done[Route]:
        if route.kind == "clarify" and not (may_clarify and route.text):
            raise ToolError("Choose question or report.")
        if route.is_only_for_files and not (route.files or route.other_file):
            raise ToolError("Name the `files`, or choose another kind.")
        return Done(route)

    if on_scripts:
        tool = Tool("route", "Route the request.", RouteWithScript, accept, "script")
        system = prompt("coordinator", prompt("first_script"), on_scripts)
    else:
        tool, system = Tool("route", "Route the request.", Route, accept), prompt("coordinator")
    conversation = Conversation[Route](models, "coordinator", system, [tool, *aids], max_turns=3 + len(aids))
    return conversation.ask(str(brief))


def choose_help(models: Models, brief: TriageBrief) -> HelpKind | None:
    """The help with a cell that a request asks for. Any reply but that one word leaves it an analysis."""
    try:
        reply = Chat(models, "coordinator", prompt("triage")).ask(str(brief))
    except GaveUp:
        return None
    word = reply.strip(" \n.`*\"'").lower()
    return next((kind for kind in get_args(HelpKind) if kind == word), None)


def suggest_questions(models: Models, brief: CoordinatorBrief) -> list[str]:
    tool = Tool("suggest", "Offer questions.", Suggestions, Done)
    conversation = Conversation[Suggestions](models, "coordinator", prompt("suggester"), [tool], max_turns=2)
    return conversation.ask(str(brief)).questions
