"""The figures of the stored review, from PostgreSQL itself and with none of the run's scripts or checks."""

import math
from collections import defaultdict

import pandas as pd

import monthly_shop as shop
import nbagents
from database_servers import run_sql

REVENUE = """
SELECT to_char(order_date, 'YYYY-MM'), {label}, sum(amount)
FROM order_lines JOIN orders USING (order_id) JOIN products USING (product_id)
JOIN customers USING (customer_id)
WHERE status <> 'cancelled' GROUP BY 1, 2
"""
ORDERS = """
SELECT to_char(order_date, 'YYYY-MM'), sum(freight), count(*)
FROM orders WHERE status <> 'cancelled' GROUP BY 1
"""


def expected(address: str, month: str) -> dict[str, float | dict[str, list[float]]]:
    """Each result: a number, or a table's rows by key."""
    now = pd.Period(month)
    before, year_ago, year = [str(now - 1)], [str(now - 12)], [str(now - n) for n in range(now.month)]
    categories, regions = (run_sql(address, REVENUE.format(label=label)) for label in ("category", "region"))
    planned = [(f"{day:%Y-%m}", label, amount) for day, label, amount in shop.budget().to_numpy()]

    def total(rows: list[tuple], months: list[str]) -> float:
        return sum(_by_label(rows, months).values())

    this, last = total(categories, [month]), total(categories, before)
    by_region = _side_by_side(_by_label(regions, [month]), _by_label(regions, before))
    return {
        "billed_in_period": this,
        "billed_month_before": last,
        "billed_year_ago": total(categories, year_ago),
        "change_on_month_before": _pair(this, last)[-1],
        "change_on_year_ago": _pair(this, total(categories, year_ago))[-1],
        "daily_change_on_month_before": _pair(this / now.days_in_month, last / (now - 1).days_in_month)[-1],
        "category_against_budget": _side_by_side(_by_label(categories, [month]), _by_label(planned, [month])),
        "category_against_budget_ytd": _side_by_side(_by_label(categories, year), _by_label(planned, year)),
        "category_against_month_before": _side_by_side(
            _by_label(categories, [month]), _by_label(categories, before)
        ),
        "total_against_budget": {
            "Month": _pair(this, total(planned, [month])),
            "Year to date": _pair(total(categories, year), total(planned, year)),
        },
        "revenue_by_region": {label: [*row, 100 * row[0] / this] for label, row in by_region.items()},
        "monthly_revenue": {
            each: [
                goods := total(categories, [each]),
                goods,
                float(freight),
                count,
                goods / pd.Period(each).days_in_month,
            ]
            for each, freight, count in run_sql(address, ORDERS)
            if each <= month
        },
    }


def compare(run: nbagents.Run, address: str, month: str) -> tuple[int, int]:
    """How many of a run's figures are equal to SQL's, and how many there are on either side."""
    ours = {}
    for name, entry in run.ledger().entries.items():
        rows = entry.calculation.rows
        ours[name] = {row[0]: row[1:] for row in rows} if rows else entry.calculation.value
    left, right = _cells(ours), _cells(expected(address, month))
    equal = [key for key in left.keys() & right.keys() if _is_equal(left[key], right[key])]
    return len(equal), len(left.keys() | right.keys())


def _by_label(rows: list[tuple], months: list[str]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for _, label, amount in (row for row in rows if row[0] in months):
        sums[label] += float(amount)
    return sums


def _pair(new: float, old: float) -> list[float]:
    return [new, old, new - old, 100 * (new - old) / old if old else None]


def _side_by_side(new: dict[str, float], old: dict[str, float]) -> dict[str, list[float]]:
    return {label: _pair(new.get(label, 0), old.get(label, 0)) for label in {*new, *old}}


def _cells(results: dict) -> dict[tuple, float | None]:
    tables = {name: value if isinstance(value, dict) else {"": [value]} for name, value in results.items()}
    return {
        (name, key, n): c for name, rows in tables.items() for key in rows for n, c in enumerate(rows[key])
    }


def _is_equal(a: float | None, b: float | None) -> bool:
    return a == b or (None not in (a, b) and math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-6))
