"""The kernel's end of live_card.js: the one widget of a run that is going on."""

import time
import uuid
from collections.abc import Callable
from importlib.resources import files
from queue import SimpleQueue

import anywidget
import traitlets
from ipywidgets import Widget

from nbagents.notebook.forms import Json
from nbagents.notebook.markup import stylesheet

PING_INTERVAL = 0.5


class LiveCard(anywidget.AnyWidget):
    """The browser changes no trait: while a cell awaits, ipywidgets would send only the first change."""

    _esm = files(__package__).joinpath("live_card.js").read_text(encoding="utf-8")
    styles = traitlets.Unicode(stylesheet()).tag(sync=True)
    parts = traitlets.Dict().tag(sync=True)
    """Escaped HTML, by its place on the card."""
    stop_button = traitlets.Unicode("hidden").tag(sync=True)
    form = traitlets.Dict().tag(sync=True)

    def __init__(self, on_stop: Callable[[], None]) -> None:
        super().__init__()
        self.was_removed = False
        """Whether the last word from the browser is that the card has left the page."""
        self._on_stop = on_stop
        self._replies: SimpleQueue[Json] = SimpleQueue()
        self._heard = self._pinged = time.monotonic()
        self.on_msg(self._receive)

    def ask(self, form: Json, draft_key: str) -> SimpleQueue[Json]:
        """Shows a form, and gives the queue for its reply. The browser keeps typing under `draft_key`."""
        self._replies, self._heard = SimpleQueue(), time.monotonic()
        self.form = form | {"id": uuid.uuid4().hex, "draft": draft_key}
        return self._replies

    def expect_a_view(self) -> None:
        self.was_removed, self._heard = False, time.monotonic()

    def silence(self) -> float:
        """Calls for any page that shows the card, and gives the seconds since one last answered."""
        now = time.monotonic()
        if now - self._pinged > PING_INTERVAL:
            self._pinged = now
            self.send({"kind": "ping"})
        return now - self._heard

    def close(self) -> None:
        self.layout.close()
        super().close()

    def _receive(self, _widget: Widget, message: Json, _buffers: object) -> None:
        self.was_removed, self._heard = message["kind"] == "removed", time.monotonic()
        if message["kind"] == "stop":
            self._on_stop()
        elif message["kind"] == "reply" and message["form"] == self.form.get("id"):
            self._replies.put(message)
