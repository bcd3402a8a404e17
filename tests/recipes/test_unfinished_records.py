"""A report doesn't tell the youth of the latest records as an improvement."""

import numpy as np
import pandas as pd
import pytest

from planted_effects import scanned
from unfinished_tables import FIRST, churn_flags, deals, invoices

pytestmark = pytest.mark.usefixtures("no_charts")
CAVEAT = "Recent rows have not all had time to end, so they can't be compared with older ones on Churned"


def test_churn_by_date_of_joining_gets_no_trend(analyse):
    outcome = analyse({"t": churn_flags(np.random.default_rng(1))})
    assert CAVEAT in outcome.text and CAVEAT not in outcome.summary
    assert [step.recipe.name for step in outcome.plan.steps] == ["overview", "overview", "breakdown"]


def test_a_period_has_its_joiners_and_not_the_share_of_them_who_have_left(analyse):
    frame = churn_flags(np.random.default_rng(1))
    outcome = analyse({"t": frame}, period="2026-07")
    joined = frame["Signup Date"].dt.to_period("M").eq("2026-07").sum()
    assert outcome.summary.startswith(f"The number of joiners was {joined} in July 2026")
    assert "percentage points" not in outcome.summary


@pytest.mark.parametrize("unpaid", [0, np.nan])
def test_an_amount_that_recent_rows_have_yet_to_get_gives_way_in_a_period(analyse, unpaid):
    frame = invoices(np.random.default_rng(1)).drop(columns="Amount Due").rename(columns={"Amount": "Billed"})
    frame.insert(0, "Amount Paid", frame["Billed"].where(frame["Status"] == "Paid", unpaid))
    outcome = analyse({"t": frame}, period="2026-07")
    billed = frame.loc[frame["Invoice Date"].dt.to_period("M") == "2026-07", "Billed"].sum()
    assert outcome.summary.startswith(f"Total Billed was {billed:,.0f} in July 2026")
    assert "Amount Paid was" not in outcome.text and "comes from Status" not in outcome.text


@pytest.mark.parametrize("names", [("Start", "Logged"), ("Logged", "Start")])
def test_an_export_by_one_date_has_no_dip_at_an_edge_of_another(names):
    random = np.random.default_rng(0)
    start = FIRST + pd.to_timedelta(random.integers(0, 450, 9000), "D")
    frame = pd.DataFrame(
        {"Start": start, "Logged": start + pd.to_timedelta(random.exponential(12, 9000).round(), "D")}
    )
    assert scanned(frame.loc[frame["Logged"] <= start.max(), list(names)]).insights == []


def test_a_period_s_undated_wins_give_way_to_its_number_of_deals(analyse):
    frame = deals(np.random.default_rng(1)).drop(columns="Close Date")
    created = frame["Created Date"].dt.to_period("M").eq("2026-07").sum()
    assert analyse({"t": frame}, period="2026-07").summary.startswith(
        f"The number of rows was {created} in July"
    )
