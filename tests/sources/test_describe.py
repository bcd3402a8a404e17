import numpy as np
import pandas as pd
import pytest

from nbagents.agent import count_tokens
from nbagents.records.tables import Column, FileOrigin, Table
from nbagents.semantics.descriptions import describe, describe_columns, describe_for_checks

SALES = (
    "shop,day,amount,due\nUlm,2025-03-01,€417,3/4/25\nUlm,2025-03-09,€733,5/6/25\nBonn,2025-03-02,,5/6/25\n"
)


@pytest.fixture(scope="module")
def wide(snapshot):
    random = np.random.default_rng(0)
    numbers = {f"sensor_{n}": random.normal(100, 30, 20).round(2) for n in range(1500)}
    labels = {f"상태 {n}": random.choice(["정상", "고장"], 20) for n in range(500)}
    return snapshot(wide=pd.DataFrame(numbers | labels)).tables


def test_the_profile_is_exact(read):
    shop, day, amount, _ = read(SALES).table.columns
    assert (shop.labels, shop.distinct, shop.is_small) == (["Ulm", "Bonn"], 2, True)
    assert (day.minimum, day.maximum) == ("2025-03-01", "2025-03-09")
    assert (amount.missing, amount.minimum, amount.maximum, amount.mean) == (1, 417, 733, 575)


def test_infinity_survives_being_stored(snapshot):
    table = snapshot(t=pd.DataFrame({"x": [1.0, 3.0, np.inf]})).table
    assert Table.model_validate_json(table.model_dump_json()) == table
    assert "infinite" in describe([table])


def test_what_a_model_is_told(read):
    text = describe(read(SALES, name="sales.csv").tables)
    assert "Table sales: 3 rows, 4 columns" in text
    assert '"amount" integer in EUR, 417 to 733, mean 575, 1 missing' in text
    assert '"shop" text, ["Ulm","Bonn"]' in text
    assert "Unsettled: due stays text" in text
    assert "Too big" not in text


def test_checks_are_told_no_statistic(read):
    assert describe_for_checks(read(SALES, name="sales.csv").tables).splitlines() == [
        "Table sales",
        '"shop" VARCHAR, ["Bonn","Ulm"]',
        '"day" DATE',
        '"amount" BIGINT in EUR, has nulls',
        '"due" VARCHAR, ["3/4/25","5/6/25"]',
    ]


def test_a_big_table_is_to_be_read_in_batches():
    columns = [Column(name=f"c{number}", type="number") for number in range(20)]
    table = Table(name="t", origin=FileOrigin(file="t"), source="t", rows=10**7, columns=columns, digest="")
    assert "kit.batches" in describe([table])


@pytest.mark.parametrize("limit", [200, 1500, 6000])
@pytest.mark.parametrize("profile", [describe, describe_for_checks])
def test_two_thousand_columns_fit(wide, profile, limit):
    text = profile(wide, focus="Plot sensor_1499 by 상태 7을", limit=limit)
    assert limit / 2 < count_tokens(text) <= limit
    assert {"sensor_1499", "상태 7"} <= {line.split('"')[1] for line in text.splitlines() if line[0] == '"'}
    assert "정상" in text
    assert "more columns" in text


def test_a_wide_table_leaves_room_for_the_others(wide, read):
    assert '"due"' in describe([*wide, *read(SALES).tables], limit=400)


def test_the_rest_comes_on_demand(wide):
    assert describe_columns(wide, "sensor_149?").count("mean") == 10
    assert describe_columns(wide, "SENSOR_777, 상태 499").count("\n") == 2
    assert "No column matches" in describe_columns(wide, "(")
