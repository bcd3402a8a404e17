"""A report doesn't tell the youth of the latest records as an improvement."""

import numpy as np
import pytest

from unfinished_tables import churn_flags

pytestmark = pytest.mark.usefixtures("no_charts")
CAVEAT = "Recent rows have not all had time to end, so they can't be compared with older ones on Churned"


def test_churn_by_date_of_joining_gets_no_trend(analyse):
    outcome = analyse({"t": churn_flags(np.random.default_rng(1))})
    assert CAVEAT in outcome.text and CAVEAT not in outcome.summary
    assert [step.recipe.name for step in outcome.plan.steps] == ["overview", "breakdown"]


def test_a_period_s_figure_has_the_caveat_beside_it(analyse):
    outcome = analyse({"t": churn_flags(np.random.default_rng(1))}, period="2026-07")
    assert f"in July 2025. {CAVEAT}" in outcome.summary
