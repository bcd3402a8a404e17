"""SQL for a snapshot without its repeated rows. Those of a long table are looked for only once."""

from pathlib import Path

from nbagents.records.tables import SMALL_CELLS, Table
from nbagents.sources.snapshots.duckdb_sql import parquet, quoted
from nbagents.sources.snapshots.engines import engine_for
from nbagents.workspace.storage import file_digest

_PLACE = "file_row_number"
_UNKNOWN = "?"
_MOST_LISTED = 1_000_000
_MOST_REMEMBERED = 8
_repeats: dict[str, str | None] = {}
"""By a snapshot's digest, since it is examined in one folder and analysed in another."""


def distinct_rows(table: Table, path: Path) -> str:
    is_long = table.cells > SMALL_CELLS and all(column.name.lower() != _PLACE for column in table.columns)
    if not is_long or (places := _places_of_repeats(path, table)) is None:
        return f"SELECT DISTINCT * FROM {parquet(path)}"
    listed = f"SELECT unnest(string_split(nullif('{places}', ''), ','))::BIGINT AS {_PLACE}"
    numbered = f"SELECT *, {_PLACE} FROM {parquet(path)}"
    return f"SELECT * EXCLUDE ({_PLACE}) FROM ({numbered}) ANTI JOIN ({listed}) USING ({_PLACE})"


def _places_of_repeats(path: Path, table: Table) -> str | None:
    """Those of the rows that equal an earlier one, between commas. None if they are too many to list."""
    if (places := _repeats.get(version := file_digest(path), _UNKNOWN)) == _UNKNOWN:
        cells, rows = ", ".join(quoted(column.name) for column in table.columns), parquet(path)
        with engine_for(table.cells) as connection:
            found = connection.sql(f"""
                SELECT {_PLACE} FROM {rows}
                WHERE hash({cells}) IN (SELECT hash({cells}) FROM {rows} GROUP BY 1 HAVING count(*) > 1)
                QUALIFY row_number() OVER (PARTITION BY {cells} ORDER BY {_PLACE}) > 1
                LIMIT {_MOST_LISTED + 1}""").to_arrow_table()[0]
        places = ",".join(map(str, found.to_pylist())) if len(found) <= _MOST_LISTED else None
        if len(_repeats) >= _MOST_REMEMBERED:
            _repeats.clear()
        _repeats[version] = places
    return places
