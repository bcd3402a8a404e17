"""Lists of records in which nothing changes over time, except that the latest have not had time to end."""

import numpy as np
import pandas as pd

FIRST, DAYS = pd.Timestamp("2025-01-01"), 600
TODAY = FIRST + pd.Timedelta(days=DAYS)


def _lives(random, rows, mean_days, shape=3):
    """When each record starts and ends, and whether that is still to come."""
    start = FIRST + pd.to_timedelta(np.sort(random.integers(0, DAYS, rows)), "D")
    end = start + pd.to_timedelta(random.gamma(shape, mean_days / shape, rows).round() + 1, "D")
    return start, end, end > TODAY


def deals(random, rows=1500, stages=("Prospecting", "Demo", "Legal"), ends=("Closed Won", "Closed Lost")):
    start, end, is_open = _lives(random, rows, 75)
    result = np.where(random.random(rows) < 0.35, *ends)
    return pd.DataFrame(
        {
            "Region": random.choice(["North", "South", "East"], rows),
            "Stage": np.where(is_open, random.choice(stages, rows), result),
            "Amount": random.lognormal(9, 0.7, rows).round(),
            "Probability": np.where(is_open, 20, np.where(result == ends[0], 100, 0)),
            "Created Date": start,
            "Close Date": end,
        }
    )


def german_deals(random):
    frame = deals(random, stages=("Angebot", "Verhandlung"), ends=("Gewonnen", "Verloren"))
    return frame.set_axis(["Gebiet", "Status", "Betrag", "Chance", "Erstellt", "Abschluss"], axis=1)


def deliveries(random, rows=3000):
    start, end, is_open = _lives(random, rows, 60)
    ordered = random.integers(5, 200, rows)
    return pd.DataFrame(
        {
            "Category": random.choice(["Parts", "Tools", "Packaging"], rows),
            "Order Date": start,
            "Received Date": end.where(~is_open),
            "Qty Received": np.where(is_open, 0, ordered),
            "Damaged": np.where(~is_open & (random.random(rows) < 0.3), "Yes", "No"),
        }
    )


def invoices(random, rows=2000):
    start, _, is_open = _lives(random, rows, 60)
    amount = random.lognormal(6, 0.6, rows).round(2)
    is_overdue = start < TODAY - pd.Timedelta(days=30)
    return pd.DataFrame(
        {
            "Invoice Date": start,
            "Region": random.choice(["North", "South", "East"], rows),
            "Status": np.where(is_open, np.where(is_overdue, "Overdue", "Sent"), "Paid"),
            "Amount": amount,
            "Amount Due": amount * is_open,
        }
    )


def subscriptions(random, rows=2000):
    start, _, is_open = _lives(random, rows, 500, shape=1)
    return pd.DataFrame(
        {
            "Customer ID": [f"C{number:05}" for number in range(rows)],
            "Plan": random.choice(["Basic", "Plus", "Pro"], rows),
            "Signup Date": start,
            "Status": np.where(is_open, "Active", "Cancelled"),
        }
    )


def members(random, rows=2000, notice=0):
    """Only the date shows who has left. Some may have given `notice` of up to so many days."""
    start, end, _ = _lives(random, rows, 500, shape=1)
    plan = pd.Series(random.choice(["Basic", "Plus", "Pro"], rows))
    return pd.DataFrame(
        {
            "Customer ID": [f"C{number:05}" for number in range(rows)],
            "Plan": plan,
            "MRR": plan.map({"Basic": 19, "Plus": 49, "Pro": 99}),
            "Signup Date": start,
            "Churn Date": end.where(end <= TODAY + pd.to_timedelta(random.uniform(0, notice, rows), "D")),
        }
    )


def churn_flags(random, rows=2000):
    frame = subscriptions(random, rows)
    return frame.assign(Churned=frame.pop("Status").eq("Cancelled"))


TABLES = [deals, german_deals, deliveries, invoices, subscriptions, members, churn_flags]
