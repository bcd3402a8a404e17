"""Plain values from the kernel, as JSON."""

import json
import math
from datetime import date, time
from decimal import Decimal
from pathlib import PurePath

import numpy as np
import pandas as pd
from pydantic import JsonValue

from nbagents.errors import InputError
from nbagents.sources.files.size_limits import MAX_PARAMETER_BYTES


def parameter(name: str, value: object) -> JsonValue:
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
