"""Balances, debits and credits, and a stated period's own figures. All tables are model-written."""

import docx
import numpy as np
import pandas as pd
import pytest

from nbagents.semantics.readings import trap_in_words
from nbagents.semantics.understanding import understand
from nbagents.sources.line_names import signs_of_lines
from planted_effects import counted_tables

pytestmark = pytest.mark.usefixtures("no_charts")
MONTHS = pd.date_range("2025-01-01", periods=6, freq="MS")


def long(lines, dates=MONTHS):
    rows = [(day, line, each[n]) for n, day in enumerate(dates) for line, each in lines.items()]
    return pd.DataFrame(rows, columns=["Date", "Line", "Amount"])


def any_figures(*names):
    random = np.random.default_rng(0)
    return long({name: random.integers(100, 900, 6) for name in names})


def cash_flow(dates=MONTHS):
    receipts = 400 + 7 * np.arange(len(dates)) ** 2 % 90
    net = receipts - 380
    closing = 1000 + net.cumsum()
    lines = {"Opening cash": closing - net, "Receipts": receipts, "Payroll": net - receipts}
    return long(lines | {"Net cash flow": net, "Closing cash": closing}, dates)


def printed(outcome):
    return " ".join(p.text for p in docx.Document(outcome.run.report).paragraphs).replace("\xa0", " ")


def read(table, name="t"):
    with counted_tables({name: table}) as counted:
        return counted.semantics.of(name).measures, understand(counted.backend, {}).traps


def test_a_quarter_has_its_last_balance_and_all_its_movements(analyse):
    outcome = analyse({"t": cash_flow()}, period="2025-Q2")
    assert "Amount for Line “Closing cash” was 1,325 in Q2 2025, up 21.0% from 1,095" in outcome.summary
    assert "Total Amount for Line “Net cash flow” was 230 in Q2 2025" in outcome.summary
    assert (
        "Kept apart by Line, Amount for the latest date (Jun 1, 2025) came to 1,325 for “Closing cash”, "
        "105 for “Net cash flow”" in outcome.summary
    )
    said = "balances (“Closing cash” and “Opening cash”) are added neither to other lines nor over time."
    assert f"In Line, {said}" in printed(outcome)


@pytest.mark.parametrize(
    ("names", "flows"),
    [
        (["Opening", "In", "Out", "Closing"], ["In", "Out"]),
        (["Balance b/f", "Sales", "Salaries", "Balance c/f"], ["Salaries", "Sales"]),
        (["Anfangsbestand", "Zugang", "Abgang", "Endbestand"], ["Abgang", "Zugang"]),
        (["Receipts", "Cash at end of period"], ["Receipts"]),
        (["Cash", "Inventory", "Trade payables", "Share capital"], []),
        (["Assets", "Liabilities"], []),
    ],
)
def test_balances_are_kept_apart(names, flows):
    measures, traps = read(any_figures(*names))
    amount = measures["Amount"]
    assert (amount.add, amount.per, amount.flows, amount.sign) == ("last", "Line", flows, None)
    assert not any(trap.choices for trap in traps)


@pytest.mark.parametrize(
    "names",
    [
        ["Opening", "Midday", "Closing"],
        ["New Balance", "West End warehouse", "Closing sale"],
        ["Cash", "Equity", "Property", "Loan"],
        ["Payable", "Receivable"],
        ["Change in receivables", "Change in inventory", "Change in payables"],
    ],
)
def test_labels_that_only_sound_like_balances_add_up(names):
    amount = read(any_figures(*names))[0]["Amount"]
    assert (amount.add, amount.per) == ("sum", None)


def test_months_across_are_kept_apart_too():
    table = cash_flow().assign(Date=lambda t: t.Date.dt.strftime("%b %Y"))
    table = table.pivot_table("Amount", "Line", "Date", sort=False).reset_index()
    assert {measure.per for measure in read(table)[0].values()} == {"Line"}


def test_a_roll_forward_in_columns_is_about_its_closing_balance():
    table = cash_flow().pivot_table("Amount", "Date", "Line", sort=False).reset_index()
    table = table.set_axis(["Date", "Opening", "In", "Out", "Net", "Closing"], axis=1).drop(columns="Net")
    measures = read(table.assign(In=table.In + table.index, Out=table.index - table.Out))[0]
    assert next(iter(measures)) == "Closing" and measures["Closing"].add == measures["Opening"].add == "last"


def trial_balance():
    return pd.DataFrame(
        {
            "Account": ["Bank", "Stock", "Loan", "Sales", "Wages", "Rent"],
            "Type": ["Asset", "Asset", "Liability", "Revenue", "Expense", "Expense"],
            "Debit": [430, 190, 0, 0, 300, 80],
            "Credit": [0, 0, 250, 750, 0, 0],
        }
    )


def test_a_trial_balance_gives_both_totals(analyse):
    outcome = analyse({"t": trial_balance()})
    assert "Total Debit came to 1,000. Total Credit came to 1,000." in outcome.summary
    assert "By Credit" not in outcome.text and not outcome.run.findings


def test_a_trial_balance_at_several_dates_is_asked_about(analyse):
    table = pd.concat(trial_balance().assign(Date=day) for day in MONTHS[:2]).reset_index(drop=True)
    outcome = analyse({"trial_balance": table})
    [trap] = [trap for trap in outcome.state.traps if trap.choices]
    asked = "Debit may hold each account's balance at a date, or its movement in a period."
    assert asked in trap_in_words(trap) and asked in printed(outcome)
    assert "Debit stood at 1,000" in outcome.summary and "Credit stood at 1,000" in outcome.summary


def test_account_numbers_under_debit_and_credit_are_no_amounts():
    table = pd.DataFrame({"Debit": [6000, 6100, 1200], "Credit": [1200, 1600, 4000], "Amount": [5.5, 7, 9]})
    assert [name for name, measure in read(table)[0].items() if measure.add == "sum"] == ["Amount"]


def test_a_period_has_its_own_figures_in_each_currency_and_line(analyse):
    lines = long({"Revenue": range(900, 906), "Salaries": range(500, 506), "Net profit": [400] * 6})
    table = pd.concat([lines.assign(Currency="GBP"), lines.assign(Currency="USD", Amount=lines.Amount * 2)])
    opening = analyse({"t": table.reset_index(drop=True)}, period="2025-05").summary.partition("history")[0]
    assert "“GBP” and Line “Revenue” was £904 in May 2025" in opening
    assert "“USD” and Line “Net profit” was $800 in May 2025" in opening


def test_a_period_has_its_own_variance_first(analyse):
    costs = dict.fromkeys(["Salaries", "Travel costs", "Office costs", "Depreciation"], [100] * 6)
    plan = long({"Revenue": [1000] * 6, **costs, "Marketing costs": [100] * 6})
    table = plan.rename(columns={"Line": "Account", "Amount": "Budget"})
    over = (table.Account == "Marketing costs") * (table.Date.dt.month * 10)
    outcome = analyse({"t": table.assign(Actual=table.Budget + over)}, period="2025-05")
    own, history = outcome.summary.split("whole history")
    assert "Net Actual is 50 (10%) below Budget, at 450 against 500 in total." in own
    assert "Actual is also compared with Budget for each Account." in own
    assert "“Marketing costs” is furthest above Budget, by 50 (50%)" in own
    assert "Net Actual is 150 (6%) below Budget" in history
    assert "stands out" not in history and "don't add up" not in outcome.text
    assert "Only the rows of May 2025 count." in (outcome.folder.path / "report.html").read_text("utf-8")


def test_income_tax_is_a_cost_of_a_business_only():
    assert signs_of_lines(["Revenue", "Staff costs", "Income tax"])["Income tax"] == -1
    assert signs_of_lines(["Income tax", "VAT", "Oil revenue", "Health spending"])["Income tax"] == 0
    assert signs_of_lines(["Income tax", "Wages", "Pension"])["Income tax"] == 0


def test_a_charity_s_headings_give_its_signs():
    table = pd.DataFrame(
        {
            "group": ["Income from:"] * 2 + ["Expenditure on:"] * 2,
            "Item": ["Legacies", "Shop", "Youth work", "Support"],
            "Total 2025": [90, 40, 70, 35],
        }
    )
    measures, traps = read(table)
    assert measures["Total 2025"].negative == ["Expenditure on:"] and not any(t.choices for t in traps)


def test_one_question_settles_the_signs_of_all_amounts():
    random = np.random.default_rng(0)
    amounts = {name: random.uniform(20, 200, 60).round(2) for name in ("Amount", "Total")}
    table = pd.DataFrame({"Category": random.choice(["Product sales", "Salaries"], 60), **amounts})
    assert len([trap for trap in read(table)[1] if trap.choices]) == 1
