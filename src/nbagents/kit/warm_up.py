"""Importing this loads all of kit and what its libraries load on first use: fonts, locales and Parquet.

The runner's warm helper imports it once, so that the scripts forked from it start at once.
"""

import io
import pkgutil
from importlib import import_module
from itertools import product

import matplotlib.pyplot as plt
import pandas as pd
from babel.numbers import format_decimal

from nbagents import kit
from nbagents.kit import rendering, style

for module in pkgutil.walk_packages(kit.__path__, f"{kit.__name__}."):
    import_module(module.name)

rows = {"key": ["a", "b"], "day": pd.to_datetime(["2025-01-01", "2025-02-01"]), "value": [1.0, 2]}
frame = pd.read_parquet(io.BytesIO(pd.DataFrame(rows).to_parquet()))
frame.groupby(frame["day"].dt.to_period("M")).size().to_string()
with plt.rc_context():
    style.apply()
    figure, axes = plt.subplots(layout="constrained")
    frame.groupby("key")["value"].sum().plot.bar(ax=axes)
    for size, weight in product((8, 9, 10), ("normal", "bold")):
        axes.text(0, 0, format_decimal(1234.5, locale="en"), fontsize=size, weight=weight)
    rendering.save(figure, io.BytesIO(), "en")
