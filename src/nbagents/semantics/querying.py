"""Asking the backend for aggregates of the rows that count."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pyarrow as pa

from nbagents.records.semantics import Semantics
from nbagents.semantics.cleaning import as_counted
from nbagents.sources.seams import Backend


@dataclass(frozen=True)
class CountedTables:
    """A run's tables as its semantics read them."""

    backend: Backend
    semantics: Semantics

    def aggregate(self, sql: str, keep: Mapping[str, Collection[str]] | None = None) -> pa.Table:
        """The result of a SELECT in the backend's dialect. `keep` lifts the rules on a table's columns."""
        backend = self.backend
        return backend.aggregate(
            as_counted(sql, backend.tables.values(), self.semantics, backend.dialect, keep)
        )
