"""From a query's rows to a stored table, within the limits on size."""

from collections.abc import Callable, Collection
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.tables import Column, Decision
from nbagents.sources.databases.fetched_columns import FetchedColumn, retype_text, settle_columns
from nbagents.sources.databases.read_session import Declared, ReadSession
from nbagents.sources.files.formats.frames import TypedTable
from nbagents.sources.files.grid import CellGrid

MAX_ROWS = 20_000_000
"""Of one table or query."""
MAX_BYTES = 10_000_000_000
"""Of all that is read from one database, unpacked."""
_NARROW = (
    "Narrow it with --query NAME=FILE.sql, where the file holds a SELECT of just the columns and dates "
    "that you need, or one that adds the rows up with GROUP BY."
)


def refuse_if_too_long(session: ReadSession, sql: str, source: str, listed_rows: int | None) -> None:
    """Asks the database, so that no row has to be fetched. A catalogue's figure may be out of date."""
    if listed_rows is not None and 0 < listed_rows <= MAX_ROWS:
        return
    if rows := session.rows_past(sql, MAX_ROWS):
        raise _too_long(source, max(rows, listed_rows or 0))


def _too_long(source: str, rows: int = 0) -> InputError:
    size = f"about {rows:,} rows, and the limit is" if rows > MAX_ROWS + 1 else "more rows than the limit of"
    return InputError(f"{source} has {size} {MAX_ROWS:,}. {_NARROW}")


class TableStreamer:
    """Stores the results of one session. `check` is called between pieces, and may raise to stop."""

    def __init__(self, session: ReadSession, scratch: Path) -> None:
        self._session, self._scratch, self._bytes = session, scratch, 0

    def store(
        self,
        sql: str,
        source: str,
        declared: Declared,
        earlier: Collection[Column],
        check: Callable[[], None],
    ) -> tuple[TypedTable, list[Decision]]:
        fetched = self._session.fetch(sql)
        grid, columns = CellGrid(source, self._scratch), list(map(FetchedColumn, fetched.sent))
        for piece in fetched.pieces:
            check()
            stored = [column.stored(values) for column, values in zip(columns, piece, strict=True)]
            grid.append(stored)
            self._bytes += sum(values.nbytes for values in stored)
            if grid.height > MAX_ROWS:
                raise _too_long(source)
            if self._bytes > MAX_BYTES:
                raise InputError(
                    f"With {source}, the data passes the limit of {MAX_BYTES / 1e9:g} GB. {_NARROW}"
                )
        table = TypedTable(grid, fetched.names, is_ordered=False)
        decisions = settle_columns(table, columns, earlier, fetched.zone)
        if not self._session.has_strict_types:
            retype_text(table, columns, declared.date_columns)
        return table, decisions
