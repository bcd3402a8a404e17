"""Exports of accounting, shop and retail systems. The expected figures come from plain pandas."""

import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.scan.measures import measures_of
from planted_effects import counted_tables, scanned

pytestmark = pytest.mark.usefixtures("no_charts")
ROWS = 600


@pytest.fixture
def random():
    return np.random.default_rng(0)


def days(random, rows=ROWS):
    return pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(random.integers(0, 540, rows)), "D")


def money(random, rows=ROWS):
    return random.gamma(4, 10, rows).round(2)


def meaning(frame):
    with counted_tables(frame) as counted:
        return next(iter(counted.semantics.tables.values()))


@pytest.mark.parametrize(
    ("name", "values", "add"),
    [
        ("Sales Document", [4500012, 60000031, 4500977], "code"),
        ("Sales Order", range(100200, 100500), "code"),
        ("Cost Center", [100, 200, 300], "code"),
        ("Sales Office", [10, 20, 35], "code"),
        ("Ref", [36309, 20144, 20925], "code"),
        ("Gegenkonto (ohne BU-Schlüssel)", [70002, 10015], "code"),
        ("Net", [3.5, 12.25, 80.0], "sum"),
        ("Item Cost", [9, 12, 22], None),
        ("Takings", [3.5, 12.25, 80.0], "sum"),
        ("Good", [928, 1011, 975, 940], "sum"),
        ("Postage", np.arange(3, 9, 0.05), "sum"),
        ("VAT", [5.0, 19.6, 20.0], None),
        ("Shift", [1, 2, 3], "code"),
        ("Sales", range(200, 500), "sum"),
        ("Distance (km)", [3.5, 12.25, 80.0], "sum"),
        ("Fuel Used (L)", [3.5, 12.25, 80.0], "sum"),
        ("Days Lost", [0, 2, 14, 3], "sum"),
        ("Distance from home", [3.5, 12.25, 80.0], None),
        ("Memory used", [3.5, 12.25, 80.0], None),
    ],
)
def test_the_whole_name_tells_a_code_from_an_amount(random, name, values, add):
    found = meaning(pd.DataFrame({name: random.choice(list(values), ROWS), "Price": money(random)})).measures
    assert (found[name].add if name in found else "code") == add


def test_a_reason_for_rejection_voids_a_line_but_not_a_batch_with_rejects(random):
    reasons = random.choice([None, "Too dear", "Too late"], ROWS, p=[0.9, 0.05, 0.05])
    frame = pd.DataFrame({"Net Value": money(random), "Reason for Rejection": reasons})
    assert meaning(frame).leave_out == {"Reason for Rejection": ["Too dear", "Too late"]}
    assert meaning(frame.assign(**{"Rejected Qty": random.poisson(2, ROWS)})).leave_out == {}


def journal(random):
    amount, accounts = money(random), random.choice(["Rent", "Freight", "Wages", "Travel", "Fees"], ROWS)
    debits = pd.DataFrame({"Date": days(random), "Account Name": accounts, "Amount": amount})
    return pd.concat([debits, debits.assign(**{"Account Name": "Payables", "Amount": -amount})])


def test_a_balanced_journal_is_totalled_by_account_and_each_account_is_searched(random, analyse):
    frame = journal(random)
    smallest = frame["Account Name"].value_counts().index[-1]
    is_late = (frame["Date"] > "2026-03-01") & np.tile(frame["Account Name"][:ROWS] == smallest, 2)
    frame.loc[is_late, "Amount"] *= 3
    outcome = analyse({"t": frame})
    payables = frame.loc[frame["Amount"] < 0, "Amount"].sum()
    assert f"came to −{-payables:,.0f} for “Payables”" in outcome.summary.replace("\u2060", "")
    assert any(found.where[0].label == smallest for found in outcome.state.scan.insights)


@pytest.mark.parametrize(
    ("accounts", "per"), [([4000, 5000, 6100], "Account No"), ([6000, 6100, 6250], None)]
)
def test_accounts_that_are_only_numbers_are_added_up_only_within_one_range(random, accounts, per):
    frame = pd.DataFrame({"Date": days(random), "Account No": random.choice(accounts, ROWS)})
    assert meaning(frame.assign(Amount=money(random))).measures["Amount"].per == per


def test_a_cost_that_is_written_negative_is_not_added_to_the_margin(random, analyse):
    sales, is_sale = money(random), random.random(ROWS) < 0.8
    frame = pd.DataFrame(
        {"Cost Amount": np.where(is_sale, -0.6, 2.4) * sales, "Sales Amount": sales * is_sale}
    )
    frame["Site"] = random.choice(["East", "West", "Main"], ROWS)
    frame.loc[is_sale & (frame["Site"] == "East"), "Cost Amount"] *= 1.5
    [margin] = [found for found in scanned(frame).insights if found.measure.kind == "margin"][:1]
    east = frame[is_sale & (frame["Site"] == "East")]
    assert margin.inside == pytest.approx((east["Sales Amount"] + east["Cost Amount"]).mean())


def claims(random):
    currency = random.choice(["GBP", "EUR", "JPY"], ROWS)
    rate, paid = pd.Series(currency).map({"GBP": 1, "EUR": 0.85, "JPY": 0.0052}), money(random)
    return pd.DataFrame(
        {
            "Spent Amount": (paid / rate).round(2),
            "Spent Currency": currency,
            "Exchange Rate": rate,
            "Reimbursed Amount": paid,
            "Reimbursed Currency": "GBP",
        }
    )


def test_each_amount_is_in_the_currency_that_is_named_like_it(random, analyse):
    frame = claims(random).drop(columns="Exchange Rate")
    summary = analyse({"t": frame}).summary
    assert summary.startswith(f"Total Reimbursed Amount came to £{frame['Reimbursed Amount'].sum():,.0f}.")
    assert summary.split("Spent Amount came to")[1].split("JPY")[0].count("£") == 0


@pytest.mark.parametrize("power", [1, -1])
def test_a_rate_shows_which_amount_has_been_converted(random, power):
    frame = claims(random).drop(columns="Reimbursed Currency").rename(columns={"Spent Currency": "Currency"})
    found = meaning(frame.assign(**{"Exchange Rate": frame["Exchange Rate"] ** power})).measures
    assert [found[name].per for name in ("Reimbursed Amount", "Spent Amount")] == [None, "Currency"]
    assert next(iter(found)) == "Reimbursed Amount"


def weeks(random, apart=1):
    ends = pd.date_range("2025-01-04", "2026-10-31", freq="W-SAT")[::-1][::apart][::-1]
    frame = pd.MultiIndex.from_product([ends, list("ABCDEF")], names=["Week Ending", "Store"]).to_frame(False)
    return frame.assign(Sales=random.normal(1000, 10, len(frame)).round(2))


@pytest.mark.parametrize(("apart", "october", "september"), [(1, 5, 4), (2, 6, 4)])
def test_a_month_of_five_weeks_is_compared_by_the_week(random, analyse, refresh, apart, october, september):
    frame = weeks(random, apart)
    totals = frame.groupby(frame["Week Ending"].dt.to_period("M"))["Sales"].sum()
    outcome = analyse({"t": frame}, period="2026-10")
    assert outcome.summary.startswith(f"Total Sales was {totals['2026-10']:,.0f} in October 2026. ")
    figures = outcome.values["sales_per_week_in_period"].set_index("which")["total"]
    expected = [totals["2026-10"] / october, totals["2026-09"] / september]
    assert [figures["this"], figures["previous"]] == pytest.approx(expected)
    assert [line for line in refresh(outcome, period="2026-09").run.changes if "per week" not in line][
        1:
    ] == []
    assert outcome.values["why_sales_per_week_moved_parts"].set_index("part")["change"]["volume"] == 0


def test_last_year_s_column_is_compared_with_this_year_s(random, analyse):
    frame = weeks(random).rename(columns={"Sales": "Sales TY"})
    frame["Sales LY"] = (frame["Sales TY"] / 1.25).round(2)
    assert "(25.0%) above Sales LY" in analyse({"t": frame}).summary


def test_the_month_to_date_of_monthly_rows_is_the_month_s_own(random, analyse):
    months = pd.date_range("2025-01-01", periods=12, freq="MS")
    frame = pd.MultiIndex.from_product([months, list("ABC")], names=["Period", "Team"]).to_frame(False)
    frame["MTD Budget"] = random.integers(10, 30, len(frame)) * 10
    frame["MTD Actual"] = frame["MTD Budget"] * 1.1
    frame[["YTD Actual", "YTD Budget"]] = frame.groupby("Team")[["MTD Actual", "MTD Budget"]].cumsum()
    outcome = analyse({"t": frame})
    assert "(10%) above MTD Budget" in outcome.summary and "YTD" not in outcome.summary


def test_an_order_s_status_on_its_first_line_holds_for_all_its_lines(random, tmp_path, analyse):
    orders = pd.DataFrame({"Name": [f"#{1000 + n}" for n in range(ROWS)], "Created at": days(random)})
    orders["Financial Status"] = random.choice(["paid", "refunded"], ROWS, p=[0.9, 0.1])
    orders["Total"] = money(random)
    lines = orders.loc[orders.index.repeat(random.integers(1, 5, ROWS))].copy()
    is_paid = lines["Financial Status"] == "paid"
    lines.loc[lines["Name"].duplicated(), ["Financial Status", "Total"]] = None
    lines["Lineitem name"] = random.choice(["Cap", "Mug", "Tote"], len(lines))
    lines["Lineitem price"] = money(random, len(lines))
    lines.to_csv(tmp_path / "t.csv", index=False)
    summary = analyse(str(tmp_path / "t.csv")).summary
    assert summary.startswith(f"Total came to {lines.loc[is_paid, 'Total'].sum():,.0f}.")
    assert f"has {is_paid.sum():,} rows that count" in summary
    [as_written] = analyse(str(tmp_path / "t.csv"), read=["fill=none"]).state.tables
    assert as_written.columns[2].missing == len(lines) - ROWS


def test_hours_that_are_not_billed_have_no_rate(random):
    billed = random.choice(["Yes", "No"], ROWS)
    rates = random.choice([150, 175, 220], ROWS) * (billed == "Yes")
    frame = pd.DataFrame({"Billable?": billed, "Billable Rate": rates, "Hours": random.integers(1, 9, ROWS)})
    assert meaning(frame).measures["Billable Rate"].missing == [0]


def test_a_search_position_is_weighted_by_impressions(random):
    shown = random.integers(10, 5000, ROWS)
    frame = pd.DataFrame(
        {"Clicks": shown // 30, "Impressions": shown, "Position": (3000 / shown + 1).round(1)}
    )
    assert meaning(frame).measures["Position"].weight == "Impressions"


def test_a_running_balance_sizes_and_fines_are_no_findings(random):
    late = random.integers(1, 40, ROWS)
    sales = pd.DataFrame({"Date": days(random), "Amount": money(random)})
    hotels = pd.DataFrame({"Hotel": np.resize(list("ABCD"), ROWS), "Stars": np.resize([2, 3, 5, 4], ROWS)})
    assert scanned(sales.assign(Balance=sales["Amount"].cumsum())).insights == []
    assert scanned(sales.assign(Covers=random.poisson(sales["Amount"]))).insights == []
    assert scanned(pd.DataFrame({"Days out": late, "Fine": np.maximum(late - 21, 0) / 4})).insights == []
    found = scanned(hotels.assign(Score=hotels["Stars"] + random.normal(0, 1, ROWS))).insights
    assert {each.kind for each in found} == {"subgroup"}


def test_a_recent_change_leads_a_larger_standing_difference(random):
    frame = pd.DataFrame({"Date": days(random, 4000), "Type": random.choice(["Air", "Taxi", "Hotel"], 4000)})
    frame["Amount"] = money(random, 4000) * np.where(frame["Type"] == "Air", 8, 1)
    frame.loc[(frame["Type"] == "Hotel") & (frame["Date"] > "2026-04-01"), "Amount"] *= 2
    first = scanned(frame).insights[0]
    assert (first.kind, first.where[0].label) == ("step", "Hotel")


@pytest.mark.parametrize(
    ("column", "labels", "left_out", "is_apart"),
    [
        ("Type", ["Invoice", "Sales Order", "Estimate"], ["Estimate", "Sales Order"], False),
        ("Statut", ["Bon de commande", "Devis", "Devis envoyé"], ["Devis", "Devis envoyé"], False),
        ("Status", ["Order", "Invoice"], [], False),
        ("Order Status", ["completed", "failed", "pending"], ["failed"], False),
        ("Job Status", ["completed", "failed", "pending"], [], False),
        ("Deletion Indicator", [None, None, "L"], ["L"], False),
        ("Type", ["SI", "SR", "PI"], [], True),
        ("Transaction Type", ["Invoice", "Payment"], [], True),
        ("Payment Type", ["Invoice", "Payment"], [], False),
        ("Category Type", ["Wages", "Taxes", "Superannuation"], [], True),
        ("Cost Type", ["Wages", "Taxes", "Rent", "Travel", "Fuel"], [], False),
        ("Deal Stage", ["Instructed", "Went elsewhere", "Scoping"], [], False),
    ],
)
def test_the_same_money_counts_once(random, column, labels, left_out, is_apart):
    found = meaning(pd.DataFrame({column: random.choice(labels, ROWS), "Total Fee": money(random)}))
    assert found.leave_out.get(column, []) == left_out
    assert found.measures["Total Fee"].per == (column if is_apart else None)


def test_payments_that_are_written_negative_give_what_is_owed(random):
    kinds = random.choice(["Invoice", "Payment"], ROWS)
    frame = pd.DataFrame({"Type": kinds, "Amount": money(random) * np.where(kinds == "Invoice", 1, -0.5)})
    assert meaning(frame).measures["Amount"].per is None


def test_a_pipeline_in_unknown_words_is_asked_about(random, analyse):
    stages = random.choice(["Instructed", "Went elsewhere", "Scoping"], ROWS)
    frame = pd.DataFrame({"Deal ID": [f"D{n}" for n in range(ROWS)], "Stage": stages, "Fee": money(random)})
    [question] = analyse({"t": frame}).run.findings
    assert "may tell won deals from lost" in question.message
    assert (
        analyse({"t": frame}, means=["Stage.won=Instructed", "Stage.lost=Went elsewhere"]).run.findings == []
    )


def test_leave_that_was_granted_is_added_up(random, analyse):
    frame = pd.DataFrame(
        {"Absence Type": random.choice(["Sickness", "Holiday"], ROWS), "Start": days(random)}
    )
    frame["Duration (Days)"] = random.integers(1, 12, ROWS)
    frame["End"] = frame["Start"] + pd.to_timedelta(frame["Duration (Days)"] - 1, "D")
    frame["Status"] = random.choice(["Approved", "Approved", "Declined", "Withdrawn"], ROWS)
    outcome = analyse({"t": frame})
    assert f"came to {frame.loc[frame['Status'] == 'Approved', 'Duration (Days)'].sum():,}" in outcome.summary
    assert "time from" not in outcome.text


@pytest.mark.parametrize("metrics", ["", "metrics: {pieces: {means: All pieces, sql: sum(Quantity)}}"])
def test_a_price_for_a_hundred_is_divided(random, analyse, tmp_path, metrics):
    frame = pd.DataFrame(
        {"Supplier": "Acme", "Quantity": random.integers(1, 9, ROWS), "Net Price": money(random)}
    )
    frame["Price Unit"] = random.choice([1, 100], ROWS)
    (tmp_path / "stated.yaml").write_text(metrics)
    outcome = analyse({"t": frame}, semantics=tmp_path / "stated.yaml")
    with counted_tables(frame) as counted:
        [value] = [m for m in measures_of(counted) if len(m.columns) == 3]
    total = (frame["Quantity"] * frame["Net Price"] / frame["Price Unit"]).sum()
    assert value.name == "value" and "revenue" not in outcome.text
    assert metrics or f"Total value came to {total:,.0f}." in outcome.summary


def test_a_limit_s_flag_and_the_price_list_are_no_findings(random):
    taken, item = random.integers(1, 15, ROWS), random.integers(0, 3, ROWS)
    assert scanned(pd.DataFrame({"Days": taken, "Late": taken > 10})).insights == []
    sales = pd.DataFrame({"Dish": np.array(list("ABC"))[item], "Price": np.array([2.5, 4, 13])[item]})
    assert scanned(sales.assign(Qty=taken, Total=sales["Price"] * taken)).insights == []


def test_an_expense_that_was_not_approved_is_left_out(random):
    frame = pd.DataFrame(
        {"Expense": money(random), "Approved?": random.choice(["Yes", "No", "Pending"], ROWS)}
    )
    assert meaning(frame).leave_out == {"Approved?": ["No"]}
    assert meaning(frame.rename(columns={"Expense": "Loan Amount"})).leave_out == {}


def test_rows_are_dated_by_the_column_that_they_were_chosen_by(random):
    chosen, wait = days(random, 3000), pd.to_timedelta(random.exponential(25, 3000).round(), "D")
    amounts = {"Total": money(random, 3000)}
    assert meaning(pd.DataFrame({"Booked": chosen - wait, "Arrival": chosen} | amounts)).time == "Arrival"
    assert meaning(pd.DataFrame({"Booked": chosen, "Arrival": chosen + wait} | amounts)).time == "Booked"
    pay = {"Period Beginning": chosen, "Pay Date": chosen + pd.Timedelta(days=19)}
    assert meaning(pd.DataFrame(pay | amounts)).time == "Pay Date"


def test_the_headline_can_be_named(random, analyse):
    frame = pd.DataFrame({"Sales": money(random), "Wait": money(random), "Churn": random.random(ROWS) < 0.3})
    summary = analyse({"t": frame}, means=["t.headline=wait"]).summary
    assert summary.startswith(f"Average Wait is {frame['Wait'].mean():.2f}.")


def test_one_of_six_clients_can_stand_out(random):
    client = random.integers(0, 6, 4000)
    chance = np.array([0.45, 0.8, 0.855, 0.85, 0.84, 0.835])[client]
    frame = pd.DataFrame(
        {"client": np.array(list("ABCDEF"))[client], "billable": random.random(4000) < chance}
    )
    assert [found.where[0].label for found in scanned(frame).insights] == ["A"]
