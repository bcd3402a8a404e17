"""The arithmetic of periods, and which ones the data covers whole."""

from datetime import date, datetime, timedelta
from typing import get_args

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbagents.discovery.recipes.lasting_names import lasting_name
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.whole_periods_sql import whole_span_queries
from nbagents.errors import InputError
from nbagents.kit.reporting_period import ScriptPeriod
from nbagents.language.period_values import period_value
from nbagents.records.insights import ColumnPath
from nbagents.records.reporting_period import Grain, ReportingPeriod
from nbagents.records.run_state import RunState
from nbagents.report.printing import print_value
from nbagents.semantics.cutoff import Cutoff
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.querying import CountedTables
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import read_inputs
from nbagents.team.meanings import Statements
from nbagents.team.period_choice import choose_period, last_whole, refuse_another_period

DAYS = st.dates(date(1990, 1, 1), date(2025, 12, 31))
GRAINS, MONTHS = st.sampled_from(get_args(Grain)), st.integers(1, 12)
LATER = date(2100, 1, 1)
ENGINE = duckdb.connect()


def coverage(days):
    return Coverage.of(*np.unique(np.array(days, "datetime64[D]"), return_counts=True))


def default(days, grain=None, today=LATER):
    return last_whole(coverage(days), grain, 1, today)


@settings(max_examples=300)
@given(DAYS, GRAINS, MONTHS, st.integers(-400, 400))
def test_periods_tile_the_calendar_as_pandas_has_it(day, grain, year_starts, count):
    period = ReportingPeriod.holding(day, grain, year_starts)
    closing = f"-{date(2001, (year_starts - 2) % 12 + 1, 1):%b}".upper() * (grain in ("quarter", "year"))
    theirs = pd.Period(day, grain[0].upper() + closing)
    for ours, expected in ((period, theirs), (period.shifted(count), theirs + count)):
        assert (ours.start, ours.end) == (expected.start_time.date(), expected.end_time.date())
    assert period.previous.end + timedelta(1) == period.start
    assert 364 <= (period.start - period.year_ago.start).days <= 366
    assert (period.year_start.month, period.year_start.day) == (year_starts, 1)
    assert 0 <= (period.end - period.year_start).days < 366
    assert ReportingPeriod.parse(period.option, year_starts) == period


@pytest.mark.parametrize("text", ["April", "2025-13", "2025-Q5", "2025-W53", "2025-02-30", "25-04", "2025'"])
def test_what_is_no_period_is_refused(text):
    with pytest.raises(InputError, match="Write 2025-04"):
        ReportingPeriod.parse(text)


@pytest.mark.parametrize(
    ("text", "year_starts", "member", "language", "printed"),
    [
        ("2025-04", 1, "", "en", "April 2025"),
        ("2025-04", 1, "", "ko", "2025년 4월"),
        ("2025-01", 1, "previous", "de", "Dezember 2024"),
        ("2024-02", 1, "end", "en", "Feb 29, 2024"),
        ("2025-Q2", 1, "year_ago", "fr", "T2 2024"),
        ("2025-Q4", 4, "", "en", "Jan – Mar 2026"),
        ("2025-W14", 1, "", "en", "Mar 31 – Apr 6, 2025"),
    ],
)
def test_a_period_prints_in_the_language(text, year_starts, member, language, printed):
    assert print_value(period_value(ReportingPeriod.parse(text, year_starts), member), language) == printed


RHYTHMS = {
    "daily": lambda first, last: pd.date_range(first, last),
    "weekdays": pd.bdate_range,
    "no Sundays": lambda first, last: pd.bdate_range(first, last, freq="C", weekmask="1111110"),
    "weekly": lambda first, last: pd.date_range(first, last, freq="W-WED"),
    "fortnightly": lambda first, last: pd.date_range(first, last, freq="2W-FRI"),
    "month ends": lambda first, last: pd.date_range(first, last, freq="BME"),
    "month starts": lambda first, last: pd.date_range(first, last, freq="MS"),
}


@settings(max_examples=200)
@given(st.sampled_from(list(RHYTHMS)), DAYS, st.integers(130, 500), st.sampled_from([0, 45, 400, 30_000]))
def test_the_default_is_the_last_month_that_lacks_no_row(rhythm, end, length, stray):
    calendar = RHYTHMS[rhythm](end - timedelta(length), end + timedelta(70))
    days, lacking = calendar[calendar.date <= end], calendar[calendar.date > end]
    rows = list(days.repeat(20).date)
    if stray > 3 * (lacking[1] - lacking[0]).days + 30:
        rows.append(end + timedelta(stray))
    assert default(rows).label == str(lacking[0].to_period("M") - 1)


@pytest.mark.parametrize(("last", "least", "most"), [("04-30", 0.9, 1), ("04-20", 0, 0.1), ("04-06", 0, 0)])
def test_sparse_orders_cover_a_month_only_if_they_run_to_its_end(last, least, most):
    days = pd.date_range("2024-01-01", f"2025-{last}")
    samples = (days[np.random.default_rng(seed).random(len(days)) < 0.4] for seed in range(100))
    assert least <= np.mean([default(sample).label == "2025-04" for sample in samples]) <= most


@pytest.mark.parametrize(
    ("days", "grain", "label", "is_whole"),
    [
        (pd.date_range("2025-01-01", "2025-01-31"), None, "2025-01", True),
        (pd.date_range("2025-01-01", "2025-01-22"), None, "2025-01-13", True),
        (pd.date_range("2025-01-01", "2025-01-03"), None, "2025-01-03", True),
        (pd.date_range("2025-02-01", "2025-02-06"), "month", "2025-02", False),
        (pd.date_range("2024-01-01", "2025-05-01", freq="MS"), "quarter", "2025Q1", True),
        (pd.date_range("2022-01-01", "2025-06-30", freq="QE"), None, "2025Q2", True),
        (pd.date_range("2020-01-01", "2025-01-01", freq="YS"), None, "2025", True),
    ],
)
def test_the_grain_suits_the_data_or_stays_as_it_was(days, grain, label, is_whole):
    period = default(days, grain)
    assert (period.label, coverage(days).is_whole(period)) == (label, is_whole)


def test_a_month_that_is_still_running_is_not_whole():
    months = pd.date_range("2024-01-01", "2025-05-01", freq="MS")
    assert default(months, today=date(2025, 5, 9)).label == "2025-04"


@settings(max_examples=120)
@given(st.sampled_from([*RHYTHMS, "years"]), DAYS, st.integers(0, 10_000), GRAINS, MONTHS)
def test_checks_find_the_same_whole_periods(rhythm, first, seed, grain, year_starts):
    chance = np.random.default_rng(seed)
    days = pd.date_range(first, periods=6, freq="YS")
    if rhythm in RHYTHMS:
        days = RHYTHMS[rhythm](first, first + timedelta(int(chance.choice([3, 12, 40, 100, 500]))))
    days = days[chance.random(len(days)) < chance.choice([1, 0.97, 0.4])]
    days = list(days.repeat(chance.integers(1, chance.choice([2, 30]), len(days))).date) or [first]
    days += [first + timedelta(int(n)) for n in chance.integers(-900, 1500, chance.choice([0, 0, 1, 3]))]
    timeline = Timeline(time=ColumnPath(table="t", column="day"), grain=grain, year_starts=year_starts)
    queries = whole_span_queries("(SELECT unnest($days) AS day)", grain, timeline.start_sql)
    sql = "WITH " + ", ".join(f"{name} AS ({query})" for name, query in queries.items()) + " FROM _span"
    assert ENGINE.execute(sql, {"days": days}).fetchall() == [coverage(days).whole_span(grain, year_starts)]


def test_a_script_picks_the_periods_rows_by_their_own_clock():
    april = ScriptPeriod(ReportingPeriod.parse("2025-04"))
    moments = ["2025-03-31 23:59", "2025-04-01 00:00", "2025-04-30 23:59", "2025-05-01 00:00", None]
    moments = pd.Series(pd.to_datetime(moments), index=list("abcde"))
    for dates in (moments, moments.dt.tz_localize("Asia/Seoul"), moments.dt.date, moments.dt.to_period("M")):
        assert list(moments.index[april.contains(dates)]) == ["b", "c"]
        assert list(moments.index[april.year_to_date(dates)]) == ["a", "b", "c"]
        assert list(moments.index[april.previous.up_to_end(dates)]) == ["a"]


@pytest.mark.parametrize("text", ["2025-04", "2025-Q1", "2025", "2025-W15", "2025-04-09"])
@pytest.mark.parametrize("year_starts", [1, 4])
def test_a_periods_label_is_the_key_of_its_rows(text, year_starts):
    period = ScriptPeriod(ReportingPeriod.parse(text, year_starts))
    dates = pd.Series(pd.date_range("2025-01-01", "2026-12-31"))
    assert dates.groupby(period.labels(dates)).size()[period.label] == period.contains(dates).sum() > 0


def shop():
    """Orders to 6 May, their lines, customers who signed up until July, and a budget to December."""
    days = pd.date_range("2025-01-01 09:00", "2025-05-06 09:00").repeat(2)
    signed_up = pd.date_range("2024-01-01", "2025-07-31")
    orders = pd.DataFrame({"order_id": range(1, len(days) + 1), "ordered": days})
    planned = pd.date_range("2025-01-01", "2025-12-31").repeat(3)
    return {
        "customers": pd.DataFrame({"customer_id": range(1, len(signed_up) + 1), "signed_up": signed_up}),
        "budget": pd.DataFrame({"day": planned, "amount": np.arange(len(planned)) * 1.5}),
        "orders": orders.assign(customer_id=orders["order_id"] % 90 + 1),
        "lines": pd.DataFrame(
            {"order_id": orders["order_id"].repeat(2).array, "amount": np.arange(2 * len(days)) * 0.5}
        ),
    }


def examined(tables, folder):
    state = RunState(created=datetime.now(), tables=read_inputs(tables, folder, Settings()).tables)
    backend = backend_for(state.tables, folder)
    Statements(state, Settings()).apply(backend, None)

    def choose(period=None):
        own = state.model_copy()
        choose_period(own, backend, Settings(period=period), None)
        return own

    return choose, backend


@pytest.fixture(scope="module")
def examined_shop(tmp_path_factory):
    return examined(shop(), tmp_path_factory.mktemp("shop"))


def test_the_period_comes_from_the_table_of_events(examined_shop):
    choose, _ = examined_shop
    period = choose().period
    assert (period.label, period.seen.table, period.is_stated) == ("2025-04", "orders", False)
    assert (choose("last").period.label, choose("last").period.is_stated) == ("2025-04", True)
    assert not choose("2025-05").period.is_whole
    with pytest.raises(InputError, match=r"no rows for 2025-06.*2025-01-01 to 2025-05-06\. Nothing was run"):
        choose("2025-06")
    with pytest.raises(InputError, match="keeps its run's period, 2025-04"):
        refuse_another_period(Settings(period="2025-03"), choose())


@pytest.mark.parametrize("layout", ["columns", "rows"])
def test_a_budget_beside_the_actual_figures_does_not_move_the_period(tmp_path, layout):
    months = pd.date_range("2024-01-01", "2025-12-01", freq="MS")
    table = pd.DataFrame({"month": months, "budget": np.arange(24) * 7.5 + 100})
    table["actual"] = (table["budget"] * 1.03).where(months < "2025-05")
    if layout == "rows":
        table = table.melt("month", var_name="scenario", value_name="amount").dropna()
    choose, _ = examined({"figures": table.reset_index(drop=True)}, tmp_path)
    assert choose().period.label == "2025-04"
    with pytest.raises(InputError, match="can't give a week"):
        choose("2025-W14")


def test_later_rows_go_with_their_lines_in_pandas_and_in_sql(examined_shop):
    choose, backend = examined_shop
    state = choose("2025-03")
    cutoff = Cutoff.of(state.period, state.tables, state.semantics)
    counted = CountedTables(backend, state.semantics, state.period)
    for table, rows in {"orders": 180, "lines": 360, "budget": 270, "customers": 578}.items():
        assert counted.aggregate(f"SELECT count(*) FROM {table}")[0][0].as_py() == rows
        assert backend.tables[table].rows - np.sum(cutoff.later_rows(table, backend.loader())) == rows


@pytest.mark.parametrize(
    ("table", "name"),
    [
        *((table, "sales") for table in ("sales_jan", "sales_2025_01", "q1_sales", "sales2025", "sales_w14")),
        *((table, table) for table in ("b2b_sales", "stock_out", "t", "top_5")),
        ("january", ""),
    ],
)
def test_a_title_drops_the_period_from_a_files_name(table, name):
    assert lasting_name(table) == name
