"""Tables whose effects somebody else planted, or that everyone knows."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from nbagents.discovery.scan.joining import dimensions, from_sql, time_of, value_sql
from nbagents.discovery.scan.measures import measures_of
from planted_effects import counted_tables, scanned

EXAMPLE = tuple(sorted((Path(__file__).parents[2] / "example_notebooks" / "data").glob("*.csv")))


@cache
def scan_of(*paths):
    return scanned(list(paths))


def facts(insights):
    """Each as its kind, its measure, whether it is higher, and its labels."""
    return [
        (i.kind, i.measure.name, i.inside > (i.usual or i.outside), *(c.label for c in i.where))
        for i in insights
    ]


WARRANTY = "days_purchased_on_to_warranty_expiration"


@pytest.mark.parametrize(
    ("file", "fact"),
    [
        ("flag-1", ("subgroup", "rows", True, "Hardware")),
        ("flag-1", ("subgroup", "rows", True, "Hardware", "Australia")),
        ("flag-1", ("word", "rows", True, "Hardware", "printer546")),
        ("flag-2", ("trend", "days_opened_at_to_closed_at", True)),
        ("flag-16", ("subgroup", WARRANTY, True, "Computer")),
        ("flag-16", ("subgroup", "cost", True, "Server")),
        ("flag-16", ("subgroup", "cost", True, "Web Server")),
        ("flag-16", ("relation", WARRANTY, True, "Computer")),
        ("flag-20", ("subgroup", "declined_rate", True, "Travel")),
        ("flag-22", ("relation", "days_opened_at_to_processed_date", True)),
        ("flag-27", ("subgroup", "rows_per_manager", True, "IT")),
    ],
)
def test_insightbench(shared_data, file, fact):
    assert facts(scan_of(shared_data / "insightbench" / f"{file}.csv").insights).count(fact) == 1


def test_the_example_has_its_four_findings_and_no_more():
    found = scan_of(*EXAMPLE).insights
    assert set(facts(found)) == {
        ("trend", "rows", True, "North"),
        ("subgroup", "returned_rate", True, "Marketplace"),
        ("subgroup", "quantity", True, "Café"),
        ("burst", "rows", True, "Gift sets"),
    }
    assert [(i.start, i.end) for i in found if i.kind == "burst"] == [("2025-11-01", "2025-12-01")]


def test_the_example_has_a_few_busy_customers():
    (busy,) = (i for i in scan_of(*EXAMPLE).background if i.kind == "entity")
    orders = pd.read_csv(EXAMPLE[1]).customer_id.value_counts()
    assert busy.inside == pytest.approx(orders.head(len(orders) // 10).mean())
    assert busy.inside > 5 * busy.outside


def test_the_example_has_a_discount_that_lifts_nothing():
    (idle,) = (i for i in scan_of(*EXAMPLE).background if i.kind == "relation")
    assert (idle.measure.name, idle.other.name) == ("quantity", "discount_pct") and abs(idle.inside) < 0.03


def test_a_reversal_comes_first_and_its_overall_comparison_never(shared_data):
    first, *rest = scan_of(shared_data / "traps" / "reversal.csv").insights
    assert (first.kind, first.by.column, first.within.column, first.ahead) == (
        "reversal",
        "crew",
        "job",
        "Crew A",
    )
    assert first.inside < first.outside
    assert all(condition.column.column != "crew" for insight in rest for condition in insight.where)


def test_titanic_is_about_survival(shared_data):
    found = facts(scan_of(shared_data / "dabench" / "tables" / "titanic.csv").insights)
    assert found[0] == ("subgroup", "survived_rate", True, "female")
    assert ("subgroup", "survived_rate", False, 3) in found[:3]


def test_a_share_price_has_no_trend(shared_data):
    assert not scan_of(shared_data / "dabench" / "tables" / "microsoft.csv").insights


def test_chinook_is_about_revenue_by_genre_and_country(shared_data):
    with closing(sqlite3.connect(f"file:{shared_data / 'chinook.sqlite'}?mode=ro", uri=True)) as database:
        names = ["invoiceline", "invoice", "track", "genre", "customer"]
        frames = {name: pd.read_sql(f"SELECT * FROM {name}", database) for name in names}
    frames["invoice"]["InvoiceDate"] = pd.to_datetime(frames["invoice"]["InvoiceDate"])
    with counted_tables(frames) as counted:
        revenue = measures_of(counted)[0]
        by = dimensions(counted, revenue.table)
        value = value_sql(revenue.value, counted.backend.dialect)
        total = counted.aggregate(f"SELECT sum({value}) {from_sql(counted, revenue.table, by)}")[0][0].as_py()
        assert time_of(counted, revenue).column == "InvoiceDate"
    assert total == pytest.approx(frames["invoice"]["Total"].sum())
    assert {("genre", "Name"), ("invoice", "BillingCountry")} <= {(p.table, p.column) for p in by[:3]}
