"""The magics that help with the user's own cells. Their docstrings are their help."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_magic, magics_class, no_var_expand

from nbagents.notebook.help_history import CellHistory

if TYPE_CHECKING:
    from nbagents.notebook.arguments import Arguments
    from nbagents.team.roles.cell_helper import HelpKind


@magics_class
class CellHelpMagics(Magics):
    shell: InteractiveShell

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self.history = CellHistory(shell)

    @no_var_expand
    @line_magic
    def deepinsight_fix(self, line: str) -> None:
        """Proposes a fix for the cell that last failed, as a new cell with a diff.

        %deepinsight_fix
        %deepinsight_fix The dates have the day first

        The fix is first tried on copies of your variables, where it can be. It runs only when you run it.
        """
        self._help("fix", line)

    @no_var_expand
    @line_magic
    def deepinsight_explain(self, line: str) -> None:
        """Explains the cell above, or answers a question about it.

        %deepinsight_explain
        %deepinsight_explain Why is the merge a left one?
        """
        self._help("explain", line)

    @no_var_expand
    @line_magic
    def deepinsight_code(self, line: str) -> None:
        """Writes a new cell of plain code on your own variables.

        %deepinsight_code Monthly revenue in orders, as a bar chart

        The cell is first tried on copies of your variables, where it can be. It runs only when you run it.
        """
        self._help("code", line)

    def _help(self, kind: "HelpKind", line: str) -> None:
        from nbagents.notebook.arguments import parse_or_help

        if arguments := parse_or_help(getattr(self, f"deepinsight_{kind}"), line):
            from nbagents.notebook.help_desk import HelpDesk

            HelpDesk(self.shell, self.history, arguments).answer(kind)


def helped_with_cell(shell: InteractiveShell, arguments: "Arguments", make_way: Callable[[], None]) -> bool:
    """Answers a plain `%deepinsight` request if it is about the user's code, and says whether it was.

    `make_way` is called before anything is shown.
    """
    from nbagents.notebook.help_desk import HelpDesk

    history = shell.magics_manager.registry[CellHelpMagics.__name__].history
    return HelpDesk(shell, history, arguments).take(make_way)
