"""Starting, resuming, refreshing and auditing a run."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from nbagents.api.execute import execute, run_context
from nbagents.api.export_command import export_folder, export_what_is_missing
from nbagents.api.file_requests import hand_back
from nbagents.api.new_runs import find_or_create
from nbagents.api.refreshing import refresh_folder
from nbagents.api.run import Run, RunLike
from nbagents.errors import InputError, NbagentsError, RunInUse
from nbagents.events import HandedBack, Notice, RunUI
from nbagents.records.exports import exports_in, merged, no_such_format
from nbagents.records.run_state import RunState
from nbagents.report.verdict import RunVerdict
from nbagents.settings import Settings
from nbagents.sources.databases.database_address import refuse_password_in_request
from nbagents.team.roles import coordinator
from nbagents.verification.sharing.changes import amending, upgraded_on_disk
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.runner import start_warming


def analyze(
    request: str | None = None,
    data: Any = None,
    *,
    follow: RunLike | None = None,
    ui: RunUI | None = None,
    **options: Any,
) -> Run:
    """Answers a question about some tables, or writes a verified report on them.

    Args:
        request: What you want to know. Without one you get the standard analysis, which needs no model.
        data: A path, a DataFrame, a dict of named tables and parameters, or a list of these.
        follow: An earlier run to build on. `data` may then hold parameters, but no other tables than its own.
        ui: Shows progress and reviews the plan. Without one the plan is approved, unless `yes=False`.
        options: Any setting, such as `model`, `out` or `max_cost`.
    """
    settings = _settings(ui, options)
    run = open_run(request or "", data, settings, previous=Run(follow) if follow else None)
    return carry_out(run, settings, ui or RunUI())


def resume(run: RunLike, *, ui: RunUI | None = None, **options: Any) -> Run:
    """Goes on from where a run stopped, without repeating a finished step.

    Args:
        run: A run, or its folder.
        ui: As for `analyze`. Without one, a plan that waits is approved.
        options: Any setting. A run doesn't store its model, so name it as before.
    """
    return carry_out(Run(run), _settings(ui, options), ui or RunUI())


def refresh(run: RunLike, data: Any = None, **options: Any) -> Run:
    """Refreshes `run`, a run or its folder. The other arguments are those of `Run.refresh`."""
    return Run(run).refresh(data, **options)


def refresh_or_reopen(
    run: Run,
    data: Any,
    settings: Settings,
    ui: RunUI,
    *,
    rewrite: bool,
    accept_wording: bool = False,
    reusable: Sequence[Run],
    variables: Mapping[str, object],
) -> Run:
    """Refreshes `run`, unless one of the `reusable` runs is that very refresh on new data.

    `variables` are the kernel's, from which tables that were variables are read again.
    """
    refreshed = refresh_folder(
        run.files,
        data,
        settings,
        ui,
        rewrite=rewrite,
        accept_wording=accept_wording,
        reusable=[other.files for other in reusable],
        variables=variables,
    )
    fresh = Run(refreshed)
    if fresh.folder != run.folder and any(fresh.folder == other.folder for other in reusable):
        export_what_is_missing(fresh.files, settings, ui)
    return fresh


def audit(run: RunLike, **options: Any) -> RunVerdict:
    """Audits the saved documents of `run`, a run or its folder. The options are those of `Run.audit`."""
    return Run(run).audit(**options)


def open_run(
    request: str, data: Any, settings: Settings, *, previous: Run | None = None, reusable: Sequence[Run] = ()
) -> Run:
    """Reads the data into a new run, and calls no model. The request follows up any `previous` run.

    The first of the `reusable` runs from which nothing that matters differs is reopened instead.
    """
    refuse_password_in_request(request)
    start_warming(settings)
    folders = [run.files for run in reusable]
    return Run(find_or_create(request.strip(), data, settings, previous.files if previous else None, folders))


def carry_out(run: Run, settings: Settings, ui: RunUI) -> Run:
    """Does whatever remains of a run."""
    if (state := run.state).status == "finished":
        export_what_is_missing(run.files, settings, ui)
        return run
    if not state.only_files:
        execute(upgraded_on_disk(run.files), settings, ui, on_move=partial(setattr, run, "folder"))
    if (state := run.state).only_files:
        _only_export(run, state, settings, ui)
    return run


def _only_export(run: Run, state: RunState, settings: Settings, ui: RunUI) -> None:
    """Turns `run` from the follow-up into the run whose files it asks for."""
    assert state.only_files
    folder = hand_back(run.files, state)
    run.become(folder.path, calls=len(state.calls))
    ui.notify(HandedBack(folder.path))
    refusals = list(map(no_such_format, state.unknown_formats))
    wanted = merged(exports_in(state.only_files.formats, clean=settings.clean), settings.exports)
    if refusals and not wanted:
        raise InputError(" ".join(refusals))
    exported = export_folder(folder, wanted, settings)
    exported.notes.extend(refusals)
    ui.notify(exported)


def suggest_questions(run: Run, settings: Settings, ui: RunUI) -> list[str]:
    """Three questions that the data could answer. They are kept, so that reopening the run pays nothing.

    A failure gives none, since the standard analysis needs no model and must go on.
    """
    if not run.state.suggestions:
        with suppress(RunInUse), amending(run.files) as folder:
            try:
                _store_suggestions(folder, settings, ui)
            except NbagentsError as error:
                ui.notify(Notice(f"No questions could be suggested. {error}", lasts=True))
    return run.state.suggestions


def _store_suggestions(folder: RunFolder, settings: Settings, ui: RunUI) -> None:
    with run_context(folder, settings, ui, with_model=True) as context:
        tables = context.profile("coordinator", wanted=800)
        brief = coordinator.CoordinatorBrief(tables, language=settings.language or "")
        questions = coordinator.suggest_questions(context.models, brief)
        with context.tracker.changing() as state:
            state.suggestions = questions


def _settings(ui: RunUI | None, options: dict[str, Any]) -> Settings:
    return Settings.load(**({"yes": True} if ui is None else {}) | options)
