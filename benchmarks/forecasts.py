"""The forecast recipe on seeded series: how often its interval holds the outcome, and how far it misses.

    python benchmarks/forecasts.py [SERIES_OF_EACH_KIND]

Each series' last periods are held back. The figures come from the recipe's check, which a run holds equal to
its script.
"""

import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from nbagents.discovery import recipes
from nbagents.discovery.recipes.timeline import SEASON
from nbagents.records.insights import Scan
from nbagents.records.plan import RecipeCall
from nbagents.records.semantics import MeasureMeaning, Semantics, TableMeaning
from nbagents.semantics.querying import CountedTables
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs

Shape = Callable[[np.random.Generator, np.ndarray], np.ndarray]
"""Gives a series from the places of its periods, counted in cycles."""

SHAPES: dict[str, Shape] = {
    "noise": lambda random, t: random.normal(1000, 80, len(t)),
    "trend": lambda random, t: random.normal(1000 + 200 * t, 80),
    "season": lambda random, t: random.normal(1000 + 300 * np.sin(2 * np.pi * t), 80),
    "trend and season": lambda random, t: (
        (1000 + 200 * t) * (1 + 0.25 * np.sin(2 * np.pi * t)) * random.lognormal(0, 0.06, len(t))
    ),
    "random walk": lambda random, t: 2000 + random.normal(0, 60, len(t)).cumsum(),
    "step": lambda random, t: random.normal(1000 + 400 * (t > random.uniform(0.3, 0.9) * t.max()), 80),
    "heavy tails": lambda random, t: 1000 + 60 * random.standard_t(3, len(t)),
}
CALENDARS = (("month", "MS", 24, 3), ("month", "MS", 48, 3), ("day", "D", 56, 7))
"""The grain, its pandas frequency, the periods known and those held back."""
SEMANTICS = Semantics(tables={"t": TableMeaning(time="day", measures={"sales": MeasureMeaning(add="sum")})})
CALL = RecipeCall(name="forecast", table="t", columns={"date": "day", "measure": "sales"})


def forecast(known: pd.DataFrame) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        tables = read_inputs({"t": known}, Path(folder), Settings()).tables
        counted = CountedTables(backend_for(tables, Path(folder)), SEMANTICS)
        recipe = recipes.recipe_of(recipes.settle(CALL, counted, Scan))
        return pd.DataFrame(recipe.preview(counted)).dropna(subset="forecast").sort_values("period")


def trial(shape: Shape, seed: int) -> pd.DataFrame:
    grain, frequency, known, ahead = CALENDARS[seed % len(CALENDARS)]
    values = shape(np.random.default_rng(seed), np.arange(known + ahead) / SEASON[grain])
    days = pd.date_range("2020-01-01", periods=known, freq=frequency)
    outlook, actual = forecast(pd.DataFrame({"day": days, "sales": values[:known]})), values[known:]
    return pd.DataFrame(
        {
            "covered": (outlook["low"] <= actual) & (actual <= outlook["high"]),
            "error": (outlook["forecast"] - actual).abs(),
            "naive": np.abs(values[known - SEASON[grain] :][:ahead] - actual),
        }
    )


def main(series: int) -> None:
    print(f"{'Series':18}{'80% interval held':>18}{'Error / seasonal naive':>24}")
    results = {
        name: pd.concat(trial(shape, 1000 * place + 500 + seed) for seed in range(series))
        for place, (name, shape) in enumerate(SHAPES.items())
    }
    for name, found in (results | {"all": pd.concat(results.values())}).items():
        print(
            f"{name:18}{found['covered'].mean():>18.1%}{found['error'].sum() / found['naive'].sum():>24.2f}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 60)
