"""Numbers, dates and durations as exports write them."""

import re
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from nbagents.language.phrases import phrases_for
from nbagents.records.tables import Column, Decision, FileOrigin, Table
from nbagents.sources.files.column_types.column_typer import ColumnTyper
from nbagents.sources.files.column_types.stated_units import unit_in_name, unit_named
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.files.text_sheet import TextSheet
from nbagents.sources.reading_notes import in_language


def column(cells, name="x"):
    quoted = [cell.replace('"', '""') for cell in cells]
    return "\n".join([f"label,{name},n", *(f'r{n},"{cell}",{n * n + 3}' for n, cell in enumerate(quoted))])


@dataclass
class Typed:
    values: list
    unit: str
    questions: list
    said: str
    beside: dict


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    """Types one column without taking a snapshot, which is most of the time that a small file takes."""
    scratch = tmp_path_factory.mktemp("cells")

    def typed(cells, *options, name="x", earlier=None):
        sheet = TextSheet("a.csv", scratch)
        sheet.decimal = "."
        sheet.append_rows([cell] for cell in cells)
        keep, given = np.ones(len(cells), bool), ReadOptions.parse(options)
        [found] = ColumnTyper(sheet, keep, {0: name}, given, {name: ""}, earlier, True).type_all().values()
        for decision in found.decisions:
            assert in_language(decision, "ja") != decision.text
        [text] = sheet.column(0)
        values = [str(v) if hasattr(v, "isoformat") else v for v in found.convert(text).to_pylist()]
        beside = {found.beside[0]: found.beside[1].convert(text).to_pylist()} if found.beside else {}
        said = " ".join(decision.text for decision in found.decisions)
        return Typed(values, found.unit, [d for d in found.decisions if d.unsettled], said, beside)

    return typed


def stored(kind, labels=("a",), *, more=(), said=""):
    """An earlier run's table, whose column x had this type."""
    columns = [Column(name=name, type=kind, distinct=1, labels=list(labels)) for name in ("x", *more)]
    rest = {"origin": FileOrigin(file="a.csv"), "decisions": [Decision(text=said, column="x")]}
    return Table(name="a", source="a.csv", rows=1, columns=columns, digest="", **rest)


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (['="12.50"', '="7"', '=""', "3"], [12.5, 7, None, 3], ""),
        (["'-5.00", "7.25"], [-5, 7.25], ""),
        (["１，２００", "３５"], [1200, 35], ""),
        (["١٢٫٥", "٣"], [12.5, 3], ""),
        (["10.5", "20.0 e", ": c", "7.1 bep", "3.0 s"], [10.5, 20, None, 7.1, 3], ""),
        (["120 p", "130 p", ":"], [120, 130, None], ""),
        (["12*", "1,300 (p)", "14 [r]", "[x]", "9†"], [12, 1300, 14, None, 9], ""),
        (["4,5r", "3,25", "6,1 E"], [4.5, 3.25, 6.1], ""),
        (["5.00 DR", "2,000.00 CR", "0.00"], [-5, 2000, 0], ""),
        (["1,23,456.50 Dr", "40 Cr."], [-123456.5, 40], ""),
        (["1.200,50 € S", "30,00 € H"], [-1200.5, 30], "EUR"),
        (["R$ 12,50D", "R$ 7,00C"], [-12.5, 7], "BRL"),
        (["DR 5.00", "CR 7.00"], [-5, 7], ""),
        (["45.00", "12.00CR", "8.10"], [45, -12, 8.1], ""),
        (["45.00", "12.00 DR"], [45, -12], ""),
        (["Rs. 1,23,456.50", "Rs.950", "Rs 12/-"], [123456.5, 950, 12], "Rs"),
        (["12 euros", "1 euro", "7 Euro"], [12, 1, 7], "EUR"),
        (["1 200,50 руб.", "500 руб."], [1200.5, 500], "RUB"),
        (["12 500 Ft", "990 Ft"], [12500, 990], "HUF"),
        (["RM12.50", "RM3"], [12.5, 3], "MYR"),
        (["R 1 250,00", "R 80"], [1250, 80], "R"),
        (["S/ 12.50", "S/ 8.00"], [12.5, 8], "PEN"),
        (["THB 1,250.00", "THB 80"], [1250, 80], "THB"),
        (["₦1,250.00", "₦80"], [1250, 80], "NGN"),
        (["3 US dollars", "4 US dollars"], [3, 4], "USD"),
        (["3 pounds", "4 pounds"], [3, 4], "pounds"),
        (["$12.00 CAD", "$3.00 CAD"], [12, 3], "CAD"),
        (["Fr. 12.-", "Fr. 7.50"], [12, 7.5], "Fr"),
        (["12,– €", "7,50 €"], [12, 7.5], "EUR"),
        (["$1.1M", "$250k", "$900"], [1_100_000, 250_000, 900], "$"),
        (["1,5 Mio. €", "300 €"], [1_500_000, 300], "EUR"),
        (["△1,200", "350"], [-1200, 350], ""),
        (["3만원", "500원"], [30_000, 500], "KRW"),
        (["1E+05", "2E+06", "300"], [100_000, 2_000_000, 300], ""),
        (["1h 30m", "45m", "2h", "0"], [1.5, 0.75, 2, 0], "hours"),
        (["2 Std. 15 Min.", "30 Min."], [2.25, 0.5], "hours"),
        (["2時間30分", "45分"], [2.5, 0.75], "hours"),
        (["90 min", "2 h"], [1.5, 2], "hours"),
        (["1 day", "3 days"], [1, 3], "days"),
        (["PT4M30S", "PT1H"], [4.5, 60], "minutes"),
        (["1 days 02:00:00", "0 days 00:30:00"], [26, 0.5], "hours"),
        (["37:30:00", "8:15", "-0:45"], [37.5, 8.25, -0.75], "hours"),
        (["1:02:30", "59:30"], [62.5, 59.5], "minutes"),
    ],
)
def test_numbers_as_exports_write_them(typed, cells, values, unit):
    result = typed(cells)
    assert (result.values, result.unit, result.questions) == (values, unit, [])


@pytest.mark.parametrize(
    ("name", "cells", "values", "unit"),
    [
        ("Hours", ["7:30", "8:15"], [7.5, 8.25], "hours"),
        ("Arbeitszeit", ["07:30", "08:15"], [7.5, 8.25], "hours"),
        ("Durée", ["2h30", "0h45"], [2.5, 0.75], "hours"),
        ("Call duration", ["00:03:30", "00:10:00"], [3.5, 10], "minutes"),
        ("Length (min)", ["3:30", "4:15"], [3.5, 4.25], "minutes"),
        ("Duration", ["3:30", "4:15"], [3.5, 4.25], ""),
    ],
)
def test_a_name_shows_durations(typed, name, cells, values, unit):
    result = typed(cells, name=name)
    assert (result.values, result.unit, result.questions) == (values, unit, [])


def test_durations_in_a_workbook(snapshot, tmp_path):
    from openpyxl import Workbook

    book = Workbook()
    for row in [("Who", "Logged"), ("A", timedelta(hours=37.5)), ("B", timedelta(minutes=15))]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    result = snapshot(tmp_path / "a.xlsx")
    assert (result.values["Logged"], result.column("Logged").unit) == ([37.5, 0.25], "hours")


@pytest.mark.parametrize(
    "cell",
    [
        "Jan 3, 2025 11:04:00 PM PST",
        "Friday, January 3, 2025 at 11:04 PM",
        "Fri Jan  3 23:04:00 2025",
        "Fri Jan 03 23:04:00 +0000 2025",
        "Fri Jan 03 2025 23:04:00 GMT+0100 (Central European Standard Time)",
        "Fri, 03 Jan 2025 23:04:00 -0500 (EST)",
        "03/Jan/2025:23:04:00 +0000",
        "03JAN2025:23:04:00",
        "03-JAN-25 11.04.00.000000 PM",
        "2025-01-03-23.04.00",
        "20250103T230400Z",
        "2025-01-03 23:04:00 Europe/Berlin",
        "2025-01-03 23:04 UTC+5:30",
        "Fr., 03.01.2025, 23:04 Uhr",
        "3 janv. 2025 à 23h04",
        "3 de enero de 2025, 11:04 p. m.",
        "sexta-feira, 3 de janeiro de 2025 às 23:04",
        "3 января 2025 г., 23:04",
        "3.1.2025 klo 23.04",
        "2025年1月3日(金) 23時04分",
        "令和7年1月3日 23:04",
        "2025년 1월 3일 금요일 오후 11시 4분",
    ],
)
def test_times_as_exports_write_them(typed, cell):
    result = typed([cell, cell])
    assert (result.values, result.questions) == (["2025-01-03 23:04:00"] * 2, [])


@pytest.mark.parametrize("cells", [["Jan-25", "Feb-25"], ["2025M01", "2025M02"], ["Ocak 2025", "ŞUBAT 2025"]])
def test_months(typed, cells):
    assert typed(cells).values == ["2025-01-01", "2025-02-01"]


@settings(max_examples=25, phases=[Phase.generate], derandomize=True)
@given(
    st.sampled_from(
        ["pl", "cs", "ru", "uk", "tr", "el", "sv", "fi", "hu", "ro", "id", "da", "pt", "ja", "ko"]
    ),
    st.sampled_from(["long", "full"]),
    st.lists(st.dates().map(lambda day: day.replace(year=2024)), min_size=2, max_size=5),
)
def test_dates_in_many_languages(typed, language, length, days):
    result = typed([format_date(day, length, language) for day in days])
    assert result.values == list(map(str, days))


@settings(max_examples=25, phases=[Phase.generate], derandomize=True)
@given(
    st.sampled_from(["en_IN INR", "pl PLN", "hu HUF", "de_CH CHF", "pt BRL", "uk UAH", "ro RON", "tr TRY"]),
    st.lists(st.integers(-(10**9), 10**9).map(lambda cents: cents / 100), min_size=2, max_size=5),
)
def test_money_in_many_countries(typed, home, amounts):
    locale, code = home.split()
    result = typed([format_currency(n, code, locale=locale, currency_digits=False) for n in amounts])
    assert (result.values, result.unit) == (amounts, code)


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-02-28 22:15:00 -0500", "2025-03-31 23:10:00 -0400"],
        ["2025-02-28 22:15:00Z", "2025-03-31 23:10:00+01:00"],
        ["2025-02-28 22:15:00 +11:00", "2025-03-31 23:10:00 +11:00", "2025-06-30 00:10:00 +10:00"],
        ["2025-02-28 22:15:00 PST", "2025-03-31 23:10:00 PDT"],
        ["2025-02-28 22:15:00 MEZ", "2025-03-31 23:10:00 MESZ"],
    ],
)
def test_summer_time_moves_no_date(typed, cells):
    result = typed(cells)
    assert (result.values, result.questions) == ([cell[:19] for cell in cells], [])
    assert "winter and summer time" in result.said


def test_two_places_an_hour_apart_are_converted(typed):
    result = typed([f"2025-01-{day:02} 12:00 +0{day % 2 + 1}00" for day in range(1, 7)])
    assert result.values[:2] == ["2025-01-01 10:00:00", "2025-01-02 11:00:00"]


@pytest.mark.parametrize(
    "error", ["#DIV/0!", "#WERT!", "#¡VALOR!", "#¿NOMBRE?", "#ДЕЛ/0!", "#SAYI/0!", "#N/D", "Err:502", "#####"]
)
def test_errors_leave_a_column_of_numbers(typed, error):
    cells = ["1.5", error, error, error, "2"]
    result = typed(cells)
    [question] = result.questions
    assert result.values == [1.5, None, None, None, 2]
    assert f"3 spreadsheet errors (“{error}” in row 2)" in question.text
    assert not any(typed(cells, choice).questions for choice in question.choices)


@pytest.mark.parametrize(
    ("cells", "option", "values"),
    [
        (["12 b", "14", "16 c"], "x=number", [12, 14, 16]),
        (["36.50 C", "37.10 C"], "x=number", [36.5, 37.1]),
        (["5.00 DR", "7.00 CR", "9.00"], "x=number", [-5, 7, 9]),
        (["1.5k", "2M", "300k"], "x=number", [1500, 2_000_000, 300_000]),
        (["1.80m", "1.65m"], "x=number", [1.8, 1.65]),
        (["1.5m", "300k", "2 m"], "x=number", [1_500_000, 300_000, 2_000_000]),
        (["<0.5", "<0.5", "1.2"], "x=number", [0.5, 0.5, 1.2]),
        (["1.5 acres", "20 acres"], "x=number", [1.5, 20]),
        (["37:30", "12:15"], "x=number", [37.5, 12.25]),
        (["Jan-01", "Jan-02"], "x=date", ["2001-01-01", "2002-01-01"]),
    ],
)
def test_what_could_be_two_things_is_asked(typed, cells, option, values):
    result = typed(cells)
    [question] = result.questions
    assert (result.values, option in question.choices) == (cells, True)
    assert not any(typed(cells, choice).questions for choice in question.choices)
    assert typed(cells, option).values == values


def test_named_zones_of_several_places_are_asked_about(typed):
    cells = ["2025-01-03 10:00 CST", "2025-01-03 11:00 IST"]
    [question] = typed(cells).questions
    assert not any(typed(cells, choice).questions for choice in question.choices)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", ["12E3", "45E1", "7E10"], "exponent"),
        ("x", ["1203", "4E21", "7710"], "exponent"),
        ("Lot no", ["1e3", "204"], "exponent"),
        ("x", ["12 boxes", "3 boxes"], "no known unit"),
        ("x", ["9:30", "17:45"], "time of day"),
        ("departure", ["23:50:00", "25:10:00"], "time of day"),
        ("x", ["2025-Q1", "2025-Q2"], "not one day or month"),
        ("x", ["3 Jan", "4 Feb"], "not one day or month"),
        ("x", ["2025-01-03 to 2025-01-09"] * 2, "not one day or month"),
        ("x", ["2010-11", "2011-12"], "financial year"),
        ("Batch no", ["2025-01-03", "2025-01-04"], "its name says so"),
        ("x", ["5", "pending", "pending", "7"], "among its numbers"),
        ("x", ["1kg", "500ml"], "mixes"),
    ],
)
def test_a_lookalike_stays_text_and_says_why(typed, name, cells, reason):
    result = typed(cells, name=name)
    assert (result.values, result.questions) == (cells, [])
    assert reason in result.said


@pytest.mark.parametrize(
    "cells",
    [
        ["12C", "14D"],
        ["CR 12", "DR 7"],
        ["R10.25", "K35.80"],
        ["TOP 10", "TOP 20"],
        ["PHP 7", "PHP 8"],
        ["Pro 2024", "Pro 2025"],
        ["Room 12", "Room 14"],
        ["v1.10", "v1.20"],
        ["1d", "1m"],
        ["000 Hours", "000 Hours"],
        ["#1", "#sale"],
        ["'90s", "'05"],
        ["東京都１丁目", "大阪府２丁目"],
    ],
)
def test_labels_are_left_alone(typed, cells):
    result = typed(cells)
    assert (result.values, result.said) == (cells, "")


def test_wrapped_codes_and_words(read):
    result = read('Order,Depot,Day\n="000123",="Wren",="2025-01-03"\n\'000124,Teal,="2025-01-04"\n')
    assert result.values == {
        "Order": ["000123", "000124"],
        "Depot": ["Wren", "Teal"],
        "Day": ["2025-01-03", "2025-01-04"],
    }


def test_a_flagged_year_is_still_a_columns_name(read):
    assert list(read("Area,2023,2024*\nXA,1.5,2.5\nXB,3.5,4.0\n").values) == ["Area", "2023", "2024*"]


@pytest.mark.parametrize("cells", [["€12", "$15"] * 2, ["3 kg", "500 g"] * 2, ["€1"] * 99 + ["12.00 zł"]])
def test_mixed_units_are_never_added_in_silence(read, cells):
    result = read(column(cells))
    assert result.questions or {"x currency", "x unit"} & set(result.values)


@pytest.mark.parametrize(
    ("stated", "unit"),
    [
        ("000 Hours", "thousand hours"),
        ("'000", "thousand"),
        ("000s", "thousand"),
        ("in thousands", "thousand"),
        ("'000 000 t", "million t"),
        ("Thousands of persons", "thousand persons"),
        ("EUR m", "million EUR"),
        ("£bn", "billion GBP"),
        ("$'000", "thousand $"),
        ("kEUR", "thousand EUR"),
        ("USD in millions", "million USD"),
        ("in Mio. €", "Mio. EUR"),
        ("TEUR", "Tsd. EUR"),
        ("백만원", "백만원"),
        ("m", "m"),
        ("K", ""),
        ("M Smith", ""),
        ("net", ""),
    ],
)
def test_a_scale_reads_rightly_after_a_number(stated, unit):
    assert (unit_named(stated), unit_in_name(f"Sales ({stated})")) == (unit, unit)


def test_a_scale_in_a_row_of_units_or_after_a_name(read):
    result = read("Area,Worked,Pay,Cost EUR m\nUnit,000 Hours,$'000,\nXA,1.5,2,3\nXB,3.5,4,5\n")
    assert [each.unit for each in result.table.columns] == ["", "thousand hours", "thousand $", "million EUR"]


@pytest.mark.parametrize(
    ("first", "then", "values"),
    [
        (["45.00", "12.00 CR"], ["7.00 CR", "3.00 CR"], [-7, -3]),
        (["37:30:00", "8:15:00"], ["0:30:00", "0:15:00"], [0.5, 0.25]),
        (["PT4M30S", "PT1H"], ["PT3H", "PT5H"], [180, 300]),
    ],
)
def test_new_data_keeps_its_signs_and_units(read, first, then, values):
    earlier = read(column(first)).tables
    for _ in range(2):
        result = read(column(then), earlier=earlier)
        assert (result.values["x"], result.questions) == (values, [])
        earlier = result.tables


@settings(max_examples=150, phases=[Phase.generate], derandomize=True)
@given(
    st.lists(
        st.lists(
            st.sampled_from([*"012:.,-( )*$€khms", "30", "99", " CR", " p", "E", "Rs.", "PT", "Jan"]),
            max_size=6,
        ),
        min_size=1,
        max_size=3,
    )
)
def test_any_cells_are_read_and_every_offer_works(typed, parts):
    cells = ["".join(cell) for cell in parts] * 2
    for question in typed(cells).questions:
        assert all(typed(cells, choice).values for choice in question.choices)


def test_the_two_areas_of_notes_share_no_key():
    groups = [
        {re.sub(r"\.(one|other)$", "", key) for key in phrases_for("en", a)}
        for a in ("reading", "cell_values")
    ]
    assert not groups[0] & groups[1]


@pytest.mark.parametrize(
    ("cells", "values", "beside"),
    [
        (["€12", "$15", "7", "-"], [12, 15, 7, None], {"x currency": ["EUR", "$", None, None]}),
        (
            ["12.50 EUR", "£3", "Rs. 950", "3만원"],
            [12.5, 3, 950, 30_000],
            {"x currency": ["EUR", "GBP", "Rs", "KRW"]},
        ),
        (["3 kg", "500 g"], [3, 500], {"x unit": ["kg", "g"]}),
        (["1.5km", "300m"], [1.5, 300], {"x unit": ["km", "m"]}),
    ],
)
def test_mixed_units_get_a_column_of_their_own(typed, cells, values, beside):
    result = typed(cells)
    assert (result.values, result.unit, result.beside, result.questions) == (values, "", beside, [])
    assert "Add up only numbers that share it" in result.said
    assert typed(cells, "x=text").beside == {}


def test_new_data_has_a_column_of_currencies_if_the_earlier_data_had(typed):
    assert typed(["€1", "€2"], earlier=stored("number", more=["x currency"])).beside == {
        "x currency": ["EUR"] * 2
    }
    mixed = typed(["€1", "$2"] * 2, earlier=stored("number"))
    assert (mixed.beside, len(mixed.questions)) == ({}, 1)


@pytest.mark.parametrize(
    "cells",
    [["5.00 DR", "7.00 CR"], ['="1.5"', '="2"'], ["37:30:00", "8:15:00"], ["１２", "３"], ["1", "#REF!"]],
)
def test_a_column_that_an_earlier_run_had_as_text_stays_text(typed, cells):
    result = typed(cells, earlier=stored("text", cells))
    assert (result.values, result.questions) == (cells, [])
    assert typed(cells, "x=number", earlier=stored("text")).values != cells


def test_an_earlier_run_keeps_its_utc_and_its_exponents(typed):
    earlier = stored("datetime", said="x has times in UTC-5 and UTC-4, all converted to UTC.")
    assert typed(["2025-03-31 23:10 -0400"], earlier=earlier).values == ["2025-04-01 03:10:00"]
    assert typed(["12E3", "5"], earlier=stored("integer")).values == [12_000, 5]


def test_a_snapshot_has_the_column_of_currencies_and_a_refresh_keeps_it(read):
    first = read(column(["€12", "$15"]))
    assert list(first.values) == ["label", "x", "x currency", "n"]
    assert (first.values["x"], first.values["x currency"]) == ([12, 15], ["EUR", "$"])
    assert read(column(["€1", "€2"]), earlier=first.tables).values["x currency"] == ["EUR", "EUR"]


def test_a_refresh_keeps_text_as_text(read):
    earlier = read(column(["some", "none at all"])).tables
    assert read(column(["5.00 DR", "7.00 CR"]), earlier=earlier).values["x"] == ["5.00 DR", "7.00 CR"]
