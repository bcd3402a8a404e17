"""The cells that this kernel has run, and how each one failed."""

import re
import sys
import traceback
from dataclasses import dataclass
from pathlib import Path

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

from nbagents.errors import NbagentsError

_OWN_LINE = re.compile(r"\s*(?:(?:[\w.]+\s*=\s*)?%deepinsight.*|%(?:re)?load_ext\s+nbagents\s*|#.*)?")
_OWN_MAGIC = re.compile(r"^\s*(?:[\w.]+\s*=\s*)?%%?deepinsight", re.MULTILINE)
_MOST_FRAMES = 8
_MESSAGE_ENDS = 20_000


@dataclass(frozen=True)
class PastCell:
    source: str
    count: int | None = None
    id: str | None = None
    traceback: str = ""

    @property
    def is_users(self) -> bool:
        """False if it only loads or asks nbagents."""
        asks = re.match(r"\s*%%deepinsight(?!\S)", self.source)
        return not (asks or all(map(_OWN_LINE.fullmatch, self.source.splitlines())))

    def is_same_cell(self, other: "PastCell") -> bool:
        return self.id == other.id if self.id and other.id else self.source.strip() == other.source.strip()


class CellHistory:
    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self.cells = self._before_loading()
        """The oldest first."""
        shell.events.register("post_run_cell", self._note)

    def last_failure(self) -> PastCell | None:
        """The latest cell that failed and hasn't been run again since."""
        failures = (cell for cell in reversed(self.cells) if cell.traceback and cell.is_users)
        return next((cell for cell in failures if self.last_run_of(cell) is cell), None)

    def last_run_of(self, cell: PastCell) -> PastCell | None:
        return next(filter(cell.is_same_cell, reversed(self.cells)), None)

    def _note(self, result: ExecutionResult | None) -> None:
        if result is None or result.info is None:
            return
        source, error = result.info.raw_cell or "", result.error_before_exec or result.error_in_exec
        count = result.execution_count if result.info.store_history else None
        self.cells.append(PastCell(source, count, result.info.cell_id, self._describe(error, source)))

    def _before_loading(self) -> list[PastCell]:
        """IPython keeps the inputs and the last exception, and from version 9 each cell's message."""
        history = self._shell.history_manager
        sources = self._inputs_by_count()
        stored = getattr(history, "exceptions", {})
        errors = {
            count: f"{error['ename']}: {_ends(error['evalue'])}"
            for count, error in stored.items()
            if error["ename"] != "KeyboardInterrupt" and not _OWN_MAGIC.search(sources.get(count, ""))
        }
        last, result = getattr(sys, "last_value", None), self._shell.last_execution_result
        if result and not result.success and (count := result.execution_count):
            errors[count] = self._describe(
                result.error_before_exec or result.error_in_exec, sources.get(count, "")
            )
        elif errors and stored[max(errors)]["evalue"] == str(last):
            errors[max(errors)] = self._describe(last, "")
        return [PastCell(source, count, None, errors.get(count, "")) for count, source in sources.items()]

    def _inputs_by_count(self) -> dict[int, str]:
        """`%reset` empties the inputs while the count goes on, so they are numbered from the last result."""
        history, result = self._shell.history_manager, self._shell.last_execution_result
        inputs, first = history.input_hist_raw if history else [], 0
        if result and result.info and result.info.store_history and result.execution_count:
            source = (result.info.raw_cell or "").strip()
            places = [place for place, other in enumerate(inputs) if other.strip() == source]
            first = result.execution_count - places[-1] if places else 0
        return dict(enumerate(inputs, first))

    def _describe(self, error: BaseException | None, source: str) -> str:
        """The user's own frames, the one that raised, and the message. Nothing if no code was at fault."""
        if not isinstance(error, Exception) or (
            isinstance(error, NbagentsError) and _OWN_MAGIC.search(source)
        ):
            return ""
        frames = traceback.extract_tb(error.__traceback__)
        lines: list[str] = []
        for frame in frames:
            cell = self._shell.compile.format_code_name(frame.filename)
            if cell or frame.filename.startswith("<timed") or (frame is frames[-1] and lines):
                place = " ".join(cell) if cell else Path(frame.filename).name
                lines.append(f"{place}, line {frame.lineno}, in {frame.name}: {frame.line}")
        message = "".join(traceback.format_exception_only(error)).strip()
        return _ends("\n".join([*lines[-_MOST_FRAMES:], message]))


def _ends(text: str) -> str:
    """Far more than a model is sent, so that this cut never shows."""
    return text if len(text) <= 2 * _MESSAGE_ENDS else f"{text[:_MESSAGE_ENDS]}\n{text[-_MESSAGE_ENDS:]}"
