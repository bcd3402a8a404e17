"""What a refresh reads from a database, and what a stranger's run can't have it read."""

import shutil
from pathlib import Path

import pytest

from nbagents.errors import InputError
from nbagents.sources.databases.database_source import DatabaseSource

QUERY = {"total": "SELECT sum(n) AS n FROM a"}


@pytest.fixture
def db(new_database):
    db = new_database("sqlite")
    db.run("CREATE TABLE a AS SELECT 1 AS n", "CREATE TABLE b AS SELECT 2 AS n")
    return db


def test_another_database_gives_the_same_tables_and_queries(db, new_database, take):
    earlier, other = take(db.data, table=["a", "b"], queries=QUERY), new_database("postgresql")
    other.run(*(f'CREATE TABLE "{name}" AS SELECT {n} AS n' for n, name in enumerate("Bca", 10)))
    Path("total.sql").unlink()
    taken = take(other.data, earlier=earlier)
    assert {name: taken.values(name)["n"] for name in taken.tables} == {"a": [12], "b": [10], "total": [12]}
    other.run("DROP TABLE a")
    with pytest.raises(InputError, match="has no table or view a "):
        take(other.data, earlier=earlier)


def test_an_edited_query_file_wins(db, take):
    earlier = take(db.data, queries=QUERY)
    tables = list(earlier.tables.values())
    Path(db.data).touch()
    assert DatabaseSource.changed(tables) == []
    Path("total.sql").write_text("SELECT sum(n) AS n FROM b")
    assert DatabaseSource.changed(tables) == ["total.sql"]
    assert take(db.data, earlier=earlier).values() == {"n": [2]}


def test_a_run_on_exported_files_moves_to_the_database(db, take):
    Path("b.csv").write_text("n\n7\n")
    assert take(db.data, earlier=take("b.csv")).values() == {"n": [2]}


def test_two_databases(db, new_database, take):
    other = new_database("duckdb")
    other.run("CREATE TABLE c AS SELECT 3 AS n")
    earlier = take(db.data, other.data, table=["b"], queries=QUERY)
    assert list(earlier.tables) == ["b", "total", "c"]
    shutil.copy(db.data, "copy.db")
    assert list(take("copy.db", earlier=earlier).tables) == ["b", "total"]


@pytest.mark.parametrize(
    "forged",
    [
        {"query": "SELECT 'theirs'"},
        {"name": "b", "query": ""},
        {"path": "", "address": "mysql://x@elsewhere/db"},
    ],
)
def test_only_what_the_user_named_is_read_unasked(db, take, forged):
    [table] = take(db.data, queries=QUERY).tables.values()
    assert len(DatabaseSource.recorded([table])) == 1
    table.origin = table.origin.model_copy(update=forged)
    with pytest.raises(InputError, match=f"name it: --data {table.origin.path or table.origin.address}"):
        DatabaseSource.recorded([table])
