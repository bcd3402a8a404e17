"""Giving scripts and checks the defaults of pandas 3 on pandas 2, so that they compute the same on either."""

from functools import cache, partial, partialmethod
from typing import Any

import pandas as pd
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

# Not future.infer_string: on pandas 2.2.0, `replace` then misses some cells.
_OPTIONS = ("mode.copy_on_write", "future.no_silent_downcasting")
_TEXT_TESTS = ("contains", "startswith", "endswith", "match", "fullmatch")


@cache
def adopt_pandas_3_defaults() -> None:
    """Changes pandas for the whole process, so it must never be called in the user's own."""
    if not pd.__version__.startswith("2."):
        return
    for option in _OPTIONS:
        pd.set_option(option, True)
    kind: Any
    for kind in (pd.DataFrame, pd.Series):
        _default(kind, "groupby", observed=True)
    for kind in (pd.DataFrame, pd.Series, DataFrameGroupBy, SeriesGroupBy):
        _default(kind, "pct_change", fill_method=None)
    for kind in (pd.DataFrame, pd.Series, pd.Index):
        _wrap(kind, "astype", _astype)
    for name in _TEXT_TESTS:
        _default(type(pd.Series([""]).str), name, na=False)
    _default(DataFrameGroupBy, "apply", include_groups=False)
    _default(pd.DataFrame, "pivot_table", observed=True)
    pd.pivot_table = partial(pd.pivot_table, observed=True)
    _wrap(pd.DataFrame, "stack", _stack)


def _default(kind: Any, method: str, **arguments: Any) -> None:
    setattr(kind, method, partialmethod(getattr(kind, method), **arguments))


def _wrap(kind: Any, method: str, wrapper: Any) -> None:
    setattr(kind, method, partialmethod(wrapper, getattr(kind, method)))


def _stack(frame: Any, original: Any, level: Any = -1, **options: Any) -> Any:
    """Keeps missing values, unless the arguments ask for the older way."""
    return original(frame, level, **options or {"future_stack": True})


def _astype(values: Any, original: Any, dtype: Any, *others: Any, **options: Any) -> Any:
    """Text keeps its gaps, which would otherwise become the labels "nan" and "None"."""
    converted = original(values, dtype, *others, **options)
    is_text = isinstance(dtype, type | str) and dtype in (str, "str")
    return converted.where(values.notna()) if is_text else converted
