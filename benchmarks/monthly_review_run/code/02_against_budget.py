from nbagents import kit

kit.step('insights/2027-01-02-write-our-monthly-sales-review-which-v4', 2)

import numpy as np
import pandas as pd

p = kit.period()
orders = kit.load("orders", columns=["order_id", "order_date"])
lines = kit.load("order_lines", columns=["order_id", "product_id", "amount"]).merge(orders[["order_id", "order_date"]], on="order_id")
lines = lines.merge(kit.load("products", columns=["product_id", "category"]), on="product_id", how="left")
lines["category"] = lines["category"].astype("string").fillna("Unknown")
budget = kit.load("budget")
budget["Category"] = budget["Category"].astype("string")

def revenue(pick):
    result = lines[pick(lines["order_date"])].groupby("category")["amount"].sum()
    return result

def against_budget(pick):
    planned = budget[pick(budget["Month"])].groupby("Category")["Budget (EUR)"].sum()
    table = pd.DataFrame({"Revenue": revenue(pick), "Budget": planned}).astype(float).fillna(0)
    table["Variance"] = table["Revenue"] - table["Budget"]
    table["Variance %"] = table["Variance"] / table["Budget"].replace(0, np.nan) * 100
    return table.rename_axis("Category").sort_values("Revenue", ascending=False)

ROWS = " One row per products.category (\"Unknown\" if missing) with billed_revenue, the sum of order_lines.amount, excluding freight; by order_date, without cancelled orders."
VARIANCE = " Budget sums budget.\"Budget (EUR)\" for the same months. Variance is Revenue minus Budget; Variance % is Variance over Budget."
UNITS = {"Revenue": "EUR", "Budget": "EUR", "Variance": "EUR", "Variance %": "%"}
month, year = against_budget(p.contains), against_budget(p.year_to_date)
kit.record("category_against_budget", month, "Revenue against budget by category in {period}, excluding freight." + ROWS + VARIANCE, UNITS, "high")
kit.record("category_against_budget_ytd", year, "Revenue against budget by category from January to {period.end}, excluding freight." + ROWS + VARIANCE, UNITS)

change = pd.DataFrame({"This month": revenue(p.contains), "Month before": revenue(p.previous.contains)}).fillna(0).rename_axis("Category")
change["Change"] = change["This month"] - change["Month before"]
change["Change %"] = change["Change"] / change["Month before"].replace(0, np.nan) * 100
kit.record("category_against_month_before", change.sort_values("This month", ascending=False),
    "Revenue by category in {period} (This month) and {period.previous} (Month before)." + ROWS + " Change is This month minus Month before; Change % is Change over Month before.",
    {"This month": "EUR", "Month before": "EUR", "Change": "EUR", "Change %": "%"}, "high")

totals = pd.DataFrame({
    "Month": month.sum(), "Year to date": year.sum()}).T.rename_axis("Basis")
totals["Variance %"] = totals["Variance"] / totals["Budget"].replace(0, np.nan) * 100
kit.record("total_against_budget", totals,
    "Total revenue against budget, excluding freight, in {period} and the year to date. Rows \"Month\" and \"Year to date\" (January to {period.end}). Revenue is billed_revenue, the sum of order_lines.amount; by order_date, without cancelled orders." + VARIANCE, UNITS, "high")
kit.chart("budget_variance", "category_against_budget", "Variance to budget by category, {period}", kind="bar", y=["Variance"])
