"""Numbers whose plain mean misleads: a rate beside its base, an index, and a weighted survey's answers."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd

from nbagents.records.semantics import Basis
from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.reading_notes import phrase

MATERIAL = 0.1
"""A base that moves no mean by this much isn't worth insisting on. For a proven base, half is."""


def given_weights(specimen: Specimen) -> Iterator[Suspicion]:
    """A column named only as a weight, in a survey or beside an index."""
    table, meanings = specimen.table, specimen.meaning.measures
    numbers = [column for column in table.columns if column.name in meanings]
    weights = [c for c in numbers if roles.is_bare_weight(c) and float(c.minimum or 0) >= 0]
    if len(weights) != 1:
        return
    [weight] = weights
    # A survey may also ask what people weigh, but only its own weights are scaled to a mean of one.
    is_survey = roles.is_survey(table) and (
        roles.says(weight, "survey", "weighting") or 0.8 < (weight.mean or 0) < 1.25
    )
    for column in numbers:
        is_weighted = is_survey or "index" in roles.words_in(column.name)
        if is_weighted and column is not weight and meanings[column.name].add != "sum":
            evidence = phrase("seen.weights", weight=weight.name)
            yield Suspicion(
                column.name,
                "weight",
                weight.name,
                "usual",
                evidence,
                [None],
                {"add": "mean"},
                kind="given_weight",
            )


def rates(specimen: Specimen) -> Iterator[Suspicion]:
    """A rate whose plain mean is far from its mean by its base."""
    unsigned = [column for column in specimen.measures if float(column.minimum or 0) >= 0]
    bases = [column for column in unsigned if _may_be_base(column)]
    for rate in specimen.measures:
        shown = [c.name for c in bases if roles.says(c, "shown")] if roles.says(rate, "graded") else []
        is_named = roles.says(rate, "averaged") or rate.unit == "%" or bool(shown)
        is_quotient = "per" in roles.words_in(rate.name) and not roles.says(rate, "price")
        is_fraction = (
            rate.type == "number"
            and 0 <= float(rate.minimum or 0) <= float(rate.maximum or 0) <= 100
            and not roles.says(rate, "money", "quantity", "level", "notable", "total")
        )
        others = [column for column in bases if column is not rate]
        if not (others and (is_named or is_quotient or is_fraction)):
            continue
        frame, candidates = specimen.sample, [column for column in others if column.type == "integer"]
        parts = [c for c in specimen.measures if c is not rate and not roles.says(c, "relative")]
        basis: Basis = "usual"
        if base := _divisor(frame, rate, parts, others):
            basis, choices = "proven", [base]
        elif is_named:
            choices = shown or [
                c.name for c in candidates if roles.says(c, "base") or len(specimen.measures) == 2
            ]
        else:
            counts = candidates if is_fraction and len(others) <= 3 else []
            choices = [c.name for c in counts if _gives_counts(frame, rate.name, c.name)]
        if choices and _weight_matters(
            specimen, rate.name, choices[0], MATERIAL / (2 if basis == "proven" else 1)
        ):
            evidence = phrase("seen.rate_of", column=rate.name, weight=choices[0])
            basis = "open" if choices[1:] else basis
            yield Suspicion(
                rate.name, "weight", choices[0], basis, evidence, [*choices[1:3], None], {"add": "mean"}
            )


def _may_be_base(column: Column) -> bool:
    return not roles.says(column, "relative", "level", "notable", "averaged")


def _divisor(frame: pd.DataFrame, rate: Column, parts: list[Column], wholes: list[Column]) -> str:
    """The column by which another is divided to give the rate: as it is, in percent or per thousand."""
    # At 100%, either column could be the whole.
    rows = frame[frame[rate.name].abs().gt(0) & ~frame[rate.name].isin([1, 100])].head(200)
    values = {column.name: rows[column.name].to_numpy() for column in (rate, *parts)}
    for part, whole in permutations(parts, 2):
        if whole in wholes:
            with np.errstate(divide="ignore", invalid="ignore"):
                ratio = values[part.name] / values[whole.name] / values[rate.name]
            ratio = ratio[~np.isnan(ratio)]
            if len(ratio) >= 4 and any(np.mean(abs(ratio * k - 1) < 0.03) > 0.9 for k in (1, 100, 1000)):
                return whole.name
    return ""


def _gives_counts(frame: pd.DataFrame, rate: str, base: str) -> bool:
    counts = (frame[rate] * frame[base] / (100 if frame[rate].max() > 1 else 1)).dropna()
    return len(counts) >= 20 and bool((counts - counts.round()).abs().lt(0.06).mean() > 0.95)


def _weight_matters(specimen: Specimen, rate: str, weight: str, least: float) -> bool:
    frame = specimen.sample.dropna(subset=[rate, weight])
    parts = pd.DataFrame(
        {"rate": frame[rate], "weight": frame[weight], "product": frame[rate] * frame[weight]}
    )
    for labels in [pd.Series(0, frame.index), *(frame[column.name] for column in specimen.labels[:3])]:
        means = parts.groupby(labels, dropna=False).mean()
        if ((means["product"] / means["weight"] - means["rate"]).abs() > least * means["rate"].abs()).any():
            return True
    return False
