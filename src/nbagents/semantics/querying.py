"""Asking the backend for aggregates of the rows that count."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa

from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.semantics import Semantics
from nbagents.semantics.cleaning import as_counted
from nbagents.semantics.cutoff import Cutoff
from nbagents.sources.seams import Backend


@dataclass(frozen=True)
class CountedTables:
    """A run's tables as its semantics read them."""

    backend: Backend
    semantics: Semantics
    period: ReportingPeriod | None = None
    """If it is stated, no row after its end counts."""

    @cached_property
    def cutoff(self) -> Cutoff:
        return Cutoff.of(self.period, list(self.backend.tables.values()), self.semantics)

    def aggregate(self, sql: str, keep: Mapping[str, Collection[str]] | None = None) -> pa.Table:
        """The result of a SELECT in the backend's dialect. `keep` lifts the rules on a table's columns."""
        backend = self.backend
        sql = as_counted(sql, backend.tables, self.semantics, backend.dialect, keep)
        return backend.aggregate(self.cutoff.around(sql, backend.dialect))

    def select(self, table: str, terms: Sequence[str], rest: str = "") -> list[tuple[Any, ...]]:
        """The rows of `SELECT terms FROM table rest`."""
        named = ", ".join(f"{term} AS c{number}" for number, term in enumerate(terms))
        result = self.aggregate(f"SELECT {named} FROM {self.backend.dialect.quote(table)} {rest}")
        # DuckDB counts and sums whole numbers in 128 bits.
        columns = (c.cast(pa.float64()) if pa.types.is_decimal(c.type) else c for c in result.columns)
        return list(zip(*(column.to_pylist() for column in columns), strict=True))
