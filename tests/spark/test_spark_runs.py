import os
import subprocess
import sys

import pandas as pd
import pytest

import nbagents
from nbagents.errors import InputError
from report_reading import docx_text, files_of
from scripted_server import call
from scripted_team import TOTAL, sales_frame

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore:PySpark does not yet")]


def test_one_request_gives_the_same_verified_values_from_a_csv_and_from_spark(stage, url, sales):
    sales_frame().to_csv("sales.csv", index=False)
    local = stage.analyze("Where can we grow?", "sales.csv")
    assert "Spark" not in stage.sent_to() + docx_text(local.report)
    stage.server.requests.clear()
    stage.write_for_spark()
    remote = stage.analyze("Where can we grow?", f"{url}#{sales}")

    for run in (local, remote):
        assert (run.ledger().counts(), run.findings, run.audit().findings) == ({"verified": 4}, [], [])
    assert remote["total"] == local["total"] == TOTAL
    assert (remote["top_region"], remote["units"]) == (local["top_region"], local["units"])
    pd.testing.assert_frame_equal(remote["by_region"], local["by_region"])
    figures = ("name", "type", "missing", "distinct", "minimum", "maximum", "mean", "labels")
    ours, theirs = (
        [c.model_dump(include=figures) for c in r.state.tables[0].columns] for r in (remote, local)
    )
    assert ours == theirs

    assert "both ran on one engine, Spark" in docx_text(remote.report)
    assert "one Spark SQL SELECT" in stage.sent_to("validator")
    assert "PySpark DataFrame" in stage.sent_to("coder")
    assert "# Recipes" not in stage.sent_to("planner")
    assert not list(remote.folder.rglob("*.parquet"))
    token = url.partition("token=")[2]
    assert token not in stage.sent_to() + docx_text(remote.report) + repr(remote)
    assert [path for path, content in files_of(remote.folder).items() if token.encode() in content] == []


def test_a_stored_run_connects_only_once_the_user_names_its_cluster(
    stage, url, spark, save_sales, restart, monkeypatch
):
    stage.write_for_spark()
    table = save_sales()
    monkeypatch.setenv("SPARK_REMOTE", url)
    run = stage.analyze("Which region sold most?", f"spark:{table}")
    assert run["answer"] == "North"
    assert "one engine, Spark" in repr(run)
    restart()
    for other in ("", url.replace("localhost", "127.0.0.1")):
        monkeypatch.setenv("SPARK_REMOTE", other)
        with pytest.raises(InputError, match=r"never choose where to connect.*set SPARK_REMOTE"):
            nbagents.refresh(run.folder)
    assert run.ledger().counts() == {"verified": 1}

    spark.sql(f"INSERT INTO {table} VALUES (DATE'2025-03-30', 'West', 10, 99)")
    monkeypatch.setenv("SPARK_REMOTE", url)
    nbagents.refresh(run.folder)
    assert (run["answer"], run.state.tables[0].rows, run.ledger().counts()) == ("West", 7, {"verified": 1})

    [script] = run.folder.glob("code/01_*.py")
    run.files.records(1).unlink()
    subprocess.run([sys.executable, script], check=True, env=os.environ, timeout=120)
    assert run["answer"] == "West"

    other = save_sales()
    assert nbagents.refresh(run.folder, f"sales=spark:{other}")["answer"] == "North"
    assert nbagents.refresh(run.folder, {"unread": 1})["answer"] == "West"
    spark.sql(f"INSERT INTO {table} SELECT DATE'2025-03-31', 'West', 1, 100000 + id FROM range(40)")
    with pytest.raises(InputError, match="Qty is typically about"):
        nbagents.refresh(run.folder)

    with pytest.raises(InputError, match="written for tables that are on Spark"):
        nbagents.refresh(run.folder, sales_frame())


PEOPLE = """
    SELECT id, 'hunter-' || id || '-two' AS password, 'p' || id || '@example.com' AS email,
        'classified' || id AS salary, CAST(id / 3 AS DECIMAL(9, 2)) AS `price.net`, array(id) AS tags,
        IF(id = 0, double('nan'), id) AS score, TIMESTAMP'2025-03-01 02:30:00' + make_dt_interval(id) AS at
    FROM range(100)
"""
LOOK = """
people = kit.load("data")
people.select("id", "password", "email").orderBy("id").show(3)
try:
    print(people.where("salary LIKE 'class%'").count(), "rows matched")
except Exception:
    print("no filter", "on it")
"""
COMPUTE = """
from scipy import stats
people = kit.load("data").cache()
first = people.agg(F.min("at"), F.avg("`price.net`"), F.max("score")).first()
kit.record("answer", first[0], "The earliest at")
kit.record("price", first[1], "Mean of price.net")
kit.record("best", first[2] * kit.assume("factor", 1.5, "A markup"), "The largest score times {factor}")
kit.record("later", people.where(people["at"] > first[0]).count(), "Rows after {answer}")
kit.record("months", people.groupBy(F.date_trunc("month", "at").alias("month")).count(), "Rows by month")
kit.record("p", stats.chisquare(kit.value("months")["count"]).pvalue, "Chi-square test of rows by month")
"""
P_VALUE = """
from pyspark.sql import functions as F
from scipy import stats
def check(load):
    return {"p": stats.chisquare(load("data").groupBy(F.month("at")).count().toPandas()["count"]).pvalue}
"""


def test_a_dataframe_stays_in_its_session_with_masking_and_exclusion(stage, spark, restart):
    spark.sql(PEOPLE).createOrReplaceTempView("data")
    header = "from pyspark.sql import functions as F\n"
    scripts = [
        {"code": LOOK, "final": False},
        {"code": 'kit.load("data").select("salary").show()'},
        {"code": 'kit.derive("rows", kit.load("data"), "All rows")'},
        {"code": header + COMPUTE},
    ]
    checks = {
        "answer": "SELECT min(at) FROM data;",
        "price": "SELECT sum(`price.net`) / count(*) FROM data -- a mean",
        "best": "SELECT max(score) * (SELECT value FROM factor) FROM data",
        "later": "SELECT count(*) FROM data WHERE at > (SELECT value FROM answer)",
        "months": "SELECT date_trunc('month', at), count(*) FROM data GROUP BY 1",
    }
    written = [{"name": name, "sql": sql} for name, sql in checks.items()]
    stage.team.coder = lambda request: call("write_and_execute", **scripts.pop(0))
    stage.team.validator = lambda request: call(
        "submit_checks", checks=[*written, {"name": "p", "python": P_VALUE}]
    )
    run = stage.analyze("Which came first?", spark.table("data"), exclude=["Salary"])

    assert (run.ledger().counts(), run.findings) == ({"verified": 6}, [])
    assert (run["answer"], run["best"], run["later"]) == (pd.Timestamp("2025-03-01 02:30"), 148.5, 99)
    sent = stage.sent_to()
    assert "<SECRET_" in sent and "<EMAIL_" in sent
    assert not any(text in sent for text in ("hunter-", "@example.com", "classified"))
    assert "`salary` cannot be resolved" in sent
    assert "no filter on it" in sent
    assert "kit.derive is not available on Spark" in sent
    assert "the last month is partial" in sent
    assert [row.viewName for row in spark.sql("SHOW VIEWS").collect() if row.isTemporary] == ["data"]
    assert "salary" in spark.table("data").columns

    restart()
    with pytest.raises(InputError, match="was a Spark DataFrame in a kernel"):
        run.refresh()


def test_a_wrong_script_is_disputed_and_a_recipe_is_sent_back(stage, url, sales):
    stage.write_for_spark()
    plans = [[stage.team.steps[0] | {"recipe": {"name": "overview", "table": "sales"}}], stage.team.steps[:1]]
    right = stage.team.scripts["Totals"]
    scripts = [right.replace("F.sum", "F.max"), right]
    stage.team.planner = lambda request: call("submit_plan", title="Totals", steps=plans.pop(0))
    stage.team.coder = lambda request: call("write_and_execute", code=scripts.pop(0))
    run = stage.analyze("Where can we grow?", {"sales": f"{url}#{sales}"})
    assert "recipes don't run on Spark" in stage.sent_to("planner")
    assert "differ at:\n- total" in stage.sent_to("coder")
    assert (run["total"], run.ledger().counts(), run.state.parameters) == (TOTAL, {"verified": 1}, {})
