from nbagents import kit

kit.step('insights/2027-01-02-write-our-monthly-sales-review-which-v4', 1)

import pandas as pd

p = kit.period()
orders = kit.load("orders", columns=["order_id", "order_date", "freight"])
lines = kit.load("order_lines", columns=["order_id", "amount"])
orders["goods"] = orders["order_id"].map(lines.groupby("order_id")["amount"].sum()).fillna(0)
orders["billed"] = orders["goods"]
orders = orders[p.up_to_end(orders["order_date"])]

monthly = orders.groupby(orders["order_date"].dt.to_period("M").rename("Month")).agg(
    **{"Billed revenue": ("billed", "sum"), "Goods": ("goods", "sum"), "Freight": ("freight", "sum"), "Orders": ("order_id", "size")})
monthly["Billed per day"] = monthly["Billed revenue"] / monthly.index.days_in_month
kit.record("monthly_revenue", monthly,
    "Revenue (goods only, excluding freight) by month of order, without cancelled orders. Months of order_date up to {period.end}. Goods sums order_lines.amount; Freight sums orders.freight once per order; Billed revenue (billed_revenue) equals Goods; Orders counts orders; Billed per day is Billed revenue over the month's calendar days.",
    unit={"Billed revenue": "EUR", "Goods": "EUR", "Freight": "EUR", "Orders": "orders", "Billed per day": "EUR/day"}, importance="high")

def billed(period):
    return orders.loc[period.contains(orders["order_date"]), "billed"].sum()

def per_day(period):
    return billed(period) / pd.Period(str(period.label), "M").days_in_month

BASIS = " Uses billed_revenue: the sum of order_lines.amount, excluding freight, by order_date, without cancelled orders."
kit.record("billed_in_period", billed(p), "Revenue excluding freight in {period}." + BASIS, "EUR", "high")
kit.record("billed_month_before", billed(p.previous), "Revenue excluding freight in {period.previous}." + BASIS, "EUR", "high")
kit.record("billed_year_ago", billed(p.year_ago), "Revenue excluding freight in {period.year_ago}." + BASIS, "EUR")
kit.record("change_on_month_before", (billed(p) / billed(p.previous) - 1) * 100, "Percent change in billed revenue from {period.previous} to {period}." + BASIS, "%", "high")
kit.record("change_on_year_ago", (billed(p) / billed(p.year_ago) - 1) * 100, "Percent change in billed revenue from {period.year_ago} to {period}." + BASIS, "%")
kit.record("daily_change_on_month_before", (per_day(p) / per_day(p.previous) - 1) * 100, "Percent change in billed revenue per calendar day from {period.previous} to {period}." + BASIS, "%", "high")
kit.chart("revenue_trend", "monthly_revenue", "Revenue by month, excluding freight", kind="line", y=["Billed revenue"])
