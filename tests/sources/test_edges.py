import pandas as pd
import pytest

from nbagents.records.semantics import Semantics
from nbagents.semantics.event_dates import partial_periods
from nbagents.semantics.querying import CountedTables
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs

FORTNIGHT = pd.date_range("2025-05-01", "2025-05-14").repeat(60)


@pytest.mark.parametrize(
    ("days", "expected"),
    [
        (FORTNIGHT, []),
        (FORTNIGHT[:-27], ["the last day is partial (to 2025-05-14)"]),
        (pd.date_range("2025-01-01", "2025-12-09"), ["the last month is partial (to 2025-12-09)"]),
        (pd.date_range("2025-01-20", "2025-06-30"), ["the first month is partial (from 2025-01-20)"]),
        (pd.bdate_range("2025-02-01", "2025-08-31"), []),
        (pd.date_range("2024-01-01", "2025-12-01", freq="MS"), []),
        (pd.date_range("2015-01-01", "2025-01-01", freq="YS"), []),
    ],
)
def test_only_an_edge_that_is_cut_short_is_called_partial(tmp_path, days, expected):
    [table] = read_inputs({"t": pd.DataFrame({"day": days})}, tmp_path, Settings()).tables
    assert list(partial_periods(table, CountedTables(backend_for([table], tmp_path), Semantics()))) == [
        f't."day": {text}' for text in expected
    ]
