"""Whole runs: real scripts, checks, report and audit."""

import re
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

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


def test_moon_market_and_its_first_week(analyse, refresh, shared_data, tmp_path):
    whole = analyse(shared_data / "moon_market")
    assert whole.values["sales_overview_total"] == 16_431_923
    assert 6 <= len(whole.plan.steps) <= 9
    assert "16,431,923" in whole.text.split("\n- ")[0]
    assert "up 6.2%" in whole.text
    assert "(May 14, 2025) looks partial" in whole.text

    sales = pd.read_csv(shared_data / "moon_market" / "sales.csv", dtype=str)
    first_week = sales[sales["Date"].isin([f"5/{day}/25" for day in range(1, 8)])]
    first_week.to_csv(tmp_path / "sales.csv", index=False)
    week = refresh(whole, tmp_path / "sales.csv")
    assert f"{first_week['Amount'].astype(int).sum():,}" in week.text
    assert "partial" not in week.text
    assert "6.2% on" not in week.text


def test_moon_market_in_korean(analyse, shared_data):
    assert "Amount 합계는 16,431,923" in analyse(shared_data / "moon_market_ko", language="ko").text


@pytest.mark.parametrize("part", range(4))
def test_real_tables(analyse, shared_data, part):
    paths = sorted((shared_data / "dabench" / "tables").glob("*.csv"))
    assert len(paths) == 26
    for path in paths[part::4]:
        assert len(analyse(path).plan.steps) in range(2, 10), path.name


def test_the_example_data_is_what_its_generator_writes(tmp_path):
    runpy.run_path(str(EXAMPLES / "make_data.py"))["main"](tmp_path)
    written = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()}
    assert written == {path.name: path.read_text(encoding="utf-8") for path in (EXAMPLES / "data").iterdir()}


def test_the_planted_effects_and_traps_are_found(analyse):
    text = analyse(EXAMPLES / "data").text
    assert "The share of “North” rose" in text
    assert "is by channel: 13.5% for “Marketplace”" in text
    assert "Per row, “Café” has the highest average" in text
    assert "The last month of orders (Jan 2026)" in text
    assert "from Oct 1, 2025 to Dec 31, 2025, up" in text
    assert "there is no segment" in text


@pytest.mark.parametrize(
    ("language", "words"), [("de", "wirkt unvollständig"), ("zh", "不完整"), ("ja", "不完全")]
)
def test_other_languages(analyse, language, words):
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
    assert [part for part in found if " " in part or part not in own] == []


@pytest.mark.parametrize(
    ("frame", "partial"),
    [
        (daily("2024-01-01", "2024-12-31"), [0, 0]),
        (daily("2024-01-09", "2024-12-29"), [1, 1]),
        (daily("2024-01-01", "2024-11-30").query("day.dt.weekday < 5"), [0, 0]),
        (daily("2024-01-01", "2024-12-31").query("day.dt.day == 1"), [0, 0]),
        (daily("2024-01-01", "2024-12-10").query("not '2024-03-05' < day < '2024-04-01'"), [0, 1]),
    ],
    ids=["whole months", "cut at both ends", "weekdays only", "monthly figures", "a hole in the middle"],
)
def test_partial_periods(analyse, frame, partial):
    values = analyse({"shop": frame.reset_index(drop=True)}).values
    assert list(values["sales_by_month_ends"]["partial"]) == partial
    assert len(values["sales_by_month_full"]) == len(values["sales_by_month"]) - sum(partial)


def test_sentences_follow_new_data(analyse, refresh):
    frame = daily("2025-03-03", "2025-03-23", region=["North", "South"])
    before = analyse({"shop": frame.assign(sales=range(1, 22))})
    after = refresh(
        before, {"shop": frame.assign(sales=np.where(frame["region"] == "South", range(42, 0, -2), 1))}
    )
    assert "up 63.6%" in before.text
    assert "“South” leads" in after.text
    assert ", down " in after.text
    assert ", up " not in after.text


ODD_TABLES = {
    "one row": ({"day": pd.to_datetime(["2025-01-01"]), "city": ["A"], "sales": [3]}, "has a single row"),
    "one column": ({"height": np.linspace(1, 2, 40)}, "Average height came to 1.5"),
    "all text": ({"colour": list("aabbc") * 8, "note": list("xyzw") * 10}, "“a” and “b” share first place"),
    "constants": ({"kind": ["a", "b"] * 40, "sales": 0.1, "level": 7}, "Total sales came to 8"),
    "all missing": (
        {"sales": [np.nan] * 3, "name": pd.Series([None] * 3, dtype="str"), "k": list("aab")},
        "100%",
    ),
    "negatives": (
        {"unit": list("abc") * 3, "profit": [5, -9, 1, 6, -7, 2, 7, -8, 3]},
        "leads, with total profit at 18",
    ),
    "infinities": ({"sales": [np.inf, -np.inf, 1, 2, 3, 4, 5.5]}, "came to 15.5"),
    "time zones": (
        {"at": pd.date_range("2025-01-01", periods=200, freq="h", tz="Asia/Seoul")},
        "Rows by day",
    ),
    "years with gaps": ({"year": pd.array([2020, 2021, None, 2023] * 2), "qty": range(8)}, "in 2023"),
    "lists": ({"tags": [["a"], ["a"], ["b", "c"]], "sales": [1, 1, 2]}, "copies of an earlier row, 1 in all"),
}


@pytest.mark.parametrize("name", ODD_TABLES)
def test_odd_tables(analyse, name):
    columns, words = ODD_TABLES[name]
    assert words in analyse({"odd": pd.DataFrame(columns)}).text


def test_an_index_is_a_column_too(analyse):
    frame = daily("2025-03-03", "2025-03-23", region=["North", "South"]).set_index(["day", "region"])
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
    outcome = analyse({"t": frame})
    assert len(outcome.plan.steps) == 6
    assert all(name in outcome.text for name in names)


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
    assert "with certainty in shop, namely day" in text
