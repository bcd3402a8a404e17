"""Third-party files, against their manifests."""

import json

import pandas as pd
import pytest

from nbagents import read_table

UNTIDY, TYPED = 8, 5


@pytest.mark.parametrize("number", range(UNTIDY))
def test_untidy(shared_data, number):
    entries = json.loads((shared_data / "untidy" / "manifest.json").read_bytes())["files"]
    entry, expected = entries[number], entries[number]["expected"]
    frame = read_table(shared_data / "untidy" / entry["file"], entry.get("sheet"))
    assert (len(entries), frame.shape) == (UNTIDY, (expected["rows"], expected["columns"]))
    if numeric := expected.get("numeric"):
        column = frame.iloc[:, numeric["index"]]
        assert column.name.startswith(numeric["column"])
        assert (column.sum(), column.count()) == (pytest.approx(numeric["sum"]), numeric["non_missing"])
    if dates := expected.get("date"):
        column = frame.iloc[:, dates["index"]]
        assert (column.min(), column.max()) == (pd.Timestamp(dates["min"]), pd.Timestamp(dates["max"]))
    for code in expected.get("codes", []):
        assert frame[code["column"]][code["row"]] == code["value"]


@pytest.mark.parametrize("number", range(TYPED))
def test_typed(shared_data, snapshot, number):
    entries = json.loads((shared_data / "typed" / "manifest.json").read_bytes())
    entry, expected = entries[number], entries[number]["expected"]
    result = snapshot(shared_data / "typed" / entry["file"])
    frame = result.frame
    assert (len(entries), frame.shape) == (TYPED, (expected["rows"], expected["columns"]))
    assert {name: frame[name].sum() for name in expected["sums"]} == pytest.approx(expected["sums"])
    assert all(frame[name][0] == value for name, value in expected.get("first", {}).items())
    assert all(frame[name].nunique() == count for name, count in expected.get("distinct", {}).items())
    for name, ends in expected.get("dates", {}).items():
        assert [result.column(name).minimum, result.column(name).maximum] == ends
    assert [question.column for question in result.questions] == (
        ["Day"] if "ambiguous" in entry["file"] else []
    )


@pytest.mark.parametrize("folder", ["moon_market", "moon_market_ko"])
def test_moon_market(shared_data, snapshot, folder):
    result = snapshot(shared_data / folder)
    assert (result.table.rows, result.frame["Amount"].sum(), result.questions) == (836, 16_431_923, [])
    assert (result.column("Amount").unit, result.column("Date").maximum) == ("KRW", "2025-05-14")


def test_tidy_tables_lose_nothing(shared_data, snapshot):
    paths = sorted((shared_data / "dabench" / "tables").iterdir())
    assert paths
    for path in paths:
        result, plain = snapshot(path), pd.read_csv(path)
        frame = result.frame.set_axis(plain.columns, axis=1)
        assert (len(frame), result.questions) == (len(plain), []), path.name
        for name in set(plain.select_dtypes("number")) & set(frame.select_dtypes("number")):
            assert frame[name].sum() == pytest.approx(plain[name].sum()), (path.name, name)
