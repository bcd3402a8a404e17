"""Actual figures against a budget, in each layout that a table may have."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.discovery.recipes.plan_pairs import against_plan
from nbagents.discovery.scan.measures import measures_of
from planted_effects import counted_tables

TEAMS = {"IT": 3000.0, "Legal": 2000.0, "Depot": 5000.0}


def wide():
    """Six months are in. IT spends 600 a month beyond its budget, and Legal 100 less than its own."""
    months = pd.date_range("2025-01-01", periods=12, freq="MS")
    rows = pd.DataFrame([(m, *t) for m in months for t in TEAMS.items()], columns=["Month", "Team", "Budget"])
    rows["Budget"] += 10 * (rows.Month.dt.month % 2 * 2 - 1)
    actual = rows.Budget + rows.Team.map({"IT": 600, "Legal": -100, "Depot": 0})
    return rows.assign(Actual=actual.where(rows.Month < "2025-07-01"))


def long(rows):
    keys = [name for name in rows if name not in ("Actual", "Budget")]
    return rows.melt(keys, var_name="Scenario", value_name="Amount").dropna()


def payments():
    """Each month's actual is paid in parts, and July has only begun."""
    rows = long(wide())
    actual = rows[rows.Scenario == "Actual"]
    parts = (
        actual.assign(Month=actual.Month + pd.Timedelta(days=d), Amount=actual.Amount / 10)
        for d in range(1, 30, 3)
    )
    july = actual.head(3).assign(Month=pd.Timestamp("2025-07-02"), Amount=300.0)
    rows = pd.concat([rows[rows.Scenario == "Budget"], *parts, july], ignore_index=True)
    return rows.assign(
        Month=rows.Month.mask(
            rows.Month == "2025-03-01", rows.Month.mask(rows.Scenario == "Actual", pd.Timestamp("2025-02-28"))
        )
    )


def apart(rows):
    columns = {name: rows.Amount.where(rows.Scenario == name, 0) for name in ("Actual", "Budget")}
    return rows[["Month", "Team"]].assign(**columns)


def by_name(rows):
    return rows.assign(Month=rows.Month.dt.strftime("%b"))


LAYOUTS = {
    "zeros for months to come": lambda: wide().fillna(0),
    "months by name": lambda: by_name(wide()).fillna(0),
    "a scenario column": lambda: long(wide()),
    "a scenario column with zeros": lambda: long(wide().fillna(0)),
    "a scenario column and months by name": lambda: long(by_name(wide())),
    "payments against a monthly budget": payments,
    "two columns with rows of their own": lambda: apart(payments()),
    "an amount and its target": lambda: wide().rename(columns={"Actual": "Sales", "Budget": "Sales target"}),
    "an amount and a bare target": lambda: wide().rename(columns={"Actual": "Sales", "Budget": "Target"}),
    "in Korean": lambda: wide().rename(columns={"Actual": "매출실적", "Budget": "매출계획"}),
}


def compared(table):
    """Each comparison's two figures, and the column that splits it."""
    with counted_tables({"t": table}) as counted:
        return [
            (*(row[found.measured.field] for row in found.preview(counted)), found.by and found.by.column)
            for found in against_plan(counted, measures_of(counted))
        ]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_what_has_both_figures_is_compared(layout):
    assert compared(LAYOUTS[layout]()) == [(63_000, 60_000, "Team")]


def test_the_report_leads_with_the_variance_and_stays_true_on_new_data(analyse, refresh, no_charts):
    first = analyse({"t": wide().fillna(0)})
    assert not any("stepped" in title for title in first.titles)
    assert "Dec 2025" not in first.text and "Total Actual over time" in first.titles
    assert first.document.title == "T: Actual against Budget"
    assert "Actual is 3,000 (5%) above Budget, at 63,000 against 60,000 in total" in first.summary
    assert "between Jan 2025 and Jun 2025. The comparison leaves out 60,000 of Budget" in first.summary
    assert "“IT” is furthest above Budget, by 3,600 (20%)" in first.summary
    report = first.folder.path / "report.md"
    report.write_text(report.read_text(encoding="utf-8") + "\nMine.\n", encoding="utf-8")
    rows = wide()
    second = refresh(first, {"t": rows.assign(Actual=rows.Budget - 500 * (rows.Team == "Depot"))})
    assert "6,000 (5%) below Budget" in second.summary and "“Depot” is furthest below" in second.summary
    assert "leaves out" not in second.text and "above" not in second.text


def test_a_ledger_is_verified_without_its_partial_month(analyse, no_charts):
    summary = analyse({"t": payments()}).summary
    assert "3,000 (5%) above Budget" in summary and "leaves out 900 of Actual" in summary


def test_the_lines_of_a_statement_are_not_added_up():
    lines = wide().replace({"IT": "Revenue", "Legal": "Costs", "Depot": "Gross profit"})
    for table in (lines, long(lines)):
        assert [found[:2] for found in compared(table)] == [
            (21_600, 18_000),
            (11_400, 12_000),
            (30_000, 30_000),
        ]


def test_a_target_of_no_known_amount_is_compared_on_average():
    assert compared(wide().rename(columns={"Budget": "Target"})) == [
        (3500, pytest.approx(10_000 / 3), "Team")
    ]


def test_a_budget_that_is_no_plan_of_another_column_is_not_compared():
    random = np.random.default_rng(0)
    budget = random.lognormal(16, 1, 60).round()
    films = pd.DataFrame({"budget": budget, "revenue": (budget * random.lognormal(0.7, 1, 60)).round()})
    assert compared(films) == []
    assert compared(wide().rename(columns={"Actual": "Actual 2024", "Budget": "Sales budget 2025"})) == []
    assert compared(films[["revenue"]].assign(plan=np.resize(["Budget", "Plan", "Premium"], 60))) == []


def test_what_is_left_out_is_never_one_persons_figure():
    staff = pd.DataFrame({"employee_id": range(1, 41), "Team": np.resize(list(TEAMS), 40)})
    staff = staff.assign(
        email=[f"p{n}@example.com" for n in range(40)], actual_pay=np.arange(40) * 7 + 3000.5
    )
    staff["budget_pay"] = staff.actual_pay.round(-2)
    assert len(compared(staff)) == 1
    assert compared(staff.assign(budget_pay=staff.budget_pay.where(staff.index > 0))) == []


@pytest.mark.parametrize("layout", ["zeros for months to come", "months by name"])
def test_a_bare_actual_is_totalled_as_its_comparison_is(analyse, no_charts, layout):
    outcome = analyse({"t": LAYOUTS[layout]()})
    assert "63,000 against 60,000 in total" in outcome.summary and "verage" not in outcome.summary


def test_beside_real_zeros_those_to_come_are_in_no_trend(analyse, no_charts):
    rows = wide().fillna(0)
    rows.loc[4, "Actual"] = 0
    assert not any("stepped" in title or "over time" in title for title in analyse({"t": rows}).titles)


def test_zeros_to_come_are_in_no_average_and_real_zeros_stay():
    def average(rows):
        with counted_tables({"t": rows.rename(columns={"Budget": "Target"})}) as counted:
            return counted.select("t", ['avg("Actual")'])[0][0]

    rows = wide().fillna(0)
    assert average(rows) == 3500
    rows.loc[4, "Actual"] = 0
    assert average(rows) == pytest.approx(rows.Actual.mean())


@pytest.mark.parametrize("layout", ["zeros for months to come", "months by name"])
def test_zeros_to_come_that_the_semantics_keep_are_in_no_average(analyse, no_charts, layout):
    rows = LAYOUTS[layout]().rename(columns={"Budget": "Target"})
    rows.loc[4, "Actual"] = 0
    assert analyse({"t": rows}).titles == ["Overview of t", "Actual against Target"]


def test_saved_semantics_hide_no_later_zero(tmp_path):
    run = nbagents.analyze(data={"costs": wide().fillna(0)}, out=tmp_path, yes=True)
    assert "missing: [0" in run.semantics
    assert "missing: [0" not in run.save_semantics(tmp_path / "semantics.yaml").read_text()
