from dataclasses import dataclass
from itertools import count
from pathlib import Path

import duckdb
import pytest

from nbagents.records.tables import Table
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs
from nbagents.sources.snapshots.pandas_loader import load_frame


@dataclass
class Snapshots:
    tables: list[Table]
    parameters: dict
    folder: Path

    @property
    def table(self):
        [table] = self.tables
        return table

    @property
    def path(self):
        return self.folder / f"{self.table.name}.parquet"

    @property
    def frame(self):
        return load_frame(self.path, index=self.table.index)

    @property
    def values(self):
        """Each column as a list, with None for what is missing and dates as text."""
        return {name: list(map(_plain, cells)) for name, cells in self.sql("FROM t").to_pydict().items()}

    @property
    def questions(self):
        return [decision for table in self.tables for decision in table.decisions if decision.unsettled]

    @property
    def said(self):
        return " ".join(decision.text for table in self.tables for decision in table.decisions)

    @property
    def backend(self):
        return backend_for(self.tables, self.folder)

    def column(self, name):
        return next(column for column in self.table.columns if column.name == name)

    def sql(self, query):
        with duckdb.connect() as connection:
            connection.read_parquet(str(self.path)).create_view("t")
            return connection.sql(query).to_arrow_table()


def _plain(cell):
    return str(cell) if hasattr(cell, "isoformat") else cell


@pytest.fixture(scope="session")
def snapshot(tmp_path_factory):
    def take(*paths, read=(), exclude=(), earlier=(), **variables):
        folder = tmp_path_factory.mktemp("snapshots")
        inputs = read_inputs([*paths, variables], folder, Settings(read=read, exclude=exclude), earlier)
        return Snapshots(inputs.tables, inputs.parameters, folder)

    return take


@pytest.fixture(scope="session")
def read(snapshot, tmp_path_factory):
    """Reads text or bytes as the content of a file."""
    root, numbers = tmp_path_factory.mktemp("files"), count()

    def read(content, *options, name="table.csv", **keywords):
        path = root / str(next(numbers)) / name
        path.parent.mkdir()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return snapshot(path, read=options, **keywords)

    return read
