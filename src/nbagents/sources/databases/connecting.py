"""From a file, an address or a kernel variable to a way of opening it. Drivers are imported on opening."""

import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

import duckdb

from nbagents.errors import InputError
from nbagents.records.tables import DatabaseOrigin
from nbagents.sources.databases.database_address import DatabaseAddress
from nbagents.sources.databases.database_files import engine_of
from nbagents.sources.databases.duckdb_session import open_duckdb, open_duckdb_file
from nbagents.sources.databases.postgres_session import open_with_adbc
from nbagents.sources.databases.read_session import ReadSession
from nbagents.sources.databases.sqlite_session import (
    SqliteSession,
    open_sqlite,
    open_sqlite_copy,
    open_sqlite_file,
)
from nbagents.sources.files.locating import from_working_folder
from nbagents.sources.reading_notes import note

CONNECT_SECONDS = 10
_EXTRAS = {"postgresql": "postgres", "mysql": "mysql", "mariadb": "mysql"}
_SOCKET_FOLDER = Path("/var/run/postgresql")


@dataclass(frozen=True)
class Database:
    """A database and the way to open it. Making one connects nowhere."""

    shown: str
    open: Callable[[], AbstractContextManager[ReadSession]] = field(repr=False)
    address: DatabaseAddress | None = None
    path: Path | None = None
    variable: str = ""
    stays_in_thread: bool = False
    """A sqlite3 connection serves only the thread that made it."""
    connect_seconds: float | None = None

    @property
    def title(self) -> str:
        """Short enough for a report's byline."""
        return (self.address and self.address.path) or self.shown

    def origin(self, name: str = "") -> DatabaseOrigin:
        """The record of a table or query that is read from it."""
        return DatabaseOrigin(
            database=self.title,
            name=name,
            address=self.address.shown if self.address else "",
            path=from_working_folder(self.path) if self.path else "",
            variable=self.variable,
        )


def in_file(path: Path) -> Database | None:
    if not (engine := engine_of(path)):
        return None
    opener = partial(open_sqlite_file if engine == "sqlite" else open_duckdb_file, path)
    return Database(path.name, opener, path=path, stays_in_thread=engine == "sqlite")


def at_address(text: str) -> Database:
    address = DatabaseAddress.parse(text)
    if address.engine in ("sqlite", "duckdb"):
        path = Path(address.path.removeprefix("file:")).expanduser()
        if not (database := in_file(path)):
            raise InputError(f"{address.shown} is not a SQLite or DuckDB file. Check the path.")
        return database
    timeout = address.option("connect_timeout")
    seconds = int(timeout) if timeout.isdecimal() else CONNECT_SECONDS
    # Another database may have the user sign in with a browser.
    limit = seconds * len(address.host.split(",")) if address.engine in _EXTRAS and seconds else None
    return Database(address.shown, partial(_open_address, address), address, connect_seconds=limit)


def in_variable(name: str, value: Any) -> Database | None:
    if isinstance(value, Database):
        return value
    if isinstance(value, sqlite3.Connection):
        return Database(
            name, partial(open_sqlite, value), None, _sqlite_file(value), name, stays_in_thread=True
        )
    if isinstance(value, duckdb.DuckDBPyConnection):
        return Database(name, partial(open_duckdb, value), None, _duckdb_file(value), name)
    # Nothing can be one of SQLAlchemy's objects unless it has been imported.
    if not (sa := sys.modules.get("sqlalchemy")):
        return None
    if isinstance(value, sa.URL):
        return at_address(value.render_as_string(hide_password=False))
    if not isinstance(value, sa.Engine | sa.Connection):
        return None
    url, is_connection = value.engine.url, isinstance(value, sa.Connection) and not value.closed
    if url.get_backend_name() == "sqlite":
        path = Path(url.database or "")
        opener = partial(_open_sqlite_engine, value if is_connection else value.engine)
        return Database(name, opener, None, path if path.is_file() else None, name, stays_in_thread=True)
    address = DatabaseAddress.parse(url.render_as_string(hide_password=False))
    opener = partial(_open_engine, value.engine, is_busy=is_connection and value.in_transaction())
    database = Database(address.shown, opener, address, variable=name)
    # With a `creator`, the address says nothing of where it connects.
    return database if url.database or url.host else replace(database, shown=name, address=None)


def for_any_thread(name: str, value: object) -> object:
    """A variable's value. Other threads read a SQLite connection's file, or a copy if it has none."""
    database, home = in_variable(name, value), threading.get_ident()
    if not (database and database.stays_in_thread):
        return value
    elsewhere: Callable[[], AbstractContextManager[ReadSession]]
    if database.path:
        elsewhere = partial(open_sqlite_file, database.path)
    else:
        try:
            with database.open() as session:
                elsewhere = partial(open_sqlite_copy, cast(SqliteSession, session).content())
        except sqlite3.Error:  # It is closed or empty, as reading it will say.
            return value
    return replace(database, open=lambda: (database.open if threading.get_ident() == home else elsewhere)())


def _sqlite_file(connection: sqlite3.Connection) -> Path | None:
    with suppress(sqlite3.Error):  # Opening it gives the message.
        cursor = connection.cursor()
        cursor.row_factory = None
        (_, _, file), *_ = cursor.execute("PRAGMA database_list").fetchall()
        return Path(os.fsdecode(file)) if file else None
    return None


def _duckdb_file(connection: duckdb.DuckDBPyConnection) -> Path | None:
    with suppress(duckdb.Error), connection.cursor() as cursor:
        own = "SELECT path FROM duckdb_databases() WHERE database_name = current_database()"
        [(file,)] = cursor.execute(own).fetchall()
        return Path(file) if file and os.path.isfile(file) else None  # noqa: PTH113 (it may be a URL)
    return None


@contextmanager
def _open_sqlite_engine(value: Any) -> Iterator[ReadSession]:
    import sqlalchemy as sa

    # Handing a shared connection back to its pool would roll back what the user has begun on it.
    is_shared = isinstance(value, sa.Connection) or isinstance(value.pool, sa.StaticPool)
    pooled: Any = (
        (value if isinstance(value, sa.Connection) else value.pool).connection
        if is_shared
        else value.pool.connect()
    )
    try:
        with open_sqlite(pooled.dbapi_connection) as session:
            yield session
    finally:
        if not is_shared:
            pooled.close()


@contextmanager
def _open_engine(engine: Any, *, is_busy: bool = False) -> Iterator[ReadSession]:
    from nbagents.sources.databases.engine_sessions import open_engine

    with open_engine(engine) as session:
        session.decisions += [note("uncommitted", caution=True)] if is_busy else []
        yield session


def _open_address(address: DatabaseAddress) -> AbstractContextManager[ReadSession]:
    speaks_libpq = address.engine == "postgresql" and address.driver in ("", "psycopg", "psycopg2", "asyncpg")
    if speaks_libpq and find_spec("adbc_driver_postgresql"):
        return open_with_adbc(_libpq_uri(address))
    import sqlalchemy as sa

    is_mysql = address.engine in ("mysql", "mariadb")
    driver = address.driver or ("pymysql" if is_mysql else "")
    engine = "mysql" if is_mysql else address.engine
    url = sa.make_url(f"{engine}{'+' + driver if driver else ''}://{address.whole}")
    options = {}
    if driver in ("pymysql", "mysqldb") and (own := Path.home() / ".my.cnf").is_file():
        options["read_default_file"] = str(own)
    if is_mysql and not address.secrets and (password := os.environ.get("MYSQL_PWD")):
        options["password"] = password
    options = {name: value for name, value in options.items() if name not in url.query}
    try:
        return _open_engine(sa.create_engine(url, poolclass=sa.NullPool, connect_args=options))
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        if address.engine in _EXTRAS and not address.driver:
            extra = _EXTRAS[address.engine]
            advice = f"the {extra} extra. `deepinsight doctor` gives the command to install it."
        else:
            advice = f"a driver that isn't installed: {getattr(error, 'name', '') or url.drivername}."
            advice += f" Or start it with {address.engine}:// alone." if address.engine in _EXTRAS else ""
        raise InputError(f"{address.shown} needs {advice}") from None


def _libpq_uri(address: DatabaseAddress) -> str:
    options = {"client_encoding": "UTF8", "fallback_application_name": "nbagents"}
    options["connect_timeout"] = str(CONNECT_SECONDS)
    is_placed = address.host or any(map(address.option, ("hostaddr", "service")))
    if not (is_placed or {"PGHOST", "PGHOSTADDR", "PGSERVICE"} & set(os.environ)) and _SOCKET_FOLDER.is_dir():
        options["host"] = str(_SOCKET_FOLDER)  # As the system's psql does. ADBC's own default is /tmp.
    added = "&".join(f"{name}={quote(value)}" for name, value in options.items() if not address.option(name))
    # SQLAlchemy writes a space in an option as +.
    place, _, given = address.whole.partition("?")
    return f"postgresql://{place}?" + "&".join(filter(None, [given.replace("+", "%20"), added]))
