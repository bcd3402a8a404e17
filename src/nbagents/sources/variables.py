"""The kernel's variables: tables as sources, and plain values as parameters."""

import json
import math
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal
from pathlib import PurePath
from typing import Self

import numpy as np
import pandas as pd
from pydantic import JsonValue

from nbagents.errors import InputError
from nbagents.records.tables import VariableOrigin
from nbagents.sources.files.formats.frames import from_variable, is_table
from nbagents.sources.files.size_limits import MAX_PARAMETER_BYTES
from nbagents.sources.snapshots.local_source import FoundTable, LocalSource, ReadContext


@dataclass(frozen=True)
class VariableSource(LocalSource):
    """A pandas, Polars or Arrow table."""

    name: str
    value: object

    @classmethod
    def recognise(cls, name: str | None, value: object) -> Self | None:
        return cls(name, value) if name is not None and is_table(value) else None

    @property
    def shown(self) -> str:
        return self.name

    def find_tables(self, context: ReadContext) -> list[FoundTable]:
        name, content = self.name, from_variable(self.name, self.value, context.scratch)
        return [FoundTable(content, name, VariableOrigin(name=name), name, context.options.within(name))]


def parameter(name: str, value: object) -> JsonValue:
    """A plain value as JSON, which scripts get from `kit.parameter`."""
    too_big = InputError(
        f"`{name}` is too big for a parameter (the limit is {MAX_PARAMETER_BYTES:,} bytes of JSON). "
        "Make it a DataFrame."
    )
    try:
        plain = _plain(value)
    except TypeError as error:
        raise InputError(
            f"`{name}` holds a value of type {error}, which can't be an input. Give a pandas, Polars or "
            "Arrow table, or numbers, text and dates, alone or in lists and dicts."
        ) from None
    except (RecursionError, OverflowError):
        raise too_big from None
    if len(json.dumps(plain)) > MAX_PARAMETER_BYTES:
        raise too_big
    return plain


def _plain(value: object) -> JsonValue:
    match value:
        case _ if value is None or value is pd.NA or value is pd.NaT:
            return None
        case np.datetime64():
            return _plain(pd.Timestamp(value))
        case np.generic():
            return _plain(value.item())
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case bool() | int() | str():
            return value
        case date() | time():
            return value.isoformat()
        case PurePath():
            return str(value)
        case dict():
            return {str(_plain(key)): _plain(item) for key, item in value.items()}
        case set() | frozenset():
            return sorted(map(_plain, value), key=json.dumps)
        case list() | tuple() | range() | np.ndarray() | pd.Index():
            if len(value) > MAX_PARAMETER_BYTES:
                raise OverflowError
            return [_plain(item) for item in value]
    raise TypeError(type(value).__name__)
