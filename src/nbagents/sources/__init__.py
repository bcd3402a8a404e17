"""Reading, typing and profiling tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbagents.sources.snapshots.snapshotting import Inputs, read_table, snapshot_inputs

__all__ = ["Inputs", "read_table", "snapshot_inputs"]


def __getattr__(name: str) -> Any:
    # Every script imports this package for its snapshots, and none needs the reader.
    if name in __all__:
        return getattr(import_module("nbagents.sources.snapshots.snapshotting"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
