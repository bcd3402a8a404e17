"""What the scan must not say, and that its figures are right."""

import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.scan import loaded_tables, sampling, searching
from planted_effects import scanned, wide_table
from planted_tables import planted

ROWS = 900


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.fixture
def shop(random):
    return pd.DataFrame(
        {
            "region": random.choice(["North", "South", "East", "West"], ROWS, p=[0.4, 0.3, 0.2, 0.1]),
            "channel": random.choice(["Web", "Shop", "Phone"], ROWS),
            "amount": random.lognormal(3, 0.4, ROWS).round(2),
        }
    )


def labels(found):
    return [[condition.label for condition in insight.where] for insight in found.insights]


def test_what_is_true_by_definition_is_no_finding(shop, random):
    shop["x"], shop["y"] = random.uniform(1, 9, (2, ROWS)).round(2)
    shop["z"] = shop.x * shop.y
    shop["band"] = pd.cut(shop.amount, [0, 15, 25, 999], labels=["low", "mid", "high"]).astype(str)
    shop["region_code"] = shop.region.str[0]
    shop["status"] = random.choice(["Done", "Failed"], ROWS, p=[0.8, 0.2])
    shop["reason"] = np.where(shop.status == "Failed", random.choice(["Late", "Broken"], ROWS), None)
    assert labels(scanned(shop)) == []


def test_a_fact_is_stated_once(shop):
    shop["team"] = "Team " + shop.region
    shop["half"] = shop.region.isin(["North", "East"]).map({True: "upper", False: "lower"})
    shop.loc[shop.region == "East", "amount"] *= 1.6
    shop["tax"] = shop.amount * 0.2
    found = scanned(shop)
    assert labels(found) == [["East"]]
    east = shop.region == "East"
    assert found.insights[0].inside == pytest.approx(shop.amount[east].mean())
    assert found.insights[0].outside == pytest.approx(shop.amount[~east].mean())


def test_two_effects_that_add_up_are_not_a_pair(shop):
    shop["amount"] *= np.where(shop.region == "South", 1.3, 1) * np.where(shop.channel == "Web", 1.3, 1)
    assert sorted(labels(scanned(shop))) == [["South"], ["Web"]]


def test_currencies_are_never_compared(shop, random):
    shop["currency"] = np.where(shop.region == "South", "JPY", "EUR")
    shop["amount"] *= np.where(shop.currency == "JPY", 160, np.where(shop.channel == "Web", 1.5, 1))
    stated = {"tables": {"data": {"measures": {"amount": {"add": "sum", "per": "currency"}}}}}
    assert labels(scanned(shop, stated)) == [["EUR", "Web"]]


def test_a_total_repeated_on_its_lines_counts_once(shop, random):
    shop.loc[shop.channel == "Web", "amount"] *= 1.5
    lines = shop.reset_index(names="order_id").sample(3 * ROWS, replace=True, random_state=1)
    stated = {
        "tables": {
            "data": {"duplicates": "keep", "measures": {"amount": {"add": "once_per", "key": "order_id"}}}
        }
    }
    (found,) = scanned(lines.reset_index(drop=True), stated).insights
    assert found.inside == pytest.approx(lines.drop_duplicates().query("channel == 'Web'").amount.mean())


def test_nobody_is_named_by_a_private_column(shop, random):
    shop["customer"] = [f"person{n}@example.com" for n in random.integers(30, size=ROWS)]
    shop.loc[shop.customer == "person3@example.com", "amount"] *= 5
    assert "person" not in scanned(shop).model_dump_json()


def test_partial_first_and_last_months_are_no_change(shop, random):
    shop["date"] = pd.Timestamp("2024-01-27") + pd.to_timedelta(random.integers(342, size=ROWS), "D")
    assert labels(scanned(shop)) == []


@pytest.mark.parametrize("effect", ["pair", "word", "weekend", "step_in_group"])
def test_a_sample_gives_the_whole_tables_figures(effect, monkeypatch):
    table = planted(effect, 4)
    whole = next(filter(table.is_stated_by, scanned(table.frame).insights))
    monkeypatch.setattr(sampling, "MOST_LOCAL_ROWS", len(table.frame) * 9 // 10)
    found = scanned(table.frame)
    sampled = next(filter(table.is_stated_by, found.insights))
    assert 0.82 < found.sampled["data"] / len(table.frame) < 0.9
    assert (sampled.inside, sampled.outside, sampled.rows) == pytest.approx(
        (whole.inside, whole.outside, whole.rows)
    )


def test_a_table_of_equal_rows_is_sampled_fairly_and_the_same_each_time(shop, random, monkeypatch):
    shop = shop.drop(columns="amount").sample(20_000, replace=True, random_state=1, ignore_index=True)
    shop["returned"] = random.random(len(shop)) < np.where(shop.channel == "Web", 0.3, 0.1)
    monkeypatch.setattr(sampling, "MOST_LOCAL_ROWS", 2000)
    found = scanned(shop)
    assert labels(found) == [["Web"]] and abs(found.sampled["data"] - 1920) < 24
    assert scanned(shop.sample(frac=1, random_state=2, ignore_index=True)) == found


def test_it_says_what_it_left_out(shop, monkeypatch):
    monkeypatch.setattr(loaded_tables, "WIDTHS", (3, 3))
    monkeypatch.setattr(searching, "MOST_TABLES", 1)
    found = scanned({"wide": wide_table(50, 10), "shop": shop})
    assert len(found.left_out) == 10 and "wide.kind_4" in found.left_out
    assert scanned(wide_table(50, 10)).left_out == [
        f"data.{name}_{n}" for name in ("reading", "kind") for n in (3, 4)
    ]


def odd_table(seed):
    """Columns that are empty, constant, infinite, huge or oddly named, in tables from one row up."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([1, 7, 9, 14, 40, 300]))
    start = pd.Timestamp("2020-01-01")
    makers = {
        "amount": lambda: random.choice([0, 0, 1e15, -3.5], rows),
        'qty "x"': lambda: random.integers(3, size=rows) * 10**9,
        "price": lambda: np.where(random.random(rows) < 0.05, np.inf, random.lognormal(size=rows)),
        "rising": lambda: np.arange(rows) * 1.5,
        "same": lambda: np.ones(rows),
        "status": lambda: random.choice(["it's", "failed", "ok"], rows),
        "a.b": lambda: random.choice([*"wxyz"], rows, p=[0.85, 0.05, 0.05, 0.05]),
        "churn": lambda: random.random(rows) < random.random(),
        "customer_id": lambda: random.integers(25, size=rows),
        "year": lambda: random.integers(2001, 2020, rows),
        "opened": lambda: (
            start
            + pd.to_timedelta(
                random.integers(10 ** random.integers(1, 7), size=rows), "h" if seed % 2 else "s"
            )
        ),
        "closed": lambda: pd.date_range("2022", periods=rows, freq="D", tz="Asia/Seoul"),
        "note": lambda: [
            " ".join(random.choice(["été", "50%", "(a", "고장", "\\d"], 5)) for _ in range(rows)
        ],
    }
    names = random.choice(list(makers), random.integers(1, 9), replace=False)
    frame = pd.DataFrame({str(name): makers[name]() for name in names})
    return frame.apply(lambda cells: cells.mask(random.random(rows) < random.choice([0, 0, 0.3, 0.95])))


@pytest.mark.filterwarnings("error::RuntimeWarning:nbagents.discovery", "error::RuntimeWarning:numpy")
@pytest.mark.parametrize("seed", range(6))
def test_odd_tables_give_finite_figures(seed):
    found = scanned(odd_table(seed))
    assert all(np.isfinite([i.inside, i.outside, i.size]).all() and 0 <= i.p <= 0.03 for i in found.insights)


def split_timesheet(seed, spike=0):
    """Random hours of 40 people, with each month's split over four projects."""
    months = pd.date_range("2026", periods=8, freq="MS")
    rows = [(month, f"E{n:03}", f"Unit {'ABCD'[n % 4]}") for month in months for n in range(40)]
    frame = pd.DataFrame(rows, columns=["month", "employee_id", "department"])
    frame["hours"] = np.random.default_rng(seed).normal(155, 8, len(frame))
    frame.loc[(frame.month == months[2]) & (frame.department == "Unit A"), "hours"] += spike
    shares = {"Clinic": 0.27, "Admin": 0.26, "Audit": 0.24, "Study": 0.23}
    parts = [frame.assign(project=name, hours=(frame.hours * x).round(1)) for name, x in shares.items()]
    return pd.concat(parts, ignore_index=True)


def test_splitting_a_persons_month_over_rows_adds_no_evidence():
    def changes(frame):
        return [[c.label for c in found.where] for found in scanned(frame).insights if found.time]

    assert [seed for seed in range(12) if changes(split_timesheet(seed))] == []
    assert changes(split_timesheet(0, spike=40)) == [["Unit A"]]
