"""Whether a check may average depends on what it does, and not on its comments or its columns' names."""

import pytest

from nbagents.verification.averaging import python_may_average, sql_may_average


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
@pytest.mark.parametrize(
    ("figure", "expected"),
    [
        ("corr(avg_rate, visits) AS mean_link /* not an average */", False),
        ("max(rate) FILTER (WHERE segment = 'Consumer')", False),
        ("avg(rate)", True),
        ("mean(rate) OVER ()", True),
        ("fsum(rate) / count(*)", True),
        ("(SELECT sum(rate) FROM t)", True),
        ("list_aggregate(list(rate), 'avg')", True),
        ("regr_avgx(visits, rate)", True),
        ("unheard_of(rate)", True),
    ],
)
def test_sql(figure, expected, dialect):
    assert sql_may_average(f"SELECT {figure} FROM t", dialect) is expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('"""Compares means."""\nx = ttest_ind(t.avg_rate, t["mean"]).pvalue / 2  # no average', False),
        ('mean_rank = t[t.segment == "Consumer"].groupby("avg_rate").size()\n{"mean_p": mean_rank}', False),
        ('x = load("summary")[["sum_a", "sum_b"]].skew()', False),
        ("t.rate.mean() > 1", True),
        ("t[t.rate.mean]", True),
        ("t.rate.cumsum()", True),
        ("t.rate.apply(np.nanmean)", True),
        ('how = "mean"\nt.rate.transform(how)', True),
        ('t.eval("rate.mean()")', True),
        ("from statistics import fmean as f\nf(t.rate)", True),
        ("from numpy import *\nnanmean(t.rate)", True),
        ("sum(t.rate)", True),
        ("for rate in t.rate:\n    x += rate", True),
        ("t.rate @ ones / len(t)", True),
    ],
)
def test_python(code, expected):
    assert python_may_average(code, {"summary", "rate", "avg_rate", "mean", "cumsum"}) is expected
