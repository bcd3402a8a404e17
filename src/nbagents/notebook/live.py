"""A run in a front end: one widget that holds the checklist, then the progress, and ends as static HTML."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

import ipywidgets as widgets

from nbagents import api
from nbagents.errors import Stopped
from nbagents.events import Event, Proposal, Review, ScriptFinished
from nbagents.notebook import generated_cells
from nbagents.notebook.checklist import Checklist
from nbagents.notebook.controls import button, close_all, column, entry, row
from nbagents.notebook.markup import card, escape, muted, stylesheet, tag
from nbagents.notebook.outcome import NotebookUI, OutcomeCard, suggestions_html
from nbagents.notebook.outlet import Outlet
from nbagents.notebook.progress import heading, steps_html
from nbagents.notebook.script_versions import note_shown

Reply = TypeVar("Reply")

PAINT_DELAY = 0.1
ANSWER_DELAY = 2
"""Seconds that the extension gets to answer before scripts are shown inline. A late answer still counts."""
NO_WIDGETS = "A run is going on here. If no checklist shows, this front end lacks ipywidgets: add --yes."


class LiveUI(NotebookUI):
    def __init__(self, outlet: Outlet, run: api.Run | None, *, hears_clicks: bool) -> None:
        super().__init__(run)
        self.outlet = outlet
        self._hears_clicks = hears_clicks
        self._lock = threading.RLock()
        self._scripts: list[api.ScriptCell] = []
        self._asking = ""
        self._outcome: OutcomeCard | None = None
        self._next_paint: threading.Timer | None = None
        names = ("heading", "context", "steps", "activity", "notices", "usage", "scripts")
        self._html = {name: widgets.HTML() for name in names}
        self._prompt = column("prompt")
        self._stop = button("Stop", self._request_stop, icon="stop")
        top = row(
            "top",
            self._html["heading"],
            self._stop if hears_clicks else widgets.HTML(muted("Interrupt the kernel to stop")),
        )
        below = (self._html[name] for name in names[2:])
        self._widget = column(
            "card", widgets.HTML(stylesheet()), top, self._html["context"], self._prompt, *below
        )
        self.show_in(outlet)

    def show_in(self, outlet: Outlet) -> None:
        with self._lock:
            if outlet is not self.outlet:
                moved = "This run goes on under the cell that was run last."
                self.outlet.on_answer = lambda: None
                self.outlet.show({"text/html": card(muted(moved)), "text/plain": moved})
            self.outlet = outlet
            outlet.on_answer = self._paint
            self._deliver_scripts()
            self._paint()
            if self._outcome is None and not (self.run and self.run.status == "finished"):
                outlet.show({**self._widget._repr_mimebundle_(), "text/plain": NO_WIDGETS})

    def notify(self, event: Event) -> None:
        with self._lock:
            super().notify(event)
            if isinstance(event, ScriptFinished):
                self._deliver_scripts()
            if self._next_paint is None:
                self._next_paint = threading.Timer(PAINT_DELAY, self._paint)
                self._next_paint.start()

    def review(self, proposal: Proposal) -> Review | None:
        with self._lock:
            self.progress.plan = proposal.plan

        def form(reply: Callable[[Review], None]) -> widgets.Widget:
            return Checklist(proposal, reply).widget

        return self._put_to_user("Review the plan", form)

    def ask(self, question: str) -> str | None:
        def form(reply: Callable[[str | None], None]) -> widgets.Widget:
            def answer() -> None:
                if text := box.value.strip():
                    reply(text)

            box = entry("Your answer", answer)
            actions = row(
                "actions",
                box,
                button("Answer", answer, button_style="primary"),
                button("Cancel", self._request_stop),
            )
            return column("prompt", widgets.HTML(tag("div", "message", escape(question))), actions)

        return self._put_to_user("One question", form)

    def finish(self, run: api.Run | None, error: Exception | None) -> None:
        if self._hears_clicks:
            self.outlet.answered.wait(ANSWER_DELAY)
        with self._lock:
            self._outcome = self.outcome(run, error)
            self._deliver_scripts()
            self._paint()
            close_all(self._widget)
            self._stop.close()

    def _put_to_user(
        self, title: str, form: Callable[[Callable[[Reply], None]], widgets.Widget]
    ) -> Reply | None:
        if not self._hears_clicks:
            return None
        replies: SimpleQueue[Reply] = SimpleQueue()
        widget = form(replies.put)
        self._set_prompt(title, widget)
        try:
            while not self.stop.is_set():
                with suppress(Empty):
                    return replies.get(timeout=PAINT_DELAY)
            raise Stopped
        finally:
            self._set_prompt("")
            close_all(widget)

    def _set_prompt(self, title: str, *form: widgets.Widget) -> None:
        with self._lock:
            self._asking, self._prompt.children = title, form
            self.progress.at_work.clear()
            self._paint()

    def _request_stop(self) -> None:
        self.stop.set()
        self._paint()

    def _deliver_scripts(self) -> None:
        self._scripts = self.run.cells() if self.run else []
        if self.run and self._scripts:
            note_shown(self._scripts)
            state = self.run.state
            # A folder's name can come back after the folder is deleted.
            name = f"{self.run.folder.name}@{state.created:%H%M%S}"
            made = [
                cell for script in self._scripts for cell in generated_cells.as_notebook_cells(script, name)
            ]
            self.outlet.deliver(name, made, is_follow_up=bool(state.follows))

    def _paint(self) -> None:
        with self._lock:
            if self._next_paint:
                self._next_paint.cancel()
            self._next_paint = None
            is_inline = not self.outlet.has_extension
            if self._outcome:
                whole = self._outcome.bundle(with_scripts=is_inline, with_error=True)
                is_said_twice = self._outcome.error and self.error_is_raised
                shown = (
                    self._outcome.bundle(with_scripts=is_inline, with_error=False) if is_said_twice else whole
                )
                self.outlet.show(shown, after_reload=whole)
                return
            progress = self.progress
            status = "Stopping" if self.stop.is_set() else self._asking or "Working"
            scripts = self._scripts if is_inline and self.outlet.answered.is_set() else []
            parts = {
                "heading": heading(status, "asking" if self._asking else "busy", progress.plan.title),
                "context": progress.context_html(),
                "steps": "" if self._asking else steps_html(progress.plan, is_live=True),
                "activity": progress.activity_html(),
                "notices": progress.notices_html() + suggestions_html(self.suggestions),
                "usage": progress.usage_html(),
                "scripts": "".join(map(generated_cells.as_html, scripts)),
            }
            for name, html in parts.items():
                self._html[name].value = html
            self._stop.layout.display = "none" if self._asking else None
            self._stop.disabled = self.stop.is_set()
