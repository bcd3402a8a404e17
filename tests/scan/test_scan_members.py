"""Rows that one entity or one member repeats are not that many pieces of evidence."""

import numpy as np
import pandas as pd
import pytest

from planted_effects import scanned

DAY = pd.Timestamp("2024-06-12")
LEVEL = {
    "tables": {
        "t": {
            "one_row_is": ["week", "site", "product"],
            "time": "week",
            "measures": {"on_hand": {"add": "last"}},
        }
    }
}


def orders(seed, **extra):
    """A year of noise, with 120 more rows. `extra` has what those share."""
    random, rows = np.random.default_rng(seed), 2120
    frame = pd.DataFrame(
        {
            "order_id": np.arange(rows) + 1000,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 366, rows), "D"),
            "customer": [f"C{n:03}" for n in random.integers(0, 150, rows)],
            "region": random.choice(["North", "South", "East"], rows),
        }
    )
    for column, cells in extra.items():
        frame.loc[2000:, column] = cells
    return frame


def changes(frame):
    return [(found.kind, [c.label for c in found.where]) for found in scanned(frame).insights if found.time]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "shared", [{"customer": "C007"}, {"customer": "C007", "region": "East"}, {"order_id": 7}]
)
def test_one_entitys_batch_of_rows_is_no_spike(seed, shared):
    assert changes(orders(seed, day=DAY, **shared)) == []


def test_a_busy_day_for_everyone_is_a_spike():
    assert changes(orders(0, day=DAY)) == [("burst", [])]


def test_one_customers_busy_weeks_are_told_as_theirs():
    days = DAY + pd.to_timedelta(np.arange(120) % 12, "D")
    assert changes(orders(0, day=days, customer="C007")) == [("burst", ["C007"])]


def stock(seed, sites, products, factor=1):
    """Each member keeps a level of its own. The first half of the sites hold `factor` times as much."""
    random, weeks = np.random.default_rng(seed), pd.date_range("2024-01-01", periods=20, freq="7D")
    levels = random.lognormal(0, 0.25, (sites, products)) * random.lognormal(5, 0.5, products)
    levels[: sites // 2] *= factor
    index = pd.MultiIndex.from_product(
        [weeks, [f"Site {chr(65 + n)}" for n in range(sites)], [f"P{n:02}" for n in range(products)]],
        names=["week", "site", "product"],
    )
    on_hand = levels * random.lognormal(0, 0.05, (len(weeks), sites, products))
    return pd.DataFrame({"on_hand": on_hand.ravel().round()}, index).reset_index()


def columns_found(frame):
    found = scanned({"t": frame}, LEVEL)
    named = [condition.column.column for insight in found.insights for condition in insight.where]
    return named, [path.column for path in found.unjudged]


@pytest.mark.parametrize(("sites", "products"), [(2, 10), (3, 15), (8, 20), (14, 30)])
def test_a_site_that_holds_more_of_most_products_is_a_finding(sites, products):
    assert "site" in columns_found(stock(sites, sites, products, 3))[0]


def test_sites_that_differ_by_chance_are_no_finding_however_often_they_are_counted():
    assert [seed for seed in range(10) if "site" in columns_found(stock(seed, 4, 12))[0]] == []


def test_a_gap_among_too_few_members_is_left_unjudged():
    named, unjudged = columns_found(stock(0, 3, 2, 3))
    assert (named, "site" in unjudged) == ([], True)


def test_a_region_has_as_much_evidence_as_it_has_sites():
    few, many = stock(0, 4, 12, 3), stock(0, 20, 4, 3)
    few["region"] = np.where(few.site < "Site C", "North", "South")
    many["region"] = np.where(many.site < "Site K", "North", "South")
    assert ["region" in columns_found(frame)[0] for frame in (few, many)] == [False, True]
