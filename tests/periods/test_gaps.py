"""Holes in data that is otherwise dense, and the notes that go with a period."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.records.semantics import Trap
from nbagents.semantics.gaps import silences
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.readings import about_columns, trap_in_words
from report_reading import docx_text


def found(days, *closed):
    for first, last in closed:
        days = days[(days < first) | (days > last)]
    return [tuple(map(str, gap)) for gap in silences(Coverage.of(days, np.full(len(days), 9)))]


WEEKDAYS = pd.bdate_range("2024-01-01", "2025-12-31")


@pytest.mark.parametrize(
    ("days", "hole"),
    [
        (pd.date_range("2025-01-01", "2025-05-31"), ("2025-05-01", "2025-05-15")),
        (WEEKDAYS, ("2025-05-05", "2025-05-09")),
        (pd.date_range("2025-01-01", "2025-12-31", freq="W-MON"), ("2025-05-05", "2025-05-26")),
        (pd.date_range("2025-01-01", "2025-08-01", freq="MS"), ("2025-05-01", "2025-05-31")),
    ],
)
def test_a_hole_is_found_at_any_pace(days, hole):
    assert (found(days), found(days, hole)) == ([], [hole])


def test_holidays_closures_and_habits_are_no_holes():
    summers = [("2024-08-05", "2024-08-23"), ("2025-07-28", "2025-08-15")]
    holidays = [("2024-12-20", "2025-01-06"), ("2025-04-17", "2025-04-22")]
    assert found(WEEKDAYS, *summers, *holidays) == []
    assert found(WEEKDAYS, *summers, may := ("2025-05-01", "2025-05-30")) == [may]
    assert found(WEEKDAYS[WEEKDAYS.day <= 10]) == []


@pytest.mark.parametrize("share", [0.03, 0.1, 0.4, 0.8])
def test_chance_makes_no_holes(share):
    days, random = pd.date_range("2024-01-01", "2025-12-31"), np.random.default_rng(1)
    assert sum(bool(found(days[random.random(len(days)) < share])) for _ in range(100)) <= 1


def test_a_hole_needs_review_until_confirmed_and_notes_stop_at_the_period(tmp_path):
    days = pd.date_range("2025-01-01", "2025-06-30")
    days = days[(days < "2025-04-01") | (days > "2025-04-15")].repeat(2)
    sales = pd.DataFrame({"day": days, "amount": np.arange(len(days)) % 7 + 1.5})
    sales["status"] = np.where(sales.index % 10 == 0, "cancelled", "paid")
    run = nbagents.analyze(None, {"sales": sales}, period="2025-05", out=tmp_path)
    [finding] = run.findings
    past = sales.query("day < '2025-06-01'")
    text = docx_text(run.report).replace("\xa0", " ")
    assert "April 2025 may be too low" in finding.message
    assert f"Rows left out: {sum(past.status == 'cancelled')}." in text
    run = run.refresh(confirm=finding.message.rpartition("--confirm ")[2].rstrip("."))
    assert run.findings == []
    assert "sales has no rows from Apr 1, 2025 to Apr 15, 2025" in docx_text(run.report).replace("\xa0", " ")


def test_the_other_total_is_given_only_for_a_column_that_the_report_uses():
    said = {"phrase": "read.other_total", "count": 3, "column": "freight", "total": 12}
    trap = Trap(table="orders", key="leave_out", basis="usual", reading=[said])
    assert "freight would total 12" in trap_in_words(about_columns(trap, {"freight"}))
    assert trap_in_words(about_columns(trap, {"day"})) == "Rows left out: 3."


def test_a_month_that_ends_in_a_holiday_is_whole_once_that_is_confirmed(tmp_path):
    days = pd.date_range("2025-01-01", "2025-05-29").repeat(2)
    sales = pd.DataFrame({"day": days, "amount": np.arange(len(days)) % 7 + 1.5})
    run = nbagents.analyze(None, {"sales": sales}, period="2025-05", out=tmp_path)
    [finding] = run.findings
    run = run.refresh(confirm=finding.message.rpartition("--confirm ")[2].rstrip("."))
    may, april = (sales.loc[days.month == month, "amount"].sum() for month in (5, 4))
    text = docx_text(run.report).replace("\xa0", " ")
    assert run.findings == [] and f"down {1 - may / april:.1%}" in text
    assert "sales has no rows from May 30, 2025 to May 31, 2025" in text
    assert run.refresh().findings == []
