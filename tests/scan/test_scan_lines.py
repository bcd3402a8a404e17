"""The lines of one claim are one event, and a high on all days but one is a low."""

import numpy as np
import pandas as pd
import pytest

import nbagents


def test_claims_on_random_days_have_no_pattern_in_time():
    random = np.random.default_rng(0)
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 365, 400), "D")
    claims = pd.DataFrame({"claim_id": [f"C{n}" for n in range(400)], "day": days})
    claims["garage"] = random.choice(["Hull", "York", "Bath"], 400)
    lines = claims.loc[claims.index.repeat(np.where(days.day_of_week == 6, 1, 4))].reset_index(drop=True)
    assert list(nbagents.scan(lines.assign(hours=random.gamma(3, 2, len(lines))))) == []


def test_one_quiet_weekday_is_a_low():
    random = np.random.default_rng(1)
    days = pd.date_range("2025-01-01", periods=365)
    calls = pd.DataFrame({"day": days.repeat(random.poisson(np.where(days.day_of_week == 2, 4, 12)))})
    (found,) = nbagents.scan(calls.assign(minutes=random.gamma(3, 2, len(calls))))
    assert "has a recurring low (Wed)" in found["text"]


def order_lines(seed, later_rate, line="line"):
    """Phone orders have many lines. Web orders are cancelled at `later_rate` from February 2026."""
    random = np.random.default_rng(seed)
    orders = pd.DataFrame({"order_no": [f"SO-{n}" for n in range(2600)]})
    orders["day"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 546, 2600), "D")
    orders["channel"] = random.choice(["Web", "Store", "Phone"], 2600, p=[0.5, 0.35, 0.15])
    rate = np.where((orders.channel == "Web") & (orders.day >= "2026-02-01"), later_rate, 0.05)
    orders["status"] = np.where(random.random(2600) < rate, "cancelled", "shipped")
    rows = orders.loc[orders.index.repeat(random.integers(1, np.where(orders.channel == "Phone", 9, 3)))]
    rows = rows.reset_index(drop=True)
    rows[line] = rows.groupby("order_no").cumcount() + 1
    return rows.assign(quantity=random.integers(1, 6, len(rows)))


def test_a_status_that_an_order_s_lines_share_is_followed_by_order():
    (found,) = nbagents.scan(order_lines(0, 0.2))
    assert "“cancelled” for channel “Web” stepped up (Feb 2026)" in found["text"]


@pytest.mark.parametrize("line", ["line", "line_no", "x7"])
def test_line_numbers_give_no_finding(line):
    assert list(nbagents.scan(order_lines(1, 0.05, line))) == []
