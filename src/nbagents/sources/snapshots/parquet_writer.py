"""Writing a snapshot."""

import hashlib
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from nbagents.sources.files.column_types.typed import Typed
from nbagents.sources.files.grid import Grid, Mask, one_ahead, side_by_side, text_buffers
from nbagents.workspace.storage import digest


def write_snapshot(
    path: Path, grid: Grid, keep: Mask, names: Mapping[int, str], typed: Mapping[int, Typed]
) -> str:
    """Returns a digest of the content, which doesn't depend on how it was cut into pieces."""
    schema = pa.schema((name, typed[column].type) for column, name in names.items())
    hashes = {column: [hashlib.sha256() for _ in range(3)] for column in names}

    def convert(piece: int, column: int) -> pa.Array:
        cells = grid.distinct(piece, column, keep)
        values = cells.spread(typed[column].convert(cells.values))
        for running, content in zip(hashes[column], _content(values), strict=False):
            running.update(content)
        return values

    def converted(piece: int) -> pa.Table:
        return pa.table(side_by_side(partial(convert, piece), names), schema=schema)

    pieces = [piece for piece in grid.pieces if keep[grid.span(piece)].any()]
    repetitive = [field.name for field in schema if not pa.types.is_primitive(field.type)]
    ranged = [field.name for field in schema if pa.types.is_primitive(field.type)]
    with pq.ParquetWriter(path, schema, use_dictionary=repetitive, write_statistics=ranged) as writer:
        for table in one_ahead(map(converted, pieces)):
            writer.write_table(table)
    kinds = [(field.name, str(field.type)) for field in schema]
    return digest(repr(kinds), *(running.hexdigest() for parts in hashes.values() for running in parts))


def _content(values: pa.Array) -> list[bytes | memoryview]:
    nulls = np.asarray(values.is_null()).data
    values = (values.dictionary_decode() if pa.types.is_dictionary(values.type) else values).drop_null()
    if values.type == pa.string():
        offsets, data = text_buffers(values)
        return [nulls, np.diff(offsets).data, data[offsets[0] : offsets[-1]].data]
    if pa.types.is_primitive(values.type):
        return [nulls, values.to_numpy(zero_copy_only=False).tobytes()]
    return [nulls, "".join(f"{value!r}\n" for value in values.to_pylist()).encode()]
