"""Copying variables for a trial. They are pickled here, and only ever loaded inside the sandbox."""

import pickle
from inspect import isclass, isroutine
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from nbagents.workspace.script_errors import MEGABYTE

MOST_BYTES = 250 * MEGABYTE
_MAKERS_OF_DATA = (
    *("builtins", "collections", "datetime", "dateutil", "decimal", "fractions", "numpy", "pandas"),
    *("pathlib", "polars", "pyarrow", "pytz", "re", "uuid", "zoneinfo"),
)


class TooBig(Exception):
    pass


class _Capped:
    def __init__(self, file: BinaryIO, room: int) -> None:
        self._file, self._room = file, room

    def write(self, data: Any) -> int:
        self._room -= memoryview(data).nbytes
        if self._room < 0:
            raise TooBig
        return self._file.write(data)


class _DataPickler(pickle.Pickler):
    """Takes tables, plain values and imported names. Pickling any other object could run the user's code."""

    def reducer_override(self, value: Any) -> Any:
        if isclass(value) or isroutine(value):
            is_allowed = getattr(value, "__module__", None) != "__main__"
        else:
            is_allowed = type(value).__module__.partition(".")[0] in _MAKERS_OF_DATA
        if not is_allowed:
            raise pickle.PicklingError
        return NotImplemented


def save_copy(value: object, path: Path, room: int) -> bool:
    """False if the value is not data. Raises `TooBig` if it takes more than `room` bytes."""
    if isinstance(value, pd.DataFrame | pd.Series) and np.sum(value.memory_usage()) > room:
        raise TooBig
    with path.open("wb") as file:
        try:
            _DataPickler(_Capped(file, room), pickle.HIGHEST_PROTOCOL).dump(value)
        except TooBig:
            raise
        except Exception:  # Each library refuses in its own way.
            return False
    return True
