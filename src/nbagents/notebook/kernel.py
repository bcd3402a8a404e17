"""What the kernel knows about the cell that it is running, and about who sent it."""

import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

from IPython.core.interactiveshell import InteractiveShell


@dataclass(frozen=True)
class Execution:
    id: str
    cell: str | None
    stamp: dict[str, Any]
    """What the extension put in the cell's metadata, which JupyterLab sends along."""
    has_front_end: bool
    above: list[dict[str, Any]] | None = None
    """The asking cells above this one, nearest first. None without the extension."""

    @classmethod
    def current(cls, shell: InteractiveShell) -> Self:
        message = execute_request(shell)
        metadata = message.get("metadata", {})
        return cls(
            id=message.get("header", {}).get("msg_id") or str(shell.execution_count),
            cell=metadata.get("cellId"),
            stamp=metadata.get("nbagents", {}),
            # nbclient and papermill say that nobody can type.
            has_front_end=bool(message.get("content", {}).get("allow_stdin")),
            above=metadata.get("nbagents_above"),
        )

    def replaces(self, earlier: "Execution") -> bool:
        """Whether this is the same cell run again, which wipes the earlier output."""
        return self.cell is not None and self.cell == earlier.cell and self.id != earlier.id


def execute_request(shell: InteractiveShell) -> dict[str, Any]:
    """The message that sent the running cell. Empty in a terminal."""
    return shell.get_parent() if hasattr(shell, "get_parent") else {}


def user_variables(shell: InteractiveShell, local: Mapping[str, object] | None = None) -> dict[str, object]:
    """The kernel's variables under any `local` ones, without those that IPython put there."""
    hidden, visible = shell.user_ns_hidden, {**shell.user_ns, **(local or {})}
    return {name: value for name, value in visible.items() if name not in hidden or hidden[name] is not value}


def hears_clicks_while_awaiting() -> bool:
    """Whether a widget's messages arrive while a cell awaits. Older kernels hold them until it ends."""
    import ipykernel

    return ipykernel.version_info >= (7, 4)  # type: ignore[attr-defined]


@contextmanager
def interruptible() -> Iterator[None]:
    """Has an interrupt raise at once. In a cell that awaits, ipykernel puts it off until the next await."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
