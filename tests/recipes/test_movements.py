"""Trends, why a figure moved, and forecasts."""

import numpy as np
import pandas as pd
import pytest

DATED = {"measure": "sales", "date": "day"}


def daily(first, last):
    return pd.DataFrame({"day": pd.date_range(first, last), "sales": 10.0})


def monthly(values):
    return pd.DataFrame({"day": pd.date_range("2021-01-01", periods=len(values), freq="MS"), "sales": values})


@pytest.mark.parametrize(
    ("frame", "partial"),
    [
        (daily("2024-01-01", "2024-12-31"), [0, 0]),
        (daily("2024-01-09", "2024-12-29"), [1, 1]),
        (daily("2024-01-01", "2024-11-30").query("day.dt.weekday < 5"), [0, 0]),
        (daily("2024-01-01", "2024-12-31").query("day.dt.day == 1"), [0, 0]),
        (daily("2024-01-01", "2024-12-10").query("not '2024-03-05' < day < '2024-04-01'"), [0, 1]),
    ],
    ids=["whole months", "cut at both ends", "weekdays only", "monthly figures", "a hole in the middle"],
)
def test_partial_periods(cook, no_charts, frame, partial):
    values = cook(frame.reset_index(drop=True), ("trend", DATED)).values
    assert list(values["sales_by_month"]["partial"].iloc[[0, -1]]) == partial
    assert len(values["sales_by_month_full"]) == len(values["sales_by_month"]) - sum(partial)


def test_only_a_move_beyond_the_usual_variation_reaches_the_summary(cook, no_charts):
    usual = [100, 112, 95, 108, 91, 104, 113, 96, 102]
    calm, leap = (cook(monthly([*usual, last]), ("trend", DATED)) for last in (115, 204))
    assert "up 12.7%" not in calm.summary
    assert "up 12.7% from 102 in Sep 2021. Swings as large as that are usual for this figure." in calm.text
    assert "up 100% from 102" in leap.summary


def test_volume_mix_and_rate_are_those_worked_out_by_hand(cook):
    sales = {
        "2024": [("A", 10)] * 6 + [("B", 20)] * 4,
        "2025": [("A", 10)] * 6 + [("B", 25)] * 12 + [("C", 30)] * 2,
    }
    rows = pd.DataFrame(
        [(int(year), *row) for year in sales for row in sales[year]], columns=["year", "shop", "sales"]
    )
    rows = pd.concat([rows.query("year == 2024").assign(year=2023), rows], ignore_index=True)
    meaning = {"duplicates": "keep", "measures": {"sales": {"add": "sum"}}}
    outcome = cook(rows, ("why_it_moved", {"measure": "sales", "date": "year"}), meaning=meaning)
    # Twice the rows give 140; A's share halves, B's and C's grow; B's 12 rows each bring 5 more.
    parts = outcome.values["why_sales_moved_parts"].set_index("part")["change"].to_dict()
    assert parts == pytest.approx({"volume": 140, "mix": -60 + 80 + 60, "rate": 60})
    shops = outcome.values["why_sales_moved"].set_index("label")
    assert list(shops.loc["B", ["before", "after", "change"]]) == [80, 300, 220]


def test_a_forecast_follows_trend_and_season_and_leaves_out_the_partial_month(cook):
    month = np.arange(43)
    truth = 1000 + 20 * month + 300 * np.sin(month * np.pi / 6)
    totals = monthly(truth + np.random.default_rng(0).normal(0, 15, 43)).head(41)
    days = daily("2021-01-01", "2024-05-09")[["day"]]
    days["sales"] = days["day"].dt.to_period("M").dt.start_time.map(totals.set_index("day")["sales"])
    outcome = cook(days.assign(sales=days["sales"] / days["day"].dt.days_in_month), ("forecast", DATED))
    ahead = outcome.values["sales_forecast"].dropna(subset="forecast")
    assert list(ahead["period"]) == list(pd.date_range("2024-05-01", periods=3, freq="MS"))
    assert list(ahead["forecast"]) == pytest.approx(truth[40:], rel=0.03)
    assert (ahead["low"] < ahead["forecast"]).all() and (ahead["forecast"] < ahead["high"]).all()
    assert outcome.values["sales_forecast_method"] == "season_trend"
    assert f"missed by {outcome.values['sales_forecast_gain']:.1f}% less" in outcome.text


def test_a_forecast_falls_back_to_the_seasonal_naive_one(cook, no_charts):
    year = [5, 9, 4, 7, 12, 30, 8, 6, 11, 3, 10, 40]
    outcome = cook(monthly(year * 3), ("forecast", DATED))
    assert list(outcome.values["sales_forecast"]["forecast"].dropna()) == year[:3]
    assert "It is the naive forecast" in outcome.text
