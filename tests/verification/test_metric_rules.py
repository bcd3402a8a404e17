"""Metrics with a filter or a join, checked by period."""

import pytest

from nbagents.errors import BadCheck
from nbagents.records.results import Calculation
from nbagents.records.semantics import Metric
from nbagents.verification.metric_rules import require_metrics

FILTERED = "sum(lines.amount) FILTER (WHERE lines.kind <> 'freight' AND lines.amount > 0)"
JOINED = "sum(lines.qty * products.price)"
NET = "sum(lines.amount) - sum(orders.freight)"
PER_ORDER = "SELECT id, sum(amount) a FROM lines GROUP BY id"
ROWS = "SELECT month, l.qty * p.price AS revenue FROM lines l JOIN products p USING (id)"


def require(metric, *queries):
    item = Calculation(name="compare", definition="Revenue by month", kind="table")
    require_metrics(item, {"revenue": Metric(means="", sql=metric)}, queries, "duckdb")


@pytest.mark.parametrize(
    ("metric", "right", "wrong"),
    [
        (
            FILTERED,
            ["SELECT sum(amount) FROM lines WHERE month = 4 AND kind <> 'freight' AND amount > 0"],
            ["SELECT sum(amount) FROM lines WHERE month = 4 AND amount > 0"],
        ),
        (
            JOINED,
            [f"WITH r AS ({ROWS}) SELECT sum(revenue) FROM r", "SELECT max(x) AS revenue FROM other"],
            [f"WITH r AS ({ROWS.replace('price', 'price + l.freight')}) SELECT sum(revenue) FROM r"],
        ),
        (
            "sum(lines.amount) + sum(orders.freight)",
            [f"SELECT sum(coalesce(a, 0) + freight) FROM orders JOIN ({PER_ORDER}) USING (id)"],
            [f"SELECT sum(a + freight + tax) FROM orders JOIN ({PER_ORDER}) USING (id)"],
        ),
        (
            NET,
            ["SELECT a - f FROM (SELECT sum(amount) a FROM lines), (SELECT sum(freight) f FROM orders)"],
            ["SELECT a + f FROM (SELECT sum(amount) a FROM lines), (SELECT sum(freight) f FROM orders)"],
        ),
    ],
)
def test_a_check_is_held_to_the_metric(metric, right, wrong):
    require(metric, *right)
    with pytest.raises(BadCheck):
        require(metric, *wrong)
