"""A few values that make up much of a total are pointed out, and ordinary tails are not."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.records.semantics import Trap
from nbagents.semantics.readings import trap_in_words


def sales(rows=600, slips=3):
    """Each slip is 100,000, among amounts of 50 and 150."""
    frame = pd.DataFrame({"region": np.resize(["North", "South", "West"], rows)})
    frame["amount"] = np.resize([50.0, 150.0], rows) + np.linspace(-1, 1, rows)
    frame.loc[: slips - 1, "amount"] = 100_000.0 + np.arange(slips)
    return frame


@pytest.fixture
def said(examine):
    def said(frame, stated=None):
        traps = examine({"t": frame}, stated and {"tables": {"t": stated}})[1].traps
        return " ".join(trap_in_words(trap) for trap in traps if trap.kind == "extreme_rows")

    return said


def in_currencies():
    yen = sales(slips=0).assign(currency="JPY", amount=lambda rows: rows.amount * 1000)
    return pd.concat([yen, sales().assign(currency="EUR")], ignore_index=True)


def on_lines():
    orders = sales().rename(columns={"amount": "order_total"})
    return orders.assign(order_id=[f"A{n}" for n in orders.index]).merge(
        pd.DataFrame({"line": [1, 2]}), how="cross"
    )


SHAPES = {
    "three slips": (sales, "amount has 3 extreme values, which make up 83.4% of its total."),
    "one slip": (lambda: sales(slips=1), "one extreme value, which makes up 62.5% of its total."),
    "one in a thousand": (lambda: sales(30_000, 20), "20 extreme values, which make up 40"),
    "below zero": (lambda: sales().eval("amount = 100 - amount"), "of its total, ignoring signs."),
    "in one currency": (in_currencies, "amount (“EUR”) has 3 extreme values, which make up 83.4%"),
    "an order's total on its lines": (on_lines, "order_total has 3 extreme values, which make up 83.4%"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_count_and_the_share_are_given(said, shape):
    make, expected = SHAPES[shape]
    assert expected in said(make())


def test_tails_groups_and_rows_that_do_not_count_are_not_pointed_out(said):
    random = np.random.default_rng(0)
    assert not said(sales().assign(amount=random.lognormal(4, 1.2, 600)))
    assert not said(sales(slips=40))
    assert not said(sales().assign(amount=random.gamma(2, 500, 600) * (random.random(600) < 0.03)))
    assert not said(sales().assign(status=["cancelled"] * 3 + ["paid"] * 597))
    assert not said(sales().replace({100_000.0: 99_999, 100_001.0: 99_999, 100_002.0: 99_999}))


def test_no_share_gives_away_a_person_s_figure(said):
    staff = sales(slips=1).rename(columns={"amount": "salary"}).assign(employee_id=range(600))
    assert said(staff).startswith("A very few extreme values make up a large part of the total of salary.")


def test_a_question_gets_the_caveat_and_the_model_is_told(analyst):
    run = analyst.ask("What did we sell?", {"t": sales()}, ("t.amount.sum()", "SELECT sum(amount) FROM t"))
    assert run.verdict().outcome == "pass"
    assert "3 extreme values" in analyst.told("coder") and "3 extreme values" in repr(run)
    assert "computed only once" in repr(run)


def test_a_stored_trap_gets_its_kind():
    stored = {"table": "t", "key": "", "basis": "proven", "evidence": [{"phrase": "read.extremes"}]}
    assert Trap.model_validate(stored).kind == "extreme_rows"


def test_only_the_rows_up_to_a_stated_period_are_judged():
    rows = sales().assign(day=pd.Timestamp("2025-06-30") - pd.to_timedelta(np.arange(600) // 4, "D"))
    assert "3 extreme values" in repr(nbagents.scan(rows, period="2025-06"))
    assert "extreme values," not in repr(nbagents.scan(rows, period="2025-05"))
