import os
import sys
import uuid
import warnings

import pytest

import nbagents
from nbagents.sources.spark import spark_backend
from scripted_server import ScriptedServer
from scripted_team import ScriptedTeam, role_of, sales_frame

SPARK_SCRIPTS = {
    "Totals": (
        'total = kit.load("sales").agg(F.sum("Amount")).first()[0]\n'
        'kit.record("total", total, "Sum of Amount", unit="EUR")\n'
    ),
    "Regions": (
        'revenue = kit.load("sales").groupBy("Region").agg(F.sum("Amount").alias("revenue"))\n'
        'kit.record("by_region", revenue.orderBy("Region"), "Sum of Amount by Region", unit="EUR")\n'
        'top = revenue.orderBy(F.desc("revenue")).first()["Region"]\n'
        'kit.record("top_region", top, "The Region with the largest sum of Amount")\n'
        'kit.chart("regions", "by_region", "Revenue by region")\n'
    ),
    "Units": (
        'units = kit.load("sales", ["Qty"]).agg(F.sum("Qty")).first()[0]\n'
        'kit.record("units", units, "Sum of Qty", unit="units")\n'
    ),
    "Answer": (
        'units = kit.load("sales").groupBy("Region").agg(F.sum("Qty").alias("n")).toPandas()\n'
        'kit.record("answer", units.set_index("Region")["n"].idxmax(), "The Region with the most Qty")\n'
    ),
}


class Stage:
    """A scripted team on its server, which writes for pandas until it is told of Spark."""

    def __init__(self, team, server, out):
        self.team, self.server = team, server
        self.options = {"api_base": server.api_base, "out": out}

    def write_for_spark(self, **scripts):
        for title, code in (SPARK_SCRIPTS | scripts).items():
            self.team.scripts[title] = f"from pyspark.sql import functions as F\n{code}"
        self.team.checks = {name: sql.replace('"', "`") for name, sql in self.team.checks.items()}

    def analyze(self, request, data=None, **options):
        return nbagents.analyze(request, data, **self.options | options)

    def sent_to(self, role=None):
        return "\n".join(r.text for r in self.server.requests if role in (None, role_of(r)))


@pytest.fixture(scope="session", autouse=True)
def not_a_doctest():
    """pyspark takes a program with no file, as an xdist worker is, for its own doctests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys.modules["__main__"], "__file__", __file__, raising=False)
        yield


@pytest.fixture
def stage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SPARK_REMOTE", raising=False)
    team = ScriptedTeam()
    with ScriptedServer(team) as server:
        yield Stage(team, server, tmp_path / "insights")


@pytest.fixture
def restart(monkeypatch):
    """Forgets what the user named, as a new process would."""
    return lambda: monkeypatch.setattr(spark_backend, "_named", {})


@pytest.fixture(scope="session")
def url():
    if not (url := os.environ.get("SPARK_TEST_REMOTE")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("there is no Spark server: `make test-with-spark` starts one")
    return url


@pytest.fixture(scope="session")
def spark(url):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        from pyspark.sql.connect.session import SparkSession
    session = SparkSession(url)
    yield session
    session.stop()


@pytest.fixture(scope="session")
def save_sales(spark):
    """Makes a table `sales` in a schema of its own, and gives its full name."""

    def save():
        schema = f"shop_{uuid.uuid4().hex[:8]}"
        spark.sql(f"CREATE SCHEMA {schema}")
        rows = ", ".join(
            f"(DATE'{day:%Y-%m-%d}', '{region}', {amount}, {quantity})"
            for day, region, amount, quantity in sales_frame().itertuples(index=False)
        )
        spark.sql(
            f"CREATE TABLE {schema}.sales USING parquet AS FROM VALUES {rows} AS t(Date, Region, Amount, Qty)"
        )
        return f"spark_catalog.{schema}.sales"

    return save


@pytest.fixture(scope="session")
def sales(save_sales):
    return save_sales()
