"""What is decided before any script runs."""

import re

import numpy as np
import pandas as pd
import pytest

from nbagents.agent import count_tokens
from nbagents.discovery import recipes
from nbagents.errors import InputError
from nbagents.records.insights import Scan
from nbagents.records.plan import RecipeCall
from nbagents.semantics import column_roles as columns
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.understanding import understand
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs

ROWS = 80
USES = {
    "never": "id|customerID|userid|order_no|ship-postal-code|ZIP|Year|FiscalYear|lat|Longitude"
    "|sales_rank|SizeRank|cost_code|phone|Kundennummer|우편번호|주문번호|年度|invoice|Unnamed: 0",
    "mean": "Age|unit_price|Price|temperature|conversion_rate|sales_per_day|avg_cost|unit_cost"
    "|discount %|stock|account balance|bmi|wind_speed|단가|Preis|total_score",
    "sum": "Amount|Qty|revenue|total_price|net_sales|No. of Trades|amount_paid"
    "|Umsatz|매출액|売上|units|total_paid",
}


def tables_of(folder, **frames):
    return read_inputs(frames, folder, Settings()).tables


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    names = "|".join(USES.values()).split("|")
    frame = pd.DataFrame(np.random.default_rng(1).integers(5, 60, (ROWS, len(names))), columns=names)
    frame = frame.assign(built=[1990, 2020] * 40, line=range(ROWS))
    return tables_of(tmp_path_factory.mktemp("numbers"), numbers=frame)[0]


@pytest.mark.parametrize("use", USES)
def test_codes_are_left_alone_and_only_amounts_are_summed(numbers, use):
    names = USES[use].split("|") + (["built", "line"] if use == "never" else [])
    found = {
        column.name: columns.how_to_combine(column) if columns.can_measure(column, numbers) else "never"
        for column in numbers.columns
        if column.name in names
    }
    assert found == dict.fromkeys(names, use)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    frame = pd.DataFrame(
        {
            "day": pd.date_range("2025-01-01", periods=ROWS),
            "지역": ["서울", "부산"] * 40,
            "구분": ["가", "나", "다", "라"] * 20,
            "email": [f"person{number % 4}@example.com" for number in range(ROWS)],
            "zip": [10115, 80331] * 40,
            "price": np.linspace(1, 9, ROWS),
            "sales": np.resize([5, 90, 31], ROWS),
        }
    )
    folder = tmp_path_factory.mktemp("shop")
    backend = backend_for(
        tables_of(folder, shop=frame, other=frame.head(70).add_prefix("our_").drop(columns="our_day")), folder
    )
    return CountedTables(backend, understand(backend, {}).semantics)


def test_each_table_is_described_and_private_columns_are_no_groups(shop):
    steps = recipes.standard_plan(shop, Scan(), "en").steps
    codes = [recipes.recipe_of(step.recipe).code(list(shop.backend.tables.values()), "en") for step in steps]
    assert all(re.fullmatch(r"[a-z][a-z0-9_]{0,62}", name) for code in codes for name in code.checks)
    assert {step.recipe.table for step in steps} == {"shop", "other"}
    assert not any("email" in step.title for step in steps)


@pytest.mark.parametrize(
    ("name", "table", "given", "message"),
    [
        ("regression", "shop", {}, "Recipes: overview"),
        ("trend", "nope", {}, "Tables: shop"),
        ("trend", "shop", {"measure": "sales"}, r"needs the columns \['date'\]"),
        ("trend", "shop", {"date": "day", "where": "zip"}, "may have"),
        ("trend", "shop", {"date": "when"}, "no column 'when'"),
        ("trend", "shop", {"date": "price"}, "no dates"),
        ("breakdown", "shop", {"by": "지역", "measure": "zip"}, "codes"),
        ("breakdown", "shop", {"by": "email"}, "no labels"),
        ("concentration", "shop", {"by": "구분", "measure": "price"}, "adds up"),
        ("finding", "shop", {"number": "1"}, "found nothing"),
        ("forecast", "shop", {"date": "day", "ahead": "99"}, "from 1 to 4"),
    ],
)
def test_a_call_that_cannot_work_is_refused_in_words(shop, name, table, given, message):
    with pytest.raises(InputError, match=message):
        recipes.settle(RecipeCall(name=name, table=table, columns=given), shop, Scan)


def test_the_catalogue_is_short():
    assert count_tokens(recipes.catalogue()) < 200
