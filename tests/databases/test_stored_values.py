import pytest

from database_servers import engine_for
from nbagents.sources.databases import read_session


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(read_session, "_FIRST_ROWS", 1)


def test_null_is_not_empty_text_and_big_integers_are_whole(db, take):
    db.run(
        "CREATE TABLE t (n BIGINT, note VARCHAR(9))",
        "INSERT INTO t VALUES (9007199254740993, ''), (NULL, NULL), (-9223372036854775807, ' é😀')",
    )
    assert take(db.data).values() == {"n": [2**53 + 1, None, 1 - 2**63], "note": ["", None, " é😀"]}


POSTGRES = {
    "0.1::real": 0.1,
    "1234567.891::numeric(12, 3)": 1234567.891,
    "9007199254740993::numeric": 9007199254740993,
    "1e30::numeric": "1" + "0" * 30,
    "'NaN'::numeric": None,
    "1.5::money": 1.5,
    "2.5::price": 2.5,
    "'happy'::mood": "happy",
    "'a'::char(3)": "a",
    "'{\"a\": [1]}'::jsonb": '{"a": [1]}',
    "ARRAY[[1, 2], [3, NULL]]": "[[1,2],[3,null]]",
    "'4f4e7c6e-06c1-4d4f-bf3f-f97c6c92fe79'::uuid": "4f4e7c6e-06c1-4d4f-bf3f-f97c6c92fe79",
    "'\\x00ff'::bytea": b"\0\xff",
    "'[1,5)'::int4range": "[1,5)",
    "ROW(1, 'a')": "(1,a)",
    "'10:30'::time": "10:30:00",
    "'1 day 1.5 seconds'::interval": 86401.5,
    "'infinity'::date": "9999-12-31",
    "'-infinity'::timestamp": "0001-01-01",
    "'2024-03-31 23:30:00.000001+00'::timestamptz": "2024-04-01 08:30:00.000001",
    "true": True,
    "NULL": None,
}


@pytest.mark.parametrize("through", [str, engine_for])
def test_postgresql_types(new_database, take, through):
    db = new_database("postgresql")
    db.run(
        "CREATE TYPE mood AS ENUM ('happy')",
        "CREATE DOMAIN price AS numeric(5, 2)",
        f"ALTER DATABASE {db.data.rpartition('/')[2]} SET timezone = 'Asia/Seoul'",
    )
    query = "SELECT " + ", ".join(f"{sql} AS c{number}" for number, sql in enumerate(POSTGRES))
    taken = take(through(db.data), queries={"q": query})
    assert dict(zip(POSTGRES, (value for [value] in taken.values().values()), strict=True)) == POSTGRES
    for said in ("on the clock in Asia/Seoul", "no start or no end", "too long to add", "30 days"):
        assert said in taken.said


def test_duckdb_types(new_database, take):
    db = new_database("duckdb")
    values = {
        "12.34::DECIMAL(38, 10)": 12.34,
        "5::HUGEINT": 5,
        "18446744073709551615::UBIGINT": "18446744073709551615",
        "[1, NULL]": "[1,null]",
        "{'a': 1}": '{"a":1}',
        "'b'::ENUM('a', 'b')": "b",
        "INTERVAL 90 MINUTE": 5400.0,
        "'infinity'::TIMESTAMP": "9999-12-31",
        "'2024-01-02 03:04:05'::TIMESTAMP_S": "2024-01-02 03:04:05",
        "'\\xFF'::BLOB": b"\xff",
    }
    db.run("CREATE TABLE t AS SELECT " + ", ".join(f"{sql} AS c{n}" for n, sql in enumerate(values)))
    assert [value for [value] in take(db.data).values().values()] == list(values.values())


def test_mariadb_types(new_database, take, small_pieces):
    db = new_database("mariadb")
    db.run(
        "SET sql_mode = ''",
        "CREATE TABLE t (day DATE, at DATETIME, stamp TIMESTAMP NULL, big BIGINT UNSIGNED, flag BIT(1), "
        "opens TIME, size ENUM('S', 'M'), doc JSON, raw BLOB)",
        "INSERT INTO t VALUES ('0000-00-00', '2024-01-02 03:04:05', NULL, 1, 0, '09:30', 'S', '[1]', x'00'), "
        "('2024-01-02', '0000-00-00', '2024-01-02 03:04', 18446744073709551615, 1, '-30:00', 'M', NULL, ''), "
        "('2024-02-00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)",
    )
    taken = take(db.data)
    assert taken.values() == {
        "day": [None, "2024-01-02", None],
        "at": ["2024-01-02 03:04:05", None, None],
        "stamp": [None, "2024-01-02 03:04:00", None],
        "big": ["1", "18446744073709551615", None],
        "flag": [0, 1, None],
        "opens": ["09:30:00", "-30:00:00", None],
        "size": ["S", "M", None],
        "doc": ["[1]", None, None],
        "raw": [b"\0", b"", None],
    }
    assert "day has dates that don't exist, such as 0000-00-00 (2)" in taken.said
    assert "stamp holds the times on the clock in" in taken.said


def test_sqlite_columns_may_change_type_from_row_to_row(new_database, take, small_pieces):
    db = new_database("sqlite")
    db.run(
        "CREATE TABLE t (amount NUMERIC, price REAL, day TEXT, due DATE, zip TEXT, odd, long)",
        "INSERT INTO t VALUES (1, NULL, NULL, 'n/a', '01234', x'ff', 9007199254740993), "
        "(2.5, 'N/A', '', '2024-01-31', '10115', 'a', 0.5), (3, 4.25, '2024-01-02 03:04:05', NULL, '', 7, 1)",
    )
    taken = take(db.data)
    assert taken.values() == {
        "amount": [1, 2.5, 3],
        "price": [None, None, 4.25],
        "day": [None, None, "2024-01-02 03:04:05"],
        "due": [None, "2024-01-31", None],
        "zip": ["01234", "10115", ""],
        "odd": ["0xff", "a", "7"],
        "long": [2**53, 0.5, 1],
    }
    assert "long has numbers with too many digits to keep (1)" in taken.said


def test_a_csv_file_imported_into_sqlite_has_numbers(new_database, take):
    db = new_database("sqlite")
    db.run("CREATE TABLE t (amount TEXT, zip TEXT)", "INSERT INTO t VALUES ('1.50', '01234'), ('', '10115')")
    assert take(db.data).values() == {"amount": [1.5, None], "zip": ["01234", "10115"]}


@pytest.mark.parametrize("engine", ["duckdb", "postgresql", "mariadb"])
def test_decimals_that_lose_digits_are_counted(new_database, take, engine):
    db = new_database(engine)
    db.run("CREATE TABLE t (d DECIMAL(38, 18))", "INSERT INTO t VALUES (19.99), (1.000000000000000001)")
    taken = take(db.data)
    assert taken.values() == {"d": [19.99, 1.0]}
    assert "too many digits to keep (1)" in taken.said


def test_a_column_of_nulls_keeps_its_earlier_type(new_database, take):
    db = new_database("sqlite")
    db.run("CREATE TABLE t (id INT, discount REAL)", "INSERT INTO t VALUES (1, 0.5)")
    earlier = take(db.data)
    db.run("UPDATE t SET discount = NULL")
    assert take(db.data, earlier=earlier).tables["t"].columns[1].type == "number"
