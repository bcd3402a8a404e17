import json
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest

from nbagents.errors import BadCheck, Stopped
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs
from nbagents.sources.seams import CheckQuery
from nbagents.verification.query_rules import tables_read
from nbagents.workspace.runner import ScriptJob, ScriptRunner

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore:PySpark does not yet")]

ENDLESS = "SELECT sum(hash(id, Qty)) FROM sales CROSS JOIN range(1000000000000)"
ATTEMPTS = """
import json, os, socket, sys
from pyspark.sql import Window, functions as F
from nbagents.sources.spark.script_session import connect

load = connect(None)
sales = load("sales", None)
spark, outcomes = sales.sparkSession, {}
for attempt in json.loads(sys.argv[1]):
    try:
        outcomes[attempt] = repr(eval(attempt))
    except Exception as error:
        outcomes[attempt] = str(error)
print(json.dumps(outcomes))
"""


@pytest.fixture(scope="module")
def tables(url, sales):
    return read_inputs(f"{url}#{sales}", Path(), Settings()).tables


@contextmanager
def reach(tables, settings, stop):
    backend = backend_for(tables, Path())
    with backend.connected(settings, stop, lambda values: None):
        yield backend


def check(backend, sql):
    tables_read(sql, "spark", backend.tables, ())
    with tempfile.TemporaryDirectory() as scratch, duckdb.connect() as engine:
        query = backend.run_check(CheckQuery(sql, {}, {}, Path, Path(scratch), "once"))
        return engine.sql(query).to_arrow_table().to_pylist()


def test_a_script_can_only_query_its_tables(tables, url, sales, spark, tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_REMOTE", url)
    port = url.partition("localhost:")[2].partition("/")[0]
    many = "sales.crossJoin(spark.range(2000))"
    expected = {
        "sales.where('Qty > 2 AND Region <> \"(select)\"').count()": "3",
        "sales.where('Qty > 99').toPandas().shape": "(0, 4)",
        "sales.join(other := load('sales', None), sales.Qty == other.Qty).count()": "8",
        "sales.select(F.rank().over(Window.orderBy('Qty'))).tail(1)[0][0]": "6",
        "sales.groupBy().pivot('Region').sum('Qty').first().North": "10",
        "sales.join(spark.createDataFrame([('West', 7)], 'Region string, n int'), 'Region').first().n": "7",
        "sales.where(F.col('Qty') > sales.agg(F.avg('Qty')).scalar()).count()": "3",
        "round(sales.stat.corr('Qty', 'Qty'))": "1",
        f"{many}.count()": "12000",
        f"{many}.collect()": "over 10,000 rows",
        "sales.select(F.repeat('Region', 2_000_000)).collect()": "over 32 MB",
        f"spark.table('{sales}').count()": "Only these can be read",
        f"spark.read.text('{tmp_path}').columns": "Only these can be read",
        f"spark.sql('DROP TABLE {sales}')": "can only query",
        f"sales.write.insertInto('{sales}')": "can only query",
        "spark.catalog.listTables()": "can only query",
        "sales.select(F.udf(lambda x: x)('Qty')).collect()": "can only query",
        f"sales.selectExpr('(SELECT max(Qty) FROM {sales})').collect()": "can't hold a subquery",
        "sales.select(F.reflect(F.lit('java.util.UUID'), F.lit('randomUUID'))).collect()": "not allowed",
        "spark.conf.set('spark.sql.ansi.enabled', 'false')": "can't change",
        "spark.conf.get('spark.sql.warehouse.dir', 'withheld')": "withheld",
        "[spark.client.token, os.environ.get('SPARK_REMOTE')]": "[None, None]",
        f"socket.create_connection(('127.0.0.1', {port}))": "no network",
    }
    (script := tmp_path / "attempts.py").write_text(ATTEMPTS)
    job = ScriptJob(script, [], [tmp_path / "out"], tmp_path / "printed.txt", [json.dumps(list(expected))])
    stop = threading.Event()
    with (
        reach(tables, Settings(), stop) as backend,
        ScriptRunner(Settings(warm=False), stop, backend.attend) as runner,
    ):
        assert runner.run(job).error == ""
    outcomes = json.loads(job.output.read_text().splitlines()[-1])
    is_exact = {attempt: words.isdigit() for attempt, words in expected.items()}
    assert {
        attempt: outcomes[attempt]
        for attempt, words in expected.items()
        if not (words == outcomes[attempt] if is_exact[attempt] else words in outcomes[attempt])
    } == {}
    assert spark.table(sales).count() == 6


def test_a_check_is_one_select_over_the_sources(tables, sales, spark):
    spark.sql("CREATE OR REPLACE VIEW default.payroll AS SELECT 1 AS pay")
    with reach(tables, Settings(), threading.Event()) as backend:
        assert check(backend, "WITH t AS (SELECT Qty FROM sales) SELECT 7 DIV max(Qty) n FROM t") == [
            {"n": 1}
        ]
        assert len(check(backend, "SELECT Qty FROM sales CROSS JOIN range(1000)")) == 1001
        assert check(backend, "SELECT Qty FROM sales WHERE Qty < 0") == []
        for sql, words in {
            f"DROP TABLE {sales}": "exactly one SELECT",
            "SELECT max(Qty) FROM sales; SELECT 1": "exactly one SELECT",
            "SELECT 17 FROM sales": "constant",
            f"SELECT max(Qty) FROM {sales}": "no table",
            "SELECT count(*) FROM sales, text.`notes`": "no table",
            "SELECT count(*) FROM sales, IDENTIFIER('payroll')": "by name|no table",
            "SELECT count(*) FROM sales WHERE Qty IN (TABLE payroll)": "by name|parse",
            "SELECT max(pay) FROM sales, payroll, (WITH payroll AS (SELECT 1) SELECT 2)": "`pay` cannot be",
            "SELECT TRANSFORM(Qty) USING 'cat' AS n FROM sales": "built-in",
            "SELECT Qty, reflect('java.util.UUID', 'randomUUID') FROM sales": "built-in",
            'SELECT "Region", sum(Qty) FROM sales GROUP BY 1': "is a string",
            "SELECT max(Qty) / 0 FROM sales": "DIVIDE_BY_ZERO",
        }.items():
            with pytest.raises(BadCheck, match=words):
                check(backend, sql)


def test_a_query_ends_at_its_time_limit_or_at_a_stop(tables, spark):
    stop = threading.Event()
    with reach(tables, Settings(script_timeout=2), stop) as backend:
        with pytest.raises(BadCheck, match="more than 2 s"):
            check(backend, ENDLESS)
        stop.set()
        with pytest.raises(Stopped):
            check(backend, ENDLESS)
    # Either query, left running, would hold both of the server's cores for good.
    with reach(tables, Settings(script_timeout=60), threading.Event()) as backend:
        assert check(backend, "SELECT sum(Qty) AS n FROM sales") == [{"n": 17}]


def test_times_follow_the_zone_of_a_dataframes_session(spark):
    session = spark.newSession()
    session.conf.set("spark.sql.session.timeZone", "GMT-3")
    frame = session.sql("SELECT TIMESTAMP'2025-03-01 01:00:00Z' AS at")
    [table] = read_inputs({"events": frame}, Path(), Settings()).tables
    session.stop()
    assert table.columns[0].minimum == "2025-02-28 22:00:00"
