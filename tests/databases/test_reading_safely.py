"""Nothing is written, one view is read, and a reading that is too big or is stopped ends at once."""

import os
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from database_servers import engine_for
from nbagents.errors import InputError, Stopped
from nbagents.sources.databases import table_streamer
from nbagents.sources.databases.database_source import DatabaseSource
from nbagents.sources.databases.stopping import stopped_by

ENDLESS = {
    "sqlite": "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
    "duckdb": "SELECT * FROM range(10000000000000) WHERE hash(range) = 1",
    "postgresql": "SELECT pg_sleep(600)::text AS endless",
    "mariadb": "SELECT sleep(600) AS endless",
}


WRITING = [
    "DELETE FROM orders",
    "SELECT 1; DELETE FROM orders",
    "WITH x AS (SELECT 1) DELETE FROM orders",
    "WITH gone AS (DELETE FROM orders RETURNING *) SELECT * FROM gone",
    "SELECT * INTO copied FROM orders",
    "SELECT 1) q; DELETE FROM orders; SELECT * FROM (SELECT 1",
    "",
]


def test_a_query_that_writes_changes_nothing(shop, take):
    for query in WRITING:
        with pytest.raises(InputError):
            take(shop.data, queries={"q": query})
    assert shop.run("SELECT count(*) FROM orders") == [(3,)]


@pytest.mark.parametrize(
    ("engine", "through"),
    [
        ("postgresql", str),
        ("mariadb", str),
        ("duckdb", str),
        ("postgresql", lambda address: engine_for(address, isolation_level="AUTOCOMMIT")),
        ("mariadb", lambda address: engine_for(address, isolation_level="AUTOCOMMIT")),
    ],
)
def test_the_database_refuses_a_function_that_writes(new_database, take, engine, through):
    db = new_database(engine)
    function = {
        "postgresql": "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM t; SELECT 1' LANGUAGE sql",
        "mariadb": "CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM t; RETURN 1; END",
        "duckdb": "CREATE SEQUENCE s; CREATE MACRO wipe() AS nextval('s')",
    }
    db.run("CREATE TABLE t AS SELECT 1 AS n", function[engine])
    with pytest.raises(InputError, match=r"(?i)read.only"):
        take(through(db.data), queries={"q": "SELECT wipe() AS n"})
    assert db.run("SELECT n FROM t") == [(1,)]


@pytest.mark.parametrize(
    ("engine", "through"),
    [("sqlite", str), ("postgresql", str), ("postgresql", engine_for), ("mariadb", str)],
)
def test_a_change_during_the_reading_is_in_no_table(new_database, take, monkeypatch, engine, through):
    db = new_database(engine)
    db.run(*(["PRAGMA journal_mode = WAL"] * (engine == "sqlite")), "CREATE TABLE a AS SELECT 1 AS n")
    db.run("CREATE TABLE b AS SELECT 1 AS n")
    store = table_streamer.TableStreamer.store

    def store_after_a_sale(*arguments):
        stored = store(*arguments)
        db.run("UPDATE a SET n = n + 1", "UPDATE b SET n = n + 1")
        return stored

    monkeypatch.setattr(table_streamer.TableStreamer, "store", store_after_a_sale)
    taken = take(through(db.data), table=["a", "b"], queries={"q": "SELECT n FROM b"})
    assert [taken.values(name) for name in "abq"] == [{"n": [1]}] * 3
    assert db.run("SELECT n FROM b") == [(4,)]


def test_tables_without_transactions_are_pointed_out(new_database, take):
    db = new_database("mariadb")
    db.run("CREATE TABLE t ENGINE = MyISAM AS SELECT 1 AS n")
    assert "no single view" in take(db.data).said


def test_rows_still_in_the_write_ahead_log_are_read(new_database, take):
    db = new_database("sqlite")
    with closing(sqlite3.connect(db.data, isolation_level=None)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1 AS n")
        tables = list((taken := take(db.data)).tables.values())
        assert (taken.values(), DatabaseSource.changed(tables)) == ({"n": [1]}, [])
        writer.execute("INSERT INTO t VALUES (2)")
        assert DatabaseSource.changed(tables) == [Path(db.data).name]


def test_too_many_rows_are_refused(shop, take, monkeypatch):
    monkeypatch.setattr(table_streamer, "MAX_ROWS", 2)
    for options in [{"table": ["orders"]}, {"queries": {"q": "SELECT DISTINCT amount FROM orders"}}]:
        with pytest.raises(InputError, match=r"limit (is|of) 2\. Narrow it with --query NAME=FILE\.sql"):
            take(shop.data, **options)
    assert take(shop.data, queries={"q": "SELECT * FROM orders WHERE id + 0 = 1"}).tables["q"].rows == 2
    monkeypatch.setattr(table_streamer, "MAX_BYTES", 10)
    with pytest.raises(InputError, match=r"passes the limit .* --query"):
        take(shop.data, table=["people"])


def test_a_huge_result_is_refused_before_a_row_is_fetched(db, take, monkeypatch):
    db.run("CREATE TABLE t (n INTEGER)", f"INSERT INTO t VALUES {', '.join(['(1)'] * 1000)}")
    monkeypatch.setattr(table_streamer, "MAX_ROWS", 100_000)
    monkeypatch.delattr(table_streamer.TableStreamer, "store")
    with pytest.raises(InputError, match="Narrow it"):
        take(db.data, queries={"q": "SELECT a.n FROM t a, t b, t c, t d"})


def test_ctrl_c_ends_the_query(shop, take):
    # A shell starts a job in the background with this signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            take(shop.data, queries={"q": ENDLESS[shop.engine]})
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
    running = {
        "postgresql": "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
        "mariadb": "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'",
    }
    assert shop.run(running.get(shop.engine, "SELECT 0")) == [(0,)]


@pytest.mark.parametrize("engine", ["sqlite", "postgresql"])
def test_stop_ends_the_query(new_database, take, engine):
    db, stop = new_database(engine), threading.Event()
    db.run("CREATE TABLE t (n INTEGER)")
    threading.Timer(0.5, stop.set).start()
    with pytest.raises(Stopped), stopped_by(stop):
        take(db.data, queries={"q": ENDLESS[engine]})


@pytest.mark.parametrize("scheme", ["postgres", "mariadb"])
def test_a_server_that_is_silent_or_gone(take, scheme):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"{scheme}://me:hunter22@127.0.0.1:{silent.getsockname()[1]}/shop?connect_timeout=1"
        with pytest.raises(InputError, match=r"^Can't connect to \w+://me@127.*(no answer|timeout).*$"):
            take(address)
    with pytest.raises(InputError, match=r"^Can't connect to \w+://me@127.*refused.*$"):
        take(address)


def test_a_missing_driver_names_the_extra(take, monkeypatch):
    for module in ("adbc_driver_postgresql", "psycopg", "psycopg2", "pymysql"):
        monkeypatch.setitem(sys.modules, module, None)
    for scheme, extra in [("postgresql", "postgres"), ("mysql", "mysql")]:
        with pytest.raises(InputError, match=f"needs the {extra} extra"):
            take(f"{scheme}://me@127.0.0.1:1/shop")


def test_files_are_read_without_sqlalchemy_or_a_driver(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    code = "import nbagents.api, sys; nbagents.read_table('a.csv'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sqlalchemy", "psycopg", "pymysql", "adbc_driver_postgresql"} & set(loaded.split())


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("engine", ["duckdb", "postgresql", "mariadb"])
def test_a_stream_is_cut_off_at_the_limit(new_database, take, monkeypatch, engine):
    db = new_database(engine)
    db.run("CREATE TABLE t (n INTEGER)", f"INSERT INTO t VALUES {', '.join(['(1)'] * 150)}")
    monkeypatch.setattr(table_streamer, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="passes the limit"):
        take(db.data, queries={"q": "SELECT a.n FROM t a, t b, t c"})


@pytest.mark.parametrize("engine", ["postgresql", "mariadb"])
def test_an_account_needs_only_to_select(new_database, take, engine):
    db = new_database(engine)
    db.run(
        "CREATE TABLE t (n INTEGER PRIMARY KEY)",
        "INSERT INTO t VALUES (1)",
        "CREATE TABLE salaries AS SELECT 2 AS n",
        "CREATE VIEW v AS SELECT * FROM salaries",
        f"CREATE USER reader {'PASSWORD' if engine == 'postgresql' else 'IDENTIFIED BY'} 'reads'",
        "GRANT SELECT ON t TO reader",
        "GRANT SELECT ON v TO reader",
    )
    address = f"{engine}://reader:reads@{db.data.partition('@')[2]}"
    assert [table.primary_key for table in take(address).tables.values()] == [["n"]]
    assert take(address, table=["v"]).values() == {"n": [2]}
