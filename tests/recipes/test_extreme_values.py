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
    first = analyse({"t": wrong})
    assert "with its extreme values (3 in all)" in first.summary
    assert first.values["amount_outliers_without_extremes"] == pytest.approx(rows.amount[3:].sum())
    assert "extreme values" not in repr(refresh(first, {"t": rows}).run)


def orders():
    """West sells most, but for three amounts in South that are a thousand times too large."""
    random = np.random.default_rng(1)
    rows = pd.DataFrame(
        {
            "order_id": np.arange(5001, 5601),
            "day": pd.date_range("2025-01-01", periods=120).repeat(5),
            "region": np.resize(["West", "South", "West", "North"], 600),
            "amount": random.uniform(40, 60, 600).round(2),
        }
    )
    rows.loc[[1, 205, 409], "amount"] = [52_000, 50_000, 48_000]
    return rows


def test_a_ranking_says_who_leads_without_the_extreme_values_and_they_are_listed(analyse):
    rows = orders()
    outcome = analyse({"t": rows}, period="2025-04")
    assert "Without the extreme values, total amount was 7," in outcome.summary  # March has one.
    assert "Without the extreme values, by region, “West” leads with 50" in outcome.summary
    assert "“South” leads" not in outcome.text
    assert "with its extreme values (3 in all)" in outcome.summary
    assert outcome.values["amount_outliers_without_extremes"] == pytest.approx(rows.amount.sum() - 150_000)
    assert list(outcome.values["amount_outliers_rows"]["id"]) == ["5002", "5206", "5410"]
    assert "computed only once" not in repr(outcome.run)
    shared = (outcome.folder.path / ".gitignore").read_text()
    assert "results/01/records.json" in shared
    [listing] = [step.number for step in outcome.plan.steps if step.recipe.name == "extreme_rows"]
    assert f"results/{listing:02}/records.json" not in shared and "report.docx" not in shared
    assert '"5206"' not in (outcome.folder.path / "run.json").read_text()


def test_a_table_of_people_gets_no_leader_no_listing_and_no_figure_without_them(analyse):
    staff = orders().drop(columns="day").rename(columns={"order_id": "employee_id", "amount": "bonus"})
    outcome = analyse({"employees": staff.assign(gender=np.resize(["F", "M", "M"], 600))})
    assert "Without them, the picture may be quite different." in outcome.text
    assert "leads" not in outcome.text
    assert not [name for name in outcome.values if "outliers" in name or "without" in name]


@pytest.mark.parametrize("is_money", [False, True])
def test_only_an_average_with_a_true_zero_gets_a_percentage(analyse, is_money):
    name, random = "price" if is_money else "temperature", np.random.default_rng(0)
    rows = pd.DataFrame({"site": np.resize(["Hill", "Port"], 60), f"actual {name}": random.normal(12, 1, 60)})
    rows[f"forecast {name}"] = rows[f"actual {name}"] + random.normal(1, 0.5, 60)
    outcome = analyse({"t": rows.round(1)})
    assert f"below forecast {name}" in outcome.summary
    assert ("%" in outcome.text) == is_money


def test_labels_under_a_blank_heading_are_called_row_labels(analyse, tmp_path):
    (path := tmp_path / "t.csv").write_text(",amount\nRent,900\nFood,420\nTravel,130\nBooks,45\n")
    outcome = analyse(path)
    assert "By row label" in outcome.text and "column_1" not in outcome.text


def test_an_average_that_may_not_be_added_up_is_given_without_them_too(analyse):
    rows = orders().rename(columns={"amount": "avg_wait"}).assign(calls=np.resize(range(1, 38), 600))
    assert "Without the extreme values, by region, avg wait runs from" in analyse({"t": rows}).text


def test_a_refresh_gives_a_change_of_temperature_in_degrees(analyse, refresh):
    rows = pd.DataFrame({"temperature": np.linspace(8, 12, 15).round(1)})
    later = refresh(analyse({"t": rows}), {"t": rows + 1})
    assert "Average temperature: 10 → 11 (+1)" in repr(later.run)
