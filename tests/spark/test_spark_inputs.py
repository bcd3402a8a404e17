import socket
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import nbagents
from nbagents.cli import main
from nbagents.errors import InputError
from nbagents.notebook.arguments import DATA, parse
from nbagents.notebook.named_inputs import NamedInputs
from nbagents.sources.inputs import recognise
from scripted_team import sales_frame

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore:PySpark does not yet")]

TOKEN = "not-a-real-token-123"


@pytest.fixture
def dead_url():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"sc://127.0.0.1:{held.getsockname()[1]}/;token={TOKEN}"


def refusal(stage, data, request="Which region sold most?", **options):
    with pytest.raises(InputError) as raised:
        stage.analyze(request, data, **options)
    assert TOKEN not in str(raised.value) and "\n" not in str(raised.value)
    assert not Path("insights").exists() and not stage.server.requests
    return str(raised.value)


def test_bad_input_gets_one_line_without_the_token(stage, dead_url):
    table = f"{dead_url}#shop.sales"
    sales_frame().to_csv("sales.csv")
    classic = type("DataFrame", (), {"__module__": "pyspark.sql.classic.dataframe"})()
    assert "Name a Spark table as" in refusal(stage, dead_url)
    assert "Name a Spark table as" in refusal(stage, f"sc://127.0.0.1#sales;token={TOKEN}")
    assert "not a Spark Connect URL" in refusal(stage, f"{dead_url}==#sales")
    assert "not a Spark Connect URL" in refusal(stage, Path(table))
    assert "SPARK_REMOTE is not set" in refusal(stage, "spark:shop.sales")
    assert "not a Spark Connect DataFrame" in refusal(stage, classic)
    assert "all in one place" in refusal(stage, [table, "sales.csv"])
    assert "all in one place" in refusal(stage, [table, sales_frame()])
    assert "all be on one URL" in refusal(stage, [table, f"{dead_url}4#shop.stock"])
    assert "standard analysis doesn't run on Spark" in refusal(stage, table, request=None)
    assert "--read doesn't apply" in refusal(stage, table, read=["Date=dmy"])
    assert "Can't reach Spark Connect at 127.0.0.1:" in refusal(stage, table)
    with pytest.raises(InputError, match=r"^A Spark table is not a file"):
        nbagents.read_table(table)


def test_a_missing_extra_is_named(stage, dead_url, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark.sql.connect.session", None)
    assert "need the spark extra" in refusal(stage, f"{dead_url}#sales")


def test_what_only_the_cluster_can_refuse(stage, url, sales, spark):
    wrong = f"{url.partition('token=')[0]}token={TOKEN}"
    assert "refused the token" in refusal(stage, f"{wrong}#{sales}")
    assert "There is no table shop.nothing on sc://localhost" in refusal(stage, f"{url}#shop.nothing")
    assert "no such column" in refusal(stage, f"{url}#{sales}", exclude=["Amout"])
    assert "has no rows" in refusal(stage, spark.table(sales).limit(0))


def test_the_command_line_takes_a_url(stage, dead_url):
    options = ["--data", f"{dead_url}#sales", "--api-base", stage.server.api_base, "--json"]
    result = CliRunner().invoke(main, ["run", "Which region sold most?", *options])
    assert (result.exit_code, "Can't reach Spark" in result.output, TOKEN in result.output) == (
        2,
        True,
        False,
    )


def test_the_magic_takes_a_url_a_variable_that_holds_one_and_a_dataframe(url, spark):
    arguments = parse("deepinsight", f"--data {url}#a.`b` --data held --data frame Why?")
    named = NamedInputs.find(arguments[DATA], "", {"held": f"{url}#a.stock", "frame": spark.range(1)})
    sources, parameters = recognise([*named.paths, named.variables])
    assert [source.table.table for source in sources] == ["a.`b`", "a.stock", ""]
    assert (parameters, "token" in repr(sources)) == ({}, False)


def test_local_work_imports_no_spark():
    code = (
        "import sys, nbagents.api, nbagents.kit, nbagents.cli, nbagents.verification.python_check\n"
        "print({'pyspark', 'grpc'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
