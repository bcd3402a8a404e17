"""The runs of one kernel: starting them, and how each cell waits for its own."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Literal

from IPython.core.interactiveshell import InteractiveShell

from nbagents import api
from nbagents.errors import InputError, NbagentsError, Stopped
from nbagents.events import Notice
from nbagents.notebook.arguments import BACKGROUND, DATA, NEW, REWRITE, Arguments
from nbagents.notebook.job import BackgroundJob
from nbagents.notebook.kernel import Execution
from nbagents.notebook.live import LiveUI
from nbagents.notebook.named_inputs import NamedInputs
from nbagents.notebook.outcome import NotebookUI
from nbagents.notebook.outlet import Outlet
from nbagents.notebook.pending import PendingRun
from nbagents.notebook.plain import PlainUI
from nbagents.settings import Settings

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
        return "await" if self.is_awaited else "return" if needs_clicks else "block"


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

    def result(self) -> api.Run | PendingRun:
        if self.waiting == "return":
            return PendingRun(self.job)
        run = self.job.result()
        if run.status in ("stopped", "cancelled"):
            # The cells below count on this one, so Run All ends here.
            raise Stopped(f"{run.status.capitalize()}.")
        return run


class KernelRuns:
    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._started: list[Started] = []
        self._asked: dict[str | None, str] = {}
        """The name of the run that each cell last asked for."""

    def ask(self, call: Call) -> Started:
        arguments, settings = call.arguments, call.arguments.settings()
        inputs = NamedInputs.find(arguments[DATA], arguments.text, call.namespace)
        previous = None if arguments[DATA] else self._run_to_follow(arguments.text, settings)
        if not (previous or inputs.paths or inputs.variables):
            raise InputError(
                "Name the data: %deepinsight --data sales.csv Where can we grow?\n"
                "It may be a file, a folder or a variable. %deepinsight --help has more."
            )
        run = api.open_run(
            arguments.text,
            [*inputs.paths, inputs.variables],
            settings,
            previous=previous,
            reuse=not arguments[NEW],
        )
        self._asked[Execution.current(self._shell).cell] = run.folder.name
        return self._start(call, settings, run, partial(_carry_out, run, settings))

    def resume(self, call: Call) -> Started:
        settings = call.arguments.settings()
        run = self.find(call.arguments.path, settings)
        return self._start(call, settings, run, partial(_carry_out, run, settings))

    def refresh(self, call: Call) -> Started:
        arguments, settings = call.arguments, call.arguments.settings()
        run = self.find(arguments.path, settings)
        inputs = NamedInputs.find(arguments[DATA], "", call.namespace)
        data = [*inputs.paths, inputs.variables] if arguments[DATA] else None

        def work(ui: NotebookUI) -> api.Run:
            return api.refresh(run, data, ui=ui, rewrite=bool(arguments[REWRITE]), **arguments.options)

        return self._start(call, settings, None, work)

    def find(self, name: str, settings: Settings) -> api.Run:
        """A run by its path or its folder's name. With neither, the last one."""
        if name:
            return api.Run(settings.out / name if (settings.out / name).is_dir() else Path(name))
        if run := self._last(settings):
            return run
        raise InputError(f"There is no run in {settings.out} yet. Start one: %deepinsight --data sales.csv")

    def _last(self, settings: Settings) -> api.Run | None:
        runs = (started.ui.run for started in reversed(self._started))
        return next((run for run in runs if run and run.folder.is_dir()), None) or api.latest_run(
            settings.out
        )

    def _run_to_follow(self, request: str, settings: Settings) -> api.Run | None:
        """The last run. A follow-up that is run again builds on what it did before, not on its own result."""
        last = self._last(settings) if request else None
        now = Execution.current(self._shell)
        for run, parent in pairwise(_lineage(last)):
            is_own = run is last or run.folder.name == self._asked.get(now.cell)
            if is_own and run.state.request == request:
                return parent
        for other in self._going():
            if last and other.is_for(last) and not other.is_replaced_by(now):
                raise InputError(
                    f"{last.files.shown} is still going. Let it finish, or stop it, and ask again."
                )
        return last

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


def _lineage(run: api.Run | None) -> Iterator[api.Run]:
    """A run, the one that it follows up, and so on while they are there."""
    while run:
        yield run
        state = run.state
        parent = run.folder.parent / state.follows if state.follows and state.earlier_requests else None
        run = api.Run(parent) if parent and parent.is_dir() else None


def _carry_out(run: api.Run, settings: Settings, ui: NotebookUI) -> api.Run:
    if settings.has_model and not run.state.request:
        try:
            ui.suggestions = api.suggest_questions(run, settings, ui)
        except NbagentsError as error:
            # The standard analysis needs no model, so it goes on.
            ui.notify(Notice(f"No questions could be suggested. {error}"))
    return api.carry_out(run, settings, ui)
