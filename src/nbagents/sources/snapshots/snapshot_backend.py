"""Tables kept as Parquet files in the run folder: scripts get pandas, and checks run in DuckDB."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from nbagents.errors import InputError
from nbagents.records.tables import Table, cells_in
from nbagents.settings import Settings
from nbagents.sources.seams import Backend, CheckQuery, Dialect, GivenSource, Hide, Loader, ReadAgain
from nbagents.sources.snapshots.distinct_rows import distinct_rows
from nbagents.sources.snapshots.duckdb_sql import literal, parquet, quoted
from nbagents.sources.snapshots.engines import engine_for
from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.workspace.storage import file_digest

PANDAS_BYTES = 1_000_000_000
"""A table that takes more than this in memory is better read in batches."""


class SnapshotBackend(Backend):
    place = "local"
    dialect = Dialect(
        "DuckDB", "duckdb", quoted, "hash", "error", "row_number() OVER ()", "NOT MATERIALIZED ", ", once"
    )
    gives_pandas = True
    counts_exactly = True
    shares_engine = False

    @classmethod
    def profile(
        cls,
        given: Sequence[GivenSource],
        snapshots: Path,
        settings: Settings,
        earlier: Sequence[Table],
        again: ReadAgain | None = None,
    ) -> list[Table]:
        # Every script imports this module, and none needs the reader.
        from nbagents.sources.snapshots.snapshotting import take_snapshots

        return take_snapshots(
            given,
            snapshots,
            read=settings.read,
            exclude=settings.exclude,
            earlier=earlier,
            again=again,
            wanted_tables=settings.table,
            queries=settings.query,
        )

    def version(self, table: str) -> str:
        return file_digest(self._path(table))

    def require_data(self) -> None:
        super().require_data()
        self._refuse_damaged(self.files())

    @contextmanager
    def connected(self, settings: Settings, stop: threading.Event, hide: Hide) -> Iterator[str]:
        yield ""

    def loader(self) -> Loader:
        return lambda name, columns: load_frame(self._path(name), columns, self.tables[name].index)

    def files(self) -> list[Path]:
        return list(map(self._path, self.tables))

    def aggregate(self, sql: str) -> pa.Table:
        try:
            with engine_for(cells_in(self.tables.values())) as connection:
                return connection.sql(self._bound(sql, {})).to_arrow_table()
        except Exception:
            self._refuse_damaged(self.files())
            raise

    def run_check(self, check: CheckQuery) -> str:
        meanings = {name: f"SELECT {literal(v)}::DOUBLE AS value" for name, v in check.assumptions.items()}
        meanings |= {name: f"FROM {quoted(view)}" for name, view in check.earlier.items()}
        return self._bound(check.sql, meanings)

    def column_values(self, table: str, column: str) -> Iterator[pa.Array]:
        if self._path(table).is_file():
            self._refuse_damaged([self._path(table)])
            with pq.ParquetFile(self._path(table), pre_buffer=False) as file:
                yield from (batch[0] for batch in file.iter_batches(columns=[column], use_threads=False))

    @staticmethod
    def loading_advice(table: Table) -> str:
        if table.rows * sum(8 + column.mean_length for column in table.columns) <= PANDAS_BYTES:
            return ""
        return "Too big for pandas: load only a few columns, or use kit.batches and combine the parts."

    @staticmethod
    def _refuse_damaged(snapshots: list[Path]) -> None:
        for path in filter(Path.is_file, snapshots):
            try:
                pq.read_metadata(path)
            except (pa.ArrowInvalid, OSError):
                raise InputError(
                    f"The run's copy of its data, data/{path.name}, is damaged. "
                    "Restore it, or delete it and refresh the run with --data."
                ) from None

    def _bound(self, sql: str, others: dict[str, str]) -> str:
        meanings = {name: f"FROM {parquet(self._path(name))}" for name in self.tables} | others
        for name, table in self.tables.items():
            if quoted(once := name + self.dialect.once) in sql:
                meanings[once] = distinct_rows(table, self._path(name))
        return self.dialect.with_views(sql, meanings)

    def _path(self, table: str) -> Path:
        return self.snapshots / Path(f"{table}.parquet").name
