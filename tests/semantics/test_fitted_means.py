"""A mean of a rate needs its weight, even if a fitted model gives it."""

import pytest

import trap_tables as traps
from nbagents.verification.fitted_means import any_figure_halved
from trap_tables import plain

RATE = 't["conversion_rate"]'
BUSY = '__import__("numpy").arange(len(t)) % 2'
POLYFIT = '__import__("numpy").polyfit'


def outcome_of(analyst, figure, check=""):
    check = check or f'def check(load):\n    t = load("t")\n    return {{"answer": {figure}}}'
    run = analyst.ask("What is the figure?", {"t": plain(traps.mean_of_rates)}, (figure, check))
    outcome = run.verdict().outcome
    assert ("the same weight" in repr(run)) == (outcome != "pass"), run.findings
    return outcome


@pytest.mark.parametrize(
    ("figure", "outcome"),
    [
        (f"round({POLYFIT}({BUSY}, {RATE}, 1)[1], 1)", "needs_review"),
        (f'{POLYFIT}({BUSY}, {RATE}, 1, w=t["visits"] ** 0.5)[1]', "pass"),
        (f"{POLYFIT}({RATE}, {BUSY}, 1)[0]", "pass"),
    ],
    ids=["intercept", "weighted", "predictor"],
)
def test_in_python(analyst, figure, outcome):
    assert outcome_of(analyst, figure) == outcome


@pytest.mark.parametrize(
    ("figure", "function", "outcome"),
    [
        (f"{POLYFIT}({BUSY}, {RATE}, 1)[1]", "regr_intercept", "needs_review"),
        (f'__import__("numpy").corrcoef({BUSY}, {RATE})[0, 1] ** 2', "regr_r2", "pass"),
    ],
    ids=["intercept", "fit"],
)
def test_in_sql(analyst, figure, function, outcome):
    check = f"SELECT {function}(conversion_rate, (conversion_rate < 9)::INT) FROM t"
    assert outcome_of(analyst, figure, check) == outcome


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ([["b", 0.03, 40], ["a", 2.6, 10]], True),
        ([["b", 0.03, 20], ["a", 5.3, 5]], False),
        ([["b", 2.65, 40], ["a", 10.6, 10]], False),
        ([["c", 2.65, 40], ["a", None, 10]], False),
    ],
    ids=["rounded", "counts", "another row's", "gone"],
)
def test_a_table_is_compared_by_key(after, expected):
    assert any_figure_halved([["a", 5.3, 10], ["b", 0.03, 40]], after, keys=1) is expected
