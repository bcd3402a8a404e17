"""Refreshing a finished run, in place or on new data, as a transaction."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from nbagents.api.execute import all_or_nothing, require_model, run_context
from nbagents.api.lineage import inherited_edits, link_to_parent, take_over_edits
from nbagents.api.new_runs import examine, new_run, read_template, reading, refuse_reading_options
from nbagents.api.reopening import differences, fingerprint
from nbagents.errors import InputError, Stopped
from nbagents.events import Notice, RunUI
from nbagents.records.run_state import RunState
from nbagents.records.tables import Column, Table
from nbagents.report.verdict import derive_verdict
from nbagents.report.what_changed import take_edition, what_changed
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for, backend_kind
from nbagents.sources.inputs import Inputs
from nbagents.team.meanings import Statements, write_semantics
from nbagents.team.rerunning import rerun_all
from nbagents.verification.compare import list_changes
from nbagents.verification.ledger import columns_used, load_ledger
from nbagents.workspace.folder import SEMANTICS_FILE, RunFolder
from nbagents.workspace.scripts import code_digest, script_digest
from nbagents.workspace.storage import digest, file_digest, write_atomically
from nbagents.workspace.transaction import revising


def refresh_folder(
    earlier: RunFolder,
    data: Any,
    settings: Settings,
    ui: RunUI,
    *,
    rewrite: bool,
    reusable: Sequence[RunFolder] = (),
) -> Path:
    """Refreshes a run in place, or a copy of it on new `data`. Gives the refreshed run's folder.

    One of the `reusable` runs is given instead if it is that copy already.
    """
    state = require_finished(earlier)
    if rewrite:
        require_model(settings)
    template, before = read_template(settings), load_ledger(earlier, state)
    edition = take_edition(earlier)
    with all_or_nothing(), ExitStack() as stack:
        if data is None:
            draft = stack.enter_context(_in_place(earlier, settings))
        else:
            inputs, snapshots = stack.enter_context(reading(data, settings, state.tables))
            out = settings.out if "out" in settings.model_fields_set else earlier.path.parent
            state = _state_on_new_data(earlier, inputs, settings, out)
            statements = Statements(state, settings, earlier)
            state.refreshed_from = digest(_work_digest(earlier), repr((rewrite, template)))
            if same := next((old for old in reusable if _is_same_refresh(old.load(), state)), None):
                return same.path
            draft = stack.enter_context(new_run(out, state, snapshots, earlier))
            _examine_again(draft, statements, settings)
        for edit in take_over_edits(draft):
            ui.notify(Notice(f"{edit}, and this run now has that edit.", lasts=True))
        context = stack.enter_context(run_context(draft, settings, ui, with_model=rewrite))
        context.state.earlier_edition = edition
        if template:
            write_atomically(draft.template, template)
        rerun_all(context, rewrite=rewrite, on_new_data=data is not None)
        with context.tracker.changing() as state:
            state.changes = what_changed(draft) or list_changes(before, load_ledger(draft, state))
            state.refreshed_to = _work_digest(draft)
        if ui.stop.is_set():
            raise Stopped
    return draft.final_path


def is_as_refreshed(folder: RunFolder, settings: Settings) -> bool:
    """Whether a run passes, and another refresh would start from just what its last one left."""
    state = folder.load()
    reads_elsewhere = (
        settings.allow_read or settings.allow_network or not backend_kind(state.tables).gives_pandas
    )
    if reads_elsewhere or settings.language or settings.template or settings.read or settings.exclude:
        return False
    if Statements(state, settings, folder).have_changed:
        return False
    return state.refreshed_to == _work_digest(folder) and derive_verdict(folder).outcome == "pass"


def require_finished(folder: RunFolder) -> RunState:
    if (state := folder.load()).status != "finished":
        raise InputError(f"{folder.shown} is not finished. {folder.how_to_resume}")
    return state


@contextmanager
def _in_place(folder: RunFolder, settings: Settings) -> Iterator[RunFolder]:
    with revising(folder) as draft:
        refuse_reading_options(settings, state := draft.load())
        state.tables = backend_for(state.tables, draft.data).profile_again(settings)
        _examine_again(draft, Statements(state, settings, draft), settings)
        yield draft


def _examine_again(draft: RunFolder, statements: Statements, settings: Settings) -> None:
    examine(statements, draft.data, settings, draft)
    write_semantics(draft, statements.state)
    draft.save(statements.state)


def _state_on_new_data(earlier: RunFolder, inputs: Inputs, settings: Settings, out: Path) -> RunState:
    """A table that isn't given again stays as it was."""
    state = earlier.load()
    _require_what_was_read(earlier, state, inputs.tables)
    new = {table.name: table for table in inputs.tables}
    for old in (table for table in state.tables if table.name in new):
        # Joins are looked for only among the tables that are read together.
        names = {column.name for column in new[old.name].columns}
        new[old.name].joins += [join for join in old.joins if join.table not in new and join.column in names]
    state.tables = [new.get(table.name, table) for table in state.tables]
    state.parameters |= inputs.parameters
    state.excluded = list(dict.fromkeys([*state.excluded, *settings.exclude]))
    state.created, state.calls, state.scan = datetime.now().astimezone(), [], None
    state.period = None
    link_to_parent(state, earlier, out)
    state.fingerprint = fingerprint(state, settings)
    return state


def _work_digest(folder: RunFolder) -> str:
    """Of all that a refresh takes from a run, apart from its data."""
    state = folder.load()
    return digest(
        *(code_digest(folder, step) for step in state.plan.steps),
        *(
            file_digest(folder.code / name)
            for s in state.plan.steps
            for name in folder.output(s.number).reads.files
        ),
        *(script_digest(edit.script) for edit in inherited_edits(folder)),
        *(file_digest(path) for path in sorted(folder.path.glob("checks/*/*")) if path.suffix != ".json"),
        folder.text_digest(state.delivery.text_file) if state.delivery else "",
        file_digest(folder.template),
        folder.text_digest(SEMANTICS_FILE),
    )


def _is_same_refresh(old: RunState, new: RunState) -> bool:
    return old.refreshed_from == new.refreshed_from and not differences(old, new)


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
            elif now.missing < table.rows and _family(now) != _family(was):
                why = [f"{d.text} {d.option}" for d in table.decisions if d.column == was.name]
                problems.append(" ".join([f"{was.name!r} was {was.type} and is now {now.type}.", *why]))
    if problems:
        raise InputError(" ".join([*problems, "Nothing was run."]))


def _family(column: Column) -> str:
    return {"integer": "number", "datetime": "date"}.get(column.type, column.type)
