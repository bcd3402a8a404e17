import pytest

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore:PySpark does not yet")]

# Late in the evening, so that a day read in another zone would show.
SALES = """
SELECT TIMESTAMP '2025-01-01 23:30:00' + make_dt_interval(CAST(id AS INT)) AS `Date`, id AS Amount
FROM range(96)
"""
SCRIPT = """
sales, p = kit.load("sales"), kit.period()
revenue = sales.filter(p.contains(sales["Date"])).agg(F.sum("Amount")).first()[0]
kit.record("total", revenue, "Sum of Amount in {period}")
kit.record("orders", sales.count(), "Number of rows")
"""


def test_a_cluster_gives_the_period_to_scripts_and_checks(stage, spark):
    stage.team.steps = stage.team.steps[:1]
    stage.write_for_spark(Totals=SCRIPT)
    stage.team.checks["total"] = (
        "SELECT sum(Amount) FROM sales, reporting_period "
        "WHERE CAST(`Date` AS DATE) BETWEEN first_day AND last_day"
    )
    run = stage.analyze("Review the month", {"sales": spark.sql(SALES)}, period="last")
    assert (run.findings, run.values["total"]) == ([], sum(range(59, 90)))
    assert "also count rows after Mar 31, 2025: [2]." in (run.folder / "report.html").read_text("utf-8")
