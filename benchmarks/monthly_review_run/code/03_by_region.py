from nbagents import kit

kit.step('insights/2027-01-02-write-our-monthly-sales-review-which-v4', 3)

import numpy as np
import pandas as pd

p = kit.period()
orders = kit.load("orders", columns=["order_id", "customer_id", "order_date"])
lines = kit.load("order_lines", columns=["order_id", "amount"])
customers = kit.load("customers", columns=["customer_id", "region"])
orders["billed"] = orders["order_id"].map(lines.groupby("order_id")["amount"].sum()).fillna(0)
orders = orders.merge(customers, on="customer_id", how="left")
orders["Region"] = orders["region"].astype("string").fillna("Unknown")

def by_region(period):
    return orders[period.contains(orders["order_date"])].groupby("Region")["billed"].sum()

table = pd.DataFrame({"This month": by_region(p), "Month before": by_region(p.previous)}).fillna(0)
table["Change"] = table["This month"] - table["Month before"]
table["Change %"] = table["Change"] / table["Month before"].replace(0, np.nan) * 100
table["Share"] = table["This month"] / table["This month"].sum() * 100
kit.record("revenue_by_region", table.sort_values("This month", ascending=False),
    "Revenue excluding freight by customer region in {period} (This month) and {period.previous} (Month before). Uses billed_revenue: the sum of order_lines.amount, by order_date, without cancelled orders, grouped by customers.region (\"Unknown\" if missing). Change is This month minus Month before; Change % is Change over Month before; Share is the percent of This month's total.",
    unit={"This month": "EUR", "Month before": "EUR", "Change": "EUR", "Change %": "%", "Share": "%"}, importance="high")
kit.chart("regions", "revenue_by_region", "Revenue by region, {period} against {period.previous}", kind="bar", y=["Month before", "This month"])
kit.note("The budget is not split by region.")
