"""Masking text that may quote the kernel's variables."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nbagents.sources.personal.value_patterns import looks_private
from nbagents.sources.privacy import SHORTEST, STEM, Masker, secrets_in_code

_ROWS_JUDGED = 1000
_VALUES_JUDGED = 20
_LONGEST_JUDGED = 500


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
    return pd.DataFrame(arrow.to_pandas(types_mapper=pd.ArrowDtype))


def index_levels(frame: pd.DataFrame) -> Iterator[tuple[Any, "pd.Series[Any]"]]:
    if not isinstance(frame.index, pd.RangeIndex):
        for level, name in enumerate(frame.index.names):
            yield name, pd.Series(frame.index.get_level_values(level))


class VariableMasker:
    """Hides what `Masker` does, the values of private columns, and secrets in variables and code."""

    def __init__(self, namespace: Mapping[str, object], excluded: Collection[str], *, is_on: bool) -> None:
        self._namespace = namespace
        self._excluded = {name.casefold() for name in excluded}
        self._is_on = is_on
        self._masker = Masker()
        self.unmask = self._masker.unmask

    def mask(self, text: str) -> str:
        if not self._is_on:
            return text
        self._masker.learn(secrets_in_code(text))
        if len(self._private):
            self._masker.learn(self._private_values_in(text))
        return self._masker.mask(text)

    def hides(self, name: object, values: "pd.Series[Any]") -> bool:
        """Whether none of these values may be shown."""
        if str(name).casefold() in self._excluded:
            return True
        if not self._is_on or values.dtype.kind in "bmMc":
            return False
        sample = _as_text(values.dropna().head(_ROWS_JUDGED)).unique()[:_VALUES_JUDGED]
        examples = [text[:_LONGEST_JUDGED] for text in sample]
        return looks_private(str(name), "integer" if values.dtype.kind in "iuf" else "text", examples)

    def _private_values_in(self, text: str) -> list[str]:
        """Those whose start the text holds. Learning all of a million would take seconds."""
        text = text.encode(errors="replace").decode()
        starts = (found.start() for found in re.finditer(r"(?<![A-Za-z0-9])\S", text))
        stems = {text[start : start + length] for start in starts for length in range(SHORTEST, STEM + 1)}
        is_there = pc.is_in(self._private_stems, pa.array(stems, pa.large_string()))
        return list(self._private.filter(is_there).unique().to_pylist())

    @cached_property
    def _private(self) -> Any:
        columns = (_as_text(values.dropna()) for name, values in self._columns() if self.hides(name, values))
        return pa.array(pd.concat([pd.Series([], dtype="str"), *columns]), pa.large_string())

    @cached_property
    def _private_stems(self) -> Any:
        return pc.utf8_slice_codeunits(self._private, 0, STEM)

    def _columns(self) -> Iterator[tuple[object, "pd.Series[Any]"]]:
        for name, value in self._namespace.items():
            if is_eager_table(value):
                frame = as_frame(name, value)
                yield from frame.items()
                yield from index_levels(frame)
            elif isinstance(value, str | list | tuple):
                items = [value] if isinstance(value, str) else value
                yield (
                    name,
                    pd.Series([item for item in items[:_ROWS_JUDGED] if isinstance(item, str)], dtype=object),
                )
            elif isinstance(value, dict) and len(value) <= _ROWS_JUDGED:
                texts = ((key, item) for key, item in value.items() if isinstance(item, str))
                yield from ((key, pd.Series([item], dtype=object)) for key, item in texts)


def _as_text(values: "pd.Series[Any]") -> "pd.Series[str]":
    if values.dtype.kind == "f" and (values.abs() < 2**63).all() and (values == values.round()).all():
        values = values.astype("int64")  # A gap turns a column of phone numbers into floats.
    if values.dtype == object:
        values = values[[isinstance(v, str) or (isinstance(v, int) and abs(v) < 2**63) for v in values]]
    with suppress(ValueError, TypeError, NotImplementedError):
        return values.astype("str")
    return values.astype(object).map(lambda value: str(value).encode(errors="replace").decode()).astype("str")
