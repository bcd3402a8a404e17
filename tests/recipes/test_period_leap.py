import numpy as np
import pandas as pd

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun"]
LEAP = "far larger than any other"


def units(fall=0, start="May", rows=(2,)):
    figures = np.random.default_rng(0).integers(990, 1010, (4, 6))
    figures[list(rows), MONTHS.index(start) :] -= fall
    names = {"Region": ["North", "North", "South", "South"], "Product": ["Bikes", "Locks"] * 2}
    return pd.DataFrame(names | dict(zip(MONTHS, figures.T, strict=True)))


def test_a_leap_is_told_with_its_row_and_follows_new_data(analyse, refresh, no_charts):
    data = units(700)
    outcome = analyse({"t": data})
    assert f"“South / Bikes”, which went from {data.Apr[2]:,} to {data.May[2]}" in outcome.summary
    assert LEAP in outcome.summary and "Nothing stands out" not in outcome.summary
    latest = refresh(outcome, {"t": units(200, "Jun", range(4))}).summary
    assert LEAP in latest and latest.count("in May") == 1 and "Most of it" not in latest
    quiet = refresh(outcome, {"t": units()}).summary
    assert LEAP not in quiet and "in May" in quiet


def test_no_person_is_named_for_a_leap(analyse, no_charts):
    people = ["Anna Smith", "James Patel", "Maria Novak", "Tom Brown"]
    outcome = analyse({"t": units(700).assign(Salesperson=people)})
    assert "Most of it" not in outcome.text and "Novak" not in outcome.text
