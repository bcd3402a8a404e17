"""Columns that only restate how far an actual figure is from its plan. They measure nothing of their own."""

from collections.abc import Iterator

import pandas as pd

from nbagents.semantics.traps.specimen import Specimen
from nbagents.semantics.version_names import version_of

NEARLY_ALL = 0.9
ROUNDING = 0.25
"""Of the typical gap. A percentage may be written without decimals."""


def plan_gaps(specimen: Specimen) -> list[str]:
    """Those among a table's measures, such as Variance, Var % and % of budget, with either sign."""
    versions = {column.name: version_of(column.name) for column in specimen.measures}
    plans = [name for name, version in versions.items() if version.is_planned]
    if not plans or len(versions) < 3:
        return []
    rows, found = specimen.sample, list[str]()
    # Of Sales and Variance, either is the other's distance from the budget.
    actuals = sorted(versions, key=lambda name: versions[name].side != "actual")
    for plan, actual in ((plan, actual) for actual in actuals for plan in plans):
        if actual in found or versions[actual].is_planned or not _is_near(rows[actual], rows[plan]):
            continue
        others = [name for name in versions if name not in (actual, plan) and versions[name].side != "actual"]
        gaps = list(_gaps(rows[actual], rows[plan]))
        found += [name for name in others if any(_restates(rows[name], gap) for gap in gaps)]
    return list(dict.fromkeys(found))


def _is_near(actual: "pd.Series[float]", plan: "pd.Series[float]") -> bool:
    return bool(0.5 < (actual / plan)[actual != 0].median() < 2)


def _gaps(actual: "pd.Series[float]", plan: "pd.Series[float]") -> Iterator["pd.Series[float]"]:
    actual = actual.where(actual != 0)
    yield actual - plan
    for part in (actual - plan, actual):
        yield from (part / plan.where(plan != 0) * scale for scale in (1, 100))


def _restates(column: "pd.Series[float]", gap: "pd.Series[float]") -> bool:
    errors = (column.abs() - gap.abs()).abs().dropna()
    size = min(gap.abs().mean(), gap.std()) if len(errors) > 2 else 0
    return bool(size and (errors <= ROUNDING * size).mean() >= NEARLY_ALL)
