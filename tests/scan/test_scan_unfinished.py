"""That young records have not ended yet is no change over time."""

import numpy as np
import pandas as pd
import pytest

from planted_effects import scanned
from unfinished_tables import FIRST, TABLES, churn_flags, deals, members


def found_in(frame):
    return [(i.kind, i.measure.name, [c.label for c in i.where]) for i in scanned(frame).insights]


@pytest.mark.parametrize("seed", [11, 12])
@pytest.mark.parametrize("table", TABLES)
def test_records_that_are_still_open_make_no_finding(table, seed):
    scan = scanned(table(np.random.default_rng(seed)))
    assert scan.insights == [] and bool(scan.unfinished) == (table not in (deals, members))


def test_a_change_among_records_that_have_ended_is_found():
    frame = deals(np.random.default_rng(0), rows=4000)
    is_later = frame["Created Date"] > FIRST + pd.Timedelta(days=200)
    frame.loc[is_later & frame["Stage"].eq("Closed Won") & (frame.index % 3 > 0), "Stage"] = "Closed Lost"
    assert ("step", "win_rate", []) in found_in(frame.drop(columns="Probability"))


def test_a_late_change_in_what_is_known_from_the_start_is_found():
    frame = deals(np.random.default_rng(0))
    frame.loc[frame.index >= 1250, "Amount"] *= 2
    assert found_in(frame)[0] == ("step", "amount", [])


def test_a_group_that_ends_worse_is_found():
    frame = churn_flags(np.random.default_rng(0))
    frame["Churned"] |= frame["Plan"].eq("Basic") & (frame.index % 2 == 0)
    assert found_in(frame) == [("subgroup", "churned_rate", ["Basic"])]


def test_falling_churn_by_the_date_of_renewal_is_found():
    frame = churn_flags(np.random.default_rng(1), rows=6000).rename(columns={"Signup Date": "Renewal Date"})
    assert [name for _, name, _ in found_in(frame)] == ["churned_rate"]


def test_a_status_that_is_open_at_any_age_holds_nothing_back():
    random = np.random.default_rng(0)
    frame = deals(random).assign(Stage=random.choice(["Open", "Won", "Lost"], 1500))
    assert scanned(frame).unfinished == []
