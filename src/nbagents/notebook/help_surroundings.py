"""The cells around the asking one: from labextension/src/help.ts, or else from the kernel's history."""

from dataclasses import replace

from IPython.core.interactiveshell import InteractiveShell

from nbagents.notebook.help_history import CellHistory, PastCell
from nbagents.notebook.kernel import execute_request

PAGE_METADATA = "nbagents_page"


class Surroundings:
    def __init__(self, shell: InteractiveShell, history: CellHistory) -> None:
        page = execute_request(shell).get("metadata", {}).get(PAGE_METADATA)
        self._history = history
        self._has_page = page is not None
        self._on_page = [self._as_last_run(PastCell(**cell)) for cell in page["above"]] if page else []
        self.source_below: str = page["below"] if page else ""

    @property
    def above(self) -> PastCell | None:
        cells = self._on_page if self._has_page else self._history.cells
        return next((cell for cell in reversed(cells) if cell.is_users), None)

    @property
    def failed(self) -> PastCell | None:
        """The cell above if it failed, which is how the Fix button names it, or else the last that did."""
        above = self.above
        return above if above and above.traceback else self._history.last_failure()

    def others(self, cell: PastCell | None) -> list[PastCell]:
        """Those that ran, the latest first, and then those above that may not have."""
        cells = [*reversed(self._history.cells), *reversed(self._on_page)]
        return [other for other in cells if other.is_users and not (cell and cell.is_same_cell(other))]

    def _as_last_run(self, cell: PastCell) -> PastCell:
        """The page's outputs are stale under Run All, and hold no more than the error's message."""
        ran = self._history.last_run_of(cell)
        return replace(cell, count=ran.count, traceback=ran.traceback) if ran else cell
