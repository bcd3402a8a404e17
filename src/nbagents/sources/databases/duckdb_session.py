"""Reading DuckDB, from a file or through the user's own connection."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb

from nbagents.records.tables import ForeignKey
from nbagents.sources.databases.read_session import (
    Declared,
    Fetched,
    ReadSession,
    Relation,
    Sent,
    nested,
)
from nbagents.sources.files.formats.frames import piece_rows
from nbagents.sources.reading_notes import note
from nbagents.sources.snapshots.duckdb_sql import MEMORY_LIMIT, literal

_PLAIN = """boolean tinyint smallint integer bigint utinyint usmallint uinteger float double varchar blob date
    timestamp time"""
_CASTS: dict[str, tuple[str, Sent]] = {
    **dict.fromkeys(_PLAIN.split(), ("{}", "plain")),
    **dict.fromkeys(["decimal", "ubigint", "hugeint", "uhugeint", "bignum"], ("{}::VARCHAR", "decimal")),
    **dict.fromkeys(["timestamp_s", "timestamp_ms", "timestamp_ns"], ("{}::TIMESTAMP", "plain")),
    **dict.fromkeys(["list", "array", "struct", "map"], ("to_json({})::VARCHAR", "plain")),
    "timestamp with time zone": ("{}::TIMESTAMP", "zoned"),
    "interval": ("epoch({})", "interval"),
}
_SCHEMA = """CASE WHEN database_name IN (current_database(), 'temp') THEN '' ELSE database_name || '.' END
    || schema_name"""


@contextmanager
def open_duckdb_file(path: Path) -> Iterator[ReadSession]:
    config: dict[str, Any] = {"memory_limit": MEMORY_LIMIT, "autoinstall_known_extensions": False}
    try:
        connection = duckdb.connect(path, read_only=True, config=config)
    except duckdb.ConnectionException:
        # This process has it open, and DuckDB shares it only on the same terms.
        try:
            connection = duckdb.connect(path, read_only=True)
        except duckdb.ConnectionException:
            connection = duckdb.connect(path)
    with connection, open_duckdb(connection) as session:
        connection.execute("SET enable_progress_bar = false")
        yield session


@contextmanager
def open_duckdb(connection: duckdb.DuckDBPyConnection) -> Iterator[ReadSession]:
    """Uses the connection itself, to see its temporary tables, unless it is in a transaction."""
    with ExitStack() as undo:
        session = DuckdbSession(connection)
        if session.rows("SELECT txid_current()") == session.rows("SELECT txid_current()"):
            [(database, schema)] = session.rows("SELECT current_database(), current_schema()")
            session = DuckdbSession(connection := undo.enter_context(connection.cursor()))
            connection.execute(f"USE {session.quote(database)}.{session.quote(schema)}")
            session.decisions.append(note("uncommitted", caution=True))
        connection.execute("BEGIN TRANSACTION READ ONLY")
        try:
            yield session
        finally:
            with suppress(duckdb.Error):
                connection.execute("ROLLBACK")


class DuckdbSession(ReadSession):
    parser = "duckdb"

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        super().__init__()
        self._connection = connection
        self._paths: dict[Relation, tuple[str, str, str]] = {}

    def relations(self) -> list[Relation]:
        [(default,)] = self.rows("SELECT current_schema()")
        for database, own_schema, schema, table, is_view, rows, is_temporary in self.rows(
            f"""SELECT database_name, schema_name, {_SCHEMA}, table_name, false, estimated_size, temporary
            FROM duckdb_tables() WHERE NOT internal UNION ALL
            SELECT database_name, schema_name, {_SCHEMA}, view_name, true, NULL, temporary
            FROM duckdb_views() WHERE NOT internal ORDER BY 3, 4"""
        ):
            name = table if is_temporary or schema == default else f"{schema}.{table}"
            self._paths[Relation(schema, table, name, is_view, rows)] = database, own_schema, table
        return list(self._paths)

    def select_all(self, relation: Relation) -> str:
        return "SELECT * FROM " + ".".join(map(self.quote, self._paths[relation]))

    def declared(self, relation: Relation) -> Declared:
        database, schema, table = map(literal, self._paths[relation])
        where = f"WHERE database_name = {database} AND schema_name = {schema} AND"
        kind = "view" if relation.is_view else "table"
        [(comment,)] = self.rows(f"SELECT comment FROM duckdb_{kind}s() {where} {kind}_name = {table}")
        columns = self.rows(f"SELECT column_name, comment FROM duckdb_columns() {where} table_name = {table}")
        declared = Declared(comment=comment or "", column_comments={n: text for n, text in columns if text})
        for constraint, names, target, keys in self.rows(
            "SELECT constraint_type, constraint_column_names, referenced_table, referenced_column_names "
            f"FROM duckdb_constraints() {where} table_name = {table}"
        ):
            if constraint == "PRIMARY KEY":
                declared.primary_key = names
            elif constraint == "FOREIGN KEY":  # It can't leave its schema.
                target = relation.name.removesuffix(relation.table) + target
                declared.foreign_keys.append(ForeignKey(columns=names, table=target, keys=keys))
        return declared

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._connection.execute(sql).fetchall()

    def fetch(self, sql: str) -> Fetched:
        [(zone,)] = self.rows("SELECT current_setting('TimeZone')")
        described: Any = self._connection.execute(f"SELECT * FROM {nested(sql)} LIMIT 0").description
        casts = [_CASTS.get(column[1].id, ("{}::VARCHAR", "plain")) for column in described]
        selected = ", ".join(cast.format(f"#{number}") for number, (cast, _) in enumerate(casts, 1))
        result = self._connection.sql(f"SELECT {selected} FROM {nested(sql)}")
        batches: Any = result.arrow(piece_rows(len(casts)))
        pieces = (batch.columns for batch in batches)
        return Fetched([column[0] for column in described], [sent for _, sent in casts], pieces, zone)

    def cancel(self) -> None:
        self._connection.interrupt()
