import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.scan.joining import from_sql, value_sql
from nbagents.discovery.scan.measures import measures_of
from planted_effects import counted_tables

ROWS = 60


def table(**columns):
    return pd.DataFrame({name: np.resize(values, ROWS) for name, values in columns.items()})


def measured(frame, stated=None):
    """By name, best first: each measure, and the sum of its rows' numbers."""
    with counted_tables({"t": frame}, stated) as counted:
        found = {}
        for m in measures_of(counted):
            value = value_sql(m.value, counted.backend.dialect)
            sql = f"SELECT sum({value}) {from_sql(counted, 't', m.columns)}"
            found[m.name] = m, counted.aggregate(sql, {"t": m.keep})[0][0].as_py()
        return found


@pytest.mark.parametrize(
    ("price", "quantity", "discount", "whole"),
    [
        ("UnitPrice", "Qty", "Discount", 1),
        ("Preis", "Menge", "Rabatt %", 100),
        ("단가", "수량", "할인율", 100),
    ],
)
def test_revenue_is_price_times_quantity_less_the_discount(price, quantity, discount, whole):
    frame = table(**{price: [9.5, 20, 31], quantity: [1, 2, 3, 5], discount: [0, 0.1 * whole, np.nan, 0, 0]})
    (name, (_, total)), *_ = measured(frame).items()
    assert name == "revenue"
    assert total == pytest.approx(
        (frame[price] * frame[quantity] * (1 - frame[discount].fillna(0) / whole)).sum()
    )


@pytest.mark.parametrize("is_per_unit", [True, False])
def test_margin_takes_a_cost_per_unit_or_per_row(is_per_unit):
    frame = table(price=[10.0, 20, 30], quantity=[4, 5, 6, 9], cost=[6.0, 13, 21])
    expected = ((frame.price - frame.cost) * frame.quantity).sum()
    frame["cost"] *= 1 if is_per_unit else frame.quantity
    assert measured(frame)["margin"][1] == pytest.approx(expected)


def test_a_duration_has_fractions_and_needs_dates_in_order():
    start = pd.date_range("2025-01-01", periods=ROWS, freq="D")
    frame = table(end=start + pd.to_timedelta(np.resize([6, 42], ROWS), "h"), start=start, due=start[::-1])
    spans = {name: total for name, (m, total) in measured(frame).items() if m.kind == "duration"}
    assert spans == {"days_start_to_end": pytest.approx(ROWS)}


def test_the_rate_of_left_out_rows_keeps_them():
    frame = table(status=["Paid", "Paid", "Can't pay", "Cancelled"], amount=[5.0, 7, 11])
    rate, total = measured(frame, {"tables": {"t": {"leave_out": {"status": ["cancelled"]}}}})[
        "cancelled_rate"
    ]
    assert (rate.keep, total) == (["status"], ROWS / 4)


def test_a_signed_amount_is_net():
    meaning = {"amount": {"add": "sum", "sign": "side", "negative": ["o'ut"]}}
    found = measured(table(side=["In", "O'ut"], amount=[10.0, 4]), {"tables": {"t": {"measures": meaning}}})
    assert found["amount"][1] == 6 * ROWS / 2


def test_a_ratio_of_sums_that_single_rows_can_t_give_is_no_measure():
    metrics = {"odds": {"means": "odds", "sql": "sum(won) / sum(lost)"}}
    assert "odds" in measured(table(won=[10, 20, 36], lost=[1, 4]), {"metrics": metrics})
    assert "odds" not in measured(table(won=[10, 20, 36], lost=[0, 4]), {"metrics": metrics})


def test_stated_metrics_lead_if_they_are_simple():
    sqls = {"odd": "max(t.won)", "net": "sum(t.won - 2 * t.lost)", "ratio": "sum(t.won) / sum(t.lost)"}
    metrics = {name: {"means": name, "sql": sql} for name, sql in sqls.items()}
    found = measured(table(won=[10, 20, 36], lost=[1, 4]), {"metrics": metrics})
    assert list(found)[:2] == ["net", "ratio"] and "odd" not in found
    assert found["net"][1] == 22 * ROWS - 5 * ROWS
    assert (found["ratio"][0].add, found["ratio"][0].weight) == ("mean", '"t"."lost"')


def test_a_churn_table_is_about_churn():
    frame = table(TotalCharges=[120.5, 99, 2040], Partner=["Yes", "No"], Churn=["No", "No", "No", "Yes"])
    (rate, total), *_ = measured(frame).values()
    assert (rate.name, rate.is_outcome, total) == ("churn_rate", True, ROWS / 4)


def test_a_column_of_zeros_is_never_the_headline():
    assert next(iter(measured(table(revenue=[0.0], visits=[3, 9, 14])))) == "visits"
