"""Saving what the user asked to have remembered."""

from nbagents.errors import InputError
from nbagents.events import Notice
from nbagents.knowledge.memory import remembered_from
from nbagents.team.run_context import RunContext


def remember(context: RunContext, user_words: str, models_pick: str = "") -> None:
    """A model may point at the user's words, but never supplies any."""
    for text in remembered_from(user_words, models_pick or None):
        try:
            context.ui.notify(Notice(f"Remembered in {context.memory.add(text)}: {text}"))
        except InputError as error:
            context.ui.notify(Notice(f"Not remembered: {error}"))
