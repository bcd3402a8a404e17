"""The cell helper: fixes, explains or writes one of the user's own cells. The Coder's model serves it."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal

from nbagents.agent import Chat, Models
from nbagents.agent.text_calls import split_blocks
from nbagents.team.prompting import Brief, prompt, sections

HelpKind = Literal["fix", "explain", "code"]


@dataclass(frozen=True)
class CellBrief(Brief):
    earlier_cells: str
    variables: str
    cell: str
    traceback: str
    request: str


@dataclass(frozen=True)
class Suggestion:
    prose: str
    code: str = ""


class CellHelper:
    def __init__(self, models: Models, kind: HelpKind) -> None:
        self._kind = kind
        libraries = (f"{name} {version(name)}" for name in ("pandas", "numpy", "matplotlib"))
        versions = ", ".join([f"Python {platform.python_version()}", *libraries])
        self._chat = Chat(models, "coder", prompt("cell_helper", prompt(f"cell_{kind}"), versions=versions))

    def ask(self, message: str) -> Suggestion:
        reply = self._chat.ask(message)
        if self._kind == "explain":
            return Suggestion(reply.strip())
        prose, blocks = split_blocks(reply)
        # A shorter block is usually the line at fault, or the output that the model imagines.
        return Suggestion(prose.strip(), max(blocks, key=len, default=""))


def repair_request(error: str) -> str:
    return sections(
        your_cell_failed_on_copies_of_the_variables=error,
        task="Answer again in the same form, with the whole cell. The analyst hasn't seen your last answer.",
    )
