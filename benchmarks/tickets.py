"""A seeded table of 11 columns with codes, times and free text, for the benchmarks of speed."""

from pathlib import Path

import numpy as np
import pandas as pd

SUBJECTS = ["Login", "Invoice", "Delivery", "Password", "Export", "Printer", "Refund", "Upgrade"]
TROUBLES = ["fails", "is slow", "is missing", "shows an error", "was charged twice", "needs approval"]
OCCASIONS = ["since the update", "on the mobile app", "after a restart", "for the whole team", "again today"]


def write_tickets(path: Path, rows: int, seed: int = 0) -> Path:
    """Two codes, a time, four labels, three measures and a note. Tickets by post take longer."""
    random = np.random.default_rng(seed)

    def pick(labels: list[str]) -> pd.Series:
        return pd.Series(random.choice(labels, rows))

    channel = pick(["Chat", "Email", "Phone", "Post"])
    seconds = np.sort(random.integers(0, 600 * 86_400, rows))
    tickets = {
        "ticket": "T-" + pd.Series(np.arange(rows) + 1_000_000).astype(str),
        "opened_at": np.datetime64("2024-03-01T00:00:00") + seconds,
        "account": "AC" + pd.Series(random.integers(10_000, 10_000 + max(rows // 8, 2), rows)).astype(str),
        "channel": channel,
        "priority": pick(["Low", "Normal", "High", "Urgent"]),
        "product": pick([f"Model {number}" for number in range(40)]),
        "region": pick(["North", "South", "East", "West", "Central"]),
        "hours_to_close": (random.lognormal(2, 0.8, rows) * np.where(channel == "Post", 1.5, 1)).round(1),
        "cost": random.gamma(2, 18, rows).round(2),
        "rating": np.where(random.random(rows) < 0.4, np.nan, random.integers(1, 6, rows)),
        "note": pick(SUBJECTS) + " " + pick(TROUBLES) + " " + pick(OCCASIONS),
    }
    tickets["note"] += ", case " + pd.Series(random.integers(1, 5_000, rows)).astype(str)
    pd.DataFrame(tickets).to_csv(path, index=False)
    return path
