"""Profit and loss statements and budget sheets, as a controller would sign them. All are model-written."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.discovery.recipes.plan_pairs import against_plan, uncompared
from nbagents.discovery.scan.measures import measures_of
from planted_effects import counted_tables

LINES = {
    "Product sales": ("Income", 3000, 2700),
    "Consulting": ("Income", 1000, 1010),
    "Licences": ("Income", 500, 490),
    "Salaries": ("Expense", 2000, 2200),
    "Rent": ("Expense", 300, 310),
    "Marketing": ("Expense", 650, 800),
}
NET, INCOME, COSTS = (2670, 4650), (12_600, 13_500), (9930, 8850)
STATEMENT = """Account,Actual,Budget
Turnover,,
Goods,2701,3000
Services,1012,1000
Total Turnover,3713,4000
,,
Cost of Sales,,
Materials,1205,1300
Freight,91,80
Total Cost of Sales,1296,1380
,,
Gross Profit,2417,2620
,,
Overheads,,
Salaries,1503,1400
Legal,370,300
Total Overheads,1873,1700
,,
Net Profit,544,920
"""


def ledger():
    """Three months are in, and a fourth has only its budget."""
    months = pd.date_range("2025-01-01", periods=4, freq="MS")
    cells = [(month, account, *figures) for month in months for account, figures in LINES.items()]
    rows = pd.DataFrame(cells, columns=["Month", "Account", "Type", "Budget", "Actual"])
    return rows.assign(Actual=rows.Actual.where(rows.Month < months[-1]))


def costs():
    return ledger().query("Type == 'Expense'").drop(columns="Type")


def long(rows):
    keys = [name for name in rows if name not in ("Actual", "Budget")]
    return rows.melt(keys, var_name="Scenario", value_name="Amount").dropna()


def across(rows, *index):
    table = long(rows).pivot_table(index=list(index), columns="Month", values="Amount")
    return table.set_axis(table.columns.strftime("%b %Y"), axis=1)


def compared(table):
    """Each comparison's two totals, or the column whose lines have none."""
    with counted_tables({"t": table}) as counted:
        return [
            found.by.column if found.is_by_line else tuple(row["total"] for row in found.preview(counted))
            for found in against_plan(counted, measures_of(counted))
        ]


def read(tmp_path, text):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    return nbagents.read_table(tmp_path / "t.csv")


def test_results_that_the_sections_give_are_no_records(tmp_path, analyse, no_charts):
    assert list(read(tmp_path, STATEMENT).Actual) == [2701, 1012, 1205, 91, 1503, 370]
    summary = analyse(tmp_path / "t.csv").summary
    assert summary.startswith("Net Actual is 376 (40.9%) below Budget, at 544 against 920")
    assert "“Salaries” is furthest above Budget" in summary


@pytest.mark.parametrize("change", [("Overheads", "Running the shop"), ("544,920", "500,900")])
def test_results_that_nothing_proves_stay_and_keep_the_lines_apart(tmp_path, change):
    rows = read(tmp_path, STATEMENT.replace(*change))
    assert {"Gross Profit", "Net Profit"} <= set(rows.Account)
    net, lines = compared(rows)
    assert net in [(544, 920), (500, 900)] and lines == "Account"


def test_totals_tell_income_from_costs_where_no_heading_does(tmp_path):
    text = """Line,Actual,Budget
Grants,5000,5400
Donations,2100,2000
Total income,7100,7400
Staff,4500,4400
Premises,1300,1300
Total expenditure,5800,5700
"""
    for result in ("", "Surplus,1300,1700"):
        assert compared(read(tmp_path, text + result)) == [(1300, 1700), (7100, 7400), (5800, 5700)]


def test_income_and_costs_are_netted_only_if_every_label_says_which_it_is():
    rows = ledger()
    assert compared(rows) == compared(long(rows)) == [NET, INCOME, COSTS]
    assert compared(rows.assign(Type=rows.Type.mask(rows.Account == "Salaries", "Payroll")))[0] == NET
    unclear = rows.assign(Type=rows.Type.mask(rows.Account == "Salaries", "People"))
    assert sorted(compared(unclear)) == [(3330, 2850), (6600, 6000), INCOME]
    assert compared(rows.drop(columns="Type")) == compared(long(rows.drop(columns="Type"))) == ["Account"]


def test_departments_called_sales_and_payroll_add_up():
    rows = costs().rename(columns={"Account": "Department"}).replace({"Rent": "Sales", "Salaries": "Payroll"})
    assert compared(rows) == [COSTS]


def test_lines_of_no_known_kind_have_no_total_anywhere(analyse, no_charts):
    outcome = analyse({"t": long(ledger().drop(columns="Type"))})
    assert "“Salaries” is furthest above Budget, by 600" in outcome.summary
    assert "22,530" not in outcome.text and len(outcome.titles) == 2


def test_a_cost_written_as_negative_is_never_called_below_its_budget(analyse, no_charts):
    rows = costs()
    summary = analyse({"t": rows.assign(Actual=-rows.Actual, Budget=-rows.Budget)}).summary
    assert "a difference of 1,080" in summary and "“Salaries” has the largest negative variance" in summary
    assert "below" not in summary


def test_periods_across_the_page_are_compared_where_they_have_both(analyse, no_charts):
    by_row = across(costs(), "Account", "Scenario")
    by_column = by_row.unstack()
    by_column.columns = [" ".join(names) for names in by_column.columns]
    assert compared(by_column.reset_index()) == [COSTS]
    assert compared(across(ledger(), "Type", "Account", "Scenario").reset_index())[0] == NET
    totalled = by_row.assign(**{"Q1": by_row.iloc[:, :3].sum(axis=1), "FY Total": by_row.sum(axis=1)})
    summary = analyse({"t": totalled.reset_index()}).summary
    assert summary.startswith("Actual is 1,080 (12.2%) above Budget") and "Jan 2025 and Mar 2025" in summary


def test_a_statement_with_months_across_has_a_net_trend(analyse, no_charts):
    table = across(ledger().assign(Budget=np.nan), "Type", "Account").reset_index()
    outcome = analyse({"t": table.assign(**{"Apr 2025": 0})})
    assert "came to 890" in outcome.summary and "7,510" not in outcome.text
    assert "From Jan 2025 to Mar 2025 together, net value came to 2,670" in outcome.summary
    assert not any("by Jan 2025" in title for title in outcome.titles)


def test_a_years_budget_is_no_plan_for_the_year_to_date():
    rows = costs().groupby("Account", as_index=False)[["Actual", "Budget"]].sum()
    for names in (["YTD Actual", "FY Budget"], ["Actual", "FY Budget"], ["Actual YTD", "Budget"]):
        table = rows.set_axis(["Account", *names], axis=1)
        assert compared(table) == []
        with counted_tables({"t": table}) as counted:
            assert uncompared(counted, measures_of(counted)) == tuple(names)


def test_a_line_without_a_budget_counts_unless_its_month_is_mostly_blank(analyse, no_charts):
    rows = costs().reset_index(drop=True)
    rows.loc[len(rows)] = [pd.Timestamp("2025-02-01"), "Legal", np.nan, 5000]
    assert compared(long(rows)) == [(14_930, 8850)]
    rows.loc[(rows.Month == "2025-04-01") & (rows.Account == "Rent"), "Actual"] = 300
    outcome = analyse({"t": rows})
    assert "at 15,230 against 9,150" in outcome.summary and "5,000 is for “Legal”" in outcome.summary
    assert not any("over time" in title for title in outcome.titles)


def test_a_column_that_restates_the_variance_is_no_measure():
    rows = costs()
    gap = rows.Budget - rows.Actual.fillna(0)
    rows = rows.assign(
        Variance=gap, **{"Var %": (100 * gap / rows.Budget).round(), "Hours": rows.index * 7.5}
    )
    with counted_tables({"t": rows}) as counted:
        assert set(counted.semantics.of("t").measures) == {"Actual", "Budget", "Hours"}


def test_a_scenario_table_leads_with_like_for_like(analyse, no_charts):
    summary = analyse({"t": long(costs())}).summary
    assert summary.startswith("Actual (Amount) is 1,080 (12.2%) above Budget") and "11,800" not in summary


def test_lines_in_several_currencies_are_added_across_neither(analyse, no_charts):
    euros = ledger().dropna()[["Month", "Account", "Actual"]].rename(columns={"Actual": "Amount"})
    rows = pd.concat([euros.assign(Currency="EUR"), euros.assign(Currency="USD", Amount=euros.Amount * 2)])
    outcome = analyse({"t": rows.reset_index(drop=True)})
    assert "€8,100 for “Product sales”" in outcome.summary and "$13,200 for “Salaries”" in outcome.summary
    assert "22,530" not in outcome.text and "stands out" not in outcome.text
    with counted_tables({"t": rows.replace({"Rent": "Net profit"}).reset_index(drop=True)}) as counted:
        assert counted.semantics.of("t").measures["Amount"].kept_apart_by == ["Account", "Currency"]


def test_the_summary_names_each_whole_and_repeats_no_span(analyse, no_charts):
    summary = analyse({"t": ledger()}).summary
    assert "56% of the variance for Type “Expense”" in summary and "whole variance" not in summary
    assert summary.count("That compares") == 1
    assert "the whole variance" in analyse({"t": costs().dropna()}).summary


def test_a_currency_with_other_months_gives_its_own_span(analyse, no_charts):
    rows = costs().dropna()
    rows = pd.concat([rows.assign(Currency="EUR"), rows.head(6).assign(Currency="USD")], ignore_index=True)
    summary = analyse({"t": rows}).summary
    assert "Jan 2025 and Mar 2025" in summary and "Jan 2025 and Feb 2025" in summary


def test_a_years_budget_beside_some_months_is_said_to_be_uncompared(analyse, no_charts):
    rows = long(costs()).query("Scenario == 'Actual' or Month < '2025-02-01'").reset_index(drop=True)
    outcome = analyse(
        {"t": rows.assign(Amount=rows.Amount.mask(rows.Scenario == "Budget", rows.Amount * 12))}
    )
    assert "no comparison of Actual with Budget" in outcome.text and "came to 9,930" in outcome.summary
