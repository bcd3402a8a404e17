import pandas as pd
import pytest

import trap_tables
from scripted_server import call

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore:PySpark does not yet")]


def test_rows_are_left_out_and_a_sum_of_currencies_is_stopped_on_the_cluster(stage, spark):
    orders = trap_tables.plain(trap_tables.currencies).assign(status=["paid", "paid", "paid", "void"] * 50)
    euros = orders.query("currency == 'EUR' and status == 'paid'")["amount"].sum()

    def coder(request):
        rows = "" if request.turn == 0 else ".filter(F.col('currency') == 'EUR')"
        total = f"kit.load('t', ['amount', 'currency']){rows}.agg(F.sum('amount')).first()[0]"
        stage.team.checks["answer"] = "SELECT sum(amount) FROM t" + (
            " WHERE currency = 'EUR'" if rows else ""
        )
        definition = "Sum of amount" + (" in euros" if rows else "")
        code = f"from pyspark.sql import functions as F\nkit.record('answer', {total}, {definition!r})"
        return call("write_and_execute", code=code)

    stage.team.coder = coder
    run = stage.analyze("Which total is it?", {"t": spark.createDataFrame(pd.concat([orders, orders[:30]]))})
    assert "It combines amount across values of currency" in stage.sent_to("coder")
    assert (run["answer"], run.verdict().outcome) == (euros, "pass")
