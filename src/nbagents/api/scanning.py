"""The scan's findings for some data, with no run and no model."""

import threading
from collections.abc import Sequence
from datetime import datetime
from html import escape
from typing import Any, overload

from nbagents.api.new_runs import reading
from nbagents.api.summaries import insights, questions
from nbagents.discovery.standing_out import what_stands_out
from nbagents.errors import InputError
from nbagents.language.formatting import format_items
from nbagents.language.phrases import phrases_for
from nbagents.records.insights import Scan
from nbagents.records.run_state import RunState
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.readings import trap_in_words
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.team.meanings import Statements
from nbagents.team.period_choice import choose_period

Insight = dict[str, Any]


class Findings(Sequence[Insight]):
    """What stands out, best first. Each has `text`, `kind`, `p`, `columns` and `where`.

    Unlike the figures of a run, these are computed once.
    """

    def __init__(self, state: RunState) -> None:
        self._found = insights(state)
        self.questions = questions(state)
        """What is yet to be settled about the data."""
        scan = state.scan or Scan()
        self.notes = [trap_in_words(trap, state.language) for trap in state.traps if not trap.choices]
        """How the data was taken, and what was not searched."""
        self.notes += [f"{question['text']} {question['option']}" for question in self.questions]
        if scan.left_out:
            self.notes.append(f"Not searched: {len(scan.left_out)} columns, such as {scan.left_out[0]}.")
        remarks = {
            "unjudged": [] if self._found else scan.unjudged,
            "unfinished": scan.unfinished_columns,
            "running": [scan.running] if scan.running else [],
        }
        for key, paths in remarks.items():
            if paths:
                names = format_items([path.column for path in paths], state.language)
                self.notes.append(phrases_for(state.language, "recipes")[f"text.{key}"].format(names=names))
        tests = f"{scan.tests:,} comparisons"
        self._heading = (
            f"What stands out beyond chance, in {tests}:"
            if self._found
            else f"No finding in {tests}."
            if scan.unjudged or scan.running
            else f"Nothing stands out clearly in {tests}."
        )

    @overload
    def __getitem__(self, place: int) -> Insight: ...

    @overload
    def __getitem__(self, place: slice) -> Sequence[Insight]: ...

    def __getitem__(self, place: int | slice) -> Insight | Sequence[Insight]:
        return self._found[place]

    def __len__(self) -> int:
        return len(self._found)

    def __repr__(self) -> str:
        found = (f"{number}. {insight['text']}" for number, insight in enumerate(self._found, 1))
        return "\n".join([self._heading, *found, *self.notes])

    def _repr_html_(self) -> str:
        def item(insight: Insight) -> str:
            chance = "p < 0.001" if insight["p"] < 0.001 else f"p = {insight['p']:.2g}"
            remark = escape(f"{insight['kind']}, {chance}")
            return f'<li>{escape(insight["text"])} <small style="opacity:.7">{remark}</small></li>'

        notes = "".join(f'<p style="opacity:.8;font-size:90%">{escape(note)}</p>' for note in self.notes)
        found = "".join(map(item, self._found))
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{self._heading}</b><ol>{found}</ol>{notes}</div>'
        )


def scan(data: Any, **options: Any) -> Findings:
    """Searches tables for what stands out. It calls no model, and leaves no file.

    Args:
        data: A path, a DataFrame, a dict of named tables, or a list of these.
        options: Any setting, such as `language`, `exclude`, `means` or `period`.
    """
    settings = Settings.load(**options)
    with reading(data, settings) as (inputs, snapshots):
        if not inputs.tables:
            raise InputError("Give scan a table: a DataFrame, a file or a folder.")
        state = RunState(
            created=datetime.now().astimezone(), tables=inputs.tables, language=settings.language or "en"
        )
        statements, backend = Statements(state, settings), backend_for(state.tables, snapshots)
        with backend.connected(settings, threading.Event(), lambda private_values: None):
            statements.apply(backend, None)
            if settings.period:
                choose_period(state, backend, settings, None)
            state.scan = what_stands_out(CountedTables(backend, state.semantics, state.period))
    return Findings(state)
