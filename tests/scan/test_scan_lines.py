"""The lines of one claim are one event, and a high on all days but one is a low."""

import numpy as np
import pandas as pd

import nbagents


def test_claims_on_random_days_have_no_pattern_in_time():
    random = np.random.default_rng(0)
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 365, 400), "D")
    claims = pd.DataFrame({"claim_id": [f"C{n}" for n in range(400)], "day": days})
    claims["garage"] = random.choice(["Hull", "York", "Bath"], 400)
    lines = claims.loc[claims.index.repeat(np.where(days.dayofweek == 6, 1, 4))].reset_index(drop=True)
    assert list(nbagents.scan(lines.assign(hours=random.gamma(3, 2, len(lines))))) == []


def test_one_quiet_weekday_is_a_low():
    random = np.random.default_rng(1)
    days = pd.date_range("2025-01-01", periods=365)
    calls = pd.DataFrame({"day": days.repeat(random.poisson(np.where(days.dayofweek == 2, 4, 12)))})
    (found,) = nbagents.scan(calls.assign(minutes=random.gamma(3, 2, len(calls))))
    assert "has a recurring low (Wed)" in found["text"]
