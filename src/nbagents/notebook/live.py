"""A run in a front end: one widget that holds the checklist, then the progress, and ends as static HTML."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from queue import Empty

from nbagents import api
from nbagents.errors import Stopped
from nbagents.events import Event, Proposal, Review, ScriptFinished
from nbagents.notebook import forms, generated_cells
from nbagents.notebook.cell_runs import run_id
from nbagents.notebook.live_card import LiveCard
from nbagents.notebook.markup import card, escape, heading, message_bundle, muted, tag
from nbagents.notebook.outcome import ExportCard, NotebookUI, OutcomeCard, suggestions_html
from nbagents.notebook.outlet import Bundle, Outlet
from nbagents.notebook.progress import steps_html
from nbagents.notebook.replaced_cells import fates_of_steps
from nbagents.notebook.saved_cards import saved_form
from nbagents.notebook.script_versions import note_shown
from nbagents.records.semantics import Trap
from nbagents.workspace.storage import digest

PAINT_DELAY = 0.1
ANSWER_DELAY = 2
"""Seconds that the extension gets to answer before scripts are shown inline. A late answer still counts."""
REMOVED_DELAY, SILENT_DELAY = 1.5, 10
"""Seconds after which a form that has left the page, or that no page answers for, counts as lost."""
WIDGET = "application/vnd.jupyter.widget-view+json"
NO_WIDGETS = "A run is going on here. If no checklist shows, this front end lacks anywidget: add --yes."
CUT_OFF = "This run was cut off. Run this cell again to go on from where it was; what you typed is kept."
IF_CUT_OFF = "After a restart, or if nothing shows above, run this cell again to go on."


class LiveUI(NotebookUI):
    def __init__(self, outlet: Outlet, run: api.Run | None, *, hears_clicks: bool) -> None:
        super().__init__(run)
        self.outlet = outlet
        self._hears_clicks = hears_clicks
        self._lock = threading.RLock()
        self._scripts: list[api.ScriptCell] = []
        self._asking = ""
        self._outcome: OutcomeCard | ExportCard | None = None
        self._next_paint: threading.Timer | None = None
        self._card = LiveCard(self._request_stop)
        self.show_in(outlet)

    def show_in(self, outlet: Outlet) -> None:
        with self._lock:
            if outlet is not self.outlet:
                self.outlet.paint = lambda: None
                self.outlet.show(message_bundle("This run goes on under the cell that was run last."))
                self._clear_below()
            self.outlet = outlet
            outlet.paint = self._repaint
            self._deliver_scripts()
            self._paint()
            if self._outcome is None and not (self.run and self.run.status == "finished"):
                self._card.expect_a_view()
                outlet.show(self._live_bundle())
                if outlet.execution.above is None:
                    # Only the extension can replace a widget that has lost its kernel.
                    outlet.show_below({"text/html": f"<small>{IF_CUT_OFF}</small>"})

    def is_out_of_reach(self) -> bool:
        if self.outlet.is_rerun:
            return True
        if not self._asking:
            return False
        silence = self._card.silence()
        if self._card.was_removed:
            return silence > REMOVED_DELAY
        # The extension puts the card back on a page that is reloaded.
        return silence > SILENT_DELAY and not self.outlet.has_extension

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

        reply = self._put_to_user("Review the plan", forms.plan_form(proposal))
        return forms.review_from(proposal, reply) if reply else None

    def settle(self, questions: Sequence[Trap]) -> list[str]:
        reply = self._put_to_user("About the data", forms.choices_form(questions))
        return forms.choices_from(questions, reply) if reply else []

    def ask(self, question: str) -> str | None:
        reply = self._put_to_user("One question", forms.question_form(question))
        if reply and (answer := forms.answer_from(reply)):
            return answer
        if reply:
            self._request_stop()
        return None

    def finish(self, run: api.Run | None, error: Exception | None) -> None:
        if self._hears_clicks:
            self.outlet.answered.wait(ANSWER_DELAY)
        with self._lock:
            self._outcome = self.outcome(run, error)
            # The cells of the earlier versions are to say that they are superseded.
            self.changed_a_run |= bool(run and run.state.version and not self.was_free)
            self._deliver_scripts()
            self._paint()
            self._clear_below()
            self._card.close()

    def _live_bundle(self) -> Bundle:
        """Its HTML shows wherever the widget can't, as in a notebook that was saved meanwhile."""
        return {
            WIDGET: {"version_major": 2, "version_minor": 0, "model_id": self._card.model_id},
            "text/html": card(heading("Stopped", "quiet"), muted(CUT_OFF)),
            "text/plain": NO_WIDGETS,
        }

    def _clear_below(self) -> None:
        if self.outlet.has_below:
            self.outlet.show_below({})

    def _put_to_user(self, title: str, form: forms.Json) -> forms.Json | None:
        if not (self._hears_clicks and self.run):
            return None
        state = self.run.state
        # The same question, asked again after a failure or a restart, finds what was typed.
        draft_key = digest(run_id(self.run), title, state.plan.model_dump_json(), state.clarification)
        replies = self._card.ask(form, draft_key)
        self._set_asking(title)
        try:
            while not self.stop.is_set():
                with suppress(Empty):
                    return replies.get(timeout=PAINT_DELAY)
            raise Stopped
        finally:
            self._card.form = {}
            self._set_asking("")

    def _set_asking(self, title: str) -> None:
        with self._lock:
            self._asking = title
            self.progress.at_work.clear()
            self.progress.notices = [
                each for each in self.progress.notices if each.lasts and (title or not each.is_for_review)
            ]
            self._paint()

    def _request_stop(self) -> None:
        self.stop.set()
        self._paint()

    def _deliver_scripts(self) -> None:
        if self.only_exports:
            return
        self._scripts = self.run.cells() if self.run else []
        fates = fates_of_steps(self.run) if self.run and self.run.status == "finished" else {}
        self._scripts = [
            replace(cell, title=f"{cell.title} ({fates[cell.step]})") if cell.step in fates else cell
            for cell in self._scripts
        ]
        if self.run and (self._scripts or self.run.status == "finished"):
            note_shown(self._scripts)
            name = run_id(self.run)
            made = [
                cell for script in self._scripts for cell in generated_cells.as_notebook_cells(script, name)
            ]
            self.outlet.deliver(name, made)

    def _repaint(self) -> None:
        with self._lock:
            if self._outcome:
                self._deliver_scripts()
            self._paint()

    def _paint(self) -> None:
        with self._lock:
            if self._next_paint:
                self._next_paint.cancel()
            self._next_paint = None
            is_inline = not self.outlet.has_extension
            if self._outcome:
                outcome = replace(self._outcome)
                whole = outcome.bundle(with_scripts=is_inline, with_error=True)
                is_said_twice = outcome.error and self.error_is_raised
                shown = outcome.bundle(with_scripts=is_inline, with_error=False) if is_said_twice else whole
                saved = saved_form(outcome) if isinstance(outcome, OutcomeCard) else None
                self.outlet.show(shown, after_reload=whole, saved=saved)
                return
            progress = self.progress
            status = "Stopping" if self.stop.is_set() else self._asking or "Working"
            scripts = self._scripts if is_inline and self.outlet.answered.is_set() else []
            how_to_stop = "" if self._hears_clicks else muted("Interrupt the kernel to stop.")
            self._card.parts = {
                "heading": heading(status, "asking" if self._asking else "busy", progress.plan.title),
                "context": tag("div", "remark", escape(self.remark)) + progress.context_html(),
                "steps": "" if self._asking else steps_html(progress.plan, is_live=True),
                "activity": progress.activity_html(),
                "notices": progress.notices_html(has_ended=False) + suggestions_html(self.suggestions),
                "usage": progress.usage_html() + how_to_stop,
                "scripts": "".join(map(generated_cells.as_html, scripts)),
            }
            button = "shown" if self._hears_clicks and not self._asking else "hidden"
            self._card.stop_button = "pressed" if self.stop.is_set() else button
