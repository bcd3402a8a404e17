"""Which tables are read as statements, and which as lists of records. All are model-written."""

import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.recipes.plan_pairs import against_plan
from nbagents.discovery.scan.measures import measures_of
from nbagents.semantics.readings import trap_in_words
from nbagents.semantics.understanding import understand
from planted_effects import counted_tables

ADDED, NET = [(2010, 1800)], (390, 300)


def transactions(rows=120, **labels):
    random = np.random.default_rng(0)
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(random.integers(0, 90, rows)), "D")
    columns = {name: random.choice(each, rows) for name, each in labels.items()}
    return pd.DataFrame({"date": days, **columns, "amount": random.uniform(20, 200, rows).round(2)})


def statement(*names, column="Account"):
    """Three months of four lines. With the first two as income, the net is `NET`."""
    figures = zip(names, (300, 100, 200, 70), (260, 90, 190, 60), strict=True)
    months = pd.date_range("2025-01-01", periods=3, freq="MS")
    cells = [(month, *line) for line in figures for month in months]
    return pd.DataFrame(cells, columns=["Month", column, "Actual", "Budget"])


def across(rows, *index):
    table = rows.assign(Month=rows.Month.dt.strftime("%b"))
    table = table.pivot_table(index=list(index), columns="Month", values=["Actual", "Budget"], sort=False)
    return table.set_axis([f"{month} {side}" for side, month in table.columns], axis=1).reset_index()


def reading(table, name="t"):
    """The amount's sign and per, and whether there is a question."""
    with counted_tables({name: table}) as counted:
        amount = counted.semantics.of(name).measures["amount"]
        return amount.sign, amount.per, any(trap.choices for trap in understand(counted.backend, {}).traps)


def compared(table, name="t", **measures):
    with counted_tables({name: table}, {"tables": {name: {"measures": measures}}}) as counted:
        return [
            found.by.column if found.is_by_line else tuple(row["total"] for row in found.preview(counted))
            for found in against_plan(counted, measures_of(counted))
        ]


@pytest.mark.parametrize(
    "labels", [["Sales", "Travel expenses"], ["Service revenue", "Sales tax", "Payroll"]]
)
def test_records_that_say_what_they_are_keep_their_total(labels):
    rows = transactions(type=labels)
    numbered = rows.rename_axis("claim_id").reset_index()
    for table, name in ((numbered, "t"), (numbered.head(8).drop(columns="date"), "t"), (rows, "deals")):
        assert reading(table, name) == (None, None, False)


def test_a_ledger_gets_a_question_unless_a_column_plainly_says_it():
    labels = ["Product sales", "Salaries"]
    assert reading(transactions(account=labels)) == ("account", None, True)
    assert reading(transactions(account=[*labels, "Sundry"])) == (None, "account", True)
    noted = transactions(category=labels).assign(memo=[f"Entry {n}" for n in range(120)])
    assert reading(noted) == (None, None, True)
    assert reading(transactions(type=["Revenue", "Cost"]), "income_and_expenses") == ("type", None, False)


def test_one_reading_holds_for_all_months_across():
    rows = statement("Product sales", "Consulting", "Salaries", "Rent")
    assert compared(across(rows, "Account")) == compared(rows) != ADDED
    with counted_tables({"t": across(rows, "Account")}) as counted:
        [trap] = understand(counted.backend, {}).traps
    assert "Jan Actual … Mar Budget is added up only within one Account" in trap_in_words(trap)
    groups = np.repeat(["Income", "Income", "Cost of Goods Sold", "Expenses"], 3)
    assert compared(across(rows.assign(group=groups), "group", "Account"))[0] == NET
    stated = {"Jan Actual": {"sign": "Account", "negative": ["Salaries", "Rent"]}}
    assert compared(across(rows, "Account"), **stated)[0] == NET


def test_account_numbers_tell_what_names_leave_open():
    assert compared(statement("4000 Dues", "4100 Events", "6000 Salaries", "6100 Donations"))[0] == NET
    assert compared(statement("5000 Materials", "5100 Widgets", "6000 Salaries", "6100 Donations")) == ADDED


@pytest.mark.parametrize(
    "names",
    [
        ("Grants", "Donations", "Salaries", "Rent"),
        ("Tickets", "Bar", "Salaries", "Rent"),
        ("4000 Tickets", "4100 Bar", "6000 Salaries", "6100 Rent"),
        ("4000 Sales", "7000 Interest", "6000 Salaries", "7100 Interest expense"),
    ],
)
def test_costs_beside_lines_that_may_be_income_have_no_total(names):
    found = compared(statement(*names))
    assert len(found) == 4 and (900, 780) in found


def test_a_budget_of_costs_keeps_its_total():
    assert compared(statement("Software", "Dues & subscriptions", "Salaries", "Marketing")) == ADDED
    odd = ("Widgets", "Mascot", "Salaries", "Rent")
    assert compared(statement(*odd), "opex") == compared(statement(*odd).assign(Type="Expense")) == ADDED
    assert compared(statement(*odd, column="Department")) == ADDED


def test_a_target_that_is_the_same_for_all_is_compared_unless_it_is_the_wholes():
    rows = pd.DataFrame({"shop": list("ABCDEF"), "sales": [90, 95, 104, 80, 99, 101]})
    assert compared(rows.assign(target=100)) == [(569, 600)]
    assert compared(rows.assign(target=600)) == compared(rows.assign(sales_target=600)) == []
    assert compared(rows.assign(sales_target=100)) == [(569, 600)]


def test_a_task_without_an_actual_figure_is_left_out():
    rows = transactions(project=["Roof", "Yard"]).assign(planned_hours=np.resize([10, 20, 30], 120))
    rows = rows.drop(columns="amount").assign(
        actual_hours=(rows.planned_hours + 1).where(rows.index % 10 > 0)
    )
    numbered = rows.rename_axis("task_id").reset_index()
    for table in (rows, numbered, numbered.drop(columns="date")):
        assert compared(table) == [(2268, 2160)]


UNKNOWN = ("Tickets", "Bar", "Performers", "Hall")


def amounts(*names, column="Account"):
    return statement(*names, column=column).drop(columns="Budget").rename(columns={"Actual": "amount"})


def test_unknown_accounts_are_kept_apart_until_one_answer_settles_all_amounts():
    for column in ("Account", "Line item", "Konto"):
        assert reading(amounts(*UNKNOWN, column=column)) == (None, column, True)
    assert reading(amounts("Revenue", *UNKNOWN[1:])) == (None, "Account", True)
    rows = statement(*UNKNOWN)
    assert len(compared(rows)) == len(compared(across(rows, "Account"))) == 4
    assert compared(rows, Actual={"per": None}) == ADDED
    assert compared(rows, Actual={"sign": "Account", "negative": ["Performers", "Hall"]})[0] == NET


def test_accounts_of_customers_or_of_spending_are_added_up_with_no_question():
    rows = amounts(*UNKNOWN)
    for table, name in (
        (rows, "sales"),
        (rows, "spending"),
        (rows.assign(Owner="North"), "t"),
        (amounts(*UNKNOWN, column="Customer account"), "t"),
        (amounts("Widgets", "Mascot", "Salaries", "Rent", column="Cost account"), "t"),
        (amounts("Acme Ltd", "Borg", "Cyan", "Dax"), "t"),
        (amounts("Software", "Marketing", "Travel", "Mascot"), "t"),
        (rows.assign(amount=rows.amount.mask(rows.index > 5, -rows.amount)), "t"),
    ):
        assert reading(table, name) == (None, None, False)


def test_a_line_that_is_the_result_of_the_others_shows_in_the_figures():
    months = pd.date_range("2025-01-01", periods=6, freq="MS", name="Month")
    lines = pd.DataFrame(np.random.default_rng(0).integers(800, 1200, (6, 4)) * [9, 2, 5, 1], months, UNKNOWN)
    left = lines.Tickets + lines.Bar - lines.Performers - lines.Hall

    def read(table, column="Item"):
        return reading(table.melt(ignore_index=False, var_name=column, value_name="amount").reset_index())

    assert read(lines.assign(Kept=left)) == (None, "Item", False)
    assert read(lines.assign(Kept=left + 50)) == read(lines) == (None, None, False)
    assert read(lines.assign(Kept=left - lines.Bar).drop(columns="Bar"), "Account") == (
        None,
        "Account",
        False,
    )
