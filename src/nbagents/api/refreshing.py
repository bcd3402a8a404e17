"""Refreshing a finished run, in place or on new data, as a transaction."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from nbagents.api.execute import all_or_nothing, require_model, run_context
from nbagents.api.new_runs import fingerprint, new_run, read_template, reading, refuse_reading_options
from nbagents.errors import InputError, Stopped
from nbagents.events import RunUI
from nbagents.records.run_state import RunState
from nbagents.records.tables import Table
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.team.rerunning import rerun_all
from nbagents.verification.compare import list_changes
from nbagents.verification.ledger import columns_used, load_ledger
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically
from nbagents.workspace.transaction import revising

_FAMILIES = {"integer": "number", "datetime": "date"}


def refresh_folder(earlier: RunFolder, data: Any, settings: Settings, ui: RunUI, *, rewrite: bool) -> Path:
    """Refreshes a run in place, or a copy of it on new `data`. Gives the refreshed run's folder."""
    state = require_finished(earlier)
    if rewrite:
        require_model(settings)
    template, before = read_template(settings), load_ledger(earlier, state)
    transaction = _in_place(earlier, settings) if data is None else _on_new_data(earlier, data, settings)
    with (
        all_or_nothing(),
        transaction as draft,
        run_context(draft, settings, ui, with_model=rewrite) as context,
    ):
        if template:
            write_atomically(draft.template, template)
        rerun_all(context, rewrite=rewrite)
        with context.tracker.changing() as state:
            state.changes = list_changes(before, load_ledger(draft, state))
        if ui.stop.is_set():
            raise Stopped
    return draft.home or draft.path


def require_finished(folder: RunFolder) -> RunState:
    if (state := folder.load()).status != "finished":
        raise InputError(f"{folder.shown} is not finished. {folder.how_to_resume}")
    return state


@contextmanager
def _in_place(folder: RunFolder, settings: Settings) -> Iterator[RunFolder]:
    with revising(folder) as draft:
        refuse_reading_options(settings, state := draft.load())
        state.tables = backend_for(state.tables, draft.data).profile_again(settings)
        draft.save(state)
        yield draft


@contextmanager
def _on_new_data(earlier: RunFolder, data: Any, settings: Settings) -> Iterator[RunFolder]:
    """A table that isn't given again stays as it was."""
    state = earlier.load()
    with reading(data, settings, state.tables) as (inputs, snapshots):
        _require_what_was_read(earlier, state, inputs.tables)
        new = {table.name: table for table in inputs.tables}
        state.tables = [new.get(table.name, table) for table in state.tables]
        state.parameters |= inputs.parameters
        state.excluded = list(dict.fromkeys([*state.excluded, *settings.exclude]))
        state.created, state.follows, state.calls = datetime.now().astimezone(), earlier.name, []
        state.fingerprint = fingerprint(state, settings)
        out = settings.out if "out" in settings.model_fields_set else earlier.path.parent
        with new_run(out, state, snapshots, earlier) as draft:
            yield draft


def _require_what_was_read(earlier: RunFolder, state: RunState, tables: list[Table]) -> None:
    old, used = {table.name: table for table in state.tables}, columns_used(earlier, state)
    if strangers := [table.source for table in tables if table.name not in old]:
        raise InputError(
            f"Can't tell which table {strangers[0]} replaces. "
            f"Name it as one of: {', '.join(old)}; or leave it out."
        )
    problems = []
    for table in tables:
        columns = {column.name: column for column in table.columns}
        for was in (column for column in old[table.name].columns if column.name in used.get(table.name, ())):
            if (now := columns.get(was.name)) is None:
                problems.append(f"{table.source} has no column {was.name!r}, which the analysis uses.")
            elif now.missing < table.rows and _FAMILIES.get(now.type, now.type) != _FAMILIES.get(
                was.type, was.type
            ):
                why = [f"{d.text} {d.option}" for d in table.decisions if d.column == was.name]
                problems.append(" ".join([f"{was.name!r} was {was.type} and is now {now.type}.", *why]))
    if problems:
        raise InputError(" ".join([*problems, "Nothing was run."]))
