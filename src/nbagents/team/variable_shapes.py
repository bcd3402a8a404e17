"""What a model is told of a kernel variable. No value is cut short, as half of one would escape masking."""

import re
from collections.abc import Collection, Iterable
from datetime import date, time, timedelta
from decimal import Decimal
from inspect import isclass, ismodule, isroutine
from itertools import islice
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from nbagents.team.cell_names import words_in
from nbagents.team.variable_privacy import VariableMasker, as_frame, columns_of, index_levels, is_eager_table

_COLUMNS_DESCRIBED = 30
_COLUMNS_NAMED = 100
_ROWS_SAMPLED = 10_000
_EXAMPLES = 4
_ALL_LABELS = 8
_LABELS_COMPARED = 500
_KEYS = 12
_LONGEST_VALUE = 80
_PLAIN = (bool, float, complex, Decimal, date, time, timedelta, PurePath, range, pd.Period, pd.Interval)


def describe_variable(name: str, value: object, masker: VariableMasker, mentioned: Collection[str]) -> str:
    """Of a wide table, the columns whose words are `mentioned` come first."""
    if is_eager_table(value):
        return _describe_table(name, value, masker, mentioned)
    if ismodule(value):
        return f"{name}: module {value.__name__}"
    if isclass(value) or isroutine(value):
        return (
            f"{name}: {'class' if isclass(value) else 'function'} from {getattr(value, '__module__', None)}"
        )
    if isinstance(value, np.ndarray):
        return f"{name}: ndarray of {value.dtype.name}, shape {value.shape}"
    return f"{name}: {_kind(value)} = {_sketch(name, value, masker)}"


def outline_table(name: str, table: object) -> str:
    """A table's size and columns, with none of its values."""
    frame = as_frame(name, table)
    columns = (f"{_example(column)} {dtype}" for column, dtype in frame.dtypes.items())
    return f"{_heading(name, table, frame)}: {_some(columns, frame.shape[1], _COLUMNS_NAMED)}"


def _describe_table(name: str, table: object, masker: VariableMasker, mentioned: Collection[str]) -> str:
    frame = as_frame(name, table)
    head, labels = frame.head(_ROWS_SAMPLED), list(frame.columns)
    places = sorted(
        range(len(labels)), key=lambda at: any(w not in mentioned for w in words_in(str(labels[at])))
    )
    described, rest = sorted(places[:_COLUMNS_DESCRIBED]), places[_COLUMNS_DESCRIBED:]
    lines = [_heading(name, table, frame)]
    hidden = masker.hidden_in(name, columns_of(name, head))
    lines += [f"index {_describe_column(*level, masker, hidden)}" for level in index_levels(head)]
    lines += [_describe_column(labels[at], head.iloc[:, at], masker, hidden) for at in described]
    if rest:
        lines.append(f"also {_some((_example(labels[at]) for at in rest), len(rest), _COLUMNS_NAMED)}")
    if len(frame) > len(head):
        lines.append(f"(counts are of the first {len(head):,} rows)")
    return "\n  ".join(lines)


def _heading(name: str, table: object, frame: pd.DataFrame) -> str:
    return f"{name}: {_kind(table)}, {len(frame):,} rows × {frame.shape[1]:,} columns"


def _describe_column(
    name: object, values: "pd.Series[Any]", masker: VariableMasker, hidden: Collection[str]
) -> str:
    present = values.dropna()
    missing = f", {len(values) - len(present):,} missing" if len(present) < len(values) else ""
    opening = f"{_example(name)} {values.dtype}{missing}"
    if str(name) in hidden:
        return f"{opening}: private"
    try:
        distinct = present.drop_duplicates()
    except (TypeError, NotImplementedError):  # Lists and the like can't be compared.
        distinct = present
    else:
        opening += f", {len(distinct):,} distinct"
    examples = (
        _example(value) if isinstance(value, str | int) else _sketch(name, value, masker, 1)
        for value in _unlike_first(distinct.head(_LABELS_COMPARED))
    )
    most = _ALL_LABELS if len(distinct) <= _ALL_LABELS else _EXAMPLES
    return f"{opening}: {_some(examples, len(distinct), most)}"


def _unlike_first(values: Iterable[object]) -> list[object]:
    """One value of each form comes first, since the odd one out is often what broke the cell."""
    firsts: dict[object, object] = {}
    rest = []
    for value in values:
        form: object = type(value)
        if isinstance(value, str):
            form = re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", value[:_LONGEST_VALUE]))
        if form in firsts:
            rest.append(value)
        else:
            firsts[form] = value
    return [*firsts.values(), *rest]


def _sketch(name: object, value: object, masker: VariableMasker, depth: int = 2) -> str:
    if isinstance(value, dict) and depth:
        pairs = (f"{_example(key)}: {_sketch(key, item, masker, depth - 1)}" for key, item in value.items())
        return f"{{{_some(pairs, len(value), _KEYS)}}}"
    if isinstance(value, list | tuple | set | frozenset) and depth:
        items = (_sketch(name, item, masker, depth - 1) for item in value)
        return f"[{_some(items, len(value), _EXAMPLES)}]"
    is_short = isinstance(value, str | int) and not _example(value).startswith("<")
    return (
        "<private>"
        if is_short and masker.hidden_in("", [(name, pd.Series([value], dtype=object))])
        else _example(value)
    )


def _example(value: object) -> str:
    """The value if it is plain and short, or else its kind. No code of the user's is run for a repr."""
    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, str):
        return repr(value) if len(value) <= _LONGEST_VALUE else f"<text of {len(value):,} characters>"
    if isinstance(value, tuple) and len(value) <= _EXAMPLES:
        return f"({', '.join(map(_example, value))})"
    if value is None or isinstance(value, _PLAIN) or (isinstance(value, int) and value.bit_length() < 200):
        return repr(value)
    return f"<{_kind(value)}>"


def _some(texts: Iterable[str], total: int, most: int) -> str:
    return ", ".join([*islice(texts, most), *([f"… ({total:,} in all)"] if total > most else [])])


def _kind(value: object) -> str:
    library = type(value).__module__.partition(".")[0]
    return (
        type(value).__name__ if library in ("builtins", "__main__") else f"{library} {type(value).__name__}"
    )
