"""Stated metrics with counts and conditions give what DuckDB gives for their SQL."""

import duckdb
import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.usefixtures("no_charts")
ROWS = 400
USABLE = {
    "late": "100 * count(*) FILTER (WHERE days > 5) / count(*)",
    "big": "sum(amount) FILTER (WHERE amount BETWEEN 20 AND 60 AND (region = 'North' OR days <= 2))",
    "abroad": "100 * count_if(region <> 'North') / count(*)",
    "graded": "avg(CASE WHEN days >= 7 THEN 2 WHEN days IN (1, 2) THEN -1 END)",
    "timed": "count(days) / count(*)",
    "ticket": "sum(amount) / count(*)",
    "rushed": "avg(amount) FILTER (WHERE rush = true)",
    "punctual": "100 * count_if(came <= due) / count(came)",
    "ahead": "count_if(days < amount) / count(*)",
    "chosen": "sum(CASE WHEN region IS NULL THEN amount END)",
}


def orders():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "amount": random.gamma(4, 10, ROWS).round(2),
            "days": pd.array(random.choice([None, *range(1, 10)], ROWS), "Int64"),
            "region": random.choice([None, "North", "South", "West"], ROWS),
            "due": pd.Timestamp("2025-03-01") + pd.to_timedelta(random.integers(0, 9, ROWS), "D"),
            "came": pd.Timestamp("2025-03-01") + pd.to_timedelta(random.choice([np.nan, 2, 4, 7], ROWS), "D"),
            "rush": random.random(ROWS) < 0.3,
            "status": random.choice(["paid", "paid", "paid", "cancelled"], ROWS),
        }
    )


def with_metrics(analyse, tmp_path, frame, sqls):
    lines = (f'  {name}: {{means: "What {name} means", sql: "{sql}"}}\n' for name, sql in sqls.items())
    (tmp_path / "metrics.yaml").write_text("metrics:\n" + "".join(lines), encoding="utf-8")
    return analyse({"t": frame}, semantics=tmp_path / "metrics.yaml")


def figure(outcome, name):
    [value] = [v for key, v in outcome.values.items() if name in key and isinstance(v, int | float)][-1:]
    return value


def test_counts_filters_and_cases(analyse, tmp_path):
    t = orders().drop(columns="status")
    unusable = {"dated": "sum(amount) FILTER (region > 'M')", "kinds": "count(DISTINCT region)"}
    unusable["guarded"] = "CASE WHEN sum(days) = 0 THEN NULL ELSE sum(amount) / sum(days) END"
    unusable["shouted"] = "count_if(upper(region) = 'NORTH') + count_if(rush) + count_if(NOT days IN (1))"
    outcome = with_metrics(analyse, tmp_path, t, {"whole": "sum(amount)"} | USABLE | unusable)
    for name, sql in USABLE.items():
        assert figure(outcome, name) == pytest.approx(duckdb.from_df(t).aggregate(sql).fetchall()[0][0]), name
    assert "gives no figure for dated, kinds, guarded, and shouted" in outcome.text


def test_a_metric_that_names_left_out_rows_gets_them(analyse, tmp_path):
    frame = orders()
    sqls = {"whole": "sum(amount)", "undone": "100 * count_if(status = 'cancelled') / count(*)"}
    outcome = with_metrics(analyse, tmp_path, frame, sqls)
    assert figure(outcome, "undone") == pytest.approx(100 * (frame["status"] == "cancelled").mean())


def test_a_survey_s_net_promoter_score_leads(analyse):
    answers = pd.Series(np.random.default_rng(0).integers(2, 11, ROWS), dtype="Int64").mask(lambda s: s == 3)
    outcome = analyse({"t": pd.DataFrame({"How likely are you to recommend us?": answers, "Site": "A"})})
    score = 100 * ((answers >= 9).mean() - (answers <= 6).mean())
    assert outcome.summary.startswith(f"Net promoter score is −{-score:.2f}.")
