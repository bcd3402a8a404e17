"""The runs of one kernel: starting them, and how each cell waits for its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from IPython.core.interactiveshell import InteractiveShell

from nbagents import api
from nbagents.api.lineage import inherited_edits
from nbagents.api.refreshing import is_as_refreshed
from nbagents.api.reopening import differences
from nbagents.errors import InputError, Stopped
from nbagents.events import Notice
from nbagents.notebook.arguments import ACCEPT_WORDING, BACKGROUND, DATA, NEW, REWRITE, Arguments
from nbagents.notebook.cell_runs import CellRun, CellRuns, Place, RunLink
from nbagents.notebook.job import BackgroundJob
from nbagents.notebook.kernel import Execution
from nbagents.notebook.live import LiveUI
from nbagents.notebook.named_inputs import NamedInputs, refuse_data_as_request
from nbagents.notebook.outcome import NotebookUI
from nbagents.notebook.outlet import Outlet
from nbagents.notebook.pending import PendingRun
from nbagents.notebook.plain import PlainUI
from nbagents.notebook.result_views import bind_results, was_bound
from nbagents.settings import Settings
from nbagents.sources.inputs import NamedData, split_name

REOPENED = "Reopened, since nothing that matters has changed."

Waiting = Literal["await", "block", "return"]


@dataclass(frozen=True)
class Call:
    """One use of a magic that starts a run."""

    arguments: Arguments
    namespace: Mapping[str, object]
    outlet: Outlet | None
    """None without a front end."""
    is_awaited: bool

    def waiting(self, needs_clicks: bool) -> Waiting:
        if self.outlet is None:
            return "block"
        if self.arguments[BACKGROUND]:
            return "return"
        if self.is_awaited:
            return "await"
        return "return" if needs_clicks else "block"


@dataclass(frozen=True)
class Started:
    job: BackgroundJob[api.Run]
    ui: NotebookUI
    settings: Settings
    waiting: Waiting

    def is_for(self, run: api.Run) -> bool:
        return self.ui.run is not None and self.ui.run.folder == run.folder

    def is_replaced_by(self, execution: Execution) -> bool:
        return isinstance(self.ui, LiveUI) and execution.replaces(self.ui.outlet.execution)

    async def settled(self) -> "Started":
        """Waits for the run. If nobody can reach it, the cell returns instead, so that the kernel is free."""
        if await self.job.settle(unless=self.ui.is_out_of_reach):
            return self
        self.ui.error_is_raised = False
        return replace(self, waiting="return")

    def result(self) -> api.Run | PendingRun:
        if self.waiting == "return":
            return PendingRun(self.job, self.ui.is_out_of_reach)
        run = self.job.result()
        if run.status in ("stopped", "cancelled"):
            # The cells below count on this one, so Run All ends here.
            raise Stopped(f"{run.status.capitalize()}.")
        return run


class KernelRuns:
    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._started: list[Started] = []
        self.cells = CellRuns()

    def ask(self, call: Call) -> Started:
        arguments, settings = call.arguments, call.arguments.settings()
        place = self._place("ask", arguments, settings)
        own, asker = place.own.open(), place.execution.cell or arguments.text
        # What this cell put in a variable last time is its output, not an input.
        names = {
            name: value
            for name, value in call.namespace.items()
            if not was_bound(name, call.namespace, asker)
        }
        call = replace(call, namespace=names)
        try:
            run, previous = self._open(call, settings, place, own)
        except InputError:
            if arguments[DATA] and own:
                # Or the cells below would go on with the data that this one no longer names.
                self._note(call, place, None, None)
            raise
        made = self._note(call, place, run, previous)
        is_reopened = run.status == "finished"

        def work(ui: NotebookUI) -> api.Run:
            ui.was_free, ui.remark = is_reopened, REOPENED if is_reopened else _why_redone(own, run)
            try:
                _carry_out(run, settings, ui)
            finally:
                if ui.only_exports:  # The follow-up's folder is gone, so the cells below build on this run.
                    made.run = RunLink.to(run)
                    self._record(call, place)
            ui.bound = {} if ui.only_exports else bind_results(run, self._shell.user_ns, asker)
            return run

        return self._start(call, settings, run, work)

    def resume(self, call: Call) -> Started:
        settings = call.arguments.settings()
        run = self.find(call.arguments, settings)
        self._note(call, self._place("resume", call.arguments, settings), run, None)

        def work(ui: NotebookUI) -> api.Run:
            if run.status == "finished":
                ui.was_free, ui.remark = True, "Reopened, since it had finished."
            return _carry_out(run, settings, ui)

        return self._start(call, settings, run, work)

    def refresh(self, call: Call) -> Started:
        arguments, settings = call.arguments, call.arguments.settings()
        place = self._place("refresh", arguments, settings)
        run = _named(arguments.path, settings) if arguments.path else self._finished_above(place)
        if run is None:
            raise _no_run()
        named, others = _named_tables(arguments[DATA], call.namespace)
        inputs = NamedInputs.find(others, "", call.namespace)
        data = [*named, *inputs.paths, inputs.variables] if arguments[DATA] else None
        is_in_place = not (data or settings.period)
        rewrite, accept_wording = bool(arguments[REWRITE]), bool(arguments[ACCEPT_WORDING])
        own = place.own.open()
        made = self.cells.note(place, run if is_in_place else None, run)
        self._record(call, place)

        def work(ui: NotebookUI) -> api.Run:
            if is_in_place and not (rewrite or accept_wording) and is_as_refreshed(run.files, settings):
                ui.was_free, ui.remark = True, "Reopened, since the run is as its last refresh left it."
                api.export_what_is_missing(run.files, settings, ui)
                return run
            neighbours = api.list_runs(run.folder.parent)
            reusable = [*_if_in_place(own, settings), *neighbours]
            fresh = api.refresh_or_reopen(
                run,
                data,
                settings,
                ui,
                rewrite=rewrite,
                accept_wording=accept_wording,
                reusable=reusable,
                variables=call.namespace,
            )
            made.run = RunLink.to(fresh)
            self._record(call, place)
            is_reopened = not is_in_place and any(fresh.folder == other.folder for other in reusable)
            ui.was_free = is_reopened or not rewrite
            ui.remark = REOPENED if is_reopened else "Refreshed."
            if is_in_place:
                ui.changed_a_run = True
                _tell_of_runs_left_behind(run, neighbours, ui)
            return fresh

        return self._start(call, settings, None, work)

    def find(self, arguments: Arguments, settings: Settings) -> api.Run:
        """The run that the line names by its path or its folder's name, or else the one above."""
        if arguments.path:
            return _named(arguments.path, settings)
        if run := next(self.cells.above(self._place("find", arguments, settings)), None):
            return run
        raise _no_run()

    def _open(
        self, call: Call, settings: Settings, place: Place, own: api.Run | None
    ) -> tuple[api.Run, api.Run | None]:
        """The run for a request, new or reopened, and the one that it builds on."""
        arguments = call.arguments
        named, others = _named_tables(arguments[DATA], call.namespace)
        inputs = NamedInputs.find(others, arguments.text, call.namespace)
        previous = None
        if not arguments[DATA]:
            refuse_data_as_request(arguments.text, call.namespace)
        if arguments.text and not arguments[DATA] and not inputs.has_tables:
            previous = self._finished_above(place, is_follow_up=True)
        if not (previous or named or inputs.paths or inputs.variables):
            raise InputError(
                "Name the data: %deepinsight --data sales.csv Where can we grow?\n"
                "It may be a file, a folder or a variable. To build on a stored run instead, "
                "show it first with %deepinsight_resume RUN; %deepinsight_runs lists them."
            )
        reusable = _if_in_place(own, settings)
        if not arguments[NEW]:
            reusable += api.list_runs(settings.out)
        elif own and own.status in ("finished", "cancelled"):
            reusable = []
        data = [*named, *inputs.paths, inputs.variables]
        return api.open_run(arguments.text, data, settings, previous=previous, reusable=reusable), previous

    def _place(self, command: str, arguments: Arguments, settings: Settings) -> Place:
        return self.cells.place(Execution.current(self._shell), f"{command} {arguments}", settings.out)

    def _note(self, call: Call, place: Place, run: api.Run | None, parent: api.Run | None) -> CellRun:
        made = self.cells.note(place, run, parent)
        self._record(call, place)
        return made

    def _record(self, call: Call, place: Place) -> None:
        if call.outlet:
            call.outlet.record([made.stored() for made in self.cells.made_now(place.cell, place.execution)])

    def _finished_above(self, place: Place, *, is_follow_up: bool = False) -> api.Run | None:
        """Passes over what was cancelled and over unfinished follow-ups, but never over other data."""
        for run in self.cells.above(place, is_follow_up=is_follow_up):
            state = run.state
            lends_its_data = is_follow_up and state.status == "failed" and not state.follows
            if state.status == "finished" or lends_its_data:
                return run
            going = (other for other in self._going() if not other.is_replaced_by(place.execution))
            if any(other.is_for(run) for other in going):
                raise InputError(
                    f"{run.files.shown} is still going. Let it finish, or stop it, and ask again."
                )
            if state.status != "cancelled" and not state.follows:
                raise InputError(
                    f"{run.files.shown} is not finished. Run its cell again, or name the data with --data."
                )
        return None

    def _going(self) -> list[Started]:
        return [started for started in self._started if not started.job.done.is_set()]

    def _start(
        self, call: Call, settings: Settings, run: api.Run | None, work: Callable[[NotebookUI], api.Run]
    ) -> Started:
        waiting = call.waiting(needs_clicks=bool(run and run.status != "finished" and not settings.yes))
        started = self._take_over(call, settings, run)
        if started is None:
            ui: NotebookUI = PlainUI(run)
            if call.outlet:
                ui = LiveUI(call.outlet, run, hears_clicks=waiting != "block")
            started = Started(BackgroundJob(ui, partial(work, ui), ui.finish), ui, settings, waiting)
        started.ui.error_is_raised = waiting != "return"
        self._started = [*(other for other in self._going() if other is not started), started]
        return replace(started, waiting=waiting)

    def _take_over(self, call: Call, settings: Settings, run: api.Run | None) -> Started | None:
        """Moves a run that is still going to this cell, and stops one whose widget this cell has replaced."""
        now = Execution.current(self._shell)
        found = None
        for other in self._going():
            is_same = run is not None and other.is_for(run)
            if is_same and other.settings == settings and call.outlet and isinstance(other.ui, LiveUI):
                other.ui.show_in(call.outlet)
                found = other
            elif is_same or other.is_replaced_by(now):
                other.job.stop()
        return found


def _named(name: str, settings: Settings) -> api.Run:
    return api.Run(settings.out / name if (settings.out / name).is_dir() else Path(name))


def _named_tables(items: list[str], namespace: Mapping[str, object]) -> tuple[list[NamedData], list[str]]:
    """The items that are NAME=PATH or NAME=VARIABLE, and the others."""
    named, others = [], []
    for name, item in map(split_name, items):
        if name:
            inputs = NamedInputs.find([item], "", namespace)
            named.append(NamedData(name, inputs.paths[0] if inputs.paths else inputs.variables))
        else:
            others.append(item)
    return named, others


def _if_in_place(own: api.Run | None, settings: Settings) -> list[api.Run]:
    """A cell's own run can be reopened wherever %cd has led, but not against --out."""
    if own is None:
        return []
    is_elsewhere = own.folder.parent != settings.out.expanduser().resolve()
    return [] if is_elsewhere and "out" in settings.model_fields_set else [own]


def _no_run() -> InputError:
    return InputError(
        "There is no run above this cell. Name one that %deepinsight_runs lists, "
        "or start one: %deepinsight --data sales.csv"
    )


def _why_redone(before: api.Run | None, run: api.Run) -> str:
    changed = differences(before.state, run.state) if before and before.folder != run.folder else []
    return f"Done again, because of a change in {' and '.join(changed)}." if changed else ""


def _tell_of_runs_left_behind(refreshed: api.Run, others: list[api.Run], ui: NotebookUI) -> None:
    for other in others:
        edits = inherited_edits(other.files) if other.status == "finished" else []
        if any(edit.made_in.path == refreshed.folder and not edit.conflicts for edit in edits):
            cure = f"%deepinsight_refresh {other.files.shown}"
            ui.notify(Notice(f"A later run builds on this one and lacks its edits: {cure}", lasts=True))


def _carry_out(run: api.Run, settings: Settings, ui: NotebookUI) -> api.Run:
    if settings.has_model and not run.state.request:
        ui.suggestions = api.suggest_questions(run, settings, ui)
    return api.carry_out(run, settings, ui)
