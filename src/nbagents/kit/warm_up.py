"""Importing this loads all of kit and what its libraries load on first use: fonts, locales and Parquet.

The runner's warm helper imports it once, so that the scripts forked from it start at once.
"""

import io
import pkgutil
from importlib import import_module

import matplotlib.pyplot as plt
import pandas as pd
from babel.numbers import format_decimal

from nbagents import kit
from nbagents.kit import style

for module in pkgutil.walk_packages(kit.__path__, f"{kit.__name__}."):
    import_module(module.name)

frame = pd.read_parquet(io.BytesIO(pd.DataFrame({"key": ["a", "b"], "value": [1.0, 2]}).to_parquet()))
with plt.rc_context():
    style.apply()
    axes = plt.figure(layout="constrained").subplots()
    frame.groupby("key").sum().plot.bar(ax=axes, title=frame.to_string())
    axes.text(0, 0, format_decimal(1234.5, locale="en"), fontsize=8)
    plt.savefig(io.BytesIO(), format="png")
plt.close("all")
