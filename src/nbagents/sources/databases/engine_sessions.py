"""Reading through SQLAlchemy: MySQL and MariaDB, an engine in the kernel, and any other database."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from nbagents.records.tables import ForeignKey
from nbagents.sources.databases.postgres_session import PostgresSession
from nbagents.sources.databases.python_values import arrow_column
from nbagents.sources.databases.read_session import (
    LOCK_SECONDS,
    Declared,
    Fetched,
    ReadSession,
    Relation,
    Sent,
    nested,
    pieces_of_rows,
    qualified,
)
from nbagents.sources.reading_notes import note

_MYSQL_SCHEMAS = "'mysql', 'sys', 'information_schema', 'performance_schema'"
_MYSQL_TYPES: dict[int, Sent] = {7: "zoned", 10: "date", 12: "date", 14: "date"}
_MYSQL_TIME, _MYSQL_BIT = 11, 16


@contextmanager
def open_engine(engine: sa.Engine) -> Iterator[ReadSession]:
    with _own_connection(engine) as connection:
        if engine.dialect.name == "postgresql":
            # The engine may have been made to commit each statement.
            yield PostgresSession(
                EngineSession(connection.execution_options(isolation_level="REPEATABLE READ"))
            )
        else:
            session = (_MysqlSession if engine.dialect.name in ("mysql", "mariadb") else EngineSession)(
                connection
            )
            session.restrict()
            with closing(session):
                yield session


@contextmanager
def _own_connection(shared: sa.Engine) -> Iterator[sa.Connection]:
    """Connects as the engine does but outside its pool, so that nothing of the user's is touched."""
    engine = sa.Engine(shared.pool.recreate(), shared.dialect, shared.url)
    try:
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


class EngineSession(ReadSession):
    """Any database. SQL has no standard way to refuse writes, but a nested query can hold none."""

    def __init__(self, connection: sa.Connection) -> None:
        super().__init__()
        self._connection = connection
        self._driver: Any = connection.connection.dbapi_connection
        self._cursor: Any = None
        self._default = connection.dialect.default_schema_name

    def restrict(self) -> None:
        if self._connection.dialect.name == "oracle":
            self.execute("SET TRANSACTION READ ONLY")
        else:
            self.decisions.append(note("read_in_turn"))

    def execute(self, sql: str) -> None:
        self._run(sql)

    def quote(self, name: str) -> str:
        quote = self._connection.dialect.identifier_preparer.quote
        # It doubles % for drivers that mark parameters with it, and none is sent.
        return quote(name).replace("%%", "%") if "%%" in quote("%") else quote(name)

    def relations(self) -> list[Relation]:
        inspector, found = sa.inspect(self._connection), []
        for schema in inspector.get_schema_names():
            if schema.lower() not in ("information_schema", "sys"):
                kinds = dict.fromkeys(inspector.get_table_names(schema), False)
                kinds |= dict.fromkeys(inspector.get_view_names(schema), True)
                found += [
                    Relation(schema, t, qualified(schema, t, self._default), v) for t, v in kinds.items()
                ]
        return found

    def declared(self, relation: Relation) -> Declared:
        declared, place = Declared(), (relation.table, relation.schema)
        if relation.is_view:  # It has no keys, and reading its definition takes a further privilege.
            return declared
        inspector = sa.inspect(self._connection)
        with suppress(NotImplementedError):
            columns = inspector.get_columns(*place)
            declared.column_comments = {c["name"]: text for c in columns if (text := c.get("comment"))}
            declared.primary_key = inspector.get_pk_constraint(*place)["constrained_columns"]
            declared.foreign_keys = [
                ForeignKey(
                    columns=key["constrained_columns"],
                    table=qualified(key["referred_schema"] or place[1], key["referred_table"], self._default),
                    keys=key["referred_columns"],
                )
                for key in inspector.get_foreign_keys(*place)
            ]
            declared.comment = inspector.get_table_comment(*place)["text"] or ""
        return declared

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self._run(sql)]

    def rows_past(self, sql: str, limit: int) -> int | None:
        # text() would take a colon for a parameter.
        inner: Any = sa.select(sa.literal_column("1").label("one")).select_from(
            sa.text(nested(sql).replace(":", r"\:"))
        )
        counting = sa.select(sa.func.count()).select_from(inner.limit(limit + 1).subquery())
        count = self._connection.execute(counting).scalar_one()
        return count if count > limit else None

    def fetch(self, sql: str) -> Fetched:
        result = self._run(f"SELECT * FROM {nested(sql)}", streams=True)
        names = list(result.keys())
        return Fetched(names, ["plain"] * len(names), pieces_of_rows(result.fetchmany))

    def column_names(self, sql: str) -> list[str]:
        with self._run(sql) as result:
            return list(result.keys())

    def pieces(self, sql: str) -> Iterator[list[pa.Array]]:
        return pieces_of_rows(self._run(sql, streams=True).fetchmany)

    def _run(self, sql: str, *, streams: bool = False) -> "sa.CursorResult[Any]":
        options = {"no_parameters": True, "stream_results": streams}
        result = self._connection.exec_driver_sql(sql, execution_options=options)
        self._cursor = result.cursor
        return result

    def close(self) -> None:
        """A result that was cancelled ends in an error, which would hide the reason for cancelling it."""
        with suppress(Exception):
            self._cursor.close()

    def cancel(self) -> None:
        if hasattr(self._driver, "cancel"):
            self._driver.cancel()


class _MysqlSession(EngineSession):
    parser = "mysql"

    def restrict(self) -> None:
        self.execute("ROLLBACK")
        self.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        # A server may be set to cut every result short, without a word.
        self.execute(f"SET SESSION lock_wait_timeout = {LOCK_SECONDS}, sql_select_limit = {2**64 - 1}")
        self.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")
        [(self._id, self._zone)] = self.rows(
            "SELECT connection_id(), if(@@time_zone = 'SYSTEM', @@system_time_zone, @@time_zone)"
        )

    def quote(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def relations(self) -> list[Relation]:
        default, found = self._default, []
        self._without_transactions: set[Relation] = set()
        for schema, table, is_view, rows, has_transactions in self.rows(
            "SELECT table_schema, table_name, table_type = 'VIEW', table_rows, e.transactions = 'YES' "
            "FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine "
            f"WHERE table_schema NOT IN ({_MYSQL_SCHEMAS}) AND table_type <> 'SEQUENCE' ORDER BY 1, 2"
        ):
            name = qualified(schema, table, default)
            found.append(Relation(schema, table, name, bool(is_view), rows, default in (None, schema)))
            self._without_transactions |= set() if is_view or has_transactions else {found[-1]}
        return found

    def declared(self, relation: Relation) -> Declared:
        if relation in self._without_transactions and not self.decisions:
            self.decisions.append(note("read_in_turn"))
        return super().declared(relation)

    def rows_past(self, sql: str, limit: int) -> int | None:
        with suppress(sa.exc.DBAPIError):  # Explaining a view takes a further privilege.
            steps = self._run(f"EXPLAIN {sql}").mappings()
            if math.prod(max(int(step["rows"] or 1), 2) for step in steps) <= limit:
                return None
        with suppress(sa.exc.DBAPIError):  # A nested query can't repeat a column's name.
            return ReadSession.rows_past(self, sql, limit)
        return None

    def fetch(self, sql: str) -> Fetched:
        # Not nested, since MySQL would drop its ORDER BY.
        result = self._run(sql, streams=True)
        codes: list[Any] = [column[1] for column in result.cursor.description]

        def pieces() -> Iterator[list[pa.Array]]:
            for piece in pieces_of_rows(result.fetchmany):
                yield [_mysql_values(values, code) for values, code in zip(piece, codes, strict=True)]

        return Fetched(
            list(result.keys()), [_MYSQL_TYPES.get(c, "plain") for c in codes], pieces(), self._zone
        )

    def cancel(self) -> None:
        # The driver would otherwise read the rest of the rows before it closes.
        with _own_connection(self._connection.engine) as other:
            other.exec_driver_sql(f"KILL QUERY {self._id}")


def _mysql_values(values: pa.Array, code: int) -> pa.Array:
    if code == _MYSQL_BIT and values.type == pa.binary():
        return arrow_column([None if bits is None else int.from_bytes(bits) for bits in values.to_pylist()])
    if code == _MYSQL_TIME and pa.types.is_duration(values.type):
        return pa.array(map(_clock, values.cast(pa.int64()).to_pylist()), pa.string())
    return values


def _clock(microseconds: int | None) -> str | None:
    """A TIME, which may be negative or past 24 hours."""
    if microseconds is None:
        return None
    seconds, fraction = divmod(abs(microseconds), 10**6)
    text = f"{'-' if microseconds < 0 else ''}{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{text}.{fraction:06}" if fraction else text
