"""The workbook: its sheets and cells, and what reading it back names."""

import re
import shutil
import subprocess
import zipfile
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from jupyter_lab import missing
from nbagents.errors import InputError
from nbagents.language.units import Unit
from nbagents.language.values import Value
from nbagents.report.renderers import RENDERERS
from nbagents.report.workbook.chart_data import drawing_aids
from nbagents.report.workbook.sheet_cells import value_cells
from nbagents.report.workbook.sheet_names import SheetNames
from paper_samples import (
    HARD_TEXT,
    ODD_LABELS,
    chart_descriptions,
    chart_pictures,
    framed,
    hard_ledger,
    tiles,
    variances,
)
from report_samples import REPORT, shop

WORKBOOK = RENDERERS["xlsx"]
DAYS = "Table 4. Sales by day"


def saved(path, *arguments, **options):
    frame, folder = framed(path, *arguments, **options)
    WORKBOOK.render(frame, folder, path / "report.xlsx")
    return frame, folder, path / "report.xlsx"


def listed(frame, folder, path):
    return [finding.message for finding in WORKBOOK.read_back(frame, folder, path).alterations]


def body_of(sheet):
    return [list(row) for row in sheet[sheet.auto_filter.ref]][1:]


def values_in(*sheets):
    return [value for sheet in sheets for row in sheet.values for value in row if value is not None]


@pytest.fixture(scope="module")
def hard(tmp_path_factory):
    more = [variances(), *chart_pictures(b"")]
    frame, folder = framed(tmp_path_factory.mktemp("xlsx"), REPORT + HARD_TEXT, hard_ledger(), more=more)
    frame.document.blocks.insert(2, tiles())
    WORKBOOK.render(frame, folder, folder.path / "report.xlsx")
    return frame, folder, folder.path / "report.xlsx"


@pytest.fixture
def book(hard):
    return openpyxl.load_workbook(hard[2])


def test_the_first_sheet_has_the_verdict_the_headlines_and_a_link_to_every_other(book):
    first = book.worksheets[0]
    assert first["A1"].value == "Where the shop can grow"
    assert any("computed twice" in str(value) for value in values_in(first))
    assert ("Revenue", 16_431_923, 0.017) in [row[:3] for row in first.values]
    links = [cell.hyperlink.location for cell in first["A"] if cell.hyperlink]
    assert [link.removesuffix("!A1").strip("'") for link in links] == book.sheetnames[1:]


def test_a_table_has_real_numbers_and_dates_under_a_frozen_header(hard, book):
    sheet, recorded = book[DAYS], hard[0].ledger.entries["long"].calculation.rows
    for cells, (day, sales, growth) in zip(body_of(sheet), recorded, strict=True):
        assert [cell.value for cell in cells[:2]] == [datetime.fromisoformat(day), sales]
        assert cells[2].value == pytest.approx(growth / 100, rel=1e-15)
    assert [cell.number_format for cell in body_of(sheet)[0][:2]] == ["yyyy-mm-dd", '"€"#,##0']
    assert body_of(sheet)[0][2].number_format.endswith("0.0%")
    assert (sheet.freeze_panes, sheet.print_title_rows, sheet.auto_filter.ref) == ("A4", "$3:$3", "A3:C203")
    assert sheet.sheet_properties.pageSetUpPr.fitToPage


def test_a_total_stays_out_of_the_filter_and_a_variance_has_its_sign_and_colour(book):
    north, south = body_of(book["Variances"])
    assert north[2].number_format.startswith("+")
    assert north[2].font.color.rgb != south[2].font.color.rgb
    assert (book["Variances"]["B6"].value, book["Variances"]["B6"].font.b) == (1300, True)


def test_a_cited_table_is_there_whole_and_only_once(tmp_path):
    text = "# T\n\n{{table(by_category, top=1)}} Top.\n\n{{table(daily)}} Days.\n\n"
    text += 'It had {{unshown["A"].revenue}}.'
    book = openpyxl.load_workbook(saved(tmp_path, text, hard_ledger())[2])
    assert book.sheetnames[1:] == ["Table 1. Top", "Table 2. Days", "By category", "Unshown", "Definitions"]
    assert [row[0].value for row in body_of(book["By category"])] == ["Tea", "Soup", "Fruit"]
    assert [row[1].value for row in body_of(book["Unshown"])] == [1234.56789012345, 77.125]


def test_the_definitions_hold_every_cited_value(book):
    rows = {row[5].value: [cell.value for cell in row] for row in body_of(book["Definitions"])}
    assert rows["total"][:3] == ["1", "Definition of total", 16_431_923]
    assert rows["total"][4:] == ["verified", "total", "code/01_sales.py", "checks/01/total.sql"]
    assert (rows["recovery"][2], rows["recovery"][4]) == (0.3, "assumption")
    assert (rows["gap * recovery"][2], rows["gap * recovery"][4]) == (120_000, "assumption")
    assert rows["change(week2, week1)"][2] == pytest.approx(8_285_203 / 8_146_720 - 1)
    assert rows["peak_day"][2] == datetime(2025, 5, 2)


def test_disputed_values_stay_out_and_unchecked_ones_are_marked(tmp_path):
    ledger = shop(week1="mismatch", daily="stale", by_category="unchecked")
    book = openpyxl.load_workbook(
        saved(tmp_path, REPORT + "\n{{table(daily)}}\n\nWe had 77 cats.", ledger)[2]
    )
    everything = values_in(*book)
    assert not {8_146_720, 10, 30} & set(everything)
    assert "8,146,720" not in str(everything)
    assert any(str(value).startswith("Needs review") for value in values_in(book.worksheets[0]))
    sheet = next(sheet for sheet in book if sheet.title.startswith("Table 1"))
    assert sheet["A2"].value == "† Not checked independently."
    assert all(row[1].number_format.endswith('"†"') for row in body_of(sheet))


def test_a_clean_copy_has_no_markers_request_or_paths_but_hides_no_doubt(tmp_path):
    report = saved(tmp_path, REPORT + "\nWe had 77 cats.", shop(total="unchecked"), is_clean=True)
    book = openpyxl.load_workbook(report[2])
    words = "\n".join(map(str, values_in(*book)))
    assert not re.search(r"\[A?\d|Where can we grow|code/|checks/", words)
    assert "Needs review" in str(values_in(book.worksheets[0]))
    assert "Share of the gap recovered" in str(values_in(book.worksheets[0]))
    assert ["Definition of total", 16_431_923] in [
        [c.value for c in row[:2]] for row in body_of(book["Definitions"])
    ]
    assert "unchecked" in values_in(book["Definitions"])
    assert listed(*report) == []


def test_a_tile_has_its_change_as_a_number(tmp_path):
    text = '# T\n\n{{tile("Sales", week2, before=week1, against="last week")}}\n\nIt was {{total}}.'
    first = openpyxl.load_workbook(saved(tmp_path, text)[2]).worksheets[0]
    _, figure, change, words = next(row[:4] for row in first.values if row[0] == "Sales")
    assert (figure, change) == (8_285_203, pytest.approx(8_285_203 / 8_146_720 - 1))
    assert "last week" in words


def test_a_label_stays_text(hard, book):
    cells = [row[0] for row in body_of(book["Table 6. Odd labels"])]
    assert [cell.value for cell in cells] == ODD_LABELS
    assert all(cell.data_type == "s" and not cell.hyperlink for cell in cells)
    assert all(cell.quotePrefix for cell in cells[:6])


@pytest.mark.parametrize(
    ("value", "language", "content", "pattern"),
    [
        (Value(-1234.5, "number", Unit.of("EUR")), "de", -1234.5, '#,##0" €"'),
        (Value(12.5, "number", Unit.of("USD/day")), "en", 12.5, '"$"#,##0.00"/day"'),
        (Value(3.2, "number", Unit.of("pp")), "en", 3.2, '#,##0.0" pp"'),
        (Value(41.4, "number", Unit.of("%")), "en", 0.414, "#,##0.0%"),
        (Value(3e-12, "number"), "en", 3e-12, "0.0E+00"),
        (Value(5, "number", Unit.of('a";b')), "en", 5, '#,##0" ab"'),
        (Value(2024, "number", is_name=True), "en", 2024, "0"),
        (Value(1234567890123456789, "number", is_name=True), "en", "1234567890123456789", ""),
        (Value("2025-04", "date"), "en", datetime(2025, 4, 1), "mmm yyyy"),
        (Value("2025-04-01T09:30:00", "date"), "ko", datetime(2025, 4, 1, 9, 30), "yyyy-mm-dd hh:mm"),
        (Value("1815-06-18", "date"), "en", "Jun 18, 1815", ""),
        (Value("2025-04-01", "label"), "en", "2025-04-01", ""),
    ],
)
def test_a_value_is_stored_with_its_format(value, language, content, pattern):
    (cell,) = value_cells([value], language, frozenset(), with_unit=True)
    assert (cell.content, cell.number_format) == (content, pattern)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text("aAß 1.'[]:*?/\\매출📈\n", max_size=50) | st.just("History"), max_size=8))
def test_sheet_names_are_legal_and_unique(wanted):
    names = SheetNames()
    taken = [names.take(each) for each in wanted * 2]
    assert len({name.upper() for name in [*taken, "history"]}) == len(taken) + 1
    for name in taken:
        assert 0 < len(name.encode("utf-16-le")) <= 62
        assert not set(name) & set("[]:*?/\\'\n")


def test_each_chart_is_native_and_draws_the_cells_of_its_sheet(hard, book):
    drawn = {}
    with zipfile.ZipFile(hard[2]) as archive:
        for part in (name for name in archive.namelist() if name.startswith("xl/charts/chart")):
            for values in etree.fromstring(archive.read(part)).iterfind(".//{*}ser/{*}*/{*}numRef/{*}f"):
                name, cells = values.text.split("!")
                drawn.setdefault(name, []).append([row[0].value for row in book[name][cells]])
    charts = chart_descriptions()
    assert book["heatmap"].conditional_formatting and charts.pop("heatmap")
    assert drawn.keys() == charts.keys()
    for name in ("bars", "many", "target", "band", "stacked", "shares", "histogram", "multiples"):
        assert all(series.values in drawn[name] for panel in charts[name].panels for series in panel.series)
    assert len(book.worksheets[1]._images) == 1


def test_a_waterfall_floats_across_zero():
    chart = chart_descriptions()["waterfall"]
    assert drawing_aids(chart, chart.panels[0]) == {
        "base": [0, 100, 0, 0, 0],
        "above_zero": [100, 30, 130, 50, 50],
        "below_zero": [0, 0, -40, -40, 0],
        "top": [100, 130, 130, 50, 50],
    }


@pytest.fixture
def edited(tmp_path):
    """Lists what an edit to a small workbook's first table changes."""
    frame, folder, path = saved(tmp_path, "# T\n\n{{table(by_category)}} All.")

    def after(edit):
        book = openpyxl.load_workbook(path)
        edit(book.worksheets[1])
        book.save(tmp_path / "edited.xlsx")
        return listed(frame, folder, tmp_path / "edited.xlsx")

    return after


@pytest.mark.parametrize(
    ("address", "typed", "named"),
    [
        ("B4", 5_000_000.01, "B4 holds 5000000.01 where by_category gives 5000000."),
        ("B4", "5000000", "B4 holds “5000000” where by_category gives 5000000."),
        ("B4", "=5000000", "B4 holds the formula =5000000 where by_category gives 5000000."),
        ("B4", None, "B4 is empty where by_category gives 5000000."),
        ("A5", "Stew", "A5 holds “Stew” where by_category gives “Soup”."),
        ("D3", "Profit", "D3 holds “Profit” where it was published with “Margin”."),
        ("D6", 0, "0 was added in D6 and has no evidence."),
        ("H40", "Up", "“Up” was added in H40 and has no evidence."),
    ],
)
def test_a_changed_cell_is_named(edited, address, typed, named):
    assert edited(lambda sheet: sheet.__setitem__(address, typed)) == [
        f"On the sheet “Table 1. All”, {named}"
    ]


def test_sorting_and_renaming_are_no_change_but_sorting_one_column_is(edited):
    def swap(columns):
        def edit(sheet):
            sheet.title = "Mine"
            for column in columns:
                a, b = sheet[f"{column}4"], sheet[f"{column}5"]
                a.value, b.value = b.value, a.value
            sheet.insert_rows(5)

        return edit

    assert edited(swap("ABCD")) == []
    assert len(edited(swap("B"))) == 2


def test_rows_and_sheets_that_come_or_go_are_named(edited):
    assert len(edited(lambda sheet: sheet.delete_rows(4))) == 4
    assert len(edited(lambda sheet: sheet.append([cell.value for cell in sheet[4]]))) == 4
    assert edited(lambda sheet: sheet.parent.remove(sheet)) == ["The sheet “Table 1. All” was taken out."]
    assert edited(lambda sheet: sheet.parent.create_sheet("New").append([7])) == [
        "On the sheet “New”, 7 was added in A1 and has no evidence."
    ]


def test_a_hidden_row_or_column_is_named_unless_a_filter_hides_it(edited):
    def hide(sheet):
        sheet.row_dimensions[5].hidden = sheet.row_dimensions[30].hidden = True

    def filter_out(sheet):
        hide(sheet)
        sheet.auto_filter.add_filter_column(0, ["Tea"])

    assert edited(hide) == ["On the sheet “Table 1. All”, row 5 is hidden."]
    assert edited(filter_out) == []
    assert edited(lambda sheet: setattr(sheet.column_dimensions["A"], "hidden", True)) == [
        "On the sheet “Table 1. All”, column A is hidden."
    ]


@pytest.mark.parametrize(("old", "new"), [(b"$B$5:", b"$B$6:"), (b"$A$5:", b"$A$6:"), (b"$B$4<", b"$A$4<")])
def test_a_chart_that_draws_other_cells_is_named(hard, tmp_path, old, new):
    with zipfile.ZipFile(hard[2]) as source, zipfile.ZipFile(tmp_path / "edited.xlsx", "w") as copy:
        for name in source.namelist():
            part = source.read(name)
            copy.writestr(name, part.replace(old, new) if name.endswith("/chart1.xml") else part)
    (named,) = listed(*hard[:2], tmp_path / "edited.xlsx")
    assert "a chart draws" in named and new[:-1].replace(b"$", b"").decode() in named


def test_a_damaged_file_gets_a_clear_error(hard, tmp_path):
    (tmp_path / "report.xlsx").write_text("not a workbook")
    with pytest.raises(InputError, match="Export it again"):
        listed(*hard[:2], tmp_path / "report.xlsx")


def test_a_workbook_saved_by_libreoffice_lists_nothing_but_what_was_edited(hard, book, tmp_path):
    if not shutil.which("localc"):
        missing("this test needs LibreOffice Calc on the PATH")
    korean = saved(tmp_path / "ko", REPORT + HARD_TEXT, hard_ledger(long="unchecked"), "ko")
    shutil.copy(korean[2], tmp_path / "korean.xlsx")
    book[DAYS]["B9"] = f"={book[DAYS]['B9'].value}"
    book.save(tmp_path / "edited.xlsx")
    command = ["localc", f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx:Calc MS Excel 2007 XML", "--outdir", tmp_path / "again"]
    subprocess.run([*command, hard[2], *tmp_path.glob("*.xlsx")], check=True, capture_output=True)
    assert listed(*hard) == listed(*korean) == []
    assert listed(*hard[:2], tmp_path / "again/report.xlsx") == []
    assert listed(*korean[:2], tmp_path / "again/korean.xlsx") == []
    found = listed(*hard[:2], tmp_path / "again/edited.xlsx")
    (named,) = [each for each in found if DAYS in each]
    assert "B9 holds the formula" in named
