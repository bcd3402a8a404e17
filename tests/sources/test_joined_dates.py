import pandas as pd
import pytest

import nbagents


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        (
            "Year,Month,v\n2025,12,1\n2026,1,2\n2026,,7\n2026,2,5",
            ["2025-12-01", "2026-01-01", None, "2026-02-01"],
        ),
        ("Jahr;Monat;v\n2025;Dez;1\n2026;März;2", ["2025-12-01", "2026-03-01"]),
        ("year,month,day,v\n2025,02,28,1\n2026,02,30,2", ["2025-02-28", None]),
    ],
)
def test_a_year_and_a_month_make_a_date(read, text, dates):
    found = read(text)
    assert found.values["Date"] == dates and "Date was added" in found.said


@pytest.mark.parametrize(
    ("header", "options"), [("Fiscal year,Month", []), ("Year,Months", []), ("Year,Month", ["Month=number"])]
)
def test_other_columns_make_none(read, header, options):
    assert "Date" not in read(f"{header},v\n2025,12,1\n2026,1,2", *options).values


@pytest.fixture
def sales(tmp_path):
    def write(last):
        months = pd.date_range("2023-01-01", last, freq="MS")
        frame = pd.DataFrame({"Year": months.year, "Month": months.month, "Revenue": 100 + months.month % 3})
        frame.to_csv(path := tmp_path / "sales.csv", index=False)
        return path

    return write


def test_one_year_keeps_its_columns_until_a_refresh_brings_another(tmp_path, sales):
    first = nbagents.analyze(data=sales("2023-12-01"), out=tmp_path / "runs")
    assert [column.name for column in first.state.tables[0].columns] == ["Year", "Month", "Revenue"]
    later = nbagents.refresh(first.folder, sales("2024-02-01"))
    assert later.state.period.label == "2024-02" and not later.findings


def test_nine_months_are_not_compared_with_a_year_and_the_date_outlives_a_refresh(tmp_path, sales):
    first = nbagents.analyze(data=sales("2026-09-01"), out=tmp_path / "runs")
    assert first.state.period.label == "2026-09"
    later = nbagents.refresh(first.folder, sales("2026-10-01"))
    assert later.state.period.label == "2026-10" and not later.findings
