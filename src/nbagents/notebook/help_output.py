"""The one output in which help with a cell shows."""

import uuid
from importlib.resources import files
from typing import Any

from IPython.core.interactiveshell import InteractiveShell

from nbagents.notebook.kernel import Execution
from nbagents.notebook.markup import card, muted

SUMMARY_METADATA = "nbagents_help"


class HelpOutput:
    def __init__(self, shell: InteractiveShell) -> None:
        self.is_live = Execution.current(shell).has_front_end
        """Whether anybody watches. If not, only the ending is shown."""
        self._publish = shell.display_pub.publish
        self._id = uuid.uuid4().hex
        self._is_shown = False
        self._style = (
            f"<style>{files(__package__).joinpath('help_style.css').read_text(encoding='utf-8')}</style>"
        )

    def show(self, parts: list[str], text: str, summary: dict[str, Any] | None = None) -> None:
        bundle = {"text/html": self._style + card(*parts), "text/plain": text}
        self._send(bundle, {SUMMARY_METADATA: summary} if summary else {})

    def say(self, text: str, *, is_passing: bool = False) -> None:
        if self.is_live or not is_passing:
            self.show([muted(text)], text)

    def clear(self) -> None:
        if self._is_shown:
            self._send({}, {})

    def _send(self, bundle: dict[str, str], metadata: dict[str, Any]) -> None:
        self._publish(bundle, metadata, transient={"display_id": self._id}, update=self._is_shown)
        self._is_shown = True
