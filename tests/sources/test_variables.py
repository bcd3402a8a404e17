from datetime import date, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from nbagents.errors import InputError
from nbagents.sources.snapshots.pandas_loader import frame_batches, load_frame


def test_index_and_types_are_intact_but_for_dates_in_text(snapshot):
    frame = pd.DataFrame(
        {
            "code": ["012", "NA", " x "],
            "day": ["5/1/25", "5/2/25", "5/13/25"],
            "n": pd.array([1, None, 2**60 + 1], "Int64"),
            "whole": [1.0, 2.0, 3.0],
            "ok": pd.array([True, None, False], "boolean"),
            "size": pd.Categorical(["L", "S", "L"], ["S", "M", "L"], ordered=True),
            "at": pd.to_datetime(["2025-01-01 10:00", None, "2025-01-02 00:00"]).as_unit("us"),
        },
        index=pd.MultiIndex.from_arrays([["a", "a", "b"], [1, 2, 1]], names=["shop", "week"]),
    )
    before = frame.copy()
    result = snapshot(orders=frame)
    days = pd.to_datetime(["2025-05-01", "2025-05-02", "2025-05-13"]).as_unit("us")
    pd.testing.assert_frame_equal(result.frame, before.assign(day=days))
    pd.testing.assert_frame_equal(frame, before)
    assert (result.table.name, result.table.index) == ("orders", ["shop", "week"])


def test_only_an_index_that_counts_the_rows_is_dropped(snapshot):
    assert snapshot(s=pd.Series([5, 6])).values == {"s": [5, 6]}
    assert snapshot(s=pd.Series([5, 6], [2024, 2025], name="n")).values == {
        "index": [2024, 2025],
        "n": [5, 6],
    }


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (pd.Series([0.1, np.nan], dtype="float32"), [0.1, None]),
        (pd.Series(pa.array([1.5, float("nan"), None]), dtype="double[pyarrow]"), [1.5, None, None]),
        (pd.Series([100, 100], dtype="int8"), [100, 100]),
        (pd.Series([2**64 - 1, 1], dtype="uint64"), [str(2**64 - 1), "1"]),
        (pd.Series([10**30, 1], dtype=object), [str(10**30), "1"]),
        (pd.Series([Decimal("0.10"), None, Decimal("2.25")]), [0.1, None, 2.25]),
        (pd.Series([1, "two", None, b"3", "four"]), ["1", "two", None, "b'3'", "four"]),
        (pd.Series([1.234, "n/a", 5]), [1.234, None, 5]),
        (pd.Series([None, None]), [None, None]),
        (pd.Series(pd.to_timedelta(["90s", None])), [90, None]),
        (pd.Series(pd.period_range("2025-01", periods=2, freq="M")), ["2025-01-01", "2025-02-01"]),
        (pd.Series(pd.cut([1, 9], [0, 5, 10])), ["(0, 5]", "(5, 10]"]),
        (pd.Series(pd.Categorical([3, 1])), [3, 1]),
        (pd.Series(pd.arrays.SparseArray([0, 2])), [0, 2]),
        (pd.Series([time(9, 30)]), ["09:30:00"]),
        (pd.Series([date(2025, 3, 4), None]), ["2025-03-04", None]),
        (pd.Series([[1, 2], []]), [[1, 2], []]),
        (pd.Series([{}, {}]), ["{}", "{}"]),
        (pd.Series([b"a", b"\xff"]), [b"a", b"\xff"]),
        (pd.Series([1j]), ["1j"]),
    ],
)
def test_both_engines_see_the_same_values(snapshot, column, values):
    result = snapshot(t=column.rename("x"))
    assert result.values == {"x": values}
    assert result.frame["x"].count() == result.sql("SELECT count(x) AS n FROM t")["n"][0].as_py()


def test_sums_and_months_agree(snapshot):
    at = pd.Timestamp("2025-02-01 00:30", tz="Asia/Seoul")
    result = snapshot(
        t=pd.DataFrame({"x": np.full(100_000, 0.1, "float32"), "small": np.int8(100), "at": at})
    )
    [sql] = result.sql(
        'SELECT sum(x) AS x, max(small * small) AS s, max(month("at")) AS m FROM t'
    ).to_pylist()
    frame = result.frame
    assert frame["x"].sum() == pytest.approx(sql["x"], rel=1e-10) == pytest.approx(10_000, rel=1e-10)
    assert (frame["small"] ** 2).max() == sql["s"] == 10_000
    assert frame["at"].dt.month.max() == sql["m"] == 2
    assert "Asia/Seoul" in result.said


def test_names_are_distinct_text_for_both_engines(snapshot):
    frame = pd.DataFrame([[1, 2, 3, 4, 5, 6]], columns=["Total", "total", 7, ("a", "b"), 'x"; --', "a.b"])
    result = snapshot(t=frame)
    assert list(result.values) == list(result.frame) == ["Total", "total_2", "7", "a b", 'x"; --', "a.b"]
    assert [column.maximum for column in result.table.columns] == [1, 2, 3, 4, 5, 6]


COLUMNS = {"shop": ["a", None], "n": [1, 2], "day": [date(2025, 3, 4), None]}


@pytest.mark.parametrize(
    "value",
    [
        pa.table(COLUMNS),
        pa.record_batch(COLUMNS),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS).cast({"shop": pl.Categorical, "n": pl.UInt8}),
    ],
)
def test_polars_and_arrow(snapshot, value):
    assert snapshot(t=value).values == {"shop": ["a", None], "n": [1, 2], "day": ["2025-03-04", None]}


def test_a_column_is_retyped_when_asked(snapshot):
    frame = pd.DataFrame({"day": ["5/1/25", "5/13/25"], "zip": [8053, 4237]})
    result = snapshot(t=frame, read=["day=date", "zip=text"])
    assert result.values == {"day": ["2025-05-01", "2025-05-13"], "zip": ["8053", "4237"]}


def test_plain_values_are_parameters(snapshot):
    result = snapshot(
        rate=np.float64(0.3), start=date(2025, 1, 1), shops={"b", "a"}, caps={1: (2, float("nan"))}
    )
    assert result.tables == []
    assert result.parameters == {
        "rate": 0.3,
        "start": "2025-01-01",
        "shops": ["a", "b"],
        "caps": {"1": [2, None]},
    }


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (print, "`x` holds a value of type builtin"),
        (range(10**9), "too big for a parameter"),
        (pd.DataFrame({"a": []}), "x has no rows"),
        (pd.DataFrame(), "x has no columns"),
    ],
)
def test_bad_variables(snapshot, value, message):
    with pytest.raises(InputError, match=message):
        snapshot(x=value)


def test_loading_columns_and_batches(snapshot):
    path = snapshot(t=pd.DataFrame({"amount": range(10), "b": 1})).path
    parts = list(frame_batches(path, ["amount"], rows=4))
    assert [len(part) for part in parts] == [4, 4, 2]
    pd.testing.assert_frame_equal(pd.concat(parts), load_frame(path, ["amount"]))
    with pytest.raises(KeyError, match=r"no column 'Amount'.*amount"):
        load_frame(path, ["Amount"])
