import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import duckdb
import pyarrow.parquet as pq
import pytest

import database_servers
from nbagents.settings import Settings
from nbagents.sources.inputs import read_inputs
from nbagents.sources.reading_notes import in_language

_numbers = count()


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            item.add_marker(pytest.mark.xdist_group("databases"))  # One worker starts the servers.


def _serve(start):
    try:
        with start() as server:
            yield server
    except database_servers.MissingProgram as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))


@pytest.fixture(scope="package")
def postgresql_server():
    yield from _serve(database_servers.postgresql)


@pytest.fixture(scope="package")
def mariadb_server():
    yield from _serve(database_servers.mariadb)


@dataclass
class Scratch:
    """An empty database, and `data`, which names it."""

    engine: str
    data: str

    def run(self, *statements):
        if self.engine in ("postgresql", "mariadb"):
            return database_servers.run_sql(self.data, *statements)
        opened = (
            sqlite3.connect(self.data, isolation_level=None)
            if self.engine == "sqlite"
            else duckdb.connect(self.data)
        )
        with closing(opened) as connection:
            return [connection.execute(statement).fetchall() for statement in statements][-1]


@pytest.fixture
def new_database(request, tmp_path):
    def make(engine):
        name = f"shop{next(_numbers)}"
        if engine in ("sqlite", "duckdb"):
            return Scratch(engine, str(tmp_path / f"{name}.data"))
        server = request.getfixturevalue(f"{engine}_server")
        # Files that haven't reached the disk yet are much quicker to delete.
        request.addfinalizer(lambda: server.drop_database(name))
        return Scratch(engine, server.create_database(name))

    return make


@pytest.fixture(params=["sqlite", "duckdb", "postgresql", "mariadb"])
def db(request, new_database):
    return new_database(request.param)


@pytest.fixture
def shop(db):
    db.run(
        "CREATE TABLE people (code INTEGER PRIMARY KEY, region VARCHAR(10))",
        "CREATE TABLE orders (id INTEGER, line INTEGER, buyer INTEGER, amount DECIMAL(10, 2), "
        "PRIMARY KEY (id, line), FOREIGN KEY (buyer) REFERENCES people (code))",
        "INSERT INTO people VALUES (10, 'North'), (20, 'South')",
        "INSERT INTO orders VALUES (1, 1, 10, 0.10), (1, 2, 10, 0.20), (2, 1, 20, 19.99)",
    )
    return db


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    for name in ("PGPASSWORD", "PGPASSFILE", "PGTZ", "MYSQL_PWD"):
        monkeypatch.delenv(name, raising=False)


@dataclass
class Taken:
    tables: dict
    folder: Path

    def values(self, name=None):
        """Each column as a list, with dates as text."""
        [name] = [name] if name else self.tables
        columns = pq.read_table(self.folder / f"{name}.parquet").to_pydict()
        return {n: [str(v) if hasattr(v, "isoformat") else v for v in cells] for n, cells in columns.items()}

    @property
    def said(self):
        return " ".join(decision.text for table in self.tables.values() for decision in table.decisions)


@pytest.fixture
def take(tmp_path_factory):
    """Reads data. `queries` are texts by their names, and are saved as NAME.sql."""

    def read(*data, queries=None, earlier=None, **options):
        for name, text in (queries or {}).items():
            Path(f"{name}.sql").write_text(text)
        settings = Settings(query=[f"{name}={name}.sql" for name in queries or {}], **options)
        folder = tmp_path_factory.mktemp("snapshots")
        tables = read_inputs(
            list(data), folder, settings, list(earlier.tables.values()) if earlier else ()
        ).tables
        for decision in (decision for table in tables for decision in table.decisions):
            assert in_language(decision, "ko") != decision.text
        return Taken({table.name: table for table in tables}, folder)

    return read
