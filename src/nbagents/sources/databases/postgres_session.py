"""Reading PostgreSQL, as Arrow through ADBC or through a SQLAlchemy engine."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import pyarrow as pa

from nbagents.records.tables import ForeignKey
from nbagents.sources.databases.read_session import (
    LOCK_SECONDS,
    Declared,
    Fetched,
    ReadSession,
    Relation,
    Sent,
    nested,
)
from nbagents.sources.files.formats.frames import piece_rows

_COUNTING_SECONDS = 5
_PLAIN = ["boolean", "smallint", "integer", "bigint", "real", "double precision", "text", "bytea"]
# Every other type comes as text. Drivers fail on infinite dates, and ADBC garbles money and flattens arrays.
_WITHIN = (
    "CASE WHEN {0} < '0001-01-01' THEN '0001-01-01' WHEN {0} > '9999-12-31' THEN '9999-12-31' ELSE {0} END"
)
_CASTS: dict[str, tuple[str, Sent]] = {
    **dict.fromkeys(_PLAIN, ("{0}", "plain")),
    "numeric": ("{0}::text", "decimal"),
    "money": ("{0}::numeric::text", "decimal"),
    "date": (_WITHIN, "plain"),
    "timestamp without time zone": (_WITHIN, "plain"),
    "timestamp with time zone": (_WITHIN.replace("{0}", "{0}::timestamp"), "zoned"),
    "interval": ("extract(epoch FROM {0})::float8", "interval"),
    "array": ("to_json({0})::text", "plain"),
}
_NAME = "CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE n.nspname || '.' END || c.relname"
_TABLES = "pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace"
_COLUMN_NAMES = """(SELECT json_agg(a.attname ORDER BY u.place)::text
    FROM unnest(k.{}) WITH ORDINALITY u (number, place)
    JOIN pg_catalog.pg_attribute a ON a.attrelid = k.{} AND a.attnum = u.number)"""


class PostgresDriver(Protocol):
    """Carries the SQL, inside a transaction that has yet to run a query."""

    def execute(self, sql: str) -> None: ...
    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...
    def column_names(self, sql: str) -> list[str]: ...
    def pieces(self, sql: str) -> Iterator[list[pa.Array]]: ...
    def cancel(self) -> None: ...


class PostgresSession(ReadSession):
    parser = "postgres"

    def __init__(self, driver: PostgresDriver) -> None:
        super().__init__()
        self._driver = driver
        self._ids: dict[Relation, int] = {}
        # Once a query has run, nothing in the transaction can lift this.
        driver.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        driver.rows(f"SELECT set_config('lock_timeout', '{LOCK_SECONDS}s', true)")

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self._driver.rows(sql)

    def cancel(self) -> None:
        self._driver.cancel()

    def relations(self) -> list[Relation]:
        for number, *facts in self.rows(
            f"""SELECT c.oid::bigint, n.nspname::text, c.relname::text, {_NAME}, c.relkind IN ('v', 'm', 'f'),
                CASE WHEN c.reltuples > 0 THEN c.reltuples::bigint
                    ELSE nullif(pg_stat_get_live_tuples(c.oid), 0) END,
                NOT c.relispartition AND NOT EXISTS (
                    SELECT FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid UNION ALL
                    SELECT FROM pg_catalog.pg_depend
                    WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid AND deptype = 'e')
            FROM {_TABLES}
            WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$)'
                AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
            ORDER BY 2, 3"""
        ):
            self._ids[Relation(*facts)] = number
        return list(self._ids)

    def declared(self, relation: Relation) -> Declared:
        number = self._ids[relation]
        comments = dict(
            self.rows(
                f"""SELECT coalesce(a.attname::text, ''), d.description FROM pg_catalog.pg_description d
                LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = d.objoid AND a.attnum = d.objsubid
                WHERE d.objoid = {number} AND d.classoid = 'pg_catalog.pg_class'::regclass"""
            )
        )
        declared = Declared(comment=comments.pop("", ""), column_comments=comments)
        for columns, target, keys in self.rows(
            f"""SELECT {_COLUMN_NAMES.format("conkey", "conrelid")}, {_NAME},
                {_COLUMN_NAMES.format("confkey", "confrelid")}
            FROM pg_catalog.pg_constraint k LEFT JOIN ({_TABLES}) ON c.oid = k.confrelid
            WHERE k.conrelid = {number} AND k.contype IN ('p', 'f') AND c.relispartition IS NOT TRUE
            ORDER BY k.conkey, k.conname"""
        ):
            if target:
                key = ForeignKey(columns=json.loads(columns), table=target, keys=json.loads(keys))
                declared.foreign_keys.append(key)
            else:
                declared.primary_key = json.loads(columns)
        return declared

    def rows_past(self, sql: str, limit: int) -> int | None:
        [(explained,)] = self.rows(f"EXPLAIN (FORMAT JSON) SELECT * FROM {nested(sql)}")
        plan = (json.loads(explained) if isinstance(explained, str) else explained)[0]["Plan"]
        # The planner takes a GROUP BY on an expression to keep every row, so its word counts for nothing.
        if plan["Plan Rows"] <= limit or _groups_rows(plan):
            return None
        self._driver.execute("SAVEPOINT counting")
        self._driver.execute(f"SET LOCAL statement_timeout = '{_COUNTING_SECONDS}s'")
        try:
            count = super().rows_past(sql, limit)
        except Exception:  # It is slow to count as well as estimated to be too big.
            count = limit
        self._driver.execute("ROLLBACK TO SAVEPOINT counting")
        return count and int(plan["Plan Rows"])

    def fetch(self, sql: str) -> Fetched:
        names = self._driver.column_names(f"SELECT * FROM {nested(sql)} LIMIT 0")
        aliases = [f"c{number}" for number in range(len(names))]
        renamed = f"{nested(sql)} ({', '.join(aliases)})"
        # coalesce turns a domain into its base type.
        kinds = "".join(f", pg_typeof(coalesce({alias}, NULL))::text" for alias in aliases)
        [(zone, *types)] = self.rows(
            f"SELECT current_setting('TimeZone'){kinds} "
            f"FROM (SELECT 1) one LEFT JOIN (SELECT * FROM {renamed} LIMIT 0) none_ ON true"
        )
        casts = [_CASTS.get("array" if t.endswith("[]") else t, ("{0}::text", "plain")) for t in types]
        selected = ", ".join(f"{c.format(a)} AS {a}" for (c, _), a in zip(casts, aliases, strict=True))
        pieces = self._driver.pieces(f"SELECT {selected} FROM {renamed}")
        return Fetched(names, [sent for _, sent in casts], pieces, zone)


def _groups_rows(plan: dict[str, Any]) -> bool:
    is_grouping = plan["Node Type"] in ("Aggregate", "Group", "Unique", "SetOp")
    inputs = [each for each in plan.get("Plans", []) if each["Parent Relationship"] != "InitPlan"]
    return is_grouping or any(map(_groups_rows, inputs))


@contextmanager
def open_with_adbc(uri: str) -> Iterator[ReadSession]:
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(uri, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.executescript("BEGIN")
        yield PostgresSession(_AdbcDriver(cursor))


class _AdbcDriver:
    def __init__(self, cursor: Any) -> None:
        self._cursor = cursor

    def execute(self, sql: str) -> None:
        self._cursor.executescript(sql)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        self._run(sql, uses_copy=False)
        return list(self._cursor.fetchall())

    def column_names(self, sql: str) -> list[str]:
        self._run(sql, uses_copy=False)
        return list(self._cursor.fetch_arrow_table().column_names)

    def pieces(self, sql: str) -> Iterator[list[pa.Array]]:
        self._run(sql, uses_copy=True)
        for batch in self._cursor.fetch_record_batch():
            size = piece_rows(batch.num_columns)
            for start in range(0, len(batch), size):
                yield batch.slice(start, size).columns

    def _run(self, sql: str, *, uses_copy: bool) -> None:
        self._cursor.adbc_statement.set_options(**{"adbc.postgresql.use_copy": str(uses_copy).lower()})
        self._cursor.execute(sql)

    def cancel(self) -> None:
        self._cursor.adbc_cancel()
