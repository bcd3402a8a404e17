"""The magics. Their docstrings are their help."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import (
    Magics,
    cell_magic,
    line_cell_magic,
    line_magic,
    magics_class,
    needs_local_scope,
    no_var_expand,
)

from nbagents.errors import NbagentsError, Stopped
from nbagents.notebook.help_magics import helped_with_cell
from nbagents.notebook.kernel import Execution, interruptible, user_variables
from nbagents.notebook.markup import message_bundle

if TYPE_CHECKING:
    from nbagents.api import Run
    from nbagents.notebook.arguments import Arguments
    from nbagents.notebook.kernel_runs import KernelRuns, Started
    from nbagents.notebook.outlet import Bundle, Outlet, Outlets

Namespace = Mapping[str, object]


@magics_class
class DeepInsightMagics(Magics):
    shell: InteractiveShell

    @no_var_expand
    @needs_local_scope
    @line_cell_magic
    def deepinsight(self, line: str, cell: str = "", local_ns: Namespace | None = None) -> Any:
        """Answers a question about tables, or writes a verified report on them.

        %deepinsight --data sales.csv What drove the drop in March?
        %deepinsight Now split that by region       (no data: builds on the run above)
        %deepinsight --data orders                  (no request: the standard analysis)

        Options come first, and -- ends them. The rest is the request, exactly as typed; after
        %%deepinsight it may fill the cell. A variable in `backticks` becomes an input.
        A request about your own cells goes to %deepinsight_fix, _explain or _code.
        Returns the run. `%deepinsight --help` lists the options.
        """
        return self._run("deepinsight", f"{line}\n{cell}", local_ns)

    @no_var_expand
    @line_magic
    def deepinsight_resume(self, line: str) -> Any:
        """Goes on with RUN (or the one above) if it stopped or is waiting. A finished one is shown.

        %deepinsight_resume [RUN] [--yes]
        """
        return self._run("deepinsight_resume", line)

    @no_var_expand
    @needs_local_scope
    @line_magic
    def deepinsight_refresh(self, line: str, local_ns: Namespace | None = None) -> Any:
        """Reruns the scripts and checks of RUN (or the one above) and rebuilds its report, with no model.

        %deepinsight_refresh [RUN]                      (in place, on the run's snapshots)
        %deepinsight_refresh --period 2025-05           (a new run, on the sources as they now are)
        %deepinsight_refresh --data orders=may.csv      (a new run, with a file or a variable for a table)
        """
        return self._run("deepinsight_refresh", line, local_ns)

    @no_var_expand
    @line_magic
    def deepinsight_export(self, line: str) -> None:
        """Saves the report of RUN (or the one above) as slides, a PDF, a workbook or a clean copy.

        %deepinsight_export [RUN] --to pptx
        %deepinsight_export --to pdf --clean        (no markers or appendix; the evidence goes beside it)

        It calls no model. The files are rebuilt whenever the run is refreshed or revised.
        """
        if arguments := self._parse("deepinsight_export", line):
            run = self._session.find(arguments, arguments.settings())
            self.shell.display_pub.publish(self._export(run, arguments))

    def export_from_card(self, place: str, options: str) -> None:
        """What a card's button calls. `place` is the run's folder, seen from the notebook's."""
        from nbagents.api import Run
        from nbagents.api.summaries import notebook_folder
        from nbagents.notebook.arguments import parse
        from nbagents.notebook.export_views import BUTTON_METADATA

        try:
            arguments = parse("deepinsight_export", options)
            bundle = self._export(Run(notebook_folder() / place), arguments)
        except NbagentsError as error:
            bundle = message_bundle(str(error), "problem")
        self.shell.display_pub.publish(bundle, BUTTON_METADATA)

    def _export(self, run: "Run", arguments: "Arguments") -> "Bundle":
        from nbagents.api import export_folder
        from nbagents.notebook.export_views import exported_bundle

        settings = arguments.settings()
        exported = export_folder(run.files, settings.exports, settings)
        self._repaint_cards()
        return exported_bundle(exported)

    @no_var_expand
    @cell_magic
    def deepinsight_script(self, line: str, cell: str) -> None:
        """Saves the cell to a run's script, runs it outside the kernel and reruns its checks.

        %%deepinsight_script insights/RUN/code/02_trend.py

        The earlier version is kept. Without this line, the cell is ordinary Python.
        """
        if arguments := self._parse("deepinsight_script", line):
            from nbagents.notebook.replaced_cells import why_passed_over
            from nbagents.notebook.script_cell import rerun

            stamp = Execution.current(self.shell).stamp
            if reason := why_passed_over(self._session.cells, stamp, arguments.path, cell):
                self.shell.display_pub.publish(message_bundle(reason))
            else:
                rerun(self.shell, arguments, cell, self._repaint_cards)

    @no_var_expand
    @line_magic
    def deepinsight_runs(self, line: str) -> None:
        """Lists the runs, newest first."""
        self._list("runs", line)

    @no_var_expand
    @line_magic
    def deepinsight_usage(self, line: str) -> None:
        """Shows the calls, tokens, cache hits and cost of RUN (or the one above) by role, and its context.

        %deepinsight_usage [RUN]
        """
        self._list("usage", line)

    @no_var_expand
    @line_magic
    def deepinsight_semantics(self, line: str) -> None:
        """Shows what RUN (or the one above) takes its tables to mean, or saves that beside the data.

        %deepinsight_semantics [RUN] [--save]
        """
        self._list("semantics", line)

    @no_var_expand
    @line_magic
    def deepinsight_config(self, line: str) -> None:
        """Shows the settings that a run would use, and checks the installation and each model.

        %deepinsight_config                     (makes one small call to each model that is set)
        %deepinsight_config --model NAME        (tries that model)
        %deepinsight_config --max-calls 50      (any other option: the settings alone, with no call)

        Options given here last for this line only. It never shows a key.
        """
        if arguments := self._parse("deepinsight_config", line):
            from nbagents.notebook.config_view import show_config

            show_config(self.shell, arguments)

    @no_var_expand
    @line_magic
    def deepinsight_skills(self, line: str) -> None:
        """Lists the skills that the agents can load, or shows one.

        %deepinsight_skills [NAME]
        """
        self._list("skills", line)

    @no_var_expand
    @line_magic
    def deepinsight_memory(self, line: str) -> None:
        """Lists what every run is told, adds to it, or removes from it.

        %deepinsight_memory Our fiscal year starts in April
        %deepinsight_memory --forget 2
        """
        self._list("memory", line)

    async def awaited(self, command: str, line: str) -> Any:
        """Stands in for `run_line_magic` in a cell that can wait without blocking the kernel."""
        started = self._start(command, line, None, is_awaited=True)
        if started and started.waiting == "await":
            started = await started.settled()
        return self._result(started)

    def _run(self, command: str, line: str, local_ns: Namespace | None = None) -> Any:
        started = self._start(command, line, local_ns, is_awaited=False)
        if started and started.waiting == "block":
            with interruptible():
                started.job.wait()
        return self._result(started)

    def _start(
        self, command: str, line: str, local_ns: Namespace | None, is_awaited: bool
    ) -> "Started | None":
        with self._first_sign() as outlet, interruptible():
            arguments = self._parse(command, line)
            if arguments is None:
                _wipe(outlet)
                return None
            from nbagents.knowledge.requests_to_remember import asks_nothing_else
            from nbagents.notebook import listings
            from nbagents.notebook.kernel_runs import Call

            if command == "deepinsight" and not arguments.given and asks_nothing_else(arguments.text):
                _wipe(outlet)
                self.shell.display_pub.publish(listings.remembered(arguments.text))
                return None
            if command == "deepinsight" and helped_with_cell(self.shell, arguments, lambda: _wipe(outlet)):
                return None
            call = Call(arguments, user_variables(self.shell, local_ns), outlet, is_awaited)
            session = self._session
            starts = {"deepinsight_resume": session.resume, "deepinsight_refresh": session.refresh}
            return starts.get(command, session.ask)(call)

    @contextmanager
    def _first_sign(self) -> Iterator["Outlet | None"]:
        """Shows before anything slow is imported or read."""
        has_front_end = Execution.current(self.shell).has_front_end
        outlet = self._outlets.open(message_bundle("Opening the data…")) if has_front_end else None
        try:
            yield outlet
        except KeyboardInterrupt:
            _wipe(outlet)
            raise Stopped from None
        except Exception:
            _wipe(outlet)
            raise

    def _result(self, started: "Started | None") -> Any:
        if started is None:
            return None
        result = started.result()
        if started.ui.changed_a_run:
            self._repaint_cards()

        # The run has shown itself, so IPython shouldn't show it again as this cell's value.
        def show_again() -> None:
            del vars(result)["_ipython_display_"]
            self.shell.events.unregister("post_execute", show_again)

        if "_ipython_display_" not in vars(result):
            vars(result)["_ipython_display_"] = lambda: None
            self.shell.events.register("post_execute", show_again)
        return result

    def _repaint_cards(self) -> None:
        from nbagents.notebook.saved_cards import repaint_saved_cards

        if "_outlets" in vars(self):
            self._outlets.repaint()
        if Execution.current(self.shell).has_front_end:
            repaint_saved_cards(self._outlets.ids)

    def _parse(self, command: str, line: str) -> "Arguments | None":
        from nbagents.notebook.arguments import parse_or_help

        return parse_or_help(getattr(self, command), line)

    def _list(self, subject: str, line: str) -> None:
        if arguments := self._parse(f"deepinsight_{subject}", line):
            from nbagents.notebook import listings

            self.shell.display_pub.publish(listings.LISTINGS[subject](arguments, self._session))

    @cached_property
    def _session(self) -> "KernelRuns":
        from nbagents.notebook.kernel_runs import KernelRuns

        return KernelRuns(self.shell)

    @cached_property
    def _outlets(self) -> "Outlets":
        from nbagents.notebook.outlet import Outlets

        return Outlets(self.shell)


def _wipe(outlet: "Outlet | None") -> None:
    if outlet:
        outlet.show({})
        outlet.disconnect()
