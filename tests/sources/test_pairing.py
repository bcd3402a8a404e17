"""Which earlier table a new one replaces."""

import re
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nbagents.errors import InputError


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def files(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"shop,amount\n{path.stem},1\n")
    return paths


def sources(result):
    return {table.name: table.source for table in result.tables}


def test_a_refusal_guesses_no_pair_and_a_name_needs_no_month(snapshot):
    earlier = snapshot(*files("invoices_2026-04.csv", "costs_2026-04.csv")).tables
    one, two = files("export (1).csv", "export (2).csv")
    with pytest.raises(InputError, match=r"PATH is 'export \(1\).csv' or 'export \(2\).csv'") as refusal:
        snapshot(one, two, earlier=earlier)
    assert re.findall(r"--data (\S+?=\w+)", str(refusal.value)) == [
        "costs_2026_04=PATH",
        "invoices_2026_04=PATH",
    ]
    named = snapshot(f"invoices={one}", f"costs={two}", earlier=earlier)
    assert sources(named) == {"invoices_2026_04": one, "costs_2026_04": two}
    rivals = snapshot(*files("sales_01.csv", "sales_02.csv"), read=["combine=no"]).tables
    with pytest.raises(InputError, match="no table called sales"):
        snapshot(f"sales={one}", earlier=rivals)


def test_tables_with_the_same_columns_go_by_their_names(snapshot):
    earlier = snapshot(*files("sales_jan.csv", "returns_jan.csv")).tables
    files("sales_feb.csv", "returns_feb.csv")
    expected = {"sales_jan": "sales_feb.csv", "returns_jan": "returns_feb.csv"}
    assert sources(snapshot("*_feb.csv", earlier=earlier)) == expected
    assert sources(snapshot("returns_feb.csv", earlier=earlier)) == {"returns_jan": "returns_feb.csv"}
    with pytest.raises(InputError, match=r"--data returns_jan=PATH or --data sales_jan=PATH, .* export\.csv"):
        snapshot(*files("export.csv"), earlier=earlier)


def test_a_window_that_moves_on_is_refused_with_the_options_that_settle_it(snapshot):
    first, second, third = files("sales_01.csv", "sales_02.csv", "sales_03.csv")
    earlier = snapshot(first, second, read=["combine=no"]).tables
    with pytest.raises(InputError, match="Can't tell which"):
        snapshot(third, second, earlier=earlier)
    named = snapshot(f"sales_01={second}", f"sales_02={third}", earlier=earlier)
    assert sources(named) == {"sales_01": second, "sales_02": third}
    assert sources(snapshot(second, first, earlier=earlier)) == {"sales_01": first, "sales_02": second}
    combined = snapshot(second, third, earlier=snapshot(first, second).tables)
    assert sources(combined) == {"sales": "sales_02.csv + sales_03.csv"}


def workbook(path, *sheets):
    with pd.ExcelWriter(path) as writer:
        for sheet in sheets:
            pd.DataFrame({"shop": [sheet], "amount": [1]}).to_excel(writer, sheet_name=sheet, index=False)
    return path


def test_sheets_go_by_their_names_and_can_be_named(snapshot):
    earlier = snapshot(workbook("jan.xlsx", "Sales", "Returns")).tables
    result = snapshot(workbook("feb.xlsx", "Returns", "Sales"), earlier=earlier)
    assert {t.name: t.origin.sheet for t in result.tables} == {"jan_sales": "Sales", "jan_returns": "Returns"}
    assert snapshot("jan_sales=feb.xlsx", earlier=earlier).table.origin.sheet == "Sales"
    with pytest.raises(InputError, match=r"PATH is 'mar.xlsx#Back' or 'mar.xlsx#Out'"):
        snapshot(workbook("mar.xlsx", "Back", "Out"), earlier=earlier)
    result = snapshot("jan_sales=mar.xlsx#Out", "jan_returns=mar.xlsx#Back", earlier=earlier)
    assert {t.name: t.origin.sheet for t in result.tables} == {"jan_sales": "Out", "jan_returns": "Back"}


def test_frames_go_by_their_keys_and_never_by_their_order(snapshot):
    one, other = (pd.DataFrame({"amount": [n]}) for n in (1, 2))
    with pytest.raises(InputError, match="Can't tell which"):
        snapshot(other, one, earlier=snapshot(one, other).tables)
    earlier = snapshot(m1=one, m2=other).tables
    assert sources(snapshot(m2=one, earlier=earlier)) == {"m2": "m2"}
    with pytest.raises(InputError, match="Can't tell which"):
        snapshot(m2=other, m3=one, earlier=earlier)


def test_a_name_is_given_on_a_first_run_and_a_path_may_hold_an_equals_sign(snapshot):
    files("a_1.csv", "a_2.csv", "year=2025/b.csv")
    earlier = snapshot("Before=a_1.csv", "after=a_2.csv").tables
    assert [table.name for table in earlier] == ["before", "after"]
    assert [snapshot(path).table.name for path in ("year=2025/b.csv", "year=2025/*.csv")] == ["b", "b"]
    with pytest.raises(InputError, match=r"no table called later\. It has: before, after"):
        snapshot("later=a_2.csv", earlier=earlier)


NAMES = st.lists(
    st.tuples(st.sampled_from(["sales", "returns", "budget", "sales_net"]), st.integers(1, 3)),
    min_size=2,
    max_size=3,
    unique=True,
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(NAMES, st.integers(0, 2), st.randoms(use_true_random=False))
def test_pairing_never_swaps_and_never_depends_on_order(snapshot, names, later, random):
    folder = mkdtemp(dir=".")
    old, new = (files(*(f"{folder}/{word}_{n + shift}.csv" for word, n in names)) for shift in (0, later))
    earlier = snapshot(*old, read=["combine=no"]).tables
    right = {Path(before).stem: Path(after).name for before, after in zip(old, new, strict=True)}
    outcomes = []
    for _ in range(2):
        try:
            shuffled = random.sample(earlier, len(earlier))
            outcomes.append(sources(snapshot(*random.sample(new, len(new)), earlier=shuffled)))
        except InputError as error:
            outcomes.append(re.match("Can't tell", str(error))[0])
    has_rivals = len({word for word, _ in names}) < len(names)
    assert outcomes == [right if not (has_rivals and later) else "Can't tell"] * 2
