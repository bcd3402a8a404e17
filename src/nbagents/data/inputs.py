"""From paths and variables to snapshots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import json
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import JsonValue

from nbagents.data.engine import connect
from nbagents.data.names import table_name
from nbagents.data.profile import profile
from nbagents.data.snapshots import load_frame
from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.workspace.files import file_digest


@dataclass(frozen=True)
class Inputs:
    tables: list[Table]
    parameters: dict[str, JsonValue]


def snapshot_inputs(
    paths: Sequence[str | Path],
    variables: Mapping[str, Any],
    into: Path,
    *,
    read: Sequence[str] = (),
    exclude: Sequence[str] = (),
    earlier: Sequence[Table] = (),
) -> Inputs:
    inputs = Inputs([], {k: v for k, v in variables.items() if not isinstance(v, pd.DataFrame)})
    found = {
        k: pa.table(v.reset_index(drop=True)) for k, v in variables.items() if isinstance(v, pd.DataFrame)
    }
    described = {}
    with connect(into) as connection:
        for path in map(Path, paths):
            if not path.exists():
                raise InputError(f"{path} does not exist. Check the path.")
            if (definitions := (path if path.is_dir() else path.parent) / "column_definitions.json").exists():
                described = {d["column_name"]: d["column_desc"] for d in json.loads(definitions.read_bytes())}
            for file in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
                found[file.name] = connection.execute("FROM read_csv(?)", [str(file)]).to_arrow_table()
        for source, content in found.items():
            name = table_name(Path(source).stem, [table.name for table in inputs.tables])
            target = into / f"{name}.parquet"
            fields = [
                (f.name, pa.string() if f.type == pa.large_string() else f.type) for f in content.schema
            ]
            pq.write_table(content.cast(pa.schema(fields)), target)
            columns = profile(connection, target)
            for column in columns:
                column.description = described.get(column.name, "")
            inputs.tables.append(
                Table(
                    name=name, source=source, rows=len(content), columns=columns, digest=file_digest(target)
                )
            )
    return inputs


def read_table(path: str | Path, sheet: str | None = None, *, read: Sequence[str] = ()) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        table = snapshot_inputs([path], {}, Path(folder), read=read).tables[0]
        return load_frame(Path(folder) / f"{table.name}.parquet")
