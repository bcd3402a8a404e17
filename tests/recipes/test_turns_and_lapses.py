"""Stories that neither a straight line nor a few large groups can show."""

import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.recipes.wording import languages
from planted_effects import scanned

pytestmark = pytest.mark.usefixtures("no_charts")
DAYS = pd.date_range("2025-01-01", "2026-11-30")


def yields(effect, seed=0, rows=1500):
    random = np.random.default_rng(seed)
    dose = random.uniform(0, 100, rows).round(1)
    return pd.DataFrame({"Score": (effect(dose) + random.normal(60, 10, rows)).round(1), "Dose": dose})


def turns(frame):
    return [(found.measure.name, found.other.name, found.turn) for found in scanned(frame).insights]


@pytest.mark.parametrize(
    ("effect", "turn"),
    [
        (lambda dose: np.abs(dose - 50) / 3, "dip"),
        (lambda dose: -((dose - 65) ** 2) / 100, "peak"),
        (lambda dose: np.maximum(dose - 50, 0), None),
        (lambda dose: 30 * np.log1p(dose), None),
        (lambda dose: 20 * (dose > 80), None),
    ],
)
def test_only_a_relation_that_goes_both_ways_turns(effect, turn):
    frame = yields(effect)
    assert turns(frame) == [("score", "dose", turn)]
    assert not turn or turns(frame.iloc[:, ::-1].rename(columns={"Score": "Y"})) == [("y", "dose", turn)]


@pytest.mark.parametrize("seed", range(5))
def test_a_widening_spread_is_no_turn(seed):
    random = np.random.default_rng(seed + 100)
    assert turns(yields(lambda dose: random.normal(0, 1 + np.abs(dose - 50)), seed)) == []


@pytest.mark.parametrize("language", languages())
def test_a_turn_s_sentence_passes_the_audit(analyse, language):
    outcome = analyse({"t": yields(lambda dose: np.abs(dose - 50) / 3, rows=500)}, language=language)
    bands = outcome.values["score_with_dose"]
    assert (
        bands.loc[bands["average"].idxmin(), "band"] in (5, 6)
        and outcome.titles[1].replace("\xa0", " ") in outcome.text
    )


def test_energy_leads_the_weather_and_is_lowest_on_mild_days(analyse):
    random = np.random.default_rng(1)
    warmth = (
        13 - 11 * np.cos(2 * np.pi * DAYS.day_of_year.to_numpy() / 365) + random.normal(0, 3, len(DAYS))
    ).round(1)
    used = (500 + 25 * np.abs(warmth - 15) + random.normal(0, 40, len(DAYS))).round()
    outcome = analyse({"t": pd.DataFrame({"Date": DAYS, "Outdoor Temp": warmth, "Energy kWh": used})})
    assert outcome.summary.startswith("Total Energy kWh came to")
    assert "is lowest at middling values of Outdoor Temp" in outcome.text


@pytest.mark.parametrize("stops", [False, True])
def test_one_of_hundreds_of_customers_that_stops_buying_is_found(stops):
    random, shares = np.random.default_rng(0), np.arange(1, 301) ** -0.8
    firms = random.choice(300, 9000, p=shares / shares.sum())
    frame = pd.DataFrame({"Date": random.choice(DAYS, 9000), "Customer": [f"Firm {n} Ltd" for n in firms]})
    frame = frame[~(stops & (firms == 2) & (frame["Date"] >= "2026-08-01"))]
    found = [(each.kind, each.start, each.where[0].label) for each in scanned(frame).insights]
    assert found == ([("step", "2026-08-01", "Firm 2 Ltd")] if stops else [])
