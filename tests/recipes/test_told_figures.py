"""What the scan, the checklist and the overview say is what the steps record."""

import numpy as np
import pandas as pd
import pytest

import nbagents
from nbagents.discovery import recipes
from nbagents.discovery.standing_out import what_stands_out
from nbagents.records.plan import RecipeCall
from planted_effects import counted_tables

# For each kind, how far each day is raised.
SHAPES = {
    "trend": lambda day: (day - day.min()) / (day.max() - day.min()),
    "step": lambda day: day >= "2024-09-01",
    "burst": lambda day: day.month == 6,
    "seasonality": lambda day: day.day_of_week >= 5,
}


def dated(kind, what, seed):
    """The first and the last month are partial."""
    random = np.random.default_rng(seed)
    days = pd.date_range(f"2024-01-{random.integers(10, 22)}", f"2025-02-{random.integers(8, 18):02}")
    lift = np.asarray(SHAPES[kind](days), float)
    rows = random.poisson(8 * (1 + lift * (what == "count")))
    lift = lift.repeat(rows)
    return pd.DataFrame(
        {
            "day": days.repeat(rows),
            "amount": random.normal(50 + 15 * lift * (what == "amount"), 10).round(2),
            "returned": random.random(len(lift)) < 0.1 + 0.35 * lift * (what == "returned"),
        }
    )


@pytest.mark.parametrize("what", ["count", "amount", "returned"])
@pytest.mark.parametrize("kind", SHAPES)
def test_a_finding_over_time_has_the_figures_of_its_step(kind, what):
    with counted_tables({"t": dated(kind, what, len(kind + what))}) as counted:
        found = what_stands_out(counted)
        call = recipes.settle(
            RecipeCall(name="finding", table="t", columns={"number": "1"}), counted, lambda: found
        )
        recipe, insight = recipes.recipe_of(call), found.insights[0]
        rows = recipe.preview(counted, "_peak" if kind == "seasonality" else "_change")
    recorded = {row.get("phase", row.get("side")): row[recipe.measured.field] for row in rows}
    sides = [recorded[side] for side in (("inside", "rest") if insight.peak else ("recent", "earlier"))]
    assert insight.kind == kind
    assert [insight.inside * insight.scale, insight.outside * insight.scale] == pytest.approx(sides)
    assert recipe.gap == pytest.approx(sides[0] - sides[1], rel=0.01)


def test_the_text_leaves_out_a_partial_last_period():
    frame = dated("step", "amount", 0)
    whole = frame[frame.day.between("2024-02-01", "2025-01-31")]
    before, after = whole.amount.groupby(whole.day >= "2024-09-01").mean()
    assert nbagents.scan(frame)[0]["text"] == (
        f"Average amount per row stepped up (Sep 2024): {after:.2f} against {before:.2f}."
    )


@pytest.mark.parametrize("language", recipes.languages())
def test_each_step_has_a_description_of_its_own(language):
    frame = dated("step", "amount", 0)
    frame["region"], frame["channel"] = (np.resize([*labels], len(frame)) for labels in ("ABC", "XYZW"))
    with counted_tables({"t": frame}) as counted:
        tasks = [
            step.task for step in recipes.standard_plan(counted, what_stands_out(counted), language).steps
        ]
    assert len(set(tasks)) == len(tasks) > 5


def test_a_lasting_gap_among_few_members_is_not_put_down_to_chance(analyse, no_charts):
    random, months = np.random.default_rng(0), pd.date_range("2025-01-01", periods=12, freq="MS")
    levels = {"North": 1000, "South": 2900, "West": 3000}
    rows = [(month, site, level + random.integers(20)) for month in months for site, level in levels.items()]
    outcome = analyse({"t": pd.DataFrame(rows, columns=["month", "region", "quantity_on_hand"])})
    assert "Lasting differences by region are not counted as findings" in outcome.summary
    assert [text for text in ("Nothing stands out", "usual variation") if text in outcome.text] == []


def test_a_finding_on_two_labels_keeps_both_once_it_has_a_step(tmp_path):
    random = np.random.default_rng(0)
    kind = random.choice(["Hardware", "Network", "Software", "Access"], 800)
    site = random.choice(["Perth", "Leeds", "Pune", "Lyon"], 800)
    site[(kind == "Hardware") & (random.random(800) < 0.6)] = "Perth"
    data = {"incidents": pd.DataFrame({"number": range(800), "kind": kind, "site": site})}
    [found] = nbagents.analyze(data=data, out=tmp_path, yes=True).summary()["insights"]
    assert found["where"] == {"kind": "Hardware", "site": "Perth"}
