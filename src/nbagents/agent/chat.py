"""A talk in plain text, with no tools, so that any model can take part."""

from nbagents.agent.context_window import ContextWindow
from nbagents.agent.history import MessageHistory
from nbagents.agent.models import Models
from nbagents.agent.readable_files import ReadableFiles
from nbagents.errors import GaveUp
from nbagents.records.usage import Role


class Chat:
    def __init__(self, models: Models, role: Role, system: str) -> None:
        self._models = models
        self._window = ContextWindow(models, role, None, system)
        self._history = MessageHistory(ReadableFiles(models.folder, [], models.mask, models.ui.stop))

    def ask(self, message: str) -> str:
        """The reply, with masked values put back. Raises `GaveUp` if it is empty or cut off."""
        self._history.add_task(self._models.mask(message))
        reply = self._window.send(self._history)
        text = reply.message.get("content") or ""
        if reply.finish == "length" or not text.strip():
            fault = "was cut off" if reply.finish == "length" else "was empty"
            raise GaveUp(
                f"The reply of {self._window.endpoint.model} {fault}. Ask again, or use another --model."
            )
        self._history.messages.append(reply.message)
        return self._models.unmask(text)
