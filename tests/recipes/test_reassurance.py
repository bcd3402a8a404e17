"""A report reassures only where a gap is small against chance."""

from itertools import combinations

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nbagents
from nbagents.discovery.recipes.registry import recipe_of

BY_TEAM = ("breakdown", {"by": "team", "measure": "pay"})
MEAN = {"measures": {"pay": {"add": "mean"}}}


def teams(seed):
    """Groups of unlike size, spread and shape, with gaps on both sides of what chance gives."""
    random = np.random.default_rng(seed)
    parts = []
    for team in range(random.choice([2, 2, 3, 5, 9])):
        rows, spread = random.choice([8, 30, 200]), random.choice([1, 1, 1.5])
        noise = random.normal(0, spread, rows) if seed % 3 else random.standard_t(1.5, rows)
        pay = 50 + noise + random.normal(0, random.choice([0, 1.5])) / np.sqrt(rows)
        parts.append(pd.DataFrame({"team": f"Team {'ABCDEFGHI'[team]}", "pay": pay.round(seed % 2 * 2)}))
    return pd.concat(parts, ignore_index=True)


def least_p(frame):
    groups = [pay.to_numpy() for _, pay in frame.groupby("team")["pay"]]
    pairs = list(combinations(groups, 2))
    of_pairs = [stats.ttest_ind(*pair, equal_var=False).pvalue for pair in pairs]
    return min(min(of_pairs) * len(pairs), stats.f_oneway(*groups).pvalue, stats.median_test(*groups).pvalue)


def test_averages_that_scipy_tells_apart_are_never_called_alike(cook, no_charts):
    # A few large values hide the gap from a pooled standard error.
    random = np.random.default_rng(0)
    pay = np.r_[random.normal(50, 5, 300), [400] * 3, random.normal(58, 5, 60)].round(2)
    frame = pd.DataFrame({"team": ["Team A"] * 303 + ["Team B"] * 60, "pay": pay})
    outcome = cook(frame, BY_TEAM, meaning=MEAN)
    assert "isn't clear whether that is due to chance" in outcome.text
    assert "usual variation" not in outcome.text

    code = recipe_of(outcome.plan.steps[0].recipe).code(outcome.state.tables, "en")
    [name] = [name for name in code.checks if name.endswith("_unevenness")]
    assert f"{name} < 1" in outcome.markdown
    connection, alike = duckdb.connect(), []
    for seed in range(150):
        connection.register("t", frame := teams(seed))
        if connection.execute(code.checks[name]).fetchall()[0][0] < 1:
            alike.append(least_p(frame))
    assert min(alike) >= 0.05 and len(alike) > 40


@pytest.mark.parametrize(
    ("lead", "wording"),
    [(0.2, "within the usual variation"), (0.8, "isn't clear whether the gap"), (3, "for “North”, against")],
)
def test_a_slight_lead_is_usual_only_if_chance_would_give_it(cook, no_charts, lead, wording):
    sales = 100 + np.tile([-10.0, 10.0], 500)
    frame = pd.DataFrame({"shop": np.repeat(["North", "South"], 1000), "sales": np.r_[sales + lead, sales]})
    text = cook(frame, ("breakdown", {"by": "shop", "measure": "sales"})).text
    assert wording in text
    assert ("usual variation" in text) == (stats.ttest_ind(sales + lead, sales).pvalue > 0.1)


def test_one_earlier_spike_does_not_make_a_large_change_usual(cook, no_charts):
    sales = [*[100, 102] * 5, 300, *[100, 102] * 5, 160]
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=len(sales), freq="MS"), "sales": sales})
    text = cook(frame, ("trend", {"date": "day", "measure": "sales"})).text
    assert "It isn't clear whether that change is unusual." in text and "are usual" not in text


def test_a_word_that_echoes_a_label_does_not_take_its_finding():
    random = np.random.default_rng(1)
    is_late = random.random(600) < 0.25
    is_noted = random.random(600) < np.where(is_late, 0.8, 0.03)
    notes = [
        f"we sent a {'refund' if n else 'letter'} for the box on day {i}" for i, n in enumerate(is_noted)
    ]
    cost = random.normal(50, 5, 600) + 12 * is_noted
    frame = pd.DataFrame({"route": np.where(is_late, "Sea", "Air"), "cost": cost, "notes": notes})
    for table in (frame, frame.drop(columns="notes")):
        assert any("cost" in found["text"] and "“Sea”" in found["text"] for found in nbagents.scan(table))


@pytest.mark.parametrize(("factor", "is_usual"), [(0.82, False), (0.99, True)])
def test_a_first_fall_on_last_year_is_not_a_usual_swing(analyse, no_charts, factor, is_usual):
    random, days = np.random.default_rng(0), pd.date_range("2024-01-01", "2026-11-30")
    sales = 1000 * 1.13 ** (np.arange(len(days)) / 365) * np.where(days.month == 12, 1.8, 1)
    sales *= random.normal(1, 0.05, len(days)) * np.where(days >= "2026-11-01", factor, 1)
    outcome = analyse({"t": pd.DataFrame({"day": days, "sales": sales.round(2)})})
    assert "Nov 2025" in outcome.text
    assert ("are usual" in outcome.text) == is_usual
    assert ("down" in outcome.summary) != is_usual


def test_a_first_fall_after_steady_growth_is_not_a_usual_swing(cook, no_charts):
    sales = [*range(100, 300, 10), 282]
    frame = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=len(sales), freq="MS"), "sales": sales})
    assert "are usual" not in cook(frame, ("trend", {"date": "day", "measure": "sales"})).text
