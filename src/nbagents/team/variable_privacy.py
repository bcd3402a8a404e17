"""Masking text that may quote the kernel's variables."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from nbagents.records.tables import Column, ColumnType, PersonalKind
from nbagents.sources.masking.masker import IsStrict, Masker
from nbagents.sources.masking.public_words import LONGEST_LABEL, MOST_LABELS, PublicValues
from nbagents.sources.masking.token_book import TOKEN
from nbagents.sources.masking.value_index import ValueIndex
from nbagents.sources.personal.classifying import class_of, classify

_ROWS_JUDGED = 1000
_VALUES_JUDGED = 50
_LONGEST_JUDGED = 500
_TYPES: dict[str, ColumnType] = {"i": "integer", "u": "integer", "f": "number", "M": "datetime", "O": "text"}

_Columns = list[tuple[object, "pd.Series[Any]"]]


def is_eager_table(value: object) -> bool:
    """A table that can be read without running a query or using up a stream."""
    kind = (type(value).__module__.partition(".")[0], type(value).__name__)
    return isinstance(value, pd.DataFrame | pd.Series) or kind in (
        ("polars", "DataFrame"),
        ("pyarrow", "Table"),
    )


def as_frame(name: str, table: Any) -> pd.DataFrame:
    if isinstance(table, pd.Series):
        return table.to_frame(name if table.name is None else table.name)
    if isinstance(table, pd.DataFrame):
        return table
    arrow = table.to_arrow() if hasattr(table, "to_arrow") else table
    for place, field in enumerate(arrow.schema):
        # Polars numbers its categories without a sign, which older releases of pyarrow can't give to pandas.
        if pa.types.is_dictionary(field.type):
            signed = pa.dictionary(pa.int32(), field.type.value_type, field.type.ordered)
            arrow = arrow.set_column(place, field.name, arrow.column(place).cast(signed))
    return pd.DataFrame(arrow.to_pandas(types_mapper=pd.ArrowDtype))


def index_levels(frame: pd.DataFrame) -> Iterator[tuple[Any, "pd.Series[Any]"]]:
    if not isinstance(frame.index, pd.RangeIndex):
        for level, name in enumerate(frame.index.names):
            yield name, pd.Series(frame.index.get_level_values(level))


class VariableMasker(Masker):
    """Hides the values of the variables' personal and excluded columns, and secrets in code."""

    def __init__(self, namespace: Mapping[str, object], excluded: Collection[str], *, is_on: bool) -> None:
        super().__init__(is_on=is_on)
        self._unread = dict(namespace)
        self._excluded = {name.casefold() for name in excluded}

    def _mask(self, text: str, is_strict: IsStrict, *, is_typed: bool = False) -> str:
        """Any text may quote the user's code."""
        for secret in _secrets_in_code(text) if self.is_on else ():
            self.hide(secret)
        return super()._mask(text, is_strict, is_typed=True)

    def hidden_in(self, name: str, columns: _Columns) -> dict[str, PersonalKind]:
        """The columns of a variable none of whose values may be shown."""
        excluded: dict[str, PersonalKind] = {
            str(column): "secret" for column, _ in columns if str(column).casefold() in self._excluded
        }
        return excluded | (_classes(name, columns) if self.is_on else {})

    def _catch_up(self) -> None:
        if not self._unread:
            return
        variables, self._unread = self._unread, {}
        names, labels = list(variables), []
        for name, value in variables.items():
            columns = columns_of(name, value)
            hidden = self.hidden_in(name, columns)
            for column, values in columns:
                index = ValueIndex(name, str(column), hidden.get(str(column)), partial(_batches, values))
                if index.kind:
                    self._indexes.append(index)
                elif is_eager_table(value) and str(column) not in ("None", name) and _holds_labels(values):
                    labels.append(index)
            names += [str(column) for column, _ in columns if is_eager_table(value)]
        self._public = PublicValues(names, labels)


def columns_of(name: str, value: object) -> _Columns:
    """A list counts as one column, and a dictionary as a row."""
    if is_eager_table(value):
        frame = as_frame(name, value)
        return [*index_levels(frame), *frame.items()]
    if isinstance(value, str | list | tuple):
        items = [value] if isinstance(value, str) else value[:_ROWS_JUDGED]
        return [(name, pd.Series([item for item in items if isinstance(item, str)], dtype=object))]
    if isinstance(value, dict) and len(value) <= _ROWS_JUDGED:
        return [
            (key, pd.Series([item], dtype=object)) for key, item in value.items() if isinstance(item, str)
        ]
    return []


def _classes(table: str, columns: _Columns) -> dict[str, PersonalKind]:
    described, samples, rows = [], {}, 0
    for name, values in columns:
        head = values.head(_ROWS_JUDGED)
        kind = "text" if pd.api.types.is_string_dtype(head.dtype) else _TYPES.get(head.dtype.kind, "other")
        texts: list[str] = list(_as_text(head.dropna()).unique()) if kind != "other" else []
        samples[str(name)] = sample = [text[:_LONGEST_JUDGED] for text in texts[:_VALUES_JUDGED]]
        if kind == "number" and all(map(str.isdigit, sample)):
            kind = "integer"
        elif kind == "text" and sample and pd.api.types.infer_dtype(head) in ("date", "datetime"):
            kind = "date"
        length = sum(map(len, sample)) / max(len(sample), 1)
        missing, rows = int(head.isna().sum()), len(head)
        described.append(
            Column(name=str(name), type=kind, missing=missing, distinct=len(texts), mean_length=length)
        )
    return classify(table, rows, described, samples)


def _holds_labels(values: "pd.Series[Any]") -> bool:
    head = values.head(_ROWS_JUDGED).dropna()
    if values.dtype.kind not in "OU" or len(values) > 10 * MOST_LABELS:
        return False
    return all(isinstance(value, str) and len(value) <= LONGEST_LABEL for value in head)


def _secrets_in_code(text: str) -> Iterator[str]:
    """Passwords in addresses, and the strings that code gives to names such as `password` or `api_key`."""
    yield from re.findall(r"://[^\s:/@]{0,200}:([^\s/@]{6,200})@", text)
    # With its name or its user, even a short password is long enough to be told from other text.
    yield from re.findall(r"""(?<=[?&])(?i:password|passwd|pwd)=[^\s&"']{1,200}""", text)
    yield from re.findall(r"://([^\s:/@]{1,200}:[^\s/@]{1,5})@", text)
    for name, _, value in re.findall(r"""\b(\w{1,60})["'\]]{0,2} ?[=:] ?[rb]?(["'])(.{4,500}?)\2""", text):
        if not TOKEN.search(value) and class_of(name, "text", [value]) not in (None, "person", "free_text"):
            yield value


def _batches(values: "pd.Series[Any]") -> list[pa.Array]:
    texts = pa.array(_as_text(values.dropna()), pa.large_string())
    return list(texts.chunks) if isinstance(texts, pa.ChunkedArray) else [texts]


def _as_text(values: "pd.Series[Any]") -> "pd.Series[str]":
    if values.dtype.kind == "f" and (values.abs() < 2**63).all() and not (values.to_numpy(float) % 1).any():
        values = values.astype("int64")  # A gap turns a column of phone numbers into floats.
    if values.dtype == object:
        values = values[
            [isinstance(v, str | date) or (isinstance(v, int) and abs(v) < 2**63) for v in values]
        ]
    with suppress(ValueError, TypeError, NotImplementedError):
        return values.astype("str")
    return values.astype(object).map(lambda value: str(value).encode(errors="replace").decode()).astype("str")
