"""Testing a shape in a series of periods, whose level may wander by itself."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtrc

from nbagents.discovery.scan.scores import Floats, Mask, tamed
from nbagents.discovery.scan.searched_rows import Target
from nbagents.discovery.scan.significance import as_z

MOST_PERIODS = 120
MEMORIES = (0.0, 0.5, 0.8, 0.95, 0.999)
"""How much of its level a period may hand to the next. The last is a random walk."""
WANDERS = 4.0
"""Twice the gain in log-likelihood at which a wandering level is believed."""
MOSTLY_NOISE = 1.6
"""Periods scatter less than this many times as much as their rows alone would make them."""
PLAUSIBLE = 2.7
"""Every way of wandering that comes within this of the likeliest must leave the shape standing."""
JUMPY_FREEDOM = 8
"""A level that moves by itself may also jump, so sudden shapes are judged against heavier tails."""
_STRENGTHS = np.logspace(-2.5, 3.5, 19)


def shape_z(
    values: Floats,
    weights: Floats,
    shape: Floats,
    given: Sequence[Floats],
    noise: float,
    *,
    is_sudden: bool = False,
    memories: Sequence[float] = MEMORIES,
) -> tuple[float, bool]:
    """The signed evidence for a shape by generalised least squares, and whether the level wanders.

    `noise` is one row's variance within a period, or 0 if periods hold too few rows to tell.
    """
    times = np.flatnonzero(weights > 0)
    root, mean_weight = np.sqrt(weights[times]), weights[times].sum() / max(len(times), 1)
    design = np.column_stack([*given, shape])[times] * root[:, None]
    freedom = len(times) - design.shape[1]
    if freedom < 4 or np.linalg.matrix_rank(design) < design.shape[1]:
        return 0.0, False
    observed = values[times] * root
    # Neighbours that differ far less than their rows do hold the same things each time, as a panel does.
    noise = noise if jitter(values, weights) > noise / 3 else 0.0
    steady, slope, error, scatter = (x[0] for x in _fits(design, observed, np.ones((1, len(times)))))
    fits = []
    for memory in memories:
        kernel = (
            memory ** np.abs(times[:, None] - times) / (1 - memory**2) * np.outer(root, root) / mean_weight
        )
        spreads, axes = np.linalg.eigh(kernel)
        fits.append(_fits(axes.T @ design, axes.T @ observed, 1 + np.outer(_STRENGTHS, spreads.clip(0))))
    likelihood, slopes, errors, scatters = np.concatenate(fits, axis=1)
    # A short series hides its memory, so less evidence of that is asked for, unless noise is most of it.
    is_mostly_noise = scatter < MOSTLY_NOISE * noise
    doubt = 2 * WANDERS if is_mostly_noise else WANDERS * min(1, len(times) / 60) ** 2
    most_freedom = min(freedom, JUMPY_FREEDOM) if is_sudden and not is_mostly_noise else freedom
    if likelihood.max() - steady < doubt:
        return _steady_z(slope / np.sqrt(error), scatter, noise, freedom, 2 * most_freedom), False
    is_plausible = likelihood >= likelihood.max() - (1 if is_mostly_noise else PLAUSIBLE)
    if not is_mostly_noise:
        # With a line taken out, a random walk seems to have a shorter memory than it has.
        walk = len(likelihood) - len(_STRENGTHS) + likelihood[-len(_STRENGTHS) :].argmax()
        is_plausible[walk] |= likelihood[walk] >= likelihood.max() - 2 * WANDERS
    t = (slopes / np.sqrt(errors * scatters))[is_plausible] * np.sign(slope)
    # Averaging a wandering level over a period's rows hides a third of the variance of its moves.
    t /= np.sqrt(1.5) if mean_weight > 1.5 and not is_mostly_noise else 1
    weakest = min(max(t.min(), 0), abs(slope) / np.sqrt(error * noise) if noise else np.inf)
    return float(np.copysign(as_z(weakest, most_freedom), slope)), True


def jitter(values: Floats, weights: Floats) -> float:
    """The variance of a value whose weight is 1, as the steps between neighbouring periods show it."""
    values, weights = values[weights > 0], weights[weights > 0]
    return max(float(np.mean(np.diff(values) ** 2 / (1 / weights[1:] + 1 / weights[:-1]))), 1e-9)


def repeating_z(values: Floats, weights: Floats, shape: Floats, noise: float) -> float:
    """The signed evidence for a shape that every block of time should show. Each has a row of the arrays."""
    centred = shape - (shape * weights).sum(axis=1, keepdims=True) / np.maximum(
        weights.sum(axis=1, keepdims=True), 1e-9
    )
    information, moments = (centred**2 * weights).sum(axis=1), (centred * weights * values).sum(axis=1)
    information, moments = information[information > 1e-9], moments[information > 1e-9]
    if (freedom := len(information) - 1) < 2:
        return 0.0
    height = moments.sum() / information.sum()
    scatter = float(information @ (moments / information - height) ** 2) / freedom
    return _steady_z(height * np.sqrt(information.sum()), scatter, noise, freedom)


def _steady_z(
    effect: float, scatter: float, noise: float, freedom: int, most_freedom: float = np.inf
) -> float:
    """An effect against the rows' own noise, or against the periods' scatter if that is clearly more."""
    if noise > 0 and chdtrc(freedom, freedom * scatter / noise) > 0.05:
        return float(effect / np.sqrt(max(noise, (noise + scatter) / 2)))
    t = effect / np.sqrt(max(noise, scatter, 1e-9))
    return float(np.copysign(as_z(t, min(freedom, most_freedom)), effect))


def _fits(design: Floats, observed: Floats, variances: Floats) -> Floats:
    """For each row of variances: twice the restricted log-likelihood, the last slope, its variance's factor
    and the scatter."""
    weighted = design.T / variances[:, None, :]
    inverse = np.linalg.inv(weighted @ design)
    slopes = np.einsum("sij,sj->si", inverse, weighted @ observed)
    freedom = design.shape[0] - design.shape[1]
    scatter = np.maximum(((observed - slopes @ design.T) ** 2 / variances).sum(axis=1) / freedom, 1e-9)
    likelihood = np.linalg.slogdet(inverse)[1] - np.log(variances).sum(axis=1) - freedom * np.log(scatter)
    return np.array([likelihood, slopes[:, -1], inverse[:, -1, -1], scatter])


def wandering_gap(target: Target, inside: Mask) -> float:
    """The evidence left for a group's difference if it wanders over time, as two share prices do."""
    dated = ~np.isnat(target.rows.moments)
    if not (dated & inside).any():
        return np.inf
    seconds = target.rows.moments[dated].astype(np.int64)
    periods = (seconds - seconds.min()) * 48 // (np.ptp(seconds) + 1)
    cells = 2 * periods + inside[dated]
    rows = np.bincount(cells, minlength=96).reshape(-1, 2)
    scores = tamed(target.values)[dated]
    means = np.bincount(cells, scores, 96).reshape(-1, 2) / np.maximum(rows, 1)
    weights = rows.prod(axis=1) / np.maximum(rows.sum(axis=1), 1)
    gaps, both = means[:, 1] - means[:, 0], weights > 0
    spare = max(rows[:, 1].sum() - np.count_nonzero(rows[:, 1]), 1)
    noise = float(np.sum((scores - means.ravel()[cells])[inside[dated]] ** 2)) / spare
    if both.sum() < 12:
        return np.inf
    away = gaps[both] - gaps[both].mean()
    # Rows that scatter widely around a slowly moving gap still show that the groups differ.
    if away.var() < noise / 2 or away[1:] @ away[:-1] < 0.4 * away @ away:
        return np.inf
    z, wanders = shape_z(gaps, weights, np.ones(48), [], noise, memories=(0.5, 0.8, 0.95, 0.98))
    return abs(z) if wanders else np.inf
