"""What workbooks hold beside their values, and web pages and XML that pass for workbooks."""

import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.comments import Comment

from nbagents.errors import InputError


@pytest.fixture
def book(tmp_path):
    """Saves rows as a workbook. A cell may be a value and its format."""

    def save(rows, change=lambda sheet: None, name="book.xlsx"):
        workbook = openpyxl.Workbook()
        for r, row in enumerate(rows, 1):
            for c, cell in enumerate(row, 1):
                value, shown = cell if isinstance(cell, tuple) else (cell, "General")
                if value is not None:
                    workbook.active.cell(r, c, value).number_format = shown
        change(workbook.active)
        workbook.save(tmp_path / name)
        return tmp_path / name

    return save


def column_of(*cells):
    return [[None, "Shop", "X"], *([None, f"s{n}", cell] for n, cell in enumerate(cells))]


@pytest.mark.parametrize(
    ("shown", "cells", "values", "unit"),
    [
        ("0%", [0.07, 1.5], [7, 150], "%"),
        ("0.00\\ %;[Red]-0.00\\ %", [0.12345, -0.5], [12.345, -50], "%"),
        ('0.0"%"', [7.5, 45], [7.5, 45], ""),
        ("#,##0.00\\ [$€-407]", [1.234, 5], [1.234, 5], "EUR"),
        ('_("£"* #,##0_);_("£"* \\(#,##0\\)', [1200, 5], [1200, 5], "GBP"),
        ('0.0 "kg"', [1.5, 2], [1.5, 2], "kg"),
        ('#,##0, "kg"', [1500, 2000], [1500, 2000], ""),
        ("00000", [1067, 80331], ["01067", "80331"], ""),
    ],
)
def test_number_formats(book, snapshot, shown, cells, values, unit):
    path = book(column_of(*((cell, shown) for cell in cells)))
    result = snapshot(path)
    assert (result.values["X"], result.column("X").unit, result.questions) == (values, unit, [])
    assert snapshot(path, read=["formats=ignore"]).values["X"] == cells


def test_formats_that_differ_within_a_column(book, snapshot):
    currencies = [(n + 5, '"£"0' if n % 2 else "0 [$€-1]") for n in range(6)]
    assert "is in (EUR, GBP)" in snapshot(book(column_of(*currencies))).said
    result = snapshot(book(column_of(900, 310, (0.25, "0%"))))
    assert (result.values["X"], "percentages among other" in result.said) == ([900, 310, 0.25], True)


def test_a_refresh_keeps_the_scale_that_its_scripts_expect(book, snapshot):
    path = book([["Zip", "Growth %"], [(1067, "00000"), (0.5, "0%")], [(80331, "00000"), (1.5, "0%")]])
    stored = snapshot(path, read=["formats=ignore"]).tables
    stored[0].reading = []
    for earlier, growth in ((stored, [0.5, 1.5]), (snapshot(path).tables, [50, 150])):
        for _ in range(2):
            result = snapshot(path, earlier=earlier)
            assert (result.values["Growth %"], result.table.digest) == (growth, earlier[0].digest)
            earlier = result.tables


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("=A2*$B$2", 7.5),
        ("=ROUND(B2,0)-ABS(-A2)/2", 1.5),
        ("=SUM(A2:B3)+C3", 21.5),
        ("=-(A2+1)*AVERAGE(A:A)", None),
        ("=A2/0", None),
        ("=C2+1", None),
        ("=-A2^2", None),
        ('=IF(A2>1,"x",0)', None),
        ("=Other!A2", None),
        ("=__import__(A2)", None),
        ("=SUM(A4:XFD1048576)", None),
    ],
)
def test_formulas_without_results(book, snapshot, formula, value):
    path = book([["A", "B", "C"], [3, 2.5, formula], [4, 4, "=A3+B3"]])
    result = snapshot(path)
    assert (result.values["C"], len(result.questions)) == ([value, 8], value is None)
    for question in result.questions:
        assert "C2" in question.text
        settled = snapshot(path, read=question.choices)
        assert (settled.values["C"], settled.questions) == ([None, 8], [])


@pytest.mark.parametrize(("saved", "value"), [("0", 12), ("11", 11)])
def test_a_saved_result_is_used_unless_it_is_a_placeholder(book, snapshot, tmp_path, saved, value):
    path = book([["A", "B", "C"], [3, 4, "=A2*B2"]])
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as copy:
        for name in source.namelist():
            text = source.read(name).decode().replace("<v/>", "<v></v>").replace("<v />", "<v></v>")
            copy.writestr(name, text.replace("<v></v>", f"<v>{saved}</v>"))
    assert snapshot(tmp_path / "b.xlsx").values["C"] == [value]


def test_hidden_rows_are_read_and_pointed_out(book, snapshot):
    path = book(column_of(5, 7, 9), lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True))
    [decision] = snapshot(path).table.decisions
    assert ("row 3" in decision.text, decision.caution, snapshot(path).table.rows) == (True, True, 3)
    assert snapshot(path, read=decision.choices).values["X"] == [5, 9]


def test_a_merged_id_is_repeated_and_a_merged_amount_is_not(book, snapshot):
    rows = [["Item", "Order no", "Freight"], ["a", 501, 20], ["b"], ["c", 502, 35], ["d", None, 4]]
    path = book(rows, lambda sheet: [sheet.merge_cells(cells) for cells in ("B2:B3", "C2:C3")])
    values = snapshot(path).values
    assert (values["Order no"], values["Freight"]) == ([501, 501, 502, None], [20, None, 35, 4])


def test_a_stray_cell_far_below_is_left_out(book, snapshot):
    result = snapshot(book(column_of(5, 7), lambda sheet: sheet.cell(1048576, 16384, "x")))
    assert (result.values["X"], "row 1048576" in result.said) == ([5, 7], True)
    path = book(column_of(5, 7), lambda sheet: (sheet.cell(12000, 2, "s9"), sheet.cell(12000, 3, 1)))
    assert snapshot(path, read=snapshot(path).table.decisions[0].choices).values["X"] == [5, 7, 1]


def test_comments_and_sheets_of_notes_are_remarks(book, snapshot):
    def annotate(sheet):
        sheet["C2"].comment = Comment("Excludes freight", "Ann")
        sheet.parent.create_sheet("About")["A1"] = "Figures are in thousands."

    path = book(column_of(5, 7), annotate)
    assert snapshot(path).table.remarks == [
        "Comment on cell C2: “Excludes freight”.",
        "Note on the sheet About: “Figures are in thousands.”.",
    ]
    assert "freight" not in snapshot(path, exclude=["X"]).table.model_dump_json()


ODS = """<office:document-content xmlns:office="{0}office:1.0"
 xmlns:table="{0}table:1.0" xmlns:text="{0}text:1.0">
<office:body><office:spreadsheet><table:table table:name="Data"><table:table-row><table:table-cell/>
</table:table-row><table:table-row><table:table-cell/>{1}</table:table-row>{2}
<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>
</table:table></office:spreadsheet></office:body></office:document-content>"""
ODS_NAME = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
ODS_ROW = """<table:table-row table:visibility="{1}"><table:table-cell/>
<table:table-cell office:value-type="float" office:value="{0}"><text:p>{0:05}</text:p></table:table-cell>
<table:table-cell office:value-type="percentage" office:value="0.25" table:number-columns-repeated="2"/>
<table:table-cell office:value-type="currency" office:currency="EUR" office:value="5">
<office:annotation><text:p>Net</text:p></office:annotation></table:table-cell></table:table-row>"""


def test_other_workbooks_have_the_same_details(snapshot, tmp_path):
    names = "".join(map(ODS_NAME.format, ["Zip", "A", "B", "Fee"]))
    rows = ODS_ROW.format(1067, "visible") + ODS_ROW.format(80331, "filter")
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        content = ODS.format("urn:oasis:names:tc:opendocument:xmlns:", names, rows)
        archive.writestr("content.xml", content.replace("\n", ""))
    xls, ods = snapshot(Path(__file__).with_name("formats.xls")), snapshot(tmp_path / "a.ods")
    for result in (xls, ods):
        assert result.values == {"Zip": ["01067", "80331"], "A": [25, 25], "B": [25, 25], "Fee": [5, 5]}
        assert (result.column("Fee").unit, "like the others: row 4" in result.said) == ("EUR", True)
    assert ods.table.remarks == ["Comment on cell E3: “Net”."]


PAGE = """<!DOCTYPE html><html><head><meta charset="utf-8"><style>td {color: red}</style></head><body>
<h1>Umsätze</h1><table><tr><td><TABLE border=1>
<thead><tr><th rowspan=2>Ort<th colspan=2>2025</tr><tr><th colspan="x">H1<th>H2</tr></thead>
<tr><td rowspan="2"><b>Köln</b><br>Süd<td>1&nbsp;200<td>3<tr><td>5<td>&nbsp;
<tr><td>A &amp; B<script>x()</script><td>7<td>9
<tfoot><tr><td>Summe<td>1 212<td>12</tfoot></TABLE></td></tr></table><p>Ohne Fracht</p>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_web_page_named_as_a_workbook(read, encoding):
    result = read(PAGE.encode(encoding), name="a.xls")
    assert result.values == {
        "Ort": ["Köln Süd", "Köln Süd", "A & B"],
        "H1": [1200, 5, 7],
        "H2": [3, None, 9],
    }
    assert result.table.remarks[1:] == [
        "Title above the table: “Umsätze”.",
        "Note below the table: “Ohne Fracht”.",
    ]


XML = """<?xml version="1.0" encoding="windows-1252"?>{doctype}
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style></Styles>
<Worksheet ss:Name="Data"><Table>
<Row ss:Index="2"><Cell><Data ss:Type="String">Ort</Data></Cell><Cell><Data ss:Type="String">Tag</Data></Cell>
<Cell><Data ss:Type="String">Anteil</Data><Comment><Data>netto</Data></Comment></Cell></Row>
<Row><Cell ss:MergeDown="1"><Data ss:Type="String">Köln{entity}</Data></Cell>
<Cell><Data ss:Type="DateTime">2025-03-04T00:00:00.000</Data></Cell>
<Cell ss:StyleID="p"><Data ss:Type="Number">0.125</Data></Cell></Row>
<Row><Cell ss:Index="3" ss:StyleID="p"><Data ss:Type="Number">7.0000000000000007E-2</Data></Cell></Row>
</Table></Worksheet></Workbook>"""


def test_excels_xml_of_2003(read, tmp_path):
    content = XML.format(doctype="", entity="")
    result = read(content.encode("cp1252"), name="a.xls")
    assert result.values == {"Ort": ["Köln", "Köln"], "Tag": ["2025-03-04", None], "Anteil": [12.5, 7]}
    assert result.table.remarks == ["Comment on cell C2: “netto”."]
    with pytest.raises(InputError, match="damaged or incomplete"):
        read(content[:-30], name="a.xls")
    (tmp_path / "other").write_text("elsewhere")
    doctype = f'<!DOCTYPE Workbook [<!ENTITY e SYSTEM "{(tmp_path / "other").as_uri()}">]>'
    assert "elsewhere" not in str(read(XML.format(doctype=doctype, entity="&e;"), name="a.xml").values)
