"""A finding's size and rank don't rest on a few rows without the reader being told."""

import numpy as np
import pandas as pd
import pytest

import nbagents

pytestmark = pytest.mark.usefixtures("no_charts")

# For each kind of finding, the rows that are higher.
HIGHER = {
    "subgroup": lambda rows: rows.region == "North",
    "step": lambda rows: rows.day >= "2025-07-01",
    "seasonality": lambda rows: rows.day.dt.day_of_week >= 5,
    "relation": lambda rows: rows.distance / 100,
}


def readings():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "day": pd.date_range("2025-01-01", "2025-12-31").repeat(3),
            "region": random.choice(["North", "South", "East", "West"], 1095),
            "distance": random.uniform(0, 100, 1095).round(1),
            "score": random.normal(100, 10, 1095).round(1),
        }
    )[["day", "region", "score", "distance"]]


def mistyped(rows, order):
    """The three rows that come first in this order are a thousand times too large."""
    return rows.assign(score=rows.score.mask(order.rank(method="first") <= 3, rows.score * 1000))


@pytest.mark.parametrize("kind", HIGHER)
def test_a_finding_says_what_it_is_without_its_typing_errors(analyse, kind):
    rows, is_turned = readings(), kind != "subgroup"
    higher = HIGHER[kind](rows).astype(float)
    rows = mistyped(rows.assign(score=rows.score + 20 * higher), higher if is_turned else -higher)
    outcome = analyse({"t": rows})
    assert outcome.state.scan.insights[0].kind == kind
    assert ("extreme values aside" in outcome.document.title) == is_turned
    assert "Extreme values in 3 of the rows sway that comparison: without them it is 1" in outcome.summary
    [typical] = [table for name, table in outcome.values.items() if name.endswith("_typical")]
    assert list(typical["average"]) == pytest.approx([120, 100], abs=3)
    assert "The gap is" not in outcome.text


def test_typing_errors_neither_lift_a_small_effect_nor_sink_a_large_one():
    rows = readings()
    rows["score"] += 5 * (rows.region == "North") + 20 * (rows.region == "West")
    first, *others = nbagents.scan(mistyped(rows, rows.region != "North"))
    assert "higher for region “West”, extreme values aside" in first["text"]
    assert all("the medians are" in found["text"] for found in (first, *others))


@pytest.mark.parametrize("shape", ["a small group of large values", "mostly zeros"])
def test_a_real_difference_among_many_rows_gets_no_caveat(shape):
    rows = readings()
    if shape == "mostly zeros":
        rows["score"] *= rows.distance < np.where(rows.region == "North", 25, 5)
    else:
        rows.loc[::50, "region"], rows.loc[::50, "score"] = "Export", rows.score * 100
    text = nbagents.scan(rows.drop(columns="distance"))[0]["text"]
    assert "is higher for region" in text and "xtreme" not in text


def test_of_people_only_the_medians_are_given(analyse):
    rows = readings().head(200).drop(columns="day")
    rows = rows.assign(score=rows.score + 20 * (rows.region == "North"))
    rows["email"] = [f"p{n}@example.com" for n in range(200)]
    rows.loc[rows.region.eq("South").idxmax(), "score"] = 90_000
    outcome = analyse({"staff": rows})
    assert "Extreme values sway the averages, and the medians are" in outcome.summary
    [typical] = [table for name, table in outcome.values.items() if name.endswith("_typical")]
    assert list(typical) == ["side", "median", "swayed"]


def test_the_first_page_says_what_typing_errors_add_to_a_total_until_they_are_mended(analyse, refresh):
    rows = readings().rename(columns={"score": "amount"}).drop(columns="day")
    wrong = rows.assign(amount=rows.amount.mask(rows.index < 3, rows.amount * 1000))
    share = 100 * wrong.amount[:3].sum() / wrong.amount.sum()
    first = analyse({"t": wrong})
    assert f"amount has 3 extreme values, which make up {share:.3g}% of its total." in repr(first.run)
    assert "extreme values" not in repr(refresh(first, {"t": rows}).run)
