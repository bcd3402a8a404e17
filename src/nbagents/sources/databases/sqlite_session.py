"""Reading SQLite, from a file or through the user's own connection."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from nbagents.errors import Stopped
from nbagents.records.tables import ForeignKey
from nbagents.sources.databases.database_files import uses_wal
from nbagents.sources.databases.read_session import (
    Declared,
    Fetched,
    ReadSession,
    Relation,
    pieces_of_rows,
    qualified,
)
from nbagents.sources.databases.stopping import is_stopped
from nbagents.sources.snapshots.duckdb_sql import literal

_INDEX_PARTS = "data|idx|content|docsize|config|segments|segdir|stat|node|parent|rowid"


@contextmanager
def open_sqlite_file(path: Path) -> Iterator[ReadSession]:
    path = path.resolve()
    # Reading a WAL database makes files beside it. With no log there, nobody has it open.
    is_frozen = uses_wal(path) and not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    uri = f"{path.as_uri()}?mode=ro{'&immutable=1' if is_frozen else ''}"
    with closing(sqlite3.connect(uri, uri=True)) as own, open_sqlite(own) as session:
        yield session


@contextmanager
def open_sqlite_copy(content: bytes) -> Iterator[ReadSession]:
    with closing(sqlite3.connect(":memory:")) as own:
        own.deserialize(content)
        with open_sqlite(own) as session:
            yield session


@contextmanager
def open_sqlite(connection: sqlite3.Connection) -> Iterator[ReadSession]:
    """Reads what the connection sees, inside its transaction if it has one, and leaves it as it was."""
    with ExitStack() as undo:
        session = SqliteSession(connection, undo)
        [(was_read_only,)] = session.rows("PRAGMA query_only")
        session.rows("PRAGMA query_only = 1")
        undo.callback(connection.execute, f"PRAGMA query_only = {was_read_only}")
        if not connection.in_transaction:
            session.rows("BEGIN")
            undo.callback(lambda: connection.in_transaction and connection.execute("ROLLBACK"))
        undo.callback(setattr, connection, "text_factory", connection.text_factory)
        connection.text_factory = str
        # Python notices Ctrl-C only while it runs. SQLite then ends the statement.
        connection.set_progress_handler(is_stopped, 100_000)
        undo.callback(connection.set_progress_handler, None, 0)
        try:
            yield session
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_INTERRUPT:
                raise (Stopped if is_stopped() else KeyboardInterrupt) from None
            raise


class SqliteSession(ReadSession):
    parser = "sqlite"
    has_strict_types = False

    def __init__(self, connection: sqlite3.Connection, undo: ExitStack) -> None:
        super().__init__()
        self._connection, self._undo = connection, undo

    def relations(self) -> list[Relation]:
        found = []
        for _, schema, _ in self.rows("PRAGMA database_list"):
            listed = self.rows(
                f"SELECT name, type = 'view', sql LIKE 'CREATE VIRTUAL%' "
                f"FROM {self.quote(schema)}.sqlite_master "
                r"WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"
            )
            # A search index keeps tables of its own, named after it.
            virtual = "|".join(re.escape(name) for name, _, is_virtual in listed if is_virtual)
            for table, is_view, _ in listed:
                is_index = bool(virtual and re.fullmatch(rf"({virtual})(_({_INDEX_PARTS}))?", table))
                name = qualified(schema, table, "temp" if schema == "temp" else "main")
                found.append(Relation(schema, table, name, bool(is_view), is_listed=not is_index))
        return found

    def listed_rows(self, relation: Relation) -> int:
        """SQLite keeps no estimates."""
        return int(self.rows(f"SELECT count(*) FROM ({self.select_all(relation)})")[0][0])

    def declared(self, relation: Relation) -> Declared:
        schema = relation.schema
        links = self._pragma("foreign_key_list", schema, relation.table)
        foreign_keys = []
        for _, group in groupby(sorted(links, key=lambda link: link[:2]), key=lambda link: link[0]):
            _, _, (target, *_), columns, keys, *_ = zip(*group, strict=True)
            referred = list(keys) if all(keys) else self._primary_key(schema, target)
            table = qualified(schema, target, "main")
            foreign_keys.append(ForeignKey(columns=list(columns), table=table, keys=referred))
        kinds = {name: kind for _, name, kind, *_ in self._pragma("table_info", schema, relation.table)}
        dates = [name for name, kind in kinds.items() if kind.upper().startswith(("DATE", "TIMESTAMP"))]
        return Declared(self._primary_key(schema, relation.table), foreign_keys, date_columns=dates)

    def _primary_key(self, schema: str, table: str) -> list[str]:
        places = [(place, name) for _, name, *_, place in self._pragma("table_info", schema, table) if place]
        return [name for _, name in sorted(places)]

    def _pragma(self, name: str, schema: str, table: str) -> list[tuple[Any, ...]]:
        return self.rows(f"PRAGMA {self.quote(schema)}.{name}({literal(table)})")

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        with closing(self._cursor()) as cursor:
            return cursor.execute(sql).fetchall()

    def fetch(self, sql: str) -> Fetched:
        cursor = self._undo.enter_context(closing(self._cursor())).execute(sql)
        names = [column[0] for column in cursor.description]
        return Fetched(names, ["plain"] * len(names), pieces_of_rows(cursor.fetchmany))

    def content(self) -> bytes:
        return self._connection.serialize()

    def _cursor(self) -> sqlite3.Cursor:
        cursor = self._connection.cursor()
        cursor.row_factory = None
        return cursor
