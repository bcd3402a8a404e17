"""One request for help with a cell, from the magic's line to the new cell."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from IPython.core.interactiveshell import InteractiveShell

from nbagents.errors import InputError, Stopped
from nbagents.notebook.arguments import DATA, NEW, Arguments
from nbagents.notebook.help_history import CellHistory, PastCell
from nbagents.notebook.help_output import HelpOutput
from nbagents.notebook.help_surroundings import Surroundings
from nbagents.notebook.kernel import interruptible, user_variables

if TYPE_CHECKING:
    from nbagents.notebook.help_view import HelpView
    from nbagents.team.cell_briefing import UserCell
    from nbagents.team.roles.cell_helper import HelpKind

_NOTHING_TO_DO = {
    "fix": "There is nothing to fix: no cell has failed, or each has run well since.",
    "explain": "There is no cell of code above to explain.",
}


class HelpDesk:
    """Slow imports wait until something shows."""

    def __init__(self, shell: InteractiveShell, history: CellHistory, arguments: Arguments) -> None:
        self._shell = shell
        self._arguments = arguments
        self._settings = arguments.settings()
        self._around = Surroundings(shell, history)
        self._output = HelpOutput(shell)

    def take(self, make_way: Callable[[], None]) -> bool:
        """Answers a plain request if the Coordinator finds that it is about code."""
        if not self._may_be_about_code():
            return False
        from nbagents.api.cell_help import kind_of_help

        above, failed = self._around.above, self._around.failed
        situation = "No cell has failed."
        if failed:
            situation = "The cell above failed." if failed is above else "An earlier cell failed."
        try:
            kind = kind_of_help(self._arguments.text, situation, self._variables, self._settings, self._view)
        finally:
            self._output.clear()
        if kind:
            make_way()
            self.answer(kind)
        return kind is not None

    def answer(self, kind: "HelpKind") -> None:
        if kind == "code" and not self._arguments.text:
            raise InputError("Say what the cell should do: %deepinsight_code Monthly revenue in orders")
        cell = {"fix": self._around.failed, "explain": self._around.above}.get(kind)
        if cell is None and kind == "fix" and self._arguments.text:
            cell = self._around.above  # It ran, and the request says what is wrong with it.
        if cell is None and kind != "code":
            self._output.say(_NOTHING_TO_DO[kind])  # Not an error, which would end Run All.
            return
        self._output.say("Reading the notebook…", is_passing=True)
        try:
            with interruptible():
                self._ask(kind, cell)
        except BaseException as error:
            is_stop = isinstance(error, KeyboardInterrupt | Stopped)
            if "_view" in vars(self) and self._view.progress.messages:
                self._view.end_early("Stopped" if is_stop else "No answer")
            else:
                self._output.clear()
            if is_stop:
                raise Stopped from None
            raise

    def _ask(self, kind: "HelpKind", cell: PastCell | None) -> None:
        from nbagents.api.cell_help import help_with_cell
        from nbagents.team.cell_briefing import HelpRequest

        others = [_for_model(other, "a cell that hasn't run") for other in self._around.others(cell)]
        subject = _for_model(cell, "the cell above") if cell else None
        request = HelpRequest(kind, self._arguments.text, subject, others, self._variables)
        self._view.open(request)
        help_with_cell(request, self._settings, self._view)
        suggestion = self._view.progress.suggestion
        if suggestion and suggestion.code and suggestion.code != self._around.source_below:
            self._shell.set_next_input(suggestion.code, replace=False)
        self._view.finish()

    def _may_be_about_code(self) -> bool:
        """What code can rule out costs no call. That includes a request that a run has answered before."""
        from nbagents import api
        from nbagents.team.request_hints import asks_only_for_a_figure

        arguments, settings = self._arguments, self._settings
        if arguments[DATA] or not arguments.text or "mode" in arguments.given or not settings.has_model:
            return False
        if not (self._around.above or self._around.others(None)):
            return False
        if not self._around.failed and asks_only_for_a_figure(arguments.text):
            return False
        return bool(arguments[NEW]) or all(
            run.state.request != arguments.text for run in api.list_runs(settings.out)
        )

    @cached_property
    def _view(self) -> "HelpView":
        from nbagents.notebook.help_view import HelpView

        return HelpView(self._output)

    @cached_property
    def _variables(self) -> dict[str, object]:
        variables = user_variables(self._shell)
        return {name: value for name, value in variables.items() if not name.startswith("__")}


def _for_model(cell: PastCell, if_unnumbered: str) -> "UserCell":
    from nbagents.team.cell_briefing import UserCell

    label = f"cell [{cell.count}]" if cell.count else if_unnumbered
    return UserCell(cell.source, label, cell.traceback, has_run=cell.count is not None)
