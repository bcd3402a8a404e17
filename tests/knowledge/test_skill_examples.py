"""Each shipped example runs confined on data with a planted answer, and is checked a second way."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from hand_made_run import HandMadeRun
from nbagents.report.composing import compose
from nbagents.verification.definitions import gives_away
from nbagents.verification.result_cells import to_value
from nbagents.workspace.scripts import run_script, save_script

SKILLS = Path(__file__).parents[2] / "skills"
CHECKS = tomllib.loads(Path(__file__).with_name("skill_checks.toml").read_text())


def example(skill, language="python"):
    text = (SKILLS / skill / "SKILL.md").read_text(encoding="utf-8")
    [code] = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return code


def table(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split()).astype({"date": "datetime64[us]"})


class ExampleRun(HandMadeRun):
    def run(self, step, code):
        save_script(self.folder, step, code)
        return run_script(self.runner, self.folder, step, [])

    def verified_values(self, skill):
        step = self.add(example(skill))
        calculations = self.folder.output(step.number).calculations
        verdicts = self.check(step, **CHECKS[skill])
        assert {name: (v.reason, v.differing) for name, v in verdicts.items() if v.status != "verified"} == {}
        assert not any(gives_away(item.definition, item) for item in calculations)
        assert self.folder.printed(step.number).read_text() == ""
        return {
            item.name: to_value(item).set_index([key.name for key in item.keys]) if item.keys else item.value
            for item in calculations
        }


@pytest.fixture
def run_on(tmp_path, runner):
    return lambda **tables: ExampleRun(tmp_path, runner, tables)


def test_every_skill_has_checks():
    assert {path.parent.name for path in SKILLS.glob("*/SKILL.md")} == set(CHECKS)


def test_time_series(run_on):
    # Closed on Sundays, double on Saturdays, a tenth higher in the last four weeks, and a cut-off last day.
    days = pd.date_range("2025-01-06", periods=113)
    amount = np.where(days.day_of_week == 5, 200.0, 100.0) * np.where(np.arange(113) >= 84, 1.1, 1)
    amount[-1] = 3
    sales = pd.DataFrame({"date": days, "amount": amount})[days.day_of_week != 6]
    values = run_on(sales=sales).verified_values("time-series")
    assert values["growth"] == approx(10)
    index = values["weekday_index"]["of_normal"]
    assert list(index[["Wednesday", "Saturday", "Sunday"]]) == approx([100, 200, 0], abs=1)
    assert list(index.index[[0, -1]]) == ["Monday", "Sunday"]
    assert values["naive_error"] == approx(100 * 70 / (4 * 770))


def test_cohort_retention(run_on):
    visits = {"2025-01-31": "aabcd", "2025-02-01": "abef", "2025-04-15": "ae", "2025-05-02": "bg"}
    rows = [(customer, day) for day, customers in visits.items() for customer in customers]
    values = run_on(orders=table("customer date", *rows, (None, "2025-03-03"))).verified_values(
        "cohort-retention"
    )
    assert list(values["retention"]["retention"]) == [100, 50, 0, 25, 100, 0, 50]
    assert list(values["retention_curve"]["retention"]) == approx([100, 100 / 3, 100 / 6, 25])


def test_ab_testing(run_on):
    people = [(n, "control", n < 100) for n in range(1000)]
    people += [(1000 + n, "treatment", n < 130) for n in range(1000)]
    returning, crossing = people[:50], [(-1, "control", True), (-1, "treatment", True)]
    visits = pd.DataFrame(people + returning + crossing, columns=["user", "variant", "converted"])
    values = run_on(visits=visits).verified_values("ab-testing")
    assert (values["users_in_both"], values["split_p"]) == (1, 1)
    assert [values[f"effect{end}"] for end in ("", "_low", "_high")] == approx([3, 0.207, 5.793], abs=1e-3)
    assert values["effect_p"] == approx(0.0355, abs=1e-4)


def test_customer_segmentation(run_on):
    orders = table(
        "customer order_id date amount",
        ("loyal", 1, "2025-01-01", 300),
        ("loyal", 2, "2025-12-31 08:00", 200),
        ("two lines, ninety days ago", 3, "2025-10-02 23:00", 50),
        ("two lines, ninety days ago", 3, "2025-10-02 23:00", 50),
        ("ninety-one days ago", 4, "2025-10-01 23:00", 100),
        ("at risk", 5, "2025-01-01", 350),
        ("at risk", 6, "2025-02-01", -50),
        (None, 7, "2025-06-01", 9000),
    )
    values = run_on(orders=orders).verified_values("customer-segmentation")
    assert values["unassigned_revenue"] == 9000
    assert dict(values["segments"]["revenue_share"]) == {"Loyal": 50, "At risk": 30, "New": 10, "Lapsed": 10}


def test_price_volume_mix(run_on):
    sales = table(
        "date product quantity amount",
        ("2023-06-01", "cheap", 999, 999),
        ("2024-06-01", "cheap", 100, 1000),
        ("2024-06-01", "dear", 100, 3000),
        ("2024-06-01", "old", 5, 70),
        ("2025-06-01", "cheap", 170, 1870),
        ("2025-06-01", "dear", 50, 1500),
        ("2025-06-01", "fresh", 4, 90),
        ("2025-06-01", None, -1, -8),
    )
    values = run_on(sales=sales).verified_values("price-volume-mix")
    effects = {
        "Volume": 400,
        "Mix": -1200,
        "Price": 170,
        "Discontinued": -70,
        "New": 90,
        "Returns and fees": -8,
    }
    assert dict(values["bridge"]["amount"]) == approx(effects)
    assert values["revenue_change"] == -618


def test_regression_drivers(run_on):
    # Larger shops advertise more, so advertising alone looks far stronger than its true 2.
    random = np.random.default_rng(0)
    area = random.uniform(50, 150, 200)
    spend = area + random.normal(0, 10, 200)
    revenue = 2 * spend + 5 * area + random.normal(0, area / 10)
    shops = pd.DataFrame({"revenue": revenue, "ad_spend": spend, "floor_area": area})
    shops.loc[:2, "ad_spend"] = None
    values = run_on(shops=shops).verified_values("regression-drivers")
    assert values["rows_dropped"] == 3
    assert values["alone"].slope["ad_spend"] > 6
    effects = values["adjusted"]
    assert all((effects.low < [2, 5]) & (effects.high > [2, 5]) & (effects.high - effects.low < 0.5))


def test_data_quality(run_on):
    honest = [(n, "a", "2025-01-01", 10 + n) for n in range(20)]
    faulty = [
        (5, "a", "2025-01-01", 16),
        (30, "z", "2025-01-02", 12),
        (31, None, None, 5000),
        (32, "a", None, None),
    ]
    orders = table("order_id customer date amount", *honest, *honest[:2], *faulty)
    values = run_on(orders=orders, accounts=pd.DataFrame({"customer": ["a", "b"]})).verified_values(
        "data-quality"
    )
    assert (values["copies"], values["overstated"]) == (2, 21)
    assert list(values["missing"]["rows"]) == [0, 1, 2, 1]
    assert values["problems"].to_numpy().tolist() == [[2, 31], [1, 12], [0, 0], [1, 5000]]


def test_executive_writing(run_on):
    sales = table(
        "date region amount",
        ("2024-05-01", "North", 900),
        ("2024-05-01", "South", 300),
        ("2025-05-01", "North", 500),
        ("2025-05-01", "South", 350),
    )
    run = run_on(sales=sales)
    assert run.verified_values("executive-writing")["weakest"] == "North"
    document = compose(example("executive-writing", "markdown"), run.ledger(), run.state)
    assert (document.findings, document.withheld) == ([], [])
    assert re.search(
        r"fell to \D*850.*1,200.*North lost the most\D*400.*€400 is at stake", document.plain_text(), re.S
    )
