"""A seeded table of 11 columns, of any length, for the benchmarks of speed."""

from pathlib import Path

import numpy as np
import pandas as pd


def write_invoices(path: Path, rows: int, seed: int = 0) -> Path:
    """Two ids, a date, four labels, three measures and a flag, with some growth and a plan that pays late."""
    random = np.random.default_rng(seed)
    plan = random.choice(["Starter", "Team", "Business", "Enterprise"], rows, p=[0.4, 0.3, 0.2, 0.1])
    seats = random.geometric(0.15, rows)
    days_to_pay = random.gamma(4, 4, rows) + 9 * (plan == "Enterprise")
    invoices = {
        "invoice_id": np.arange(rows) + 100_001,
        "issued_on": np.datetime64("2024-01-01") + (731 * random.power(1.2, rows)).astype(int),
        "account_id": random.integers(1, max(rows // 5, 2), rows),
        "plan": plan,
        "country": random.choice(["Brazil", "Canada", "France", "India", "Japan", "Kenya", "Spain"], rows),
        "industry": random.choice(["Education", "Finance", "Health", "Media", "Retail"], rows),
        "payment_method": random.choice(["Card", "Transfer", "Direct debit"], rows),
        "seats": seats,
        "amount": (seats * random.lognormal(3, 0.3, rows)).round(2),
        "days_to_pay": np.where(random.random(rows) < 0.03, np.nan, days_to_pay.round()),
        "disputed": random.random(rows) < 0.06,
    }
    pd.DataFrame(invoices).to_csv(path, index=False)
    return path
