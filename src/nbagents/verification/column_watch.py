"""Noting which columns a script or a Python check takes from the tables that it loads."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

_picked: set[str] = set()
"""Shared, since a frame that is merged or grouped no longer knows which table it came from."""


class WatchedFrame(pd.DataFrame):
    """A DataFrame that notes the columns picked from it. pandas groups, merges and sorts by picking too."""

    @property
    def _constructor(self) -> type["WatchedFrame"]:
        return WatchedFrame

    def __getitem__(self, key: Any) -> Any:
        labels = key if isinstance(key, list | pd.Index) else [key]
        _picked.update(label for label in labels if isinstance(label, str))
        return super().__getitem__(key)


class ColumnWatch:
    def __init__(self) -> None:
        _picked.clear()
        self._loaded: dict[str, dict[str, bool]] = {}
        """Each table's columns, and whether they were asked for by name."""

    def expect(self, name: str) -> None:
        """Notes that a table was asked for, even if loading it then fails."""
        self._loaded.setdefault(name, {})

    def watch(self, name: str, frame: Any, asked: Sequence[str] | None) -> Any:
        """Notes that a table was loaded, and gives the frame to hand on."""
        loaded = self._loaded.setdefault(name, {})
        loaded |= dict.fromkeys(frame.columns, False) | loaded | dict.fromkeys(asked or (), True)
        if not isinstance(frame, pd.DataFrame):
            return frame
        loaded |= {str(level): True for level in frame.index.names if level}
        return WatchedFrame(frame)

    def columns_loaded(self) -> dict[str, list[str]]:
        return {name: list(columns) for name, columns in self._loaded.items() if columns}

    def columns_used(self) -> dict[str, list[str]]:
        return {
            name: [column for column, was_asked in columns.items() if was_asked or column in _picked]
            for name, columns in self._loaded.items()
        }
