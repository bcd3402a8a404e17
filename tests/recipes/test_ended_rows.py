"""Pipelines and lists of members, whose ended rows count apart. Plain pandas gives the expected figures."""

import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.recipes.wording import languages
from nbagents.discovery.scan.measures import measures_of
from nbagents.errors import InputError
from nbagents.language.phrases import phrases_for
from nbagents.semantics.endings import leaving_of
from planted_effects import counted_tables, scanned
from unfinished_tables import TODAY, deals, german_deals, members

pytestmark = pytest.mark.usefixtures("no_charts")


def small_deals(seed=0, **options):
    """Their totals print in full."""
    frame = deals(np.random.default_rng(seed), **options)
    return frame.assign(Amount=(frame["Amount"] / 100).round())


def parts(frame):
    with counted_tables(frame) as counted:
        return {measure.name: measure.part for measure in measures_of(counted) if measure.part}


def test_a_pipeline_s_won_and_open_amounts_are_apart_and_open_deals_have_no_part_in_its_win_rate(analyse):
    frame = small_deals()
    won, lost = (frame["Stage"].eq(f"Closed {end}") for end in ("Won", "Lost"))
    outcome = analyse({"t": frame})
    assert outcome.summary.startswith(
        f"Total Amount of won deals came to {frame.loc[won, 'Amount'].sum():,.0f}. "
        f"The win rate is {won.sum() / (won | lost).sum():.1%}. "
        f"Total Amount of open deals came to {frame.loc[~won & ~lost, 'Amount'].sum():,.0f}."
    )
    assert f"{frame['Amount'].sum():,.0f}" not in outcome.text and outcome.state.scan.insights == []
    assert "Total Amount of open deals by Stage" in outcome.titles


def test_a_period_has_the_deals_that_closed_in_it_and_kept_steps_follow_the_period(analyse, refresh):
    frame = small_deals()
    won = frame[frame["Stage"] == "Closed Won"]
    outcome = analyse({"t": frame}, period="2026-05")
    for month, name in (("2026-05", "May"), ("2026-06", "June")):
        closed = won["Close Date"].dt.to_period("M")
        assert f"was {won.loc[closed == month, 'Amount'].sum():,.0f} in {name} 2026" in outcome.summary
        assert f"won deals came to {won.loc[closed <= month, 'Amount'].sum():,.0f}." in outcome.summary
        assert "open deals" not in outcome.text
        if name == "May":
            (outcome.folder.path / "report.md").write_text(f"{outcome.markdown}\nSigned.\n", encoding="utf-8")
            outcome = refresh(outcome, period="2026-06")
    assert "Signed." in outcome.text


def test_won_amounts_without_a_closing_date_are_not_followed_over_time(analyse):
    outcome = analyse({"t": small_deals().drop(columns="Close Date")})
    assert not any("over time" in title for title in outcome.titles) and outcome.state.scan.insights == []


@pytest.mark.parametrize(
    ("key", "column", "labels", "won", "decided"),
    [
        ("Deal ID", "Status", ["Open", "Won", "Lost"], ["Won"], 2),
        ("ID", "dealstage", ["closed won", "closed lost", "demo completed"], ["closed won"], 2),
        ("Quote No", "Status", ["Sent", "Accepted", "Declined", "Expired"], ["Accepted"], 3),
        ("Job Ref", "Status", ["Live", "Placed", "Filled by competitor", "Client withdrew"], ["Placed"], 3),
        ("Order No", "Status", ["Placed", "Shipped", "Lost"], None, 0),
        ("Match No", "Result", ["Won", "Lost", "Drawn"], None, 0),
        ("Quote #", "Outcome", ["Won", "Lost - price", "No response"], ["Won"], 2),
        ("Claim No", "Status", ["Open", "Accepted", "Declined"], None, 0),
        ("Issue ID", "Status", ["Done", "Won't Do", "Lost data"], None, 0),
        ("Order ID", "Item", ["Won ton soup", "Lost Lake ale", "Tea"], None, 0),
    ],
)
def test_which_tables_are_pipelines(key, column, labels, won, decided):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({key: [f"K{n}" for n in range(90)], column: random.choice(labels, 90)})
    found = parts(frame.assign(Amount=random.gamma(4, 90, 90).round(2)))
    assert (found["amount_won"].labels if found else None) == won
    assert (len(found["win_rate"].labels) if found else 0) == decided


def test_a_german_pipeline_is_dated_by_its_closing():
    assert parts(german_deals(np.random.default_rng(0)))["betrag_won"].date.column == "Abschluss"


def test_those_who_left_are_no_part_of_today_s_figures(analyse):
    frame = members(np.random.default_rng(0), 900)
    stay = frame[frame["Churn Date"].isna()]
    assert analyse({"t": frame}).summary.startswith(
        f"The share who have left is {1 - len(stay) / len(frame):.1%}. "
        f"The number who have not left is {len(stay)}. "
        f"Total MRR of those who have not left came to {stay['MRR'].sum():,}."
    )


@pytest.mark.parametrize("has_status", [False, True])
def test_a_period_has_its_leavers_and_joiners_and_those_who_left_later_are_still_there(analyse, has_status):
    frame = members(np.random.default_rng(0), 900)
    frame = (
        frame.assign(Status=np.where(frame["Churn Date"].isna(), "Active", "Churned"))
        if has_status
        else frame
    )
    joined, left = (frame[name].dt.to_period("M") for name in ("Signup Date", "Churn Date"))
    stay = frame[(joined <= "2026-03") & ~(left <= "2026-03")]
    summary = analyse({"t": frame}, period="2026-03").summary
    assert summary.startswith(f"The number of leavers was {(left == '2026-03').sum()} in March 2026")
    assert f"The number of joiners was {(joined == '2026-03').sum()} in March 2026" in summary
    assert f"who have not left is {len(stay)}. " in summary and f"came to {stay['MRR'].sum():,}." in summary


def test_a_month_without_leavers_counts_as_zero(analyse):
    frame = members(np.random.default_rng(0), 400)
    frame.loc[
        frame["Churn Date"].dt.to_period("M").isin(pd.PeriodIndex(["2026-01", "2026-03"], "M")), "Churn Date"
    ] = None
    outcome = analyse({"t": frame}, period="2026-03")
    assert outcome.summary.startswith("The number of leavers was 0 in March 2026")
    assert outcome.values["leavers_by_month"]["total"].eq(0).sum() == 2


def test_a_status_counts_the_leavers_who_lack_a_date(analyse):
    frame = members(np.random.default_rng(0), 900).rename(columns={"MRR": "Monthly Fee"})
    frame["Status"] = np.where(frame["Churn Date"].isna(), "Active", "Cancelled")
    frame.loc[::7, "Churn Date"] = None
    assert f"have not left is {frame['Status'].eq('Active').sum()}." in analyse({"t": frame}).summary


@pytest.mark.parametrize(
    ("names", "later", "has_leavers"),
    [
        (("Employee No", "Start Date", "End Date"), 0, True),
        (("Employee No", "Hired", "Leave Start Date"), 0, False),
        (("Tenant ID", "Move In", "Move Out"), 0, True),
        (("Member ID", "Eintritt", "Austritt"), 0, True),
        (("Customer ID", "Start Date", "End Date"), 365, False),
        (("Customer ID", "Start Date", "Trial End Date"), 0, False),
        (("Order ID", "Order Date", "Cancelled Date"), 0, False),
    ],
)
def test_which_dates_are_of_leaving(names, later, has_leavers):
    frame = members(np.random.default_rng(0), 300)[["Customer ID", "Signup Date", "Churn Date"]]
    frame["Churn Date"] += pd.Timedelta(days=later)
    assert ("leavers" in parts(frame.set_axis(names, axis=1).iloc[:, ::-1])) == has_leavers


@pytest.mark.parametrize(
    ("name", "labels", "left"),
    [
        ("Status", ["Active", "Retired", "Resigned"], {"Retired", "Resigned"}),
        ("is_active", [1, 0], {0}),
        ("Has Left", ["Yes", "No"], {"Yes"}),
        ("IsActiveMember", [1, 0], None),
        ("Left handed", ["Yes", "No"], None),
        ("Retired", ["Yes", "No"], None),
        ("Smoking status", ["Current", "Former"], None),
        ("Employment Status", ["Employed", "Unemployed", "Retired"], None),
        ("Activity level", ["Active", "Inactive"], None),
    ],
)
def test_which_columns_say_who_has_left(name, labels, left):
    frame = pd.DataFrame({"Customer ID": [f"C{n}" for n in range(60)], name: np.resize(labels, 60)})
    with counted_tables(frame) as counted:
        leaving = leaving_of(counted, *counted.backend.tables.values())
    assert (leaving and set(leaving.labels)) == left


@pytest.mark.parametrize("seed", range(6))
def test_a_growing_base_a_new_plan_and_notices_are_no_findings(seed):
    frame = members(np.random.default_rng(seed), 4000, notice=60 * (seed % 2))
    is_new = (frame["Signup Date"] > TODAY - pd.Timedelta(days=150)) & (frame.index % 2 == 0)
    frame.loc[is_new, "Plan"] = "Flex"
    found = scanned(frame.drop(columns="MRR")).insights
    assert {insight.measure.name for insight in found} == {"joiners"}


@pytest.mark.parametrize(("plans", "where"), [(["Basic", "Plus", "Pro"], []), (["Plus"], ["Plus"])])
def test_a_wave_of_leavers_is_found_by_the_day_they_left(analyse, plans, where):
    random = np.random.default_rng(0)
    frame, month = members(random, 4000), pd.Timestamp("2026-04-01")
    there = (frame["Signup Date"] < month) & ~(frame["Churn Date"] < month) & frame["Plan"].isin(plans)
    going = there & (random.random(len(frame)) < 0.2)
    frame.loc[going, "Churn Date"] = month + pd.to_timedelta(random.integers(0, 30, going.sum()), "D")
    outcome = analyse({"t": frame})
    first = next(insight for insight in outcome.state.scan.insights if insight.time)
    assert (first.kind, first.measure.name, [c.label for c in first.where]) == ("burst", "leavers", where)
    assert abs(pd.Timestamp(first.start) - month).days < 7 and "spiked" in outcome.markdown.splitlines()[0]
    [change] = [table for name, table in outcome.values.items() if name.endswith("burst_change")]
    assert change.set_index("phase").loc["earlier", "periods"] == 6


def test_cancelled_deals_are_lost_and_the_actual_figures_lead_the_estimates(analyse):
    frame = small_deals().drop(columns="Probability")
    won, is_open = frame["Stage"].eq("Closed Won"), ~frame["Stage"].str.startswith("Closed")
    frame = frame.rename(columns={"Amount": "Est. Revenue", "Close Date": "Actual Close Date"})
    frame.insert(0, "Est. Close Date", frame["Created Date"] + pd.Timedelta(days=60))
    frame["Actual Close Date"] = frame["Actual Close Date"].where(~is_open)
    frame["Actual Revenue"] = (frame["Est. Revenue"] * 0.9 * won).round().where(~is_open)
    frame["Status Reason"] = np.select(
        [won, is_open, frame.index % 2 == 0], ["Won", "Open", "Canceled"], "Price"
    )
    outcome = analyse({"t": frame})
    assert outcome.summary.startswith(
        f"Total Actual Revenue of won deals came to {frame['Actual Revenue'].sum():,.0f}. "
        f"The win rate is {won[~is_open].mean():.1%}. Total Est. Revenue of open deals"
    )
    assert "for each month of Actual Close Date" in str(outcome.plan)
    assert "Est. Revenue is also listed" in repr(outcome.run)
    assert outcome.state.scan.insights == []


def test_columns_that_restate_a_deal_s_dates_or_stage_make_no_finding():
    frame = small_deals(3, rows=3000)
    frame["Fiscal Period"] = frame["Close Date"].dt.to_period("Q").dt.strftime("Q%q-%Y")
    frame["Age"] = (frame["Close Date"].clip(upper=TODAY) - frame["Created Date"]).dt.days
    frame["Expected close"] = frame["Created Date"] + pd.Timedelta(days=45)
    frame["Created Date"] += pd.to_timedelta(np.random.default_rng(0).integers(8, 18, len(frame)), "h")
    assert scanned(frame.iloc[:, ::-1]).insights == []


def test_cancelled_members_and_a_firm_s_own_word_are_leavers_but_notices_are_not(analyse):
    frame = members(np.random.default_rng(0), 900, notice=90).rename(columns={"MRR": "Instalment Amount"})
    left = frame["Churn Date"] <= TODAY
    kinds = [left & (frame.index % 3 == 0), left, frame["Churn Date"].notna()]
    frame["Status"] = np.select(kinds, ["Defaulter", "Cancelled", "Not renewing"], "Live")
    outcome = analyse({"t": frame})
    assert f"who have not left is {(~left).sum()}. " in outcome.summary
    assert f"came to {frame.loc[~left, 'Instalment Amount'].sum():,}." in outcome.summary
    assert outcome.values["leavers_by_month"]["total"].sum() == left.sum()


def test_monthly_and_yearly_prices_are_not_added(analyse):
    frame = members(np.random.default_rng(0), 900).rename(columns={"Customer ID": "id", "MRR": "Amount"})
    frame["Status"] = np.where(frame["Churn Date"].isna(), "active", "canceled")
    frame["Interval"] = np.where(frame.index % 4 == 0, "year", "month")
    frame["Amount"] *= np.where(frame["Interval"] == "year", 10, 1)
    totals = frame[frame["Status"] == "active"].groupby("Interval")["Amount"].sum()
    summary = analyse({"t": frame}).summary
    assert f"came to {totals['month']:,} for “month” and {totals['year']:,} for “year”" in summary


def test_an_amount_that_is_zero_for_leavers_has_no_caveat_and_no_earlier_figure(analyse):
    frame = members(np.random.default_rng(0), 400)
    frame["MRR"] *= frame["Churn Date"].isna()
    outcome = analyse({"t": frame}, period="2026-03")
    assert "still listed" not in repr(outcome.run) and "Total MRR" not in outcome.text


def test_a_month_without_a_joiner_has_its_leavers(analyse):
    frame = members(np.random.default_rng(0), 900)
    frame = frame[frame["Signup Date"] < "2026-06-20"]
    left = frame["Churn Date"].dt.to_period("M").eq("2026-07").sum()
    assert f"The number of leavers was {left} in July 2026" in analyse({"t": frame}, period="2026-07").summary


def test_a_quarter_in_which_the_export_ends_is_not_compared(analyse):
    random = np.random.default_rng(0)
    hired = pd.Series(pd.Timestamp("2026-11-30") - pd.to_timedelta(random.integers(0, 3000, 600), "D"))
    left = hired + pd.to_timedelta(random.exponential(9000, 600).round(), "D")
    frame = pd.DataFrame({"Employee ID": [f"E{n}" for n in range(600)], "Hired": hired})
    frame["Leaving Date"] = left.where(left <= "2026-11-30")
    assert analyse({"t": frame}).values["leavers_by_quarter"]["partial"].iloc[-1] == 1


def test_a_zero_date_is_no_leaving_date(analyse, tmp_path):
    frame = members(np.random.default_rng(0), 300)
    frame.to_csv(tmp_path / "t.csv", index=False, na_rep="0000-00-00")
    assert f"have not left is {frame['Churn Date'].isna().sum()}." in analyse(tmp_path / "t.csv").summary


@pytest.mark.parametrize("language", sorted(set(languages()) - {"en"}))
def test_each_language_s_words_pass_the_audit(analyse, language):
    frame = members(np.random.default_rng(0), 300).drop(columns="Plan")
    outcome = analyse({"t": frame}, language=language, period="2026-03")
    assert phrases_for(language, "recipes")["heading.left_rows"] in outcome.text


def test_stages_that_code_does_not_know_can_be_stated_and_recognition_can_be_turned_off(analyse, refresh):
    frame = small_deals()
    won = frame["Stage"] == "Closed Won"
    own_words = frame.assign(Stage=frame["Stage"].replace({"Closed Won": "Inked", "Closed Lost": "Gone"}))
    outcome = analyse({"t": own_words}, means=["Stage.won=inked", "Stage.lost=Gone"])
    assert f"won deals came to {frame.loc[won, 'Amount'].sum():,.0f}." in outcome.summary
    assert outcome.state.semantics.of("t").closed_on == "Close Date"
    outcome = analyse({"t": frame}, means=["Stage.won=none"])
    assert f"Total Amount came to {frame['Amount'].sum():,.0f}." in outcome.summary


@pytest.mark.parametrize(
    ("item", "message"), [("Stage.won=Inkd", "holds only"), ("Stage.won=Inked", "both `won` and `lost`")]
)
def test_a_mistyped_or_half_stated_pipeline_is_refused(analyse, item, message):
    frame = small_deals().replace({"Closed Won": "Inked", "Closed Lost": "Gone"})
    with pytest.raises(InputError, match=message):
        analyse({"t": frame}, means=[item])


def test_a_label_taken_off_a_list_stays_open_and_a_new_one_is_added(analyse, refresh):
    frame = small_deals()
    lost = frame.index[frame["Stage"] == "Closed Lost"]
    frame.loc[lost[::3], "Stage"] = "Lost contact"
    outcome = refresh(analyse({"t": frame}), means=["Stage.lost=Closed Lost"])
    assert outcome.state.semantics.of("t").lost == {"Stage": ["Closed Lost"]}
    frame.loc[lost[1::3], "Stage"] = "Lost on price"
    again = analyse({"t": frame}, means=["Stage.lost=Closed Lost", "Stage.count=Lost contact"])
    assert again.state.semantics.of("t").lost == {"Stage": ["Closed Lost", "Lost on price"]}


def test_leavers_can_be_stated_in_any_table(analyse):
    frame = pd.DataFrame({"Ref": [f"K{n}" for n in range(60)], "Mode": np.resize(["On", "On", "Off"], 60)})
    assert "The number who have not left is 40." in analyse({"t": frame}, means=["Mode.left=Off"]).summary
