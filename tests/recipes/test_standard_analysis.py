"""Whole runs: real scripts, checks, report and audit."""

import re
import runpy
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nbagents.discovery import recipes
from nbagents.language.phrases import phrases_for
from nbagents.report.document import Paragraph, Picture

EXAMPLES = Path(__file__).resolve().parents[2] / "example_notebooks"


def daily(first, last, **columns):
    days = pd.date_range(first, last)
    return pd.DataFrame(
        {"day": days, "sales": 10.0} | {name: np.resize(v, len(days)) for name, v in columns.items()}
    )


def narrow_orders():
    orders = pd.read_csv(EXAMPLES / "data" / "orders.csv", parse_dates=["order_date"])
    return {"orders": orders[["order_date", "customer_id", "channel", "revenue", "returned"]]}


def fixed_words(language):
    phrases = [*phrases_for(language, "recipes").values(), *phrases_for(language, "charts").values()]
    return re.sub(r"{\w+}", "|", "|".join(phrases))


def test_moon_market_and_its_first_week(analyse, refresh, shared_data, tmp_path, no_charts):
    whole = analyse(shared_data / "moon_market")
    assert whole.summary.startswith("Total Amount came to ₩16.4M")
    assert "up 6.2%" in whole.text
    assert "up 6.2%" not in whole.summary
    assert "(May 14, 2025) looks partial" in whole.text

    sales = pd.read_csv(shared_data / "moon_market" / "sales.csv", dtype=str)
    first_week = sales[sales["Date"].isin([f"5/{day}/25" for day in range(1, 8)])]
    first_week.to_csv(tmp_path / "sales.csv", index=False)
    week = refresh(whole, tmp_path / "sales.csv")
    assert f"{first_week['Amount'].astype(int).sum() / 1e6:.3g}M" in week.summary
    assert "May 14" not in week.text


def test_moon_market_in_korean(analyse, shared_data, no_charts):
    assert "Amount 합계는 1,643만" in analyse(shared_data / "moon_market_ko", language="ko").summary


@pytest.mark.parametrize("name", ["titanic", "insurance", "microsoft", "oecd_education_spending"])
def test_real_tables(analyse, shared_data, name, no_charts):
    outcome = analyse(shared_data / "dabench" / "tables" / f"{name}.csv")
    assert outcome.summary.count("\n- ") >= min(len(outcome.state.scan.insights), 3)
    assert name != "titanic" or outcome.summary.startswith("The “Survived” rate is 38.4%.")


def test_chinook_gives_revenue_by_genre_and_by_country(analyse, shared_data, no_charts):
    with closing(sqlite3.connect(f"file:{shared_data / 'chinook.sqlite'}?mode=ro", uri=True)) as database:
        names = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        summary = analyse({name: pd.read_sql(f"SELECT * FROM {name}", database) for name in names}).summary
    assert summary.startswith("Total revenue came to 2,328.60.")
    assert "“Rock” leads with 35.5% of total revenue (826.65)" in summary
    assert "“USA” leads with 22.5% of total revenue (523.06)" in summary


TRAPS = {
    "traps/currencies": (["12,232 USD", "1.59M JPY", "9,996 EUR"], "1.62M"),
    "traps/sentinel": (["30,210"], "18,222"),
    "traps/repeated_total": (["12,826"], "33,166"),
    "traps/aggregate_rows": (["21,134"], "42,268"),
    "traps/running_total": (["21,134"], "139,641"),
    "traps/stock_level": (["6,163"], "73,375"),
    "traps/repeated_page": (["32,943"], "38,236"),
    "traps/void_rows": (["23,077"], "31,899"),
    "traps/mean_of_rates": (["5.1", "1.3"], "25.6"),
    "traps/reversal": (
        ["is higher for crew “Crew A” than", "job “complex” makes up 74.3%"],
        "higher for crew “Crew B”",
    ),
    "traps/placeholder_dates": (["dated Jan 3, 2025 to Dec 31, 2025", "Nothing stands out"], "1900"),
    "exports/report_adds_up_currencies": (["67,050 jpy"], "68,078"),
    "exports/report_ignores_debit_credit_column": (["Net Amount came to 7,071"], "15,843"),
    "exports/report_is_about_a_column_of_zeros": (["Total came to 2,655"], "Refunded"),
    "exports/report_on_periods_across_columns": (["108,772 in 2023"], "Average 2021"),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_gives_the_right_figure_and_never_the_misleading_one(analyse, shared_data, name, no_charts):
    right, misleading = TRAPS[name]
    summary = analyse(shared_data / f"{name}.csv").summary
    assert [words for words in right if words not in summary] == []
    assert misleading not in summary


def test_noise_is_called_that(analyse, no_charts):
    random = np.random.default_rng(5)
    days = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 365, 900), "D")
    kinds = random.choice(["Software", "Hardware", "Services", "Support"], 900)
    outcome = analyse({"t": pd.DataFrame({"day": days, "kind": kinds, "amount": random.gamma(2, 50, 900)})})
    assert outcome.document.title == "T: Nothing stands out clearly"
    assert "The search covered" in outcome.summary
    assert "%" not in outcome.summary
    assert outcome.text.count("within the usual variation") == outcome.text.count("Swings as large") == 1


def test_a_step_in_the_headline_is_explained(analyse, no_charts):
    random = np.random.default_rng(2)
    frame = daily("2024-01-01", "2025-12-31").merge(pd.DataFrame({"shop": list("ABC")}), how="cross")
    frame["sales"] = random.normal(100, 8, len(frame)) + 90 * (
        (frame["shop"] == "B") & (frame["day"] >= "2025-03")
    )
    outcome = analyse({"t": frame.round({"sales": 2})})
    assert "for shop “B” stepped up" in outcome.document.title
    assert "comes from shop “B”" in outcome.summary


def test_the_example_data_is_what_its_generator_writes(tmp_path):
    runpy.run_path(str(EXAMPLES / "make_data.py"))["main"](tmp_path)
    written = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_text(encoding="utf-8") for path in (EXAMPLES / "data").iterdir()}


def test_the_planted_effects_and_traps_are_found(analyse):
    outcome = analyse(EXAMPLES / "data")
    assert outcome.summary.startswith("Total revenue came to €151K. The “returned” rate is 6.9%.")
    for words in (
        "The number of orders for region “North” was",
        "13.5% for channel “Marketplace”",
        "Average quantity per order rises little, if at all, with discount pct",
        "3.87 for segment “Café”",
        "category “Gift sets”",
        "The top 109 of the 545 customers",
    ):
        assert words in outcome.summary
    assert "One month (Jan 2026) looks partial" in outcome.text
    assert sum(isinstance(block, Picture) for block in outcome.document.blocks) == len(outcome.plan.steps) - 3
    sentences = [recipes.describe(found, "en") for found in outcome.state.scan.insights]
    assert "The “returned” rate is higher for channel “Marketplace”: 13.5% against 5.0%." in sentences


@pytest.mark.parametrize(
    ("language", "words"), [("de", "wirkt unvollständig"), ("zh", "不完整"), ("ja", "不完全")]
)
def test_other_languages(analyse, language, words, no_charts):
    assert words in analyse(narrow_orders(), language=language).text


@pytest.mark.parametrize("language", ["es", "fr", "pt"])
def test_no_english_is_left_in_text_definitions_or_alt_text(analyse, language):
    outcome = analyse(narrow_orders(), language=language)
    texts = [block.text for block in outcome.document.blocks if isinstance(block, Paragraph)]
    texts += [entry.calculation.definition for entry in outcome.ledger.entries.values()]
    pictures = [block for block in outcome.document.blocks if isinstance(block, Picture)]
    texts += [text for picture in pictures for text in (picture.description, picture.caption.text)]
    text, own = "\n".join(texts), fixed_words(language)
    stretches = {part.strip() for part in re.split(r"[^\w '-]", fixed_words("en"))}
    found = [part for part in stretches if re.search(rf"\b{re.escape(part)}\b", text)]
    assert pictures
    # A few words are the same in both languages, such as "Total".
    assert [part for part in found if " " in part or part not in f"{own}|revenue"] == []


ODD_TABLES = {
    "one row": ({"day": pd.to_datetime(["2025-01-01"]), "city": ["A"], "sales": [3]}, "has a single row"),
    "one column": ({"height": np.linspace(1, 2, 40)}, "Average height is 1.5"),
    "all text": (
        {"colour": list("aabbc") * 8, "note": list("xyzw") * 10},
        "“a” (16) and “b” (16) come first",
    ),
    "yes and no": (
        {"churn": ["Yes", "No", "No", "No"] * 9, "age": range(20, 56)},
        "The “churn” rate is 25%.",
    ),
    "digits in a name": ({"total_18to22": [3, 5, 9, 4]}, "total_18to22 came to 21"),
    "constants": ({"kind": ["a", "b"] * 40, "sales": 0.1, "level": 7}, "has 80 rows"),
    "all missing": (
        {"sales": [np.nan] * 3, "name": pd.Series([None] * 3, dtype="str"), "k": list("aab")},
        "100%",
    ),
    "negatives": (
        {"unit": list("abc") * 3, "profit": [5, -9, 1, 6, -7, 2, 7, -8, 3]},
        "is 18 for “a”, against −24",
    ),
    "infinities": ({"sales": [np.inf, -np.inf, 1, 2, 3, 4, 5.5]}, "came to 15.5"),
    "time zones": (
        {"at": pd.date_range("2025-01-01", periods=200, freq="h", tz="Asia/Seoul")},
        "Number of rows by day",
    ),
    "years with gaps": ({"year": pd.array([2020, 2021, None, 2023] * 2), "qty": range(8)}, "in 2023"),
    "lists": ({"tags": [["a"], ["a"], ["b", "c"]], "sales": [1, 1, 2]}, "copies of an earlier row, 1 in all"),
}


@pytest.mark.parametrize("name", ODD_TABLES)
def test_odd_tables(analyse, name):
    columns, words = ODD_TABLES[name]
    assert words in analyse({"odd": pd.DataFrame(columns)}).text


def test_an_index_is_a_column_too(analyse):
    frame = daily("2025-03-03", "2025-03-23", region=["North", "South"], sales=[3, 9, 4]).set_index(
        ["day", "region"]
    )
    assert {"sales_by_day", "sales_by_region"} <= set(analyse({"shop": frame}).values)


HOSTILE = [
    '"; DROP TABLE t; --',
    "{{sales}} {x} {0}",
    "it's \\ 100% *new* | `a`",
    "$\\frac{$ <b>",
    "Q1_2024. Highest",
    "2024",
    "value",
    "group",
    "d",
    "매출 (원)",
    '"""+str(1)+"""',
]


def test_hostile_names_and_labels_stay_text(analyse):
    random = np.random.default_rng(0)
    names = [f"sales {HOSTILE[0]}", *HOSTILE[1:]]
    frame = pd.DataFrame({name: random.normal(50, 9, 120) for name in names})
    frame[names[1]], frame[names[2]] = random.choice(HOSTILE[:3], 120), random.choice(HOSTILE[3:7], 120)
    frame[names[5]] = pd.date_range("2025-01-01", periods=120)
    frame[names[0]] += 90 * (frame[names[1]] == HOSTILE[0])
    outcome = analyse({"t": frame})
    assert outcome.document.title.endswith(f"“{HOSTILE[0]}”")
    assert all(name in outcome.text for name in names[:3])


@st.composite
def tables(draw):
    rows = draw(st.sampled_from([1, 2, 7, 65, 200]))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    days = pd.date_range("1969-11-20", periods=draw(st.sampled_from([4, 30, 150, 900])))
    pools = {
        "sales": draw(st.lists(st.sampled_from([0, 0.1, 0.25, 3, -7, 1e9, np.inf]), min_size=1)),
        "score": random.normal(0, 10.0 ** draw(st.integers(-4, 6)), 50),
        "churned": [True, False],
        "when": days,
        "kind": draw(st.lists(st.sampled_from(HOSTILE), min_size=1, max_size=4)),
        "customer": [f"c{number}" for number in range(25)],
        "class": [1, 2, 3],
    }
    frame = {}
    for name in draw(st.lists(st.sampled_from(list(pools)), min_size=1, unique=True)):
        cells = pd.Series(random.choice(pools[name], rows)).convert_dtypes()
        present = random.random(rows) >= draw(st.sampled_from([0, 0, 0.3]))
        present[0] = True
        frame[name + draw(st.sampled_from(["", *(f" {text}" for text in HOSTILE[:4])]))] = cells.where(
            present
        )
    return pd.DataFrame(frame)


@settings(max_examples=6, suppress_health_check=[HealthCheck.function_scoped_fixture], phases=["generate"])
@given(frame=tables(), language=st.sampled_from(["en", "de", "es", "fr", "pt", "ko", "zh", "ja"]))
def test_any_table_passes_its_audit(analyse, frame, language):
    assert analyse({"drawn": frame}, language=language).values["drawn_overview_rows"] == len(frame)


def test_a_column_whose_reading_is_in_doubt_is_left_out_and_named(analyse, tmp_path):
    (tmp_path / "shop.csv").write_text("day,qty\n01/02/2025,3\n03/04/2025,4\n05/06/2025,5\n")
    text = analyse(tmp_path / "shop.csv").text
    assert "Total qty came to 12" in text
    assert "leaves out day, which could not be read with certainty" in text
