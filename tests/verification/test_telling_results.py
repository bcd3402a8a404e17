"""Results that tell of rows or people are known by where they come from, with no value left to find."""

import pandas as pd
import pytest

from hand_made_run import HandMadeRun, open_runner
from nbagents.verification.sharing.telling_results import TellingResults

PEOPLE = ["Jane Doe", "Karl Berger", "Maria Santos", "Peter Novak"]
SALES = pd.DataFrame(
    {
        "order_id": range(7001, 7041),
        "customer_name": PEOPLE * 10,
        "region": ["North", "South"] * 20,
        "day": pd.date_range("2025-01-01", periods=40),
        "amount": [100 + 7 * n for n in range(40)],
    }
)
BY_REGION = "SELECT region, {} FROM sales GROUP BY 1"
CASES = {
    "people counted": (
        'sales.groupby("region")["customer_name"].nunique().rename("people")',
        BY_REGION.format("count(DISTINCT customer_name)"),
        False,
    ),
    "orders counted": (
        'sales.groupby("region")["order_id"].count().rename("orders")',
        BY_REGION.format("count(order_id)"),
        False,
    ),
    "daily totals": (
        'sales.groupby("day")["amount"].sum()',
        "SELECT day, sum(amount) FROM sales GROUP BY 1",
        False,
    ),
    "names backwards": (
        'sales["amount"].groupby(sales["customer_name"].str[::-1].rename("who")).sum()',
        "SELECT reverse(customer_name), sum(amount) FROM sales GROUP BY 1",
        True,
    ),
    "grouped by id": (
        'sales.groupby("order_id")["amount"].sum().nlargest(20)',
        "SELECT order_id, sum(amount) FROM sales GROUP BY 1 ORDER BY 2 DESC LIMIT 20",
        True,
    ),
    "unchecked rows": ('sales.set_index("day")[["region", "amount"]].head(20)', "", True),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with open_runner() as runner:
        yield HandMadeRun(tmp_path_factory.mktemp("runs"), runner, {"sales": SALES})


@pytest.mark.parametrize(("value", "check", "tells"), CASES.values(), ids=CASES)
def test_a_result_is_judged_by_its_sources(run, value, check, tells):
    step = run.add(f'kit.record("result", {value}, "A result")')
    if check:
        assert run.check(step, result=check)["result"].status == "verified"
    assert TellingResults(run.folder, run.state).in_step(step) == tells


def test_a_chart_of_a_source_table_is_rows(run):
    step = run.add(
        'axes = sales[["amount", "order_id"]].plot.scatter("order_id", "amount")\n'
        'kit.chart("points", "sales", "Amounts", figure=axes.figure)'
    )
    assert TellingResults(run.folder, run.state).in_step(step)
