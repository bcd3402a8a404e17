"""Refreshing a finished run, in place or on new data, as a transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from nbagents.api.execute import all_or_nothing, require_model, run_context
from nbagents.api.holding import examine_and_hold
from nbagents.api.lineage import inherited_edits, take_over_edits
from nbagents.api.new_data import NewData, reading_new_data
from nbagents.api.new_runs import new_run, refuse_reading_options
from nbagents.api.reopening import differences
from nbagents.api.templates import read_templates, store_templates
from nbagents.api.unit_changes import UnitChange, change_metrics, change_scripts, require_new_units
from nbagents.errors import InputError, Stopped
from nbagents.events import Notice, RunUI
from nbagents.records.reporting_period import LAST
from nbagents.records.run_state import RunState
from nbagents.report.carrying_over import wordings_tied_to_the_data
from nbagents.report.exporting import standing_exports
from nbagents.report.verdict import derive_verdict
from nbagents.report.what_changed import take_edition
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for, backend_kind
from nbagents.sources.databases.stopping import stopped_by
from nbagents.sources.rereading import unread_servers
from nbagents.team.meanings import Statements, write_semantics
from nbagents.team.rerunning import rerun_all
from nbagents.verification.ledger import columns_used
from nbagents.verification.sharing.changes import changing
from nbagents.verification.sharing.clones import require_work
from nbagents.workspace.folder import SEMANTICS_FILE, RunFolder
from nbagents.workspace.scripts import code_digest, script_digest
from nbagents.workspace.storage import digest, file_digest


def refresh_folder(
    earlier: RunFolder,
    data: Any,
    settings: Settings,
    ui: RunUI,
    *,
    rewrite: bool,
    accept_wording: bool = False,
    reusable: Sequence[RunFolder] = (),
    variables: Mapping[str, object] | None = None,
) -> Path:
    """Refreshes a run in place, or a copy of it on new `data` or another period. Gives that run's folder.

    One of the `reusable` runs is given instead if it is that copy already. `variables` are the kernel's.
    """
    before = require_finished(earlier)
    require_work(earlier, before)
    is_in_place = data is None and not settings.period
    if accept_wording and not is_in_place:
        raise InputError(
            "--accept-wording is for a report that you have read. Refresh with --data or --period first, "
            "and then give it to a refresh of the new run."
        )
    if rewrite:
        require_model(settings)
    templates, edition = read_templates(settings), take_edition(earlier)
    with all_or_nothing(), ExitStack() as stack:
        if is_in_place:
            draft = stack.enter_context(changing(earlier))
            refuse_reading_options(settings, state := draft.load())
            state.tables = backend_for(state.tables, draft.data).profile_again(settings)
            units = examine_and_hold(Statements(state, settings, draft), draft.data, settings, earlier)
            notices = unread_servers(state.tables)
        else:
            out = settings.out if "out" in settings.model_fields_set else earlier.path.parent
            with stopped_by(ui.stop):
                new = stack.enter_context(reading_new_data(earlier, data, settings, out, variables or {}))
            state, notices = new.state, list(new.kept.values())
            statements = Statements(state, settings, earlier)
            state.refreshed_from = digest(_work_digest(earlier), repr((rewrite, templates.get("docx", b""))))
            if same := next((old for old in reusable if _is_same_refresh(old.load(), state)), None):
                return same.path
            with new.all_snapshots() as snapshots, _explained_by(notices):
                units = examine_and_hold(statements, snapshots, settings, earlier)
            _refuse_the_same_period_again(before, new, settings)
            label = state.period.option if state.period else ""
            draft = stack.enter_context(new_run(out, state, new.snapshots, earlier, label))
        state.to_export = standing_exports(earlier, state.delivery if is_in_place else before.delivery)
        for notice in [*notices, *_prepare(draft, earlier, state, settings, units)]:
            ui.notify(Notice(notice, lasts=True))
        context = stack.enter_context(run_context(draft, settings, ui, with_model=rewrite))
        context.state.earlier_edition = (
            None if _showed_what_is_now_personal(earlier, before, state) else edition
        )
        _carry_over_wording(earlier, before, context.state, is_accepted=accept_wording)
        store_templates(draft, templates)
        rerun_all(context, rewrite=rewrite)
        require_new_units(draft, earlier, units)
        with context.tracker.changing() as state:
            state.refreshed_to = _work_digest(draft)
        if ui.stop.is_set():
            raise Stopped
    return draft.final_path


def _prepare(
    draft: RunFolder, earlier: RunFolder, state: RunState, settings: Settings, units: list[UnitChange]
) -> list[str]:
    """Brings a draft's state, semantics and scripts up to date. Gives a notice of each edit taken over."""
    state.want(settings.exports)
    state.unknown_formats, state.left_out = [], None
    change_metrics(state, units)
    write_semantics(draft, state)
    draft.save(state)
    notices = [f"{edit}, and this run now has that edit." for edit in take_over_edits(draft)]
    change_scripts(draft, earlier, units)
    return notices


def _carry_over_wording(earlier: RunFolder, before: RunState, state: RunState, *, is_accepted: bool) -> None:
    """Notes the sentences that were written for other data, or clears them once the user has read them."""
    if _is_about_other_data(before, state):
        if is_accepted:
            raise InputError(
                "The data has changed since the report was built. Refresh it, and read it first."
            )
        state.carried_over = wordings_tied_to_the_data(earlier)
    elif is_accepted:
        state.carried_over = []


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


def _showed_what_is_now_personal(earlier: RunFolder, before: RunState, state: RunState) -> bool:
    """If so, "What changed" would quote those values again."""
    was = {(table.name, c.name): c.personal for table in before.tables for c in table.columns}
    gained = [
        (t.name, c.name)
        for t in state.tables
        for c in t.columns
        if c.personal not in (None, was.get((t.name, c.name)))
    ]
    used = columns_used(earlier, before) if gained else {}
    return any(column in used.get(table, ()) for table, column in gained)


def require_finished(folder: RunFolder) -> RunState:
    if (state := folder.load()).status != "finished":
        raise InputError(f"{folder.shown} is not finished. {folder.how_to_resume}")
    return state


@contextmanager
def _explained_by(notices: list[str]) -> Iterator[None]:
    """Adds the notices to an error: data may lack the period only because a source wasn't read again."""
    try:
        yield
    except InputError as error:
        error.args = (" ".join([str(error), *dict.fromkeys(notices)]),)
        raise


def _refuse_the_same_period_again(before: RunState, new: NewData, settings: Settings) -> None:
    """A scheduled refresh whose source is gone must not deliver last month's report as this month's."""
    was, now = before.period, new.state.period
    is_the_same = was and now and was.end == now.end and (settings.period or "").lower() == LAST
    if is_the_same and now and now.seen and (notice := new.kept.get(now.seen.table)):
        raise InputError(f"The last period is still {now.option}, so nothing was run. {notice}")


def _is_about_other_data(old: RunState, new: RunState) -> bool:
    contents = [([table.digest for table in state.tables], state.parameters) for state in (old, new)]
    was, now = (state.period and (state.period.start, state.period.end) for state in (old, new))
    # A run from before periods were recorded gains one, and is about no other for that.
    return contents[0] != contents[1] or (was != now and bool(was or (new.period and new.period.is_stated)))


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
