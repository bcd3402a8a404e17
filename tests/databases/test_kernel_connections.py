import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import duckdb
import pytest
import sqlalchemy as sa
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.sqlite.pysqlite import SQLiteDialect_pysqlite

from database_servers import engine_for
from nbagents.errors import InputError
from nbagents.notebook.named_inputs import NamedInputs
from nbagents.sources.databases.database_source import DatabaseSource


def test_a_sqlite_connection_keeps_its_transaction_and_its_settings(take):
    connection = sqlite3.connect(":memory:")
    connection.row_factory = lambda cursor, row: {"row": row}
    connection.execute("CREATE TABLE t (n)")
    connection.execute("INSERT INTO t VALUES (1)")
    assert take(connection).values() == {"n": [1]}
    with pytest.raises(InputError):
        take(connection, queries={"q": "SELECT nothing_ FROM t"})
    connection.execute("INSERT INTO t VALUES (2)")
    connection.rollback()
    assert connection.execute("SELECT count(*) FROM t").fetchall() == [{"row": (0,)}]
    connection.close()
    with pytest.raises(InputError, match="closed"):
        take(connection)


def test_reading_a_file_leaves_the_kernels_lock_on_it(new_database, take):
    db = new_database("sqlite")
    db.run("CREATE TABLE t AS SELECT 1 AS n")
    connection = sqlite3.connect(db.data)
    connection.execute("INSERT INTO t VALUES (2)")
    assert take(db.data).values() == {"n": [1]}
    write = f"import sqlite3; sqlite3.connect({db.data!r}, timeout=0).execute('BEGIN IMMEDIATE')"
    assert "locked" in subprocess.run([sys.executable, "-c", write], capture_output=True, text=True).stderr
    connection.close()


@pytest.mark.parametrize("pool", [sa.StaticPool, sa.SingletonThreadPool])
def test_an_engine_in_memory_shares_its_one_connection(take, pool):
    engine = sa.create_engine("sqlite://", poolclass=pool)
    with engine.connect() as connection:
        connection.exec_driver_sql("CREATE TABLE t (n)")
        connection.exec_driver_sql("INSERT INTO t VALUES (1)")
        assert take(engine).values() == take(connection).values() == {"n": [1]}
        assert connection.exec_driver_sql("SELECT n FROM t").all() == [(1,)]


def test_a_duckdb_connection(new_database, take):
    db = new_database("duckdb")
    with duckdb.connect(db.data) as connection:
        connection.execute("CREATE TABLE t AS SELECT 1 AS n; CREATE TEMP TABLE mine AS SELECT 5 AS n")
        assert set(take(connection).tables) == {"t", "mine"}
        connection.execute("BEGIN; INSERT INTO t VALUES (2)")
        taken = take(connection)
        assert (taken.values(), take(db.data).values()) == ({"n": [1]}, {"n": [1]})
        assert "open transaction" in taken.said
        connection.execute("COMMIT")
        assert take(connection, table=["t"]).values() == {"n": [1, 2]}


@pytest.mark.parametrize("kind", ["postgresql", "mariadb"])
def test_a_servers_connection_keeps_its_transaction(new_database, take, kind):
    db = new_database(kind)
    db.run("CREATE TABLE t AS SELECT 1 AS n")
    engine = engine_for(db.data, poolclass=sa.QueuePool, pool_size=1, max_overflow=0)
    with engine.begin() as connection:
        connection.exec_driver_sql("INSERT INTO t VALUES (2)")
        taken = take(connection)
        assert taken.values() == take(engine).values() == {"n": [1]}
        assert "open transaction" in taken.said
        connection.exec_driver_sql("INSERT INTO t VALUES (3)")
    engine.dispose()
    assert db.run("SELECT sum(n) FROM t") == [(6,)]


class OtherDialect(SQLiteDialect_pysqlite):
    name = "other"
    supports_statement_cache = True


def test_any_other_database_is_read_through_reflection(new_database, take):
    db = new_database("sqlite")
    db.run("CREATE TABLE t (a INT, b TEXT, PRIMARY KEY (a, b))", "INSERT INTO t VALUES (1, '5%:x')")
    registry.impls["other"] = lambda: OtherDialect
    queries = {"q": "SELECT a FROM t WHERE b LIKE '5%:x'"}
    taken = take(sa.create_engine(f"other:///{db.data}"), table=["t"], queries=queries)
    assert (taken.tables["t"].primary_key, taken.values("q")) == (["a", "b"], {"a": [1]})


def test_a_magic_finds_an_engine_or_an_address_by_name():
    namespace = {"engine": sa.create_engine("sqlite://"), "url": "postgresql://me:hunter22@db/shop"}
    for name in namespace:
        assert NamedInputs.find([], f"What is in `{name}`?", namespace).has_tables
        assert NamedInputs.find([name], "", namespace).has_tables


@pytest.mark.parametrize("place", [":memory:", "shop.db"])
def test_a_refresh_in_the_background_reads_a_sqlite_connection(take, place):
    with closing(sqlite3.connect(place)) as connection, ThreadPoolExecutor(1) as background:
        connection.execute("CREATE TABLE t AS SELECT 1 AS n")
        namespace = {"shop": connection}
        taken = background.submit(take, NamedInputs.find(["shop"], "", namespace).variables).result()
        assert taken.values() == {"n": [1]}
        again = background.submit(DatabaseSource.recorded, list(taken.tables.values()), namespace)
        if place == "shop.db":
            assert again.result()[0].shown == "shop.db"
        else:
            assert "Name it with --data" in str(again.exception())
