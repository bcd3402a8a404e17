import io

import openpyxl
import pytest

from nbagents.semantics.column_roles import how_to_combine

ROWS = "Site,Amount,Orders\nUlm,12.5,3\nBonn,7.5,4\nKiel,30,9\n"


def units(result):
    return {column.name: column.unit for column in result.table.columns if column.unit}


@pytest.mark.parametrize(
    ("title", "unit"),
    [
        ("Acme GmbH expenses (in EUR thousands)", "thousand EUR"),
        ("In EUR thousands", "thousand EUR"),
        ("Expenses 2025 £'000", "thousand GBP"),
        ("Expenses by site - USD m", "million USD"),
        ("All amounts are in euros.", "EUR"),
        ("Expenses in thousands of euros", "thousand EUR"),
        ("Angaben in TEUR", "Tsd. EUR"),
        ("Kosten in Mio. €", "Mio. EUR"),
        ("Currency: CHF", "CHF"),
        ("(단위: 백만원)", "백만원"),
        ("Expenses (in thousands)", "thousand"),
        ("Harvest in tonnes", "tonnes"),
        ("Card payments over £100", ""),
        ("Orders of 100 EUR", ""),
        ("Expenses excluding invoices in USD", ""),
        ("Expenses (Thousand Oaks)", ""),
        ("Open invoice(s)", ""),
        ("Sales in Europe", ""),
        ("Sales in Jordan", ""),
        ("Invoices of Ayn Rand", ""),
        ("Expenses of Plant B", ""),
        ("Expenses (EUR) and budget (USD)", ""),
    ],
)
def test_a_titles_unit_reaches_the_amounts(read, title, unit):
    result = read(f"{title}\n\n{ROWS}")
    assert units(result) == ({"Amount": unit} if unit else {})
    assert (f"gives {unit} as the unit of Amount" in result.said) == bool(unit)


@pytest.mark.parametrize(
    ("remark", "expected"),
    [
        ("Note: all figures are in GBP.", {"Sales": "GBP", "Freight": "GBP"}),
        ("Freight is in USD.", {"Freight": "USD"}),
        ("Two customers were invoiced in USD.", {}),
    ],
)
def test_a_note_speaks_for_the_table_or_for_a_column(read, remark, expected):
    assert units(read(f"Site,Sales,Freight\nUlm,12,3\nBonn,7,4\nKiel,30,9\n\n{remark}\n")) == expected


def test_counts_rates_ids_and_other_units_are_left_alone(read):
    others = (
        "Invoice,Cost Centre,Units sold,Number of sales,Sales count,Margin,Sales growth,Unit price,Year,Staff"
    )
    names = f"Site,Revenue 2025,Tax,Budget,Cost (USD),Discount,{others}"
    rows = "".join(f"{site},{n}1,{n}2,{n}3,{n}4,{n}%{f',{n}7' * 10}\n" for n, site in enumerate("abc", 1))
    assert units(read(f"In EUR thousands\n\n{names}\n{rows}")) == {
        **dict.fromkeys(["Revenue 2025", "Tax", "Budget"], "thousand EUR"),
        "Cost (USD)": "USD",
        "Discount": "%",
    }


@pytest.mark.parametrize(("line", "unit"), [("Rent", "million EUR"), ("Headcount", ""), ("Margin %", "")])
def test_periods_get_it_unless_a_row_is_no_amount(read, line, unit):
    result = read(f"Results (EUR m)\n\nLine,FY2024,FY2025\nTravel,40,52\nIT,11,17\n{line},23,29\n")
    assert [column.unit for column in result.table.columns] == ["", unit, unit]


def test_rows_with_their_own_currency_keep_it(read):
    assert not units(read("Sales in EUR\n\nSite,Amount,Currency\nUlm,12,EUR\nBern,7,CHF\nKiel,30,EUR\n"))


@pytest.mark.parametrize("second", ["EUR thousands", "EUR millions"])
def test_sheets_share_a_unit_or_are_asked_about(read, second):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for month, unit in (("Jan", "EUR thousands"), ("Feb", second)):
        sheet = book.create_sheet(month)
        for row in [
            [f"Expenses (in {unit})"],
            [],
            ["Site", "Amount"],
            [month, 4.5],
            [month * 2, 7],
            [month * 3, 2],
        ]:
            sheet.append(row)
            sheet.cell(sheet.max_row, 2).number_format = "#,##0.0 €"
    book.save(content)
    result = read(content.getvalue(), name="expenses.xlsx")
    is_same = second == "EUR thousands"
    assert (units(result), len(result.questions)) == (({"Amount": "thousand EUR"}, 0) if is_same else ({}, 1))


@pytest.mark.parametrize(("title", "how"), [("Costs in EUR thousands", "sum"), ("Oven readings", "mean")])
def test_actual_and_budget_add_up_only_in_a_currency(read, title, how):
    rows = "".join(f"Line {letter},{100 + 7 * n},{90 + 9 * n}\n" for n, letter in enumerate("ABCDEFG"))
    result = read(f"{title}\n\nItem,Actual,Budget\n{rows}")
    assert [how_to_combine(result.column(name)) for name in ("Actual", "Budget")] == [how, how]
