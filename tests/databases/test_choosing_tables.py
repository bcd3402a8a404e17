import pytest

from nbagents.errors import InputError
from nbagents.semantics.descriptions import describe
from nbagents.semantics.outline import outline
from nbagents.semantics.understanding import understand
from nbagents.sources.backends import backend_for


def test_every_table_is_read_with_its_keys(shop, take):
    taken = take(shop.data)
    assert taken.values("orders") == {
        "id": [1, 1, 2],
        "line": [1, 2, 1],
        "buyer": [10, 10, 20],
        "amount": [0.1, 0.2, 19.99],
    }
    semantics = outline(list(taken.tables.values()))
    assert semantics.of("orders").one_row_is == ["id", "line"]
    assert list(semantics.of("orders").measures) == ["amount"]
    assert [link.ends for link in semantics.joins] == [("orders", "buyer", "people", "code")]


def test_an_excluded_key_says_nothing_of_rows(new_database, take):
    db = new_database("sqlite")
    db.run(
        "CREATE TABLE t (a INT, b INT, c INT, PRIMARY KEY (a, b))",
        "INSERT INTO t VALUES (1, 1, 1), (1, 2, 1)",
    )
    assert outline(list(take(db.data, exclude=["b"]).tables.values())).of("t").one_row_is == []


@pytest.mark.parametrize("engine", ["duckdb", "postgresql", "mariadb"])
def test_comments_reach_the_model_as_data(new_database, take, engine):
    db = new_database(engine)
    if engine == "mariadb":
        db.run("CREATE TABLE t (net DOUBLE COMMENT 'Without tax (unit: EUR)') COMMENT 'One row\\nper sale'")
    else:
        db.run(
            "CREATE TABLE t (net DOUBLE PRECISION)",
            "COMMENT ON COLUMN t.net IS 'Without tax (unit: EUR)'",
            "COMMENT ON TABLE t IS 'One row\nper sale'",
        )
    db.run("INSERT INTO t VALUES (1.5)")
    text = describe(list(take(db.data).tables.values()))
    assert 'Written in the schema, as data: "One row\\nper sale"' in text
    assert '"net" number in EUR' in text
    assert "# Without tax" in text


def test_views_and_empty_tables_are_left_out_unless_named(shop, take):
    shop.run("CREATE VIEW big AS SELECT * FROM orders WHERE amount > 1", "CREATE TABLE refunds (id INTEGER)")
    taken = take(shop.data)
    assert set(taken.tables) == {"orders", "people"}
    assert "--table: big." in taken.said
    assert "Empty tables were left out: refunds." in taken.said
    assert take(shop.data, table=["BIG"]).values()["amount"] == [19.99]
    with pytest.raises(InputError, match=r"refunds\) has no rows"):
        take(shop.data, table=["refunds"])
    with pytest.raises(InputError, match=r"no table or view ordres .* closest are orders"):
        take(shop.data, table=["ordres"])


def test_odd_names_stay_names(db, take):
    table, column = "Größe 5% :x'; --", "Net (%s) ?"
    q = "`" if db.engine == "mariadb" else '"'
    db.run(f"CREATE TABLE {q}{table}{q} ({q}{column}{q} INTEGER)", f"INSERT INTO {q}{table}{q} VALUES (7)")
    assert take(db.data).values("größe_5_x") == {column: [7]}


@pytest.mark.parametrize("engine", ["duckdb", "postgresql"])
def test_schemas(new_database, take, engine):
    db = new_database(engine)
    for number, schema in enumerate(["sales", "archive"]):
        db.run(f"CREATE SCHEMA {schema}", f"CREATE TABLE {schema}.orders AS SELECT {number} AS n")
    assert set(take(db.data).tables) == {"sales_orders", "archive_orders"}
    assert take(db.data, table=["archive.orders"]).values("orders") == {"n": [1]}
    with pytest.raises(InputError, match=r"could mean archive\.orders or sales\.orders"):
        take(db.data, table=["orders"])


def test_a_partition_is_not_read_beside_its_table(new_database, take):
    db = new_database("postgresql")
    db.run(
        "CREATE TABLE sales (y int) PARTITION BY LIST (y)",
        "CREATE TABLE sales_1 PARTITION OF sales DEFAULT",
        "INSERT INTO sales VALUES (1)",
    )
    assert list(take(db.data).tables) == ["sales"]


def test_many_tables_are_listed(new_database, take):
    db = new_database("sqlite")
    db.run(*(f"CREATE TABLE t{n} AS SELECT 1 AS a UNION SELECT 2" for n in range(21)))
    with pytest.raises(InputError, match=r"has 21 tables\. Name .* --table NAME(.|\n)*t20 +2 rows"):
        take(db.data)
    # They have the same columns, and still aren't parts of one table.
    assert list(take(db.data, table=["t1", "t2"]).tables) == ["t1", "t2"]


def test_a_query_alone_takes_no_tables(shop, take):
    query = "-- By buyer; 100%\nWITH o AS (SELECT * FROM orders WHERE 'a:b;' LIKE 'a%')\n"
    query += "SELECT buyer, sum(line) AS n FROM o GROUP BY buyer ORDER BY buyer DESC; -- done"
    taken = take(shop.data, queries={"by_buyer": query})
    assert taken.values() == {"buyer": [20, 10], "n": [1, 3]}
    assert taken.tables["by_buyer"].origin.query == query


def test_a_query_may_repeat_a_column_name(shop, take):
    taken = take(
        shop.data, queries={"q": "SELECT a.code, b.code FROM people a, people b WHERE a.code < b.code"}
    )
    assert list(taken.values().values()) == [[10], [20]]


def test_bad_sql_is_one_line(shop, take):
    with pytest.raises(InputError, match=r"^Can't read .*\(q\.sql\): .*amuont.*$") as refusal:
        take(shop.data, queries={"q": "SELECT amuont\nFROM orders"})
    assert "\n" not in str(refusal.value)
    assert "EXPLAIN" not in str(refusal.value)


def test_a_database_sits_beside_a_file(shop, take, tmp_path):
    (tmp_path / "budget.csv").write_text("region,target\nNorth,5\nSouth,7\n")
    assert set(take(shop.data, "budget.csv", table=["people"]).tables) == {"people", "budget"}


def test_equal_rows_in_another_order_have_one_digest(new_database, take):
    db = new_database("sqlite")
    db.run("CREATE TABLE t (a, b)", "INSERT INTO t VALUES (1, 'x'), (2, NULL), (3, '')")
    queries = {
        "up": "SELECT * FROM t ORDER BY a",
        "down": "SELECT * FROM t ORDER BY a DESC",
        "swapped": "SELECT 4 - a AS a, b FROM t",
        "twice": "SELECT * FROM t UNION ALL SELECT * FROM t",
        "filled": "SELECT a, coalesce(b, '') AS b FROM t",
    }
    digests = {name: table.digest for name, table in take(db.data, queries=queries).tables.items()}
    assert digests["up"] == digests["down"]
    assert len(set(digests.values())) == 4


def test_a_declared_key_is_not_replaced_by_a_guess(new_database, take):
    db = new_database("duckdb")
    db.run(
        "CREATE TABLE sales (id INT PRIMARY KEY, sold TIMESTAMP, paid BOOLEAN, amount DOUBLE)",
        "INSERT INTO sales SELECT n, TIMESTAMP '2024-01-01' + to_hours(7 * n), n % 5 = 0, hash(n) % 997 "
        "FROM range(900) numbers (n)",
    )
    taken = take(db.data)
    backend = backend_for(list(taken.tables.values()), taken.folder)
    assert understand(backend, {}).semantics.of("sales").one_row_is == ["id"]
