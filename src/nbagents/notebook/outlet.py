"""Where a run shows: one output of the asking cell, and a comm to the extension in labextension/."""

import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import comm
from IPython.core.interactiveshell import InteractiveShell

from nbagents.errors import InputError
from nbagents.notebook.kernel import Execution

CELLS_TARGET = "nbagents.cells"
RECONNECT_TARGET = "nbagents.reconnect"

Bundle = dict[str, Any]
Delivery = dict[str, Any]


class Outlet:
    """The kernel keeps all that it has sent, so that a reloaded page can be sent it again."""

    def __init__(self, shell: InteractiveShell, first: Bundle) -> None:
        self.execution = Execution.current(shell)
        self.is_rerun = False
        """Whether the extension has said that the cell waits to be run again, or was deleted."""
        self.has_below = False
        self.answered = threading.Event()
        """Set once it is known whether the extension is there."""
        self.paint: Callable[[], None] = lambda: None
        self._publish = shell.display_pub.publish
        self.id = uuid.uuid4().hex
        self._lock = threading.RLock()
        self._version = 0
        self._view: Bundle = {}
        self._delivery: Delivery = {}
        self._runs: list[dict[str, Any]] = []
        self._cells: dict[str, dict[str, Any]] = {}
        self._deleted: set[str] = set()
        self._origin: dict[str, str] | None = None
        self._comm: comm.base_comm.BaseComm | None = None
        self.show(first)
        if self.execution.cell:
            self.connect()
        else:
            self.answered.set()

    @property
    def has_extension(self) -> bool:
        return self._origin is not None

    def show(
        self, bundle: Bundle, *, after_reload: Bundle | None = None, saved: dict[str, Any] | None = None
    ) -> None:
        """`saved` is what a later kernel needs to paint it again."""
        with self._lock:
            label = {"execution": self.execution.id, "outlet": self.id, "version": self._version}
            metadata = {"nbagents": label | {"saved": saved}}
            self._publish(bundle, metadata, transient={"display_id": self.id}, update=self._version > 0)
            self._version += 1
            self._view = {"output_type": "display_data", "data": after_reload or bundle, "metadata": metadata}
            self._send(view=self._view)

    def show_below(self, bundle: Bundle) -> None:
        """A second output, which the cell's own thread must be the first to fill."""
        self._publish(bundle, {}, transient={"display_id": f"{self.id}-below"}, update=self.has_below)
        self.has_below = True

    def record(self, runs: list[dict[str, Any]]) -> None:
        """Has the extension write the cell's runs into its metadata."""
        with self._lock:
            self._runs = runs
            self._send(runs=runs)

    def deliver(self, run: str, cells: list[dict[str, Any]]) -> None:
        """Takes all of the run's cells so far, in plan order, and sends those that are new."""
        keyed = {cell["metadata"]["nbagents"]["key"]: cell for cell in cells}
        with self._lock:
            fresh = [cell for key, cell in keyed.items() if self._cells.get(key) != cell]
            self._cells = keyed
            self._delivery = {"run": run, "order": list(keyed)}
            self._send(delivery={**self._delivery, "cells": fresh})

    def connect(self) -> None:
        with self._lock:
            self.disconnect()
            if self.execution.cell is None or self.execution.cell in self._deleted:
                return
            opening = {"asking": self.execution.cell, "origin": self._origin}
            self._comm = comm.create_comm(target_name=CELLS_TARGET, data=opening)
            self._comm.on_msg(self._receive)
            self._comm.on_close(self._closed)
            self._send(view=self._view, runs=self._runs)
            if cells := [cell for key, cell in self._cells.items() if key not in self._deleted]:
                self._send(delivery={**self._delivery, "cells": cells})

    def disconnect(self) -> None:
        with self._lock:
            if self._comm:
                self._comm.close()
            self._comm = None

    def _send(self, **update: Any) -> None:
        if self._comm:
            self._comm.send(update)

    def _receive(self, message: dict[str, Any]) -> None:
        data = message["content"]["data"]
        had_extension = self.has_extension
        self._origin = data.get("origin", self._origin)
        self._deleted = set(data.get("deleted", self._deleted))
        self.is_rerun = data.get("rerun", self.is_rerun) or self.execution.cell in self._deleted
        if not had_extension:
            self._answer()

    def _closed(self, message: dict[str, Any]) -> None:
        self._comm = None
        self._answer()

    def _answer(self) -> None:
        self.answered.set()
        self.paint()


class Outlets:
    """The outlets whose output is still on the page."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._open: list[Outlet] = []
        shell.events.register("pre_execute", self._forget_overwritten)
        comm.get_comm_manager().register_target(RECONNECT_TARGET, self._reconnect)

    def open(self, first: Bundle) -> Outlet:
        outlet = Outlet(self._shell, first)
        self._open.append(outlet)
        return outlet

    @property
    def ids(self) -> set[str]:
        return {outlet.id for outlet in self._open}

    def repaint(self) -> None:
        """After a run has changed, so that no card goes on showing a verdict that has lapsed."""
        for outlet in list(self._open):
            with suppress(InputError):  # Its run has been moved or deleted.
                outlet.paint()

    def _forget_overwritten(self) -> None:
        now = Execution.current(self._shell)
        for outlet in list(self._open):
            if now.replaces(outlet.execution):
                outlet.disconnect()
                self._open.remove(outlet)

    def _reconnect(self, greeting: comm.base_comm.BaseComm, message: dict[str, Any]) -> None:
        greeting.close()
        for outlet in list(self._open):
            outlet.connect()
