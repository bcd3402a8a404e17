"""A masker for the personal columns of some tables."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from nbagents.records.tables import Column, Table
from nbagents.sources.backends import backend_for
from nbagents.sources.masking.hashed_words import HashedWords
from nbagents.sources.masking.masker import Masker
from nbagents.sources.masking.public_words import LONGEST_LABEL, MOST_LABELS, PublicValues
from nbagents.sources.masking.token_book import SavedTokens
from nbagents.sources.masking.value_index import ValueIndex


class TableMasker(Masker):
    """Masks the tables' personal columns, and reads none until needed. A missing snapshot has no rows."""

    def __init__(
        self,
        tables: Sequence[Table],
        snapshots: Path,
        saved: SavedTokens | None = None,
        *,
        is_on: bool = True,
    ) -> None:
        super().__init__(saved, is_on=is_on)
        self._tables, self._backend = tables, backend_for(tables, snapshots)
        self._classes: list[str | None] = []
        self._fetched: list[pa.Table] = []

    def take_fetched(self, rows: pa.Table) -> None:
        """Personal columns that a script has fetched from tables which are not kept here."""
        with self._lock:
            self._fetched.append(rows)
            self._classes = []

    def read_columns(self) -> None:
        """Does now what the first search would have to wait for."""
        with self._lock:
            self._catch_up()
            for index in self._indexes:
                index.wholes_in(HashedWords("any text"))

    def _catch_up(self) -> None:
        """Indexes the columns anew if their classes have changed, as the user may do at plan review."""
        columns = [(table, column) for table in self._tables for column in table.columns]
        if (classes := [column.personal for _, column in columns]) != self._classes:
            self._classes = list(classes)
            self._indexes = [self._index(table, column) for table, column in columns if column.personal]
            self._public = self._public_values()

    def _sql_literal(self, value: str) -> str:
        return self._backend.dialect.literal(value)

    def _index(self, table: Table, column: Column) -> ValueIndex:
        def read() -> Iterator[pa.Array]:
            yield from self._backend.column_values(table.name, column.name)
            for rows in self._fetched:
                yield from rows[column.name].chunks if column.name in rows.column_names else ()

        is_kept_here = self._backend.gives_pandas
        version = partial(self._backend.version, table.name) if is_kept_here else str
        return ValueIndex(table.name, column.name, column.personal, read, version)

    def _public_values(self) -> PublicValues:
        tables = self._tables
        names = [
            name for table in tables for name in (table.name, *(column.name for column in table.columns))
        ]
        columns = [(table, column) for table in tables for column in table.columns if not column.personal]
        texts = [(table, column) for table, column in columns if column.type == "text"]
        dates = [column for _, column in columns if column.type in ("date", "datetime") and column.minimum]
        return PublicValues(
            [*names, *(label for _, column in texts for label in column.labels if column.is_small)],
            [
                self._index(table, column)
                for table, column in texts
                if len(column.labels) < column.distinct <= MOST_LABELS and column.mean_length <= LONGEST_LABEL
            ],
            [(str(column.minimum), str(column.maximum)) for column in dates],
        )
