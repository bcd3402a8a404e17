import threading

import pytest

from nbagents.discovery.scan import sampling, scan
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.understanding import understand
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs

pytestmark = [pytest.mark.xdist_group("spark"), pytest.mark.filterwarnings("ignore:PySpark does not yet")]

TICKETS = """
SELECT *, opened_at + make_dt_interval(0, 0, 0, 3600 * (1 + abs(hash(id, 5) % 20))
    * IF(team = 'Apps', 2, 1) * IF(summary LIKE '%Jam,%', 2, 1) * IF(weekday(opened_at) > 4, 2, 1)
) AS closed_at
FROM (
    SELECT id, element_at(array('Apps', 'Desk', 'Field'), 1 + abs(hash(id, 1) % 3)) AS team,
        TIMESTAMP '2024-01-01 00:00:00' + make_dt_interval(abs(hash(id, 2) % 360)) AS opened_at,
        concat(IF(hash(id, 3) % 8 = 0, 'Jam,', 'Other'), ' in room ', abs(hash(id, 4) % 90)) AS summary
    FROM range(30000)
)
"""


def test_a_cluster_gives_a_bounded_sample_and_exact_figures(spark, tmp_path, monkeypatch):
    tickets = spark.sql(TICKETS)
    backend = backend_for(read_inputs({"tickets": tickets}, tmp_path, Settings()).tables, tmp_path)
    fetched, aggregate = [], backend.aggregate
    monkeypatch.setattr(backend, "aggregate", lambda sql: fetched.append(aggregate(sql)) or fetched[-1])
    with backend.connected(Settings(), threading.Event(), lambda values: None):
        found = scan(CountedTables(backend, understand(backend, {}).semantics))
    assert max(map(len, fetched)) <= sampling.MOST_REMOTE_ROWS
    rows = tickets.toPandas()
    days = (rows.closed_at - rows.opened_at).dt.total_seconds() / 86400
    expected = {
        "subgroup": days[rows.team == "Apps"].mean(),
        "word": days[rows.summary.str.contains("Jam")].mean(),
        "seasonality": days[rows.opened_at.dt.day_of_week > 4].mean(),
    }
    assert {insight.kind: insight.inside for insight in found.insights[:3]} == pytest.approx(expected)
