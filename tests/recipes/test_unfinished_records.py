"""A report doesn't tell the youth of the latest records as an improvement."""

import numpy as np
import pytest

from unfinished_tables import churn_flags, deals, invoices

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


def test_a_period_s_figure_has_the_caveat_beside_it(analyse):
    frame = invoices(np.random.default_rng(1)).drop(columns="Amount")
    assert CAVEAT.removesuffix("Churned") in analyse({"t": frame}, period="2026-07").summary


def test_a_period_s_undated_wins_give_way_to_its_number_of_deals(analyse):
    frame = deals(np.random.default_rng(1)).drop(columns="Close Date")
    created = frame["Created Date"].dt.to_period("M").eq("2026-07").sum()
    assert analyse({"t": frame}, period="2026-07").summary.startswith(
        f"The number of rows was {created} in July"
    )
