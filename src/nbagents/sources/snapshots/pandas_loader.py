"""Opening a snapshot in pandas."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

_TEXT_BYTES_AT_ONCE = 300_000_000


def load_frame(path: Path, columns: Sequence[str] | None = None, index: Sequence[str] = ()) -> pd.DataFrame:
    """A snapshot as a DataFrame. The columns in `index` become its index, whatever `columns` names."""
    with pq.ParquetFile(path) as file:
        wanted = None if columns is None else [*index, *columns]
        frame = _to_pandas(_read(file, _present(file, wanted)))
    pa.default_memory_pool().release_unused()  # NumPy can't use what Arrow keeps for later.
    return frame.set_index(list(index)) if index else frame


def frame_batches(
    path: Path, columns: Sequence[str] | None = None, rows: int = 500_000
) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(path, pre_buffer=False) as file:
        start = 0
        for batch in file.iter_batches(rows, columns=_present(file, columns)):
            yield _to_pandas(pa.table(batch)).set_axis(pd.RangeIndex(start, start + len(batch)))
            start += len(batch)


def _read(file: pq.ParquetFile, columns: list[str] | None) -> pa.Table:
    """Read at once, a long column of text would be in memory twice."""
    groups = [file.metadata.row_group(number) for number in range(file.num_row_groups)]
    parts = (group.column(place) for group in groups for place in range(group.num_columns))
    texts = (part for part in parts if part.physical_type == "BYTE_ARRAY")
    size = sum(
        part.total_uncompressed_size for part in texts if columns is None or part.path_in_schema in columns
    )
    if size <= _TEXT_BYTES_AT_ONCE:
        return file.read(columns)
    return pa.concat_tables(file.read_row_group(number, columns) for number in range(len(groups)))


def _present(file: pq.ParquetFile, columns: Sequence[str] | None) -> list[str] | None:
    """pyarrow would pass over a column that isn't there."""
    if columns is None:
        return None
    names = file.schema_arrow.names
    for column in columns:
        if column not in names:
            closest = get_close_matches(str(column), names, n=5, cutoff=0)
            raise KeyError(f"The table has no column {column!r}. The closest are {closest}.")
    return list(dict.fromkeys(columns))


def _to_pandas(table: pa.Table) -> pd.DataFrame:
    def series(column: pa.ChunkedArray) -> Any:
        if pa.types.is_date(column.type):
            column = column.cast(pa.timestamp("us"))
        # Left alone, whole numbers with gaps would become floats, and booleans objects.
        gaps = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()} if column.null_count else {}
        # With any mapper, text takes a detour through Python's strings.
        return column.to_pandas(types_mapper=gaps.get if column.type in gaps else None)

    columns = {name: series(column) for name, column in zip(table.column_names, table.columns, strict=True)}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(table)), copy=False)
