"""Levels of several members, years that don't start in January, and metrics made of several sums."""

import numpy as np
import pandas as pd
import pytest
import yaml

import nbagents
from nbagents.discovery.recipes.level_series import LevelSeries

pytestmark = pytest.mark.usefixtures("no_charts")

LEVEL = {"time": "day", "one_row_is": ["day", "tank"], "measures": {"litres": {"add": "last"}}}
DATED = {"measure": "litres", "date": "day"}
BY_TANK = DATED | {"by": "tank"}
CALLS = [("overview", DATED), ("trend", DATED), ("breakdown", BY_TANK), ("why_it_moved", BY_TANK)]


def tanks():
    """In month n, from 0, they hold 1110 + 3n in all."""
    days = pd.date_range("2024-01-01", periods=10, freq="MS") + pd.Timedelta(days=14)
    sizes = {"a": 1000.0, "b": 100.0, "c": 10.0}
    rows = [(day, tank, size + n) for n, day in enumerate(days) for tank, size in sizes.items()]
    return pd.DataFrame(rows, columns=["day", "tank", "litres"])


def test_a_member_that_is_counted_late_still_counts(cook):
    rows = tanks()
    rows.loc[29, "day"] += pd.Timedelta(days=1)
    values = cook(rows, *CALLS, meaning=LEVEL).values
    assert values["t_overview_total"] == values["litres_by_tank"]["total"].sum() == 1137
    assert list(values["litres_by_month"]["total"]) == list(range(1110, 1138, 3))
    assert list(values["why_litres_moved"]["change"]) == [1, 1, 1]


def test_periods_that_lack_a_member_are_partial(cook):
    rows = tanks().drop(index=10)
    rows.loc[[24, 27], "litres"] = np.nan
    outcome = cook(rows, *CALLS, meaning=LEVEL)
    assert outcome.summary.startswith(
        "Litres stood at 1,131 at the latest count (Aug 15, 2024). Later counts"
    )
    assert list(outcome.values["litres_by_month"]["partial"]) == [0, 0, 0, 1, 0, 0, 0, 0, 1, 1]
    assert outcome.values["litres_by_tank"]["total"].sum() == 1131
    assert list(outcome.values["why_litres_moved"]["change"]) == [1, 1, 1]


def test_members_that_come_and_go_count_only_while_they_are_there(cook):
    days = pd.date_range("2024-01-01", periods=40, freq="7D")
    rows = [(day, f"k{n + age}", 5.0 + age) for n, day in enumerate(days) for age in range(3)]
    outcome = cook(pd.DataFrame(rows, columns=["day", "tank", "litres"]), *CALLS[:2], meaning=LEVEL)
    assert {outcome.values["t_overview_total"], *outcome.values["litres_by_month"]["total"]} == {18}
    assert "come and go" in outcome.text


def test_a_member_that_is_counted_at_two_times_is_disputed(monkeypatch, tmp_path):
    monkeypatch.setattr(LevelSeries, "latest", lambda *_, **__: ['data["period"] = short.max()'])
    monkeypatch.setattr(LevelSeries, "latest_sql", lambda *_, **__: "")
    semantics = stated(tmp_path, tables={"t": LEVEL})
    run = nbagents.analyze(data={"t": tanks().head(6)}, out=tmp_path, semantics=semantics)
    assert "a level, over time" in " ".join(map(str, run.findings))


def stated(tmp_path, **semantics):
    (path := tmp_path / "own.yaml").write_text(yaml.safe_dump(semantics), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("years", "month", "first", "days"), [(8, 2, "2001-02–2001-04", 89), (18, 7, "2001-07–2002-06", 365)]
)
def test_quarters_and_years_follow_the_calendar(cook, tmp_path, years, month, first, days):
    rows = pd.DataFrame({"day": pd.date_range(f"2001-{month}-01", periods=365 * years)})
    calls = [(name, {"date": "day"}) for name in ("trend", "forecast")]
    outcome = cook(rows, *calls, semantics=stated(tmp_path, calendar={"year_starts": month}))
    periods = outcome.values["rows_by_quarter" if days < 365 else "rows_by_year"]
    assert list(periods.iloc[0][["period", "total", "partial"]]) == [first, days, 0]


def test_each_stated_metric_is_given_or_named(analyse, tmp_path):
    rows = pd.DataFrame({"billed": [100, None, 300, 400], "parts": [10, 20, None, 40]})
    formulas = {
        "kept": "sum(t.billed) - (sum(t.parts) + sum(t.parts * 2))",
        "levy": "sum(t.billed + 100) / 4",
        "markup": "100 * (sum(t.billed) - sum(t.parts)) / 8",
        "typical": "median(t.billed)",
        "padded": "sum(t.billed) + 5",
    }
    metrics = {name: {"means": name, "sql": sql} for name, sql in formulas.items()}
    outcome = analyse({"t": rows}, semantics=stated(tmp_path, metrics=metrics))
    figures = [outcome.values[f"{name}_total"] for name in ("t_overview", "levy_overall", "markup_overall")]
    assert figures == [590, 275, 9125]
    assert "no figure for padded and typical" in outcome.text


def test_a_table_of_scenarios_compares_them_and_quotes_its_title(analyse, tmp_path):
    random = np.random.default_rng(5)
    keys = [
        pd.date_range("2024-01-01", periods=12, freq="MS"),
        ["Parks", "Roads", "Waste"],
        ["Actual", "Plan"],
    ]
    rows = pd.MultiIndex.from_product(keys, names=["month", "service", "scenario"]).to_frame(index=False)
    rows["spend"] = rows["service"].map({"Parks": 100, "Roads": 900, "Waste": 400}) + random.integers(
        0, 40, 72
    )
    (path := tmp_path / "t.csv").write_text(f"Highest spend, in 1000s\n\n{rows.to_csv(index=False)}")
    outcome = analyse(path, {"measures": {"spend": {"add": "sum", "per": "scenario"}}})
    actual, plan = rows.groupby("scenario")["spend"].sum()
    assert f"below Plan, at {actual:,} against {plan:,} in total" in outcome.summary
    assert "Total spend for scenario “Plan” over time" in outcome.titles
    assert "in 1000s”" in outcome.text
    assert outcome.state.scan.insights == []  # That services differ in size is no finding.
