"""How a run ended, as static output that survives saving and reopening."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from nbagents import api
from nbagents.api import summaries
from nbagents.errors import NbagentsError, RunInUse, Stopped
from nbagents.events import Event, Exported, HandedBack, Opened, RunUI
from nbagents.notebook import generated_cells
from nbagents.notebook.export_views import export_offer, exported_bundle
from nbagents.notebook.markup import card, counted, escape, folded, heading, message_bundle, muted, tag
from nbagents.notebook.outlet import Bundle
from nbagents.notebook.progress import Progress, describe_parent, facts_html, steps_html
from nbagents.notebook.result_views import tables_html, tables_text
from nbagents.report.verdict import RunVerdict

FEW = 8


@dataclass(frozen=True)
class OutcomeCard:
    run: api.Run | None
    error: Exception | None
    progress: Progress
    suggestions: Sequence[str] = ()
    was_free: bool = False
    remark: str = ""
    bound: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_finished(self) -> bool:
        return bool(self.run and self.run.status == "finished" and not self.error)

    @cached_property
    def verdict(self) -> RunVerdict:
        """As it was first asked for, so each painting takes a copy of the card."""
        assert self.run
        return self.run.verdict()

    def bundle(self, *, with_scripts: bool, with_error: bool) -> Bundle:
        scripts = self.run.cells() if self.run and with_scripts else []
        if self.run and self.is_finished:
            text, parts = self._finished(self.run)
        else:
            text, parts = self._unfinished(with_error)
        return {"text/html": card(*parts, *map(generated_cells.as_html, scripts)), "text/plain": text}

    def _finished(self, run: api.Run) -> tuple[str, list[str]]:
        verdict = self.verdict
        # The run can change where no kernel sees it, and a saved card is read long after.
        as_of = f"as of {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"
        is_clear = not (verdict.findings or verdict.counts["unchecked"] or summaries.cautions(verdict))
        state, facts = verdict.state, _origins(run)
        asks = [f"%deepinsight {question}" for question in self.suggestions]
        details = self.progress.context_html() + steps_html(state.plan, is_live=False)
        lines = [self.remark, *(f"{name}: {fact}" for name, fact in facts.items() if fact)]
        # A report's derived tables are steps on the way, which its cells show.
        shows_tables = self.bound or not run.report
        lines += [summaries.as_text(verdict, was_free=self.was_free)]
        lines += [tables_text(run, self.bound) if shows_tables else "", *asks]
        return "\n".join(filter(None, lines)), [
            heading(
                verdict.badge, "good" if is_clear else "warn", state.plan.title if run.report else "", as_of
            ),
            tag("div", "remark", escape(self.remark)),
            facts_html({name: escape(fact) for name, fact in facts.items()}),
            summaries.as_html(verdict, was_free=self.was_free),
            tables_html(run, self.bound) if shows_tables else "",
            export_offer(run) if run.report else "",
            self.progress.notices_html(has_ended=True),
            suggestions_html(self.suggestions),
            tag("div", "more", folded("Data and steps", details)),
        ]

    def _unfinished(self, with_error: bool) -> tuple[str, list[str]]:
        has_failed = self.error is not None and not isinstance(self.error, Stopped)
        if isinstance(self.error, RunInUse):
            advice = "Another notebook or command has this run open. Run this cell again when that has ended."
            return f"In use\n{advice}", [heading("In use", "quiet"), tag("div", "message", advice)]
        if self.run is None:
            problem = self._problem() if with_error else ""
            return problem, [tag("div", "problem", escape(problem))]
        verdict = self.verdict
        state = verdict.state
        status = verdict.badge
        if self.error:
            status = "Failed" if has_failed else "Stopped"
        resume = f", or %deepinsight_resume {self.run.files.shown}" if state.status != "finished" else "."
        if state.status == "waiting" and not has_failed:
            reason, advice = state.message, ""
        else:
            reason = self._problem() if has_failed and with_error else ""
            advice = f"To go on, run this cell again{resume}"
        steps = [f"  [{'x' if step.state == 'done' else ' '}] {step.title}" for step in state.plan.steps]
        return "\n".join(filter(None, [status, *steps, reason, advice])), [
            heading(status, "bad" if has_failed else "quiet", state.plan.title),
            facts_html({name: escape(fact) for name, fact in _origins(self.run).items()}),
            steps_html(state.plan, is_live=False),
            self.progress.notices_html(has_ended=True),
            tag("div", "problem" if has_failed else "message", escape(reason)),
            muted(advice),
            suggestions_html(self.suggestions),
            muted(str(self.run.usage) if state.calls else ""),
        ]

    def _problem(self) -> str:
        return str(self.error) if isinstance(self.error, NbagentsError) else repr(self.error)


def _origins(run: api.Run) -> dict[str, str]:
    """What a run's results come from. Models are named if there were several, as after a fallback."""
    state = run.state
    sources = [f"{table.source} ({counted(table.rows, 'row')})" for table in state.tables]
    more = f" and {len(sources) - FEW} more" if len(sources) > FEW else ""
    models = dict.fromkeys(call.model for call in state.calls)
    return {
        "Data": ", ".join(sources[:FEW]) + more,
        "Refresh of" if state.refreshed_from else "Builds on": describe_parent(run),
        "Models": ", ".join(models) if len(models) > 1 else "",
    }


@dataclass(frozen=True)
class ExportCard:
    """For a follow-up that asked only for files. The run's own card and cells are further up."""

    exported: Exported | None
    error: Exception | None

    def bundle(self, *, with_scripts: bool, with_error: bool) -> Bundle:
        if self.exported:
            return exported_bundle(self.exported)
        return message_bundle(str(self.error), "problem") if self.error and with_error else {}


class NotebookUI(RunUI):
    """Follows a run's events and shows its outcome, with or without a front end."""

    def __init__(self, run: api.Run | None) -> None:
        super().__init__()
        self.run = run
        """None until a refresh has chosen its folder."""
        self.progress = Progress(run.state.tables, parent=describe_parent(run)) if run else Progress()
        self.suggestions: list[str] = []
        self.was_free = False
        self.remark = ""
        """Whether the work was done again, and why."""
        self.bound: dict[str, str] = {}
        """The variable that each result was put in."""
        self.changed_a_run = False
        """In place, so that other cards may show it as it was."""
        self.only_exports = False
        """Whether the request asked for nothing but files."""
        self._exported: Exported | None = None
        self.error_is_raised = False
        """Whether the cell waits and raises a failure itself, so that it isn't said twice."""

    def notify(self, event: Event) -> None:
        self.progress.take(event)
        if isinstance(event, Opened) and event.folder:
            self.run = self.run or api.Run(event.folder)
        elif isinstance(event, HandedBack):
            self.only_exports = self.changed_a_run = True
        elif isinstance(event, Exported):
            self._exported = event

    def outcome(self, run: api.Run | None, error: Exception | None) -> OutcomeCard | ExportCard:
        self.run = run or self.run
        if self.only_exports:
            return ExportCard(self._exported, error)
        return OutcomeCard(
            self.run, error, self.progress, self.suggestions, self.was_free, self.remark, self.bound
        )

    def is_out_of_reach(self) -> bool:
        """Whether a cell that waited for the run would wait in vain, or keep its own rerun from starting."""
        return False

    def finish(self, run: api.Run | None, error: Exception | None) -> None:
        raise NotImplementedError


def suggestions_html(questions: Sequence[str]) -> str:
    asks = "".join(f"<div><code>%deepinsight {escape(question)}</code></div>" for question in questions)
    return asks and tag("div", "suggestions", muted("You could ask next:"), asks)
