"""The short cuts that long tables take give what the plain ways give."""

import numpy as np
import pandas as pd
import pytest

from nbagents.semantics.cleaning import _repeats
from nbagents.sources.snapshots.pandas_loader import load_frame


def orders(seed, rows=300):
    """Some rows are whole copies, and some share only their id."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "status": random.choice(["paid", " Void", None], rows),
            "order_id": random.integers(0, 5 * rows, rows),
            "amount": random.choice([1.5, 20.0, np.nan], rows),
        }
    )
    return pd.concat([frame, frame.sample(20, random_state=seed, replace=True)], ignore_index=True)


@pytest.mark.parametrize("seed", range(5))
def test_repeated_rows_are_those_that_pandas_finds(seed):
    frame = orders(seed)
    assert list(_repeats((frame[name] for name in frame), len(frame))) == list(frame.duplicated())


def test_an_overview_compares_only_the_rows_that_share_an_id(analyse, no_charts, monkeypatch):
    for module in ("overview", "step_rows"):
        monkeypatch.setattr(f"nbagents.discovery.recipes.{module}.LONG_TABLE", 100)
    frame = orders(0)
    found = analyse({"t": frame}, {"duplicates": "keep", "leave_out": {"status": ["void", "(blank)"]}})
    paid = frame[frame["status"] == "paid"]
    assert "could_repeat" in found.folder.script(found.plan.steps[0]).read_text()
    assert found.values["t_overview_rows"] == len(paid)
    assert found.values["t_overview_repeats"] == paid.duplicated().sum() > 0


@pytest.mark.parametrize("copies", [True, False])
def test_repeated_rows_that_were_found_once_stay_out_of_a_period(analyse, no_charts, monkeypatch, copies):
    monkeypatch.setattr("nbagents.sources.snapshots.distinct_rows.SMALL_CELLS", 0)
    frame = orders(1) if copies else orders(1).drop_duplicates()
    frame["date"] = pd.Timestamp("2025-01-01") + pd.to_timedelta(frame["order_id"] % 120, unit="D")
    found = analyse(
        {"t": frame.reset_index(drop=True)},
        {"duplicates": "drop", "leave_out": {"status": ["void"]}},
        period="2025-03",
    )
    counted = frame[(frame["date"] < "2025-04-01") & (frame["status"] != " Void")].drop_duplicates()
    assert (found.values["t_overview_rows"], found.values["t_overview_repeats"]) == (len(counted), 0)


@pytest.mark.parametrize("at_once", [0, 10**9])
def test_text_loads_as_pandas_reads_it(tmp_path, monkeypatch, at_once):
    monkeypatch.setattr("nbagents.sources.snapshots.pandas_loader._TEXT_BYTES_AT_ONCE", at_once)
    orders(0).to_parquet(path := tmp_path / "t.parquet", row_group_size=50)
    pd.testing.assert_frame_equal(load_frame(path), pd.read_parquet(path))
