"""Ordinary exports whose obvious reading is wrong. The expected figures come from plain pandas."""

import calendar

import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.scan.measures import measures_of
from nbagents.sources.name_meanings import words_in
from planted_effects import counted_tables, scanned
from unfinished_tables import subscriptions

pytestmark = pytest.mark.usefixtures("no_charts")
FIRST = pd.Timestamp("2025-01-01")


def days(random, rows, span=700):
    return FIRST + pd.to_timedelta(np.sort(random.integers(0, span, rows)), "D")


def claims(rows=2000):
    random = np.random.default_rng(0)
    parts, labour = (random.gamma(4, 20, rows).round(2) for _ in range(2))
    claimed = days(random, rows)
    return pd.DataFrame(
        {
            "Claim Date": claimed,
            "Purchase Date": claimed - pd.to_timedelta(random.integers(5, 730, rows), "D"),
            "Product": random.choice(["A", "B", "C"], rows),
            "Parts Cost": parts,
            "Labour Cost": labour,
            "Total Claim": parts + labour,
        }
    )


def test_a_total_of_costs_leads_and_has_no_margin(analyse):
    outcome = analyse({"t": claims()})
    assert outcome.summary.startswith("Total Claim came to") and "margin" not in outcome.text


@pytest.mark.parametrize(
    ("amount", "other", "has_margin"),
    [("Amount", "Grant", False), ("Amount", "Customer", True), ("Sales", "Region", True)],
)
def test_only_a_sale_has_a_margin(amount, other, has_margin):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({other: random.choice(["A", "B", "C"], 900), amount: random.normal(200, 5, 900)})
    frame["Cost"] = frame[amount] * random.uniform(0.5, 0.6, 900) * np.where(frame[other] == "A", 1.5, 1)
    with counted_tables(frame) as counted:
        assert any(measure.kind == "margin" for measure in measures_of(counted)) == has_margin


def test_a_span_in_an_export_by_its_end_has_no_trend():
    assert scanned(claims()).insights == []


def spend(last_month):
    months = pd.period_range("2024-04", last_month, freq="M")
    rows = [
        (month.year + (month.month > 3), calendar.month_name[month.month], kind, 1000.0 + place + len(kind))
        for place, month in enumerate(months)
        for kind in ("Cloud", "Licences", "Telecoms")
    ]
    return pd.DataFrame(rows, columns=["Fiscal Year", "Month", "Category", "Spend"])


@pytest.mark.parametrize("last_month", ["2026-12", "2027-02"])
def test_a_fiscal_year_that_lacks_months_is_not_compared(analyse, last_month):
    outcome = analyse({"t": spend(last_month)})
    assert (
        "Fiscal Year 2027 lacks some values of Month" in repr(outcome.run) and "in 2026" not in outcome.text
    )


@pytest.mark.parametrize("last_month", ["2027-03", "2027-05"])
def test_whole_fiscal_years_are_compared(analyse, last_month):
    outcome = analyse({"t": spend(last_month)})
    assert "in 2027, up" in outcome.text and "lacks some values" not in repr(outcome.run)


@pytest.mark.parametrize(
    ("name", "is_quotient"),
    [
        ("Cost / conv.", True),
        ("revenue/employee", True),
        ("Kosten/Stück", True),
        ("Profit/Loss", False),
        ("Sales/Orders", False),
        ("Amount w/ tax", False),
    ],
)
def test_a_slash_may_divide(name, is_quotient):
    assert ("per" in words_in(name)) == is_quotient


def campaigns():
    random, rows = np.random.default_rng(0), []
    sizes = {"Brand": 200, "Generic": 600, "Rival": 100, "Banner": 150, "Video": 170, "Shop": 350}
    for day in pd.date_range(FIRST, periods=334):
        for place, (name, size) in enumerate(sizes.items()):
            clicks = random.poisson(size)
            cost = round(clicks * random.normal(0.5 + place % 3 / 2, 0.04), 2)
            won = 1 + random.binomial(clicks, 0.012 if name == "Generic" and day.month > 9 else 0.04)
            rows.append((day, name, "Search" if place < 3 else "Display", clicks, cost, won, cost / won))
    return pd.DataFrame(
        rows, columns=["Day", "Campaign", "Type", "Clicks", "Cost", "Conversions", "Cost / conv."]
    )


def test_a_campaign_s_collapse_leads_and_its_ratio_is_not_totalled(analyse):
    outcome = analyse({"t": campaigns()})
    first = outcome.state.scan.insights[0]
    assert (first.kind, first.start, first.where[-1].label) == ("step", "2025-10-01", "Generic")
    assert "Total Cost / conv." not in outcome.text


def test_an_amount_in_one_currency_leads_those_in_several(analyse):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"Date": days(random, 900), "Currency": random.choice(["GBP", "JPY"], 900)})
    frame["Amount"] = (random.gamma(4, 20, 900) * frame["Currency"].map({"GBP": 1, "JPY": 190})).round()
    frame["Paid Amount (GBP)"] = (frame["Amount"] / frame["Currency"].map({"GBP": 1, "JPY": 190})).round(2)
    total = frame.loc[frame["Date"].dt.to_period("M") == "2026-06", "Paid Amount (GBP)"].sum()
    assert f"(GBP) was £{total:,.0f} in June 2026" in analyse({"t": frame}, period="2026-06").summary


def test_a_meter_s_unsearched_readings_are_not_called_calm(analyse):
    random, months = np.random.default_rng(0), pd.date_range(FIRST, periods=20, freq="MS")
    meters = [
        pd.DataFrame({"Meter": f"M{n}", "Date": months, "Reading": random.integers(900, 1100, 20).cumsum()})
        for n in range(6)
    ]
    outcome = analyse({"t": pd.concat(meters)}, {"measures": {"Reading": {"add": "last"}}})
    assert "did not look for changes in Reading" in outcome.summary and "stands out" not in outcome.text


def test_a_fixed_share_of_basic_pay_does_not_explain_gross_pay():
    random = np.random.default_rng(0)
    basic, extra = random.normal(4000, 700, 2000).round(), random.gamma(2, 100, 2000).round()
    frame = pd.DataFrame({"Gross Pay": basic + extra, "Basic Pay": basic, "Pension": basic * 0.05})
    assert scanned(frame).insights == []


def subscribers():
    frame = subscriptions(np.random.default_rng(4), 4000)
    frame["Status"] = frame["Status"].replace("Cancelled", "Churned")
    return frame.assign(MRR=frame["Plan"].map({"Basic": 19, "Plus": 49, "Pro": 99}))


@pytest.mark.parametrize("is_flagged", [False, True])
def test_the_recurring_revenue_of_those_who_left_is_kept_apart(analyse, is_flagged):
    frame = subscribers()
    live, listed = frame.loc[frame["Status"] == "Active", "MRR"].sum(), frame["MRR"].sum()
    frame = frame.assign(Churned=frame.pop("Status").eq("Churned")) if is_flagged else frame
    outcome = analyse({"t": frame})
    assert f"{live:,}" in outcome.summary and f"{listed:,}" not in outcome.text


def test_a_cost_that_rose_is_not_told_as_a_fall(analyse):
    random, lines = np.random.default_rng(0), {"Sales": 9000, "Rent": 2000, "Wages": 4000, "Travel": 500}
    sides = dict.fromkeys(lines, "Expense") | {"Sales": "Revenue"}
    rows = [
        (month, site, name, sides[name], round(random.normal(size, size / 20)))
        for month in pd.date_range(FIRST, periods=24, freq="MS")
        for site in ("North", "South", "East")
        for name, size in lines.items()
    ]
    frame = pd.DataFrame(rows, columns=["Month", "Site", "Account Name", "Account Type", "Amount"])
    is_later = frame["Account Name"].eq("Travel") & frame["Month"].ge("2026-08-01")
    frame.loc[is_later, "Amount"] *= 3
    outcome = analyse({"t": frame})
    assert "“Travel” stepped up" in outcome.text
    assert f"was {frame.loc[is_later, 'Amount'].mean():,.1f} between" in outcome.summary


@pytest.mark.parametrize("seed", range(3))
def test_the_time_until_leaving_has_no_trend_by_the_date_of_joining(seed):
    random = np.random.default_rng(seed)
    joined = days(random, 5000, 1400)
    left = joined + pd.to_timedelta(random.exponential(900, 5000).round() + 1, "D")
    frame = pd.DataFrame({"Signup Date": joined, "Churn Date": left.where(left <= joined.max())})
    assert scanned(frame).insights == []


@pytest.mark.parametrize(
    ("name", "kinds"), [("Paid Amount", []), ("Hours", ["subgroup"]), ("Ad Spend", ["relation"])]
)
def test_two_sizes_of_one_row_rising_together_is_no_news(name, kinds):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"Amount": random.gamma(4, 50, 3000), "Site": random.choice(list("ABC"), 3000)})
    frame[name] = frame["Amount"] * random.uniform(0.1, 1, 3000)
    frame["Failed"] = random.random(3000) < np.where((frame["Site"] == "A") & (name == "Hours"), 0.17, 0.04)
    assert [found.kind for found in scanned(frame).insights] == kinds


def test_a_helpdesk_s_period_has_its_tickets_and_the_time_to_solve_them(analyse):
    random = np.random.default_rng(0)
    created = days(random, 900)
    frame = pd.DataFrame({"Ticket ID": [f"T{n}" for n in range(900)], "Created": created})
    frame["Solved"] = created + pd.to_timedelta(random.integers(0, 6, 900), "D")
    frame["First reply (min)"] = random.gamma(3, 15, 900).round()
    summary = analyse({"t": frame}, period="2026-06").summary
    assert f"The number of tickets was {(created.to_period('M') == '2026-06').sum()} in June 2026" in summary
    assert summary.count("placed in time") == 1 and "Average time from Created to Solved is" in summary


def test_what_was_produced_is_compared_with_what_was_planned(analyse):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"Date": pd.date_range(FIRST, periods=181), "Planned Qty": random.choice([90, 110], 181)}
    )
    frame["Produced Qty"] = frame["Planned Qty"] - random.integers(0, 9, 181)
    frame["Scrap Qty"] = random.integers(0, 4, 181)
    gap = (frame["Planned Qty"] - frame["Produced Qty"]).sum()
    assert f"Produced Qty is {gap} (" in analyse({"t": frame}).summary


def test_a_dearer_plan_s_higher_mrr_is_no_finding():
    frame = subscribers().drop(columns="Status")
    frame["Seats"] = frame["MRR"] // 10 * np.random.default_rng(0).integers(1, 5, len(frame))
    scan = scanned(frame.assign(MRR=frame["Seats"] * 12 + frame["MRR"]))
    assert scan.insights == [] and [path.column for path in scan.unjudged] == ["Plan"]


@pytest.mark.parametrize("is_of_the_line", [False, True])
def test_a_price_is_multiplied_by_its_quantity_once(analyse, is_of_the_line):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"date": days(random, 600), "quantity": random.choice([1, 1, 1, 2, 3], 600)})
    each = random.choice([10, 20, 40], 600)
    frame["item-price"] = each * (frame["quantity"] if is_of_the_line else 1)
    assert f"came to {(each * frame['quantity']).sum():,}." in analyse({"t": frame}).summary


def test_a_period_has_both_sides_of_a_bank_statement(analyse):
    random = np.random.default_rng(0)
    frame, is_out = pd.DataFrame({"Date": days(random, 2000)}), random.random(2000) < 0.6
    frame["Paid out"] = pd.Series(random.integers(5, 90, 2000)).where(is_out)
    frame["Paid in"] = pd.Series(random.integers(5, 120, 2000)).where(~is_out)
    june = frame[frame["Date"].dt.to_period("M") == "2026-06"]
    summary = analyse({"t": frame}, period="2026-06").summary
    assert all(f"Total {side} was {june[side].sum():,.0f} in June" in summary for side in frame.columns[1:])


@pytest.mark.parametrize(
    ("name", "lowest", "add"),
    [
        ("Calls Offered", 100, "sum"),
        ("Quote Value (£)", 100, "sum"),
        ("Quote Amount", 100, "sum"),
        ("Storno Quote", 10, "mean"),
        ("Rent Charged", 900, "sum"),
        ("Supply point", 1_200_023_305_000, None),
    ],
)
def test_how_a_column_adds_up(name, lowest, add):
    frame = pd.DataFrame({name: np.random.default_rng(0).integers(0, 40, 300) * 3 + lowest})
    with counted_tables(frame) as counted:
        assert next((m.add for m in measures_of(counted) if m.kind == "column"), None) == add


@pytest.mark.parametrize("label", ["DNA", "Did Not Attend"])
def test_missed_appointments_are_searched(label):
    random = np.random.default_rng(0)
    clinic = random.choice(["Skin", "Physio", "Eyes"], 3000)
    is_missed = random.random(3000) < np.where(clinic == "Physio", 0.2, 0.07)
    status = np.where(is_missed, label, random.choice(["Attended", "Cancelled"], 3000, p=[0.9, 0.1]))
    [found] = scanned(pd.DataFrame({"Clinic": clinic, "Status": status})).insights
    assert (found.measure.labels, found.where[0].label) == ([label], "Physio")


def test_negative_discounts_refunds_and_a_limit_for_rejects_make_no_finding():
    random = np.random.default_rng(0)
    kind, size = random.choice(["Payment", "Refund"], 3000, p=[0.95, 0.05]), random.choice([4, 9], 3000)
    sales = pd.DataFrame(
        {"Event": kind, "Sales": random.gamma(9, 1, 3000) * np.where(kind == "Refund", -1, 1)}
    )
    sales = sales.assign(Size=np.where(size > 4, "L", "S"), Discounts=-size * random.random(3000))
    lots = pd.DataFrame({"Defect rate": random.gamma(2, 1, 3000)})
    lots["Result"] = np.where(lots["Defect rate"] > 4, "Rejected", "Accepted")
    assert scanned(sales).insights == scanned(lots).insights == []


def test_the_wild_averages_of_small_rows_are_no_turn():
    random = np.random.default_rng(0)
    sessions = random.lognormal(4, 1.5, 5000).round() + 1
    frame = pd.DataFrame({"Sessions": sessions, "Average time": random.normal(60, 60 / np.sqrt(sessions))})
    assert scanned(frame).insights == []


def test_payouts_are_not_netted_against_sales(analyse):
    random = np.random.default_rng(0)
    kind = random.choice(["Payment", "Payment Refund", "General Withdrawal"], 600, p=[0.9, 0.05, 0.05])
    gross = random.integers(10, 90, 600) * np.select(
        [kind == "Payment", kind == "Payment Refund"], [1, -1], -15
    )
    frame = pd.DataFrame(
        {"Date": days(random, 600), "Type": kind, "Gross": gross, "Fee": -(gross.clip(0) // 30)}
    )
    outcome = analyse({"t": frame.assign(Net=frame["Gross"] + frame["Fee"])})
    assert f"Total Gross came to {gross[kind != 'General Withdrawal'].sum():,}." in outcome.summary


def test_an_order_s_total_on_its_first_line_leads_and_is_not_credited_to_that_line_s_item(analyse):
    random = np.random.default_rng(0)
    order = np.sort(random.integers(0, 700, 1200))
    frame = pd.DataFrame(
        {"Name": [f"#{n}" for n in order], "Lineitem name": random.choice(["Soap", "Lamp"], 1200)}
    )
    is_first, is_refunded = ~frame["Name"].duplicated(), order % 20 == 0
    total = (
        frame["Lineitem name"].map({"Soap": 4, "Lamp": 40}).groupby(order).transform("sum").where(is_first)
    )
    frame["Status"] = pd.Series(np.where(is_refunded, "refunded", "paid")).where(is_first)
    outcome = analyse({"t": frame.assign(**{"Refunded Amount": total * is_refunded, "Total": total})})
    assert outcome.summary.startswith(f"Total came to {total[~is_refunded].sum():,.0f}. The table")
    assert "Lineitem name" not in "".join(outcome.titles)


def test_a_cloud_bill_s_usage_stays_in_its_units_and_so_does_its_rate(analyse):
    random = np.random.default_rng(0)
    unit = pd.Series(random.choice(["Hrs", "GB", "Requests"], 900))
    used = random.gamma(9, 9, 900).round(2) * unit.map({"Hrs": 1, "GB": 9, "Requests": 900})
    rate = unit.map({"Hrs": 0.2, "GB": 0.02, "Requests": 0.0002})
    frame = pd.DataFrame(
        {"item/UsageAmount": used, "pricing/unit": unit, "item/Rate": rate, "item/Cost": used * rate}
    )
    outcome = analyse({"t": frame})
    measures = outcome.state.semantics.tables["t"].measures
    assert measures["item/UsageAmount"].per == measures["item/Rate"].per == "pricing/unit"
    assert outcome.summary.startswith("Total item/Cost came to")


def test_a_stock_list_s_value_is_totalled_and_not_followed_by_last_receipt(analyse):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"SKU": [f"SK-{n}" for n in range(60)], "Stock Value": random.integers(50, 900, 60)})
    outcome = analyse({"t": frame.assign(**{"Last Received": days(random, 60)})})
    assert f"Total Stock Value came to {frame['Stock Value'].sum():,}." in outcome.summary
    assert "over time" not in "".join(outcome.titles)


def test_a_distribution_within_one_unit_names_it(analyse):
    random = np.random.default_rng(0)
    unit = random.choice(["mg/l", "NTU"], 400, p=[0.7, 0.3])
    frame = pd.DataFrame(
        {"Result": random.gamma(9, 1, 400).round(2) * np.where(unit == "NTU", 0.1, 9), "Units": unit}
    )
    assert "The median of Result for Units “mg/l” is" in analyse({"t": frame}).text


@pytest.mark.parametrize("order", ["oldest first", "newest first", "two accounts"])
def test_a_bank_statement_has_its_closing_balance(analyse, order):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"Date": days(random, 900, 200), "Amount": random.integers(-90, 95, 900)})
    frame["Account"] = random.choice(["Main", "Savings"], 900) if order == "two accounts" else "Main"
    frame["Balance"] = 5000 + frame.groupby("Account")["Amount"].cumsum()
    closing = frame.loc[frame["Date"] < "2025-06-01", "Balance"].iloc[-1]
    frame = frame[::-1].reset_index(drop=True) if order == "newest first" else frame
    summary = analyse({"t": frame}, period="2025-05").summary
    assert (
        f"Balance stood at {closing:,} " in summary if order != "two accounts" else "stood at" not in summary
    )


@pytest.mark.parametrize(("code", "printed"), [("EUR", "€"), ("eur", "")])
def test_a_column_with_one_currency_gives_the_amounts_their_unit(analyse, code, printed):
    frame = pd.DataFrame({"Amount": np.random.default_rng(0).integers(5, 90, 200), "Currency": code})
    assert f"came to {printed}{frame['Amount'].sum():,}." in analyse({"t": frame}).summary
