"""A made-up wholesaler's database and budget sheet, with a year in which a fixed text would go wrong."""

from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from openpyxl import Workbook

FIRST_REVIEW = "2025-03"
YEAR = [str(month) for month in pd.period_range("2025-04", "2026-03", freq="M")]
REVERSAL, NEW_CATEGORY, LAST_SEAFOOD, TIE, PARTIAL = "2025-06", "2025-08", "2025-09", "2025-12", "2026-02"
"""At the review of PARTIAL, the database also holds the first six days of the month after it."""
WEIGHTS = {
    "Beverages": 30,
    "Dairy": 22,
    "Confections": 17,
    "Meat": 13,
    "Produce": 10,
    "Seafood": 8,
    "Snacks": 7,
}
SCHEMA = """
CREATE TABLE customers (customer_id int PRIMARY KEY, company text NOT NULL, region text NOT NULL);
CREATE TABLE products (product_id int PRIMARY KEY, product text NOT NULL, category text NOT NULL);
CREATE TABLE orders (
    order_id int PRIMARY KEY, customer_id int NOT NULL REFERENCES customers, order_date date NOT NULL,
    status text NOT NULL, freight numeric(10, 2) NOT NULL);
CREATE TABLE order_lines (
    order_id int REFERENCES orders, line_no int, product_id int NOT NULL REFERENCES products,
    quantity int NOT NULL, amount numeric(12, 2) NOT NULL, PRIMARY KEY (order_id, line_no));
COMMENT ON COLUMN orders.freight IS 'Billed to the customer, in EUR';
COMMENT ON COLUMN order_lines.amount IS 'Quantity times price, in EUR';
"""


def tables() -> dict[str, pd.DataFrame]:
    """All that the database will ever hold."""
    random = np.random.default_rng(15)
    customers = pd.DataFrame({"customer_id": range(1, 121)})
    customers["company"] = [f"Grocer {number}" for number in customers["customer_id"]]
    customers["region"] = random.choice(["North", "South", "East", "West"], 120, p=[0.34, 0.28, 0.22, 0.16])
    products = pd.DataFrame({"category": np.repeat(list(WEIGHTS), 5), "product_id": range(1, 36)})
    products["product"] = products["category"] + " " + list("ABCDE") * len(WEIGHTS)
    prices = random.uniform(18, 32, len(products)).round(2)

    orders, lines = [], []
    for age, month in enumerate(pd.period_range("2024-01", YEAR[-1], freq="M")):
        weights = products["category"].map(_weights(str(month))).to_numpy(float)
        count = random.poisson((400 + 3 * age) * (0.8 if str(month) == REVERSAL else 1))
        for day in sorted(random.integers(1, month.days_in_month + 1, count)):
            status = "cancelled" if random.random() < 0.03 else "shipped"
            placed, freight = date(month.year, month.month, day), round(random.uniform(8, 45), 2)
            orders.append([len(orders) + 1, random.integers(1, 121), placed, status, freight])
            for line in range(1, random.integers(2, 6)):
                product, quantity = random.choice(35, p=weights / weights.sum()), random.integers(1, 13)
                lines.append([len(orders), line, product + 1, quantity, round(quantity * prices[product], 2)])
    found = {
        "customers": customers,
        "products": products[["product_id", "product", "category"]],
        "orders": pd.DataFrame(
            orders, columns=["order_id", "customer_id", "order_date", "status", "freight"]
        ),
        "order_lines": pd.DataFrame(
            lines, columns=["order_id", "line_no", "product_id", "quantity", "amount"]
        ),
    }
    _make_the_leaders_tie(found)
    return found


def _weights(month: str) -> dict[str, int]:
    changes = {"Beverages": 9} if month == REVERSAL else {"Dairy": 29} if month == TIE else {}
    changes |= {"Snacks": 0} if month < NEW_CATEGORY else {}
    return WEIGHTS | changes | ({"Seafood": 0} if month > LAST_SEAFOOD else {})


def _make_the_leaders_tie(found: dict[str, pd.DataFrame]) -> None:
    lines = found["order_lines"]
    joined = lines.join(found["orders"].set_index("order_id"), on="order_id")
    joined = joined.join(found["products"].set_index("product_id"), on="product_id")
    joined = joined[joined["order_date"].astype(str).str.startswith(TIE) & (joined["status"] == "shipped")]
    totals = joined.groupby("category")["amount"].sum().nlargest(2)
    raised = joined.index[joined["category"] == totals.index[1]][:100]
    cents = round((totals.iloc[0] - totals.iloc[1]) * 100)
    shares = [cents // 100 + (place < cents % 100) for place in range(100)]
    lines.loc[raised, "amount"] = (lines.loc[raised, "amount"] + np.array(shares) / 100).round(2)


def as_of(everything: dict[str, pd.DataFrame], month: str) -> dict[str, pd.DataFrame]:
    """What the database holds when a month is reviewed."""
    last_day = pd.Period(month).end_time.date() + pd.Timedelta(days=6 if month == PARTIAL else 0)
    orders = everything["orders"][everything["orders"]["order_date"] <= last_day]
    products = everything["products"]
    return everything | {
        "products": products if month >= NEW_CATEGORY else products[products["category"] != "Snacks"],
        "orders": orders,
        "order_lines": everything["order_lines"][
            everything["order_lines"]["order_id"].isin(orders["order_id"])
        ],
    }


def budget() -> pd.DataFrame:
    """Set before the year began, so it has Seafood throughout and no Snacks."""
    rows = [
        [month.start_time.date(), category, round(weight * (1500 + 14 * age), -2)]
        for age, month in enumerate(pd.period_range("2025-01", YEAR[-1], freq="M"), 12)
        for category, weight in WEIGHTS.items()
        if category != "Snacks"
    ]
    return pd.DataFrame(rows, columns=["Month", "Category", "Budget (EUR)"])


def write_budget(path: Path) -> None:
    book, rows = Workbook(), budget()
    for row in [["Sales budget"], [], list(rows.columns), *rows.to_numpy().tolist()]:
        book.active.append(row)
    book.save(path)
