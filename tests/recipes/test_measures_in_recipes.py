"""Every recipe honours how a measure adds up. The expected figures are worked out here, in plain pandas."""

import numpy as np
import pandas as pd
import pytest

from nbagents.discovery.recipes.value_translation import translate
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath, Condition, Insight, Measure

pytestmark = pytest.mark.usefixtures("no_charts")


def ledger():
    random = np.random.default_rng(3)
    orders = pd.DataFrame({"day": np.repeat(pd.date_range("2023-01-01", periods=26, freq="MS"), 12)})
    size = len(orders)
    orders = orders.assign(
        order=[f"K{number}" for number in range(size)],
        region=random.choice(["North", "South", "West", None], size),
        currency=random.choice(["EUR", "JPY"], size, p=[0.7, 0.3]),
        side=random.choice(["in", "out"], size, p=[0.7, 0.3]),
        shop=random.choice(["Mall", "Street"], size),
        visits=random.integers(0, 900, size),
        amount=np.where(random.random(size) < 0.05, np.nan, random.gamma(3, 30, size).round(2)),
    )
    lines = orders.loc[orders.index.repeat(random.integers(1, 3, size))].reset_index(drop=True)
    return lines.assign(line=range(len(lines)))


ROWS = ledger()
KNOWN = ROWS.dropna(subset="amount")
SIGNED = {"add": "sum", "sign": "side", "negative": ["out"]}
WAYS = {
    "sum": ({"add": "sum"}, lambda rows: rows["amount"].sum()),
    "mean": ({"add": "mean"}, lambda rows: rows["amount"].mean()),
    "weighted": (
        {"add": "mean", "weight": "visits"},
        lambda rows: np.average(rows["amount"], weights=rows["visits"]),
    ),
    "level": ({"add": "last"}, lambda rows: rows["amount"][rows["day"] == rows["day"].max()].sum()),
    "once": ({"add": "once_per", "key": "order"}, lambda rows: rows.drop_duplicates("order")["amount"].sum()),
    "currencies": (
        {"add": "sum", "per": "currency"},
        lambda rows: rows.query("currency == 'EUR'")["amount"].sum(),
    ),
    "signed": (SIGNED, lambda rows: rows["amount"].where(rows["side"] == "in", -rows["amount"]).sum()),
}


def only_for(way, rows=ROWS):
    """Without the columns that would rightly be found to bear on the amount."""
    own = {"once": "order", "currencies": "currency", "signed": "side"}
    return rows.drop(columns=[column for other, column in own.items() if other != way])


def meaning_of(amount):
    return {"time": "day", "duplicates": "keep", "measures": {"amount": amount}}


@pytest.mark.parametrize("way", WAYS)
def test_each_recipe_gives_the_measures_own_figure(cook, way):
    stated, figure = WAYS[way]
    field, dated = "average" if stated["add"] == "mean" else "total", {"measure": "amount", "date": "day"}
    calls = [(name, dated) for name in ("overview", "trend", "forecast")]
    calls += [(name, dated | {"by": "region"}) for name in ("breakdown", "why_it_moved")]
    calls += [(name, {"measure": "amount"}) for name in ("distribution", "relationships")]
    calls += [("concentration", {"measure": "amount", "by": "region"})] * (field == "total")
    outcome = cook(only_for(way), *calls, meaning=meaning_of(stated))
    values = outcome.values

    if way == "currencies":
        totals = KNOWN.groupby("currency")["amount"].sum().to_dict()
        assert values["t_overview_by_unit"].set_index("unit")["total"].to_dict() == pytest.approx(totals)
        assert values["amount_by_region_by_unit"]["unit"].nunique() == 2
        assert f"{KNOWN['amount'].sum():,.0f}" not in outcome.text
    else:
        assert values[f"t_overview_{field}"] == pytest.approx(figure(KNOWN))
    months = [figure(rows) for _, rows in KNOWN.groupby("day")]
    assert list(values["amount_by_month"][field]) == pytest.approx(months)
    assert list(values["amount_forecast"]["actual"].dropna()) == pytest.approx(months)
    groups = values["amount_by_region"].set_index("label")[field]
    assert groups["North"] == pytest.approx(figure(KNOWN[KNOWN["region"] == "North"]))
    assert values["why_amount_moved"]["change"].sum() == pytest.approx(months[-1] - months[-2])
    assert values["why_amount_moved_parts"]["change"].sum() == pytest.approx(
        months[-1] - months[-2], abs=1e-5
    )


@pytest.mark.parametrize("way", WAYS)
def test_each_kind_of_finding_passes_its_checks(cook, way):
    stated = WAYS[way][0]
    day, region, shop = (ColumnPath(table="t", column=name) for name in ("day", "region", "shop"))
    measure = Measure(
        kind="column",
        name="amount",
        table="t",
        columns=[ColumnPath(table="t", column="amount")],
        value="""CASE WHEN "t"."side" IN ('out') THEN 0 - "t"."amount" ELSE "t"."amount" END"""
        if way == "signed"
        else '"t"."amount"',
        add=stated["add"],
        key=stated.get("key", ""),
        weight='"t"."visits"' if way == "weighted" else "",
        per=ColumnPath(table="t", column="currency") if way == "currencies" else None,
    )
    visits = Measure(
        kind="column",
        name="visits",
        table="t",
        value='"t"."visits"',
        columns=[ColumnPath(table="t", column="visits")],
    )
    north, mall = Condition(column=region, label="North"), Condition(column=shop, label="Mall")
    timed = {"time": day, "grain": "month", "statistic": "mean" if stated["add"] == "mean" else "total"}
    shapes = [
        {"kind": "subgroup", "where": [north]},
        {"kind": "subgroup", "where": [mall, north]},
        {"kind": "subgroup", "where": [mall, north], "statistic": "count"},
        {"kind": "trend", **timed},
        {"kind": "step", "where": [north], "start": "2024-03-01", **timed},
        {
            "kind": "burst",
            "where": [north],
            "start": "2024-03-01",
            "end": "2024-04-01",
            **timed,
            "statistic": "mean",
        },
        {"kind": "seasonality", "peak": [12], **timed},
        {"kind": "relation", "other": visits},
    ]
    rows = ROWS.assign(amount=ROWS["amount"] * np.where(ROWS["day"].dt.month == 12, 9, 1))
    insights = [Insight(measure=measure, **shape) for shape in shapes]
    calls = [("finding", {"number": str(number)}) for number in range(1, len(shapes) + 1)]
    outcome = cook(only_for(way, rows), *calls, meaning=meaning_of(stated), insights=insights)
    assert f"\n{outcome.summary}".count("\n- ") == len(shapes)


def test_a_signed_amount_gives_both_sides(cook):
    rows = pd.DataFrame(
        {"day": pd.date_range("2025-01-01", periods=3), "amount": [70, 20, 5], "side": ["in", "out", "out"]}
    )
    outcome = cook(rows, ("overview", {"measure": "amount"}), meaning=meaning_of(SIGNED))
    assert outcome.summary.startswith("Net amount came to 45. That is 70 in, less 25 out.")


def test_a_value_that_counts_once_is_not_split_by_what_differs_within_its_key(cook):
    with pytest.raises(Exception, match="once for each order, whose rows differ in line"):
        cook(
            ROWS.assign(line=ROWS["line"] % 3),
            ("breakdown", {"measure": "amount", "by": "line"}),
            meaning=meaning_of(WAYS["once"][0]),
        )


def test_periods_across_columns_give_a_total_each_and_the_change(analyse):
    rows = pd.DataFrame({"area": list("abcd"), "2022": [10, 20, 30, 40], "2023": [20, 31, 40, 49]})
    meaning = {"periods": ["2022", "2023"], "measures": {"2022": {"add": "sum"}, "2023": {"add": "sum"}}}
    summary = analyse({"t": rows}, meaning).summary
    assert "Total value was 140 in 2023, up 40% from 100 in 2022." in summary
    assert "usual variation." not in summary.splitlines()[-1]


def test_a_column_two_joins_away_splits_a_product(cook):
    lines = pd.DataFrame(
        {"track_id": [1, 2, 3, 3] * 10, "unit_price": [1.5, 2, 3, 3] * 10, "quantity": [1, 2, 3, 4] * 10}
    )
    tables = {
        "t": lines.assign(line_id=range(40)),
        "track": pd.DataFrame({"track_id": [1, 2, 3, 4], "genre_id": [7, 8, 8, 7]}),
        "genre": pd.DataFrame({"genre_id": [7, 8], "name": ["Jazz", "Rock"]}),
    }
    values = cook(tables, ("breakdown", {"measure": "revenue", "by": "genre.name"})).values
    assert values["revenue_by_genre"].set_index("label")["total"].to_dict() == {"Rock": 250, "Jazz": 15}


@pytest.mark.parametrize(
    "value",
    [
        '"t"."a"; DROP TABLE t',
        "(SELECT 1)",
        "'text'",
        "a",
        'abs("t"."a")',
        '"t"."a" % 2',
        'CASE WHEN NOT "t"."a" > 1 THEN 1 ELSE 0 END',
        'CASE WHEN "t"."a" IN ("t"."b") THEN 1 ELSE 0 END',
        "",
    ],
)
def test_a_value_outside_the_grammar_is_refused(value):
    with pytest.raises(InputError, match="A measure's value"):
        translate(value, lambda path: path.column)
