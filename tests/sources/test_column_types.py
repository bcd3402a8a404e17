import json

import pytest

from nbagents import read_table
from nbagents.errors import InputError


def column(cells, name="x", separator=","):
    rows = [f'r{number}{separator}"{cell}"' for number, cell in enumerate(cells)]
    return "\n".join([f"label{separator}{name}", *rows])


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["1,234.5", "12", "-3"], [1234.5, 12, -3], ""),
        (["1.234,5", "12", "2.000"], [1234.5, 12, 2000], ""),
        (["1\u00a0234,5", "7,25"], [1234.5, 7.25], ""),
        (["1'234.50", "7"], [1234.5, 7], ""),
        (["12,34,567", "1,234"], [1234567, 1234], ""),
        (["1.234", "5.678"], [1.234, 5.678], ""),
        (["1,200", "950"], [1200, 950], ""),
        (["£1,250.00", "(£250.00)", "-£99.90", "£-1", "£(2.00)"], [1250, -250, -99.9, -1, -2], "GBP"),
        (["10,50 €", "3 €", "4"], [10.5, 3, 4], "EUR"),
        (["USD 5", "USD 7"], [5, 7], "USD"),
        (["12,000원", "500원"], [12000, 500], "KRW"),
        (["12.5%", "40 %", "0"], [12.5, 40, 0], "%"),
        (["5 kg", "7.5 kg"], [5, 7.5], "kg"),
        (["250.00-", "−3", "+4"], [-250, -3, 4], ""),
        (["1e3", "2.5E-1", ".5"], [1000, 0.25, 0.5], ""),
        (["1", "n/a", "-", "NULL", "", "#N/A", "2"], [1, None, None, None, None, None, 2], ""),
        (["$ -", "$ 5.50"], [None, 5.5], "$"),
    ],
)
def test_numbers(read, cells, values, unit):
    result = read(column(cells))
    assert (result.values["x"], result.column("x").unit, result.questions) == (values, unit, [])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["012", "818", "434"]),
        ("x", ["NA", "DE", "FR"]),
        ("x", ["2005.10", "2005.11", "2006.01"]),
        ("x", ["12345678901234567890", "12345678901234567891"]),
        ("x", ["+4915112345678", "+4915112345679"]),
        ("x", ["20s", "30s", "40s"]),
        ("x", ["300g", "500ml", "1kg"]),
        ("x", ["2010-11", "2011-12"]),
        ("x", ["10.0.0.1", "10.0.0.2"]),
        ("x", ["None", "Some", "-"]),
        ("x", ["yes", "no"]),
        ("InvoiceNo", [*map(str, range(536365, 536400)), "C536379"]),
        ("version", ["1.10", "1.1", "2.0"]),
        ("phone", ["5551234567", "5559876543"]),
    ],
)
def test_codes_and_labels_stay_as_written(read, name, cells):
    result = read(column(cells, name))
    assert (result.values[name], result.questions) == (cells, [])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["2025-03-04", "2025/3/5", "2025. 3. 6."], ["2025-03-04", "2025-03-05", "2025-03-06"]),
        (["03/04/2025", "13/04/2025"], ["2025-04-03", "2025-04-13"]),
        (["3/4/25", "3/14/25"], ["2025-03-04", "2025-03-14"]),
        (["03.04.2025", "05.06.2025"], ["2025-04-03", "2025-06-05"]),
        (["4-Mar-25", "March 5th, 2025", "Thu, 6 Mar 2025"], ["2025-03-04", "2025-03-05", "2025-03-06"]),
        (["4. März 2025", "5 février 2025"], ["2025-03-04", "2025-02-05"]),
        (["2025년 3월 4일", "2025年3月5日"], ["2025-03-04", "2025-03-05"]),
        (["2025-03", "2025-04"], ["2025-03-01", "2025-04-01"]),
        (["2025-03-04 00:00:00", "2025-03-05"], ["2025-03-04", "2025-03-05"]),
        (["3/14/2025 12:05 AM", "3/4/2025 1:05:09 pm"], ["2025-03-14 00:05:00", "2025-03-04 13:05:09"]),
        (["2025-03-04T23:30:00.25+09:00"], ["2025-03-04 23:30:00.250000"]),
        (
            ["2025-03-04T01:00+01:00", "2025-07-04T01:00+09:00"],
            ["2025-03-04 00:00:00", "2025-07-03 16:00:00"],
        ),
    ],
)
def test_dates(read, cells, values):
    result = read(column(cells))
    assert (result.values["x"], result.questions) == (values, [])


def test_dates_that_need_the_columns_name(read):
    assert read(column(["20250304"], "order_date")).values["order_date"] == ["2025-03-04"]
    assert read(column(["20250304"], "Amount")).values["Amount"] == [20250304]
    assert read(column(["14/03/45"], "Birth date")).values["Birth date"] == ["1945-03-14"]


@pytest.mark.parametrize(
    ("content", "option", "settled"),
    [
        (column(["3/4/25", "5/6/25"]), "x=dmy", ["2025-04-03", "2025-06-05"]),
        (column(["25/05/01", "25/05/14"]), "x=ymd", ["2025-05-01", "2025-05-14"]),
        (column(["1.234", "5.678"], separator=";"), "x=decimal-comma", [1234, 5678]),
        (column(["1,234", "5,678"], separator="\t"), "x=decimal-comma", [1.234, 5.678]),
        (column(["812", "1.200"]), "x=decimal-comma", [812, 1200]),
    ],
)
def test_an_ambiguity_keeps_the_text_and_asks(read, content, option, settled):
    result = read(content)
    [question] = result.questions
    assert (result.column("x").type, question.column) == ("text", "x")
    assert f"--read {option}" in question.option
    assert all(not read(content, choice).questions for choice in question.choices)
    assert read(content, option).values["x"] == settled


@pytest.mark.parametrize("cells", [["$5", "4 kg", "$3", "2 kg"], ["13/01/2025", "01/14/2025", "02/03/2025"]])
def test_a_mixture_keeps_the_text_and_asks(read, cells):
    result = read(column(cells))
    assert (result.values["x"], len(result.questions)) == (cells, 1)


def test_spreadsheet_dates_are_asked_about(read):
    content = column(["45658", "45659"], "Date")
    assert read(content).questions[0].choices == ["Date=date", "Date=number"]
    assert read(content, "Date=date").values["Date"] == ["2025-01-01", "2025-01-02"]


def test_other_columns_settle_a_format(read):
    result = read("from;to;visits;sales\n03/04/2025;13/04/2025;1.204;7,5\n05/06/2025;06/06/2025;2.100;8")
    assert result.values["from"] == ["2025-04-03", "2025-06-05"]
    assert result.values["visits"] == [1204, 2100]


def test_definitions_give_formats_units_and_descriptions(snapshot, tmp_path):
    (tmp_path / "a.csv").write_text("Day,Amount,Fee\n3/4/25,5,$1\n5/6/25,6,$2\n")
    texts = {"day": "주문일 (형식: M/D/YY)", "Amount": "금액 (단위: 원)", "Fee": "Fee (unit: CAD)"}
    entries = [{"column_name": name, "column_desc": text} for name, text in texts.items()]
    (tmp_path / "column_definitions.json").write_text(json.dumps(entries))
    for result in (snapshot(tmp_path), snapshot(tmp_path / "a.csv")):
        assert result.values["Day"] == ["2025-03-04", "2025-05-06"]
        assert [each.unit for each in result.table.columns] == ["", "KRW", "CAD"]
        assert result.column("Day").description == texts["day"]


def test_units_in_names(read):
    result = read("Umsatz (€),cost_usd,Share %,Margin %\n1,2,45,0.45\n3,4,55,0.5\n")
    assert [each.unit for each in result.table.columns] == ["EUR", "USD", "%", ""]


@pytest.mark.parametrize("place", [0, 17, 39])
@pytest.mark.parametrize(
    ("good", "bad", "kind"),
    [("7", "about 3", "number"), ("2025-03-04", "2025-02-30", "date"), ("TRUE", "maybe", "boolean")],
)
def test_a_bad_cell_is_named_and_keeps_the_type(read, good, bad, kind, place):
    cells = [good] * 40
    cells[place] = bad
    result = read(column(cells))
    [question] = result.questions
    assert f"“{bad}” in row {place + 2}" in question.text
    assert (result.table.rows, result.column("x").missing) == (40, 1)
    assert not read(column(cells), f"x={kind}").questions
    assert read(column(cells), "x=text").values["x"] == cells


def test_many_words_among_numbers_stay_text_and_say_so(read):
    cells = ["5", "TIE", "6", "7"] * 10
    result = read(column(cells))
    assert result.values["x"] == cells
    assert "10 cells that aren't numbers" in result.said
    assert read(column(cells), "x=number").column("x").missing == 10


def test_the_last_of_many_rows_counts(read):
    rows = "".join(f"{n % 90 + 10},{n % 7},1/{n % 12 + 1}/2025\n" for n in range(600_000))
    result = read(f"zip,size,day\n{rows}01,2.5,1/13/2025\n")
    assert [each.type for each in result.table.columns] == ["text", "number", "date"]
    assert (result.table.rows, result.column("day").maximum) == (600_001, "2025-01-13")


def test_missing_marks_among_words(read):
    content = "city,region,n\nBonn,NA,1\nNA,EU,NA\nN/A,EU,-999\n"
    assert read(content).values == {
        "city": ["Bonn", None, None],
        "region": ["NA", "EU", "EU"],
        "n": [1, None, -999],
    }
    assert read(content, "missing=-999").values["n"] == [1, None, None]
    assert read(content, "missing=none").values["city"] == ["Bonn", "NA", "N/A"]


def test_labels_that_nearly_agree_are_pointed_out(read):
    result = read(column(["Seoul", " Seoul ", "SEOUL", "New York", "New  York"]))
    assert result.values["x"] == ["Seoul", "Seoul", "SEOUL", "New York", "New  York"]
    assert "“SEOUL” / “Seoul”" in result.said
    assert "“New··York” / “New York”" in result.said


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("x", "KEY=VALUE"),
        ("x=float", "A column takes one of"),
        ("y=text", "applies to no column"),
        ("other.csv:header=1", "applies to no column"),
        ("header=first", "header takes a row number"),
        ("header=99", "no header in row 99"),
        ("encoding=rot13", "encoding takes"),
        ("label=date", "fits none of its cells"),
        ("x=integer", "has fractions"),
    ],
)
def test_bad_options(read, option, message):
    with pytest.raises(InputError, match=message):
        read(column(["1.5", "2"]), option)


def test_a_column_may_have_a_settings_name(read):
    assert read("sheet,header\n1,2\n5,3\n", "header=text").values == {"sheet": [1, 5], "header": ["2", "3"]}


def test_read_table_warns_of_what_is_unsettled(tmp_path):
    (tmp_path / "a.csv").write_text(column(["3/4/25"], "Day"))
    with pytest.warns(UserWarning, match="Day .* ambiguous.* --read Day=dmy"):
        assert read_table(tmp_path / "a.csv")["Day"].tolist() == ["3/4/25"]
    assert read_table(tmp_path / "a.csv", read=["dates=mdy"])["Day"].dt.month.tolist() == [3]
